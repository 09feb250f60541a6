//! Another tool's history as commits that are the same on every import, in every clone.
//!
//! So ancestry tells what is here already, and a later import merges as a sync does.

use std::collections::HashSet;

use super::Document;
use crate::error::Result;
use crate::model::audit::{Inventory, Note};
use crate::model::pad::Pad;
use crate::store::checkout::Head;
use crate::store::message::{self, Position};
use crate::store::objects::{Batch, FileEdit};
use crate::store::transaction::add_commit;
use crate::store::{Change, Oid, Snapshot, Store, audits, pads};

/// Each staged object is an open file.
const REVISIONS_AT_ONCE: u64 = 50;

pub struct Replay<'s> {
    store: &'s Store,
    /// The history of the document that an earlier import made.
    known: HashSet<Oid>,
    /// Absent in a dry run.
    batch: Option<Batch<'s>>,
    tip: Option<Snapshot>,
    added: u64,
}

impl Store {
    pub fn replay(&self, earlier: Option<&Document>, dry_run: bool) -> Result<Replay<'_>> {
        let mut known = HashSet::new();
        if let Some(earlier) = earlier {
            for snapshot in self.history(&self.snapshot(earlier.tip)?) {
                known.insert(snapshot?.commit);
            }
        }
        let batch = Some(self.database()?.objects.batch()).filter(|_| !dry_run);
        Ok(Replay { store: self, known, batch, tip: None, added: 0 })
    }
}

impl Replay<'_> {
    pub fn pad(&mut self, pad: &Pad, change: &Change) -> Result<()> {
        self.add(&[pads::file_of(pad, "")?], change)
    }

    pub fn run(&mut self, inventory: &Inventory, notes: &[Note], change: &Change) -> Result<()> {
        let mut files = audits::NOTES.append(self.store, None, notes)?;
        files.push(audits::json_file(audits::INVENTORY, inventory)?);
        self.add(&files, change)
    }

    /// The newest commit and how many are new, if any is. Outside a dry run they are durable.
    pub fn finish(self) -> Result<Option<(Oid, u64)>> {
        self.batch.map(Batch::flush).transpose()?;
        Ok(self.tip.filter(|_| self.added > 0).map(|tip| (tip.commit, self.added)))
    }

    fn add(&mut self, files: &[FileEdit], change: &Change) -> Result<()> {
        let objects = &self.store.database()?.objects;
        let revision = self.tip.as_ref().map_or(0, |tip| tip.revision) + 1;
        let position = Position { revision, count: revision };
        let commit = |batch: &mut Batch<'_>| {
            let message = message::compose(change, position, &Head::default(), None);
            let tree = batch.add_tree(None, files)?;
            add_commit(batch, tree, self.tip.iter(), change, message)
        };
        let snapshot = commit(&mut objects.rehearsal())?;
        if !self.known.contains(&snapshot.commit) {
            self.added += 1;
            if let Some(batch) = &mut self.batch {
                commit(batch)?;
                if self.added.is_multiple_of(REVISIONS_AT_ONCE) {
                    std::mem::replace(batch, objects.batch()).flush()?;
                }
            }
        }
        self.tip = Some(snapshot);
        Ok(())
    }
}
