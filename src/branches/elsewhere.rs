//! Whether others have changed some paths. This merges nothing, and is quick enough for every `check`.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::Branches;
use crate::checkout::worktrees::Worktree;
use crate::error::Result;
use crate::git::Oid;
use crate::model::collision::Changed;
use crate::model::pattern::Pattern;

/// What another worktree, or the base, has changed and this one lacks.
pub struct ChangesElsewhere {
    pub branch: Option<String>,
    pub worktree: Option<Worktree>,
    pub files: BTreeSet<String>,
    pub has_uncommitted: bool,
}

/// `is_wanted` tells whether a file is among `paths`.
pub fn changes_elsewhere(
    branches: &Branches<'_>,
    paths: &[Pattern],
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<ChangesElsewhere>> {
    let checkout = branches.checkout;
    let worktrees = checkout.worktrees();
    let base = checkout.base(None)?;
    let own = worktrees.iter().find(|worktree| worktree.is_own);
    let Some((own, head)) = own.zip(checkout.head().commit) else { return Ok(Vec::new()) };
    let blobs = RefCell::new(HashMap::new());
    let blob = |commit: Oid, path: &str| {
        let find = || checkout.blob_in(commit, path).map(Oid);
        *blobs.borrow_mut().entry((commit, path.to_owned())).or_insert_with(find)
    };
    // After a squash or a cherry-pick, a file's changes are here though their commits are not.
    let committed = |id: &str, tip: Oid| -> Result<BTreeSet<String>> {
        let changed = branches.divergence([&own.id, id], [head, tip])?.theirs.into_keys();
        Ok(changed.filter(|path| is_wanted(path) && blob(tip, path) != blob(head, path)).collect())
    };

    let mut found = Vec::new();
    let mut in_base =
        base.commit.map(|tip| committed("base", tip)).transpose()?.unwrap_or_default();
    for worktree in worktrees.iter().filter(|worktree| !worktree.is_own) {
        let Some(tip) = worktree.head.commit else { continue };
        let mut files = committed(&worktree.id, tip)?;
        if worktree.head == base {
            in_base.clear();
        } else if let Some(base) = base.commit.filter(|_| !files.is_empty()) {
            let their_own = branches.divergence([&worktree.id, "base"], [tip, base])?.ours;
            files
                .retain(|path| their_own.contains_key(path) && blob(tip, path) != blob(base, path));
        }
        let mut uncommitted = Changed::new();
        if worktree.exists() {
            uncommitted =
                checkout.or_report(checkout.uncommitted_in(worktree, paths, blob)).changed();
            uncommitted.retain(|path, _| is_wanted(path));
        }
        let has_uncommitted = !uncommitted.is_empty();
        files.extend(uncommitted.into_keys());
        let branch = worktree.head.branch.clone();
        found.push(ChangesElsewhere {
            branch,
            worktree: Some(worktree.clone()),
            files,
            has_uncommitted,
        });
    }
    found.push(ChangesElsewhere {
        branch: base.branch,
        worktree: None,
        files: in_base,
        has_uncommitted: false,
    });
    found.retain(|changes| !changes.files.is_empty());
    Ok(found)
}
