//! Plans and their items as text.

use super::{Page, Render, Style};
use crate::error::{advice, command};
use crate::model::text::{abbreviate, counted};
use crate::plans::{ItemState, ItemView, PlanProgress};
use crate::views::{PlanSummary, Row};
use crate::work::{Decided, Next, NextItem};

const INDENT: &str = "         ";

fn state_of(item: &ItemView) -> &'static str {
    if item.stalled { "stalled" } else { item.state.as_str() }
}

impl Render for ItemView {
    fn render(&self, page: &mut Page) {
        let style = match self.state {
            _ if self.stalled => Style::Warning,
            ItemState::Ready => Style::Good,
            ItemState::Taken => Style::Name,
            ItemState::Waiting | ItemState::Done | ItemState::Merged => Style::Quiet,
        };
        page.styled(style, format_args!("{:7}  ", state_of(self)))
            .text(abbreviate(&self.text, 120));
        if let Some(by) = &self.by {
            let on = self.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
            let place = if self.elsewhere { ", in another clone" } else { "" };
            page.styled(Style::Quiet, format_args!("  ({by}{on}{place})"));
        }
        page.end();
        if let Some(reason) = &self.reason {
            page.text(INDENT).text(reason).end();
        }
    }
}

impl Render for Next {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Item(item) => item.render(page),
            Self::Listed(items) => items.render(page),
        }
    }
}

impl Render for NextItem {
    fn render(&self, page: &mut Page) {
        let plan = format!("#{} {}", self.pad.label, abbreviate(&self.pad.title, 100));
        let Some(item) = &self.item else {
            match self.waiting.is_empty() {
                true => page.text(format_args!("Every item of {plan} is done.")).end(),
                false => page
                    .text(format_args!("No item of {plan} is ready for you."))
                    .end()
                    .nested(&self.waiting),
            };
            return;
        };
        if self.dropped {
            page.text(format_args!("{} of {plan} is free again.", item.name)).end();
            return;
        }
        page.text("Yours, from ").text(plan).text(":").end();
        page.styled(Style::Strong, &item.text).end().block(&self.steps);
        if !self.claimed.is_empty() {
            page.text("Claimed: ").list(&self.claimed).end();
        }
        page.section("Decided in the work before it", &self.decisions);
        page.advise(&advice!["Commit your work, and then ", command("done", "done"), " ticks it."]);
    }
}

impl Render for Decided {
    fn render(&self, page: &mut Page) {
        page.text(&self.item)
            .text(", ")
            .styled(Style::Name, &self.by)
            .text(", ")
            .ago(self.created_at);
        page.text(": ").hanging(&self.text);
    }
}

impl Render for PlanSummary {
    fn render(&self, page: &mut Page) {
        let PlanProgress { total, ready, waiting, taken, done, merged } = self.progress;
        let counts = [
            (merged, "merged"),
            (done, "done"),
            (taken, "taken"),
            (ready, "ready"),
            (waiting, "waiting"),
        ];
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, state)| format!("{count} {state}"));
        page.styled(
            Style::Strong,
            format_args!("Plan #{} {}", self.pad.label, abbreviate(&self.pad.title, 100)),
        );
        page.text(format_args!(", {}: ", counted(total, "item"))).list(counts).end();
        page.nested(&self.unplaced[..self.unplaced.len().min(10)]);
    }
}

/// `F1 is done, F3 is taken`.
pub fn items_of(row: &Row, page: &mut Page) {
    let items = if row.items.is_empty() { row.item.as_slice() } else { &row.items };
    if !items.is_empty() {
        let said = |item: &ItemView| {
            let is_held_elsewhere = item.elsewhere && item.state == ItemState::Taken;
            let place = if is_held_elsewhere { " in another clone" } else { "" };
            format!("{} is {}{place}", item.name, state_of(item))
        };
        page.list(items.iter().map(said)).end();
    }
    if let Some(takeover) = row
        .takeover
        .as_ref()
        .filter(|_| row.sessions.iter().all(|member| member.takeover.is_none()))
    {
        page.text(takeover).end();
    }
}
