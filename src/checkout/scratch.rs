//! Snapshots of working trees in a temporary directory.
//!
//! Git runs with a private index, and a private object directory that has the repository's as its
//! alternate. So it reads all that the user has, and writes nothing of theirs.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use gix::index::entry::{Flags, Mode};
use gix::objs::{FindExt, Write as _};
use tempfile::TempDir;

use super::Checkout;
use super::trees::{self, Blob, Difference, unreadable};
use super::uncommitted::Uncommitted;
use super::worktrees::Worktree;
use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::{Git, Oid, TreeId};
use crate::model::collision::Change;
use crate::model::uncommitted::{LeftOut, Obstacle};

const NAME_START: &str = "padlog-scratch-";
/// Finding each file that git refuses takes some runs of it. With more, the fault is not the files'.
const MOST_REFUSED: usize = 20;

pub struct Scratch {
    directory: TempDir,
    /// Git runs here, and merges by its attributes.
    pub(super) home: Worktree,
    hash: gix::hash::Kind,
    indexes: AtomicUsize,
}

/// A working tree's files, with the private index that they were added to.
pub struct Snapshot {
    pub tree: TreeId,
    /// The changed files that git could not read, which it has as they were.
    pub refused: Vec<LeftOut>,
    pub(super) index: PathBuf,
}

impl Checkout {
    pub fn scratch(&self, home: &Worktree) -> Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(NAME_START).permissions(Permissions::from_mode(0o700));
        let directory = builder.tempdir().at(Path::new("a temporary directory"))?;
        let objects = directory.path().join("objects");
        let alternate = self.common_dir.join("objects").into_os_string().into_encoded_bytes();
        let prepare = || {
            fs::create_dir_all(objects.join("info"))?;
            fs::create_dir(objects.join("pack"))?;
            fs::write(objects.join("info/alternates"), alternate)
        };
        prepare().at(&objects)?;
        Ok(Scratch {
            directory,
            home: home.clone(),
            hash: self.object_hash(),
            indexes: AtomicUsize::new(0),
        })
    }
}

/// Removes what killed commands left, as it holds uncommitted code.
pub fn sweep(older_than: Duration) {
    for entry in fs::read_dir(tempfile::env::temp_dir()).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().as_bytes().starts_with(NAME_START.as_bytes());
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_ours && age() > Some(older_than) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

impl Scratch {
    /// What `worktree` has staged, with the files of `uncommitted` as they are on disk. No other file is read.
    pub fn snapshot(&self, worktree: &Worktree, uncommitted: &Uncommitted) -> Result<Snapshot> {
        let theirs = worktree.git_dir.join("index");
        let index = self.new_index();
        // Git tells by the index's own time which entries it cannot trust.
        let copy = || {
            let time = fs::metadata(&theirs)?.modified()?;
            fs::write(&index, fs::read(&theirs)?)?;
            File::open(&index)?.set_modified(time)
        };
        unless_missing(copy()).at(&theirs)?;

        let mut present = Vec::new();
        // An index that has a conflict makes no tree.
        let mut deleted: Vec<_> = uncommitted.unmerged.iter().map(PathBuf::as_path).collect();
        for (path, entry) in &uncommitted.entries {
            let list = if entry.change == Change::Deleted { &mut deleted } else { &mut present };
            list.push(path.as_path());
        }
        if !deleted.is_empty() {
            let git = self.git_in(worktree, &index).feeding(nul_terminated(&deleted))?;
            git.run(&["update-index", "--force-remove", "-z", "--stdin"])?;
        }
        let mut refused = Vec::new();
        self.add(worktree, &index, &present, &mut refused)?;
        Ok(Snapshot { tree: self.tree_of(&index)?, refused, index })
    }

    /// A commit on `head` with the files of `uncommitted` as they are on disk, and those that git could
    /// not read. Its index holds these files alone, so the size of the repository does not matter.
    pub fn commit_files(
        &self,
        worktree: &Worktree,
        head: Oid,
        uncommitted: &Uncommitted,
    ) -> Result<(Oid, Vec<LeftOut>)> {
        let objects = self.objects()?;
        let tree = self.tree_in(head)?;
        let mut buffer = Vec::new();
        let root = objects.find_tree(&tree.0.0, &mut buffer).map_err(|error| unreadable(&error))?;
        let mut editor = gix::objs::tree::Editor::new(root.into(), &objects, self.hash);
        // Git keeps the mode and the line ends of an entry that it finds, where its settings say so.
        let mut seed = gix::index::State::new(self.hash);
        let mut present = Vec::new();
        let mut refused = Vec::new();
        for (path, entry) in &uncommitted.entries {
            let name = path.as_os_str().as_bytes();
            let committed = trees::blob_at(&objects, tree, path)?;
            if entry.change == Change::Deleted {
                committed
                    .map(|_| editor.remove(components(name)))
                    .transpose()
                    .map_err(|error| unreadable(&error))?;
            } else if fs::symlink_metadata(worktree.root.join(path)).is_err() {
                refused.push(LeftOut::new(path, Obstacle::OnlyStaged));
            } else {
                if let Some(Blob { mode, id }) = committed {
                    seed.dangerously_push_entry(
                        Default::default(),
                        id.0,
                        Flags::empty(),
                        Mode::from_bits_truncate(mode),
                        name.into(),
                    );
                }
                present.push(path.as_path());
            }
        }
        seed.sort_entries();
        let index = self.new_index();
        let write = |file: File| {
            gix::index::File::from_state(seed, &index)
                .write_to(file, Default::default())
                .map_err(std::io::Error::other)
        };
        File::create(&index).and_then(write).at(&index)?;
        self.add(worktree, &index, &present, &mut refused)?;
        let added = gix::index::File::at(&index, self.hash, true, Default::default())
            .map_err(|error| unreadable(&error))?;
        for entry in added.entries() {
            let Some(mode) = entry.mode.to_tree_entry_mode() else { continue };
            editor
                .upsert(components(entry.path(&added)), mode.kind(), entry.id)
                .map_err(|error| unreadable(&error))?;
        }
        let tree =
            editor.write(|tree| objects.write(tree)).map_err(std::io::Error::other).at(&index)?;
        Ok((self.commit(TreeId(Oid(tree)), &[head])?, refused))
    }

    /// Git gives up on all `files` if it cannot read one, so that one is found by halving them.
    fn add(
        &self,
        worktree: &Worktree,
        index: &Path,
        files: &[&Path],
        refused: &mut Vec<LeftOut>,
    ) -> Result<()> {
        // Git LFS keeps a copy of each file that passes through its filter.
        let storage = format!("lfs.storage={}", self.path("lfs").display());
        let git = self.git_in(worktree, index).setting("core.safecrlf=false").setting(&storage);
        let outcome = git.feeding(nul_terminated(files))?.run(&[
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "--ignore-skip-worktree-entries",
            "-z",
            "--stdin",
        ]);
        match (outcome, files) {
            (Ok(_), _) => Ok(()),
            (Err(error), _) if files.is_empty() || refused.len() >= MOST_REFUSED => Err(error),
            (Err(_), [file]) => {
                refused.push(LeftOut::new(file, Obstacle::Refused));
                Ok(())
            }
            (Err(_), _) => {
                let (first, second) = files.split_at(files.len() / 2);
                self.add(worktree, index, first, refused)?;
                self.add(worktree, index, second, refused)
            }
        }
    }

    pub(super) fn differences(&self, old: TreeId, new: TreeId) -> Result<Vec<Difference>> {
        trees::differences(&self.objects()?, old, new)
    }

    /// An index that holds `files` alone.
    pub(super) fn index_of<'f>(
        &self,
        files: impl Iterator<Item = (&'f Path, Blob)>,
    ) -> Result<PathBuf> {
        let mut entries = Vec::new();
        for (path, Blob { mode, id }) in files {
            entries.extend(format!("{mode:o} {id}\t").as_bytes());
            entries.extend(nul_terminated(&[path]));
        }
        let index = self.new_index();
        let git = self.git_in(&self.home, &index).feeding(entries)?;
        git.run(&["update-index", "--add", "-z", "--index-info"])?;
        Ok(index)
    }

    /// Those of `paths` for which the attribute `name` has a value here, each with that value.
    pub(super) fn attribute(
        &self,
        name: &str,
        paths: &[&Path],
    ) -> Result<HashMap<PathBuf, Vec<u8>>> {
        let git = self.home.git().feeding(nul_terminated(paths))?;
        let listed = git.run_for_bytes(&["check-attr", "-z", "--stdin", name])?;
        let fields: Vec<_> = listed.split(|byte| *byte == 0).collect();
        let answers = fields.as_chunks().0.iter();
        let valued =
            answers.filter(|[_, _, value]| !matches!(*value, b"unspecified" | b"set" | b"unset"));
        Ok(valued
            .map(|[path, _, value]| (OsStr::from_bytes(path).into(), value.to_vec()))
            .collect())
    }

    /// Those of the scratch and of the repository. New ones go into the scratch.
    pub(super) fn objects(&self) -> Result<gix::odb::Handle> {
        let folder = self.path("objects");
        gix::odb::at(&folder, self.hash).at(&folder)
    }

    pub fn commit(&self, tree: TreeId, parents: &[Oid]) -> Result<Oid> {
        // Git looks for a fork from the newest commit down, so this must not seem older than its parents.
        let time = gix::date::Time::now_utc();
        let author = gix::actor::Signature { name: "padlog".into(), email: "padlog".into(), time };
        let commit = gix::objs::Commit {
            tree: tree.0.0,
            parents: parents.iter().map(|parent| parent.0).collect(),
            committer: author.clone(),
            author,
            encoding: None,
            message: "Snapshot\n".into(),
            extra_headers: Vec::new(),
        };
        self.objects()?
            .write(&commit)
            .map(Oid)
            .map_err(std::io::Error::other)
            .at(&self.path("objects"))
    }

    pub fn tree_in(&self, commit: Oid) -> Result<TreeId> {
        Ok(self.read_commit(commit)?.0)
    }

    /// Its tree and its parents.
    pub(super) fn read_commit(&self, id: Oid) -> Result<(TreeId, Vec<Oid>)> {
        let mut buffer = Vec::new();
        let commit =
            self.objects()?.find_commit(&id.0, &mut buffer).map_err(|error| unreadable(&error))?;
        Ok((TreeId(Oid(commit.tree())), commit.parents().map(Oid).collect()))
    }

    pub(super) fn new_index(&self) -> PathBuf {
        self.path(&format!("index-{}", self.indexes.fetch_add(1, Ordering::Relaxed)))
    }

    pub(super) fn tree_of(&self, index: &Path) -> Result<TreeId> {
        self.git_in(&self.home, index).run_for_id(&["write-tree", "--missing-ok"]).map(TreeId)
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub(super) fn git(&self) -> Git {
        self.git_in(&self.home, &self.path("no-index"))
    }

    pub(super) fn git_in(&self, worktree: &Worktree, index: &Path) -> Git {
        let git = worktree
            .git()
            .with("GIT_OBJECT_DIRECTORY", self.path("objects"))
            .with("GIT_INDEX_FILE", index);
        git.setting("core.splitIndex=false")
            .setting("index.sparse=false")
            .setting("core.fsync=none")
    }
}

fn nul_terminated(paths: &[&Path]) -> Vec<u8> {
    paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]).flatten().copied().collect()
}

fn components(path: &[u8]) -> impl Iterator<Item = &gix::bstr::BStr> {
    path.split(|byte| *byte == b'/').map(Into::into)
}
