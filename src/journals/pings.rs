//! Whether a ping has reached its reader, and has been answered.

use schemars::JsonSchema;
use serde::Serialize;

use super::myself;
use super::past::history_of;
use crate::model::identity::DASHBOARD;
use crate::model::ids::derived_uid;
use crate::model::journal::Entry;
use crate::model::text::abbreviate;
use crate::workspace::Workspace;

pub const REPLY_MARK: &str = "Re \"";
const LONGEST_QUOTATION: usize = 160;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Ping {
    #[serde(flatten)]
    pub entry: Entry,
    /// Before this call.
    pub delivered: bool,
    /// The reader has pinged the sender since.
    pub answered: bool,
}

pub fn key(ping: &Entry) -> String {
    format!("ping {:?} {} {}", ping.from, ping.created_at, ping.text)
}

/// Those among the caller's own `entries`.
pub fn pings_in(ws: &Workspace, entries: &[Entry]) -> Vec<Ping> {
    let told = std::cell::LazyCell::new(|| ws.presence.told(&ws.identity.id));
    let ping = |entry: &Entry| Ping {
        delivered: told.ever.has(&key(entry)),
        answered: told.answered.has(&key(entry)),
        entry: entry.clone(),
    };
    entries.iter().filter(|entry| entry.is_ping()).map(ping).collect()
}

/// Oldest first.
pub fn unread_pings(ws: &Workspace) -> Vec<Entry> {
    let entries = history_of(ws, &myself(ws)).unwrap_or_default().entries;
    pings_in(ws, &entries)
        .into_iter()
        .rev()
        .filter(|ping| !ping.delivered)
        .map(|ping| ping.entry)
        .collect()
}

pub fn mark_delivered<'e>(ws: &Workspace, entries: impl IntoIterator<Item = &'e Entry>) {
    let keys: Vec<_> = entries.into_iter().filter(|entry| entry.is_ping()).map(key).collect();
    if !keys.is_empty() {
        ws.presence.tell(&ws.identity.id, |told| keys.iter().for_each(|key| told.ever.add(key)));
    }
}

/// Returns whether there was any. One that has not been read yet cannot have been answered.
/// The web UI shows them all, and there each of several needs a reply of its own.
pub fn mark_answered(ws: &Workspace, sender: &str) -> bool {
    let mut pings = pings_in(ws, &history_of(ws, &myself(ws)).unwrap_or_default().entries);
    pings.retain(|ping| {
        let is_read = ping.delivered || ws.identity.name == DASHBOARD;
        is_read && !ping.answered && ping.entry.from.as_deref() == Some(sender)
    });
    if pings.len() == 1 || (pings.len() > 1 && ws.identity.name != DASHBOARD) {
        ws.presence.tell(&ws.identity.id, |told| {
            pings.iter().for_each(|ping| told.answered.add(&key(&ping.entry)))
        });
    }
    !pings.is_empty()
}

/// It tells a session with several questions which one is answered.
pub fn reply_start(asked: &Entry) -> String {
    format!("{REPLY_MARK}{}\": ", abbreviate(&asked.text, LONGEST_QUOTATION))
}

/// What the commit of a reply to `asked` gives as its reason.
pub(super) fn reason_for(asked: &Entry) -> String {
    format!("reply to {:.12}", derived_uid(&[&reply_start(asked)]))
}
