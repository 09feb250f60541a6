//! Archiving, clearing and the janitor.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::Whose;
use crate::api::Api;
use crate::checkout::scratch;
use crate::error::{Code, Error, Result};
use crate::model::journal::Journal;
use crate::model::text::counted;
use crate::store::journals::{Archive, Shelf};
use crate::store::{Change, Transaction};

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

/// What the janitor has to do on one shelf.
struct Chores {
    expired: Vec<Archive>,
    /// The name of the live journal's owner, if they are gone.
    orphan: Option<String>,
    /// Nothing on it is to be kept.
    is_spent: bool,
}

/// None of these registers a session: tidying up is not working.
impl Api {
    pub fn archive_journal(&self, whose: &Whose) -> Result<Archived> {
        self.store.write(|transaction| {
            let peer = self.peer(whose)?;
            let swept_by = (peer.id != self.identity.id).then_some(&*self.identity.name);
            let basename = self.archive_shelf(transaction, &peer.shelf, swept_by)?;
            Ok(Archived { name: peer.name, owner: peer.id, archived: basename.is_some(), basename })
        })
    }

    pub fn clear_journal(&self, confirmed: bool) -> Result<Cleared> {
        if !confirmed {
            let hint = "confirm with --yes, or keep it readable with `padlog journal archive`";
            return Err(Error::new(Code::NeedsYes, "clear deletes your journal", hint));
        }
        self.store.write(|transaction| {
            let shelf = self.own_shelf()?;
            let live = self.store.live_journal(&shelf)?;
            if let Some(volume) = &live {
                transaction.clear_journal(&shelf, &volume.journal, &self.upkeep("clear", ""))?;
                self.store.forget_journals();
            }
            Ok(Cleared { cleared: live.is_some() })
        })
    }

    /// Removes archives older than `retention`, and archives the journals of sessions that are
    /// gone. Retention counts from archiving, so one run never does both to a journal.
    pub fn sweep_journals(&self, retention: Duration) -> Result<Swept> {
        let (mut swept, mut spent) = (Swept::default(), Vec::new());
        for (key, shelf) in self.store.shelves()? {
            let outcome = shelf.and_then(|shelf| match self.chores(&shelf, retention)? {
                Chores { is_spent: true, expired, .. } => {
                    spent.push((shelf, expired.len()));
                    Ok(())
                }
                Chores { expired, orphan: None, .. } if expired.is_empty() => Ok(()),
                // The lock is taken for each journal, so that other writers get their turns.
                _ => self
                    .store
                    .write(|transaction| self.sweep(transaction, &key, retention, &mut swept)),
            });
            match outcome {
                Err(error) if [Code::Damaged, Code::NewerFormat].contains(&error.code) => {
                    self.warn(format!("skipped the journal {key}: {error}"))
                }
                outcome => outcome?,
            }
        }
        // All at once, because each deletion may rewrite `packed-refs`.
        let shelves: Vec<_> = spent.iter().map(|(shelf, _)| shelf.clone()).collect();
        let dropped = self.store.drop_shelves(&shelves)?;
        spent.retain(|(shelf, _)| dropped.contains(&shelf.key));
        swept.archives_pruned += spent.iter().map(|(_, archives)| archives).sum::<usize>();
        self.presence.expire_saved_work(self.moment()?, retention);
        scratch::sweep(Duration::from_secs(86_400));
        self.store.prune_caches(Duration::from_secs(14 * 86_400));
        self.store.prune_memos(retention);
        if swept.archives_pruned > 0 || !dropped.is_empty() {
            self.store.forget_journals();
        }
        if let Some(transaction) = self.store.try_write() {
            self.presence.prune(&transaction.lock, self.moment()?);
        }
        Ok(swept)
    }

    pub(in crate::api) fn archive_shelf(
        &self,
        transaction: &Transaction<'_>,
        shelf: &Shelf,
        swept_by: Option<&str>,
    ) -> Result<Option<String>> {
        let Some(volume) = self.store.live_journal(shelf)? else { return Ok(None) };
        let journal = Journal { swept_by: swept_by.map(str::to_owned), ..volume.journal };
        let change = self.upkeep("archive", &counted(journal.entries.len(), "entry"));
        transaction.archive_journal(shelf, &journal, &change).map(Some)
    }

    fn sweep(
        &self,
        transaction: &Transaction<'_>,
        key: &str,
        retention: Duration,
        swept: &mut Swept,
    ) -> Result<()> {
        let mut shelf = self.store.shelf(key)?;
        let Chores { expired, orphan, .. } = self.chores(&shelf, retention)?;
        if !expired.is_empty() {
            let change = self.upkeep("prune", &counted(expired.len(), "archive"));
            transaction.remove_archives(&shelf, &expired, &change)?;
            swept.archives_pruned += expired.len();
            shelf = self.store.shelf(key)?;
        }
        if let Some(name) = orphan {
            self.archive_shelf(transaction, &shelf, Some("janitor"))?;
            swept.orphans_swept += 1;
            swept.orphans.push(name);
        }
        Ok(())
    }

    fn chores(&self, shelf: &Shelf, retention: Duration) -> Result<Chores> {
        let moment = self.moment()?;
        let is_over =
            |since: Timestamp| since.checked_add(retention).is_ok_and(|until| until <= moment.now);
        let (expired, retained): (Vec<_>, Vec<_>) =
            self.store.archives(shelf)?.into_iter().partition(|archive| {
                let imported = || self.store.archived_journal(archive).ok()?.journal.imported;
                is_over(archive.archived_at) && imported().is_none_or(is_over)
            });
        let live = self.store.live_journal(shelf)?.map(|volume| volume.journal);
        let written = shelf.snapshot.as_ref().map(|tip| tip.time).unwrap_or_default();
        let is_gone = |journal: &Journal| match self.presence.session(&journal.session_id) {
            Some(session) => !session.is_live(moment),
            None => !moment.is_recent(written),
        };
        Ok(Chores {
            is_spent: live.is_none() && retained.is_empty(),
            orphan: live.filter(is_gone).map(|journal| journal.name),
            expired,
        })
    }

    fn upkeep(&self, action: &'static str, summary: &str) -> Change {
        Change::new(self.identity.clone(), self.now(), action, summary)
    }
}
