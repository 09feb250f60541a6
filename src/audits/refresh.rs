//! After the code has changed: finding the areas and findings that need another look.

use std::collections::BTreeSet;

use serde::Serialize;

use super::notes::Stamper;
use super::summary::{RunSummary, run_summary};
use super::{RunRequest, named, notes_of, save};
use crate::checkout::Digest;
use crate::error::Result;
use crate::model::audit::{Area, AreaStatus, Note, NoteStatus};
use crate::model::evidence::Freshness;
use crate::model::pattern;
use crate::model::text::{abbreviate, counted};
use crate::store::audits::{Reviewed, Run, RunEdit};
use crate::workspace::Workspace;

const FILES_SHOWN: usize = 50;

#[derive(Debug, Serialize)]
pub struct Refreshed {
    pub reopened_areas: Vec<ChangedArea>,
    pub reopened_findings: Vec<ReopenedFinding>,
    #[serde(flatten)]
    pub run: RunSummary,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChangedArea {
    pub area_id: String,
    pub files_total: usize,
    /// The first of those that were changed, added or removed.
    pub files: Vec<String>,
    #[serde(skip)]
    reviewed: Reviewed,
}

#[derive(Debug, Serialize)]
pub struct ReopenedFinding {
    pub id: String,
    /// The verified note that it replaces.
    pub supersedes: String,
    pub area_id: String,
    pub file: String,
    pub freshness: Freshness,
}

pub fn refresh_run(ws: &Workspace, request: &RunRequest) -> Result<Refreshed> {
    // Reading every file can be slow, so it happens before the lock is taken.
    let before = named(ws, request.run.as_deref())?;
    let changed = changed_areas(ws, &before)?;
    let mut checker = ws.checker();
    ws.act(|turn| {
        let run = named(ws, Some(&before.key()))?;
        let mut inventory = run.inventory.clone();
        let mut reopened_areas = Vec::new();
        for change in &changed {
            let area = inventory.position(&change.area_id).map(|place| &mut inventory.areas[place]);
            // A worker may have reviewed it again meanwhile.
            if let Some(area) = area.filter(|area| area.status == AreaStatus::Done)
                && turn.store.reviewed(&run, &area.id)?.as_ref() == Some(&change.reviewed)
            {
                area.status = AreaStatus::Pending;
                area.reopened_at = Some(turn.moment.now);
                reopened_areas.push(change.clone());
            }
        }
        let mut edit = RunEdit { inventory: Some(inventory), ..RunEdit::default() };
        let mut stamper = Stamper::new(turn, &run)?;
        let mut reopened_findings = Vec::new();
        for old in
            notes_of(ws, &run)?.current().filter(|note| note.is_finding(NoteStatus::Verified))
        {
            let Some(checked) = old
                .citation
                .as_ref()
                .map(|cited| checker.check(cited))
                .filter(|checked| checked.freshness.is_stale())
            else {
                continue;
            };
            // It keeps its citation, and so goes on following the code.
            let mut note = stamper.stamp(Note { status: NoteStatus::Open, ..old.clone() })?;
            note.supersede(old);
            let id = note.id.clone();
            let supersedes = old.id.clone();
            let area_id = old.area_id.clone();
            reopened_findings.push(ReopenedFinding {
                id,
                supersedes,
                area_id,
                file: checked.file,
                freshness: checked.freshness,
            });
            edit.notes.push(note);
        }
        let summary = format!(
            "reopened {} and {}",
            counted(reopened_areas.len(), "area"),
            counted(reopened_findings.len(), "finding")
        );
        let run = save(turn, run, edit, "refresh", &summary)?;
        Ok(Refreshed { reopened_areas, reopened_findings, run: run_summary(ws, &run) })
    })
}

/// The done areas whose files differ, in this checkout, from what was reviewed.
pub fn changed_areas(ws: &Workspace, run: &Run) -> Result<Vec<ChangedArea>> {
    if !run.inventory.areas.iter().any(|area| area.status == AreaStatus::Done) {
        return Ok(Vec::new());
    }
    let files = ws.checkout.all_files()?;
    let mut changed = Vec::new();
    let mut unknown = Vec::new();
    let mut absent = Vec::new();
    for area in run.inventory.areas.iter().filter(|area| area.status == AreaStatus::Done) {
        let Some(reviewed) = ws.store.reviewed(run, &area.id)? else {
            unknown.push(&*area.id);
            continue;
        };
        let now = digests_of(ws, area, &files);
        let differing: BTreeSet<_> = reviewed
            .keys()
            .chain(now.known.keys())
            .filter(|file| reviewed.get(*file) != now.known.get(*file))
            .filter(|file| !now.unknown.contains(*file))
            .collect();
        let is_new_submodule =
            |file: &&&String| !reviewed.contains_key(**file) && ws.checkout.is_submodule(file);
        if let Some(submodule) = differing.iter().find(is_new_submodule) {
            ws.warn(format!("the submodule {submodule} is new, or its state was not recorded when {} was reviewed", area.id));
        }
        if !now.unknown.is_empty() {
            absent.push(&*area.id);
        }
        if !differing.is_empty() {
            let files_total = differing.len();
            let files = differing.into_iter().take(FILES_SHOWN).cloned().collect();
            changed.push(ChangedArea { area_id: area.id.clone(), files_total, files, reviewed });
        }
    }
    if !unknown.is_empty() {
        ws.warn(format!(
            "what these were reviewed at is not recorded, so they count as unchanged: {}",
            abbreviate(&unknown.join(", "), 300)
        ));
    }
    if !absent.is_empty() {
        ws.warn(format!(
            "this sparse checkout lacks files of these, which count as unchanged: {}",
            abbreviate(&absent.join(", "), 300)
        ));
    }
    Ok(changed)
}

pub fn digests_of(ws: &Workspace, area: &Area, files: &[String]) -> Digests {
    // Git lists a submodule as one file, so an area inside one changes when that does.
    let submodule = pattern::ancestors(&area.path)
        .find_map(|outer| files.binary_search_by(|file| file.as_str().cmp(outer)).ok());
    let mut digests = Digests::default();
    for file in area.files_among(files).chain(submodule).map(|place| files[place].clone()) {
        match ws.checkout.digest(&file) {
            Digest::Of(digest) => drop(digests.known.insert(file, digest)),
            Digest::Unknown => drop(digests.unknown.insert(file)),
            Digest::Gone => {}
        }
    }
    digests
}

#[derive(Default)]
pub struct Digests {
    pub known: Reviewed,
    /// Files whose content this clone does not have.
    unknown: BTreeSet<String>,
}
