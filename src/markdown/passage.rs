//! A merged text under construction, which remembers where each of its headings came from.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::hunks::Layout;
use super::is_blank;
use super::outline::{self, Heading};

/// The side that added something, and the line of the base that it added it at.
pub type Origin = (usize, usize);

#[derive(Default)]
pub struct Passage<'t> {
    pub lines: Vec<&'t str>,
    marks: Vec<Mark<'t>>,
}

/// A line that started a heading in the text that it came from.
struct Mark<'t> {
    line: usize,
    level: usize,
    parent: Option<&'t Heading>,
    origin: Option<Origin>,
}

impl<'t> Passage<'t> {
    pub fn copy(&mut self, from: &'t Layout<'t>, range: Range<usize>, origin: Option<Origin>) {
        let at = self.lines.len();
        self.marks.extend(from.headings_in(&range).iter().map(|heading| Mark {
            line: heading.line - 1 - range.start + at,
            level: heading.level,
            parent: heading.parent.map(|index| &from.headings[index]),
            origin,
        }));
        self.lines.extend(&from.lines[range]);
    }

    pub fn extend(&mut self, other: Self) {
        self.extend_from(other, 0);
    }

    /// Two additions at one place. Headings that both start with are said once, and all else stays
    /// whole: two records may well start alike.
    pub fn join(self, later: Self) -> Self {
        // A subsection must stay above a section that would otherwise adopt it.
        let depth = |passage: &Self| {
            passage.marks.iter().map(|mark| mark.level).min().unwrap_or(usize::MAX)
        };
        let (mut first, second) =
            if depth(&later) > depth(&self) { (later, self) } else { (self, later) };
        let is_frame = |at: usize, line: &str| {
            is_blank(line)
                || (line.starts_with('#') && first.marks.iter().any(|mark| mark.line == at))
        };
        let pairs = first.lines.iter().zip(&second.lines).enumerate();
        let shared =
            pairs.take_while(|(at, (one, other))| one == other && is_frame(*at, one)).count();
        let shared = second.lines[..shared]
            .iter()
            .rposition(|line| !is_blank(line))
            .map_or(0, |last| last + 1);
        // The rest of the second must not land under a heading that only the first has.
        let is_safe = first.marks.iter().all(|mark| mark.line < shared);
        first.extend_from(second, if is_safe { shared } else { 0 });
        first
    }

    /// The text, unless changes to separate lines met all the same: a fence hides a heading, a
    /// new section landed under another parent, or both sides put one section in two places.
    pub fn into_document(self, base: &Layout<'_>) -> Option<String> {
        let document = self.lines.concat();
        let headings = outline::headings(&document);
        if !headings
            .iter()
            .map(|heading| heading.line - 1)
            .eq(self.marks.iter().map(|mark| mark.line))
        {
            return None;
        }
        let [before, after] = [&base.headings, &headings]
            .map(|all| all.iter().map(|heading| &*heading.text).collect::<HashSet<_>>());
        let mut added = HashMap::new();
        for (heading, mark) in headings.iter().zip(&self.marks) {
            let Some((side, place)) = mark.origin else { continue };
            let has_its_parent = match (mark.parent, heading.parent.map(|index| &headings[index])) {
                (Some(meant), Some(got)) => {
                    meant.text == got.text
                        || (!after.contains(&*meant.text) && !before.contains(&*got.text))
                }
                (meant, _) => meant.is_none(),
            };
            let (first_side, first_place) =
                *added.entry((heading.parent, &heading.text)).or_insert((side, place));
            if !has_its_parent || (first_side != side && first_place != place) {
                return None;
            }
        }
        Some(document)
    }

    fn extend_from(&mut self, other: Self, start: usize) {
        let at = self.lines.len();
        let kept = other.marks.into_iter().filter(|mark| mark.line >= start);
        self.marks.extend(kept.map(|mark| Mark { line: mark.line - start + at, ..mark }));
        self.lines.extend(&other.lines[start..]);
    }
}
