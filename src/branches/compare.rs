//! Comparing two sides.

use std::collections::HashMap;

use super::Branches;
use super::side::Side;
use crate::checkout::scratch::Scratch;
use crate::checkout::worktrees::Worktree;
use crate::error::{Code, Error, Result};
use crate::git::Oid;
use crate::model::collision::{self, Change, Changed, MergeConflict, may_conflict};
use crate::model::uncommitted::{LeftOut, Limits};

#[derive(Default)]
pub struct Comparison {
    pub conflicts: Vec<MergeConflict>,
    /// Files that both changed, and that merge.
    pub shared: Vec<String>,
    /// How many conflicts are between the other's work and what the base has gained.
    pub not_ours: usize,
}

/// Takes each snapshot at most once, and none unless a merge needs it.
pub struct Comparer<'a> {
    branches: &'a Branches<'a>,
    /// Git merges by this worktree's attributes.
    home: Option<&'a Worktree>,
    scratch: Option<Scratch>,
    snapshots: HashMap<String, Oid>,
    fingerprints: HashMap<String, String>,
    /// The changed files that git could not read for a snapshot.
    refused: Vec<LeftOut>,
}

impl<'a> Comparer<'a> {
    pub fn new(branches: &'a Branches<'a>, sides: &'a [Side]) -> Self {
        Self {
            branches,
            home: sides.iter().find_map(Side::worktree),
            scratch: None,
            snapshots: HashMap::new(),
            fingerprints: HashMap::new(),
            refused: Vec::new(),
        }
    }

    pub fn compare(&mut self, ours: &Side, theirs: &Side) -> Result<Comparison> {
        let parted =
            self.branches.divergence([ours.id(), theirs.id()], [ours.head, theirs.head])?;
        if parted.forks.is_empty() {
            let message = "they have no commit in common, as the history is unrelated or shallow";
            return Err(Error::new(Code::BadBase, message, ""));
        }
        let our_changes = collision::followed_by(parted.ours, ours.uncommitted.changed());
        let their_changes = collision::followed_by(parted.theirs, theirs.uncommitted.changed());
        refuse_if_unread(&ours.uncommitted.left_out, &their_changes)?;
        refuse_if_unread(&theirs.uncommitted.left_out, &our_changes)?;
        // What the base gained is the base's to answer for, and not each worktree's that has it.
        let has_no_work = theirs.fork.is_some() && theirs.own.is_empty();
        if has_no_work || (parted.forks.len() == 1 && !may_conflict(&our_changes, &their_changes)) {
            return Ok(Comparison::default());
        }

        let mut shared = our_changes.clone();
        shared.retain(|path, _| their_changes.contains_key(path));
        let forks =
            [ours, theirs].map(|side| side.fork.filter(|fork| !parted.forks.contains(fork)));
        let inputs = format!("{} {} {forks:?}", self.fingerprint(ours), self.fingerprint(theirs));
        let slot = format!("conflicts {} {}", ours.id(), theirs.id());
        let (conflicts, not_ours) = self.branches.cache.memo(&slot, &inputs, || {
            let merged = self.merge(ours, theirs, forks)?;
            refuse_if_unread(&self.refused, &shared).map(|()| merged)
        })?;

        let is_own = |side: &Side, path: &str| side.fork.is_none() || side.own.contains_key(path);
        shared.retain(|path, change| {
            // A deleted file may be the old name of one that conflicts.
            let is_deleted = [*change, their_changes[path]].contains(&Change::Deleted);
            let may_conflict = conflicts.iter().any(|one| is_deleted || one.path == *path);
            is_own(ours, path) && is_own(theirs, path) && !may_conflict
        });
        Ok(Comparison { shared: shared.into_keys().collect(), not_ours, conflicts })
    }

    /// The conflicts that the work of both plays a part in, and how many ours plays none in. A
    /// side plays no part in one that also arises where it left the base, its fork.
    fn merge(
        &mut self,
        ours: &Side,
        theirs: &Side,
        forks: [Option<Oid>; 2],
    ) -> Result<(Vec<MergeConflict>, usize)> {
        let work = [self.snapshot(ours)?, self.snapshot(theirs)?];
        let scratch = self.scratch()?;
        let mut conflicts = scratch.merge(work[0], work[1], &[])?.conflicts;
        let mut not_ours = 0;
        for (side, fork) in forks.into_iter().enumerate() {
            let Some(fork) = fork.filter(|_| !conflicts.is_empty()) else { continue };
            let mut without_side = work;
            without_side[side] = fork;
            let anyway = scratch.merge(without_side[0], without_side[1], &[])?;
            // The other's work adds nothing to the base, as after it was squashed into that.
            if anyway.conflicts.is_empty() && anyway.tree == scratch.tree_in(fork)? {
                return Ok((Vec::new(), not_ours));
            }
            let before = conflicts.len();
            conflicts =
                conflicts.into_iter().filter_map(|one| one.without(&anyway.conflicts)).collect();
            if side == 0 {
                not_ours = before - conflicts.len();
            }
        }
        Ok((conflicts, not_ours))
    }

    fn fingerprint(&mut self, side: &Side) -> String {
        let fingerprint = || match side.worktree() {
            Some(worktree) => worktree.fingerprint(&side.uncommitted),
            None => side.head.to_string(),
        };
        self.fingerprints.entry(side.id().to_owned()).or_insert_with(fingerprint).clone()
    }

    /// A commit with all the side's work.
    fn snapshot(&mut self, side: &Side) -> Result<Oid> {
        let Some(worktree) = side.worktree().filter(|_| !side.uncommitted.is_empty()) else {
            return Ok(side.head);
        };
        if let Some(known) = self.snapshots.get(side.id()) {
            return Ok(*known);
        }
        let scratch = self.scratch()?;
        let snapshot = scratch.snapshot(worktree, &side.uncommitted)?;
        let commit = scratch.commit(snapshot.tree, Some(side.head))?;
        self.refused.extend(snapshot.refused);
        self.snapshots.insert(side.id().to_owned(), commit);
        Ok(commit)
    }

    fn scratch(&mut self) -> Result<&Scratch> {
        let scratch = match (self.scratch.take(), self.home) {
            (Some(scratch), _) => scratch,
            (None, Some(home)) => self.branches.checkout.scratch(home)?,
            (None, None) => {
                return Err(Error::new(Code::BadRepository, "there is no worktree", ""));
            }
        };
        Ok(self.scratch.insert(scratch))
    }
}

/// A file that one side `left_out` may conflict if the other has changed it, and nothing can tell.
fn refuse_if_unread(left_out: &[LeftOut], other: &Changed) -> Result<()> {
    let mut unread = left_out.to_vec();
    unread.retain(|file| other.contains_key(&file.path));
    if unread.is_empty() {
        return Ok(());
    }
    let files = LeftOut::described(&unread, Limits::COMPARING);
    Err(Error::new(Code::TooLarge, format!("both have changed {files}"), ""))
}
