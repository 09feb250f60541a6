//! Where a run stands, and what about it does not add up.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::areas::AreaView;
use super::checklist::{Checklist, checklist_of};
use super::leases::{is_abandoned, lease_end, lease_holds};
use super::named;
use super::refresh::changed_areas;
use super::summary::{RunSummary, run_summary};
use super::tally::{Tally, tally_of};
use crate::bounds::Bounds;
use crate::error::{Result, Voice};
use crate::model::audit::{Area, AreaStatus, Assignment, Inventory};
use crate::model::text::abbreviate;
use crate::model::words::fold;
use crate::store::audits::Run;
use crate::workspace::Workspace;

const UNCOVERED_SHOWN: usize = 20;
/// How many areas a model is shown. Programs get all.
const AREAS_FOR_A_MODEL: usize = 200;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunStatusRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    pub full: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunStatus {
    #[serde(flatten)]
    pub run: RunSummary,
    /// Superseded notes count nowhere.
    pub notes_total: usize,
    pub findings_verified: usize,
    /// Those of the verified whose code has changed since, which the report leaves out.
    pub findings_stale: usize,
    pub findings_open: usize,
    pub findings_verified_high: usize,
    pub findings_open_high: usize,
    pub findings_open_medium: usize,
    /// With those that have no severity.
    pub findings_open_low: usize,
    pub checklist_completed: usize,
    pub checklist_total: usize,
    pub workers_active: usize,
    pub workers: Vec<String>,
    pub warnings: Vec<Warning>,
    pub areas: Vec<AreaView>,
    /// Tracked files that no area covers.
    pub uncovered_total: usize,
    pub uncovered_files: Vec<String>,
    /// Whether the text form lists every area.
    #[serde(skip)]
    pub full: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Warning {
    pub code: &'static str,
    pub message: String,
}

pub fn run_status(ws: &Workspace, request: &RunStatusRequest) -> Result<RunStatus> {
    status_of(ws, &named(ws, request.run.as_deref())?, Bounds::lifted_if(request.full))
}

pub fn status_of(ws: &Workspace, run: &Run, bounds: Bounds) -> Result<RunStatus> {
    let inventory = &run.inventory;
    let moment = ws.moment()?;
    let tally = tally_of(ws, run)?;
    let checklist = checklist_of(run, ws.store.checklist(run)?);
    let changed = ws.or_warn(changed_areas(ws, run));
    let mut checker = ws.checker();
    let stale = tally
        .verified_citations
        .iter()
        .filter(|citation| checker.check(citation).freshness.is_stale());
    let findings_stale = stale.count();
    let mut workers = BTreeSet::new();
    let mut view = |area: &Area| {
        let last_note = tally.last_note_in(area);
        let is_held = lease_holds(ws, area, last_note, moment);
        let leased_to = area.lease.as_ref().and_then(|lease| lease.worker.clone());
        let assigned = area.assigned.as_ref();
        let is_writing = |assigned: &&Assignment| {
            last_note.is_some_and(|time| time >= assigned.at && moment.is_recent(time))
        };
        workers.extend(
            leased_to
                .clone()
                .filter(|_| is_held)
                .or_else(|| Some(assigned.filter(is_writing)?.to.clone())),
        );
        AreaView {
            id: area.id.clone(),
            path: area.path.clone(),
            status: area.status,
            notes_count: tally.counts.get(&area.id).copied().unwrap_or(0),
            notes: area.notes.clone(),
            worker: leased_to.or_else(|| Some(assigned?.to.clone())),
            lease_expires_at: lease_end(area, last_note),
            abandoned: is_abandoned(ws, area, last_note, moment),
            changed: changed.iter().any(|changed| changed.area_id == area.id),
        }
    };
    let mut areas: Vec<_> = inventory.areas.iter().map(&mut view).collect();
    if ws.context.voice == Voice::Tools && areas.len() > bounds.most(AREAS_FOR_A_MODEL) {
        areas.sort_by_key(|area| area.status.is_closed());
        areas.truncate(AREAS_FOR_A_MODEL);
    }
    let mut uncovered = ws.or_warn(files_outside(ws, &inventory.areas));
    let uncovered_total = uncovered.len();
    uncovered.truncate(bounds.most(UNCOVERED_SHOWN));
    Ok(RunStatus {
        run: run_summary(ws, run),
        notes_total: tally.counts.values().sum(),
        findings_verified: tally.verified,
        findings_stale,
        findings_open: tally.open,
        findings_verified_high: tally.verified_high,
        findings_open_high: tally.open_high,
        findings_open_medium: tally.open_medium,
        findings_open_low: tally.open_low,
        checklist_completed: checklist.completed,
        checklist_total: checklist.total,
        workers_active: workers.len(),
        workers: workers.into_iter().collect(),
        warnings: warnings(inventory, &tally, &checklist),
        areas,
        uncovered_total,
        uncovered_files: uncovered,
        full: bounds == Bounds::Lifted,
    })
}

/// The tracked files that none of `areas` covers.
pub fn files_outside<'a>(
    ws: &Workspace,
    areas: impl IntoIterator<Item = &'a Area>,
) -> Result<Vec<String>> {
    let files = ws.checkout.tracked_files()?;
    let mut covered = vec![false; files.len()];
    areas
        .into_iter()
        .flat_map(|area| area.files_among(&files))
        .for_each(|place| covered[place] = true);
    Ok(files
        .into_iter()
        .zip(covered)
        .filter_map(|(file, covered)| (!covered).then_some(file))
        .collect())
}

fn warnings(inventory: &Inventory, tally: &Tally, checklist: &Checklist) -> Vec<Warning> {
    let warning = |code, badge: &str, names: Vec<&str>| {
        (!names.is_empty()).then(|| Warning {
            code,
            message: format!("{badge}: {}", abbreviate(&names.join(", "), 300)),
        })
    };
    let areas = |is_odd: &dyn Fn(&Area) -> bool| {
        inventory.areas.iter().filter(|area| is_odd(area)).map(|area| &*area.id).collect()
    };
    let unaccounted = areas(&|area| {
        area.status == AreaStatus::Pending && tally.last_note_in(area) > area.reopened_at
    });
    let unverified = areas(&|area| {
        area.status == AreaStatus::Done && tally.areas_with_open_high.contains(&area.id)
    });
    let never_showed = inventory.areas.iter().filter_map(|area| {
        let assigned = area.assigned.as_ref().filter(|assigned| !assigned.showed)?;
        let last_sign =
            tally.last_note_in(area).max(tally.writers.get(&fold(&assigned.to)).copied());
        (last_sign < Some(assigned.at)).then_some(&*assigned.to)
    });
    let mismatch = checklist.mismatch.then(|| Warning {
        code: "checklist_inventory_mismatch",
        message: "Checklist / inventory mismatch: Checklist complete but inventory not accounted; close the areas with set-area".into(),
    });
    [
        warning("needs_set_area", "Pending, though they have notes", unaccounted),
        mismatch,
        warning(
            "narrative_spawn",
            "Narrative spawn / no panel data (announced, never showed)",
            never_showed.collect(),
        ),
        warning(
            "open_high_in_done_area",
            "Done, but with an open HIGH or BLOCKER finding",
            unverified,
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}
