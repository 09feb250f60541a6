//! Reading a whole history, to learn which of its revisions can still be had.

use std::collections::{HashMap, HashSet};

use crate::error::{Code, Error, Result};
use crate::git::Oid;
use crate::store::{Snapshot, Store};

/// Remembers each object, since revisions and refs share most of theirs.
pub struct Surveyor<'s> {
    store: &'s Store,
    objects: HashMap<Oid, bool>,
}

#[derive(Debug, Default)]
pub struct Survey {
    /// Every commit that can be read, highest revision first.
    pub revisions: Vec<Snapshot>,
    /// The commits whose own files are all there.
    pub intact: HashSet<Oid>,
    /// Those whose ancestors are all intact too. Git accepts a ref to no other.
    pub whole: HashSet<Oid>,
    /// The first thing that could not be read.
    pub fault: Option<Error>,
}

impl<'s> Surveyor<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, objects: HashMap::new() }
    }

    /// Fails only on a commit in a newer format, which is not ours to judge.
    pub fn survey(&mut self, tip: Oid) -> Result<Survey> {
        let mut survey = Survey::default();
        let mut met = HashSet::new();
        let mut pending = vec![(tip, None::<Snapshot>)];
        // A commit comes up twice: to be read, and once its parents are judged.
        while let Some((commit, read)) = pending.pop() {
            if let Some(snapshot) = read {
                if self.is_intact(snapshot.tree, &mut survey.fault) {
                    survey.intact.insert(commit);
                    if snapshot.parents.iter().all(|parent| survey.whole.contains(parent)) {
                        survey.whole.insert(commit);
                    }
                }
                survey.revisions.push(snapshot);
            } else if met.insert(commit) {
                match self.store.snapshot(commit).or_else(|_| self.store.parse_commit(commit)) {
                    Ok(snapshot) => {
                        let parents = snapshot.parents.clone();
                        pending.push((commit, Some(snapshot)));
                        pending.extend(parents.into_iter().map(|parent| (parent, None)));
                    }
                    Err(error) if error.code == Code::NewerFormat => return Err(error),
                    Err(error) => {
                        self.objects.insert(commit, false);
                        survey.fault.get_or_insert(error);
                    }
                }
            }
        }
        survey.revisions.reverse();
        survey.revisions.sort_by_key(|snapshot| std::cmp::Reverse(snapshot.revision));
        Ok(survey)
    }

    /// The objects that were looked for and could not be read.
    pub fn unreadable(&self) -> impl Iterator<Item = Oid> {
        self.objects.iter().filter(|(_, is_readable)| !**is_readable).map(|(id, _)| *id)
    }

    fn is_intact(&mut self, root: Oid, fault: &mut Option<Error>) -> bool {
        let Ok(database) = self.store.database() else { return false };
        let mut pending = vec![(root, true)];
        let mut trees = HashSet::new();
        while let Some((id, is_tree)) = pending.pop() {
            if self.objects.get(&id) == Some(&true) || (is_tree && !trees.insert(id)) {
                continue;
            }
            let read = if is_tree {
                database.objects.tree(id).map(|tree| {
                    let entries = tree.entries.into_iter().filter(|entry| !entry.mode.is_commit());
                    pending.extend(entries.map(|entry| (Oid(entry.oid), entry.mode.is_tree())));
                })
            } else {
                self.store.blob(id).map(|_| self.objects.extend([(id, true)]))
            };
            if let Err(error) = read {
                self.objects.insert(id, false);
                fault.get_or_insert(error);
                return false;
            }
        }
        self.objects.extend(trees.into_iter().map(|tree| (tree, true)));
        true
    }
}
