//! Audit notes from JSON, JSONL or a sub-agent's final message.

use super::records::{self, Document, Record, invalid};
use crate::error::{Code, Error, Result};
use crate::model::audit::{NoteKind, NoteStatus, Severity, Unknown};

const MARKER: &str = "<!-- audit-findings -->";

/// A note as it was given, before any rule is checked.
#[derive(Clone, Debug, Default, schemars::JsonSchema)]
pub struct Draft {
    /// Where it starts in the input.
    #[schemars(skip)]
    pub input_line: Option<usize>,
    /// Its id in the input, by which a later note there may supersede it.
    #[schemars(skip)]
    pub input_id: Option<String>,
    pub area_id: Option<String>,
    /// Tried if `area_id` is unknown.
    #[schemars(skip)]
    pub area_path: Option<String>,
    pub kind: Option<NoteKind>,
    pub severity: Option<Severity>,
    pub title: Option<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub line_end: Option<usize>,
    pub claim: Option<String>,
    pub evidence: Option<String>,
    pub quote: Option<String>,
    pub status: Option<NoteStatus>,
    pub source: Option<String>,
    pub supersedes: Option<String>,
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// The notes in `text`, and whether they came as a batch rather than as one object.
pub fn read(text: &str) -> Result<(Vec<Draft>, bool)> {
    let mut document = Document::new(text);
    let has_marker = text.lines().any(|line| line.trim_start().starts_with(MARKER));
    let is_json = document.is_json() && !has_marker;
    let (drafts, is_batch) =
        if is_json { from_json(&mut document)? } else { (from_message(&mut document)?, true) };
    if drafts.is_empty() {
        Err(invalid("the input holds no notes"))
    } else {
        Ok((drafts, is_batch))
    }
}

fn from_json(document: &mut Document<'_>) -> Result<(Vec<Draft>, bool)> {
    // A sub-agent's JSON may come without its prose.
    if let (value, rest) = document.value(document.unfenced())?
        && rest.trim().is_empty()
        && records::field(value, "items").is_some()
    {
        return Ok((from_result(document, value)?, true));
    }
    let (records, is_batch) = document.records("notes")?;
    Ok((records.into_iter().map(from_record).collect::<Result<_>>()?, is_batch))
}

fn from_message(document: &mut Document<'_>) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    let mut rest = document.text;
    if rest.lines().any(is_failure) {
        return Err(timed_out());
    }
    while let Some((before, after)) = rest.split_once(MARKER) {
        let (same_line, below) = after.split_once('\n').unwrap_or(after.split_at(after.len()));
        let starts_line = before.rsplit('\n').next().is_some_and(|start| start.trim().is_empty());
        rest = match same_line.trim() {
            json if json.is_empty() || json.starts_with('{') || json.starts_with("```") => after,
            _ if starts_line => below,
            // Prose that only mentions the marker.
            _ => {
                rest = after;
                continue;
            }
        };
        rest = past_fences(rest);
        loop {
            let (value, after) = document.value(rest)?;
            drafts.extend(from_result(document, value)?);
            rest = past_fences(after);
            if !rest.starts_with('{') {
                break;
            }
        }
    }
    if drafts.is_empty() && !document.text.trim().is_empty() {
        let line = document.line_of(document.text.trim_start());
        return Err(invalid(format!(
            "this is neither JSON nor a message with `{MARKER}` and JSON after it"
        ))
        .at_line(line));
    }
    Ok(drafts)
}

fn past_fences(mut text: &str) -> &str {
    while text.trim_start().starts_with(['`', '~']) {
        let after =
            text.trim_start().trim_start_matches(['`', '~']).trim_start_matches([' ', '\t']);
        text = after.trim_start_matches(char::is_alphanumeric);
    }
    text.trim_start()
}

fn is_failure(line: &str) -> bool {
    line.trim_start().starts_with("Failed:") && line.contains("timed out")
}

/// Items are open findings. With none, the summary clears the area.
fn from_result(
    document: &mut Document<'_>,
    value: &serde_json::value::RawValue,
) -> Result<Vec<Draft>> {
    let mut result = document.record(value)?;
    let line = result.line;
    let [area_id, area_path, summary, status, agent] =
        ["area_id", "area_path", "summary", "status", "agent_id"]
            .map(|key| result.text(key).map_err(|error| error.at_line(line)));
    let status = status?.unwrap_or_default().to_ascii_lowercase();
    let summary = summary?;
    if ["time", "fail", "error"].iter().any(|word| status.starts_with(word))
        || summary.as_deref().is_some_and(is_failure)
    {
        return Err(timed_out());
    }
    let source = agent?.map(|agent| format!("agent:{agent}"));
    let shared = Draft {
        input_line: Some(line),
        area_id: area_id?,
        area_path: area_path?,
        source,
        ..Draft::default()
    };
    let items = match records::field(value, "items").filter(|items| items.get() != "null") {
        Some(items) => records::elements(items)
            .ok_or_else(|| invalid("`items` must be an array").at_line(line))?,
        None => Vec::new(),
    };
    if items.is_empty() {
        // Findings in another place must not read as an area with none.
        let is_misplaced = |(key, value): &(&String, &serde_json::Value)| {
            ["claim", "severity"].contains(&&*key.to_ascii_lowercase()) || value.get(0).is_some()
        };
        if let Some((key, _)) = result.rest.iter().find(is_misplaced) {
            return Err(invalid(format!(
                "findings go under `items`, and this has `{key}` instead"
            ))
            .at_line(line));
        }
        let claim = summary.ok_or_else(|| {
            invalid("the result has neither `items` nor a `summary`").at_line(line)
        })?;
        return Ok(vec![Draft { kind: Some(NoteKind::Cleared), claim: Some(claim), ..shared }]);
    }
    let finding = |item: Draft| {
        Draft {
            status: Some(NoteStatus::Open),
            kind: item.kind.or(Some(NoteKind::Finding)),
            ..item
        }
        .or(&shared)
    };
    document.each(&items)?.into_iter().map(|item| from_record(item).map(finding)).collect()
}

fn from_record(mut record: Record) -> Result<Draft> {
    let line = record.line;
    let mut read = || -> Result<Draft> {
        // These are the store's to set, so an input cannot claim to have been checked.
        for key in [
            "uid",
            "key",
            "label",
            "ts",
            "by",
            "citation",
            "supersedes_uid",
            "superseded_by",
            "freshness",
            "run_id",
        ] {
            record.take(key);
        }
        Ok(Draft {
            input_line: Some(line),
            input_id: record.text("id")?,
            area_id: record.text("area_id")?,
            area_path: record.text("area_path")?.or(record.text("area")?),
            kind: record.keyword("kind")?,
            severity: record.severity()?,
            title: record.text("title")?,
            file: record.text("file")?,
            line: record.line_number("line")?,
            line_end: record.line_number("line_end")?,
            claim: record.text("claim")?,
            evidence: record.text("evidence")?,
            quote: record.text("quote")?,
            status: record.note_status()?,
            source: record.text("source")?,
            supersedes: record.text("supersedes")?,
            unknown: std::mem::take(&mut record.rest),
        })
    };
    read().map_err(|error| error.at_line(line))
}

impl Draft {
    /// This draft, with its area and source from `defaults` where it names none.
    pub fn or(mut self, defaults: &Self) -> Self {
        if self.area_id.is_none() && self.area_path.is_none() {
            self.area_id = defaults.area_id.clone();
            self.area_path = defaults.area_path.clone();
        }
        Self { source: self.source.or_else(|| defaults.source.clone()), ..self }
    }
}

fn timed_out() -> Error {
    Error::new(
        Code::WorkerTimedOut,
        "this is the output of a worker that timed out or failed, so its area was not reviewed",
        "run the worker again with a smaller scope or a longer timeout",
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_form_gives_the_same_claims(
            claims in prop::collection::vec("(a|é|\n|\"|```|\\{|<!-- audit-findings -->|Failed: timed out){1,4}a", 1..4),
        ) {
            let notes: Vec<_> = claims.iter().map(|claim| serde_json::json!({"Claim": claim, "line": "7"})).collect();
            let result = serde_json::json!({"area_id": "a", "items": notes});
            for text in [
                notes.iter().map(|note| format!("{note}\n\n")).collect(),
                format!("{:#}", serde_json::json!(notes)),
                format!("{result}"),
                format!("```json\n{result}\n```\n"),
                format!("I end with {MARKER} as asked.\n{MARKER}\n```json\n{result:#}\n```\nBye."),
            ] {
                let (drafts, _) = read(&text).unwrap();
                prop_assert_eq!(drafts.iter().map(|draft| draft.claim.clone().unwrap()).collect::<Vec<_>>(), claims.clone());
                prop_assert!(drafts.iter().all(|draft| draft.line == Some(7)));
            }
        }
    }
}
