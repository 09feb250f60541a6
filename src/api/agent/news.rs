//! What others did that concerns the caller, wherever it is: pings, changes to its pad, lapsed claims.

use super::remarks::Remark;
use crate::api::Api;
use crate::api::journal::pings;
use crate::error::command;
use crate::git::Oid;
use crate::model::agent::{Told, Topic};
use crate::model::journal::Entry;
use crate::model::session::{Claim, Session};
use crate::model::text::{abbreviate, counted, shell_word};
use crate::store::journals::shelf_key;

const MOST_WALKED: usize = 50;

impl Api {
    /// Adds the news to the notices of a command or a tool, after it has run.
    pub fn add_news(&self) {
        if self.store.is_rehearsing {
            return;
        }
        let chosen = self.choose(self.news(&self.told()));
        chosen.lines.into_iter().for_each(|line| self.warn(line));
        if let Some((count, more)) = chosen.rest {
            self.hint(format!("{} left out; see `{more}`", counted(count, "more message")));
        }
    }

    pub(super) fn news(&self, told: &Told) -> Vec<Remark> {
        let mut remarks = self.new_pings(told);
        // The call that is ending may have changed the record.
        let own = self.session.as_ref().and_then(|own| self.presence.session(&own.id));
        if let Some(own) = own.filter(|own| !own.ended) {
            remarks.extend(self.lapsed_claims(&own, told));
            remarks.extend(self.pad_change(&own, told));
        }
        remarks
    }

    /// The journal is read only if it has moved since it last held none.
    pub(super) fn new_pings(&self, told: &Told) -> Vec<Remark> {
        let tip = self.store.shelf_tip(&shelf_key(&self.identity.id)).map(|tip| tip.to_string());
        if tip.is_none() || tip == told.journal {
            return Vec::new();
        }
        let is_own_entry = || {
            let newest = self.own_shelf().ok()?.snapshot?;
            Some(
                newest.action == "add"
                    && newest.session.as_ref() == Some(&self.identity.id)
                    && newest.parents.first().map(Oid::to_string) == told.journal,
            )
        };
        let unread = if is_own_entry() == Some(true) { Vec::new() } else { self.unread_pings() };
        if unread.is_empty() {
            self.presence.tell(&self.identity.id, |told| told.journal = tip);
        }
        let remark = |ping: &Entry| {
            let lead = format!(
                "a ping from {}",
                self.byline(ping.from.as_deref().unwrap_or_default(), ping.created_at)
            );
            Remark::new(
                Topic::Pings,
                pings::key(ping),
                lead,
                self.typed(command("journal read", "journal_read")),
            )
            .quoting(&ping.text)
            .lasting()
        };
        unread.iter().map(remark).collect()
    }

    fn lapsed_claims(&self, own: &Session, told: &Told) -> Vec<Remark> {
        let Ok(moment) = self.moment() else { return Vec::new() };
        let lapsed: Vec<&Claim> =
            own.claims.iter().filter(|claim| !own.holds(claim, moment)).collect();
        let Some(newest) = lapsed.iter().max_by_key(|claim| claim.created_at) else {
            return Vec::new();
        };
        let patterns: Vec<_> = lapsed.iter().map(|claim| shell_word(&claim.pattern.text)).collect();
        let lead = format!(
            "your claim on {} lapsed while you were idle, and holds again only if you claim it anew",
            abbreviate(&patterns.join(" "), 150)
        );
        let key = format!("lapsed {} {}", newest.created_at, newest.pattern);
        let remark = Remark::new(Topic::Claims, key, lead, self.typed(command("resume", "resume")))
            .lasting();
        if remark.is_in(told) { Vec::new() } else { vec![remark] }
    }

    fn pad_change(&self, own: &Session, told: &Told) -> Option<Remark> {
        let link = own.attached_pad(&self.worktree)?;
        let read = self.presence.read_mark(&own.id, &link.uid)?;
        let known = [Some(read), told.pad.as_ref().and_then(|hex| Oid::from_hex(hex.as_bytes()))];
        if known.contains(&self.store.pad_tip(link.id).or(Some(read))) {
            return None;
        }
        let tip = self.store.pad(&link.item_id()).ok()?;
        let since = self.store.history(&tip.snapshot).take(MOST_WALKED).map_while(Result::ok);
        let mut changes: Vec<_> =
            since.take_while(|revision| !known.contains(&Some(revision.commit))).collect();
        changes.retain(|revision| revision.session.as_ref() != Some(&own.id));
        let Some(newest) = changes.first() else {
            self.mark_pad_told(Some(&tip.snapshot.commit.to_string()));
            return None;
        };
        let key = format!("revision {}", newest.commit);
        if told.ever.has(&key) {
            self.mark_pad_told(Some(&tip.snapshot.commit.to_string()));
            return None;
        }
        let (id, from) = (&tip.id, changes.last()?.revision.saturating_sub(1).max(1));
        let diff =
            self.typed(command(format!("pad diff {id} r{from}"), format!("pad_read(id: {id})")));
        let lead = format!(
            "your pad #{id} has {} by others (`{diff}`), the last by {}",
            counted(changes.len(), "change"),
            self.byline(&newest.actor, newest.time)
        );
        Some(
            Remark::new(Topic::Pads, key, lead, diff)
                .quoting(&format!("{} {}", newest.action, newest.summary))
                .lasting(),
        )
    }

    pub(in crate::api) fn mark_pad_told(&self, commit: Option<&str>) {
        if let Some(commit) = commit {
            self.presence.tell(&self.identity.id, |told| told.pad = Some(commit.to_owned()));
        }
    }
}
