//! What a sync, an import, an export or a backup did, as text.

use super::{Page, Render, Style};
use crate::api::Kind;
use crate::model::text::counted;
use crate::transfer::SyncState;
use crate::transfer::{Moved, Saved, Skipped, Transfer};

const MOVES_SHOWN: usize = 20;
const REMARKS_SHOWN: usize = 5;
const SKIPS_SHOWN: usize = 100;

impl Render for Transfer {
    fn render(&self, page: &mut Page) {
        let lists = [
            ("received", Style::Good, &self.received),
            ("merged", Style::Good, &self.merged),
            ("conflicted", Style::Bad, &self.conflicted),
            ("sent", Style::Good, &self.sent),
        ];
        let mut counts = Vec::new();
        for (verb, style, list) in lists.into_iter().filter(|(.., list)| !list.is_empty()) {
            for moved in list.iter().take(MOVES_SHOWN) {
                page.text(if self.dry_run { "would be " } else { "" });
                moved.render(page.styled(style, format_args!("{verb:<10} ")));
            }
            left_out(list.len(), MOVES_SHOWN, page);
            counts.push(format!("{} {verb}", list.len()));
        }
        skips(&self.skipped, page);
        if counts.is_empty() && self.skipped.is_empty() {
            counts.push("nothing new".to_owned());
        }
        counts.extend((self.unchanged > 0).then(|| format!("{} unchanged", self.unchanged)));
        counts
            .extend((!self.skipped.is_empty()).then(|| format!("{} skipped", self.skipped.len())));
        page.styled(Style::Strong, &self.source).text(": ").list(counts);
        page.text(if self.dry_run { " (a dry run: nothing was changed)" } else { "" }).end();
        if let Some(pad) = self.conflicted.first().filter(|_| !self.dry_run) {
            page.text("Both versions are in the pad, between `sync:` markers. Resolve them with `padlog pad edit ")
                .text(format_args!("{}`.", pad.label))
                .end();
        }
    }
}

impl Render for SyncState {
    fn render(&self, page: &mut Page) {
        match self.synced_at {
            Some(time) => page.text(format_args!("Synced with {} ", self.remote)).ago(time),
            None => page.text(format_args!("Never synced with {}", self.remote)),
        };
        let style = if self.failure.is_some() { Style::Warning } else { Style::Quiet };
        page.text(", ").styled(style, self.backlog()).end();
        if let Some(hint) = &self.hint {
            page.text("  ").text(hint).end();
        }
    }
}

impl Render for Moved {
    fn render(&self, page: &mut Page) {
        page.text(self.kind);
        if !self.label.is_empty() {
            page.text(if self.kind == Kind::Pad { " #" } else { " " })
                .styled(Style::Name, &self.label);
        }
        if !self.title.is_empty() {
            page.text(" ").styled(Style::Strong, &self.title);
        }
        let new = if self.new { "new, " } else { "" };
        let added = counted(self.added as usize, self.unit);
        page.styled(Style::Quiet, format_args!("  ({new}{added})")).end();
        for remark in self.remarks.iter().take(REMARKS_SHOWN) {
            page.text(format_args!("{:13}{remark}", "")).end();
        }
        left_out(self.remarks.len(), REMARKS_SHOWN, page);
    }
}

impl Render for Saved {
    fn render(&self, page: &mut Page) {
        skips(&self.skipped, page);
        let counts = [
            (self.pads, "pad"),
            (self.facts, "fact"),
            (self.journals, "journal"),
            (self.audits, "audit run"),
        ];
        page.styled(Style::Good, "saved ")
            .list(counts.map(|(count, noun)| counted(count, noun)))
            .text(format_args!(" to {} ({})", self.path, counted(self.bytes as usize, "byte")))
            .end();
    }
}

fn skips(skipped: &[Skipped], page: &mut Page) {
    let shown = &skipped[..skipped.len().min(SKIPS_SHOWN)];
    for (place, Skipped { name, line, reason, hint }) in shown.iter().enumerate() {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        page.styled(Style::Bad, "skipped    ").text(format_args!("{name}{line}: ")).hanging(reason);
        if shown.get(place + 1).is_none_or(|next| next.hint != *hint) {
            page.styled(Style::Quiet, format_args!("{:13}{hint}", "")).end();
        }
    }
    left_out(skipped.len(), SKIPS_SHOWN, page);
}

fn left_out(total: usize, shown: usize, page: &mut Page) {
    if total > shown {
        page.styled(
            Style::Quiet,
            format_args!("{:13}and {} more, which --json lists", "", total - shown),
        )
        .end();
    }
}
