//! Work that a person has dismissed is not brought up again until something happens to it.
//! Nothing of it is deleted.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::branches::Line;
use crate::error::{Code, Error, Result};
use crate::journals::{self, Whose};
use crate::model::session::Session;
use crate::presence::Dismissal;
use crate::workspace::Workspace;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DismissRequest {
    /// A line of work, with all that sessions have left on it. A detached one goes by its worktree.
    pub branch: Option<String>,
    /// Or what this one session has left, by its id or name.
    pub session: Option<String>,
    /// Brings it back.
    pub undo: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dismissed {
    pub dismissed: bool,
}

pub fn dismiss(ws: &Workspace, request: &DismissRequest) -> Result<Dismissed> {
    let (key, head) = match (&request.branch, &request.session) {
        (Some(name), None) => (line_key(name), ws.checkout.commit_named(name)),
        (None, Some(session)) => {
            let peer =
                journals::peer_named(ws, &Whose { owner: Some(session.clone()), name: None })?;
            (session_key(&peer.id), None)
        }
        _ => {
            return Err(Error::new(
                Code::BadInput,
                "it is not clear what to dismiss",
                "give either branch or session",
            ));
        }
    };
    let dismissal = Dismissal { at: ws.now(), head: head.map(|head| head.to_string()) };
    // A turn makes the folder, in a clone where nothing has been written yet.
    ws.act(|_| Ok(()))?;
    ws.presence.set_dismissal(&key, (!request.undo).then_some(dismissal)).ok_or_else(|| {
        Error::new(Code::Io, "the dismissal cannot be stored", "see `padlog doctor`")
    })?;
    Ok(Dismissed { dismissed: !request.undo })
}

pub fn is_dismissed(ws: &Workspace, session: &Session) -> bool {
    let line = session.branch.as_ref().unwrap_or(&session.worktree.path);
    let dismissals =
        [session_key(&session.id), line_key(line)].map(|key| ws.presence.dismissal(&key));
    dismissals.into_iter().flatten().any(|dismissal| dismissal.at >= session.last_seen)
}

/// A commit can carry any date, so the tip must be the same too.
pub fn is_line_dismissed(ws: &Workspace, line: &Line, updated_at: Timestamp) -> bool {
    ws.presence.dismissal(&line_key(&line.name())).is_some_and(|dismissal| {
        let has_moved =
            dismissal.head.is_some() && dismissal.head != line.head.map(|head| head.to_string());
        dismissal.at >= updated_at && !has_moved
    })
}

fn line_key(name: &str) -> String {
    format!("line {name}")
}

fn session_key(id: &str) -> String {
    format!("session {id}")
}
