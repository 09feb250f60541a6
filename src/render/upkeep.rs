//! What `doctor` found and what `gc` saved, as text.

use super::{Page, Render, Style};
use crate::api::Packed;
use crate::doctor::{Diagnosis, Finding, Health};
use crate::model::limits::grouped;
use crate::model::text::counted;

/// As wide as the two columns before a message.
const INDENT: &str = "                      ";

impl Render for Diagnosis {
    fn render(&self, page: &mut Page) {
        for Finding { check, status, message, hint } in &self.findings {
            let style = match status {
                Health::Ok | Health::Fixed => Style::Good,
                Health::Warning => Style::Warning,
                Health::Problem => Style::Bad,
            };
            let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
            page.styled(style, format_args!("{status:9}"))
                .styled(Style::Strong, format_args!("{check:13}"));
            page.block(first).indented(INDENT, rest);
            if let Some(hint) = hint {
                for line in hint.lines() {
                    page.text(INDENT).styled(Style::Quiet, line).end();
                }
            }
        }
        let fixed = if self.fixed > 0 { format!("{} fixed, ", self.fixed) } else { String::new() };
        match self.problems {
            0 => page.text(fixed).text("no problems"),
            count => page.text(fixed).styled(Style::Bad, counted(count, "problem")),
        }
        .end();
    }
}

impl Render for Packed {
    fn render(&self, page: &mut Page) {
        if self.objects == 0 {
            page.text("nothing to pack").end();
            return;
        }
        let [before, after] =
            [self.bytes_before, self.bytes_after].map(|bytes| grouped(bytes as usize / 1024));
        page.styled(Style::Good, "packed ")
            .text(counted(self.objects as usize, "loose object"))
            .text(format_args!("; the repository's objects went from {before} KiB to {after} KiB"))
            .end();
    }
}
