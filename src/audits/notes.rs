//! Appending notes, and the rules that a note must meet.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::note_views::NoteView;
use super::pinning::{check_lines, with_evidence, with_evidence_of, without_secret_quote};
use super::{area_id, named, notes_of, save};
use crate::checkout::Located;
use crate::error::{Advice, Code, Error, Result, advice, command, option, option_with};
use crate::import::notes::{self, Draft};
use crate::model::audit::{AreaStatus, Inventory, Note, NoteKind, Notes, note_id};
use crate::model::limits;
use crate::model::secrets::SecretPolicy;
use crate::model::text::{self, abbreviate, counted};
use crate::store::audits::{Run, RunEdit};
use crate::store::random_id;
use crate::workspace::{Turn, Workspace};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct AppendRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    #[serde(rename = "line")]
    #[schemars(with = "Draft")]
    pub notes: NoteInput,
    /// The area and source of the notes that name none.
    #[serde(skip)]
    pub defaults: Draft,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize)]
#[serde(from = "Value")]
pub enum NoteInput {
    One(Box<Draft>),
    /// JSON, JSONL or a sub-agent's message.
    Text(String),
}

impl From<Value> for NoteInput {
    fn from(value: Value) -> Self {
        Self::Text(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Appended {
    One(Box<NoteView>),
    Batch(Vec<NoteView>),
}

/// Gives new notes their ids, time and author.
pub struct Stamper<'t> {
    turn: &'t Turn<'t>,
    last_number: u64,
}

impl<'t> Stamper<'t> {
    pub fn new(turn: &'t Turn<'t>, run: &Run) -> Result<Self> {
        Ok(Self { turn, last_number: turn.store.last_note_number(run)? })
    }

    pub fn stamp(&mut self, note: Note) -> Result<Note> {
        self.last_number += 1;
        let source = if note.source.is_empty() { "main".to_owned() } else { note.source };
        Ok(Note {
            id: note_id(self.last_number),
            uid: random_id()?,
            ts: self.turn.moment.now,
            by: self.turn.session.name.clone(),
            source,
            ..note
        })
    }
}

/// All of the notes land in one commit, or none does.
pub fn append_notes(ws: &Workspace, request: &AppendRequest) -> Result<Appended> {
    let (drafts, is_batch) = match &request.notes {
        NoteInput::One(draft) => (vec![Draft::clone(draft)], false),
        NoteInput::Text(text) => notes::read(text)?,
    };
    let drafts: Vec<_> = drafts.into_iter().map(|draft| draft.or(&request.defaults)).collect();
    let mut checker = ws.checker();
    let (run, added) = ws.act(|turn| {
        let run = named(ws, request.run.as_deref())?;
        // Only a note that supersedes another needs the log, so a plain append stays quick.
        let mut notes = if drafts.iter().any(|draft| draft.supersedes.is_some()) {
            notes_of(ws, &run)?
        } else {
            Notes::default()
        };
        let stored = notes.all.len();
        let mut stamper = Stamper::new(turn, &run)?;
        let mut renumbered: HashMap<String, String> = HashMap::new();
        for draft in &drafts {
            let mut add = || -> Result<()> {
                let old = draft
                    .supersedes
                    .as_deref()
                    .map(|id| {
                        note_named(ws, &run, &notes, renumbered.get(id).map_or(id, String::as_str))
                    })
                    .transpose()?;
                let mut draft = draft.clone();
                if draft.area_id.is_none() && draft.area_path.is_none() && old.is_none() {
                    draft.area_id = likely_area(ws, &draft, &run.inventory);
                }
                let note = note_from(
                    ws,
                    &draft,
                    &run.inventory,
                    old.map(|old| &notes.all[old]),
                    request.secrets,
                )?;
                let note = stamper.stamp(note)?;
                limits::NOTE.check(&serde_json::to_string(&note).unwrap_or_default())?;
                let reworded = old.map(|old| &notes.all[old]).filter(|old| rewords(&note, old));
                let note = match reworded {
                    Some(old) => {
                        with_evidence_of(ws, old, note, names_a_line(&draft), &mut checker)?
                    }
                    None => with_evidence(ws, note, &mut checker)?,
                };
                let note = without_secret_quote(ws, note, &mut checker);
                renumbered.extend(draft.input_id.map(|id| (id, note.id.clone())));
                notes.push(note, old);
                Ok(())
            };
            add().map_err(|mut error| {
                if draft.input_line.is_some() && error.code == Code::BadNote {
                    error.hint = error.hint.with_keys();
                }
                error.at_line(draft.input_line)
            })?;
        }
        let added = notes.all.split_off(stored);
        let summary = match &added[..] {
            [note] => format!("{} {} in {}", note.id, note.kind, note.area_id),
            batch => counted(batch.len(), "note"),
        };
        Ok((
            save(
                turn,
                run,
                RunEdit { notes: added.clone(), ..RunEdit::default() },
                "append",
                &summary,
            )?,
            added,
        ))
    })?;
    warn_of_oddities(ws, &run.inventory, &added);
    let mut views: Vec<_> =
        added.into_iter().map(|note| NoteView::new(note, None, &mut checker)).collect();
    Ok(match views.pop_if(|_| !is_batch) {
        Some(only) => Appended::One(Box::new(only)),
        None => Appended::Batch(views),
    })
}

/// The one area that holds the note's file, or else the one that its writer has leased.
fn likely_area(ws: &Workspace, draft: &Draft, inventory: &Inventory) -> Option<String> {
    let file = draft.file.as_ref().and_then(|file| ws.checkout.locate(file.trim()).ok());
    let file = Vec::from_iter(file.map(|file| file.into_place().file));
    let mut areas: Vec<_> =
        inventory.areas.iter().filter(|area| area.files_among(&file).next().is_some()).collect();
    if areas.is_empty() {
        areas.extend(&inventory.areas);
    } else if let [only] = areas[..] {
        return Some(only.id.clone());
    }
    let worker = draft.source.as_deref().and_then(|source| source.strip_prefix("agent:"));
    areas.retain(|area| {
        area.lease.as_ref().is_some_and(|lease| match worker {
            Some(worker) => lease.worker.as_deref() == Some(worker),
            None => lease.session == ws.identity.id,
        })
    });
    if let [only] = areas[..] { Some(only.id.clone()) } else { None }
}

fn note_from(
    ws: &Workspace,
    draft: &Draft,
    inventory: &Inventory,
    old: Option<&Note>,
    secrets: SecretPolicy,
) -> Result<Note> {
    let bad = |message: &str, hint: Advice| Error::new(Code::BadNote, message, hint);
    let clean = |noun: &str, typed: &Option<String>| {
        let typed = typed
            .as_deref()
            .filter(|typed| !typed.trim().is_empty())
            .map(text::normalize)
            .transpose()?;
        typed
            .map(|typed| secrets.check(noun, &typed, "").map(|()| typed.trim_end().to_owned()))
            .transpose()
    };
    secrets.check(
        "unknown fields",
        &serde_json::to_string(&draft.unknown).unwrap_or_default(),
        "",
    )?;
    let names = [&draft.area_id, &draft.area_path].into_iter().flatten();
    let area_id = match names
        .map(|name| area_id(inventory, name))
        .reduce(|first, second| first.or_else(|error| second.map_err(|_| error)))
    {
        Some(found) => found?,
        None => old.map(|old| old.area_id.clone()).ok_or_else(|| {
            bad("the note has no area", advice!["name one with ", option("area_id")])
        })?,
    };
    let title = clean("title", &draft.title)?;
    let locate = |file: String| ws.checkout.locate(file.trim());
    let place = clean("file", &draft.file)?.map(locate).transpose()?.map(Located::into_place);
    // Lines that are given apart from the file count first.
    let lines = place.as_ref().and_then(|place| place.lines).filter(|_| draft.line.is_none());
    let mut note = Note {
        area_id,
        kind: draft.kind.or(draft.severity.map(|_| NoteKind::Finding)).ok_or_else(|| {
            bad(
                "the note has no kind",
                advice!["give ", option_with("kind", "finding"), ", cleared, meta or todo"],
            )
        })?,
        severity: draft.severity,
        claim: clean("claim", &draft.claim)?.or_else(|| title.clone()).ok_or_else(|| {
            bad("the note has no claim", advice!["say what you found with ", option("claim")])
        })?,
        title,
        file: place.map(|place| place.file),
        line: draft.line.or(lines.map(|lines| lines.from)),
        line_end: draft
            .line_end
            .or(lines.filter(|lines| lines.to > lines.from).map(|lines| lines.to)),
        evidence: clean("evidence", &draft.evidence)?,
        quote: clean("quote", &draft.quote)?,
        status: draft.status.unwrap_or_default(),
        source: clean("source", &draft.source)?.unwrap_or_default(),
        unknown: draft.unknown.clone(),
        ..Note::default()
    };
    // Rewording a finding must not quietly drop its severity, and with that its gate.
    if let Some(old) =
        old.filter(|old| old.kind == NoteKind::Finding && note.kind == NoteKind::Finding)
    {
        note.severity = note.severity.or(old.severity);
        note.file = note.file.or_else(|| old.file.clone());
        if note.line.is_none() && note.file == old.file {
            note.line = old.line;
            note.line_end = old.line_end;
        }
    }
    check_lines(&note)?;
    ws.hint_at_escapes(&note.claim);
    if note.kind == NoteKind::Finding && note.is_high() && note.line.is_none() {
        return Err(bad(
            "a HIGH or BLOCKER finding needs a file and a line",
            advice!["give ", option("file"), " and ", option("line")],
        ));
    }
    if let Some(old) = old {
        if old.kind == NoteKind::Finding
            && !matches!(note.kind, NoteKind::Finding | NoteKind::Cleared)
        {
            let message = format!("a {} note cannot supersede the finding {}", note.kind, old.id);
            return Err(Error::new(
                Code::AuditGate,
                message,
                advice!["resolve or dismiss a finding with ", option_with("kind", "cleared")],
            ));
        }
        note.supersede(old);
    }
    Ok(note)
}

/// The place among `notes` of the newest version of the note that the caller names.
pub fn note_named(ws: &Workspace, run: &Run, notes: &Notes, id: &str) -> Result<usize> {
    match notes.named(id)[..] {
        [place] => Ok(place),
        [] => Err(Error::new(
            Code::NoteNotFound,
            format!("the run has no note {id}"),
            advice![
                "see the notes with ",
                command("audit list-notes AREA", "scratchpad_list_notes")
            ],
        )),
        ref places => {
            let first = ws.store.note_known_first(run, id).map(|key| notes.named(&key));
            let first = places.iter().position(|place| first.as_deref() == Some(&[*place]));
            let twin = |place: &usize| (notes.all[*place].key(), &*notes.all[*place].claim);
            let twins = places.iter().map(twin).collect();
            ws.choose_twin("note", id, twins, first).map(|chosen| places[chosen])
        }
    }
}

fn warn_of_oddities(ws: &Workspace, inventory: &Inventory, added: &[Note]) {
    let unknown: BTreeSet<_> = added
        .iter()
        .flat_map(|note| note.unknown.keys().map(String::as_str))
        .filter(|key| !key.starts_with("original_"))
        .collect();
    if !unknown.is_empty() {
        ws.warn(format!(
            "these fields are kept but mean nothing to padlog: {}",
            abbreviate(&Vec::from_iter(unknown).join(", "), 200)
        ));
    }
    let is_done = |note: &&Note| {
        inventory
            .position(&note.area_id)
            .is_some_and(|place| inventory.areas[place].status == AreaStatus::Done)
    };
    if let Some(note) = added.iter().filter(|note| note.is_open_high()).find(is_done) {
        ws.warn(format!(
            "{} is done, and the report leaves {} out until it is verified",
            note.area_id, note.id
        ));
    }
}

fn rewords(note: &Note, old: &Note) -> bool {
    old.kind == NoteKind::Finding && note.kind == NoteKind::Finding
}

fn names_a_line(draft: &Draft) -> bool {
    draft.line.is_some() || draft.file.as_ref().is_some_and(|file| file.contains([':', '#']))
}
