//! The order in which signs of the caller count. It never fails and never guesses.

use super::processes::{self, Process};
use super::variable;
use crate::model::identity::{Caller, Harness};

const SESSION_VARIABLES: [(&str, Harness); 8] = [
    ("CLAUDE_CODE_SESSION_ID", Harness::Claude),
    ("OPENCODE_SESSION_ID", Harness::OpenCode),
    ("OPENCODE_RUN_ID", Harness::OpenCode),
    ("CODEX_THREAD_ID", Harness::Codex),
    ("CODEX_SESSION_ID", Harness::Codex),
    ("CURSOR_CONVERSATION_ID", Harness::Cursor),
    ("GEMINI_SESSION_ID", Harness::Gemini),
    ("COPILOT_AGENT_SESSION_ID", Harness::Copilot),
];

pub fn identify(explicit: Option<&str>) -> Caller {
    named_caller(explicit).or_else(harness_session).unwrap_or_else(from_processes)
}

pub fn named_caller(explicit: Option<&str>) -> Option<Caller> {
    explicit
        .map(str::to_owned)
        .or_else(|| variable("PADLOG_SESSION"))
        .or_else(|| variable("WEAVER_SESSION"))
        .map(Caller::Named)
}

/// Whether an agent that may give its shell no session id has marked the environment.
pub fn is_under_nameless_agent() -> bool {
    ["GEMINI_CLI", "CURSOR_AGENT", "OPENCODE"].iter().any(|name| variable(name).is_some())
}

pub fn harness_session() -> Option<Caller> {
    let mut set: Vec<_> = SESSION_VARIABLES
        .iter()
        .filter_map(|(name, harness)| Some((*harness, variable(name)?)))
        .collect();
    // A harness started by another inherits the outer one's variable. The nearer one is calling.
    let is_nested = set.first().is_some_and(|(first, _)| {
        set.iter().any(|(harness, _)| harness != first) || is_under_nameless_agent()
    });
    if is_nested && let Some(nearest) = processes::ancestors().find_map(|process| process.harness())
    {
        set.retain(|(harness, _)| *harness == nearest);
    }
    set.into_iter().next().map(|(harness, id)| Caller::HarnessSession { harness, id })
}

fn from_processes() -> Caller {
    let mut terminal = None;
    for process in processes::ancestors() {
        if let Some(harness) = process.harness() {
            let Process { pid, started, .. } = process;
            return Caller::HarnessProcess { harness, pid, started };
        }
        terminal = terminal.or(process.terminal);
    }
    let user = variable("USER")
        .or_else(|| variable("LOGNAME"))
        .unwrap_or_else(|| format!("user{}", rustix::process::getuid().as_raw()));
    match terminal {
        Some(terminal) => Caller::Terminal { user, terminal },
        None => Caller::User(user),
    }
}
