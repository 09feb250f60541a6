//! The user's branches, local and remote-tracking.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::trees::unreadable;
use super::{Checkout, Head};
use crate::error::Result;
use crate::git::Oid;

const LOCAL: &str = "refs/heads/";
const REMOTE: &str = "refs/remotes/";

/// The tip of each branch, by its short name.
pub type Tips = BTreeMap<String, Oid>;

impl Checkout {
    pub fn tip_of(&self, branch: &str) -> Option<Oid> {
        self.resolve(&format!("{LOCAL}{branch}")).commit
    }

    /// `branch` is named as in `origin/main`.
    pub fn remote_tip_of(&self, branch: &str) -> Option<Oid> {
        self.resolve(&format!("{REMOTE}{branch}")).commit
    }

    pub fn local_branches(&self) -> Result<Tips> {
        self.branches_below(LOCAL)
    }

    pub fn remote_branches(&self) -> Result<Tips> {
        self.branches_below(REMOTE)
    }

    /// The commit that `revision` names, in any way that git knows.
    pub fn commit_named(&self, revision: &str) -> Option<Oid> {
        let commit = format!("{revision}^{{commit}}");
        self.git()
            .run_for_id(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
            .ok()
    }

    /// The remotes, with `origin` first.
    pub fn remotes(&self) -> Vec<String> {
        let mut remotes = self.remote_names();
        remotes.sort_by_key(|name| name != "origin");
        remotes
    }

    /// The branch that a clone of `remote` starts on, as in `origin/main`.
    pub fn default_branch_of(&self, remote: &str) -> Option<String> {
        let head = self.resolve(&format!("{REMOTE}{remote}/HEAD"));
        head.commit.and(head.branch).filter(|name| !name.ends_with("/HEAD"))
    }

    pub fn main_head(&self) -> Head {
        self.resolve("main-worktree/HEAD")
    }

    /// The remote-tracking branch that `branch` is set to follow, whether or not that still exists.
    pub fn upstream_of(&self, branch: &str) -> Option<String> {
        let remote =
            self.setting(&format!("branch.{branch}.remote")).filter(|remote| remote != ".")?;
        let merged = self.setting(&format!("branch.{branch}.merge"))?;
        Some(format!("{remote}/{}", merged.strip_prefix(LOCAL)?))
    }

    pub fn has_tag(&self, name: &str) -> bool {
        self.resolve(&format!("refs/tags/{name}")).commit.is_some()
    }

    /// When a fetch last succeeded, in any worktree, or else when the repository was cloned.
    pub fn fetched_at(&self) -> Option<Timestamp> {
        let worktrees = self.worktrees().into_iter().map(|worktree| worktree.git_dir);
        let fetches =
            worktrees.chain([self.common_dir.clone()]).map(|folder| folder.join("FETCH_HEAD"));
        let logs = self.common_dir.join("logs").join(REMOTE);
        let clones = self.remotes().into_iter().map(|remote| logs.join(remote).join("HEAD"));
        // A fetch that fails leaves its file empty.
        let files = fetches
            .chain(clones)
            .filter_map(|file| file.metadata().ok())
            .filter(|file| file.len() > 0);
        files.filter_map(|file| file.modified().ok()?.try_into().ok()).max()
    }

    fn branches_below(&self, prefix: &str) -> Result<Tips> {
        if !self.has_ref_files() {
            let listed = self.git().run(&[
                "for-each-ref",
                "--format=%(objectname) %(refname) %(symref)",
                prefix,
            ])?;
            let branch = |line: &str| {
                let (id, name) = line.strip_suffix(' ')?.split_once(' ')?;
                Some((name.strip_prefix(prefix)?.to_owned(), Oid::from_hex(id.as_bytes())?))
            };
            return Ok(listed.lines().filter_map(branch).collect());
        }
        let refs = self.repository.refs.iter().map_err(|error| unreadable(&error))?;
        let below = prefix.try_into().map_err(|error| unreadable(&error))?;
        // Like git, this passes over a broken ref.
        let found = refs.prefixed(below).map_err(|error| unreadable(&error))?.flatten();
        let branch = |found: gix::refs::Reference| {
            let name = str::from_utf8(found.name.as_bstr()).ok()?.strip_prefix(prefix)?;
            Some((name.to_owned(), Oid(found.target.try_id()?.to_owned())))
        };
        Ok(found.filter_map(branch).collect())
    }
}
