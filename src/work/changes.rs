//! Bringing a session's uncommitted work into another worktree.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;

use super::left::{Draft, Left, Surroundings};
use super::saving::{FILES_SHOWN, pack_work, warn_of_skipped};
use crate::bounds;
use crate::branches::Span;
use crate::checkout::Head;
use crate::checkout::delivery::Delivery;
use crate::checkout::replace::Replacement;
use crate::checkout::scratch::Scratch;
use crate::checkout::work_pack::WorkPack;
use crate::error::{Code, Error, Result, advice, option_with};
use crate::git::Oid;
use crate::git::signals::Deferred;
use crate::journals::Peer;
use crate::model::text::{abbreviate, age, counted};
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};
use crate::presence::{Save, SavedWork};
use crate::workspace::Workspace;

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

/// Merges the uncommitted work of `peer`, or else the save `asked`, with this worktree's files, and changes none.
pub fn prepare_changes(
    ws: &Workspace,
    peer: &Peer,
    asked: Option<usize>,
    is_dry_run: bool,
) -> Result<Prepared> {
    let no_worktree = || Error::new(Code::BadDirectory, "this is no worktree", "run it in one");
    let own = ws.checkout.own_worktree().ok_or_else(no_worktree)?;
    let replace = || ws.checkout.replacement(&own, &peer.name, &ws.local_dir(), ws.store.disk());
    let replacement = (!is_dry_run).then(replace).transpose()?;
    let around = Surroundings::new(ws);
    let left = around.left_by(&peer.id, peer.session.as_ref());
    let their_head = left.standing.as_ref().and_then(|(worktree, _)| worktree.head.commit);
    let found = find_work(ws, peer, left, asked)?;
    let commits = commits_lacking(ws, peer, their_head, found.as_ref().map(|found| &found.work));
    let Some(Found { work, pack, number }) = found else {
        let brought = Brought { commits, ..Brought::default() };
        return Ok(Prepared { delivery: None, replacement, brought });
    };
    warn_of_skipped(ws, &work);
    let tip = number.and_then(|_| around.tip_since(&Draft::saved(&work, peer.session.as_ref())));
    if tip.is_some() {
        ws.warn(format!(
            "this work was saved {}, and their branch has moved on since; they may have dropped or redone it",
            age(ws.now(), work.saved_at)
        ));
    }

    let scratch = ws.checkout.scratch(&own)?;
    let packed = WorkPack { manifest: work.manifest, pack };
    let delivery = scratch.merge_work(&packed, tip.filter(|_| asked.is_none()))?;
    refuse_if_blocked(&delivery, &commits)?;
    warn_of_left_out(ws, &delivery.left_out, number);
    let diff = is_dry_run.then(|| scratch.diff(&delivery)).transpose()?;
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

/// Their worktree is fresher than a save, as long as it still has the saved work.
fn find_work(
    ws: &Workspace,
    peer: &Peer,
    left: Left,
    asked: Option<usize>,
) -> Result<Option<Found>> {
    let Left { mut saves, chosen, standing, reused } = left;
    if let Some(number) = asked.filter(|number| !(1..=saves.len()).contains(number)) {
        let has = counted(saves.len(), "save");
        let message = format!("there is no save {number}; {} has {has}", peer.name);
        return Err(Error::new(Code::BadInput, message, "count from 1, which is the newest"));
    }
    let standing = standing.filter(|(_, uncommitted)| asked.is_none() && !uncommitted.is_empty());
    if let Some((worktree, uncommitted)) = standing {
        let uncommitted = uncommitted.within(Limits::SAVING, &HashSet::new());
        let fingerprint = worktree.fingerprint(&uncommitted);
        hint_at_other_saves(ws, &saves, |work| {
            work.origin.as_ref().is_some_and(|origin| origin.fingerprint == fingerprint)
        });
        if worktree.is_own {
            return Ok(None);
        }
        let (work, pack) = pack_work(ws, &worktree, &uncommitted)?;
        return Ok(Some(Found { work, pack, number: None }));
    }
    let Some(place) = asked.map(|number| number - 1).or(chosen) else {
        ws.warn(format!(
            "no uncommitted work of {} is saved, or in a worktree that they were the last to use",
            peer.name
        ));
        return Ok(None);
    };
    if let Some(worktree) = reused.filter(|worktree| asked.is_none() && !worktree.is_own) {
        let root = worktree.root.display();
        ws.warn(format!(
            "this is the work as it was saved; {root} has other uncommitted changes now"
        ));
    }
    let work = saves[place].work.clone();
    hint_at_other_saves(ws, &saves, |other| {
        other.files.iter().all(|file| work.files.contains(file))
    });
    Ok(Some(Found { work, pack: saves.swap_remove(place).into_pack()?, number: Some(place + 1) }))
}

fn hint_at_other_saves(ws: &Workspace, saves: &[Save], is_brought: impl Fn(&SavedWork) -> bool) {
    let numbered = (1..).zip(saves.iter().map(|save| &save.work));
    let others = numbered.filter(|(_, work)| !work.files.is_empty() && !is_brought(work));
    for (number, work) in others.take(MOST_OTHER_SAVES_NAMED) {
        let when = age(ws.now(), work.saved_at);
        let files = abbreviate(&work.files.join(", "), 200);
        ws.hint(advice![
            format!("other work of theirs was saved {when} ({files}); bring it with "),
            option_with("saved", number)
        ]);
    }
}

fn warn_of_left_out(ws: &Workspace, left_out: &[LeftOut], save: Option<usize>) {
    if left_out.is_empty() {
        return;
    }
    let count = counted(left_out.len(), "file");
    ws.warn(format!("left out {count}: {}", LeftOut::described(left_out, Limits::SAVING)));
    if let Some(number) =
        save.filter(|_| left_out.iter().any(|file| file.cause == Obstacle::Superseded))
    {
        ws.hint(advice!["bring the work just as it was saved with ", option_with("saved", number)]);
    }
}

/// Their commits that this branch lacks. `head` is that of their worktree, if it still has their work.
fn commits_lacking(
    ws: &Workspace,
    peer: &Peer,
    head: Option<Oid>,
    work: Option<&SavedWork>,
) -> Vec<String> {
    let session = peer.session.as_ref();
    let theirs = match work {
        Some(work) => Draft::saved(work, session).head,
        None => Head { branch: session.and_then(|session| session.branch.clone()), commit: None },
    };
    let tip = head.or_else(|| ws.checkout.tip_of(theirs.branch.as_ref()?)).or(theirs.commit);
    let arrival_here = |(head, tip): (Oid, Oid)| {
        let start = *ws.or_warn(ws.branches().forks(head, tip)).first()?;
        ws.or_warn(ws.branches().arrival(Span { start, tip }, &[], head))
    };
    if ws.checkout.head().commit.zip(tip).and_then(arrival_here).is_some() {
        return Vec::new();
    }
    let listed = tip.and_then(|tip| ws.checkout.commits_beyond(ws.checkout.head().commit, tip));
    // Once git has pruned them, only their names are left.
    let is_pruned =
        |line: &&String| line.split(' ').next().and_then(|id| ws.checkout.commit(id)).is_none();
    let pruned = || work.iter().flat_map(|work| &work.commits).filter(is_pruned).cloned().collect();
    let short = |line: String| match line.split_once(' ') {
        Some((id, subject)) => format!("{id:.10} {}", abbreviate(subject, 100)),
        None => line,
    };
    listed.unwrap_or_else(pruned).into_iter().map(short).collect()
}

fn refuse_if_blocked(delivery: &Delivery, commits: &[String]) -> Result<()> {
    let conflicts = delivery
        .conflicts
        .iter()
        .map(|conflict| format!("\n  {}: {}", conflict.path, conflict.cause()));
    let ignored = delivery
        .in_the_way
        .iter()
        .map(|path| format!("\n  {path}: a file that git does not watch is in its way"));
    let problems: String = conflicts.chain(ignored).take(FILES_SHOWN).collect();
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
