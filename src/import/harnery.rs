//! A Harnery journal: a header, then entries under `## TIME · CATEGORY` or `## [TIME] CATEGORY`.
//!
//! Harnery escapes nothing, so only a line with a time and a category starts an entry. Any other
//! `## ` line is part of the body above it.

use std::collections::HashSet;

use jiff::Timestamp;

use super::records::invalid;
use crate::error::{Error, Result};
use crate::model::journal::{Category, Entry, Journal};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text, words};

const TITLES: [&str; 2] = ["# scratchpad", "# journal"];
const ARCHIVE_TIME: &str = "%Y-%m-%dT%H-%M-%S-%3fZ";

/// The owner in a file's name without `.md`, and for an archive the time that it was made.
pub fn split_name(stem: &str) -> (String, Option<Timestamp>) {
    let archived = stem.match_indices('-').find_map(|(at, _)| {
        let time = &stem[at + 1..];
        let formats = [ARCHIVE_TIME, "%Y-%m-%dT%H-%M-%SZ", "%Y-%m-%dT%H-%M-%S"];
        let time = formats
            .into_iter()
            .find_map(|format| jiff::civil::DateTime::strptime(format, time).ok())?;
        Some((&stem[..at], jiff::tz::Offset::UTC.to_timestamp(time).ok()?))
    });
    let (owner, time) = archived.filter(|(owner, _)| !owner.is_empty()).unzip();
    let owner = owner.map_or(stem, |owner| owner.strip_suffix("-pre-ui").unwrap_or(owner));
    (words::fold(owner), time)
}

/// RFC 3339, or `2026-03-20 1:42 PM CDT`, which is always Chicago's time.
pub fn read_time(text: &str) -> Option<Timestamp> {
    let chicago = || {
        let plain = text::squeeze(text).to_ascii_uppercase();
        let with_offset = plain.replace("CDT", "-0500").replace("CST", "-0600");
        Timestamp::strptime("%Y-%m-%d %I:%M %p %z", with_offset).ok()
    };
    text.trim().parse().ok().or_else(chicago)
}

/// The time and the rest of a heading in either form, without its `## `.
pub fn split_heading(heading: &str) -> Option<(&str, &str)> {
    let bracketed = || heading.trim_start().strip_prefix('[')?.split_once(']');
    heading.split_once('·').or_else(bracketed).map(|(time, rest)| (time.trim(), rest.trim()))
}

/// The lines that count, numbered from 1.
///
/// An edit in Harnery's UI appends a note about itself and then the whole new journal. So of all
/// above that copy, only the note is kept, and the entries that were added on top afterwards.
fn current_lines(text: &str) -> Vec<(usize, &str)> {
    let mut current = Vec::new();
    let mut kept = Vec::new();
    // Where each entry starts in `current`, its time, and whether it is the note of an edit.
    let mut starts: Vec<(usize, Timestamp, bool)> = Vec::new();
    let mut has_note_ended = false;
    for (number, line) in (1..).zip(text.lines()) {
        let starts_copy = is_title(line) || (has_note_ended && !line.trim().is_empty());
        if let Some(&(_, edited_at, true)) = starts.last().filter(|_| starts_copy) {
            for (start, time, is_note) in starts.drain(..).rev() {
                let entry = current.split_off(start);
                kept.extend(entry.into_iter().filter(|_| is_note || time > edited_at));
            }
            current.clear();
        }
        if let Some((time, rest)) = line.strip_prefix("##").and_then(split_heading) {
            starts.extend(read_time(time).map(|time| (current.len(), time, is_edit_note(rest))));
        }
        if !line.trim().is_empty() {
            has_note_ended = line.contains("Pre-edit archived at");
        }
        current.push((number, line));
    }
    current.extend(kept);
    current
}

fn is_title(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| TITLES.contains(&&*key.trim().to_ascii_lowercase()))
}

fn is_edit_note(heading_rest: &str) -> bool {
    heading_rest.to_ascii_lowercase().starts_with("note (edited via ui")
}

/// The journal of `owner`, newest entry first, and what in it could not be taken as it is.
pub fn read(text: &str, owner: &str, secrets: SecretPolicy) -> Result<(Journal, Vec<Error>)> {
    let mut journal = Journal { session_id: owner.to_owned(), ..Journal::default() };
    let mut problems = Vec::new();
    let mut started = None;
    let mut entries: Vec<(usize, bool, Entry)> = Vec::new();
    for (number, line) in current_lines(text) {
        let mut report = |message: String| problems.push(invalid(message).at_line(number));
        let title = line.strip_prefix("##").filter(|rest| rest.starts_with(char::is_whitespace));
        let heading = title.and_then(split_heading);
        if let Some((time, rest)) = heading.filter(|(_, rest)| is_edit_note(rest))
            && let Some(created_at) = read_time(time)
        {
            let text = format!("{}\n", &rest["note ".len()..]);
            entries.push((
                number,
                true,
                Entry { category: Category::Note, text, created_at, from: None },
            ));
            continue;
        }
        match heading.map(|(time, word)| (read_time(time), word.parse::<Category>(), word)) {
            Some((Some(created_at), category, word)) if category.is_ok() || !word.contains(' ') => {
                let category = category.unwrap_or_else(|error| {
                    report(format!("{error}; the entry is kept as a note"));
                    Category::Note
                });
                let entry = Entry { category, text: String::new(), created_at, from: None };
                entries.push((number, !line.contains('·'), entry));
                continue;
            }
            _ if let Some(title) = title.filter(|title| starts_like_an_entry(title)) => {
                let place = if entries.is_empty() { "the header" } else { "the entry above it" };
                let title = text::abbreviate(title, 60);
                report(format!(
                    "\"{title}\" is not TIME · CATEGORY, so its text is kept as part of {place}"
                ));
            }
            _ => {}
        }
        if let Some((.., entry)) = entries.last_mut() {
            entry.text.extend([line, "\n"]);
            continue;
        }
        let field = line
            .split_once(':')
            .map(|(key, value)| (key.trim().to_ascii_lowercase(), value.trim()));
        match field.as_ref().map(|(key, value)| (&**key, *value)) {
            Some((key, name)) if TITLES.contains(&key) => {
                journal.name = text::abbreviate(
                    name.strip_prefix("agent-").unwrap_or(name),
                    limits::NAME.most(),
                );
            }
            Some(("started", time)) => started = read_time(time),
            Some(("last_updated", _)) => {}
            Some(("session_id", id)) => journal.unknown.push(format!("harnery_session_id: {id}")),
            Some(("machine", name)) => journal.unknown.push(format!("machine: {name}")),
            _ if ["", "---"].contains(&line.trim()) => {}
            // Quoted, so that it can pass neither for a field of ours nor for an entry.
            _ => {
                if problems.is_empty() {
                    let message = "this text belongs to no entry, so only an export shows it";
                    problems.push(invalid(message).at_line(number));
                }
                journal.unknown.push(format!("> {line}"));
            }
        }
    }
    if journal.name.is_empty() && entries.is_empty() && !text.trim().is_empty() {
        return Err(invalid("it has neither Harnery's title nor an entry"));
    }
    secrets.check("header", &journal.unknown.join("\n"), "")?;

    // A later edit copies the note of an earlier one.
    let mut noted = HashSet::new();
    entries.retain(|(.., entry)| {
        !entry.text.starts_with("(edited via") || noted.insert(entry.created_at)
    });
    // Harnery adds at the top, and its web UI at the bottom.
    entries.sort_by_key(|(line, from_ui, entry)| {
        (std::cmp::Reverse(entry.created_at), if *from_ui { -(*line as i64) } else { *line as i64 })
    });
    for (line, _, entry) in entries {
        match finished(entry, secrets) {
            Ok(entry) => journal.entries.push(entry),
            Err(error) => problems.push(error.at_line(line)),
        }
    }
    problems.sort_by_key(|problem| problem.line);
    if journal.name.is_empty() || journal.name == "unknown" {
        owner.clone_into(&mut journal.name);
    }
    let oldest = journal.entries.last().map(|entry| entry.created_at);
    Ok((Journal { started: started.or(oldest).unwrap_or_default(), ..journal }, problems))
}

/// A date and then a time of day, which a heading in someone's text rarely has.
fn starts_like_an_entry(title: &str) -> bool {
    let title = title.trim_start().trim_start_matches('[');
    let start: String = title.chars().take(18).collect();
    start.starts_with(|c: char| c.is_ascii_digit()) && start.contains('-') && start.contains(':')
}

fn finished(entry: Entry, secrets: SecretPolicy) -> Result<Entry> {
    let text = crate::model::journal::checked_text(&entry.text, secrets)?;
    let ping = text.strip_prefix("from agent-").and_then(|rest| rest.split_once(": "));
    Ok(
        match ping
            .filter(|(name, _)| entry.category == Category::Handoff && !name.contains([' ', '\n']))
        {
            Some((name, text)) => {
                Entry { from: Some(name.to_owned()), text: text.to_owned(), ..entry }
            }
            None => Entry { text, ..entry },
        },
    )
}
