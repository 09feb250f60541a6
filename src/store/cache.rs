//! Values derived from objects, kept by object id so that they cannot go stale.
//!
//! The file is a run of records: id length, value length, checksum, id, value. Reading stops at
//! the first bad one, so a damaged file only costs time. Nothing here waits or fails.
//!
//! Each checksum starts from a number for this build of padlog. So what another build wrote, in
//! whatever shape, reads as damaged and is derived again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Store;
use crate::error::{Error, Result};
use crate::git::Oid;

use crate::model::digest::sha256;
use serde::Serialize;
use serde::de::DeserializeOwned;

const FOLDER: &str = "cache";
const MEMO: &str = "memo-";
const BUFFER: usize = 64 * 1024;
/// Bounds what a damaged length can make us allocate.
const LARGEST_VALUE: usize = 16 * 1024 * 1024;

/// The files of a commit. Asking it costs far less than asking the file system.
pub struct FileSet(Vec<[u8; 4]>);

impl FileSet {
    pub fn has(&self, path: &str) -> bool {
        self.0
            .binary_search_by_key(&u32::from_be_bytes(Self::checksum(path)), |bytes| {
                u32::from_be_bytes(*bytes)
            })
            .is_ok()
    }

    fn checksum(path: &str) -> [u8; 4] {
        crc32fast::hash(path.as_bytes()).to_be_bytes()
    }
}

impl Store {
    /// A file that stands where the caches' folder must.
    pub(super) fn obstacle_to_caching(&self) -> Option<PathBuf> {
        Some(self.local_dir().join(FOLDER)).filter(|folder| folder.exists() && !folder.is_dir())
    }

    pub(super) fn cache_file(&self, name: &str) -> PathBuf {
        self.local_dir().join(FOLDER).join(name)
    }

    /// Removes the caches that nothing has written for `age`, such as those of a worktree that is gone.
    pub fn prune_caches(&self, age: Duration) {
        self.remove_caches("", age);
    }

    /// The same for what [`Self::remembered`] keeps, which may quote uncommitted code.
    pub fn prune_memos(&self, age: Duration) {
        self.remove_caches(MEMO, age);
    }

    /// Removes the caches that hold journals' text. Deleting rows would leave it in the file's free pages.
    pub fn forget_journals(&self) {
        self.remove_caches(super::search::FILE, Duration::ZERO);
    }

    fn remove_caches(&self, prefix: &str, age: Duration) {
        for entry in fs::read_dir(self.local_dir().join(FOLDER)).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|file| file.modified());
            let is_old = written.is_ok_and(|time| time.elapsed().unwrap_or_default() >= age);
            if is_old && entry.file_name().to_string_lossy().starts_with(prefix) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub fn committed_files(&self) -> FileSet {
        let derive = |commit| {
            let mut files: Vec<_> = self
                .checkout
                .files_of(commit)?
                .iter()
                .map(|path| FileSet::checksum(path))
                .collect();
            files.sort_unstable();
            Ok(files.into_flattened())
        };
        let worktree = crc32fast::hash(self.checkout.root.as_os_str().as_encoded_bytes());
        let (head, mut files) = (Vec::from_iter(self.checkout.head_commit()), Vec::new());
        self.cached(&format!("files-{worktree:x}"), &head, derive, |_, bytes| {
            files = bytes.as_chunks().0.to_vec()
        });
        FileSet(files)
    }

    /// What `derive` gives, which is kept in `slot` for as long as `inputs` stay the same. It may
    /// quote uncommitted code, so only its owner can read it.
    pub fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        slot: &str,
        inputs: &str,
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let id = Oid::from_hex(&sha256(inputs.as_bytes()).as_bytes()[..40]);
        let (path, mut kept) =
            (self.cache_file(&format!("{MEMO}{:.16}", sha256(slot.as_bytes()))), None);
        each_record(&path, self.options.build, |found, json| {
            kept = serde_json::from_slice(json).ok().filter(|_| Some(found) == id);
        });
        if let Some(kept) = kept {
            return Ok(kept);
        }
        let value = derive()?;
        if let (Some(id), Ok(json), true) =
            (id, serde_json::to_vec(&value), self.local_dir().exists())
        {
            let _ = self
                .disk()
                .replace_privately(&path, |file| write_record(file, self.options.build, id, &json));
        }
        Ok(value)
    }

    /// Calls `visit` with the place in `ids` and the value of each, in no fixed order. Values
    /// that the cache `name` lacks come from `derive`, whose failures are returned by place.
    pub(super) fn cached(
        &self,
        name: &str,
        ids: &[Oid],
        derive: impl Fn(Oid) -> Result<Vec<u8>>,
        mut visit: impl FnMut(usize, &[u8]),
    ) -> Vec<(usize, Error)> {
        let (path, build) = (self.cache_file(name), self.options.build);
        let mut missing: HashMap<Oid, Vec<usize>> = HashMap::with_capacity(ids.len());
        for (place, id) in ids.iter().enumerate() {
            missing.entry(*id).or_default().push(place);
        }
        each_record(&path, build, |id, value| {
            for place in missing.remove(&id).unwrap_or_default() {
                visit(place, value);
            }
        });

        let mut failures = Vec::new();
        let mut derived = missing.iter().filter_map(|(id, places)| match derive(*id) {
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
            let _ = self.disk().replace(&path, |file| {
                let mut out = BufWriter::with_capacity(BUFFER, file);
                let mut kept: HashSet<_> =
                    ids.iter().filter(|id| !missing.contains_key(id)).collect();
                let mut written = Ok(());
                each_record(&path, build, |id, value| {
                    if kept.remove(&id) && written.is_ok() {
                        written = write_record(&mut out, build, id, value);
                    }
                });
                written?;
                std::iter::once(first)
                    .chain(&mut derived)
                    .try_for_each(|(id, value)| write_record(&mut out, build, id, &value))?;
                out.flush()
            });
        }
        // Whatever could not be saved must still be visited.
        derived.for_each(drop);
        failures
    }
}

fn checksum_of(record: &[u8], build: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(build);
    hasher.update(record);
    hasher.finalize()
}

fn each_record(path: &Path, build: u32, mut visit: impl FnMut(Oid, &[u8])) {
    let Ok(file) = File::open(path) else { return };
    let mut from = BufReader::with_capacity(BUFFER, file);
    let mut record = Vec::new();
    while let Some((id, value)) = read_record(&mut from, build, &mut record) {
        visit(id, value);
    }
}

fn read_record<'r>(
    from: &mut impl Read,
    build: u32,
    record: &'r mut Vec<u8>,
) -> Option<(Oid, &'r [u8])> {
    let mut header = [[0; 4]; 3];
    from.read_exact(header.as_flattened_mut()).ok()?;
    let [id_length, value_length, checksum] = header.map(u32::from_le_bytes);
    let length = id_length as usize + value_length as usize;
    record.resize(Some(length).filter(|length| *length <= LARGEST_VALUE)?, 0);
    from.read_exact(record).ok()?;
    let (id, value) = record.split_at(id_length as usize);
    let id = gix::oid::try_from_bytes(id).ok()?.to_owned();
    (checksum_of(record, build) == checksum).then_some((Oid(id), value))
}

fn write_record(out: &mut impl Write, build: u32, id: Oid, value: &[u8]) -> io::Result<()> {
    let id = id.0.as_bytes();
    let record = [id, value].concat();
    let header = [id.len() as u32, value.len() as u32, checksum_of(&record, build)];
    out.write_all(header.map(u32::to_le_bytes).as_flattened())?;
    out.write_all(&record)
}
