//! What was decided in the work that an item comes after.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::items::{FINISH, TAKE};
use crate::bounds;
use crate::error::{Result, advice, command};
use crate::model::journal::{self, Entry};
use crate::model::text::shorten;
use crate::plans::Judge;
use crate::store::Snapshot;
use crate::store::journals::journal_key;
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

const MOST_SHOWN: usize = 10;
const MOST_ASKED: usize = 20;
const MOST_WALKED: usize = 2_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Decided {
    pub item: String,
    pub by: String,
    pub text: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

/// They are in the journals of those who had the items, from the take to the tick. The plan's history has those times.
pub fn decided_for(judge: &Judge<'_>, pad: &StoredPad, place: usize) -> Result<Vec<Decided>> {
    let ws = judge.ws;
    let mut decided = Vec::new();
    let mut history = ws.store.history(&pad.snapshot).take(MOST_WALKED).map_while(Result::ok);
    let mut read: Vec<Snapshot> = Vec::new();
    for prerequisite in judge.plan.order.after(place).into_iter().rev().take(MOST_ASKED) {
        let Some(mark) = judge.mark(prerequisite).filter(|mark| judge.is_here(mark)) else {
            continue;
        };
        let item = judge.plan.items[prerequisite].name();
        let is_take = |revision: &Snapshot| revision.action == TAKE && revision.summary == item;
        while !read.iter().any(is_take)
            && let Some(older) = history.next()
        {
            read.push(older);
        }
        let Some(taken) = read.iter().position(is_take) else { continue };
        let own = || read[..=taken].iter().filter(|revision| revision.actor == mark.by);
        let Some(session) = own().find_map(|revision| revision.session.as_ref()) else { continue };
        let is_end = |revision: &&Snapshot| {
            !is_take(revision) && [TAKE, FINISH].contains(&&*revision.action)
        };
        let until = own().rfind(is_end).map_or(Timestamp::MAX, |revision| revision.time);
        let since = read[taken].time;
        for entry in decisions_of(ws, session, since)?.into_iter().rev() {
            if (since..=until).contains(&entry.created_at) {
                let text = shorten(&entry.text, bounds::SUMMARY);
                decided.push(Decided {
                    item: item.clone(),
                    by: mark.by.clone(),
                    text,
                    created_at: entry.created_at,
                });
            }
        }
    }
    let rest = advice!["find them with ", command("search WORDS", "search(query)")];
    Ok(ws.first(decided, MOST_SHOWN, "decision", rest).items)
}

/// Newest first.
fn decisions_of(ws: &Workspace, session: &str, since: Timestamp) -> Result<Vec<Entry>> {
    let journal_ref = ws.store.journal_ref(&journal_key(session))?;
    let mut volumes = Vec::from_iter(ws.store.live_journal(&journal_ref)?);
    for archive in
        ws.store.archives(&journal_ref)?.iter().filter(|archive| archive.archived_at >= since)
    {
        volumes.push(ws.store.archived_journal(archive)?);
    }
    let mut decisions = Vec::new();
    for volume in volumes {
        let entries = ws.store.whole_journal(&journal_ref, volume)?.entries;
        decisions.extend(journal::decisions(&entries).cloned());
    }
    Ok(decisions)
}
