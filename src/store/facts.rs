//! Facts on disk: `facts.jsonl` on the ref `facts`.

use serde::Deserialize;

use super::jsonl::Log;
use super::{Change, Snapshot, Store, Transaction};
use crate::error::Result;
use crate::git::failure;
use crate::model::fact::{Event, Fact, Facts};
use crate::model::ids::ItemId;
use crate::model::pattern::{Pattern, Shape};

pub(super) const REF: &str = "facts";
pub(super) const LOG: Log = Log("facts");

#[derive(Debug, Default)]
pub struct StoredFacts {
    pub facts: Facts,
    /// A sentence for each line that could not be read. Such lines stay in the log.
    pub problems: Vec<String>,
    snapshot: Option<Snapshot>,
}

/// When a pinned fact is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinned {
    Always,
    LikeOthers,
}

impl Store {
    pub fn facts(&self) -> Result<StoredFacts> {
        self.facts_at(self.latest(REF)?)
    }

    /// The log with none of its facts read, which is enough to add one.
    pub fn unread_facts(&self) -> Result<StoredFacts> {
        Ok(StoredFacts { snapshot: self.latest(REF)?, ..StoredFacts::default() })
    }

    /// The highest id in the log, and whether a fact there may have this very `body`.
    pub fn survey_facts(&self, stored: &StoredFacts, body: &str) -> Result<(u64, bool)> {
        #[derive(Deserialize)]
        struct Added {
            id: u32,
            body: String,
        }
        let wanted = crc32fast::hash(body.as_bytes());
        let mut highest = 0;
        let mut is_known = false;
        let numbers = |added: Added| [added.id, crc32fast::hash(added.body.as_bytes())];
        LOG.visit_numbers(self, stored.snapshot.as_ref(), numbers, |[id, checksum]| {
            highest = highest.max(id);
            is_known |= checksum == wanted;
        })?;
        Ok((u64::from(highest), is_known))
    }

    /// The uid of the one fact that this clone first knew as `id`, if there was just one.
    pub fn fact_known_first(&self, id: &ItemId) -> Option<String> {
        self.first_known(REF, |snapshot| {
            let facts = self.facts_at(Some(snapshot))?.facts.all.into_iter();
            Ok(facts.filter(|fact| fact.is_named(id)).map(|fact| fact.uid).collect())
        })
    }

    /// These change whenever a fact or a finding does.
    pub fn tips_of_evidence(&self) -> Vec<crate::git::Oid> {
        let runs = self
            .tips(super::audits::FOLDER)
            .unwrap_or_default()
            .into_iter()
            .filter_map(|(_, tip)| tip.ok());
        self.tip(REF).ok().flatten().into_iter().chain(runs).collect()
    }

    /// Every event in the log that `stored` was read from.
    pub fn fact_events(&self, stored: &StoredFacts) -> Result<Vec<Event>> {
        LOG.read(self, stored.snapshot.as_ref(), &mut Vec::new())
    }

    /// A text that changes whenever the facts do.
    pub fn facts_tip(&self) -> String {
        self.tip(REF).ok().flatten().map(|tip| tip.to_string()).unwrap_or_default()
    }

    /// The first `most` current facts, pinned and then newest first, that are about a path that
    /// `is_wanted` or are wanted for their pin; and how many there are in all.
    pub fn facts_about(
        &self,
        mut is_wanted: impl FnMut(&Pattern) -> bool,
        pinned: Pinned,
        most: usize,
    ) -> Result<(Vec<Fact>, usize)> {
        let Some(tip) = self.tip(REF)? else { return Ok(Default::default()) };
        let derive = || Ok(with_keys(self.facts_at(Some(self.snapshot(tip)?))?.facts));
        let mut subject = Pattern::file("");
        let has_key = |key: &str| {
            let marked =
                SHAPES.iter().find_map(|(mark, shape)| Some((key.strip_prefix(*mark)?, *shape)));
            let Some((text, shape)) = marked else { return pinned == Pinned::Always };
            text.clone_into(&mut subject.text);
            subject.shape = shape;
            is_wanted(&subject)
        };
        self.cache().look_up(("fact-subjects", tip), derive, has_key, most)
    }

    pub(super) fn facts_at(&self, snapshot: Option<Snapshot>) -> Result<StoredFacts> {
        let mut stored = StoredFacts { snapshot, ..StoredFacts::default() };
        for event in LOG.read(self, stored.snapshot.as_ref(), &mut stored.problems)? {
            stored.facts.apply(event);
        }
        Ok(stored)
    }
}

impl Transaction<'_> {
    /// Appends `events` to the log that `stored` was read from, in one commit.
    pub fn add_fact_events(
        &self,
        stored: &StoredFacts,
        events: &[Event],
        change: &Change,
    ) -> Result<()> {
        let edits = LOG.append(self.store, stored.snapshot.as_ref(), events)?;
        self.commit(REF, stored.snapshot.as_ref(), &edits, change).map(drop)
    }

    /// Appends `event` to the log that `stored` was read from, and returns the fact it is about.
    pub fn add_fact_event(
        &self,
        mut stored: StoredFacts,
        event: Event,
        change: &Change,
    ) -> Result<Fact> {
        let edits = LOG.append(self.store, stored.snapshot.as_ref(), &[&event])?;
        let fact = stored
            .facts
            .apply(event)
            .cloned()
            .ok_or_else(|| failure::damaged("the event is about no fact"))?;
        self.commit(REF, stored.snapshot.as_ref(), &edits, change).map(|_| fact)
    }
}

const PINNED: &str = "p";
const SHAPES: [(char, Shape); 3] =
    [('f', Shape::File), ('d', Shape::Directory), ('g', Shape::Glob)];

/// The current facts, pinned and then newest first, each with what it can be asked for by.
fn with_keys(facts: Facts) -> Vec<(Vec<String>, Fact)> {
    let mut current: Vec<_> = facts.all.into_iter().rev().filter(Fact::is_current).collect();
    current.sort_by_key(|fact| !fact.statement.pinned);
    let key = |subject: Pattern| {
        let (mark, _) = SHAPES.iter().find(|(_, shape)| *shape == subject.shape)?;
        Some(format!("{mark}{subject}"))
    };
    let keys = |fact: &Fact| {
        let pin = fact.statement.pinned.then(|| PINNED.to_owned());
        pin.into_iter().chain(fact.subjects().filter_map(key)).collect()
    };
    current.into_iter().map(|fact| (keys(&fact), fact)).collect()
}
