//! Private files for text that is not stored yet, so that a failed write loses nothing.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::error::Error;

/// Writes `bytes` to a new file with mode 0600 in the temporary directory.
pub fn create(bytes: &[u8]) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("padlog-draft-").suffix(".md");
    let mut file = builder.tempfile().or_else(|_| builder.tempfile_in("/tmp"))?;
    file.write_all(bytes)?;
    Ok(file.keep()?.1)
}

/// `error`, with `bytes` kept in a draft that it names.
pub fn keep(bytes: &[u8], mut error: Error) -> Error {
    match create(bytes) {
        Ok(path) => error.draft = Some(path.display().to_string()),
        Err(cause) => {
            error.message += &format!("\nyour text could not be kept in a draft either: {cause}")
        }
    }
    error
}
