//! The user's commits and how they are related. It is read in this process, as a board asks thousands of times.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Checkout;
use super::trees::{self, Difference, unreadable};
use crate::error::Result;
use crate::git::{Oid, TreeId};
use crate::model::collision::Changed;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Oid,
    pub tree: TreeId,
    pub parents: Vec<Oid>,
    pub time: Timestamp,
    /// A rebase leaves this as it is.
    pub authored_at: Timestamp,
    text: String,
}

/// How two commits differ from where they parted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Divergence {
    /// None if the histories are unrelated or cut off, and several after crossed merges.
    pub forks: Vec<Oid>,
    pub ours: Changed,
    pub theirs: Changed,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.text.trim_start().lines().next().unwrap_or_default()
    }

    /// The commits that it has git's own message for a revert of.
    pub fn reverted(&self) -> impl Iterator<Item = Oid> {
        let named = self.text.split("This reverts commit ").skip(1);
        named.filter_map(|rest| {
            Oid::from_hex(rest.split(|c: char| !c.is_ascii_hexdigit()).next()?.as_bytes())
        })
    }

    /// The tip of `branch`, if this has git's or a forge's own message for a merge of that.
    pub fn merged_tip_of(&self, branch: &str) -> Option<Oid> {
        let subject = self.subject();
        let is_named = subject.starts_with(&format!("Merge branch '{branch}'"))
            || (subject.starts_with("Merge pull request")
                && subject.ends_with(&format!("/{branch}")))
            || subject.starts_with(&format!("Merge remote-tracking branch 'origin/{branch}'"));
        self.parents.get(1).copied().filter(|_| is_named)
    }

    /// Whether it has git's own message for a squash that `other` was part of.
    pub fn says_it_squashes(&self, other: Oid) -> bool {
        self.text.starts_with("Squashed commit") && self.text.contains(&format!("\ncommit {other}"))
    }
}

impl Checkout {
    pub fn read_commit(&self, id: Oid) -> Result<Commit> {
        let found = self.repository.find_commit(id.0).map_err(|error| unreadable(&error))?;
        let commit = found.decode().map_err(|error| unreadable(&error))?;
        let [time, authored_at] = [commit.committer(), commit.author()].map(|signature| {
            Timestamp::from_second(signature.map_or(0, |signature| signature.seconds()))
                .unwrap_or_default()
        });
        Ok(Commit {
            id,
            tree: TreeId(Oid(commit.tree())),
            parents: commit.parents().map(Oid).collect(),
            time,
            authored_at,
            text: commit.message.to_string(),
        })
    }

    /// Returns `None` if it is larger than `most` bytes.
    pub fn read_blob(&self, id: Oid, most: u64) -> Result<Option<Vec<u8>>> {
        let size = self.repository.find_header(id.0).map_err(|error| unreadable(&error))?.size();
        let read = || self.repository.find_blob(id.0).map(|mut blob| blob.take_data());
        (size <= most).then(read).transpose().map_err(|error| unreadable(&error))
    }

    pub fn forks(&self, one: Oid, other: Oid) -> Result<Vec<Oid>> {
        let found = self.repository.merge_bases_many(one.0, &[other.0]);
        Ok(found
            .map_err(|error| unreadable(&error))?
            .into_iter()
            .map(|id| Oid(id.detach()))
            .collect())
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: Oid, commit: Oid) -> Result<bool> {
        Ok(tip == commit || self.forks(tip, commit)? == [commit])
    }

    /// The commits of `tip` that `other` lacks, from `tip` backwards.
    pub fn commits_between(&self, other: Option<Oid>, tip: Oid) -> Result<Vec<Oid>> {
        let walk = self.repository.rev_walk([tip.0]).with_hidden(other.map(|other| other.0));
        let found = walk.all().map_err(|error| unreadable(&error))?;
        found.map(|commit| Ok(Oid(commit.map_err(|error| unreadable(&error))?.id))).collect()
    }

    /// What changes from the commit `old` to the commit `new`.
    pub fn differences(&self, old: Oid, new: Oid) -> Result<Vec<Difference>> {
        trees::differences(
            &self.repository.objects,
            self.read_commit(old)?.tree,
            self.read_commit(new)?.tree,
        )
    }

    pub fn divergence(&self, ours: Oid, theirs: Oid) -> Result<Divergence> {
        let mut divergence =
            Divergence { forks: self.forks(ours, theirs)?, ..Divergence::default() };
        for fork in &divergence.forks {
            divergence.ours.extend(trees::changed(&self.differences(*fork, ours)?));
            divergence.theirs.extend(trees::changed(&self.differences(*fork, theirs)?));
        }
        Ok(divergence)
    }

    /// Changes whenever a shallow clone's history does.
    pub fn depth_mark(&self) -> Option<std::time::SystemTime> {
        self.common_dir.join("shallow").metadata().and_then(|file| file.modified()).ok()
    }
}
