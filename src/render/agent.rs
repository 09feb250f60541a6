//! What hooks tell an agent. It is put as statements, because a harness may take commands that
//! arrive this way for an injection.

use super::{Page, Render};
use crate::api::agent::{Briefing, EditWarning};

/// Under the smallest cap that a harness puts on added context.
const MOST_CHARACTERS: usize = 8_500;

impl Render for Briefing {
    fn render(&self, page: &mut Page) {
        page.text("padlog holds this repository's shared working memory. ");
        page.text(if self.resume.mine { "" } else { "The session before the clear left this. " });
        self.resume.render(page);
        self.cue.render(page);
        page.section("Claimed by other live sessions", &self.claims);
        if self.claims_omitted > 0 {
            page.text(format_args!(
                "  and {} more, which `padlog status --full` lists",
                self.claims_omitted
            ))
            .end();
        }
        page.clamp(MOST_CHARACTERS);
    }
}

impl Render for EditWarning {
    fn render(&self, page: &mut Page) {
        if !self.conflicts.is_empty() {
            page.text("padlog: this edit touches another session's claim. Claims are advisory, and `padlog ping NAME TEXT` reaches the holder.");
            page.end().nested(&self.conflicts).section("Facts", &self.facts).clamp(MOST_CHARACTERS);
        }
    }
}

impl Render for crate::api::agent::News {
    fn render(&self, page: &mut Page) {
        self.warning.render(page);
        if let Some(briefing) = &self.briefing {
            briefing.render(page);
        }
    }
}
