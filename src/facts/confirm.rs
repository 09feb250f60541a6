//! Saying that a fact still holds, and pinning its evidence anew.

use schemars::JsonSchema;
use serde::Deserialize;

use super::write::{change_facts, cite_all, confirm, named, record, require_current};
use super::{FactView, standing, stored_facts};
use crate::error::{Code, Error, Result, advice};
use crate::evidence::{Checked, Checker};
use crate::model::evidence::{Citation, Freshness};
use crate::model::fact::{Action, Fact};
use crate::model::ids::ItemId;
use crate::workspace::Workspace;
use crate::{bounds, citations};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConfirmRequest {
    pub id: ItemId,
    #[serde(default)]
    pub cite: Vec<String>,
    pub quote: Option<String>,
}

/// Pins a fact to what is cited, or if nothing is, to where its code was found.
pub fn confirm_fact(
    ws: &Workspace,
    ConfirmRequest { id, cite, quote }: &ConfirmRequest,
) -> Result<FactView> {
    let given = cite_all(ws, cite, quote.as_deref())?;
    // The search may ask git, so it happens before the lock is taken.
    let stored = stored_facts(ws)?;
    let mut checker = ws.checker();
    let fact = require_current(named(ws, &stored, id)?)?;
    let (old, before) = standing(fact, &mut checker);
    let replaces = !given.is_empty()
        && fact.statement.citations.iter().all(|old| {
            let checked = checker.check(old);
            checked.freshness == Freshness::Current
                && given.iter().all(|new| new.place != checked.place())
        });
    let citations = if given.is_empty() {
        pinned_anew(ws, fact, &before, &mut checker)?
    } else {
        with_good_ones(ws, given, old, &before)
    };
    let mut confirmed = change_facts(ws, |turn, stored| {
        let fact = require_current(named(ws, &stored, id)?)?;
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
        checked.cited =
            Some(bounds::GLIMPSE.excerpt(&checker.code_at(&checked.place()), "the code is longer"));
    }
    Ok(confirmed)
}

/// `given`, after those of the `old` citations that still hold and that it does not take the place of.
fn with_good_ones(
    ws: &Workspace,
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
        } else if old.len() > 1 || is_good(checked) {
            ws.hint(format!("{} is no longer cited", checked.place()));
        }
    }
    citations.extend(given);
    citations
}

fn pinned_anew(
    ws: &Workspace,
    fact: &Fact,
    found: &[Checked],
    checker: &mut Checker<'_>,
) -> Result<Vec<Citation>> {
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
    found.iter().map(|checked| citations::cite(ws, checker, &checked.place())).collect()
}
