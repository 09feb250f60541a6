//! Reading, listing and following journals.

use crate::model::session::Ending;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pings::mark_delivered;
use super::{Peer, Whose, peer_named};
use crate::bounds::Listing;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::journal::{self, Category, Entry};
use crate::model::session::Moment;
use crate::model::text::{counted, shell_word};
use crate::store::journals::{Archive, JournalRef, Volume};
use crate::workspace::Workspace;

const DEFAULT_LIMIT: usize = 50;
const FOLLOW_FROM: usize = 10;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JournalsRequest {
    /// Lists the archives instead.
    pub archives: bool,
    pub limit: Option<usize>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadJournalRequest {
    #[serde(flatten)]
    pub whose: Whose,
    /// The name of an archive to read instead.
    pub archive: Option<String>,
    pub limit: Option<usize>,
    /// Includes what the cap moved out, and lifts the default limit.
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct JournalReading {
    pub name: String,
    /// The archive that the entries come from.
    pub archive: Option<String>,
    /// The banner for an owner who may be gone.
    pub stale: Option<String>,
    /// The places of the entries that a later `done` has closed, from 0.
    pub closed: Vec<usize>,
    /// Newest first.
    #[serde(flatten)]
    pub entries: Listing<Entry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct JournalRow {
    pub name: String,
    pub owner: String,
    pub worktree: String,
    pub entries: usize,
    pub bytes: usize,
    pub last_category: Option<Category>,
    #[serde(skip)]
    pub last_label: Option<&'static str>,
    #[schemars(with = "Option<String>")]
    pub last_entry_at: Option<Timestamp>,
    /// Whether its owner is live.
    pub live: bool,
    /// How many archives its owner has.
    pub archives: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basename: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub archived_at: Option<Timestamp>,
}

/// How far a journal has been followed.
pub struct Follower {
    journal_ref: JournalRef,
}

pub fn read_journal(ws: &Workspace, request: &ReadJournalRequest) -> Result<JournalReading> {
    let mut name = String::new();
    let mut stale = None;
    let (journal_ref, live, archive) = match &request.archive {
        Some(basename) => archive_named(ws, basename)
            .map(|(journal_ref, archive)| (journal_ref, None, Some(archive)))?,
        None => {
            let peer = peer_named(ws, &request.whose)?;
            let live = ws.store.live_journal(&peer.journal_ref)?;
            let archive = archive_instead(ws, &peer, live.as_ref())?;
            stale = stale_banner(ws, &peer, ws.moment()?);
            name = peer.name;
            (peer.journal_ref, live, archive)
        }
    };
    let archived =
        archive.as_ref().map(|archive| ws.store.archived_journal(archive)).transpose()?;
    let mut entries = Vec::new();
    let mut pruned = 0;
    for Volume { mut journal, .. } in live.into_iter().chain(archived) {
        entries.append(&mut journal.entries);
        if request.all {
            for batch in ws.store.pruned_entries(&journal_ref, &journal)? {
                entries.extend(batch?);
            }
        } else {
            pruned += journal.pruned;
        }
        if name.is_empty() {
            name = journal.name;
        }
    }
    let total = entries.len() + pruned;
    entries.truncate(request.limit.unwrap_or(if request.all { total } else { DEFAULT_LIMIT }));
    if journal_ref.key == crate::store::journals::journal_key(&ws.identity.id)
        && ws.context.voice != crate::error::Voice::Http
    {
        mark_delivered(ws, &entries);
    }
    let omitted = total - entries.len();
    ws.hint_at_rest(
        omitted,
        "older entry",
        advice![option("all"), " without ", option("limit"), " shows them"],
    );
    Ok(JournalReading {
        name,
        archive: archive.map(|archive| archive.basename),
        stale,
        closed: journal::closed(&entries),
        entries: Listing { items: entries, omitted },
    })
}

/// Live journals or archives, most recently written first.
pub fn list_journals(ws: &Workspace, request: &JournalsRequest) -> Result<Listing<JournalRow>> {
    let JournalsRequest { archives: archived, limit } = *request;
    let moment = ws.moment()?;
    let mut rows = Vec::new();
    let mut archive_count = 0;
    for (_, journal_ref) in ws.store.journal_refs()? {
        let add_rows = || -> Result<()> {
            let journal_ref = journal_ref?;
            let archives = ws.store.archives(&journal_ref)?;
            archive_count += archives.len();
            let mut add =
                |volume, archive| rows.push(row_of(ws, volume, archive, archives.len(), moment));
            if archived {
                archives.iter().try_for_each(|archive| {
                    ws.store.archived_journal(archive).map(|volume| add(volume, Some(archive)))
                })
            } else {
                ws.store
                    .live_journal(&journal_ref)
                    .map(|live| live.into_iter().for_each(|volume| add(volume, None)))
            }
        };
        ws.or_warn(add_rows());
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.archived_at.or(row.last_entry_at)));
    let total = rows.len();
    if !archived {
        let active = counted(total, "active journal");
        let archives = counted(archive_count, "archive");
        ws.hint(advice![
            format!("{active} and {archives} (list those with "),
            option("archives"),
            ")"
        ]);
    } else if total == 0 {
        ws.hint("there are no archives");
    }
    rows.truncate(limit.unwrap_or(DEFAULT_LIMIT));
    Ok(ws.listing(rows, total, "journal"))
}

/// The last few entries, oldest first, and the place to go on from.
pub fn follow_journal(ws: &Workspace, whose: &Whose) -> Result<(Vec<Entry>, Follower)> {
    let peer = peer_named(ws, whose)?;
    if let Some(banner) = stale_banner(ws, &peer, ws.moment()?) {
        ws.warn(banner);
    }
    let entries = ws
        .store
        .live_journal(&peer.journal_ref)?
        .map(|volume| volume.journal.entries)
        .unwrap_or_default();
    Ok((
        entries.into_iter().take(FOLLOW_FROM).rev().collect(),
        Follower { journal_ref: peer.journal_ref },
    ))
}

/// The entries since the last call, oldest first. Each is read from the commit that added
/// it, so pruning or archiving in between hides none.
pub fn new_entries(ws: &Workspace, follower: &mut Follower) -> Result<Vec<Entry>> {
    let journal_ref = ws.store.journal_ref(&follower.journal_ref.key)?;
    let seen = follower.journal_ref.snapshot.as_ref().map(|seen| seen.commit);
    let mut entries = Vec::new();
    for snapshot in journal_ref.snapshot.iter().flat_map(|tip| ws.store.history(tip)) {
        let snapshot = snapshot?;
        if Some(snapshot.commit) == seen {
            break;
        }
        if ["add", "ping"].contains(&&*snapshot.action) {
            let then = ws.store.live_journal(&JournalRef {
                key: journal_ref.key.clone(),
                snapshot: Some(snapshot),
            })?;
            entries.extend(then.and_then(|volume| volume.journal.entries.into_iter().next()));
        }
    }
    follower.journal_ref = journal_ref;
    entries.reverse();
    Ok(entries)
}

pub fn stale_banner(ws: &Workspace, peer: &Peer, moment: Moment) -> Option<String> {
    let written = peer.journal_ref.snapshot.as_ref().map(|tip| tip.time);
    let seen = peer.session.as_ref().map(|session| session.last_seen).or(written)?;
    // With no record, a journal that its owner archived is the sign of a `done`.
    let has_archived = || {
        let newest = ws.store.archives(&peer.journal_ref).ok()?.into_iter().next()?;
        let is_own_doing = ws.store.archived_journal(&newest).ok()?.journal.swept_by.is_none();
        Some(is_own_doing && ws.store.live_journal(&peer.journal_ref).ok()?.is_none())
    };
    let has_finished = || {
        peer.session.as_ref().map_or_else(
            || has_archived() == Some(true),
            |session| session.progress.ending() == Some(Ending::SaidDone),
        )
    };
    let is_running = peer.session.as_ref().and_then(|session| session.is_running);
    let is_silent = peer.id != ws.identity.id
        && !is_running.unwrap_or(moment.is_recent(seen))
        && !has_finished();
    is_silent
        .then(|| format!("[silent for {}m, agent may be dead]", moment.since(seen).as_secs() / 60))
}

/// A peer who has written nothing since being archived is read from that archive.
fn archive_instead(ws: &Workspace, peer: &Peer, live: Option<&Volume>) -> Result<Option<Archive>> {
    if live.is_some_and(|live| !live.journal.entries.iter().all(Entry::is_ping)) {
        return Ok(None);
    }
    let archives = ws.store.archives(&peer.journal_ref)?;
    let is_own = |archive: &&Archive| {
        ws.store
            .archived_journal(archive)
            .is_ok_and(|volume| !volume.journal.entries.iter().all(Entry::is_ping))
    };
    let newest = archives.iter().find(is_own).or(archives.first()).cloned();
    match &newest {
        Some(Archive { basename, .. }) if peer.id == ws.identity.id => {
            let name = shell_word(basename);
            let read = command(
                format!("journal read --archive {name}"),
                format!("journal_read(archive: {name})"),
            );
            ws.hint(advice!["your last journal is archived: ", read]);
        }
        None if live.is_none() => {
            let add = command("journal add CATEGORY TEXT", "journal_add");
            ws.hint(advice!["the journal is empty; entries come from ", add]);
        }
        _ => return Ok(newest),
    }
    Ok(None)
}

fn archive_named(ws: &Workspace, typed: &str) -> Result<(JournalRef, Archive)> {
    let name = typed.rsplit('/').next().unwrap_or(typed);
    ws.store.archive_named(&format!("{}.md", name.trim_end_matches(".md")))?.ok_or_else(|| {
        Error::new(
            Code::ArchiveNotFound,
            format!("there is no archive {typed}"),
            advice![
                "find its name with ",
                command("journal list --archives", "journal_read(name)")
            ],
        )
    })
}

fn row_of(
    ws: &Workspace,
    Volume { journal, bytes, .. }: Volume,
    archive: Option<&Archive>,
    archives: usize,
    moment: Moment,
) -> JournalRow {
    let session = ws.presence.session(&journal.session_id);
    JournalRow {
        live: session.as_ref().is_some_and(|session| session.is_live(moment)),
        last_category: journal.entries.first().map(|entry| entry.category),
        last_label: journal.entries.first().map(Entry::label),
        last_entry_at: journal.entries.first().map(|entry| entry.created_at),
        entries: journal.entries.len(),
        name: session.map_or(journal.name, |session| session.name),
        owner: journal.session_id,
        worktree: journal.worktree,
        bytes,
        archives,
        basename: archive.map(|archive| archive.basename.clone()),
        archived_at: archive.map(|archive| archive.archived_at),
    }
}
