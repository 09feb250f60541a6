//! Pads: Markdown documents with revisions.

mod attach;
mod edited;
mod history;
mod lifecycle;
mod list;
mod patch;
mod read;
mod revise;
mod stale;
mod state;
mod steps;
mod write;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::attach::{Attached, UseRequest, attach, use_pad};
pub use self::history::{
    Diff, DiffRequest, HistoryEntry, HistoryRequest, describe_change, diff_pad, pad_history,
};
pub use self::lifecycle::{TransitionRequest, move_pad};
pub use self::list::{Found, ListRequest, all_pads, list_pads};
pub use self::patch::{PatchRequest, TickRequest, patch_pad, tick_in_pad};
pub use self::read::{Mode, ReadRequest, Reading, mark_pad_told, read_pad};
pub use self::revise::{Target, Written, store_body};
pub use self::state::require_active;
pub use self::write::{
    CreateRequest, RenameRequest, RevertRequest, TextRequest, append_to_pad, create_pad,
    pad_for_editing, rename_pad, replace_in_pad, revert_pad,
};
use crate::error::{Code, Error, Result, advice, command};
use crate::model::ids::{self, ItemId, Revision};
use crate::model::pad::State;
use crate::store::pad_index::Listed;
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Summary {
    pub id: u64,
    pub key: String,
    pub uid: String,
    pub title: String,
    pub state: State,
    pub revision: u64,
    pub commit: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// A sync left a collision in it that no edit has resolved.
    pub conflicted: bool,
    /// What to call it: its id, or for a twin its key.
    pub label: String,
}

impl From<Listed> for Summary {
    fn from(Listed { id, has_twin, header, revision, commit, updated_at }: Listed) -> Self {
        // A twin's ref is named by its key, or by a longer one if even that was taken.
        let is_bare = id.uid_prefix.is_empty();
        let key = if is_bare { ids::key(id.number, &header.uid) } else { id.to_string() };
        Self {
            id: id.number,
            label: if is_bare && !has_twin { id.to_string() } else { key.clone() },
            key,
            conflicted: header.conflicted,
            uid: header.uid,
            title: header.title,
            state: header.state,
            revision,
            commit: commit.to_string(),
            created_at: header.created_at,
            updated_at,
        }
    }
}

impl From<&StoredPad> for Summary {
    fn from(stored: &StoredPad) -> Self {
        Listed::from(stored).into()
    }
}

/// Like [`named`]. With no id, it is the pad that the caller is attached to.
fn pad_or_attached(ws: &Workspace, id: Option<&ItemId>) -> Result<StoredPad> {
    let attached = ws.session.as_ref().and_then(|session| session.attached_pad(&ws.worktree));
    match (id, attached) {
        (Some(id), _) => named(ws, id),
        (None, Some(link)) => ws.store.pad(&link.item_id()),
        (None, None) => {
            let hint = advice![
                "give the pad's id, or attach to it with ",
                command("pad use ID", "pad_use(id)")
            ];
            Err(Error::new(Code::Usage, "no pad is named, and you are attached to none", hint))
        }
    }
}

/// The newest revision of the pad that the caller names.
pub fn named(ws: &Workspace, id: &ItemId) -> Result<StoredPad> {
    let tip = ws.store.pad(id)?;
    if id.uid_prefix.is_empty() && tip.id == *id {
        let twins = ws.or_warn(ws.store.twins_of_pad(id.number));
        let twins: Vec<_> =
            twins.iter().map(|twin| (twin.id.to_string(), &*twin.pad.header.title)).collect();
        ws.warn_of_twins("pad", id, &ids::key(id, &tip.pad.header.uid), &twins);
    }
    Ok(tip)
}

/// The pad of `tip` as it was at `revision`.
fn at_revision(ws: &Workspace, tip: &StoredPad, revision: &Revision) -> Result<StoredPad> {
    let snapshot = ws.store.find_revision(&tip.snapshot, revision)?.ok_or_else(|| {
        Error::new(
            Code::RevisionNotFound,
            format!(
                "pad {} has no revision {revision}; its newest is r{}",
                tip.id, tip.snapshot.revision
            ),
            advice!["see its revisions with ", steps::history(&tip.id)],
        )
    })?;
    ws.store.pad_at(&tip.id, snapshot)
}
