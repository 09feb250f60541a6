//! Packing loose objects and refs. Nothing here prunes what a write in progress could need.

use std::fs::{self, File};
use std::time::Duration;

use serde::Serialize;

use super::disk::Unflushed;
use super::failure::At;
use super::git::Git;
use super::refs::PREFIX;
use super::{Oid, Store};
use crate::error::{Error, Result};

/// Objects spread over 256 folders, so this many in one means some two thousand in all.
const CROWDED: usize = 8;
const BETWEEN_RUNS: Duration = Duration::from_secs(10 * 60);
const LAST_RUN: &str = "last-gc";
/// The grace period is spelled out, because the user's settings could turn it off.
const GC: [&str; 3] = ["gc", "--quiet", "--prune=2.weeks.ago"];
/// For a separate store in a repository of the user's, where nothing is ours to prune.
const REPACK: [&str; 3] = ["repack", "-dl", "--quiet"];

#[derive(Debug, Default, Serialize)]
pub struct Packed {
    /// How many fewer loose objects there are.
    pub objects: u64,
    /// The disk that all of the repository's objects take.
    pub bytes_before: u64,
    pub bytes_after: u64,
}

impl Store {
    pub fn pack(&self) -> Result<Packed> {
        if !self.exists() {
            return Ok(Packed::default());
        }
        let (loose_before, bytes_before) = self.usage()?;
        let packed =
            if self.is_all_ours() { self.git().run(&GC).map(drop) } else { self.pack_ours() };
        packed.map_err(|error| match error.code {
            "git_failed" => {
                Error { hint: "see what is wrong with `padlog doctor`".into(), ..error }
            }
            _ => error,
        })?;
        let (loose_after, bytes_after) = self.usage()?;
        Ok(Packed { objects: loose_before.saturating_sub(loose_after), bytes_before, bytes_after })
    }

    /// No git command of the user's ever packs a separate store, so a write starts that, in the
    /// background. `written` is any new object.
    pub(super) fn pack_if_due(&self, written: Oid) {
        let Some(database) = self.database.get().filter(|_| self.is_separate()) else { return };
        let neighbours = fs::read_dir(database.objects.loose_path(written).with_file_name(""));
        if neighbours.into_iter().flatten().nth(CROWDED).is_none() {
            return;
        }
        let stamp = self.local_dir().join(LAST_RUN);
        let age = fs::metadata(&stamp).ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_none_or(|age| age > BETWEEN_RUNS) && File::create(&stamp).is_ok() {
            self.git().launch(if self.is_all_ours() { &GC } else { &REPACK });
        }
    }

    /// In the user's repository a whole `git gc` would expire reflogs and prune worktrees too.
    fn pack_ours(&self) -> Result<()> {
        let tips = self.git().run(&["for-each-ref", "--format=%(objectname)", PREFIX])?;
        let packs = self.directory.join("objects/pack");
        let options =
            ["--revs", "--unpacked", "--local", "--non-empty", "--delta-base-offset", "--quiet"];
        let stem = packs.join("pack").display().to_string();
        self.git().feeding(&tips)?.run(&[&["pack-objects"], &options[..], &[&stem]].concat())?;
        let mut unflushed = Unflushed::default();
        unflushed.add(&packs);
        unflushed.flush().at(&packs)?;
        self.git().run(&["prune-packed", "--quiet"])?;
        // Before 2.42 git can only pack all refs or none, and the others are not ours to pack.
        match self.git().run(&["pack-refs", &format!("--include={PREFIX}*")]) {
            Err(error) if !error.message.contains("unknown option") => Err(error),
            _ => Ok(()),
        }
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
        Git::at(&self.directory).updating()
    }
}
