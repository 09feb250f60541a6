//! How this clone stands with its configured remote.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Transfer;
use crate::checkout::settings;
use crate::error::{Result, advice, command};
use crate::model::text::{abbreviate, counted};
use crate::store::SyncRecord;
use crate::store::exchange::Remote;
use crate::workspace::Workspace;

#[derive(Debug, Serialize, JsonSchema)]
pub struct SyncState {
    /// `padlog.remote`, without a password.
    pub remote: String,
    pub auto: bool,
    /// When a sync last went through whole.
    #[schemars(with = "Option<String>")]
    pub synced_at: Option<Timestamp>,
    /// How many revisions the remote lacks. Null if that cannot be told.
    pub unsent: Option<u64>,
    /// Why the last attempt failed.
    pub failure: Option<String>,
    /// What to do about a failure, or about what will not be sent by itself.
    pub hint: Option<String>,
}

/// `None` if no remote is configured.
pub fn sync_state(ws: &Workspace) -> Option<SyncState> {
    let name = ws.checkout.setting(settings::REMOTE).filter(|name| !name.is_empty())?;
    let record = ws.store.sync_record();
    let auto = ws.store.syncs_by_itself();
    let unsent = ws.store.remote(None).and_then(|remote| ws.store.unsent(&remote));
    let unknown =
        unsent.as_ref().err().map(|error| (error.message.clone(), ws.say(error.hint.clone())));
    let (failure, hint) = unknown.or(record.failure).unzip();
    let unsent = unsent.ok();
    let by_hand = || ws.say(advice!["padlog.autoSync is off, so run ", command("sync", "sync")]);
    Some(SyncState {
        remote: without_password(&name, &name),
        auto,
        synced_at: record.synced_at,
        unsent,
        failure: failure.map(|failure| without_password(&failure, &name)),
        hint: hint
            .map(|hint| without_password(&hint, &name))
            .or_else(|| (!auto && unsent > Some(0)).then(by_hand)),
    })
}

impl SyncState {
    /// `3 revisions unsent`, and why.
    pub fn backlog(&self) -> String {
        let unsent = match self.unsent {
            Some(0) => "nothing unsent".to_owned(),
            Some(count) => format!("{} unsent", counted(count as usize, "revision")),
            None => "perhaps with revisions unsent".to_owned(),
        };
        match &self.failure {
            Some(failure) => format!("{unsent}; the last attempt failed: {failure}"),
            None => unsent,
        }
    }
}

/// Notes how a sync went, if it was with the configured remote.
pub(super) fn record(ws: &Workspace, remote: &Remote, outcome: &Result<Transfer>, was_pull: bool) {
    let old = ws.store.sync_record();
    if old.remote != remote.copy() {
        return;
    }
    let now = Some(Timestamp::now());
    let failure = match outcome {
        Ok(transfer) => {
            transfer.skipped.first().map(|skipped| (skipped.reason.clone(), skipped.hint.clone()))
        }
        Err(error) => Some((error.message.clone(), error.hint.to_string())),
    };
    let clean = |text: &str| abbreviate(&without_password(text, &remote.address), 500);
    let new = match failure {
        Some((cause, hint)) => {
            // One document that is skipped must not slow the others down.
            let has_moved = outcome.as_ref().is_ok_and(Transfer::has_moved);
            let failures = if has_moved { 1 } else { old.failures.saturating_add(1) };
            SyncRecord {
                tried_at: now,
                failures,
                is_partial: outcome.is_ok(),
                failure: Some((clean(&cause), clean(&hint))),
                ..old
            }
        }
        // A pull says nothing of whether a push would work.
        None if was_pull
            && old.failure.is_some()
            && ws.store.unsent(remote).is_ok_and(|unsent| unsent > 0) =>
        {
            return;
        }
        None => SyncRecord {
            tried_at: now,
            synced_at: Some(ws.now()),
            failures: 0,
            failure: None,
            ..old
        },
    };
    ws.store.keep_sync_record(&new);
}

/// `text` without the user and password of the URL `address`.
fn without_password(text: &str, address: &str) -> String {
    let authority = address.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    match authority.and_then(|authority| authority.rsplit_once('@')) {
        Some((secret, _)) => text.replace(&format!("{secret}@"), ""),
        None => text.to_owned(),
    }
}
