//! A reply to one question or ping, which goes to the session that asked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pings::{key, reason_for, reply_start};
use super::sending::Pinged;
use super::waking::report_waking;
use super::write::add_for_reason;
use super::{Whose, history_of, myself, peer_named, pings_in};
use crate::error::Result;
use crate::model::activity::Kind;
use crate::model::journal::{Category, Entry, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::workspace::Workspace;

const MOST_WALKED: usize = 1_000;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReplyRequest {
    /// The id of the session that asked.
    pub session: String,
    /// The question or ping, as `attention` gave it.
    pub entry: Entry,
    pub text: String,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenPing {
    /// The id of the session that sent it.
    pub session: String,
    pub entry: Entry,
}

pub fn reply(ws: &Workspace, request: &ReplyRequest) -> Result<Pinged> {
    let text = reply_start(&request.entry) + &checked_text(&request.text, request.secrets)?;
    let pinged = ws.act(|turn| {
        let peer = peer_named(ws, &Whose { owner: Some(request.session.clone()), name: None })?;
        let entry = Entry {
            category: Category::Handoff,
            text: text.clone(),
            created_at: turn.moment.now,
            from: Some(turn.session.name.clone()),
        };
        let added =
            add_for_reason(ws, turn, &peer, vec![entry], Some(&reason_for(&request.entry)))?;
        turn.log(Kind::Ping, None, &format!("to {}", peer.name));
        let woken = report_waking(ws, &peer, &turn.session.name, turn.moment);
        let woken_names = Vec::from_iter(woken.then_some(peer.name));
        Ok(Pinged { added, also: Vec::new(), woken, woken_names })
    })?;
    ws.presence.tell(&ws.identity.id, |told| told.answered.add(&key(&request.entry)));
    Ok(pinged)
}

/// The pings that the caller has not answered, oldest first.
pub fn open_pings(ws: &Workspace) -> Result<Vec<OpenPing>> {
    let own = myself(ws);
    let mut pings = pings_in(ws, &history_of(ws, &own)?.entries);
    pings.retain(|ping| !ping.answered);
    // An entry has only its sender's name, which another session may have taken since.
    let tip = own.journal_ref.snapshot.iter().filter(|_| !pings.is_empty());
    let revisions: Vec<_> =
        tip.flat_map(|tip| ws.store.history(tip)).take(MOST_WALKED).map_while(Result::ok).collect();
    let sender = |entry: &Entry| {
        let mut revisions = revisions.iter().filter(|one| Some(&one.actor) == entry.from.as_ref());
        let revision = revisions.find(|one| one.time.as_second() == entry.created_at.as_second());
        revision.and_then(|one| one.session.clone()).or(entry.from.clone()).unwrap_or_default()
    };
    let open = pings
        .into_iter()
        .rev()
        .map(|ping| OpenPing { session: sender(&ping.entry), entry: ping.entry });
    Ok(open.collect())
}
