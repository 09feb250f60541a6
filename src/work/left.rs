//! Which uncommitted work a session left: that in its worktree, or one of its saves.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::saving::is_saving_work;
use crate::branches::{Base, Line};
use crate::checkout::Head;
use crate::checkout::uncommitted::Uncommitted;
use crate::checkout::worktrees::{STAMP_LAG, Worktree};
use crate::git::Oid;
use crate::model::pattern::Pattern;
use crate::model::session::{Ending, Session, State};
use crate::model::worktree::WorktreeRef;
use crate::presence::{Save, SavedWork};
use crate::workspace::Workspace;

/// The sessions and worktrees of the repository. Each is read once, and only if it is needed.
pub struct Surroundings<'w> {
    pub ws: &'w Workspace,
    base: OnceCell<Base>,
    sessions: OnceCell<Vec<Session>>,
    worktrees: OnceCell<Vec<(Worktree, OnceCell<Uncommitted>)>>,
}

#[derive(Default)]
pub struct Left {
    /// Newest first.
    pub saves: Vec<Save>,
    /// The place in `saves` of the one that stands for the session's work.
    pub chosen: Option<usize>,
    /// Its worktree with its files there, unless the chosen save is of other work.
    pub standing: Option<(Worktree, Uncommitted)>,
    /// Its worktree, if that has other uncommitted work by now.
    pub reused: Option<Worktree>,
}

/// Uncommitted files, with where they were and on what.
pub struct Draft<'d> {
    pub worktree: Option<&'d WorktreeRef>,
    pub head: Head,
    pub files: HashSet<String>,
}

impl<'d> Draft<'d> {
    /// A save of 0.2.0 is taken to come from where its `session` was last.
    pub fn saved(work: &'d SavedWork, session: Option<&'d Session>) -> Self {
        let (worktree, branch) = match (&work.origin, session) {
            (Some(origin), _) => (Some(&origin.worktree), origin.branch.clone()),
            (None, Some(session)) => (Some(&session.worktree), session.branch.clone()),
            (None, None) => (None, None),
        };
        let files = work.files.iter().cloned().collect();
        Self { worktree, head: Head { branch, commit: work.head }, files }
    }

    /// Whether this is the same work as `earlier`, further on. It is not if files went without a commit.
    fn continues(&self, earlier: &Self) -> bool {
        let places = self.worktree.zip(earlier.worktree);
        places.is_some_and(|(one, other)| one.is(other))
            && self.head.branch == earlier.head.branch
            && (self.head.commit != earlier.head.commit || self.files.is_superset(&earlier.files))
    }
}

impl<'w> Surroundings<'w> {
    pub fn new(ws: &'w Workspace) -> Self {
        Self { ws, base: OnceCell::new(), sessions: OnceCell::new(), worktrees: OnceCell::new() }
    }

    pub fn sessions(&self) -> &[Session] {
        self.sessions.get_or_init(|| self.ws.presence.sessions())
    }

    /// Spares asking git again for what the caller knows of `worktree`.
    pub fn note(&self, worktree: &Worktree, uncommitted: &Uncommitted) {
        if let Some((_, cell)) = self.worktrees().iter().find(|(one, _)| one.id == worktree.id) {
            cell.get_or_init(|| uncommitted.clone());
        }
    }

    pub fn base(&self) -> &Base {
        self.base.get_or_init(|| self.ws.or_warn(self.ws.branches().base(None)))
    }

    /// Whether the base has taken in the session's branch since it began its task.
    pub fn is_merged(&self, session: &Session) -> bool {
        let branches = self.ws.branches();
        let commit = |hex: &Option<String>| self.ws.checkout.commit(hex.as_ref()?);
        let line = session.branch.as_ref().and_then(|name| branches.line_named(self.base(), name));
        let line = line.unwrap_or_else(|| Line { head: commit(&session.head), ..Line::default() });
        let standing =
            line.head.map(|head| self.ws.or_warn(branches.standing(self.base(), &line, head)));
        let Some(merged) = standing.and_then(|standing| standing.merged()) else { return false };
        commit(&session.base_at_start)
            .is_none_or(|start| !self.ws.or_warn(branches.contains(start, merged.commit)))
    }

    pub fn left_by(&self, id: &str, session: Option<&Session>) -> Left {
        let saves = self.ws.presence.saves(id).into_iter();
        let saves: Vec<_> = saves.filter_map(|save| self.ws.or_warn(save.map(Some))).collect();
        let mut left = Left { chosen: chosen(&saves, session), saves, ..Left::default() };
        let Some(session) = session else { return left };
        // Its last hook found nothing to save, which spares asking git.
        let was_closed = session.progress.ending() == Some(Ending::ClosedByClient);
        if left.saves.is_empty() && was_closed && is_saving_work(self.ws) {
            return left;
        }
        let Some((worktree, uncommitted)) = self.worktree(&session.worktree) else { return left };
        let all = uncommitted.get_or_init(|| self.ws.or_warn(worktree.uncommitted()));
        let own = self.part_of(session, worktree, all.clone());
        let files = own.changed().into_keys().collect();
        let draft = Draft { worktree: Some(&session.worktree), head: worktree.head.clone(), files };
        let saved = left.chosen.map(|place| Draft::saved(&left.saves[place].work, Some(session)));
        if saved.is_none_or(|saved| draft.continues(&saved)) {
            left.standing = Some((worktree.clone(), own));
        } else if !all.is_empty() {
            left.reused = Some(worktree.clone());
        }
        left
    }

    /// Where the branch of `saved` work is now, if it has moved since. With no branch, its worktree's HEAD counts.
    pub fn tip_since(&self, saved: &Draft<'_>) -> Option<Oid> {
        let tip = match &saved.head.branch {
            Some(branch) => self.ws.checkout.tip_of(branch),
            None => self.worktree(saved.worktree?)?.0.head.commit,
        };
        tip.filter(|tip| Some(*tip) != saved.head.commit)
    }

    /// A file that has changed since another session came to work there is that one's, unless `session` claimed it.
    fn part_of(
        &self,
        session: &Session,
        worktree: &Worktree,
        mut uncommitted: Uncommitted,
    ) -> Uncommitted {
        let is_successor = |other: &&Session| {
            other.id != session.id
                && other.worktree.is(&session.worktree)
                && *other.progress.state() != State::Idle
        };
        let arrivals =
            self.sessions().iter().filter(is_successor).filter_map(|other| other.arrived_at);
        if let Some(arrival) = arrivals.filter(|arrival| *arrival > session.touched_at).min() {
            let is_claimed = self.ws.touching(session.claims.iter().map(|claim| &claim.pattern));
            uncommitted.retain(|path| {
                worktree.stamp_of(path).1 < arrival.as_microsecond()
                    || is_claimed(&Pattern::file(path))
            });
        }
        // One that has finished answers only for what changed while it was there.
        if *session.progress.state() == State::Done {
            let stay = session.arrived_at.unwrap_or_default().as_microsecond() - STAMP_LAG
                ..=session.touched_at.as_microsecond();
            uncommitted.retain(|path| stay.contains(&worktree.stamp_of(path).1));
        }
        uncommitted
    }

    fn worktree(&self, wanted: &WorktreeRef) -> Option<&(Worktree, OnceCell<Uncommitted>)> {
        self.worktrees().iter().find(|(one, _)| one.exists() && one.is(wanted, &self.ws.worktree))
    }

    fn worktrees(&self) -> &[(Worktree, OnceCell<Uncommitted>)] {
        let unread = |worktree| (worktree, OnceCell::new());
        self.worktrees
            .get_or_init(|| self.ws.checkout.worktrees().into_iter().map(unread).collect())
    }
}

/// Picks the save that the session handed off, or a later one of the same work. What it saved
/// elsewhere afterwards is other work.
fn chosen(saves: &[Save], session: Option<&Session>) -> Option<usize> {
    let task = session.and_then(|session| session.progress.task());
    let is_handed_off = |save: &Save| {
        let origin = save.work.origin.as_ref();
        origin.is_some_and(|origin| {
            origin.is_handoff && (task.is_none() || origin.task.as_ref() == task)
        })
    };
    let anchor = saves.iter().position(is_handed_off).unwrap_or(0);
    let handed_off = Draft::saved(&saves.get(anchor)?.work, session);
    let continues = |save: &Save| Draft::saved(&save.work, session).continues(&handed_off);
    saves[..anchor].iter().position(continues).or(Some(anchor))
}
