//! From any text to an FTS5 expression, and from a hit to the part of it that answers.

use std::collections::BTreeMap;

use super::words::{Words, is_unspaced};
use crate::error::{Code, Error, Result};
use crate::model::text::{abbreviate, squeeze};

const STOP_WORDS: &str = "a about after again all also am an and any anything are as at be because \
    been before being but by can cannot could d did didn do does doesn doing don for from get got had \
    has have he her here him his how i if in into is isn it its just ll m may me might more most much \
    must my need no not of on one or other our out please re s shall she should so some something such \
    t than that the their them then there these they this those to too up us use ve very want was way \
    we were what when where whether which while who whom why will with won would you your";
/// Of a pasted traceback, the first and the last words are asked for.
const MOST_WORDS: usize = 80;
/// Words that start alike are often related where the stemmer does not see it.
const SHARED_START: usize = 4;
/// A word is common if a quarter of all items hold it, and at least this many.
const FEWEST_FOR_COMMON: usize = 200;

/// What an index knows of words.
pub trait Lexicon {
    /// How many items match the FTS5 `expression`, up to `most`.
    fn count(&self, expression: &str, most: usize) -> usize;

    fn has(&self, expression: &str) -> bool {
        self.count(expression, 1) > 0
    }

    /// How many items there are.
    fn size(&self) -> usize;

    /// The stored words that have so many characters.
    fn words_of_length(&self, length: usize) -> Vec<String>;
}

#[derive(Clone, Debug)]
pub struct Question {
    sequence: Vec<String>,
    /// The words that tell something, each once.
    pub terms: Vec<String>,
    /// What stood in quotes.
    phrases: Vec<String>,
    /// For each term that nothing holds, the word that it seems to be a typo of.
    pub corrections: BTreeMap<String, String>,
    /// The other terms that nothing holds. Each may still be the start of a word.
    pub unknown: Vec<String>,
    /// Terms that tell little beside the others, because so many items hold them.
    common: Vec<String>,
}

impl Question {
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::new(
                Code::EmptyInput,
                "the query is empty",
                "ask in your own words",
            ));
        }
        let Words { mut sequence, forms } = Words::of(text);
        if sequence.len() > MOST_WORDS {
            sequence.drain(MOST_WORDS / 2..sequence.len() - MOST_WORDS / 2);
        }
        let mut terms: Vec<String> = Vec::new();
        let identifiers =
            forms.iter().filter(|form| !form.starts_with(is_unspaced)).take(MOST_WORDS);
        let has_only_stop_words = sequence.iter().all(|word| is_stop_word(word));
        for word in sequence.iter().chain(identifiers) {
            if (has_only_stop_words || !is_stop_word(word)) && !terms.contains(word) {
                terms.push(word.clone());
            }
        }
        let pieces: Vec<_> = text.split(['"', '“', '”']).collect();
        let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2).take(8);
        let phrases = quoted
            .map(|phrase| Words::of(phrase).sequence.join(" "))
            .filter(|phrase| !phrase.is_empty());
        Ok(Self {
            sequence,
            terms,
            phrases: phrases.collect(),
            corrections: BTreeMap::new(),
            unknown: Vec::new(),
            common: Vec::new(),
        })
    }

    /// Corrects typos, and finds the common terms. A quoted phrase that nothing holds is forgiven
    /// unless it is the whole question, because error messages have quotes too.
    pub fn adapt_to(&mut self, lexicon: &impl Lexicon) {
        let whole = self.sequence.join(" ");
        self.phrases.retain(|phrase| *phrase == whole || lexicon.has(&quoted(phrase)));
        let common_from = (lexicon.size() / 4).max(FEWEST_FOR_COMMON);
        for term in &mut self.terms {
            match lexicon.count(&quoted(term), common_from) {
                0 => match nearest(term, lexicon) {
                    Some(word) => {
                        let typed = std::mem::replace(term, word.clone());
                        self.corrections.insert(typed, word);
                    }
                    None => self.unknown.push(term.clone()),
                },
                count if count == common_from => self.common.push(term.clone()),
                _ => {}
            }
        }
        // With no rarer term, these are all that there is to rank by.
        if self.common.len() + self.unknown.len() == self.terms.len() {
            self.common.clear();
        }
    }

    /// A hit holds every phrase and some term.
    pub fn expression(&self) -> Option<String> {
        let common = self.common.iter().map(|term| quoted(term));
        let terms: Vec<_> = common.chain([self.telling_terms()?]).collect();
        let phrases: String =
            self.phrases.iter().map(|phrase| format!(" AND {}", quoted(phrase))).collect();
        Some(format!("({}){phrases}", terms.join(" OR ")))
    }

    /// Matches any term that is not common. BM25 adds up all that an expression names, so the rest
    /// only ranks: the terms twice more, each pair of neighbours, and each term's start. For a common
    /// term that would change little, and take most of a search's time.
    fn telling_terms(&self) -> Option<String> {
        let is_long = |term: &&String| term.chars().count() >= SHARED_START;
        let telling = || self.terms.iter().filter(|term| !self.common.contains(term));
        let known: Vec<_> = telling()
            .filter(|term| !self.unknown.contains(term))
            .map(|term| quoted(term))
            .collect();
        let begun = self.unknown.iter().filter(is_long).map(|term| quoted(term) + "*");
        let terms = known.iter().cloned().chain(begun).collect::<Vec<_>>().join(" OR ");
        let tells_little = |word: &String| {
            is_stop_word(word) || self.unknown.contains(word) || self.common.contains(word)
        };
        let pairs = self.sequence.windows(2).filter(|pair| !pair.iter().all(tells_little));
        let starts = telling().filter(is_long).map(|term| quoted(&start_of(term)) + "*");
        let ranking = [terms.clone()]
            .into_iter()
            .chain(known)
            .chain(pairs.map(|pair| quoted(&pair.join(" "))))
            .chain(starts);
        let ranking = ranking.collect::<Vec<_>>().join(" OR ");
        (!terms.is_empty()).then(|| format!("(({terms}) AND ({ranking}))"))
    }

    pub fn has_only_stop_words(&self) -> bool {
        self.sequence.iter().all(|word| is_stop_word(word))
    }

    /// The terms that `text` seems to hold.
    pub fn terms_in(&self, text: &str) -> Vec<&str> {
        let Words { sequence, forms } = Words::of(text);
        let has = |term: &&String| {
            let start = start_of(term);
            sequence.iter().chain(&forms).any(|word| {
                word == *term || (term.len() >= SHARED_START && word.starts_with(&start))
            })
        };
        self.terms.iter().filter(has).map(String::as_str).collect()
    }

    /// About `most` characters of `text`, from the sentence that holds the most terms.
    pub fn snippet(&self, text: &str, most: usize) -> String {
        let whole = squeeze(text);
        if whole.chars().count() <= most {
            return whole;
        }
        let mut best = (0, 0);
        let mut offset = 0;
        for sentence in sentences(text, most) {
            let count = self.terms_in(sentence).len();
            if count > best.0 {
                best = (count, offset);
            }
            offset += sentence.len();
        }
        let rest = abbreviate(&text[best.1..], most);
        if best.1 == 0 { rest } else { format!("…{rest}") }
    }
}

/// Lines and sentences, cut further where they have more than `most` bytes.
fn sentences(text: &str, most: usize) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let head = &rest[..rest.floor_char_boundary(most * 3 / 4)];
        let end = head
            .find('\n')
            .or_else(|| head.find(". ").map(|at| at + 1))
            .or_else(|| head.rfind(' '));
        let (sentence, after) = rest.split_at(end.map_or(head.len(), |at| at + 1));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.split(' ').any(|stop| stop == word)
}

/// Words hold no quotes, so this cannot be left.
pub(super) fn quoted(words: &str) -> String {
    format!("\"{words}\"")
}

fn start_of(term: &str) -> String {
    term.chars().take(SHARED_START).collect()
}

/// The stored word that `term` is one slip from, or two if it is long.
fn nearest(term: &str, lexicon: &impl Lexicon) -> Option<String> {
    let length = term.chars().count();
    if length < 5 || !term.chars().all(char::is_alphabetic) {
        return None;
    }
    let slips = if length < 10 { 1 } else { 2 };
    let candidates = (length - 1..=length + 1).flat_map(|length| lexicon.words_of_length(length));
    // Both ends are seldom wrong, and comparing every word would be slow.
    let shares_an_end = |word: &String| {
        word.chars().next() == term.chars().next()
            || word.ends_with(&term[term.floor_char_boundary(term.len() - 2)..])
    };
    let with_distance =
        candidates.filter(shares_an_end).map(|word| (strsim::osa_distance(term, &word), word));
    let near = with_distance.filter(|(distance, word)| {
        *distance <= slips && !is_stop_word(word) && lexicon.has(&quoted(word))
    });
    near.min().map(|(_, word)| word)
}
