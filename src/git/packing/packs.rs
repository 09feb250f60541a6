//! The pack files of a repository: what each holds, and which may be replaced.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::odb::pack::{index, multi_index};
use rustix::process::Pid;

use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::{Oid, disk};

/// The time of a pack of deleted objects, in seconds. Git renews it if it needs one of them again.
const EXPIRED: u64 = 1_000_000_000;
const KEPT_BY_US: &str =
    "padlog: deleted objects, kept until git gc has dropped their other copies\n";
/// Git itself stops believing in a `gc.pid` after this long.
const LONGEST_GC: Duration = Duration::from_secs(12 * 3_600);

pub struct Pack {
    pub path: PathBuf,
    index: index::File,
    is_in_multi_pack_index: bool,
}

impl Pack {
    /// Those that can be read.
    pub fn all_in(git_dir: &Path, hash: gix::hash::Kind) -> Vec<Self> {
        let files = disk::files_below(&folder(git_dir));
        let listed = names_in_multi_pack_indexes(&files);
        let open = |path: &PathBuf| {
            let index = path.with_extension("idx");
            let name = index.file_name()?;
            Some(Self {
                is_in_multi_pack_index: listed.as_ref().is_none_or(|names| names.contains(name)),
                index: index::File::at(&index, hash).ok()?,
                path: path.clone(),
            })
        };
        files.iter().filter(|path| has_extension(path, "pack")).filter_map(open).collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = Oid> {
        (0..self.index.num_objects()).map(|place| Oid(self.index.oid_at_index(place).to_owned()))
    }

    pub fn has(&self, id: Oid) -> bool {
        self.index.lookup(id.0).is_some()
    }

    /// Whether git attaches no meaning to this very file, beyond the objects in it.
    pub fn may_go(&self) -> bool {
        let has = |extension| self.path.with_extension(extension).exists();
        let keeper = fs::read_to_string(self.path.with_extension("keep"));
        !self.is_in_multi_pack_index
            && !["promisor", "mtimes", "bitmap"].into_iter().any(has)
            && (!has("keep") || keeper.is_ok_and(|keeper| keeper == KEPT_BY_US))
    }

    pub fn is_kept(&self) -> bool {
        self.path.with_extension("keep").exists()
    }

    /// Whether it is one that [`expire`] has marked.
    pub fn is_expired(&self) -> bool {
        let modified = fs::metadata(&self.path).and_then(|found| found.modified());
        self.may_go() && (self.is_kept() || modified.is_ok_and(|time| time == expired_time()))
    }

    /// The index goes first, because it is what makes git look for the rest.
    pub fn remove(self) -> Result<()> {
        for extension in ["idx", "pack", "rev", "keep"] {
            let path = self.path.with_extension(extension);
            unless_missing(fs::remove_file(&path)).at(&path)?;
        }
        Ok(())
    }
}

pub fn folder(git_dir: &Path) -> PathBuf {
    git_dir.join("objects/pack")
}

/// The smallest of `packs`, until the next is twice as large as those and `loose` objects together.
pub fn worth_merging(mut packs: Vec<Pack>, loose: usize) -> Vec<Pack> {
    let size = |pack: &Pack| pack.index.num_objects() as usize;
    packs.sort_by_key(size);
    let (mut total, mut merged) = (loose, 0);
    for (place, pack) in packs.iter().enumerate() {
        if size(pack) < 2 * total {
            merged = place + 1;
        }
        total += size(pack);
    }
    packs.truncate(merged);
    packs
}

/// Dates `pack` so early that `git gc` takes what is unreachable in it for long forgotten.
pub fn expire(pack: &Path, is_kept: bool) -> io::Result<()> {
    File::open(pack)?.set_modified(expired_time())?;
    let keep = pack.with_extension("keep");
    if is_kept {
        fs::write(keep, KEPT_BY_US)
    } else {
        unless_missing(fs::remove_file(keep)).map(drop)
    }
}

pub fn is_gc_running(git_dir: &Path) -> bool {
    let path = git_dir.join("gc.pid");
    let running = || {
        let age = fs::metadata(&path).ok()?.modified().ok()?.elapsed().unwrap_or_default();
        let pid = Pid::from_raw(fs::read_to_string(&path).ok()?.split(' ').next()?.parse().ok()?)?;
        let is_gone = rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH);
        Some(age < LONGEST_GC && !is_gone)
    };
    running().unwrap_or(false)
}

fn expired_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(EXPIRED)
}

/// `git fsck` fails if a pack that one of these lists is gone. `None` if one cannot be read.
fn names_in_multi_pack_indexes(files: &[PathBuf]) -> Option<HashSet<OsString>> {
    let mut names = HashSet::new();
    for file in files {
        if file.ends_with("multi-pack-index") || has_extension(file, "midx") {
            let index = multi_index::File::at(file, None).ok()?;
            names.extend(index.index_names().iter().map(|name| name.clone().into_os_string()));
        }
    }
    Some(names)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}
