//! Finding damage in the store, and repairing it.
//!
//! Damage comes from outside: a `git prune` beside a writer, a disk that lied, a commit made by
//! hand. It must be mended, because git refuses to fetch or collect garbage beside a ref whose
//! history has a hole. A repair has three steps, and only the last one writes.
//!
//! `survey` reads every revision of a ref. A revision is intact if its own files are there, and
//! whole if its ancestors are intact too. If the ref's own commit is gone, `lost_tip` looks among
//! all commits for the newest that was made for this ref.
//!
//! `broken` then plans a remedy. The new history is the highest whole revision, then copies of the
//! intact ones above the hole, then one new revision with the newest content that can be read.
//! Where that is spread over several revisions, `salvage` pieces it together. The new revision's
//! number is above all that were ever given out, so a writer who saw a lost one is still refused.
//!
//! `repair` carries the plan out under the lock, unless the ref has moved meanwhile. Giving
//! something up needs proof that it is gone: an object that is only out of reach, or in a newer
//! format, stops the repair instead.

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

use super::kind::Naming;
use super::{Kind, Store};
use crate::error::Result;
use crate::git::Git;
use crate::git::failure::At;
use crate::git::refs::{PREFIX, Refs};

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
            Kind::ALL.iter().filter(|kind| kind.is_shared()).any(|kind| match kind.naming() {
                Naming::Single => matches!(refs.find(kind.folder()), Ok(Some(_))),
                Naming::ById | Naming::BySession => {
                    refs.names(kind.folder(), "").is_ok_and(|names| !names.is_empty())
                }
            })
        };
        self.is_separate()
            && self.checkout.database().is_ok_and(|database| is_stocked(database.refs))
    }
}
