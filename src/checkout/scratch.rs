//! Snapshots of working trees, and git's merge of them, in a temporary directory.
//!
//! Git runs with a private index, and a private object directory that has the repository's as its
//! alternate. So it reads all that the user has, and writes nothing of theirs.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::Checkout;
use super::uncommitted::Uncommitted;
use super::worktrees::Worktree;
use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::{Git, Oid, TreeId};
use crate::model::collision::{self, Change, MergeConflict};
use crate::model::uncommitted::{LeftOut, Obstacle};

const NAME_START: &str = "padlog-scratch-";
/// Finding each file that git refuses takes some runs of it. With more, the fault is not the files'.
const MOST_REFUSED: usize = 20;
/// Each costs two more runs of git.
const MOST_WITH_HUNKS: usize = 40;

pub struct Scratch {
    directory: TempDir,
    /// Git runs here, and merges by its attributes.
    pub(super) home: Worktree,
    hash: gix::hash::Kind,
    indexes: Cell<usize>,
}

/// A working tree's files, with the private index that they were added to.
pub struct Snapshot {
    pub tree: TreeId,
    /// The changed files that git could not read, which it has as they were.
    pub refused: Vec<LeftOut>,
    pub(super) index: PathBuf,
}

/// What git makes of two commits.
pub struct Merge {
    /// Files that conflict have markers in it.
    pub tree: TreeId,
    pub conflicts: Vec<MergeConflict>,
}

/// A file that is not the same in two trees.
#[derive(Clone, Debug)]
pub(super) struct Difference {
    pub path: PathBuf,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Blob {
    pub mode: u32,
    pub id: Oid,
}

impl Blob {
    /// Git writes a mode of zeros for a file that is not there.
    fn parse(mode: &str, id: &str) -> Option<Self> {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
        Some(Self { mode, id: Oid::from_hex(id.as_bytes())? })
    }

    pub fn is_link(self) -> bool {
        self.mode == 0o120_000
    }

    pub fn is_submodule(self) -> bool {
        self.mode == 0o160_000
    }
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
            indexes: Cell::new(0),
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

    /// The files in which `new` differs from `old`.
    pub(super) fn differences(&self, old: TreeId, new: TreeId) -> Result<Vec<Difference>> {
        let listed = self.git().run_for_bytes(&[
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            &old.to_string(),
            &new.to_string(),
        ])?;
        let fields: Vec<_> = listed.split(|byte| *byte == 0).collect();
        let parse = |[about, path]: &[&[u8]; 2]| {
            let about = str::from_utf8(about).ok()?.strip_prefix(':')?;
            let [old_mode, new_mode, old, new, _] = about.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let path = OsStr::from_bytes(path).into();
            Some(Difference {
                path,
                old: Blob::parse(old_mode, old),
                new: Blob::parse(new_mode, new),
            })
        };
        Ok(fields.as_chunks().0.iter().filter_map(parse).collect())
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

    pub fn commit(&self, tree: TreeId, parent: Option<Oid>) -> Result<Oid> {
        let mut git = self.git();
        for who in ["AUTHOR", "COMMITTER"] {
            git = git
                .with(&format!("GIT_{who}_NAME"), "padlog")
                .with(&format!("GIT_{who}_EMAIL"), "padlog");
        }
        let tree = tree.to_string();
        let parent = parent.map(|parent| parent.to_string());
        let mut arguments = vec!["commit-tree", "-m", "Snapshot", &tree];
        arguments.extend(parent.iter().flat_map(|parent| ["-p", parent]));
        git.run_for_id(&arguments)
    }

    /// The tree of the commit that `revision` names.
    pub fn tree_in(&self, revision: impl fmt::Display) -> Result<TreeId> {
        self.git().run_for_id(&["rev-parse", &format!("{revision}^{{tree}}")]).map(TreeId)
    }

    pub fn merge(&self, ours: Oid, theirs: Oid, settings: &[&str]) -> Result<Merge> {
        let [ours, theirs] = [ours, theirs].map(|commit| commit.to_string());
        let git = self.git().setting("merge.conflictStyle=diff3");
        let git = settings.iter().fold(git, |git, setting| git.setting(setting));
        let (printed, outcome) =
            git.attempt(&["merge-tree", "--write-tree", "-z", "--no-messages", &ours, &theirs])?;
        let mut fields = printed.split_terminator('\0');
        let Some(tree) = fields.next().and_then(|tree| Oid::from_hex(tree.as_bytes())) else {
            outcome.map_err(|failure| failure.unless_too_old("2.38"))?;
            return Err(crate::git::failure::damaged("git merge-tree printed no tree"));
        };
        let mut conflicts = collision::conflicts(fields, [&ours, &theirs]);
        if !conflicts.is_empty() {
            self.find_own_names(&mut conflicts, &ours)?;
        }
        for conflict in conflicts.iter_mut().take(MOST_WITH_HUNKS) {
            let (Some(our_blob), Some(_)) = (conflict.our_blob(), &conflict.stages[2]) else {
                continue;
            };
            // A submodule has no text, and so no hunks.
            let read = |name: &str| self.git().run(&["cat-file", "blob", name]).unwrap_or_default();
            let merged = read(&format!("{tree}:{}", conflict.path));
            conflict.hunks = collision::hunks(&merged, [&ours, &theirs], &read(our_blob));
        }
        // A directory that moved to several places conflicts, and has no entry.
        if conflicts.is_empty() && outcome.is_err() {
            conflicts.push(MergeConflict { path: ".".into(), ..MergeConflict::default() });
        }
        Ok(Merge { tree: TreeId(tree), conflicts })
    }

    /// Finds what the commit `ours` calls each file that the other side has moved.
    fn find_own_names(&self, conflicts: &mut [MergeConflict], ours: &str) -> Result<()> {
        let listed = self.git().run(&["ls-tree", "-r", "-z", ours])?;
        let entries = listed.split('\0').filter_map(|entry| entry.split_once('\t'));
        let files: BTreeMap<_, _> = entries.map(|(about, path)| (path, about)).collect();
        for conflict in conflicts.iter_mut().filter(|one| !files.contains_key(&*one.path)) {
            let Some(blob) = conflict.our_blob() else { continue };
            let found = files.iter().find(|(_, about)| about.ends_with(blob));
            conflict.our_path = found.map(|(path, _)| path.to_string());
        }
        Ok(())
    }

    pub(super) fn new_index(&self) -> PathBuf {
        self.path(&format!("index-{}", self.indexes.replace(self.indexes.get() + 1)))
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
        git.setting("core.splitIndex=false").setting("core.fsync=none")
    }
}

fn nul_terminated(paths: &[&Path]) -> Vec<u8> {
    paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]).flatten().copied().collect()
}
