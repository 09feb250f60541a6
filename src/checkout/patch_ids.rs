//! Git's patch ids, which name a change whatever commit it is in.

use super::Checkout;
use crate::error::Result;
use crate::git::Oid;

/// Without context, others' changes nearby make no difference.
const DIFF: [&str; 6] = ["diff-tree", "-p", "-U0", "--full-index", "--no-renames", "--no-ext-diff"];
const MOST_COMMITS: &str = "--max-count=300";

impl Checkout {
    /// `None` if the two commits have the same files.
    pub fn patch_id(&self, old: Oid, new: Oid) -> Result<Option<String>> {
        let commits = [old.to_string(), new.to_string()];
        let diff = self.git().run_for_bytes(&[&DIFF[..], &[&commits[0], &commits[1]]].concat())?;
        Ok(self.patch_ids_in(diff)?.split_whitespace().next().map(str::to_owned))
    }

    /// The newest of `tip`'s recent commits since `start` whose patch id begins with `prefix`.
    pub fn commit_with_patch(
        &self,
        prefix: &str,
        start: Option<Oid>,
        tip: Oid,
    ) -> Result<Option<Oid>> {
        let range = start.map_or(tip.to_string(), |start| format!("{start}..{tip}"));
        let commits = self.git().run(&["rev-list", "--no-merges", MOST_COMMITS, &range, "--"])?;
        let diffs =
            self.git().feeding(commits)?.run_for_bytes(&[&DIFF[..], &["--stdin"]].concat())?;
        let listed = self.patch_ids_in(diffs)?;
        let found = listed.lines().find(|line| line.starts_with(prefix));
        Ok(found.and_then(|line| self.commit(line.split_once(' ')?.1)))
    }

    fn patch_ids_in(&self, diffs: Vec<u8>) -> Result<String> {
        self.git().feeding(diffs)?.run(&["patch-id", "--stable"])
    }
}
