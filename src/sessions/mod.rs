//! Who is here: sessions, their claims and their activity.

mod activity;
mod claims;

use crate::error::{Advice, command};
use crate::model::text::shell_word;
use crate::stories;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::bounds::Listing;
use crate::error::Result;
use crate::model::session::{PadLink, Session};
use crate::workspace::{NoArguments, Workspace};

pub use self::activity::{
    ActivityRequest, ActivityView, activity_views, edits_by_peers, list_activity,
};
pub use self::claims::{
    ClaimRequest, ClaimView, Conflict, Reach, ReleaseRequest, Released, add_claims, claim_view,
    release, some_of,
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SessionView {
    pub id: String,
    pub name: String,
    pub intent: Option<String>,
    /// The prompt that stands for its task, if it has declared none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    pub branch: Option<String>,
    pub worktree: String,
    pub same_worktree: bool,
    #[schemars(with = "String")]
    pub last_seen_at: Timestamp,
    pub scratchpad_id: Option<u64>,
    pub scratchpad_key: Option<String>,
    /// For a sub-agent, the id of the session that started it.
    pub parent: Option<String>,
}

/// A session that is or was here, with the keys of its audit runs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct KnownSession {
    #[serde(flatten)]
    pub session: SessionView,
    pub live: bool,
    pub run_key: Option<String>,
    pub earlier_run_keys: Vec<String>,
}

/// Most recently seen first.
pub fn known_sessions(ws: &Workspace, _: &NoArguments) -> Result<Listing<KnownSession>> {
    let moment = ws.moment()?;
    let known = |session: Session| KnownSession {
        session: session_view(ws, &session),
        live: session.is_live(moment),
        run_key: session.run,
        earlier_run_keys: session.earlier_runs,
    };
    Ok(Listing { items: ws.presence.sessions().into_iter().map(known).collect(), omitted: 0 })
}

pub fn session_view(ws: &Workspace, session: &Session) -> SessionView {
    SessionView {
        id: session.id.clone(),
        name: session.name.clone(),
        intent: session.progress.intent().cloned(),
        asked: stories::asked_of(ws, session),
        branch: session.branch.clone(),
        worktree: session.worktree.path.clone(),
        same_worktree: session.worktree.is(&ws.worktree),
        last_seen_at: session.last_seen,
        parent: session.parent.clone(),
        scratchpad_key: session.attached_pad(&session.worktree).map(PadLink::key),
        scratchpad_id: session.attached_pad(&session.worktree).map(|pad| pad.id),
    }
}

/// How to take over from `name`. `flag` is empty, `changes` or `force`.
pub fn takeover(name: &str, flag: &str) -> Advice {
    let name = shell_word(name);
    match flag {
        "" => command(format!("takeover {name}"), format!("takeover(name: {name})")),
        _ => command(
            format!("takeover {name} --{flag}"),
            format!("takeover(name: {name}, {flag}: true)"),
        ),
    }
}
