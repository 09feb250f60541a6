//! Waiting for a ping, or for others' claims to go.

use serde::Serialize;

use super::clearance::clearance_of;
use crate::bounds::Bounds;
use crate::error::Result;
use crate::journals;
use crate::model::journal::Entry;
use crate::model::keyword::keywords;
use crate::sessions::{Conflict, Reach};
use crate::workspace::Workspace;

keywords! {
    Reason, "reason" {
        Ping = "ping",
        Free = "free",
        Timeout = "timeout",
    }
}

#[derive(Debug, Serialize)]
pub struct Waited {
    pub reason: Reason,
    pub pings: Vec<Entry>,
    /// The claims that are still in the way.
    pub conflicts: Vec<Conflict>,
}

/// How a wait for `paths` would end just now.
pub fn look_while_waiting(ws: &Workspace, paths: &[String]) -> Result<Waited> {
    let patterns = ws.asked_patterns(paths)?;
    let conflicts =
        clearance_of(ws, &patterns, Reach::AllWorktrees, Bounds::Kept, ws.moment()?).conflicts;
    let pings: Vec<_> = journals::unread_pings(ws).into_iter().take(10).collect();
    journals::mark_delivered(ws, &pings);
    let reason = match (&pings[..], &conflicts[..]) {
        ([_, ..], _) => Reason::Ping,
        ([], []) if !patterns.is_empty() => Reason::Free,
        _ => Reason::Timeout,
    };
    Ok(Waited { reason, pings, conflicts })
}
