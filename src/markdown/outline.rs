//! The top-level headings of a document, and the bytes that each one's section covers.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::front_matter;
use crate::model::text::squeeze;

const WINDOW: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: usize,
    /// As written, inline markup included.
    pub text: String,
    /// As rendered, without inline markup.
    pub plain: String,
    /// Counted from 1.
    pub line: usize,
    /// The index of the enclosing heading.
    pub parent: Option<usize>,
    /// Where the heading's first line starts.
    pub start: usize,
    /// Where the line after the heading starts.
    pub content_start: usize,
    /// Where the next heading of the same or a higher level starts.
    pub end: usize,
}

impl Heading {
    pub fn section(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn content(&self) -> Range<usize> {
        self.content_start..self.end
    }
}

pub fn headings(document: &str) -> Vec<Heading> {
    let skipped = front_matter::split(document).map_or(0, |(_, rest)| document.len() - rest.len());
    headings_from(document, skipped)
}

/// The headings from the offset `from` on, with no regard for front matter.
pub(super) fn headings_from(document: &str, from: usize) -> Vec<Heading> {
    // A link's definition anywhere in the text can change how a heading reads.
    let window =
        if document.len() > WINDOW && !document.contains("]:") { WINDOW } else { usize::MAX };
    let mut headings = by_windows(document, from, window);
    let mut open: Vec<usize> = Vec::new();
    let mut offset = 0;
    let mut line = 1;
    for place in 0..headings.len() {
        let Heading { level, start, .. } = headings[place];
        while let Some(closed) = open.pop_if(|index| headings[*index].level >= level) {
            headings[closed].end = start;
        }
        (offset, line) = (start, line + document[offset..start].matches('\n').count());
        headings[place].line = line;
        headings[place].parent = open.last().copied();
        open.push(place);
    }
    headings
}

/// The parser's tree takes several times the text's size, so a long text is read in parts. No
/// block stays open across a heading, so each part can start at the last one found.
fn by_windows(document: &str, mut from: usize, window: usize) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut size = window;
    loop {
        let to = line_end(document, document.floor_char_boundary(from.saturating_add(size)));
        let mut found = unlinked(document, from..to);
        if to == document.len() {
            headings.append(&mut found);
            return headings;
        }
        match found.pop().filter(|last| last.start > from) {
            Some(last) => (from, size) = (last.start, window),
            None => size = size.saturating_mul(4),
        }
        headings.append(&mut found);
    }
}

/// The headings in `part`, which do not know their lines, parents or ends yet.
fn unlinked(document: &str, part: Range<usize>) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    let from = part.start;
    let mut depth = 0_usize;
    let mut in_heading = false;
    for (event, range) in super::parser(&document[part]).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let start = document[..from + range.start].rfind('\n').map_or(0, |at| at + 1);
                let content_start = line_end(document, from + range.end);
                headings.push(Heading {
                    level: level as usize,
                    text: written_text(&document[start..content_start]),
                    plain: String::new(),
                    line: 0,
                    parent: None,
                    start,
                    content_start,
                    end: document.len(),
                });
                depth = 1;
                in_heading = true;
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => {
                depth -= 1;
                in_heading &= depth > 0;
            }
            Event::Text(text) | Event::Code(text) if in_heading => push_plain(&mut headings, &text),
            Event::SoftBreak | Event::HardBreak if in_heading => push_plain(&mut headings, " "),
            _ => {}
        }
    }
    headings
}

fn push_plain(headings: &mut [Heading], text: &str) {
    if let Some(heading) = headings.last_mut() {
        heading.plain.push_str(text);
    }
}

/// `offset` if a line starts there, or else the start of the next line.
fn line_end(document: &str, offset: usize) -> usize {
    if document[..offset].ends_with('\n') {
        return offset;
    }
    document[offset..].find('\n').map_or(document.len(), |at| offset + at + 1)
}

fn written_text(source: &str) -> String {
    let source = source.trim_matches([' ', '\t', '\n']);
    if let Some((above_underline, _)) = source.rsplit_once('\n') {
        return squeeze(above_underline);
    }
    let text = source.trim_start_matches('#');
    // Closing hashes need a space before them, which is why `# C#` is named `C#`.
    let unclosed = text.trim_end_matches('#');
    squeeze(if unclosed.ends_with([' ', '\t']) { unclosed } else { text })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(document: &str) -> Vec<String> {
        headings(document).iter().map(|h| format!("{}:{}:{}", h.line, h.level, h.text)).collect()
    }

    #[test]
    fn names_are_the_text_as_written() {
        assert_eq!(
            outline("# C#\n  ## Closed ##\n### `a`  *b*\n#\nTwo\nlines\n===\n\nSub\n---"),
            ["1:1:C#", "2:2:Closed", "3:3:`a` *b*", "4:1:", "5:1:Two lines", "9:2:Sub"]
        );
    }

    #[test]
    fn only_top_level_headings_count() {
        let document = "---\n# yaml comment\nkey: value\n---\n```\n# code\n```\n\n    # code\n\n\
                        > # quote\n\n- # item\n\n<div>\n# html\n</div>\n\n<!--\n\n# note\n-->\n# Real\n";
        assert_eq!(outline(document), ["23:1:Real"]);
    }

    #[test]
    fn a_table_or_footnote_above_a_rule_is_no_heading() {
        assert_eq!(outline("# A\n| a | b |\n|---|---|\n| 1 | 2 |\n---\n# B\n"), ["1:1:A", "6:1:B"]);
        assert_eq!(outline("a | b\n:-:|---\n---\n\n[^1]: A long note\n---\n"), [""; 0]);
    }

    #[test]
    fn a_section_includes_its_children() {
        let document = "## A\none\n### B\ntwo\n# C\n";
        let sections: Vec<_> = headings(document).iter().map(|h| &document[h.section()]).collect();
        assert_eq!(sections, ["## A\none\n### B\ntwo\n", "### B\ntwo\n", "# C\n"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reading_in_parts_finds_the_same(text in crate::markdown::strategies::document(30), window in 1..40_usize) {
            let text = text.replace("]:", "]");
            proptest::prop_assert_eq!(by_windows(&text, 0, window), unlinked(&text, 0..text.len()));
        }
    }
}
