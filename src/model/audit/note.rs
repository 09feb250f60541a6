//! Notes: appended, never changed, and replaced by a later note that supersedes them.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Unknown;
use crate::model::evidence::{Citation, Lines, Place};
use crate::model::ids;
use crate::model::keyword::keywords;

keywords! {
    #[derive(Default)]
    NoteKind, "kind" {
        Finding = "finding",
        Cleared = "cleared",
        #[default]
        Meta = "meta",
        Todo = "todo",
    }
}

keywords! {
    /// The worst comes first.
    Severity, "severity" {
        Blocker = "BLOCKER" | "critical",
        High = "HIGH",
        Medium = "MEDIUM" | "med" | "major",
        Low = "LOW" | "minor",
    }
}

keywords! {
    #[derive(Default)]
    NoteStatus, "status" {
        #[default]
        Open = "open",
        Verified = "verified",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Note {
    pub id: String,
    pub uid: String,
    #[schemars(with = "String")]
    pub ts: Timestamp,
    pub area_id: String,
    pub kind: NoteKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_end: Option<usize>,
    pub claim: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// Text that must stand at the cited lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    pub status: NoteStatus,
    /// `main`, or `agent:NAME`.
    pub source: String,
    /// The name of the session that wrote it.
    pub by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes_uid: Option<String>,
    /// The lines as they were when it was appended or verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub citation: Option<Box<Citation>>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Note {
    pub fn is_finding(&self, status: NoteStatus) -> bool {
        self.kind == NoteKind::Finding && self.status == status
    }

    pub fn is_high(&self) -> bool {
        matches!(self.severity, Some(Severity::Blocker | Severity::High))
    }

    pub fn is_open_high(&self) -> bool {
        self.is_finding(NoteStatus::Open) && self.is_high()
    }

    pub fn place(&self) -> Option<Place> {
        let lines = self.line.map(|from| Lines { from, to: self.line_end.unwrap_or(from) });
        Some(Place { file: self.file.clone()?, lines })
    }

    pub fn move_to(&mut self, Place { file, lines }: Place) {
        let needs_end = |lines: &Lines| self.line_end.is_some() || lines.to > lines.from;
        self.line_end = lines.filter(needs_end).map(|lines| lines.to);
        self.file = Some(file);
        self.line = lines.map(|lines| lines.from);
    }

    pub fn supersede(&mut self, old: &Self) {
        self.supersedes = Some(old.id.clone());
        self.supersedes_uid = Some(old.uid.clone());
    }

    /// Its id, or its key if the id is among `twins`.
    pub fn label(&self, twins: &HashSet<&str>) -> String {
        if twins.contains(&*self.id) { self.key() } else { self.id.clone() }
    }

    pub fn key(&self) -> String {
        ids::key(&self.id, &self.uid)
    }

    /// Tells whether a note has this number, id or key.
    pub fn named(typed: &str) -> impl Fn(&Self) -> bool + use<> {
        let typed = typed.trim().to_ascii_lowercase();
        let id = note_number(&typed).map_or_else(|| typed.clone(), note_id);
        move |note| note.id == id || (typed.starts_with(&note.id) && note.key() == typed)
    }
}

/// A finding as it is known outside its run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What to call the run, and the note within it.
    pub run: String,
    pub label: String,
    pub note: Note,
    pub is_superseded: bool,
}

pub fn note_id(number: u64) -> String {
    format!("note-{number:03}")
}

/// The number in `note-012`, `12` or `#12`.
pub fn note_number(id: &str) -> Option<u64> {
    id.strip_prefix("note-")
        .unwrap_or(id)
        .trim_start_matches('#')
        .parse::<u32>()
        .ok()
        .map(u64::from)
}

/// A run's notes, oldest first.
#[derive(Debug, Default)]
pub struct Notes {
    pub all: Vec<Note>,
    /// For each note, the place of the one that supersedes it.
    successors: Vec<Option<usize>>,
}

/// Follows which note supersedes which, from the newest to the oldest. So a note can only be
/// superseded by a later one, and there is no cycle.
#[derive(Default)]
pub struct Succession<Mark> {
    /// The uid or id that a later note supersedes, with the mark of that later note.
    wanted: HashMap<String, Mark>,
}

impl<Mark> Succession<Mark> {
    /// Takes the next older note, and returns the mark of the one that supersedes it.
    pub fn meet(&mut self, note: &Note, mark: Mark) -> Option<Mark> {
        let successor = self.wanted.remove(&note.uid).or_else(|| self.wanted.remove(&note.id));
        let uid = note.supersedes_uid.as_ref().filter(|uid| !uid.is_empty());
        if let Some(link) = uid.or(note.supersedes.as_ref()) {
            self.wanted.entry(link.clone()).or_insert(mark);
        }
        successor
    }
}

impl Notes {
    pub fn new(all: Vec<Note>) -> Self {
        let mut successors = vec![None; all.len()];
        let mut succession = Succession::default();
        for (place, note) in all.iter().enumerate().rev() {
            successors[place] = succession.meet(note, place);
        }
        Self { all, successors }
    }

    /// Adds `note`, which supersedes the note at the place `old`.
    pub fn push(&mut self, note: Note, old: Option<usize>) {
        if let Some(old) = old {
            self.successors[old] = Some(self.all.len());
        }
        self.all.push(note);
        self.successors.push(None);
    }

    /// Each note, with the one that supersedes it.
    pub fn with_successors(&self) -> impl DoubleEndedIterator<Item = (&Note, Option<&Note>)> {
        self.all
            .iter()
            .zip(&self.successors)
            .map(|(note, next)| (note, next.map(|next| &self.all[next])))
    }

    /// The ids that two clones both minted.
    pub fn twin_ids(&self) -> HashSet<&str> {
        ids::twins(self.all.iter().map(|note| &*note.id))
    }

    /// The notes that count.
    pub fn current(&self) -> impl DoubleEndedIterator<Item = &Note> {
        self.with_successors().filter_map(|(note, next)| next.is_none().then_some(note))
    }

    /// For each note with this id or key, the place of its newest version.
    pub fn named(&self, typed: &str) -> Vec<usize> {
        let is_named = Note::named(typed);
        let newest = |place| {
            std::iter::successors(Some(place), |place: &usize| self.successors[*place]).last()
        };
        (0..self.all.len()).filter(|place| is_named(&self.all[*place])).filter_map(newest).collect()
    }
}
