//! Which uncommitted work a session left: that in its worktree, or one of its saves.

use std::collections::HashSet;

use crate::api::Api;
use crate::checkout::worktrees::Tree;
use crate::model::collision::Changed;
use crate::model::session::Session;
use crate::model::worktree::Worktree;
use crate::presence::SavedWork;

/// Uncommitted files, with where they were and on what.
pub(super) struct Stand<'s> {
    pub worktree: Option<&'s Worktree>,
    pub branch: Option<&'s String>,
    pub head: Option<&'s String>,
    pub files: Vec<&'s String>,
}

impl<'s> Stand<'s> {
    /// A save of 0.2.0 is taken to come from where its `session` was last.
    pub fn saved(work: &'s SavedWork, session: Option<&'s Session>) -> Self {
        let (worktree, branch) = match (&work.origin, session) {
            (Some(origin), _) => (Some(&origin.worktree), origin.branch.as_ref()),
            (None, Some(session)) => (Some(&session.worktree), session.branch.as_ref()),
            (None, None) => (None, None),
        };
        Self { worktree, branch, head: work.head.as_ref(), files: work.files.iter().collect() }
    }

    pub fn standing(tree: &'s Tree, files: &'s Changed, session: &'s Session) -> Self {
        Self {
            worktree: Some(&session.worktree),
            branch: tree.head.branch.as_ref(),
            head: tree.head.commit.as_ref(),
            files: files.keys().collect(),
        }
    }

    /// Whether this is the same work as `earlier`, further on. It is not if files went without a commit.
    pub fn continues(&self, earlier: &Self) -> bool {
        let is_same_place =
            self.worktree.zip(earlier.worktree).is_some_and(|(one, other)| one.is(other));
        is_same_place
            && self.branch == earlier.branch
            && (self.head != earlier.head || self.covers(earlier))
    }

    pub fn covers(&self, other: &Self) -> bool {
        let own: HashSet<_> = self.files.iter().collect();
        other.files.iter().all(|file| own.contains(file))
    }
}

/// The place in `saves`, newest first, of the one that stands for the session's work. That is what it
/// handed off, or a later save of the same work. What it saved elsewhere afterwards is other work.
pub(super) fn chosen(saves: &[&SavedWork], session: Option<&Session>) -> Option<usize> {
    let task = session.and_then(Session::task);
    let is_handed_off = |work: &&SavedWork| {
        let origin = work.origin.as_ref();
        origin.is_some_and(|origin| {
            origin.is_handoff && (task.is_none() || origin.task.as_ref() == task)
        })
    };
    let anchor = saves.iter().position(is_handed_off).unwrap_or(0);
    let handed_off = Stand::saved(saves.get(anchor)?, session);
    let later =
        saves[..anchor].iter().position(|work| Stand::saved(work, session).continues(&handed_off));
    later.or(Some(anchor))
}

impl Api {
    /// The worktree that `session` left, unless someone but the caller has worked there since.
    pub(super) fn tree_left_by<'t>(
        &self,
        session: &Session,
        trees: &'t [Tree],
        sessions: &[Session],
    ) -> Option<&'t Tree> {
        let is_successor = |other: &Session| {
            other.worktree.is(&session.worktree)
                && other.id != self.identity.id
                && other.intent_at > Some(session.last_seen)
        };
        let tree = self.tree_at(&session.worktree, trees)?;
        (!sessions.iter().any(is_successor)).then_some(tree)
    }

    /// Where the branch of `saved` work is now, if it has moved since. With no branch, its worktree's HEAD counts.
    pub(super) fn tip_since(&self, saved: &Stand<'_>, trees: &[Tree]) -> Option<String> {
        let tip = match saved.branch {
            Some(branch) => self.checkout.tip_of(branch),
            None => self.tree_at(saved.worktree?, trees)?.head.commit.clone(),
        };
        tip.filter(|tip| Some(tip) != saved.head)
    }

    pub(super) fn tree_at<'t>(&self, worktree: &Worktree, trees: &'t [Tree]) -> Option<&'t Tree> {
        trees.iter().find(|tree| tree.exists() && tree.is(worktree, &self.worktree))
    }
}
