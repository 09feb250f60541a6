//! Pads as text.

use super::{Page, Render, Style};
use crate::pads::{Attached, Diff, Found, HistoryEntry, Mode, Reading, Summary, Written};

/// `#7 Title  [active] r12`, with the line left open.
pub(super) fn heading<'p>(pad: &Summary, page: &'p mut Page) -> &'p mut Page {
    page.styled(Style::Name, format_args!("#{}", pad.label))
        .text(" ")
        .styled(Style::Strong, &pad.title)
        .text(format_args!("  [{}] r{}", pad.state, pad.revision));
    if pad.conflicted { page.text(" ").styled(Style::Bad, "[conflicted]") } else { page }
}

impl Render for Summary {
    fn render(&self, page: &mut Page) {
        heading(self, page).text("  ").ago(self.updated_at).end();
    }
}

impl Render for Found {
    fn render(&self, page: &mut Page) {
        let Some(hit) = &self.hit else { return self.pad.render(page) };
        heading(&self.pad, page).end();
        if let (Some(line), Some(snippet)) = (hit.line, &hit.snippet) {
            let section =
                hit.section.as_ref().map(|section| format!("{section}, ")).unwrap_or_default();
            page.text("  ")
                .styled(Style::Quiet, format_args!("{section}line {line}: "))
                .text(snippet)
                .end();
        }
    }
}

impl Render for Reading {
    fn render(&self, page: &mut Page) {
        heading(&self.pad, page).end();
        if self.content.is_empty() {
            let nothing = if self.mode == Mode::Headings { "(no headings)" } else { "(empty)" };
            page.styled(Style::Quiet, nothing).end();
        } else {
            page.end().block(&self.content);
        }
    }
}

impl Render for Written {
    fn render(&self, page: &mut Page) {
        let outcome = match self.action {
            _ if self.unchanged => "unchanged",
            _ if self.merged => "merged",
            "create" => "created",
            "append" => "appended",
            "patch" => "patched",
            "check" => "checked",
            "uncheck" => "unchecked",
            "rename" => "renamed",
            "revert" => "reverted",
            "archive" => "archived",
            "restore" => "restored",
            "trash" => "trashed",
            "recover" => "recovered",
            _ => "saved",
        };
        heading(&self.pad, page).text("  ").styled(Style::Good, outcome).end();
    }
}

impl Render for HistoryEntry {
    fn render(&self, page: &mut Page) {
        let detail = self.reason.as_ref().unwrap_or(&self.summary);
        page.revision(
            self.revision,
            &self.commit,
            self.created_at,
            &self.actor,
            &self.action,
            detail,
        );
        if let Some(patch) = &self.patch {
            page.diff(patch).end();
        }
        if let Some(body) = &self.body {
            page.indented("    ", body).end();
        }
    }
}

impl Render for Diff {
    fn render(&self, page: &mut Page) {
        page.diff(&self.diff);
    }
}

impl Render for Attached {
    fn render(&self, page: &mut Page) {
        heading(&self.pad, page).text("  ").styled(Style::Good, "attached").end();
    }
}
