//! The top-level headings of a document, and the bytes that each one's section covers.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::front_matter;
use crate::model::text::squeeze;

#[derive(Clone, Debug)]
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
    let mut headings: Vec<Heading> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut depth = 0_usize;
    let mut in_heading = false;
    for (event, range) in Parser::new(&document[from..]).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let level = level as usize;
                let start = document[..from + range.start].rfind('\n').map_or(0, |at| at + 1);
                while let Some(closed) = open.pop_if(|index| headings[*index].level >= level) {
                    headings[closed].end = start;
                }
                let (offset, line) = headings.last().map_or((0, 1), |last| (last.start, last.line));
                let content_start = line_end(document, from + range.end);
                headings.push(Heading {
                    level,
                    text: written_text(&document[start..content_start]),
                    plain: String::new(),
                    line: line + document[offset..start].matches('\n').count(),
                    parent: open.last().copied(),
                    start,
                    content_start,
                    end: document.len(),
                });
                open.push(headings.len() - 1);
                (depth, in_heading) = (1, true);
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
    fn a_section_includes_its_children() {
        let document = "## A\none\n### B\ntwo\n# C\n";
        let sections: Vec<_> = headings(document).iter().map(|h| &document[h.section()]).collect();
        assert_eq!(sections, ["## A\none\n### B\ntwo\n", "### B\ntwo\n", "# C\n"]);
    }
}
