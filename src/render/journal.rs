//! Journals as text.

use super::{Page, Render, Style};
use crate::journals::{Added, Archived, Cleared, JournalReading, JournalRow, Lint, Pinged, Swept};
use crate::model::journal::Entry;
use crate::model::text::counted;
use crate::work::RecoveryCue;

impl Render for Entry {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Strong, format_args!("[{}] ", self.label())).ago(self.created_at);
        if let Some(from) = &self.from {
            page.text(" from ").styled(Style::Name, from);
        }
        page.text(": ").hanging(&self.text);
    }
}

impl Render for JournalReading {
    fn render(&self, page: &mut Page) {
        if let Some(banner) = &self.stale {
            page.styled(Style::Warning, banner).end().end();
        }
        page.text("Journal of ").styled(Style::Name, &self.name);
        if let Some(basename) = &self.archive {
            page.text(", archived as ").text(basename);
        }
        self.entries.render(page.end());
    }
}

impl Render for Added {
    fn render(&self, page: &mut Page) {
        let size =
            format!(" ({}, {})", counted(self.entries, "entry"), counted(self.bytes, "byte"));
        page.styled(Style::Good, "added ")
            .text(format_args!("[{}] to the journal of ", self.entry.category));
        page.styled(Style::Name, &self.name).styled(Style::Quiet, size).end();
    }
}

impl Render for Pinged {
    fn render(&self, page: &mut Page) {
        let names = std::iter::once(&self.added.name).chain(&self.also);
        page.styled(Style::Good, "pinged ").list(names).end();
        if self.woken {
            page.text("this wakes ").list(&self.woken_names).end();
        }
    }
}

impl Render for JournalRow {
    fn render(&self, page: &mut Page) {
        if let Some(basename) = &self.basename {
            page.text(basename).text("  ");
        }
        page.styled(Style::Name, &self.name).text(format_args!(
            "  {}, {}",
            counted(self.entries, "entry"),
            counted(self.bytes, "byte")
        ));
        if let Some((label, time)) = self.last_label.zip(self.last_entry_at) {
            page.text(format_args!("  last [{label}] ")).ago(time);
        }
        page.styled(
            Style::Warning,
            if self.live || self.basename.is_some() { "" } else { "  not live" },
        )
        .end();
    }
}

impl Render for Archived {
    fn render(&self, page: &mut Page) {
        match &self.basename {
            Some(basename) => page.styled(Style::Good, "archived ").text("as ").text(basename),
            None => page.styled(Style::Name, &self.name).text(" has no journal to archive"),
        }
        .end();
    }
}

impl Render for Cleared {
    fn render(&self, page: &mut Page) {
        page.text(if self.cleared {
            "cleared your journal"
        } else {
            "you have no journal to clear"
        })
        .end();
    }
}

impl Render for Swept {
    fn render(&self, page: &mut Page) {
        let pruned = counted(self.archives_pruned, "archive");
        let swept = counted(self.orphans_swept, "orphaned journal");
        page.text(format_args!("pruned {pruned} and archived {swept}"));
        page.text(if self.orphans.is_empty() { "" } else { ": " }).list(&self.orphans).end();
    }
}

impl Render for Lint {
    fn render(&self, page: &mut Page) {
        for report in &self.reports {
            for issue in &report.issues {
                page.styled(Style::Strong, format_args!("{}:{}: ", report.path, issue.line))
                    .text(&issue.message)
                    .end();
            }
        }
        page.text(format_args!(
            "{} in {}",
            counted(self.total_issues, "issue"),
            counted(self.files, "journal")
        ))
        .end();
    }
}

impl Render for RecoveryCue {
    fn render(&self, page: &mut Page) {
        let Some(cue) = &self.cue else { return };
        let place = if cue.same_worktree { "this worktree" } else { &cue.worktree };
        page.text("Previous session ").styled(Style::Name, &cue.name).text(" (").ago(cue.left_at);
        page.text(format_args!(
            ", {place}) left [{}] \"{}\". Read it all: `{}`",
            cue.category, cue.text, cue.read
        ))
        .end();
    }
}
