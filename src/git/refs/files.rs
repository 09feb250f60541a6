//! Loose and packed refs, by git's own protocol.
//!
//! `git pack-refs` writes a ref into `packed-refs` before it removes the loose file. So whoever
//! reads the loose file first and a freshly opened `packed-refs` second cannot miss a ref.
//!
//! A ref's lock is the file `<ref>.lock`, and its age says nothing: `git update-ref --stdin` holds
//! one for as long as its caller likes. So we take it as a hard link to our own file `PENDING`.
//! After a kill, the two are still one file, which no lock of another program can be.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix::refs::packed;
use rustix::fs::{Mode, OFlags};
use tempfile::{NamedTempFile, TempPath};

use super::Swap;
use crate::error::{Code, Error, Result};
use crate::git::Oid;
use crate::git::disk::{self, Disk, Unflushed, unless_missing};
use crate::git::failure::{self, At};

/// Git passes over any `.lock`, and no ref of ours starts with a plus.
const PENDING: &str = "+pending.lock";
const MAP_PACKED_REFS_FROM: u64 = 32 * 1024;

pub struct Files {
    pub git_dir: PathBuf,
    pub hash: gix::hash::Kind,
    pub disk: Disk,
}

/// A ref's next value, on its way to the disk.
pub struct Prepared {
    file: NamedTempFile,
    unflushed: Unflushed,
}

impl Files {
    pub fn find(&self, name: &str) -> Result<Option<Oid>> {
        if let Some(id) = self.loose(rustix::fs::CWD, &self.git_dir.join(name), name)? {
            return Ok(Some(id));
        }
        let Some(packed) = self.packed()? else { return Ok(None) };
        let found = packed.try_find(name).map_err(|error| bad_packed_refs(&error))?;
        Ok(found.map(|reference| Oid(reference.target())))
    }

    pub fn list(&self, folder: &str) -> Result<Vec<(String, Result<Oid>)>> {
        let path = self.git_dir.join(folder);
        let mut refs = BTreeMap::new();
        if let Some(directory) = unless_missing(File::open(&path)).at(&path)? {
            for name in loose_names(&path, "")? {
                if let Some(id) = self.loose(&directory, name.as_ref(), folder).transpose() {
                    refs.insert(name, id);
                }
            }
        }
        for (name, id) in self.packed_in(folder)? {
            refs.entry(name).or_insert(Ok(id));
        }
        Ok(refs.into_iter().collect())
    }

    /// The names in `folder` that begin with `start`. One may come twice.
    pub fn names(&self, folder: &str, start: &str) -> Result<Vec<String>> {
        let mut names = loose_names(&self.git_dir.join(folder), start)?;
        let packed = self.packed_in(&format!("{folder}{start}"))?;
        names.extend(packed.into_iter().map(|(rest, _)| format!("{start}{rest}")));
        Ok(names)
    }

    /// Writes the value `new` beside the ref `name`, and starts flushing it.
    pub fn prepare(&self, name: &str, new: Oid) -> Result<Prepared> {
        let path = self.git_dir.join(name).with_file_name(PENDING);
        let mut unflushed = Unflushed::default();
        let mut write = || {
            clear_leftovers(&path)?;
            self.create(&path, new, &mut unflushed)
        };
        let file = write().at(&path)?;
        disk::start_flush(file.as_file());
        Ok(Prepared { file, unflushed })
    }

    /// Puts `new` in place if the ref holds what `is_expected`.
    pub fn replace(
        &self,
        name: &str,
        new: Oid,
        prepared: Prepared,
        patience: Duration,
        is_expected: impl Fn(Result<Option<Oid>>) -> Result<bool>,
    ) -> Result<Swap> {
        let path = self.git_dir.join(name);
        let Prepared { file, mut unflushed } = prepared;
        disk::flush(file.as_file()).at(&path)?;
        let lock = self.lock(&path, new, file.path(), patience, &mut unflushed)?;
        // Git does not know our lock, so the value counts only when read under git's.
        if !is_expected(self.find(name))? {
            return Ok(Swap::Moved);
        }
        lock.persist(&path).map_err(io::Error::from).at(&path)?;
        drop(file);
        unflushed.flush().at(&path).map_err(failure::not_durable).map(|()| Swap::Done)
    }

    /// A file that did not exist, holding `id`. It is removed again unless it is persisted.
    fn create(&self, path: &Path, id: Oid, unflushed: &mut Unflushed) -> io::Result<NamedTempFile> {
        let directory = path.parent().unwrap_or(&self.git_dir);
        let file = self.disk.within(directory, unflushed, || File::create_new(path))?;
        unflushed.add(directory);
        let mut file = NamedTempFile::from_parts(file, TempPath::try_from_path(path)?);
        self.disk.share(path)?;
        file.write_all(format!("{id}\n").as_bytes()).map(|()| file)
    }

    /// Makes `pending`, which holds `new`, the ref's lock. As it is flushed already, the lock is
    /// held for microseconds, and a kill hardly ever leaves it.
    fn lock(
        &self,
        reference: &Path,
        new: Oid,
        pending: &Path,
        patience: Duration,
        unflushed: &mut Unflushed,
    ) -> Result<TempPath> {
        let path = reference.with_added_extension("lock");
        let mut take = || match fs::hard_link(pending, &path) {
            Ok(()) => TempPath::try_from_path(&path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(error),
            // Some file systems have no hard links.
            Err(_) => {
                let file = self.create(&path, new, unflushed)?;
                disk::flush(file.as_file()).map(|()| file.into_temp_path())
            }
        };
        let started = Instant::now();
        loop {
            match take() {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                taken => return taken.at(&path),
            }
            if started.elapsed() > patience {
                let message = format!("another program holds the lock {}", path.display());
                return Err(Error::new(Code::LockTimeout, message, failure::WAIT_FOR_GIT));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Reads with three system calls, because a listing does this for every ref.
    fn loose(
        &self,
        directory: impl rustix::fd::AsFd,
        path: &Path,
        shown_as: &str,
    ) -> Result<Option<Oid>> {
        let mut content = [0; 80];
        let read =
            rustix::fs::openat(directory, path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())
                .and_then(|file| rustix::io::read(file, &mut content[..]));
        // Git leaves empty directories behind, and they are not refs.
        let length = match read {
            Err(rustix::io::Errno::ISDIR) => None,
            read => unless_missing(read.map_err(io::Error::from)).at(path)?,
        };
        let Some(length) = length else { return Ok(None) };
        let id =
            Oid::from_hex(content[..length].trim_ascii_end()).filter(|id| id.0.kind() == self.hash);
        id.map(Some).ok_or_else(|| {
            let name =
                if path.is_absolute() { shown_as.into() } else { Path::new(shown_as).join(path) };
            failure::damaged(format!("the ref {} does not hold a commit id", name.display()))
        })
    }

    fn packed(&self) -> Result<Option<packed::Buffer>> {
        match packed::Buffer::open(
            self.git_dir.join("packed-refs"),
            MAP_PACKED_REFS_FROM,
            self.hash,
        ) {
            Ok(buffer) => Ok(Some(buffer)),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(bad_packed_refs(&error)),
        }
    }

    fn packed_in(&self, folder: &str) -> Result<Vec<(String, Oid)>> {
        let Some(packed) = self.packed()? else { return Ok(Vec::new()) };
        let entry = |reference: packed::Reference<'_>| {
            (
                String::from_utf8_lossy(&reference.name.as_bstr()[folder.len()..]).into_owned(),
                Oid(reference.target()),
            )
        };
        let entries = packed
            .iter_prefixed(folder.into())
            .and_then(|refs| refs.map(|found| found.map(entry)).collect());
        entries.map_err(|error| bad_packed_refs(&error))
    }
}

/// Whether `lock` is our pending file, under either of its names.
pub fn is_own_lock(lock: &Path) -> bool {
    let inode = |path: &Path| fs::symlink_metadata(path).ok().map(|found| found.ino());
    inode(lock).is_some_and(|own| Some(own) == inode(&lock.with_file_name(PENDING)))
}

/// Removes what a killed writer left. No other is at work, as we hold the store's lock.
fn clear_leftovers(pending: &Path) -> io::Result<()> {
    if !pending.exists() {
        return Ok(());
    }
    // The pending file goes last, because it is the proof that the lock is ours.
    for lock in disk::locks_below(&pending.with_file_name("")) {
        if lock != pending && lock.parent() == pending.parent() && is_own_lock(&lock) {
            fs::remove_file(lock)?;
        }
    }
    fs::remove_file(pending)
}

fn loose_names(folder: &Path, start: &str) -> Result<Vec<String>> {
    let Some(entries) = unless_missing(fs::read_dir(folder)).at(folder)? else {
        return Ok(Vec::new());
    };
    let mut names = Vec::new();
    for entry in entries {
        let Some(entry) = unless_missing(entry).at(folder)? else { continue };
        let name = entry.file_name();
        if name.as_encoded_bytes().starts_with(start.as_bytes()) {
            names.extend(name.into_string());
        }
    }
    names.retain(|name| !name.starts_with('.') && !name.ends_with(".lock"));
    Ok(names)
}

fn bad_packed_refs(error: &gix::Error) -> Error {
    failure::damaged(format!("cannot read packed-refs: {}", failure::causes(error)))
}
