//! The facts and findings whose evidence a delivery changes.

use super::Api;
use super::audit::FindingView;
use super::facts::{self, FactView};
use crate::checkout::Version;
use crate::model::pattern::Pattern;
use crate::store::facts::Pinned;

impl Api {
    /// What is current in `before` and stale in `after`, among all that cites `paths`.
    pub(super) fn outdated_by(
        &self,
        paths: &[Pattern],
        [before, after]: [Version; 2],
    ) -> (Vec<FactView>, Vec<FindingView>) {
        let is_delivered = self.touching(paths);
        let lookout = self.lookout(paths);
        // A file that is new in the delivery is not in HEAD either.
        let is_suspect =
            |file: &Pattern| lookout.may_concern(file) || !lookout.is_committed(&file.text);
        let (mut before, mut after) = (self.checker_of(before), self.checker_of(after));

        let (mut outdated, _) =
            self.or_warn(self.store.facts_about(is_suspect, Pinned::LikeOthers, usize::MAX));
        outdated.retain(|fact| {
            let (_, was) = facts::standing(fact, &mut before);
            was.iter().all(|checked| !checked.freshness.is_stale())
                && was.iter().any(|checked| is_delivered(&Pattern::file(&checked.file)))
                && facts::is_stale(fact, &mut after)
        });

        let mut findings = self.or_warn(self.store.findings_about(is_suspect));
        findings.retain(|finding| {
            let Some(citation) = &finding.note.citation else { return false };
            let was = before.check(citation);
            !was.freshness.is_stale()
                && is_delivered(&Pattern::file(was.file))
                && after.check(citation).freshness.is_stale()
        });
        (self.first_facts(outdated, paths, &mut after), self.first_findings(findings, &mut after))
    }
}
