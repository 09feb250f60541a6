//! What the harnesses' tools do, by their names and arguments.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::model::agent::ToolCall;
use crate::model::identity::Harness;
use crate::model::shell;
use crate::model::story::{Planning, Step};
use crate::model::verdict::{Exit, Output};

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
const OUR_TOOLS: [&str; 4] = ["mcp__padlog__", "mcp_padlog_", "padlog_", "padlog-"];
const PATH_KEYS: [&str; 5] = ["file_path", "filePath", "notebook_path", "absolute_path", "path"];
const BACKGROUND_KEYS: [&str; 2] = ["run_in_background", "is_background"];
const PATCH_KEYS: [&str; 4] = ["command", "patchText", "patch", "input"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
/// Gemini CLI says these of a command that has not run to its end.
const UNFINISHED: [&str; 4] =
    ["moved to background", "automatically cancelled", "cancelled by user", "\nSignal: "];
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
            _ if is_ours(&tool) => input().map(Self::Tool),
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

/// A plugin's server has the plugin's name before its own.
fn is_ours(tool: &str) -> bool {
    OUR_TOOLS.iter().any(|start| tool.starts_with(start))
        || (tool.starts_with("mcp__plugin_") && tool.contains("_padlog__"))
}

/// The step of planning that a `tool` has made.
fn planning(tool: &str, payload: &Fields<'_>) -> Option<Planning> {
    let input = payload.inner("tool_input");
    let response = payload.inner("tool_response");
    let step = |item: &Map<String, Value>| {
        let text =
            ["content", "step", "description"].iter().find_map(|key| item.get(*key)?.as_str())?;
        let status = item.get("status").and_then(Value::as_str);
        (status != Some("cancelled")).then(|| Step {
            id: None,
            text: text.to_owned(),
            done: status == Some("completed"),
        })
    };
    Some(match tool {
        "exitplanmode" => Planning::Approved(response.text("plan").or(input.text("plan"))?),
        "todowrite" | "write_todos" | "update_plan" => {
            let items: Vec<_> = input.get("todos").or(input.get("plan"))?;
            Planning::List(items.iter().filter_map(step).collect())
        }
        "taskcreate" => Planning::Add(Step {
            id: response.inner("task").text("id"),
            text: input.text("subject")?,
            done: false,
        }),
        "taskupdate" => match (input.text("taskId")?, &*input.text("status")?) {
            (id, "deleted") => Planning::Remove { id },
            (id, status) => Planning::Mark { id, done: status == "completed" },
        },
        _ => return None,
    })
}

/// `has_run` is false before the tool has.
pub fn call(harness: Harness, payload: &Fields<'_>, has_run: bool, has_failed: bool) -> ToolCall {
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
            if has_run {
                let mut output = output(harness, payload, has_failed);
                call.failure = failure(&output, has_failed, line).filter(|_| !call.is_ours);
                if BACKGROUND_KEYS.iter().any(|key| input.get(key) == Some(true)) {
                    output.exit = Exit::Unfinished;
                }
                call.output = Some(output);
            }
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
        Some(tool) => {
            call.has_moved = tool == "enterworktree";
            call.planning = planning(tool, payload).filter(|_| has_run);
        }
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

/// What a command has printed and how it has ended, which each harness says in its own way.
fn output(harness: Harness, payload: &Fields<'_>, has_failed: bool) -> Output {
    let encoded = payload.text("tool_output").unwrap_or_default();
    let response = Fields::of(&encoded).unwrap_or_else(|_| payload.inner("tool_response"));
    let plain = response.0.is_empty().then(|| payload.text("tool_output")).flatten();
    let copilot = payload.inner("tool_result").text("text_result_for_llm");
    let parts = [
        payload.text("error"),
        payload.text("error_message"),
        payload.text("tool_response"),
        plain,
        copilot,
    ];
    // A runner's progress is on stderr, and its summary must come last.
    let more = ["llmContent", "stderr", "stdout", "output"].map(|key| response.text(key));
    let text = parts.into_iter().chain(more).flatten().collect::<Vec<_>>().join("\n");
    let text = text.strip_prefix("Output: ").unwrap_or(&text).replace("\nOutput: ", "\n");

    let has = |key: &str| {
        response
            .get::<Value>(key)
            .is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
    };
    let given = response.get("exit_code").or(response.get("exitCode"));
    let written = text.lines().find_map(code_in);
    let exit = match harness {
        Harness::Claude
            if ["interrupted", "backgroundTaskId", "timedOutAfterMs"].into_iter().any(has) =>
        {
            Exit::Unfinished
        }
        Harness::Claude if has_failed => written.map_or(Exit::Unfinished, Exit::Code),
        Harness::Claude if response.0.contains_key("stdout") => Exit::Code(0),
        Harness::Gemini if UNFINISHED.iter().any(|sign| text.contains(sign)) => Exit::Unfinished,
        Harness::Gemini if has("llmContent") && written.is_none() && !has("error") => Exit::Code(0),
        Harness::Copilot => {
            let code = text
                .rsplit_once("completed with exit code ")
                .and_then(|(_, end)| end.trim_end().strip_suffix('>')?.parse().ok());
            code.map_or(Exit::Unfinished, Exit::Code)
        }
        Harness::OpenCode if response.0.contains_key("exit_code") => {
            given.map_or(Exit::Unfinished, Exit::Code)
        }
        Harness::Codex if text.contains("Process running with session ID") => Exit::Unfinished,
        // A 0 in the text may be any program's.
        _ => given
            .or(written.filter(|code| *code != 0))
            .map_or(if has_failed { Exit::Unfinished } else { Exit::Unreported }, Exit::Code),
    };
    Output { text, exit }
}

fn code_in(line: &str) -> Option<i64> {
    ["Exit Code: ", "Exit code: ", "Exit code "]
        .iter()
        .find_map(|start| line.strip_prefix(start)?.trim().parse().ok())
}

/// The few lines that say why a command failed.
fn failure(
    Output { text: output, exit }: &Output,
    has_failed: bool,
    command: &str,
) -> Option<String> {
    let is_code = |line: &str| code_in(line).is_some() || line.starts_with("<shellId: ");
    let has_failed = has_failed || matches!(exit, Exit::Code(code) if *code != 0);
    // Where the exit code is not given, or is a later program's, the words must tell.
    let may_have_failed = || {
        let effects = shell::effects(command);
        if *exit == Exit::Unreported { effects.may_write } else { effects.may_hide_failure }
    };
    if !has_failed && (output.is_empty() || !may_have_failed()) {
        return None;
    }
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty() && !is_code(line));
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
