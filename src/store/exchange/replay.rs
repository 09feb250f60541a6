//! Another tool's history as commits that are the same on every import, in every clone.
//!
//! So ancestry tells what is here already, and a later import merges as a sync does.

use std::collections::HashMap;

use jiff::Timestamp;

use super::Document;
use crate::checkout::Head;
use crate::error::Result;
use crate::git::Oid;
use crate::git::objects::{Batch, FileEdit};
use crate::model::audit::{Inventory, Note};
use crate::model::digest::sha256;
use crate::model::pad::Pad;
use crate::store::message::{self, Position};
use crate::store::transaction::add_commit;
use crate::store::{Change, Kind, Snapshot, Store, audits, jsonl, pads};

/// Each staged object is an open file.
const REVISIONS_AT_ONCE: u64 = 50;

/// A revision by its parent, files and time. Its id would not do: 0.1.0 gave the same revision
/// another committer date.
#[derive(PartialEq, Eq, Hash)]
struct Step(Option<Oid>, Oid, Timestamp);

impl Step {
    fn to(snapshot: &Snapshot) -> Self {
        Self(snapshot.parents.first().copied(), snapshot.tree, snapshot.time)
    }
}

pub struct Replay<'s> {
    store: &'s Store,
    /// Its ref, were its id free here.
    name: String,
    /// The history of the document that an earlier import made.
    known: HashMap<Step, Snapshot>,
    /// Absent in a dry run.
    batch: Option<Batch<'s>>,
    tip: Option<Snapshot>,
    added: u64,
}

impl Store {
    pub fn replay(
        &self,
        kind: Kind,
        id: &str,
        earlier: Option<&Document>,
        dry_run: bool,
    ) -> Result<Replay<'_>> {
        let mut known = HashMap::new();
        // What a dry run took in a moment ago is not there to read.
        let tip = earlier.map(|earlier| self.snapshot(earlier.tip));
        if let Some(tip) = tip.filter(|tip| !dry_run || tip.is_ok()).transpose()? {
            for snapshot in self.history(&tip) {
                let snapshot = snapshot?;
                known.insert(Step::to(&snapshot), snapshot);
            }
        }
        let batch = Some(self.database()?.objects.batch()).filter(|_| !dry_run);
        Ok(Replay { store: self, name: kind.name_for(id), known, batch, tip: None, added: 0 })
    }
}

impl Replay<'_> {
    pub fn pad(&mut self, pad: &Pad, change: &Change) -> Result<()> {
        self.add(&[pads::file_of(pad, "")?], change, None)
    }

    /// A run has no history of its own, so each state that an import finds follows the last one
    /// that it found. That gives a merge with the work done here its base.
    pub fn run(&mut self, inventory: &Inventory, notes: &[Note], change: &Change) -> Result<()> {
        let inventory = audits::json_file(audits::INVENTORY, inventory)?;
        let lines: Vec<_> = notes.iter().map(jsonl::line_of).collect::<Result<_>>()?;
        let digest =
            sha256(&[inventory.1.as_deref().unwrap_or_default(), &lines.concat()].concat());
        let imports = || self.known.values().filter(|known| known.action == change.action);
        if imports().any(|import| import.nonce.as_ref() == Some(&digest)) {
            return Ok(());
        }
        self.tip = imports().max_by_key(|import| (import.revision, import.commit)).cloned();
        let new = audits::NOTES.lines_missing(self.store, lines, self.tip.as_ref())?;
        let mut files = audits::NOTES.append_lines(self.store, self.tip.as_ref(), new)?;
        files.push(inventory);
        self.add(&files, change, Some(&digest))
    }

    /// The newest commit and how many are new, if any is. Outside a dry run they are durable.
    pub fn finish(self) -> Result<Option<(Oid, u64)>> {
        self.batch.map(Batch::flush).transpose()?;
        Ok(self.tip.filter(|_| self.added > 0).map(|tip| (tip.commit, self.added)))
    }

    fn add(&mut self, files: &[FileEdit], change: &Change, nonce: Option<&str>) -> Result<()> {
        let objects = &self.store.database()?.objects;
        let revision = self.tip.as_ref().map_or(0, |tip| tip.revision) + 1;
        let position = Position { name: &self.name, revision, count: revision };
        let commit = |batch: &mut Batch<'_>| {
            let message = message::compose(change, position, &Head::default(), nonce);
            // Only a parent that was here before can be read. A pad's one file needs none.
            let stored = self.tip.as_ref().filter(|tip| self.known.contains_key(&Step::to(tip)));
            let tree = batch.add_tree(stored.map(|tip| tip.tree), files)?;
            add_commit(batch, tree, self.tip.iter(), change, message)
        };
        let snapshot = commit(&mut objects.rehearsal())?;
        if let Some(earlier) = self.known.get(&Step::to(&snapshot)) {
            self.tip = Some(earlier.clone());
            return Ok(());
        }
        self.added += 1;
        if let Some(batch) = &mut self.batch {
            commit(batch)?;
            if self.added.is_multiple_of(REVISIONS_AT_ONCE) {
                std::mem::replace(batch, objects.batch()).flush()?;
            }
        }
        self.tip = Some(snapshot);
        Ok(())
    }
}
