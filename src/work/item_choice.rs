//! Which item of a plan the caller gets.

use crate::collisions;
use crate::error::{Code, Error, Result, advice, command};
use crate::journals;
use crate::markdown::plan::Item;
use crate::model::pattern::Pattern;
use crate::plans::{Judge, Outcome};
use crate::sessions;
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

const MOST_PATHS: usize = 30;
/// So many ready items are looked at for one that overlaps no other work.
const MOST_TRIED: usize = 20;

pub enum Choice {
    Item {
        place: usize,
        patterns: Vec<Pattern>,
    },
    /// `wanted` is the item that was asked for.
    None {
        wanted: Option<usize>,
    },
}

pub fn choose(
    judge: &Judge<'_>,
    pad: &StoredPad,
    caller: &str,
    typed: Option<&str>,
) -> Result<Choice> {
    let ws = judge.ws;
    let items = &judge.plan.items;
    let wanted = typed.map(|typed| judge.plan.find(typed)).transpose()?;
    let held = judge.held_by(caller).filter(|place| *judge.outcome(*place) == Outcome::Taken);
    if let Some(place) = held {
        if wanted.is_some_and(|wanted| wanted != place) {
            return Err(has_one_already(&items[place].name()));
        }
        return Ok(Choice::Item { place, patterns: patterns_of(ws, &items[place]) });
    }
    // Each side of a conflict may have the same item, and only one say that it is taken.
    let is_in_conflict = |place: usize| {
        let is_twin = |other: usize| other != place && items[other].name() == items[place].name();
        pad.pad.header.conflicted && (0..items.len()).any(is_twin)
    };
    let places = (0..items.len()).filter(|place| wanted.is_none_or(|wanted| wanted == *place));
    let mut overlapping = None;
    for place in places.filter(|place| judge.is_ready(*place)).take(MOST_TRIED) {
        if is_in_conflict(place) {
            ws.warn(format!(
                "{} is on both sides of a conflict in pad {}; resolve that first",
                items[place].name(),
                pad.id
            ));
            continue;
        }
        let patterns = patterns_of(ws, &items[place]);
        match overlap(judge, &patterns)? {
            None => return Ok(Choice::Item { place, patterns }),
            Some(overlap) => drop(overlapping.get_or_insert((place, patterns, overlap))),
        }
    }
    let Some((place, patterns, overlap)) = overlapping else { return Ok(Choice::None { wanted }) };
    ws.warn(format!("{} overlaps other work: {overlap}", items[place].name()));
    Ok(Choice::Item { place, patterns })
}

/// The caller's own item, or one whose taker nobody here can take over from.
pub fn to_give_back(judge: &Judge<'_>, caller: &str, typed: Option<&str>) -> Result<usize> {
    let own = judge.held_by(caller);
    let place = typed.map(|typed| judge.plan.find(typed)).transpose()?.or(own);
    let Some(place) = place.filter(|place| judge.plan.items[*place].status.holder().is_some())
    else {
        let problem = typed
            .map_or("you have no item of this plan".into(), |typed| format!("nobody has {typed}"));
        let hint = advice!["see who has what with ", command("next --list", "next(list: true)")];
        return Err(Error::new(Code::ItemNotFound, problem, hint));
    };
    match judge.taker(place).filter(|taker| taker.name != caller) {
        None => Ok(place),
        Some(taker) => {
            let problem = format!("{} has {}", taker.name, judge.plan.items[place].name());
            let hint = match judge.is_stalled(place) {
                true => advice!["make it yours first, with ", sessions::takeover(&taker.name, "")],
                false => advice!["ask with ", journals::ping(&taker.name)],
            };
            Err(Error::new(Code::WrongState, problem, hint))
        }
    }
}

pub fn has_one_already(name: &str) -> Error {
    let hint = advice![
        "finish it with ",
        command("done", "done"),
        ", or give it back with ",
        command("next --drop", "next(drop: true)")
    ];
    Error::new(Code::WrongState, format!("you have {name} already"), hint)
}

/// An item's paths start at the root, wherever the caller is.
fn patterns_of(ws: &Workspace, item: &Item<'_>) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for named in item.paths() {
        if let Ok(found) = ws.checkout.locate(&format!(":/{}", named.path))
            && (found.exists || named.is_certain)
            && found.pattern.text != crate::model::pattern::ROOT
            && !patterns.contains(&found.pattern)
            && patterns.len() < MOST_PATHS
        {
            patterns.push(found.pattern);
        }
    }
    patterns
}

/// Whose claim, item or unmerged change is on any of `patterns`.
fn overlap(judge: &Judge<'_>, patterns: &[Pattern]) -> Result<Option<String>> {
    let ws = judge.ws;
    if patterns.is_empty() {
        return Ok(None);
    }
    let overlaps = ws.touching(patterns);
    let moment = ws.moment()?;
    for holder in
        ws.presence.claim_holders(moment).iter().filter(|holder| holder.id != ws.identity.id)
    {
        if let Some(claim) = holder.held_claims(moment).find(|claim| overlaps(&claim.pattern)) {
            return Ok(Some(format!("{} has claimed {}", holder.name, claim.pattern)));
        }
    }
    // Claims lapse, and those of other clones are not seen here.
    for (place, item) in judge.plan.items.iter().enumerate() {
        if let Some(mark) = item.status.holder().filter(|_| *judge.outcome(place) == Outcome::Taken)
            && let Some(pattern) = patterns_of(ws, item).into_iter().find(&overlaps)
        {
            return Ok(Some(format!("{}, which {} has, names {pattern}", item.name(), mark.by)));
        }
    }
    let changed = ws.or_warn(collisions::look_elsewhere(ws, patterns)).into_iter();
    let mut unmerged =
        changed.filter(|one| one.uncommitted || !judge.base().is_named(one.side.branch.as_ref()));
    Ok(unmerged.next().map(|one| {
        let branch = one.side.branch.as_deref().unwrap_or("another worktree");
        format!("{branch} has changed {}", one.files.join(", "))
    }))
}
