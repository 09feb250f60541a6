//! The local branches that need a person, as far as commits and sessions tell.

use schemars::JsonSchema;
use serde::Serialize;

use crate::branches::Reach;
use crate::error::{Result, advice, command};
use crate::model::session::Moment;
use crate::model::text::abbreviate;
use crate::work::{self, LineState, Surroundings};
use jiff::Timestamp;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Glance {
    /// For a detached worktree, its path.
    pub branch: String,
    pub state: LineState,
    pub task: Option<String>,
    pub ahead: usize,
}

pub fn glance(around: &Surroundings<'_>, moment: Moment) -> Result<Vec<Glance>> {
    let ws = around.ws;
    let survey = ws.branches().glance(around.base(), Reach::unmerged(moment.now))?;
    ws.hint_at_rest(
        survey.put_off,
        "unexamined branch",
        advice!["see ", command("board", "board")],
    );
    let lines: Vec<_> = survey.sides.iter().map(|side| &side.line).collect();
    let mut found = Vec::new();
    for (side, sessions) in survey.sides.iter().zip(work::sessions_of(around, &lines, moment)) {
        let crew = work::crew(around, &sessions, false, moment);
        let state = LineState::of(crew.first().map(|member| member.state), &side.standing, true);
        let is_dismissed =
            state == LineState::Unmerged && work::is_line_dismissed(ws, &side.line, Timestamp::MIN);
        if state <= LineState::Unmerged && !is_dismissed {
            let subject = || Some(ws.checkout.read_commit(side.head).ok()?.subject().to_owned());
            let task =
                crew.into_iter().find_map(|member| member.intent.or(member.asked)).or_else(subject);
            let task = task.map(|task| abbreviate(&task, 100));
            found.push(Glance {
                branch: side.line.name(),
                state,
                task,
                ahead: side.standing.ahead,
            });
        }
    }
    found.sort_by_key(|line| line.state);
    Ok(found)
}
