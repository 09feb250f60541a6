//! The facts and findings whose evidence a delivery changes.

use serde::Serialize;

use super::audit::NoteView;
use super::facts::{self, FactView};
use super::{Api, bounds};
use crate::checkout::Version;
use crate::model::audit::NoteKind;
use crate::model::pattern::Pattern;
use crate::model::text::counted;
use crate::store::facts::Pinned;

const MOST_SHOWN: usize = 20;

#[derive(Debug, Serialize)]
pub struct TouchedFinding {
    pub run_id: String,
    #[serde(flatten)]
    pub note: NoteView,
}

impl Api {
    /// What is current in `before` and stale in `after`, among all that cites `paths`.
    pub(super) fn outdated_by(
        &self,
        paths: &[Pattern],
        [before, after]: [Version; 2],
    ) -> (Vec<FactView>, Vec<TouchedFinding>) {
        let is_delivered = self.touching(paths);
        // Evidence that is cited under a name which is gone may be in any of the paths by now.
        let is_suspect = |file: &Pattern| is_delivered(file) || !self.checkout.has(&file.text);
        let (mut before, mut after) = (self.checker_of(before), self.checker_of(after));

        let (mut outdated, _) =
            self.or_warn(self.store.facts_about(is_suspect, Pinned::LikeOthers, usize::MAX));
        outdated.retain(|fact| {
            let (_, was) = facts::standing(fact, &mut before);
            was.iter().all(|checked| !checked.freshness.is_stale())
                && was.iter().any(|checked| is_delivered(&Pattern::file(&checked.file)))
                && facts::is_stale(fact, &mut after)
        });

        let mut findings = Vec::new();
        for run in self.or_warn(self.store.runs()).into_iter().flatten() {
            let notes = self.store.notes(&run, &mut Vec::new()).unwrap_or_default();
            for note in notes.current().filter(|note| note.kind == NoteKind::Finding) {
                let Some(citation) = note
                    .citation
                    .as_ref()
                    .filter(|cited| is_suspect(&Pattern::file(&cited.place.file)))
                else {
                    continue;
                };
                let was = before.check(citation);
                if !was.freshness.is_stale()
                    && is_delivered(&Pattern::file(was.file))
                    && after.check(citation).freshness.is_stale()
                {
                    findings.push(TouchedFinding {
                        run_id: run.label(),
                        note: NoteView::new(note.clone(), None, &mut after),
                    });
                }
            }
        }

        let shown = bounds::DOCUMENT
            .count(outdated.iter().take(MOST_SHOWN).map(|fact| fact.statement.body.len()));
        let omitted =
            outdated.len().saturating_sub(shown) + findings.len().saturating_sub(MOST_SHOWN);
        if omitted > 0 {
            self.hint(format!(
                "{} left out; see `padlog facts --stale` and `padlog audit list-notes`",
                counted(omitted, "stale item")
            ));
        }
        findings.truncate(MOST_SHOWN);
        (
            outdated.into_iter().take(shown).map(|fact| facts::view(fact, &mut after)).collect(),
            findings,
        )
    }
}
