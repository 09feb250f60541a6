//! Audit runs. Each request may name a run, and otherwise means the one bound to the session.

mod areas;
mod checklist;
mod findings;
mod handoffs;
mod note_views;
mod notes;
mod pinning;
mod refresh;
mod report;
mod runs;
mod status;
mod steps;
mod tally;
mod verify;
mod workers;

pub use areas::{AddAreaRequest, AreaChanged, AreaView, FilesRequest, SetAreaRequest};
pub use checklist::{CheckItemsRequest, Checklist, WriteChecklistRequest};
pub use findings::FindingView;
pub use handoffs::{HandoffRequest, HandoffsRequest};
pub use note_views::{ListNotesRequest, NoteView};
pub use notes::{AppendRequest, Appended, NoteInput};
pub use refresh::Refreshed;
pub use report::{Finding, Report, ReportRequest};
pub use runs::{
    InitRequest, JoinRequest, RunHistoryRequest, RunRevision, RunSummary, RunsRequest, Template,
};
pub use status::{RunStatus, RunStatusRequest};
pub use verify::VerifyRequest;
pub use workers::{AssignRequest, Leased, NextRequest};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Api;
use super::turn::Turn;
use crate::error::{Code, Error, Result, advice, command};
use crate::model::audit::{Inventory, Notes};
use crate::model::text::abbreviate;
use crate::store::audits::{Run, RunEdit};

const RUNS_OFFERED: usize = 5;

/// The request of an operation that takes only a run.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RunRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
}

impl Api {
    fn run(&self, id: Option<&str>) -> Result<Run> {
        let bound = self.session.as_ref().and_then(|session| session.run.as_deref());
        let Some(id) = id.map(str::trim).or(bound) else {
            return Err(self.no_run(Code::NoRun, "no audit run is bound to this session"));
        };
        let found = if id.is_empty() { None } else { self.store.run(id)? };
        let run = found.ok_or_else(|| {
            self.no_run(Code::RunNotFound, &format!("there is no audit run \"{id}\""))
        })?;
        if run.inventory.run_id == id {
            let twins = self.or_warn(self.store.twins_of_run(&run));
            let twins: Vec<_> =
                twins.iter().map(|twin| (twin.key(), &*twin.inventory.session)).collect();
            self.warn_of_twins("run", id, &run.key(), &twins);
        }
        Ok(run)
    }

    fn no_run(&self, code: Code, problem: &str) -> Error {
        let start = steps::start();
        let unfinished = self.unfinished_runs();
        let Some(newest) = unfinished.first() else {
            return Error::new(code, problem, start);
        };
        let line = |run: &RunSummary| {
            let resume = run.resume_area_id.as_deref().unwrap_or_default();
            format!(
                "\n  {}: {} of {} areas done, resume at {resume}",
                run.label, run.areas_done, run.areas_total
            )
        };
        let offers: String = unfinished.iter().take(RUNS_OFFERED).map(line).collect();
        Error::new(
            code,
            format!("{problem}; unfinished runs:{offers}"),
            advice!["join one with ", steps::join(&newest.label), ", or ", start],
        )
    }

    fn notes(&self, run: &Run) -> Result<Notes> {
        let mut problems = Vec::new();
        let notes = self.store.notes(run, &mut problems)?;
        self.warn_of_lines(&problems);
        Ok(notes)
    }
}

/// Commits `edit`, and keeps `completed_at` true to the areas.
fn save(
    turn: &Turn<'_>,
    run: Run,
    mut edit: RunEdit,
    action: &'static str,
    summary: &str,
) -> Result<Run> {
    if let Some(inventory) = &mut edit.inventory {
        inventory.completed_at =
            inventory.is_report_ready().then(|| inventory.completed_at.unwrap_or(turn.moment.now));
    }
    turn.transaction.update_run(run, edit, &turn.change(action, summary))
}

/// The place of the area `name`.
fn area(inventory: &Inventory, name: &str) -> Result<usize> {
    inventory.position(name).ok_or_else(|| {
        let ids: Vec<_> = inventory.areas.iter().map(|area| &*area.id).collect();
        Error::new(
            Code::AreaNotFound,
            format!(
                "the run has no area \"{}\"; it has {}",
                abbreviate(name, 100),
                abbreviate(&ids.join(", "), 1_000)
            ),
            advice![
                "use one of those, _global for a note about the whole run, or add it with ",
                command("audit add-area ID=PATH", "padlog audit add-area ID=PATH"),
            ],
        )
    })
}
