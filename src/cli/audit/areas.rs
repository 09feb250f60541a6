//! `audit add-area`, `next`, `assign` and `set-area`.

use std::process::ExitCode;
use std::time::Duration;

use crate::audits::{AddAreaRequest, AssignRequest, NextRequest, SetAreaRequest};
use crate::cli::Call;
use crate::cli::input::Secrets;
use crate::error::Result;
use crate::import::areas::AreaDraft;
use crate::model::audit::AreaStatus;
use crate::model::duration;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit add-area scripts=tools/scripts")]
pub struct AddArea {
    /// ID=PATH, or the id alone
    #[arg(value_name = "ID=PATH")]
    area: String,
    /// The directory, file or glob, if it is not in the first argument
    path: Option<String>,
    /// A remark for whoever reviews it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    notes: Option<String>,
    #[command(flatten)]
    secrets: Secrets,
}

impl AddArea {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let (id, path) = match self.path {
            Some(path) => (self.area, path),
            None => self.area.parse().map(|area: AreaDraft| (area.id, area.path))?,
        };
        let area = AreaDraft { id, path, notes: self.notes, input_line: None };
        call.answer(|api| {
            api.add_area(&AddAreaRequest { run, area, secrets: self.secrets.policy() })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
No two calls get the same area. With none left it exits 0, and area_id is null.

Example:
  padlog audit next --worker explorer-2")]
pub struct Next {
    /// Who takes it [default: this session]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    worker: Option<String>,
    /// Offer the area again after this long with no note in it [default: 30m]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    ttl: Option<Duration>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Next {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let Self { worker, ttl, secrets } = self;
        call.answer(|api| {
            api.next_area(&NextRequest { run, worker, ttl, secrets: secrets.policy() })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit assign crates-core --to explorer-2")]
pub struct Assign {
    /// The area's id
    area: String,
    /// The worker, who gets this area from its next `audit next`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    to: String,
    #[command(flatten)]
    secrets: Secrets,
}

impl Assign {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let Self { area, to, secrets } = self;
        call.answer(|api| {
            api.assign_area(&AssignRequest { run, area, to, secrets: secrets.policy() })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
done needs a note and no open HIGH or BLOCKER finding. deferred needs a reason.

Examples:
  padlog audit set-area crates-core done
  padlog audit set-area vendor deferred --reason \"third-party code\"")]
pub struct SetArea {
    /// The area's id
    area: String,
    /// pending, in_progress, done or deferred
    status: AreaStatus,
    /// Why; it becomes a meta note in the same commit
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Replace the area's remark
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    notes: Option<String>,
    #[command(flatten)]
    secrets: Secrets,
}

impl SetArea {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let Self { area, status, reason, notes, secrets } = self;
        call.answer(|api| {
            api.set_area(&SetAreaRequest {
                run,
                area,
                status,
                reason,
                remark: notes,
                min_notes: None,
                secrets: secrets.policy(),
            })
        })
    }
}
