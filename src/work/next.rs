//! `next`: taking an item of a plan, listing the items, or giving one back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::item_choice::{self, Choice};
use super::items::{self, TAKE};
use super::prerequisites::{Decided, decided_for};
use super::task;
use crate::bounds::Listing;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::markdown::plan::Status;
use crate::model::ids::ItemId;
use crate::model::session::PlanLink;
use crate::model::text::{abbreviate, shorten};
use crate::pads::{self, Summary};
use crate::plans::{self, ItemState, ItemView, Judge};
use crate::sessions;
use crate::store::pads::StoredPad;
use crate::transfer;
use crate::workspace::{Turn, Workspace};

const MOST_WAITING: usize = 10;
const MOST_LISTED: usize = 200;
const LONGEST_STEPS: usize = 4_000;
const LONGEST_TASK: usize = 1_000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "NextItemRequest")]
pub struct NextRequest {
    pub pad: Option<ItemId>,
    pub item: Option<String>,
    pub list: bool,
    pub drop: bool,
    pub full: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PlanRequest {
    pub pad: Option<ItemId>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Next {
    Item(Box<NextItem>),
    Listed(Listing<ItemView>),
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NextItem {
    pub pad: Summary,
    /// Null if none is ready.
    pub item: Option<ItemView>,
    /// The lines below the item.
    pub steps: String,
    pub claimed: Vec<String>,
    /// What was decided in the work that it comes after.
    pub decisions: Vec<Decided>,
    /// If none is ready, the first of those that are not finished.
    pub waiting: Vec<ItemView>,
    /// It was given back.
    pub dropped: bool,
    /// With auto-sync, whether the remote has the take. If not, another clone may have the same item.
    pub confirmed: Option<bool>,
}

impl Next {
    /// No item was ready, and one may yet be.
    pub fn is_worth_waiting(&self) -> bool {
        matches!(self, Self::Item(next) if next.may_be_ready_later())
    }
}

impl NextItem {
    fn may_be_ready_later(&self) -> bool {
        self.waiting.iter().any(|item| item.state <= ItemState::Taken)
    }

    fn none(pad: &StoredPad) -> Self {
        let (steps, claimed, decisions, waiting) = Default::default();
        Self {
            pad: pad.into(),
            item: None,
            steps,
            claimed,
            decisions,
            waiting,
            dropped: false,
            confirmed: None,
        }
    }
}

pub fn next(ws: &Workspace, request: &NextRequest) -> Result<Next> {
    if request.list || request.drop || !ws.store.syncs_by_itself() {
        return next_here(ws, request);
    }
    // A caller that waits asks several times a second.
    if transfer::is_pointless_to_ask(ws)
        && let Some(answer) = still_none(ws, request)
    {
        transfer::catch_up_with_remote(ws);
        return Ok(Next::Item(Box::new(answer)));
    }
    let ((answer, notices), sync) = transfer::write_through(ws, || {
        // An earlier round may have changed the caller's session, and its warnings no longer hold.
        match Workspace::open(&ws.context) {
            Ok(anew) => (next_here(&anew, request), anew.take_notices()),
            Err(error) => (Err(error), Vec::new()),
        }
    });
    notices.into_iter().for_each(|notice| ws.notify(notice));
    let is_about = |name: &str, pad: &Summary| {
        name.ends_with(&pad.uid) || name == format!("pads/{}", pad.label)
    };
    let Ok(Next::Item(mut next)) = answer else {
        ws.or_warn(sync.map(drop));
        return answer;
    };
    let failure = match &sync {
        Ok(transfer) => transfer
            .skipped
            .iter()
            .find(|one| is_about(&one.name, &next.pad))
            .map(|one| &one.reason),
        Err(error) => Some(&error.message),
    };
    next.confirmed = next.item.is_some().then_some(failure.is_none());
    match (failure.map(|failure| abbreviate(failure, 200)), &next.item) {
        (Some(failure), Some(item)) => ws.warn(format!(
            "{} is not confirmed by the remote ({failure}); if another clone has taken it too, you will be told",
            item.name
        )),
        (Some(failure), None) => ws.warn(format!("the remote may have a newer plan ({failure})")),
        (None, _) => {}
    }
    Ok(Next::Item(next))
}

/// The answer for a caller who has found no item before, and would find none now.
fn still_none(ws: &Workspace, request: &NextRequest) -> Option<NextItem> {
    ws.presence.told(&ws.identity.id).awaited_plan?;
    let pad = pad_of(ws, request.pad.as_ref()).ok()?;
    let judge = Judge::new(ws, &pad.pad.body).ok()?;
    match item_choice::choose(&judge, &pad, &ws.identity.name, request.item.as_deref()).ok()? {
        Choice::None { wanted } => Some(none_ready(&judge, &pad, wanted)),
        Choice::Item { .. } => None,
    }
}

fn next_here(ws: &Workspace, request: &NextRequest) -> Result<Next> {
    let pad = pad_of(ws, request.pad.as_ref())?;
    let judge = Judge::new(ws, &pad.pad.body)?;
    if judge.plan.items.is_empty() {
        let hint = "write each item as `- [ ] F1 What to do`";
        return Err(Error::new(
            Code::ItemNotFound,
            format!("pad {} has no task list", pad.id),
            hint,
        ));
    }
    let answer = match (request.list, request.drop) {
        (true, true) => {
            let hint = advice!["give ", option("list"), " or ", option("drop")];
            return Err(Error::new(Code::Usage, "a list gives nothing back", hint));
        }
        (true, false) => return list(&judge, request).map(Next::Listed),
        (false, true) => give_back(ws, &pad, request)?,
        (false, false) => take(&judge, &pad, request)?,
    };
    if answer.item.is_none() && request.pad.is_none() {
        plans::hint_at_others(ws, &pad);
    }
    Ok(Next::Item(Box::new(answer)))
}

/// Every item of a pad, which need not have any.
pub fn plan(ws: &Workspace, request: &PlanRequest) -> Result<Listing<ItemView>> {
    let pad = pad_of(ws, request.pad.as_ref())?;
    list(&Judge::new(ws, &pad.pad.body)?, &NextRequest { full: true, ..NextRequest::default() })
}

fn pad_of(ws: &Workspace, id: Option<&ItemId>) -> Result<StoredPad> {
    id.map_or_else(|| plans::usual(ws), |id| pads::named(ws, id))
}

/// Of a plan that is too long, the finished items are the first to go.
fn list(judge: &Judge<'_>, request: &NextRequest) -> Result<Listing<ItemView>> {
    let mut places: Vec<_> = match &request.item {
        Some(typed) => vec![judge.plan.find(typed)?],
        None => (0..judge.plan.items.len()).collect(),
    };
    places.sort_by_key(|place| judge.plan.items[*place].status.is_ticked);
    let most = if request.full { usize::MAX } else { MOST_LISTED };
    let mut shown = judge.ws.first(places, most, "item", advice!["add ", option("full")]);
    shown.items.sort_unstable();
    Ok(Listing {
        items: shown.items.iter().map(|place| judge.view(*place)).collect(),
        omitted: shown.omitted,
    })
}

fn take(judge: &Judge<'_>, pad: &StoredPad, request: &NextRequest) -> Result<NextItem> {
    let ws = judge.ws;
    pads::require_active(pad)?;
    items::require_none_elsewhere(ws, pad)?;
    // Git is asked before the lock is taken. It remembers its answers, should the plan change meanwhile.
    let choice = item_choice::choose(judge, pad, &ws.identity.name, request.item.as_deref())?;
    let had_item = ws.session.as_ref().and_then(|own| own.plan.as_ref()?.item.as_ref()).is_some();
    let has_news = had_item || !judge.merges().is_empty();
    let mut answer = match choice {
        Choice::None { wanted } if !has_news => none_ready(judge, pad, wanted),
        _ => ws.act(|turn| {
            let tip = ws.store.pad(&pad.id)?;
            if tip.snapshot.commit == pad.snapshot.commit && turn.session.name == ws.identity.name {
                return take_in(judge, turn, pad, &choice);
            }
            let judge = Judge::new(ws, &tip.pad.body)?;
            let choice =
                item_choice::choose(&judge, &tip, &turn.session.name, request.item.as_deref())?;
            take_in(&judge, turn, &tip, &choice)
        })?,
    };
    items::await_plan(judge, answer.may_be_ready_later().then(|| plans::link_to(pad)));
    if let Some(place) = answer.item.as_ref().and_then(|item| judge.plan.find(&item.text).ok()) {
        answer.decisions = ws.or_warn(decided_for(judge, pad, place));
    }
    Ok(answer)
}

fn take_in(
    judge: &Judge<'_>,
    turn: &mut Turn<'_>,
    tip: &StoredPad,
    choice: &Choice,
) -> Result<NextItem> {
    let ws = judge.ws;
    let mut changes = items::closed_by_others(judge, turn)?;
    let (place, patterns) = match choice {
        Choice::Item { place, patterns } => (*place, patterns),
        Choice::None { wanted } => {
            // Another clone may have been quicker to the item that it took here.
            let had_item = turn.session.plan.as_ref().is_some_and(|link| link.item.is_some());
            if had_item && judge.held_by(&turn.session.name).is_none() {
                items::release(turn);
                turn.session.progress.drop_task();
            }
            let stored = items::store(judge, turn, tip, changes, "check", "what was merged")?;
            return Ok(none_ready(judge, &stored, *wanted));
        }
    };
    let item = &judge.plan.items[place];
    let name = item.name();
    let is_new = item.status.holder().is_none();
    let mark = match item.status.holder() {
        Some(mark) => mark.clone(),
        None => plans::taken_mark(ws, turn)?,
    };
    changes.push((place, Status { is_ticked: false, mark: Some(mark.clone()) }));

    let own = turn.session.plan.clone().filter(|link| !is_new && link.item.is_some());
    if own.is_none() {
        items::release(turn);
    }
    if own.is_none()
        || turn.session.progress.intent().is_none()
        || turn.session.progress.is_offered()
    {
        task::begin(ws, turn, &abbreviate(&item.text, LONGEST_TASK), judge.base().commit());
    }
    let taken_at = own.map_or(ws.context.clock.file_time(), |link| link.taken_at);
    turn.session.plan =
        Some(PlanLink { pad: plans::link_to(tip), item: Some(name.clone()), taken_at });
    pads::attach(ws, turn, tip);
    sessions::add_claims(ws, turn, patterns, Some(&name), None)?;
    let stored = items::store(judge, turn, tip, changes, TAKE, &name)?;
    // The caller has been shown what matters of the plan as it is now.
    ws.presence.mark_read(&turn.session.id, &tip.pad.header.uid, stored.snapshot.commit);
    ws.presence.tell(&turn.session.id, |told| told.plan = Some(stored.snapshot.commit.to_string()));

    let view = ItemView {
        state: ItemState::Taken,
        by: Some(mark.by),
        branch: mark.branch,
        reason: None,
        stalled: false,
        ..judge.view(place)
    };
    Ok(NextItem {
        item: Some(view),
        steps: shorten(item.details, LONGEST_STEPS),
        claimed: patterns.iter().map(|pattern| pattern.text.clone()).collect(),
        ..NextItem::none(&stored)
    })
}

fn none_ready(judge: &Judge<'_>, pad: &StoredPad, wanted: Option<usize>) -> NextItem {
    let places = 0..judge.plan.items.len();
    let is_unfinished = |place: &usize| judge.state(*place) <= ItemState::Taken;
    let mut unfinished: Vec<_> =
        wanted.map_or_else(|| places.filter(is_unfinished).collect(), |place| vec![place]);
    // What the caller can do something about comes first.
    unfinished.sort_by_cached_key(|place| {
        !(judge.is_ready_on_base(*place)
            || judge.is_stalled(*place)
            || judge.plan.order.flaw(*place).is_some())
    });
    let list =
        command(format!("next {} --list", pad.id), format!("next(pad: {}, list: true)", pad.id));
    let shown = judge.ws.first(unfinished, MOST_WAITING, "item", advice!["see ", list]);
    NextItem {
        waiting: shown.items.iter().map(|place| judge.view(*place)).collect(),
        ..NextItem::none(pad)
    }
}

fn give_back(ws: &Workspace, pad: &StoredPad, request: &NextRequest) -> Result<NextItem> {
    ws.act(|turn| {
        let tip = ws.store.pad(&pad.id)?;
        let judge = Judge::new(ws, &tip.pad.body)?;
        let place = item_choice::to_give_back(&judge, &turn.session.name, request.item.as_deref())?;
        let name = judge.plan.items[place].name();
        if judge.taken_by(&turn.session.name).contains(&place) {
            items::release(turn);
            turn.session.progress.drop_task();
        }
        let stored =
            items::store(&judge, turn, &tip, vec![(place, Status::default())], items::DROP, &name)?;
        let item = Some(Judge::new(ws, &stored.pad.body)?.view(place));
        Ok(NextItem { item, dropped: true, ..NextItem::none(&stored) })
    })
}
