//! Adding areas, and the gates on closing them.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::leases::{LEASE_TTL, lease};
use super::notes::Stamper;
use super::refresh::digests_of;
use super::summary::{RunSummary, run_summary};
use super::{area, named, notes_of, save, steps};
use crate::bounds::Listing;
use crate::error::{Advice, Code, Error, Result, advice};
use crate::import::areas::AreaDraft;
use crate::model::activity::Kind;
use crate::model::audit::{Area, AreaStatus, GLOBAL, Lease, MOST_AREAS, Note, NoteKind, Notes};
use crate::model::limits;
use crate::model::secrets::SecretPolicy;
use crate::model::text::{self, abbreviate, counted};
use crate::model::words::fold;
use crate::store::audits::RunEdit;
use crate::workspace::Workspace;

pub const FILES_SHOWN: usize = 100;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SetAreaRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    #[serde(rename = "area_id")]
    pub area: String,
    pub status: AreaStatus,
    /// Becomes a meta note in the same commit.
    pub reason: Option<String>,
    /// Replaces the area's remark.
    #[serde(rename = "notes")]
    pub remark: Option<String>,
    /// Asks for more than one note before `done`.
    #[serde(rename = "require_min_notes")]
    pub min_notes: Option<usize>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct FilesRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    #[serde(rename = "area_id")]
    pub area: String,
    pub limit: Option<usize>,
}

#[derive(Debug)]
pub struct AddAreaRequest {
    pub run: Option<String>,
    pub area: AreaDraft,
    pub secrets: SecretPolicy,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AreaView {
    pub id: String,
    pub path: String,
    pub status: AreaStatus,
    pub notes_count: usize,
    /// The remark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    /// For an area in progress: when it is offered again. That may be in the past.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub lease_expires_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abandoned: bool,
    /// It is done, and its files have changed since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changed: bool,
}

/// The answer of `set-area`, `add-area` and `assign`.
#[derive(Debug, Serialize)]
pub struct AreaChanged {
    pub area_id: String,
    pub path: String,
    pub status: AreaStatus,
    pub assigned_to: Option<String>,
    #[serde(flatten)]
    pub run: RunSummary,
}

pub fn add_area(ws: &Workspace, request: &AddAreaRequest) -> Result<AreaChanged> {
    let draft = &request.area;
    let secrets = request.secrets;
    ws.act(|turn| {
        let run = named(ws, request.run.as_deref())?;
        let mut inventory = run.inventory.clone();
        extend_areas(ws, &mut inventory.areas, std::slice::from_ref(draft), secrets)?;
        let place = inventory.areas.len() - 1;
        let edit = RunEdit { inventory: Some(inventory), ..RunEdit::default() };
        Ok(area_changed(ws, &save(turn, run, edit, "add-area", &draft.id)?, place))
    })
}

pub fn set_area(ws: &Workspace, request: &SetAreaRequest) -> Result<AreaChanged> {
    let [reason, remark] = [&request.reason, &request.remark].map(|typed| {
        let typed = typed.as_deref().filter(|typed| !typed.trim().is_empty());
        typed
            .map(|typed| {
                text::required("reason", typed, limits::REASON)
                    .and_then(|text| request.secrets.check("reason", &text, "").map(|()| text))
            })
            .transpose()
    });
    let reason = reason?;
    let remark = remark?;
    // Reading the area's files can be slow, so it happens before the lock is taken.
    let before = named(ws, request.run.as_deref())?;
    let target = &before.inventory.areas[area(&before.inventory, &request.area)?];
    // Saying `done` again must not pass off later changes as reviewed.
    let reviewed = (request.status == AreaStatus::Done && target.status != AreaStatus::Done)
        .then(|| ws.checkout.all_files())
        .transpose()?;
    let reviewed = reviewed.map(|files| (target.id.clone(), digests_of(ws, target, &files).known));
    ws.act(|turn| {
        let run = named(ws, Some(&before.key()))?;
        let mut inventory = run.inventory.clone();
        let place = area(&inventory, &target.id)?;
        if request.status.is_closed() {
            let notes = notes_of(ws, &run)?;
            let own: Vec<_> = notes.current().filter(|note| note.area_id == target.id).collect();
            check_gates(request, &target.id, &own, &notes, reason.is_some())?;
            if reviewed.is_some() && own.iter().all(|note| Some(note.ts) < target.reopened_at) {
                ws.warn(format!("{} has no note since it was reopened", target.id));
            }
        }
        let area = &mut inventory.areas[place];
        if request.status == AreaStatus::Pending && area.status != AreaStatus::Pending {
            area.reopened_at = Some(turn.moment.now);
        }
        let held = area.lease.take().filter(|lease| lease.session == turn.session.id);
        let renewed = held.map_or_else(
            || lease(turn, None, LEASE_TTL),
            |held| Lease { taken_at: turn.moment.now, ..held },
        );
        area.lease = (request.status == AreaStatus::InProgress).then_some(renewed);
        area.deferred_because = reason
            .clone()
            .or(area.deferred_because.take())
            .filter(|_| request.status == AreaStatus::Deferred);
        area.assigned.take_if(|_| request.status.is_closed());
        area.notes = remark.clone().or(area.notes.take());
        area.status = request.status;

        let mut edit = RunEdit {
            inventory: Some(inventory),
            reviewed: reviewed.clone(),
            ..RunEdit::default()
        };
        if let Some(claim) = reason.clone() {
            edit.notes.push(Stamper::new(turn, &run)?.stamp(Note {
                area_id: target.id.clone(),
                kind: NoteKind::Meta,
                claim,
                ..Note::default()
            })?);
        }
        let summary = format!("{} {}", target.id, request.status);
        let run = save(turn, run, edit, "set-area", &summary)?;
        turn.log(Kind::Audit, None, &format!("{}: {summary}", run.inventory.run_id));
        Ok(area_changed(ws, &run, place))
    })
}

/// The files that an area holds in this checkout.
pub fn area_files(ws: &Workspace, request: &FilesRequest) -> Result<Listing<String>> {
    let FilesRequest { run, area: name, limit } = request;
    let inventory = named(ws, run.as_deref())?.inventory;
    let files = ws.checkout.all_files()?;
    let own: Vec<_> = inventory.areas[area(&inventory, name)?].files_among(&files).collect();
    let shown = own.iter().take(limit.unwrap_or(FILES_SHOWN)).map(|place| files[*place].clone());
    Ok(ws.listing(shown.collect(), own.len(), "file"))
}

pub fn area_changed(ws: &Workspace, run: &crate::store::audits::Run, place: usize) -> AreaChanged {
    let Area { id, path, status, assigned, .. } = run.inventory.areas[place].clone();
    AreaChanged {
        area_id: id,
        path,
        status,
        assigned_to: assigned.map(|assigned| assigned.to),
        run: run_summary(ws, run),
    }
}

pub fn extend_areas(
    ws: &Workspace,
    areas: &mut Vec<Area>,
    drafts: &[AreaDraft],
    secrets: SecretPolicy,
) -> Result<()> {
    limits::check_count(
        areas.len() + drafts.len(),
        MOST_AREAS,
        "areas fit in a run",
        "use larger areas, or several runs",
    )?;
    let mut taken: HashSet<_> =
        areas.iter().map(|area| fold(&area.id)).chain([GLOBAL.to_owned()]).collect();
    let mut absent = Vec::new();
    for draft in drafts {
        let mut checked = || {
            let id = text::single_line("area id", &draft.id, limits::NAME)?;
            if !taken.insert(fold(&id)) {
                return Err(Error::new(
                    Code::AreaExists,
                    format!("the area id {id} is taken"),
                    "give each area an id of its own",
                ));
            }
            let notes = draft
                .notes
                .as_deref()
                .map(|notes| text::required("remark", notes, limits::REASON))
                .transpose()?;
            secrets.check(
                "area",
                &format!("{id} {} {}", draft.path, notes.as_deref().unwrap_or_default()),
                "",
            )?;
            let located = ws.checkout.locate(&draft.path)?;
            let exists = located.exists || located.at_root.is_some();
            let path = located.into_place().file;
            absent.extend((!exists && !path.contains(['*', '?', '{'])).then(|| path.clone()));
            Ok(Area { id, path, notes, ..Area::default() })
        };
        areas.push(checked().map_err(|error| error.at_line(draft.input_line))?);
    }
    if !absent.is_empty() {
        ws.warn(format!("this checkout has no {}", abbreviate(&absent.join(", "), 300)));
    }
    Ok(())
}

/// `notes` are the area's current ones.
fn check_gates(
    request: &SetAreaRequest,
    id: &str,
    notes: &[&Note],
    all: &Notes,
    has_reason: bool,
) -> Result<()> {
    let gate = |message: String, hint: Advice| Err(Error::new(Code::AuditGate, message, hint));
    if request.status == AreaStatus::Deferred {
        if has_reason || notes.iter().any(|note| note.kind == NoteKind::Meta) {
            return Ok(());
        }
        return gate(
            format!("{id} cannot be deferred without a reason"),
            advice!["run ", steps::defer(id)],
        );
    }
    let needed = request.min_notes.unwrap_or(1).max(1);
    if notes.len() < needed {
        return gate(
            format!(
                "{id} cannot be done: it has {} and needs {needed}",
                counted(notes.len(), "note")
            ),
            advice!["record a finding, or what you checked: ", steps::clear(id)],
        );
    }
    let twins = all.twin_ids();
    let open: Vec<_> =
        notes.iter().filter(|note| note.is_open_high()).map(|note| note.label(&twins)).collect();
    let Some(first) = open.first() else { return Ok(()) };
    gate(
        format!(
            "{id} cannot be done while HIGH or BLOCKER findings are open: {}",
            abbreviate(&open.join(", "), 300)
        ),
        advice!["run ", steps::verify(first), ", or dismiss it with ", steps::dismiss(first)],
    )
}
