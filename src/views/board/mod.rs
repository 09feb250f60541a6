//! The board: every line of work with its true state, and the order to merge in.

mod conflicts;
mod detail;
mod glance;
mod items;
mod row;

use crate::collisions;
use crate::model::story::Story;
use crate::model::worktree::WorktreeRef;
use crate::stories;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::Listing;
use crate::branches::{Base, Line, Reach, Side, Survey};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::session::Moment;
use crate::work::{self, LineState, Surroundings};
use crate::workspace::Workspace;

pub use self::detail::{Detail, SaidBy};
pub use self::glance::{Glance, glance};
pub use self::items::PlanSummary;
pub use self::row::{Rival, Row, TaskSource};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BoardRequest {
    /// All that is known of this one.
    pub branch: Option<String>,
    pub since: Option<String>,
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Board {
    #[serde(flatten)]
    pub rows: Listing<Row>,
    /// It has two names if a branch and its upstream have diverged.
    pub base: Vec<String>,
    /// What to give `git merge`, in turn.
    pub order: Vec<String>,
    pub plans: Vec<PlanSummary>,
    pub has_remote: bool,
    #[schemars(with = "Option<String>")]
    pub fetched_at: Option<Timestamp>,
}

pub fn board(ws: &Workspace, request: &BoardRequest) -> Result<Board> {
    let moment = ws.moment()?;
    let since = request.since.as_deref().map(|since| ws.time_named(since)).transpose()?;
    let base = ws.branches().base(None)?;
    let stories = stories::all(ws);
    let asked =
        request.branch.as_deref().map(|name| line_named(ws, &base, name, &stories)).transpose()?;
    let mut reach = if request.all { Reach::ALL } else { Reach::lately(moment.now) };
    if let Some(since) = since {
        reach.committed_since = reach.committed_since.min(since);
        reach.merged_since = Some(since);
    }
    let mut survey = ws.branches().survey(&base, reach, asked.clone())?;
    let around = Surroundings::new(ws);
    let mut rows = rows_of(&around, &survey, moment);
    for (place, row) in &mut rows {
        row.add_stories(ws, survey.sides.get(*place), &stories_on(ws, &row.line, &stories));
        let is_left = !matches!(row.state, LineState::Working | LineState::Waiting);
        row.dismissed = is_left && work::is_line_dismissed(ws, &row.line, row.updated_at);
    }
    collisions::set_taken_files_aside(ws, &mut survey);
    let order = conflicts::fill_in(ws, &base, &survey, &mut rows);

    let total = rows.len() + survey.omitted;
    let mut rows: Vec<_> = rows.into_values().collect();
    let plans = ws.or_warn(items::fill_in(ws, &mut rows, reach.merged_since));
    if let Some(asked) = &asked {
        rows.retain(|row| row.line.name() == asked.name());
        rows.iter_mut().for_each(|row| {
            conflicts::add_hunks(ws, &survey, row);
            row.detail = Some(Detail::of(
                &around,
                &survey,
                &row.line,
                &stories_on(ws, &row.line, &stories),
                moment,
            ))
        });
    } else {
        rows.retain(|row| match row.state {
            _ if row.dismissed => request.all,
            LineState::Waiting | LineState::Stalled | LineState::Working => true,
            LineState::Merged => row.merged_at >= reach.merged_since,
            LineState::Unmerged | LineState::Idle => {
                since.is_none_or(|since| row.updated_at >= since)
            }
        });
    }
    rows.sort_by_key(|row| {
        (row.state, row.merge_order.is_none(), row.merge_order, Reverse(row.updated_at))
    });
    let omitted = if asked.is_some() { 0 } else { total - rows.len() };
    let for_the_rest = if since.is_some() {
        advice!["give an earlier ", option("since")]
    } else {
        advice!["add ", option("all")]
    };
    ws.hint_at_rest(omitted, "older line", for_the_rest);
    Ok(Board {
        rows: Listing { items: rows, omitted },
        base: base.tips.into_iter().map(|(name, _)| name).collect(),
        order: if asked.is_some() { Vec::new() } else { order },
        plans: if asked.is_some() { Vec::new() } else { plans },
        has_remote: !ws.checkout.remotes().is_empty(),
        fetched_at: ws.checkout.fetched_at(),
    })
}

/// Each under the place of its side in the survey. The lines that have no side follow.
fn rows_of(around: &Surroundings<'_>, survey: &Survey, moment: Moment) -> BTreeMap<usize, Row> {
    let is_line = |(_, side): &(usize, &Side)| !side.is_base || side.line.worktree.is_some();
    let sides: Vec<_> = survey.sides.iter().enumerate().filter(is_line).collect();
    for (_, side) in &sides {
        side.worktree().into_iter().for_each(|worktree| around.note(worktree, &side.uncommitted));
    }
    let unknown = survey.unknown.iter().map(|(line, _)| line);
    let lines: Vec<_> = sides.iter().map(|(_, side)| &side.line).chain(unknown).collect();
    let sessions = work::sessions_of(around, &lines, moment);
    let stranded = work::stranded(around, &sessions.concat(), moment);
    let mut sessions = sessions.into_iter();
    let mut crew =
        |is_dirty| work::crew(around, &sessions.next().unwrap_or_default(), is_dirty, moment);
    let mut rows = BTreeMap::new();
    for (place, side) in sides {
        rows.insert(place, Row::of_side(around.ws, side, crew(!side.uncommitted.is_empty())));
    }
    for (place, (line, reason)) in (survey.sides.len()..).zip(&survey.unknown) {
        rows.insert(place, Row::of_unknown(around.ws, line, reason, crew(false)));
    }
    for (place, (branch, crew)) in (survey.sides.len() + survey.unknown.len()..).zip(stranded) {
        let line = Line { branch: Some(branch), ..Line::default() };
        rows.insert(place, Row::of_unknown(around.ws, &line, "is no longer a branch", crew));
    }
    rows
}

fn stories_on<'s>(ws: &Workspace, line: &Line, stories: &'s [Story]) -> Vec<&'s Story> {
    let is_its_worktree =
        |own: &WorktreeRef| line.worktree.as_ref().is_some_and(|one| one.is(own, &ws.worktree));
    stories.iter().filter(|story| story.is_on(line.branch.as_ref(), is_its_worktree)).collect()
}

/// A branch, or else the line of the session or worktree that has this name. A story outlives its branch.
fn line_named(ws: &Workspace, base: &Base, name: &str, stories: &[Story]) -> Result<Line> {
    let branches = ws.branches();
    let session = ws.presence.session_named(name);
    let path = ws.checkout.absolute(name.as_ref()).canonicalize().ok();
    let is_meant = |line: &Line| {
        line.worktree.as_ref().is_some_and(|worktree| {
            let has_session = session
                .as_ref()
                .is_some_and(|session| worktree.is(&session.worktree, &ws.worktree));
            line.branch.as_deref() == Some(name)
                || Some(&worktree.root) == path.as_ref()
                || has_session
        })
    };
    let named = branches.line_named(base, name);
    let in_a_worktree = || branches.lines_in_worktrees(base).into_iter().find(is_meant);
    let has_story = stories.iter().any(|story| story.branch.as_deref() == Some(name));
    let gone = has_story.then(|| Line { branch: Some(name.to_owned()), ..Line::default() });
    named.or_else(in_a_worktree).or(gone).ok_or_else(|| {
        let hint = advice!["see the branches with ", command("board --all", "board(all: true)")];
        Error::new(Code::BranchNotFound, format!("there is no branch {name}"), hint)
    })
}
