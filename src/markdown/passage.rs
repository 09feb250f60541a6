//! A merged text under construction, which remembers where each of its headings came from.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::hunks::Layout;
use super::is_blank;
use super::outline::{self, Heading};

/// The side that added something, and the line of the base that it added it at.
pub type Origin = (usize, usize);

/// What to do if both sides add the same section, in different places.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placing {
    MustAgree,
    FirstStands,
}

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
        let at = self.lines.len();
        self.marks
            .extend(other.marks.into_iter().map(|mark| Mark { line: mark.line + at, ..mark }));
        self.lines.extend(other.lines);
    }

    /// Two additions at one place. Both stay whole: two records may well start alike.
    pub fn join(self, later: Self) -> Self {
        // Text or a subsection must stay above a section that would otherwise adopt it.
        let depth = |passage: &Self| {
            passage.marks.iter().map(|mark| mark.level).min().unwrap_or(usize::MAX)
        };
        let (mut first, mut second) =
            if depth(&later) > depth(&self) { (later, self) } else { (self, later) };
        let loose = second.marks.first().map_or(0, |mark| mark.line);
        let has_loose_text = second.lines[..loose].iter().any(|line| !is_blank(line));
        if let Some(heading) = first.marks.first().filter(|_| has_loose_text) {
            let own_loose = first.lines[..heading.line].iter().rposition(|line| !is_blank(line));
            let sections = first.split_off(own_loose.map_or(0, |last| last + 1));
            let other_loose = second.lines[..loose].iter().rposition(|line| !is_blank(line));
            let other_sections = second.split_off(other_loose.map_or(0, |last| last + 1));
            for part in [second, sections, other_sections] {
                first.extend(part);
            }
        } else {
            first.extend(second);
        }
        first
    }

    /// Leaves the lines before `at`, which hold no heading, and returns the others.
    fn split_off(&mut self, at: usize) -> Self {
        let marks = self.marks.drain(..).map(|mark| Mark { line: mark.line - at, ..mark });
        Self { marks: marks.collect(), lines: self.lines.split_off(at) }
    }

    /// The text, unless changes to separate lines met all the same: a fence hides a heading, a
    /// new section landed under another parent, or both sides put one section in two places. For a new
    /// section, `placing` may allow the last.
    pub fn into_document(self, base: &Layout<'_>, placing: Placing) -> Option<String> {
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
            let may_differ = placing == Placing::FirstStands && !before.contains(&*heading.text);
            if !has_its_parent || (first_side != side && first_place != place && !may_differ) {
                return None;
            }
        }
        Some(document)
    }
}
