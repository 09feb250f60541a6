//! Finding the commit by which the base took a branch in. After a squash or a rebase, ancestry cannot tell.
//!
//! Each commit that the base has gained is asked in turn, so what became of the lines later does not
//! matter. Its lines make it a suspect, and git's merge of the branch into it decides: if that changes
//! nothing the branch is in, and if it cleanly adds something the branch is not. A conflict leaves it
//! to the lines, and then the answer is "probably".

use std::cell::LazyCell;
use std::collections::HashSet;
use std::rc::Rc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::patch::Patch;
use super::{Branches, Gain};
use crate::checkout::Commit;
use crate::checkout::trees::{Blob, Difference};
use crate::error::{Error, Result};
use crate::git::{Oid, deadline};
use crate::model::collision::MergeConflict;

/// Of the base's commits since the fork, so many of the oldest are asked.
const MOST_ASKED: usize = 3_000;
const MOST_OWN_COMMITS: usize = 100;
const LARGEST_TEXT: u64 = 4_000_000;
/// The percentage of a branch's new lines that a commit must add, and the same if the remote has
/// deleted the branch.
const LIKELY: usize = 70;
const LIKELY_IF_DELETED: usize = 55;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Merged {
    pub commit: Oid,
    pub is_certain: bool,
    pub time: Timestamp,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Fate {
    #[default]
    Open,
    Merged(Merged),
    /// It was merged, and this commit undid that.
    Reverted(Oid),
}

/// A branch, as what it would change in the base.
pub struct Sought<'s> {
    pub tip: Oid,
    pub differences: &'s [Difference],
    /// Its own, the newest first.
    pub commits: &'s [Oid],
    pub is_deleted_upstream: bool,
}

impl<'s> Sought<'s> {
    /// One that is in, and of which only a revert is sought.
    pub fn merged(tip: Oid, differences: &'s [Difference]) -> Self {
        Self { tip, differences, commits: &[], is_deleted_upstream: false }
    }
}

struct Patches {
    whole: Patch,
    /// What its last commit gave to the whole. That is missing if it came after the merge.
    last: Patch,
    /// All that its commits did, also what a later one undid.
    every: Patch,
    /// When each of its commits was written.
    times: Vec<Timestamp>,
    subjects: Vec<String>,
}

/// What the base's commits have shown of a branch so far.
#[derive(Default)]
struct Trace {
    /// Its lines in any of them.
    seen: Patch,
    /// Its lines in each of the last that were mostly made of them, as rebased commits are.
    parts: Vec<Patch>,
    /// Its lines that were taken out again after its merge.
    undone: Patch,
}

impl Patches {
    /// Whether `commit`, with the `evidence` up to it, has most likely brought the whole branch.
    fn is_likely(&self, commit: &Commit, evidence: &Patch, least: usize) -> bool {
        let Self { whole, last, times, .. } = self;
        let has_gone_on = times.iter().any(|time| *time <= commit.time)
            && times.iter().any(|time| *time > commit.time);
        let has_last = last.is_empty()
            || (last.added_share_in(evidence) >= least && last.share_in(evidence) >= 40);
        whole.is_likely(evidence, least) && has_last && !has_gone_on
    }
}

/// What merging a branch into a commit does.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Effect {
    Nothing,
    Adds,
    ConflictInLines,
    ConflictInFiles,
}

impl Trace {
    /// Takes note of a `patch` after the merge, and says whether the branch is out again by now.
    fn is_undone_by(&mut self, patch: &Patch, patches: &Patches) -> bool {
        let inverse = patch.inverse();
        if inverse.share_in(&patches.every) < 80 {
            return false;
        }
        self.undone.add(&inverse);
        patches.whole.share_in(&self.undone) >= 90
    }
}

impl Merged {
    pub fn by(commit: &Commit, is_certain: bool) -> Self {
        Self { commit: commit.id, is_certain, time: commit.time }
    }
}

impl Branches {
    /// The first-parent commits of `base` that `tip` lacks, oldest first.
    pub(super) fn gained_since(&self, tip: Oid, base: Oid) -> Result<Vec<Oid>> {
        let lacking: HashSet<_> =
            self.checkout.commits_between(Some(tip), base)?.into_iter().collect();
        let mut line = Vec::new();
        let mut next = Some(base);
        while let Some(commit) = next.filter(|commit| lacking.contains(commit)) {
            line.push(commit);
            next = self.checkout.read_commit(commit)?.parents.first().copied();
        }
        line.reverse();
        Ok(line)
    }

    /// What has become of `sought` by the end of the commits `gained`, if it had this `fate` before them.
    pub(super) fn follow(
        &self,
        sought: &Sought<'_>,
        mut fate: Fate,
        gained: &[Oid],
    ) -> Result<Fate> {
        // A file may have moved to another directory in between.
        let names: HashSet<_> = sought.differences.iter().map(|one| one.path.file_name()).collect();
        let patches = LazyCell::new(|| self.patches_of(sought));
        let mut trace = Trace::default();
        for id in gained.iter().take(MOST_ASKED) {
            deadline::check()?;
            let gain = self.gain(*id)?;
            let (commit, differences) = &*gain;
            let patch =
                self.patch(differences.iter().filter(|one| names.contains(&one.path.file_name())))?;
            if patch.is_empty() {
                continue;
            }
            let patches = patches.as_ref().map_err(Error::clone)?;
            fate = match fate {
                Fate::Merged(merged)
                    if commit.reverted().any(|undone| undone == merged.commit)
                        || trace.is_undone_by(&patch, patches) =>
                {
                    trace = Trace::default();
                    Fate::Reverted(*id)
                }
                Fate::Merged(merged) if merged.is_certain => fate,
                _ if commit.says_it_squashes(sought.tip) => {
                    // Some of it may have been left out before the commit.
                    let is_whole = self.effect(sought.tip, commit)? != Effect::Adds;
                    Fate::Merged(Merged::by(commit, is_whole))
                }
                _ => match (self.merged_by(commit, &patch, sought, patches, &mut trace)?, fate) {
                    (Some(merged), Fate::Merged(_)) if !merged.is_certain => fate,
                    (found, _) => found.map_or(fate, Fate::Merged),
                },
            };
        }
        Ok(fate)
    }

    /// Whether `commit`, which makes `patch` in the branch's files, completes the branch in the base.
    fn merged_by(
        &self,
        commit: &Commit,
        patch: &Patch,
        sought: &Sought<'_>,
        patches: &Patches,
        trace: &mut Trace,
    ) -> Result<Option<Merged>> {
        let Patches { whole, every, .. } = patches;
        let own = patch.common(whole);
        if own.is_empty() {
            return Ok(None);
        }
        trace.seen.add(&own);
        let mut evidence = patch.without(every);
        evidence.add(&own);
        trace
            .parts
            .iter()
            .rev()
            .take(sought.commits.len().saturating_sub(1))
            .for_each(|part| evidence.add(part));
        if patch.share_in(every) >= 50 {
            trace.parts.push(own);
        }
        let least = if sought.is_deleted_upstream { LIKELY_IF_DELETED } else { LIKELY };
        // A true merge says whose work it brings. That may be a rebased copy, or a rival that looks alike.
        let brought = commit.parents.get(1).map(|id| self.checkout.read_commit(*id)).transpose()?;
        let is_another_s =
            brought.is_some_and(|tip| patches.subjects.iter().all(|own| own != tip.subject()));
        let is_likely = !is_another_s && patches.is_likely(commit, &evidence, least);
        if !is_likely && whole.share_in(&trace.seen) < 50 {
            return Ok(None);
        }
        Ok(match self.effect(sought.tip, commit)? {
            Effect::Nothing => Some(Merged::by(commit, true)),
            Effect::Adds => None,
            // A file that the base has renamed looks like one that it has deleted.
            Effect::ConflictInFiles if whole.is_small() => None,
            Effect::ConflictInLines | Effect::ConflictInFiles => {
                is_likely.then(|| Merged::by(commit, false))
            }
        })
    }

    pub(super) fn gain(&self, id: Oid) -> Result<Rc<Gain>> {
        if let Some(known) = self.gains.borrow().get(&id) {
            return Ok(Rc::clone(known));
        }
        let commit = self.checkout.read_commit(id)?;
        let differences =
            commit.parents.first().map(|parent| self.checkout.differences(*parent, id));
        let gain = Rc::new((commit, differences.transpose()?.unwrap_or_default()));
        self.gains.borrow_mut().insert(id, Rc::clone(&gain));
        Ok(gain)
    }

    fn patches_of(&self, sought: &Sought<'_>) -> Result<Patches> {
        let whole = self.patch(sought.differences)?;
        let mut patches = Patches {
            every: whole.clone(),
            last: Patch::default(),
            times: Vec::new(),
            subjects: Vec::new(),
            whole,
        };
        for id in sought.commits.iter().take(MOST_OWN_COMMITS) {
            let gain = self.gain(*id)?;
            if gain.0.parents.len() == 1 {
                let patch = self.patch(&gain.1)?;
                if patches.last.is_empty() {
                    patches.last = patch.common(&patches.whole);
                }
                patches.every.add(&patch);
                patches.times.push(gain.0.authored_at);
                patches.subjects.push(gain.0.subject().to_owned());
            }
        }
        Ok(patches)
    }

    fn patch<'d>(&self, differences: impl IntoIterator<Item = &'d Difference>) -> Result<Patch> {
        let mut patch = Patch::default();
        let mut known = self.patches.borrow_mut();
        for difference in differences {
            if !known.contains_key(difference) {
                known.insert(difference.clone(), self.patch_of_file(difference)?);
            }
            patch.add(&known[difference]);
        }
        Ok(patch)
    }

    fn patch_of_file(&self, Difference { path, old, new }: &Difference) -> Result<Patch> {
        let text = |blob: Option<Blob>| match blob {
            None => Ok(Some(Vec::new())),
            Some(blob) if blob.is_submodule() => Ok(None),
            Some(blob) => self.checkout.read_blob(blob.id, LARGEST_TEXT),
        };
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let texts = text(*old)?
            .zip(text(*new)?)
            .filter(|(old, new)| !old.contains(&0) && !new.contains(&0));
        let lines = texts
            .map(|(old, new)| Patch::of_text(name, &old, &new))
            .filter(|patch| !patch.is_empty());
        Ok(lines.unwrap_or_else(|| Patch::of_whole(name, *old, *new)))
    }

    fn effect(&self, tip: Oid, commit: &Commit) -> Result<Effect> {
        self.standings.get_or(&self.key(format_args!("effect {tip} {}", commit.id)), || {
            let merge = self.scratch()?.merge([commit.id, tip], &[])?;
            Ok(match &merge.conflicts[..] {
                [] if merge.tree == commit.tree => Effect::Nothing,
                [] => Effect::Adds,
                conflicts if conflicts.iter().all(MergeConflict::has_both_sides) => {
                    Effect::ConflictInLines
                }
                _ => Effect::ConflictInFiles,
            })
        })
    }
}
