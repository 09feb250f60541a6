//! Reading and replacing a user's file, keeping its links and permissions.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

const LARGEST: u64 = 50_000_000;

/// `None` if there is no such file. An error says why it must be left alone.
pub fn read(path: &Path) -> Result<Option<String>, String> {
    let found = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        found => found.map_err(|error| format!("it cannot be read: {error}"))?,
    };
    if !found.is_file() || found.len() > LARGEST {
        return Err("it is not a plain file of at most 50 MB".into());
    }
    let mut text = String::new();
    match fs::File::open(path).and_then(|mut file| file.read_to_string(&mut text)) {
        Ok(_) if !text.contains('\0') => Ok(Some(text)),
        Err(error) if error.kind() != ErrorKind::InvalidData => {
            Err(format!("it cannot be read: {error}"))
        }
        _ => Err("it is not UTF-8 text".into()),
    }
}

/// `path` must not be a symbolic link.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
        return Err(ErrorKind::PermissionDenied.into());
    }
    // A rename would cut a hard link, or change the owner.
    if existing
        .as_ref()
        .is_some_and(|file| file.nlink() > 1 || file.uid() != rustix::process::geteuid().as_raw())
    {
        return fs::write(path, text);
    }
    let directory = path.parent().ok_or(ErrorKind::NotFound)?;
    fs::create_dir_all(directory)?;
    let mut new = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(directory)?;
    if let Some(existing) = existing {
        new.as_file().set_permissions(existing.permissions())?;
    }
    new.write_all(text.as_bytes())?;
    // On macOS, `sync_all` asks for more than a network volume can do.
    rustix::fs::fsync(&new)?;
    new.persist(path)?;
    Ok(())
}
