//! How two trees differ.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix::diff::tree::{Recorder, State, recorder};
use gix::objs::tree::EntryMode;
use gix::objs::{Find, FindExt, TreeRefIter};

use crate::error::{Code, Error, Result};
use crate::git::{Oid, TreeId};
use crate::model::collision::{Change, Changed};

/// A file that is not the same in two trees.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Difference {
    pub path: PathBuf,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blob {
    pub mode: u32,
    pub id: Oid,
}

impl Blob {
    /// Returns `None` for a directory.
    pub(super) fn of(mode: EntryMode, id: gix::ObjectId) -> Option<Self> {
        (!mode.is_tree()).then(|| Self { mode: mode.kind() as u32, id: Oid(id) })
    }

    pub fn is_link(self) -> bool {
        self.mode == 0o120_000
    }

    pub fn is_submodule(self) -> bool {
        self.mode == 0o160_000
    }
}

/// They are sorted by path, and a rename is a deletion and an addition.
pub(super) fn differences(
    objects: &impl Find,
    old: TreeId,
    new: TreeId,
) -> Result<Vec<Difference>> {
    let mut buffers = [Vec::new(), Vec::new()];
    let [old_buffer, new_buffer] = &mut buffers;
    let mut recorder = Recorder::default();
    let old = entries(objects, old, old_buffer)?;
    let new = entries(objects, new, new_buffer)?;
    gix::diff::tree(old, new, State::default(), objects, &mut recorder)
        .map_err(|error| unreadable(&error))?;
    let difference = |change| {
        let (path, old, new) = match change {
            recorder::Change::Addition { entry_mode, oid, path, .. } => {
                (path, None, Blob::of(entry_mode, oid))
            }
            recorder::Change::Deletion { entry_mode, oid, path, .. } => {
                (path, Blob::of(entry_mode, oid), None)
            }
            recorder::Change::Modification {
                previous_entry_mode,
                previous_oid,
                entry_mode,
                oid,
                path,
            } => (path, Blob::of(previous_entry_mode, previous_oid), Blob::of(entry_mode, oid)),
        };
        (old != new).then(|| Difference { path: OsStr::from_bytes(&path).into(), old, new })
    };
    let mut found: Vec<_> = recorder.records.into_iter().filter_map(difference).collect();
    found.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(found)
}

pub fn changed(differences: &[Difference]) -> Changed {
    let change = |one: &Difference| match (one.old, one.new) {
        (None, _) => Change::Added,
        (_, None) => Change::Deleted,
        _ => Change::Modified,
    };
    differences.iter().map(|one| (one.path.display().to_string(), change(one))).collect()
}

pub(super) fn blob_at(objects: &impl Find, tree: TreeId, path: &Path) -> Result<Option<Blob>> {
    let mut buffer = Vec::new();
    let root = entries(objects, tree, &mut buffer)?;
    let found = root
        .lookup_entry_by_path(objects, &mut Vec::new(), path)
        .map_err(|error| unreadable(&error))?;
    Ok(found.and_then(|entry| Blob::of(entry.mode, entry.oid)))
}

fn entries<'b>(
    objects: &impl Find,
    tree: TreeId,
    buffer: &'b mut Vec<u8>,
) -> Result<TreeRefIter<'b>> {
    objects.find_tree_iter(&tree.0.0, buffer).map_err(|error| unreadable(&error))
}

pub(super) fn unreadable(error: &dyn fmt::Display) -> Error {
    let message = format!("the history cannot be read: {error}");
    Error::new(
        Code::GitFailed,
        message,
        "in a shallow or partial clone, fetch the rest; otherwise run `git fsck`",
    )
}
