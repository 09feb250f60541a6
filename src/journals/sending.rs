//! Sending a ping: to a session, to whoever is on a branch, or to all.

use super::waking::report_waking;
use crate::model::session::Asked;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::past::history_of;
use super::pings::{mark_answered, reason_for};
use super::write::{Added, add_all_to, add_for_reason, note_asking};
use super::{Peer, Whose, peer_named, peer_of, sessions_on};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::identity::{Caller, DASHBOARD, Identity};
use crate::model::journal::{Category, Entry, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::model::session::{Moment, Session};
use crate::store::journals::journal_key;
use crate::workspace::{Turn, Workspace};

/// In place of a name, it stands for every live session.
pub const EVERYONE: &str = "*";
const TO_ALL: &str = "to all";
const MOST_WALKED: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PingRequest {
    /// A session, a branch, or * for all
    pub name: String,
    pub text: String,
    /// The name need not exist yet.
    #[serde(default)]
    pub later: bool,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Pinged {
    /// It tells of the first journal.
    #[serde(flatten)]
    pub added: Added,
    /// The names of the others who got it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// Whether it wakes an agent that was at its prompt.
    pub woken: bool,
    #[serde(skip)]
    pub woken_names: Vec<String>,
}

pub fn send_ping(ws: &Workspace, request: &PingRequest) -> Result<Pinged> {
    let text = checked_text(&request.text, request.secrets)?;
    ws.hint_at_escapes(&text);
    ws.act(|turn| {
        let from = Some(turn.session.name.clone());
        let entry = Entry {
            category: Category::Handoff,
            text: text.clone(),
            created_at: turn.moment.now,
            from,
        };
        let is_to_all = request.name == EVERYONE;
        let mut sent = Vec::new();
        let mut woken = Vec::new();
        for peer in addressees(ws, request, turn.moment)? {
            sent.push(add_for_reason(
                ws,
                turn,
                &peer,
                vec![entry.clone()],
                is_to_all.then_some(TO_ALL),
            )?);
            turn.log(Kind::Ping, None, &format!("to {}", peer.name));
            if (!request.later || peer.session.is_some())
                && report_waking(ws, &peer, &turn.session.name, turn.moment)
            {
                woken.push(peer.name.clone());
            }
            if is_to_all {
                continue;
            }
            let is_person =
                peer.name == DASHBOARD || peer.session.as_ref().is_some_and(Session::is_a_person);
            let is_reply = mark_answered(ws, &peer.name);
            if is_person && !is_reply && !turn.session.is_a_person() {
                note_asking(ws, turn, &entry);
            }
        }
        let mut sent = sent.into_iter();
        let nobody = || {
            let hint = advice!["see who is here with ", command("status", "status")];
            Error::new(Code::SessionNotFound, "no other session is live", hint)
        };
        Ok(Pinged {
            added: sent.next().ok_or_else(nobody)?,
            also: sent.map(|added| added.name).collect(),
            woken: !woken.is_empty(),
            woken_names: woken,
        })
    })
}

/// What `session` has asked of a person, unless a ping to it alone has come since.
pub fn unanswered<'s>(ws: &Workspace, session: &'s Session) -> Option<&'s Entry> {
    session.asked.as_ref().and_then(|asked| still_open(ws, session, asked))
}

/// The same for what its hooks saw it ask.
pub fn still_open<'a>(ws: &Workspace, session: &Session, asked: &'a Asked) -> Option<&'a Entry> {
    let tip =
        ws.or_warn(ws.store.journal_ref(&journal_key(&session.id)).map(|found| found.snapshot));
    let revisions =
        tip.iter().flat_map(|tip| ws.store.history(tip)).take(MOST_WALKED).map_while(Result::ok);
    let mut since =
        revisions.take_while(|revision| Some(revision.commit.to_string()) != asked.journal);
    let reply = reason_for(&asked.entry);
    let is_answered = since.any(|revision| {
        revision.action == "ping" && revision.reason.is_none_or(|reason| reason == reply)
    });
    (!is_answered).then_some(&asked.entry)
}

fn addressees(ws: &Workspace, request: &PingRequest, moment: Moment) -> Result<Vec<Peer>> {
    let mut live = if request.name == EVERYONE {
        ws.presence.live_sessions(moment)
    } else if ws.presence.session_named(&request.name).is_none() {
        sessions_on(ws, &request.name)
    } else {
        Vec::new()
    };
    live.retain(|session| session.id != ws.identity.id && session.is_live(moment));
    if live.is_empty() && request.name != EVERYONE {
        return Ok(vec![addressee(ws, &request.name, request.later)?]);
    }
    live.into_iter().map(|session| peer_of(ws, session)).collect()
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
