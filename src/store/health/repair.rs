//! Carrying out the remedy for a broken ref.

use std::fs;

use super::{Broken, Rebuild, Remedy};
use crate::error::Result;
use crate::git::disk::unless_missing;
use crate::git::failure::At;
use crate::git::refs::{PREFIX, Swap};
use crate::git::{Git, Oid};
use crate::store::message::{self, Position};
use crate::store::transaction::add_commit;
use crate::store::{Change, Snapshot, Transaction, random_id};

impl Transaction<'_> {
    /// Returns false if there is no remedy, or the ref has moved since it was found broken.
    pub fn repair(&self, broken: &Broken, change: &Change) -> Result<bool> {
        let database = self.store.database()?;
        let name = &broken.name;
        if self.store.tip(name).ok().flatten() != broken.tip {
            return Ok(false);
        }
        match &broken.remedy {
            Remedy::LeaveAlone | Remedy::ByHand { .. } => return Ok(false),
            Remedy::Rebuild(rebuild) => {
                let prepared =
                    database.refs.prepare(name, self.add_rebuilt(name, rebuild, change)?)?;
                let swap = match broken.tip {
                    Some(tip) => prepared.swap(Some(tip), self.store.patience()?),
                    None => prepared.mend(self.store.patience()?),
                };
                if swap? == Swap::Moved {
                    return Ok(false);
                }
            }
            Remedy::Delete | Remedy::Refetch => {
                let full = format!("{PREFIX}{name}");
                let file = self.store.directory.join(PREFIX).join(name);
                // Git refuses to delete what it cannot parse.
                if broken.tip.is_none() {
                    unless_missing(fs::remove_file(&file)).at(&file)?;
                }
                Git::at(&self.store.directory).updating(&self.store.database()?.hooks).run(&[
                    "update-ref",
                    "--no-deref",
                    "-d",
                    &full,
                ])?;
            }
        }
        // An empty object file holds nothing, and would keep `git fsck` failing.
        for file in broken.unreadable.iter().map(|id| database.objects.loose_path(*id)) {
            if fs::metadata(&file).is_ok_and(|found| found.len() == 0) {
                fs::remove_file(&file).at(&file)?;
            }
        }
        Ok(true)
    }

    /// The new tip, with all of its objects durable.
    fn add_rebuilt(&self, name: &str, rebuild: &Rebuild, change: &Change) -> Result<Oid> {
        let objects = &self.store.database()?.objects;
        let mut parent = rebuild.base.clone();
        for graft in &rebuild.grafts {
            let mut commit = objects.commit(graft.commit)?;
            commit.parents = parent.iter().map(|parent| parent.commit.0).collect();
            let mut batch = objects.batch();
            parent = Some(Snapshot::of(batch.add(&commit)?, &commit)?);
            batch.flush()?;
        }
        let count =
            rebuild.base.as_ref().map_or(0, |base| base.count) + rebuild.grafts.len() as u64 + 1;
        let position = Position { name, revision: rebuild.revision, count };
        let message =
            message::compose(change, position, self.store.checkout.head(), Some(&random_id()?));
        let mut batch = objects.batch();
        let tree = match &rebuild.salvaged {
            Some(files) => batch.add_tree(None, files)?,
            None => rebuild.content.tree,
        };
        let commit = add_commit(&mut batch, tree, parent.iter(), change, message)?.commit;
        batch.flush().map(|()| commit)
    }
}
