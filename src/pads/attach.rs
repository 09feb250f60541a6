//! Attaching a session to a pad.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state::wrong_state;
use super::{Summary, named};
use crate::error::{Code, Error, Result, advice};
use crate::journals;
use crate::model::activity::Kind;
use crate::model::ids::ItemId;
use crate::model::pad::State;
use crate::model::session::Attachment;
use crate::plans::link_to;
use crate::store::pads::StoredPad;
use crate::workspace::{Turn, Workspace};

#[derive(Debug, Serialize)]
pub struct Attached {
    #[serde(flatten)]
    pub pad: Summary,
    pub scratchpad_id: u64,
    pub attached: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct UseRequest {
    pub id: ItemId,
}

/// Attaches the caller in this worktree, in place of any earlier attachment here.
pub fn use_pad(ws: &Workspace, UseRequest { id }: &UseRequest) -> Result<Attached> {
    ws.act(|turn| {
        let tip = named(ws, id)?;
        if tip.pad.header.state != State::Active {
            return Err(wrong_state(&tip, "only active pads can be used"));
        }
        attach(ws, turn, &tip);
        Ok(Attached { pad: (&tip).into(), scratchpad_id: tip.id.number, attached: true })
    })
}

pub fn attach(ws: &Workspace, turn: &mut Turn<'_>, tip: &StoredPad) {
    let pad = link_to(tip);
    if turn.presence.read_mark(&turn.session.id, &pad.uid).is_none() {
        turn.presence.mark_read(&turn.session.id, &pad.uid, tip.snapshot.commit);
    }
    if turn.attached_pad().as_ref() != Some(&pad) {
        turn.session.attachments.retain(|attachment| !attachment.worktree.is(&ws.worktree));
        turn.session.attachments.push(Attachment { worktree: ws.worktree.clone(), pad });
        log(turn, tip, "use");
    }
}

/// Adds a change to a pad to the activity: under the attached pad, or else under its own.
pub fn log(turn: &mut Turn<'_>, stored: &StoredPad, action: &str) {
    let summary = format!(
        "{action} #{} {} (r{})",
        stored.id, stored.pad.header.title, stored.snapshot.revision
    );
    turn.log(Kind::Pad, None, &summary).pad.get_or_insert_with(|| link_to(stored));
}

/// Refuses to put away a pad that another live session is working from.
pub fn require_unattended(turn: &Turn<'_>, tip: &StoredPad) -> Result<()> {
    let others = turn
        .presence
        .live_sessions(turn.moment)
        .into_iter()
        .filter(|session| session.id != turn.session.id);
    let names: Vec<_> = others
        .filter(|session| session.is_attached_to(&tip.pad.header.uid))
        .map(|session| session.name)
        .collect();
    let Some(first) = names.first() else { return Ok(()) };
    Err(Error::new(
        Code::PadInUse,
        format!("pad {} is in use by {}", tip.id, names.join(", ")),
        advice!["wait until they are done, or ask with ", journals::ping(first)],
    ))
}

/// Detaches the caller and the sessions that are gone. One that stays attached to a pad that is
/// put away only sees its state in `resume`, so this is a best effort.
pub fn detach_all(turn: &mut Turn<'_>, uid: &str) {
    turn.session.attachments.retain(|attachment| attachment.pad.uid != uid);
    for mut session in
        turn.presence.sessions().into_iter().filter(|session| session.is_attached_to(uid))
    {
        session.attachments.retain(|attachment| attachment.pad.uid != uid);
        let _ = turn.save_session(&session);
    }
}
