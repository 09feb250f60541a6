//! What the harnesses' tools do, by their names and arguments.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::model::agent::ToolCall;
use crate::model::identity::Harness;
use crate::model::shell;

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
const READING_TOOLS: [&str; 2] = ["read", "read_file"];
const SHELLS: [&str; 4] = ["bash", "shell", "run_shell_command", "exec_command"];
const OUR_TOOLS: [&str; 3] = ["mcp__padlog__", "mcp_padlog_", "padlog_"];
const PATH_KEYS: [&str; 5] = ["file_path", "filePath", "notebook_path", "absolute_path", "path"];
const BACKGROUND_KEYS: [&str; 2] = ["run_in_background", "is_background"];
const PATCH_KEYS: [&str; 4] = ["command", "patchText", "patch", "input"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
const SIGNS_OF_FAILURE: [&str; 9] =
    ["error", "exception", "fail", "panic", "fatal", "denied", "refused", "not found", "cannot"];

/// An object whose values stay unparsed. A tool's input and output may be huge, and we want little.
#[derive(Default)]
pub struct Fields<'j>(HashMap<String, &'j RawValue>);

impl<'j> Fields<'j> {
    pub fn of(json: &'j str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self)
    }

    pub fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).filter(|text: &String| !text.trim().is_empty())
    }

    pub fn inner(&self, key: &str) -> Self {
        self.0.get(key).and_then(|value| Self::of(value.get()).ok()).unwrap_or_default()
    }
}

/// A call that padlog adds to before it runs. A shell command is never one, because the user's
/// permission rules match its text.
#[derive(Debug)]
pub enum OwnCall {
    Tool(Map<String, Value>),
    /// The start of a sub-agent whose brief can only go into its prompt.
    Delegation(Map<String, Value>),
}

impl OwnCall {
    pub fn of(payload: &Fields<'_>) -> Option<Self> {
        let tool = payload.text("tool_name")?.to_ascii_lowercase();
        let input = || payload.get("tool_input").or(Some(Map::new()));
        match &*tool {
            _ if OUR_TOOLS.iter().any(|start| tool.starts_with(start)) => input().map(Self::Tool),
            "invoke_agent" => input().map(Self::Delegation),
            _ => None,
        }
    }

    /// The call's new input. An MCP server cannot tell who calls it, nor where the agent has gone
    /// since it was started.
    pub fn completed(&self, caller: &str, directory: Option<&str>, brief: &str) -> Option<Value> {
        let (Self::Tool(input) | Self::Delegation(input)) = self;
        let (mut input, text) = (input.clone(), |key: &str| {
            input.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty())
        });
        let added = match self {
            Self::Tool(_) => {
                let cwd = directory.map(|directory| {
                    std::path::Path::new(directory).join(text("cwd").unwrap_or_default())
                });
                let cwd = cwd
                    .map(|cwd| ("cwd", cwd.components().as_path().to_string_lossy().into_owned()));
                cwd.into_iter()
                    .chain([("session", text("session").unwrap_or(caller).to_owned())])
                    .collect()
            }
            Self::Delegation(_) => vec![("prompt", format!("{}\n\n{brief}", text("prompt")?))],
        };
        input.extend(added.into_iter().map(|(key, value)| (key.to_owned(), value.into())));
        Some(input.into())
    }
}

pub fn call(harness: Harness, payload: &Fields<'_>, has_failed: bool) -> ToolCall {
    let tool = payload.text("tool_name").map(|tool| tool.to_ascii_lowercase());
    let input = payload.inner("tool_input");
    let paths =
        |input: &Fields<'_>| PATH_KEYS.iter().filter_map(|key| input.text(key)).collect::<Vec<_>>();
    let mut call = ToolCall::default();
    match tool.as_deref() {
        None => call.edited = paths(payload),
        Some(tool) if SHELLS.contains(&tool) => {
            let directory = input.text("workdir").or(input.text("dir_path"));
            let start = directory
                .map(|directory| format!("cd {} && ", crate::model::text::shell_word(&directory)));
            call.command = command(payload).map(|command| start.unwrap_or_default() + &command);
            let line = call.command.as_deref().unwrap_or_default();
            call.invocations = shell::invocations(line);
            call.invocations.may_outlive |=
                BACKGROUND_KEYS.iter().any(|key| input.get(key) == Some(true));
            call.is_ours = !call.invocations.all.is_empty();
            call.failure = failure(harness, payload, has_failed, line).filter(|_| !call.is_ours);
        }
        _ if has_failed => {}
        Some(tool) if READING_TOOLS.contains(&tool) => call.read = paths(&input),
        Some(tool) if EDITING_TOOLS.contains(&tool) => {
            call.edited = paths(&input);
            for patch in PATCH_KEYS.iter().filter_map(|key| input.text(key)) {
                let named = patch.lines().filter_map(|line| {
                    PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header))
                });
                call.edited.extend(named.map(|path| path.trim().to_owned()));
            }
        }
        Some(tool) => call.has_moved = tool == "enterworktree",
    }
    call
}

fn command(payload: &Fields<'_>) -> Option<String> {
    let input = payload.inner("tool_input");
    input
        .text("command")
        .or(input.text("cmd"))
        .or_else(|| input.get::<Vec<String>>("command").map(shell_words::join))
}

/// The few lines that say why a command failed.
fn failure(
    harness: Harness,
    payload: &Fields<'_>,
    has_failed: bool,
    command: &str,
) -> Option<String> {
    let response = payload.inner("tool_response");
    let parts = [payload.text("error"), payload.text("tool_response"), payload.text("tool_output")];
    let more = ["llmContent", "output", "stderr"].map(|key| response.text(key));
    let output = parts.into_iter().chain(more).flatten().collect::<Vec<_>>().join("\n");
    let is_code = |line: &str| {
        ["Exit Code: ", "Exit code: ", "Exit code "]
            .iter()
            .any(|start| line.strip_prefix(start).is_some_and(|code| code != "0"))
    };
    let has_failed = has_failed
        || response.get::<i64>("exit_code").is_some_and(|code| code != 0)
        || output.lines().any(is_code);
    // Codex does not say how a command ended, so there its words must tell.
    let may_have_failed =
        has_failed || (harness == Harness::Codex && shell::effects(command).may_write);
    if !may_have_failed {
        return None;
    }
    let lines = || {
        output
            .lines()
            .map(|line| line.trim_start_matches("Output: ").trim())
            .filter(|line| !line.is_empty() && !is_code(line))
    };
    let is_telling = |line: &&str| {
        line.len() < 1_000
            && SIGNS_OF_FAILURE.iter().any(|sign| line.to_lowercase().contains(sign))
            && !line.contains(" 0 failed")
    };
    let mut telling: Vec<_> = lines().take(5_000).filter(is_telling).take(4).collect();
    if has_failed {
        telling.extend(lines().rev().take(2));
    }
    telling.dedup();
    (!telling.is_empty()).then(|| telling.join("\n"))
}
