//! Adding to one's own journal, and to a peer's.

use serde::Serialize;

use super::{Peer, Whose};
use crate::api::Api;
use crate::api::turn::Turn;
use crate::error::Result;
use crate::model::activity::Kind;
use crate::model::journal::{Category, Entry, Journal, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::model::text;

#[derive(Debug, Serialize)]
pub struct Added {
    /// Whose journal it is.
    pub name: String,
    pub owner: String,
    #[serde(flatten)]
    pub entry: Entry,
    /// The journal's size now.
    pub entries: usize,
    pub bytes: usize,
}

impl Api {
    pub fn add_entry(
        &self,
        category: Category,
        text: &str,
        secrets: SecretPolicy,
    ) -> Result<Added> {
        let text = checked_text(text, secrets)?;
        self.act(|turn| {
            if matches!(
                category,
                Category::Handoff | Category::Plan | Category::Blocker | Category::Done
            ) {
                turn.session.handed_off = category == Category::Handoff;
            }
            let owner = self.peer_of(turn.session.clone())?;
            self.add_to(
                turn,
                &owner,
                Entry { category, text: text.clone(), created_at: turn.moment.now, from: None },
            )
        })
    }

    /// Adds a handoff to the journal of the session `name`.
    pub fn ping(&self, name: &str, text: &str, secrets: SecretPolicy) -> Result<Added> {
        let text = checked_text(text, secrets)?;
        self.act(|turn| {
            let peer = self.peer(&Whose::Name(name.to_owned()))?;
            let from = Some(turn.session.name.clone());
            let added = self.add_to(
                turn,
                &peer,
                Entry {
                    category: Category::Handoff,
                    text: text.clone(),
                    created_at: turn.moment.now,
                    from,
                },
            )?;
            if !peer.session.is_some_and(|session| session.is_live(turn.moment)) {
                self.warn(format!(
                    "{} is not live, and will see this only on coming back",
                    peer.name
                ));
            }
            turn.log(Kind::Ping, None, &format!("to {}", peer.name));
            Ok(added)
        })
    }

    fn add_to(&self, turn: &Turn<'_>, owner: &Peer, mut entry: Entry) -> Result<Added> {
        self.hint_at_escapes(&entry.text);
        let mut journal = match turn.live_journal(&owner.shelf)? {
            Some(volume) => volume.journal,
            None => Journal {
                started: turn.unused_time(&owner.shelf, entry.created_at)?,
                ..Journal::default()
            },
        };
        (journal.session_id, journal.name) = (owner.id.clone(), owner.name.clone());
        if let Some(session) = &owner.session {
            journal.worktree.clone_from(&session.worktree.path);
        }
        // The file stays in order even if the clock is set back.
        entry.created_at = journal
            .entries
            .first()
            .map_or(entry.created_at, |newest| newest.created_at.max(entry.created_at));
        journal.entries.insert(0, entry.clone());
        let pruned_before = journal.pruned;
        let change = turn.change(
            if entry.is_ping() { "ping" } else { "add" },
            &format!("[{}] {}", entry.category, entry.text),
        );
        let saved = turn.save_journal(&owner.shelf, journal, &change)?;
        if saved.journal.pruned > pruned_before && !entry.is_ping() {
            let moved = text::counted(saved.journal.pruned - pruned_before, "old entry");
            self.hint(format!(
                "the size cap moved {moved} out; `padlog journal read --all` still shows them"
            ));
        }
        Ok(Added {
            name: owner.name.clone(),
            owner: owner.id.clone(),
            entry,
            entries: saved.journal.entries.len(),
            bytes: saved.bytes,
        })
    }
}
