//! Responses as text for a terminal or a model.

mod agent;
pub mod audit;
mod board;
mod collisions;
mod fact;
mod handover;
mod journal;
mod pad;
mod page;
mod plan;
mod presence;
mod resume;
mod search;
mod story;
mod transfer;
mod upkeep;

pub use self::page::{Page, Style, inert};
use crate::bounds::Listing;
use crate::error::Error;
use crate::workspace::Notice;

pub trait Render {
    fn render(&self, page: &mut Page);
}

pub fn text(value: &impl Render, mut page: Page) -> String {
    value.render(&mut page);
    page.into_string()
}

impl<T: Render> Render for Listing<T> {
    fn render(&self, page: &mut Page) {
        self.items.iter().for_each(|item| item.render(page));
    }
}

impl Render for Notice {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Warning(text) => page.styled(Style::Warning, "warning: ").block(text),
            Self::Hint(text) => page.styled(Style::Quiet, "hint: ").block(text),
        };
    }
}

impl Render for Error {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Bad, "error: ").block(&self.to_string());
        if let Some(draft) = &self.draft {
            page.text("your text is kept in ").text(draft).end();
        }
        Notice::Hint(self.hint.to(page.voice)).render(page);
    }
}
