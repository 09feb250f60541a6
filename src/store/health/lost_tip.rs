//! Finding a ref's history when the commit that it names is gone, by the ref that each commit names.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::git::Oid;
use crate::store::exchange::leaf;
use crate::store::kind::Naming;
use crate::store::{Kind, Snapshot, Store};

/// Every commit that padlog made, whether or not anything points at it.
pub struct Strays {
    /// Lowest revision first.
    commits: Vec<Snapshot>,
    /// Those that a remote has too.
    fetched: HashSet<Oid>,
}

impl Store {
    pub(super) fn strays(&self, fetched_tips: &[Oid]) -> Strays {
        let all = self.database().into_iter().flat_map(|database| database.objects.all_commits());
        let mut commits: Vec<_> = all
            .filter_map(|id| self.parse_commit(id).ok())
            .filter(|one| one.made_for.is_some())
            .collect();
        commits.sort_by_key(|one| (one.revision, one.time, one.commit));
        let mut fetched: HashSet<_> = fetched_tips.iter().copied().collect();
        for one in commits.iter().rev() {
            if fetched.contains(&one.commit) {
                fetched.extend(&one.parents);
            }
        }
        Strays { commits, fetched }
    }

    /// The newest commit that was made for the ref `name`.
    pub(super) fn lost_tip(&self, kind: Kind, name: &str, strays: &Strays) -> Result<Option<Oid>> {
        let here = self.catalogue()?;
        // A twin's commits name the ref that it has in its own clone, which has no uid in it.
        let twin = name.rsplit_once('-').filter(|_| kind.naming() == Naming::ById);
        let twins_of_ours: Vec<_> = here
            .damaged
            .iter()
            .filter_map(|(other, _)| other.strip_prefix(name)?.strip_prefix('-'))
            .collect();
        let is_its = |one: &&Snapshot| {
            let made_for = one.made_for.as_deref().unwrap_or_default();
            let prefix = if made_for == name {
                Some("")
            } else {
                twin.filter(|(bare, _)| *bare == made_for).map(|(_, uid)| uid)
            };
            prefix.is_some_and(|prefix| {
                self.identify(kind, leaf(name), one.commit).is_ok_and(|found| {
                    found.uid.starts_with(prefix)
                        && !twins_of_ours.iter().any(|taken| found.uid.starts_with(taken))
                        && here.find(kind, &found.uid).is_none_or(|other| other.name == name)
                })
            })
        };
        let mut candidates: Vec<_> = strays.commits.iter().filter(is_its).collect();
        let mut roots: HashMap<Oid, Oid> = HashMap::new();
        for one in &candidates {
            let root =
                one.parents.first().and_then(|parent| roots.get(parent)).unwrap_or(&one.commit);
            roots.insert(one.commit, *root);
        }
        // What only this clone has comes first, since a sync brings back the rest.
        if candidates.iter().any(|one| !strays.fetched.contains(&one.commit)) {
            candidates.retain(|one| !strays.fetched.contains(&one.commit));
        }
        // A purged store leaves histories of the same name behind. The one last written is meant.
        let root = candidates.iter().max_by_key(|one| one.time).map(|one| roots[&one.commit]);
        Ok(candidates.iter().rfind(|one| Some(roots[&one.commit]) == root).map(|one| one.commit))
    }
}
