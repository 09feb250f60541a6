//! What went wrong below the store, in words that say what to do.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::error::{Code, Error, Result};

pub const USE_SEPARATE_STORE: &str = "keep padlog's data in a directory of its own: set PADLOG_STORE=DIR, or run `git config padlog.store DIR`";

pub const WAIT_FOR_GIT: &str = "wait for it to finish and run the command again; if no git command is running, delete that lock";

pub trait At<T> {
    /// Explains a failed operation on `path`.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let cause = format!("{}: {}", path.display(), without_path(&error));
            match error.kind() {
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => read_only(&cause),
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::new(
                    Code::DiskFull,
                    format!("the disk is full ({cause})"),
                    "free some space and run the command again",
                ),
                _ => Error::new(
                    Code::Io,
                    format!("cannot use the store ({cause})"),
                    "check that path and run the command again",
                ),
            }
        })
    }
}

pub trait Output<T> {
    /// Explains a failure to write `path`, which the user named.
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T> Output<T> for io::Result<T> {
    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let message = format!("cannot write {}: {}", path.display(), without_path(&error));
            Error::new(Code::UnwritableOutput, message, "name a writable place with free space")
        })
    }
}

/// `tempfile` repeats the path in its errors.
fn without_path(error: &io::Error) -> String {
    error.to_string().split(" at path ").next().unwrap_or_default().to_owned()
}

pub fn read_only(cause: &str) -> Error {
    Error::new(
        Code::ReadOnly,
        format!("the store is read-only here ({cause})"),
        "in a sandbox, write through padlog's MCP tools, which run outside it; otherwise allow writing there, or move the store for every session with `git config padlog.store DIR`",
    )
}

/// For a failure after the ref has moved, which cannot be taken back: others may have read it.
pub fn not_durable(error: Error) -> Error {
    Error::new(
        Code::NotDurable,
        format!("the change shows, but may not survive a crash: {error}"),
        "check the disk, and read the document before you repeat the command",
    )
}

pub fn damaged(message: impl Into<String>) -> Error {
    Error::new(
        Code::Damaged,
        message,
        "see what is broken with `padlog doctor`, and repair it with `padlog doctor --fix`",
    )
}

/// Says which document an error is about.
pub fn about(document: &str, error: Error) -> Error {
    Error { message: format!("cannot read {document}: {error}"), line: None, ..error }
}

/// A library's error with its causes, on one line.
pub fn causes(error: &gix::Error) -> String {
    error.iter_errors().map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
