//! What the inventory alone says of a run.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::audit::AreaStatus;
use crate::store::audits::Run;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunSummary {
    pub run_id: String,
    pub key: String,
    /// What to call it: its id, or for a twin its key.
    pub label: String,
    pub uid: String,
    pub scope: Option<String>,
    pub areas_total: usize,
    pub areas_done: usize,
    pub areas_in_progress: usize,
    pub areas_deferred: usize,
    pub areas_pending: usize,
    /// Done, in progress or deferred.
    pub areas_accounted: usize,
    pub resume_area_id: Option<String>,
    /// Every area is accounted, which does not mean finished.
    pub inventory_complete: bool,
    /// Every area is done or deferred.
    pub report_ready: bool,
    /// It is the caller's run now.
    pub bound: bool,
    /// The caller started it or was bound to it, and has moved on.
    pub previous: bool,
    pub revision: u64,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub completed_at: Option<Timestamp>,
}

pub fn run_summary(ws: &Workspace, run: &Run) -> RunSummary {
    let inventory = &run.inventory;
    let key = run.key();
    let total = inventory.areas.len();
    let pending = inventory.count(AreaStatus::Pending);
    let session = ws.session.as_ref();
    let bound = session.is_some_and(|session| session.run.as_ref() == Some(&key));
    RunSummary {
        run_id: inventory.run_id.clone(),
        label: run.label(),
        uid: inventory.uid.clone(),
        scope: inventory.scope.clone(),
        areas_total: total,
        areas_done: inventory.count(AreaStatus::Done),
        areas_in_progress: inventory.count(AreaStatus::InProgress),
        areas_deferred: inventory.count(AreaStatus::Deferred),
        areas_pending: pending,
        areas_accounted: total - pending,
        resume_area_id: inventory.resume_area().map(|area| area.id.clone()),
        inventory_complete: total > 0 && pending == 0,
        report_ready: inventory.is_report_ready(),
        bound,
        previous: !bound
            && (inventory.session == ws.identity.id
                || session.is_some_and(|session| session.earlier_runs.contains(&key))),
        revision: run.snapshot.revision,
        created_at: inventory.created_at,
        updated_at: run.snapshot.time,
        completed_at: inventory.completed_at,
        key,
    }
}
