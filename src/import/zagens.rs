//! A Zagens run: `inventory.json` and `notes.jsonl`, with the defaults of its older versions.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::records::{self, Document, Record, invalid};
use crate::error::{Error, Result};
use crate::model::audit::{
    Area, GLOBAL, Inventory, MOST_AREAS, Note, NoteKind, NoteStatus, note_number,
};
use crate::model::secrets::SecretPolicy;
use crate::model::{ids, limits, pattern, spelling, text};

const ORIGINAL_ID: &str = "original_id";

/// The run in the folder named `folder`, without the areas that are bad.
pub fn inventory(
    text: &str,
    folder: &str,
    secrets: SecretPolicy,
) -> Result<(Inventory, Vec<Error>)> {
    let mut document = Document::new(text);
    let (value, rest) = document.value(text)?;
    if !rest.trim().is_empty() {
        return Err(invalid("text follows the JSON").at_line(document.line_of(rest.trim_start())));
    }
    let mut record = document.record(value)?;
    let listed = records::field(value, "areas").and_then(records::elements);
    let listed = listed.ok_or_else(|| invalid("it has no list of `areas`"))?;
    limits::check_count(listed.len(), MOST_AREAS, "areas fit in a run", "")?;
    record.take("areas");
    secrets.check("inventory", &Value::Object(record.rest.clone()).to_string(), "")?;

    let mut areas = Vec::new();
    let mut problems = Vec::new();
    let mut seen = HashSet::new();
    for value in listed {
        let line = document.line_of(value.get());
        match secrets.check("area", value.get(), "").and_then(|()| area(document.record(value)?)) {
            Ok(area) if seen.insert((area.id.clone(), area.path.clone())) => areas.push(area),
            Ok(area) => problems
                .push(invalid(format!("the area {} is listed twice", area.id)).at_line(line)),
            Err(error) => problems.push(error.at_line(line)),
        }
    }
    number_shared_ids(&mut areas);
    let run_id = record.text("run_id")?.unwrap_or_else(|| folder.to_owned());
    let run_id = text::required("run id", &run_id, limits::NAME)?;
    let created_at = time(&mut record, "created_at")?.unwrap_or_default();
    let uid = own_uid(&mut record)
        .unwrap_or_else(|| ids::derived_uid(&["zagens run", &run_id, &created_at.to_string()]));
    let known = Inventory {
        run_id,
        uid,
        created_at,
        scope: record.text("scope")?,
        completed_at: time(&mut record, "completed_at")?,
        areas,
        ..Inventory::default()
    };
    let rest: Inventory = remaining(record)?;
    Ok((Inventory { session: rest.session, unknown: rest.unknown, ..known }, problems))
}

/// The notes of `run`, without the lines that are bad. `lines` are numbered as in the file.
pub fn notes(
    lines: impl Iterator<Item = (usize, Result<String>)>,
    run: &mut Inventory,
    secrets: SecretPolicy,
) -> (Vec<Note>, Vec<Error>) {
    let mut notes = Vec::<Note>::new();
    let mut problems = Vec::new();
    let mut uids = HashMap::new();
    let mut copies = HashMap::new();
    for (line, text) in
        lines.filter(|(_, text)| !text.as_ref().is_ok_and(|text| text.trim().is_empty()))
    {
        let read = text.and_then(|text| {
            secrets.check("note", &text, "").and(limits::NOTE.check(&text))?;
            let mut document = Document::new(&text);
            match document.value(&text)? {
                (value, rest) if rest.trim().is_empty() => note(document.record(value)?, line, run),
                _ => Err(invalid("text follows the JSON")),
            }
        });
        match read {
            Ok(mut note) => {
                if note.uid.is_empty() {
                    let content = [&note.id, &note.ts.to_string(), &note.claim]
                        .map(String::as_str)
                        .join("\n");
                    let copy: &mut usize = copies.entry(content.clone()).or_default();
                    *copy += 1;
                    note.uid = ids::derived_uid(&[&run.uid, &content, &copy.to_string()]);
                }
                let superseded = note.supersedes.as_ref().and_then(|id| uids.get(id).cloned());
                note.supersedes_uid = note.supersedes_uid.or(superseded);
                uids.insert(note.id.clone(), note.uid.clone());
                notes.push(note);
            }
            Err(error) => problems.push(error.at_line(line)),
        }
    }
    run.highest_merged_note = notes.iter().filter_map(|note| note_number(&note.id)).max();
    (notes, problems)
}

/// Zagens gives `a-b` and `a/b` one id. Each later area with an id becomes `ID-2`, `ID-3` and so on.
fn number_shared_ids(areas: &mut [Area]) {
    let mut taken: HashSet<_> = areas.iter().map(|area| area.id.clone()).collect();
    let mut uses = HashMap::new();
    for area in areas {
        let Some(number) = uses.get_mut(&area.id) else {
            uses.insert(area.id.clone(), 1);
            continue;
        };
        let original = area.id.clone();
        while !taken.insert(area.id.clone()) {
            *number += 1;
            area.id = format!("{original}-{number}");
        }
        area.unknown.insert(ORIGINAL_ID.into(), original.into());
    }
}

/// The id of the area that a note with `id` and `file` belongs to.
fn area_of(run: &Inventory, id: String, file: Option<&str>) -> String {
    let holds_file = |area: &&Area| {
        let had_id = area.id == id || area.unknown.get(ORIGINAL_ID).is_some_and(|old| *old == *id);
        had_id && file.is_some_and(|file| pattern::contains(&area.path, file))
    };
    let nearest = run.areas.iter().filter(holds_file).max_by_key(|area| area.path.len());
    nearest.or_else(|| Some(&run.areas[run.position(&id)?])).map_or(id, |area| area.id.clone())
}

fn area(mut record: Record) -> Result<Area> {
    let id = record.text("id")?.ok_or_else(|| invalid("the area has no `id`"))?;
    let id = text::single_line("area id", &id, limits::NAME)?;
    let path = from_root(&record.text("path")?.ok_or_else(|| invalid("the area has no `path`"))?);
    limits::PATH.check(&path)?;
    let status = record.keyword("status")?.unwrap_or_default();
    let notes = record.text("notes")?;
    Ok(Area { id, path, status, notes, ..remaining(record)? })
}

fn note(mut record: Record, line: usize, run: &Inventory) -> Result<Note> {
    let kind = record.keyword("kind")?.unwrap_or_default();
    let unstated = if kind == NoteKind::Finding { NoteStatus::Verified } else { NoteStatus::Open };
    let area_id = record.text("area_id")?.unwrap_or_else(|| GLOBAL.to_owned());
    let title = record.text("title")?;
    let written = record.text("file")?.map(|file| from_root(&file));
    let cited = written.as_deref().and_then(|file| spelling::undecorated(file).ok());
    let cited = cited.filter(|place| place.lines.is_some());
    let lines = cited.as_ref().and_then(|place| place.lines);
    let file = cited.map(|place| place.file).or(written);
    let known = Note {
        id: record
            .text("id")?
            .map_or_else(|| format!("legacy-{line}"), |id| id.trim().to_ascii_lowercase()),
        uid: own_uid(&mut record).unwrap_or_default(),
        ts: time(&mut record, "ts")?.unwrap_or(run.created_at),
        area_id: area_of(run, area_id, file.as_deref()),
        kind,
        severity: record.severity()?,
        claim: record.text("claim")?.or_else(|| title.clone()).unwrap_or_default(),
        title,
        file,
        line: record
            .line_number("line")?
            .filter(|line| *line > 0)
            .or(lines.map(|lines| lines.from)),
        line_end: record
            .line_number("line_end")?
            .filter(|line| *line > 0)
            .or(lines.filter(|lines| lines.to > lines.from).map(|lines| lines.to)),
        evidence: record.text("evidence")?,
        status: record.note_status()?.unwrap_or(unstated),
        source: record.text("source")?.unwrap_or_else(|| "main".into()),
        supersedes: record.text("supersedes")?.map(|id| id.trim().to_ascii_lowercase()),
        ..Note::default()
    };
    let Note { by, quote, supersedes_uid, citation, unknown, .. } = remaining(record)?;
    let by = if by.is_empty() { "zagens".into() } else { by };
    Ok(Note { by, quote, supersedes_uid, citation, unknown, ..known })
}

/// The fields that Zagens does not define: those of a padlog export, and unknown ones.
fn remaining<T: DeserializeOwned>(record: Record) -> Result<T> {
    serde_json::from_value(Value::Object(record.rest)).map_err(|error| invalid(error.to_string()))
}

/// The uid that an export has. Anyone else's `uid` stays, under another name.
fn own_uid(record: &mut Record) -> Option<String> {
    match record.take("uid")? {
        Value::String(uid) if ids::is_uid(&uid) => Some(uid),
        other => record.rest.insert("original_uid".into(), other).and(None),
    }
}

/// A time with no offset is in UTC.
fn time(record: &mut Record, key: &str) -> Result<Option<Timestamp>> {
    let parse = |text: String| {
        let text = text.trim();
        let in_utc = || {
            jiff::tz::Offset::UTC
                .to_timestamp(text.parse().ok().filter(|_| text.contains('-'))?)
                .ok()
        };
        text.parse().ok().or_else(in_utc).ok_or_else(|| {
            invalid(format!("`{key}` is \"{}\", not an RFC 3339 time", text::abbreviate(text, 40)))
        })
    };
    record.text(key)?.map(parse).transpose()
}

fn from_root(path: &str) -> String {
    let path = path.trim().replace('\\', "/");
    match path.trim_start_matches("./").trim_end_matches('/') {
        "" => pattern::ROOT.to_owned(),
        path => path.to_owned(),
    }
}
