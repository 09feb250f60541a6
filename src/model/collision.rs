//! What two lines of work changed, and where git's merge of them conflicts.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::diff;
use super::evidence::Lines;
use super::pattern::ancestors;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

/// By path. A rename is a deletion and an addition.
pub type Changed = BTreeMap<String, Change>;

/// What the changes `first` and `then` amount to. A file that was added and then changed is still new.
pub fn followed_by(mut first: Changed, then: Changed) -> Changed {
    for (path, change) in then {
        let known = first.entry(path).or_insert(change);
        if change == Change::Deleted {
            *known = change;
        }
    }
    first
}

/// False only if git is sure to merge the two without a conflict.
pub fn may_conflict(ours: &Changed, theirs: &Changed) -> bool {
    let reaches_into = |one: &Changed, other: &Changed| {
        let left = one.iter().filter(|(_, change)| **change == Change::Deleted);
        let maybe_renamed: HashSet<_> =
            left.flat_map(|(path, _)| ancestors(path)).filter(|above| !above.is_empty()).collect();
        // The same file, a file where the other has a directory, or a new file in a directory that moved.
        other.iter().any(|(path, change)| {
            one.contains_key(path)
                || ancestors(path).any(|above| {
                    one.contains_key(above)
                        || (*change == Change::Added && maybe_renamed.contains(above))
                })
        })
    };
    reaches_into(ours, theirs) || reaches_into(theirs, ours)
}

/// Whether `path` is among `changed`, or one of them is in the other's way as a directory.
pub fn overlaps(path: &str, changed: &Changed) -> bool {
    let inside = format!("{path}/");
    changed.contains_key(path)
        || ancestors(path).any(|above| changed.contains_key(above))
        || changed.range(inside.clone()..).next().is_some_and(|(next, _)| next.starts_with(&inside))
}

/// Whether a file that one side has deleted, and so perhaps renamed, matters to the other.
pub fn meet_in_a_deletion(ours: &Changed, theirs: &Changed) -> bool {
    let deletions = |changed: &Changed| -> Changed {
        let deleted = changed.iter().filter(|(_, change)| **change == Change::Deleted);
        deleted.map(|(path, change)| (path.clone(), *change)).collect()
    };
    may_conflict(&deletions(ours), theirs) || may_conflict(&deletions(theirs), ours)
}

/// One path that git cannot merge.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MergeConflict {
    pub path: String,
    /// What our file is called, if the other side has moved it to `path`.
    pub our_path: Option<String>,
    /// The mode and id of the base's, our and their version.
    pub stages: [Option<String>; 3],
    /// Empty unless the conflict is between lines of text.
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hunk {
    /// In our own file.
    pub lines: Lines,
    pub ours: String,
    pub base: String,
    pub theirs: String,
}

impl MergeConflict {
    pub fn has_both_sides(&self) -> bool {
        self.stages[1..].iter().all(Option::is_some)
    }

    pub fn our_blob(&self) -> Option<&str> {
        self.stages[1].as_deref()?.rsplit(' ').next()
    }

    /// Keeps only what tells it from another conflict in the same file.
    pub fn reduce_to_digest(&mut self) {
        let sides: Vec<_> = self.hunks.iter().map(|hunk| [&hunk.ours, &hunk.theirs]).collect();
        let content =
            if sides.is_empty() { format!("{:?}", self.stages) } else { format!("{sides:?}") };
        self.stages = [Some(format!("{:x}", crc32fast::hash(content.as_bytes()))), None, None];
        self.hunks.clear();
    }

    /// What is left of it without the conflicts that `others` have too.
    pub fn without(mut self, others: &[Self]) -> Option<Self> {
        let Some(other) = others.iter().find(|other| other.path == self.path) else {
            return Some(self);
        };
        if self.hunks.is_empty() {
            return (self.stages != other.stages).then_some(self);
        }
        self.hunks.retain(|hunk| {
            !other
                .hunks
                .iter()
                .any(|known| (&known.ours, &known.theirs) == (&hunk.ours, &hunk.theirs))
        });
        (!self.hunks.is_empty()).then_some(self)
    }

    pub fn cause(&self) -> &'static str {
        match &self.stages {
            _ if !self.hunks.is_empty() => "both changed these lines",
            [Some(_), Some(_), None] => "changed or renamed here, and deleted there",
            [Some(_), None, Some(_)] => "deleted here, and changed or renamed there",
            [None, Some(_), Some(_)] => "both added it",
            [Some(_), Some(_), Some(_)] => "both changed it",
            _ => "the two disagree on a name, or on a file or directory that moved",
        }
    }
}

/// Reads the `entries` that `git merge-tree` prints for a merge of the commits `labels`.
pub fn conflicts<'e>(
    entries: impl Iterator<Item = &'e str>,
    labels: [&str; 2],
) -> Vec<MergeConflict> {
    let mut by_path = BTreeMap::<_, [Option<String>; 3]>::new();
    for (entry, path) in entries.filter_map(|entry| entry.split_once('\t')) {
        // Git moves a file that is in a directory's way to a name with the commit's in it.
        let unmoved =
            labels.iter().find_map(|label| Some(path.split_once(&format!("~{label}"))?.0));
        let stages = by_path.entry(unmoved.unwrap_or(path)).or_default();
        if let Some((version, stage @ ("1" | "2" | "3"))) = entry.rsplit_once(' ') {
            stages[usize::from(stage.as_bytes()[0] - b'1')] = Some(version.to_owned());
        }
    }
    let conflict = |(path, stages): (&str, _)| MergeConflict {
        path: path.into(),
        stages,
        ..Default::default()
    };
    by_path.into_iter().map(conflict).collect()
}

/// The conflicts in `merged`, which has diff3 markers that end in these `labels`, ours and theirs.
/// Their lines are right only if `our_file` is given, which costs a diff.
pub fn hunks(merged: &str, labels: [&str; 2], our_file: Option<&str>) -> Vec<Hunk> {
    let is_marker = |line: &str, sign: char| line.chars().take_while(|c| *c == sign).count() >= 7;
    let mut hunks = Vec::new();
    let mut resolved = Vec::new();
    let mut lines = merged.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if !(is_marker(line, '<') && line.contains(labels[0])) {
            resolved.push(line);
            continue;
        }
        let ours: Vec<_> = lines.by_ref().take_while(|line| !is_marker(line, '|')).collect();
        let base = lines.by_ref().take_while(|line| !is_marker(line, '=')).collect();
        let theirs = lines
            .by_ref()
            .take_while(|line| !(is_marker(line, '>') && line.contains(labels[1])))
            .collect();
        let lines = Lines { from: resolved.len() + 1, to: resolved.len() + ours.len().max(1) };
        hunks.push(Hunk { lines, ours: ours.concat(), base, theirs });
        resolved.extend(ours);
    }
    let Some(our_file) = our_file else { return hunks };
    // Their other changes are merged in, and have moved the lines.
    let steps = diff::compare(&resolved, &our_file.split_inclusive('\n').collect::<Vec<_>>());
    let in_our_file = |line: usize| {
        let step = steps.iter().find(|step| step.old_range().contains(&(line - 1)));
        let within = |step: &similar::DiffOp| {
            (line - 1 - step.old_range().start).min(step.new_range().len().saturating_sub(1))
        };
        step.map_or(usize::MAX, |step| step.new_range().start + within(step) + 1)
            .min(our_file.lines().count().max(1))
    };
    for hunk in &mut hunks {
        hunk.lines = Lines { from: in_our_file(hunk.lines.from), to: in_our_file(hunk.lines.to) };
    }
    hunks
}
