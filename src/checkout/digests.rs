//! Telling whether a file has changed, also where git tracks it without checking it out.

use super::status;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::Checkout;
use super::files::LARGEST_FILE;
use crate::error::{Code, Error, Result};
use crate::git::Git;
use crate::model::digest::sha256;
use crate::model::evidence::Source;

/// What the index holds for a path that is not a file on disk.
#[derive(Clone, Copy)]
pub(super) enum Indexed {
    Submodule(gix::ObjectId),
    /// Outside a sparse checkout.
    LeftOut(gix::ObjectId),
    LeftOutLink(gix::ObjectId),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Digest {
    Of(String),
    Gone,
    /// See [`Code::NotCheckedOut`].
    Unknown,
}

impl Checkout {
    /// What tells whether `path` has changed, whatever its line ends. A link is its target's name,
    /// a file too large to read is its size, and a submodule is its commit and its changes.
    pub fn digest(&self, path: &str) -> Digest {
        let full = self.root.join(path);
        let content = match fs::symlink_metadata(&full) {
            Ok(found) if found.is_symlink() => {
                fs::read_link(&full).ok().map(|target| target.into_os_string().into_encoded_bytes())
            }
            Ok(found) if found.is_file() && found.len() > LARGEST_FILE => {
                Some(found.len().to_string().into_bytes())
            }
            Ok(found) if found.is_dir() => self.submodule_state(path),
            Err(_) if let Some(Indexed::LeftOutLink(id)) = self.indexed(path) => {
                let Ok(mut link) = self.repository.find_blob(id) else { return Digest::Unknown };
                Some(link.take_data())
            }
            _ => match self.read_file(path) {
                Ok(bytes) => Source::new(path, &bytes).text(None).map(<[u8]>::to_vec),
                Err(error) if error.code == Code::NotCheckedOut => return Digest::Unknown,
                Err(_) => self.submodule_state(path),
            },
        };
        content.map_or(Digest::Gone, |content| Digest::Of(sha256(&content)[..32].to_owned()))
    }

    /// The content of `path`, if a sparse checkout leaves it out.
    pub(super) fn left_out_file(&self, path: &str) -> Option<Result<Vec<u8>>> {
        if !matches!(self.flag("core.sparseCheckout"), Ok(Some(true))) {
            return None;
        }
        let Indexed::LeftOut(id) = self.indexed(path)? else { return None };
        let is_content = |blob: &Vec<u8>| {
            blob.len() as u64 <= LARGEST_FILE && !blob.starts_with(b"version https://git-lfs.")
        };
        let blob = self.repository.find_blob(id).ok().map(|mut blob| blob.take_data());
        Some(blob.filter(is_content).ok_or_else(|| {
            Error::new(
                Code::NotCheckedOut,
                format!("{path} is outside the sparse checkout"),
                "add its directory with `git sparse-checkout add`",
            )
        }))
    }

    pub fn is_submodule(&self, path: &str) -> bool {
        matches!(self.indexed(path), Some(Indexed::Submodule(_)))
    }

    /// A clean submodule has the same state whether or not it is checked out.
    fn submodule_state(&self, path: &str) -> Option<Vec<u8>> {
        let directory = self.root.join(path);
        if !directory.join(".git").exists() {
            let Indexed::Submodule(commit) = self.indexed(path)? else { return None };
            return Some(format!("{commit}\n").into_bytes());
        }
        let git = || Git::in_other(&directory);
        // A repository with no commit has no HEAD to print.
        let mut state =
            git().run(&["rev-parse", "--verify", "--quiet", "HEAD"]).unwrap_or_default();
        for entry in self.or_report(status::read(git(), &["--no-renames"])) {
            let changed = &*entry.path.to_string_lossy();
            let digest = match self.digest(&Path::new(path).join(changed).to_string_lossy()) {
                Digest::Of(digest) => digest,
                Digest::Gone | Digest::Unknown => String::new(),
            };
            state.extend([changed, "\0", &digest, "\0"]);
        }
        Some(state.into_bytes())
    }

    fn indexed(&self, path: &str) -> Option<Indexed> {
        let list = || {
            let listed = Git::in_checkout(&self.root).run(&["ls-files", "-z", "-t", "--stage"]);
            self.or_report(listed).split_terminator('\0').filter_map(index_entry).collect()
        };
        let entries: &HashMap<_, _> = self.indexed.get_or_init(list);
        entries.get(path).copied()
    }
}

/// Reads `TAG MODE ID STAGE<tab>PATH`.
fn index_entry(line: &str) -> Option<(String, Indexed)> {
    let (about, path) = line.split_once('\t')?;
    let mut fields = about.split(' ');
    let tag = fields.next()?;
    let mode = fields.next()?;
    let id = fields.next()?.parse().ok()?;
    let indexed = match (tag, mode) {
        (_, "160000") => Indexed::Submodule(id),
        ("S", "120000") => Indexed::LeftOutLink(id),
        ("S", _) => Indexed::LeftOut(id),
        _ => return None,
    };
    Some((path.to_owned(), indexed))
}
