//! Line diffs that finish quickly on any input.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, TextDiff};

/// Past this the diff is still right, only coarser.
const PATIENCE: Duration = Duration::from_millis(500);

/// The hunks of a unified diff, with no file header.
pub fn unified(old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    diff.unified_diff().context_radius(2).to_string()
}

/// Compares many pairs of sequences within one time budget.
pub(super) struct Differ {
    deadline: Instant,
}

impl Differ {
    pub fn new() -> Self {
        Self { deadline: Instant::now() + PATIENCE }
    }

    pub fn compare<T: Eq + Hash + Ord>(&self, old: &[T], new: &[T]) -> Vec<DiffOp> {
        similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(self.deadline))
    }
}
