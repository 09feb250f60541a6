//! A session's bell: a file that its client watches, and that changes when the session should wake.
//! The process that listens for the session holds its lock.

use std::fs::{File, TryLockError};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::Presence;
use crate::error::Result;
use crate::git::failure::At;

pub(super) const BELLS: &str = "bells";

pub struct Bell {
    file: File,
    pub path: PathBuf,
}

impl Presence {
    pub fn bell(&self, session: &str) -> Result<Bell> {
        let path = self.presence_file(BELLS, session);
        let open = || File::options().write(true).create(true).truncate(false).open(&path);
        let file =
            self.disk.within(&self.folder.join(BELLS), &mut Default::default(), open).at(&path)?;
        Ok(Bell { file, path })
    }

    /// This also ends its listener.
    pub fn remove_bell(&self, session: &str) {
        let _ = std::fs::remove_file(self.presence_file(BELLS, session));
    }

    pub fn has_listener(&self, session: &str) -> bool {
        let bell = File::open(self.presence_file(BELLS, session));
        bell.is_ok_and(|bell| matches!(bell.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Bell {
    /// Fails if another listener has it. Whoever only looks lets go in a moment.
    pub fn take(&self) -> bool {
        (0..5).any(|attempt| {
            std::thread::sleep(Duration::from_millis(10) * attempt);
            self.file.try_lock().is_ok()
        })
    }

    pub fn exists(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.nlink() > 0)
    }

    pub fn ring(&self) -> Result<()> {
        self.file.write_all_at(format!("{:.9}\n", Timestamp::now()).as_bytes(), 0).at(&self.path)
    }
}
