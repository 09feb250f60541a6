//! The checklist: a second track beside the inventory, which never stands in for it.

use schemars::JsonSchema;
use serde::Serialize;

use super::{RunRequest, area, named, save};
use crate::error::{Code, Error, Result};
use crate::model::audit::{ChecklistItem, Inventory};
use crate::model::secrets::SecretPolicy;
use crate::model::words::fold;
use crate::model::{limits, text};
use crate::store::audits::{Run, RunEdit};
use crate::workspace::Workspace;

const MOST_ITEMS: usize = 500;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Checklist {
    pub run_id: String,
    pub completed: usize,
    pub total: usize,
    /// More items are complete than areas are closed, or a complete item's area is open.
    pub mismatch: bool,
    /// They are numbered from 1.
    pub items: Vec<ChecklistItem>,
}

#[derive(Debug)]
pub struct WriteChecklistRequest {
    pub run: Option<String>,
    pub items: Vec<ChecklistItem>,
    pub secrets: SecretPolicy,
}

#[derive(Debug)]
pub struct CheckItemsRequest {
    pub run: Option<String>,
    /// Each is an item's number, its text, or the area that it names.
    pub items: Vec<String>,
    pub undo: bool,
}

pub fn read_checklist(ws: &Workspace, request: &RunRequest) -> Result<Checklist> {
    let run = named(ws, request.run.as_deref())?;
    Ok(checklist_of(&run, ws.store.checklist(&run)?))
}

/// Replaces the checklist. An item that stays the same stays checked.
pub fn write_checklist(ws: &Workspace, request: &WriteChecklistRequest) -> Result<Checklist> {
    let run = request.run.as_deref();
    let items = &request.items;
    let secrets = request.secrets;
    if items.is_empty() {
        return Err(Error::new(
            Code::EmptyInput,
            "the checklist has no items",
            "give them as arguments, or one a line",
        ));
    }
    limits::check_count(
        items.len(),
        MOST_ITEMS,
        "items fit in a checklist",
        "leave the detail to the inventory",
    )?;
    change_checklist(ws, run, "write", |inventory, old| {
        let checked = |item: &ChecklistItem| {
            let text = text::single_line("checklist item", &item.text, limits::TITLE)?;
            secrets.check("checklist item", &text, "")?;
            let place = match &item.area_id {
                Some(name) => Some(area(inventory, name)?),
                None => text.split([':', '=']).next().and_then(|start| inventory.position(start)),
            };
            let done = item.done || old.iter().any(|old| old.done && old.text == text);
            Ok(ChecklistItem {
                text,
                area_id: place.map(|place| inventory.areas[place].id.clone()),
                done,
                ..item.clone()
            })
        };
        items.iter().map(checked).collect()
    })
}

pub fn check_items(ws: &Workspace, request: &CheckItemsRequest) -> Result<Checklist> {
    let run = request.run.as_deref();
    let names = &request.items;
    let done = !request.undo;
    change_checklist(ws, run, if done { "check" } else { "uncheck" }, |_, mut items| {
        for name in names {
            let wanted = fold(name.trim());
            let is_named = |item: &ChecklistItem| {
                [&item.text].into_iter().chain(&item.area_id).any(|own| fold(own) == wanted)
            };
            let by_number = wanted
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1))
                .filter(|place| *place < items.len());
            let place = by_number.or_else(|| items.iter().position(is_named)).ok_or_else(|| {
                Error::new(
                    Code::ItemNotFound,
                    format!("the checklist has no item {name}"),
                    "see the numbers with `padlog audit checklist show`",
                )
            })?;
            items[place].done = done;
        }
        Ok(items)
    })
}

pub fn checklist_of(run: &Run, items: Vec<ChecklistItem>) -> Checklist {
    let inventory = &run.inventory;
    let complete = || items.iter().filter(|item| item.done);
    let closed = inventory.areas.iter().filter(|area| area.status.is_closed()).count();
    let is_open = |id: &String| {
        inventory.position(id).is_some_and(|place| !inventory.areas[place].status.is_closed())
    };
    // Once every area is closed, a longer checklist is only longer.
    let is_ahead = complete().count() > closed && !inventory.is_report_ready();
    Checklist {
        run_id: inventory.run_id.clone(),
        completed: complete().count(),
        total: items.len(),
        mismatch: is_ahead || complete().any(|item| item.area_id.as_ref().is_some_and(is_open)),
        items,
    }
}

fn change_checklist(
    ws: &Workspace,
    run: Option<&str>,
    summary: &str,
    change: impl Fn(&Inventory, Vec<ChecklistItem>) -> Result<Vec<ChecklistItem>>,
) -> Result<Checklist> {
    ws.act(|turn| {
        let run = named(ws, run)?;
        let items = change(&run.inventory, turn.store.checklist(&run)?)?;
        let run = save(
            turn,
            run,
            RunEdit { checklist: Some(items.clone()), ..RunEdit::default() },
            "checklist",
            summary,
        )?;
        Ok(checklist_of(&run, items))
    })
}
