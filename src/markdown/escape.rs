//! Users' text inside Markdown that padlog writes. It may be emphasised or hold code, but it
//! never becomes HTML, a link, an image or a block of its own.

use pulldown_cmark::{Event, Parser, Tag};

use crate::model::text::squeeze;

/// `text` for the rest of a line that has begun, or for a paragraph of its own.
pub fn prose(text: &str) -> String {
    let line = squeeze(text);
    // Escapes would show inside a code span, so they are used only where something needs them.
    let probe = format!("x {line}");
    let is_active = |(event, range): (Event<'_>, std::ops::Range<usize>)| {
        match event {
            Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => true,
            // `__init__.py` is a name.
            Event::Start(Tag::Strong | Tag::Emphasis) => probe[range].starts_with('_'),
            _ => false,
        }
    };
    let mut line = if Parser::new(&probe).into_offset_iter().any(is_active) {
        crate::model::text::escape(&line, |c| "\\`<[_".contains(c), |c| format!("\\{c}"))
            .into_owned()
    } else {
        line
    };
    if !line.is_empty() && !matches!(Parser::new(&line).next(), Some(Event::Start(Tag::Paragraph)))
    {
        let mark = line.find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
        line.insert(mark, '\\');
        // An escaped backtick no longer pairs as it did, so what it hid is looked at again.
        return prose(&line);
    }
    line
}

/// `text` as a code span.
pub fn code(text: &str) -> String {
    let ticks = backticks(text, 1);
    let text = squeeze(text);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

/// `text` as a fenced block.
pub fn fenced(text: &str) -> String {
    let ticks = backticks(text, 3);
    format!("{ticks}text\n{}\n{ticks}\n", text.trim_matches('\n'))
}

/// A run longer than any in `text`.
fn backticks(text: &str, fewest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "`Vec<T>` leaks when a[i] < max_len";
        assert_eq!(prose(text), text);
        assert_eq!(prose("in __init__.py"), r"in \_\_init\_\_.py");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_stays_text(text in "(# |> |- |1\\. |---|```|~~~|`|\n|\\\\|<b>|<!--|!|\\[a\\]|\\(u\\)|: u|<http://u>|a| ){1,7}") {
            let document = format!("{}\n\n{}\n\n{}\n# End\n", prose(&text), code(&format!("a{text}")), fenced(&text));
            let mut blocks = Vec::new();
            for event in Parser::new(&document) {
                match event {
                    Event::Start(Tag::Paragraph) | Event::End(_) | Event::Text(_) | Event::Code(_) => {}
                    other => blocks.push(other),
                }
            }
            prop_assert!(matches!(blocks[..], [Event::Start(Tag::CodeBlock(_)), Event::Start(Tag::Heading { .. })]), "{:?}", blocks);
        }
    }
}
