//! Glob syntax: `*`, `?`, `**`, `{a,b}` and classes.
//!
//! Web frameworks put brackets in real names, as in `app/[id]/page.tsx`. So brackets are a class
//! only if they hold nothing but ranges, or if their path segment has a wildcard too.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::error::{Code, Error, Result};

/// Bounds the work of comparing two globs, which grows with the product of their sizes.
const MOST_EXPANDED_BYTES: usize = 4_096;

/// One item of a sequence, or any number of any items.
#[derive(Clone, Debug)]
pub enum Step<T> {
    One(T),
    Many,
}

#[derive(Clone, Debug)]
pub enum Character {
    Exactly(char),
    Class { ranges: Vec<RangeInclusive<char>>, negated: bool },
}

pub type Segment = Vec<Step<Character>>;

#[derive(Debug)]
pub struct Glob {
    /// What its braces expand to.
    pub paths: Vec<Vec<Step<Segment>>>,
    /// The longest plain text in each of them. A path that holds none cannot match.
    landmarks: Vec<String>,
}

impl Glob {
    pub fn parse(text: &str) -> Result<Self> {
        let alternatives = expand(text)?;
        let mut paths: Vec<_> = alternatives.iter().map(|path| parse_path(path)).collect();
        // `src/{auth,db}` means what the shell would make of it: two directories.
        for (place, text) in alternatives.iter().enumerate().filter(|_| alternatives.len() > 1) {
            if is_literal(&paths[place]) && !super::looks_like_file(text) {
                paths.push(paths[place].iter().cloned().chain(anything()).collect());
            }
        }
        Ok(Self::new(paths))
    }

    /// `directory` and all below it.
    pub fn tree(directory: &str) -> Self {
        let itself = literal_path(directory);
        let below = itself.iter().cloned().chain(anything()).collect();
        Self::new(vec![itself, below])
    }

    fn new(paths: Vec<Vec<Step<Segment>>>) -> Self {
        let landmarks = paths.iter().map(|path| longest_plain_text(path)).collect();
        Self { paths, landmarks }
    }

    pub fn is_literal(&self) -> bool {
        matches!(&self.paths[..], [only] if is_literal(only))
    }

    pub fn matches(&self, path: &str) -> bool {
        if !self.landmarks.iter().any(|landmark| path.contains(landmark)) {
            return false;
        }
        let names: Vec<_> = segments(path).collect();
        let admits =
            |segment: &Segment, name: &&str| fits(segment, name.chars(), Character::admits);
        self.paths.iter().any(|steps| fits(steps, names.iter(), admits))
    }
}

/// Whether `steps` match all of `items`. On a mismatch, the last `Many` takes one item more.
fn fits<T, I: Iterator + Clone>(
    mut steps: &[Step<T>],
    mut items: I,
    admits: impl Fn(&T, I::Item) -> bool,
) -> bool {
    let mut after_many = None;
    loop {
        match steps.split_first() {
            Some((Step::Many, rest)) => {
                steps = rest;
                after_many = Some((rest, items.clone()));
                continue;
            }
            Some((Step::One(step), rest))
                if items.next().is_some_and(|item| admits(step, item)) =>
            {
                steps = rest;
                continue;
            }
            None if items.next().is_none() => return true,
            _ => {}
        }
        let Some((later_steps, later_items)) = &mut after_many else { return false };
        if later_items.next().is_none() {
            return false;
        }
        steps = later_steps;
        items = later_items.clone();
    }
}

fn is_literal(path: &[Step<Segment>]) -> bool {
    let is_plain = |segment: &Segment| segment.iter().all(|step| step.exactly().is_some());
    path.iter().all(|step| matches!(step, Step::One(segment) if is_plain(segment)))
}

fn longest_plain_text(path: &[Step<Segment>]) -> String {
    let mut runs = Vec::new();
    for step in path {
        if let Step::One(segment) = step {
            runs.extend(segment.split(|step| step.exactly().is_none()));
        }
    }
    let longest = runs.into_iter().max_by_key(|run| run.len()).unwrap_or_default();
    longest.iter().filter_map(Step::exactly).collect()
}

impl Step<Character> {
    fn exactly(&self) -> Option<char> {
        if let Self::One(Character::Exactly(c)) = self { Some(*c) } else { None }
    }
}

impl Character {
    pub const ANY: Self = Self::Class { ranges: Vec::new(), negated: true };

    pub fn admits(&self, c: char) -> bool {
        match self {
            Self::Exactly(exactly) => c == *exactly,
            Self::Class { ranges, negated } => {
                c != '/' && ranges.iter().any(|range| range.contains(&c)) != *negated
            }
        }
    }
}

/// One segment or more.
fn anything() -> [Step<Segment>; 2] {
    [Step::Many, Step::One(vec![Step::Many])]
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn literal_path(path: &str) -> Vec<Step<Segment>> {
    segments(path)
        .map(|name| Step::One(name.chars().map(|c| Step::One(Character::Exactly(c))).collect()))
        .collect()
}

fn parse_path(path: &str) -> Vec<Step<Segment>> {
    let mut steps: Vec<_> = segments(path)
        .map(|text| if text == "**" { Step::Many } else { Step::One(parse_segment(text)) })
        .collect();
    if steps.pop_if(|last| matches!(last, Step::Many)).is_some() {
        steps.extend(anything());
    }
    steps
}

fn parse_segment(text: &str) -> Segment {
    let has_wildcard = text.contains(['*', '?']);
    let mut steps = Vec::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let bracketed = chars.as_str().split_once(']').filter(|_| c == '[');
        let class =
            bracketed.and_then(|(inside, rest)| Some((parse_class(inside, has_wildcard)?, rest)));
        steps.push(match (c, class) {
            (_, Some((class, rest))) => {
                chars = rest.chars();
                Step::One(class)
            }
            ('*', _) => Step::Many,
            ('?', _) => Step::One(Character::ANY),
            ('\\', _) => Step::One(Character::Exactly(chars.next().unwrap_or(c))),
            _ => Step::One(Character::Exactly(c)),
        });
    }
    steps
}

fn parse_class(inside: &str, allow_singles: bool) -> Option<Character> {
    let members = inside.strip_prefix(['!', '^']).unwrap_or(inside);
    let chars: Vec<_> = members.chars().collect();
    let mut rest = &chars[..];
    let mut ranges = Vec::new();
    loop {
        let (range, after) = match rest {
            [from, '-', to, after @ ..] => (*from..=*to, after),
            [single, after @ ..] if allow_singles => (*single..=*single, after),
            [] if !ranges.is_empty() => {
                return Some(Character::Class { ranges, negated: members != inside });
            }
            _ => return None,
        };
        ranges.push(range);
        rest = after;
    }
}

fn expand(text: &str) -> Result<Vec<String>> {
    let mut pending = vec![text.to_owned()];
    let mut expanded = Vec::new();
    // Nested braces give the same text by many ways.
    let mut size = 0;
    let mut seen = HashSet::new();
    while let Some(text) = pending.pop() {
        if !seen.insert(text.clone()) {
            continue;
        }
        match first_braces(&text) {
            Some(marks) => {
                let before = &text[..marks[0]];
                let after = &text[marks[marks.len() - 1] + 1..];
                pending.extend(
                    marks
                        .windows(2)
                        .rev()
                        .map(|pair| [before, &text[pair[0] + 1..pair[1]], after].concat()),
                );
            }
            None => {
                size += text.len() + 1;
                expanded.push(text);
            }
        }
        if size > MOST_EXPANDED_BYTES || seen.len() > MOST_EXPANDED_BYTES {
            let message =
                format!("the braces in that glob expand to more than {MOST_EXPANDED_BYTES} bytes");
            return Err(Error::new(
                Code::TooLarge,
                message,
                "use `*`, or give several simpler globs",
            ));
        }
    }
    Ok(expanded)
}

/// The offsets of the opening brace, the commas and the closing brace of the first group to
/// close. Braces with no comma, as in `{{name}}`, are text.
fn first_braces(text: &str) -> Option<Vec<usize>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, open.last_mut()) {
            (b'\\', _) => drop(bytes.next()),
            (b'{', _) => open.push(vec![at]),
            (b',', Some(marks)) => marks.push(at),
            (b'}', Some(marks)) if marks.len() > 1 => {
                marks.push(at);
                return open.pop();
            }
            (b'}', _) => drop(open.pop()),
            _ => {}
        }
    }
    None
}
