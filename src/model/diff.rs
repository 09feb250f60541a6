//! Line diffs. The library bounds its search by the size of the input, never by a clock, so the
//! same texts give the same diff on every machine.
//!
//! Its `TextDiff` would compile each of its algorithms several times over. Here the one that is used
//! is compiled once, for numbers.

use std::collections::HashMap;
use std::hash::Hash;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, DiffableStr, group_diff_ops};

const CONTEXT_LINES: usize = 2;

/// The hunks of a unified diff, with no file header.
pub fn unified(old: &str, new: &str) -> String {
    let old = old.tokenize_lines();
    let new = new.tokenize_lines();
    let mut text = String::new();
    for hunk in group_diff_ops(compare(&old, &new), CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            text += &format!("{}{}", change.tag(), change.value());
            if !change.value().ends_with_newline() {
                text += "\n\\ No newline at end of file\n";
            }
        }
    }
    text
}

/// The steps that turn `old` into `new`.
pub fn compare<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut numbers = HashMap::new();
    let mut number = |item| {
        let next = numbers.len();
        *numbers.entry(item).or_insert(next)
    };
    let old: Vec<_> = old.iter().map(&mut number).collect();
    let new: Vec<_> = new.iter().map(&mut number).collect();
    compare_numbers(&old, &new)
}

fn compare_numbers(old: &[usize], new: &[usize]) -> Vec<DiffOp> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut steps, old, 0..old.len(), new, 0..new.len());
    steps.into_inner().into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use similar::TextDiff;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_unified_diff_is_the_library_s(old in "([abc]?(\n|\r\n)){0,20}a?", new in "([abc]?(\n|\r\n)){0,20}a?") {
            let expected = TextDiff::from_lines(&old, &new).unified_diff().context_radius(2).to_string();
            prop_assert_eq!(super::unified(&old, &new), expected);
        }
    }
}
