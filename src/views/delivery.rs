//! The facts and findings whose evidence a delivery changes.

use crate::audits::{self, FindingView};
use crate::checkout::Version;
use crate::citations::PathFilter;
use crate::facts::{self, FactView};
use crate::model::pattern::Pattern;
use crate::store::facts::Pinned;
use crate::workspace::Workspace;

/// What is current in `before` and stale in `after`, among all that cites `paths`.
pub fn outdated_by(
    ws: &Workspace,
    paths: &[Pattern],
    [before, after]: [Version; 2],
) -> (Vec<FactView>, Vec<FindingView>) {
    let is_delivered = ws.touching(paths);
    let filter = PathFilter::new(ws, paths);
    // A file that is new in the delivery is not in HEAD either.
    let is_suspect = |file: &Pattern| filter.may_concern(file) || !filter.is_committed(&file.text);
    let mut before = ws.checker_of(before);
    let mut after = ws.checker_of(after);

    let (mut outdated, _) =
        ws.or_warn(ws.store.facts_about(is_suspect, Pinned::LikeOthers, usize::MAX));
    outdated.retain(|fact| {
        let (_, was) = facts::standing(fact, &mut before);
        was.iter().all(|checked| !checked.freshness.is_stale())
            && was.iter().any(|checked| is_delivered(&Pattern::file(&checked.file)))
            && facts::is_stale(fact, &mut after)
    });

    let mut findings = ws.or_warn(ws.store.findings_about(is_suspect));
    findings.retain(|finding| {
        let Some(citation) = &finding.note.citation else { return false };
        let was = before.check(citation);
        !was.freshness.is_stale()
            && is_delivered(&Pattern::file(was.file))
            && after.check(citation).freshness.is_stale()
    });
    (
        facts::first_facts(ws, outdated, paths, &mut after),
        audits::first_findings(ws, findings, &mut after),
    )
}
