//! What a session left behind, and which of the sessions that are gone matters most.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::Peer;
use crate::api::Api;
use crate::error::Result;
use crate::model::activity::{Kind, LONGEST_SUMMARY};
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Moment, Session};
use crate::model::text::{abbreviate, shell_word};
use crate::store::journals::{Archive, Shelf, Volume, shelf_key};

const LONGEST_QUOTE: usize = 100;

/// A session's entries, back to its last `done` at least.
#[derive(Debug, Default)]
pub struct Past {
    /// Newest first.
    pub entries: Vec<Entry>,
    /// The archive that some or all of them come from.
    pub archive: Option<Archive>,
    pub worktree: String,
}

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

impl Past {
    fn last_own(&self) -> Option<&Entry> {
        self.entries.iter().find(|entry| !entry.is_ping())
    }

    fn is_finished(&self) -> bool {
        self.last_own().is_some_and(|entry| entry.category == Category::Done)
    }

    /// The archive, if the owner has written nothing since.
    fn whole_archive(&self) -> Option<&Archive> {
        self.archive.as_ref().filter(|archive| {
            self.last_own().is_some_and(|last| last.created_at <= archive.archived_at)
        })
    }

    fn has_done(&self) -> bool {
        self.entries.iter().any(|entry| entry.category == Category::Done)
    }
}

impl Api {
    /// Unfinished work from this worktree wins, then work with a handoff, blocker or plan open,
    /// and only then the most recent.
    pub fn recovery_cue(&self, max_age: Duration) -> Result<RecoveryCue> {
        let moment = self.moment()?;
        let mut ranked = Vec::new();
        for (_, shelf) in self.store.shelves()? {
            let Some(peer) = self.or_warn(self.peer_on(shelf)) else { continue };
            let Some(past) = self.or_warn(self.abandoned(&peer, moment)) else { continue };
            let Some(cue) =
                self.cue(&peer, &past).filter(|cue| moment.since(cue.left_at) < max_age)
            else {
                continue;
            };
            let (is_here, is_open) =
                (cue.same_worktree, journal::headline(&past.entries).is_some());
            ranked.push(((is_here && !past.is_finished(), is_open, is_here, cue.left_at), cue));
        }
        Ok(RecoveryCue {
            cue: ranked.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, cue)| cue),
        })
    }

    /// Other sessions that left work unfinished in this worktree, the most telling first.
    pub(in crate::api) fn unfinished_here(&self, moment: Moment) -> Result<Vec<(Peer, Past)>> {
        let mut shelves: BTreeMap<_, _> = self.store.shelves()?.into_iter().collect();
        let mut peers = Vec::new();
        for session in self.presence.sessions() {
            let key = shelf_key(&session.id);
            let shelf = shelves.remove(&key).unwrap_or(Ok(Shelf { key, snapshot: None }));
            // Reading the journal of everyone who is simply at work would be slow.
            let is_at_work = session.is_live(moment) && !session.handed_off;
            if session.worktree.is(&self.worktree) && session.id != self.identity.id && !is_at_work
            {
                peers.extend(self.or_warn(shelf.map(|shelf| Some(Peer::new(session, shelf)))));
            }
        }
        peers.extend(shelves.into_values().filter_map(|shelf| self.or_warn(self.peer_on(shelf))));
        let mut found = Vec::new();
        for peer in peers {
            let Some(past) = self.or_warn(self.abandoned(&peer, moment)) else { continue };
            let is_unfinished = match &peer.session {
                Some(session) if session.taken_by.is_some() => false,
                // It said `done`, so only something explicitly open counts.
                Some(session) if session.has_finished() => {
                    journal::headline(&past.entries).is_some()
                }
                Some(session) if self.was_taken_over(session) => false,
                Some(session)
                    if session.intent_at > past.last_own().map(|entry| entry.created_at) =>
                {
                    true
                }
                _ => {
                    self.was_left_here(&peer, &past)
                        && !past.entries.is_empty()
                        && !past.is_finished()
                }
            };
            if is_unfinished {
                found.push((peer, past));
            }
        }
        found.sort_by_key(|(_, past)| journal::headline(&past.entries).is_none());
        Ok(found)
    }

    pub(in crate::api) fn past(&self, peer: &Peer) -> Result<Past> {
        let mut past = Past::default();
        if let Some(live) = self.store.live_journal(&peer.shelf)? {
            self.extend(&mut past, &peer.shelf, live)?;
        }
        let task_at = peer.session.as_ref().and_then(|session| session.intent_at);
        for archive in self.store.archives(&peer.shelf)? {
            if past.has_done() {
                break;
            }
            let archived = self.store.archived_journal(&archive)?;
            // Someone who archived their own journal and then began anew has left it behind.
            let began_anew = task_at > Some(archive.archived_at)
                || past.archive.is_some()
                || journal::headline(&past.entries).is_some();
            if archived.journal.swept_by.is_none() && began_anew {
                break;
            }
            if past.archive.is_none() && !archived.journal.entries.iter().all(Entry::is_ping) {
                past.archive = Some(archive);
            }
            self.extend(&mut past, &peer.shelf, archived)?;
        }
        Ok(past)
    }

    fn cue(&self, peer: &Peer, past: &Past) -> Option<Cue> {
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
            same_worktree: self.was_left_here(peer, past),
            left_at: archive.map_or(seen, |archive| archive.archived_at),
            basename: archive.map(|archive| archive.basename.clone()),
            read: format!("padlog journal read {whence}"),
        })
    }

    /// A journal has only the worktree's path, and its session knows which one that was.
    fn was_left_here(&self, peer: &Peer, past: &Past) -> bool {
        match peer.session.as_ref().filter(|session| session.worktree.path == past.worktree) {
            Some(session) => session.worktree.is(&self.worktree),
            None => past.worktree == self.worktree.path,
        }
    }

    /// Whether someone else has announced the same task since.
    pub(in crate::api) fn was_taken_over(&self, session: &Session) -> bool {
        let Some(intent) = &session.intent else { return false };
        let mut since = self.presence.activity().take_while(|event| event.time > session.last_seen);
        since.any(|event| {
            event.kind == Kind::Task && event.summary == abbreviate(intent, LONGEST_SUMMARY)
        })
    }

    /// The past of `peer`, unless it is live and has neither archived nor handed off its work.
    fn abandoned(&self, peer: &Peer, moment: Moment) -> Result<Option<Past>> {
        let past = self.past(peer)?;
        if peer.session.as_ref().is_some_and(|session| session.taken_by.is_some()) {
            return Ok(None);
        }
        let is_live = peer.session.as_ref().is_some_and(|session| session.is_live(moment));
        let is_handed_off = journal::headline(&past.entries)
            .is_some_and(|entry| entry.category == Category::Handoff);
        Ok((!is_live || is_handed_off || past.whole_archive().is_some()).then_some(past))
    }

    /// Adds an older volume, with what the cap moved out of it while anything there is open.
    fn extend(
        &self,
        past: &mut Past,
        shelf: &Shelf,
        Volume { mut journal, .. }: Volume,
    ) -> Result<()> {
        past.entries.append(&mut journal.entries);
        let mut batches = self.store.pruned_entries(shelf, &journal)?;
        while !past.has_done()
            && let Some(batch) = batches.next()
        {
            past.entries.extend(batch?);
        }
        if past.worktree.is_empty() {
            past.worktree = journal.worktree;
        }
        Ok(())
    }
}
