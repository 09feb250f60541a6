//! An operation's answer as a tool's result.

use jiff::Timestamp;
use rmcp::model::{CallToolResult, ContentBlock};

use crate::error::Voice;
use crate::operations::Answer;
use crate::render::{self, Page, Render};

/// Clients take 25,000 tokens, and no token is shorter than a byte.
const MOST_BYTES: usize = 25_000;
const MOST_BYTES_OF_NOTICES: usize = 4_000;
const CUT: &str = "\n[the rest is more than a result can hold; ask for a part of it]\n";

/// Some clients show only the JSON and others only the text, so the notices are in both.
pub fn structured(answer: &Answer) -> CallToolResult {
    let json = answer.json(Voice::Tools);
    if answer.outcome.is_err() {
        return CallToolResult::structured_error(json);
    }
    let mut result = CallToolResult::structured(json);
    let block = |notice| ContentBlock::text(text_of(notice).trim_end());
    result.content.extend(answer.notices.iter().map(block));
    result
}

pub fn compact(answer: &Answer) -> CallToolResult {
    let notices = within(answer.notices.iter().map(text_of).collect(), MOST_BYTES_OF_NOTICES);
    let body = match &answer.outcome {
        Ok(text) => text.as_str().unwrap_or_default().to_owned(),
        Err(error) => text_of(error),
    };
    let mut text = within(body, MOST_BYTES - notices.len()) + &notices;
    if text.is_empty() {
        text.push_str("(nothing)");
    }
    match answer.outcome {
        Ok(_) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(_) => CallToolResult::error(vec![ContentBlock::text(text)]),
    }
}

fn text_of(value: &impl Render) -> String {
    render::text(value, Page::new(Voice::Tools, Timestamp::UNIX_EPOCH))
}

fn within(mut text: String, most: usize) -> String {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most - CUT.len()));
        text.push_str(CUT);
    }
    text
}
