//! Comparing two parties.

use std::collections::HashMap;

use super::party::Party;
use crate::api::Api;
use crate::checkout::scratch::Scratch;
use crate::error::{Code, Error, Result};
use crate::model::collision::{Change, Changed, Clash, may_conflict};
use crate::model::uncommitted::{LeftOut, Limits};

#[derive(Default)]
pub struct Outcome {
    pub clashes: Vec<Clash>,
    /// Files that both changed, and that merge.
    pub shared: Vec<String>,
    /// How many conflicts are between the other's work and what the base has gained.
    pub not_ours: usize,
}

/// Takes each snapshot at most once, and none unless a merge needs it.
pub struct Comparer<'a> {
    api: &'a Api,
    parties: &'a [Party],
    scratch: Option<Scratch>,
    snapshots: HashMap<String, String>,
    fingerprints: HashMap<String, String>,
    /// The changed files that git could not read for a snapshot.
    refused: Vec<LeftOut>,
}

impl<'a> Comparer<'a> {
    pub fn new(api: &'a Api, parties: &'a [Party]) -> Self {
        Self {
            api,
            parties,
            scratch: None,
            snapshots: HashMap::new(),
            fingerprints: HashMap::new(),
            refused: Vec::new(),
        }
    }

    pub fn compare(&mut self, ours: &Party, theirs: &Party) -> Result<Outcome> {
        let parted = self.api.divergence([ours.id(), theirs.id()], [&ours.head, &theirs.head])?;
        if parted.forks.is_empty() {
            return Err(Error::new(
                Code::BadBase,
                "they have no commit in common, as the history is unrelated or shallow",
                "",
            ));
        }
        let with_dirt = |mut changed: Changed, party: &Party| {
            for (path, change) in &party.dirt.changed() {
                // A file that was added and then changed is still new.
                changed
                    .entry(path.clone())
                    .and_modify(|known| {
                        if *change == Change::Deleted {
                            *known = *change
                        }
                    })
                    .or_insert(*change);
            }
            changed
        };
        let (our_side, their_side) =
            (with_dirt(parted.ours, ours), with_dirt(parted.theirs, theirs));
        refuse_if_unread(&ours.dirt.left_out, &their_side)?;
        refuse_if_unread(&theirs.dirt.left_out, &our_side)?;
        // What the base gained is the base's to answer for, and not each worktree's that has it.
        let has_no_work = |party: &Party| party.fork.is_some() && party.own.is_empty();
        if has_no_work(theirs) || (parted.forks.len() == 1 && !may_conflict(&our_side, &their_side))
        {
            return Ok(Outcome::default());
        }
        let forks = [ours, theirs]
            .map(|party| party.fork.clone().filter(|fork| !parted.forks.contains(fork)));
        let inputs = format!("{} {} {forks:?}", self.fingerprint(ours), self.fingerprint(theirs));
        let slot = format!("clashes {} {}", ours.id(), theirs.id());
        let (clashes, inherited) = self.api.store.remembered(&slot, &inputs, || {
            let merged = self.merge(ours, theirs, &forks)?;
            let shared = our_side.iter().filter(|(path, _)| their_side.contains_key(*path));
            let shared = shared.map(|(path, change)| (path.clone(), *change)).collect();
            refuse_if_unread(&self.refused, &shared)?;
            Ok(merged)
        })?;
        let is_own =
            |party: &Party, path: &str| party.fork.is_none() || party.own.contains_key(path);
        let is_shared = |path: &&String| {
            their_side.contains_key(*path)
                && is_own(ours, path)
                && is_own(theirs, path)
                && clashes.iter().all(|clash| clash.path != **path)
                // It may be the old name of one that conflicts.
                && (clashes.is_empty() || [&our_side, &their_side].iter().all(|side| side[*path] != Change::Deleted))
        };
        Ok(Outcome {
            shared: our_side.keys().filter(is_shared).cloned().collect(),
            not_ours: inherited,
            clashes,
        })
    }

    /// The conflicts that the work of both plays a part in, and how many ours plays none in. A
    /// party plays no part in one that also arises where it left the base, its fork.
    fn merge(
        &mut self,
        ours: &Party,
        theirs: &Party,
        forks: &[Option<String>; 2],
    ) -> Result<(Vec<Clash>, usize)> {
        let (our_work, their_work) = (self.snapshot(ours)?, self.snapshot(theirs)?);
        let scratch = self.scratch()?;
        let (_, mut clashes) = scratch.merge(&our_work, &their_work, None)?;
        let mut inherited = 0;
        for (side, fork) in forks.iter().enumerate() {
            let Some(fork) = fork.as_ref().filter(|_| !clashes.is_empty()) else { continue };
            let (merged, anyway) = if side == 0 {
                scratch.merge(fork, &their_work, None)?
            } else {
                scratch.merge(&our_work, fork, None)?
            };
            // The other's work adds nothing to the base, as after it was squashed into that.
            if anyway.is_empty() && merged == scratch.tree_in(fork)? {
                return Ok((Vec::new(), inherited));
            }
            let before = clashes.len();
            clashes = clashes.into_iter().filter_map(|clash| clash.without(&anyway)).collect();
            if side == 0 {
                inherited = before - clashes.len();
            }
        }
        Ok((clashes, inherited))
    }

    fn fingerprint(&mut self, party: &Party) -> String {
        let fingerprint =
            || party.tree().map_or(party.head.clone(), |tree| tree.fingerprint(&party.dirt));
        self.fingerprints.entry(party.id().to_owned()).or_insert_with(fingerprint).clone()
    }

    /// A commit with all the party's work.
    fn snapshot(&mut self, party: &Party) -> Result<String> {
        let Some(tree) = party.tree().filter(|_| !party.dirt.is_empty()) else {
            return Ok(party.head.clone());
        };
        if let Some(known) = self.snapshots.get(party.id()) {
            return Ok(known.clone());
        }
        let scratch = self.scratch()?;
        let snapshot = scratch.snapshot(tree, &party.dirt)?;
        let commit = scratch.commit(&snapshot.tree, Some(&party.head))?;
        self.refused.extend(snapshot.refused);
        self.snapshots.insert(party.id().to_owned(), commit.clone());
        Ok(commit)
    }

    fn scratch(&mut self) -> Result<&Scratch> {
        let scratch = match (self.scratch.take(), self.parties.iter().find_map(Party::tree)) {
            (Some(scratch), _) => scratch,
            (None, Some(home)) => self.api.checkout.scratch(home)?,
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
