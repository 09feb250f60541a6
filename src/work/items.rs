//! What becomes of a session's item when it finishes, is renamed or is taken over from.

use super::item_choice::has_one_already;
use crate::error::{Result, advice, command};
use crate::markdown::plan::{Mark, Status};
use crate::model::session::{PadLink, PlanLink, Session};
use crate::model::text::abbreviate;
use crate::pads;
use crate::plans::{self, ItemView, Judge, Outcome};
use crate::store::pads::StoredPad;
use crate::workspace::{Turn, Workspace};

pub const TAKE: &str = "take";
pub const FINISH: &str = "done";
pub const DROP: &str = "drop";
const PASS: &str = "takeover";
/// The actions of the revisions that only say who has what.
pub const BOOKKEEPING: [&str; 4] = [TAKE, FINISH, DROP, PASS];

type Changes = Vec<(usize, Status)>;

/// Stores `changes`, and with them what git shows to be merged.
pub fn store(
    judge: &Judge<'_>,
    turn: &mut Turn<'_>,
    tip: &StoredPad,
    mut changes: Changes,
    action: &'static str,
    summary: &str,
) -> Result<StoredPad> {
    changes.extend(judge.merges());
    changes.sort_by_key(|(place, _)| *place);
    changes.dedup_by_key(|(place, _)| *place);
    pads::store_body(turn, tip, judge.plan.with(&changes), action, summary)
}

/// The caller's items that somebody else has ticked. They end here, before its branch goes on to other work.
pub fn closed_by_others(judge: &Judge<'_>, turn: &Turn<'_>) -> Result<Changes> {
    let own = judge.taken_by(&turn.session.name).into_iter();
    own.filter(|place| judge.plan.items[*place].status.is_ticked)
        .map(|place| {
            let (mark, _) = plans::done_mark(judge, turn, judge.mark(place))?;
            Ok((place, Status { is_ticked: true, mark: Some(mark) }))
        })
        .collect()
}

/// Lets go of the item that the caller had, and of the claims that came with it.
pub fn release(turn: &mut Turn<'_>) {
    if let Some(name) = turn.session.plan.as_mut().and_then(|link| link.item.take()) {
        turn.session.claims.retain(|claim| claim.reason.as_ref() != Some(&name));
    }
}

/// A session has one task, and so one item.
pub fn require_none_elsewhere(ws: &Workspace, pad: &StoredPad) -> Result<()> {
    let link = ws.session.as_ref().and_then(|own| own.plan.as_ref());
    let link = link.filter(|link| link.item.is_some() && link.pad.uid != pad.pad.header.uid);
    let other = link.and_then(|link| ws.store.pad(&link.pad.item_id()).ok());
    let Some(other) = other.filter(|other| pads::require_active(other).is_ok()) else {
        return Ok(());
    };
    let judge = Judge::new(ws, &other.pad.body)?;
    match judge.held_by(&ws.identity.name) {
        Some(place) => {
            Err(has_one_already(&format!("{} of pad {}", judge.plan.items[place].name(), other.id)))
        }
        None => Ok(()),
    }
}

/// Notes that the caller waits for an item of `plan`, or no longer does.
pub fn await_plan(judge: &Judge<'_>, plan: Option<PadLink>) {
    let ws = judge.ws;
    if plan.is_none() && ws.presence.told(&ws.identity.id).awaited_plan.is_none() {
        return;
    }
    // It has just been told what it could have by merging the base.
    let known = plan.as_ref().and_then(|plan| judge.opening(plan));
    ws.presence.tell(&ws.identity.id, |told| {
        known.iter().for_each(|opening| told.ever.add(&opening.key));
        told.awaited_plan = plan;
    });
}

/// Ticks the caller's item, unless it `is_unfinished`.
pub fn finish_item(
    ws: &Workspace,
    turn: &mut Turn<'_>,
    is_unfinished: bool,
) -> Result<Option<ItemView>> {
    for tip in plans::of_session(ws, &turn.session) {
        let judge = Judge::new(ws, &tip.pad.body)?;
        let mut changes = closed_by_others(&judge, turn)?;
        let held = judge.held_by(&turn.session.name);
        let Some(place) = held.or(changes.first().map(|(place, _)| *place)) else {
            let link = turn.session.plan.as_mut().filter(|link| link.pad.uid == tip.pad.header.uid);
            let is_own = |name: &String| {
                let mark = judge.plan.find(name).ok().and_then(|place| judge.mark(place));
                mark.is_some_and(|mark| judge.is_here(mark) && mark.by == ws.identity.name)
            };
            if let Some(name) = link.and_then(|link| link.item.take()).filter(|name| !is_own(name))
            {
                ws.warn(format!(
                    "{name} is no longer yours in plan #{}, so this ticks nothing",
                    tip.id
                ));
            }
            // An earlier `done` may have come before the commit.
            if !judge.merges().is_empty() {
                store(&judge, turn, &tip, changes, FINISH, "what was committed or merged")?;
            }
            continue;
        };
        let name = judge.plan.items[place].name();
        if held.is_some() && is_unfinished {
            let drop = command("next --drop", "next(drop: true)");
            ws.warn(advice![
                format!(
                    "{name} is not ticked, as you left a blocker or a handoff; it stays yours, and "
                ),
                drop,
                " gives it back"
            ]);
            return Ok(None);
        }
        if held.is_some() {
            let (mark, files) = plans::done_mark(&judge, turn, judge.mark(place))?;
            if !files.is_empty() {
                let files = abbreviate(&files.join(", "), 200);
                ws.warn(format!("the work on {name} is not committed ({files}); what comes after it waits until it is"));
            }
            changes.push((place, Status { is_ticked: true, mark: Some(mark) }));
        }
        let stored = store(&judge, turn, &tip, changes, FINISH, &name)?;
        turn.session.plan.iter_mut().for_each(|link| link.item = None);
        return Ok(Some(Judge::new(ws, &stored.pad.body)?.view(place)));
    }
    Ok(None)
}

/// Makes the item of `theirs` the caller's. That may be the caller itself, under the name that it had.
pub fn pass_item(ws: &Workspace, turn: &mut Turn<'_>, theirs: &Session) -> Result<()> {
    for tip in plans::of_session(ws, theirs) {
        let judge = Judge::new(ws, &tip.pad.body)?;
        let Some(place) = judge.held_by(&theirs.name) else { continue };
        let Some(old) = judge.mark(place) else { continue };
        let name = judge.plan.items[place].name();
        if *judge.outcome(place) != Outcome::Taken {
            ws.warn(format!("{name} is merged already, and is ticked now"));
            store(&judge, turn, &tip, Vec::new(), "check", &name)?;
            continue;
        }
        let mut mark = Mark { by: turn.session.name.clone(), ..old.clone() };
        if theirs.id != turn.session.id {
            if let Some(own) = judge.held_by(&turn.session.name) {
                return Err(has_one_already(&judge.plan.items[own].name()));
            }
            judge.why_it_waits(place).into_iter().for_each(|reason| ws.warn(reason));
            mark = plans::inherited_mark(&judge, turn, place)?;
            let taken_at = theirs.plan.as_ref().filter(|_| theirs.worktree.is(&ws.worktree));
            let taken_at = taken_at.map_or(ws.context.clock.file_time(), |link| link.taken_at);
            turn.session.plan =
                Some(PlanLink { pad: plans::link_to(&tip), item: Some(name.clone()), taken_at });
        }
        let changes = vec![(place, Status { is_ticked: false, mark: Some(mark) })];
        store(&judge, turn, &tip, changes, PASS, &name)?;
    }
    Ok(())
}
