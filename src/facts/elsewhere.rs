//! Telling a fact that is out of date from one about code that has not come here yet.

use crate::checkout::Version;
use crate::error::Result;
use crate::evidence::Checker;
use crate::model::evidence::Citation;
use crate::model::fact::Fact;
use crate::workspace::Workspace;

/// The branch that `fact` was recorded on, if that has the `evidence` and this one never had.
pub fn only_on(ws: &Workspace, fact: &Fact, evidence: &[Citation]) -> Option<String> {
    let checkout = &ws.checkout;
    let branch = fact
        .statement
        .branch
        .clone()
        .filter(|_| fact.statement.branch != checkout.head().branch)?;
    let head = checkout.head().commit?;
    let branches = ws.branches();
    let base = branches.base(None).ok()?;
    let line = branches.line_named(&base, &branch)?;
    let tip = line.head?;
    let holds = |mut checker: Checker<'_>| {
        evidence.iter().all(|citation| checker.finds_unchanged(citation))
    };
    let holds_at = |commit| holds(ws.checker_of(Version::Commit(commit)));
    let holds_uncommitted = || {
        let worktree =
            checkout.worktrees().into_iter().find(|one| one.head.branch.as_ref() == Some(&branch));
        worktree
            .and_then(|worktree| ws.at(worktree.root))
            .is_some_and(|there| holds(there.checker()))
    };
    let is_elsewhere = || -> Result<bool> {
        if !holds_at(tip) {
            return Ok(holds_uncommitted());
        }
        let merged = branches.standing(&base, &line, tip)?.merged();
        let was_merged_here =
            merged.map(|merged| branches.contains(head, merged.commit)).transpose()?;
        Ok(was_merged_here != Some(true) && !branches.forks(head, tip)?.into_iter().any(holds_at))
    };
    ws.or_warn(is_elsewhere()).then_some(branch)
}
