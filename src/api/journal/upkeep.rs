//! Archiving, clearing and the janitor.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::Whose;
use crate::api::Api;
use crate::error::{Error, Result};
use crate::model::journal::Journal;
use crate::model::text::counted;
use crate::store::journals::Shelf;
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
            return Err(Error::usage("needs_yes", "clear deletes your journal", hint));
        }
        self.store.write(|transaction| {
            let shelf = self.own_shelf()?;
            let live = transaction.live_journal(&shelf)?;
            if let Some(volume) = &live {
                transaction.clear_journal(&shelf, &volume.journal, &self.upkeep("clear", ""))?;
            }
            Ok(Cleared { cleared: live.is_some() })
        })
    }

    /// Removes archives older than `retention`, and archives the journals of sessions that are
    /// gone. Retention counts from archiving, so one run never does both to a journal.
    pub fn sweep_journals(&self, retention: Duration) -> Result<Swept> {
        let mut swept = Swept::default();
        for key in self.store.shelf_keys()? {
            // The lock is taken for each journal, so that other writers get their turns.
            match self
                .store
                .write(|transaction| self.sweep(transaction, &key, retention, &mut swept))
            {
                Err(error) if ["damaged", "newer_format"].contains(&error.code) => {
                    self.warn(format!("skipped the journal {key}: {error}"))
                }
                outcome => outcome?,
            }
        }
        if let Some(transaction) = self.store.try_write() {
            transaction.prune_presence(self.moment()?);
        }
        Ok(swept)
    }

    pub(in crate::api) fn archive_shelf(
        &self,
        transaction: &Transaction<'_>,
        shelf: &Shelf,
        swept_by: Option<&str>,
    ) -> Result<Option<String>> {
        let Some(volume) = transaction.live_journal(shelf)? else { return Ok(None) };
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
        let moment = self.moment()?;
        let mut shelf = transaction.shelf(key)?;
        let live = transaction.live_journal(&shelf)?;
        let written = shelf.snapshot.as_ref().map(|tip| tip.time).unwrap_or_default();
        let is_over =
            |since: Timestamp| since.checked_add(retention).is_ok_and(|until| until <= moment.now);
        let (expired, retained): (Vec<_>, Vec<_>) =
            transaction.archives(&shelf)?.into_iter().partition(|archive| {
                let imported = || transaction.archived_journal(archive).ok()?.journal.imported;
                is_over(archive.archived_at) && imported().is_none_or(is_over)
            });
        if live.is_none() && retained.is_empty() {
            transaction.drop_shelf(&shelf)?;
        } else if !expired.is_empty() {
            transaction.remove_archives(
                &shelf,
                &expired,
                &self.upkeep("prune", &counted(expired.len(), "archive")),
            )?;
            shelf = transaction.shelf(key)?;
        }
        swept.archives_pruned += expired.len();

        let Some(Journal { session_id, name, .. }) = live.map(|volume| volume.journal) else {
            return Ok(());
        };
        let is_here = transaction
            .session(&session_id)
            .map_or(moment.is_recent(written), |session| session.is_live(moment));
        if !is_here {
            self.archive_shelf(transaction, &shelf, Some("janitor"))?;
            swept.orphans_swept += 1;
            swept.orphans.push(name);
        }
        Ok(())
    }

    fn upkeep(&self, action: &'static str, summary: &str) -> Change {
        Change::new(self.identity.clone(), self.now(), action, summary)
    }
}
