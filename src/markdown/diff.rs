//! Line diffs. The library bounds its search by the size of the input, never by a clock, so the
//! same texts give the same diff on every machine.

use std::hash::Hash;

use similar::{Algorithm, DiffOp, TextDiff};

/// The hunks of a unified diff, with no file header.
pub fn unified(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string()
}

pub(super) fn compare<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    similar::capture_diff_slices(Algorithm::Myers, old, new)
}
