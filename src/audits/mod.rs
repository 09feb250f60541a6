//! Audit runs. Each request may name a run, and otherwise means the one bound to the session.

mod areas;
mod checklist;
mod findings;
mod handoffs;
mod leases;
mod note_views;
mod notes;
mod pinning;
mod refresh;
mod report;
mod runs;
mod status;
mod steps;
mod summary;
mod tally;
mod verify;
mod workers;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Error, Result, advice, command};
use crate::model::audit::{GLOBAL, Inventory, Notes};
use crate::model::text::abbreviate;
use crate::store::audits::{Run, RunEdit};
use crate::workspace::{Turn, Workspace};

pub use self::areas::{
    AddAreaRequest, AreaChanged, AreaView, FilesRequest, SetAreaRequest, add_area, area_files,
    set_area,
};
pub use self::checklist::{
    CheckItemsRequest, Checklist, WriteChecklistRequest, check_items, read_checklist,
    write_checklist,
};
pub use self::findings::{FindingView, findings_in_view, first_findings};
pub use self::handoffs::{HandoffRequest, HandoffsRequest, hand_off, list_handoffs};
pub use self::note_views::{ListNotesRequest, NoteView, list_notes};
pub use self::notes::{AppendRequest, Appended, NoteInput, append_notes};
pub use self::refresh::{Refreshed, refresh_run};
pub use self::report::{Finding, LeftOutFinding, Report, ReportRequest, report};
pub use self::runs::{
    InitRequest, JoinRequest, RunHistoryRequest, RunRevision, RunsRequest, Template, init_run,
    list_runs, run_history, run_of, unfinished_runs, use_run,
};
pub use self::status::{RunStatus, RunStatusRequest, run_status};
pub use self::summary::RunSummary;
pub use self::verify::{VerifyRequest, verify_note};
pub use self::workers::{AssignRequest, Leased, NextRequest, assign_area, inherit_run, next_area};

const RUNS_OFFERED: usize = 5;

/// The request of an operation that takes only a run.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct RunRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
}

fn named(ws: &Workspace, id: Option<&str>) -> Result<Run> {
    let bound = ws.session.as_ref().and_then(|session| session.run.as_deref());
    let Some(id) = id.map(str::trim).or(bound) else {
        return Err(no_run(ws, Code::NoRun, "no audit run is bound to this session"));
    };
    let found = if id.is_empty() { None } else { ws.store.run(id)? };
    let run = found
        .ok_or_else(|| no_run(ws, Code::RunNotFound, &format!("there is no audit run \"{id}\"")))?;
    if run.inventory.run_id == id {
        let twins = ws.or_warn(ws.store.twins_of_run(&run));
        let twins: Vec<_> =
            twins.iter().map(|twin| (twin.key(), &*twin.inventory.session)).collect();
        ws.warn_of_twins("run", id, &run.key(), &twins);
    }
    Ok(run)
}

fn no_run(ws: &Workspace, code: Code, problem: &str) -> Error {
    let start = steps::start();
    let unfinished = unfinished_runs(ws);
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

fn notes_of(ws: &Workspace, run: &Run) -> Result<Notes> {
    let mut problems = Vec::new();
    let notes = ws.store.notes(run, &mut problems)?;
    ws.warn_of_lines(&problems);
    Ok(notes)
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

fn area_id(inventory: &Inventory, name: &str) -> Result<String> {
    if name.trim().eq_ignore_ascii_case(GLOBAL) {
        Ok(GLOBAL.to_owned())
    } else {
        area(inventory, name).map(|place| inventory.areas[place].id.clone())
    }
}
