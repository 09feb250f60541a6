//! Waiting for a ping, or for others' claims to go.

use serde::Serialize;

use super::Api;
use super::bounds::Bounds;
use super::claims::{Conflict, Reach};
use crate::error::Result;
use crate::model::journal::Entry;
use crate::model::keyword::keywords;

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

impl Api {
    /// How a wait for `paths` would end just now.
    pub fn look_while_waiting(&self, paths: &[String]) -> Result<Waited> {
        let patterns = self.asked_patterns(paths)?;
        let conflicts =
            self.clearance(&patterns, Reach::AllWorktrees, Bounds::Kept, self.moment()?).conflicts;
        let pings: Vec<_> = self.unread_pings().into_iter().take(10).collect();
        self.mark_delivered(&pings);
        let reason = match (&pings[..], &conflicts[..]) {
            ([_, ..], _) => Reason::Ping,
            ([], []) if !patterns.is_empty() => Reason::Free,
            _ => Reason::Timeout,
        };
        Ok(Waited { reason, pings, conflicts })
    }
}
