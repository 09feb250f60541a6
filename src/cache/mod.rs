//! Derived values, kept by the ids of what they come from, so that they cannot go stale.
//!
//! A file that is damaged, missing or of another schema only costs time. Nothing here waits or fails.

mod catalog;
mod memos;
mod records;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::memos::Memos;
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::git::disk::Disk;
use crate::model::digest::sha256;

/// Raise the last number whenever a cached value changes its shape or its meaning.
const SCHEMA: &str = concat!(env!("CARGO_PKG_VERSION"), "/2");
/// The names of the files that may quote uncommitted code start so.
pub const MEMOS: &str = "memo-";

#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    pub disk: Disk,
}

/// A number that is the same in every copy of padlog whose caches mean the same.
pub fn schema() -> u32 {
    crc32fast::hash(SCHEMA.as_bytes())
}

impl Cache {
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A reader must not create padlog's directory in a repository that has none.
    pub fn may_write(&self) -> bool {
        self.folder.parent().is_some_and(Path::exists)
    }

    /// Removes the files whose names begin with `start`, and that nothing has written for `age`.
    pub fn prune(&self, start: &str, age: Duration) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|file| file.modified());
            let is_old = written.is_ok_and(|time| time.elapsed().unwrap_or_default() >= age);
            if is_old && entry.file_name().to_string_lossy().starts_with(start) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// What `derive` gives, which is kept in `slot` for as long as `inputs` stay the same. It may
    /// quote uncommitted code, so only its owner can read it.
    pub fn memo<T: Serialize + DeserializeOwned>(
        &self,
        slot: &str,
        inputs: &str,
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let path = self.file(&format!("{MEMOS}{:.16}", sha256(slot.as_bytes())));
        let key = sha256(inputs.as_bytes()).into_bytes();
        let mut kept = None;
        records::for_each(&path, |found, json| {
            if found == key {
                kept = serde_json::from_slice(json).ok();
            }
        });
        if let Some(kept) = kept {
            return Ok(kept);
        }
        let value = derive()?;
        if self.may_write() {
            let fill =
                |file: &mut fs::File| records::write(file, &key, &serde_json::to_vec(&value)?);
            let _ = self.disk.replace_privately(&path, fill);
        }
        Ok(value)
    }

    /// Calls `visit` with the place in `ids` and the value of each, in no fixed order. Values
    /// that the file `name` lacks come from `derive`, whose failures are returned by place.
    pub fn by_object(
        &self,
        name: &str,
        ids: &[Oid],
        derive: impl Fn(Oid) -> Result<Vec<u8>>,
        mut visit: impl FnMut(usize, &[u8]),
    ) -> Vec<(usize, Error)> {
        let path = self.file(name);
        let mut missing: HashMap<&[u8], Vec<usize>> = HashMap::with_capacity(ids.len());
        for (place, id) in ids.iter().enumerate() {
            missing.entry(id.0.as_bytes()).or_default().push(place);
        }
        records::for_each(&path, |id, value| {
            for place in missing.remove(id).unwrap_or_default() {
                visit(place, value);
            }
        });

        let mut failures = Vec::new();
        let mut derived = missing.iter().filter_map(|(id, places)| match derive(ids[places[0]]) {
            Ok(value) => {
                places.iter().for_each(|place| visit(*place, &value));
                Some((*id, value))
            }
            Err(error) => {
                failures.extend(places.iter().map(|place| (*place, error.clone())));
                None
            }
        });
        if let Some(first) = derived.next() {
            let _ = self.disk.replace(&path, |file| {
                let mut out = BufWriter::with_capacity(records::BUFFER, file);
                let known = ids.iter().map(|id| id.0.as_bytes());
                let mut kept: HashSet<_> = known.filter(|id| !missing.contains_key(id)).collect();
                let mut written = Ok(());
                records::for_each(&path, |id, value| {
                    if kept.remove(id) && written.is_ok() {
                        written = records::write(&mut out, id, value);
                    }
                });
                written?;
                for (id, value) in std::iter::once(first).chain(&mut derived) {
                    records::write(&mut out, id, &value)?;
                }
                out.flush()
            });
        }
        // Whatever could not be saved must still be visited.
        derived.for_each(drop);
        failures
    }
}
