//! Archiving, clearing and the janitor.

use crate::cache;
use crate::search;
use crate::stories;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::{Whose, own_journal_ref, peer_named};
use crate::checkout::scratch;
use crate::error::{Code, Error, Result};
use crate::model::journal::Journal;
use crate::model::text::counted;
use crate::store::journals::{Archive, JournalRef};
use crate::store::{Change, Transaction};
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
pub struct Archived {
    pub name: String,
    pub owner: String,
    /// False if there was no journal to archive.
    pub archived: bool,
    pub basename: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Cleared {
    pub cleared: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Swept {
    pub archives_pruned: usize,
    pub orphans_swept: usize,
    /// The names of the sessions whose journals were archived.
    pub orphans: Vec<String>,
}

/// What the janitor has to do on one journal ref.
struct Chores {
    expired: Vec<Archive>,
    /// The name of the live journal's owner, if they are gone.
    orphan: Option<String>,
    /// Nothing on it is to be kept.
    is_spent: bool,
}

pub fn archive_journal(ws: &Workspace, whose: &Whose) -> Result<Archived> {
    ws.store.write(|transaction| {
        let peer = peer_named(ws, whose)?;
        let swept_by = (peer.id != ws.identity.id).then_some(&*ws.identity.name);
        let basename = archive_live(ws, transaction, &peer.journal_ref, swept_by)?;
        Ok(Archived { name: peer.name, owner: peer.id, archived: basename.is_some(), basename })
    })
}

pub fn clear_journal(ws: &Workspace, confirmed: bool) -> Result<Cleared> {
    if !confirmed {
        let hint = "confirm with --yes, or keep it readable with `padlog journal archive`";
        return Err(Error::new(Code::NeedsYes, "clear deletes your journal", hint));
    }
    ws.store.write(|transaction| {
        let journal_ref = own_journal_ref(ws)?;
        let live = ws.store.live_journal(&journal_ref)?;
        if let Some(volume) = &live {
            transaction.clear_journal(
                &journal_ref,
                &volume.journal,
                &upkeep_change(ws, "clear", ""),
            )?;
            search::remove_index(&ws.store.cache());
        }
        Ok(Cleared { cleared: live.is_some() })
    })
}

/// Removes archives older than `retention`, and archives the journals of sessions that are
/// gone. Retention counts from archiving, so one run never does both to a journal.
pub fn sweep_journals(ws: &Workspace, retention: Duration) -> Result<Swept> {
    let mut swept = Swept::default();
    let mut spent = Vec::new();
    for (key, journal_ref) in ws.store.journal_refs()? {
        let outcome =
            journal_ref.and_then(|journal_ref| match chores_of(ws, &journal_ref, retention)? {
                Chores { is_spent: true, expired, .. } => {
                    spent.push((journal_ref, expired.len()));
                    Ok(())
                }
                Chores { expired, orphan: None, .. } if expired.is_empty() => Ok(()),
                // The lock is taken for each journal, so that other writers get their turns.
                _ => ws
                    .store
                    .write(|transaction| sweep_ref(ws, transaction, &key, retention, &mut swept)),
            });
        match outcome {
            Err(error) if [Code::Damaged, Code::NewerFormat].contains(&error.code) => {
                ws.warn(format!("skipped the journal {key}: {error}"))
            }
            outcome => outcome?,
        }
    }
    // All at once, because each deletion may rewrite `packed-refs`.
    let journal_refs: Vec<_> = spent.iter().map(|(journal_ref, _)| journal_ref.clone()).collect();
    let dropped = ws.store.drop_journal_refs(&journal_refs)?;
    spent.retain(|(journal_ref, _)| dropped.contains(&journal_ref.key));
    swept.archives_pruned += spent.iter().map(|(_, archives)| archives).sum::<usize>();
    ws.presence.expire_saved_work(ws.moment()?, retention);
    stories::expire(ws);
    scratch::sweep(Duration::from_secs(86_400));
    ws.store.cache().prune("", Duration::from_secs(14 * 86_400));
    ws.store.cache().prune(cache::MEMOS, retention);
    if swept.archives_pruned > 0 || !dropped.is_empty() {
        search::remove_index(&ws.store.cache());
    }
    if let Some(transaction) = ws.store.try_write() {
        ws.presence.prune(&transaction.lock, ws.moment()?);
    }
    Ok(swept)
}

pub fn archive_live(
    ws: &Workspace,
    transaction: &Transaction<'_>,
    journal_ref: &JournalRef,
    swept_by: Option<&str>,
) -> Result<Option<String>> {
    let Some(volume) = ws.store.live_journal(journal_ref)? else { return Ok(None) };
    let journal = Journal { swept_by: swept_by.map(str::to_owned), ..volume.journal };
    let change = upkeep_change(ws, "archive", &counted(journal.entries.len(), "entry"));
    transaction.archive_journal(journal_ref, &journal, &change).map(Some)
}

fn sweep_ref(
    ws: &Workspace,
    transaction: &Transaction<'_>,
    key: &str,
    retention: Duration,
    swept: &mut Swept,
) -> Result<()> {
    let mut journal_ref = ws.store.journal_ref(key)?;
    let Chores { expired, orphan, .. } = chores_of(ws, &journal_ref, retention)?;
    if !expired.is_empty() {
        let change = upkeep_change(ws, "prune", &counted(expired.len(), "archive"));
        transaction.remove_archives(&journal_ref, &expired, &change)?;
        swept.archives_pruned += expired.len();
        journal_ref = ws.store.journal_ref(key)?;
    }
    if let Some(name) = orphan {
        archive_live(ws, transaction, &journal_ref, Some("janitor"))?;
        swept.orphans_swept += 1;
        swept.orphans.push(name);
    }
    Ok(())
}

fn chores_of(ws: &Workspace, journal_ref: &JournalRef, retention: Duration) -> Result<Chores> {
    let moment = ws.moment()?;
    let is_over =
        |since: Timestamp| since.checked_add(retention).is_ok_and(|until| until <= moment.now);
    let (expired, retained): (Vec<_>, Vec<_>) =
        ws.store.archives(journal_ref)?.into_iter().partition(|archive| {
            let imported = || ws.store.archived_journal(archive).ok()?.journal.imported;
            is_over(archive.archived_at) && imported().is_none_or(is_over)
        });
    let live = ws.store.live_journal(journal_ref)?.map(|volume| volume.journal);
    let written = journal_ref.snapshot.as_ref().map(|tip| tip.time).unwrap_or_default();
    let is_gone = |journal: &Journal| match ws.presence.session(&journal.session_id) {
        Some(session) => !session.is_live(moment),
        None => !moment.is_recent(written),
    };
    Ok(Chores {
        is_spent: live.is_none() && retained.is_empty(),
        orphan: live.filter(is_gone).map(|journal| journal.name),
        expired,
    })
}

fn upkeep_change(ws: &Workspace, action: &'static str, summary: &str) -> Change {
    Change::new(ws.identity.clone(), ws.now(), action, summary)
}
