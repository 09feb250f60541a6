//! `journal lint`, `clear`, `archive`, `recovery-cue` and `janitor`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::Peer;
use crate::cli::{Call, input};
use crate::error::Result;
use crate::journals::{self, LintTarget};
use crate::model::limits;

#[derive(clap::Args)]
#[command(after_help = "It exits 1 if it finds an issue.\n\nExample:\n  padlog journal lint --all")]
pub struct Lint {
    /// A journal on disk instead, in padlog's or Harnery's form
    #[arg(conflicts_with_all = ["all", "name", "owner"])]
    file: Option<PathBuf>,
    /// Every active journal
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    peer: Peer,
}

impl Lint {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        if let Some(path) = self.file {
            let text = input::read_text(call, &path, limits::JOURNAL_FILE)?;
            return call.ui.show_alone(&journals::Lint::of_file(&path.to_string_lossy(), &text));
        }
        call.answer(|api| {
            api.lint_journals(&if self.all {
                LintTarget::All
            } else {
                LintTarget::One(self.peer.into())
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog journal clear --yes")]
pub struct Clear {
    /// Confirm the deletion (required)
    #[arg(long)]
    yes: bool,
}

impl Clear {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.clear_journal(self.yes))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog journal archive")]
pub struct Archive {
    #[command(flatten)]
    peer: Peer,
}

impl Archive {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.archive_journal(&self.peer.into()))
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "It prints nothing if there is nothing to recover.\n\nExample:\n  padlog journal recovery-cue"
)]
pub struct RecoveryCue {
    /// Only what was left within this many hours
    #[arg(long, value_name = "N", default_value = "24", value_parser = |typed: &str| units(typed, 3_600.0))]
    max_age_hours: Duration,
}

impl RecoveryCue {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.recovery_cue(self.max_age_hours))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog journal janitor --days 14")]
pub struct Janitor {
    /// Keep an archive this many days from when it was archived
    #[arg(long, value_name = "N", default_value = "7", value_parser = |typed: &str| units(typed, 86_400.0))]
    days: Duration,
    /// Print nothing
    #[arg(long)]
    quiet: bool,
}

impl Janitor {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let api = call.api()?;
        let swept = api.sweep_journals(self.days)?;
        if self.quiet { call.ui.print(&api, "") } else { call.ui.show(&api, &swept) }
    }
}

fn units(typed: &str, seconds: f64) -> Result<Duration, &'static str> {
    let count = typed.trim().parse::<f64>().ok();
    count
        .and_then(|count| Duration::try_from_secs_f64(count * seconds).ok())
        .ok_or("expected a number from 0 up")
}
