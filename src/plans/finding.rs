//! Which pad is the plan.

use memchr::memmem;

use crate::error::{Code, Error, Result, advice, command};
use crate::markdown::plan::{Mark, Plan};
use crate::model::pad::State;
use crate::model::session::{PadLink, Session};
use crate::model::text::abbreviate;
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

const MOST_LISTED: usize = 10;

/// The caller's own plan, or else the only one that has open items.
pub fn usual(ws: &Workspace) -> Result<StoredPad> {
    let own = ws.session.as_ref();
    let last = own.and_then(|own| own.plan.as_ref());
    let held = last.filter(|link| link.item.is_some()).map(|link| &link.pad);
    let attached = own.and_then(|own| own.attached_pad(&ws.worktree));
    let links = [held, attached, last.map(|link| &link.pad)].into_iter().flatten();
    let mut finished = None;
    for pad in links.filter_map(|link| ws.store.pad(&link.item_id()).ok()) {
        if is_open(&pad) {
            return Ok(pad);
        }
        // An agent that has come to the end of its plan must not go on with another's checklist.
        if pad.pad.header.state == State::Active && Mark::may_be_in(pad.pad.body.as_bytes()) {
            finished = Some(pad);
        }
    }
    if let Some(finished) = finished {
        return Ok(finished);
    }
    let mut found = task_lists(ws)?;
    let is_in_use = |pad: &StoredPad| Mark::may_be_in(pad.pad.body.as_bytes());
    for is_likelier in [&is_open as &dyn Fn(&StoredPad) -> bool, &is_in_use] {
        if found.iter().any(is_likelier) {
            found.retain(is_likelier);
        }
    }
    if found.len() > 1 {
        let line =
            |pad: &StoredPad| format!("\n  {} {}", pad.id, abbreviate(&pad.pad.header.title, 100));
        let lines: String = found.iter().take(MOST_LISTED).map(line).collect();
        let hint = advice!["name the plan, as in ", command("next ID", "next(pad: ID)")];
        return Err(Error::new(
            Code::AmbiguousId,
            format!("{} pads have a task list:{lines}", found.len()),
            hint,
        ));
    }
    found.pop().ok_or_else(|| {
        let create = command("pad create Plan --from tasks.md", "pad_create(title, text)");
        let hint = advice!["write a plan as `- [ ] F1 What to do`, with ", create];
        Error::new(Code::PadNotFound, "no pad has a task list", ws.store.way_in().unwrap_or(hint))
    })
}

/// Names the other pads with open tasks, for a caller who found nothing to do in `plan`.
pub fn hint_at_others(ws: &Workspace, plan: &StoredPad) {
    let mut others = ws.or_warn(task_lists(ws));
    others.retain(|pad| pad.pad.header.uid != plan.pad.header.uid && is_open(pad));
    if let Some(StoredPad { id, pad, .. }) = others.first() {
        let title = abbreviate(&pad.header.title, 100);
        let next = command(format!("next {id}"), format!("next(pad: {id})"));
        ws.hint(advice![
            format!("pad #{id} {title} has open tasks too; if that is your plan, run "),
            next
        ]);
    }
}

fn is_open(pad: &StoredPad) -> bool {
    pad.pad.header.state == State::Active && Plan::has_open_task(&pad.pad.body)
}

fn task_lists(ws: &Workspace) -> Result<Vec<StoredPad>> {
    let ends_of_boxes = ["] ", "]*", "]\u{a0}"];
    let mut found = active_pads(ws, |text| {
        ends_of_boxes.iter().any(|end| memmem::find(text, end.as_bytes()).is_some())
    })?;
    found.retain(|pad| !Plan::of(&pad.pad.body).items.is_empty());
    Ok(found)
}

/// The plans that `session` may have an item in. The mark decides, as an older release drops its link.
pub fn of_session(ws: &Workspace, session: &Session) -> Vec<StoredPad> {
    let mut links: Vec<_> =
        session.plan.iter().map(|link| &link.pad).chain(session.pad()).collect();
    links.dedup();
    let pads = links.into_iter().filter_map(|link| ws.store.pad(&link.item_id()).ok());
    pads.filter(|pad| {
        pad.pad.header.state == State::Active && Mark::may_be_in(pad.pad.body.as_bytes())
    })
    .collect()
}

/// The plans from which an item has ever been taken, the most recently changed first.
pub fn in_use(ws: &Workspace) -> Result<Vec<StoredPad>> {
    active_pads(ws, Mark::may_be_in)
}

pub fn link_to(pad: &StoredPad) -> PadLink {
    PadLink { id: pad.id.number, uid: pad.pad.header.uid.clone() }
}

fn active_pads(ws: &Workspace, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<StoredPad>> {
    let mut pads = ws.store.pad_index()?.pads;
    pads.retain(|pad| pad.header.state == State::Active);
    let mut wanted = Vec::new();
    ws.warn_of(
        &ws.store.scan_pads(&pads, |place, text| wanted.extend(is_wanted(text).then_some(place))),
    );
    wanted.sort_unstable();
    wanted.into_iter().map(|place| ws.store.listed_pad(&pads[place])).collect()
}
