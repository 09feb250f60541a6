//! What an item says that it comes after.
//!
//! The same words are common in prose, as in "retry after 3 seconds". So the less a name looks like
//! an id of this plan, the more plainly its clause must be a list of prerequisites.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Item, id, plain};
use crate::markdown::tasks::after_bullet;

const OPENERS: [&str; 5] = ["after", "depends on", "depends upon", "depends", "blocked by"];
const DENIALS: [&str; 3] = ["not", "longer", "never"];
const JOINERS: [&str; 7] = [",", "and", "or", "&", "+", "/", "both"];
const RANGES: [&str; 5] = ["-", "–", "..", "through", "to"];
const LABELS: [&str; 6] = ["task", "tasks", "item", "items", "step", "steps"];
const ENDS: [&str; 6] = [")", "]", ";", ".", ",", "—"];

#[derive(Default)]
pub struct Prerequisites {
    pub places: BTreeSet<usize>,
    /// The names that lead to no one item, each with why.
    pub unknown: Vec<String>,
}

/// The words after an opener.
struct Clause<'t> {
    /// Where the opener is in its line.
    start: usize,
    rest: &'t str,
    /// It is in brackets, starts a line of its own, or has an opener that prose seldom has.
    is_plain: bool,
}

struct Names<'p> {
    items: &'p [Item<'p>],
    /// By their ids in lower case. A step's leads to its item.
    places: HashMap<String, Vec<usize>>,
    series: HashSet<String>,
    titles: OnceCell<Vec<String>>,
}

pub fn of_each(items: &[Item<'_>], steps: &[(&str, usize)]) -> Vec<Prerequisites> {
    let mut places = HashMap::<_, Vec<_>>::new();
    for (place, id) in items.iter().enumerate().filter_map(|(place, item)| Some((place, item.id?)))
    {
        places.entry(id.to_ascii_lowercase()).or_default().push(place);
    }
    let series = places.keys().map(|id| id::letters(id).to_owned()).collect();
    for (id, owner) in steps {
        places.entry(id.to_ascii_lowercase()).or_insert_with(|| vec![*owner]);
    }
    let names = Names { items, places, series, titles: OnceCell::new() };
    (0..items.len()).map(|place| names.prerequisites_of(place)).collect()
}

/// `text` up to a clause in brackets.
pub fn title(text: &str) -> &str {
    let mut before = clauses(text).into_iter().map(|clause| text[..clause.start].trim_end());
    before.find_map(|before| before.strip_suffix(['(', '['])).map_or(text, str::trim_end)
}

fn clauses(line: &str) -> Vec<Clause<'_>> {
    let lower = line.to_ascii_lowercase();
    let mut clauses: Vec<Clause<'_>> = Vec::new();
    for opener in OPENERS.into_iter().filter(|opener| lower.contains(opener)) {
        for (start, _) in lower.match_indices(opener) {
            let before = &lower[..start];
            let rest = &line[start + opener.len()..];
            let is_word =
                !before.ends_with(char::is_alphanumeric) && rest.starts_with([' ', ':', '*']);
            let is_denied = DENIALS.iter().any(|denial| before.trim_end().ends_with(denial));
            if is_word && !is_denied && clauses.iter().all(|known| known.start != start) {
                let is_bracketed = before.trim_end_matches([' ', '*', '_']).ends_with(['(', '[']);
                let has_colon = rest.trim_start_matches('*').starts_with(':');
                let is_plain = opener != "after" || is_bracketed || has_colon;
                clauses.push(Clause {
                    start,
                    rest: rest.trim_start_matches([' ', ':', '*']),
                    is_plain,
                });
            }
        }
    }
    clauses
}

/// Ids and other words, and each mark of punctuation by itself. What is in inner brackets is a remark.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start_matches([' ', '*', '_', '`', '#']);
            match text.strip_prefix('(').and_then(|inside| inside.split_once(')')) {
                Some((_, rest)) => text = rest,
                None => break,
            }
        }
        let letters = id::letters(text).len();
        let word = text[letters..].split(|c: char| !c.is_alphanumeric() && c != '.').next()?;
        let word = word.split("..").next()?.trim_end_matches('.');
        let length = match letters + word.len() {
            0 if text.starts_with("..") => 2,
            0 => text.chars().next()?.len_utf8(),
            length => length,
        };
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

fn is_among(words: &[&str], token: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(token))
}

impl Names<'_> {
    fn prerequisites_of(&self, place: usize) -> Prerequisites {
        let item = &self.items[place];
        let mut found = Prerequisites::default();
        for line in item.details.lines() {
            let line = after_bullet(line).unwrap_or(line).trim_start_matches([' ', '*', '_']);
            for clause in clauses(line) {
                let mut named = self.named_by(&clause, place);
                // Steps speak of each other, and of much else.
                named.places.remove(&place);
                found.places.append(&mut named.places);
                if clause.start == 0 && clause.is_plain {
                    found.unknown.append(&mut named.unknown);
                }
            }
        }
        for clause in clauses(&item.text) {
            let mut named = self.named_by(&clause, place);
            found.places.append(&mut named.places);
            found.unknown.append(&mut named.unknown);
        }
        found
    }

    fn named_by(&self, clause: &Clause<'_>, own: usize) -> Prerequisites {
        let mut found = self.by_ids(clause);
        if found.places.is_empty() || clause.is_plain {
            self.add_by_text(clause, own, &mut found);
        }
        found
    }

    fn by_ids(&self, clause: &Clause<'_>) -> Prerequisites {
        // Each with whether it ends a range.
        let mut ids: Vec<(&str, bool)> = Vec::new();
        let mut previous = "";
        let mut is_labelled = false;
        let mut is_closed = true;
        for token in tokens(clause.rest) {
            if id::named(token) == Some(token) {
                ids.push((token, is_among(&RANGES, previous)));
            } else if is_among(&LABELS, token) {
                is_labelled = true;
            } else if !is_among(&JOINERS, token) && !is_among(&RANGES, token) {
                is_closed = is_among(&ENDS, token) || previous == ",";
                break;
            }
            previous = token;
        }
        let mut found = Prerequisites::default();
        let mut last = None;
        for (name, ends_range) in ids {
            let lower = name.to_ascii_lowercase();
            let letters = id::letters(name);
            if letters.is_empty() && !is_closed && !is_labelled {
                continue;
            }
            if let Some(places) = self.places.get(&lower) {
                found.places.extend(places);
                found.places.extend(
                    last.filter(|_| ends_range).into_iter().flat_map(|from| from..places[0]),
                );
                last = Some(places[0]);
                continue;
            }
            let is_of_series = self.series.contains(id::letters(&lower));
            let is_meant_as_id = match letters {
                "" => is_of_series && (clause.is_plain || is_labelled),
                _ => is_of_series || (is_closed && !letters.contains(char::is_lowercase)),
            };
            if is_meant_as_id {
                found.unknown.push(format!("{name}, which is not in the plan"));
            }
        }
        found
    }

    /// A part of an item's text names it only in quotes or in a plain clause.
    fn add_by_text(&self, clause: &Clause<'_>, own: usize, found: &mut Prerequisites) {
        const QUOTES: [char; 3] = ['"', '“', '”'];
        let whole = clause.rest.split([')', ']', ';']).next().unwrap_or_default();
        let may_be_part = clause.is_plain || whole.starts_with(QUOTES);
        let mut add = |name: &str| {
            let name = name.trim_matches(|c: char| " ._'".contains(c) || QUOTES.contains(&c));
            let is_ids = tokens(name).next().is_none_or(|first| id::named(first).is_some());
            let places =
                if is_ids { Vec::new() } else { self.titled(&plain(name), may_be_part, own) };
            match places[..] {
                [] => {}
                [only] => drop(found.places.insert(only)),
                _ => found.unknown.push(format!("\"{name}\", which names {} items", places.len())),
            }
            !places.is_empty()
        };
        if !add(whole) && may_be_part {
            whole
                .split(',')
                .flat_map(|part| part.split(" and "))
                .filter(|part| *part != whole)
                .for_each(|part| {
                    add(part);
                });
        }
    }

    fn titled(&self, wanted: &str, may_be_part: bool, own: usize) -> Vec<usize> {
        let titles = self
            .titles
            .get_or_init(|| self.items.iter().map(|item| plain(title(&item.text))).collect());
        let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<_> {
            (0..titles.len()).filter(|place| *place != own && is_match(&titles[*place])).collect()
        };
        let has_words = |title: &str| {
            title.match_indices(wanted).any(|(at, _)| {
                !title[..at].ends_with(char::is_alphanumeric)
                    && !title[at + wanted.len()..].starts_with(char::is_alphanumeric)
            })
        };
        let same = matching(&|title| title == wanted);
        if same.is_empty() && may_be_part {
            matching(&|title| title.contains(wanted) && has_words(title))
        } else {
            same
        }
    }
}
