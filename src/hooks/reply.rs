//! A hook's reply, in the shape that each harness takes.

use serde_json::{Value, json};

use super::payload::Payload;
use crate::model::agent::Event;
use crate::model::identity::Harness;

/// Under the smallest cap that a harness puts on added context: Codex's 10,000 bytes.
const MOST_BYTES: usize = 9_000;

/// The reply with no context in it. Gemini CLI takes empty output for a failure.
pub fn silence(harness: Option<Harness>) -> &'static str {
    if matches!(harness, Some(Harness::Claude | Harness::Codex)) { "" } else { "{}\n" }
}

/// `input` is what the tool is to be called with instead.
pub fn of(harness: Harness, payload: &Payload, mut text: String, input: Option<Value>) -> String {
    if text.len() > MOST_BYTES {
        let end = text.floor_char_boundary(MOST_BYTES);
        text.truncate(text[..end].rfind('\n').unwrap_or(end));
        text.push_str("\n[cut to fit; `padlog resume` has the rest]\n");
    }
    let event = &payload.name;
    let is_stop = matches!(payload.event, Event::Stop { .. });
    let reply = match (harness, input) {
        (Harness::Gemini, Some(input)) => {
            json!({ "hookSpecificOutput": { "hookEventName": event, "tool_input": input } })
        }
        (_, Some(input)) => {
            json!({ "hookSpecificOutput": { "hookEventName": event, "updatedInput": input } })
        }
        _ if text.is_empty() => return silence(Some(harness)).to_owned(),
        (Harness::Codex | Harness::Gemini | Harness::Copilot, None) if is_stop => {
            json!({ "decision": "block", "reason": text })
        }
        (Harness::Cursor, None) if is_stop => json!({ "followup_message": text }),
        (Harness::Cursor, None) => json!({ "additional_context": text }),
        (Harness::Copilot, None) => json!({ "additionalContext": text }),
        _ => json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } }),
    };
    format!("{reply}\n")
}
