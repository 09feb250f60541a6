//! The work that sessions left behind, in any worktree.

use super::dismissal::is_dismissed;
use crate::stories;
use crate::workspace::Workspace;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::left::{Draft, Surroundings};
use crate::bounds::Listing;
use crate::journals::{self, Past, Peer};
use crate::model::journal::{self, Entry};
use crate::model::session::{Moment, Session, State, Undone, undone};
use crate::sessions::takeover;

pub const RECENT: Duration = Duration::from_secs(7 * 86_400);
const FILES_SHOWN: usize = 10;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Leftover {
    pub name: String,
    pub intent: Option<String>,
    /// The prompt that stands for its task, if it has declared none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    /// Its open handoff, blocker or plan, or else its last entry.
    pub entry: Option<Entry>,
    #[schemars(with = "Option<String>")]
    pub last_seen_at: Option<Timestamp>,
    pub worktree: String,
    pub same_worktree: bool,
    pub branch: Option<String>,
    pub handed_off: bool,
    pub offered_to: Option<String>,
    /// The first of those that it left uncommitted.
    pub files: Vec<String>,
    pub files_total: usize,
    /// The command that makes it the caller's.
    pub takeover: String,
    /// For a newcomer in the same worktree, the same step by step.
    pub take_over: Vec<String>,
}

#[derive(Default)]
pub struct LeftFiles {
    pub files: Vec<String>,
    /// The worktree that still has them, or that they were saved from.
    pub worktree: String,
    /// They are in the caller's worktree, so there is nothing to bring.
    pub are_here: bool,
}

/// What `peer` has left undone, if it is away or has handed off.
pub fn left_undone(
    around: &Surroundings<'_>,
    peer: &Peer,
    past: &Past,
    moment: Moment,
) -> Option<Undone> {
    let session = peer.session.as_ref();
    if session.is_some_and(|session| session.is_at_work(moment)) {
        return None;
    }
    let has_files = || !files_left_by(around, peer).files.is_empty();
    let declared = undone(session.map(|session| &session.progress), &past.entries, has_files);
    let seen = session.filter(|session| was_cut_short(around.ws, session)).map(|_| Undone::Task);
    let undone = declared.max(seen)?;
    let is_merged =
        undone > Undone::Files && session.is_some_and(|session| around.is_merged(session));
    (!is_merged || has_files()).then_some(undone)
}

/// Whether its client has gone in the middle of a turn that a person had asked for.
fn was_cut_short(ws: &Workspace, session: &Session) -> bool {
    let is_open = *session.progress.state() == State::Working && !session.progress.has_ended();
    is_open
        && session.parent.is_none()
        && stories::asked_of(ws, session).is_some()
        && !is_resting(ws, session)
}

pub fn is_resting(ws: &Workspace, session: &Session) -> bool {
    session.has_client && ws.presence.told(&session.id).is_resting
}

/// What other sessions have left for a takeover, the newest first. Only the first `most` are looked into.
pub fn unfinished(around: &Surroundings<'_>, moment: Moment, most: usize) -> Listing<Leftover> {
    let ws = around.ws;
    let mut found = Vec::new();
    for session in around.sessions() {
        let is_past = moment.since(session.last_seen) > RECENT;
        if is_past
            || session.id == ws.identity.id
            || session.is_at_work(moment)
            || is_dismissed(ws, session)
        {
            continue;
        }
        let Ok(peer) = journals::peer_of(ws, session.clone()) else { continue };
        let past = journals::history_of(ws, &peer).unwrap_or_default();
        if let Some(undone) =
            left_undone(around, &peer, &past, moment).filter(|undone| *undone > Undone::Notes)
        {
            found.push((undone, peer, past));
        }
    }
    found.sort_by_key(|(undone, ..)| *undone == Undone::Files);
    let Listing { items, omitted } = Listing::first(found, most);
    let items = items.iter().map(|(_, peer, past)| leftover_of(around, peer, past)).collect();
    Listing { items, omitted }
}

pub fn leftover_of(around: &Surroundings<'_>, peer: &Peer, past: &Past) -> Leftover {
    let ws = around.ws;
    let session = peer.session.as_ref();
    let progress = session.map(|session| session.progress.clone()).unwrap_or_default();
    let LeftFiles { files, are_here, .. } = files_left_by(around, peer);
    let flag = if files.is_empty() || are_here { "" } else { "changes" };
    Leftover {
        name: peer.name.clone(),
        intent: progress.open_task().cloned(),
        asked: session.and_then(|session| stories::asked_of(ws, session)),
        entry: journal::headline(&past.entries).or(journal::open(&past.entries).next()).cloned(),
        last_seen_at: session.map(|session| session.last_seen),
        worktree: session.map_or(&past.worktree, |session| &session.worktree.path).clone(),
        same_worktree: session.is_none_or(|session| session.worktree.is(&ws.worktree)),
        branch: session.and_then(|session| session.branch.clone()),
        handed_off: progress.is_handed_off(),
        offered_to: if let State::HandedOff { to } = progress.state() { to.clone() } else { None },
        files_total: files.len(),
        files: files.into_iter().take(FILES_SHOWN).collect(),
        takeover: ws.typed(takeover(&peer.name, flag)),
        take_over: Vec::new(),
    }
}

/// What `peer` left uncommitted: in its worktree, or else as it was saved.
pub fn files_left_by(around: &Surroundings<'_>, peer: &Peer) -> LeftFiles {
    let ws = around.ws;
    let session = peer.session.as_ref();
    let left = around.left_by(&peer.id, session);
    if let Some((worktree, uncommitted)) = left.standing {
        let files = uncommitted.changed().into_keys().collect();
        return LeftFiles {
            files,
            worktree: worktree.root.display().to_string(),
            are_here: worktree.is_own,
        };
    }
    let Some(save) = left.chosen.map(|place| &left.saves[place].work) else {
        return LeftFiles::default();
    };
    let saved = Draft::saved(save, session);
    let mut files = save.files.clone();
    // New commits on its branch most likely hold what they have changed.
    if let Some((tip, head)) = around.tip_since(&saved).zip(save.head) {
        let committed = ws.or_warn(ws.checkout.divergence(tip, head)).ours;
        files.retain(|file| !committed.contains_key(file));
    }
    let worktree = saved.worktree.map(|worktree| worktree.path.clone()).unwrap_or_default();
    LeftFiles { files, worktree, are_here: false }
}
