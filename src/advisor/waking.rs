//! Waking an agent that is at its prompt.
//!
//! A plain `git merge` can make an item ready, and then no padlog runs to see it. So each session that
//! may be woken has a listener: a process that looks for its news, and lives as long as its client.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::plan_news::ready_item;
use super::remarks::{is_muted, ledger};
use crate::error::Result;
use crate::journals;
use crate::model::told::{Told, Topic};
use crate::store::journals::journal_key;
use crate::transfer;
use crate::workspace::Workspace;

/// Some clients show it as the user's own words, so it never holds anyone's text.
pub const WAKE_UP: &str = "padlog: there is news for you, which `padlog resume` shows.";

const PAUSE: Duration = Duration::from_millis(300);
/// A plan takes more work to look at, so that is done at every so many looks.
const LOOKS_FOR_A_PLAN: usize = 4;
const LONGEST: Duration = Duration::from_secs(24 * 3_600);

/// What is worth a turn.
struct Reasons {
    /// What the ledger will know them by.
    keys: Vec<String>,
    is_ping: bool,
}

/// The file that changes when the caller should wake.
pub fn bell_path(ws: &Workspace) -> Result<PathBuf> {
    Ok(ws.presence.bell(&ws.identity.id)?.path)
}

/// Starts `padlog ARGUMENTS` as the caller's listener, unless it has one.
pub fn call_listener(ws: &Workspace, arguments: &[&str]) {
    if journals::is_waking_on(ws) && !ws.presence.has_listener(&ws.identity.id) {
        ws.store.launch(&[&["--session", &ws.identity.id], arguments].concat(), b"");
    }
}

/// Whether the caller's bell has rung since it last asked. Its client may watch other files too.
pub fn answer_bell(ws: &Workspace) -> bool {
    ws.presence.tell(&ws.identity.id, |told| std::mem::take(&mut told.is_rung) && told.is_resting)
        == Some(true)
}

/// A person has written to the caller, so pings may wake it again.
pub fn note_person(ws: &Workspace) {
    if ledger(ws).wakes > 0 {
        ws.presence.tell(&ws.identity.id, |told| told.wakes = 0);
    }
}

/// `wake` is for a client that watches no bell, and says whether it worked.
pub fn listen(
    ws: &Workspace,
    has_client: impl Fn() -> bool,
    wake: impl Fn() -> bool,
) -> Result<()> {
    let id = &ws.identity.id;
    let bell = ws.presence.bell(id)?;
    if !bell.take() {
        return Ok(());
    }
    let started = Instant::now();
    let mut seen = None;
    for look in 0.. {
        std::thread::sleep(PAUSE);
        if !bell.exists() || !has_client() || started.elapsed() > LONGEST {
            break;
        }
        let told = ledger(ws);
        let journal = ws.store.journal_tip(&journal_key(id)).map(|tip| tip.to_string());
        let has_plan =
            told.awaited_plan.is_some() && (seen.is_some() || look % LOOKS_FOR_A_PLAN == 0);
        // The workspace knows HEAD and the settings as they were when it was opened.
        let there = || {
            ws.at(ws.presence.session(id)?.worktree.path.into()).or_else(|| ws.at(ws.root().into()))
        };
        let is_worth_a_look = told.is_resting && (has_plan || journal != told.journal);
        let there = is_worth_a_look.then(there).flatten();
        // The item may become ready in another clone, while nobody else is at work in this one.
        there.iter().filter(|_| has_plan).for_each(transfer::keep_in_step);
        let reasons = there.and_then(|there| reasons_to_wake(&there, &told));
        // A hook that is ending the turn may be about to say the same, so it must be seen twice.
        let earlier = std::mem::replace(&mut seen, reasons);
        let Some(reasons) = seen.take_if(|_| earlier.is_some()) else { continue };
        ws.presence.tell(id, |told| {
            reasons.keys.iter().for_each(|key| told.ever.add(key));
            told.wakes += u32::from(reasons.is_ping);
            told.is_rung = true;
        });
        bell.ring()?;
        if !wake() {
            break;
        }
    }
    Ok(())
}

fn reasons_to_wake(ws: &Workspace, told: &Told) -> Option<Reasons> {
    let new = |key: String| Some(format!("woke for {key}")).filter(|key| !told.ever.has(key));
    let mut pings = journals::unread_pings(ws);
    pings.retain(|ping| {
        !is_muted(ws, Topic::Pings)
            && journals::may_wake(told, ping.from.as_deref().unwrap_or_default())
    });
    let mut keys: Vec<_> = pings.iter().map(journals::key).filter_map(new).collect();
    let is_ping = !keys.is_empty();
    keys.extend(
        ready_item(ws, told)
            .filter(|_| !is_muted(ws, Topic::Plans))
            .and_then(|ready| new(ready.key)),
    );
    (!keys.is_empty() && journals::is_waking_on(ws)).then_some(Reasons { keys, is_ping })
}
