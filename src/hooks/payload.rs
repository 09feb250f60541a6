//! The five harnesses' hook payloads, as one kind of event.

use std::collections::HashMap;

use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};
use crate::model::identity::Harness;
use crate::model::session::Event;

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

impl Payload {
    /// Returns `None` for an event that is not ours to handle.
    pub fn parse(harness: Harness, input: &str) -> Result<Option<Self>> {
        let bad = |cause: String| {
            Error::new(
                Code::BadPayload,
                cause,
                "this command is for a harness to run; `padlog init --hooks` sets that up",
            )
        };
        let payload = Fields::of(input)
            .map_err(|error| bad(format!("the hook's input is not a JSON object: {error}")))?;
        let text = |key: &str| payload.text(key).filter(|text| !text.trim().is_empty());
        // Cursor runs Claude Code's hooks as well as its own.
        if harness == Harness::Claude && text("cursor_version").is_some() {
            return Ok(None);
        }
        let name = text("hook_event_name").unwrap_or_default();
        let says = |key, word| text(key).is_some_and(|text| text == word);
        let step = |can_reply| Event::Step { edited: edited_paths(&payload), can_reply };
        let event = match name.to_ascii_lowercase().as_str() {
            "sessionstart" => Event::Start { cleared: says("source", "clear") },
            "precompact" | "precompress" => Event::Compacting { manual: says("trigger", "manual") },
            "sessionend" => Event::End,
            "pretooluse" => step(harness != Harness::Cursor),
            "posttooluse" | "aftertool" | "beforeagent" => step(true),
            "beforetool" | "afterfileedit" => step(false),
            _ => return Ok(None),
        };
        let subagent = text("agent_id").filter(|_| harness == Harness::Codex);
        let is_subagent = subagent.is_some();
        let session = subagent.or_else(|| text("conversation_id")).or_else(|| text("session_id"));
        let first_root = || {
            let roots = payload.0.get("workspace_roots")?.get().trim_start().strip_prefix('[')?;
            serde_json::Deserializer::from_str(roots).into_iter().next()?.ok()
        };
        Ok(Some(Self {
            session: session.ok_or_else(|| bad("the hook's input names no session".into()))?,
            directory: text("cwd").or_else(first_root),
            name,
            event,
            is_subagent,
        }))
    }
}

/// An object whose values stay unparsed. A tool's input and output may be huge, and we want little.
#[derive(Default)]
struct Fields<'j>(HashMap<String, &'j RawValue>);

impl<'j> Fields<'j> {
    fn of(json: &'j str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }
}

fn edited_paths(payload: &Fields<'_>) -> Vec<String> {
    let input = match payload.text("tool_name") {
        Some(tool) if EDITING_TOOLS.contains(&tool.to_ascii_lowercase().as_str()) => &payload
            .0
            .get("tool_input")
            .and_then(|input| Fields::of(input.get()).ok())
            .unwrap_or_default(),
        Some(_) => return Vec::new(),
        None => payload,
    };
    let strings =
        |keys: [&str; 4]| keys.into_iter().filter_map(|key| input.text(key)).collect::<Vec<_>>();
    let patches = strings(PATCH_KEYS);
    let patched = patches
        .iter()
        .flat_map(|patch| patch.lines())
        .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)))
        .map(|path| path.trim().to_owned());
    strings(PATH_KEYS).into_iter().chain(patched).collect()
}
