//! Finding the code that a mark stands for.

use jiff::Timestamp;

use crate::branches::{Base, Span};
use crate::checkout::worktrees::{STAMP_LAG, Worktree};
use crate::error::Result;
use crate::git::Oid;
use crate::markdown::plan::Mark;
use crate::model::pattern::Pattern;
use crate::model::session::Session;
use crate::stories;
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq)]
pub enum Code {
    None,
    Uncommitted,
    /// The mark names commits that this clone does not have.
    Absent,
    Committed(Span),
}

/// A mark, with what this clone knows of its taker.
pub struct Trail<'t> {
    pub ws: &'t Workspace,
    pub base: &'t Base,
    pub mark: &'t Mark,
    /// While it has the item.
    pub taker: Option<&'t Session>,
    pub is_here: bool,
}

impl Trail<'_> {
    /// A taker often makes its branch only after it has the item.
    pub fn branch(&self) -> Option<&String> {
        let has_left_base =
            self.mark.branch.is_none() || self.base.is_named(self.mark.branch.as_ref());
        let own = self.taker.and_then(|taker| taker.branch.as_ref());
        own.filter(|_| has_left_base).or(self.mark.branch.as_ref())
    }

    pub fn start(&self) -> Option<Oid> {
        self.commit(&self.mark.start)
    }

    fn commit(&self, hex: &Option<String>) -> Option<Oid> {
        self.ws.checkout.commit_starting(hex.as_ref()?)
    }

    /// Where its branch is, or was last seen, and then where it has been.
    pub fn places(&self) -> Result<Vec<Oid>> {
        let taker = self.taker.filter(|taker| taker.branch.as_ref() == self.branch());
        let story = taker.and_then(|taker| stories::story_of(self.ws, taker));
        let committed = story.and_then(|story| Some(story.commits().next_back()?.commit.clone()));
        let seen = [committed, taker.and_then(|taker| taker.head.clone())];
        let seen: Vec<_> = seen.iter().filter_map(|hex| self.commit(hex)).collect();
        let Some(branch) = self.branch() else {
            return Ok(self
                .worktree()
                .and_then(|detached| detached.head.commit)
                .into_iter()
                .chain(seen)
                .collect());
        };
        // A branch here may have the same name as one elsewhere, and be other work.
        let remotes = self.ws.checkout.remotes().into_iter().filter(|_| !self.is_here);
        let mut pushed = remotes.map(|remote| format!("{remote}/{branch}"));
        let pushed = pushed.find(|name| self.ws.checkout.remote_tip_of(name).is_some());
        self.ws.branches().places_of(
            self.base,
            pushed.as_ref().unwrap_or(branch),
            self.start(),
            &seen,
        )
    }

    /// The work since `since`, if a commit was made for it.
    pub fn commits_after(&self, since: Option<Oid>) -> Result<Option<Span>> {
        let (Some(since), Some(&tip)) = (since, self.places()?.first()) else { return Ok(None) };
        let branches = self.ws.branches();
        let has_commits = match self.branch() {
            _ if self.base.is_named(self.branch()) => tip != since,
            branch => branches.has_own_commits(
                self.base,
                branch.map_or("", String::as_str),
                since,
                tip,
            )?,
        };
        has_commits.then(|| branches.span(self.base, self.start(), tip)).transpose()
    }

    /// For an item that is ticked.
    pub fn code(&self) -> Result<Code> {
        let Mark { is_done, is_uncommitted, start, tip, .. } = self.mark;
        let last = self.commit(tip);
        if tip.is_some() && last.is_none() {
            return Ok(Code::Absent);
        }
        let noted =
            last.map(|last| self.ws.branches().span(self.base, self.start(), last)).transpose()?;
        if *is_done && !is_uncommitted {
            return Ok(noted.map_or(Code::None, Code::Committed));
        }
        if let Some(span) = self.commits_after(last.or(self.start()))? {
            return Ok(Code::Committed(span));
        }
        Ok(match noted {
            _ if !self.uncommitted_files()?.is_empty() => Code::Uncommitted,
            Some(span) => Code::Committed(span),
            None if *is_done => Code::Uncommitted,
            None if !self.is_here && start.is_some() && self.places()?.is_empty() => Code::Absent,
            None => Code::None,
        })
    }

    pub fn uncommitted_files(&self) -> Result<Vec<String>> {
        let Some(worktree) = self.worktree() else { return Ok(Vec::new()) };
        let since = self.taker.and_then(|taker| taker.plan.as_ref()).map(|link| link.taken_at);
        uncommitted_since(self.ws, &worktree, self.taker, since)
    }

    pub fn worktree(&self) -> Option<Worktree> {
        let is_its = |worktree: &Worktree| match self.branch() {
            Some(branch) => worktree.branch().as_ref() == Some(branch),
            None => self.taker.is_some_and(|taker| worktree.is(&taker.worktree, &self.ws.worktree)),
        };
        let mut worktrees = self.ws.checkout.worktrees().into_iter().filter(|_| self.is_here);
        worktrees.find(|worktree| worktree.exists() && is_its(worktree))
    }
}

/// The files in `worktree` that may be `taker`'s work: not those from before `since`, nor those that
/// only another has claimed.
pub fn uncommitted_since(
    ws: &Workspace,
    worktree: &Worktree,
    taker: Option<&Session>,
    since: Option<Timestamp>,
) -> Result<Vec<String>> {
    let mut files: Vec<_> = worktree.uncommitted()?.changed().into_keys().collect();
    let Some(taker) = taker.filter(|_| !files.is_empty()) else { return Ok(files) };
    let others = ws.presence.live_sessions(ws.moment()?);
    let others = others
        .iter()
        .filter(|other| other.id != taker.id && other.parent.as_ref() != Some(&taker.id));
    let claims =
        others.flat_map(|other| &other.claims).filter(|claim| claim.worktree.is(&taker.worktree));
    let is_another_s = ws.touching(claims.map(|claim| &claim.pattern));
    let is_own = ws.touching(taker.claims.iter().map(|claim| &claim.pattern));
    let earliest = since.map_or(0, |since| since.as_microsecond() - STAMP_LAG);
    files.retain(|path| {
        let (_, changed_at) = worktree.stamp_of(path);
        let is_deleted = changed_at == 0;
        let file = Pattern::file(path);
        is_own(&file) || ((is_deleted || changed_at >= earliest) && !is_another_s(&file))
    });
    Ok(files)
}
