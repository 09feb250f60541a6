//! Adding entries to a journal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Peer, peer_of};
use crate::bounds;
use crate::error::{Code, Error, Result, advice, command};
use crate::model::journal::{Category, Entry, Journal, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::model::session::Asked;
use crate::model::text;
use crate::store::Change;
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

pub fn add_entry(ws: &Workspace, request: &EntryRequest) -> Result<Added> {
    let category = request.category;
    let text = checked_text(&request.text, request.secrets)?;
    ws.act(|turn| {
        turn.session.progress.write_entry(category);
        let entry = Entry { category, text: text.clone(), created_at: turn.moment.now, from: None };
        match category {
            Category::Question | Category::Blocker => note_asking(ws, turn, &entry),
            Category::Plan | Category::Handoff => {
                drop(turn.session.asked.take_if(|asked| asked.entry.category == Category::Blocker))
            }
            Category::Done => turn.session.asked = None,
            Category::Note | Category::Decision => {}
        }
        let owner = peer_of(ws, turn.session.clone())?;
        add_to(ws, turn, &owner, entry)
    })
}

pub fn add_to(ws: &Workspace, turn: &Turn<'_>, owner: &Peer, entry: Entry) -> Result<Added> {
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
    add_for_reason(ws, turn, owner, entries, None)
}

/// The same, with a `reason` for the commit.
pub fn add_for_reason(
    ws: &Workspace,
    turn: &Turn<'_>,
    owner: &Peer,
    entries: Vec<Entry>,
    reason: Option<&str>,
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
        &format!("[{}] {}", entry.label(), entry.text),
    );
    let change = Change { reason: reason.map(str::to_owned), ..change };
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

pub fn note_asking(ws: &Workspace, turn: &mut Turn<'_>, entry: &Entry) {
    turn.session.asked = Some(asking(ws, entry));
}

/// `entry` as what the caller asks of a person from now on.
pub fn asking(ws: &Workspace, entry: &Entry) -> Asked {
    let journal = ws.store.journal_tip(&journal_key(&ws.identity.id)).map(|tip| tip.to_string());
    let entry = Entry { text: text::shorten(&entry.text, bounds::SUMMARY), ..entry.clone() };
    Asked { entry, journal }
}
