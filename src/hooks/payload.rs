//! The five harnesses' hook payloads, as one kind of event.

use super::tools::{self, Fields, OwnCall};
use crate::error::{Code, Error, Result};
use crate::model::agent::{Compaction, Event, ToolCall};
use crate::model::identity::Harness;

/// Gemini CLI starts the summary of a compressed conversation so.
const SUMMARY: &[u8] = b"<state_snapshot>";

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
        let says = |key, word| payload.text(key).is_some_and(|text| text == word);
        let lower = name.to_ascii_lowercase();
        let can_change_input = matches!(&*lower, "pretooluse" | "beforetool")
            && !matches!(harness, Harness::Codex | Harness::Cursor);
        let own_call = can_change_input.then(|| OwnCall::of(&payload)).flatten();
        let call = |can_reply| {
            let call = tools::call(harness, &payload, lower.ends_with("failure"));
            let is_ours = own_call.is_some() || (can_change_input && call.is_ours);
            ToolCall { can_reply, is_ours, ..call }
        };
        let is_delegation = says("tool_name", "invoke_agent");
        let event = match &*lower {
            "sessionstart" => Event::Start { cleared: says("source", "clear") },
            "userpromptsubmit" | "beforeagent" => {
                // Gemini CLI puts the start's brief in front of the first prompt.
                let prompt = payload.text("prompt").unwrap_or_default();
                Event::Prompt(
                    prompt.rsplit("</hook_context>").next().unwrap_or_default().to_owned(),
                )
            }
            "beforetool" if is_delegation => Event::SubagentStart,
            "aftertool" if is_delegation => Event::SubagentStop,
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
                has_continued: payload.get("stop_hook_active") == Some(true)
                    || payload.get::<u32>("loop_count").is_some_and(|count| count > 0),
            },
            "subagentstart" => Event::SubagentStart,
            "subagentstop" => Event::SubagentStop,
            "precompact" | "precompress" => match harness {
                // Gemini CLI fires this before each request, whether or not it then compresses.
                Harness::Gemini if !says("trigger", "manual") => {
                    Event::Compacting(Compaction::Possible)
                }
                Harness::Gemini | Harness::Cursor => Event::Compacting(Compaction::Certain),
                _ if payload.text("agent_id").is_some() => Event::Compacting(Compaction::Certain),
                // The others start the session again afterwards, and are briefed then.
                _ => Event::Alive,
            },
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
        if subagent.is_none() && matches!(event, Event::SubagentStart | Event::SubagentStop) {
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
