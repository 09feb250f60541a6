//! Whether a ping has reached its reader, and has been answered.

use schemars::JsonSchema;
use serde::Serialize;

use crate::api::Api;
use crate::model::identity::DASHBOARD;
use crate::model::journal::Entry;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Ping {
    #[serde(flatten)]
    pub entry: Entry,
    /// Before this call.
    pub delivered: bool,
    /// The reader has pinged the sender since.
    pub answered: bool,
}

pub(in crate::api) fn key(ping: &Entry) -> String {
    format!("ping {:?} {} {}", ping.from, ping.created_at, ping.text)
}

impl Api {
    /// Those among the caller's own `entries`.
    pub(in crate::api) fn pings_in(&self, entries: &[Entry]) -> Vec<Ping> {
        let told = std::cell::LazyCell::new(|| self.presence.told(&self.identity.id));
        let ping = |entry: &Entry| Ping {
            delivered: told.ever.has(&key(entry)),
            answered: told.answered.has(&key(entry)),
            entry: entry.clone(),
        };
        entries.iter().filter(|entry| entry.is_ping()).map(ping).collect()
    }

    /// Oldest first.
    pub(in crate::api) fn unread_pings(&self) -> Vec<Entry> {
        let entries = self.past(&self.myself()).unwrap_or_default().entries;
        self.pings_in(&entries)
            .into_iter()
            .rev()
            .filter(|ping| !ping.delivered)
            .map(|ping| ping.entry)
            .collect()
    }

    pub(in crate::api) fn mark_delivered<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>) {
        let keys: Vec<_> = entries.into_iter().filter(|entry| entry.is_ping()).map(key).collect();
        if !keys.is_empty() {
            self.presence
                .tell(&self.identity.id, |told| keys.iter().for_each(|key| told.ever.add(key)));
        }
    }

    /// One that has not been read yet cannot have been answered. The web UI shows them all.
    pub(super) fn mark_answered(&self, sender: &str) {
        let mut pings = self.pings_in(&self.past(&self.myself()).unwrap_or_default().entries);
        pings.retain(|ping| {
            let is_read = ping.delivered || self.identity.name == DASHBOARD;
            is_read && !ping.answered && ping.entry.from.as_deref() == Some(sender)
        });
        if !pings.is_empty() {
            self.presence.tell(&self.identity.id, |told| {
                pings.iter().for_each(|ping| told.answered.add(&key(&ping.entry)))
            });
        }
    }
}
