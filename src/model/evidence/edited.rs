//! Telling where cited code is now that it says something else.

use std::collections::HashMap;

use super::{Citation, Imprint, Lines, Source};
use crate::model::code::{Block, Language, Role};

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
    /// The lines that are most like the cited ones, other than those that overlap `taken`.
    pub fn edited(&self, citation: &Citation, taken: &[Lines]) -> Option<Resemblance> {
        let (imprint, cited) = (citation.imprint.as_ref()?, citation.place.lines?);
        let text = citation.text.as_deref().unwrap_or_default();
        let words = Words::of(text);
        let resemblance = |lines: Lines, has_its_name: bool| {
            let likeness = words.likeness(&Words::of(&self.shown(Some(lines))));
            let neighbours = self.shared_neighbours(lines, imprint);
            let is_in_scope = self.scope_at(self.first_token_on(lines.from)) == imprint.scope;
            let is_original = match imprint.name {
                Some(_) => has_its_name && is_in_scope,
                None => {
                    neighbours == 2
                        || (is_in_scope
                            && likeness >= 0.5
                            && (neighbours == 1 || imprint.scope != 0))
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
        let candidates: Vec<_> = match &imprint.name {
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
                self.between_neighbours(imprint, cited)
                    .into_iter()
                    .chain(windows)
                    .map(|lines| (lines, false))
                    .collect()
            }
        };
        let is_free = |lines: &Lines| {
            taken.iter().all(|other| other.to < lines.from || lines.to < other.from)
        };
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

    /// Its offset. The token of a plain line includes its indentation.
    fn first_token_on(&self, line: usize) -> usize {
        let text = self.text(Some(Lines { from: line, to: line })).unwrap_or_default();
        let token = if self.language == Language::Plain { text } else { text.trim_ascii_start() };
        self.starts[line - 1] + text.len() - token.len()
    }

    /// What stands between the lines that stood around the cited ones, if only one place fits.
    fn between_neighbours(&self, imprint: &Imprint, cited: Lines) -> Option<Lines> {
        let written = (1..=self.line_count()).filter_map(|number| {
            self.line(number)
                .filter(|line| !line.is_empty())
                .map(|line| (number, crc32fast::hash(line)))
        });
        // The edges of the file count as lines with the checksum 0.
        let lines: Vec<_> = [(0, 0)].into_iter().chain(written).chain([(0, 0)]).collect();
        let reach = 2 * (cited.to - cited.from) + 6;
        let [above, below] = imprint.neighbours;
        let mut gaps =
            (0..lines.len()).filter(|start| lines[*start].1 == above).filter_map(|start| {
                let length =
                    lines[start + 1..].iter().take(reach).position(|(_, line)| *line == below)?;
                (length > 0)
                    .then(|| Lines { from: lines[start + 1].0, to: lines[start + length].0 })
            });
        gaps.next().filter(|_| gaps.next().is_none())
    }

    /// The few runs of `length` lines whose lines have most of their words from `words`.
    fn likeliest_windows(&self, words: &Words<'_>, length: usize) -> Vec<Lines> {
        const TRIED: usize = 8;
        let score = |line: &str| {
            words_in(line).map(|word| if words.0.contains_key(word) { 1 } else { -1 }).sum()
        };
        let scores: Vec<i64> = self.shown(None).lines().map(score).collect();
        let length = length.min(scores.len()).max(1);
        let mut windows: Vec<_> =
            (1..).zip(scores.windows(length).map(|lines| lines.iter().sum::<i64>())).collect();
        windows.sort_by_key(|(_, score)| -score);
        windows
            .iter()
            .take(TRIED)
            .map(|(from, _)| Lines { from: *from, to: from + length - 1 })
            .collect()
    }
}

/// How often each word and sign occurs.
struct Words<'t>(HashMap<&'t str, usize>);

impl<'t> Words<'t> {
    fn of(text: &'t str) -> Self {
        let mut counts = HashMap::new();
        words_in(text).for_each(|word| *counts.entry(word).or_default() += 1);
        Self(counts)
    }

    fn likeness(&self, other: &Words<'_>) -> f64 {
        let shared: usize = self
            .0
            .iter()
            .map(|(word, count)| other.0.get(word).map_or(0, |own| *own.min(count)))
            .sum();
        let total: usize = self.0.values().chain(other.0.values()).sum();
        2.0 * shared as f64 / total.max(1) as f64
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
