//! Three-way merge of Markdown.
//!
//! Each side is first reduced to hunks: lines of the base, and what stands in their place. They
//! are aligned by section before they are aligned by line (`hunks`), so that a change never drifts
//! into a section that its writer did not touch.
//!
//! Hunks of the two sides that touch the same lines form a cluster. A cluster that only one side
//! changed takes that side's lines. Two additions at one place are both kept. Anything else is a
//! collision, unless both made the same change, or one made the other's change and added lines
//! below it. When in doubt it collides: a writer can settle a collision, but never learns of a
//! change that was dropped.
//!
//! Changes to separate lines can still meet, as when one opens a fence above the other's new
//! heading. So the result is parsed again, and must have the headings that its lines had
//! (`passage`). Last, a section that both sides made becomes one (`twin_sections`).
//!
//! Nothing depends on a clock or on who merges, so every clone comes to the same text.

use std::borrow::Cow;
use std::ops::Range;

use super::collision::between_markers;
use super::hunks::{self, Hunk, Layout};
use super::passage::{Passage, Placing};
use super::{end_line, is_blank, twin_sections};
use crate::model::three_way::pick;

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
/// Past this many pairs of lines, it is not worked out which rewrites which.
const MOST_COMPARED: usize = 1_000_000;

/// Joins what `theirs` and `ours` each did to `base`. Where both add, theirs comes first.
pub fn merge(base: &str, theirs: &str, ours: &str) -> Result<String, Vec<Collision>> {
    match pick(Some(base), [theirs, ours]) {
        Some(changed) => Ok(changed.to_owned()),
        None => with_merger([base, theirs, ours], |merger| merger.run(Placing::MustAgree)),
    }
}

/// Like [`merge`], but a collision keeps both versions between markers that carry `labels`.
/// Also returns whether there was one.
pub fn merge_or_mark(base: &str, theirs: &str, ours: &str, labels: [&str; 2]) -> (String, bool) {
    if let Some(changed) = pick(Some(base), [theirs, ours]) {
        return (changed.to_owned(), false);
    }
    with_merger([base, theirs, ours], |merger| match merger.run(Placing::FirstStands) {
        Ok(merged) => (merged, false),
        Err(_) => (merger.folded(merger.marked(labels)), true),
    })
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
    fn run(&self, placing: Placing) -> Result<String, Vec<Collision>> {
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
        match merged.into_document(&self.base, placing) {
            Some(document) => Ok(self.folded(document)),
            None => Err(clusters.iter().map(|cluster| self.collision(cluster)).collect()),
        }
    }

    fn folded(&self, merged: String) -> String {
        twin_sections::fold(merged, self.sides.each_ref().map(|side| &*side.headings))
    }

    fn marked(&self, labels: [&str; 2]) -> String {
        let clusters = self.clusters();
        let resolved: Vec<_> = clusters.iter().map(|cluster| self.resolve(cluster)).collect();
        // Then it is the changes together that break the outline, so each is in doubt.
        let is_in_doubt = resolved.iter().all(Option::is_some);
        let mut text = String::new();
        let mut copied = 0;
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
        let base = &self.base.lines[cluster.base.clone()];
        let includes = |long: &Passage<'_>, short: &Passage<'_>| {
            long.lines == short.lines || only_adds_to(base, &short.lines, &long.lines)
        };
        if !changed(OURS) || (changed(THEIRS) && includes(&theirs, &ours)) {
            Some(theirs)
        } else if !changed(THEIRS) || includes(&ours, &theirs) {
            Some(ours)
        } else {
            // A blank line that a new section took over was not rewritten.
            let only_add = base.iter().all(|line| is_blank(line));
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

/// Whether `long` changes `base` as `short` does, and then adds lines. Not if one of those may be
/// what `long` made of a line that `short` deleted.
fn only_adds_to(base: &[&str], short: &[&str], long: &[&str]) -> bool {
    let Some(added) = long.strip_prefix(short) else { return false };
    let [base, short, added] = [base, short, added]
        .map(|lines| lines.iter().copied().filter(|line| !is_blank(line)).collect::<Vec<_>>());
    if short.is_empty() || short.len() < base.len() || base.len() * long.len() > MOST_COMPARED {
        return false;
    }
    let closest =
        |line: &str, among: &[&str]| among.iter().map(|other| likeness(line, other)).max();
    base.iter().all(|line| closest(line, &added) <= closest(line, &short))
}

/// How many bytes two lines share at their starts and ends.
fn likeness(one: &str, other: &str) -> usize {
    let same = |(one, other): &(u8, u8)| one == other;
    let start = one.bytes().zip(other.bytes()).take_while(same).count();
    let end = one.bytes().rev().zip(other.bytes().rev()).take_while(same).count();
    (start + end).min(one.len())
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
        check("port: 80|debug: on|", "port: 443|debug: verbose|", "port: 443|", None);
        check("port: 80|debug: on|", "port: 443|tls|debug: off|", "port: 443|tls|", None);
    }

    #[test]
    fn a_section_that_both_made_is_one() {
        check("a|", "a||# R||r||# F||x|", "a||# f||y|", Some("a||# R||r||# F||x||y|"));
        check("", "# F|x|## S|s|# Z|", "# F|y|## S|t|", Some("# F|x|y|## S|s|t|# Z|"));
        check("a|", "a|# R|# F|x|", "a|# F|x|# Z|", Some("a|# R|# F|x|# Z|"));
        check("# A|", "# A|a|## F|x|", "# A|b|## F|y|", Some("# A|a|b|## F|x|y|"));
        check("# L|a|# L|", "# L|a|# L|# L|x|", "# L|b|# L|", Some("# L|b|# L|# L|x|"));

        let synced = |texts: [&str; 3]| {
            let [base, theirs, ours] = texts.map(|text| text.replace('|', "\n"));
            let (merged, collided) = merge_or_mark(&base, &theirs, &ours, ["a", "b"]);
            (merged.replace('\n', "|"), collided)
        };
        let apart = synced(["# A|# B|", "# A|# N|x|# B|", "# A|# B|# N|y|"]);
        assert_eq!(apart, ("# A|# N|x|y|# B|".into(), false));
        let (text, collided) = synced(["a|# B|", "x|# B|# R|# N|x|", "y|# B|# N|y|"]);
        assert!(collided && text.ends_with("# B|# R|# N|x|y|"), "{text}");
    }

    /// Lines that are kept, dropped, rewritten or added to, each with a name of its own.
    fn edited(base: &[String], script: &[u8], side: &str) -> Vec<String> {
        let edit = |(line, step): (&String, &u8)| match step {
            0 => vec![],
            1 => vec![format!("{} {side}\n", line.trim_end())],
            2 => vec![line.clone(), format!("{side} after {line}")],
            3 | 4 => vec![format!("{} by both\n", line.trim_end())],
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
                let is_rewrite = |step| [1, 3, 4].contains(&step);
                for (_, one, other) in steps {
                    let is_dropped_and_rewritten = one.min(other) == 0 && is_rewrite(one.max(other));
                    prop_assert!(!is_dropped_and_rewritten, "{:?}", merged);
                }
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
        fn sections_that_both_made_are_each_there_once(
            made in prop::array::uniform2(prop::sample::subsequence(vec!["F", "G", "H", "I"], 1..=4).prop_shuffle()),
        ) {
            let side = |side: usize| -> String {
                let sections = made[side].iter().map(|name| format!("\n## {name}\n\n- {name}{side}\n"));
                "# Title\n".to_owned() + &sections.collect::<String>()
            };
            let merged = merge("# Title\n", &side(0), &side(1)).unwrap();
            let sections = crate::markdown::selector::Sections::of(&merged);
            for (side, names) in made.iter().enumerate() {
                for name in names {
                    let section = sections.headings[sections.select(name).unwrap()].section();
                    prop_assert!(merged[section].contains(&format!("- {name}{side}\n")), "{:?}", merged);
                }
            }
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
