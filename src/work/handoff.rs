//! Offering one's work to another session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::saving::{Occasion, Saved, save_work};
use crate::error::Result;
use crate::journals;
use crate::model::activity::Kind;
use crate::model::journal::{Category, Entry, checked_text};
use crate::model::secrets::SecretPolicy;
use crate::sessions::takeover;
use crate::workspace::Workspace;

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

/// Journals a handoff, saves the uncommitted work, and offers the task.
pub fn offer_work(ws: &Workspace, request: &OfferRequest) -> Result<Offered> {
    let text = checked_text(&request.text, request.secrets)?;
    // The work is saved first, so whoever sees the offer can have it.
    let saved = save_work(ws, Occasion::Handoff);
    let mut offered = ws.act(|turn| {
        let to =
            request.to.as_deref().map(|name| journals::addressee(ws, name, true)).transpose()?;
        let entry = Entry {
            category: Category::Handoff,
            text: text.clone(),
            created_at: turn.moment.now,
            from: None,
        };
        journals::add_all_to(
            ws,
            turn,
            &journals::peer_of(ws, turn.session.clone())?,
            vec![entry.clone()],
        )?;
        let name = turn.session.name.clone();
        if let Some(to) = to.as_ref().filter(|to| to.id != turn.session.id) {
            let text = format!(
                "{}\n\n(a handoff: {})",
                crate::model::text::shorten(&text, 2_000),
                takeover(&name, "")
            );
            journals::add_all_to(
                ws,
                turn,
                to,
                vec![Entry { text, from: Some(name.clone()), ..entry }],
            )?;
            turn.log(Kind::Ping, None, &format!("to {}", to.name));
        }
        let to = to.map(|to| to.name);
        turn.session.progress.hand_off(to.clone());
        Ok(Offered { name, to, intent: turn.session.progress.task().cloned(), saved: None })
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
