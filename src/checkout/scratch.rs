//! Snapshots of working trees, and git's merge of them, in a temporary directory.
//!
//! Git runs with a private index, and a private object directory that has the repository's as its
//! alternate. So it reads all that the user has, and writes nothing of theirs.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Checkout;
use super::worktrees::{Dirt, Tree};
use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::{Git, Oid};
use crate::model::collision::{self, Clash};

/// Each costs two more runs of git.
const MOST_WITH_HUNKS: usize = 40;

pub struct Scratch {
    directory: TempDir,
    /// Git runs here, and merges by its attributes.
    pub(super) home: Tree,
    indexes: Cell<usize>,
}

/// A working tree's files, with the private index that they were added to.
pub struct Snapshot {
    pub tree: String,
    pub(super) index: PathBuf,
}

impl Checkout {
    pub fn scratch(&self, home: &Tree) -> Result<Scratch> {
        let directory = tempfile::tempdir().at(Path::new("a temporary directory"))?;
        let objects = directory.path().join("objects");
        let alternate = self.common_dir.join("objects").into_os_string().into_encoded_bytes();
        let prepare = || {
            fs::create_dir_all(objects.join("info"))?;
            fs::create_dir(objects.join("pack"))?;
            fs::write(objects.join("info/alternates"), alternate)
        };
        prepare().at(&objects)?;
        Ok(Scratch { directory, home: home.clone(), indexes: Cell::new(0) })
    }
}

impl Scratch {
    /// All that is in `tree` and not ignored, but for the files `left_out`.
    pub fn snapshot(&self, tree: &Tree, dirt: &Dirt, left_out: &[String]) -> Result<Snapshot> {
        let (theirs, index) = (tree.git_dir.join("index"), self.new_index());
        // Git tells by the index's own time which entries it cannot trust.
        let copy = || {
            let time = fs::metadata(&theirs)?.modified()?;
            fs::write(&index, fs::read(&theirs)?)?;
            File::open(&index)?.set_modified(time)
        };
        unless_missing(copy()).at(&theirs)?;
        let excluded =
            dirt.nested.iter().chain(left_out).map(|path| format!("\0:(exclude,literal){path}"));
        let paths: String = [".".to_owned()].into_iter().chain(excluded).collect();
        let add = ["add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.git_in(tree, &index).setting("core.safecrlf=false").feeding(&paths)?.run(&add)?;
        Ok(Snapshot { tree: self.tree_of(&index)?, index })
    }

    pub fn commit(&self, tree: &str, parent: Option<&str>) -> Result<String> {
        let mut git = self.git();
        for who in ["AUTHOR", "COMMITTER"] {
            git = git
                .with(&format!("GIT_{who}_NAME"), "padlog")
                .with(&format!("GIT_{who}_EMAIL"), "padlog");
        }
        let parent = parent.into_iter().flat_map(|parent| ["-p", parent]);
        let arguments: Vec<_> =
            ["commit-tree", "-m", "Snapshot", tree].into_iter().chain(parent).collect();
        Ok(git.run(&arguments)?.trim().to_owned())
    }

    pub fn tree_in(&self, commit: &str) -> Result<String> {
        Ok(self.git().run(&["rev-parse", &format!("{commit}^{{tree}}")])?.trim().to_owned())
    }

    /// The merged tree, and what conflicts in it.
    pub fn merge(
        &self,
        ours: &str,
        theirs: &str,
        setting: Option<&str>,
    ) -> Result<(String, Vec<Clash>)> {
        let git = self.git().setting("merge.conflictStyle=diff3");
        let git = if let Some(setting) = setting { git.setting(setting) } else { git };
        let (printed, outcome) =
            git.attempt(&["merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs])?;
        let mut fields = printed.split_terminator('\0');
        let Some(tree) = fields.next().filter(|tree| Oid::from_hex(tree.as_bytes()).is_some())
        else {
            outcome.map_err(|failure| failure.unless_too_old("2.38"))?;
            return Err(crate::git::failure::damaged("git merge-tree printed no tree"));
        };
        let mut clashes = BTreeMap::<_, Clash>::new();
        for (entry, path) in fields.filter_map(|field| field.split_once('\t')) {
            // Git moves a file that is in a directory's way to a name with the commit's in it.
            let path = [ours, theirs]
                .iter()
                .find_map(|label| Some(path.split_once(&format!("~{label}"))?.0))
                .unwrap_or(path);
            let clash = clashes
                .entry(path)
                .or_insert_with(|| Clash { path: path.to_owned(), ..Clash::default() });
            if let Some((version, stage @ ("1" | "2" | "3"))) = entry.rsplit_once(' ') {
                clash.stages[usize::from(stage.as_bytes()[0] - b'1')] = Some(version.to_owned());
            }
        }
        let mut clashes: Vec<_> = clashes.into_values().collect();
        let our_files = if clashes.is_empty() {
            String::new()
        } else {
            self.git().run(&["ls-tree", "-r", "-z", ours])?
        };
        let our_files: BTreeMap<_, _> = our_files
            .split('\0')
            .filter_map(|entry| entry.split_once('\t'))
            .map(|(about, path)| (path, about))
            .collect();
        for clash in clashes.iter_mut().filter(|clash| !our_files.contains_key(&*clash.path)) {
            let blob = clash.stages[1].as_deref().and_then(|version| version.rsplit(' ').next());
            let found =
                our_files.iter().find(|(_, about)| blob.is_some_and(|blob| about.ends_with(blob)));
            clash.our_path = found.map(|(path, _)| path.to_string());
        }
        for clash in clashes.iter_mut().take(MOST_WITH_HUNKS) {
            let [_, Some(our_version), Some(_)] = &clash.stages else { continue };
            let read = |name: &str| self.git().run(&["cat-file", "blob", name]).unwrap_or_default();
            let our_file = read(our_version.rsplit(' ').next().unwrap_or_default());
            clash.hunks = collision::hunks(
                &read(&format!("{tree}:{}", clash.path)),
                [ours, theirs],
                &our_file,
            );
        }
        // A directory that moved to several places conflicts, and has no entry.
        if clashes.is_empty() && outcome.is_err() {
            clashes.push(Clash { path: ".".into(), ..Clash::default() });
        }
        Ok((tree.to_owned(), clashes))
    }

    pub(super) fn new_index(&self) -> PathBuf {
        self.path(&format!("index-{}", self.indexes.replace(self.indexes.get() + 1)))
    }

    pub(super) fn tree_of(&self, index: &Path) -> Result<String> {
        Ok(self.git_in(&self.home, index).run(&["write-tree", "--missing-ok"])?.trim().to_owned())
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub(super) fn git(&self) -> Git {
        self.git_in(&self.home, &self.path("no-index"))
    }

    pub(super) fn git_in(&self, tree: &Tree, index: &Path) -> Git {
        let git = tree
            .git()
            .with("GIT_OBJECT_DIRECTORY", self.path("objects"))
            .with("GIT_INDEX_FILE", index);
        git.setting("core.splitIndex=false").setting("core.fsync=none")
    }
}
