//! The versions of the rules by which text becomes tokens.

use std::borrow::Cow;

/// Its number is stored in each citation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    /// That of padlog 0.2.0. It knows no JSX, and takes all bytes that are not UTF-8 for one.
    First = 1,
    Second = 2,
}

impl Edition {
    pub const LATEST: Self = Self::Second;

    pub fn numbered(number: u32) -> Option<Self> {
        [Self::First, Self::Second].into_iter().find(|edition| *edition as u32 == number)
    }

    pub(super) fn is_space(self, c: char) -> bool {
        c.is_whitespace() && (c.is_ascii() || self == Self::First)
    }

    /// A byte that is not UTF-8 becomes a character of its own, with no guess at its encoding.
    pub(super) fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        if self == Self::First || str::from_utf8(bytes).is_ok() {
            return String::from_utf8_lossy(bytes);
        }
        let stand_in = |byte: &u8| char::from_u32(FOREIGN_BYTES + u32::from(*byte));
        let chunks = bytes.utf8_chunks();
        chunks
            .flat_map(|chunk| {
                chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stand_in))
            })
            .collect()
    }
}

/// The start of the private characters that stand for bytes.
const FOREIGN_BYTES: u32 = 0x10_ff00;

pub(super) fn is_foreign_byte(c: char) -> bool {
    u32::from(c) >= FOREIGN_BYTES
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Edition;
    use crate::model::code::{Code, Language};
    use crate::model::digest::sha256;
    use crate::model::evidence::{Lines, Match, Place, Source};

    macro_rules! files {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("../../../", $path)))),*] };
}

    const SAMPLES: [(&str, &str); 8] = files![
        "fixtures/code/fare.py",
        "fixtures/code/fare.rs",
        "fixtures/code/fare.ts",
        "fixtures/code/Fare.jsx",
        "fixtures/code/fare.go",
        "fixtures/code/fare.cpp",
        "fixtures/code/Fare.cs",
        "fixtures/code/fare.yml",
    ];
    const OWN_CODE: [(&str, &str); 3] = files![
        "src/model/code/lexer/strings.rs",
        "src/setup/opencode-plugin.js",
        "src/web/ui/src/api.ts"
    ];

    /// Users have stored digests like these. If one changes, add an edition instead of changing it here.
    #[test]
    fn each_edition_keeps_its_digests() {
        let digests = |edition| {
            SAMPLES.map(|(path, text)| {
                let mut code = Code::read(text.as_bytes(), Language::of(path), edition);
                while code.tokens.pop_if(|last| !last.is_written).is_some() {}
                let bytes: Vec<_> =
                    code.tokens.iter().flat_map(|token| token.hash.to_le_bytes()).collect();
                sha256(&bytes)[..24].to_owned()
            })
        };
        assert_eq!(
            digests(Edition::First),
            [
                "a2cebee910d43996180930ee",
                "8bf251102add40368cbd8180",
                "c690ac496fe938d4a434a1fb",
                "1f7070d68d291ede352d8023",
                "62a2527d1a597bf351f0e499",
                "97aa0dc7268ab70777dc8a4a",
                "07752b395b2991ffe11f75f5",
                "0cde3de870d85f240d19f72d"
            ]
        );
        assert_eq!(
            digests(Edition::Second),
            [
                "fc0dfe3e6cf2361ef53cd09e",
                "930945fe87d5df13bcd543f3",
                "250487cabf3266140d1ab0b7",
                "9e4ff840e89ecf106bd82d54",
                "37cc37408709b893b346122d",
                "fac41243c4027b4da3723bff",
                "498b166b3c12136579de538c",
                "0cde3de870d85f240d19f72d"
            ]
        );
    }

    /// The offsets of the letters, digits and operators outside of comments, which these files keep on lines of their own.
    fn places_that_matter(text: &str) -> Vec<usize> {
        let is_comment = |line: &str| {
            let starts =
                |marks: &[&str]| marks.iter().any(|mark| line.trim_start().starts_with(mark));
            // These lines are inside strings.
            starts(&["// ", "/*", "* ", "# A"]) && !starts(&["// within", "// billed"])
        };
        let mut places = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let matters =
                |(_, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || b"+-<>=&".contains(byte);
            if !is_comment(line) {
                places.extend(line.bytes().enumerate().filter(matters).map(|(at, _)| start + at));
            }
            start += line.len();
        }
        places
    }

    fn stays_current(path: &str, text: &str, at: usize, reach: usize) -> bool {
        let source = Source::new(path, text.as_bytes());
        let line = text[..at].matches('\n').count() + 1;
        let lines = Lines {
            from: line.saturating_sub(reach).max(1),
            to: (line + reach).min(source.line_count()),
        };
        let citation = source.cite(Place { file: path.into(), lines: Some(lines) }).unwrap();
        let mut changed = text.as_bytes().to_vec();
        changed[at] = if changed[at] == b'7' { b'8' } else { b'7' };
        matches!(Source::new(path, &changed).find_match(&citation), Match::Same(_))
    }

    #[test]
    fn no_change_to_a_sample_stays_current() {
        for (path, text) in SAMPLES {
            for at in places_that_matter(text) {
                assert!(!stays_current(path, text, at, at % 3), "{path}: {}", &text[at..]);
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_change_to_our_own_code_stays_current(
            (path, text) in prop::sample::select(&OWN_CODE[..]),
            place: prop::sample::Index,
            reach in 0_usize..8,
        ) {
            let at = *place.get(&places_that_matter(text));
            prop_assert!(!stays_current(path, text, at, reach), "{}: {:.80}", path, &text[at..]);
        }
    }
}
