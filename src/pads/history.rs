//! A pad's revisions, and the differences between them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::diff;
use super::{Summary, at_revision, pad_or_attached};
use crate::bounds::{self, Listing, left_out};
use crate::error::{Result, advice, option};
use crate::model::diff;
use crate::model::ids::{ItemId, Revision};
use crate::model::pad::State;
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

const DEFAULT_LIMIT: usize = 30;
/// Actions that leave the title and the state alone.
const BODY_ACTIONS: [&str; 3] = ["append", "edit-section", "replace"];

#[derive(Debug, Deserialize, JsonSchema)]
pub struct HistoryRequest {
    #[schemars(required)]
    pub id: Option<ItemId>,
    pub limit: Option<usize>,
    /// 2h, a date or a time.
    pub since: Option<String>,
    /// Adds each revision's body, and lifts the bound on patches.
    #[serde(default)]
    pub full: bool,
    #[serde(default)]
    pub patch: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HistoryEntry {
    pub revision: u64,
    pub commit: String,
    /// Two for a merge, with the side that made it first.
    pub parents: Vec<String>,
    pub action: String,
    pub summary: String,
    pub actor: String,
    pub reason: Option<String>,
    pub state: State,
    pub title: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct DiffRequest {
    #[schemars(required)]
    pub id: Option<ItemId>,
    /// By default, the parent of `to`.
    pub from: Option<Revision>,
    /// By default, the newest revision.
    pub to: Option<Revision>,
    #[serde(default)]
    pub full: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diff {
    pub id: u64,
    pub key: String,
    /// 0 stands for the time before the pad existed.
    pub from: u64,
    pub to: u64,
    pub diff: String,
    pub truncated: bool,
}

pub fn pad_history(ws: &Workspace, request: &HistoryRequest) -> Result<Listing<HistoryEntry>> {
    let mut loaded = pad_or_attached(ws, request.id.as_ref())?;
    let id = loaded.id.clone();
    let tip = loaded.snapshot.clone();
    // Most revisions have their child's title and state, which spares reading their files.
    let mut known = Some(tip.commit);
    let mut entries = Vec::new();
    let mut room = bounds::DOCUMENT.unless(request.full || request.limit.is_some()).bytes;
    let (revisions, total) = ws.revisions(&tip, request.since.as_deref())?;
    for snapshot in revisions.take(request.limit.unwrap_or(DEFAULT_LIMIT)) {
        let snapshot = snapshot?;
        let mut is_readable = true;
        if request.full || request.patch || known != Some(snapshot.commit) {
            // Someone may have committed by hand what is not a pad, and mended it since.
            let read = ws.or_warn(ws.store.pad_at(&id, snapshot.clone()).map(Some));
            is_readable = read.is_some();
            loaded = read.unwrap_or(loaded);
        }
        known =
            snapshot.parents.first().copied().filter(|_| BODY_ACTIONS.contains(&&*snapshot.action));
        let patch = || -> Result<_> {
            let parent = parent_of(ws, &loaded)?;
            let patch = describe_change(parent.as_ref(), &loaded);
            let from = parent.map_or("r0".into(), |parent| parent.snapshot.name_within(&tip));
            let to = snapshot.name_within(&tip);
            let rest = ws.say(advice!["see ", diff(&id, &format!("{from} {to} --full"))]);
            Ok(bounds::EXCERPT.unless(request.full).excerpt(&patch, &rest))
        };
        let patch = (request.patch && is_readable).then(patch).transpose()?;
        room = room.saturating_sub(patch.as_ref().map_or(0, String::len));
        entries.push(HistoryEntry {
            patch,
            body: (request.full && is_readable).then(|| loaded.pad.body.clone()),
            revision: snapshot.revision,
            commit: snapshot.commit.to_string(),
            parents: snapshot.parents.iter().map(ToString::to_string).collect(),
            action: snapshot.action,
            summary: snapshot.summary,
            actor: snapshot.actor,
            reason: snapshot.reason,
            state: loaded.pad.header.state,
            title: loaded.pad.header.title.clone(),
            created_at: snapshot.time,
        });
        if room == 0 {
            break;
        }
    }
    Ok(ws.listing(entries, total, "older revision"))
}

pub fn diff_pad(ws: &Workspace, request: &DiffRequest) -> Result<Diff> {
    let tip = pad_or_attached(ws, request.id.as_ref())?;
    let to = request.to.as_ref().map_or_else(|| Ok(tip.clone()), |to| at_revision(ws, &tip, to))?;
    let from = match &request.from {
        Some(Revision::Number(0)) => None,
        Some(from) => Some(at_revision(ws, &tip, from)?),
        None => parent_of(ws, &to)?,
    };
    let whole = describe_change(from.as_ref(), &to);
    let shown = bounds::DOCUMENT.unless(request.full).head(&whole);
    let truncated = shown.len() < whole.len();
    if truncated {
        let rest = bounds::size(&whole[shown.len()..]);
        ws.hint(left_out(rest, advice!["add ", option("full"), " to see all"]));
    } else if whole.is_empty() {
        ws.hint("those revisions do not differ");
    }
    Ok(Diff {
        id: tip.id.number,
        key: Summary::from(&tip).key,
        from: from.map_or(0, |from| from.snapshot.revision),
        to: to.snapshot.revision,
        diff: shown.to_owned(),
        truncated,
    })
}

/// The revision before, or the nearest before that which is a pad.
fn parent_of(ws: &Workspace, stored: &StoredPad) -> Result<Option<StoredPad>> {
    let Some(parent) = stored.snapshot.parents.first() else { return Ok(None) };
    let parent = ws.store.snapshot(*parent)?;
    let mut earlier = ws.store.history(&parent).map_while(Result::ok);
    Ok(earlier.find_map(|snapshot| ws.store.pad_at(&stored.id, snapshot).ok()))
}

/// A line for a new title or state, then a unified diff of the body.
pub fn describe_change(old: Option<&StoredPad>, new: &StoredPad) -> String {
    let mut text = String::new();
    if let Some((before, after)) = old.map(|old| (&old.pad.header, &new.pad.header)) {
        if before.title != after.title {
            text += &format!("title: {} -> {}\n", before.title, after.title);
        }
        if before.state != after.state {
            text += &format!("state: {} -> {}\n", before.state, after.state);
        }
    }
    let hunks = diff::unified(old.map_or("", |old| &old.pad.body), &new.pad.body);
    if !hunks.is_empty() {
        // After a merge, a number may be that of two commits.
        let commit = old.filter(|_| new.snapshot.count != new.snapshot.revision);
        let commit = commit
            .map(|old| format!(" {:.10}", old.snapshot.commit.to_string()))
            .unwrap_or_default();
        text += &format!(
            "--- r{}{commit}\n+++ r{}\n{hunks}",
            old.map_or(0, |old| old.snapshot.revision),
            new.snapshot.revision
        );
    }
    text
}
