//! Who is calling: from what a front end observed to a stable id and a readable name.

use sha2::{Digest, Sha256};

use super::keyword::keywords;
use super::{digest, limits, text, words};
use crate::error::Result;

/// Who the web UI writes as. Several people may share one browser, so it names none of them.
pub const DASHBOARD: &str = "human/dashboard";

keywords! {
    /// A coding agent that padlog recognises.
    Harness, "harness" {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Cursor = "cursor",
        OpenCode = "opencode",
Copilot = "copilot",
    }
}

/// A session as its harness names it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct HarnessSession {
    pub harness: Harness,
    pub id: String,
    /// What its user calls it, through `PADLOG_SESSION`. An MCP server may not get that variable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl From<HarnessSession> for Caller {
    fn from(HarnessSession { harness, id, name }: HarnessSession) -> Self {
        name.map_or(Self::HarnessSession { harness, id }, Self::Named)
    }
}

/// The strongest sign of the caller that a front end found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// `--session`, `PADLOG_SESSION` or `WEAVER_SESSION`.
    Named(String),
    HarnessSession {
        harness: Harness,
        id: String,
    },
    /// The start time tells a process from a later one with the same pid.
    HarnessProcess {
        harness: Harness,
        pid: u32,
        started: String,
    },
    Terminal {
        user: String,
        terminal: String,
    },
    User(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    /// Stable for the session's life, and case-folded.
    pub id: String,
    pub name: String,
}

impl Identity {
    pub fn of(caller: &Caller, worktree: &str) -> Result<Self> {
        Ok(match caller {
            Caller::Named(name) => {
                let name = text::required("session name", name, limits::NAME)?;
                Self { id: words::fold(&name), name }
            }
            Caller::HarnessSession { harness, id } => {
                let derived = Self::derived(harness.as_str(), id);
                // The harness's own id is what its users know the session by.
                match limits::NAME.check(id) {
                    Ok(()) => Self { id: words::fold(id), ..derived },
                    Err(_) => derived,
                }
            }
            Caller::HarnessProcess { harness, pid, started } => {
                Self::derived(harness.as_str(), &format!("process {pid} {started}"))
            }
            Caller::Terminal { user, terminal } => Self::derived(user, &format!("tty {terminal}")),
            Caller::User(user) => Self::derived(user, &format!("worktree {worktree}")),
        })
    }

    /// A name such as `claude-otter-3f`, the same each time for the same `seed`.
    fn derived(label: &str, seed: &str) -> Self {
        let label = text::abbreviate(label, 32);
        let digest = Sha256::digest(format!("{label}\n{seed}"));
        let animal = ANIMALS[usize::from(digest[0]) % ANIMALS.len()];
        Self {
            id: words::fold(&format!("{label}-{}", digest::hex(&digest[1..7]))),
            name: format!("{label}-{animal}-{}", digest::hex(&digest[1..2])),
        }
    }
}

const ANIMALS: [&str; 64] = [
    "auk", "bat", "bear", "bee", "bison", "boar", "carp", "cod", "colt", "crab", "crane", "crow",
    "deer", "dingo", "dove", "duck", "eel", "egret", "elk", "emu", "finch", "fox", "frog", "gecko",
    "goat", "goose", "gull", "hare", "hawk", "heron", "ibex", "ibis", "jay", "kiwi", "koala",
    "lark", "lemur", "lion", "llama", "lynx", "mink", "mole", "moose", "moth", "newt", "orca",
    "otter", "owl", "panda", "pike", "puma", "quail", "raven", "robin", "seal", "stork", "swan",
    "tapir", "tern", "tiger", "trout", "wolf", "wren", "yak",
];
