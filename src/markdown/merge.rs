//! Three-way merge of Markdown.
//!
//! Changes collide only when they rewrite the same lines differently, or when one writes in a
//! section that the other removed. Additions at the same place are both kept.

use std::borrow::Cow;
use std::ops::Range;

use super::collision::between_markers;
use super::hunks::{self, Hunk, Layout};
use super::passage::Passage;
use super::{end_line, is_blank};

/// Two changes to the same place.
#[derive(Debug, PartialEq, Eq)]
pub struct Collision {
    /// Counted from 1, in the base.
    pub line: usize,
    pub theirs: String,
    pub ours: String,
}

const THEIRS: usize = 0;
const OURS: usize = 1;

/// Joins what `theirs` and `ours` each did to `base`. Where both add, theirs comes first.
pub fn merge(base: &str, theirs: &str, ours: &str) -> Result<String, Vec<Collision>> {
    if theirs == base || theirs == ours {
        return Ok(ours.to_owned());
    }
    if ours == base {
        return Ok(theirs.to_owned());
    }
    with_merger([base, theirs, ours], |merger| merger.run())
}

/// Like [`merge`], but a collision keeps both versions between markers that carry `labels`.
/// Also returns whether there was one.
pub fn merge_or_mark(base: &str, theirs: &str, ours: &str, labels: [&str; 2]) -> (String, bool) {
    match merge(base, theirs, ours) {
        Ok(merged) => (merged, false),
        Err(_) => (with_merger([base, theirs, ours], |merger| merger.marked(labels)), true),
    }
}

fn with_merger<T>(texts: [&str; 3], work: impl FnOnce(&Merger<'_>) -> T) -> T {
    let [base, theirs, ours] = texts.map(|text| {
        let mut text = Cow::from(text);
        if !text.ends_with('\n') {
            end_line(text.to_mut());
        }
        text
    });
    work(&Merger { base: Layout::of(&base), sides: [Layout::of(&theirs), Layout::of(&ours)] })
}

struct Merger<'t> {
    base: Layout<'t>,
    sides: [Layout<'t>; 2],
}

/// Hunks that touch the same place, each with its side.
struct Cluster {
    base: Range<usize>,
    hunks: Vec<(usize, Hunk)>,
}

impl Cluster {
    fn takes(&self, side: usize, hunk: &Hunk) -> bool {
        let adds_lines_at_end = hunk.base.is_empty() && hunk.base.start == self.base.end;
        hunk.base.start < self.base.end
            || adds_lines_at_end
                && self.hunks.iter().any(|(other_side, other)| {
                    let same_place =
                        other.base == hunk.base && other.whole_sections == hunk.whole_sections;
                    let lost_its_section =
                        other.whole_sections && !hunk.whole_sections && !other.base.is_empty();
                    *other_side != side && (same_place || lost_its_section)
                })
    }
}

impl Merger<'_> {
    fn run(&self) -> Result<String, Vec<Collision>> {
        let clusters = self.clusters();
        let mut merged = Passage::default();
        let mut collisions = Vec::new();
        let mut copied = 0;
        for cluster in &clusters {
            merged.copy(&self.base, copied..cluster.base.start, None);
            copied = cluster.base.end;
            match self.resolve(cluster) {
                Some(passage) => merged.extend(passage),
                None => collisions.push(self.collision(cluster)),
            }
        }
        if !collisions.is_empty() {
            return Err(collisions);
        }
        merged.copy(&self.base, copied..self.base.lines.len(), None);
        merged
            .into_document(&self.base)
            .ok_or_else(|| clusters.iter().map(|cluster| self.collision(cluster)).collect())
    }

    fn marked(&self, labels: [&str; 2]) -> String {
        let clusters = self.clusters();
        let resolved: Vec<_> = clusters.iter().map(|cluster| self.resolve(cluster)).collect();
        // Then it is the changes together that break the outline, so each is in doubt.
        let is_in_doubt = resolved.iter().all(Option::is_some);
        let (mut text, mut copied) = (String::new(), 0);
        for (cluster, resolved) in clusters.iter().zip(resolved) {
            text.extend(self.base.lines[copied..cluster.base.start].iter().copied());
            copied = cluster.base.end;
            match resolved.filter(|_| !is_in_doubt) {
                Some(passage) => text.extend(passage.lines),
                None => {
                    let Collision { theirs, ours, .. } = self.collision(cluster);
                    text += &between_markers([(labels[THEIRS], &theirs), (labels[OURS], &ours)]);
                }
            }
        }
        text.extend(self.base.lines[copied..].iter().copied());
        text
    }

    fn resolve(&self, cluster: &Cluster) -> Option<Passage<'_>> {
        let [theirs, ours] = [THEIRS, OURS].map(|side| self.version(cluster, side));
        let changed = |side| cluster.hunks.iter().any(|(by, _)| *by == side);
        // One made the other's change, and added to it.
        let includes = |long: &Passage<'_>, short: &Passage<'_>| {
            long.lines == short.lines
                || (!short.lines.is_empty() && long.lines.starts_with(&short.lines) && {
                    let base = &self.base.lines[cluster.base.clone()];
                    !base.starts_with(&short.lines)
                        && long.lines[short.lines.len()..].iter().all(|line| !base.contains(line))
                })
        };
        if !changed(OURS) || (changed(THEIRS) && includes(&theirs, &ours)) {
            Some(theirs)
        } else if !changed(THEIRS) || includes(&ours, &theirs) {
            Some(ours)
        } else {
            // A blank line that a new section took over was not rewritten.
            let only_add = self.base.lines[cluster.base.clone()].iter().all(|line| is_blank(line));
            only_add.then(|| theirs.join(ours))
        }
    }

    fn clusters(&self) -> Vec<Cluster> {
        let of_side = |side: usize| {
            hunks::between(&self.base, &self.sides[side]).into_iter().map(move |hunk| (side, hunk))
        };
        let mut hunks: Vec<_> = of_side(THEIRS).chain(of_side(OURS)).collect();
        // Lines added at the end of a section come before a section added at the same place.
        hunks
            .sort_by_key(|(_, hunk)| (hunk.base.start, !hunk.base.is_empty(), hunk.whole_sections));
        let mut clusters: Vec<Cluster> = Vec::new();
        for (side, hunk) in hunks {
            match clusters.last_mut().filter(|last| last.takes(side, &hunk)) {
                Some(last) => {
                    last.base.end = last.base.end.max(hunk.base.end);
                    last.hunks.push((side, hunk));
                }
                None => {
                    clusters.push(Cluster { base: hunk.base.clone(), hunks: vec![(side, hunk)] })
                }
            }
        }
        clusters
    }

    /// The cluster's place as one side has it.
    fn version(&self, cluster: &Cluster, side: usize) -> Passage<'_> {
        let mut version = Passage::default();
        let mut copied = cluster.base.start;
        for (_, hunk) in cluster.hunks.iter().filter(|(by, _)| *by == side) {
            version.copy(&self.base, copied..hunk.base.start, None);
            version.copy(&self.sides[side], hunk.side.clone(), Some((side, cluster.base.start)));
            copied = hunk.base.end;
        }
        version.copy(&self.base, copied..cluster.base.end, None);
        version
    }

    fn collision(&self, cluster: &Cluster) -> Collision {
        let [theirs, ours] = [THEIRS, OURS].map(|side| self.version(cluster, side).lines.concat());
        Collision { line: cluster.base.start + 1, theirs, ours }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::markdown::strategies;

    /// Each argument is a document with `|` for its line ends.
    #[track_caller]
    fn check(base: &str, theirs: &str, ours: &str, expected: Option<&str>) {
        let [base, theirs, ours] = [base, theirs, ours].map(|text| text.replace('|', "\n"));
        let merged = merge(&base, &theirs, &ours).ok().map(|text| text.replace('\n', "|"));
        assert_eq!(merged.as_deref(), expected);
    }

    #[test]
    fn changes_that_do_not_collide_both_land() {
        check("a|b|", "A|b|", "a|B|", Some("A|B|"));
        check("# A|a|b|", "# A|a|# B|b|", "# A|a|Z|", Some("# A|a|# B|Z|"));
        check("a|", "a|x|y|", "a|x|z|", Some("a|x|y|x|z|"));
        check("a|", "a|# N||x|y|", "a|# N||x|z|", Some("a|# N||x|y||x|z|"));
        check(
            "# L|l||# M|",
            "# L|l|a|## A||# M|",
            "# L|l|## B||# M|",
            Some("# L|l|a|## A||## B||# M|"),
        );
        check("a|", "a|```|y|```|", "a|```|z|```|", Some("a|```|y|```|```|z|```|"));
        check("a|b|", "a|B|c|", "a|B|", Some("a|B|c|"));
        check("# A|a|b|", "# Z|a|b|# N|n|", "# A|a|B|", Some("# Z|a|B|# N|n|"));
        check("a", "a|x", "a|y", Some("a|x|y|"));
        check("a|", "a|x|", "a|x|y|", Some("a|x|y|"));
        check("# A|a|", "# Z|a|", "# A|a|y|", Some("# Z|a|y|"));
    }

    #[test]
    fn an_addition_stays_in_its_section() {
        check("# A|a|", "# A|a|# B|b|", "# A|a|y|", Some("# A|a|y|# B|b|"));
        check("# A|a|", "# A|a|# B|b|", "# A|a|## C|c|", Some("# A|a|## C|c|# B|b|"));
        check("# A|a|", "# Z|a|", "# A|a|## C|c|", Some("# Z|a|## C|c|"));
        check("# L|a|# L|b|", "# L|x|# L|a|# L|b|", "# L|a|# L|b|y|", Some("# L|x|# L|a|# L|b|y|"));
    }

    #[test]
    fn collisions_are_refused() {
        check("a|b|", "a|X|", "a|Y|", None);
        check("a|b|", "a|", "a|Y|", None);
        check("# A|a|# B|b|", "# A|a|", "# A|a|# B|b|## C|", None);
        check("# A|# B|b|", "# Z|z|# B|b|", "# A|y|# B|b|", None);
        check("# A|# B|", "# A|# N|x|# B|", "# A|# B|# N|y|", None);
        check("# A|a|# B|b|", "# A|a|", "# A|a|# B|b|y|", None);
        check("# A|a|", "# A|a|```|", "# A|a|# B|", None);
    }

    /// Lines that are kept, dropped, rewritten or added to, each with a name of its own.
    fn edited(base: &[String], script: &[u8], side: &str) -> Vec<String> {
        let edit = |(line, step): (&String, &u8)| match step {
            0 => vec![],
            1 => vec![format!("{} {side}\n", line.trim_end())],
            2 => vec![line.clone(), format!("{side} after {line}")],
            _ => vec![line.clone()],
        };
        base.iter().zip(script).flat_map(edit).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_clean_merge_keeps_every_change_once(
            steps in prop::collection::vec((0..4, 0..9u8, 0..9u8), 1..12),
        ) {
            let line = |(n, step): (usize, &(i32, u8, u8))| {
                format!("{}line {n}\n", if step.0 == 0 { "# " } else { "" })
            };
            let base: Vec<_> = steps.iter().enumerate().map(line).collect();
            let theirs = edited(&base, &steps.iter().map(|step| step.1).collect::<Vec<_>>(), "theirs");
            let ours = edited(&base, &steps.iter().map(|step| step.2).collect::<Vec<_>>(), "ours");
            if let Ok(merged) = merge(&base.concat(), &theirs.concat(), &ours.concat()) {
                for line in base.iter().chain(&theirs).chain(&ours) {
                    let stays = !base.contains(line) || (theirs.contains(line) && ours.contains(line));
                    let copies = merged.split_inclusive('\n').filter(|merged| merged == line).count();
                    prop_assert_eq!(copies, usize::from(stays), "{:?} in {:?}", line, merged);
                }
            }
        }

        #[test]
        fn a_marked_merge_loses_no_new_line(
            base in strategies::document(10),
            theirs in strategies::document(10),
            ours in strategies::document(10),
        ) {
            let (merged, collided) = merge_or_mark(&base, &theirs, &ours, ["a", "b"]);
            prop_assert_eq!(collided, crate::markdown::collision::has_markers(&merged));
            let has = |text: &str, line: &str| text.lines().any(|own| own == line);
            for line in theirs.lines().chain(ours.lines()).filter(|line| !line.trim().is_empty()) {
                prop_assert!(has(&base, line) || has(&merged, line), "{:?} in {:?}", line, merged);
            }
        }

        #[test]
        fn edits_to_different_sections_always_merge(
            sections in prop::collection::vec(("([xy]?\n){0,4}", "([xyz]?\n){0,4}", 0..3), 1..6),
        ) {
            let document = |writers: &[i32]| -> String {
                let section = |(n, (old, new, writer)): (usize, &(String, String, i32))| {
                    format!("# S{n}\n{}", if writers.contains(writer) { new } else { old })
                };
                sections.iter().enumerate().map(section).collect()
            };
            prop_assert_eq!(merge(&document(&[]), &document(&[1]), &document(&[2])), Ok(document(&[1, 2])));
        }

        #[test]
        fn a_merge_invents_no_line(
            base in strategies::document(10),
            theirs in strategies::document(10),
            ours in strategies::document(10),
        ) {
            if let Ok(merged) = merge(&base, &theirs, &ours) {
                prop_assert!(merged.lines().all(|line| theirs.lines().chain(ours.lines()).any(|l| l == line)));
            }
        }
    }
}
