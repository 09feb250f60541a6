//! Session hooks. A hook only ever adds context: it never approves, blocks or fails.

mod payload;

use std::time::Duration;

use serde_json::json;

use self::payload::Payload;
use crate::api::agent::Agent;
use crate::api::{Api, Context};
use crate::error::{Result, Voice};
use crate::host;
use crate::model::identity::{Harness, HarnessSession};
use crate::render::{self, Page};

/// The agent is waiting, and a session's end has a second in all.
const PATIENCE: Duration = Duration::from_millis(250);

/// The reply with no context in it. Gemini CLI takes empty output for a failure.
pub fn silence(harness: Option<Harness>) -> &'static str {
    if matches!(harness, Some(Harness::Claude | Harness::Codex)) { "" } else { "{}\n" }
}

/// Handles the harness's JSON, and returns what to print.
pub fn respond(harness: Harness, input: &str, session: Option<&str>) -> Result<String> {
    let Some(payload) = Payload::parse(harness, input)? else {
        log::debug!("the hook says nothing: this is no event that it acts on");
        return Ok(silence(Some(harness)).to_owned());
    };
    let text = handle(harness, &payload, session)?;
    Ok(match harness {
        _ if text.is_empty() => silence(Some(harness)).to_owned(),
        Harness::Cursor => format!("{}\n", json!({ "additional_context": text })),
        _ => format!(
            "{}\n",
            json!({ "hookSpecificOutput": { "hookEventName": payload.name, "additionalContext": text } })
        ),
    })
}

fn handle(harness: Harness, payload: &Payload, explicit: Option<&str>) -> Result<String> {
    let session = HarnessSession { harness, id: payload.session.clone() };
    let api = Api::open(&context(payload, &session, explicit)?)?;
    let process = host::agent_process().filter(|_| !payload.is_subagent);
    let news = api.handle(&Agent { session, process }, &payload.event)?;
    let text = render::text(&news, Page::new(Voice::Shell, api.now()));
    if text.is_empty() {
        log::debug!("the hook says nothing: {} brings no brief and no new conflict", payload.name);
    }
    Ok(text)
}

fn context(payload: &Payload, session: &HarnessSession, explicit: Option<&str>) -> Result<Context> {
    let caller = host::named_caller(explicit).unwrap_or_else(|| session.clone().into());
    let mut context = host::context_of(caller)?;
    if let Some(directory) = &payload.directory {
        let directory = context.directory.join(directory);
        context.directory = directory.canonicalize().unwrap_or(directory);
    }
    context.store.patience = Some(PATIENCE);
    Ok(context)
}
