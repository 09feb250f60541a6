//! The bare repository that `padlog.store` names.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::database::{self, Database};
use super::disk::{self, Disk, Unflushed};
use super::failure::At;
use super::{Git, trust};
use crate::error::{Code, Error, Result};

/// The setting that marks a repository as made by padlog, so that a purge may delete it whole.
pub const CREATED_BY_US: &str = "padlog.created";

/// Opens the store, or returns `None` if no write has created it yet.
pub fn open(directory: &Path) -> Result<Option<Database>> {
    if !directory.join("HEAD").exists() {
        return check_vacant(directory).map(|()| None);
    }
    // Nothing in the environment is about this repository, but the user's own settings still are.
    let mut permissions = gix::open::Permissions::default();
    permissions.env = gix::open::permissions::Environment {
        home: gix::sec::Permission::Allow,
        xdg_config_home: gix::sec::Permission::Allow,
        ..gix::open::permissions::Environment::isolated()
    };
    let owner = gix::sec::Trust::from_path_ownership(directory).at(directory)?;
    let git = Git::in_other(directory).setting("safe.bareRepository=all");
    let options = trust::options(owner, git).permissions(permissions);
    let repository = options.open_path_as_is(true).open(directory).map_err(|error| {
        if error.is_not_found() {
            occupied(directory)
        } else {
            database::cannot_open(directory, &error)
        }
    })?;
    Database::new(repository, directory).map(Some)
}

/// Creates the store unless another writer just did. The caller holds the lock.
///
/// HEAD is what makes a directory a repository, so it comes last: a creation that was cut
/// short reads as no store, and the next write finishes it.
pub fn create(directory: &Path, hash: gix::hash::Kind) -> Result<Database> {
    if let Some(database) = open(directory)? {
        return Ok(database);
    }
    let disk = Disk::default();
    let write = |name: &str, text: &str, mut unflushed: Unflushed| {
        disk.replace(&directory.join(name), |file| {
            file.write_all(text.as_bytes()).and_then(|()| disk::flush(file))
        })?;
        unflushed.add(directory);
        unflushed.flush()
    };
    let mut unflushed = Unflushed::default();
    for name in ["objects", "refs"] {
        disk.make_directory(&directory.join(name), &mut unflushed).at(directory)?;
    }
    let config: String = match hash {
        gix::hash::Kind::Sha1 => "[core]\n\tbare = true\n\trepositoryformatversion = 0\n".into(),
        other => format!(
            "[core]\n\tbare = true\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = {other}\n"
        ),
    };
    write("config", &(config + "[padlog]\n\tcreated = true\n"), unflushed).at(directory)?;
    write("HEAD", "ref: refs/heads/main\n", Unflushed::default()).at(directory)?;
    open(directory)?.ok_or_else(|| occupied(directory))
}

/// Refuses a directory that holds anything but an unfinished store.
fn check_vacant(directory: &Path) -> Result<()> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries.at(directory)?,
    };
    for entry in entries {
        let name = entry.at(directory)?.file_name();
        let name = name.to_string_lossy();
        let is_ours = ["padlog", "objects", "refs", "config", "HEAD"].contains(&&*name)
            || disk::is_temporary(Path::new(&*name));
        // The lock's directory is made before all else.
        if name != "lost+found" && !(is_ours && directory.join("padlog").is_dir()) {
            return Err(occupied(directory));
        }
    }
    Ok(())
}

fn occupied(directory: &Path) -> Error {
    Error::new(
        Code::BadStore,
        format!("the store {} is neither empty nor a bare git repository", directory.display()),
        "point PADLOG_STORE or `git config padlog.store` at a new directory",
    )
}
