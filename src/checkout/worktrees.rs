//! Every worktree of the repository, and what each has changed. Looking changes nothing: it takes
//! no lock, refreshes no index, runs no hook and fetches no object.

use crate::git::disk::unless_missing;
use std::fs;
use std::path::{Path, PathBuf};

use super::uncommitted::Uncommitted;
use super::{Checkout, Head, status};
use crate::error::Result;
use crate::git::{Git, Hooks, Oid};
use crate::model::collision::Change;
use crate::model::digest::sha256;
use crate::model::pattern::{Pattern, Shape};
use crate::model::worktree::WorktreeRef;

/// Files in a git directory that mean an operation is half done.
const OPERATIONS: [(&str, &str); 5] = [
    ("rebase-merge", "is in the middle of a rebase"),
    ("rebase-apply", "is in the middle of a rebase"),
    ("MERGE_HEAD", "is in the middle of a merge"),
    ("CHERRY_PICK_HEAD", "is in the middle of a cherry-pick"),
    ("REVERT_HEAD", "is in the middle of a revert"),
];

const LARGEST_HASHED: u64 = 5_000_000;

/// By so many microseconds a file's time may lag behind the clock.
pub const STAMP_LAG: i64 = 20_000;

#[derive(Clone, Debug)]
pub struct Worktree {
    pub root: PathBuf,
    pub(super) git_dir: PathBuf,
    /// Git's name for it: `main`, or `worktrees/NAME`.
    pub id: String,
    pub head: Head,
    pub is_own: bool,
    hooks: Hooks,
}

impl Checkout {
    /// The main worktree first, unless the repository is bare.
    pub fn worktrees(&self) -> Vec<Worktree> {
        let own = self.worktree(false).id;
        let worktree = |id: String, root: PathBuf, git_dir: PathBuf, head: &str| {
            let is_own = own.as_ref() == Some(&id);
            Worktree {
                head: self.resolve(head),
                root: if is_own { self.root.clone() } else { root },
                git_dir,
                id,
                is_own,
                hooks: self.hooks(),
            }
        };
        let mut worktrees = Vec::new();
        if let Some(root) = self.main_root() {
            worktrees.push(worktree(
                "main".into(),
                root,
                self.common_dir.clone(),
                "main-worktree/HEAD",
            ));
        }
        for linked in self.repository.worktrees().unwrap_or_default() {
            let name = linked.git_dir().file_name().unwrap_or_default();
            let id = format!("worktrees/{}", name.to_string_lossy());
            let root = linked.base().map(|root| root.canonicalize().unwrap_or(root));
            let head = format!("{id}/HEAD");
            worktrees.push(worktree(
                id,
                root.unwrap_or_default(),
                self.common_dir.join("worktrees").join(name),
                &head,
            ));
        }
        worktrees
    }

    /// Where git runs for what needs no files. In a bare repository that is the repository itself.
    pub fn home(&self) -> Worktree {
        self.own_worktree().unwrap_or_else(|| Worktree {
            root: self.root.clone(),
            git_dir: self.common_dir.clone(),
            id: String::new(),
            head: self.head().clone(),
            is_own: true,
            hooks: self.hooks(),
        })
    }

    /// For a process that may outlive the caller's worktree.
    pub fn lasting_directory(&self) -> PathBuf {
        self.main_root().unwrap_or(self.common_dir.clone())
    }

    pub fn own_worktree(&self) -> Option<Worktree> {
        let id = self.worktree(false).id.filter(|_| self.repository.workdir().is_some())?;
        let git_dir = self.repository.git_dir().canonicalize().ok()?;
        Some(Worktree {
            root: self.root.clone(),
            git_dir,
            id,
            head: self.head().clone(),
            is_own: true,
            hooks: self.hooks(),
        })
    }

    fn main_root(&self) -> Option<PathBuf> {
        if self.repository.git_dir() == self.repository.common_dir() {
            return self.repository.workdir().map(|_| self.root.clone());
        }
        match self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git")) {
            Some(root) if !matches!(self.flag("core.bare"), Ok(Some(true))) => {
                Some(root.to_owned())
            }
            _ => self.repository.main_repo().ok()?.workdir()?.canonicalize().ok(),
        }
    }

    /// Whether the files `paths` in `worktree` are known to be as they were committed. That is what a
    /// hook nearly always finds, and it spares starting git.
    pub fn is_as_committed(
        &self,
        worktree: &Worktree,
        paths: &[Pattern],
        committed: impl Fn(Oid, &str) -> Option<Oid>,
    ) -> bool {
        let is_same = |path: &Pattern| {
            let blob = worktree.head.commit.and_then(|head| committed(head, &path.text));
            self.content_id(worktree, &path.text)
                == Some(blob.map(|id| id.to_string()).unwrap_or_default())
        };
        are_few_files(paths) && paths.iter().all(is_same)
    }

    /// The id that the file `path` would have as a blob, with no filter. It is empty if the file is
    /// gone, and absent if that is large or cannot be read.
    pub fn content_id(&self, worktree: &Worktree, path: &str) -> Option<String> {
        let file = worktree.root.join(path);
        let bytes = match unless_missing(fs::symlink_metadata(&file)).ok()? {
            None => return Some(String::new()),
            Some(found) if found.is_symlink() => {
                fs::read_link(file).ok()?.into_os_string().into_encoded_bytes()
            }
            Some(found) if found.is_file() && found.len() <= LARGEST_HASHED => {
                fs::read(file).ok()?
            }
            Some(_) => return None,
        };
        let id = gix::objs::compute_hash(self.object_hash(), gix::objs::Kind::Blob, &bytes);
        id.ok().map(|id| id.to_string())
    }

    /// The last commits of `tip` that `other` lacks, newest first, each as its id and subject.
    pub fn commits_beyond(&self, other: Option<Oid>, tip: Oid) -> Option<Vec<String>> {
        let range = other.map_or(tip.to_string(), |other| format!("{other}..{tip}"));
        let listed = self.git().run(&[
            "log",
            "--no-show-signature",
            "--max-count=20",
            "--format=%H %s",
            &range,
            "--",
        ]);
        Some(listed.ok()?.lines().map(str::to_owned).collect())
    }
}

impl Worktree {
    /// Whether a session's record means this worktree. In a separate store, its id also names the repository.
    pub fn is(&self, worktree: &WorktreeRef, own: &WorktreeRef) -> bool {
        let prefix = own
            .id
            .as_deref()
            .unwrap_or_default()
            .split_once('/')
            .filter(|(inode, _)| inode.parse::<u64>().is_ok());
        let id = prefix.map_or(self.id.clone(), |(inode, _)| format!("{inode}/{}", self.id));
        worktree.is(&WorktreeRef { path: self.root.to_string_lossy().into_owned(), id: Some(id) })
    }

    pub fn exists(&self) -> bool {
        self.is_own || (self.root.is_absolute() && self.root.join(".git").exists())
    }

    /// Why its work cannot be told just now.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self.head.commit {
            _ if !self.exists() => Some("is gone"),
            None => Some("has no commit yet"),
            Some(_) => self.operation(),
        }
    }

    /// What git has half done there.
    pub fn operation(&self) -> Option<&'static str> {
        OPERATIONS
            .iter()
            .find(|(file, _)| self.git_dir.join(file).exists())
            .map(|(_, reason)| *reason)
    }

    /// Its branch, also while a rebase of that has detached HEAD.
    pub fn branch(&self) -> Option<String> {
        let rebased = |folder| {
            let name = fs::read_to_string(self.git_dir.join(folder).join("head-name")).ok()?;
            Some(name.trim_end().strip_prefix("refs/heads/")?.to_owned())
        };
        self.head
            .branch
            .clone()
            .or_else(|| ["rebase-merge", "rebase-apply"].into_iter().find_map(rebased))
    }

    /// What is unusual about it, and does not keep it from being compared.
    pub fn oddity(&self) -> Option<&'static str> {
        let marks = [("locked", "locked"), ("info/sparse-checkout", "sparse")];
        marks.into_iter().find(|(file, _)| self.git_dir.join(file).exists()).map(|(_, word)| word)
    }

    pub fn uncommitted(&self) -> Result<Uncommitted> {
        self.status(&[])
    }

    /// What is uncommitted in `paths`, and perhaps more. Git is spared the other files where it can be.
    pub fn uncommitted_in(&self, paths: &[Pattern]) -> Result<Uncommitted> {
        if !are_few_files(paths) {
            return self.uncommitted();
        }
        let found = self.status(paths)?;
        // A file that is gone may have been renamed to any other.
        let has_deletion = found.changed().values().any(|change| *change == Change::Deleted);
        if has_deletion { self.uncommitted() } else { Ok(found) }
    }

    fn status(&self, files: &[Pattern]) -> Result<Uncommitted> {
        let mut options = vec!["--no-renames", "--ignore-submodules=dirty", "--"];
        options.extend(files.iter().map(|file| file.text.as_str()));
        let git = self.git().with("GIT_LITERAL_PATHSPECS", "1");
        Ok(Uncommitted::of(&self.root, status::read(git, &options)?))
    }

    /// The size of its file `path`, and when that was written, in microseconds. Both are 0 if there is none.
    pub fn stamp_of(&self, path: &str) -> (u64, i64) {
        use std::os::unix::fs::MetadataExt;
        let stamp =
            |file: fs::Metadata| (file.len(), file.ctime() * 1_000_000 + file.ctime_nsec() / 1_000);
        fs::symlink_metadata(self.root.join(path)).map(stamp).unwrap_or_default()
    }

    /// The same for the same work, committed or not.
    pub fn fingerprint(&self, uncommitted: &Uncommitted) -> String {
        let mut state = self.head.commit.map(|id| id.to_string()).unwrap_or_default();
        for path in uncommitted.entries.keys() {
            state += &format!("{path:?} {}\n", content_of(&self.root.join(path)));
        }
        sha256(state.as_bytes())
    }

    pub(super) fn git(&self) -> Git {
        Git::in_other(&self.root)
            .with("GIT_DIR", &self.git_dir)
            .with("GIT_WORK_TREE", &self.root)
            .offline()
            .without_hooks(&self.hooks)
            .setting("core.fsmonitor=false")
    }
}

fn content_of(file: &Path) -> String {
    use std::os::unix::fs::MetadataExt;
    match fs::symlink_metadata(file) {
        Ok(found) if found.is_file() => {
            format!("{:o} {}", found.mode(), sha256(&fs::read(file).unwrap_or_default()))
        }
        Ok(found) if found.is_symlink() => format!("{:?}", fs::read_link(file).ok()),
        // A submodule's commit is not known here, so it never counts as the same.
        Ok(_) => format!("{:?}", std::time::SystemTime::now()),
        Err(_) => String::new(),
    }
}

pub fn are_few_files(paths: &[Pattern]) -> bool {
    paths.len() <= 40 && paths.iter().all(|path| path.shape == Shape::File)
}
