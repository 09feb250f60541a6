//! Finds a path that two globs both match.
//!
//! A path is segments with `**` among them, and a segment is characters with `*` among them. So
//! one search, over pairs of positions, serves both levels.

use std::collections::VecDeque;

use super::glob::{Character, Glob, Segment, Step};

/// What stands in an example where anything would do.
const FILLER: char = 'x';

pub fn example(one: &Glob, other: &Glob) -> Option<String> {
    let any_segment = vec![Step::Many];
    let pairs = one.paths.iter().flat_map(|one| other.paths.iter().map(move |other| (one, other)));
    let mut examples =
        pairs.filter_map(|(one, other)| meet(one, other, &any_segment, common_segment));
    examples.find(|segments| !segments.is_empty()).map(|segments| segments.join("/"))
}

fn common_segment(one: &Segment, other: &Segment) -> Option<String> {
    let name: String = meet(one, other, &Character::ANY, common_character)?.into_iter().collect();
    // `.md` is a poor example of `*.md`, and an empty name is none at all.
    let is_open = |segment: &Segment| matches!(segment.first(), Some(Step::Many));
    let needs_stem = (name.is_empty() || name.starts_with('.')) && is_open(one) && is_open(other);
    Some(if needs_stem { format!("{FILLER}{name}") } else { name })
}

/// If two sets share a character, one of them is the filler or lies at the edge of a range.
fn common_character(one: &Character, other: &Character) -> Option<char> {
    let edges = |character: &Character| match character {
        Character::Exactly(c) => vec![Some(*c)],
        Character::Class { ranges, .. } => ranges
            .iter()
            .flat_map(|range| [Some(*range.start()), char::from_u32(u32::from(*range.end()) + 1)])
            .collect(),
    };
    match (one, other) {
        (Character::Exactly(c), set) | (set, Character::Exactly(c)) => set.admits(*c).then_some(*c),
        _ => [Some(FILLER)]
            .into_iter()
            .chain(edges(one))
            .chain(edges(other))
            .flatten()
            .find(|c| one.admits(*c) && other.admits(*c)),
    }
}

/// A sequence that both match. `common` gives an item that two single steps both match, and
/// `any` is the step that matches every item.
fn meet<T, W>(
    one: &[Step<T>],
    other: &[Step<T>],
    any: &T,
    common: impl Fn(&T, &T) -> Option<W>,
) -> Option<Vec<W>> {
    let width = other.len() + 1;
    let goal = one.len() * width + other.len();
    // For each pair of positions reached: the pair before it, and the item between them.
    let mut reached: Vec<Option<(usize, Option<W>)>> = (0..=goal).map(|_| None).collect();
    let mut queue = VecDeque::from([0]);
    while let Some(at) = queue.pop_front().filter(|at| *at != goal) {
        let ours = one.get(at / width);
        let theirs = other.get(at % width);
        let skips = [(ours, width), (theirs, 1)]
            .map(|(step, by)| matches!(step, Some(Step::Many)).then_some((by, None)));
        let take = match (ours, theirs) {
            (Some(Step::One(a)), Some(Step::One(b))) => {
                common(a, b).map(|item| (width + 1, Some(item)))
            }
            (Some(Step::One(a)), Some(Step::Many)) => {
                common(a, any).map(|item| (width, Some(item)))
            }
            (Some(Step::Many), Some(Step::One(b))) => common(any, b).map(|item| (1, Some(item))),
            _ => None,
        };
        for (by, item) in skips.into_iter().chain([take]).flatten() {
            if reached[at + by].is_none() {
                reached[at + by] = Some((at, item));
                queue.push_back(at + by);
            }
        }
    }
    let mut at = goal;
    let mut items = Vec::new();
    while at != 0 {
        let (before, item) = reached[at].take()?;
        items.extend(item);
        at = before;
    }
    items.reverse();
    Some(items)
}
