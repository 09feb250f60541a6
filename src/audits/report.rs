//! The report: verified findings whose evidence still stands, and all that it leaves out.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::leases::is_abandoned;
use super::refresh::changed_areas;
use super::status::files_outside;
use super::summary::{RunSummary, run_summary};
use super::tally::tally_of;
use super::{named, notes_of};
use crate::bounds;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::evidence::Checker;
use crate::model::audit::{AreaStatus, Note, NoteKind, NoteStatus, Severity};
use crate::model::digest::sha256;
use crate::model::evidence::{Lines, Place};
use crate::model::text::{abbreviate, counted};
use crate::workspace::Workspace;

const UNREVIEWED_SHOWN: usize = 100;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReportRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    pub partial: bool,
    pub sarif: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// It was asked for as SARIF rather than as Markdown.
    #[serde(skip)]
    pub is_sarif: bool,
    #[serde(flatten)]
    pub run: RunSummary,
    /// Some areas are neither done nor deferred.
    pub partial: bool,
    /// The worst first.
    pub findings: Vec<Finding>,
    pub deferred: Vec<DeferredArea>,
    pub unfinished_areas: Vec<String>,
    /// Done areas whose files have changed since.
    pub changed_areas: Vec<String>,
    /// Areas in progress that nobody holds any more.
    pub abandoned_areas: Vec<String>,
    pub uncovered_total: usize,
    /// The first of the tracked files that are in no area that is done.
    pub unreviewed_files: Vec<String>,
    pub unreviewed_total: usize,
    /// The HIGH and BLOCKER findings that are left out, the worst first.
    pub serious_left_out: Vec<LeftOutFinding>,
    /// Findings left out because nobody verified them.
    pub findings_unverified: usize,
    /// Verified findings left out because their evidence has changed or is missing.
    pub findings_stale: usize,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub id: String,
    pub key: String,
    /// What to call it: its id, or for a twin its key.
    pub label: String,
    pub area_id: String,
    pub severity: Option<Severity>,
    pub title: Option<String>,
    pub claim: String,
    pub evidence: Option<String>,
    pub quote: Option<String>,
    /// The pinned lines as they are now.
    pub code: Option<String>,
    /// Where the lines are now.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub line_end: Option<usize>,
    /// The same for the same cited text, wherever in its file it moves.
    pub fingerprint: String,
    /// Just past the last cited line, in UTF-16 units from 1, as SARIF counts.
    #[serde(skip)]
    pub end_column: usize,
    #[serde(skip)]
    pub place: Option<Place>,
    /// The file as git knows it, if the cited name leads through a link.
    #[serde(skip)]
    pub real_file: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct LeftOutFinding {
    pub label: String,
    pub severity: Option<Severity>,
    pub title: String,
    pub place: Option<String>,
    /// It was verified, and its code has changed since. Otherwise nobody has verified it.
    pub stale: bool,
}

#[derive(Debug, Serialize)]
pub struct DeferredArea {
    pub area_id: String,
    pub path: String,
    pub reason: Option<String>,
}

pub fn report(ws: &Workspace, request: &ReportRequest) -> Result<Report> {
    let run = named(ws, request.run.as_deref())?;
    let areas = &run.inventory.areas;
    let unfinished_areas: Vec<_> =
        areas.iter().filter(|area| !area.status.is_closed()).map(|area| area.id.clone()).collect();
    if !unfinished_areas.is_empty() && !request.partial {
        let names = abbreviate(&unfinished_areas.join(", "), 400);
        return Err(Error::new(
            Code::AuditGate,
            format!(
                "the audit is not finished: {} of {} still open: {names}",
                unfinished_areas.len(),
                counted(areas.len(), "area")
            ),
            advice![
                "go on with ",
                command("audit next", "audit_next"),
                ", defer areas with a reason, or pass ",
                option("partial")
            ],
        ));
    }
    let notes = notes_of(ws, &run)?;
    let mut verified: Vec<_> =
        notes.current().filter(|note| note.is_finding(NoteStatus::Verified)).collect();
    verified.sort_by_key(|note| &note.file);
    let mut checker = ws.checker();
    let twins = notes.twin_ids();
    let standing =
        |note: &&Note| match note.citation.as_ref().map(|citation| checker.check(citation)) {
            Some(checked) => (!checked.freshness.is_stale())
                .then(|| finding(note, Some(checked.place()), &mut checker)),
            None => Some(finding(note, note.place(), &mut checker)),
        };
    let mut findings: Vec<_> = verified
        .iter()
        .zip(verified.iter().map(standing))
        .filter_map(|(note, finding)| {
            let finding = finding?;
            let real_file = finding.file.as_ref().map(|file| ws.checkout.without_links(file));
            Some(Finding { label: note.label(&twins), real_file, ..finding })
        })
        .collect();
    findings.sort_by(|a, b| {
        (a.severity.is_none(), a.severity, &a.file, a.line).cmp(&(
            b.severity.is_none(),
            b.severity,
            &b.file,
            b.line,
        ))
    });

    let reasons: HashMap<_, _> = notes
        .current()
        .filter(|note| note.kind == NoteKind::Meta)
        .map(|note| (&note.area_id, &note.claim))
        .collect();
    let deferred =
        areas.iter().filter(|area| area.status == AreaStatus::Deferred).map(|area| DeferredArea {
            area_id: area.id.clone(),
            path: area.path.clone(),
            reason: area
                .deferred_because
                .as_ref()
                .or(reasons.get(&area.id).copied())
                .or(area.notes.as_ref())
                .cloned(),
        });
    let changed_areas: Vec<_> =
        changed_areas(ws, &run)?.into_iter().map(|changed| changed.area_id).collect();
    if !changed_areas.is_empty() {
        let changed = counted(changed_areas.len(), "area");
        let refresh = command("audit refresh", "audit_refresh");
        ws.warn(advice![changed, " changed after review; ", refresh, " reopens them"]);
    }
    let reported: HashSet<_> = findings.iter().map(|finding| finding.key.clone()).collect();
    let is_left_out = |note: &&Note| {
        note.kind == NoteKind::Finding && note.is_high() && !reported.contains(&note.key())
    };
    let left_out = |note: &Note| LeftOutFinding {
        label: note.label(&twins),
        severity: note.severity,
        title: abbreviate(note.title.as_ref().unwrap_or(&note.claim), 120),
        place: note.place().map(|place| place.to_string()),
        stale: note.status == NoteStatus::Verified,
    };
    let mut serious_left_out: Vec<_> = notes.current().filter(is_left_out).map(left_out).collect();
    serious_left_out.sort_by_key(|finding| finding.severity);
    let done = areas.iter().filter(|area| area.status == AreaStatus::Done);
    let mut unreviewed_files = files_outside(ws, done)?;
    let unreviewed_total = unreviewed_files.len();
    unreviewed_files.truncate(UNREVIEWED_SHOWN);
    let (tally, moment) = (tally_of(ws, &run)?, ws.moment()?);
    let abandoned =
        areas.iter().filter(|area| is_abandoned(ws, area, tally.last_note_in(area), moment));
    Ok(Report {
        abandoned_areas: abandoned.map(|area| area.id.clone()).collect(),
        unreviewed_files,
        unreviewed_total,
        serious_left_out,
        is_sarif: request.sarif,
        run: run_summary(ws, &run),
        partial: !unfinished_areas.is_empty(),
        findings_unverified: notes
            .current()
            .filter(|note| note.is_finding(NoteStatus::Open))
            .count(),
        findings_stale: verified.len() - findings.len(),
        findings,
        deferred: deferred.collect(),
        unfinished_areas,
        changed_areas,
        uncovered_total: files_outside(ws, areas)?.len(),
    })
}

fn finding(note: &Note, place: Option<Place>, checker: &mut Checker<'_>) -> Finding {
    let Note { id, area_id, severity, title, claim, evidence, quote, citation, .. } = note.clone();
    let lines = place.as_ref().and_then(|place| place.lines);
    let file = place.as_ref().map(|place| place.file.clone());
    let last = lines.map_or(1, |lines| lines.to);
    let last_line =
        file.clone().map(|file| Place { file, lines: Some(Lines { from: last, to: last }) });
    let end_column =
        last_line.map_or(1, |line| checker.code_at(&line).encode_utf16().count().max(1));
    let code = place.as_ref().filter(|_| citation.is_some()).map(|place| checker.code_at(place));
    let code = code.map(|code| bounds::EXCERPT.excerpt(&code, "the code is longer"));
    let cited = citation.map_or_else(|| claim.clone(), |citation| citation.sha256);
    let fingerprint =
        sha256(format!("{}\n{cited}", note.file.as_deref().unwrap_or_default()).as_bytes())[..16]
            .to_owned();
    Finding {
        key: note.key(),
        label: id.clone(),
        id,
        area_id,
        severity,
        title,
        claim,
        evidence,
        quote,
        code,
        file,
        line: lines.map(|lines| lines.from),
        line_end: lines.map(|lines| lines.to),
        fingerprint,
        end_column,
        place,
        real_file: None,
    }
}
