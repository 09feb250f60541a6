//! Commits of ours that are not backdated, and so crowd the user's own out of a fetch.

use std::collections::HashSet;

use crate::error::Result;
use crate::store::Store;
use crate::store::transaction::BACKDATED_BY_SECONDS;

/// Git gives up after 256 commits that the server does not know, some of which are the user's.
const HARMLESS: usize = 200;

#[derive(Debug)]
pub struct Crowding {
    pub commits: usize,
    /// If only a few refs hold them, a fetch that skips along histories gets past them.
    pub is_in_few_refs: bool,
}

impl Store {
    pub fn crowding(&self) -> Result<Option<Crowding>> {
        if self.is_separate() {
            return Ok(None);
        }
        let tips: HashSet<_> = self.packer()?.own_tips()?.into_iter().collect();

        // Git comes to a commit only after its child, so a backdated one hides all below it.
        let mut late = HashSet::new();
        let mut pending = Vec::from_iter(tips.iter().copied());
        while let Some(id) = pending.pop() {
            let Ok(commit) = self.parse_commit(id) else { continue };
            let backdated_by = commit.time.as_second() - commit.committed_second;
            if backdated_by < BACKDATED_BY_SECONDS / 2 && late.insert(id) {
                pending.extend(commit.parents);
            }
        }
        // Even when it skips, git tries about ten commits of a long history.
        let is_in_few_refs = tips.intersection(&late).count() <= HARMLESS / 10;
        let algorithm = self.checkout.setting("fetch.negotiationAlgorithm");
        let is_skipped = is_in_few_refs && algorithm.is_some_and(|name| name == "skipping");
        let crowding = Crowding { commits: late.len(), is_in_few_refs };
        Ok((late.len() > HARMLESS && !is_skipped).then_some(crowding))
    }
}
