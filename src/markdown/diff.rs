//! Line diffs. The library bounds its search by the size of the input, never by a clock, so the
//! same texts give the same diff on every machine.

use std::hash::Hash;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, TextDiff};

/// The hunks of a unified diff, with no file header.
pub fn unified(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string()
}

/// `similar::capture_diff_slices` would compile all of the library's algorithms for each `T`.
pub(super) fn compare<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut steps, old, 0..old.len(), new, 0..new.len());
    steps.into_inner().into_inner().into_ops()
}
