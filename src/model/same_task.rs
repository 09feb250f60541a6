//! Whether two sessions have announced the same thing in other words.

use std::collections::BTreeSet;

use super::words::fold;

const FILLERS: [&str; 12] =
    ["a", "an", "the", "to", "of", "in", "on", "for", "and", "with", "after", "please"];

/// They have the same words. One may also name files, ids or numbers that the other leaves out.
pub fn is_same_task(one: &str, other: &str) -> bool {
    let [(words, names), (other_words, other_names)] = [one, other].map(terms);
    let has_same_names = names.is_subset(&other_names) || other_names.is_subset(&names);
    let says_enough = words.len() > 1 || (names == other_names && !names.is_empty());
    words == other_words && has_same_names && says_enough
}

/// Its plain words, and its others.
fn terms(task: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let task = fold(task);
    let terms =
        task.split_whitespace().map(|term| term.trim_matches(|c: char| !c.is_alphanumeric()));
    let terms = terms.filter(|term| !term.is_empty() && !FILLERS.contains(term)).map(str::to_owned);
    terms.partition(|term| {
        term.chars().count() > 1 && term.chars().all(|c| c.is_alphabetic() || c == '-')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_decide() {
        for (one, other, is_same) in [
            ("Cap the fare", "cap  fare.", true),
            ("F1 Cap the fare in `src/fare.rs`", "cap the fare", true),
            ("F1", "f1", true),
            ("Fix the typo in src/a.rs", "Fix the typo in src/b.rs", false),
            ("review part 1", "review part 2", false),
            ("fix tests", "fix tests of the parser", false),
            ("work", "work", false),
        ] {
            assert_eq!(is_same_task(one, other), is_same, "{one} / {other}");
        }
    }
}
