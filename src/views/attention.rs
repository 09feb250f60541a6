//! What waits for a person: agents' open questions and blockers, and claims that overlap.

use crate::model::session::{Ending, State};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::bounds::Bounds;
use crate::error::Result;
use crate::journals::{self, OpenPing, REPLY_MARK};
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Moment, Session};
use crate::sessions::{self, ClaimView, SessionView};
use crate::work::{self, Surroundings};
use crate::workspace::{NoArguments, Workspace};

/// An agent that waits for an answer stops being live, and is still waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(7 * 86_400);
const MOST_OVERLAPS: usize = 100;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Attention {
    /// Those without a reply first, and the oldest of them first.
    pub questions: Vec<OpenQuestion>,
    /// Those to the caller that it has not answered, oldest first.
    pub pings: Vec<OpenPing>,
    pub overlaps: Vec<OverlappingClaims>,
    pub overlaps_omitted: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenQuestion {
    pub session: SessionView,
    pub live: bool,
    /// A question or a blocker.
    pub entry: Entry,
    /// What a reply starts with, so that a session with several questions knows which it answers.
    pub reply_start: String,
    /// The caller's replies, oldest first. Any later ping counts for a session's only question.
    pub replies: Vec<Entry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OverlappingClaims {
    /// A path that both cover.
    pub path: String,
    pub claims: Vec<ClaimView>,
}

pub fn attention(ws: &Workspace, _: &NoArguments) -> Result<Attention> {
    let moment = ws.moment()?;
    let around = Surroundings::new(ws);
    let mut questions = Vec::new();
    for session in around.sessions() {
        let is_over = session.progress.ending() == Some(Ending::SaidDone)
            || matches!(session.progress.state(), State::TakenOver { .. });
        if !is_over
            && !work::is_dismissed(ws, session)
            && moment.since(session.last_seen) < LONGEST_WAIT
        {
            questions.extend(ws.or_warn(questions_of(&around, session, moment)));
        }
    }
    questions.sort_by_key(|open| (!open.replies.is_empty(), open.entry.created_at));
    let (overlaps, overlaps_omitted) = overlapping_claims(ws, moment);
    Ok(Attention {
        questions,
        pings: ws.or_warn(journals::open_pings(ws)),
        overlaps,
        overlaps_omitted,
    })
}

fn questions_of(
    around: &Surroundings<'_>,
    session: &Session,
    moment: Moment,
) -> Result<Vec<OpenQuestion>> {
    let ws = around.ws;
    let entries = journals::history_of(ws, &journals::peer_of(ws, session.clone())?)?.entries;
    let mut open: Vec<_> = journal::open(&entries)
        .filter(|entry| matches!(entry.category, Category::Question | Category::Blocker))
        .collect();
    let seen = work::question_seen(around, session, moment);
    open.extend(&seen);
    let with_replies = |asked: &Entry| {
        let quoted = journals::reply_start(asked);
        let is_reply = |entry: &&Entry| {
            entry.from.as_ref() == Some(&ws.identity.name)
                && (entry.text.starts_with(&quoted)
                    || (open.len() == 1 && !entry.text.starts_with(REPLY_MARK)))
        };
        let since = entries.iter().rev().skip_while(|entry| *entry != asked);
        OpenQuestion {
            session: sessions::session_view(ws, session),
            live: session.is_live(moment),
            entry: asked.clone(),
            replies: since.filter(is_reply).cloned().collect(),
            reply_start: if open.len() > 1 { quoted } else { String::new() },
        }
    };
    Ok(open.iter().copied().map(with_replies).collect())
}

/// The first pairs, and how many more there are. A sub-agent shares its parent's claims.
fn overlapping_claims(ws: &Workspace, moment: Moment) -> (Vec<OverlappingClaims>, usize) {
    let holders = ws.presence.claim_holders(moment);
    let held: Vec<_> = holders
        .iter()
        .flat_map(|holder| holder.held_claims(moment).map(move |claim| (holder, claim)))
        .collect();
    let scopes = ws.scopes(held.iter().map(|(_, claim)| &claim.pattern));
    let view = |place: usize| {
        let (holder, claim) = held[place];
        sessions::claim_view(ws, holder, claim, moment, Bounds::lifted_if(false))
    };
    let mut overlaps = Vec::new();
    let mut omitted = 0;
    for (first, (holder, _)) in held.iter().enumerate() {
        for (second, (other, _)) in held.iter().enumerate().skip(first + 1) {
            let is_parent =
                |of: &Session, session: &Session| of.parent.as_ref() == Some(&session.id);
            if holder.id == other.id || is_parent(holder, other) || is_parent(other, holder) {
                continue;
            }
            let Some(path) = scopes[first].overlap(&scopes[second]) else { continue };
            if overlaps.len() < MOST_OVERLAPS {
                let claims = vec![view(first), view(second)];
                overlaps.push(OverlappingClaims { path: path.into_owned(), claims });
            } else {
                omitted += 1;
            }
        }
    }
    (overlaps, omitted)
}
