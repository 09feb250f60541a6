//! Citing lines of this checkout, and checking citations against it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::Api;
use crate::checkout::Checkout;
use crate::error::{Code, Error, Result};
use crate::model::evidence::{Citation, Freshness, Lines, Place, Source};
use crate::model::text::counted;

/// A citation as it stands in the reader's checkout.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Checked {
    pub file: String,
    /// Where the lines are now. Both are null for a whole file.
    pub line: Option<usize>,
    pub line_end: Option<usize>,
    pub freshness: Freshness,
    /// The first line as it was cited, if the lines have moved.
    pub moved_from: Option<usize>,
}

impl Checked {
    pub fn place(&self) -> Place {
        Place {
            file: self.file.clone(),
            lines: self.line.zip(self.line_end).map(|(from, to)| Lines { from, to }),
        }
    }
}

/// Reads each file once, however many citations name it.
pub struct Checker<'a> {
    checkout: &'a Checkout,
    sources: HashMap<String, Result<Source>>,
}

/// Bounds memory when thousands of files are cited.
const FILES_KEPT: usize = 64;

impl Api {
    pub(super) fn checker(&self) -> Checker<'_> {
        Checker { checkout: &self.checkout, sources: HashMap::new() }
    }
}

impl Checker<'_> {
    /// Pins `place`, whose file is named from the repository's root.
    pub fn cite(&mut self, place: &Place) -> Result<Citation> {
        let source = self.source(&place.file)?;
        source.cite(place.clone()).ok_or_else(|| {
            Error::new(
                Code::LinesNotFound,
                format!(
                    "{place} does not exist: the file has {}",
                    counted(source.line_count(), "line")
                ),
                "look at the file again, and cite lines that it has",
            )
        })
    }

    pub fn check(&mut self, citation: &Citation) -> Checked {
        let (freshness, place) =
            match self.source(&citation.place.file).map(|source| source.locate(citation)) {
                Ok(Some(place)) => (Freshness::Current, place),
                Err(error) if error.code == Code::FileNotFound => {
                    (Freshness::Missing, citation.place.clone())
                }
                Err(error) if error.code == Code::NotCheckedOut => {
                    (Freshness::Uncited, citation.place.clone())
                }
                Ok(None) | Err(_) => (Freshness::Changed, citation.place.clone()),
            };
        Checked {
            line: place.lines.map(|lines| lines.from),
            line_end: place.lines.map(|lines| lines.to),
            moved_from: citation
                .place
                .lines
                .filter(|_| place != citation.place)
                .map(|lines| lines.from),
            file: place.file,
            freshness,
        }
    }

    pub fn source(&mut self, file: &str) -> Result<&Source> {
        if self.sources.len() >= FILES_KEPT && !self.sources.contains_key(file) {
            self.sources.clear();
        }
        let read = || self.checkout.read_file(file).map(|bytes| Source::new(&bytes));
        self.sources.entry(file.to_owned()).or_insert_with(read).as_ref().map_err(Clone::clone)
    }
}
