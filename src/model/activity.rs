//! What sessions did lately.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::keyword::keywords;
use super::pattern::Pattern;
use super::session::PadLink;

pub const LONGEST_SUMMARY: usize = 200;

keywords! {
    Kind, "kind of activity" {
        Task = "task",
        Claim = "claim",
        Release = "release",
        Edit = "edit",
        Done = "done",
        Pad = "pad" | "scratchpad",
        Fact = "fact" | "note",
        Forget = "forget",
        Ping = "ping",
        Audit = "audit",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub time: Timestamp,
    pub kind: Kind,
    pub session: String,
    pub by: String,
    pub path: Option<Pattern>,
    pub summary: String,
    pub worktree: String,
    pub pad: Option<PadLink>,
    /// For an edit, what the session was working on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// For the end of a session, the blocker that it left open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocker: Option<String>,
}
