//! File locks. The kernel owns them, so a killed holder releases its own.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::disk::{Disk, Unflushed};
use super::failure::At;
use crate::error::{Code, Error, Result};

/// The file whose lock orders writers.
pub const WRITERS: &str = "lock";
/// The file whose lock lets one sync or import run at a time. No ordinary write waits for it.
pub const TRANSFERS: &str = "transfer-lock";
/// The file whose lock is held by the one process that syncs in the background.
pub const AUTO_SYNC: &str = "auto-sync-lock";
/// The file whose lock lets one process pack at a time. No write waits for it.
pub const PACKING: &str = "pack-lock";
pub const PATIENCE: Duration = Duration::from_secs(10);
/// A queue that keeps moving earns this many times the patience, and no more.
const ROUNDS: usize = 12;

/// Held until it is dropped, which closes the file.
pub struct Lock {
    _file: fd_lock::RwLock<File>,
}

impl Lock {
    /// Waits for the lock, unless one holder keeps it for longer than `patience`.
    pub fn take(path: &Path, disk: Disk, patience: Duration) -> Result<Self> {
        let mut file = fd_lock::RwLock::new(open(path, disk).at(path)?);
        match file.try_write().map(sign) {
            Ok(()) => Ok(Self { _file: file }),
            Err(error) if error.kind() == ErrorKind::WouldBlock && !patience.is_zero() => {
                Self::wait(file, path, patience)
            }
            Err(error) => Err(error).at(path),
        }
    }

    /// Blocking in the kernel is fairer and quicker than polling, but has no timeout, so a
    /// thread does it. If we have given up by then, its send fails and drops the lock.
    fn wait(mut file: fd_lock::RwLock<File>, path: &Path, patience: Duration) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let waiter = move || {
            let taken = loop {
                match file.write().map(sign) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    taken => break taken,
                }
            };
            let _ = sender.send(taken.map(|()| Self { _file: file }));
        };
        std::thread::Builder::new().spawn(waiter).at(path)?;
        let signature = || fs::read_to_string(path).unwrap_or_default();
        let mut holder = signature();
        for _ in 0..ROUNDS {
            if let Ok(taken) = receiver.recv_timeout(patience) {
                return taken.at(path);
            }
            let earlier = std::mem::replace(&mut holder, signature());
            if holder == earlier {
                break;
            }
        }
        let process =
            holder.split_whitespace().next().map(|pid| format!(" (last taken by process {pid})"));
        Err(Error::new(
            Code::LockTimeout,
            format!(
                "gave up waiting for the lock {}{}",
                path.display(),
                process.unwrap_or_default()
            ),
            "resume or end the process that holds it, then run the command again",
        ))
    }
}

fn open(path: &Path, disk: Disk) -> io::Result<File> {
    let directory = path.parent().ok_or(ErrorKind::NotFound)?;
    let mut options = File::options();
    if let Some(file) = super::disk::unless_missing(options.write(true).open(path))? {
        return Ok(file);
    }
    // A separate store starts with this directory, so its name must last.
    let mut unflushed = Unflushed::default();
    options.create(true);
    let file = disk.within(directory, &mut unflushed, || options.open(path))?;
    disk.share(path)?;
    unflushed.flush()?;
    Ok(file)
}

/// Keeps the lock past the guard's life, and leaves a mark by which those waiting can tell a
/// moving queue from a stuck holder.
fn sign(guard: fd_lock::RwLockWriteGuard<'_, File>) {
    let mark =
        format!("{:<10} {:<20}\n", std::process::id(), jiff::Timestamp::now().as_microsecond());
    let _ = guard.write_all_at(mark.as_bytes(), 0);
    std::mem::forget(guard);
}
