//! How each client is woken. Claude Code and our OpenCode plugin watch the session's bell, and Codex
//! has a command for it.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::json;

use super::payload::Payload;
use super::place::{context, is_borrowed, main_session, project_besides};
use crate::advisor::WAKE_UP;
use crate::api::Api;
use crate::error::Result;
use crate::host;
use crate::model::identity::Harness;

/// What a hook with `--wake` does.
pub enum Waking {
    Nothing,
    Reply(String),
    /// Claude Code starts a turn with this text, if it comes on stderr with exit code 2.
    Wake(&'static str),
}

pub fn respond_to_waking(harness: Harness, input: &str, session: Option<&str>) -> Result<Waking> {
    let payload = Payload::parse(harness, input)?;
    // Copilot CLI runs Claude Code's hooks too, and cannot be woken.
    let Some(payload) =
        payload.filter(|payload| payload.subagent.is_none() && !is_borrowed(harness, input))
    else {
        return Ok(Waking::Nothing);
    };
    let main = main_session(harness, &payload, session);
    let here = Api::open(&context(&payload, &main)?);
    let api = project_besides(here.as_ref().ok(), &main).map_or(here, Ok)?;
    let event = &*payload.name;
    Ok(match (harness, event) {
        // A change of directory ends the watch, unless its hook asks for that again.
        (Harness::Claude, "SessionStart" | "CwdChanged") => {
            let output = json!({ "hookEventName": event, "watchPaths": [api.bell_path()?.to_string_lossy()] });
            Waking::Reply(json!({ "hookSpecificOutput": output }).to_string())
        }
        (Harness::Claude, "FileChanged") if api.answer_bell() => Waking::Wake(WAKE_UP),
        (Harness::Claude | Harness::Codex | Harness::OpenCode, "Stop") => {
            let bell = api.bell_path()?;
            if let Some(client) = host::agent_process() {
                api.call_listener(&[
                    "listen",
                    harness.as_str(),
                    &client.pid.to_string(),
                    "--",
                    &payload.session,
                ]);
            }
            let output = json!({ "bell": bell.to_string_lossy(), "text": WAKE_UP });
            match harness {
                Harness::OpenCode => {
                    Waking::Reply(json!({ "hookSpecificOutput": output }).to_string())
                }
                _ => Waking::Nothing,
            }
        }
        _ => Waking::Nothing,
    })
}

/// Runs until the process `client` ends. `session` is the client's own id for the caller.
pub fn listen(api: &Api, harness: Harness, client: u32, session: &str) -> Result<()> {
    let queue = || {
        // An editor's extension has a Codex of its own, which is on no PATH.
        let own = host::program_of(client).filter(|program| program.ends_with("codex"));
        let mut codex = Command::new(own.unwrap_or(PathBuf::from("codex")));
        codex.arg("queue").arg(format!("--thread={session}")).args(["--message", WAKE_UP]);
        codex.stdin(Stdio::null()).status().is_ok_and(|status| status.success())
    };
    api.listen(|| host::is_running(client), || harness != Harness::Codex || queue())
}
