//! Every worktree of the repository, and what each has changed. Looking changes nothing: it takes
//! no lock, refreshes no index, runs no hook and fetches no object.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::uncommitted::Uncommitted;
use super::{Checkout, Head, status};
use crate::error::{Code, Error, Result};
use crate::git::{Complaint, Git, Hooks, Oid};
use crate::model::collision::{Change, Changed};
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

/// How two commits differ from where they parted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Divergence {
    /// None if the histories are unrelated or cut off, and several after crossed merges.
    pub forks: Vec<Oid>,
    pub ours: Changed,
    pub theirs: Changed,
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

    /// The branch that work is merged into: `given`, the remote's default, or the main worktree's.
    pub fn base(&self, given: Option<&str>) -> Result<Head> {
        if let Some(name) = given {
            let commit = self.git().run_for_id(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ]);
            let commit = commit.map_err(|_| {
                Error::new(
                    Code::BadBase,
                    format!("{name} is no branch or commit"),
                    "name the branch that the work will be merged into",
                )
            })?;
            return Ok(Head { branch: Some(name.to_owned()), commit: Some(commit) });
        }
        let mut remotes = self.remote_names();
        remotes.sort_by_key(|name| name != "origin");
        let mut defaults =
            remotes.iter().map(|remote| self.resolve(&format!("refs/remotes/{remote}/HEAD")));
        // Only a clone records the default, and a remote that was added later most likely has one of these.
        let mut usual = remotes
            .iter()
            .flat_map(|remote| ["main", "master"].map(|name| format!("{remote}/{name}")))
            .map(|branch| Head {
                commit: self.resolve(&format!("refs/remotes/{branch}")).commit,
                branch: Some(branch),
            });
        let is_born = |head: &Head| head.commit.is_some();
        Ok(defaults
            .find(is_born)
            .or_else(|| usual.find(is_born))
            .unwrap_or_else(|| self.resolve("main-worktree/HEAD")))
    }

    pub fn tip_of(&self, branch: &str) -> Option<Oid> {
        self.resolve(&format!("refs/heads/{branch}")).commit
    }

    /// Changes whenever a shallow clone's history does.
    pub fn depth_mark(&self) -> Option<std::time::SystemTime> {
        self.common_dir.join("shallow").metadata().and_then(|file| file.modified()).ok()
    }

    pub fn divergence(&self, ours: Oid, theirs: Oid) -> Result<Divergence> {
        let tips = [ours, theirs].map(|tip| tip.to_string());
        let (forks, outcome) = self.git().attempt(&["merge-base", "--all", &tips[0], &tips[1]])?;
        if let Err(failure) = outcome
            && failure.complaint != Complaint::Silence
        {
            return Err(failure.into());
        }
        let forks: Vec<_> = forks.lines().filter_map(|id| Oid::from_hex(id.as_bytes())).collect();
        let since_forks = |tip: Oid| -> Result<Changed> {
            let mut changed = Changed::new();
            for fork in forks.iter().filter(|fork| **fork != tip) {
                let [fork, tip] = [*fork, tip].map(|commit| commit.to_string());
                let listed = self.git().run(&[
                    "diff-tree",
                    "-r",
                    "-z",
                    "--name-status",
                    &fork,
                    &tip,
                    "--",
                ])?;
                let fields: Vec<_> = listed.split_terminator('\0').collect();
                for [status, path] in fields.as_chunks().0 {
                    changed.insert(path.to_string(), change(status));
                }
            }
            Ok(changed)
        };
        Ok(Divergence { ours: since_forks(ours)?, theirs: since_forks(theirs)?, forks })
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

    /// The uncommitted changes of `worktree` in `paths`. Git is not started if those are files that
    /// are as they were committed, which is what a hook nearly always finds.
    pub fn uncommitted_in(
        &self,
        worktree: &Worktree,
        paths: &[Pattern],
        committed: impl Fn(Oid, &str) -> Option<Oid>,
    ) -> Result<Uncommitted> {
        let is_as_committed = |path: &Pattern| {
            let file = worktree.root.join(&path.text);
            let hash = |bytes: Vec<u8>| {
                gix::objs::compute_hash(self.object_hash(), gix::objs::Kind::Blob, &bytes)
                    .ok()
                    .map(Oid)
            };
            match (
                fs::symlink_metadata(&file),
                worktree.head.commit.and_then(|head| committed(head, &path.text)),
            ) {
                (Err(_), blob) => blob.is_none(),
                (Ok(found), blob @ Some(_)) if found.is_file() && found.len() < 1_000_000 => {
                    fs::read(file).ok().and_then(hash) == blob
                }
                _ => false,
            }
        };
        let is_quick = paths.len() <= 20 && paths.iter().all(|path| path.shape == Shape::File);
        if is_quick && paths.iter().all(is_as_committed) {
            Ok(Uncommitted::default())
        } else {
            worktree.uncommitted()
        }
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
        let operation = || OPERATIONS.iter().find(|(file, _)| self.git_dir.join(file).exists());
        match self.head.commit {
            _ if !self.exists() => Some("is gone"),
            None => Some("has no commit yet"),
            Some(_) => operation().map(|(_, reason)| *reason),
        }
    }

    /// What is unusual about it, and does not keep it from being compared.
    pub fn oddity(&self) -> Option<&'static str> {
        let marks = [("locked", "locked"), ("info/sparse-checkout", "sparse")];
        marks.into_iter().find(|(file, _)| self.git_dir.join(file).exists()).map(|(_, word)| word)
    }

    pub fn uncommitted(&self) -> Result<Uncommitted> {
        let status = status::read(self.git(), &["--no-renames", "--ignore-submodules=dirty"])?;
        Ok(Uncommitted::of(&self.root, status))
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

fn change(status: &str) -> Change {
    match status {
        "D" => Change::Deleted,
        "A" => Change::Added,
        _ => Change::Modified,
    }
}
