//! Packing, and starting work that no command should wait for as a padlog process of its own.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Store, Transaction};
use crate::checkout::settings;
use crate::error::Result;
use crate::git::packing::{Packed, Packer, Packing};
use crate::git::{disk, lock};

/// Holds how many bytes of loose objects were written since packing last started.
const UNPACKED: &str = "unpacked";
/// Some 450 short writes, or 40 to a pad of 400 KB.
const PACK_FROM: u64 = 8_000_000;

impl Store {
    /// Packs the store's loose objects, and perhaps its refs. Nothing is pruned.
    pub fn pack(&self, packing: Packing) -> Result<Packed> {
        if !self.exists() || !self.local_dir().exists() && self.packer()?.own_tips()?.is_empty() {
            return Ok(Packed::default());
        }
        self.packer()?.pack(packing)
    }

    /// The packs that git's multi-pack-index lists, and that are gone.
    pub fn lost_packs(&self) -> BTreeSet<PathBuf> {
        self.packer().map(|packer| packer.lost_packs()).unwrap_or_default()
    }

    pub fn rebuild_multi_pack_index(&self) -> Result<()> {
        self.packer()?.rebuild_multi_pack_index()
    }

    pub(super) fn packer(&self) -> Result<Packer<'_>> {
        Ok(Packer {
            database: self.database()?,
            git_dir: &self.directory,
            lock: self.local_dir().join(lock::PACKING),
            is_all_ours: self.is_all_ours(),
        })
    }

    /// Starts padlog with `arguments` and `input` in this checkout. Nobody learns how it ends.
    pub fn launch(&self, arguments: &[&str], input: &[u8]) {
        self.launch_in(&self.checkout.directory, arguments, input);
    }

    pub(super) fn launch_in(&self, directory: &Path, arguments: &[&str], input: &[u8]) {
        let Some(program) = &self.options.program else { return };
        log::debug!("starting `padlog {}` in the background", arguments.join(" "));
        let mut command = Command::new(program);
        command.args(arguments).current_dir(directory);
        let stdin = disk::file_holding(input).map_or(Stdio::null(), Stdio::from);
        // Whoever waits for our output to end, or signals our group, must not catch it too.
        command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        if let Ok(mut child) = command.spawn() {
            // A server lives on, and must not collect dead children.
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}

impl Transaction<'_> {
    /// Adds `bytes` to the count of what is loose, and starts packing if that is due. A store that
    /// `has_history` and no count is from 0.1.0, and may hold any amount.
    pub(super) fn count_unpacked(&self, bytes: u64, has_history: bool) {
        let path = self.store.local_dir().join(UNPACKED);
        let count = || -> io::Result<u64> {
            let mut options = File::options();
            let mut file = match disk::unless_missing(options.read(true).write(true).open(&path))? {
                Some(file) => file,
                None => {
                    let file = options.create(true).open(&path)?;
                    self.store.disk().share(&path).map(|()| file)?
                }
            };
            let mut text = String::new();
            let _ = file.read_to_string(&mut text);
            let unknown = if has_history { PACK_FROM } else { 0 };
            let total = text.trim().parse().unwrap_or(unknown).saturating_add(bytes);
            let left = if total < PACK_FROM { total } else { 0 };
            // In place, because ext4 flushes a file that is renamed over another.
            let line = format!("{left:<20}\n");
            file.write_all_at(line.as_bytes(), 0)?;
            if text.len() != line.len() {
                file.set_len(line.len() as u64)?;
            }
            Ok(total)
        };
        let is_due = count().is_ok_and(|total| total >= PACK_FROM);
        if is_due && !matches!(self.store.checkout.flag(settings::AUTO_PACK), Ok(Some(false))) {
            self.store.launch(&["gc", "--objects-only"], b"");
        }
    }
}
