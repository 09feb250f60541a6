//! The one path by which anything is written.
//!
//! Take the lock, read the tip again, check the rules, make the objects durable, then move the
//! ref by compare-and-swap and make that durable. A crash at any point leaves the ref at the
//! old revision or at the whole new one.

use std::cell::Cell;

use super::Kind;
use super::message::{self, Change, Position};
use super::{Snapshot, Store, random_id};
use crate::error::{Code, Error, Result};
use crate::git::lock::{self, Lock};
use crate::git::objects::{Batch, FileEdit};
use crate::git::refs::{self, PREFIX, Swap};
use crate::git::{Oid, separate};

/// How often a write starts over because something other than padlog moved its ref.
const ATTEMPTS: usize = 10;

/// How much earlier a commit's committer date is than its real time, which its author date keeps.
///
/// A fetch tells the server what it has, newest commits first, and gives up after a few hundred
/// that the server does not know. Dated now, ours would use up those tries, and the user would
/// download their own older branches again.
pub(super) const BACKDATED_BY_SECONDS: i64 = 1_000_000_000;

/// Proof that the lock is held. Only it can change a document.
pub struct Transaction<'s> {
    pub(super) store: &'s Store,
    has_committed: Cell<bool>,
    pub lock: Lock,
}

impl Store {
    /// Runs `work` under the lock. It must read what it depends on while it runs, and
    /// commit last: it runs again if plain git moves the ref in between.
    pub fn write<T>(&self, mut work: impl FnMut(&Transaction<'_>) -> Result<T>) -> Result<T> {
        let transaction = self.begin()?;
        let mut attempt = 1;
        loop {
            match work(&transaction) {
                Err(error) if error.code == Code::RefMoved && attempt < ATTEMPTS => attempt += 1,
                outcome => return outcome,
            }
        }
    }

    fn begin(&self) -> Result<Transaction<'_>> {
        let lock =
            Lock::take(&self.local_dir().join(lock::WRITERS), self.disk(), self.patience()?)?;
        if !self.exists() {
            let created = separate::create(&self.directory, self.checkout.object_hash())?;
            self.database.get_or_init(|| created);
        }
        Ok(Transaction::new(self, lock))
    }

    /// The lock if it is free this instant, for upkeep that a reader may as well skip.
    pub fn try_write(&self) -> Option<Transaction<'_>> {
        self.database.get()?;
        let lock = Lock::take(
            &self.local_dir().join(lock::WRITERS),
            self.disk(),
            std::time::Duration::ZERO,
        );
        lock.ok().map(|lock| Transaction::new(self, lock))
    }
}

impl<'s> Transaction<'s> {
    fn new(store: &'s Store, lock: Lock) -> Self {
        Self { store, has_committed: Cell::new(false), lock }
    }

    pub fn has_committed(&self) -> bool {
        self.has_committed.get()
    }

    /// Deletes `refs` in one step, unless one of them is no longer at the given commit.
    pub(super) fn delete(&self, refs: &[(String, Oid)]) -> Result<()> {
        let unmoved = refs.iter().map(|(name, tip)| (format!("{PREFIX}{name}"), Some(*tip)));
        refs::delete_all(&self.store.directory, &self.store.database()?.hooks, unmoved)
    }

    /// Adds a revision to the ref `name`, whose tip is `parent`. It is durable on return.
    pub(super) fn commit(
        &self,
        name: &str,
        parent: Option<&Snapshot>,
        edits: &[FileEdit],
        change: &Change,
    ) -> Result<Snapshot> {
        self.commit_with(name, parent, None, edits, change)
    }

    /// Like [`Self::commit`]. `merged` is a second parent and how many commits it brings;
    /// `edits` then apply to its tree.
    pub(super) fn commit_with(
        &self,
        name: &str,
        parent: Option<&Snapshot>,
        merged: Option<(&Snapshot, u64)>,
        edits: &[FileEdit],
        change: &Change,
    ) -> Result<Snapshot> {
        if self.store.is_rehearsing {
            return Err(Error::new(Code::Rehearsed, "this write was only a rehearsal", ""));
        }
        let parents = || parent.into_iter().chain(merged.map(|(other, _)| other));
        let position = Position {
            name,
            revision: parents().map(|parent| parent.revision).max().unwrap_or(0) + 1,
            count: parent.map_or(0, |parent| parent.count) + merged.map_or(0, |(_, new)| new) + 1,
        };
        // The nonce keeps two identical writes from becoming one commit.
        let message =
            message::compose(change, position, self.store.checkout.head(), Some(&random_id()?));
        let mut batch = self.store.database()?.objects.batch();
        let tree = batch.add_tree(parents().last().map(|parent| parent.tree), edits)?;
        let snapshot = add_commit(&mut batch, tree, parents(), change, message)?;
        let prepared = self.store.database()?.refs.prepare(name, snapshot.commit)?;
        let written = batch.disk_bytes();
        batch.flush()?;
        self.settle(
            name,
            prepared.swap(parent.map(|parent| parent.commit), self.store.patience()?)?,
        )?;
        self.count_unpacked(written, parent.is_some());
        // A merge is made by a transfer, which knows whether it has more to send.
        if merged.is_none() && Kind::of_ref(name).is_some_and(Kind::is_shared) {
            self.store.request_sync();
        }
        Ok(snapshot)
    }

    /// Moves the ref `name` from `old` to `new`, whose objects are durable already.
    pub(super) fn point(&self, name: &str, old: Option<Oid>, new: Oid) -> Result<()> {
        self.settle(
            name,
            self.store.database()?.refs.prepare(name, new)?.swap(old, self.store.patience()?)?,
        )
    }

    fn settle(&self, name: &str, swap: Swap) -> Result<()> {
        match swap {
            Swap::Done => {
                self.has_committed.set(true);
                Ok(())
            }
            Swap::Moved => Err(Error::new(
                Code::RefMoved,
                format!("another program keeps moving {PREFIX}{name}"),
                "wait for it to finish and run the command again",
            )),
        }
    }
}

pub(super) fn add_commit<'p>(
    batch: &mut Batch<'_>,
    tree: Oid,
    parents: impl Iterator<Item = &'p Snapshot>,
    change: &Change,
    message: String,
) -> Result<Snapshot> {
    let seconds = change.time.as_second();
    let commit = gix::objs::Commit {
        tree: tree.0,
        parents: parents.map(|parent| parent.commit.0).collect(),
        author: signature(change, seconds.max(0)),
        committer: signature(change, (seconds - BACKDATED_BY_SECONDS).max(1)),
        encoding: None,
        message: message.into(),
        extra_headers: Vec::new(),
    };
    Snapshot::of(batch.add(&commit)?, &commit)
}

/// The session is the author, so no git identity is needed.
fn signature(change: &Change, seconds: i64) -> gix::actor::Signature {
    let name = message::printable(&change.actor.name).replace('<', "(").replace('>', ")");
    let mailbox = change.actor.id.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    gix::actor::Signature {
        name: Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("unnamed").into(),
        email: format!("{mailbox}@padlog.invalid").into(),
        time: gix::date::Time::new(seconds, 0),
    }
}
