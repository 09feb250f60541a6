//! What others did that concerns the caller, wherever it is: pings, changes to its pad, lapsed claims.

use super::files::fact_key;
use super::plan_news::{lost_item, ready_item};
use super::remarks::is_muted;
use super::remarks::{byline, ledger, say};
use crate::error::command;
use crate::facts::{self, FactView};
use crate::git::Oid;
use crate::model::fact::Fact;
use crate::model::journal::Entry;
use crate::model::session::{Claim, Session};
use crate::model::text::{abbreviate, counted, shell_word};
use crate::model::told::{Remark, Remarks, Told, Topic};
use crate::store::facts::Pinned;
use crate::store::journals::journal_key;
use crate::work;
use crate::workspace::Workspace;
use crate::{journals, pads};

const MOST_WALKED: usize = 50;
const MOST_PINNED: usize = 200;

/// Adds the news to the notices of a command or a tool, after it has run.
pub fn add_news(ws: &Workspace) {
    if ws.store.is_rehearsing {
        return;
    }
    let news = news_for(ws, &ledger(ws));
    let notify = |Remarks { lines, rest }| {
        lines.into_iter().for_each(|line| ws.warn(line));
        if let Some((count, more)) = rest {
            ws.hint_at_rest(count, "more message", format!("see `{more}`"));
        }
        true
    };
    if !news.is_empty() {
        say(ws, news, |_| Vec::new(), notify);
    }
}

pub fn news_for(ws: &Workspace, told: &Told) -> Vec<Remark> {
    let mut remarks = new_pings(ws, told);
    remarks.extend(ready_item(ws, told));
    // The call that is ending may have changed the record.
    let own = ws.session.as_ref().and_then(|own| ws.presence.session(&own.id));
    if let Some(own) = own.filter(|own| !own.progress.has_ended()) {
        remarks.extend(lapsed_claims(ws, &own, told));
        remarks.extend(lost_item(ws, &own, told));
        remarks.extend(pad_change(ws, &own, told));
    }
    remarks
}

/// The journal is read only if it has moved since it last held none.
pub fn new_pings(ws: &Workspace, told: &Told) -> Vec<Remark> {
    let tip = ws.store.journal_tip(&journal_key(&ws.identity.id)).map(|tip| tip.to_string());
    if tip.is_none() || tip == told.journal {
        return Vec::new();
    }
    let is_own_entry = || {
        let newest = journals::own_journal_ref(ws).ok()?.snapshot?;
        Some(
            newest.action == "add"
                && newest.session.as_ref() == Some(&ws.identity.id)
                && newest.parents.first().map(Oid::to_string) == told.journal,
        )
    };
    let unread = if is_own_entry() == Some(true) { Vec::new() } else { journals::unread_pings(ws) };
    if unread.is_empty() {
        ws.presence.tell(&ws.identity.id, |told| told.journal = tip);
    }
    let remark = |ping: &Entry| {
        let lead = format!(
            "a ping from {}",
            byline(ws, ping.from.as_deref().unwrap_or_default(), ping.created_at)
        );
        Remark::new(
            Topic::Pings,
            journals::key(ping),
            lead,
            ws.typed(command("journal read", "journal_read")),
        )
        .quoting(&ping.text)
        .lasting()
    };
    unread.iter().map(remark).collect()
}

/// Notes which facts are pinned, as the caller's brief has dealt with those.
pub fn note_pins(ws: &Workspace) {
    let tip = ws.store.facts_tip();
    let pinned = pinned_facts(ws);
    ws.presence.tell(&ws.identity.id, |told| {
        told.facts = Some(tip);
        pinned.iter().for_each(|fact| told.pinned.add(&fact.uid));
    });
}

/// What others have pinned since then. The facts are read only if they have changed since nothing was new.
pub fn new_pins(ws: &Workspace, told: &Told) -> Vec<Remark> {
    let tip = ws.store.facts_tip();
    if told.facts.as_ref().is_none_or(|known| *known == tip) {
        return Vec::new();
    }
    let mut pinned = pinned_facts(ws);
    pinned.retain(|fact| !told.pinned.has(&fact.uid) && fact.by != ws.identity.name);
    let remark = |fact: FactView| {
        let stale =
            if fact.freshness.is_stale() && fact.only_on.is_none() { " [stale]" } else { "" };
        let lead = format!(
            "fact #{}{stale} is pinned now, by {}",
            fact.label,
            byline(ws, &fact.by, fact.created_at)
        );
        Remark::new(
            Topic::Knowledge,
            fact_key(&fact.key, fact.freshness),
            lead,
            "padlog facts".into(),
        )
        .quoting(&fact.body)
    };
    let mut remarks: Vec<_> = facts::fact_views(ws, pinned).into_iter().map(remark).collect();
    remarks.retain(|remark| !remark.is_in(told) && !is_muted(ws, remark.topic));
    if remarks.is_empty() {
        note_pins(ws);
    }
    remarks
}

fn pinned_facts(ws: &Workspace) -> Vec<Fact> {
    ws.or_warn(ws.store.facts_about(|_| false, Pinned::Always, MOST_PINNED)).0
}

fn lapsed_claims(ws: &Workspace, own: &Session, told: &Told) -> Vec<Remark> {
    let Ok(moment) = ws.moment() else { return Vec::new() };
    let lapsed: Vec<&Claim> = own.claims.iter().filter(|claim| !own.holds(claim, moment)).collect();
    let Some(newest) = lapsed.iter().max_by_key(|claim| claim.created_at) else {
        return Vec::new();
    };
    let patterns: Vec<_> = lapsed.iter().map(|claim| shell_word(&claim.pattern.text)).collect();
    let lead = format!(
        "your claim on {} lapsed while you were idle, and holds again only if you claim it anew",
        abbreviate(&patterns.join(" "), 150)
    );
    let key = format!("lapsed {} {}", newest.created_at, newest.pattern);
    let remark =
        Remark::new(Topic::Claims, key, lead, ws.typed(command("resume", "resume"))).lasting();
    if remark.is_in(told) { Vec::new() } else { vec![remark] }
}

fn pad_change(ws: &Workspace, own: &Session, told: &Told) -> Option<Remark> {
    let link = own.attached_pad(&ws.worktree)?;
    let read = ws.presence.read_mark(&own.id, &link.uid)?;
    let known = [Some(read), told.pad.as_ref().and_then(|hex| Oid::from_hex(hex.as_bytes()))];
    if known.contains(&ws.store.pad_tip(link.id).or(Some(read))) {
        return None;
    }
    let tip = ws.store.pad(&link.item_id()).ok()?;
    // What a sync brings may be numbered below what was read, so only ancestry tells what is new.
    let since = |commit| -> Option<Vec<_>> {
        let old = ws.store.snapshot(commit).ok()?;
        Some(ws.store.since(&tip.snapshot, &old).take(MOST_WALKED).map_while(Result::ok).collect())
    };
    let mut changes = since(read)?;
    if let Some(untold) = known[1].and_then(since) {
        changes.retain(|revision| untold.iter().any(|other| other.commit == revision.commit));
    }
    changes.retain(|revision| revision.parents.len() < 2);
    changes.retain(|revision| revision.session.as_ref() != Some(&own.id));
    if own.plan.as_ref().is_some_and(|plan| plan.pad == *link) {
        changes.retain(|revision| !work::BOOKKEEPING.contains(&&*revision.action));
    }
    let Some(newest) = changes.first() else {
        pads::mark_pad_told(ws, Some(&tip.snapshot.commit.to_string()));
        return None;
    };
    let key = format!("revision {}", newest.commit);
    if told.ever.has(&key) {
        pads::mark_pad_told(ws, Some(&tip.snapshot.commit.to_string()));
        return None;
    }
    let id = &tip.id;
    let from = changes.last()?.revision.saturating_sub(1).max(1);
    let diff = ws.typed(command(format!("pad diff {id} r{from}"), format!("pad_read(id: {id})")));
    let lead = format!(
        "your pad #{id} {}has {} by others (`{diff}`), the last by {}",
        if tip.pad.header.conflicted {
            "is conflicted, with both versions between `sync:` markers, and "
        } else {
            ""
        },
        counted(changes.len(), "change"),
        byline(ws, &newest.actor, newest.time)
    );
    Some(
        Remark::new(Topic::Pads, key, lead, diff)
            .quoting(&format!("{} {}", newest.action, newest.summary))
            .lasting(),
    )
}
