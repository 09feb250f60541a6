//! Each document as the items that a search finds.

use super::passages::Indexed;
use crate::error::Result;
use crate::git::Oid;
use crate::model::search::Item;
use crate::store::journals::Shelf;
use crate::store::kind::Naming;
use crate::store::{Kind, Store, pads};

pub struct Document {
    pub kind: Kind,
    /// Within its folder.
    pub name: String,
    pub tip: Oid,
}

impl Store {
    pub(super) fn documents(&self) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        for kind in Kind::ALL.iter().copied() {
            let tips = match kind.naming() {
                Naming::Single => Vec::from_iter(
                    self.tip(kind.folder()).transpose().map(|tip| (String::new(), tip)),
                ),
                Naming::ById | Naming::BySession => self.tips(kind.folder())?,
            };
            documents.extend(
                tips.into_iter()
                    .filter_map(|(name, tip)| Some(Document { kind, name, tip: tip.ok()? })),
            );
        }
        Ok(documents)
    }

    pub(super) fn items(
        &self,
        Document { kind, name, tip }: &Document,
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
            Kind::Journal => {
                self.entries(&Shelf { key: name.clone(), snapshot: Some(self.snapshot(*tip)?) })?
            }
        })
    }

    fn entries(&self, shelf: &Shelf) -> Result<Vec<Item>> {
        let mut volumes = Vec::from_iter(self.live_journal(shelf)?.map(|live| (None, live)));
        for archive in self.archives(shelf)? {
            volumes.push((Some(archive.basename.clone()), self.archived_journal(&archive)?));
        }
        let mut items = Vec::new();
        for (archive, volume) in volumes {
            let journal = self.whole_journal(shelf, volume)?;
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
