//! Facts and their evidence as text.

use super::{Page, Render, Style};
use crate::api::evidence::Checked;
use crate::api::facts::FactView;
use crate::api::resume::BriefFact;
use crate::model::evidence::Freshness;

/// `#12 the body`, marked first of all if it may no longer hold.
fn statement(label: &str, freshness: Freshness, body: &str, page: &mut Page) {
    page.styled(Style::Name, format_args!("#{label} "));
    if freshness.is_stale() {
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
    let moved =
        checked.moved_from.map(|line| format!(", moved from line {line}")).unwrap_or_default();
    format!("{} ({}{moved})", checked.place(), checked.freshness)
}

impl Render for FactView {
    fn render(&self, page: &mut Page) {
        statement(&self.label, self.freshness, &self.body, page);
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
                .filter(|_| self.freshness.is_stale())
                .map(|branch| format!("recorded on {branch}")),
        );
        details(&parts, page);
    }
}

impl Render for BriefFact {
    fn render(&self, page: &mut Page) {
        statement(&self.label, self.freshness, &self.body, page);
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
