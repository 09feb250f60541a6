//! Documents as commits on hidden refs.
//!
//! A reader resolves a ref once and then reads immutable objects, with no lock. A writer goes
//! through [`Store::write`].

mod ancestry;
mod arrivals;
pub mod audits;
mod auto_sync;
pub mod exchange;
mod export;
pub mod facts;
pub mod health;
mod history;
pub mod journals;
mod jsonl;
mod kind;
mod message;
pub mod pad_index;
pub mod pads;
mod purge;
mod quotations;
mod search;
mod transaction;
mod upkeep;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use crate::cache::Cache;
use crate::checkout::{Checkout, settings};
use crate::error::{Code, Error, Result};
use crate::git::database::Database;
use crate::git::{Oid, disk, failure, lock, separate};
use crate::model::digest;

pub use self::quotations::Quotation;
pub use auto_sync::SyncRecord;
pub use history::Snapshot;
pub use kind::Kind;
pub use message::Change;
pub use transaction::Transaction;

pub struct Store {
    /// For its settings and remotes, and the HEAD that a revision records.
    checkout: Rc<Checkout>,
    /// The git directory that holds the refs: the checkout's common one, or `padlog.store`.
    directory: PathBuf,
    /// Empty while a separate store awaits its first write.
    database: OnceCell<Database>,
    options: Options,
    /// A write checks its rules and then stops with [`Code::Rehearsed`].
    pub is_rehearsing: bool,
}

/// What the process around a store says about it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Overrides the setting `padlog.store`.
    pub separate: Option<PathBuf>,
    /// Overrides the setting `padlog.lockTimeout`.
    pub patience: Option<Duration>,
    /// The padlog binary. Without it, there is no upkeep in the background.
    pub program: Option<PathBuf>,
    /// The variable `GIT_SSH_COMMAND`, and whether `GIT_SSH` is set.
    pub ssh_command: Option<String>,
    pub has_ssh_program: bool,
}

impl Store {
    pub fn open(checkout: Rc<Checkout>, options: &Options) -> Result<Self> {
        let separate = checkout.separate_store(options.separate.as_deref())?;
        let (directory, database) = match separate
            .filter(|path| path.canonicalize().ok().as_ref() != Some(&checkout.common_dir))
        {
            Some(directory) => {
                let database = separate::open(&directory)?;
                (directory, database)
            }
            None => (checkout.common_dir.clone(), Some(checkout.database()?)),
        };
        Ok(Self {
            options: options.clone(),
            is_rehearsing: false,
            database: database.map(OnceCell::from).unwrap_or_default(),
            checkout,
            directory,
        })
    }

    /// Where the lock, the caches and other files without history live.
    pub fn local_dir(&self) -> PathBuf {
        self.directory.join("padlog")
    }

    pub fn cache(&self) -> Cache {
        Cache { folder: self.local_dir().join("cache"), disk: self.disk() }
    }

    /// The git directory that holds the refs.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// False for a separate store that awaits its first write.
    pub fn exists(&self) -> bool {
        self.database.get().is_some()
    }

    pub fn is_separate(&self) -> bool {
        self.directory != self.checkout.common_dir
    }

    /// The store that others here may be using while this one is in effect, if it holds anything.
    pub fn hidden_store(&self) -> Option<PathBuf> {
        let usual = self
            .checkout
            .separate_store(None)
            .ok()
            .flatten()
            .filter(|_| self.options.separate.is_some());
        let is_other =
            |store: &PathBuf| store.canonicalize().ok() != self.directory.canonicalize().ok();
        let is_used = |store: &PathBuf| {
            store.join("padlog/sessions").exists() || store.join(crate::git::refs::PREFIX).exists()
        };
        usual
            .into_iter()
            .chain([self.checkout.common_dir.clone()])
            .find(|store| self.is_separate() && is_used(store) && is_other(store))
    }

    /// Whether padlog created the repository, so that nothing in it is the user's own.
    fn is_all_ours(&self) -> bool {
        self.is_separate()
            && self
                .database
                .get()
                .is_some_and(|database| database.has_flag(separate::CREATED_BY_US))
    }

    /// How long one other writer may hold the lock before a write gives up.
    fn patience(&self) -> Result<Duration> {
        let setting = self.checkout.duration(settings::LOCK_TIMEOUT);
        self.options.patience.map_or_else(|| Ok(setting?.unwrap_or(lock::PATIENCE)), Ok)
    }

    pub fn disk(&self) -> disk::Disk {
        self.database.get().map(|database| database.disk).unwrap_or_default()
    }

    fn database(&self) -> Result<&Database> {
        self.database.get().ok_or_else(|| failure::damaged("the separate store has disappeared"))
    }

    /// The commit that the ref `name`, below `refs/padlog/`, points at.
    fn tip(&self, name: &str) -> Result<Option<Oid>> {
        self.database.get().map_or(Ok(None), |database| database.refs.find(name))
    }

    /// Each ref in the folder `kind`, such as `pads`, by its name within that folder.
    fn tips(&self, kind: &str) -> Result<Vec<(String, Result<Oid>)>> {
        self.database.get().map_or(Ok(Vec::new()), |database| database.refs.list(kind))
    }

    /// Like [`Self::tips`] without reading the refs, which is several times quicker.
    fn ref_names(&self, kind: &str) -> Result<Vec<String>> {
        self.ref_names_from(kind, "")
    }

    /// Those of [`Self::ref_names`] that begin with `start`.
    fn ref_names_from(&self, kind: &str, start: &str) -> Result<Vec<String>> {
        let Some(database) = self.database.get() else { return Ok(Vec::new()) };
        let mut names = database.refs.names(kind, start)?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}

/// 128 random bits in hexadecimal.
pub fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| {
        let message = format!("the system gave no random numbers: {error}");
        Error::new(Code::NoRandomness, message, "allow the getrandom system call")
    })?;
    Ok(digest::hex(&bytes))
}
