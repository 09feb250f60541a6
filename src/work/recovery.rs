//! The recovery cue: which of the sessions that are gone matters most.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::left::Surroundings;
use super::unfinished::{Leftover, left_undone, leftover_of};
use crate::error::Result;
use crate::journals::{self, Past, Peer};
use crate::model::journal::{self, Category};
use crate::model::session::{Moment, Undone};
use crate::model::text::{abbreviate, shell_word};
use crate::store::journals::{JournalRef, journal_key};
use crate::workspace::Workspace;

const LONGEST_QUOTE: usize = 100;

#[derive(Debug, Serialize)]
pub struct RecoveryCue {
    /// Null if there is nothing to recover.
    pub cue: Option<Cue>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cue {
    pub name: String,
    pub category: Category,
    pub text: String,
    pub worktree: String,
    pub same_worktree: bool,
    /// When it was archived or, if it never was, last seen.
    pub left_at: Timestamp,
    pub basename: Option<String>,
    /// The command that prints the journal.
    pub read: String,
}

/// Work from this worktree wins, then work with a handoff, blocker or plan open, and only then the most recent.
pub fn recovery_cue(ws: &Workspace, max_age: Duration) -> Result<RecoveryCue> {
    let moment = ws.moment()?;
    let around = Surroundings::new(ws);
    let mut ranked = Vec::new();
    for (_, journal_ref) in ws.store.journal_refs()? {
        let Some(mut peer) = ws.or_warn(journals::peer_on(ws, journal_ref)) else { continue };
        let past = ws.or_warn(journals::history_of(ws, &peer));
        let cue = cue_of(ws, &peer, &past).filter(|cue| moment.since(cue.left_at) < max_age);
        // Archiving one's journal by hand leaves it for whoever comes next.
        if let Some(session) = peer.session.as_mut().filter(|_| past.whole_archive().is_some()) {
            session.progress.close();
        }
        if let Some(cue) = cue.filter(|_| left_undone(&around, &peer, &past, moment).is_some()) {
            let is_open = journal::headline(&past.entries).is_some();
            ranked.push(((cue.same_worktree, is_open, cue.left_at), cue));
        }
    }
    Ok(RecoveryCue { cue: ranked.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, cue)| cue) })
}

/// What a newcomer finds in this worktree, the most pressing first. That includes mere notes, and
/// journals whose session is no longer known.
pub fn unfinished_here(ws: &Workspace, moment: Moment) -> Result<Vec<(Peer, Leftover)>> {
    let around = Surroundings::new(ws);
    let mut journal_refs: BTreeMap<_, _> = ws.store.journal_refs()?.into_iter().collect();
    let mut peers = Vec::new();
    for session in around.sessions() {
        let key = journal_key(&session.id);
        let found = journal_refs.remove(&key).unwrap_or(Ok(JournalRef { key, snapshot: None }));
        // Reading the journal of everyone who is simply at work would be slow.
        if session.id != ws.identity.id
            && session.worktree.is(&ws.worktree)
            && !session.is_at_work(moment)
        {
            peers.extend(ws.or_warn(found.map(|found| Some(Peer::new(session.clone(), found)))));
        }
    }
    peers.extend(
        journal_refs.into_values().filter_map(|found| ws.or_warn(journals::peer_on(ws, found))),
    );
    let mut found = Vec::new();
    for peer in peers {
        let past = ws.or_warn(journals::history_of(ws, &peer));
        if (peer.session.is_some() || was_left_here(ws, &peer, &past))
            && let Some(undone) = left_undone(&around, &peer, &past, moment)
        {
            found.push((undone, leftover_of(&around, &peer, &past), peer));
        }
    }
    found.sort_by_key(|(undone, left, _)| (*undone < Undone::Task, left.entry.is_none()));
    Ok(found.into_iter().map(|(_, left, peer)| (peer, left)).collect())
}

fn cue_of(ws: &Workspace, peer: &Peer, past: &Past) -> Option<Cue> {
    let entry = journal::headline(&past.entries).or_else(|| past.last_own())?;
    let archive = past.whole_archive();
    let seen =
        peer.session.as_ref().map_or(past.entries[0].created_at, |session| session.last_seen);
    let whence = archive.map_or_else(
        || format!("--name {}", shell_word(&peer.name)),
        |archive| format!("--archive {}", archive.basename),
    );
    Some(Cue {
        name: peer.name.clone(),
        category: entry.category,
        text: abbreviate(&entry.text, LONGEST_QUOTE),
        worktree: past.worktree.clone(),
        same_worktree: was_left_here(ws, peer, past),
        left_at: archive.map_or(seen, |archive| archive.archived_at),
        basename: archive.map(|archive| archive.basename.clone()),
        read: format!("padlog journal read {whence}"),
    })
}

/// A journal has only the worktree's path, and its session knows which one that was.
fn was_left_here(ws: &Workspace, peer: &Peer, past: &Past) -> bool {
    match peer.session.as_ref().filter(|session| session.worktree.path == past.worktree) {
        Some(session) => session.worktree.is(&ws.worktree),
        None => past.worktree == ws.worktree.path,
    }
}
