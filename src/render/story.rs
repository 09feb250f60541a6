//! Stories as text.

use super::{Page, Render, Style};
use crate::model::story::{Said, Step};
use crate::model::text::abbreviate;
use crate::model::verdict::TestResult;
use crate::stories::{Authorship, StoryView, Tests};

/// A task that was declared, or else the prompt that stands for one.
pub(super) fn task(intent: Option<&String>, asked: Option<&String>, most: usize) -> String {
    match (intent, asked) {
        (Some(intent), _) => format!(": {}", abbreviate(intent, most)),
        (None, Some(asked)) => format!(": asked \"{}\"", abbreviate(asked, most)),
        (None, None) => String::new(),
    }
}

impl Render for StoryView {
    fn render(&self, page: &mut Page) {
        let part = |page: &mut Page, title: &str, text: &Option<String>| {
            if let Some(text) = text {
                page.styled(Style::Strong, title).hanging(text);
            }
        };
        part(page, "Asked: ", &self.task);
        page.section("Also asked", &self.requests);
        part(page, "Approved plan: ", &self.plan);
        page.section("To do", &self.steps);
        part(page, "Summary: ", &self.summary);
        self.tests.iter().for_each(|tests| tests.render(page));
        part(page, "Last words: ", &self.last_words);
        page.section("Said earlier", &self.earlier_words);
    }
}

impl Render for Said {
    fn render(&self, page: &mut Page) {
        page.ago(self.created_at).text(": ").hanging(&self.text);
    }
}

impl Render for Step {
    fn render(&self, page: &mut Page) {
        page.text(if self.done { "[x] " } else { "[ ] " }).hanging(&self.text);
    }
}

impl Render for Tests {
    fn render(&self, page: &mut Page) {
        let (style, result) = match self.result {
            TestResult::Passed if self.current => (Style::Good, "tests passed"),
            TestResult::Passed => (Style::Quiet, "tests passed"),
            TestResult::Failed => (Style::Bad, "tests failed"),
            TestResult::Unknown => (Style::Quiet, "tests ran, result unknown"),
        };
        page.styled(style, result).text(if self.current { "" } else { ", not on these files" });
        page.text(format_args!(": `{}`", abbreviate(&self.command, 100)));
        if let Some(summary) = &self.summary {
            page.text(format_args!(" ({})", abbreviate(summary, 100)));
        }
        page.end();
    }
}

impl Render for Authorship {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Name, &self.by);
        if let Some(branch) = &self.branch {
            page.text(format_args!(" on {branch}"));
        }
        match &self.commit {
            Some(commit) => page.text(format_args!(", in {commit:.10}")),
            None => page.text(", not committed"),
        };
        page.text(task(None, self.task.as_ref(), usize::MAX)).end();
        if let Some(request) = &self.request {
            page.text(format_args!("  and then \"{request}\"")).end();
        }
    }
}
