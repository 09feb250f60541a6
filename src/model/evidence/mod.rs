//! Pinning a statement to lines of code by their content, and finding those lines again.
//!
//! All here is a function of text. Which files to look in is the api's to decide.

mod edited;
mod imprint;

use std::cell::OnceCell;
use std::fmt;

pub use imprint::{Imprint, Sighting};
use jiff::Timestamp;

use super::code::{Code, Language};

use serde::{Deserialize, Serialize};

use super::digest::sha256;
use super::keyword::keywords;
use super::text;

keywords! {
    /// In the order from least to most doubtful.
    Freshness, "freshness" {
        Uncited = "uncited",
        Current = "current",
        Changed = "changed",
        Missing = "missing",
    }
}

impl Freshness {
    pub fn is_stale(self) -> bool {
        self > Self::Current
    }
}

/// Counted from 1, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Lines {
    pub from: usize,
    pub to: usize,
}

/// `FILE[:FROM[-TO]]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    /// Absent for the whole file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<Lines>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    #[serde(flatten)]
    pub place: Place,
    /// Of the lines, each ended by LF.
    pub sha256: String,
    /// The sum of the lines' CRC-32s, which finds moved lines in one pass.
    pub checksum: u32,
    /// How many other places in the file had the same lines.
    #[serde(default)]
    pub twins: usize,
    /// The lines themselves, unless they are too long or must not be shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Absent for blank lines, and in a citation that 0.1.0 made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imprint: Option<Imprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

/// The state of the repository in which something was written down.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    /// HEAD. A squash or a rebase may leave a clone without that commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub time: Timestamp,
}

impl Citation {
    /// Whether both pin the same lines in the same place, whenever that was.
    pub fn pins_the_same(&self, other: &Self) -> bool {
        (&self.place, &self.sha256, &self.imprint) == (&other.place, &other.sha256, &other.imprint)
    }
}

/// A file's lines, whatever its line ends and BOM.
pub struct Source {
    bytes: Vec<u8>,
    /// Where each line starts, and then the length.
    starts: Vec<usize>,
    pub language: Language,
    code: OnceCell<Code>,
}

impl Source {
    pub fn new(path: &str, file: &[u8]) -> Self {
        let mut bytes = text::decode(file).map(String::into_bytes).unwrap_or_else(|_| {
            // Code in an old encoding still has lines.
            let unix = |(at, byte): (usize, &u8)| match byte {
                b'\r' => (file.get(at + 1) != Some(&b'\n')).then_some(b'\n'),
                _ => Some(*byte),
            };
            file.iter().enumerate().filter_map(unix).collect()
        });
        if bytes.last().is_some_and(|last| *last != b'\n') {
            bytes.push(b'\n');
        }
        let starts =
            [0].into_iter().chain(memchr::memchr_iter(b'\n', &bytes).map(|end| end + 1)).collect();
        Self { bytes, starts, language: Language::of(path), code: OnceCell::new() }
    }

    fn code(&self) -> &Code {
        self.code.get_or_init(|| Code::read(&String::from_utf8_lossy(&self.bytes), self.language))
    }

    /// Like [`Self::text`], to show to someone.
    pub fn shown(&self, lines: Option<Lines>) -> String {
        String::from_utf8_lossy(self.text(lines).unwrap_or_default()).into_owned()
    }

    fn line(&self, number: usize) -> Option<&[u8]> {
        self.text(Some(Lines { from: number, to: number })).map(<[u8]>::trim_ascii)
    }

    /// Each place where `quote` stands, white space aside.
    pub fn places_of(&self, quote: &str) -> Vec<Lines> {
        let (mut dense, mut ends) = (String::new(), Vec::new());
        for line in self.shown(None).lines() {
            dense.extend(line.split_whitespace());
            ends.push(dense.len());
        }
        let quote: String = quote.split_whitespace().collect();
        let line_of = |offset: usize| ends.partition_point(|end| *end <= offset) + 1;
        let starts = dense.match_indices(&quote).map(|(at, _)| at).filter(|_| !quote.is_empty());
        let mut places: Vec<_> = starts
            .map(|at| Lines { from: line_of(at), to: line_of(at + quote.len() - 1) })
            .collect();
        places.dedup();
        places
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Those lines, or all, if the file has them.
    pub fn text(&self, lines: Option<Lines>) -> Option<&[u8]> {
        let Some(Lines { from, to }) = lines else { return Some(&self.bytes) };
        self.bytes.get(
            *self.starts.get(from.checked_sub(1)?)?..*self.starts.get(to).filter(|_| from <= to)?,
        )
    }

    pub fn cite(&self, place: Place) -> Option<Citation> {
        let text = self.text(place.lines)?;
        let checksum = line_checksums(text).fold(0, u32::wrapping_add);
        let mut citation = Citation {
            sha256: sha256(text),
            checksum,
            twins: 0,
            text: Some(self.shown(place.lines)),
            imprint: self.imprint(place.lines),
            origin: None,
            place,
        };
        citation.twins = self.candidates(&citation).len().saturating_sub(1);
        Some(citation)
    }

    /// Whether `lines` are the cited ones, byte for byte.
    pub fn has_at(&self, citation: &Citation, lines: Option<Lines>) -> bool {
        self.text(lines).is_some_and(|text| sha256(text) == citation.sha256)
    }

    /// Where the very same text is now: the copy nearest to where it was.
    pub fn locate(&self, citation: &Citation) -> Option<Place> {
        let is_at = |lines| self.has_at(citation, lines);
        if is_at(citation.place.lines) {
            return Some(citation.place.clone());
        }
        // If a copy has gone, it may be the cited one, and a twin must not stand in for it.
        let mut candidates =
            Some(self.candidates(citation)).filter(|found| found.len() > citation.twins)?;
        let from = citation.place.lines?.from;
        candidates.sort_by_key(|lines| lines.from.abs_diff(from));
        let found = candidates.into_iter().take(100).find(|lines| is_at(Some(*lines)))?;
        Some(Place { file: citation.place.file.clone(), lines: Some(found) })
    }

    /// The places with the cited checksum: the same lines, at worst in another order.
    fn candidates(&self, citation: &Citation) -> Vec<Lines> {
        let Some(length) =
            citation.place.lines.and_then(|lines| lines.to.checked_sub(lines.from)?.checked_add(1))
        else {
            return Vec::new();
        };
        let running = line_checksums(&self.bytes).scan(0_u32, |sum, line| {
            *sum = sum.wrapping_add(line);
            Some(*sum)
        });
        let sums: Vec<_> = [0].into_iter().chain(running).collect();
        let ends = (length..sums.len())
            .filter(|end| sums[*end].wrapping_sub(sums[end - length]) == citation.checksum);
        ends.map(|to| Lines { from: to + 1 - length, to }).collect()
    }
}

fn line_checksums(text: &[u8]) -> impl Iterator<Item = u32> {
    text.split_inclusive(|byte| *byte == b'\n').map(crc32fast::hash)
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lines {
            None => f.write_str(&self.file),
            Some(Lines { from, to }) if from == to => write!(f, "{}:{from}", self.file),
            Some(Lines { from, to }) => write!(f, "{}:{from}-{to}", self.file),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_twin_does_not_stand_in_for_a_changed_line() {
        let line = |from| Place { file: "f".into(), lines: Some(Lines { from, to: from }) };
        let citation = Source::new("f", b"true\nx\ntrue\n").cite(line(1)).unwrap();
        assert_eq!(Source::new("f", b"false\nx\ntrue\n").locate(&citation), None);
        assert_eq!(Source::new("f", b"y\ntrue\nx\ntrue\n").locate(&citation), Some(line(2)));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn cited_lines_are_found_exactly_when_they_are_there(
            cited in "([ab]\n){1,3}",
            later in "([abc]\n){0,8}",
            line_end in prop::sample::select(vec!["\n", "\r\n"]),
        ) {
            let lines = Lines { from: 2, to: 1 + cited.len() / 2 };
            let citation = Source::new("f", format!("top\n{cited}").as_bytes()).cite(Place { file: "f".into(), lines: Some(lines) }).unwrap();
            let source = Source::new("f", later.trim_end().replace('\n', line_end).as_bytes());
            let found = source.locate(&citation).map(|place| source.text(place.lines).unwrap());
            prop_assert_eq!(found, later.contains(&cited).then_some(cited.as_bytes()));
        }
    }
}
