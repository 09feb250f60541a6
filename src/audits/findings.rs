//! Findings as they are shown outside their run: beside a path, or a delivery.

use schemars::JsonSchema;
use serde::Serialize;

use super::note_views::NoteView;
use crate::bounds;
use crate::citations::PathFilter;
use crate::error::{advice, command};
use crate::evidence::Checker;
use crate::model::audit::{Finding, NoteStatus};
use crate::model::pattern::Pattern;
use crate::model::text::{shell_word, shorten};
use crate::workspace::Workspace;

const MOST_SHOWN: usize = 10;

#[derive(Debug, Serialize, JsonSchema)]
pub struct FindingView {
    pub run_id: String,
    #[serde(flatten)]
    pub note: NoteView,
}

/// The open and verified findings in the filter's paths.
pub fn findings_in_view(ws: &Workspace, filter: &mut PathFilter<'_>) -> Vec<Finding> {
    let mut findings = ws.or_warn(ws.store.findings_about(|file| filter.may_concern(file)));
    findings.retain(|Finding { note, .. }| {
        let file = note.file.as_deref().unwrap_or_default();
        let origin = crate::model::evidence::Origin { commit: None, time: note.ts };
        filter.is_wanted(&Pattern::file(file))
            || filter.has_arrived(file, &origin, note.citation.as_deref())
    });
    findings
}

/// The worst of `findings`, each cut short, with a hint on how to see the rest.
pub fn first_findings(
    ws: &Workspace,
    mut findings: Vec<Finding>,
    checker: &mut Checker<'_>,
) -> Vec<FindingView> {
    findings.sort_by_key(|Finding { note, .. }| {
        (note.severity.is_none(), note.severity, note.status != NoteStatus::Verified)
    });
    if let Some(next) = findings.get(MOST_SHOWN) {
        let run = shell_word(&next.run);
        let all = command(
            format!("audit list-notes --run {run} --kind finding"),
            format!("scratchpad_list_notes(run_id: {run}, kind: finding)"),
        );
        ws.hint_at_rest(findings.len() - MOST_SHOWN, "more finding", advice!["see ", all]);
    }
    let view = |Finding { run, label, mut note, .. }| {
        note.claim = shorten(&note.claim, bounds::SUMMARY);
        (note.evidence, note.quote, note.unknown) = Default::default();
        FindingView { run_id: run, note: NoteView { label, ..NoteView::new(note, None, checker) } }
    };
    findings.into_iter().take(MOST_SHOWN).map(view).collect()
}
