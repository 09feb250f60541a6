//! What killed commands leave behind, and files without history that cannot be read.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::lock::{self, Lock};
use crate::git::refs::{self, PREFIX};
use crate::git::{disk, objects};
use crate::store::{Store, Transaction};

#[derive(Debug, Default)]
pub struct Leftovers {
    /// Our own locks and temporary files.
    pub ours: Vec<PathBuf>,
    pub unreadable: Vec<PathBuf>,
    /// Git's locks, on our refs or on all. Only the user can know that no git is still at work.
    pub gits: Vec<PathBuf>,
}

impl Store {
    pub fn leftovers(&self) -> Leftovers {
        let is_named = |path: &Path, start: &str| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
        };
        let below = |folder: &str| disk::files_below(&self.directory.join(folder)).into_iter();
        let is_unfinished = |path: &Path| is_named(path, objects::TEMPORARY);
        // A pack is written into a directory with such a name.
        let objects = below("objects").filter(|path| path.ancestors().take(2).any(is_unfinished));
        let files = below("padlog").filter(|path| disk::is_temporary(path));
        let repository_wide =
            ["packed-refs.lock", "reftable/tables.list.lock"].map(|name| self.directory.join(name));
        let locks = disk::locks_below(&self.directory.join(PREFIX)).chain(repository_wide);

        let (mut gits, mut ours): (Vec<_>, Vec<_>) =
            disk::abandoned(locks.chain(objects).chain(files))
                .into_iter()
                .partition(|path| path.extension().is_some_and(|end| end == "lock"));
        // Backwards, so that each pending file outlasts the lock that it proves to be ours.
        ours.extend(refs::own_locks(gits.iter().rev().cloned()));
        ours.extend(self.locks_of_killed_fetch());
        gits.retain(|lock| !ours.contains(lock));
        let in_the_way = Some(self.cache().folder).filter(|path| path.exists() && !path.is_dir());
        Leftovers { ours, gits, unreadable: Vec::from_iter(in_the_way) }
    }

    /// Whether one process keeps the writers' lock for longer than a write would wait.
    pub fn check_lock(&self) -> Result<()> {
        let path = self.local_dir().join(lock::WRITERS);
        if path.exists() {
            Lock::take(&path, self.disk(), self.patience()?).map(drop)
        } else {
            Ok(())
        }
    }
}

impl Transaction<'_> {
    pub fn remove_leftovers(&self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            let is_directory = fs::symlink_metadata(path).is_ok_and(|found| found.is_dir());
            unless_missing(if is_directory {
                fs::remove_dir_all(path)
            } else {
                fs::remove_file(path)
            })
            .at(path)?;
        }
        Ok(())
    }
}
