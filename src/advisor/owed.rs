//! The slow part of a hook's work. What its time does not allow is owed: a process of its own
//! finishes that, and a later hook says the result.

use crate::model::told::Topic;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::files::{self, Touched};
use super::remarks::is_muted;
use crate::error::Result;
use crate::git::deadline;
use crate::git::lock::Lock;
use crate::model::told::{Remark, Told};
use crate::views;
use crate::workspace::Workspace;

/// The process ends by then, whatever is left.
const LONGEST: Duration = Duration::from_secs(120);
/// After that the files have most likely changed again.
const STILL_NEWS: Duration = Duration::from_secs(30 * 60);
const MOST_LATE: usize = 20;
const LOCK: &str = "catch-up-lock";

#[derive(Default, Serialize, Deserialize)]
pub struct Owed {
    pub touched: Touched,
    /// The search index is behind.
    pub index: bool,
}

/// Starts the process, if the time has run out.
pub fn owe(ws: &Workspace, owed: &Owed) {
    if deadline::has_passed()
        && ws.local_dir().exists()
        && let Ok(input) = serde_json::to_vec(owed)
    {
        log::debug!("its time ran out, so the rest is done in the background");
        ws.store.launch(&["--session", &ws.identity.id, "catch-up"], &input);
    }
}

pub fn catch_up(ws: &Workspace, mut owed: Owed) -> Result<()> {
    deadline::set(Instant::now() + LONGEST);
    // A machine that is too slow for one of these is not helped by many.
    let _alone = Lock::take(&ws.local_dir().join(LOCK), ws.store.disk(), LONGEST)?;
    // Recording its edits would bring back a session that has ended meanwhile.
    if ws.presence.session(&ws.identity.id).is_some_and(|own| own.progress.has_ended()) {
        owed.touched = Touched::default();
    }
    let mut remarks = files::on_files(ws, &mut owed.touched);
    remarks.retain(|remark| !is_muted(ws, remark.topic));
    // Other users can read the ledger, and the note on a conflict may be a private prompt.
    remarks
        .iter_mut()
        .filter(|remark| remark.topic == Topic::Conflicts)
        .for_each(|remark| remark.note = None);
    ws.presence.tell(&ws.identity.id, |told| {
        told.late.retain(|(_, known)| remarks.iter().all(|new| new.key != known.key));
        told.late.extend(remarks.into_iter().map(|remark| (ws.now(), remark)));
        told.late.truncate(MOST_LATE);
    });
    if owed.index {
        views::with_index(ws, |_| Ok(()))?;
    }
    Ok(())
}

/// What was found late, and has not been said yet.
pub fn late_remarks(ws: &Workspace, told: &mut Told) -> Vec<Remark> {
    let mut late = std::mem::take(&mut told.late);
    late.retain(|(time, remark)| {
        ws.now().duration_since(*time).unsigned_abs() < STILL_NEWS && !remark.is_in(told)
    });
    told.late = late;
    told.late.iter().map(|(_, remark)| remark.clone()).collect()
}
