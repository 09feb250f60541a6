//! Loose and packed refs, by git's own protocol.
//!
//! `git pack-refs` writes a ref into `packed-refs` before it removes the loose file. So whoever
//! reads the loose file first and a freshly opened `packed-refs` second cannot miss a ref.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix::refs::packed;
use rustix::fs::{Mode, OFlags};
use tempfile::NamedTempFile;

use super::{ABANDONED_AFTER, Swap};
use crate::error::{Error, Result};
use crate::store::disk::{Disk, Unflushed, unless_missing};
use crate::store::failure::{self, At};
use crate::store::objects::Oid;

const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MAP_PACKED_REFS_FROM: u64 = 32 * 1024;

pub struct Files {
    pub git_dir: PathBuf,
    pub hash: gix::hash::Kind,
    pub disk: Disk,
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
            for name in loose_names(&path)? {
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

    /// A name that is both loose and packed comes twice.
    pub fn names(&self, folder: &str) -> Result<Vec<String>> {
        let mut names = loose_names(&self.git_dir.join(folder))?;
        names.extend(self.packed_in(folder)?.into_iter().map(|(name, _)| name));
        Ok(names)
    }

    pub fn swap(&self, name: &str, old: Option<Oid>, new: Oid) -> Result<Swap> {
        self.replace(name, new, |found| Ok(found? == old))
    }

    /// Replaces a file that holds no id.
    pub fn mend(&self, name: &str, new: Oid) -> Result<Swap> {
        self.replace(name, new, |found| Ok(found.is_err()))
    }

    fn replace(
        &self,
        name: &str,
        new: Oid,
        is_expected: impl Fn(Result<Option<Oid>>) -> Result<bool>,
    ) -> Result<Swap> {
        let path = self.git_dir.join(name);
        let mut unflushed = Unflushed::default();
        let mut lock = self.lock(&path, &mut unflushed)?;
        // Git does not know our lock, so the value counts only when read under git's.
        if !is_expected(self.find(name))? {
            return Ok(Swap::Moved);
        }
        let publish = || {
            self.disk.share(lock.path())?;
            lock.write_all(format!("{new}\n").as_bytes())?;
            lock.as_file().sync_all()?;
            lock.persist(&path).map_err(io::Error::from)
        };
        publish().at(&path)?;
        unflushed.flush().at(&path).map_err(failure::not_durable).map(|()| Swap::Done)
    }

    /// Creates `<ref>.lock`. No other padlog can be using one, as we hold the store's lock.
    fn lock(&self, reference: &Path, unflushed: &mut Unflushed) -> Result<NamedTempFile> {
        let path = reference.with_added_extension("lock");
        let directory = reference.parent().unwrap_or(&self.git_dir);
        unflushed.add(directory);
        let started = Instant::now();
        let mut watched = (None, started);
        while started.elapsed() < LONGEST_WAIT {
            match self.disk.within(directory, unflushed, || File::create_new(&path)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => {
                    let file = created.at(&path)?;
                    return Ok(NamedTempFile::from_parts(
                        file,
                        tempfile::TempPath::try_from_path(&path).at(&path)?,
                    ));
                }
            }
            // Our own watch decides, not the file's age, so that a wrong clock cannot.
            let holder = fs::symlink_metadata(&path)
                .ok()
                .map(|lock| (lock.ino(), lock.ctime(), lock.ctime_nsec()));
            if holder != watched.0 {
                watched = (holder, Instant::now());
            } else if watched.1.elapsed() >= ABANDONED_AFTER {
                unless_missing(fs::remove_file(&path)).at(&path)?;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Err(Error::unavailable(
            "lock_timeout",
            format!("another program keeps locking {}", path.display()),
            "wait for it to finish and run the command again",
        ))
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

fn loose_names(folder: &Path) -> Result<Vec<String>> {
    let Some(entries) = unless_missing(fs::read_dir(folder)).at(folder)? else {
        return Ok(Vec::new());
    };
    let mut names = Vec::new();
    for entry in entries {
        let name = unless_missing(entry)
            .at(folder)?
            .and_then(|entry| entry.file_name().into_string().ok());
        names.extend(name.filter(|name| !name.starts_with('.') && !name.ends_with(".lock")));
    }
    Ok(names)
}

fn bad_packed_refs(error: &gix::Error) -> Error {
    failure::damaged(format!("cannot read packed-refs: {}", failure::causes(error)))
}
