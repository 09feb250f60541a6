//! Shrinks a brief until it fits, evenly, so that no part crowds out another.

use super::Resume;
use crate::model::journal::Entry;
use crate::model::text::{inert_json, shorten};

pub const MOST_CHARACTERS: usize = 6_000;
/// What the text form may need beyond the JSON, for its advice.
const MARGIN: usize = 300;

/// Items in a list and characters in a text, from roomy to tight.
const SIZES: [(usize, usize); 8] =
    [(12, 1_500), (10, 600), (8, 300), (5, 240), (4, 150), (3, 100), (2, 60), (1, 20)];

pub fn fit(whole: &Resume) -> Resume {
    let size = |resume: &Resume| {
        serde_json::to_string(resume).map_or(0, |json| inert_json(&json).chars().count())
    };
    let mut attempts = SIZES
        .iter()
        .map(|&(items, characters)| Shears { items, characters, cuts: 0 }.trim(whole.clone()));
    attempts.find(|resume| size(resume) + MARGIN <= MOST_CHARACTERS).unwrap_or_else(|| {
        // Only names made of escapes get here.
        Resume { name: shorten(&whole.name, 20), mine: whole.mine, omitted: 1, ..Resume::default() }
    })
}

struct Shears {
    items: usize,
    characters: usize,
    cuts: usize,
}

impl Shears {
    fn trim(mut self, mut resume: Resume) -> Resume {
        let Self { items, characters, .. } = self;
        resume.intent.iter_mut().for_each(|intent| self.text(intent, characters));
        // The plan is what a compaction costs most.
        resume.plan.iter_mut().for_each(|plan| self.text(&mut plan.text, characters * 3));
        for entries in [&mut resume.blockers, &mut resume.questions, &mut resume.pings] {
            self.entries(entries, items);
        }
        self.entries(&mut resume.recent, items.div_ceil(2));
        for claim in self.list(&mut resume.claims, items) {
            self.text(&mut claim.pattern, characters.max(100));
            claim.reason.iter_mut().for_each(|reason| self.text(reason, characters / 2));
        }
        for fact in self.list(&mut resume.facts, items) {
            self.text(&mut fact.body, characters);
            fact.citations.sort_by_key(|citation| std::cmp::Reverse(citation.freshness));
            self.list(&mut fact.citations, 2);
        }
        for leftover in self.list(&mut resume.unfinished, items.min(3)) {
            leftover.intent.iter_mut().for_each(|intent| self.text(intent, characters));
            leftover.entry.iter_mut().for_each(|entry| self.text(&mut entry.text, characters));
        }
        if let Some(pad) = &mut resume.pad {
            self.list(&mut pad.outline, items * 4)
                .iter_mut()
                .for_each(|selector| self.text(selector, characters));
            self.list(&mut pad.changes, items);
            self.text(&mut pad.diff, characters * 2);
        }
        Resume { omitted: resume.omitted + self.cuts, ..resume }
    }

    fn entries(&mut self, entries: &mut Vec<Entry>, most: usize) {
        self.list(entries, most)
            .iter_mut()
            .for_each(|entry| self.text(&mut entry.text, self.characters));
    }

    fn list<'l, T>(&mut self, list: &'l mut Vec<T>, most: usize) -> &'l mut [T] {
        self.cuts += list.len().saturating_sub(most);
        list.truncate(most);
        list
    }

    fn text(&mut self, text: &mut String, most: usize) {
        let short = shorten(text, most);
        self.cuts += usize::from(short != *text);
        *text = short;
    }
}
