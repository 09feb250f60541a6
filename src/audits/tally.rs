//! What a run's status needs to know of its notes. The web UI asks for that every second.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::audit::{Area, Note, NoteStatus, Severity};
use crate::model::evidence::Citation;
use crate::model::words::fold;
use crate::store::audits::Run;
use crate::workspace::Workspace;

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    /// How many current notes each area has.
    pub counts: HashMap<String, usize>,
    last_notes: HashMap<String, Timestamp>,
    /// Who last wrote when, by session and by source, with the names folded.
    pub writers: HashMap<String, Timestamp>,
    pub areas_with_open_high: BTreeSet<String>,
    pub verified_citations: Vec<Citation>,
    pub verified: usize,
    pub verified_high: usize,
    pub open: usize,
    pub open_high: usize,
    pub open_medium: usize,
    pub open_low: usize,
}

impl Tally {
    fn add_older(&mut self, note: &Note, is_current: bool) {
        self.last_notes.entry(note.area_id.clone()).or_insert(note.ts);
        for name in [&*note.by, note.source.trim_start_matches("agent:")] {
            self.writers.entry(fold(name)).or_insert(note.ts);
        }
        if is_current {
            self.count(note);
        }
    }

    fn count(&mut self, note: &Note) {
        *self.counts.entry(note.area_id.clone()).or_default() += 1;
        if note.is_finding(NoteStatus::Verified) {
            self.verified += 1;
            self.verified_citations.extend(note.citation.as_deref().cloned());
            self.verified_high += usize::from(note.is_high());
        }
        if note.is_finding(NoteStatus::Open) {
            self.open += 1;
            self.open_high += usize::from(note.is_high());
            self.open_medium += usize::from(note.severity == Some(Severity::Medium));
            self.open_low += usize::from(matches!(note.severity, None | Some(Severity::Low)));
        }
        if note.is_open_high() {
            self.areas_with_open_high.insert(note.area_id.clone());
        }
    }

    pub fn last_note_in(&self, area: &Area) -> Option<Timestamp> {
        self.last_notes.get(&area.id).copied()
    }
}

pub fn tally_of(ws: &Workspace, run: &Run) -> Result<Tally> {
    let derive = || {
        let mut tally = Tally::default();
        let mut problems = Vec::new();
        ws.store.visit_notes(run, &mut problems, |note, is_current| {
            tally.add_older(note, is_current);
        })?;
        Ok((tally, problems))
    };
    let slot = format!("notes tally {}", run.label());
    let (tally, problems) =
        ws.store.cache().memo(&slot, &run.snapshot.commit.to_string(), derive)?;
    ws.warn_of_lines(&problems);
    Ok(tally)
}
