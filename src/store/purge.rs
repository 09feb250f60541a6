//! Deleting the whole store.

use std::fs;

use super::Store;
use crate::error::Result;
use crate::git::Git;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::refs::{self, PREFIX};

/// All that we and `git gc` put into a separate store.
const REPOSITORY: [&str; 7] =
    ["HEAD", "config", "packed-refs", "refs", "objects", "info", "padlog"];

impl Store {
    /// Returns how many refs there were. Their objects stay until git prunes them, unless the
    /// whole repository is one that padlog created.
    pub fn purge(&self) -> Result<usize> {
        if !self.exists() {
            return Ok(0);
        }
        self.write(|_| {
            let all = Git::at(&self.directory).run(&["for-each-ref", "--format=%(refname)"])?;
            let (ours, others): (Vec<_>, Vec<_>) =
                all.lines().partition(|name| name.starts_with(PREFIX));
            let packer = self.packer()?;
            let tips = packer.own_tips().unwrap_or_default();
            refs::delete_all(
                &self.directory,
                &self.database()?.hooks,
                ours.iter().map(|name| (name.to_string(), None)),
            )?;
            // A damaged store must still be purged, if less tidily.
            let _ = packer.discard(&tips).and_then(|()| packer.stop_keeping_packs());
            let is_all_ours = self.is_all_ours() && others.is_empty();
            // Git does not list a broken ref, so its file goes with the folder.
            let names: &[&str] =
                if is_all_ours { &REPOSITORY } else { &[PREFIX.trim_end_matches('/'), "padlog"] };
            for path in names.iter().map(|name| self.directory.join(name)) {
                unless_missing(if path.is_dir() {
                    fs::remove_dir_all(&path)
                } else {
                    fs::remove_file(&path)
                })
                .at(&path)?;
            }
            // This leaves a directory that holds anything else.
            let _ = fs::remove_dir(&self.directory);
            Ok(ours.len())
        })
    }
}
