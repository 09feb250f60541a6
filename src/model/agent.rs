//! What a coding agent's harness reports, and what its session has been told.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::identity::HarnessSession;
use super::keyword::keywords;
use super::shell::Invocations;

const MOST_KEPT: usize = 2_000;

pub struct Agent {
    pub session: HarnessSession,
    pub parent: Option<HarnessSession>,
    /// Its process, if it is the one that this process's calls come from.
    pub process: Option<String>,
    /// For a harness with no hook after a compaction: a checksum of the last summary in its
    /// transcript, or 0 if there is none yet.
    pub summary: Option<u32>,
    /// One process serves many sessions, and the last to act is the best guess at who is calling.
    pub shares_process: bool,
    /// The shells of its sub-agents have their parent's environment.
    pub shares_environment: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Start {
        cleared: bool,
    },
    Prompt(String),
    Before(ToolCall),
    After(ToolCall),
    /// `has_continued` is whether a hook has given it one more turn already.
    Stop {
        has_continued: bool,
    },
    SubagentStart,
    SubagentStop,
    Compacting(Compaction),
    /// It is still there, and does nothing here.
    Alive,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compaction {
    Certain,
    /// The client may or may not compact now. That is worth a brief at a prompt, and not at every tool.
    Possible,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ToolCall {
    pub read: Vec<String>,
    pub edited: Vec<String>,
    pub command: Option<String>,
    /// The command's calls of padlog.
    pub invocations: Invocations,
    /// The lines of a failed command's output that say why.
    pub failure: Option<String>,
    /// It took the agent into another worktree.
    pub has_moved: bool,
    /// It is one of padlog's own tools or commands.
    pub is_ours: bool,
    /// Whether context from this event reaches the model.
    pub can_reply: bool,
}

keywords! {
    /// What a remark is about, the most urgent first.
    Topic, "kind of message" {
        Pings = "pings",
        Conflicts = "conflicts",
        Claims = "claims",
        Stale = "stale",
        Pads = "pads",
        Knowledge = "knowledge" | "facts",
        Recall = "recall" | "search",
    }
}

/// Checksums of things, the newest last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks(Vec<u32>);

impl Marks {
    pub fn has(&self, key: &str) -> bool {
        self.0.contains(&crc32fast::hash(key.as_bytes()))
    }

    pub fn add(&mut self, key: &str) {
        if !self.has(key) {
            self.0.push(crc32fast::hash(key.as_bytes()));
            self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    /// What its context holds. A compaction empties this.
    pub context: Marks,
    /// What needs saying only once: pings, lapsed claims, revisions of its pad.
    pub ever: Marks,
    pub answered: Marks,
    /// Its journal's tip when that last held no new ping, and its pad's when it was last told of it.
    pub journal: Option<String>,
    pub pad: Option<String>,
    /// A checksum of the last summary in its transcript when it was briefed.
    pub summary: u32,
    /// It lost its context, and has not been briefed since.
    pub brief_owed: Option<Compaction>,
    pub rebriefed_at: Option<Timestamp>,
    /// The id of the session whose work it was last shown, with the steps to take that up.
    pub shown_work_of: Option<String>,
}

/// The size and time of each uncommitted file of a worktree, when a hook last looked.
pub type Stamps = BTreeMap<String, (u64, i64)>;
