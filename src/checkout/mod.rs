//! The user's side: the checkout that a command runs in, its files, its HEAD and its settings.
//! Nothing here knows a ref of padlog's, and only `replace` writes to a working tree.

mod branch_refs;
pub mod delivery;
mod digests;
mod files;
pub mod foreign;
mod graph;
mod history;
pub mod merging;
mod patch_ids;
mod paths;
mod reflog;
mod refspecs;
pub mod replace;
pub mod scratch;
mod secrecy;
pub mod settings;
mod status;
pub mod trees;
pub mod uncommitted;
pub mod work_pack;
pub mod worktrees;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gix::ThreadSafeRepository;

use self::digests::Indexed;
use crate::error::{Code, Error, Result};
use crate::git::database::{self, Database};
use crate::git::failure::{self, At};
use crate::git::{Git, Hooks, Oid, trust};
use crate::model::duration;
use crate::model::worktree::WorktreeRef;

pub use self::digests::Digest;
pub use self::files::Changes;
pub use self::graph::{Commit, Divergence};
pub use self::history::{Moves, RecentCommit, Version};
pub use self::paths::Located;
pub use self::refspecs::{Direction, Exposure};
pub use self::secrecy::Secrecy;

pub struct Checkout {
    repository: gix::Repository,
    /// The top of the working tree. In a bare repository, the repository itself.
    pub root: PathBuf,
    /// Where the command runs, which relative paths start from.
    pub directory: PathBuf,
    pub common_dir: PathBuf,
    head: OnceCell<Head>,
    indexed: OnceCell<HashMap<String, Indexed>>,
    failures: RefCell<Vec<Error>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    /// Absent when HEAD is detached.
    pub branch: Option<String>,
    /// Absent when HEAD is unborn.
    pub commit: Option<Oid>,
}

impl Checkout {
    /// `has_git_parameters` says that a git above us was given settings with `-c`.
    pub fn discover(directory: &Path, has_git_parameters: bool) -> Result<Self> {
        let search = || gix::discover::upwards::Options {
            match_ceiling_dir_or_error: false,
            ..Default::default()
        };
        let given = match has_git_parameters {
            true => trust::command_line_settings(directory),
            false => Vec::new(),
        };
        let configure = |_, owner| {
            trust::options(owner, Git::in_checkout(directory)).cli_overrides(given.clone())
        };
        let repository = ThreadSafeRepository::discover_with_environment_overrides_opts(
            directory,
            search(),
            configure,
        )
        .or_else(|error| {
            // gix misreads the `GIT_DIR=.` that receive hooks get inside `.git`.
            if directory.ends_with(".git") {
                ThreadSafeRepository::discover_opts(directory, search(), configure)
            } else {
                Err(error)
            }
        })
        .map_err(|error| database::cannot_open(directory, &error))?
        .to_thread_local();
        let real = |path: &Path| path.canonicalize().at(path);
        Ok(Self {
            root: real(repository.workdir().unwrap_or(repository.git_dir()))?,
            common_dir: real(repository.common_dir())?,
            directory: directory.to_owned(),
            head: OnceCell::new(),
            indexed: OnceCell::new(),
            failures: RefCell::default(),
            repository,
        })
    }

    /// Goes on without an answer that git failed to give, and keeps the failure for the caller to hear of.
    pub fn or_report<T: Default>(&self, answer: Result<T>) -> T {
        answer.unwrap_or_else(|failure| {
            self.report(failure);
            T::default()
        })
    }

    pub fn report(&self, failure: Error) {
        self.failures.borrow_mut().push(failure);
    }

    pub fn take_failures(&self) -> Vec<Error> {
        self.failures.take()
    }

    /// A separate store may serve several repositories, so there the id names the repository too.
    pub fn worktree(&self, in_separate_store: bool) -> WorktreeRef {
        let git_dir = self.repository.git_dir();
        let mut id = match git_dir.file_name().filter(|_| git_dir != self.repository.common_dir()) {
            Some(name) => format!("worktrees/{}", name.to_string_lossy()),
            None => "main".to_owned(),
        };
        if in_separate_store {
            let inode = self.common_dir.metadata().map_or(0, |found| found.ino());
            id = format!("{inode}/{id}");
        }
        WorktreeRef { path: self.root.to_string_lossy().into_owned(), id: Some(id) }
    }

    pub fn database(&self) -> Result<Database> {
        Database::new(self.repository.clone(), &self.common_dir)
    }

    pub fn hooks(&self) -> Hooks {
        Hooks::of(&self.repository)
    }

    pub fn object_hash(&self) -> gix::hash::Kind {
        self.repository.object_hash()
    }

    /// Where `given` or `padlog.store` puts the store, if anywhere.
    pub fn separate_store(&self, given: Option<&Path>) -> Result<Option<PathBuf>> {
        const KEY: &str = settings::STORE;
        let config = self.repository.config_snapshot();
        let path = match given {
            Some(path) => Some(path.to_owned()),
            None if config.string(KEY).is_none_or(|value| value.is_empty()) => None,
            None => config
                .trusted_path(KEY)
                .map_err(|error| bad_setting(KEY, &failure::causes(&error)))?,
        };
        // A relative path starts at the main checkout, so that every worktree finds one store.
        let main = self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"));
        Ok(path.map(|path| main.unwrap_or(&self.common_dir).join(path)))
    }

    pub fn setting(&self, key: &str) -> Option<String> {
        self.repository.config_snapshot().string(key).map(|value| value.to_string())
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        let value = self.repository.config_snapshot().try_boolean(key);
        value.map_err(|_| bad_setting(key, "it is neither true nor false"))
    }

    pub fn remote_names(&self) -> Vec<String> {
        self.repository.remote_names().iter().map(ToString::to_string).collect()
    }

    /// `typed`, from the directory that the command runs in.
    pub fn absolute(&self, typed: &Path) -> PathBuf {
        self.directory.join(typed)
    }

    pub fn duration(&self, key: &str) -> Result<Option<Duration>> {
        let parse = |value: String| {
            duration::parse(&value).map_err(|error| bad_setting(key, &error.message))
        };
        self.setting(key).map(parse).transpose()
    }

    /// HEAD is only context, so one that cannot be read counts as absent.
    pub fn head(&self) -> &Head {
        self.head.get_or_init(|| self.resolve("HEAD"))
    }

    /// The branch and commit that the ref `name` stands for.
    fn resolve(&self, name: &str) -> Head {
        let (reference, commit) = if self.has_ref_files() {
            self.resolve_in_files(name)
        } else {
            self.resolve_by_git(name)
        };
        let short = |name: String| {
            Some(
                name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/"))?.to_owned(),
            )
        };
        Head { branch: reference.and_then(short), commit }
    }

    /// gix cannot read the other format, reftable.
    fn has_ref_files(&self) -> bool {
        self.setting("extensions.refStorage").is_none_or(|format| format == "files")
    }

    fn resolve_in_files(&self, name: &str) -> (Option<String>, Option<Oid>) {
        let mut refs = self.repository.refs.clone();
        refs.namespace = None;
        let Ok(head) = refs.find(name) else { return (None, None) };
        let branch = head.target.try_name();
        let tip = branch.and_then(|name| refs.find(name).ok());
        let commit = tip.as_ref().unwrap_or(&head).target.try_id();
        (branch.map(|name| name.as_bstr().to_string()), commit.map(|id| Oid(id.to_owned())))
    }

    fn resolve_by_git(&self, name: &str) -> (Option<String>, Option<Oid>) {
        let ask = |arguments: &[&str]| {
            Git::at(self.repository.git_dir()).run(arguments).unwrap_or_default()
        };
        let born = ask(&["rev-parse", name, "--symbolic-full-name", name]);
        match born.trim().split_once('\n') {
            Some((commit, reference)) => {
                (Some(reference.to_owned()), Oid::from_hex(commit.as_bytes()))
            }
            None => (Some(ask(&["symbolic-ref", name]).trim().to_owned()), None),
        }
    }
}

fn bad_setting(key: &str, cause: &str) -> Error {
    Error::new(
        Code::BadSetting,
        format!("the git setting {key} is not usable: {cause}"),
        format!(
            "correct it with `git config {key} VALUE`, or remove it with `git config --unset {key}`"
        ),
    )
}
