//! Markdown as text with offsets: outline, selectors, splices, diffs and merges. No I/O.

pub mod collision;
pub mod diff;
pub mod escape;
pub mod front_matter;
mod hunks;
pub mod merge;
mod open_blocks;
pub mod outline;
pub mod pad_merge;
mod passage;
pub mod selector;
pub mod splice;
#[cfg(test)]
mod strategies;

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
