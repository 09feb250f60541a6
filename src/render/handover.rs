//! Handoffs, unfinished work and takeovers as text.

use super::{Page, Render, Style};
use crate::model::text::counted;
use crate::views::TakenOver;
use crate::work::{Brought, Leftover, Offered};

/// `3 files: a, b and 1 more`.
fn files<'p>(first: &[String], total: usize, page: &'p mut Page) -> &'p mut Page {
    let shown = &first[..first.len().min(10)];
    page.text(format_args!("{}: ", counted(total, "file"))).list(shown);
    if total > shown.len() {
        page.text(format_args!(" and {} more", total - shown.len()))
    } else {
        page
    }
}

impl Render for Offered {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Good, "handed off");
        if let Some(to) = &self.to {
            page.text(" to ").styled(Style::Name, to);
        }
        if let Some(intent) = &self.intent {
            page.text(": ").text(crate::model::text::abbreviate(intent, 200));
        }
        if let Some(saved) = self.saved.as_ref().filter(|saved| saved.files_total > 0) {
            files(&saved.files, saved.files_total, page.end().text("saved "));
        }
        page.end();
    }
}

impl Render for Leftover {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Name, &self.name);
        page.text(super::story::task(self.intent.as_ref(), self.asked.as_ref(), usize::MAX));
        let state = match (&self.offered_to, self.handed_off) {
            (Some(name), _) => format!("handed off to {name}; "),
            (None, true) => "handed off; ".to_owned(),
            (None, false) => String::new(),
        };
        page.styled(
            Style::Quiet,
            format_args!(
                "  ({state}{}, {}) ",
                self.branch.as_deref().unwrap_or("no branch"),
                self.worktree
            ),
        );
        if let Some(seen) = self.last_seen_at {
            page.ago(seen);
        }
        page.end().nested(self.entry.as_slice());
        if self.files_total > 0 {
            files(&self.files, self.files_total, page.text("  uncommitted, ")).end();
        }
        page.text("  ").text(&self.takeover).end();
        if !self.take_over.is_empty() {
            page.styled(
                Style::Quiet,
                format_args!("  or step by step: {}", self.take_over.join("; ")),
            )
            .end();
        }
    }
}

impl Render for TakenOver {
    fn render(&self, page: &mut Page) {
        if !self.dry_run {
            page.styled(Style::Good, "took over")
                .text(" from ")
                .styled(Style::Name, &self.from)
                .end();
        }
        if let Some(Brought { files: first, files_total, commits, diff, .. }) = &self.changes {
            if *files_total > 0 {
                files(
                    first,
                    *files_total,
                    page.text(if self.dry_run { "would change " } else { "changed " }),
                )
                .end();
            }
            page.section("Commits of theirs that this branch lacks", commits)
                .diff(diff.as_deref().unwrap_or_default());
        }
        // The brief is cut to its own size, whatever stands above it.
        page.block(&super::text(&self.brief, page.blank()));
    }
}
