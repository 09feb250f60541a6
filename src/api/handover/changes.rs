//! Bringing a session's uncommitted work into another worktree.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;

use super::left::{self, Stand};
use super::{FILES_SHOWN, TakeoverRequest};
use crate::api::journal::Peer;
use crate::api::{Api, bounds};
use crate::checkout::delivery::Delivery;
use crate::checkout::parcel::Parcel;
use crate::checkout::replace::Replacement;
use crate::checkout::scratch::Scratch;
use crate::checkout::worktrees::Tree;
use crate::error::{Code, Error, Result, advice, option_with};
use crate::git::signals::Deferred;
use crate::model::text::{abbreviate, age, counted};
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};
use crate::presence::{Save, SavedWork};

const MOST_OTHER_SAVES_NAMED: usize = 3;

#[derive(Debug, Default, Serialize)]
pub struct Brought {
    /// The files that changed here, or in a dry run would.
    pub files: Vec<String>,
    pub files_total: usize,
    /// Their commits that this branch lacks, newest first.
    pub commits: Vec<String>,
    pub diff: Option<String>,
    /// Null if the work came from their worktree.
    pub saved_at: Option<Timestamp>,
    /// Their branch has other commits now than when the work was saved.
    pub branch_moved: bool,
    /// The first of their files that did not come.
    pub left_out: Vec<LeftOut>,
}

/// Work that merges, and has not been applied yet.
pub struct Prepared {
    delivery: Option<(Scratch, Delivery)>,
    /// A dry run has none.
    replacement: Option<Replacement>,
    pub brought: Brought,
}

/// The work that is to be brought.
struct Found {
    work: SavedWork,
    pack: Vec<u8>,
    /// Which save it is, from 1 for the newest.
    number: Option<usize>,
}

impl Prepared {
    /// Changes the files if `hand_over` succeeds. A signal ends the process before both, or after both.
    pub fn apply(&mut self, hand_over: impl FnOnce() -> Result<()>) -> Result<()> {
        let signals = Deferred::start();
        let (Some((scratch, delivery)), Some(mut replacement)) =
            (self.delivery.take(), self.replacement.take())
        else {
            return hand_over();
        };
        scratch.stage(&delivery, &mut replacement)?;
        replacement.seal()?;
        if signals.is_pending() {
            return Err(Error::new(
                Code::Io,
                "interrupted, and nothing was done",
                "run the command again",
            ));
        }
        hand_over()?;
        replacement.commit().map_err(|error| Error {
            message: format!(
                "the task is yours, but their changes are not here: {}",
                error.message
            ),
            ..error
        })
    }
}

impl Api {
    /// Merges the uncommitted work of `peer` with this worktree's files, and changes none.
    pub(super) fn prepare_changes(
        &self,
        peer: &Peer,
        request: &TakeoverRequest,
    ) -> Result<Prepared> {
        let trees = self.checkout.trees();
        let own = trees.iter().find(|tree| tree.is_own).ok_or_else(|| {
            Error::new(Code::BadDirectory, "this is no worktree", "run it in one")
        })?;
        let replace =
            || self.checkout.replacement(own, &peer.name, &self.local_dir(), self.store.disk());
        let replacement = (!request.dry_run).then(replace).transpose()?;

        let session = peer.session.as_ref();
        let theirs = session
            .and_then(|session| self.tree_left_by(session, &trees, &self.presence.sessions()));
        let found = self.find_work(peer, theirs, request.saved)?;
        let commits = self.commits_lacking(peer, theirs, found.as_ref().map(|found| &found.work));
        let Some(Found { work, pack, number }) = found else {
            if theirs.is_none_or(|tree| !tree.is_own) {
                self.warn(format!("no uncommitted work of {} is saved, or in a worktree that they were the last to use", peer.name));
            }
            let brought = Brought { commits, ..Brought::default() };
            return Ok(Prepared { delivery: None, replacement, brought });
        };
        self.warn_of_skipped(&work);

        let tip = number.and_then(|_| self.tip_since(&Stand::saved(&work, session), &trees));
        if tip.is_some() {
            self.warn(format!(
                "this work was saved {}, and their branch has moved on since; they may have dropped or redone it",
                age(self.now(), work.saved_at)
            ));
        }
        let scratch = self.checkout.scratch(own)?;
        let parcel = Parcel { manifest: work.manifest, pack };
        let delivery =
            scratch.unwrap(&parcel, tip.as_deref().filter(|_| request.saved.is_none()))?;
        refuse_if_blocked(&delivery, &commits)?;
        self.warn_of_left_out(&delivery.left_out, number);

        let diff = request.dry_run.then(|| scratch.diff(&delivery)).transpose()?;
        let left_out = delivery.left_out.iter().chain(&work.left_out);
        let brought = Brought {
            files: delivery.files().take(FILES_SHOWN).collect(),
            files_total: delivery.files().len(),
            commits,
            diff: diff.map(|diff| bounds::DOCUMENT.excerpt(&diff, "the diff is longer")),
            saved_at: number.map(|_| work.saved_at),
            branch_moved: tip.is_some(),
            left_out: left_out.take(FILES_SHOWN).cloned().collect(),
        };
        let delivery = (brought.files_total > 0).then_some((scratch, delivery));
        Ok(Prepared { delivery, replacement, brought })
    }

    /// The worktree `theirs` is fresher than a save, as long as it still has the saved work.
    fn find_work(
        &self,
        peer: &Peer,
        theirs: Option<&Tree>,
        asked: Option<usize>,
    ) -> Result<Option<Found>> {
        let mut saves: Vec<Save> = Vec::new();
        for save in self.presence.saves(&peer.id) {
            saves.extend(self.or_warn(save.map(Some)));
        }
        let session = peer.session.as_ref();
        let works: Vec<_> = saves.iter().map(|save| &save.work).collect();
        let chosen = match asked {
            None => left::chosen(&works, session),
            Some(number) if (1..=saves.len()).contains(&number) => Some(number - 1),
            Some(number) => {
                let message = format!(
                    "there is no save {number}; {} has {}",
                    peer.name,
                    counted(saves.len(), "save")
                );
                return Err(Error::new(
                    Code::BadInput,
                    message,
                    "count from 1, which is the newest",
                ));
            }
        };
        let saved = chosen.map(|place| Stand::saved(works[place], session));

        if let (Some(tree), Some(session), None) =
            (theirs.filter(|tree| !tree.is_own), session, asked)
        {
            let dirt = tree.dirt()?;
            let files = dirt.changed();
            let standing = Stand::standing(tree, &files, session);
            if !dirt.is_empty() && saved.as_ref().is_none_or(|saved| standing.continues(saved)) {
                self.hint_at_other_saves(&works, &standing);
                let (work, pack) =
                    self.wrap(tree, &dirt.within(Limits::SAVING, &HashSet::new()))?;
                return Ok(Some(Found { work, pack, number: None }));
            }
            if !dirt.is_empty() {
                let root = tree.root.display();
                self.warn(format!(
                    "this is the work as it was saved; {root} has other uncommitted changes now"
                ));
            }
        }
        let (Some(place), Some(saved)) = (chosen, saved) else { return Ok(None) };
        self.hint_at_other_saves(&works, &saved);
        let save = saves.swap_remove(place);
        Ok(Some(Found {
            work: save.work.clone(),
            pack: save.into_pack()?,
            number: Some(place + 1),
        }))
    }

    fn hint_at_other_saves(&self, saves: &[&SavedWork], brought: &Stand<'_>) {
        let others =
            (1..).zip(saves).filter(|(_, work)| !brought.covers(&Stand::saved(work, None)));
        for (number, work) in others.take(MOST_OTHER_SAVES_NAMED) {
            let files = abbreviate(&work.files.join(", "), 200);
            self.hint(advice![
                format!(
                    "other work of theirs was saved {} ({files}); bring it with ",
                    age(self.now(), work.saved_at)
                ),
                option_with("saved", number)
            ]);
        }
    }

    fn warn_of_left_out(&self, left_out: &[LeftOut], save: Option<usize>) {
        if left_out.is_empty() {
            return;
        }
        let count = counted(left_out.len(), "file");
        self.warn(format!("left out {count}: {}", LeftOut::described(left_out, Limits::SAVING)));
        if let Some(number) =
            save.filter(|_| left_out.iter().any(|file| file.cause == Obstacle::Superseded))
        {
            self.hint(advice![
                "bring the work just as it was saved with ",
                option_with("saved", number)
            ]);
        }
    }

    fn commits_lacking(
        &self,
        peer: &Peer,
        tree: Option<&Tree>,
        work: Option<&SavedWork>,
    ) -> Vec<String> {
        let branch = peer
            .session
            .as_ref()
            .and_then(|session| Some(format!("refs/heads/{}", session.branch.as_ref()?)));
        let origin = work.and_then(|work| work.origin.as_ref());
        let tips = [
            origin.and_then(|origin| self.checkout.tip_of(origin.branch.as_ref()?)),
            origin.and(work).and_then(|work| work.head.clone()),
            tree.and_then(|tree| tree.head.commit.clone()),
            work.and_then(|work| work.head.clone()),
            branch,
        ];
        let mut listed = tips.into_iter().flatten().filter_map(|tip| {
            self.checkout.commits_beyond(self.checkout.head().commit.as_deref(), &tip)
        });
        // Once git has pruned them, only their names are left.
        let pruned = || {
            let saved = work.iter().flat_map(|work| &work.commits);
            saved
                .filter(|line| {
                    self.checkout.commit(line.split(' ').next().unwrap_or_default()).is_none()
                })
                .cloned()
                .collect()
        };
        let short = |line: String| {
            line.split_once(' ').map_or(line.clone(), |(id, subject)| {
                format!("{id:.10} {}", abbreviate(subject, 100))
            })
        };
        listed.next().unwrap_or_else(pruned).into_iter().map(short).collect()
    }
}

fn refuse_if_blocked(delivery: &Delivery, commits: &[String]) -> Result<()> {
    let clashes =
        delivery.clashes.iter().map(|clash| format!("\n  {}: {}", clash.path, clash.cause()));
    let ignored = delivery
        .in_the_way
        .iter()
        .map(|path| format!("\n  {path}: a file that git does not watch is in its way"));
    let problems: String = clashes.chain(ignored).take(FILES_SHOWN).collect();
    if problems.is_empty() {
        return Ok(());
    }
    let hint = match commits.first() {
        Some(newest) => format!(
            "their work rests on {} that this branch lacks, up to {newest}; merge that first, or take over without the changes",
            counted(commits.len(), "commit")
        ),
        None => "move your own changes to those files aside, or take over without the changes"
            .to_owned(),
    };
    Err(Error::new(
        Code::MergeConflict,
        format!("their changes do not merge with this worktree, and nothing was done:{problems}"),
        hint,
    ))
}
