//! Each document as the items that a search finds.

use crate::error::Result;
use crate::git::Oid;
use crate::markdown::lines;
use crate::markdown::selector::Sections;
use crate::model::ids;
use crate::model::search::{Item, Passage};
use crate::store::journals::Shelf;
use crate::store::kind::Naming;
use crate::store::pads::{self, StoredPad};
use crate::store::{Kind, Store};

/// In a longer one, a line that matches would count for too little.
const LONGEST_PASSAGE: usize = 4_000;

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

    pub(super) fn items(&self, Document { kind, name, tip }: &Document) -> Result<Vec<Item>> {
        Ok(match kind {
            Kind::Pad => {
                let Some(id) = pads::id_of(name) else { return Ok(Vec::new()) };
                let pad = self.snapshot(*tip).and_then(|snapshot| self.pad_at(&id, snapshot));
                passages(&pad.map_err(|error| pads::about(&id, error))?)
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

fn passages(StoredPad { id, snapshot, pad, .. }: &StoredPad) -> Vec<Item> {
    let Sections { headings, selectors } = Sections::of(&pad.body);
    let ends = headings.iter().map(|heading| heading.start).chain([pad.body.len()]);
    let starts = headings.iter().zip(selectors).map(|(heading, selector)| {
        (heading.content_start, Some((selector, heading.plain.clone())))
    });
    let mut items = Vec::new();
    for ((start, section), end) in [(0, None)].into_iter().chain(starts).zip(ends) {
        let text = &pad.body[start..end];
        if section.is_none() && text.trim().is_empty() && !headings.is_empty() {
            continue;
        }
        for part in parts(text) {
            items.push(Item::Passage(Passage {
                id: id.number,
                key: ids::key(id.number, &pad.header.uid),
                label: id.to_string(),
                title: pad.header.title.clone(),
                state: pad.header.state,
                section: section.clone(),
                is_first: items.is_empty(),
                text: part,
                by: snapshot.actor.clone(),
                time: snapshot.time,
            }));
        }
    }
    items
}

/// At least one, and cut between lines.
fn parts(text: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    for line in lines(text.trim()) {
        match parts.last_mut().filter(|last| last.len() < LONGEST_PASSAGE) {
            Some(last) => last.push_str(line),
            None => parts.push(line.to_owned()),
        }
    }
    parts
}
