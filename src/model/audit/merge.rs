//! Two diverged versions of a run's inventory or checklist as one.

use std::collections::{HashMap, HashSet};

use super::{Area, AreaStatus, ChecklistItem, Inventory, Notes, Unknown, note_number};
use crate::model::three_way::{pick, prefer_first};

/// `notes` are those of both `sides`. Also returns a sentence for each decision that people
/// should know of.
pub fn inventories(
    base: &Inventory,
    sides: [&Inventory; 2],
    notes: &Notes,
) -> (Inventory, Vec<String>) {
    let [first, second] = sides;
    let [in_base, in_first, in_second] = [base, first, second].map(|inventory| {
        inventory.areas.iter().map(|area| (&*area.id, area)).collect::<HashMap<_, _>>()
    });
    let mut may_be_done = HashMap::new();
    for note in notes.current() {
        *may_be_done.entry(&*note.area_id).or_insert(true) &= !note.is_open_high();
    }

    let mut areas = Vec::new();
    let mut remarks = Vec::new();
    let mut taken: HashSet<_> =
        in_first.keys().chain(in_second.keys()).map(|id| id.to_string()).collect();
    let only_second = second.areas.iter().filter(|area| !in_first.contains_key(&*area.id));
    for one in first.areas.iter().chain(only_second) {
        let id = &*one.id;
        let old = in_base.get(&*one.id).copied();
        let other = in_second.get(id).copied().unwrap_or(one);
        if old.is_none() && one.path != other.path {
            // Their notes cannot be told apart any more, so neither counts as reviewed.
            let spare = (2..).map(|n| format!("{id}-{n}")).find(|id| taken.insert(id.clone()));
            let spare = spare.unwrap_or_default();
            remarks.push(format!("both sides added an area {id}; {} is now {spare}", other.path));
            areas.extend([reopened(one.clone()), reopened(Area { id: spare, ..other.clone() })]);
            continue;
        }
        let mut area = joined(old, [one, other]);
        let is_done = |side: &HashMap<_, &Area>| {
            side.get(id).is_some_and(|area| area.status == AreaStatus::Done)
        };
        if area.status == AreaStatus::Done
            && !(is_done(&in_first) && is_done(&in_second))
            && may_be_done.get(id) != Some(&true)
        {
            remarks.push(format!(
                "{id} is pending, not done: it has an open HIGH or BLOCKER finding, or no note"
            ));
            area = reopened(area);
        }
        areas.push(area);
    }

    let mut inventory = Inventory {
        scope: prefer_first(base.scope.clone(), sides.map(|side| side.scope.clone())),
        highest_merged_note: notes.all.iter().filter_map(|note| note_number(&note.id)).max(),
        unknown: fields(&base.unknown, sides.map(|side| &side.unknown)),
        areas,
        ..first.clone()
    };
    let completed_at = first.completed_at.max(second.completed_at);
    inventory.completed_at = completed_at.filter(|_| inventory.is_report_ready());
    (inventory, remarks)
}

/// Items match by their text.
pub fn checklists(base: &[ChecklistItem], sides: [&[ChecklistItem]; 2]) -> Vec<ChecklistItem> {
    if let Some(changed) = pick(Some(base), sides) {
        return changed.to_vec();
    }
    let mut seen = HashSet::new();
    let texts =
        sides.into_iter().flatten().map(|item| &item.text).filter(|text| seen.insert(*text));
    let merged = texts.filter_map(|text| {
        let find = |items: &[ChecklistItem]| items.iter().find(|item| item.text == *text).cloned();
        prefer_first(find(base), sides.map(find))
    });
    merged.collect()
}

fn joined(base: Option<&Area>, sides: [&Area; 2]) -> Area {
    if let Some(changed) = pick(base, sides) {
        return changed.clone();
    }
    let progress = |area: &&Area| match area.status {
        AreaStatus::Pending => 0,
        AreaStatus::InProgress => 1,
        AreaStatus::Deferred => 2,
        AreaStatus::Done => 3,
    };
    let status = pick(base.map(|area| area.status), sides.map(|area| area.status));
    let with_status =
        sides.into_iter().rev().filter(|area| status.is_none_or(|own| own == area.status));
    let leader = with_status.max_by_key(progress).unwrap_or(sides[0]);
    let blank = Area::default();
    let base = base.unwrap_or(&blank);
    let both_texts = |text: fn(&Area) -> &Option<String>| {
        let picked = pick(Some(text(base)), sides.map(text)).cloned();
        let each = || sides.into_iter().filter_map(|area| text(area).as_deref());
        picked.unwrap_or_else(|| {
            let mut said = HashSet::new();
            Some(
                each()
                    .flat_map(str::lines)
                    .filter(|line| said.insert(*line))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        })
    };
    let assigned = prefer_first(base.assigned.clone(), sides.map(|area| area.assigned.clone()));
    let lease = prefer_first(base.lease.clone(), sides.map(|area| area.lease.clone()));
    Area {
        notes: both_texts(|area| &area.notes),
        deferred_because: both_texts(|area| &area.deferred_because)
            .filter(|_| leader.status == AreaStatus::Deferred),
        lease: lease.or(leader.lease.clone()).filter(|_| leader.status == AreaStatus::InProgress),
        assigned: assigned.filter(|_| !leader.status.is_closed()),
        unknown: fields(&base.unknown, sides.map(|area| &area.unknown)),
        ..leader.clone()
    }
}

fn reopened(area: Area) -> Area {
    Area { status: AreaStatus::Pending, lease: None, deferred_because: None, ..area }
}

fn fields(base: &Unknown, sides: [&Unknown; 2]) -> Unknown {
    let keys = sides.into_iter().flat_map(Unknown::keys);
    let value = |key| prefer_first(base.get(key), sides.map(|side| side.get(key))).cloned();
    keys.filter_map(|key| Some((key.clone(), value(key)?))).collect()
}
