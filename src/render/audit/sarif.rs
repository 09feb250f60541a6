//! The report as SARIF 2.1.0, with all that GitHub code scanning requires.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::report::{headline, title};
use crate::audits::{Finding, Report};
use crate::model::audit::Severity;
use crate::model::text::escape;

const IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_A_PATH: &AsciiSet = &IN_A_NAME.remove(b'/');

pub fn sarif(report: &Report) -> Value {
    let mut seen: HashMap<&str, usize> = HashMap::new();
    let mut rules = Vec::new();
    let mut results = Vec::new();
    for group in report.findings.chunk_by(|one, other| one.severity == other.severity) {
        let (name, level, score) = rating(group[0].severity);
        let id = format!("padlog/{name}");
        let about = format!("A verified audit finding, rated {name}");
        for finding in group {
            let occurrence = seen.entry(&finding.fingerprint).or_default();
            *occurrence += 1;
            results.push(json!({
                "ruleId": id,
                "ruleIndex": rules.len(),
                "level": level,
                "message": { "text": message(finding) },
                "locations": [{ "physicalLocation": location(finding) }],
                "partialFingerprints": { "primaryLocationLineHash": format!("{}:{occurrence}", finding.fingerprint) },
                "properties": { "note": finding.label, "area": finding.area_id },
            }));
        }
        rules.push(json!({
            "id": id,
            "shortDescription": { "text": about },
            "fullDescription": { "text": format!("{about}. Its cited lines were checked against the code.") },
            "help": { "text": "The message holds the auditor's claim and evidence." },
            "defaultConfiguration": { "level": level },
            "properties": { "security-severity": score },
        }));
    }
    let run = &report.run;
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "padlog", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "automationDetails": {
                // All up to the last slash is the category, and an upload replaces its category.
                "id": format!("padlog-audit/{}/", utf8_percent_encode(&run.label, IN_A_NAME)),
                "description": { "text": plain(&format!("{}: {}", title(report), run.run_id)) },
            },
            "columnKind": "utf16CodeUnits",
            "results": results,
            "properties": {
                "partial": report.partial,
                "areasTotal": run.areas_total,
                "areasDone": run.areas_done,
                "deferred": report.deferred,
                "changedSinceReview": report.changed_areas,
                "filesInNoArea": report.uncovered_total,
                "findingsUnverified": report.findings_unverified,
                "findingsStale": report.findings_stale,
            },
        }],
    })
}

/// A name, a SARIF level, and a score in the range that GitHub gives the same name.
fn rating(severity: Option<Severity>) -> (&'static str, &'static str, &'static str) {
    match severity {
        Some(Severity::Blocker) => ("blocker", "error", "9.5"),
        Some(Severity::High) => ("high", "error", "8.0"),
        Some(Severity::Medium) => ("medium", "warning", "5.5"),
        Some(Severity::Low) => ("low", "note", "2.0"),
        None => ("unrated", "note", "0.1"),
    }
}

fn message(finding: &Finding) -> String {
    let title =
        finding.title.as_ref().map(|_| headline(finding)).filter(|title| *title != finding.claim);
    let evidence = finding.evidence.as_ref().map(|evidence| format!("Evidence: {evidence}"));
    let text = title
        .into_iter()
        .chain([finding.claim.clone()])
        .chain(evidence)
        .collect::<Vec<_>>()
        .join("\n\n");
    plain(&text)
}

/// Even in a plain SARIF message, `{0}` is a placeholder and `[text](target)` is a link.
fn plain(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        escape(&text, |c| "\\[]".contains(c), |c| format!("\\{c}")).into_owned()
    } else {
        text
    }
}

fn location(finding: &Finding) -> Value {
    let uri =
        utf8_percent_encode(finding.real_file.as_deref().unwrap_or("."), IN_A_PATH).to_string();
    let line = finding.line.unwrap_or(1);
    json!({
        "artifactLocation": { "uri": uri },
        "region": { "startLine": line, "startColumn": 1, "endLine": finding.line_end.unwrap_or(line), "endColumn": finding.end_column },
    })
}
