//! Journals: each session's notes to itself and to whoever comes after it.

mod lint;
mod past;
mod pings;
mod read;
mod replies;
mod sending;
mod upkeep;
mod waking;
mod write;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Advice, Code, Error, Result, advice, command};
use crate::model::identity::Identity;
use crate::model::journal::Journal;
use crate::model::session::{Session, State};
use crate::model::text::{abbreviate, shell_word};
use crate::model::words::fold;
use crate::store::journals::{JournalRef, journal_key};
use crate::workspace::Workspace;

pub use self::lint::{Lint, LintTarget, lint_journals};
pub use self::past::{Past, history_of};
pub use self::pings::{Ping, REPLY_MARK, key, mark_delivered, pings_in, reply_start, unread_pings};
pub use self::read::{
    Follower, JournalReading, JournalRow, JournalsRequest, ReadJournalRequest, follow_journal,
    list_journals, new_entries, read_journal, stale_banner,
};
pub use self::replies::{OpenPing, ReplyRequest, open_pings, reply};
pub use self::sending::{
    EVERYONE, PingRequest, Pinged, addressee, collect_pings, send_ping, still_open, unanswered,
};
pub use self::upkeep::{
    Archived, Cleared, Swept, archive_journal, archive_live, clear_journal, sweep_journals,
};
pub use self::waking::{is_waking_on, may_wake};
pub use self::write::{Added, EntryRequest, add_all_to, add_entry, asking};

/// Whose journal is meant. By default it is the caller's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Whose {
    pub name: Option<String>,
    /// A session's id, which counts before a name.
    pub owner: Option<String>,
}

/// How to reach the session `name`.
pub fn ping(name: &str) -> Advice {
    let name = shell_word(name);
    command(format!("ping {name} TEXT"), format!("ping(name: {name}, text)"))
}

/// A session as far as it is still known: by its record, by its journals, or by both.
#[derive(Clone)]
pub struct Peer {
    pub id: String,
    pub name: String,
    pub session: Option<Session>,
    pub journal_ref: JournalRef,
}

impl Peer {
    pub fn new(session: Session, journal_ref: JournalRef) -> Self {
        Self {
            id: session.id.clone(),
            name: session.name.clone(),
            session: Some(session),
            journal_ref,
        }
    }
}

pub fn own_journal_ref(ws: &Workspace) -> Result<JournalRef> {
    ws.store.journal_ref(&journal_key(&ws.identity.id))
}

/// The caller, for a brief, which a damaged journal must not take down.
pub fn myself(ws: &Workspace) -> Peer {
    let journal_ref = ws.or_warn(own_journal_ref(ws).map(Some));
    myself_with(
        ws,
        journal_ref.unwrap_or(JournalRef { key: journal_key(&ws.identity.id), snapshot: None }),
    )
}

fn myself_with(ws: &Workspace, journal_ref: JournalRef) -> Peer {
    let Identity { id, name } = ws.identity.clone();
    Peer { session: ws.presence.session(&id), journal_ref, id, name }
}

pub fn peer_named(ws: &Workspace, whose: &Whose) -> Result<Peer> {
    let Some(typed) = whose.owner.as_deref().or(whose.name.as_deref()).map(str::trim) else {
        return Ok(myself_with(ws, own_journal_ref(ws)?));
    };
    let by_id = whose.owner.as_ref().and_then(|_| ws.presence.session(&fold(typed)));
    if let Some(session) = by_id.or_else(|| ws.presence.session_named(typed)) {
        return peer_of(ws, session);
    }
    // Records are dropped sooner than journals, which know their owners' names too.
    let wanted = fold(typed);
    let mut named: Option<Peer> = None;
    let mut known = Vec::new();
    for (_, journal_ref) in ws.store.journal_refs()? {
        let Some(peer) = ws.or_warn(peer_on(ws, journal_ref)) else { continue };
        known.push(peer.name.clone());
        let written = |peer: &Peer| peer.journal_ref.snapshot.as_ref().map(|tip| tip.time);
        if (peer.id == wanted || fold(&peer.name) == wanted)
            && named.as_ref().is_none_or(|other| written(other) < written(&peer))
        {
            named = Some(peer);
        }
    }
    if let Some(session) =
        named.is_none().then(|| sessions_on(ws, typed).into_iter().next()).flatten()
    {
        return peer_of(ws, session);
    }
    named.ok_or_else(|| {
        known.extend(ws.presence.sessions().into_iter().map(|session| session.name));
        let problem = match ws.checkout.tip_of(typed).or(ws.checkout.remote_tip_of(typed)) {
            Some(_) => format!("no other session has worked on the branch {typed}"),
            None => format!("there is no session {typed}"),
        };
        known.sort();
        known.dedup();
        let known =
            if known.is_empty() { "none".into() } else { abbreviate(&known.join(", "), 400) };
        Error::new(
            Code::SessionNotFound,
            format!("{problem}; known sessions: {known}"),
            advice!["see who is here with ", command("status", "status")],
        )
    })
}

/// The other sessions that a branch's name stands for, those with work in hand first.
fn sessions_on(ws: &Workspace, branch: &str) -> Vec<Session> {
    let mut worktrees = ws.checkout.worktrees().into_iter();
    let worktree = worktrees.find(|worktree| worktree.branch().as_deref() == Some(branch));
    let moment = ws.moment().ok();
    let is_live = |session: &Session| moment.is_some_and(|moment| session.is_live(moment));
    let mut sessions = ws.presence.sessions();
    sessions.retain(|session| {
        let is_in_worktree =
            worktree.as_ref().is_some_and(|one| one.is(&session.worktree, &ws.worktree));
        // A live session goes along when its worktree switches branches.
        let is_on = if is_live(session) && worktree.is_some() {
            is_in_worktree
        } else {
            session.branch.as_deref() == Some(branch)
        };
        is_on && session.id != ws.identity.id && !session.is_a_person()
    });
    sessions.sort_by_key(|session| {
        let is_over =
            matches!(session.progress.state(), State::Idle | State::Done | State::TakenOver { .. });
        (is_over, session.parent.is_some(), !is_live(session))
    });
    sessions
}

pub fn peer_of(ws: &Workspace, session: Session) -> Result<Peer> {
    let journal_ref = ws.store.journal_ref(&journal_key(&session.id))?;
    Ok(Peer::new(session, journal_ref))
}

/// The owner of `journal_ref`, if it holds any journal.
pub fn peer_on(ws: &Workspace, journal_ref: Result<JournalRef>) -> Result<Option<Peer>> {
    let journal_ref = journal_ref?;
    let newest = match ws.store.live_journal(&journal_ref)? {
        None => ws
            .store
            .archives(&journal_ref)?
            .first()
            .map(|archive| ws.store.archived_journal(archive))
            .transpose()?,
        live => live,
    };
    Ok(newest.map(|volume| {
        let Journal { session_id: id, name, .. } = volume.journal;
        Peer { session: ws.presence.session(&id), id, name, journal_ref }
    }))
}
