//! The plans on the board: each line's item, and how far each plan is.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::row::Row;
use crate::branches::Line;
use crate::error::Result;
use crate::pads::Summary;
use crate::plans::{self, ItemState, ItemView, Judge, PlanProgress};
use crate::sessions;
use crate::work::LineState;
use crate::workspace::Workspace;

const MOST_PLANS: usize = 5;

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlanSummary {
    pub pad: Summary,
    #[serde(flatten)]
    pub progress: PlanProgress,
    /// What is taken, or done and not merged, and on none of the rows.
    pub unplaced: Vec<ItemView>,
}

/// A plan that is finished is left out unless it has changed `since`.
pub fn fill_in(
    ws: &Workspace,
    rows: &mut [Row],
    since: Option<Timestamp>,
) -> Result<Vec<PlanSummary>> {
    let mut summaries = Vec::new();
    for pad in ws
        .first(plans::in_use(ws)?, MOST_PLANS, "older plan", "archive those that are finished")
        .items
    {
        let judge = Judge::new(ws, &pad.pad.body)?;
        let progress = judge.progress();
        let marked = (0..progress.total).filter(|place| judge.mark(*place).is_some());
        let items = marked.map(|place| judge.view(place)).filter(|item| item.by.is_some());
        let (mut unplaced, mut is_finished) = (Vec::new(), progress.ready + progress.waiting == 0);
        for item in items {
            let is_open = item.state == ItemState::Taken || item.reason.is_some();
            is_finished &= !is_open;
            match rows.iter_mut().find(|row| is_on(ws, &item, row)) {
                Some(row) => add_to(ws, row, item),
                None if is_open => unplaced.push(item),
                None => {}
            }
        }
        if !is_finished || Some(pad.snapshot.time) >= since {
            summaries.push(PlanSummary { pad: (&pad).into(), progress, unplaced });
        }
    }
    Ok(summaries)
}

fn is_on(ws: &Workspace, item: &ItemView, row: &Row) -> bool {
    let Some(branch) = &item.branch else {
        return row.branch.is_none()
            && row.sessions.iter().any(|member| Some(&member.name) == item.by.as_ref());
    };
    let Line { is_remote, upstream, .. } = &row.line;
    let is_pushed_as = |name: &String| {
        ws.checkout.remotes().iter().any(|remote| *name == format!("{remote}/{branch}"))
    };
    match &row.branch {
        Some(name) if *is_remote => is_pushed_as(name),
        _ if item.elsewhere => upstream.as_ref().is_some_and(|(name, _)| is_pushed_as(name)),
        name => name.as_ref() == Some(branch),
    }
}

/// A row shows the item that is least far on. All that are not merged are listed.
fn add_to(ws: &Workspace, row: &mut Row, item: ItemView) {
    if item.stalled && matches!(row.state, LineState::Idle | LineState::Merged) {
        row.state = LineState::Stalled;
    }
    if let Some(by) =
        item.by.as_ref().filter(|by| item.stalled && ws.presence.session_named(by).is_some())
    {
        row.takeover.get_or_insert_with(|| ws.typed(sessions::takeover(by, "")));
    }
    if item.state == ItemState::Taken || item.reason.is_some() {
        row.items.push(item.clone());
    }
    if row.item.as_ref().is_none_or(|shown| item.state <= shown.state) {
        row.item = Some(item);
    }
}
