//! The pack files of a repository: what each holds, and how long git will keep it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::odb::pack::index;

use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::{Oid, disk};

/// The time of a pack of deleted objects, in seconds. Git renews it if it needs one of them again.
const EXPIRED: u64 = 1_000_000_000;
const KEPT_BY_US: &str =
    "padlog: deleted objects, kept until git gc has dropped their other copies\n";

/// What `git gc` is to do with the unreachable objects of a new pack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It gives them the usual grace period.
    Live,
    /// It drops them at once.
    Expired,
    /// It drops their copies in other packs, and these once the pack is released.
    ExpiredButKept,
}

pub struct Pack {
    path: PathBuf,
    index: index::File,
}

impl Pack {
    /// Those that can be read.
    pub fn all_in(git_dir: &Path, hash: gix::hash::Kind) -> Vec<Self> {
        let open = |path: PathBuf| {
            let index = index::File::at(path.with_extension("idx"), hash).ok()?;
            Some(Self { path, index })
        };
        let is_pack = |path: &PathBuf| path.extension().is_some_and(|end| end == "pack");
        disk::files_below(&folder(git_dir)).into_iter().filter(is_pack).filter_map(open).collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = Oid> {
        (0..self.index.num_objects()).map(|place| Oid(self.index.oid_at_index(place).to_owned()))
    }

    pub fn is_kept_by_us(&self) -> bool {
        fs::read_to_string(self.path.with_extension("keep")).is_ok_and(|text| text == KEPT_BY_US)
    }

    pub fn release(&self) -> Result<()> {
        let keep = self.path.with_extension("keep");
        unless_missing(fs::remove_file(&keep)).map(drop).at(&keep)
    }

    pub fn expire(&self) -> Result<()> {
        unless_missing(backdate(&self.path)).map(drop).at(&self.path)
    }

    fn is_expired(&self) -> bool {
        let modified = fs::metadata(&self.path).and_then(|found| found.modified());
        modified.is_ok_and(|time| time == expired_time())
    }
}

pub fn folder(git_dir: &Path) -> PathBuf {
    git_dir.join("objects/pack")
}

/// How many of `objects` are in one of `packs` that git takes for recent.
pub fn count_unexpired(objects: impl Iterator<Item = Oid>, packs: &[Pack]) -> usize {
    let recent: Vec<_> = packs.iter().filter(|pack| !pack.is_expired()).collect();
    objects.filter(|id| recent.iter().any(|pack| pack.index.lookup(id.0).is_some())).count()
}

/// Moves the pack that git has `written` into `folder`, unless that has the very same one.
pub fn install(written: &Path, folder: &Path, fate: Fate) -> io::Result<()> {
    let installed = folder.join(written.file_name().unwrap_or_default());
    if installed.exists() && installed.with_extension("idx").exists() {
        return Ok(());
    }
    if fate != Fate::Live {
        backdate(written)?;
    }
    if fate == Fate::ExpiredButKept {
        fs::write(installed.with_extension("keep"), KEPT_BY_US)?;
    }
    fs::rename(written, &installed)?;
    unless_missing(fs::rename(written.with_extension("rev"), installed.with_extension("rev")))?;
    // The index comes last, because it is what makes git look for the rest.
    fs::rename(written.with_extension("idx"), installed.with_extension("idx"))
}

/// Dates `pack` so early that `git gc` takes what is unreachable in it for long forgotten.
fn backdate(pack: &Path) -> io::Result<()> {
    File::open(pack)?.set_modified(expired_time())
}

fn expired_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(EXPIRED)
}
