//! What each session has been told, and what hooks last saw of each worktree.
//!
//! Hooks of one session run in parallel and must not wait for writers, so each file is its own lock.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Presence;
use crate::model::agent::Stamps;
use crate::model::told::Told;

pub(super) const TOLD: &str = "told";
pub(super) const STAMPS: &str = "stamps";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// As the repository is.
    Shared,
    Private,
}

impl Presence {
    /// It may be a moment behind.
    pub fn told(&self, session: &str) -> Told {
        self.read(TOLD, session)
    }

    /// `None` if the change cannot be kept.
    pub fn tell<T>(&self, session: &str, change: impl FnOnce(&mut Told) -> T) -> Option<T> {
        self.update(TOLD, session, change)
    }

    /// The stamps are `None` until a hook has first looked.
    pub fn restamp<T>(
        &self,
        worktree: &str,
        change: impl FnOnce(&mut Option<Stamps>) -> T,
    ) -> Option<T> {
        self.update(STAMPS, worktree, change)
    }

    pub(super) fn read<V: Default + DeserializeOwned>(&self, folder: &str, key: &str) -> V {
        let bytes = fs::read(self.presence_file(folder, key)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub(super) fn update<V: Clone + Default + PartialEq + Serialize + DeserializeOwned, T>(
        &self,
        folder: &str,
        key: &str,
        change: impl FnOnce(&mut V) -> T,
    ) -> Option<T> {
        self.update_file(&self.presence_file(folder, key), Access::Shared, change)
    }

    pub(super) fn update_file<V: Clone + Default + PartialEq + Serialize + DeserializeOwned, T>(
        &self,
        path: &Path,
        access: Access,
        change: impl FnOnce(&mut V) -> T,
    ) -> Option<T> {
        let mode = if access == Access::Private { 0o600 } else { 0o666 };
        let open = || {
            File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .mode(mode)
                .open(path)
        };
        let directory = path.parent().filter(|_| self.folder.exists())?;
        let mut file = self.disk.within(directory, &mut Default::default(), open).ok()?;
        let mut bytes = Vec::new();
        file.lock().and_then(|()| file.read_to_end(&mut bytes)).ok()?;
        if bytes.is_empty() && access == Access::Shared {
            let _ = self.disk.share(path);
        }
        let old: V = serde_json::from_slice(&bytes).unwrap_or_default();
        let mut new = old.clone();
        let outcome = change(&mut new);
        if new != old {
            // Spaces cover what is left of a longer text, so that a reader never finds it empty.
            let json = serde_json::to_string(&new).ok()?;
            let padding = vec![b' '; bytes.len().saturating_sub(json.len())];
            file.rewind()
                .and_then(|()| file.write_all(&[json.into_bytes(), padding].concat()))
                .ok()?;
        }
        Some(outcome)
    }
}
