//! A checklist: lines of text, a Markdown task list, or JSON.

use super::records::{Document, Record, invalid};
use crate::error::Result;
use crate::model::audit::ChecklistItem;

pub fn read(text: &str) -> Result<Vec<ChecklistItem>> {
    if let Ok(lines) = serde_json::from_str::<Vec<String>>(text) {
        return Ok(lines.iter().map(|line| item(line)).collect());
    }
    if text.trim_start().trim_start_matches(['[', ' ', '\t', '\n']).starts_with('{') {
        let (records, _) = Document::new(text).records("items")?;
        return records
            .into_iter()
            .map(|mut record| from_record(&mut record).map_err(|error| error.at_line(record.line)))
            .collect();
    }
    Ok(text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .map(item)
        .collect())
}

/// `text`, `- text`, `- [ ] text` or `- [x] text`.
pub fn item(line: &str) -> ChecklistItem {
    let line = line.trim();
    let line = ["- ", "* "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
    let ticked = ["[x] ", "[X] "].iter().find_map(|tick| line.strip_prefix(tick));
    let text = ticked.or_else(|| line.strip_prefix("[ ] ")).unwrap_or(line);
    ChecklistItem { text: text.to_owned(), done: ticked.is_some(), ..ChecklistItem::default() }
}

fn from_record(record: &mut Record) -> Result<ChecklistItem> {
    let done = match record
        .text("done")?
        .or(record.text("status")?)
        .map(|word| word.trim().to_ascii_lowercase())
        .as_deref()
    {
        Some("true" | "done" | "completed") => true,
        None | Some("false" | "pending" | "in_progress") => false,
        Some(other) => {
            return Err(invalid(format!(
                "\"{other}\" does not say whether the item is done; use true or false"
            )));
        }
    };
    Ok(ChecklistItem {
        text: record
            .text("text")?
            .or(record.text("content")?)
            .ok_or_else(|| invalid("the item has no `text`"))?,
        area_id: record.text("area_id")?.or(record.text("area")?),
        done,
        ..ChecklistItem::default()
    })
}
