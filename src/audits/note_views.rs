//! Notes as they are shown: with their successors, and their freshness in the reader's checkout.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::area_id;
use super::{named, notes_of};
use crate::bounds::{self, Listing};
use crate::error::Result;
use crate::error::{advice, option};
use crate::evidence::Checker;
use crate::model::audit::Severity;
use crate::model::audit::{Note, NoteKind, NoteStatus};
use crate::model::evidence::Freshness;
use crate::model::text::counted;
use crate::workspace::Workspace;

const DEFAULT_LIMIT: usize = 20;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListNotesRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    /// By default, every area.
    #[serde(rename = "area_id")]
    pub area: Option<String>,
    #[serde(rename = "note_id")]
    pub note: Option<String>,
    pub kind: Option<NoteKind>,
    pub status: Option<NoteStatus>,
    /// Any of these. A finding without one counts as LOW.
    pub severity: Vec<Severity>,
    /// In place of the newest.
    pub worst_first: bool,
    pub limit: Option<usize>,
    /// Includes superseded notes.
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NoteView {
    #[serde(flatten)]
    pub note: Note,
    pub key: String,
    /// What to call it: its id, or in a listing its key if it has a twin.
    pub label: String,
    pub superseded_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by_key: Option<String>,
    /// Of its pinned evidence, in the reader's checkout.
    pub freshness: Freshness,
    /// Whether its lines are where the pinned code is now.
    pub placed: bool,
    /// The file that it cited, if the code is in another now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from_file: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reformatted: bool,
    /// The lines that were pinned, for a note that was just verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl NoteView {
    pub fn new(mut note: Note, successor: Option<&Note>, checker: &mut Checker<'_>) -> Self {
        let checked = note.citation.take().map(|citation| checker.check(&citation));
        if let Some(found) = checked.as_ref().filter(|checked| checked.placed) {
            note.move_to(found.place());
        }
        Self {
            moved_from_file: checked.as_ref().and_then(|checked| checked.moved_from_file.clone()),
            reformatted: checked.as_ref().is_some_and(|checked| checked.reformatted),
            placed: checked.as_ref().is_some_and(|checked| checked.placed),
            code: None,
            key: note.key(),
            label: note.id.clone(),
            superseded_by: successor.map(|successor| successor.id.clone()),
            superseded_by_key: successor.map(Note::key),
            freshness: checked.map_or(Freshness::Uncited, |checked| checked.freshness),
            note,
        }
    }
}

/// The newest notes that match, in the order in which they were written, or else the worst.
pub fn list_notes(ws: &Workspace, request: &ListNotesRequest) -> Result<Listing<NoteView>> {
    let run = named(ws, request.run.as_deref())?;
    let area_id = request.area.as_deref().map(|name| area_id(&run.inventory, name)).transpose()?;
    let notes = notes_of(ws, &run)?;
    let is_named = request.note.as_deref().map(Note::named);
    let is_wanted = |(note, successor): &(&Note, Option<&Note>)| {
        is_named.as_ref().map_or(request.all || successor.is_none(), |is_named| is_named(note))
            && area_id.as_ref().is_none_or(|id| note.area_id == *id)
            && request.kind.is_none_or(|kind| note.kind == kind)
            && request.status.is_none_or(|status| note.status == status)
            && (request.severity.is_empty()
                || request.severity.contains(&note.severity.unwrap_or(Severity::Low)))
    };
    let mut wanted: Vec<_> = notes.with_successors().rev().filter(is_wanted).collect();
    if request.worst_first {
        wanted.sort_by_key(|(note, _)| {
            (note.kind != NoteKind::Finding, note.severity.is_none(), note.severity)
        });
    }
    let size = |(note, _): &(&Note, _)| {
        note.claim.len()
            + [&note.evidence, &note.quote].into_iter().flatten().map(String::len).sum::<usize>()
    };
    let shown = request
        .limit
        .unwrap_or_else(|| bounds::DOCUMENT.count(wanted.iter().take(DEFAULT_LIMIT).map(size)));
    if wanted.is_empty() {
        ws.hint("no note matches");
    }
    let mut checker = ws.checker();
    let twins = notes.twin_ids();
    let serious = wanted
        .iter()
        .skip(shown)
        .filter(|(note, _)| note.kind == NoteKind::Finding && note.is_high());
    if let count @ 1.. = serious.count()
        && !request.worst_first
    {
        let findings = counted(count, "HIGH or BLOCKER finding");
        ws.hint(advice![format!("this leaves out {findings}; add "), option("worst_first")]);
    }
    let mut chosen: Vec<_> = wanted.iter().take(shown).collect();
    if !request.worst_first {
        chosen.reverse();
    }
    let views = chosen.into_iter().map(|(note, successor)| NoteView {
        label: note.label(&twins),
        ..NoteView::new((*note).clone(), *successor, &mut checker)
    });
    Ok(ws.listing(
        views.collect(),
        wanted.len(),
        if request.worst_first { "lesser note" } else { "older note" },
    ))
}
