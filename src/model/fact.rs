//! Facts: lasting knowledge about the repository, as a log of events.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::evidence::{Citation, Origin};
use super::ids::{self, ItemId};
use super::pattern::Pattern;

const VERSIONS_KEPT: usize = 10;

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// For an `add`, this is the fact's uid too.
    pub uid: String,
    pub time: Timestamp,
    pub actor: String,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Action {
    Add(Statement),
    Forget {
        fact: String,
        reason: String,
    },
    Restore {
        fact: String,
    },
    Confirm {
        fact: String,
        citations: Vec<Citation>,
        /// The evidence before was still there, so these are other lines and no later version of them.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        replaces: bool,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statement {
    pub id: u64,
    pub body: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<Pattern>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
    /// The uid of the fact that this one updates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The commit that HEAD was at, from which a rename of `path` is followed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// A fact as the events leave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    pub uid: String,
    pub created_at: Timestamp,
    pub by: String,
    pub statement: Statement,
    /// The evidence that it had before each confirmation, newest first. Other branches may still have that.
    pub earlier_evidence: Vec<Vec<Citation>>,
    /// Why it was forgotten.
    pub retired: Option<String>,
    pub superseded_by: Option<u64>,
    /// The ids under which other clones imported this very fact. They still name it.
    pub other_ids: Vec<u64>,
    /// Another clone minted the same id.
    pub has_twin: bool,
}

impl Fact {
    /// What to call it: its id, or for a twin its key.
    pub fn label(&self) -> String {
        let id = self.statement.id;
        if self.has_twin { ids::key(id, &self.uid) } else { id.to_string() }
    }

    pub fn is_named(&self, id: &ItemId) -> bool {
        (self.statement.id == id.number || self.other_ids.contains(&id.number))
            && id.accepts(&self.uid)
    }

    pub fn is_current(&self) -> bool {
        self.retired.is_none() && self.superseded_by.is_none()
    }

    /// Each version of its evidence, newest first. It is current where any one is found.
    pub fn evidence(&self) -> impl Iterator<Item = &Vec<Citation>> {
        [&self.statement.citations].into_iter().chain(&self.earlier_evidence)
    }

    pub fn origin(&self) -> Origin {
        Origin { commit: self.statement.commit.clone(), time: self.created_at }
    }

    /// Its path and the files that it cites.
    pub fn subjects(&self) -> impl Iterator<Item = Pattern> {
        let cited = self.evidence().flatten().map(|citation| Pattern::file(&citation.place.file));
        self.statement.path.clone().into_iter().chain(cited)
    }
}

/// All facts, oldest first.
#[derive(Debug, Default)]
pub struct Facts {
    pub all: Vec<Fact>,
    places: HashMap<String, usize>,
    /// The place of the first fact with each id.
    first_with_id: HashMap<u64, usize>,
}

impl Facts {
    pub fn has_id(&self, id: u64) -> bool {
        self.first_with_id.contains_key(&id)
    }

    pub fn highest_id(&self) -> u64 {
        self.first_with_id.keys().copied().max().unwrap_or(0)
    }

    /// Returns the fact that the event is about, if that exists.
    pub fn apply(&mut self, Event { uid, time, actor, action }: Event) -> Option<&Fact> {
        match action {
            Action::Add(statement) => {
                if let Some(old) = statement.supersedes.as_ref().and_then(|uid| self.by_uid(uid)) {
                    old.superseded_by = Some(statement.id);
                }
                let id = statement.id;
                let place = *self.places.entry(uid.clone()).or_insert(self.all.len());
                match self.all.get_mut(place) {
                    Some(same) => same.other_ids.push(id),
                    None => self.all.push(Fact {
                        uid,
                        created_at: time,
                        by: actor,
                        statement,
                        earlier_evidence: Vec::new(),
                        retired: None,
                        superseded_by: None,
                        other_ids: Vec::new(),
                        has_twin: false,
                    }),
                }
                let first = *self.first_with_id.entry(id).or_insert(place);
                if first != place {
                    self.all[first].has_twin = true;
                    self.all[place].has_twin = true;
                }
                self.all.get(place)
            }
            Action::Forget { fact, reason } => {
                self.change(&fact, |fact| fact.retired = Some(reason))
            }
            Action::Restore { fact } => self.change(&fact, |fact| fact.retired = None),
            Action::Confirm { fact, citations, replaces } => self.change(&fact, |fact| {
                let earlier = std::mem::replace(&mut fact.statement.citations, citations);
                if !earlier.is_empty() && !replaces {
                    fact.earlier_evidence.insert(0, earlier);
                    fact.earlier_evidence.truncate(VERSIONS_KEPT);
                }
            }),
        }
    }

    fn change(&mut self, uid: &str, change: impl FnOnce(&mut Fact)) -> Option<&Fact> {
        let fact = self.by_uid(uid)?;
        change(fact);
        Some(fact)
    }

    fn by_uid(&mut self, uid: &str) -> Option<&mut Fact> {
        self.all.get_mut(*self.places.get(uid)?)
    }
}
