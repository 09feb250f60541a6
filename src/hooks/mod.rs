//! Session hooks. A hook only ever adds context: it never approves, blocks or fails.

mod payload;

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use self::payload::{Event, Payload};
use crate::api::session::Ending;
use crate::api::{Api, Context};
use crate::error::Result;
use crate::host;
use crate::model::identity::{Caller, Harness, HarnessSession};
use crate::render::{Page, Render};

/// The agent is waiting, and a session's end has a second in all.
const PATIENCE: Duration = Duration::from_millis(250);

/// The reply with no context in it. Gemini CLI takes empty output for a failure.
pub fn silence(harness: Option<Harness>) -> &'static str {
    if matches!(harness, Some(Harness::Claude | Harness::Codex)) { "" } else { "{}\n" }
}

/// Handles the harness's JSON, and returns what to print.
pub fn respond(harness: Harness, input: &str, session: Option<&str>) -> Result<String> {
    let Some(payload) = Payload::parse(harness, input)? else {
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
    let context = context(payload, &session, explicit)?;
    let api = Api::open(&context)?;
    let process = host::agent_process().filter(|_| !payload.is_subagent);
    let known = process.as_ref().and_then(|process| api.session_of_process(process));
    let mut page = Page::new(false, api.now());
    // A write that fails must not cost the agent its brief, so only reads end a hook early.
    match &payload.event {
        Event::Start { cleared } => {
            let predecessor = known.filter(|known| *cleared && *known != session);
            if let Some(old) = &predecessor {
                let old = Context {
                    caller: Caller::HarnessSession { harness, id: old.id.clone() },
                    ..context.clone()
                };
                let _ = Api::open(&old).and_then(|api| api.finish(Ending::Interrupted));
            }
            let _ = api.start_session(process.as_deref(), &session);
            Api::open(&context)?
                .briefing(predecessor.as_ref().map(|old| &*old.id))?
                .render(&mut page);
            api.call_janitor();
        }
        // Gemini CLI fires this before each turn, whether or not it then compresses.
        Event::Compacting { manual: false }
            if harness == Harness::Gemini && api.was_just_rebriefed() =>
        {
            api.heartbeat()
        }
        Event::Compacting { .. } if matches!(harness, Harness::Gemini | Harness::Cursor) => {
            api.set_needs_brief(true)?
        }
        Event::Compacting { .. } => api.heartbeat(),
        Event::Step { edited, can_reply } => {
            // In these, one process serves many sessions, and the last to act is the best guess.
            let is_shared = matches!(harness, Harness::Cursor | Harness::OpenCode);
            if let Some(process) =
                process.filter(|_| known.is_none_or(|known| is_shared && known != session))
            {
                let _ = api.move_process(&process, &session);
            }
            if edited.is_empty() {
                api.heartbeat()
            } else {
                let there = other_worktree(&api, &context, edited);
                there.as_ref().unwrap_or(&api).note_edits(edited, *can_reply)?.render(&mut page)
            }
            if *can_reply && api.needs_brief() {
                let _ = api.set_needs_brief(false);
                api.briefing(None)?.render(&mut page);
            }
        }
        Event::End => drop(api.finish(Ending::Interrupted)?),
    }
    Ok(page.into_string())
}

/// The same store as seen from the worktree that the edit is in, if that is another.
fn other_worktree(api: &Api, context: &Context, edited: &[String]) -> Option<Api> {
    let file = Some(Path::new(edited.first()?)).filter(|file| file.is_absolute())?;
    let root = file
        .ancestors()
        .skip(1)
        .find(|directory| directory.join(".git").exists())
        .filter(|root| *root != api.root())?;
    Api::open(&Context { directory: root.to_owned(), ..context.clone() })
        .ok()
        .filter(|there| there.local_dir() == api.local_dir())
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
