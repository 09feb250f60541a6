//! What every change to an existing pad goes through: the revision check, the merge, the commit.

use crate::plans;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edited::Edited;
use super::stale::{rebase, stale_error};
use super::state::require_active;
use super::{Summary, attach, pad_or_attached, steps};
use crate::error::{Code, Error, Result, Voice, advice, option};
use crate::markdown::collision;
use crate::model::ids::{ItemId, Revision};
use crate::model::limits;
use crate::model::pad::{Pad, State};
use crate::store::Change;
use crate::store::pads::StoredPad;
use crate::workspace::{Turn, Workspace};

pub const TICK: &str = "check";
pub const UNTICK: &str = "uncheck";

/// The pad to change, and the revision that the caller has seen.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Target {
    #[schemars(required)]
    pub id: Option<ItemId>,
    pub revision: Option<Revision>,
    /// Lets a write from an older revision land if it does not collide with what came since.
    #[serde(default)]
    pub merge: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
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
pub struct Rules<'a> {
    pub action: &'static str,
    pub reason: Option<&'a str>,
    /// It can destroy something, so the caller must say what it has seen.
    pub needs_revision: bool,
    pub needs_active: bool,
    /// It overwrites nothing, so merging is doing it to the tip.
    pub commutes: bool,
    /// Revisions that left the body alone do not count as a conflict.
    pub ignores_header: bool,
}

impl Rules<'_> {
    pub fn overwrite(action: &'static str) -> Self {
        Self {
            action,
            reason: None,
            needs_revision: true,
            needs_active: true,
            commutes: false,
            ignores_header: false,
        }
    }
}

pub fn revise(
    ws: &Workspace,
    target: &Target,
    rules: Rules<'_>,
    edit: impl Fn(&StoredPad) -> Result<Edited>,
) -> Result<Written> {
    let mut missed = None;
    let outcome = ws.act(|turn| {
        let tip = pad_or_attached(ws, target.id.as_ref())?;
        let mut base = None;
        if let Some(seen) = target.revision.as_ref().filter(|seen| !tip.snapshot.is(seen)) {
            if target.merge || rules.ignores_header {
                let found = ws.store.find_revision(&tip.snapshot, seen)?;
                base = found.map(|found| ws.store.pad_at(&tip.id, found)).transpose()?;
            }
            let has_missed_no_text = |base: &StoredPad| {
                base.pad.body == tip.pad.body
                    || edit(&tip).is_ok_and(|edited| edited.pad == tip.pad)
            };
            if rules.ignores_header && base.as_ref().is_some_and(has_missed_no_text) {
                base = None;
            } else if !target.merge || base.is_none() {
                missed = Some((tip, seen));
                return Err(Error::new(Code::StaleRevision, "", ""));
            }
        }
        if rules.needs_active {
            require_active(&tip)?;
        }
        if rules.needs_revision && target.revision.is_none() {
            return Err(revision_required(rules.action, &tip, ws.context.voice));
        }
        let mut edited = match &base {
            None => edit(&tip)?,
            Some(base) => match rules.commutes.then(|| edit(&tip)) {
                Some(Ok(edited)) => edited,
                // Its section may have been renamed since, which a merge can follow.
                Some(Err(_)) | None => rebase(ws, edit(base)?, base, &tip)?,
            },
        };
        edited.pad.header.conflicted =
            edited.pad.header.conflicted && collision::has_markers(&edited.pad.body);
        if rules.action == TICK {
            edited.pad.body = plans::with_code_noted(ws, turn, &tip.pad.body, &edited.pad.body)?;
        }
        // A text that replaces another is stored as it was given, and an untick is not undone at once.
        if edited.pad.body != tip.pad.body && !rules.needs_revision && rules.action != UNTICK {
            edited.pad.body = plans::with_merges_noted(ws, edited.pad.body)?;
        }
        let unchanged = edited.pad == tip.pad;
        let stored =
            if unchanged { tip } else { commit(turn, &tip, edited.pad, rules, &edited.summary)? };
        if let Some(warning) = edited.warning {
            ws.warn(warning);
        }
        let dropped_sections = edited.dropped_sections;
        Ok(Written {
            pad: (&stored).into(),
            unchanged,
            merged: base.is_some(),
            dropped_sections,
            action: rules.action,
        })
    });
    // The explanation walks history, which other writers should not have to wait for.
    if let Some((tip, seen)) = missed {
        return Err(stale_error(ws, &tip, seen, rules.needs_active));
    }
    outcome.inspect(|written| warn_of_dropped(ws, written))
}

/// Gives the pad `tip` another `body` as a part of the caller's turn.
pub fn store_body(
    turn: &mut Turn<'_>,
    tip: &StoredPad,
    body: String,
    action: &'static str,
    summary: &str,
) -> Result<StoredPad> {
    require_active(tip)?;
    if body == tip.pad.body {
        return Ok(tip.clone());
    }
    commit(
        turn,
        tip,
        Pad { header: tip.pad.header.clone(), body },
        Rules::overwrite(action),
        summary,
    )
}

fn warn_of_dropped(ws: &Workspace, written: &Written) {
    if !written.dropped_sections.is_empty() && !written.unchanged {
        let names = crate::model::text::abbreviate(&written.dropped_sections.join(", "), 400);
        let id = &written.pad.label;
        let before = written.pad.revision - 1;
        let read = steps::read(id, Some(format!("r{before}")));
        ws.warn(advice![format!("this dropped {names}; "), read, " has the old text"]);
    }
}

fn commit(
    turn: &mut Turn<'_>,
    tip: &StoredPad,
    pad: Pad,
    rules: Rules<'_>,
    summary: &str,
) -> Result<StoredPad> {
    if pad.body != tip.pad.body {
        limits::PAD.check(&pad.body)?;
    }
    let is_put_away = pad.header.state != State::Active;
    if is_put_away {
        attach::require_unattended(turn, tip)?;
    }
    let change =
        Change { reason: rules.reason.map(str::to_owned), ..turn.change(rules.action, summary) };
    let stored = turn.transaction.update_pad(tip, pad, &change)?;
    attach::log(turn, &stored, rules.action);
    if is_put_away {
        attach::detach_all(turn, &stored.pad.header.uid);
    }
    Ok(stored)
}

fn revision_required(action: &str, tip: &StoredPad, voice: Voice) -> Error {
    let revision = option("revision").to(voice);
    Error::new(
        Code::RevisionRequired,
        format!(
            "{action} needs {revision}, so that it cannot undo a change that you have not seen"
        ),
        advice![
            "pass the revision that ",
            steps::read_newest(&tip.id),
            format!(" showed you (the pad is now at r{})", tip.snapshot.revision),
        ],
    )
}
