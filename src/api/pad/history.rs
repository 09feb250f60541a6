//! A pad's revisions, and the differences between them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Api, Listing, bounds};
use crate::error::{Result, advice, option};
use crate::model::diff;
use crate::model::ids::{ItemId, Revision};
use crate::model::pad::State;
use crate::store::pads::StoredPad;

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

impl Api {
    pub fn pad_history(&self, request: &HistoryRequest) -> Result<Listing<HistoryEntry>> {
        let mut loaded = self.pad_or_attached(request.id.as_ref())?;
        let (id, tip) = (loaded.id.clone(), loaded.snapshot.clone());
        // Most revisions have their child's title and state, which spares reading their files.
        let mut known = Some(tip.commit);
        let mut entries = Vec::new();
        let mut room = bounds::DOCUMENT.unless(request.full || request.limit.is_some()).bytes;
        let (revisions, total) = self.revisions(&tip, request.since.as_deref())?;
        for snapshot in revisions.take(request.limit.unwrap_or(DEFAULT_LIMIT)) {
            let snapshot = snapshot?;
            let mut is_readable = true;
            if request.full || request.patch || known != Some(snapshot.commit) {
                // Someone may have committed by hand what is not a pad, and mended it since.
                let read = self.or_warn(self.store.pad_at(&id, snapshot.clone()).map(Some));
                is_readable = read.is_some();
                loaded = read.unwrap_or(loaded);
            }
            known = snapshot
                .parents
                .first()
                .copied()
                .filter(|_| BODY_ACTIONS.contains(&&*snapshot.action));
            let patch = || -> Result<_> {
                let parent = self.parent_of(&loaded)?;
                let patch = describe_change(parent.as_ref(), &loaded);
                let from = parent.map_or("r0".into(), |parent| parent.snapshot.name_within(&tip));
                let to = snapshot.name_within(&tip);
                let rest = self
                    .say(advice!["see ", super::steps::diff(&id, &format!("{from} {to} --full"))]);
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
        Ok(self.listing(entries, total, "older revision"))
    }

    pub fn diff_pad(&self, request: &DiffRequest) -> Result<Diff> {
        let tip = self.pad_or_attached(request.id.as_ref())?;
        let to = request.to.as_ref().map_or_else(|| Ok(tip.clone()), |to| self.pad_at(&tip, to))?;
        let from = match &request.from {
            Some(Revision::Number(0)) => None,
            Some(from) => Some(self.pad_at(&tip, from)?),
            None => self.parent_of(&to)?,
        };
        let whole = describe_change(from.as_ref(), &to);
        let shown = bounds::DOCUMENT.unless(request.full).head(&whole);
        let truncated = shown.len() < whole.len();
        if truncated {
            let rest = bounds::size(&whole[shown.len()..]);
            self.hint(advice![rest, " left out; add ", option("full"), " to see all"]);
        } else if whole.is_empty() {
            self.hint("those revisions do not differ");
        }
        Ok(Diff {
            id: tip.id.number,
            key: super::Summary::from(&tip).key,
            from: from.map_or(0, |from| from.snapshot.revision),
            to: to.snapshot.revision,
            diff: shown.to_owned(),
            truncated,
        })
    }

    /// The revision before, or the nearest before that which is a pad.
    fn parent_of(&self, stored: &StoredPad) -> Result<Option<StoredPad>> {
        let Some(parent) = stored.snapshot.parents.first() else { return Ok(None) };
        let parent = self.store.snapshot(*parent)?;
        let mut earlier = self.store.history(&parent).map_while(Result::ok);
        Ok(earlier.find_map(|snapshot| self.store.pad_at(&stored.id, snapshot).ok()))
    }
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
