//! Shrinks a brief until it fits, evenly, so that no part crowds out another.

use super::brief::Resume;
use crate::model::journal::Entry;
use crate::model::text::{inert_json, shorten};

pub const MOST_CHARACTERS: usize = 6_000;
/// What the text form may need beyond the JSON, for its advice.
const MARGIN: usize = 300;
/// Items in a list, characters in a text, and characters in the plan, from roomy to tight. The
/// plan is what a compaction costs most, so it shrinks last.
const SIZES: [(usize, usize, usize); 9] = [
    (12, 1_500, 4_500),
    (10, 600, 4_000),
    (8, 300, 3_500),
    (6, 200, 3_200),
    (5, 160, 2_000),
    (4, 130, 1_000),
    (3, 100, 600),
    (2, 60, 400),
    (1, 20, 100),
];

pub fn fit(whole: &Resume) -> Resume {
    let size = |resume: &Resume| {
        serde_json::to_string(resume).map_or(0, |json| inert_json(&json).chars().count())
    };
    let mut attempts = SIZES.iter().map(|&(items, characters, plan)| {
        Trimmer { items, characters, cuts: 0 }.trim(whole.clone(), plan)
    });
    attempts.find(|resume| size(resume) + MARGIN <= MOST_CHARACTERS).unwrap_or_else(|| {
        // Only names made of escapes get here.
        Resume { name: shorten(&whole.name, 20), mine: whole.mine, omitted: 1, ..Resume::default() }
    })
}

struct Trimmer {
    items: usize,
    characters: usize,
    cuts: usize,
}

impl Trimmer {
    fn trim(mut self, mut resume: Resume, plan_characters: usize) -> Resume {
        let Self { items, characters, .. } = self;
        resume.intent.iter_mut().for_each(|intent| self.text(intent, characters));
        resume
            .plan
            .iter_mut()
            .chain(&mut resume.closed_plan)
            .for_each(|plan| self.text(&mut plan.text, plan_characters));
        for entries in
            [&mut resume.blockers, &mut resume.questions, &mut resume.pings, &mut resume.done_since]
        {
            self.entries(entries, items);
        }
        self.entries(&mut resume.recent, items);
        if let Some(story) = &mut resume.story {
            story.earlier_words.clear();
            story.task.iter_mut().for_each(|task| self.text(task, plan_characters / 2));
            story.plan.iter_mut().for_each(|plan| self.text(plan, plan_characters));
            story.summary.iter_mut().for_each(|summary| self.text(summary, 2 * characters));
            story.last_words.iter_mut().for_each(|words| self.text(words, characters));
            self.list(&mut story.requests, items)
                .iter_mut()
                .for_each(|request| self.text(&mut request.text, characters));
            if story.steps.len() > 2 * items {
                story.steps.sort_by_key(|step| step.done);
            }
            self.list(&mut story.steps, 2 * items)
                .iter_mut()
                .for_each(|step| self.text(&mut step.text, characters));
        }
        for collision in self.list(&mut resume.collisions, items.min(5)) {
            self.list(&mut collision.other.sessions, 1);
        }
        for claim in self.list(&mut resume.claims, items) {
            self.text(&mut claim.pattern, characters.max(100));
            claim.reason.iter_mut().for_each(|reason| self.text(reason, characters / 2));
        }
        for fact in self.list(&mut resume.facts, items) {
            self.text(&mut fact.body, characters);
            fact.citations.sort_by_key(|citation| std::cmp::Reverse(citation.freshness));
            self.list(&mut fact.citations, 2);
        }
        let here = self.list(&mut resume.unfinished, items.min(3));
        for leftover in
            here.iter_mut().chain(self.list(&mut resume.unfinished_elsewhere, items.min(3)))
        {
            self.list(&mut leftover.files, items);
            leftover
                .intent
                .iter_mut()
                .chain(&mut leftover.asked)
                .for_each(|intent| self.text(intent, characters));
            leftover.entry.iter_mut().for_each(|entry| self.text(&mut entry.text, characters));
        }
        for run in self
            .list(&mut resume.unfinished_audits, items.min(2))
            .iter_mut()
            .chain(&mut resume.audit)
        {
            run.scope.iter_mut().for_each(|scope| self.text(scope, characters));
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
