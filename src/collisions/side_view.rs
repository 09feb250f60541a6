//! One side of a collision, with the sessions that work on it.

use crate::stories;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checkout::worktrees::Worktree;
use crate::model::session::Session;
use crate::model::text::abbreviate;
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Side")]
pub struct SideView {
    pub branch: Option<String>,
    /// Null for a base that is not checked out.
    pub worktree: Option<String>,
    /// Those that are live there, or else the one that was there last.
    pub sessions: Vec<Worker>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorktreeSession")]
pub struct Worker {
    pub name: String,
    pub intent: Option<String>,
    /// The prompt that stands for its task, if it has declared none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    pub scratchpad_id: Option<u64>,
    pub live: bool,
}

impl SideView {
    pub fn new(
        ws: &Workspace,
        branch: Option<String>,
        worktree: Option<&Worktree>,
        sessions: &[Session],
    ) -> Self {
        let is_there = |session: &&Session| {
            worktree.is_some_and(|one| one.is(&session.worktree, &ws.worktree))
        };
        let is_live = |session: &Session| ws.moment().is_ok_and(|moment| session.is_live(moment));
        let there = sessions.iter().filter(is_there);
        let mut shown: Vec<_> = there.clone().filter(|session| is_live(session)).take(5).collect();
        if shown.is_empty() {
            shown.extend(there.min_by_key(|session| {
                session.progress.task().is_none() && stories::asked_of(ws, session).is_none()
            }));
        }
        let worker = |session: &Session| Worker {
            name: session.name.clone(),
            intent: session.progress.task().map(|task| abbreviate(task, 120)),
            asked: stories::asked_of(ws, session).map(|asked| abbreviate(&asked, 120)),
            scratchpad_id: session.pad().map(|pad| pad.id),
            live: is_live(session),
        };
        let worktree = worktree.map(|worktree| worktree.root.to_string_lossy().into_owned());
        Self { branch, worktree, sessions: shown.into_iter().map(worker).collect() }
    }
}
