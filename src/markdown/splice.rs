//! Edits to one section that leave every other byte and heading as it was.

use std::ops::Range;

use super::open_blocks::{close_blocks, closer};
use super::outline::{self, Heading};
use super::selector::{Sections, comparable};
use super::{decoration, end_line, is_blank, lines};
use crate::error::{Code, Error, Result, advice, command};
use crate::model::{limits, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Replace,
    Append,
}

#[derive(Debug)]
pub struct Spliced {
    pub document: String,
    /// The selector of the section that was written.
    pub section: String,
    /// The line added to close a block that the input left open.
    pub closed_with: Option<String>,
    /// Whether the section is new.
    pub created: bool,
    /// Whether the section had content and now has none.
    pub erased: bool,
}

/// Adds `text` at the end, as whole lines. What must stand between the two for the headings
/// of both to survive is added too: a blank line, or the end of a block that was left open.
pub fn append(document: &str, text: &str) -> String {
    let mut above = document.to_owned();
    if text.is_empty() {
        return above;
    }
    end_line(&mut above);
    if would_swallow(&above, text) {
        above.push('\n');
    }
    let joined = |gap: &str| {
        let mut joined = [&above, gap, text].concat();
        end_line(&mut joined);
        joined
    };
    if above.is_empty()
        || !lines(text).any(|line| line.trim_start().starts_with('#') || is_underline(line))
    {
        return joined("");
    }
    let names = |headings: Vec<Heading>| headings.into_iter().map(|heading| heading.text);
    let expected: Vec<_> =
        names(outline::headings(&above)).chain(names(outline::headings_from(text, 0))).collect();
    let gaps = ["", "\n"]
        .map(str::to_owned)
        .into_iter()
        .chain(std::iter::once_with(|| closer(&above).unwrap_or_default() + "\n"));
    // An indented rule is still a rule, but cannot close front matter.
    let mut attempts = gaps.chain(["\n ".to_owned()]).map(|gap| joined(&gap));
    attempts
        .find(|joined| names(outline::headings(joined)).eq(expected.iter().map(String::as_str)))
        .unwrap_or_else(|| joined(""))
}

/// Whether `text` would become a row of the table, or a line of the HTML, that ends `above`.
fn would_swallow(above: &str, text: &str) -> bool {
    let last = lines(above).next_back().unwrap_or_default().trim();
    let first = lines(text).next().unwrap_or_default().trim();
    let is_row_below_prose = last.starts_with('|') && last.ends_with('|') && !first.contains('|');
    let is_prose_below_html = last.starts_with("</") && !first.starts_with('<');
    !first.is_empty() && (is_row_below_prose || is_prose_below_html)
}

/// Adds `text` to a section's `content`, above the decoration that closes it.
fn append_within(content: &str, text: &str) -> String {
    let mut content = content.to_owned();
    close_blocks(&mut content);
    let (said, closing) = decoration::split(&content);
    // Entries that each end in a rule are a log, which goes on below the last rule.
    let closing_of_text = decoration::split(text.trim_end()).1;
    if closing.is_empty() || closing_of_text.trim() == closing.trim() {
        return append(&content, text);
    }
    let mut joined = append(said, text);
    close_blocks(&mut joined);
    // Directly below text, `---` would make a heading of it.
    let close = [&joined, closing].concat();
    let is_still_closing = decoration::split(&close).1.ends_with(closing);
    if is_still_closing { close } else { [&joined, "\n", closing].concat() }
}

/// Writes `input` to the section that `selector` picks, adding that section if `create` is set.
pub fn write_section(
    document: &str,
    selector: &str,
    operation: Operation,
    input: &str,
    create: bool,
) -> Result<Spliced> {
    let sections = Sections::of(document);
    match sections.find(selector)? {
        Some(index) => write(document, &sections, index, operation, input),
        None if create => {
            let (document, start) = add_heading(document, &sections, selector, input)?;
            let sections = Sections::of(&document);
            let index = sections.headings.iter().position(|heading| heading.start == start);
            let spliced =
                write(&document, &sections, index.ok_or_else(would_break)?, operation, input)?;
            Ok(Spliced { created: true, ..spliced })
        }
        None => Err(sections.missing(selector)),
    }
}

fn write(
    document: &str,
    sections: &Sections,
    index: usize,
    operation: Operation,
    input: &str,
) -> Result<Spliced> {
    let heading = &sections.headings[index];
    let below_heading = without_heading(input, &sections.headings[index..]);
    let old = Padded::of(&document[heading.content()]);
    let new = Padded::of(below_heading.unwrap_or(input));
    let mut spliced = Spliced {
        document: String::new(),
        section: sections.selectors[index].clone(),
        closed_with: None,
        created: false,
        erased: operation == Operation::Replace && new.core.is_empty() && !old.core.is_empty(),
    };
    let changes_nothing = match operation {
        Operation::Replace => new.core.trim_end_matches('\n') == old.core.trim_end_matches('\n'),
        Operation::Append => new.core.is_empty(),
    };
    if changes_nothing {
        return Ok(Spliced { document: document.to_owned(), ..spliced });
    }

    let mut content = match operation {
        Operation::Append if !old.core.is_empty() => {
            old.above.to_owned() + &append_within(old.core, &[new.above, new.core].concat())
        }
        _ if new.core.is_empty() => String::new(),
        // The pad's spacing stays unless the input brings its own.
        _ if new.above.is_empty() && below_heading.is_none() => [old.above, new.core].concat(),
        _ => [new.above, new.core].concat(),
    };
    spliced.closed_with = close_blocks(&mut content);
    content.push_str(match (new.below, old.core) {
        (_, "") if heading.end == document.len() => "",
        ("", "") => old.above,
        ("", _) => old.below,
        (below, _) => below,
    });
    spliced.document = replace(document, &sections.headings, heading.content(), &content)?;
    Ok(spliced)
}

/// Text with the blank lines around it told apart. Text that is all blank is all `above`.
struct Padded<'t> {
    above: &'t str,
    core: &'t str,
    below: &'t str,
}

impl<'t> Padded<'t> {
    fn of(text: &'t str) -> Self {
        let above: usize = lines(text).take_while(|line| is_blank(line)).map(str::len).sum();
        let (above, rest) = text.split_at(above);
        let below: usize = lines(rest).rev().take_while(|line| is_blank(line)).map(str::len).sum();
        let (core, below) = rest.split_at(rest.len() - below);
        // Spaces with no line end would indent whatever comes after them.
        let whole_lines = |blank: &'t str| blank.trim_end_matches([' ', '\t']);
        Self { above: whole_lines(above), core, below: whole_lines(below) }
    }
}

fn first_heading(input: &str) -> Option<Heading> {
    let first = outline::headings_from(input, 0).into_iter().next()?;
    is_blank(&input[..first.start]).then_some(first)
}

/// What follows the section's own heading, if `input` starts with that.
fn without_heading<'i>(input: &'i str, from_section: &[Heading]) -> Option<&'i str> {
    let first = first_heading(input)?;
    let is_namesake = |other: &Heading| comparable(&other.text) == comparable(&first.text);
    let (own, following) = from_section.split_first()?;
    let is_child = following.first().is_some_and(|next| {
        next.level > own.level && next.level == first.level && is_namesake(next)
    });
    (is_namesake(own) && !is_child).then(|| &input[first.content_start..])
}

/// Adds the heading that `selector` asks for, and returns the offset of its line.
fn add_heading(
    document: &str,
    sections: &Sections,
    selector: &str,
    input: &str,
) -> Result<(String, usize)> {
    let selector = text::single_line("section name", selector, limits::TITLE)?;
    let (parent, name) =
        match selector.rsplit_once(" > ").or_else(|| tight_path(sections, &selector)) {
            Some((parent, name)) => (Some(&sections.headings[sections.select(parent)?]), name),
            None => (None, selector.as_str()),
        };
    let (asked_level, name) = match name.split_once(' ') {
        Some((hashes, name)) if hashes.len() <= 6 && hashes.bytes().all(|byte| byte == b'#') => {
            (Some(hashes.len()), name)
        }
        _ => (None, name),
    };
    let input_level = first_heading(input)
        .filter(|first| comparable(&first.text) == comparable(name))
        .map(|first| first.level);
    let level = match (asked_level.or(input_level), parent) {
        (asked, Some(parent)) => asked.unwrap_or(0).max(parent.level + 1),
        (asked, None) => asked.unwrap_or_else(|| section_level(&sections.headings)),
    };
    if level > 6 || comparable(name).is_empty() {
        return Err(Error::new(
            Code::BadInput,
            format!("\"{selector}\" cannot be a heading: it needs a name, and at most six levels"),
            "give another section name",
        ));
    }

    let at = parent.map_or(document.len(), |parent| parent.end);
    // No block stays open across a heading, so the text from the last one on is enough.
    let from = sections
        .headings
        .iter()
        .map(|heading| heading.start)
        .rfind(|start| *start < at)
        .unwrap_or(0);
    let mut above = document[from..at].to_owned();
    end_line(&mut above);
    let kept = above.len();
    close_blocks(&mut above);
    if lines(&above).next_back().is_some_and(|line| !is_blank(line)) {
        above.push('\n');
    }
    // A name that ends in ` #` needs closing hashes of its own to survive.
    let closing = if name.trim_end_matches('#').ends_with(' ') { " #" } else { "" };
    let added = format!("{}{} {name}{closing}\n\n", &above[kept..], "#".repeat(level));
    Ok((replace(document, &sections.headings, at..at, &added)?, from + above.len()))
}

/// `API>Risks` is a path if `API` exists. `Vec<T>` and `a->b` are names.
fn tight_path<'s>(sections: &Sections, selector: &'s str) -> Option<(&'s str, &'s str)> {
    selector
        .rsplit_once('>')
        .filter(|(parent, name)| !name.is_empty() && sections.select(parent).is_ok())
        .map(|(parent, name)| (parent, name.trim()))
}

/// The level of the document's sections. A lone first heading above deeper ones is its title.
fn section_level(headings: &[Heading]) -> usize {
    let below_title = headings.iter().skip(1).map(|heading| heading.level).min();
    match (headings.first(), below_title) {
        (Some(first), Some(level)) if first.level == 1 => level,
        (Some(first), level) => first.level.min(level.unwrap_or(6)),
        (None, _) => 1,
    }
}

/// Replaces `range`, and checks with the parser that the headings around it survive.
fn replace(
    document: &str,
    headings: &[Heading],
    range: Range<usize>,
    content: &str,
) -> Result<String> {
    let above = &document[..range.start];
    let line_end = if above.is_empty() || above.ends_with('\n') { "" } else { "\n" };
    let below = &document[range.end..];
    // A blank line ends a paragraph. Only a comment ends a list above an indented heading.
    for separator in ["", "\n", "\n<!-- -->\n\n"] {
        let edited = [above, line_end, content, separator, below].concat();
        let moved_to = edited.len() - below.len();
        let expected = headings.iter().filter_map(|heading| match heading.start {
            start if start < range.start => Some((start, heading.level)),
            start if start >= range.end => Some((start - range.end + moved_to, heading.level)),
            _ => None,
        });
        let found = outline::headings(&edited);
        let outside = found
            .iter()
            .filter(|heading| !(above.len() + line_end.len()..moved_to).contains(&heading.start));
        if outside.map(|heading| (heading.start, heading.level)).eq(expected) {
            return Ok(edited);
        }
    }
    Err(would_break())
}

fn would_break() -> Error {
    Error::new(
        Code::BreaksOutline,
        "the text would change how the headings outside its section are read",
        advice![
            "close any open block in it, or rewrite the whole pad with ",
            command("pad replace", "pad_edit")
        ],
    )
}

fn is_underline(line: &str) -> bool {
    let line = line.trim();
    ['=', '-'].iter().any(|mark| line.starts_with(*mark) && line.trim_matches(*mark).is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Operation::{Append, Replace};
    use super::*;
    use crate::markdown::strategies;

    #[track_caller]
    fn check(document: &str, selector: &str, operation: Operation, input: &str, expected: &str) {
        assert_eq!(
            write_section(document, selector, operation, input, true).unwrap().document,
            expected
        );
    }

    #[test]
    fn spacing_follows_the_pad() {
        check("# A\n\n# B\n", "A", Replace, "new", "# A\n\nnew\n\n# B\n");
        check("# A\nold\n# B\n", "A", Replace, "new\n", "# A\nnew\n# B\n");
        check("# A\n\nold\n\n# B\n", "A", Append, "new", "# A\n\nold\nnew\n\n# B\n");
        check("# A\n\nold\n\n# B\n", "A", Replace, "", "# A\n\n# B\n");
        check("# A", "A", Append, "new", "# A\nnew\n");
    }

    #[test]
    fn an_append_joins_the_content_above_any_decoration() {
        for closing in [
            "---\n",
            "\n* * *\n",
            "\n<hr/>\n<br>\n",
            "\n<!-- end\nof A -->\n",
            "\n[⬆ Back to top](#contents)\n\n___\n\n<a name=\"b\"></a>\n",
            "\n<p align=\"right\">(<a href=\"#readme-top\">back to top</a>)</p>\n",
            "\n[spec]: https://example.com\n[^1]: A note.\n",
            "\n</details>\n",
            "[Back to top](#top)\n",
        ] {
            let document = |list: &str| format!("# A\n\n{list}{closing}\n# B\n");
            check(&document("- a\n"), "A", Append, "- b", &document("- a\n- b\n"));
        }
        check("# A\n|a|\n|-|\n---\n# B\n", "A", Append, "|b|", "# A\n|a|\n|-|\n|b|\n---\n# B\n");
        check("# A\n|a|\n|-|\n---\n# B\n", "A", Append, "b", "# A\n|a|\n|-|\n\nb\n\n---\n# B\n");
        check("# A\n\n---\n\n# B\n", "A", Append, "b", "# A\n\nb\n\n---\n\n# B\n");
        check("# A\n[Top risks](#risks)\n", "A", Append, "b", "# A\n[Top risks](#risks)\nb\n");
        check("# A\n<!-- list them -->\n", "A", Append, "b", "# A\n<!-- list them -->\nb\n");
        check("# A\na\n\n---\n", "A", Append, "b\n\n---", "# A\na\n\n---\nb\n\n---\n");
        check(
            "# A\n<details>\n\na\n\n</details>\n",
            "A",
            Append,
            "b",
            "# A\n<details>\n\na\n\n</details>\n\nb\n",
        );
        check("# A\n```\n---\n```\n", "A", Append, "b", "# A\n```\n---\n```\nb\n");
    }

    #[test]
    fn the_heading_is_not_doubled() {
        check("# A\nold\n", "A", Replace, "\n## a\nnew\n", "# A\nnew\n");
        check("# A\nold\n", "A", Append, "# A\nnew\n", "# A\nold\nnew\n");
        check("# A\n## A\nold\n", "A [1]", Replace, "## A\nnew\n", "# A\n## A\nnew\n");
    }

    #[test]
    fn the_next_heading_survives() {
        check("# A\n# B\n", "A", Replace, "````sh\nls", "# A\n````sh\nls\n````\n# B\n");
        check("# A\n# B\n", "A", Replace, "<!-- todo", "# A\n<!-- todo\n-->\n# B\n");
        check("# A\nB\n=\n", "A", Replace, "text", "# A\ntext\n\nB\n=\n");
        check("# A\n# B\n", "A", Replace, "<div>", "# A\n<div>\n\n# B\n");
    }

    #[test]
    fn new_sections_take_the_level_of_their_siblings() {
        check("", "New", Append, "x", "# New\n\nx\n");
        check("# Title\n## A\ntext", "New", Replace, "x", "# Title\n## A\ntext\n\n## New\n\nx\n");
        check("# A\n# B\n", "A > New", Append, "x", "# A\n\n## New\n\nx\n\n# B\n");
        check("# A\n```\n", "### C #", Append, "x", "# A\n```\n```\n\n### C # #\n\nx\n");
    }

    #[test]
    fn an_append_neither_makes_nor_hides_a_heading() {
        assert_eq!(append("</details>", "# B"), "</details>\n\n# B\n");
        assert_eq!(append("```\ncode", "# B"), "```\ncode\n```\n# B\n");
        assert_eq!(append("---\n# A\n", "---"), "---\n# A\n\n ---\n");
        assert_eq!(append("text", "---\nmore"), "text\n\n---\nmore\n");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn writing_back_what_was_read_changes_nothing(document in strategies::document(14)) {
            let sections = Sections::of(&document);
            for (heading, selector) in sections.headings.iter().zip(&sections.selectors) {
                let read = &document[heading.section()];
                let written = write_section(&document, selector, Replace, read, false).unwrap();
                prop_assert_eq!(&written.document, &document);
            }
        }

        #[test]
        fn an_edit_stays_inside_its_section(
            document in strategies::document(14),
            input in strategies::document(6),
            operation in prop::sample::select(vec![Replace, Append]),
        ) {
            let input = format!("marker\n\n{input}");
            let sections = Sections::of(&document);
            let names = |headings: &[Heading]| headings.iter().map(|h| h.text.clone()).collect::<Vec<_>>();
            for (index, heading) in sections.headings.iter().enumerate() {
                let selector = &sections.selectors[index];
                let edited = write_section(&document, selector, operation, &input, false).unwrap().document;
                prop_assert!(edited.starts_with(&document[..heading.content_start]));
                prop_assert!(edited.ends_with(&document[heading.end..]));
                prop_assert!(edited.contains(input.trim_end()));
                let after = sections.headings.partition_point(|other| other.start < heading.end);
                let found = names(&outline::headings(&edited));
                prop_assert!(found.starts_with(&names(&sections.headings[..=index])));
                prop_assert!(found.ends_with(&names(&sections.headings[after..])));
            }
        }

        #[test]
        fn a_created_section_can_be_read(document in strategies::document(14)) {
            let edited = write_section(&document, "Fresh", Append, "marker", true).unwrap().document;
            let sections = Sections::of(&edited);
            let heading = &sections.headings[sections.select("Fresh").unwrap()];
            prop_assert!(edited.starts_with(&document));
            prop_assert_eq!(&edited[heading.content()], "\nmarker\n");
        }
    }
}
