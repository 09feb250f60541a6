//! Searching what sessions did lately.

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Api, Listing};
use crate::error::{Code, Error, Result};
use crate::model::activity::{Event, Kind};
use crate::model::duration;
use crate::model::words::{Query, fold};

const DEFAULT_LIMIT: usize = 50;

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
    pub worktree: String,
    pub scratchpad_id: Option<u64>,
    pub scratchpad_key: Option<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

impl From<Event> for ActivityView {
    fn from(Event { time, kind, by, path, summary, worktree, pad, .. }: Event) -> Self {
        Self {
            kind,
            by,
            target: path.map(|path| path.text),
            summary,
            worktree,
            scratchpad_key: pad.as_ref().map(|pad| pad.key()),
            scratchpad_id: pad.map(|pad| pad.id),
            created_at: time,
        }
    }
}

impl Api {
    /// Newest first.
    pub fn activity(&self, request: &ActivityRequest) -> Result<Listing<ActivityView>> {
        let query = request.query.as_deref().map(Query::parse).transpose()?;
        let path = request.path.as_deref().map(|path| self.pattern(path)).transpose()?;
        let is_on_path = self.touching(&path);
        let since = request.since.as_deref().map(|since| self.time_named(since)).transpose()?;
        let words = |event: &Event| {
            let path = event.path.as_ref().map_or("", |path| &path.text);
            fold(&format!("{} {} {path} {}", event.kind, event.by, event.summary))
        };
        let mut matching = self.presence.activity().filter(|event| {
            since.is_none_or(|since| event.time >= since)
                && request.pad.as_ref().is_none_or(|id| {
                    event
                        .pad
                        .as_ref()
                        .is_some_and(|pad| pad.id == id.number && id.accepts(&pad.uid))
                })
                && request.kind.is_none_or(|kind| event.kind == kind)
                && (path.is_none() || event.path.as_ref().is_some_and(&is_on_path))
                && query.as_ref().is_none_or(|query| query.matches(words(event).as_bytes()))
        });
        let shown =
            self.activity_views(matching.by_ref().take(request.limit.unwrap_or(DEFAULT_LIMIT)));
        let total = shown.len() + matching.count();
        if total == 0 {
            self.hint("no activity matches");
        }
        Ok(self.listing(shown, total, "older event"))
    }

    /// Each under the name that its session has now.
    pub(super) fn activity_views(&self, events: impl Iterator<Item = Event>) -> Vec<ActivityView> {
        let mut names = HashMap::new();
        let view = |event: Event| {
            let name = names
                .entry(event.session.clone())
                .or_insert_with_key(|id| self.presence.session(id).map(|session| session.name));
            ActivityView { by: name.as_ref().unwrap_or(&event.by).clone(), ..event.into() }
        };
        events.map(view).collect()
    }

    /// A length of time before now, a date, or an RFC 3339 time.
    pub(super) fn time_named(&self, typed: &str) -> Result<Timestamp> {
        let ago = || self.now().checked_sub(duration::parse(typed).ok()?).ok();
        let midnight = || format!("{typed}T00:00:00Z").parse().ok();
        ago().or_else(|| typed.parse().ok()).or_else(midnight).ok_or_else(|| {
            let hint =
                "give a length such as 30m or 2h, a date such as 2026-03-01, or an RFC 3339 time";
            Error::new(Code::BadDuration, format!("\"{typed}\" is not a time"), hint)
        })
    }
}
