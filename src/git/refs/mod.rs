//! The refs below `refs/padlog/`, in either of git's two ref formats.
//!
//! gix's ref transactions are not used: they compare against a stale `packed-refs`, which can
//! lose a write, and a kill leaves their `packed-refs.lock` in the user's way.

mod files;
mod reftable;

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Oid;
use super::disk::Disk;
use super::{Git, Hooks};
use crate::error::Result;

pub const PREFIX: &str = "refs/padlog/";

/// Deletes refs by their whole names, each only from the commit that is given with it, if one is.
/// That may have to rewrite `packed-refs`, which is git's to do.
pub fn delete_all(
    git_dir: &Path,
    hooks: &Hooks,
    refs: impl IntoIterator<Item = (String, Option<Oid>)>,
) -> Result<()> {
    let deletion = |(name, tip): (String, Option<Oid>)| match tip {
        Some(tip) => format!("delete {name} {tip}\n"),
        None => format!("delete {name}\n"),
    };
    let deletions: String = refs.into_iter().map(deletion).collect();
    let git = Git::at(git_dir).updating(hooks).feeding(&deletions)?;
    git.run(&["update-ref", "--no-deref", "--stdin"]).map(drop)
}

/// Those of the `locks` beside our refs that a writer of ours made. Any other may be in use.
pub fn own_locks(locks: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    locks.filter(|lock| files::is_own_lock(lock))
}

pub enum Refs {
    Files(files::Files),
    Reftable(reftable::Reftable),
}

/// The outcome of a compare-and-swap.
#[derive(Debug, PartialEq, Eq)]
pub enum Swap {
    Done,
    /// The ref did not hold the expected value, and is untouched.
    Moved,
}

impl Refs {
    pub fn files(git_dir: &Path, hash: gix::hash::Kind, disk: Disk) -> Self {
        Self::Files(files::Files { git_dir: git_dir.to_owned(), hash, disk })
    }

    pub fn reftable(git_dir: &Path, hooks: Hooks) -> Self {
        Self::Reftable(reftable::Reftable { git_dir: git_dir.to_owned(), hooks })
    }

    pub fn find(&self, name: &str) -> Result<Option<Oid>> {
        let name = format!("{PREFIX}{name}");
        match self {
            Self::Files(files) => files.find(&name),
            Self::Reftable(reftable) => reftable.find(&name),
        }
    }

    /// One broken ref is an error of its own, not of the list.
    pub fn list(&self, kind: &str) -> Result<Vec<(String, Result<Oid>)>> {
        let folder = format!("{PREFIX}{kind}/");
        match self {
            Self::Files(files) => files.list(&folder),
            Self::Reftable(reftable) => {
                Ok(reftable.list(&folder)?.into_iter().map(|(name, id)| (name, Ok(id))).collect())
            }
        }
    }

    /// The names in the folder `kind` that begin with `start`.
    pub fn names(&self, kind: &str, start: &str) -> Result<Vec<String>> {
        match self {
            Self::Files(files) => files.names(&format!("{PREFIX}{kind}/"), start),
            Self::Reftable(_) => {
                let names = self.list(kind)?.into_iter().map(|(name, _)| name);
                Ok(names.filter(|name| name.starts_with(start)).collect())
            }
        }
    }

    /// Starts to move a ref to `new`, so that this can overlap the flushing of its objects. The
    /// caller holds the store's lock.
    pub fn prepare(&self, name: &str, new: Oid) -> Result<Move<'_>> {
        let name = format!("{PREFIX}{name}");
        Ok(match self {
            Self::Files(files) => {
                Move { way: Way::Files(files, files.prepare(&name, new)?), name, new }
            }
            Self::Reftable(reftable) => Move { way: Way::Reftable(reftable), name, new },
        })
    }
}

/// Dropping it changes nothing.
pub struct Move<'r> {
    name: String,
    new: Oid,
    way: Way<'r>,
}

enum Way<'r> {
    Files(&'r files::Files, files::Prepared),
    Reftable(&'r reftable::Reftable),
}

impl Move<'_> {
    /// Moves the ref, durably, if it is at `old`. The objects must be durable by now. `patience`
    /// is how long another program may hold the ref's lock.
    pub fn swap(self, old: Option<Oid>, patience: Duration) -> Result<Swap> {
        match self.way {
            Way::Files(files, prepared) => {
                files.replace(&self.name, self.new, prepared, patience, |found| Ok(found? == old))
            }
            Way::Reftable(reftable) => reftable.swap(&self.name, old, self.new, patience),
        }
    }

    /// Like [`Self::swap`], for a ref that cannot even be read. A reftable has no such ref.
    pub fn mend(self, patience: Duration) -> Result<Swap> {
        match self.way {
            Way::Files(files, prepared) => {
                files.replace(&self.name, self.new, prepared, patience, |found| Ok(found.is_err()))
            }
            Way::Reftable(_) => Ok(Swap::Moved),
        }
    }
}

/// Points each of `refs` at its commit, wherever it was.
pub fn set_all(
    git_dir: &Path,
    hooks: &Hooks,
    refs: impl IntoIterator<Item = (String, Oid)>,
) -> Result<()> {
    let updates: String =
        refs.into_iter().map(|(name, tip)| format!("update {name} {tip}\n")).collect();
    let git = Git::at(git_dir).updating(hooks).feeding(&updates)?;
    git.run(&["update-ref", "--no-deref", "--stdin"]).map(drop)
}
