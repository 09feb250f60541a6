//! Work that outlives its agent: leaving it, finding it, and taking it over.

mod changes;
mod left;
mod saving;
mod takeover;
mod unfinished;

pub use changes::Brought;
pub(super) use saving::Occasion;
pub use saving::Saved;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use takeover::{TakenOver, TakeoverRequest};
pub use unfinished::Leftover;

use super::Api;
use crate::error::{Advice, Result, command};
use crate::model::activity::Kind;
use crate::model::journal::{Category, Entry, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::model::text::shell_word;

const FILES_SHOWN: usize = 50;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OfferRequest {
    pub text: String,
    pub to: Option<String>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Serialize)]
pub struct Offered {
    pub name: String,
    pub to: Option<String>,
    pub intent: Option<String>,
    /// Null if nothing was uncommitted, or saving is turned off.
    pub saved: Option<Saved>,
}

/// How to take over from `name`. `flag` is empty, `changes` or `force`.
pub(super) fn takeover(name: &str, flag: &str) -> Advice {
    let name = shell_word(name);
    match flag {
        "" => command(format!("takeover {name}"), format!("takeover(name: {name})")),
        _ => command(
            format!("takeover {name} --{flag}"),
            format!("takeover(name: {name}, {flag}: true)"),
        ),
    }
}

impl Api {
    /// Journals a handoff, saves the uncommitted work, and offers the task.
    pub fn offer_work(&self, request: &OfferRequest) -> Result<Offered> {
        let text = checked_text(&request.text, request.secrets)?;
        // The work is saved first, so whoever sees the offer can have it.
        let saved = self.save_work(Occasion::Handoff);
        let mut offered = self.act(|turn| {
            let to = request.to.as_deref().map(|name| self.addressee(name, true)).transpose()?;
            let entry = Entry {
                category: Category::Handoff,
                text: text.clone(),
                created_at: turn.moment.now,
                from: None,
            };
            self.add_all_to(turn, &self.peer_of(turn.session.clone())?, vec![entry.clone()])?;
            let name = turn.session.name.clone();
            if let Some(to) = to.as_ref().filter(|to| to.id != turn.session.id) {
                let text = format!(
                    "{}\n\n(a handoff: {})",
                    crate::model::text::shorten(&text, 2_000),
                    takeover(&name, "")
                );
                self.add_all_to(turn, to, vec![Entry { text, from: Some(name.clone()), ..entry }])?;
                turn.log(Kind::Ping, None, &format!("to {}", to.name));
            }
            let session = &mut turn.session;
            (session.handed_off, session.offered_to, session.taken_by) =
                (true, to.map(|to| to.name), None);
            Ok(Offered {
                name,
                to: session.offered_to.clone(),
                intent: session.task().cloned(),
                saved: None,
            })
        })?;
        offered.saved = saved.map_err(|error| crate::error::Error {
            message: format!(
                "the handoff is stored, but the uncommitted work is not: {}",
                error.message
            ),
            ..error
        })?;
        Ok(offered)
    }
}
