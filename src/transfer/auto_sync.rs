//! Sync with nobody watching: in the background, for a tool, and around a write that the remote must confirm.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::sync::sync_around;
use super::{SyncRequest, Transfer, sync};
use crate::error::{Code, Error, Result};
use crate::workspace::{Context, Workspace};

/// The writes within this time go in one push.
const GATHERING: Duration = Duration::from_secs(1);
/// How often others' changes are fetched while anyone is at work here.
const INTERVAL: Duration = Duration::from_secs(15);
/// What was fetched this recently is as good as current.
const FRESH: Duration = Duration::from_secs(2);
const BACKGROUND_LIMIT: Duration = Duration::from_secs(60);
/// For each step of a sync that a command waits for.
const CONFIRMATION_LIMIT: Duration = Duration::from_secs(4);
/// The process stays to try again while the pause is no longer than this. After that, the next
/// command or hook starts another.
const LONGEST_STAY: Duration = Duration::from_secs(8);

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfiguredSyncRequest {
    pub pull_only: bool,
}

/// For an agent, which must not choose where the team's notes go.
pub fn sync_configured(ws: &Workspace, request: &ConfiguredSyncRequest) -> Result<Transfer> {
    if !ws.store.has_configured_remote() {
        let hint = "ask the user to run `git config padlog.remote REMOTE`";
        return Err(Error::new(
            Code::NoRemote,
            "no remote is configured, and padlog never guesses one",
            hint,
        ));
    }
    sync(
        ws,
        &SyncRequest { pull_only: request.pull_only, ..unattended(BACKGROUND_LIMIT) },
        &|_, _, _| {},
    )
}

/// For each sign of life: a command, a hook, a tool or the UI's poll.
pub fn keep_in_step(ws: &Workspace) {
    ws.store.sync_if_older_than(INTERVAL);
}

/// For what has come in by another way than a write.
pub fn send_soon(ws: &Workspace) {
    ws.store.request_sync();
}

/// For a session that starts.
pub fn catch_up_with_remote(ws: &Workspace) {
    ws.store.sync_if_older_than(FRESH);
}

/// Whether the remote was asked a moment ago, or is better left to the background, which backs off.
pub fn is_pointless_to_ask(ws: &Workspace) -> bool {
    let record = ws.store.sync_record();
    record.age() < FRESH || record.is_unreachable()
}

/// Answers the requests for a sync until there are none, unless another process does.
pub fn run_in_background(context: &Context) -> Result<()> {
    let store = Workspace::open(context)?.store;
    // A request that came as the lock was about to be let go started no process, so look again after that.
    while store.is_sync_wanted() {
        let Some(_alone) = store.become_syncer() else { break };
        let mut is_retry = false;
        while store.is_sync_wanted() || is_retry {
            let record = store.sync_record();
            // One document that is refused must not hold back a write to another.
            let pause = if record.is_unreachable() { record.pause() } else { Duration::ZERO };
            let pause = pause.saturating_sub(record.age());
            if pause > LONGEST_STAY {
                return Ok(());
            }
            std::thread::sleep(pause.max(GATHERING));
            // The settings may have changed meanwhile, and the store may have been purged.
            let ws = Workspace::open(context)?;
            let is_wanted = store.take_sync_request() || is_retry && ws.local_dir().exists();
            if !is_wanted || !ws.store.syncs_by_itself() {
                return Ok(());
            }
            let outcome = sync(&ws, &unattended(BACKGROUND_LIMIT), &|_, _, _| {});
            is_retry = outcome.is_err() && ws.store.sync_record().failures > record.failures;
        }
    }
    Ok(())
}

/// Runs `write` on what the remote has, and sends the result. If another clone was quicker, it runs
/// again on the merge. It runs at least once, whatever becomes of the sync, which is returned too.
pub fn write_through<T>(ws: &Workspace, write: impl Fn() -> T) -> (T, Result<Transfer>) {
    let mut written = None;
    let request = unattended(CONFIRMATION_LIMIT);
    let outcome = sync_around(ws, &request, &|_, _, _| {}, &mut || written = Some(write()));
    (written.unwrap_or_else(write), outcome)
}

fn unattended(limit: Duration) -> SyncRequest {
    SyncRequest { limit: Some(limit), ..SyncRequest::default() }
}
