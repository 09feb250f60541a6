//! A session's journal, across its archives.

use super::Peer;
use crate::error::Result;
use crate::model::journal::{self, Category, Entry};
use crate::model::session::Progress;
use crate::store::journals::{Archive, JournalRef, Volume};
use crate::workspace::Workspace;

/// A session's entries, back to its last `done` at least.
#[derive(Debug, Default)]
pub struct Past {
    /// Newest first.
    pub entries: Vec<Entry>,
    /// The archive that some or all of them come from.
    pub archive: Option<Archive>,
    pub worktree: String,
}

impl Past {
    pub fn last_own(&self) -> Option<&Entry> {
        self.entries.iter().find(|entry| !entry.is_ping())
    }

    /// The archive, if the owner has written nothing since.
    pub fn whole_archive(&self) -> Option<&Archive> {
        self.archive.as_ref().filter(|archive| {
            self.last_own().is_some_and(|last| last.created_at <= archive.archived_at)
        })
    }

    fn has_done(&self) -> bool {
        self.entries.iter().any(|entry| entry.category == Category::Done)
    }
}

pub fn history_of(ws: &Workspace, peer: &Peer) -> Result<Past> {
    let mut past = Past::default();
    if let Some(live) = ws.store.live_journal(&peer.journal_ref)? {
        add_volume(ws, &mut past, &peer.journal_ref, live)?;
    }
    let progress = peer.session.as_ref().map(|session| &session.progress);
    let task_at = progress.and_then(Progress::intent_at);
    let mut is_finished = false;
    for archive in ws.store.archives(&peer.journal_ref)? {
        if past.has_done() {
            break;
        }
        let mut archived = ws.store.archived_journal(&archive)?;
        is_finished |=
            progress.is_some_and(|progress| progress.has_finished_with(&archive.basename));
        if is_finished {
            archived.journal.entries.retain(|entry| !entry.can_be_closed());
        }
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
        add_volume(ws, &mut past, &peer.journal_ref, archived)?;
    }
    Ok(past)
}

/// Adds an older volume, with what the cap moved out of it while anything there is open.
fn add_volume(
    ws: &Workspace,
    past: &mut Past,
    journal_ref: &JournalRef,
    Volume { mut journal, .. }: Volume,
) -> Result<()> {
    past.entries.append(&mut journal.entries);
    let mut batches = ws.store.pruned_entries(journal_ref, &journal)?;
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
