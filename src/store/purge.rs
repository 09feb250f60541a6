//! Deleting the whole store.

use std::fs;

use super::disk::unless_missing;
use super::failure::At;
use super::git::Git;
use super::refs::PREFIX;
use super::{Store, separate};
use crate::error::Result;

impl Store {
    /// Returns how many refs there were. Their objects stay until git prunes them, unless the
    /// whole repository is one that padlog created.
    pub fn purge(&self) -> Result<usize> {
        let Some(database) = self.database.get() else { return Ok(0) };
        self.write(|_| {
            let all = Git::at(&self.directory).run(&["for-each-ref", "--format=%(refname)"])?;
            let (ours, others): (Vec<_>, Vec<_>) =
                all.lines().partition(|name| name.starts_with(PREFIX));
            let deletions: String = ours.iter().map(|name| format!("delete {name}\n")).collect();
            Git::at(&self.directory).updating().feeding(&deletions)?.run(&[
                "update-ref",
                "--no-deref",
                "--stdin",
            ])?;
            let is_all_ours = database.has_flag(separate::CREATED_BY_US)
                && others.is_empty()
                && self.directory != self.checkout.common_dir;
            // Git does not list a broken ref, so its file goes with the folder.
            let folders = if is_all_ours {
                vec![self.directory.clone()]
            } else {
                vec![self.directory.join(PREFIX), self.local_dir()]
            };
            for folder in folders {
                unless_missing(fs::remove_dir_all(&folder)).at(&folder)?;
            }
            Ok(ours.len())
        })
    }
}
