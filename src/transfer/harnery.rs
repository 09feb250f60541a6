//! Moving in from Harnery: journals and their archives.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;

use super::{ImportRequest, Moved, Transfer, shown_path};
use crate::checkout::foreign;
use crate::error::Result;
use crate::import::harnery;
use crate::model::journal::{Entry, Journal};
use crate::model::limits;
use crate::model::text::counted;
use crate::store::journals::{JournalRef, journal_key};
use crate::store::{Change, Kind, Store};
use crate::workspace::{Progress, Workspace};

/// A journal, with the time of its archiving unless it is live.
type Found = (Option<Timestamp>, Journal);

/// What a journal ref lacks.
#[derive(Default)]
struct Missing {
    live: Option<Journal>,
    archives: Vec<(Timestamp, Journal)>,
    entries: usize,
}

pub fn import_harnery(
    ws: &Workspace,
    request: &ImportRequest,
    progress: Progress<'_>,
) -> Result<Transfer> {
    let files = foreign::harnery_files(&ws.checkout.absolute(&request.path))?;
    let mut transfer = Transfer::from(request.path.display(), request.dry_run);
    let mut by_owner: BTreeMap<String, Vec<Found>> = BTreeMap::new();
    for (done, file) in files.iter().enumerate() {
        progress("reading journals", done, files.len());
        match read_harnery(ws, file, request, &mut transfer) {
            Ok(found) => by_owner.entry(found.1.session_id.clone()).or_default().push(found),
            Err(error) => transfer.skip_record(shown_path(ws, file), &error),
        }
    }
    for (done, (owner, found)) in by_owner.iter().enumerate() {
        progress("importing journals", done, by_owner.len());
        match stock_journal_ref(ws, owner, found, request.dry_run) {
            Ok(Some(moved)) => transfer.received.push(moved),
            Ok(None) => transfer.unchanged += 1,
            Err(error) => transfer.skip_or_fail(&format!("the journal of {owner}"), error)?,
        }
    }
    Ok(transfer)
}

fn read_harnery(
    ws: &Workspace,
    file: &Path,
    request: &ImportRequest,
    transfer: &mut Transfer,
) -> Result<Found> {
    let (owner, archived_at) =
        harnery::split_name(&file.file_stem().unwrap_or_default().to_string_lossy());
    let text = foreign::read_text(file, limits::JOURNAL_FILE)?.unwrap_or_default();
    let (journal, problems) = harnery::read(&text, &owner, request.secrets)?;
    for problem in problems {
        transfer.skip_record(shown_path(ws, file), &problem);
    }
    let is_archived = file.parent().is_some_and(|folder| folder.ends_with("archived"));
    let last_write = journal.entries.first().map(|entry| entry.created_at).filter(|_| is_archived);
    let journal =
        Journal { worktree: ws.worktree.path.clone(), imported: Some(ws.now()), ..journal };
    Ok((archived_at.or(last_write), journal))
}

fn stock_journal_ref(
    ws: &Workspace,
    owner: &str,
    found: &[Found],
    dry_run: bool,
) -> Result<Option<Moved>> {
    let key = journal_key(owner);
    let report = |journal_ref: &JournalRef, missing: &Missing| {
        let archives = missing.archives.len();
        (missing.entries > 0).then(|| Moved {
            label: owner.to_owned(),
            uid: key.clone(),
            title: found[0].1.name.clone(),
            new: journal_ref.snapshot.is_none(),
            remarks: Vec::from_iter(
                (archives > 0).then(|| format!("with {}", counted(archives, "archive"))),
            ),
            ..Moved::counting(Kind::Journal, missing.entries as u64, "entry")
        })
    };
    if dry_run {
        let journal_ref = ws.store.journal_ref(&key)?;
        return Ok(report(&journal_ref, &missing(&ws.store, &journal_ref, found)?));
    }
    ws.store.write(|transaction| {
        let journal_ref = ws.store.journal_ref(&key)?;
        let missing = missing(&ws.store, &journal_ref, found)?;
        let moved = report(&journal_ref, &missing);
        if moved.is_some() {
            let summary = format!("{} from Harnery", counted(missing.entries, "entry"));
            let change = Change::new(ws.identity.clone(), ws.now(), "import", &summary);
            transaction.stock_journal_ref(
                &journal_ref,
                missing.live,
                &missing.archives,
                &change,
            )?;
        }
        Ok(moved)
    })
}

/// An entry counts as imported wherever on the journal ref it is by now.
fn missing(store: &Store, journal_ref: &JournalRef, found: &[Found]) -> Result<Missing> {
    let live = store.live_journal(journal_ref)?;
    let archives = store.archives(journal_ref)?;
    let mut known: HashSet<Entry> = HashSet::new();
    for volume in
        archives.iter().map(|archive| store.archived_journal(archive)).chain(live.clone().map(Ok))
    {
        known.extend(store.whole_journal(journal_ref, volume?)?.entries);
    }
    // The copies that Harnery's UI keeps are older than the journal that they are of.
    let mut found: Vec<_> = found.iter().collect();
    found.sort_by_key(|(archived_at, _)| std::cmp::Reverse(archived_at.unwrap_or(Timestamp::MAX)));
    let mut live = live.map(|volume| volume.journal);
    let mut missing = Missing::default();
    for (archived_at, journal) in found {
        let entries: Vec<_> =
            journal.entries.iter().filter(|entry| !known.contains(entry)).cloned().collect();
        known.extend(entries.iter().cloned());
        missing.entries += entries.len();
        match archived_at {
            _ if entries.is_empty() => {}
            Some(time) => missing.archives.push((*time, Journal { entries, ..journal.clone() })),
            None => {
                let blank = || Journal { entries: Vec::new(), ..journal.clone() };
                let joined = missing.live.get_or_insert_with(|| live.take().unwrap_or_else(blank));
                joined.entries.splice(..0, entries);
                joined.entries.sort_by_key(|entry| std::cmp::Reverse(entry.created_at));
            }
        }
    }
    Ok(missing)
}
