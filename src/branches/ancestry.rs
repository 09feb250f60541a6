//! Whether one history has each of many commits, from a single walk.

use std::collections::{BinaryHeap, HashSet};

use jiff::Timestamp;

use super::Branches;
use crate::error::Result;
use crate::git::Oid;

/// It is read from its tip, as far back as the oldest commit that was asked about.
pub struct Ancestry {
    tip: Oid,
    frontier: BinaryHeap<(Timestamp, Oid)>,
    seen: HashSet<Oid>,
    reverted: HashSet<Oid>,
}

impl Ancestry {
    pub fn of(tip: Oid) -> Self {
        let frontier = BinaryHeap::from([(Timestamp::MAX, tip)]);
        Self { tip, frontier, seen: HashSet::from([tip]), reverted: HashSet::new() }
    }

    /// Whether it has `commit`, and nothing that says that it reverts that.
    pub fn keeps(&mut self, branches: &Branches, commit: Oid) -> Result<bool> {
        let checkout = &branches.checkout;
        let made_at = checkout.read_commit(commit)?.time;
        while !self.seen.contains(&commit) {
            if self.frontier.peek().is_none_or(|(time, _)| *time < made_at) {
                // A clock may have been wrong, so only the graph can say no.
                return Ok(!self.reverted.contains(&commit) && branches.contains(self.tip, commit)?);
            }
            let Some((_, next)) = self.frontier.pop() else { break };
            let next = checkout.read_commit(next)?;
            self.reverted.extend(next.reverted());
            for parent in next.parents.into_iter().filter(|parent| self.seen.insert(*parent)) {
                // A shallow clone's history ends in parents that it lacks.
                self.frontier.extend(checkout.read_commit(parent).map(|read| (read.time, parent)));
            }
        }
        Ok(!self.reverted.contains(&commit))
    }
}
