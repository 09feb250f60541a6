//! A change as the lines that it adds and removes, wherever in their files. Unlike a patch id, that
//! can be found in part, as it is after a conflict was resolved.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// With fewer new lines, another's commit may well have them by chance.
const FEW: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Patch {
    added: HashSet<u64>,
    removed: HashSet<u64>,
}

impl Patch {
    /// The change to the text file `name`.
    pub fn of_text(name: &[u8], old: &[u8], new: &[u8]) -> Self {
        let mut counts = HashMap::<&[u8], i64>::new();
        for (text, step) in [(old, -1), (new, 1)] {
            for line in text.split(|byte| *byte == b'\n') {
                *counts.entry(line.trim_ascii()).or_default() += step;
            }
        }
        // Braces and blank lines are in every change.
        let says_something =
            |line: &[u8]| line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        let lines = |sign: i64| {
            let changed = counts
                .iter()
                .filter(|(line, count)| count.signum() == sign && says_something(line));
            changed.map(|(line, _)| hash((name, line))).collect()
        };
        Self { added: lines(1), removed: lines(-1) }
    }

    /// A change that has no lines, such as one to an image or a mode.
    pub fn of_whole<T: Hash>(name: &[u8], old: Option<T>, new: Option<T>) -> Self {
        let [removed, added] = [old, new]
            .map(|version| HashSet::from_iter(version.map(|version| hash((name, version)))));
        Self { added, removed }
    }

    pub fn len(&self) -> usize {
        self.added.len() + self.removed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_small(&self) -> bool {
        self.added.len() < FEW
    }

    pub fn common(&self, other: &Self) -> Self {
        Self { added: &self.added & &other.added, removed: &self.removed & &other.removed }
    }

    pub fn add(&mut self, other: &Self) {
        self.added.extend(&other.added);
        self.removed.extend(&other.removed);
    }

    pub fn without(&self, other: &Self) -> Self {
        Self { added: &self.added - &other.added, removed: &self.removed - &other.removed }
    }

    pub fn inverse(&self) -> Self {
        Self { added: self.removed.clone(), removed: self.added.clone() }
    }

    /// How much of it `other` has too, in percent.
    pub fn share_in(&self, other: &Self) -> usize {
        percent(self.common(other).len(), self.len())
    }

    /// The same for its new lines, or if it has none for the removed ones.
    pub fn added_share_in(&self, other: &Self) -> usize {
        match self.added.len() {
            0 => self.share_in(other),
            added => percent(self.added.intersection(&other.added).count(), added),
        }
    }

    /// Whether `evidence` is most likely this patch. It must have `least` percent of the new lines.
    pub fn is_likely(&self, evidence: &Self, least: usize) -> bool {
        if !self.is_small() {
            return self.added_share_in(evidence) >= least && self.share_in(evidence) >= 40;
        }
        // Whoever rewrites lines removes them too, so a deletion is told by what else the other did.
        let least_own = if self.added.is_empty() { 90 } else { 50 };
        let least = if self.added.is_empty() { 90 } else { 100 };
        self.added_share_in(evidence) >= least
            && self.share_in(evidence) >= 50
            && evidence.share_in(self) >= least_own
    }
}

fn percent(part: usize, whole: usize) -> usize {
    part * 100 / whole.max(1)
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch(change: &str) -> Patch {
        let lines = |letters: &str| letters.replace("", "\n").into_bytes();
        let (old, new) = change.split_once('>').unwrap();
        Patch::of_text(b"f", &lines(old), &lines(new))
    }

    #[test]
    fn what_counts_as_the_same_change() {
        for (branch, commit, is_likely) in [
            (">abcdefghij", ">abcdefg", true),
            (">abcdefghij", ">abcdef", false),
            (">abcdefghij", "xy>abcdefghijklmnopqrstuvw", true),
            (">abcde{}", "abcde>abcde{}", false),
            ("x>y", "z>y", true),
            ("x>y", "x>z", false),
            (">ab", ">a", false),
            (">a", ">abcdef", false),
            ("abcde>", "abcd>", false),
            ("abcdefghij>", "abcdefghi>", true),
            ("abcde>", "abcde>vwxyz", false),
            ("klmnopqrstuvwxyz>abcde", ">abcde", false),
        ] {
            assert_eq!(patch(branch).is_likely(&patch(commit), 70), is_likely, "{branch} {commit}");
        }
    }
}
