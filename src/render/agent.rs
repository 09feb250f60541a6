//! What hooks tell an agent. It is put as statements, because a harness may take commands that
//! arrive this way for an injection.

use super::{Page, Render};
use crate::advisor::{Briefing, News};
use crate::model::text::shell_word;
use crate::model::told::Remarks;

impl Render for Briefing {
    fn render(&self, page: &mut Page) {
        page.text("padlog holds this repository's shared working memory. ");
        page.text(if self.resume.mine { "" } else { "The session before the clear left this. " });
        if let Some(parent) = &self.parent {
            let name = &self.resume.name;
            page.text(format_args!("You are {name}, a sub-agent of {}", parent.name));
            if let Some(intent) = &parent.intent {
                page.text(format_args!(", whose task is \"{intent}\""));
            }
            if let Some(pad) = parent.pad {
                page.text(format_args!(" (pad #{pad})"));
            }
            page.text(".").end().text(format_args!(
                "Your task, claims and journal are your own (`--session {}`), and end when you do. Your parent's claims cover you. \
                 `search`, `about`, `fact` and `pad append` are yours to use; `task` and `done` are not needed.",
                shell_word(name)
            ));
            page.end();
        }
        if self.parent.is_none() || self.resume.has_work() {
            self.resume.render(page);
        } else {
            page.section("Facts", &self.resume.facts);
        }
        self.cue.render(page);
        if let Some(way_in) = &self.way_in {
            page.text("So far ").text(way_in).text(".").end();
        }
        page.section("Pads that others work from", &self.pads);
        page.section("Claimed by other live sessions", &self.claims);
        if self.claims_omitted > 0 {
            page.text(format_args!(
                "  and {} more, which `padlog status --full` lists",
                self.claims_omitted
            ))
            .end();
        }
    }
}

impl Render for Remarks {
    fn render(&self, page: &mut Page) {
        for line in &self.lines {
            page.text("padlog: ").text(line).end();
        }
        if let Some((count, command)) = &self.rest {
            page.text(format_args!("padlog: {count} more in `{command}`")).end();
        }
    }
}

impl Render for News<'_> {
    fn render(&self, page: &mut Page) {
        let mut brief = page.blank();
        self.briefing.iter().for_each(|briefing| briefing.render(&mut brief));
        self.remarks.render(page);
        if self.briefing.is_some() {
            page.block(&crate::model::text::without_markup(&brief.into_string()));
        }
    }
}
