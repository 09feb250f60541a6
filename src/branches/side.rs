//! The worktrees and the base, each with what it has changed.

use crate::checkout::worktrees::Divergence;
use std::collections::HashSet;

use super::Branches;
use crate::checkout::Head;
use crate::checkout::uncommitted::Uncommitted;
use crate::checkout::worktrees::Worktree;
use crate::error::Error;
use crate::git::Oid;
use crate::model::collision::Changed;
use crate::model::limits::grouped;
use crate::model::text::abbreviate;
use crate::model::uncommitted::Limits;

const AT_ONCE: usize = 8;

pub struct Side {
    pub branch: Option<String>,
    pub head: Oid,
    /// The worktree that it is, or for the base one that has it checked out.
    pub checked_out: Option<Worktree>,
    pub is_base: bool,
    pub uncommitted: Uncommitted,
    /// Where it left the base.
    pub fork: Option<Oid>,
    /// What it has changed since then, committed or not.
    pub own: Changed,
}

#[derive(Default)]
pub struct Survey {
    /// The caller's own worktree comes first, and the base last.
    pub sides: Vec<Side>,
    /// The worktrees that cannot be compared, each with the reason.
    pub passed_over: Vec<(Worktree, String)>,
}

impl Side {
    pub fn worktree(&self) -> Option<&Worktree> {
        self.checked_out.as_ref().filter(|_| !self.is_base)
    }

    pub fn is_own(&self) -> bool {
        self.worktree().is_some_and(|worktree| worktree.is_own)
    }

    pub fn id(&self) -> &str {
        self.worktree().map_or("base", |worktree| &worktree.id)
    }

    pub fn name(&self) -> String {
        let root = || Some(self.worktree()?.root.display().to_string());
        self.branch.clone().or_else(root).unwrap_or(self.head.to_string())
    }
}

impl Survey {
    pub fn of(branches: &Branches<'_>, base: &Head) -> Self {
        let worktrees = branches.checkout.worktrees();
        let mut survey = Self::default();
        for (worktree, found) in worktrees.iter().zip(look_into(&worktrees)) {
            match found.and_then(|uncommitted| side_of(branches, worktree, uncommitted, base)) {
                Ok(side) => survey.sides.push(side),
                Err(reason) => survey.passed_over.push((worktree.clone(), reason)),
            }
        }
        survey.sides.sort_by_key(|side| !side.is_own());
        let on_base = worktrees.iter().find(|worktree| worktree.head == *base);
        match survey.sides.first_mut() {
            // On the base itself, its commits are the caller's own work.
            Some(own) if own.is_own() && on_base.is_some_and(|one| one.is_own) => own.fork = None,
            _ => survey.sides.extend(base.commit.map(|head| Side {
                branch: base.branch.clone(),
                checked_out: on_base.cloned(),
                is_base: true,
                uncommitted: Uncommitted::default(),
                fork: None,
                own: Changed::new(),
                head,
            })),
        }
        survey
    }
}

fn look_into(worktrees: &[Worktree]) -> Vec<Result<Uncommitted, String>> {
    let look = |worktree: &Worktree| match worktree.obstacle() {
        Some(reason) => Err(reason.to_owned()),
        None => worktree.uncommitted().map_err(unreadable),
    };
    let mut found = Vec::new();
    for some in worktrees.chunks(AT_ONCE) {
        std::thread::scope(|scope| {
            let threads: Vec<_> = some.iter().map(|one| scope.spawn(|| look(one))).collect();
            for thread in threads {
                found.push(thread.join().unwrap_or(Err("cannot be read".into())));
            }
        });
    }
    found
}

fn side_of(
    branches: &Branches<'_>,
    worktree: &Worktree,
    uncommitted: Uncommitted,
    base: &Head,
) -> Result<Side, String> {
    if uncommitted.len() > Limits::COMPARING.files {
        return Err(format!("has over {} uncommitted files", grouped(Limits::COMPARING.files)));
    }
    let uncommitted = uncommitted.within(Limits::COMPARING, &HashSet::new());
    let head = worktree.head.commit.ok_or("has no commit yet")?;
    let from_base =
        base.commit.map(|base| branches.divergence([&worktree.id, "base"], [head, base]));
    let Divergence { forks, ours: mut own, .. } =
        from_base.transpose().map_err(unreadable)?.unwrap_or_default();
    own.extend(uncommitted.changed());
    Ok(Side {
        branch: worktree.head.branch.clone(),
        checked_out: Some(worktree.clone()),
        is_base: false,
        fork: forks.first().copied(),
        own,
        uncommitted,
        head,
    })
}

fn unreadable(error: Error) -> String {
    format!("cannot be read ({})", abbreviate(&error.message, 200))
}
