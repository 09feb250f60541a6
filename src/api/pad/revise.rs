//! What every change to an existing pad goes through: the revision check, the merge, the commit.

use serde::Serialize;

use super::Summary;
use crate::api::Api;
use crate::error::{Error, Result};
use crate::model::ids::{ItemId, Revision};
use crate::model::limits;
use crate::model::pad::{Pad, State};
use crate::store::Change;
use crate::store::pads::StoredPad;

/// The pad to change, and the revision that the caller has seen.
#[derive(Clone, Debug)]
pub struct Target {
    pub id: ItemId,
    pub revision: Option<Revision>,
    /// Lets a stale write land if it does not collide with what came since.
    pub merge: bool,
}

#[derive(Debug, Serialize)]
pub struct Written {
    #[serde(flatten)]
    pub pad: Summary,
    /// Whether the change changed nothing, and so made no revision.
    pub unchanged: bool,
    /// Whether it was merged with revisions that the caller had not seen.
    pub merged: bool,
    /// The selectors of the sections that the change removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped_sections: Vec<String>,
    #[serde(skip)]
    pub action: &'static str,
}

/// What a kind of change needs from the caller and from the pad.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules<'a> {
    pub action: &'static str,
    pub reason: Option<&'a str>,
    /// It can destroy something, so the caller must say what it has seen.
    pub needs_revision: bool,
    pub needs_active: bool,
    /// It overwrites nothing, so merging is doing it to the tip.
    pub commutes: bool,
}

impl Rules<'_> {
    pub fn overwrite(action: &'static str) -> Self {
        Self { action, reason: None, needs_revision: true, needs_active: true, commutes: false }
    }
}

/// The pad as a change leaves it.
pub(super) struct Edited {
    pub pad: Pad,
    /// For the commit's subject.
    pub summary: String,
    pub dropped_sections: Vec<String>,
    /// The selector of a section that the change added in order to replace its content.
    pub created_section: Option<String>,
    pub warning: Option<String>,
}

impl Edited {
    pub fn new(pad: Pad, summary: impl Into<String>) -> Self {
        Self {
            pad,
            summary: summary.into(),
            dropped_sections: Vec::new(),
            created_section: None,
            warning: None,
        }
    }
}

impl Api {
    pub(super) fn revise(
        &self,
        target: &Target,
        rules: Rules<'_>,
        edit: impl Fn(&StoredPad) -> Result<Edited>,
    ) -> Result<Written> {
        let outcome = self.store.write(|transaction| {
            let tip = transaction.pad(&target.id)?;
            let unseen = target.revision.as_ref().filter(|seen| !tip.snapshot.is(seen));
            let base = match unseen {
                None => None,
                Some(seen) if !target.merge => return Ok(Err((tip, seen))),
                Some(seen) => match transaction.find_revision(&tip.snapshot, seen)? {
                    Some(base) => Some(transaction.pad_at(&tip.id, base)?),
                    None => return Ok(Err((tip, seen))),
                },
            };
            if rules.needs_active {
                require_active(&tip)?;
            }
            if rules.needs_revision && target.revision.is_none() {
                return Err(revision_required(rules.action, &tip));
            }
            let mut edited = match &base {
                Some(base) if !rules.commutes => self.rebase(edit(base)?, base, &tip)?,
                _ => edit(&tip)?,
            };
            let unchanged = edited.pad == tip.pad;
            let stored = if unchanged {
                tip
            } else {
                if edited.pad.body != tip.pad.body {
                    limits::PAD.check(&edited.pad.body)?;
                }
                let change =
                    Change { reason: rules.reason, ..self.change(rules.action, &edited.summary) };
                transaction.update_pad(&tip, edited.pad, &change)?
            };
            if let Some(warning) = edited.warning.take() {
                self.warn(warning);
            }
            let dropped_sections = edited.dropped_sections;
            Ok(Ok(Written {
                pad: (&stored).into(),
                unchanged,
                merged: base.is_some(),
                dropped_sections,
                action: rules.action,
            }))
        })?;
        // The explanation walks history, which other writers should not have to wait for.
        let written = outcome.map_err(|(tip, seen)| self.stale(&tip, seen, rules.needs_active))?;
        self.warn_of_dropped(&written);
        Ok(written)
    }

    fn warn_of_dropped(&self, written: &Written) {
        if !written.dropped_sections.is_empty() && !written.unchanged {
            let names = crate::model::text::abbreviate(&written.dropped_sections.join(", "), 400);
            let (id, before) = (&written.pad.label, written.pad.revision - 1);
            self.warn(format!(
                "this dropped {names}; `padlog pad read {id} --at r{before}` has the old text"
            ));
        }
    }
}

pub(super) fn require_active(tip: &StoredPad) -> Result<()> {
    match tip.pad.header.state {
        State::Active => Ok(()),
        _ => Err(wrong_state(tip, "only active pads can be written")),
    }
}

pub(super) fn wrong_state(tip: &StoredPad, consequence: &str) -> Error {
    let id = &tip.id;
    let (state, hint) = match tip.pad.header.state {
        State::Active => ("active", "it is writable as it is".to_owned()),
        State::Archived => ("archived", format!("make it active with `padlog pad restore {id}`")),
        State::Trash => ("in the trash", format!("get it back with `padlog pad recover {id}`")),
    };
    Error::refused("wrong_state", format!("pad {id} is {state}, and {consequence}"), hint)
}

fn revision_required(action: &str, tip: &StoredPad) -> Error {
    Error::usage(
        "revision_required",
        format!(
            "{action} needs --revision, so that it cannot undo a change that you have not seen"
        ),
        format!(
            "pass the revision that `padlog pad read {}` showed you (the pad is now at r{})",
            tip.id, tip.snapshot.revision
        ),
    )
}
