//! Whether other worktrees, or the base, have changed some paths. This merges nothing, and is quick
//! enough for every `check`.

use std::collections::{BTreeSet, HashMap};

use super::base::Base;
use super::lines::Line;
use super::{Branches, in_parallel};
use crate::checkout::worktrees::Worktree;
use crate::error::Result;
use crate::git::Oid;
use crate::model::pattern::Pattern;

/// What another line has changed and this worktree lacks.
pub struct ChangesElsewhere {
    pub line: Line,
    pub files: BTreeSet<String>,
    pub has_uncommitted: bool,
}

impl Branches {
    /// `is_wanted` tells whether a file is among `paths`.
    pub fn changes_elsewhere(
        &self,
        base: &Base,
        paths: &[Pattern],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<ChangesElsewhere>> {
        let checkout = &self.checkout;
        let Some(head) = checkout.head().commit.filter(|_| checkout.has_working_tree()) else {
            return Ok(Vec::new());
        };
        // After a squash or a cherry-pick, a file's changes are here though their commits are not.
        let committed = |tip: Oid| -> Result<BTreeSet<String>> {
            let changed = self.divergence(head, tip)?.theirs.into_keys();
            Ok(changed
                .filter(|path| is_wanted(path) && self.blob(tip, path) != self.blob(head, path))
                .collect())
        };
        let mut lines = self.lines_in_worktrees(base);
        for (name, tip) in &base.tips {
            if !lines
                .iter()
                .any(|line| line.branch.as_ref() == Some(name) && line.head == Some(*tip))
            {
                lines.push(Line {
                    branch: Some(name.clone()),
                    head: Some(*tip),
                    ..Line::default()
                });
            }
        }
        lines.retain(|line| !line.is_own());
        let may_be_touched = |worktree: &&Worktree| {
            worktree.exists()
                && !checkout.is_as_committed(worktree, paths, |head, path| self.blob(head, path))
        };
        let touched: Vec<_> =
            lines.iter().map(|line| line.worktree.as_ref().filter(may_be_touched)).collect();
        let looked = in_parallel(&Vec::from_iter(touched.iter().flatten()), |one| {
            (one.id.clone(), one.uncommitted_in(paths))
        });
        let mut looked: HashMap<_, _> = looked.into_iter().collect();

        let mut found = Vec::new();
        for line in lines {
            let Some(tip) = line.head else { continue };
            let mut files = committed(tip)?;
            let is_tip_of_base =
                base.is_named(line.branch.as_ref()) && base.tips.iter().any(|(_, one)| *one == tip);
            if !files.is_empty() && !is_tip_of_base {
                let standing = self.standing(base, &line, tip)?;
                let is_news = |path: &str| {
                    base.commit().is_none_or(|base| self.blob(tip, path) != self.blob(base, path))
                };
                files.retain(|path| {
                    standing.merged().is_none()
                        && standing.changed.contains_key(path)
                        && is_news(path)
                });
            }
            let uncommitted =
                line.worktree.as_ref().and_then(|worktree| looked.remove(&worktree.id));
            let mut uncommitted =
                uncommitted.map(|found| checkout.or_report(found).changed()).unwrap_or_default();
            uncommitted.retain(|path, _| is_wanted(path));
            let has_uncommitted = !uncommitted.is_empty();
            files.extend(uncommitted.into_keys());
            if !files.is_empty() {
                found.push(ChangesElsewhere { line, files, has_uncommitted });
            }
        }
        Ok(found)
    }
}
