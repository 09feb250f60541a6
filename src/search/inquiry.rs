//! Telling whether a stored text clearly answers a prompt or an error that did not ask for it.
//!
//! A rank says which hit is best, and not whether it is any good. So each word gets a weight, more
//! the rarer it is, and a few sentences of the hit must hold most of the weight of one sentence asked.

use super::question::{Lexicon, Question, quoted};

/// People say these to an agent whatever the subject is.
const EVERYDAY: &str = "add again ahead already back bad better bit change check clean code commit continue \
    could create describe done else error explain fail failed failing file files find fine first fix go going \
    good great happen help implement instead keep know last let lets like line look looks make mean new next \
    now ok okay only quick really right run same see seems show small still sure take tell test tests thank \
    thanks thing things think time try update used using well work works write wrong yes \
    more once twice times two three four five six seven eight nine ten";
const MOST_SENTENCES: usize = 5;
const CLEAR_SHARE: f64 = 0.6;
/// A long sentence says more than its subject, so it is enough that this many words agree.
const MANY_WORDS: usize = 4;
const SHARE_OF_MANY: f64 = 0.45;
/// A word in more items than this tells little, and counting on would be slow.
const COMMON: usize = 100;
const RARE: usize = 3;

pub struct Inquiry {
    pub question: Question,
    /// Such as `ECONNRESET` or `E0502`, which mean one thing by themselves.
    codes: Vec<String>,
}

pub struct Weighed<'i> {
    inquiry: &'i Inquiry,
    /// Each term with its weight, and in how many items it is.
    terms: Vec<(&'i str, f64, usize)>,
}

impl Inquiry {
    /// One for each of the first sentences of `text` that has a subject.
    pub fn all_in(text: &str) -> Vec<Self> {
        let sentences =
            text.lines().flat_map(|line| line.split(". ")).flat_map(|part| part.split("? "));
        sentences.take(50).filter_map(Self::of).take(MOST_SENTENCES).collect()
    }

    fn of(sentence: &str) -> Option<Self> {
        let sentence = &sentence[..sentence.floor_char_boundary(400)];
        let mut question =
            Question::parse(sentence).ok().filter(|question| !question.has_only_stop_words())?;
        question.terms.retain(|term| {
            !EVERYDAY.split(' ').any(|word| word == term) && !term.chars().all(char::is_numeric)
        });
        question.terms.truncate(16);
        let is_code = |word: &&str| {
            let capitals = word.chars().filter(|c| c.is_uppercase() || c.is_numeric()).count();
            word.len() >= 5
                && word.starts_with(char::is_uppercase)
                && (capitals == word.len() && (word.len() > 7 || word.ends_with(char::is_numeric)))
        };
        let codes: Vec<_> = sentence
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(is_code)
            .map(str::to_lowercase)
            .collect();
        (question.terms.len() >= 2 || !codes.is_empty()).then_some(Self { question, codes })
    }

    /// `None` if the index lacks so many of the words that nothing can answer.
    pub fn weighed(&self, lexicon: &impl Lexicon) -> Option<Weighed<'_>> {
        let weigh = |term| {
            let count = lexicon.count(&quoted(term), COMMON);
            (term, (1.0 + 4.0 * COMMON as f64 / count.max(2) as f64).ln(), count)
        };
        let weighed = Weighed {
            inquiry: self,
            terms: self.question.terms.iter().map(|term| weigh(term.as_str())).collect(),
        };
        weighed.is_enough(|_, count| count > 0).then_some(weighed)
    }
}

impl Weighed<'_> {
    pub fn expression(&self) -> String {
        let known = |is_wanted: &dyn Fn(usize) -> bool| {
            let terms = self.terms.iter().filter(|(.., count)| is_wanted(*count));
            terms.map(|(term, ..)| quoted(term)).collect::<Vec<_>>().join(" OR ")
        };
        format!(
            "({}) AND ({})",
            known(&|count| (1..COMMON).contains(&count)),
            known(&|count| count > 0)
        )
    }

    /// `item_has` tells exactly whether the item holds a term, and `shown` is the part of it that counts.
    pub fn is_answered_by(&self, shown: &str, item_has: impl Fn(&str) -> bool) -> bool {
        let near = self.inquiry.question.terms_in(shown);
        self.is_enough(|term, count| count > 0 && near.contains(&term) && item_has(&quoted(term)))
    }

    fn is_enough(&self, is_held: impl Fn(&str, usize) -> bool) -> bool {
        let held: Vec<_> =
            self.terms.iter().filter(|(term, _, count)| is_held(term, *count)).collect();
        let share = held.iter().map(|(_, weight, _)| weight).sum::<f64>()
            / self.terms.iter().map(|(_, weight, _)| weight).sum::<f64>();
        let has_code = held.iter().any(|(term, _, count)| {
            *count <= RARE && self.inquiry.codes.iter().any(|code| code == term)
        });
        let has_subject = held.iter().any(|(.., count)| *count < COMMON / 4);
        has_code
            || (has_subject
                && held.len() >= 2
                && share >= if held.len() >= MANY_WORDS { SHARE_OF_MANY } else { CLEAR_SHARE })
    }
}
