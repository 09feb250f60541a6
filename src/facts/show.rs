//! One fact in full: its history, the code as cited, and what has become of that.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::named;
use super::{FactView, standing, stored_facts, view};
use crate::bounds;
use crate::error::Result;
use crate::model::evidence::Citation;
use crate::model::fact::{Action, Event};
use crate::model::ids::ItemId;
use crate::workspace::Workspace;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ShowRequest {
    pub id: ItemId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FactInFull {
    #[serde(flatten)]
    pub fact: FactView,
    /// Oldest first, with that of the facts which it updates.
    pub history: Vec<FactEvent>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FactEvent {
    pub event: &'static str,
    pub by: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub detail: String,
}

pub fn show_fact(ws: &Workspace, ShowRequest { id }: &ShowRequest) -> Result<FactInFull> {
    let stored = stored_facts(ws)?;
    let fact = named(ws, &stored, id)?;
    let mut checker = ws.checker();
    let (evidence, _) = standing(fact, &mut checker);
    let mut shown = view(ws, fact.clone(), &mut checker);
    let share = bounds::DOCUMENT.shared_by(2 * evidence.len());
    for (checked, citation) in shown.citations.iter_mut().zip(evidence) {
        checked.cited =
            checker.cited_text(citation).map(|text| share.excerpt(&text, "the code is longer"));
        checker.add_diff(checked, citation, share);
    }

    let mut lineage = vec![fact.uid.clone()];
    let mut history = Vec::new();
    for Event { uid, time, actor, action } in ws.store.fact_events(&stored)?.into_iter().rev() {
        let (about, event, detail) = match action {
            Action::Add(statement) => {
                let event = if statement.supersedes.is_some() { "update" } else { "add" };
                let is_successor = statement.supersedes.as_ref() == Some(&fact.uid);
                if lineage.contains(&uid) {
                    lineage.extend(statement.supersedes);
                }
                let about = if is_successor { fact.uid.clone() } else { uid };
                (about, event, format!("#{} {}", statement.id, statement.body))
            }
            Action::Forget { fact, reason } => (fact, "forget", reason),
            Action::Restore { fact } => (fact, "restore", String::new()),
            Action::Confirm { fact, citations, .. } => (fact, "confirm", places(&citations)),
        };
        if lineage.contains(&about) {
            history.push(FactEvent { event, by: actor, created_at: time, detail });
        }
    }
    history.reverse();
    Ok(FactInFull { fact: shown, history })
}

fn places(citations: &[Citation]) -> String {
    citations.iter().map(|citation| citation.place.to_string()).collect::<Vec<_>>().join(", ")
}
