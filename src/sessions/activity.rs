//! Searching what sessions did lately.

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::Listing;
use crate::error::Result;
use crate::model::activity::{Event, Kind};
use crate::model::pattern::Pattern;
use crate::model::session::Moment;
use crate::model::words::{Query, fold};
use crate::workspace::Workspace;

const DEFAULT_LIMIT: usize = 50;
const MOST_EDITS: usize = 5;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct ActivityRequest {
    pub query: Option<String>,
    pub kind: Option<Kind>,
    pub path: Option<String>,
    /// A length of time, a date, or an RFC 3339 time.
    pub since: Option<String>,
    /// Only what counts toward this pad.
    pub pad: Option<crate::model::ids::ItemId>,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ActivityView {
    pub kind: Kind,
    pub by: String,
    /// The path or glob that it was about.
    pub target: Option<String>,
    pub summary: String,
    /// For a `done` that left a blocker open, its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocker: Option<String>,
    pub worktree: String,
    pub scratchpad_id: Option<u64>,
    pub scratchpad_key: Option<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

impl From<Event> for ActivityView {
    fn from(Event { time, kind, by, path, summary, worktree, pad, blocker, .. }: Event) -> Self {
        Self {
            kind,
            by,
            target: path.map(|path| path.text),
            summary,
            blocker,
            worktree,
            scratchpad_key: pad.as_ref().map(|pad| pad.key()),
            scratchpad_id: pad.map(|pad| pad.id),
            created_at: time,
        }
    }
}

/// Newest first.
pub fn list_activity(ws: &Workspace, request: &ActivityRequest) -> Result<Listing<ActivityView>> {
    let query = request.query.as_deref().map(Query::parse).transpose()?;
    let path = request.path.as_deref().map(|path| ws.pattern(path)).transpose()?;
    let is_on_path = ws.touching(&path);
    let since = request.since.as_deref().map(|since| ws.time_named(since)).transpose()?;
    let words = |event: &Event| {
        let path = event.path.as_ref().map_or("", |path| &path.text);
        fold(&format!("{} {} {path} {}", event.kind, event.by, event.summary))
    };
    let mut matching = ws.presence.activity().filter(|event| {
        since.is_none_or(|since| event.time >= since)
            && request.pad.as_ref().is_none_or(|id| {
                event.pad.as_ref().is_some_and(|pad| pad.id == id.number && id.accepts(&pad.uid))
            })
            && request.kind.is_none_or(|kind| event.kind == kind)
            && (path.is_none() || event.path.as_ref().is_some_and(&is_on_path))
            && query.as_ref().is_none_or(|query| query.matches(words(event).as_bytes()))
    });
    let shown = activity_views(ws, matching.by_ref().take(request.limit.unwrap_or(DEFAULT_LIMIT)));
    let total = shown.len() + matching.count();
    if total == 0 {
        ws.hint("no activity matches");
    }
    Ok(ws.listing(shown, total, "older event"))
}

/// Each under the name that its session has now.
pub fn activity_views(ws: &Workspace, events: impl Iterator<Item = Event>) -> Vec<ActivityView> {
    let mut names = HashMap::new();
    let view = |event: Event| {
        let name = names
            .entry(event.session.clone())
            .or_insert_with_key(|id| ws.presence.session(id).map(|session| session.name));
        ActivityView { by: name.as_ref().unwrap_or(&event.by).clone(), ..event.into() }
    };
    events.map(view).collect()
}

/// The last edit to `paths` by each other live session in this worktree.
pub fn edits_by_peers(ws: &Workspace, paths: &[Pattern], moment: Moment) -> Vec<ActivityView> {
    let is_wanted = ws.touching(paths);
    let mut edits = Vec::<ActivityView>::new();
    for event in ws.presence.edits().take_while(|event| moment.is_recent(event.time)) {
        let is_new = event.kind == Kind::Edit
            && event.session != ws.identity.id
            && edits.iter().all(|known| known.by != event.by);
        let is_live =
            || ws.presence.session(&event.session).is_some_and(|peer| peer.is_live(moment));
        if is_new
            && event.worktree == ws.worktree.path
            && event.path.as_ref().is_some_and(&is_wanted)
            && is_live()
        {
            edits.push(event.into());
        }
    }
    edits.truncate(MOST_EDITS);
    edits
}
