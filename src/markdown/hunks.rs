//! What one side of a merge changed, aligned by section before it is aligned by line.
//!
//! A plain line diff may match blank or repeated lines across sections, and so move one
//! writer's change into a section that only the other writer touched.

use std::collections::HashSet;
use std::ops::Range;

use similar::{DiffOp, DiffTag};

use super::outline::{self, Heading};
use super::{is_blank, lines};
use crate::model::diff;

/// A document as lines, with the places where its headings start.
pub struct Layout<'t> {
    pub lines: Vec<&'t str>,
    /// The line at which each run starts, and then the line count. The first run is the text
    /// above all headings; each other is a heading and its lines up to the next one.
    runs: Vec<usize>,
    pub headings: Vec<Heading>,
}

impl<'t> Layout<'t> {
    pub fn of(document: &'t str) -> Self {
        let lines: Vec<_> = lines(document).collect();
        let headings = outline::headings(document);
        let starts = headings.iter().map(|heading| heading.line - 1);
        let runs = [0].into_iter().chain(starts).chain([lines.len()]).collect();
        Self { lines, runs, headings }
    }

    /// The headings that start within these lines.
    pub fn headings_in(&self, range: &Range<usize>) -> &[Heading] {
        let place = |line: usize| self.headings.partition_point(|heading| heading.line <= line);
        &self.headings[place(range.start)..place(range.end)]
    }

    fn span(&self, runs: &Range<usize>) -> Range<usize> {
        self.runs[runs.start]..self.runs[runs.end]
    }

    fn text(&self, runs: &Range<usize>) -> &[&'t str] {
        &self.lines[self.span(runs)]
    }

    fn each_run(&self) -> Vec<&[&'t str]> {
        self.runs.windows(2).map(|run| &self.lines[run[0]..run[1]]).collect()
    }

    fn first_lines(&self, runs: &Range<usize>) -> Vec<Option<&&'t str>> {
        runs.clone().map(|run| self.lines.get(self.runs[run]).filter(|_| run > 0)).collect()
    }

    fn content(&self, runs: &Range<usize>) -> HashSet<&'t str> {
        self.text(runs).iter().copied().filter(|line| !is_blank(line)).collect()
    }
}

/// Lines of the base, and the lines of one side that stand in their place.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub base: Range<usize>,
    pub side: Range<usize>,
    /// Whether it adds or removes whole sections, rather than lines within one.
    pub whole_sections: bool,
}

pub fn between(base: &Layout<'_>, side: &Layout<'_>) -> Vec<Hunk> {
    let mut aligner = Aligner { base, side, hunks: Vec::new() };
    aligner.by_content();
    aligner.hunks
}

struct Aligner<'a> {
    base: &'a Layout<'a>,
    side: &'a Layout<'a>,
    hunks: Vec<Hunk>,
}

/// A diff step as (equal, old range, new range), moved to where the compared slices start.
fn placed(op: &DiffOp, old_start: usize, new_start: usize) -> (bool, Range<usize>, Range<usize>) {
    let (tag, old, new) = op.as_tag_tuple();
    let shifted = |range: Range<usize>, by: usize| range.start + by..range.end + by;
    (tag == DiffTag::Equal, shifted(old, old_start), shifted(new, new_start))
}

impl Aligner<'_> {
    /// Untouched sections anchor the rest, which tells sections with the same name apart.
    fn by_content(&mut self) {
        for op in diff::compare(&self.base.each_run(), &self.side.each_run()) {
            if let (false, old, new) = placed(&op, 0, 0) {
                self.by_heading(&old, &new);
            }
        }
    }

    fn by_heading(&mut self, old: &Range<usize>, new: &Range<usize>) {
        // Runs of the base and of the side that stand for each other, and whether they are related.
        let mut groups: Vec<(Range<usize>, Range<usize>, bool)> = Vec::new();
        for op in diff::compare(&self.base.first_lines(old), &self.side.first_lines(new)) {
            let (equal, old, new) = placed(&op, old.start, new.start);
            let pairs =
                old.clone().zip(new.clone()).map(|(old, new)| (old..old + 1, new..new + 1, true));
            match groups.last_mut() {
                // A heading was put into a section, or taken out from above its lines.
                Some((old_above, new_above, true))
                    if !equal
                        && (moved(self.base, old_above, self.side, new_above, &new)
                            || moved(self.side, new_above, self.base, old_above, &old)) =>
                {
                    old_above.end = old.end;
                    new_above.end = new.end;
                }
                _ if equal => groups.extend(pairs),
                _ if old.len() == new.len()
                    && pairs.clone().all(|(old, new, _)| self.is_renamed(&old, &new)) =>
                {
                    groups.extend(pairs)
                }
                // The first was renamed, and sections after it were added or removed.
                _ if let Some((first_old, first_new, _)) =
                    pairs.clone().next().filter(|(old, new, _)| self.is_renamed(old, new)) =>
                {
                    let rest = (first_old.end..old.end, first_new.end..new.end, false);
                    groups.extend([(first_old, first_new, true), rest]);
                }
                _ => groups.push((old, new, false)),
            }
        }
        for (old, new, related) in groups {
            let base = self.base.span(&old);
            let side = self.side.span(&new);
            if !related {
                self.hunks.push(Hunk { base, side, whole_sections: true });
                continue;
            }
            for op in diff::compare(self.base.text(&old), self.side.text(&new)) {
                if let (false, base, side) = placed(&op, base.start, side.start) {
                    self.hunks.push(Hunk { base, side, whole_sections: false });
                }
            }
        }
    }

    fn is_renamed(&self, old: &Range<usize>, new: &Range<usize>) -> bool {
        let before = self.base.content(old);
        let after = self.side.content(new);
        let both_empty = before.len() == 1 && after.len() == 1;
        both_empty || !before.is_disjoint(&after)
    }
}

/// Whether a line of the runs `above` in `one` is, in `other`, not in `other_above` but `below`.
fn moved(
    one: &Layout<'_>,
    above: &Range<usize>,
    other: &Layout<'_>,
    other_above: &Range<usize>,
    below: &Range<usize>,
) -> bool {
    let stayed = other.content(other_above);
    let below = other.content(below);
    one.text(above).iter().any(|line| below.contains(line) && !stayed.contains(line))
}
