//! `pad history`, `pad diff` and `pad revert`.

use std::process::ExitCode;

use super::Mergeable;
use crate::cli::{Call, positive};
use crate::error::Result;
use crate::model::ids::{ItemId, Revision};
use crate::pads::{DiffRequest, HistoryRequest, RevertRequest};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog pad history 7 --limit 5 --patch")]
pub struct History {
    #[command(flatten)]
    pad: super::Which,
    /// Show at most N [default: 30]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
    /// Only since then: 30m, 2h, a date or a time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Include each revision's whole body
    #[arg(long)]
    full: bool,
    /// Include what each revision changed
    #[arg(long, short)]
    patch: bool,
}

impl History {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { pad, limit, since, full, patch } = self;
        call.answer(|api| {
            api.pad_history(&HistoryRequest { id: pad.id(), limit, since, full, patch })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog pad diff 7\n  padlog pad diff 7 r3 r12")]
pub struct Diff {
    #[command(flatten)]
    pad: super::Which,
    /// The older revision [default: the one before the newest]
    from: Option<Revision>,
    /// The newer revision [default: the newest]
    to: Option<Revision>,
    /// Print all of it, however long
    #[arg(long)]
    full: bool,
}

impl Diff {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { pad, from, to, full } = self;
        call.answer(|api| api.diff_pad(&DiffRequest { id: pad.id(), from, to, full }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Needs --revision.\n\nExample:\n  padlog pad revert 7 r9 --revision 12")]
pub struct Revert {
    /// The pad's id or key
    id: ItemId,
    #[command(flatten)]
    target: Mergeable,
    /// The revision to go back to
    #[arg(value_name = "REV")]
    to: Revision,
}

impl Revert {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| {
            api.revert_pad(&RevertRequest { target: self.target.of(Some(self.id)), to: self.to })
        })
    }
}
