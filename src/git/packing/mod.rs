//! Packing our own objects, in a repository that may be the user's.
//!
//! A whole `git gc` there would expire their reflogs and prune their worktrees, so we pack only
//! what our refs reach. A loose file goes only once it is durable in the pack that we just wrote.
//!
//! No pack is ever removed, not even our own. `git multi-pack-index write` lists the packs before
//! it takes any lock, so nothing can show that no git is relying on one. Git merges them itself:
//! its automatic gc starts at 50 packs.
//!
//! What a deleted ref held is git's to prune, since the user may have the very same file. Left
//! loose, it would make git pause its automatic gc for "too many unreachable objects". So it goes
//! into one pack that is dated long ago, which the next `git gc` drops at once.

mod multi_index;
mod packs;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use self::packs::{Fate, Pack};
use super::Complaint;
use super::database::Database;
use super::disk::{Unflushed, unless_missing};
use super::failure::At;
use super::lock::Lock;
use super::refs::PREFIX;
use super::{Git, Oid, objects};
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
        let packed = self.pack_objects().and_then(|()| match packing {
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

    fn pack_objects(&self) -> Result<()> {
        let _alone = self.lock()?;
        if self.is_all_ours {
            return self.git().run(&GC).map(drop);
        }
        let mut live = self.reachable(&self.own_tips()?)?;
        let loose = self.database.objects.loose_ids();
        live.retain(|(id, _)| loose.contains(id));
        self.move_to_pack(&live, Fate::Live)?;

        // Once git has dropped the other copies, a kept pack has done its job.
        let packs = self.packs();
        let has_copies = |kept: &Pack| packs::count_unexpired(kept.objects(), &packs) >= HEAP;
        packs
            .iter()
            .filter(|pack| pack.is_kept_by_us() && !has_copies(pack))
            .try_for_each(Pack::release)
    }

    /// Lets git drop what only `deleted` reached, which are the tips of refs that were just deleted.
    pub fn discard(&self, deleted: &[Oid]) -> Result<()> {
        let _alone = self.lock()?;
        if self.is_all_ours {
            return self.git().run(&GC).map(drop);
        }
        let live: HashSet<_> = ids_of(&self.reachable(&self.own_tips()?)?).collect();
        let mut dead = self.reachable(deleted)?;
        dead.retain(|(id, _)| !live.contains(id));

        let is_dead: HashSet<_> = ids_of(&dead).collect();
        let packs = self.packs();
        for pack in packs.iter().filter(|pack| pack.objects().all(|id| is_dead.contains(&id))) {
            pack.expire()?;
        }
        // Before 2.41, git loosens what is unreachable in a recent pack, unless a kept pack has it too.
        if packs::count_unexpired(ids_of(&dead), &packs) >= HEAP {
            return self.move_to_pack(&dead, Fate::ExpiredButKept);
        }
        let loose = self.database.objects.loose_ids();
        dead.retain(|(id, _)| loose.contains(id));
        self.move_to_pack(&dead, Fate::Expired)
    }

    /// Lets git drop what we deleted, once nobody will be there to do it later.
    pub fn stop_keeping_packs(&self) -> Result<()> {
        self.packs().iter().filter(|pack| pack.is_kept_by_us()).try_for_each(Pack::release)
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

    /// Writes `objects` to a new pack, and removes their loose files once that is durable.
    fn move_to_pack(&self, objects: &[Named], fate: Fate) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let folder = packs::folder(self.git_dir);
        let mut unflushed = Unflushed::default();
        self.database.disk.make_directory(&folder, &mut unflushed).at(&folder)?;
        // Git must not see a pack before it has its date and its `.keep` file.
        let aside =
            tempfile::TempDir::with_prefix_in(objects::TEMPORARY, self.git_dir.join("objects"))
                .at(&folder)?;
        let stem = aside.path().join("pack").display().to_string();
        let list: String = objects.iter().map(|(id, name)| format!("{id} {name}\n")).collect();
        let command = ["pack-objects", "--delta-base-offset", "--threads=1", "--quiet", &stem];
        // `pack.packSizeLimit` may ask for several.
        for name in self.git().feeding(&list)?.run(&command)?.lines() {
            let written = aside.path().join(format!("pack-{name}.pack"));
            packs::install(&written, &folder, fate).at(&folder)?;
        }
        unflushed.add(&folder);
        unflushed.flush().at(&folder)?;
        for path in ids_of(objects).map(|id| self.database.objects.loose_path(id)) {
            unless_missing(fs::remove_file(&path)).at(&path)?;
        }
        Ok(())
    }

    fn packs(&self) -> Vec<Pack> {
        Pack::all_in(self.git_dir, self.database.objects.hash())
    }

    fn lock(&self) -> Result<Lock> {
        Lock::take(&self.lock, self.database.disk, WAIT_FOR_OTHER_PACKER)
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
        Git::at(self.git_dir).updating(&self.database.hooks)
    }
}

fn ids_of(objects: &[Named]) -> impl Iterator<Item = Oid> {
    objects.iter().map(|(id, _)| *id)
}
