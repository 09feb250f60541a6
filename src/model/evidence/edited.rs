//! Telling where cited code is now that it says something else.

use std::collections::{HashMap, HashSet};

use super::{Citation, Fingerprint, Lines, Source};
use crate::model::code::{Block, Role};

/// Lines that may be what the cited ones have become.
#[derive(Clone, Copy, Debug)]
pub struct Resemblance {
    pub lines: Lines,
    /// The share of words that the two have in common, from 0 to 1.
    pub likeness: f64,
    /// It has the cited definition's name, or stands where the cited lines stood. So in their
    /// own file, it is they.
    pub is_original: bool,
    /// It stands between the very lines that the cited ones stood between.
    pub(super) is_in_its_place: bool,
    has_its_name: bool,
}

impl Resemblance {
    /// Whether it can be taken for the cited code even in another place.
    pub fn is_convincing(&self) -> bool {
        let least = match self.has_its_name {
            true if self.is_original => 0.2,
            true => 0.4,
            false => 0.7,
        };
        self.likeness >= least
    }

    /// Of several, the highest is the likeliest.
    pub fn rank(&self) -> (bool, bool, u32) {
        (self.is_original, self.has_its_name, (self.likeness * 1_000.0) as u32)
    }
}

impl Source {
    /// The lines that are most like the cited ones, other than those that overlap `taken`, which is in order.
    pub fn edited(&self, citation: &Citation, taken: &[Lines]) -> Option<Resemblance> {
        let (source, fingerprint) = self.reading(citation)?;
        source.most_alike(citation, fingerprint, taken)
    }

    fn most_alike(
        &self,
        citation: &Citation,
        fingerprint: &Fingerprint,
        taken: &[Lines],
    ) -> Option<Resemblance> {
        let cited = citation.place.lines?;
        let text = citation.text.as_deref().unwrap_or_default();
        let words = Words::of(text);
        let resemblance = |lines: Lines, has_its_name: bool| {
            let likeness = Words::of(&self.shown(Some(lines))).likeness(&words);
            let neighbours = self.shared_neighbours(lines, fingerprint);
            let is_in_scope = self.scope_at(self.first_token_on(lines.from)) == fingerprint.scope;
            let is_original = match fingerprint.name {
                Some(_) => has_its_name && is_in_scope,
                None => {
                    neighbours == 2
                        || (is_in_scope
                            && likeness >= 0.5
                            && (neighbours == 1 || fingerprint.scope != 0))
                }
            };
            Resemblance {
                lines,
                likeness,
                is_original,
                is_in_its_place: neighbours == 2,
                has_its_name,
            }
        };
        let mut candidates: Vec<_> = match &fingerprint.name {
            Some(name) => {
                let has_preface = text.trim_start().starts_with(['@', '#', '/', '*']);
                let definition = |block: &Block| {
                    let Role::Named(own) = &block.role else { return None };
                    let from = if has_preface {
                        self.with_preface(block.first_line)
                    } else {
                        block.first_line
                    };
                    let is_comparable = own == name || block.inside.len() < 2 * text.len();
                    is_comparable.then_some((Lines { from, to: block.last_line }, own == name))
                };
                self.code().blocks.iter().filter_map(definition).collect()
            }
            None => {
                let windows = self.likeliest_windows(&words, cited.to - cited.from + 1);
                self.between_neighbours(fingerprint, cited)
                    .into_iter()
                    .chain(windows)
                    .map(|lines| (lines, false))
                    .collect()
            }
        };
        let is_free = |lines: &Lines| {
            let next = taken.get(taken.partition_point(|other| other.to < lines.from));
            next.is_none_or(|other| lines.to < other.from)
        };
        // All blocks of a minified file are on one line.
        let mut seen = HashSet::new();
        candidates.retain(|(lines, is_named)| seen.insert((lines.from, lines.to, *is_named)));
        let found = candidates
            .into_iter()
            .filter(|(lines, _)| is_free(lines))
            .map(|(lines, named)| resemblance(lines, named));
        found.max_by_key(|one| {
            (
                one.is_original && one.is_in_its_place,
                one.rank(),
                usize::MAX - one.lines.from.abs_diff(cited.from),
            )
        })
    }

    /// Its offset.
    fn first_token_on(&self, line: usize) -> usize {
        let tokens = &self.code().with_comments;
        let first = tokens.get(tokens.partition_point(|token| token.line < line));
        first.map_or(usize::MAX, |token| token.at)
    }

    /// What stands between the lines that stood around the cited ones, if only one place fits.
    fn between_neighbours(&self, fingerprint: &Fingerprint, cited: Lines) -> Option<Lines> {
        let written = self.written_lines().iter().copied();
        // The edges of the file count as lines with the checksum 0.
        let lines: Vec<_> = [(0, 0)].into_iter().chain(written).chain([(0, 0)]).collect();
        let reach = 2 * (cited.to - cited.from) + 6;
        let [above, below] = fingerprint.neighbours;
        let places_of = |wanted| {
            lines
                .iter()
                .enumerate()
                .filter(move |(_, (_, line))| *line == wanted)
                .map(|(place, _)| place)
        };
        let ends: Vec<_> = places_of(below).collect();
        let mut gaps = places_of(above).filter_map(|start| {
            let end = *ends.get(ends.partition_point(|end| *end <= start))?;
            let fits = (2..=reach).contains(&(end - start));
            fits.then(|| Lines { from: lines[start + 1].0, to: lines[end - 1].0 })
        });
        gaps.next().filter(|_| gaps.next().is_none())
    }

    /// The few runs of `length` lines whose lines have most of their words from `words`.
    fn likeliest_windows(&self, words: &Words<'_>, length: usize) -> Vec<Lines> {
        const TRIED: usize = 8;
        let score = |line: &str| {
            words_in(line)
                .map(|word| if words.counts.contains_key(word) { 1 } else { -1 })
                .sum::<i64>()
        };
        let mut sums = vec![0_i64];
        for line in self.shown(None).lines() {
            sums.push(sums[sums.len() - 1] + score(line));
        }
        let length = length.min(sums.len() - 1).max(1);
        let scores = sums.iter().zip(sums.iter().skip(length)).map(|(before, last)| last - before);
        let mut windows: Vec<_> = (1..).zip(scores).collect();
        windows.sort_by_key(|(_, score)| -score);
        windows
            .iter()
            .take(TRIED)
            .map(|(from, _)| Lines { from: *from, to: from + length - 1 })
            .collect()
    }
}

/// How often each word and sign occurs.
struct Words<'t> {
    counts: HashMap<&'t str, usize>,
    total: usize,
}

impl<'t> Words<'t> {
    fn of(text: &'t str) -> Self {
        let mut counts = HashMap::new();
        words_in(text).for_each(|word| *counts.entry(word).or_default() += 1);
        Self { total: counts.values().sum(), counts }
    }

    fn likeness(&self, other: &Words<'_>) -> f64 {
        let in_both = |(word, count): (&&str, &usize)| {
            other.counts.get(*word).map_or(0, |own| *own.min(count))
        };
        let shared: usize = self.counts.iter().map(in_both).sum();
        2.0 * shared as f64 / (self.total + other.total).max(1) as f64
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
