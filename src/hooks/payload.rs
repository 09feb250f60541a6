//! The five harnesses' hook payloads, as one kind of event.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::identity::Harness;

const EDITING_TOOLS: [&str; 10] = [
    "edit",
    "write",
    "multiedit",
    "notebookedit",
    "apply_patch",
    "patch",
    "write_file",
    "replace",
    "delete",
    "strreplace",
];
const PATH_KEYS: [&str; 4] = ["file_path", "filePath", "notebook_path", "path"];
const PATCH_KEYS: [&str; 4] = ["command", "patchText", "patch", "input"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Debug)]
pub struct Payload {
    /// The event's name as the harness spells it.
    pub name: String,
    pub event: Event,
    pub session: String,
    /// A Codex sub-agent is a session of its own inside its parent's process.
    pub is_subagent: bool,
    pub directory: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Start {
        cleared: bool,
    },
    /// A prompt or a tool call. `can_reply` is whether context from this event reaches the model.
    Step {
        edited: Vec<String>,
        can_reply: bool,
    },
    Compacting {
        manual: bool,
    },
    End,
}

impl Payload {
    /// Returns `None` for an event that is not ours to handle.
    pub fn parse(harness: Harness, input: &str) -> Result<Option<Self>> {
        let bad = |cause: String| {
            Error::usage(
                "bad_payload",
                cause,
                "this command is for a harness to run; `padlog init --hooks` sets that up",
            )
        };
        let payload: Value = serde_json::from_str(input)
            .map_err(|error| bad(format!("the hook's input is not JSON: {error}")))?;
        let text = |key: &str| payload[key].as_str().filter(|text| !text.trim().is_empty());
        // Cursor runs Claude Code's hooks as well as its own.
        if harness == Harness::Claude && text("cursor_version").is_some() {
            return Ok(None);
        }
        let name = text("hook_event_name").unwrap_or_default();
        let step = |can_reply| Event::Step { edited: edited_paths(&payload), can_reply };
        let event = match name.to_ascii_lowercase().as_str() {
            "sessionstart" => Event::Start { cleared: text("source") == Some("clear") },
            "precompact" | "precompress" => {
                Event::Compacting { manual: text("trigger") == Some("manual") }
            }
            "sessionend" => Event::End,
            "pretooluse" => step(harness != Harness::Cursor),
            "posttooluse" | "aftertool" | "beforeagent" => step(true),
            "beforetool" | "afterfileedit" => step(false),
            _ => return Ok(None),
        };
        let subagent = text("agent_id").filter(|_| harness == Harness::Codex);
        let session = subagent.or_else(|| text("conversation_id")).or_else(|| text("session_id"));
        Ok(Some(Self {
            name: name.to_owned(),
            event,
            session: session
                .ok_or_else(|| bad("the hook's input names no session".into()))?
                .to_owned(),
            is_subagent: subagent.is_some(),
            directory: text("cwd")
                .or_else(|| payload["workspace_roots"][0].as_str())
                .map(str::to_owned),
        }))
    }
}

fn edited_paths(payload: &Value) -> Vec<String> {
    let input = match payload["tool_name"].as_str() {
        Some(tool) if EDITING_TOOLS.contains(&tool.to_ascii_lowercase().as_str()) => {
            &payload["tool_input"]
        }
        Some(_) => return Vec::new(),
        None => payload,
    };
    let strings = |keys: [&str; 4]| {
        keys.into_iter().filter_map(|key| input[key].as_str()).collect::<Vec<_>>()
    };
    let patch_lines = strings(PATCH_KEYS).into_iter().flat_map(str::lines);
    let patched = patch_lines
        .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)))
        .map(str::trim);
    strings(PATH_KEYS).into_iter().chain(patched).map(str::to_owned).collect()
}
