//! Citing lines of a checkout, and checking citations against it. It knows no session and no document.

mod file_set;
mod renames;
mod search;

use crate::model::evidence::Match;
use std::collections::HashMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use self::renames::RenameHistory;
use crate::bounds::Bound;
use crate::cache::Cache;
use crate::checkout::{Checkout, Secrecy, Version};
use crate::error::{Code, Error, Result};
use crate::model::diff;
use crate::model::evidence::{Citation, Freshness, Lines, Origin, Place, Source};
use crate::model::secrets::SecretPolicy;
use crate::model::text::{abbreviate, counted};

pub use self::file_set::FileSet;

/// Of longer lines a citation keeps only digests.
const LONGEST_TEXT: usize = 16_000;
/// Bounds memory when thousands of files are cited.
const BYTES_KEPT: usize = 8_000_000;

/// A citation as it stands in the reader's checkout.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Checked {
    /// Where the code is now, or if that cannot be told, where it was.
    pub file: String,
    /// Both are null for a whole file.
    pub line: Option<usize>,
    pub line_end: Option<usize>,
    pub freshness: Freshness,
    /// The first line as it was cited, if the lines have moved.
    pub moved_from: Option<usize>,
    pub moved_from_file: Option<String>,
    /// It says the same in another layout.
    pub reformatted: bool,
    /// Whether the place is where the code is now.
    pub placed: bool,
    /// The code as it was cited, where that was asked for and is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cited: Option<String>,
    /// From the code as cited to what is there now, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl Checked {
    pub fn place(&self) -> Place {
        Place {
            file: self.file.clone(),
            lines: self.line.zip(self.line_end).map(|(from, to)| Lines { from, to }),
        }
    }
}

/// Reads each file once and asks git each thing once, however many citations need it.
pub struct Checker<'a> {
    checkout: &'a Checkout,
    version: Version,
    sources: HashMap<(Version, String), Result<Rc<Source>>>,
    bytes_kept: usize,
    secrecies: HashMap<String, Option<Secrecy>>,
    pub renames: RenameHistory<'a>,
}

impl<'a> Checker<'a> {
    pub fn new(checkout: &'a Checkout, cache: Cache, version: Version) -> Self {
        Self {
            checkout,
            version,
            sources: HashMap::new(),
            bytes_kept: 0,
            secrecies: HashMap::new(),
            renames: RenameHistory::new(checkout, cache),
        }
    }

    /// Pins `place`, whose file is named from the repository's root. If the citation keeps only digests,
    /// the reason comes with it.
    pub fn cite(&mut self, place: &Place, origin: Origin) -> Result<(Citation, Option<String>)> {
        let source = self.source(&place.file)?;
        let mut citation = source.cite(place.clone()).ok_or_else(|| {
            let lines = counted(source.line_count(), "line");
            let hint = "look at the file again, and cite lines that it has";
            Error::new(
                Code::LinesNotFound,
                format!("{place} does not exist: the file has {lines}"),
                hint,
            )
        })?;
        citation.origin = Some(origin);
        let text = citation.text.take().unwrap_or_default();
        let reason = if let Some(secrecy) = self.secrecy(&place.file) {
            citation.fingerprint.iter_mut().for_each(|fingerprint| fingerprint.name = None);
            secrecy.to_string()
        } else if text.len() > LONGEST_TEXT {
            "it is long".to_owned()
        } else if SecretPolicy::default().check("code", &text, "").is_err() {
            "it seems to hold a credential".to_owned()
        } else {
            return Ok((Citation { text: Some(text), ..citation }, None));
        };
        Ok((citation, Some(reason)))
    }

    /// Why no text of `file` may be stored.
    pub fn secrecy(&mut self, file: &str) -> Option<Secrecy> {
        *self.secrecies.entry(file.to_owned()).or_insert_with(|| self.checkout.secrecy(file))
    }

    /// The lines within `place` that hold `quote`, which must stand there once.
    pub fn quoted(&mut self, place: &Place, quote: &str) -> Result<Place> {
        let mut found = self.source(&place.file)?.places_of(quote);
        found.retain(|lines| {
            place.lines.is_none_or(|within| within.from <= lines.to && lines.from <= within.to)
        });
        let quote = abbreviate(quote, 60);
        match found[..] {
            [lines] => Ok(Place { file: place.file.clone(), lines: Some(lines) }),
            [] => {
                let hint = "copy the text from the file as it is now";
                Err(Error::new(
                    Code::LinesNotFound,
                    format!("{place} does not hold \"{quote}\""),
                    hint,
                ))
            }
            _ => {
                let lines: Vec<_> = found.iter().map(|lines| lines.from.to_string()).collect();
                let message = format!(
                    "{place} holds \"{quote}\" at the lines {}",
                    abbreviate(&lines.join(", "), 200)
                );
                Err(Error::new(
                    Code::AmbiguousQuote,
                    message,
                    "quote more of it, or cite FILE:LINE with the quote",
                ))
            }
        }
    }

    pub fn check(&mut self, citation: &Citation) -> Checked {
        let (freshness, found) = self.search(citation);
        let cited = &citation.place;
        let placed = found.is_some();
        let place = found.unwrap_or_else(|| cited.clone());
        let is_as_cited = |source: Rc<Source>| source.has_at(citation, place.lines);
        let first_line = |place: &Place| place.lines.map(|lines| lines.from);
        Checked {
            reformatted: freshness == Freshness::Current
                && !self.source(&place.file).is_ok_and(is_as_cited),
            line: first_line(&place),
            line_end: place.lines.map(|lines| lines.to),
            moved_from: first_line(cited).filter(|_| first_line(cited) != first_line(&place)),
            moved_from_file: (place.file != cited.file).then(|| cited.file.clone()),
            file: place.file,
            freshness,
            placed,
            cited: None,
            diff: None,
        }
    }

    /// Whether the cited code is still in its own file. Unlike a check, this never asks git where it went.
    pub fn finds_unchanged(&mut self, citation: &Citation) -> bool {
        self.source(&citation.place.file)
            .is_ok_and(|source| matches!(source.find_match(citation), Match::Same(_)))
    }

    /// Adds to `checked` what has become of the cited code, if that is stale.
    pub fn add_diff(&mut self, checked: &mut Checked, citation: &Citation, bound: Bound) {
        if !checked.freshness.is_stale() {
            return;
        }
        let now = if checked.placed { self.code_at(&checked.place()) } else { String::new() };
        let diff = self.cited_text(citation).map(|then| diff::unified(&then, &now));
        checked.diff = diff.map(|diff| bound.excerpt(&diff, "the diff is longer"));
    }

    pub fn cited_text(&mut self, citation: &Citation) -> Option<String> {
        citation.text.clone().or_else(|| self.recovered(citation)?.text)
    }

    pub fn code_at(&mut self, place: &Place) -> String {
        self.source(&place.file).map(|source| source.shown(place.lines)).unwrap_or_default()
    }

    pub fn source(&mut self, file: &str) -> Result<Rc<Source>> {
        self.source_in(self.version, file)
    }

    fn source_in(&mut self, version: Version, file: &str) -> Result<Rc<Source>> {
        let key = (version, file.to_owned());
        if let Some(known) = self.sources.get(&key) {
            return known.clone();
        }
        if self.bytes_kept > BYTES_KEPT {
            self.sources.clear();
            self.bytes_kept = 0;
        }
        let bytes = self.checkout.read_version(version, file);
        self.bytes_kept += bytes.as_ref().map_or(0, Vec::len);
        let source = bytes.map(|bytes| Rc::new(Source::new(file, &bytes)));
        self.sources.insert(key, source.clone());
        source
    }
}
