//! What closes a section without being part of what it says: a rule, a comment, an anchor, a link
//! back to the top, link definitions.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

/// The HTML elements that show nothing, or only a gap.
const SPACERS: [&str; 5] = ["a", "br", "hr", "div", "p"];

/// Splits a section's `content`, which ends in a line that is not blank, into what it says and the
/// decoration after that. Blank lines between the two go with the decoration.
pub fn split(content: &str) -> (&str, &str) {
    let mut blocks = blocks(content);
    while let Some((is_decoration, block)) = blocks.last() {
        let above = &content[..block.start];
        let text = content[block.clone()].trim();
        // Directly below the heading, a comment or an anchor is about the heading.
        let is_about_heading =
            blocks.len() == 1 && (text.starts_with("<!--") || text.starts_with("<a "));
        if is_about_heading || !(*is_decoration || is_empty_html(text, above) || is_link_up(text)) {
            break;
        }
        blocks.pop();
    }
    // Link definitions are no blocks, so they fall on the side of the decoration.
    let said = blocks.last().map_or("", |(_, block)| content[..block.end].trim_end());
    // A link directly below the last line belongs to that line's block, and closes all the same.
    let said = match said.rsplit_once('\n') {
        Some((above, last))
            if !last.starts_with([' ', '\t', '*', '+', '>']) && is_link_up(last) =>
        {
            above
        }
        _ => said,
    };
    let end = match said {
        "" => 0,
        _ => content[said.len()..].find('\n').map_or(content.len(), |at| said.len() + at + 1),
    };
    content.split_at(end)
}

/// The top-level blocks, each with whether its kind alone makes it decoration.
fn blocks(content: &str) -> Vec<(bool, Range<usize>)> {
    let mut blocks = Vec::new();
    let mut depth = 0_usize;
    for (event, range) in super::parser(content).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 {
                    blocks.push((matches!(tag, Tag::FootnoteDefinition(_)), range));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Rule if depth == 0 => blocks.push((true, range)),
            _ => {}
        }
    }
    blocks
}

/// Whether `block` holds only comments, spacers, and the ends of elements that began before the
/// section, and so not in the text `above`.
fn is_empty_html(block: &str, above: &str) -> bool {
    let mut rest = block;
    while let Some(tag) = rest.strip_prefix('<') {
        let end = if tag.starts_with("!--") { "-->" } else { ">" };
        let Some((tag, after)) = tag.split_once(end) else { return false };
        let name = tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
        let is_empty = match tag.strip_prefix('/') {
            Some(_) => !above.contains(&format!("<{name}")) || block.contains(&format!("<{name}")),
            None => end == "-->" || SPACERS.contains(&&*name.to_ascii_lowercase()),
        };
        if !is_empty {
            return false;
        }
        rest = after.trim_start();
    }
    rest.is_empty()
}

/// `[Back to top](#top)` and the like, in Markdown or HTML.
fn is_link_up(block: &str) -> bool {
    let block = block.to_lowercase();
    let is_lone_link = !block.starts_with(['-', '|', '`'])
        && !block.starts_with(char::is_alphanumeric)
        && block.len() < 200
        && block.matches("](#").count() + block.matches("href=\"#").count() == 1;
    // `[Top risks](#risks)` leads somewhere else.
    let phrases = ["to top", "the top", "[top]", ">top<", "#top)", "#top\"", "contents", "#toc"];
    is_lone_link && phrases.iter().any(|phrase| block.contains(phrase))
}
