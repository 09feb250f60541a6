//! `pad patch` and `pad check`.

use std::process::ExitCode;

use super::Which;
use crate::cli::input::Secrets;
use crate::cli::{Call, prose};
use crate::error::Result;
use crate::pads::{PatchRequest, TickRequest};

#[derive(clap::Args)]
#[command(after_help = "\
The old text must stand in the pad exactly once. It is the guard, so this needs no --revision.

Example:
  padlog pad patch 7 --old \"one hour\" --new \"30 minutes\"")]
pub struct Patch {
    #[command(flatten)]
    pad: Which,
    /// The text to replace
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    old: String,
    /// What to put in its place
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    new: String,
    #[command(flatten)]
    secrets: Secrets,
}

impl Patch {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { pad, old, new, secrets } = self;
        call.answer(|api| {
            api.patch_pad(&PatchRequest { id: pad.id(), old, new, secrets: secrets.policy() })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog pad check 7 \"rotate the keys\"")]
pub struct Check {
    #[command(flatten)]
    pad: super::Named,
    /// The task's text, or a part that no other task has
    #[arg(allow_hyphen_values = true, value_parser = prose::word)]
    item: String,
    #[arg(hide = true)]
    more: Vec<String>,
    /// Take the tick away
    #[arg(long)]
    undo: bool,
}

impl Check {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let id = self.pad.id.0;
        let item = prose::join(self.item, &self.more);
        call.answer(|api| api.tick_in_pad(&TickRequest { id, item, undo: self.undo }))
    }
}
