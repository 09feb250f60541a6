//! Packing our own objects, in a repository that may be the user's.
//!
//! A whole `git gc` there would expire their reflogs and prune their worktrees, so we pack only
//! what our refs reach. No object is ever deleted: a loose file or a pack goes only once all that
//! it holds is durable in a new pack. Small packs of ours are merged into the new one, so that
//! their number grows with the logarithm of the store's size.
//!
//! What a deleted ref held is git's to prune, since the user may have the very same file. Left
//! loose, it would make git pause its automatic gc for "too many unreachable objects". So it goes
//! into one pack that is dated long ago, which the next `git gc` drops at once.

mod packs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use self::packs::Pack;
use super::Complaint;
use super::database::Database;
use super::disk::Unflushed;
use super::failure::At;
use super::lock::Lock;
use super::refs::PREFIX;
use super::{Git, Oid};
use crate::error::{Code, Error, Result};

/// The grace period is spelled out, because the user's settings could turn it off.
const GC: [&str; 3] = ["gc", "--quiet", "--prune=2.weeks.ago"];
const WAIT_FOR_OTHER_PACKER: Duration = Duration::from_secs(300);
/// Git pauses its automatic gc at 6,700 unreachable loose objects.
const HEAP: usize = 1_000;

#[derive(Debug, Default, Serialize)]
pub struct Packed {
    /// How many fewer loose objects there are.
    pub objects: u64,
    /// The disk that all of the repository's objects take.
    pub bytes_before: u64,
    pub bytes_after: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// It takes none of git's locks.
    Objects,
    ObjectsAndRefs,
}

/// An object with the name that it has in a tree, by which git finds versions of one file.
type Named = (Oid, String);

pub struct Packer<'d> {
    pub database: &'d Database,
    pub git_dir: &'d Path,
    /// The file whose lock lets one process pack at a time.
    pub lock: PathBuf,
    /// Padlog created the repository, so nothing in it is the user's own.
    pub is_all_ours: bool,
}

impl Packer<'_> {
    pub fn pack(&self, packing: Packing) -> Result<Packed> {
        let (loose_before, bytes_before) = self.usage()?;
        let packed = self.pack_objects(&[]).and_then(|()| match packing {
            Packing::Objects => Ok(()),
            Packing::ObjectsAndRefs => self.pack_refs(),
        });
        packed.map_err(|error| match error.code {
            Code::GitFailed => {
                Error { hint: "see what is wrong with `padlog doctor`".into(), ..error }
            }
            _ => error,
        })?;
        let (loose_after, bytes_after) = self.usage()?;
        Ok(Packed { objects: loose_before.saturating_sub(loose_after), bytes_before, bytes_after })
    }

    /// `deleted` are the tips of refs that were just deleted.
    pub fn pack_objects(&self, deleted: &[Oid]) -> Result<()> {
        let _alone = Lock::take(&self.lock, self.database.disk, WAIT_FOR_OTHER_PACKER)?;
        if self.is_all_ours {
            return self.git().run(&GC).map(drop);
        }
        let objects = &self.database.objects;
        let live = self.reachable(&self.own_tips()?)?;
        let is_live: HashSet<_> = live.iter().map(|(id, _)| *id).collect();
        let packs = Pack::all_in(self.git_dir, objects.hash());
        let (expired, packs): (Vec<_>, Vec<_>) = packs.into_iter().partition(Pack::is_expired);

        let mut dead = self.reachable(deleted)?;
        dead.extend(expired.iter().flat_map(Pack::objects).map(|id| (id, String::new())));
        let mut is_dead = HashSet::new();
        dead.retain(|(id, _)| !is_live.contains(id) && is_dead.insert(*id));

        let is_ours = |pack: &Pack| {
            pack.may_go() && pack.objects().all(|id| is_live.contains(&id) || is_dead.contains(&id))
        };
        let (ours, foreign): (Vec<_>, Vec<_>) = packs.into_iter().partition(is_ours);
        let (mut merged, whole): (Vec<_>, Vec<_>) =
            ours.into_iter().partition(|pack| pack.objects().any(|id| is_dead.contains(&id)));
        merged.extend(expired);

        let mut wanted = objects.loose_ids();
        wanted.retain(|id| is_live.contains(id));
        let is_unchanged = wanted.is_empty() && deleted.is_empty();
        let small = packs::worth_merging(whole, wanted.len());
        if is_unchanged && small.len() < 2 && !merged.iter().any(Pack::is_kept) {
            return Ok(());
        }
        merged.extend(small);
        wanted.extend(merged.iter().flat_map(Pack::objects));

        let new_live = self.write_pack(live.iter().filter(|(id, _)| wanted.contains(id)))?;
        let new_dead = self.write_pack(dead.iter())?;
        for pack in &new_dead {
            // Before 2.41, git loosens what is unreachable in the user's own packs, unless a
            // kept pack has it too.
            let is_in_foreign = |id: &&Oid| foreign.iter().any(|pack| pack.has(**id));
            let is_kept = is_dead.iter().filter(is_in_foreign).count() >= HEAP;
            packs::expire(pack, is_kept).at(pack)?;
        }
        // A gc of the user's may be reading them, and replaces them anyway.
        if !packs::is_gc_running(self.git_dir) {
            merged.retain(|old| !new_live.contains(&old.path) && !new_dead.contains(&old.path));
            merged.into_iter().try_for_each(Pack::remove)?;
        }
        self.git().run(&["prune-packed", "--quiet"]).map(drop)
    }

    /// Lets git drop what we deleted, once nobody will be there to do it later.
    pub fn stop_keeping_packs(&self) -> Result<()> {
        let packs = Pack::all_in(self.git_dir, self.database.objects.hash());
        let mut expired = packs.iter().filter(|pack| pack.is_expired());
        expired.try_for_each(|pack| packs::expire(&pack.path, false).at(&pack.path))
    }

    fn pack_refs(&self) -> Result<()> {
        // Before 2.42 git can only pack all refs or none, and the others are not ours to pack.
        match self.git().try_run(&["pack-refs", &format!("--include={PREFIX}*")]) {
            Err(failure) if failure.complaint != Complaint::UnknownOption => Err(failure.error),
            _ => Ok(()),
        }
    }

    pub fn own_tips(&self) -> Result<Vec<Oid>> {
        let listed = self.git().run(&["for-each-ref", "--format=%(objectname)", PREFIX])?;
        Ok(listed.lines().filter_map(|id| Oid::from_hex(id.as_bytes())).collect())
    }

    /// Newest first, which is the order that makes the newest revisions the quickest to read.
    fn reachable(&self, tips: &[Oid]) -> Result<Vec<Named>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let tips: String = tips.iter().map(|tip| format!("{tip}\n")).collect();
        let walk = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"];
        let listed = self.git().setting("core.useReplaceRefs=false").feeding(&tips)?.run(&walk)?;
        let named = listed.lines().filter_map(|line| {
            let (id, name) = line.split_once(' ').unwrap_or((line, ""));
            Some((Oid::from_hex(id.as_bytes())?, name.to_owned()))
        });
        Ok(named.collect())
    }

    /// Returns the paths of the new packs, which are durable. `pack.packSizeLimit` may ask for several.
    fn write_pack<'n>(&self, objects: impl Iterator<Item = &'n Named>) -> Result<Vec<PathBuf>> {
        let list: String = objects.map(|(id, name)| format!("{id} {name}\n")).collect();
        if list.is_empty() {
            return Ok(Vec::new());
        }
        let (folder, mut unflushed) = (packs::folder(self.git_dir), Unflushed::default());
        self.database.disk.make_directory(&folder, &mut unflushed).at(&folder)?;
        let stem = folder.join("pack").display().to_string();
        let command = ["pack-objects", "--delta-base-offset", "--threads=1", "--quiet", &stem];
        let names = self.git().feeding(&list)?.run(&command)?;
        unflushed.add(&folder);
        unflushed.flush().at(&folder)?;
        Ok(names.lines().map(|name| folder.join(format!("pack-{name}.pack"))).collect())
    }

    /// How many objects are loose, and the bytes of all.
    fn usage(&self) -> Result<(u64, u64)> {
        let counted = self.git().run(&["count-objects", "-v"])?;
        let figure = |key: &str| {
            let value =
                counted.lines().find_map(|line| line.strip_prefix(key)?.parse::<u64>().ok());
            value.unwrap_or(0)
        };
        Ok((figure("count: "), (figure("size: ") + figure("size-pack: ")) * 1024))
    }

    fn git(&self) -> Git {
        Git::at(self.git_dir).updating()
    }
}
