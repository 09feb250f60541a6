//! A pad as passages, each credited to the revision that gave it its present text.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::error::Result;
use crate::markdown::lines;
use crate::markdown::selector::Sections;
use crate::model::ids;
use crate::search::{Indexed, Passage};
use crate::store::pads::StoredPad;
use crate::store::{Snapshot, Store};

/// In a longer one, a line that matches would count for too little.
const LONGEST_PASSAGE: usize = 4_000;
/// How much of a pad's history is read to find who wrote what.
const MOST_BYTES_READ: usize = 20_000_000;
const UNKNOWN_WRITER: &str = "an earlier writer";

/// A section's selector and heading, and one part of its text.
type Piece = (Option<(String, String)>, String);

impl Store {
    pub(super) fn passages(&self, stored: &StoredPad, indexed: Option<&Indexed>) -> Vec<Passage> {
        let StoredPad { id, snapshot, pad, .. } = stored;
        let passage = |(place, (section, text)): (usize, Piece)| Passage {
            id: id.number,
            key: ids::key(id.number, &pad.header.uid),
            label: id.to_string(),
            title: pad.header.title.clone(),
            state: pad.header.state,
            section,
            is_first: place == 0,
            text,
            by: UNKNOWN_WRITER.to_owned(),
            time: snapshot.time,
        };
        let mut passages: Vec<_> = pieces(&pad.body).into_iter().enumerate().map(passage).collect();
        // A revision that cannot be read costs the writers' names, and not the pad.
        let _ = self.credit(&mut passages, snapshot, indexed);
        passages
    }

    /// Follows each passage back through the revisions that have it too.
    fn credit(
        &self,
        passages: &mut [Passage],
        tip: &Snapshot,
        indexed: Option<&Indexed>,
    ) -> Result<()> {
        let mut pending = vec![(tip.clone(), Vec::from_iter(passages))];
        let mut bytes_read = 0;
        while let Some((revision, mut passages)) = pending.pop() {
            for passage in &mut passages {
                passage.time = revision.time;
            }
            if bytes_read > MOST_BYTES_READ {
                continue;
            }
            for parent in &revision.parents {
                if let Some(indexed) = indexed.filter(|indexed| indexed.tip == *parent) {
                    let known = credits(&indexed.passages);
                    passages.retain_mut(|passage| {
                        let credit = known.get(&content(&passage.section, &passage.text)).copied();
                        if let Some((by, time)) = credit {
                            passage.by = by.to_owned();
                            passage.time = time;
                        }
                        credit.is_none()
                    });
                    continue;
                }
                let parent = self.snapshot(*parent)?;
                let (pad, _) = self.parse_pad(self.pad_file(&parent)?)?;
                bytes_read += pad.body.len();
                let earlier = pieces(&pad.body);
                let earlier: HashSet<_> =
                    earlier.iter().map(|(section, text)| content(section, text)).collect();
                let is_older = |passage: &mut &mut Passage| {
                    earlier.contains(&content(&passage.section, &passage.text))
                };
                let older: Vec<_> = passages.extract_if(.., is_older).collect();
                if !older.is_empty() {
                    pending.push((parent, older));
                }
            }
            for passage in passages {
                passage.by.clone_from(&revision.actor);
            }
        }
        Ok(())
    }
}

/// What makes two passages the same. A selector changes with the headings around it.
fn content<'p>(section: &'p Option<(String, String)>, text: &'p str) -> (Option<&'p str>, &'p str) {
    (section.as_ref().map(|(_, heading)| heading.as_str()), text)
}

fn credits(passages: &[Passage]) -> HashMap<(Option<&str>, &str), (&str, Timestamp)> {
    let credit =
        passages.iter().map(|one| (content(&one.section, &one.text), (one.by.as_str(), one.time)));
    credit.collect()
}

fn pieces(body: &str) -> Vec<Piece> {
    let Sections { headings, selectors } = Sections::of(body);
    let ends = headings.iter().map(|heading| heading.start).chain([body.len()]);
    let starts = headings.iter().zip(selectors).map(|(heading, selector)| {
        (heading.content_start, Some((selector, heading.plain.clone())))
    });
    let mut pieces = Vec::new();
    for ((start, section), end) in [(0, None)].into_iter().chain(starts).zip(ends) {
        let text = &body[start..end];
        if section.is_some() || !text.trim().is_empty() || headings.is_empty() {
            pieces.extend(parts(text).into_iter().map(|part| (section.clone(), part)));
        }
    }
    pieces
}

/// At least one, and cut between lines.
fn parts(text: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    for line in lines(text.trim()) {
        match parts.last_mut().filter(|last| last.len() < LONGEST_PASSAGE) {
            Some(last) => last.push_str(line),
            None => parts.push(line.to_owned()),
        }
    }
    parts
}
