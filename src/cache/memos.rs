//! Many small answers in one file, each under a key that says all that it depends on.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, MEMOS, records};
use crate::error::Result;

const MOST_BYTES: usize = 2_000_000;
/// An answer may quote uncommitted code, so it expires, and only its owner can read it.
const DAYS_KEPT: u32 = 7;

/// The file is read at the first question, and written when this is dropped.
pub struct Memos {
    cache: Cache,
    name: &'static str,
    /// Each value is the day on which it was made, and then JSON.
    kept: OnceCell<HashMap<Vec<u8>, Vec<u8>>>,
    added: RefCell<HashMap<Vec<u8>, Vec<u8>>>,
}

impl Memos {
    pub fn new(cache: Cache, name: &'static str) -> Self {
        Self { cache, name, kept: OnceCell::new(), added: RefCell::default() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let added = self.added.borrow();
        let kept = self.kept.get_or_init(|| self.read());
        let value = added.get(key.as_bytes()).or(kept.get(key.as_bytes()))?;
        serde_json::from_slice(value.get(4..)?).ok()
    }

    pub fn put<T: Serialize>(&self, key: &str, value: &T) {
        if let Ok(json) = serde_json::to_vec(value) {
            self.added
                .borrow_mut()
                .insert(key.into(), [&today().to_be_bytes(), &json[..]].concat());
        }
    }

    pub fn get_or<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or_else(|| derive().inspect(|value| self.put(key, value)), Ok)
    }

    fn read(&self) -> HashMap<Vec<u8>, Vec<u8>> {
        let mut kept = HashMap::new();
        records::for_each(&self.file(), |key, value| drop(kept.insert(key.into(), value.into())));
        kept
    }

    fn file(&self) -> std::path::PathBuf {
        self.cache.file(&format!("{MEMOS}{}", self.name))
    }
}

impl Drop for Memos {
    fn drop(&mut self) {
        let added = self.added.take();
        if added.is_empty() || !self.cache.may_write() {
            return;
        }
        // Another process may have added its own since this one read the file.
        let mut earlier = Vec::new();
        let oldest = (today() - DAYS_KEPT).to_be_bytes();
        records::for_each(&self.file(), |key, value| {
            if value >= &oldest[..] && !added.contains_key(key) {
                earlier.push((key.to_vec(), value.to_vec()));
            }
        });
        let _ = self.cache.disk.replace_privately(&self.file(), |file| {
            let mut out = BufWriter::with_capacity(records::BUFFER, file);
            let mut room = MOST_BYTES;
            for (key, value) in added.into_iter().chain(earlier) {
                let Some(left) = room.checked_sub(key.len() + value.len()) else { continue };
                room = left;
                records::write(&mut out, &key, &value)?;
            }
            out.flush()
        });
    }
}

fn today() -> u32 {
    let days = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 86_400;
    (days as u32).max(DAYS_KEPT)
}
