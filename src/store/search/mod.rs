//! Each document as the items that a search finds.

mod passages;

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::git::Oid;
use crate::search::{self, Asked, Index, Indexed, Item, Tips};
use crate::store::journals::JournalRef;
use crate::store::kind::Naming;
use crate::store::{Kind, Store, pads};

impl Store {
    /// Calls `ask` with an index of what is stored now. Also returns an error for each document
    /// that cannot be read. `others` are further documents, whose items come from `items_of`.
    pub fn with_index<T>(
        &self,
        others: Tips,
        items_of: impl Fn(&str) -> Vec<Item>,
        ask: impl FnMut(&Index) -> Asked<T>,
    ) -> Result<(T, Vec<Error>)> {
        let mut documents = HashMap::new();
        for kind in Kind::ALL.iter().copied() {
            let tips = match kind.naming() {
                Naming::Single => Vec::from_iter(
                    self.tip(kind.folder()).transpose().map(|tip| (String::new(), tip)),
                ),
                Naming::ById | Naming::BySession => self.tips(kind.folder())?,
            };
            for (name, tip) in tips {
                documents.extend(tip.map(|tip| (format!("{kind}/{name}"), (kind, name, tip))));
            }
        }
        let mut tips = others;
        tips.extend(documents.iter().map(|(key, (.., tip))| (key.clone(), Some(*tip))));
        let items = |key: &str, indexed: Option<&Indexed>| match documents.get(key) {
            Some(document) => self.items(document, indexed),
            None => Ok(items_of(key)),
        };
        search::with_index(&self.cache(), self.options.patience, &tips, items, ask)
    }

    fn items(
        &self,
        (kind, name, tip): &(Kind, String, Oid),
        indexed: Option<&Indexed>,
    ) -> Result<Vec<Item>> {
        Ok(match kind {
            Kind::Pad => {
                let Some(id) = pads::id_of(name) else { return Ok(Vec::new()) };
                let pad = self.snapshot(*tip).and_then(|snapshot| self.pad_at(&id, snapshot));
                let pad = pad.map_err(|error| pads::about(&id, error))?;
                self.passages(&pad, indexed).into_iter().map(Item::Passage).collect()
            }
            Kind::Facts => {
                let facts = self.facts_at(Some(self.snapshot(*tip)?))?.facts.all;
                facts.into_iter().map(|fact| Item::Fact(fact.into())).collect()
            }
            Kind::Audit => self
                .findings(name, *tip)?
                .into_iter()
                .map(|one| Item::Finding(one.into()))
                .collect(),
            Kind::Journal => self
                .entries(&JournalRef { key: name.clone(), snapshot: Some(self.snapshot(*tip)?) })?,
        })
    }

    fn entries(&self, journal_ref: &JournalRef) -> Result<Vec<Item>> {
        let mut volumes = Vec::from_iter(self.live_journal(journal_ref)?.map(|live| (None, live)));
        for archive in self.archives(journal_ref)? {
            volumes.push((Some(archive.basename.clone()), self.archived_journal(&archive)?));
        }
        let mut items = Vec::new();
        for (archive, volume) in volumes {
            let journal = self.whole_journal(journal_ref, volume)?;
            let item = |entry| Item::Entry {
                entry,
                owner: journal.name.clone(),
                archive: archive.clone(),
            };
            items.extend(journal.entries.iter().cloned().map(item));
        }
        Ok(items)
    }
}
