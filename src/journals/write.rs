//! Adding to one's own journal, and to a peer's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::past::history_of;
use super::pings::mark_answered;
use super::{Peer, Whose, peer_named, peer_of};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::identity::{Caller, DASHBOARD, Identity};
use crate::model::journal::{Category, Entry, Journal, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::model::text;
use crate::store::journals::journal_key;
use crate::workspace::{Turn, Workspace};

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

pub fn add_entry(ws: &Workspace, request: &EntryRequest) -> Result<Added> {
    let category = request.category;
    let text = checked_text(&request.text, request.secrets)?;
    ws.act(|turn| {
        turn.session.progress.write_entry(category);
        let owner = peer_of(ws, turn.session.clone())?;
        add_to(
            ws,
            turn,
            &owner,
            Entry { category, text: text.clone(), created_at: turn.moment.now, from: None },
        )
    })
}

/// Adds a handoff to a peer's journal.
pub fn send_ping(ws: &Workspace, request: &PingRequest) -> Result<Added> {
    let text = checked_text(&request.text, request.secrets)?;
    ws.act(|turn| {
        let peer = addressee(ws, &request.name, request.later)?;
        let from = Some(turn.session.name.clone());
        let added = add_to(
            ws,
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
            ws.warn(format!("{} is not live, and will see this only on coming back", peer.name));
        }
        turn.log(Kind::Ping, None, &format!("to {}", peer.name));
        mark_answered(ws, &peer.name);
        Ok(added)
    })
}

/// For `later`, a name that nobody has yet gets the journal that a session of that name will have.
pub fn addressee(ws: &Workspace, name: &str, later: bool) -> Result<Peer> {
    match peer_named(ws, &Whose { name: Some(name.to_owned()), owner: None }) {
        // The person in the web UI has no session until they write something.
        Err(error) if error.code == Code::SessionNotFound && (later || name == DASHBOARD) => {
            mailbox_of(ws, name)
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

fn mailbox_of(ws: &Workspace, name: &str) -> Result<Peer> {
    let Identity { id, name } =
        Identity::of(&Caller::Named(SecretPolicy::default().name("name", name)?), "")?;
    Ok(Peer {
        journal_ref: ws.store.journal_ref(&journal_key(&id))?,
        session: ws.presence.session(&id),
        id,
        name,
    })
}

/// Moves the pings that were waiting for `name` to the session that has just taken it.
pub fn collect_pings(ws: &Workspace, turn: &Turn<'_>, name: &str) -> Result<()> {
    let mailbox = mailbox_of(ws, name)?;
    if mailbox.session.is_some()
        || mailbox.id == turn.session.id
        || mailbox.journal_ref.snapshot.is_none()
    {
        return Ok(());
    }
    let waiting = history_of(ws, &mailbox)?.entries;
    if !waiting.is_empty() && waiting.iter().all(Entry::is_ping) {
        add_all_to(ws, turn, &peer_of(ws, turn.session.clone())?, waiting)?;
        turn.transaction
            .empty_journal_ref(&mailbox.journal_ref, &turn.change("clear", "delivered"))?;
    }
    Ok(())
}

fn add_to(ws: &Workspace, turn: &Turn<'_>, owner: &Peer, entry: Entry) -> Result<Added> {
    ws.hint_at_escapes(&entry.text);
    add_all_to(ws, turn, owner, vec![entry])
}

/// Adds `entries`, the newest first, in one commit, and tells of the newest.
pub fn add_all_to(
    ws: &Workspace,
    turn: &Turn<'_>,
    owner: &Peer,
    entries: Vec<Entry>,
) -> Result<Added> {
    let mut journal = match turn.store.live_journal(&owner.journal_ref)? {
        Some(volume) => volume.journal,
        None => Journal {
            started: turn.transaction.unused_time(&owner.journal_ref, turn.moment.now)?,
            ..Journal::default()
        },
    };
    journal.session_id = owner.id.clone();
    journal.name = owner.name.clone();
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
    let saved = turn.transaction.save_journal(&owner.journal_ref, journal, &change)?;
    if saved.journal.pruned > pruned_before && !entry.is_ping() {
        let moved = text::counted(saved.journal.pruned - pruned_before, "old entry");
        let all = command("journal read --all", "journal_read(all: true)");
        ws.hint(advice![format!("the size cap moved {moved} out; "), all, " still shows them"]);
    }
    Ok(Added {
        name: owner.name.clone(),
        owner: owner.id.clone(),
        entry,
        entries: saved.journal.entries.len(),
        bytes: saved.bytes,
    })
}
