//! Files and directories made as git makes them: with `core.sharedRepository`, and flushed
//! before anything points at them.
//!
//! A flush has two steps. Writing out hands a file to the drive, and a barrier empties the drive's
//! cache. On Linux `fsync` is both. On macOS the barrier is `F_FULLFSYNC`, which is slow and covers
//! all that was written out before it, so a write needs only one before its ref moves and one after.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

/// `git repack` and `git pack-refs` remove empty directories, even just after we made them.
const ATTEMPTS: usize = 20;
/// A command at work changes or removes its temporary files sooner than this.
const ABANDONED_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default)]
pub struct Disk {
    pub sharing: gix_fs::SharedPermissions,
}

/// Directories whose entries have changed and are not durable yet.
#[derive(Debug, Default)]
pub struct Unflushed(Vec<PathBuf>);

impl Disk {
    pub fn share(self, path: &Path) -> io::Result<()> {
        gix_fs::set_shared_repository_permissions(path, self.sharing)
    }

    /// Runs `create`, which makes a file in `directory`, making that directory if it is missing.
    pub fn within<T>(
        self,
        directory: &Path,
        unflushed: &mut Unflushed,
        create: impl Fn() -> io::Result<T>,
    ) -> io::Result<T> {
        for _ in 1..ATTEMPTS {
            match create() {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    self.make_directory(directory, unflushed)?
                }
                result => return result,
            }
        }
        create()
    }

    pub fn make_directory(self, directory: &Path, unflushed: &mut Unflushed) -> io::Result<()> {
        let parent = directory.parent().ok_or(ErrorKind::NotFound)?;
        let made = match fs::create_dir(directory) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.make_directory(parent, unflushed)?;
                fs::create_dir(directory)
            }
            made => made,
        };
        unflushed.add(parent);
        match made.and_then(|()| self.share(directory)) {
            // Someone else made it, or removed it again. The caller's next attempt tells which.
            Err(error)
                if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) =>
            {
                Ok(())
            }
            made => made,
        }
    }

    /// A new file in `directory`, which is removed again unless it is persisted.
    pub fn temporary(
        self,
        directory: &Path,
        prefix: &str,
        mode: u32,
        unflushed: &mut Unflushed,
    ) -> io::Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).permissions(Permissions::from_mode(mode));
        let file = self.within(directory, unflushed, || builder.tempfile_in(directory))?;
        self.share(file.path())?;
        Ok(file)
    }

    /// Replaces `path` in one step with what `fill` writes. Readers see the old or the new
    /// file. It is durable only if `fill` flushes it.
    pub fn replace(
        self,
        path: &Path,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let directory = path.parent().ok_or(ErrorKind::NotFound)?;
        let mut file = self.temporary(directory, TEMPORARY, 0o666, &mut Unflushed::default())?;
        fill(file.as_file_mut())?;
        file.persist(path)?;
        Ok(())
    }

    /// Like [`Self::replace`], with a file that only its owner can read, even in a shared repository.
    pub fn replace_privately(
        self,
        path: &Path,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut file = self.private_file(path.parent().ok_or(ErrorKind::NotFound)?)?;
        fill(file.as_file_mut())?;
        file.persist(path)?;
        Ok(())
    }

    /// A new file in `directory` that only its owner can read. It is removed again unless it is persisted.
    pub fn private_file(self, directory: &Path) -> io::Result<NamedTempFile> {
        let create = || NamedTempFile::with_prefix_in(TEMPORARY, directory);
        self.within(directory, &mut Unflushed::default(), create)
    }
}

/// The start of the name of a file that [`Disk::replace`] is still writing.
pub const TEMPORARY: &str = ".tmp-";

pub fn is_temporary(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(TEMPORARY.as_bytes()))
}

impl Unflushed {
    pub fn add(&mut self, directory: &Path) {
        if !self.0.iter().any(|known| known == directory) {
            self.0.push(directory.to_owned());
        }
    }

    /// Makes the entries durable, with all that was written out before.
    pub fn flush(self) -> io::Result<()> {
        self.write_out()?.as_ref().map_or(Ok(()), barrier)
    }

    /// Leaves the barrier to a later flush. Returns one of the directories, still open.
    pub fn write_out(self) -> io::Result<Option<File>> {
        let mut last = None;
        for directory in &self.0 {
            match File::open(directory).and_then(|open| write_out(&open).map(|()| open)) {
                // Git packed what was in it. Some file systems cannot flush a directory at all.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::InvalidInput | ErrorKind::Unsupported
                    ) => {}
                written => last = Some(written?),
            }
        }
        Ok(last)
    }
}

/// Makes `file` durable, with all that was written out before.
pub fn flush(file: &File) -> io::Result<()> {
    write_out(file).and_then(|()| barrier(file))
}

/// Hands `file` to the drive. It is durable after the next flush.
pub fn write_out(file: &File) -> io::Result<()> {
    Ok(rustix::io::retry_on_intr(|| rustix::fs::fsync(file))?)
}

#[cfg(target_os = "macos")]
fn barrier(file: &File) -> io::Result<()> {
    use rustix::io::Errno;

    match rustix::io::retry_on_intr(|| rustix::fs::fcntl_fullfsync(file)) {
        // Network volumes refuse it. There, writing out is all that can be asked.
        Err(Errno::NOTSUP | Errno::OPNOTSUPP | Errno::INVAL | Errno::NOTTY) => Ok(()),
        done => Ok(done?),
    }
}

#[cfg(not(target_os = "macos"))]
fn barrier(_: &File) -> io::Result<()> {
    Ok(())
}

/// Starts writing `file` out without waiting, so that several flushes overlap.
pub fn start_flush(file: &File) {
    // Linux answers this advice by starting write-back. It is only a head start for `fsync`.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    #[cfg(not(target_os = "linux"))]
    let _ = file;
}

/// Turns "no such file" into `None`.
pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// The files in `directory` and below it, as far as they can be listed. No link is followed.
pub fn files_below(directory: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut pending = vec![directory.to_owned()];
    while let Some(directory) = pending.pop() {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_directory { pending.push(entry.path()) } else { files.push(entry.path()) }
        }
    }
    files.sort();
    files
}

/// What tells one file at `path` from the next, and a file from itself once it is written to.
fn fingerprint(path: &Path) -> Option<(u64, i64, i64)> {
    fs::symlink_metadata(path).ok().map(|found| (found.ino(), found.ctime(), found.ctime_nsec()))
}

/// Those of `paths` that stay as they are while we watch, so that no clock can mislead.
pub fn abandoned(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let watched: Vec<_> = paths.filter_map(|path| Some((fingerprint(&path)?, path))).collect();
    if !watched.is_empty() {
        std::thread::sleep(ABANDONED_AFTER);
    }
    let unchanged = watched.into_iter().filter(|(before, path)| fingerprint(path) == Some(*before));
    unchanged.map(|(_, path)| path).collect()
}

pub fn locks_below(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files_below(directory)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "lock"))
}

/// A file with no name, to be a child's stdin. Unlike a pipe, it cannot fill up.
pub fn file_holding(input: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::Write::write_all(&mut file, input)?;
    io::Seek::rewind(&mut file).map(|()| file)
}
