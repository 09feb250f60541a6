//! What a coding agent's harness reports.

use super::story::Planning;
use super::verdict::Output;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::identity::HarnessSession;
use super::shell::Invocations;

pub struct Agent {
    pub session: HarnessSession,
    pub parent: Option<HarnessSession>,
    /// Its process, if it is the one that this process's calls come from.
    pub process: Option<String>,
    /// The process that it runs in, if that is known by its name to be the client.
    pub client: Option<String>,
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
    /// The text is absent if it is the client's own notice.
    Prompt {
        text: Option<String>,
        can_reply: bool,
    },
    /// A message of the agent's, in a harness whose `Stop` has none.
    Message(String),
    /// What a compaction has made of the conversation.
    Summary(String),
    /// The client waits for a person to allow this.
    Permission(String),
    Before(ToolCall),
    After(ToolCall),
    /// `has_continued` is whether a hook has given it one more turn already.
    Stop {
        has_continued: bool,
        last_words: Option<String>,
    },
    SubagentStart,
    SubagentStop {
        last_words: Option<String>,
    },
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
    /// What the command has printed, once it has run.
    pub output: Option<Output>,
    pub planning: Option<Planning>,
    /// The lines of a failed command's output that say why.
    pub failure: Option<String>,
    /// It took the agent into another worktree.
    pub has_moved: bool,
    /// It is one of padlog's own tools or commands.
    pub is_ours: bool,
    /// Whether context from this event reaches the model.
    pub can_reply: bool,
}

/// The size and time of each uncommitted file of a worktree, when a hook last looked.
pub type Stamps = BTreeMap<String, (u64, i64)>;
