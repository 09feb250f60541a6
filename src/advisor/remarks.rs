//! Choosing what to say unasked. Each thing is said once, the most urgent first, and briefly.

use jiff::Timestamp;

use crate::checkout::settings;
use crate::model::agent::{Told, Topic};
use crate::model::text::{abbreviate, age, without_markup};
use crate::workspace::Workspace;

const MOST_ITEMS: usize = 3;
const MOST_CHARACTERS: usize = 600;
const SHORTEST_NOTE: usize = 110;
/// What the text form adds to each line.
const PREFIX: usize = "padlog: \n".len();

#[derive(Clone, Debug)]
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

pub fn ledger(ws: &Workspace) -> Told {
    ws.presence.told(&ws.identity.id)
}

pub fn is_muted(ws: &Workspace, topic: Topic) -> bool {
    let muted = ws.checkout.setting(settings::MUTE).unwrap_or_default();
    muted.split([',', ' ']).any(|word| word.parse().is_ok_and(|named: Topic| named == topic))
}

/// `bob, 3d ago`.
pub fn byline(ws: &Workspace, author: &str, time: Timestamp) -> String {
    format!("{}, {}", abbreviate(author, 40).replace('"', "'"), age(ws.now(), time))
}

/// Picks what is new to the caller, and counts it as told.
pub fn choose(ws: &Workspace, mut remarks: Vec<Remark>) -> Remarks {
    remarks.retain(|remark| !is_muted(ws, remark.topic));
    if remarks.is_empty() {
        return Remarks::default();
    }
    remarks.sort_by_key(|remark| remark.topic);
    let chosen = ws.presence.tell(&ws.identity.id, |told| pick(remarks.clone(), told));
    // Where nothing can be remembered all would be said again and again, so only a warning about this very step is.
    chosen.unwrap_or_else(|| {
        remarks.retain(|remark| {
            matches!(remark.topic, Topic::Conflicts | Topic::Claims) && !remark.is_lasting
        });
        pick(remarks, &mut Told::default())
    })
}

fn pick(mut remarks: Vec<Remark>, told: &mut Told) -> Remarks {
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
