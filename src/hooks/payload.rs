//! The harnesses' hook payloads, as one kind of event.

use super::tools::{self, Fields, OwnCall};
use crate::error::{Code, Error, Result};
use crate::model::agent::{Compaction, Event, ToolCall};
use crate::model::identity::Harness;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::time::Duration;

/// Gemini CLI starts the summary of a compressed conversation so.
const SUMMARY: &[u8] = b"<state_snapshot>";

const PERMISSIONS: [&str; 3] = ["permission_prompt", "elicitation_dialog", "ToolPermission"];
/// A client sends these as prompts of its own. The last is our reply to its `Stop`.
const NOTICES: [&str; 5] = [
    "[Request interrupted",
    "This session is being continued",
    "Stop hook feedback",
    "Caveat: The messages below",
    "padlog: ",
];
/// So much of the end of a transcript is read for the last message.
const TAIL: u64 = 1_000_000;

#[derive(Debug)]
pub struct Payload {
    /// The event's name as the harness spells it.
    pub name: String,
    pub event: Event,
    pub session: String,
    /// The id of the sub-agent of that session which this is about.
    pub subagent: Option<String>,
    pub directory: Option<String>,
    pub own_call: Option<OwnCall>,
    transcript: Option<String>,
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
        // Cursor runs Claude Code's hooks as well as its own.
        if harness == Harness::Claude && payload.text("cursor_version").is_some() {
            return Ok(None);
        }
        let name = payload.text("hook_event_name").unwrap_or_default();
        let says = |key, word: &str| payload.text(key).is_some_and(|text| text == word);
        let lower = name.to_ascii_lowercase();
        let can_change_input = matches!(&*lower, "pretooluse" | "beforetool")
            && !matches!(harness, Harness::Codex | Harness::Cursor | Harness::Copilot);
        let own_call = can_change_input.then(|| OwnCall::of(&payload)).flatten();
        let call = |can_reply| {
            let call = tools::call(
                harness,
                &payload,
                !lower.starts_with("pre") && !lower.starts_with("before"),
                lower.ends_with("failure"),
            );
            let is_ours = own_call.is_some() || (can_change_input && call.is_ours);
            ToolCall { can_reply, is_ours, ..call }
        };
        let is_delegation = says("tool_name", "invoke_agent");
        let last_words = || match harness {
            Harness::Copilot => last_message_in(&payload.text("transcript_path")?),
            _ => payload
                .text("last_assistant_message")
                .or(payload.text("prompt_response"))
                .filter(|words| words != "[no response text]"),
        };
        let event = match &*lower {
            "sessionstart" => Event::Start { cleared: says("source", "clear") },
            "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" => Event::Prompt {
                text: payload.text("prompt").as_deref().and_then(typed).map(str::to_owned),
                can_reply: harness != Harness::Cursor,
            },
            "afteragentresponse" => payload.text("text").map_or(Event::Alive, Event::Message),
            "postcompact" => payload.text("compact_summary").map_or(Event::Alive, Event::Summary),
            "notification" if PERMISSIONS.iter().any(|kind| says("notification_type", kind)) => {
                Event::Permission(payload.text("message").unwrap_or("It needs a permission".into()))
            }
            // A turn that the person has interrupted ends with no `Stop`.
            "notification" if says("notification_type", "idle_prompt") => {
                Event::Stop { has_continued: true, last_words: None }
            }
            "permissionrequest" => Event::Permission(format!(
                "It needs a permission to use {}",
                payload.text("tool_name").unwrap_or("a tool".into())
            )),
            "beforetool" if is_delegation => Event::SubagentStart,
            "aftertool" if is_delegation => Event::SubagentStop { last_words: None },
            "pretooluse" => {
                let before = call(false);
                Event::Before(ToolCall {
                    can_reply: harness != Harness::Cursor && !before.edited.is_empty(),
                    ..before
                })
            }
            "beforetool" => Event::Before(call(false)),
            "posttooluse" | "posttoolusefailure" | "aftertool" => Event::After(call(true)),
            "afterfileedit" => Event::After(call(false)),
            "stop" | "afteragent" => Event::Stop {
                last_words: last_words(),
                has_continued: payload.get("stop_hook_active") == Some(true)
                    || payload.get::<u32>("loop_count").is_some_and(|count| count > 0),
            },
            "subagentstart" => Event::SubagentStart,
            "subagentstop" => Event::SubagentStop { last_words: last_words() },
            "precompact" | "precompress" => match harness {
                // Gemini CLI fires this before each request, whether or not it then compresses.
                Harness::Gemini if !says("trigger", "manual") => {
                    Event::Compacting(Compaction::Possible)
                }
                Harness::Gemini | Harness::Cursor | Harness::Copilot => {
                    Event::Compacting(Compaction::Certain)
                }
                _ if payload.text("agent_id").is_some() => Event::Compacting(Compaction::Certain),
                // The others start the session again afterwards, and are briefed then.
                _ => Event::Alive,
            },
            "filechanged" | "cwdchanged" => Event::Alive,
            "sessionend" => Event::End,
            _ => return Ok(None),
        };
        let session = payload.text("conversation_id").or_else(|| payload.text("session_id"));
        let session = session.ok_or_else(|| bad("the hook's input names no session".into()))?;
        // Its start and its end have nothing in common but the prompt, to which the brief is added.
        let by_prompt = || {
            let prompt = payload.inner("tool_input").text("prompt").unwrap_or_default();
            let own = prompt.split("\n\npadlog holds this").next().unwrap_or_default();
            format!("{session}-{:08x}", crc32fast::hash(own.as_bytes()))
        };
        let subagent = if is_delegation { Some(by_prompt()) } else { payload.text("agent_id") };
        if subagent.is_none() && matches!(event, Event::SubagentStart | Event::SubagentStop { .. })
        {
            return Ok(None);
        }
        let first_root = || payload.get::<Vec<String>>("workspace_roots")?.into_iter().next();
        Ok(Some(Self {
            directory: payload.text("cwd").or_else(first_root),
            transcript: payload.text("transcript_path").filter(|_| harness == Harness::Gemini),
            session,
            subagent,
            own_call,
            name,
            event,
        }))
    }

    /// A checksum of the last summary in the transcript, or 0 if there is none.
    pub fn summary(&self) -> Option<u32> {
        let transcript = std::fs::read(self.transcript.as_ref()?).unwrap_or_default();
        let Some(start) = memchr::memmem::rfind(&transcript, SUMMARY) else { return Some(0) };
        let length =
            memchr::memmem::find(&transcript[start..], b"</state_snapshot>").unwrap_or_default();
        Some(crc32fast::hash(&transcript[start..start + length]) | 1)
    }
}

/// What a person wrote of `prompt`. Clients put their notices and added context in elements before that.
fn typed(prompt: &str) -> Option<&str> {
    let mut rest = prompt.rsplit("</hook_context>").next()?.trim();
    while let Some(name) = rest
        .strip_prefix('<')
        .and_then(|tag| tag.split(['>', ' ']).next())
        .filter(|name| name.contains(['-', '_']))
    {
        let (_, after) =
            rest.split_once(&format!("</{name}>")).filter(|_| !name.ends_with("notification"))?;
        rest = after.trim();
    }
    (!rest.is_empty() && !NOTICES.iter().any(|notice| rest.starts_with(notice))).then_some(rest)
}

/// Copilot CLI gives its last message only in its log of events, which it writes a moment late.
fn last_message_in(transcript: &str) -> Option<String> {
    for _ in 0..10 {
        let tail = tail_of(transcript).ok()?;
        let events = || tail.lines().rev().filter_map(|line| Fields::of(line).ok());
        let is = |event: &Fields<'_>, kind: &str| event.text("type").as_deref() == Some(kind);
        let is_stop = |event: &Fields<'_>| {
            event.inner("data").text("hookType").as_deref() == Some("agentStop")
        };
        let newest = events().find(|event| is_stop(event) || is(event, "assistant.message"));
        if newest.is_some_and(|event| is(&event, "hook.start")) {
            return events()
                .find(|event| is(event, "assistant.message"))?
                .inner("data")
                .text("content");
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    None
}

fn tail_of(path: &str) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
    let mut tail = Vec::new();
    file.take(TAIL).read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).into_owned())
}
