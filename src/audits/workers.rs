//! Handing out areas to parallel workers.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::areas::{AreaChanged, FILES_SHOWN, area_changed};
use super::leases::{LEASE_TTL, lease, lease_end, lease_holds};
use super::runs::bind;
use super::summary::{RunSummary, run_summary};
use super::tally::{Tally, tally_of};
use super::{area, named, save};
use crate::error::{Code, Error, Result, advice, command};
use crate::model::activity::Kind;
use crate::model::audit::{Area, AreaStatus, Assignment};
use crate::model::secrets::SecretPolicy;
use crate::model::text;
use crate::model::words::fold;
use crate::store::audits::RunEdit;
use crate::workspace::{Turn, Workspace};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct NextRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    pub worker: Option<String>,
    #[serde(default, deserialize_with = "crate::model::wire::duration")]
    #[schemars(with = "Option<String>")]
    pub ttl: Option<Duration>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug)]
pub struct AssignRequest {
    pub run: Option<String>,
    pub area: String,
    pub to: String,
    pub secrets: SecretPolicy,
}

#[derive(Debug, Serialize)]
pub struct Leased {
    /// Null if no area is left to hand out.
    pub area_id: Option<String>,
    pub path: Option<String>,
    pub notes: Option<String>,
    pub worker: String,
    pub lease_expires_at: Option<Timestamp>,
    /// Whether an earlier worker had it and did not finish.
    pub retaken: bool,
    pub files_total: usize,
    /// The first of them.
    pub files: Vec<String>,
    #[serde(flatten)]
    pub run: RunSummary,
}

/// Leases the next area under the lock, so no two calls ever get the same one.
pub fn next_area(ws: &Workspace, request: &NextRequest) -> Result<Leased> {
    let run = request.run.as_deref();
    let worker = request.worker.as_deref();
    let given = worker.map(|worker| request.secrets.name("worker name", worker)).transpose()?;
    let ttl = request.ttl.unwrap_or(LEASE_TTL);
    let files = ws.or_warn(ws.checkout.all_files());
    ws.act(|turn| {
        let run = named(ws, run)?;
        let worker = given.clone().unwrap_or_else(|| turn.session.name.clone());
        let mut inventory = run.inventory.clone();
        let is_theirs = |assigned: &Assignment| fold(&assigned.to) == fold(&worker);
        inventory
            .areas
            .iter_mut()
            .filter_map(|area| area.assigned.as_mut())
            .for_each(|assigned| assigned.showed |= is_theirs(assigned));

        // The notes matter only to a lease that would be over without them.
        let is_over = |area: &Area, last_note| {
            area.status == AreaStatus::InProgress && !lease_holds(ws, area, last_note, turn.moment)
        };
        let tally = if inventory.areas.iter().any(|area| is_over(area, None)) {
            tally_of(ws, &run)?
        } else {
            Tally::default()
        };
        let free = inventory.areas.iter_mut().filter(|area| {
            area.status == AreaStatus::Pending || is_over(area, tally.last_note_in(area))
        });
        // One's own assignment comes first, and another worker's last.
        let chosen = free.min_by_key(|area| {
            area.assigned.as_ref().map_or(1, |assigned| if is_theirs(assigned) { 0 } else { 2 })
        });
        let retaken = chosen.as_ref().is_some_and(|area| area.status == AreaStatus::InProgress);
        let chosen = chosen.map(|area| {
            area.status = AreaStatus::InProgress;
            area.lease = Some(lease(turn, Some(&worker), ttl));
            area.clone()
        });
        let summary = format!("{} to {worker}", chosen.as_ref().map_or("nothing", |area| &area.id));
        let run = save(
            turn,
            run,
            RunEdit { inventory: Some(inventory), ..RunEdit::default() },
            "next",
            &summary,
        )?;
        if chosen.is_some() {
            turn.log(Kind::Audit, None, &format!("{}: {summary}", run.inventory.run_id));
        }
        let own: Vec<_> = chosen.iter().flat_map(|area| area.files_among(&files)).collect();
        let more = command("audit files AREA --limit N", "audit_files(area_id, limit)");
        ws.hint_at_rest(
            own.len().saturating_sub(FILES_SHOWN),
            "file",
            advice![more, " lists more"],
        );
        Ok(Leased {
            lease_expires_at: chosen.as_ref().and_then(|area| lease_end(area, None)),
            area_id: chosen.as_ref().map(|area| area.id.clone()),
            path: chosen.as_ref().map(|area| area.path.clone()),
            notes: chosen.and_then(|area| area.notes),
            worker,
            retaken,
            files_total: own.len(),
            files: own.iter().take(FILES_SHOWN).map(|place| files[*place].clone()).collect(),
            run: run_summary(ws, &run),
        })
    })
}

/// Announces a worker. The status warns until it shows.
pub fn assign_area(ws: &Workspace, request: &AssignRequest) -> Result<AreaChanged> {
    let to = request.secrets.name("worker name", &request.to)?;
    ws.act(|turn| {
        let run = named(ws, request.run.as_deref())?;
        let mut inventory = run.inventory.clone();
        let place = area(&inventory, &request.area)?;
        let area = &mut inventory.areas[place];
        if area.status.is_closed() {
            let hint = format!(
                "reopen it with `padlog audit set-area {} pending`",
                text::shell_word(&area.id)
            );
            return Err(Error::new(
                Code::WrongState,
                format!("{} is {}", area.id, area.status),
                hint,
            ));
        }
        let showed = area.lease.as_ref().is_some_and(|lease| lease.worker.as_ref() == Some(&to));
        area.assigned = Some(Assignment { to: to.clone(), at: turn.moment.now, showed });
        let summary = format!("{} to {to}", area.id);
        let run = save(
            turn,
            run,
            RunEdit { inventory: Some(inventory), ..RunEdit::default() },
            "assign",
            &summary,
        )?;
        Ok(area_changed(ws, &run, place))
    })
}

/// Binds the caller to the run `key`, with the areas that the session `from` had leased.
pub fn inherit_run(ws: &Workspace, turn: &mut Turn<'_>, key: &str, from: &str) -> Result<()> {
    let Some(run) = ws.store.run(key)? else { return Ok(()) };
    let mut inventory = run.inventory.clone();
    for lease in inventory
        .areas
        .iter_mut()
        .filter_map(|area| area.lease.as_mut())
        .filter(|lease| lease.session == from)
    {
        lease.session = turn.session.id.clone();
        lease.taken_at = turn.moment.now;
    }
    bind(&mut turn.session, &run);
    save(turn, run, RunEdit { inventory: Some(inventory), ..RunEdit::default() }, "takeover", from)
        .map(drop)
}
