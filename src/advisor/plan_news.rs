//! What a session should hear of a plan: that an item has become ready, or that its own is no longer its.

use crate::error::command;
use crate::model::session::Session;
use crate::model::told::{Remark, Told, Topic};
use crate::plans::Judge;
use crate::workspace::Workspace;

/// For a session whose last `next` found none.
pub fn ready_item(ws: &Workspace, told: &Told) -> Option<Remark> {
    let link = told.awaited_plan.as_ref()?;
    let pad = ws.store.pad(&link.item_id()).ok()?;
    crate::pads::require_active(&pad).ok()?;
    let judge = Judge::new(ws, &pad.pad.body).ok()?;
    let opening = judge.opening(link)?;
    let next = ws.typed(command(format!("next {}", pad.id), format!("next(pad: {})", pad.id)));
    let lead = match judge.is_ready(opening.place) {
        true => format!("an item of plan #{} is ready, and `{next}` takes it", pad.id),
        false => {
            let base = judge.base().name();
            format!(
                "an item of plan #{} is ready once you have merged {base}, and `{next}` then takes it",
                pad.id
            )
        }
    };
    let text = &judge.plan.items[opening.place].text;
    let remark = Remark::new(Topic::Plans, opening.key, lead, next).quoting(text).lasting();
    (!remark.is_in(told)).then_some(remark)
}

/// A person has changed the line, or another clone took the item first.
pub fn lost_item(ws: &Workspace, own: &Session, told: &Told) -> Option<Remark> {
    let link = own.plan.as_ref()?;
    let name = link.item.as_ref()?;
    let tip = ws.store.pad_tip(link.pad.id).map(|tip| tip.to_string());
    if tip.is_some() && tip == told.plan {
        return None;
    }
    let pad = ws.store.pad(&link.pad.item_id()).ok()?;
    let judge = Judge::new(ws, &pad.pad.body).ok()?;
    if judge.held_by(&own.name).is_some() {
        ws.presence.tell(&own.id, |told| told.plan = Some(pad.snapshot.commit.to_string()));
        return None;
    }
    let place = judge.plan.items.iter().position(|item| item.name() == *name);
    let change = match place.map(|place| &judge.plan.items[place].status) {
        None => "is no longer in the plan".to_owned(),
        Some(status) => match &status.mark {
            Some(mark) if mark.is_done && judge.is_here(mark) && mark.by == own.name => {
                return None;
            }
            Some(mark) if !judge.is_here(mark) => {
                format!("was taken by {} in another clone, and is theirs", mark.by)
            }
            _ if status.is_ticked => "has been ticked".to_owned(),
            Some(mark) => format!("has been given to {}", mark.by),
            None => "has been taken from you".to_owned(),
        },
    };
    let next = ws.typed(command(format!("next {}", pad.id), format!("next(pad: {})", pad.id)));
    let lead = format!(
        "your item of plan #{} {change}; stop work on it, and take another with `{next}`",
        pad.id
    );
    let key = format!("lost {} {name}", link.taken_at);
    let remark = Remark::new(Topic::Plans, key, lead, next).quoting(name).lasting();
    (!remark.is_in(told)).then_some(remark)
}
