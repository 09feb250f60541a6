//! Markdown as text with offsets: outline, selectors, splices, diffs and merges. No I/O.

pub mod collision;
mod decoration;
pub mod escape;
pub mod front_matter;
mod hunks;
pub mod merge;
mod open_blocks;
pub mod outline;
pub mod pad_merge;
mod passage;
pub mod patch;
pub mod plan;
pub mod selector;
pub mod splice;
#[cfg(test)]
mod strategies;
mod tasks;
mod twin_sections;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Reads blocks as GitHub does. Without tables, one directly above `---` would be a heading.
fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
}

/// The code blocks of `text`, without a last one that is never closed.
pub fn closed_code_blocks(text: &str) -> Vec<Range<usize>> {
    // A block that runs on takes in the line after the text.
    let probe = format!("{text}\n# probe\n");
    let events = parser(&probe).into_offset_iter();
    let blocks = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    blocks.map(|(_, block)| block).filter(|block| block.end <= text.len() + 1).collect()
}

/// The lines of `text`, each with its line end.
pub fn lines(text: &str) -> std::str::SplitInclusive<'_, char> {
    text.split_inclusive('\n')
}

/// Ends the last line of `text`, if it has one that is not ended.
fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

/// Blank as CommonMark means it: a no-break space is content.
fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| b" \t\n".contains(&byte))
}
