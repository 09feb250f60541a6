//! Git objects: read through gix, and written as loose files that are durable.
//!
//! gix encodes, hashes and compresses. Its own writer is not used because it never flushes,
//! skips an object whose file exists even if that is empty or about to be pruned, and leaves
//! temporary files that `git gc` does not know.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{Kind, WriteTo};
use tempfile::NamedTempFile;

use super::disk::{self, Disk, Unflushed};
use super::failure::{self, At};
use super::ids::Oid;
use crate::error::Result;

/// An object moves from a loose file to a pack, or between packs, while `git gc` runs.
const READ_ATTEMPTS: u32 = 4;
/// `git gc` removes old files that start with `tmp_obj_`. The rest tells ours from git's own.
pub const TEMPORARY: &str = "tmp_obj_padlog_";
/// The least that a file takes on the disk.
pub const BLOCK: u64 = 4_096;

/// A path in a tree with its new content, or `None` to remove it.
pub type FileEdit = (String, Option<Vec<u8>>);

pub struct Objects {
    pub repository: gix::Repository,
    directory: PathBuf,
    disk: Disk,
}

impl Objects {
    pub fn new(repository: gix::Repository, git_dir: &Path, disk: Disk) -> Self {
        Self { repository, directory: git_dir.join("objects"), disk }
    }

    pub fn hash(&self) -> gix::hash::Kind {
        self.repository.object_hash()
    }

    pub fn read(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        let mut attempt = 1;
        loop {
            match self.repository.find_object(id.0) {
                Ok(object) if object.kind == kind => return Ok(object.detach().data),
                Ok(object) => {
                    return Err(failure::damaged(format!(
                        "{id} is a {}, not a {kind}",
                        object.kind
                    )));
                }
                Err(error) if attempt == READ_ATTEMPTS && error.is_not_found() => {
                    return Err(failure::damaged(format!("the {kind} {id} is missing")));
                }
                Err(error) if attempt == READ_ATTEMPTS => {
                    return Err(failure::damaged(format!(
                        "cannot read the {kind} {id}: {}",
                        failure::causes(&error)
                    )));
                }
                Err(_) => std::thread::sleep(Duration::from_millis(u64::from(attempt))),
            }
            attempt += 1;
        }
    }

    pub fn commit(&self, id: Oid) -> Result<gix::objs::Commit> {
        gix::objs::CommitRef::from_bytes(&self.read(id, Kind::Commit)?, self.hash())
            .and_then(gix::objs::CommitRef::into_owned)
            .map_err(|_| failure::damaged(format!("the commit {id} is not valid")))
    }

    pub fn tree(&self, id: Oid) -> Result<gix::objs::Tree> {
        let data = self.read(id, Kind::Tree)?;
        let tree = gix::objs::TreeRef::from_bytes(&data, self.hash());
        tree.map(Into::into).map_err(|_| failure::damaged(format!("the tree {id} is not valid")))
    }

    /// The object at `path` below the tree `root`.
    pub fn entry(&self, root: Oid, path: &str) -> Result<Option<Oid>> {
        let mut id = root;
        for name in path.split_terminator('/') {
            match self.tree(id)?.entries.iter().find(|entry| entry.filename == name) {
                Some(entry) => id = Oid(entry.oid),
                None => return Ok(None),
            }
        }
        Ok(Some(id))
    }

    pub fn loose_path(&self, id: Oid) -> PathBuf {
        let hex = id.to_string();
        self.directory.join(&hex[..2]).join(&hex[2..])
    }

    /// The objects that have a file of their own, the user's included.
    pub fn loose_ids(&self) -> HashSet<Oid> {
        let id = |file: PathBuf| {
            let name = file.strip_prefix(&self.directory).ok()?.to_str()?;
            Oid::from_hex(name.replace('/', "").as_bytes())
        };
        disk::files_below(&self.directory).into_iter().filter_map(id).collect()
    }

    /// Every commit in the repository that can be found, the user's own included.
    pub fn all_commits(&self) -> impl Iterator<Item = Oid> {
        let is_commit = |id: &gix::ObjectId| {
            self.repository.find_header(*id).is_ok_and(|header| header.kind() == Kind::Commit)
        };
        self.repository.objects.iter().into_iter().flatten().flatten().filter(is_commit).map(Oid)
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { is_real: true, ..self.rehearsal() }
    }

    /// A batch that only works out ids.
    pub fn rehearsal(&self) -> Batch<'_> {
        let (staged, disk_bytes, unflushed) = Default::default();
        Batch { objects: self, is_real: false, staged, disk_bytes, unflushed }
    }

    /// An object's size, without reading it.
    pub fn size(&self, id: Oid) -> Result<u64> {
        self.repository.find_header(id.0).map(|header| header.size()).map_err(|error| {
            failure::damaged(format!("cannot read the object {id}: {}", failure::causes(&error)))
        })
    }
}

/// Objects on their way to the disk. Dropping the batch removes them.
pub struct Batch<'o> {
    objects: &'o Objects,
    is_real: bool,
    staged: Vec<(NamedTempFile, PathBuf)>,
    disk_bytes: u64,
    unflushed: Unflushed,
}

impl Batch<'_> {
    pub fn add(&mut self, object: &dyn WriteTo) -> Result<Oid> {
        let mut data = Vec::new();
        object.write_to(&mut data).at(&self.objects.directory)?;
        self.add_encoded(object.kind(), &data)
    }

    /// Adds the tree that results from `edits` to the tree `base`.
    pub fn add_tree(&mut self, base: Option<Oid>, edits: &[FileEdit]) -> Result<Oid> {
        let objects = self.objects;
        let root = base.map(|id| objects.tree(id)).transpose()?.unwrap_or_default();
        let mut editor = Editor::new(root, &objects.repository.objects, objects.hash());
        for (path, content) in edits {
            match content {
                Some(content) => editor.upsert(
                    path.split('/'),
                    EntryKind::Blob,
                    self.add_encoded(Kind::Blob, content)?.0,
                ),
                None => editor.remove(path.split('/')),
            }
            .map_err(|error| {
                failure::damaged(format!("cannot change {path}: {}", failure::causes(&error)))
            })?;
        }
        editor.write(|tree| self.add(tree).map(|id| id.0)).map(Oid)
    }

    fn add_encoded(&mut self, kind: Kind, data: &[u8]) -> Result<Oid> {
        let id = gix::objs::compute_hash(self.objects.hash(), kind, data)
            .map_err(|error| failure::damaged(failure::causes(&error)))?;
        if !self.is_real {
            return Ok(Oid(id));
        }
        let path = self.objects.loose_path(Oid(id));
        let directory = path.parent().unwrap_or(&path);
        let file = self.stage(directory, kind, data).at(directory)?;
        self.unflushed.add(directory);
        self.staged.push((file, path));
        Ok(Oid(id))
    }

    fn stage(&mut self, directory: &Path, kind: Kind, data: &[u8]) -> io::Result<NamedTempFile> {
        let header = gix::objs::encode::loose_header(kind, data.len() as u64);
        let encoded = zlib(&header, data)?;
        let mut file =
            self.objects.disk.temporary(directory, TEMPORARY, 0o444, &mut self.unflushed)?;
        file.write_all(&encoded)?;
        self.disk_bytes += (encoded.len() as u64).next_multiple_of(BLOCK);
        disk::start_flush(file.as_file());
        Ok(file)
    }

    pub fn disk_bytes(&self) -> u64 {
        self.disk_bytes
    }

    /// Writes every object out under its name. The flush of a ref's new value is their barrier.
    pub fn flush(self) -> Result<()> {
        for (file, path) in &self.staged {
            disk::write_out(file.as_file()).at(path)?;
        }
        for (file, path) in self.staged {
            file.persist(&path).map_err(io::Error::from).at(&path)?;
        }
        self.unflushed.write_out().map(drop).at(&self.objects.directory)
    }
}

/// A zlib stream of `header` and `data`.
fn zlib(header: &[u8], data: &[u8]) -> io::Result<Vec<u8>> {
    let mut deflate =
        gix::zlib::stream::deflate::Write::new(Vec::new(), gix::zlib::Compression::BEST_SPEED);
    deflate.write_all(header)?;
    deflate.write_all(data)?;
    deflate.flush()?;
    Ok(deflate.into_inner())
}
