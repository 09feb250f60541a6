//! Knowing cited code again after it was moved or formatted, and never taking other code for it.

use serde::{Deserialize, Serialize};

use super::{Citation, Lines, Source};
use crate::model::code::{Block, Code, Edition, Language, Role, Token};
use crate::model::digest::sha256;

/// With fewer tokens, the same code elsewhere may well be chance.
const DISTINCT_FROM: usize = 8;
/// The same for a file in which a token is a line.
const DISTINCT_FROM_BYTES: usize = 40;
/// How many tokens are compared for one citation. Only a file that repeats itself needs more.
const MOST_COMPARED: usize = 500_000;
/// Placing a run costs as much as comparing so many tokens.
const COST_OF_A_RUN: usize = 20;

/// What cited lines say and where they stand, in a form that no formatter changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// The [`Edition`] that made its tokens.
    #[serde(default = "first_edition")]
    pub(super) edition: u32,
    /// How many tokens there are, the sum of their hashes, and a digest of them in their order.
    tokens: usize,
    sum: u32,
    digest: String,
    /// Checksums of the tokens before and after, and of the nearest lines that are not blank.
    beside: [u32; 2],
    pub(super) neighbours: [u32; 2],
    /// Checksums of the names of the definitions around it, and of the branches that it is in.
    pub(super) scope: u32,
    branches: u32,
    /// Whether it ends where a Python block that it opens does, or starts with no decorator above.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_whole: bool,
    /// It starts with a comment, so what comments say is part of it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_comments: bool,
    /// How many other places in its scope, and in its file, had the same tokens.
    copies: [usize; 2],
    /// The function or type that it is all of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

fn first_edition() -> u32 {
    Edition::First as u32
}

impl Fingerprint {
    /// Whether its file had the same code in another place too.
    pub fn had_twin(&self) -> bool {
        self.copies[1] > 0
    }
}

/// What one file has of a citation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// The lines are absent for a whole file.
    Same(Option<Lines>),
    Edited(Option<Lines>),
    /// Something of it may be left, but not so that its place can be told.
    Unclear,
    Gone,
}

/// A run of tokens.
#[derive(Clone, Copy)]
struct Run<'c> {
    all: &'c [Token],
    first: usize,
    end: usize,
}

impl Source {
    pub(super) fn fingerprint(&self, lines: Option<Lines>) -> Option<Fingerprint> {
        let Lines { from, to } = lines.unwrap_or(Lines { from: 1, to: usize::MAX });
        let is_cited =
            |token: &Token| token.is_written && token.last_line >= from && token.line <= to;
        let first = self.code().with_comments.iter().find(|token| is_cited(token))?;
        let has_comments = first.is_comment && (lines.is_some() || self.code().tokens.is_empty());
        let tokens = self.tokens(has_comments);
        let run = Run {
            all: tokens,
            first: tokens.iter().position(is_cited)?,
            end: tokens.iter().rposition(is_cited)? + 1,
        };
        // Some lines of a long string are known by their text alone.
        if run.end == run.first + 1
            && (tokens[run.first].line < from || tokens[run.first].last_line > to)
        {
            return None;
        }
        let mut fingerprint = Fingerprint {
            edition: self.edition as u32,
            tokens: run.end - run.first,
            sum: sum(&tokens[run.first..run.end]),
            digest: digest(&tokens[run.first..run.end]),
            beside: self.beside(run),
            neighbours: lines.map_or([0; 2], |lines| self.neighbours(lines)),
            scope: self.scope_at(tokens[run.first].at),
            branches: self.branches(run),
            is_whole: self.is_whole(run),
            has_comments,
            copies: [0; 2],
            name: lines.and_then(|lines| self.name_of(lines)),
        };
        let all = self.runs(&fingerprint)?;
        let in_scope = all.iter().filter(|run| self.is_in_scope(**run, &fingerprint)).count();
        fingerprint.copies = [in_scope, all.len()].map(|count| count.saturating_sub(1));
        Some(fingerprint)
    }

    /// Looks for `citation` in the file that it was made in, under whatever name.
    pub fn find_match(&self, citation: &Citation) -> Match {
        let sighting = self
            .reading(citation)
            .and_then(|(source, fingerprint)| source.sight_fingerprint(citation, fingerprint));
        let by_text = || self.locate(citation).map(|place| Match::Same(place.lines));
        match sighting.or_else(by_text).unwrap_or(Match::Unclear) {
            Match::Same(lines) if self.hides_a_change(citation, lines) => Match::Edited(lines),
            sighting => sighting,
        }
    }

    /// Whether `lines` differ from the cited ones in a way that only a later edition than theirs sees.
    fn hides_a_change(&self, citation: &Citation, lines: Option<Lines>) -> bool {
        let (Some((source, _)), Some(text)) = (self.reading(citation), &citation.text) else {
            return false;
        };
        if source.edition == self.edition || self.has_at(citation, lines) {
            return false;
        }
        let Lines { from, to } = lines.unwrap_or(Lines { from: 1, to: self.line_count() });
        let parts =
            [&self.bytes[..self.starts[from - 1]], text.as_bytes(), &self.bytes[self.starts[to]..]];
        let as_cited = parts.concat();
        let reads_the_same = |source: &Self| {
            let then = Code::read(&as_cited, source.language, source.edition);
            digest(&then.tokens) == digest(&source.code().tokens)
        };
        // The first test shows that the cited text was put back in the right place.
        reads_the_same(source) && !reads_the_same(self)
    }

    /// `None` if the file repeats the code too often to tell.
    fn sight_fingerprint(&self, citation: &Citation, fingerprint: &Fingerprint) -> Option<Match> {
        let Some(cited) = citation.place.lines else {
            let is_same = self.has_at(citation, None)
                || self.fingerprint(None).is_some_and(|now| now.digest == fingerprint.digest);
            return Some(if is_same { Match::Same(None) } else { Match::Edited(None) });
        };
        if self.has_at(citation, Some(cited)) && self.neighbours(cited) == fingerprint.neighbours {
            return Some(Match::Same(Some(cited)));
        }
        let all = self.runs(fingerprint)?;
        let in_scope: Vec<_> =
            all.iter().copied().filter(|run| self.is_in_scope(*run, fingerprint)).collect();
        let places = |runs: &[Run<'_>]| {
            runs.iter().map(|run| self.lines_of(*run, citation)).collect::<Vec<_>>()
        };
        let at_home = |lines: &Lines| self.shared_neighbours(*lines, fingerprint);
        let nearest = places(&in_scope)
            .into_iter()
            .max_by_key(|lines| (at_home(lines), usize::MAX - lines.from.abs_diff(cited.from)));
        let original = || self.edited(citation, &places(&all));
        Some(match nearest {
            // If a copy has gone, it may be the cited one, and a twin must not stand in for it.
            Some(lines) if in_scope.len() > fingerprint.copies[0] => {
                let is_displaced = at_home(&lines) < 2;
                match is_displaced
                    .then(original)
                    .flatten()
                    .filter(|found| found.is_in_its_place && found.is_original)
                {
                    Some(original) => Match::Edited(Some(original.lines)),
                    None => Match::Same(Some(lines)),
                }
            }
            Some(lines) if at_home(&lines) == 2 && lines == cited => Match::Same(Some(lines)),
            _ => match (original().filter(|found| found.is_original), &places(&all)[..]) {
                (Some(original), _) => Match::Edited(Some(original.lines)),
                // A check that has left its function says nothing of that function any more.
                (None, [only]) if self.has_scope_of(citation) && fingerprint.copies[1] == 0 => {
                    Match::Edited(Some(*only))
                }
                // What is around it was renamed.
                (None, [only])
                    if fingerprint.copies[1] == 0
                        && (self.is_distinct(citation) || at_home(only) > 0) =>
                {
                    Match::Same(Some(*only))
                }
                (None, []) if fingerprint.name.is_some() || self.has_closed_over(fingerprint) => {
                    Match::Gone
                }
                _ => Match::Unclear,
            },
        })
    }

    /// Where this other file has the cited code, each with whether that is in the same scope.
    /// Code too short to be known elsewhere is nowhere.
    pub fn copies_of(&self, citation: &Citation) -> Vec<(Option<Lines>, bool)> {
        let Some((source, fingerprint)) =
            self.reading(citation).filter(|_| self.is_distinct(citation))
        else {
            return Vec::new();
        };
        if citation.place.lines.is_none() {
            return Vec::from_iter(
                (self.find_match(citation) == Match::Same(None)).then_some((None, true)),
            );
        }
        let copy = |run: Run<'_>| {
            (Some(source.lines_of(run, citation)), source.is_in_scope(run, fingerprint))
        };
        let copies = source.runs(fingerprint).into_iter().flatten().map(copy);
        copies.filter(|(lines, _)| !self.hides_a_change(citation, *lines)).collect()
    }

    /// Whether the cited lines are a part of a definition that is still here.
    pub fn has_scope_of(&self, citation: &Citation) -> bool {
        let is_a_part = |(_, fingerprint): &(_, &Fingerprint)| {
            fingerprint.name.is_none() && fingerprint.scope != 0
        };
        let Some((source, fingerprint)) = self.reading(citation).filter(is_a_part) else {
            return false;
        };
        let mut named =
            source.code().blocks.iter().filter(|block| matches!(block.role, Role::Named(_)));
        named.any(|block| source.scope_at(block.inside.start) == fingerprint.scope)
    }

    fn is_distinct(&self, citation: &Citation) -> bool {
        let tokens = citation.fingerprint.as_ref().map_or(0, |fingerprint| fingerprint.tokens);
        let is_long_text =
            citation.text.as_ref().is_some_and(|text| text.trim().len() >= DISTINCT_FROM_BYTES);
        tokens >= DISTINCT_FROM || is_long_text
    }

    fn tokens(&self, has_comments: bool) -> &[Token] {
        if has_comments { &self.code().with_comments } else { &self.code().tokens }
    }

    /// The runs with the fingerprint's tokens, where those mean what they meant. `None` if there are too many.
    fn runs(&self, fingerprint: &Fingerprint) -> Option<Vec<Run<'_>>> {
        let tokens = self.tokens(fingerprint.has_comments);
        let mut candidates = Vec::new();
        let mut rolling = 0_u32;
        for (last, token) in tokens.iter().enumerate() {
            rolling = rolling.wrapping_add(short(token));
            let Some(first) = (last + 1).checked_sub(fingerprint.tokens.max(1)) else { continue };
            let run = Run { all: tokens, first, end: last + 1 };
            if rolling == fingerprint.sum && self.stands_alone(run, fingerprint) {
                candidates.push(run);
            }
            rolling = rolling.wrapping_sub(short(&tokens[first]));
        }
        if candidates.len() * (fingerprint.tokens.saturating_add(COST_OF_A_RUN))
            > MOST_COMPARED.max(tokens.len() * 2)
        {
            return None;
        }
        candidates.retain(|run| {
            digest(&tokens[run.first..run.end]) == fingerprint.digest
                && self.branches(*run) == fingerprint.branches
                && (!fingerprint.is_whole || self.is_whole(*run))
        });
        Some(candidates)
    }

    /// `x = 1` is not part of `a.x = 10 + y`: each end is at a line's edge, or beside what it was.
    fn stands_alone(&self, run: Run<'_>, fingerprint: &Fingerprint) -> bool {
        let tokens = run.all;
        let written = |token: &&Token| token.is_written;
        let before = tokens[..run.first].iter().rfind(written);
        let after = tokens[run.end..].iter().find(written);
        let beside = self.beside(run);
        (before.is_none_or(|token| token.last_line < tokens[run.first].line && !token.binds_next)
            || beside[0] == fingerprint.beside[0])
            && (after.is_none_or(|token| {
                token.line > tokens[run.end - 1].last_line && !token.binds_previous
            }) || beside[1] == fingerprint.beside[1])
    }

    fn beside(&self, run: Run<'_>) -> [u32; 2] {
        let tokens = run.all;
        [tokens[..run.first].last(), tokens.get(run.end)].map(|token| token.map_or(0, short))
    }

    /// A Python function that gains a last statement or a decorator has changed, though every
    /// cited line is still there.
    fn is_whole(&self, run: Run<'_>) -> bool {
        if self.language != Language::Python {
            return false;
        }
        let Lines { from, to } = self.span(run);
        let blocks = &self.code().blocks;
        let later = &blocks[blocks.partition_point(|block| block.first_line < from)..];
        let starts_here = later.iter().take_while(|block| block.first_line <= to);
        let line_before = run.all[..run.first].last().and_then(|token| self.line(token.line));
        let is_decorated = line_before.is_some_and(|line| line.starts_with(b"@"));
        !is_decorated
            && starts_here.map(|block| block.last_line).max().is_some_and(|last| last <= to)
    }

    fn is_in_scope(&self, run: Run<'_>, fingerprint: &Fingerprint) -> bool {
        self.scope_at(run.all[run.first].at) == fingerprint.scope
    }

    pub(super) fn scope_at(&self, at: usize) -> u32 {
        scope_of(self.code().around(at))
    }

    /// The keywords of the branches between the run and the nearest definition around it.
    fn branches(&self, run: Run<'_>) -> u32 {
        let around = self.code().around(run.all[run.first].at).rev();
        let keywords = around.map_while(|block| match &block.role {
            Role::Branch(keyword) => Some(format!("{keyword}\n")),
            Role::Named(_) => None,
        });
        crc32fast::hash(keywords.collect::<String>().as_bytes())
    }

    fn span(&self, run: Run<'_>) -> Lines {
        let tokens = &run.all[run.first..run.end];
        let to = tokens.iter().map(|token| token.last_line).max().unwrap_or(1);
        Lines { from: tokens[0].line, to }
    }

    /// The run's lines, with any blank or partial ones that were cited along with them.
    fn lines_of(&self, run: Run<'_>, citation: &Citation) -> Lines {
        let span = self.span(run);
        let length = citation.place.lines.map_or(0, |lines| lines.to.saturating_sub(lines.from));
        let starts = span.from.min(span.to.saturating_sub(length))
            ..=span.from.max(span.to.saturating_sub(length));
        let mut choices = starts.map(|from| Lines { from, to: from + length });
        let is_as_cited = |lines: &Lines| {
            self.has_checksum_at(citation, *lines) && self.has_at(citation, Some(*lines))
        };
        choices.find(is_as_cited).unwrap_or(span)
    }

    /// The nearest lines above and below that are not blank.
    pub(super) fn neighbours(&self, lines: Lines) -> [u32; 2] {
        let written = self.written_lines();
        let above = &written[..written.partition_point(|(number, _)| *number < lines.from)];
        let below = &written[written.partition_point(|(number, _)| *number <= lines.to)..];
        [above.last(), below.first()].map(|line| line.map_or(0, |(_, checksum)| *checksum))
    }

    pub(super) fn shared_neighbours(&self, lines: Lines, fingerprint: &Fingerprint) -> usize {
        self.neighbours(lines)
            .iter()
            .zip(fingerprint.neighbours)
            .filter(|(now, then)| **now == *then)
            .count()
    }

    /// Whether the lines that stood around the code now stand together.
    fn has_closed_over(&self, fingerprint: &Fingerprint) -> bool {
        (1..=self.line_count() + 1)
            .any(|from| self.neighbours(Lines { from, to: from - 1 }) == fingerprint.neighbours)
    }

    fn name_of(&self, lines: Lines) -> Option<String> {
        let covered = self
            .code()
            .blocks
            .iter()
            .filter(|block| block.first_line >= lines.from && block.last_line <= lines.to);
        let first = covered.min_by_key(|block| (block.first_line, usize::MAX - block.last_line))?;
        let is_all = (first.last_line + 1..=lines.to)
            .all(|number| self.line(number).is_none_or(<[u8]>::is_empty))
            && self.with_preface(first.first_line) <= lines.from + 1;
        match &first.role {
            // A plain line is no name, and may hold what must not be stored.
            Role::Named(name) if is_all && self.language != Language::Plain => Some(name.clone()),
            _ => None,
        }
    }

    /// The first of the comments, attributes and decorators directly above `line`, or else `line`.
    pub(super) fn with_preface(&self, line: usize) -> usize {
        let is_preface = |number: &usize| {
            self.line(*number).and_then(<[u8]>::first).is_some_and(|first| b"@#/*".contains(first))
        };
        (1..line).rev().take_while(is_preface).last().unwrap_or(line)
    }
}

fn scope_of<'c>(around: impl Iterator<Item = &'c Block>) -> u32 {
    let names = around.filter_map(|block| match &block.role {
        Role::Named(name) => Some(format!("{name}\n")),
        Role::Branch(_) => None,
    });
    crc32fast::hash(names.collect::<String>().as_bytes())
}

fn short(token: &Token) -> u32 {
    (token.hash >> 32) as u32 ^ token.hash as u32
}

fn sum(tokens: &[Token]) -> u32 {
    tokens.iter().map(short).fold(0, u32::wrapping_add)
}

fn digest(tokens: &[Token]) -> String {
    let bytes: Vec<_> = tokens.iter().flat_map(|token| token.hash.to_le_bytes()).collect();
    sha256(&bytes)[..24].to_owned()
}
