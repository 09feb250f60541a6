//! Finding damage in the store, and repairing it.

mod broken;
mod crowding;
mod leftovers;
mod lost_tip;
mod repair;
mod salvage;
mod survey;

use std::fs;

pub use broken::{Broken, Rebuild, Remedy};
pub use crowding::Crowding;
use rustix::fs::Access;

use super::Store;
use super::failure::At;
use super::git::Git;
use super::refs::{PREFIX, Refs};
use crate::error::Result;

impl Store {
    /// Whether a write could start, without making one.
    pub fn check_writable(&self) -> Result<()> {
        let folders =
            ["padlog", "objects", "objects/pack", PREFIX].map(|name| self.directory.join(name));
        for folder in &folders {
            let nearest = folder
                .ancestors()
                .find(|folder| fs::exists(folder).unwrap_or(true))
                .unwrap_or(folder);
            rustix::fs::access(nearest, Access::WRITE_OK)
                .map_err(std::io::Error::from)
                .at(nearest)?;
        }
        Ok(())
    }

    /// Such as `2.47.3`.
    pub fn git_version(&self) -> Result<String> {
        let said = Git::in_checkout(&self.checkout.root).run(&["version"])?;
        Ok(said.split_whitespace().nth(2).unwrap_or_default().to_owned())
    }

    /// Whether the checkout still has documents that a separate store now hides.
    pub fn has_stranded_refs(&self) -> bool {
        let is_stocked = |refs: Refs| {
            let has_any = |folder| refs.names(folder, "").is_ok_and(|names| !names.is_empty());
            has_any(super::pads::FOLDER)
                || has_any(super::audits::FOLDER)
                || matches!(refs.find(super::facts::REF), Ok(Some(_)))
        };
        self.is_separate()
            && self.checkout.database().is_ok_and(|database| is_stocked(database.refs))
    }
}
