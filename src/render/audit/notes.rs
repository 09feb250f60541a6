//! Notes and handoffs as text.

use crate::audits::{Appended, NoteView};
use crate::model::audit::{Handoff, NoteKind};
use crate::model::text::counted;
use crate::render::{Page, Render, Style};

/// `note-004 finding HIGH open in core at src/a.rs:12`.
fn heading(NoteView { note, label, superseded_by, freshness, .. }: &NoteView, page: &mut Page) {
    page.styled(Style::Name, label).text(format_args!(" {}", note.kind));
    if let Some(severity) = note.severity {
        page.text(" ").styled(if note.is_high() { Style::Bad } else { Style::Warning }, severity);
    }
    if note.kind == NoteKind::Finding {
        page.text(format_args!(" {}", note.status));
    }
    page.text(format_args!(" in {}", note.area_id));
    if let Some(place) = note.place() {
        page.text(format_args!(" at {place}"));
    }
    if freshness.is_stale() {
        page.styled(Style::Bad, format_args!(" [stale: {freshness}]"));
    }
    for (relation, other) in [("supersedes", &note.supersedes), ("superseded by", superseded_by)] {
        if let Some(other) = other {
            page.styled(Style::Quiet, format_args!(", {relation} {other}"));
        }
    }
    page.end();
}

impl Render for NoteView {
    fn render(&self, page: &mut Page) {
        heading(self, page);
        let note = &self.note;
        let title = note.title.as_ref().filter(|title| **title != note.claim);
        for (label, text) in [
            ("", title),
            ("", Some(&note.claim)),
            ("evidence: ", note.evidence.as_ref()),
            ("quote: ", note.quote.as_ref()),
        ] {
            if let Some(text) = text {
                page.text("  ").styled(Style::Quiet, label).hanging(text);
            }
        }
        if let Some(code) = &self.code {
            page.styled(Style::Quiet, "  pinned:").end().indented("    ", code);
        }
    }
}

impl Render for Appended {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Good, "added ");
        match self {
            Self::One(view) => heading(view, page),
            Self::Batch(views) => {
                page.text(format_args!("{}: ", counted(views.len(), "note")))
                    .list(views.iter().map(|view| &view.note.id))
                    .end();
            }
        }
    }
}

impl Render for Handoff {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Strong, &self.task_id).text(format_args!(" [{}] ", self.role));
        if let Some(verdict) = self.verdict {
            page.styled(Style::Strong, verdict.as_str().to_uppercase()).text(" ");
        }
        page.text("by ")
            .styled(Style::Name, &self.by)
            .text(" ")
            .ago(self.created_at)
            .end()
            .indented("  ", &self.text);
    }
}
