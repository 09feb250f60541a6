//! The text of a journal: a header, then entries, newest first.
//!
//! An entry starts at a line such as `## 2026-03-01T09:00:00Z · plan`. A line of an entry's own
//! that starts with `## `, after any backslashes, is stored with one backslash more. So any
//! Markdown survives, and no text can forge an entry.

use std::fmt::Write;

use serde::Serialize;

use crate::import::harnery::{read_time, split_heading};
use crate::model::journal::{CAP, Entry, Journal};
use crate::model::limits::grouped;
use crate::model::text::{abbreviate, quoted, unquoted};

const TITLES: [&str; 2] = ["# Journal: ", "# Scratchpad: "];
const ENTRY: &str = "## ";
const SEPARATOR: &str = " · ";
const RULE: &str = "---";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Issue {
    /// Counted from 1. It is 0 for the file as a whole.
    pub line: usize,
    pub message: String,
}

pub fn write(journal: &Journal) -> String {
    let mut text = format!("{}{}\n", TITLES[0], quoted(&journal.name));
    for (key, value) in [
        ("session_id", Some(journal.session_id.clone())),
        ("worktree", Some(journal.worktree.clone())),
        ("started", Some(journal.started.to_string())),
        ("pruned", (journal.pruned > 0).then(|| journal.pruned.to_string())),
        ("swept_by", journal.swept_by.clone()),
        ("imported", journal.imported.map(|time| time.to_string())),
    ] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            let _ = writeln!(text, "{key}: {}", quoted(&value));
        }
    }
    text.extend(journal.unknown.iter().flat_map(|line| [line, "\n"]));
    text.extend(["\n", RULE, "\n"]);
    text.extend(journal.entries.iter().map(write_entry));
    text
}

pub fn write_entry(entry: &Entry) -> String {
    let from = entry
        .from
        .as_ref()
        .map(|name| format!("{SEPARATOR}from {}", quoted(name)))
        .unwrap_or_default();
    let mut text = format!("\n{ENTRY}{}{SEPARATOR}{}{from}\n", entry.created_at, entry.category);
    for line in entry.text.split('\n') {
        text.extend([if is_escaped_heading(line) { "\\" } else { "" }, line, "\n"]);
    }
    text
}

/// Reads all that it can. A line that fits nowhere stays with the header or the entry above it.
pub fn read(text: &str) -> (Journal, Vec<Issue>) {
    let mut journal = Journal::default();
    let mut issues = Vec::new();
    let mut report = |line: usize, message: String| issues.push(Issue { line, message });
    let mut lines =
        (1..).zip(text.lines()).skip_while(|(_, line)| line.trim().is_empty()).peekable();
    match lines
        .peek()
        .and_then(|(_, line)| TITLES.iter().find_map(|title| line.strip_prefix(title)))
    {
        Some(name) => {
            journal.name = unquoted(name);
            lines.next();
        }
        None => report(1, format!("the first line is not `{}NAME`", TITLES[0])),
    }
    let mut started = None;
    for (number, line) in lines {
        if let Some(heading) = line.strip_prefix(ENTRY) {
            match read_heading(heading) {
                Ok(entry) => {
                    if journal
                        .entries
                        .last()
                        .is_some_and(|above| above.created_at < entry.created_at)
                    {
                        report(number, "this entry is newer than the one above it".into());
                    }
                    journal.entries.push(entry);
                    continue;
                }
                Err(problem) => report(number, problem),
            }
        }
        if let Some(entry) = journal.entries.last_mut() {
            entry.text.extend([
                line.strip_prefix('\\').filter(|rest| is_escaped_heading(rest)).unwrap_or(line),
                "\n",
            ]);
            continue;
        }
        match line.split_once(": ").map(|(key, value)| (key, unquoted(value.trim()))) {
            Some(("session_id", id)) => journal.session_id = id,
            Some(("worktree", path)) => journal.worktree = path,
            Some(("started", time)) => started = read_time(&time),
            Some(("pruned", count)) => journal.pruned = count.parse().unwrap_or(0),
            Some(("imported", time)) => journal.imported = read_time(&time),
            Some(("swept_by", name)) => journal.swept_by = Some(name),
            _ if line.trim().is_empty() || line.trim() == RULE => {}
            _ => journal.unknown.push(line.to_owned()),
        }
    }
    for entry in &mut journal.entries {
        entry.text.truncate(entry.text.trim_end().len());
    }
    for (key, is_missing) in
        [("session_id", journal.session_id.is_empty()), ("started", started.is_none())]
    {
        if is_missing {
            report(0, format!("the header has no valid `{key}:` line"));
        }
    }
    if text.len() > CAP && (journal.entries.len() != 1 || journal.entries[0].text.len() > CAP) {
        report(0, format!("it has {} bytes, and the cap is {}", grouped(text.len()), grouped(CAP)));
    }
    (Journal { started: started.unwrap_or_default(), ..journal }, issues)
}

fn is_escaped_heading(line: &str) -> bool {
    line.trim_start_matches('\\').starts_with(ENTRY)
}

fn read_heading(heading: &str) -> Result<Entry, String> {
    let malformed =
        || format!("\"{}\" is not `{ENTRY}TIME{SEPARATOR}CATEGORY`", abbreviate(heading, 60));
    let (time, rest) = split_heading(heading).ok_or_else(malformed)?;
    let (category, from) = match rest.split_once(SEPARATOR) {
        Some((category, from)) => {
            (category, Some(unquoted(from.strip_prefix("from ").ok_or_else(malformed)?)))
        }
        None => (rest, None),
    };
    Ok(Entry {
        created_at: read_time(time).ok_or_else(malformed)?,
        category: abbreviate(category, 60)
            .parse()
            .map_err(|error: crate::error::Error| error.message)?,
        text: String::new(),
        from,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::journal::Category;
    use jiff::Timestamp;

    const HOSTILE: &str =
        "(\n|\\\\|## |## 2026-03-01T09:00:00Z · plan| · |---|\"|  |session_id: x|é){0,8}z";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_reads_back_whole(
            name in HOSTILE,
            entries in prop::collection::vec((HOSTILE, prop::option::of(HOSTILE)), 0..4),
        ) {
            let entry = |(text, from)| Entry { category: Category::Handoff, text, created_at: Timestamp::UNIX_EPOCH, from };
            let journal = Journal {
                session_id: name.clone(),
                worktree: name.clone(),
                name,
                unknown: vec!["machine: kept".into()],
                entries: entries.into_iter().map(entry).collect(),
                ..Journal::default()
            };
            prop_assert_eq!(read(&write(&journal)), (journal, vec![]));
        }
    }
}
