//! What a session has been told, and the choice of what to tell it next.

use super::session::PadLink;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent::Compaction;
use super::text::{abbreviate, without_markup};
use crate::model::keyword::keywords;

const MOST_KEPT: usize = 2_000;
const MOST_ITEMS: usize = 3;
const MOST_CHARACTERS: usize = 600;
const SHORTEST_NOTE: usize = 110;
/// What the text form adds to each line.
const PREFIX: usize = "padlog: \n".len();

keywords! {
    /// What a remark is about, the most urgent first.
    Topic, "kind of message" {
        Pings = "pings",
        Conflicts = "conflicts",
        Claims = "claims",
        Stale = "stale",
        Plans = "plans",
        Pads = "pads",
        Knowledge = "knowledge" | "facts",
        Recall = "recall" | "search",
    }
}

/// Checksums of things, the newest last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks(Vec<u32>);

impl Marks {
    pub fn has(&self, key: &str) -> bool {
        self.0.contains(&crc32fast::hash(key.as_bytes()))
    }

    pub fn remove(&mut self, key: &str) {
        self.0.retain(|mark| *mark != crc32fast::hash(key.as_bytes()));
    }

    pub fn add(&mut self, key: &str) {
        if !self.has(key) {
            self.0.push(crc32fast::hash(key.as_bytes()));
            self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    /// What its context holds. A compaction empties this.
    pub context: Marks,
    /// What needs saying only once: pings, lapsed claims, revisions of its pad.
    pub ever: Marks,
    pub answered: Marks,
    /// Its journal's tip when that last held no new ping, and its pad's when it was last told of it.
    pub journal: Option<String>,
    pub pad: Option<String>,
    /// A checksum of the last summary in its transcript when it was briefed.
    pub summary: u32,
    /// It lost its context, and has not been briefed since.
    pub brief_owed: Option<Compaction>,
    pub rebriefed_at: Option<Timestamp>,
    /// The id of the session whose work it was last shown, with the steps to take that up.
    pub shown_work_of: Option<String>,
    /// Its turn has ended, and no prompt or tool call has come since.
    pub is_resting: bool,
    /// The tip of the facts when it last heard of the pinned ones, and those.
    pub facts: Option<String>,
    pub pinned: Marks,
    /// The tip of its plan when that was last seen to give it its item.
    pub plan: Option<String>,
    /// The plan in which it last found no item ready.
    pub awaited_plan: Option<PadLink>,
    /// How often pings have woken it since a person last wrote to it.
    pub wakes: u32,
    /// Its bell has rung, and its client has not asked why yet.
    pub is_rung: bool,
    /// What was found after its hook had to reply, each with the time at which it was.
    pub late: Vec<(Timestamp, Remark)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub topic: Topic,
    /// The same for what need not be said again.
    pub key: String,
    /// Whether that holds after a compaction too.
    pub is_lasting: bool,
    /// In padlog's own words, on one line.
    pub lead: String,
    /// Stored text, which is always shown in quotes after its author and age.
    pub note: Option<String>,
    /// The command that shows it, and others like it.
    pub more: String,
}

#[derive(Debug, Default)]
pub struct Remarks {
    pub lines: Vec<String>,
    /// How many there was no room for, and the command that shows them.
    pub rest: Option<(usize, String)>,
}

impl Remark {
    pub fn new(topic: Topic, key: String, lead: String, more: String) -> Self {
        Self { topic, key, is_lasting: false, lead, note: None, more }
    }

    pub fn quoting(self, text: &str) -> Self {
        Self { note: Some(text.to_owned()), ..self }
    }

    pub fn lasting(self) -> Self {
        Self { is_lasting: true, ..self }
    }

    pub fn is_in(&self, told: &Told) -> bool {
        if self.is_lasting { &told.ever } else { &told.context }.has(&self.key)
    }

    /// The note cannot leave its quotes or its line.
    fn line(&self, room: usize) -> String {
        let lead = abbreviate(&self.lead, 260);
        let Some(note) = &self.note else { return without_markup(&lead) };
        let room = room.saturating_sub(lead.chars().count() + 4);
        let mut quoted = abbreviate(note, room.max(SHORTEST_NOTE)).replace('"', "'");
        let mut whole = String::new();
        if quoted.ends_with('…') && self.topic == Topic::Pings {
            whole = format!(" (`{}` has all of it)", self.more);
            quoted = abbreviate(&quoted, room.saturating_sub(whole.len()).max(SHORTEST_NOTE));
        }
        without_markup(&format!("{lead}: \"{quoted}\"{whole}"))
    }
}

/// Picks what is new to a session, and counts it as told.
pub fn pick(mut remarks: Vec<Remark>, told: &mut Told) -> Remarks {
    remarks.sort_by_key(|remark| remark.topic);
    let mut seen = std::collections::HashSet::new();
    remarks.retain(|remark| !remark.is_in(told) && seen.insert(remark.key.clone()));
    let mut chosen = Remarks::default();
    let mut room = MOST_CHARACTERS - 50;
    for (place, remark) in remarks.iter().enumerate() {
        let to_come = remarks.len().min(MOST_ITEMS).saturating_sub(place).max(1);
        let line = remark.line((room / to_come).saturating_sub(PREFIX));
        let length = line.chars().count() + PREFIX;
        if chosen.rest.is_none() && place < MOST_ITEMS && (length <= room || place == 0) {
            room = room.saturating_sub(length);
            chosen.lines.push(line);
        } else {
            chosen.rest.get_or_insert((
                remarks.len() - place,
                without_markup(&abbreviate(&remark.more, 150)),
            ));
            // What is urgent gets its turn at the next step. Knowledge has been pointed to.
            if remark.topic < Topic::Stale || remark.is_lasting {
                continue;
            }
        }
        if remark.is_lasting { &mut told.ever } else { &mut told.context }.add(&remark.key);
    }
    chosen
}
