//! Journals on disk, one ref `journals/<session>` for each session.
//!
//! | In its tree | Holds |
//! |---|---|
//! | `journal.md` | The live journal |
//! | `archived/<session>-<time>.md` | Journals that were archived at that time |
//! | `pruned/<started>-<n>.md` | What the cap moved out of the journal that started then |

pub mod format;

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use super::{Change, Snapshot, Store, Transaction};
use crate::error::Result;
use crate::git::objects::FileEdit;
use crate::git::{Oid, failure, names};
use crate::model::journal::{CAP, Entry, Journal};
use crate::model::text;

pub(super) const FOLDER: &str = "journals";
pub(super) const LIVE: &str = "journal.md";
pub(super) const ARCHIVED: &str = "archived";
pub(super) const PRUNED: &str = "pruned";
const TIME: &str = "%Y-%m-%dT%H-%M-%S-%3fZ";
const TIME_LENGTH: usize = "2026-03-01T09-00-00-000Z".len();
/// A full journal is cut to this, so that most adds write one file.
const AFTER_PRUNING: usize = CAP / 8 * 7;

/// All of one session's journals, as of one commit.
#[derive(Clone, Debug)]
pub struct JournalRef {
    /// The session's id, encoded.
    pub key: String,
    pub snapshot: Option<Snapshot>,
}

#[derive(Clone, Debug)]
pub struct Archive {
    pub basename: String,
    pub archived_at: Timestamp,
    blob: Oid,
}

/// A journal as it was read.
#[derive(Clone, Debug)]
pub struct Volume {
    pub journal: Journal,
    pub bytes: usize,
    pub issues: Vec<format::Issue>,
}

impl Volume {
    pub fn parse(text: &str) -> Self {
        let (journal, issues) = format::read(text);
        Self { journal, bytes: text.len(), issues }
    }
}

pub fn journal_key(session_id: &str) -> String {
    names::encode(session_id)
}

/// The name by which git shows a journal ref's live journal.
pub fn live_path(key: &str) -> String {
    format!("{}{FOLDER}/{key}:{LIVE}", crate::git::refs::PREFIX)
}

impl Store {
    pub fn journal_ref(&self, key: &str) -> Result<JournalRef> {
        let snapshot = self.latest(&format!("{FOLDER}/{key}"));
        let snapshot =
            snapshot.map_err(|error| failure::about(&format!("the journal {key}"), error))?;
        Ok(JournalRef { key: key.to_owned(), snapshot })
    }

    pub fn journal_tip(&self, key: &str) -> Option<Oid> {
        self.tip(&format!("{FOLDER}/{key}")).ok().flatten()
    }

    /// Each by its key. One that cannot be read is an error of its own.
    pub fn journal_refs(&self) -> Result<Vec<(String, Result<JournalRef>)>> {
        let journal_ref = |(key, tip): (String, Result<Oid>)| {
            let journal_ref = match tip.and_then(|tip| self.snapshot(tip)) {
                Ok(snapshot) => Ok(JournalRef { key: key.clone(), snapshot: Some(snapshot) }),
                Err(error) => Err(failure::about(&format!("the journal {key}"), error)),
            };
            (key, journal_ref)
        };
        Ok(self.tips(FOLDER)?.into_iter().map(journal_ref).collect())
    }

    /// Deletes the refs, and with them the history, of those `journal_refs` that nobody has written to
    /// since they were read. Returns their keys.
    pub fn drop_journal_refs(&self, journal_refs: &[JournalRef]) -> Result<HashSet<String>> {
        if journal_refs.is_empty() {
            return Ok(HashSet::new());
        }
        let as_read = |journal_ref: &JournalRef| {
            Some((journal_ref.key.clone(), journal_ref.snapshot.as_ref()?.commit))
        };
        let as_read: HashSet<_> = journal_refs.iter().filter_map(as_read).collect();
        let dropped = self.write(|transaction| {
            let tips = self.tips(FOLDER)?.into_iter();
            let now = tips.filter_map(|(key, tip)| Some((key, tip.ok()?)));
            let unmoved: Vec<_> = now.filter(|journal_ref| as_read.contains(journal_ref)).collect();
            let refs: Vec<_> =
                unmoved.iter().map(|(key, tip)| (format!("{FOLDER}/{key}"), *tip)).collect();
            transaction.delete(&refs).map(|()| unmoved)
        })?;
        let (keys, tips): (HashSet<_>, Vec<_>) = dropped.into_iter().unzip();
        // The refs are gone either way, and git can still prune what they held.
        let _ = self.packer()?.discard(&tips);
        Ok(keys)
    }

    pub fn live_journal(&self, journal_ref: &JournalRef) -> Result<Option<Volume>> {
        let Some(snapshot) = &journal_ref.snapshot else { return Ok(None) };
        self.file_id(snapshot, LIVE)?.map(|blob| self.volume(blob)).transpose()
    }

    /// Newest first.
    pub fn archives(&self, journal_ref: &JournalRef) -> Result<Vec<Archive>> {
        let archive = |(basename, blob): (String, Oid)| {
            Some(Archive { archived_at: split_basename(&basename)?.1, basename, blob })
        };
        Ok(self.shelved(journal_ref, ARCHIVED)?.into_iter().rev().filter_map(archive).collect())
    }

    pub fn archive_named(&self, basename: &str) -> Result<Option<(JournalRef, Archive)>> {
        let Some((key, _)) = split_basename(basename).filter(|(key, _)| names::is_encoded(key))
        else {
            return Ok(None);
        };
        let journal_ref = self.journal_ref(key)?;
        let found =
            self.archives(&journal_ref)?.into_iter().find(|archive| archive.basename == basename);
        Ok(found.map(|archive| (journal_ref, archive)))
    }

    pub fn archived_journal(&self, archive: &Archive) -> Result<Volume> {
        self.volume(archive.blob)
    }

    /// What the cap moved out of `journal`, in batches, newest first.
    pub fn pruned_entries(
        &self,
        journal_ref: &JournalRef,
        journal: &Journal,
    ) -> Result<impl Iterator<Item = Result<Vec<Entry>>> + use<'_>> {
        Ok(self
            .pruned_files(journal_ref, journal)?
            .into_iter()
            .rev()
            .map(|(_, blob)| Ok(self.volume(blob)?.journal.entries)))
    }

    /// The journal in `volume`, with the entries that the cap moved out back in their place.
    pub fn whole_journal(&self, journal_ref: &JournalRef, volume: Volume) -> Result<Journal> {
        let mut journal = volume.journal;
        let pruned: Vec<_> = self.pruned_entries(journal_ref, &journal)?.collect::<Result<_>>()?;
        journal.entries.extend(pruned.into_iter().flatten());
        Ok(Journal { pruned: 0, ..journal })
    }

    fn pruned_files(
        &self,
        journal_ref: &JournalRef,
        journal: &Journal,
    ) -> Result<Vec<(String, Oid)>> {
        let mut files =
            if journal.pruned > 0 { self.shelved(journal_ref, PRUNED)? } else { Vec::new() };
        let started = journal.started.strftime(TIME).to_string();
        files.retain(|(name, _)| name.starts_with(&started));
        Ok(files)
    }

    fn shelved(&self, journal_ref: &JournalRef, folder: &str) -> Result<Vec<(String, Oid)>> {
        journal_ref
            .snapshot
            .as_ref()
            .map_or(Ok(Vec::new()), |snapshot| self.files(snapshot, folder))
    }

    fn volume(&self, blob: Oid) -> Result<Volume> {
        let text = text::decode(&self.blob(blob)?).map_err(|error| {
            failure::damaged(format!("the journal {blob} is not text: {error}"))
        })?;
        Ok(Volume::parse(&text))
    }
}

impl Transaction<'_> {
    /// A time from `now` on that no journal on the journal ref started or was archived at.
    pub fn unused_time(&self, journal_ref: &JournalRef, now: Timestamp) -> Result<Timestamp> {
        let newest = self.store.archives(journal_ref)?.first().map(|archive| archive.archived_at);
        let after = newest.and_then(|time| time.checked_add(SignedDuration::from_millis(1)).ok());
        Ok(after.map_or(now, |after| after.max(now)))
    }

    /// Stores the live journal. Past the cap, its oldest entries move to a file of their own.
    pub fn save_journal(
        &self,
        journal_ref: &JournalRef,
        journal: Journal,
        change: &Change,
    ) -> Result<Volume> {
        let mut edits = Vec::new();
        let volume = Self::stage_live(journal, &mut edits);
        self.commit_journal_ref(journal_ref, &edits, change).map(|()| volume)
    }

    /// Adds `archives`, each under its time, and replaces the live journal, in one commit.
    pub fn stock_journal_ref(
        &self,
        journal_ref: &JournalRef,
        live: Option<Journal>,
        archives: &[(Timestamp, Journal)],
        change: &Change,
    ) -> Result<()> {
        let mut edits = Vec::new();
        if let Some(live) = live {
            Self::stage_live(live, &mut edits);
        }
        let mut taken: HashSet<_> =
            self.store.archives(journal_ref)?.iter().map(|archive| archive.archived_at).collect();
        for (time, journal) in archives {
            let mut times = time.series(jiff::Span::new().milliseconds(1));
            let name = archive_name(
                &journal_ref.key,
                times.find(|time| taken.insert(*time)).unwrap_or(*time),
            );
            edits.push((format!("{ARCHIVED}/{name}"), Some(format::write(journal).into_bytes())));
        }
        self.commit_journal_ref(journal_ref, &edits, change)
    }

    fn stage_live(mut journal: Journal, edits: &mut Vec<FileEdit>) -> Volume {
        let mut text = format::write(&journal);
        if text.len() > CAP && journal.entries.len() > 1 {
            let mut size = text.len();
            let mut kept = journal.entries.len();
            while size > AFTER_PRUNING && kept > 1 {
                kept -= 1;
                size -= format::write_entry(&journal.entries[kept]).len();
            }
            let entries = journal.entries.split_off(kept);
            journal.pruned += entries.len();
            let name =
                format!("{PRUNED}/{}-{:08}.md", journal.started.strftime(TIME), journal.pruned);
            let moved = Journal { entries, pruned: 0, unknown: Vec::new(), ..journal.clone() };
            edits.push((name, Some(format::write(&moved).into_bytes())));
            text = format::write(&journal);
        }
        let bytes = text.len();
        edits.push((LIVE.to_owned(), Some(text.into_bytes())));
        Volume { journal, bytes, issues: Vec::new() }
    }

    /// Moves the live journal among the archives, and returns its name there.
    pub fn archive_journal(
        &self,
        journal_ref: &JournalRef,
        journal: &Journal,
        change: &Change,
    ) -> Result<String> {
        let time = self.unused_time(journal_ref, change.time.max(journal.started))?;
        let basename = archive_name(&journal_ref.key, time);
        let archived =
            (format!("{ARCHIVED}/{basename}"), Some(format::write(journal).into_bytes()));
        self.commit_journal_ref(journal_ref, &[(LIVE.to_owned(), None), archived], change)
            .map(|()| basename)
    }

    pub fn clear_journal(
        &self,
        journal_ref: &JournalRef,
        journal: &Journal,
        change: &Change,
    ) -> Result<()> {
        self.commit_journal_ref(
            journal_ref,
            &self.removal(journal_ref, LIVE.to_owned(), journal)?,
            change,
        )
    }

    pub fn empty_journal_ref(&self, journal_ref: &JournalRef, change: &Change) -> Result<()> {
        let files =
            journal_ref.snapshot.as_ref().map(|tip| self.store.all_files(tip)).transpose()?;
        let edits: Vec<_> =
            files.unwrap_or_default().into_keys().map(|path| (path, None)).collect();
        self.commit_journal_ref(journal_ref, &edits, change)
    }

    pub fn remove_archives(
        &self,
        journal_ref: &JournalRef,
        archives: &[Archive],
        change: &Change,
    ) -> Result<()> {
        let mut edits = Vec::new();
        for archive in archives {
            let journal = self.store.archived_journal(archive)?.journal;
            edits.extend(self.removal(
                journal_ref,
                format!("{ARCHIVED}/{}", archive.basename),
                &journal,
            )?);
        }
        self.commit_journal_ref(journal_ref, &edits, change)
    }

    fn removal(
        &self,
        journal_ref: &JournalRef,
        path: String,
        journal: &Journal,
    ) -> Result<Vec<FileEdit>> {
        let pruned = self
            .store
            .pruned_files(journal_ref, journal)?
            .into_iter()
            .map(|(name, _)| format!("{PRUNED}/{name}"));
        Ok(pruned.chain([path]).map(|path| (path, None)).collect())
    }

    fn commit_journal_ref(
        &self,
        journal_ref: &JournalRef,
        edits: &[FileEdit],
        change: &Change,
    ) -> Result<()> {
        self.commit(
            &format!("{FOLDER}/{}", journal_ref.key),
            journal_ref.snapshot.as_ref(),
            edits,
            change,
        )
        .map(drop)
    }
}

pub(super) fn archive_name(key: &str, time: Timestamp) -> String {
    format!("{key}-{}.md", time.strftime(TIME))
}

fn split_basename(basename: &str) -> Option<(&str, Timestamp)> {
    let stem = basename.strip_suffix(".md")?;
    let (key, time) = stem.split_at_checked(stem.len().checked_sub(TIME_LENGTH)?)?;
    let time = jiff::civil::DateTime::strptime(TIME, time).ok()?;
    Some((key.strip_suffix('-')?, jiff::tz::Offset::UTC.to_timestamp(time).ok()?))
}
