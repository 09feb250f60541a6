//! Looking around: `board`, `status`, `watch`, `activity` and `resume`.

use std::process::ExitCode;

use super::{Call, follow, positive, prose};
use crate::error::Result;
use crate::journals::Whose;
use crate::model::activity::Kind;
use crate::sessions::ActivityRequest;
use crate::views::{BoardRequest, StatusRequest};

#[derive(clap::Args)]
#[command(after_help = "\
It merges, fetches and deletes nothing.

Examples:
  padlog board
  padlog board --since yesterday
  padlog board fare-cap")]
pub struct Board {
    /// Show all that is known of this branch
    branch: Option<String>,
    /// Only what has changed since then, or needs someone: 2h, yesterday, a date or a time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Also show old branches, and those that were merged over a day ago
    #[arg(long)]
    all: bool,
}

impl Board {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { branch, since, all } = self;
        call.answer(|api| api.board(&BoardRequest { branch, since, all }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog status")]
pub struct Status {
    /// Leave nothing out
    #[arg(long)]
    full: bool,
}

impl Status {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.status(&StatusRequest { full: self.full, own_activity: false }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
With --json it prints the status as one line, and again on each change.

Example:
  padlog watch")]
pub struct Watch {
    /// Leave nothing out
    #[arg(long)]
    full: bool,
}

impl Watch {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let mut shown = String::new();
        follow::forever(call, |api| {
            let status = api.status(&StatusRequest { full: self.full, own_activity: true })?;
            let text = call.ui.format(api, &status);
            Ok(if text == shown {
                String::new()
            } else {
                shown = text;
                call.ui.as_screen(&shown)
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog activity --kind claim --path src/auth --since 2h")]
pub struct Activity {
    /// Words to look for
    query: Vec<String>,
    /// Only task, claim, release, edit, done, pad, fact, forget, ping or audit
    #[arg(long)]
    kind: Option<Kind>,
    /// Only what overlaps this path or glob
    #[arg(long, value_name = "GLOB")]
    path: Option<String>,
    /// Only since then: 30m, 2h, a date or a time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Show at most N [default: 50]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
}

impl Activity {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { query, kind, path, since, limit } = self;
        call.answer(|api| {
            api.activity(&ActivityRequest {
                query: prose::optional(&query),
                kind,
                path,
                since,
                pad: None,
                limit,
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog resume\n  padlog resume --name Anna")]
pub struct Resume {
    /// Brief me on the work of this peer or branch instead
    #[arg(long, value_name = "PEER", allow_hyphen_values = true)]
    name: Option<String>,
}

impl Resume {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.resume(&Whose { name: self.name, owner: None }))
    }
}
