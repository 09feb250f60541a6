//! The repository that holds the refs and objects, once its format is known to be safe.

use std::path::Path;

use super::Hooks;
use super::disk::Disk;
use super::failure::{self, USE_SEPARATE_STORE};
use super::objects::Objects;
use super::refs::Refs;
use crate::error::{Code, Error, Result};

/// Extensions that change nothing about how loose objects and refs are written, or that we follow.
const KNOWN_EXTENSIONS: [&str; 9] = [
    "noop",
    "noop-v1",
    "objectformat",
    "partialclone",
    "preciousobjects",
    "refstorage",
    "relativeworktrees",
    "submodulepathconfig",
    "worktreeconfig",
];

pub struct Database {
    pub objects: Objects,
    pub refs: Refs,
    pub disk: Disk,
    pub hooks: Hooks,
}

impl Database {
    /// gix ignores formats and extensions that it does not know, so they are checked here, on
    /// every open: `git refs migrate` can change them at any time.
    pub fn new(repository: gix::Repository, git_dir: &Path) -> Result<Self> {
        let config = repository.config_snapshot();
        let version = config.integer("core.repositoryFormatVersion").unwrap_or(0);
        let sections = config.plumbing().sections_by_name("extensions").into_iter().flatten();
        let mut extensions = sections.flat_map(|section| {
            section
                .value_names()
                .map(|name| name.to_string().to_ascii_lowercase())
                .collect::<Vec<_>>()
        });
        // As in git, extensions bind only from version 1 on.
        if let Some(unknown) =
            extensions.find(|name| version > 0 && !KNOWN_EXTENSIONS.contains(&name.as_str()))
        {
            return Err(unsupported(&format!("the extension {unknown}")));
        }
        drop(extensions);
        let disk = Disk { sharing: repository.refs.shared_repository_permissions };
        let hooks = Hooks::of(&repository);
        let refs =
            match config.string("extensions.refStorage").map(|name| name.to_string()).as_deref() {
                None | Some("files") => Refs::files(git_dir, repository.object_hash(), disk),
                Some("reftable") => Refs::reftable(git_dir, hooks.clone()),
                Some(other) => return Err(unsupported(&format!("the ref storage {other}"))),
            };
        Ok(Self { objects: Objects::new(repository, git_dir, disk), refs, disk, hooks })
    }

    pub fn has_flag(&self, key: &str) -> bool {
        self.objects.repository.config_snapshot().boolean(key) == Some(true)
    }
}

pub fn cannot_open(directory: &Path, error: &gix::Error) -> Error {
    let place = directory.display();
    let cause = failure::causes(error);
    if error.is_not_found() {
        Error::new(
            Code::NoRepository,
            format!("{place} is not inside a git repository"),
            "run padlog in a checkout, name one with -C DIR, or make one with `git init`",
        )
    } else if error.is_permission_denied() {
        Error::new(
            Code::UntrustedRepository,
            format!("the repository at {place} belongs to another user or cannot be read: {cause}"),
            "if you trust it, run `git config --global --add safe.directory DIR` with its top directory",
        )
    } else {
        Error::new(
            Code::BadRepository,
            format!("cannot open the repository at {place}: {cause}"),
            "check it with `git status`; if git accepts it, upgrade padlog",
        )
    }
}

fn unsupported(feature: &str) -> Error {
    Error::new(
        Code::UnsupportedRepository,
        format!("this repository uses {feature}, which padlog does not know"),
        format!("upgrade padlog, or {USE_SEPARATE_STORE}"),
    )
}
