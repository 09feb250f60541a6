//! Whom a hook acts for, and in which repository.

use super::tools::Fields;
use std::time::Duration;

use super::payload::Payload;
use crate::api::Api;
use crate::error::Result;
use crate::host;
use crate::model::identity::{Caller, Harness, HarnessSession};
use crate::workspace::Context;

/// The agent is waiting, and a session's end has a second in all.
const PATIENCE: Duration = Duration::from_millis(250);
const PROJECT_VARIABLES: [&str; 3] =
    ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"];

/// The session that `payload` is about, or whose sub-agent it is about. `given` is a name from a flag.
pub fn main_session(harness: Harness, payload: &Payload, given: Option<&str>) -> HarnessSession {
    let name =
        if let Some(Caller::Named(name)) = host::named_caller(given) { Some(name) } else { None };
    HarnessSession { harness, id: payload.session.clone(), name }
}

pub fn context(payload: &Payload, session: &HarnessSession) -> Result<Context> {
    let mut context = host::context_of(session.clone().into())?;
    if let Some(directory) = &payload.directory {
        let directory = context.directory.join(directory);
        context.directory = directory.canonicalize().unwrap_or(directory);
    }
    context.store.patience = Some(PATIENCE);
    Ok(context)
}

/// The repository that the client was started in, unless that is `current`.
pub fn project_besides(current: Option<&Api>, session: &HarnessSession) -> Option<Api> {
    let mut context = host::context_of(session.clone().into()).ok()?;
    if let Some(project) = PROJECT_VARIABLES.into_iter().find_map(host::variable) {
        context.directory = project.into();
    }
    // Nearly always the shell is in the project, and opening that again would be wasted.
    if current.is_some_and(|current| current.root() == context.directory) {
        return None;
    }
    context.store.patience = Some(PATIENCE);
    let project = Api::open(&context).ok()?;
    current.is_none_or(|current| current.local_dir() != project.local_dir()).then_some(project)
}

/// Copilot CLI runs Claude Code's hooks too. They serve it, unless it has its own.
pub fn is_borrowed(harness: Harness, input: &str) -> bool {
    harness == Harness::Claude
        && host::variable("COPILOT_CLI").is_some()
        && Fields::of(input).is_ok_and(|fields| fields.text("timestamp").is_some())
}
