//! Whether others have changed some paths. This merges nothing, and is quick enough for every `check`.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::Side;
use super::party::is_on;
use crate::api::Api;
use crate::api::activity::ActivityView;
use crate::checkout::worktrees::Tree;
use crate::error::{Result, advice, command};
use crate::git::Oid;
use crate::model::activity::Kind;
use crate::model::pattern::Pattern;
use crate::model::session::Moment;

const MOST_SHOWN: usize = 5;

/// Changes of another worktree, or of the base, that this one lacks.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Unmerged {
    #[serde(flatten)]
    pub side: Side,
    pub files: Vec<String>,
    pub files_total: usize,
    /// Whether any of them is not committed yet.
    pub uncommitted: bool,
}

impl Api {
    pub(in crate::api) fn unmerged_elsewhere(&self, paths: &[Pattern]) -> Vec<Unmerged> {
        let mut found = self.or_warn(self.look_elsewhere(paths));
        if found.len() > MOST_SHOWN {
            self.hint(format!(
                "{} more worktrees have changed these paths",
                found.split_off(MOST_SHOWN).len()
            ));
        }
        if !found.is_empty() {
            self.hint(advice![
                command("collisions", "collisions"),
                " tells whether those changes would merge with yours"
            ]);
        }
        found
    }

    pub(in crate::api) fn look_elsewhere(&self, paths: &[Pattern]) -> Result<Vec<Unmerged>> {
        let (trees, base) = (self.checkout.trees(), self.checkout.base(None)?);
        let Some((own, head)) = trees
            .iter()
            .find(|tree| tree.is_own)
            .and_then(|tree| Some((tree, tree.head.commit.as_deref()?)))
        else {
            return Ok(Vec::new());
        };
        let (is_wanted, blobs) = (self.touching(paths), RefCell::new(HashMap::new()));
        let blob = |commit: Oid, path: &str| {
            *blobs
                .borrow_mut()
                .entry((commit, path.to_owned()))
                .or_insert_with(|| self.checkout.blob_in(commit, path).map(Oid))
        };
        // After a squash or a cherry-pick, a file's changes are here though their commits are not.
        let differs = |tip: &str, other: &str, path: &str| {
            let [theirs, ours] =
                [tip, other].map(|commit| blob(Oid::from_hex(commit.as_bytes())?, path));
            theirs != ours
        };
        let committed = |id: &str, tip: &str| -> Result<BTreeMap<String, bool>> {
            let changed = self.divergence([&own.id, id], [head, tip])?.theirs.into_keys();
            Ok(changed
                .filter(|path| is_wanted(&Pattern::file(path)) && differs(tip, head, path))
                .map(|path| (path, false))
                .collect())
        };
        let mut changes: Vec<(Option<String>, Option<&Tree>, _)> = Vec::new();
        let mut in_base =
            base.commit.as_ref().map(|tip| committed("base", tip)).transpose()?.unwrap_or_default();
        for tree in trees.iter().filter(|tree| !tree.is_own) {
            let Some(tip) = tree.head.commit.as_deref() else { continue };
            let mut files = committed(&tree.id, tip)?;
            if is_on(tree, &base) {
                in_base.clear();
            } else if let Some(base) = base.commit.as_deref().filter(|_| !files.is_empty()) {
                let their_own = self.divergence([&tree.id, "base"], [tip, base])?.ours;
                files.retain(|path, _| their_own.contains_key(path) && differs(tip, base, path));
            }
            if tree.exists() {
                let dirty =
                    self.or_warn(self.checkout.dirt_in(tree, paths, blob)).changed().into_keys();
                files.extend(
                    dirty.filter(|path| is_wanted(&Pattern::file(path))).map(|path| (path, true)),
                );
            }
            changes.push((tree.head.branch.clone(), Some(tree), files));
        }
        changes.push((base.branch.clone(), None, in_base));
        changes.retain(|(.., files)| !files.is_empty());
        let sessions = if changes.is_empty() { Vec::new() } else { self.presence.sessions() };
        let unmerged = |(branch, tree, files): (_, _, BTreeMap<String, bool>)| Unmerged {
            side: self.side(branch, tree, &sessions),
            uncommitted: files.values().any(|is_dirty| *is_dirty),
            files_total: files.len(),
            files: files.into_keys().take(MOST_SHOWN).collect(),
        };
        Ok(changes.into_iter().map(unmerged).collect())
    }

    /// The last edit to `paths` by each other live session in this worktree.
    pub(in crate::api) fn edits_by_peers(
        &self,
        paths: &[Pattern],
        moment: Moment,
    ) -> Vec<ActivityView> {
        let (is_wanted, mut edits) = (self.touching(paths), Vec::<ActivityView>::new());
        for event in self.presence.edits().take_while(|event| moment.is_recent(event.time)) {
            let is_new = event.kind == Kind::Edit
                && event.session != self.identity.id
                && edits.iter().all(|known| known.by != event.by);
            let is_live =
                || self.presence.session(&event.session).is_some_and(|peer| peer.is_live(moment));
            if is_new
                && event.worktree == self.worktree.path
                && event.path.as_ref().is_some_and(&is_wanted)
                && is_live()
            {
                edits.push(event.into());
            }
        }
        edits.truncate(MOST_SHOWN);
        edits
    }
}
