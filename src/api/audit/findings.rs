//! Findings as they are shown outside their run: beside a path, or a delivery.

use schemars::JsonSchema;
use serde::Serialize;

use super::NoteView;
use crate::api::evidence::{Checker, Lookout};
use crate::api::{Api, bounds};
use crate::error::{advice, command};
use crate::model::audit::{Finding, NoteStatus};
use crate::model::pattern::Pattern;
use crate::model::text::{counted, shell_word, shorten};

const MOST_SHOWN: usize = 10;

#[derive(Debug, Serialize, JsonSchema)]
pub struct FindingView {
    pub run_id: String,
    #[serde(flatten)]
    pub note: NoteView,
}

impl Api {
    /// The open and verified findings in the lookout's paths.
    pub(in crate::api) fn findings_in_view(&self, lookout: &mut Lookout<'_>) -> Vec<Finding> {
        let mut findings =
            self.or_warn(self.store.findings_about(|file| lookout.may_concern(file)));
        findings.retain(|Finding { note, .. }| {
            let file = note.file.as_deref().unwrap_or_default();
            let origin = crate::model::evidence::Origin { commit: None, time: note.ts };
            lookout.is_wanted(&Pattern::file(file))
                || lookout.has_arrived(file, &origin, note.citation.as_deref())
        });
        findings
    }

    /// The worst of `findings`, each cut short, with a hint on how to see the rest.
    pub(in crate::api) fn first_findings(
        &self,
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
            self.hint(advice![
                counted(findings.len() - MOST_SHOWN, "more finding"),
                " left out; see ",
                all
            ]);
        }
        let view = |Finding { run, label, mut note, .. }| {
            note.claim = shorten(&note.claim, bounds::SUMMARY);
            (note.evidence, note.quote, note.unknown) = Default::default();
            FindingView {
                run_id: run,
                note: NoteView { label, ..NoteView::new(note, None, checker) },
            }
        };
        findings.into_iter().take(MOST_SHOWN).map(view).collect()
    }
}
