//! Saying that a fact still holds, and pinning its evidence anew.

use schemars::JsonSchema;
use serde::Deserialize;

use super::write::{confirm, record, require_current};
use super::{FactView, standing};
use crate::api::evidence::{Checked, Checker};
use crate::api::{Api, bounds};
use crate::error::{Code, Error, Result, advice};
use crate::model::evidence::{Citation, Freshness};
use crate::model::fact::{Action, Fact};
use crate::model::ids::ItemId;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConfirmRequest {
    pub id: ItemId,
    #[serde(default)]
    pub cite: Vec<String>,
    pub quote: Option<String>,
}

impl Api {
    /// Pins a fact to what is cited, or if nothing is, to where its code was found.
    pub fn confirm_fact(
        &self,
        ConfirmRequest { id, cite, quote }: &ConfirmRequest,
    ) -> Result<FactView> {
        let given = self.citations(cite, quote.as_deref())?;
        // The search may ask git, so it happens before the lock is taken.
        let (stored, mut checker) = (self.stored_facts()?, self.checker());
        let fact = require_current(self.fact(&stored, id)?)?;
        let (old, before) = standing(fact, &mut checker);
        let replaces = !given.is_empty()
            && fact.statement.citations.iter().all(|old| {
                let checked = checker.check(old);
                checked.freshness == Freshness::Current
                    && given.iter().all(|new| new.place != checked.place())
            });
        let citations = if given.is_empty() {
            pinned_anew(fact, &before, &mut checker)?
        } else {
            self.with_good_ones(given, old, &before)
        };
        let mut confirmed = self.change_facts(|turn, stored| {
            let fact = require_current(self.fact(&stored, id)?)?;
            let old = &fact.statement.citations;
            if old.len() == citations.len()
                && old.iter().zip(&citations).all(|(old, new)| old.pins_the_same(new))
            {
                return Ok(fact.clone());
            }
            let action =
                Action::Confirm { fact: fact.uid.clone(), citations: citations.clone(), replaces };
            record(turn, stored, action, &format!("#{id} confirmed"))
        })?;
        for checked in &mut confirmed.citations {
            checked.cited = Some(
                bounds::GLIMPSE.excerpt(&checker.code_at(&checked.place()), "the code is longer"),
            );
        }
        Ok(confirmed)
    }

    /// `given`, after those of the `old` citations that still hold and that it does not take the place of.
    fn with_good_ones(
        &self,
        given: Vec<Citation>,
        old: &[Citation],
        found: &[Checked],
    ) -> Vec<Citation> {
        let is_good = |checked: &Checked| !checked.freshness.is_stale();
        // With nothing to mend, as many citations as there were are the whole evidence anew.
        let is_all_new = found.iter().all(is_good) && given.len() >= old.len();
        let mut citations = Vec::new();
        for (citation, checked) in old.iter().zip(found) {
            if given.iter().any(|new| new.place.overlaps(&checked.place())) {
                continue;
            }
            if is_good(checked) && !is_all_new {
                citations.push(citation.clone());
            } else if old.len() > 1 {
                self.hint(format!("{} is no longer cited", checked.place()));
            }
        }
        citations.extend(given);
        citations
    }
}

fn pinned_anew(fact: &Fact, found: &[Checked], checker: &mut Checker<'_>) -> Result<Vec<Citation>> {
    let hint = advice!["say where the evidence is now: ", confirm(&fact.label())];
    if found.is_empty() {
        return Err(Error::new(
            Code::Uncited,
            format!("fact {} cites nothing", fact.label()),
            hint,
        ));
    }
    if let Some(lost) = found.iter().find(|checked| !checked.placed) {
        let code = if checker.source(&lost.file).is_ok() {
            Code::LinesNotFound
        } else {
            Code::FileNotFound
        };
        let message = format!(
            "the code that fact {} cites at {} cannot be found",
            fact.label(),
            lost.place()
        );
        return Err(Error::new(code, message, hint));
    }
    found.iter().map(|checked| checker.cite(&checked.place())).collect()
}
