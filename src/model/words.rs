//! Matching that ignores case and Unicode normalisation, in any script.

use caseless::Caseless;
use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Code, Error, Result};

/// The form in which two texts compare equal if they differ only in case or normalisation.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    // Unicode tables are slow and most text is ASCII, so only the other runs go through them.
    while let Some(first) = rest.bytes().position(|byte| !byte.is_ascii()) {
        // The letter before the run may be the base of a combining mark.
        let start = first.saturating_sub(1);
        let end = rest[first..].find(|c: char| c.is_ascii()).map_or(rest.len(), |n| first + n);
        folded.push_str(&rest[..start]);
        folded.extend(rest[start..end].nfd().default_case_fold().nfc());
        rest = &rest[end..];
    }
    folded.push_str(rest);
    folded.make_ascii_lowercase();
    // Turkish capital İ folds to `i` plus a dot that nobody types.
    if folded.contains('\u{307}') { folded.replace("i\u{307}", "i") } else { folded }
}

/// A search in which every word must occur. Its methods take text from [`fold`].
pub struct Query {
    words: Vec<Finder<'static>>,
}

impl Query {
    pub fn parse(query: &str) -> Result<Self> {
        let words: Vec<_> =
            fold(query).split_whitespace().map(|word| Finder::new(word).into_owned()).collect();
        if words.is_empty() {
            return Err(Error::new(
                Code::EmptyInput,
                "the query is empty",
                "give a word to look for",
            ));
        }
        Ok(Self { words })
    }

    pub fn matches(&self, folded: &[u8]) -> bool {
        self.words.iter().all(|word| word.find(folded).is_some())
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// How many of the words occur.
    pub fn score(&self, folded: &[u8]) -> usize {
        self.words.iter().filter(|word| word.find(folded).is_some()).count()
    }

    /// The byte offset of the earliest word.
    pub fn first_hit(&self, folded: &[u8]) -> Option<usize> {
        self.words.iter().filter_map(|word| word.find(folded)).min()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn case_and_normalisation_do_not_matter() {
        for (one, other) in [
            ("STRASSE", "Straße"),
            ("ΟΔΟΣ", "οδος"),
            ("Cafe\u{301}", "CAFÉ"),
            ("РЕШЕНИЯ", "решения"),
            ("İstanbul", "istanbul"),
        ] {
            assert_eq!(fold(one), fold(other));
        }
        assert_ne!(fold("cafe"), fold("café"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn folding_by_runs_equals_folding_the_whole(text in "[aAeE ßÉΣж한\u{301}\u{323}\n]{0,20}") {
            let whole: String = text.nfd().default_case_fold().nfc().collect();
            prop_assert_eq!(fold(&text), whole);
        }
    }
}
