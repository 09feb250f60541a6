//! The worktrees and the base, each with what it has changed.

use std::collections::HashSet;

use crate::api::Api;
use crate::checkout::Head;
use crate::checkout::dirt::Dirt;
use crate::checkout::worktrees::{Divergence, Tree};
use crate::error::Result;
use crate::model::collision::Changed;
use crate::model::limits::grouped;
use crate::model::text::abbreviate;
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};

const AT_ONCE: usize = 8;

pub struct Party {
    pub branch: Option<String>,
    pub head: String,
    /// The worktree that it is, or for the base one that has it checked out.
    pub checked_out: Option<Tree>,
    pub is_base: bool,
    pub dirt: Dirt,
    /// Where it left the base.
    pub fork: Option<String>,
    /// Since then, committed or not.
    pub own: Changed,
}

impl Party {
    pub fn tree(&self) -> Option<&Tree> {
        self.checked_out.as_ref().filter(|_| !self.is_base)
    }

    pub fn is_own(&self) -> bool {
        self.tree().is_some_and(|tree| tree.is_own)
    }

    pub fn id(&self) -> &str {
        self.tree().map_or("base", |tree| &tree.id)
    }

    pub fn name(&self) -> String {
        let place =
            || self.tree().map_or(self.head.clone(), |tree| tree.root.display().to_string());
        self.branch.clone().unwrap_or_else(place)
    }
}

impl Api {
    /// The caller's own worktree first and the base last, and how many had to be passed over.
    pub(super) fn parties(&self, trees: &[Tree], base: &Head) -> (Vec<Party>, usize) {
        let look = |tree: &Tree| match tree.obstacle() {
            Some(reason) => Err(reason.to_owned()),
            None => tree
                .dirt()
                .map_err(|error| format!("cannot be read ({})", abbreviate(&error.message, 200))),
        };
        let mut dirts = Vec::new();
        for some in trees.chunks(AT_ONCE) {
            std::thread::scope(|scope| {
                let threads: Vec<_> = some.iter().map(|tree| scope.spawn(|| look(tree))).collect();
                dirts.extend(
                    threads
                        .into_iter()
                        .map(|thread| thread.join().unwrap_or(Err("cannot be read".into()))),
                );
            });
        }
        let mut parties = Vec::new();
        for (tree, dirt) in trees.iter().zip(dirts) {
            match dirt.and_then(|dirt| self.party(tree, dirt, base)) {
                Ok(party) => parties.push(party),
                Err(reason) => {
                    self.warn(format!("{} {reason}, and is not compared", described(tree)))
                }
            }
        }
        for tree in parties.iter().filter_map(Party::tree).filter(|tree| !tree.is_own) {
            if let Some(oddity) = tree.oddity() {
                self.hint(format!("{} is {oddity}; it is compared as it stands", described(tree)));
            }
        }
        let passed_over = trees.len() - parties.len();
        parties.sort_by_key(|party| !party.is_own());
        // On the base itself, its commits are the caller's own work.
        if let Some(own) = parties
            .iter_mut()
            .find(|party| party.tree().is_some_and(|tree| tree.is_own && is_on(tree, base)))
        {
            own.fork = None;
            return (parties, passed_over);
        }
        parties.extend(base.commit.clone().map(|head| Party {
            branch: base.branch.clone(),
            checked_out: trees.iter().find(|tree| is_on(tree, base)).cloned(),
            is_base: true,
            dirt: Dirt::default(),
            fork: None,
            own: Changed::new(),
            head,
        }));
        (parties, passed_over)
    }

    fn party(&self, tree: &Tree, dirt: Dirt, base: &Head) -> Result<Party, String> {
        if dirt.len() > Limits::COMPARING.files {
            return Err(format!("has over {} uncommitted files", grouped(Limits::COMPARING.files)));
        }
        let dirt = dirt.within(Limits::COMPARING, &HashSet::new());
        // Another repository is no work of this one's.
        let mut unread = dirt.left_out.clone();
        unread.retain(|file| file.cause != Obstacle::Repository);
        if !unread.is_empty() {
            let files = LeftOut::described(&unread, Limits::COMPARING);
            self.warn(format!("{} is compared without {files}", described(tree)));
        }
        let head = tree.head.commit.clone().unwrap_or_default();
        let from_base =
            base.commit.as_ref().map(|base| self.divergence([&tree.id, "base"], [&head, base]));
        let Divergence { forks, ours: mut own, .. } = from_base
            .transpose()
            .map_err(|error| format!("cannot be read ({error})"))?
            .unwrap_or_default();
        own.extend(dirt.changed());
        Ok(Party {
            branch: tree.head.branch.clone(),
            checked_out: Some(tree.clone()),
            is_base: false,
            fork: forks.into_iter().next(),
            own,
            dirt,
            head,
        })
    }

    /// `places` are the two worktrees whose `commits` those are.
    pub(super) fn divergence(&self, places: [&str; 2], commits: [&str; 2]) -> Result<Divergence> {
        if commits[0] == commits[1] {
            return Ok(Divergence { forks: vec![commits[0].to_owned()], ..Divergence::default() });
        }
        // Deepening a shallow clone changes the answer.
        let inputs = format!("{commits:?} {:?}", self.checkout.depth_mark());
        self.store.remembered(&format!("divergence {places:?}"), &inputs, || {
            self.checkout.divergence(commits[0], commits[1])
        })
    }
}

pub fn is_on(tree: &Tree, base: &Head) -> bool {
    (&tree.head.branch, &tree.head.commit) == (&base.branch, &base.commit)
}

fn described(tree: &Tree) -> String {
    let branch = tree.head.branch.as_ref().map(|branch| format!(" ({branch})")).unwrap_or_default();
    if tree.is_own {
        "this worktree".to_owned()
    } else {
        format!("the worktree {}{branch}", tree.root.display())
    }
}
