//! The attached pad in a brief: its outline, and what others did to it.

use serde::Serialize;

use crate::api::Api;
use crate::api::pad::describe_change;
use crate::error::Result;
use crate::markdown::selector::Sections;
use crate::model::pad::State;
use crate::model::session::Session;

/// Keeps `resume` quick after a long absence.
const MOST_WALKED: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct AttachedPad {
    pub id: u64,
    pub title: String,
    pub state: State,
    pub revision: u64,
    /// The selector of each heading.
    pub outline: Vec<String>,
    /// The revision that the session last read.
    pub read_revision: u64,
    /// Others' revisions since then, newest first.
    pub changes: Vec<PadChange>,
    /// From before the oldest of those to now.
    pub diff: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct PadChange {
    pub revision: u64,
    pub actor: String,
    pub action: String,
    pub summary: String,
}

impl Api {
    pub(super) fn attached_pad(&self, session: &Session) -> Result<Option<AttachedPad>> {
        let link =
            session.attached_pad(&self.worktree).or_else(|| Some(&session.attachments.last()?.pad));
        let Some(link) = link else { return Ok(None) };
        let tip = self.store.pad(&link.item_id())?;
        let read_revision =
            self.store.read_mark(&session.id, &link.uid).unwrap_or(tip.snapshot.revision);
        let mut unread = Vec::new();
        for snapshot in self.store.history(&tip.snapshot).take(MOST_WALKED) {
            let snapshot = snapshot?;
            if snapshot.revision <= read_revision {
                break;
            }
            if snapshot.session.as_ref() != Some(&session.id) {
                unread.push(snapshot);
            }
        }
        let before = unread.last().and_then(|oldest| oldest.parents.first());
        let before = before
            .map(|commit| self.store.pad_at(&tip.id, self.store.snapshot(*commit)?))
            .transpose()?;
        let change = |snapshot: crate::store::Snapshot| PadChange {
            revision: snapshot.revision,
            actor: snapshot.actor,
            action: snapshot.action,
            summary: snapshot.summary,
        };
        Ok(Some(AttachedPad {
            id: link.id,
            diff: before.map(|before| describe_change(Some(&before), &tip)).unwrap_or_default(),
            outline: Sections::of(&tip.pad.body).selectors,
            title: tip.pad.header.title,
            state: tip.pad.header.state,
            revision: tip.snapshot.revision,
            read_revision,
            changes: unread.into_iter().map(change).collect(),
        }))
    }
}
