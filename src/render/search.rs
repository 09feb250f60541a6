//! Hits, and what is known about a path, as text.

use super::{Page, Render, Style};
use crate::views::{About, Hit, RecentChange};

impl Render for Hit {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Strong, self.name());
        if let Some(branch) = &self.only_on {
            page.styled(Style::Quiet, format_args!(" [on the branch {branch}]"));
        } else if self.freshness.is_stale() {
            page.styled(Style::Bad, format_args!(" [stale: {}]", self.freshness));
        }
        if let Some(state) = self.state {
            page.styled(Style::Warning, format_args!(" [{state}]"));
        }
        if let Some(place) = &self.place {
            page.text(format_args!(" {place}"));
        }
        page.text("  ").styled(Style::Name, &self.by).text(", ").ago(self.created_at);
        page.styled(Style::Quiet, format_args!("  ({})", self.read)).end();
        if !self.snippet.is_empty() {
            page.text("  ").text(&self.snippet).end();
        }
    }
}

impl Render for About {
    fn render(&self, page: &mut Page) {
        let Self { claims, facts, findings, pads, decisions, changes, authors, unmerged, paths } =
            self;
        let counts = [
            claims.len(),
            facts.len(),
            findings.len(),
            pads.len(),
            decisions.len(),
            changes.len(),
            authors.len(),
            unmerged.len(),
        ];
        if counts.iter().all(|count| *count == 0) {
            page.text("nothing is known about ").list(paths).end();
        }
        unmerged.iter().for_each(|one| one.render(page));
        page.section("Claims", claims)
            .section("Last changed by", authors)
            .section("Findings", findings)
            .section("Facts", facts)
            .section("Decisions", decisions)
            .section("In pads", pads)
            .section("Changed lately", changes);
    }
}

impl Render for RecentChange {
    fn render(&self, page: &mut Page) {
        page.ago(self.created_at).text("  ").styled(Style::Name, &self.by);
        let parts = [
            self.path.as_ref().map(|path| format!(" edited {path}")),
            self.scratchpad_id.map(|pad| format!(" for #{pad}")),
            self.task.as_ref().map(|task| format!(": {task}")),
            self.commit.as_ref().map(|commit| format!(" committed {commit}")),
        ];
        page.text(parts.into_iter().flatten().collect::<String>()).end();
    }
}
