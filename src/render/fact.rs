//! Facts and their evidence as text.

use super::{Page, Render, Style};
use crate::evidence::Checked;
use crate::facts::{FactEvent, FactInFull, FactView};
use crate::model::evidence::Freshness;
use crate::model::text::abbreviate;
use crate::views::BriefFact;

/// `#12 the body`, marked first of all if it may no longer hold.
fn statement(
    label: &str,
    freshness: Freshness,
    only_on: &Option<String>,
    body: &str,
    page: &mut Page,
) {
    page.styled(Style::Name, format_args!("#{label} "));
    if let Some(branch) = only_on {
        page.styled(Style::Quiet, format_args!("[on the branch {branch}] "));
    } else if freshness.is_stale() {
        page.styled(Style::Bad, format_args!("[stale: {freshness}] "));
    }
    page.hanging(body);
}

fn details(details: &[String], page: &mut Page) {
    if !details.is_empty() {
        page.text("    ").styled(Style::Quiet, details.join("; ")).end();
    }
}

pub(super) fn evidence(checked: &Checked) -> String {
    let moved = match (&checked.moved_from_file, checked.moved_from) {
        (Some(file), _) => format!(", moved from {file}"),
        (None, Some(line)) => format!(", moved from line {line}"),
        (None, None) => String::new(),
    };
    let reformatted = if checked.reformatted { ", reformatted" } else { "" };
    format!("{} ({}{moved}{reformatted})", checked.place(), checked.freshness)
}

impl Render for FactView {
    fn render(&self, page: &mut Page) {
        statement(&self.label, self.freshness, &self.only_on, &self.body, page);
        let mut parts = Vec::new();
        parts.extend(self.retired_reason.iter().map(|reason| format!("forgotten: {reason}")));
        parts.extend(self.superseded_by.map(|newer| format!("superseded by #{newer}")));
        parts.extend(self.pinned.then(|| "pinned".to_owned()));
        parts.extend(self.path.clone());
        parts.extend((!self.tags.is_empty()).then(|| format!("tags: {}", self.tags.join(", "))));
        parts.extend(self.citations.iter().map(evidence));
        // Evidence often differs only because the reader is on another branch.
        parts.extend(
            self.branch
                .iter()
                .filter(|_| self.freshness.is_stale() && self.only_on.is_none())
                .map(|branch| format!("recorded on {branch}")),
        );
        details(&parts, page);
        page.nested(&self.citations);
    }
}

/// The code and the diff, if they were asked for.
impl Render for Checked {
    fn render(&self, page: &mut Page) {
        if let Some(cited) = &self.cited {
            page.styled(Style::Quiet, format_args!("  {} as cited:", self.file))
                .end()
                .indented("    ", cited);
        }
        if let Some(diff) = &self.diff {
            let now = if self.placed {
                format!("now at {}", self.place())
            } else {
                "not found now".into()
            };
            page.styled(Style::Quiet, format_args!("  {now}:")).end();
            for line in diff.lines().filter(|line| !line.starts_with("@@")) {
                page.text("    ").diff(line);
            }
        }
    }
}

impl Render for FactInFull {
    fn render(&self, page: &mut Page) {
        self.fact.render(page);
        page.section("History", &self.history);
    }
}

impl Render for FactEvent {
    fn render(&self, page: &mut Page) {
        page.text(format_args!("{}  ", self.created_at.strftime("%F %TZ")))
            .styled(Style::Name, &self.by)
            .text(format_args!("  {} {}", self.event, abbreviate(&self.detail, 200)))
            .end();
    }
}

impl Render for BriefFact {
    fn render(&self, page: &mut Page) {
        statement(&self.label, self.freshness, &self.only_on, &self.body, page);
        details(
            &self
                .path
                .iter()
                .cloned()
                .chain(self.citations.iter().map(evidence))
                .collect::<Vec<_>>(),
            page,
        );
    }
}
