//! Pinning a statement to lines of code by their content, and finding those lines again.
//!
//! All here is a function of text. Which files to look in is the api's to decide.

mod edited;
mod fingerprint;

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

pub use fingerprint::{Fingerprint, Match};
use jiff::Timestamp;

use super::code::{Code, Edition, Language};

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
    /// Absent for blank lines, for lines that their file repeats endlessly, and in a citation that 0.1.0 made.
    #[serde(rename = "imprint", default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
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

impl Place {
    pub fn overlaps(&self, other: &Self) -> bool {
        let share_a_line =
            |(one, other): (Lines, Lines)| one.from <= other.to && other.from <= one.to;
        self.file == other.file && self.lines.zip(other.lines).is_none_or(share_a_line)
    }
}

impl Citation {
    /// Whether both pin the same lines in the same place, whenever that was.
    pub fn pins_the_same(&self, other: &Self) -> bool {
        (&self.place, &self.sha256, &self.fingerprint)
            == (&other.place, &other.sha256, &other.fingerprint)
    }
}

/// A file's lines, whatever its line ends and BOM.
pub struct Source {
    bytes: Rc<[u8]>,
    /// Where each line starts, and then the length.
    starts: Rc<[usize]>,
    pub language: Language,
    edition: Edition,
    code: OnceCell<Code>,
    /// For each line, the sum of the checksums of those before it.
    sums: OnceCell<Vec<u32>>,
    /// The number and the checksum of each line that is not blank, without its indentation.
    written: OnceCell<Vec<(usize, u32)>>,
    /// The same file, for citations that the first edition made.
    first_edition: OnceCell<Box<Self>>,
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
        Self::unread(bytes.into(), starts, Language::of(path), Edition::LATEST)
    }

    fn unread(bytes: Rc<[u8]>, starts: Rc<[usize]>, language: Language, edition: Edition) -> Self {
        let (code, sums, written, first_edition) = Default::default();
        Self { bytes, starts, language, edition, code, sums, written, first_edition }
    }

    fn code(&self) -> &Code {
        self.code.get_or_init(|| Code::read(&self.bytes, self.language, self.edition))
    }

    /// The citation's fingerprint, with this file as the edition that made it reads it. The fingerprint of
    /// a later release cannot be read, which leaves the exact text to go by.
    fn reading<'c>(&self, citation: &'c Citation) -> Option<(&Self, &'c Fingerprint)> {
        let fingerprint = citation.fingerprint.as_ref()?;
        let edition = Edition::numbered(fingerprint.edition)?;
        if edition == self.edition {
            return Some((self, fingerprint));
        }
        let read_anew =
            || Self::unread(self.bytes.clone(), self.starts.clone(), self.language, edition);
        Some((self.first_edition.get_or_init(|| Box::new(read_anew())), fingerprint))
    }

    fn written_lines(&self) -> &[(usize, u32)] {
        let checksum = |number| {
            let line = self.line(number).filter(|line| !line.is_empty())?;
            Some((number, crc32fast::hash(line)))
        };
        self.written.get_or_init(|| (1..=self.line_count()).filter_map(checksum).collect())
    }

    /// Whether `lines` are the cited ones, at worst in another order.
    fn has_checksum_at(&self, citation: &Citation, Lines { from, to }: Lines) -> bool {
        let running = || {
            let add = |sum: &mut u32, line| {
                *sum = sum.wrapping_add(line);
                Some(*sum)
            };
            [0].into_iter().chain(line_checksums(&self.bytes).scan(0, add)).collect()
        };
        let sums = self.sums.get_or_init(running);
        let ends = from.checked_sub(1).and_then(|before| sums.get(before)).zip(sums.get(to));
        ends.is_some_and(|(before, last)| last.wrapping_sub(*before) == citation.checksum)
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
        let mut dense = String::new();
        let mut ends = Vec::new();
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
            fingerprint: self.fingerprint(place.lines),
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
        let all = (length..=self.line_count()).map(|to| Lines { from: to + 1 - length, to });
        all.filter(|lines| self.has_checksum_at(citation, *lines)).collect()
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

    /// The whole line `line` of `text`, as padlog 0.2.0 stored it.
    fn cited_by_first_edition(text: &[u8], line: usize) -> Citation {
        let Source { bytes, starts, language, .. } = Source::new("a.jsx", text);
        let place = Place { file: "a.jsx".into(), lines: Some(Lines { from: line, to: line }) };
        let citation = Source::unread(bytes, starts, language, Edition::First).cite(place);
        let stored = serde_json::to_string(&citation).unwrap().replace(r#""edition":1,"#, "");
        serde_json::from_str(&stored).unwrap()
    }

    #[test]
    fn a_citation_of_the_first_edition_keeps_its_meaning() {
        let citation =
            cited_by_first_edition(b"x = <p a='b'>See https://a.b in {30} days</p>;\n", 1);
        let sight = |text: &[u8]| Source::new("a.jsx", text).find_match(&citation);
        let second = Some(Lines { from: 2, to: 2 });
        assert_eq!(
            sight(b"y;\nx=<p a=\"b\">See https://a.b in {30} days</p>\n"),
            Match::Same(second)
        );
        assert_eq!(
            sight(b"y;\nx = <p a='b'>See https://a.b in {7} days</p>;\n"),
            Match::Edited(second)
        );

        let citation = cited_by_first_edition(b"y;\nx = '\xa3';\n", 2);
        assert_eq!(
            Source::new("a.jsx", b"y;\nx = '\xa5';\n").find_match(&citation),
            Match::Edited(second)
        );
    }

    #[test]
    fn a_citation_of_a_later_edition_goes_by_its_text() {
        let mut citation = cited_by_first_edition(b"f(1);\n", 1);
        citation.fingerprint.as_mut().unwrap().edition = 99;
        let sight = |text: &[u8]| Source::new("a.jsx", text).find_match(&citation);
        assert_eq!(sight(b"\nf(1);\n"), Match::Same(Some(Lines { from: 2, to: 2 })));
        assert_eq!(sight(b"f( 1 );\n"), Match::Unclear);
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
