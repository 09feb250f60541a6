//! `pad list`, `pad find` and `pad read`.

use std::process::ExitCode;

use crate::cli::{Call, positive};
use crate::error::Result;
use crate::model::ids::Revision;
use crate::model::pad::StateFilter;
use crate::pads::{ListRequest, ReadRequest};

#[derive(clap::Args)]
struct Filter {
    /// Which pads: active, archived, trash or all
    #[arg(long, default_value = "active")]
    state: StateFilter,
    /// Show at most N [default: 50]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
}

impl From<Filter> for ListRequest {
    fn from(Filter { state, limit }: Filter) -> Self {
        Self { query: None, state, limit }
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog pad list --state all --limit 100")]
pub struct List {
    #[command(flatten)]
    filter: Filter,
}

impl List {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.list_pads(&self.filter.into()))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog pad find \"PKCE callback\" --state all")]
pub struct Find {
    /// Words to look for, in any order and case
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    filter: Filter,
}

impl Find {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let query = Some(self.query.join(" "));
        call.answer(|api| api.list_pads(&ListRequest { query, ..self.filter.into() }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
A pad over 500 lines or 24,000 bytes is shown as its outline.

Examples:
  padlog pad read 7 --headings
  padlog pad read 7 --section \"API > Risks\"
  padlog pad read 7 --at r3 --raw > old.md")]
pub struct Read {
    #[command(flatten)]
    pad: super::Which,
    /// Print the outline, with a selector for each heading
    #[arg(long, group = "part")]
    headings: bool,
    /// Print one section, with its heading and subsections
    #[arg(long, group = "part", value_name = "S", allow_hyphen_values = true)]
    section: Option<String>,
    /// Print the last N lines
    #[arg(long, group = "part", value_name = "N", value_parser = positive)]
    tail: Option<usize>,
    /// Print all of it, however long
    #[arg(long)]
    full: bool,
    /// Read an earlier revision: 12, r12 or a commit id
    #[arg(long, value_name = "REV")]
    at: Option<Revision>,
    /// Print the content alone, unbounded and byte for byte
    #[arg(long)]
    raw: bool,
}

impl Read {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { pad, headings, section, tail, at, full, raw } = self;
        let id = pad.id();
        let tail = tail.and_then(std::num::NonZero::new);
        let request = ReadRequest { id, headings, section, tail, at, full: full || raw };
        let (api, reading) = call.ask(|api| api.read_pad(&request))?;
        if raw && !call.ui.json {
            call.ui.show_raw(&api, &reading.content)
        } else {
            call.ui.show(&api, &reading)
        }
    }
}
