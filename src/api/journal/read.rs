//! Reading, listing and following journals.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Peer, Whose};
use crate::api::{Api, Listing};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::journal::{self, Category, Entry};
use crate::model::session::Moment;
use crate::model::text::{counted, shell_word};
use crate::store::journals::{Archive, Shelf, Volume};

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
    shelf: Shelf,
}

impl Api {
    pub fn read_journal(&self, request: &ReadJournalRequest) -> Result<JournalReading> {
        let (mut name, mut stale) = (String::new(), None);
        let (shelf, live, archive) = match &request.archive {
            Some(basename) => {
                self.archive_named(basename).map(|(shelf, archive)| (shelf, None, Some(archive)))?
            }
            None => {
                let peer = self.peer(&request.whose)?;
                let live = self.store.live_journal(&peer.shelf)?;
                let archive = self.archive_instead(&peer, live.as_ref())?;
                (stale, name) = (self.stale_banner(&peer, self.moment()?), peer.name);
                (peer.shelf, live, archive)
            }
        };
        let archived =
            archive.as_ref().map(|archive| self.store.archived_journal(archive)).transpose()?;
        let (mut entries, mut pruned) = (Vec::new(), 0);
        for Volume { mut journal, .. } in live.into_iter().chain(archived) {
            entries.append(&mut journal.entries);
            if request.all {
                for batch in self.store.pruned_entries(&shelf, &journal)? {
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
        if shelf.key == crate::store::journals::shelf_key(&self.identity.id)
            && self.context.voice != crate::error::Voice::Http
        {
            self.mark_delivered(&entries);
        }
        let omitted = total - entries.len();
        if omitted > 0 {
            let left_out = counted(omitted, "older entry");
            self.hint(advice![
                left_out,
                " left out; ",
                option("all"),
                " without ",
                option("limit"),
                " shows them"
            ]);
        }
        Ok(JournalReading {
            name,
            archive: archive.map(|archive| archive.basename),
            stale,
            closed: journal::closed(&entries),
            entries: Listing { items: entries, omitted },
        })
    }

    /// Live journals or archives, most recently written first.
    pub fn list_journals(&self, request: &JournalsRequest) -> Result<Listing<JournalRow>> {
        let JournalsRequest { archives: archived, limit } = *request;
        let moment = self.moment()?;
        let (mut rows, mut archive_count) = (Vec::new(), 0);
        for (_, shelf) in self.store.shelves()? {
            let add_rows = || -> Result<()> {
                let shelf = shelf?;
                let archives = self.store.archives(&shelf)?;
                archive_count += archives.len();
                let mut add =
                    |volume, archive| rows.push(self.row(volume, archive, archives.len(), moment));
                if archived {
                    archives.iter().try_for_each(|archive| {
                        self.store
                            .archived_journal(archive)
                            .map(|volume| add(volume, Some(archive)))
                    })
                } else {
                    self.store
                        .live_journal(&shelf)
                        .map(|live| live.into_iter().for_each(|volume| add(volume, None)))
                }
            };
            self.or_warn(add_rows());
        }
        rows.sort_by_key(|row| std::cmp::Reverse(row.archived_at.or(row.last_entry_at)));
        let total = rows.len();
        if !archived {
            let (active, archives) =
                (counted(total, "active journal"), counted(archive_count, "archive"));
            self.hint(advice![
                format!("{active} and {archives} (list those with "),
                option("archives"),
                ")"
            ]);
        } else if total == 0 {
            self.hint("there are no archives");
        }
        rows.truncate(limit.unwrap_or(DEFAULT_LIMIT));
        Ok(self.listing(rows, total, "journal"))
    }

    /// The last few entries, oldest first, and the place to go on from.
    pub fn follow_journal(&self, whose: &Whose) -> Result<(Vec<Entry>, Follower)> {
        let peer = self.peer(whose)?;
        if let Some(banner) = self.stale_banner(&peer, self.moment()?) {
            self.warn(banner);
        }
        let entries = self
            .store
            .live_journal(&peer.shelf)?
            .map(|volume| volume.journal.entries)
            .unwrap_or_default();
        Ok((entries.into_iter().take(FOLLOW_FROM).rev().collect(), Follower { shelf: peer.shelf }))
    }

    /// The entries since the last call, oldest first. Each is read from the commit that added
    /// it, so pruning or archiving in between hides none.
    pub fn new_entries(&self, follower: &mut Follower) -> Result<Vec<Entry>> {
        let shelf = self.store.shelf(&follower.shelf.key)?;
        let seen = follower.shelf.snapshot.as_ref().map(|seen| seen.commit);
        let mut entries = Vec::new();
        for snapshot in shelf.snapshot.iter().flat_map(|tip| self.store.history(tip)) {
            let snapshot = snapshot?;
            if Some(snapshot.commit) == seen {
                break;
            }
            if ["add", "ping"].contains(&&*snapshot.action) {
                let then = self
                    .store
                    .live_journal(&Shelf { key: shelf.key.clone(), snapshot: Some(snapshot) })?;
                entries.extend(then.and_then(|volume| volume.journal.entries.into_iter().next()));
            }
        }
        follower.shelf = shelf;
        entries.reverse();
        Ok(entries)
    }

    pub(in crate::api) fn stale_banner(&self, peer: &Peer, moment: Moment) -> Option<String> {
        let written = peer.shelf.snapshot.as_ref().map(|tip| tip.time);
        let seen = peer.session.as_ref().map(|session| session.last_seen).or(written)?;
        // With no record, a journal that its owner archived is the sign of a `done`.
        let has_archived = || {
            let newest = self.store.archives(&peer.shelf).ok()?.into_iter().next()?;
            let is_own_doing =
                self.store.archived_journal(&newest).ok()?.journal.swept_by.is_none();
            Some(is_own_doing && self.store.live_journal(&peer.shelf).ok()?.is_none())
        };
        let has_finished = || {
            peer.session
                .as_ref()
                .map_or_else(|| has_archived() == Some(true), |session| session.has_finished())
        };
        let is_stale = peer.id != self.identity.id && !moment.is_recent(seen) && !has_finished();
        is_stale.then(|| {
            format!(
                "[STALE: heartbeat {}m old, agent may be dead]",
                moment.since(seen).as_secs() / 60
            )
        })
    }

    /// A peer who has written nothing since being archived is read from that archive.
    fn archive_instead(&self, peer: &Peer, live: Option<&Volume>) -> Result<Option<Archive>> {
        if live.is_some_and(|live| !live.journal.entries.iter().all(Entry::is_ping)) {
            return Ok(None);
        }
        let archives = self.store.archives(&peer.shelf)?;
        let is_own = |archive: &&Archive| {
            self.store
                .archived_journal(archive)
                .is_ok_and(|volume| !volume.journal.entries.iter().all(Entry::is_ping))
        };
        let newest = archives.iter().find(is_own).or(archives.first()).cloned();
        match &newest {
            Some(Archive { basename, .. }) if peer.id == self.identity.id => {
                let name = shell_word(basename);
                let read = command(
                    format!("journal read --archive {name}"),
                    format!("journal_read(archive: {name})"),
                );
                self.hint(advice!["your last journal is archived: ", read]);
            }
            None if live.is_none() => {
                let add = command("journal add CATEGORY TEXT", "journal_add");
                self.hint(advice!["the journal is empty; entries come from ", add]);
            }
            _ => return Ok(newest),
        }
        Ok(None)
    }

    fn archive_named(&self, typed: &str) -> Result<(Shelf, Archive)> {
        let name = typed.rsplit('/').next().unwrap_or(typed);
        self.store.archive_named(&format!("{}.md", name.trim_end_matches(".md")))?.ok_or_else(
            || {
                Error::new(
                    Code::ArchiveNotFound,
                    format!("there is no archive {typed}"),
                    advice![
                        "find its name with ",
                        command("journal list --archives", "journal_read(name)")
                    ],
                )
            },
        )
    }

    fn row(
        &self,
        Volume { journal, bytes, .. }: Volume,
        archive: Option<&Archive>,
        archives: usize,
        moment: Moment,
    ) -> JournalRow {
        let session = self.presence.session(&journal.session_id);
        JournalRow {
            live: session.as_ref().is_some_and(|session| session.is_live(moment)),
            last_category: journal.entries.first().map(|entry| entry.category),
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
}
