//! Adding to one's own journal, and to a peer's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Peer, Whose};
use crate::api::Api;
use crate::api::turn::Turn;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::identity::{Caller, DASHBOARD, Identity};
use crate::model::journal::{Category, Entry, Journal, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::model::text;
use crate::store::journals::shelf_key;

#[derive(Debug, Serialize, JsonSchema)]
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

#[derive(Debug, Deserialize, JsonSchema)]
pub struct EntryRequest {
    pub category: Category,
    pub text: String,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PingRequest {
    pub name: String,
    pub text: String,
    /// The name need not exist yet.
    #[serde(default)]
    pub later: bool,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

impl Api {
    pub fn add_entry(&self, request: &EntryRequest) -> Result<Added> {
        let (category, text) = (request.category, checked_text(&request.text, request.secrets)?);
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

    /// Adds a handoff to a peer's journal.
    pub fn ping(&self, request: &PingRequest) -> Result<Added> {
        let text = checked_text(&request.text, request.secrets)?;
        self.act(|turn| {
            let peer = self.addressee(&request.name, request.later)?;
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
            if !request.later && !peer.session.is_some_and(|session| session.is_live(turn.moment)) {
                self.warn(format!(
                    "{} is not live, and will see this only on coming back",
                    peer.name
                ));
            }
            turn.log(Kind::Ping, None, &format!("to {}", peer.name));
            self.mark_answered(&peer.name);
            Ok(added)
        })
    }

    /// For `later`, a name that nobody has yet gets the journal that a session of that name will have.
    pub(in crate::api) fn addressee(&self, name: &str, later: bool) -> Result<Peer> {
        match self.peer(&Whose { name: Some(name.to_owned()), owner: None }) {
            // The person in the web UI has no session until they write something.
            Err(error) if error.code == Code::SessionNotFound && (later || name == DASHBOARD) => {
                self.mailbox(name)
            }
            Err(error) if error.code == Code::SessionNotFound => {
                let hint = advice![
                    error.hint.clone(),
                    ", or add ",
                    option("later"),
                    " for a session that is yet to come"
                ];
                Err(error.with_hint(hint))
            }
            found => found,
        }
    }

    fn mailbox(&self, name: &str) -> Result<Peer> {
        let Identity { id, name } =
            Identity::of(&Caller::Named(SecretPolicy::default().name("name", name)?), "")?;
        Ok(Peer {
            shelf: self.store.shelf(&shelf_key(&id))?,
            session: self.presence.session(&id),
            id,
            name,
        })
    }

    /// Moves the pings that were waiting for `name` to the session that has just taken it.
    pub(in crate::api) fn collect_pings(&self, turn: &Turn<'_>, name: &str) -> Result<()> {
        let mailbox = self.mailbox(name)?;
        if mailbox.session.is_some()
            || mailbox.id == turn.session.id
            || mailbox.shelf.snapshot.is_none()
        {
            return Ok(());
        }
        let waiting = self.past(&mailbox)?.entries;
        if !waiting.is_empty() && waiting.iter().all(Entry::is_ping) {
            self.add_all_to(turn, &self.peer_of(turn.session.clone())?, waiting)?;
            turn.transaction.empty_shelf(&mailbox.shelf, &turn.change("clear", "delivered"))?;
        }
        Ok(())
    }

    fn add_to(&self, turn: &Turn<'_>, owner: &Peer, entry: Entry) -> Result<Added> {
        self.hint_at_escapes(&entry.text);
        self.add_all_to(turn, owner, vec![entry])
    }

    /// Adds `entries`, the newest first, in one commit, and tells of the newest.
    pub(in crate::api) fn add_all_to(
        &self,
        turn: &Turn<'_>,
        owner: &Peer,
        entries: Vec<Entry>,
    ) -> Result<Added> {
        let mut journal = match turn.store.live_journal(&owner.shelf)? {
            Some(volume) => volume.journal,
            None => Journal {
                started: turn.transaction.unused_time(&owner.shelf, turn.moment.now)?,
                ..Journal::default()
            },
        };
        (journal.session_id, journal.name) = (owner.id.clone(), owner.name.clone());
        if let Some(session) = &owner.session {
            journal.worktree.clone_from(&session.worktree.path);
        }
        for mut entry in entries.into_iter().rev() {
            // The file stays in order even if the clock is set back.
            entry.created_at = journal
                .entries
                .first()
                .map_or(entry.created_at, |newest| newest.created_at.max(entry.created_at));
            journal.entries.insert(0, entry);
        }
        let entry = journal
            .entries
            .first()
            .cloned()
            .ok_or_else(|| Error::new(Code::EmptyInput, "there is no entry", "give one"))?;
        let pruned_before = journal.pruned;
        let change = turn.change(
            if entry.is_ping() { "ping" } else { "add" },
            &format!("[{}] {}", entry.category, entry.text),
        );
        let saved = turn.transaction.save_journal(&owner.shelf, journal, &change)?;
        if saved.journal.pruned > pruned_before && !entry.is_ping() {
            let moved = text::counted(saved.journal.pruned - pruned_before, "old entry");
            let all = command("journal read --all", "journal_read(all: true)");
            self.hint(advice![
                format!("the size cap moved {moved} out; "),
                all,
                " still shows them"
            ]);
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
