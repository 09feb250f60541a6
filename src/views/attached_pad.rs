//! The attached pad in a brief: its outline, and what others did to it.

use serde::Serialize;

use crate::error::Result;
use crate::markdown::selector::Sections;
use crate::model::pad::State;
use crate::model::session::{PadLink, Session};
use crate::pads::describe_change;
use crate::workspace::Workspace;

/// Keeps `resume` quick after a long absence.
const MOST_WALKED: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct AttachedPad {
    pub id: u64,
    pub key: String,
    pub label: String,
    pub conflicted: bool,
    pub title: String,
    pub state: State,
    pub revision: u64,
    #[serde(skip)]
    pub commit: String,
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

/// What names the linked pad here. A twin's bare id would be another pad.
pub fn pad_label(ws: &Workspace, link: &PadLink) -> String {
    ws.store.pad(&link.item_id()).map_or(link.id.to_string(), |pad| pad.id.to_string())
}

pub fn attached_pad_of(ws: &Workspace, session: &Session) -> Result<Option<AttachedPad>> {
    let link =
        session.attached_pad(&ws.worktree).or_else(|| Some(&session.attachments.last()?.pad));
    let Some(link) = link else { return Ok(None) };
    let tip = ws.store.pad(&link.item_id())?;
    let mark = ws.presence.read_mark(&session.id, &link.uid);
    let read = mark.and_then(|commit| ws.store.snapshot(commit).ok());
    let read = read.unwrap_or_else(|| tip.snapshot.clone());
    let mut unread: Vec<_> =
        ws.store.since(&tip.snapshot, &read).take(MOST_WALKED).collect::<Result<_>>()?;
    let has_merge = unread.iter().any(|snapshot| snapshot.parents.len() > 1);
    unread.retain(|snapshot| snapshot.session.as_ref() != Some(&session.id));
    // Across a merge, the oldest change may have started before what was read.
    let before = unread.last().and_then(|oldest| oldest.parents.first());
    let before = before
        .map(|commit| if has_merge { read.commit } else { *commit })
        .map(|commit| ws.store.pad_at(&tip.id, ws.store.snapshot(commit)?))
        .transpose()?;
    let change = |snapshot: crate::store::Snapshot| PadChange {
        revision: snapshot.revision,
        actor: snapshot.actor,
        action: snapshot.action,
        summary: snapshot.summary,
    };
    Ok(Some(AttachedPad {
        id: link.id,
        key: link.key(),
        label: tip.id.to_string(),
        conflicted: tip.pad.header.conflicted,
        diff: before.map(|before| describe_change(Some(&before), &tip)).unwrap_or_default(),
        outline: Sections::of(&tip.pad.body).selectors,
        title: tip.pad.header.title,
        state: tip.pad.header.state,
        revision: tip.snapshot.revision,
        commit: tip.snapshot.commit.to_string(),
        read_revision: read.revision,
        changes: unread.into_iter().map(change).collect(),
    }))
}
