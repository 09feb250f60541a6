//! The items of task lists, and where each one is.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

/// Kiro writes the last two, for work that is under way or queued.
const BOXES: [&str; 6] = ["[ ]", "[\u{a0}]", "[x]", "[X]", "[-]", "[~]"];

#[derive(Clone, Debug)]
pub struct Task {
    pub checkbox: Range<usize>,
    pub is_ticked: bool,
    /// The rest of its first line.
    pub line: Range<usize>,
    /// Where all that is nested in it ends.
    pub end: usize,
    /// It is nested in another task.
    pub is_step: bool,
    /// Its number, in a numbered list.
    pub number: Option<Range<usize>>,
    /// How many headings come before it.
    pub section: usize,
}

/// One in a code block or a comment is none.
pub fn tasks(document: &str) -> Vec<Task> {
    let mut tasks = Vec::new();
    let mut section = 0;
    let mut outer_end = 0;
    // A list pasted from a web page has no-break spaces. Two bytes in place of each keep the offsets.
    let spaced = document.replace('\u{a0}', " .");
    for (event, range) in super::parser(&spaced).into_offset_iter() {
        match event {
            Event::End(TagEnd::Heading(_)) if range.start >= outer_end => section += 1,
            Event::Start(Tag::Item) => {
                let Some((checkbox, line)) = checkbox_and_line(document, range.clone()) else {
                    continue;
                };
                let is_ticked = document[checkbox.clone()].eq_ignore_ascii_case("[x]");
                let is_step = range.start < outer_end;
                let end = range.end.max(line.end);
                outer_end = outer_end.max(range.end);
                let number = number_before(document, range.start..checkbox.start);
                tasks.push(Task { number, checkbox, is_ticked, line, end, is_step, section });
            }
            _ => {}
        }
    }
    tasks
}

pub fn checkbox(is_ticked: bool) -> &'static str {
    if is_ticked { "[x]" } else { "[ ]" }
}

/// `line` without the bullet or number of a list item, if it has one.
pub fn after_bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let bullets: &[char] = if unnumbered == line { &['-', '*', '+'] } else { &['.', ')'] };
    Some(unnumbered.strip_prefix(bullets)?.strip_prefix(char::is_whitespace)?.trim_start())
}

fn number_before(document: &str, lead: Range<usize>) -> Option<Range<usize>> {
    let text = &document[lead.clone()];
    let first = text.find(|c: char| c.is_ascii_digit())?;
    let last = text.rfind(|c: char| c.is_ascii_digit())?;
    Some(lead.start + first..lead.start + last + 1)
}

fn checkbox_and_line(document: &str, item: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
    let text = document[item.clone()].trim_start_matches([' ', '\t', '\n', '>']);
    let first = text.lines().next()?.trim_end();
    let end = item.end - text.len() + first.len();
    let boxed = after_bullet(first)?;
    let rest = BOXES.iter().find_map(|checkbox| boxed.strip_prefix(checkbox))?;
    let start = end - boxed.len();
    let checkbox = start..end - rest.len();
    // Kiro stars the box of an optional task.
    let rest = rest.strip_prefix('*').or(rest.strip_prefix("\\*")).unwrap_or(rest);
    let text = rest.strip_prefix(char::is_whitespace)?.trim_start();
    Some((checkbox, end - text.len()..end))
}
