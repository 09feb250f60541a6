//! The work that sessions left behind, in any worktree.

use std::cell::LazyCell;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::left::{self, Stand};
use crate::api::Api;
use crate::api::journal::{Past, Peer};
use crate::checkout::worktrees::Tree;
use crate::model::journal::{self, Entry};
use crate::model::session::{Moment, Session};

/// `status` is asked all the time, so only this many recent sessions are looked into.
const MOST_EXAMINED: usize = 12;
const RECENT: Duration = Duration::from_secs(7 * 86_400);
const FILES_SHOWN: usize = 10;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Leftover {
    pub name: String,
    pub intent: Option<String>,
    /// Its open handoff, blocker or plan, or else its last entry.
    pub entry: Option<Entry>,
    #[schemars(with = "Option<String>")]
    pub last_seen_at: Option<Timestamp>,
    pub worktree: String,
    pub same_worktree: bool,
    pub branch: Option<String>,
    pub handed_off: bool,
    pub offered_to: Option<String>,
    /// The first of those that it left uncommitted.
    pub files: Vec<String>,
    pub files_total: usize,
    /// The command that makes it the caller's.
    pub takeover: String,
    /// For a newcomer in the same worktree, the same step by step.
    pub take_over: Vec<String>,
}

#[derive(Default)]
pub(super) struct LeftFiles {
    pub files: Vec<String>,
    /// They are in the caller's worktree, so there is nothing to bring.
    pub are_here: bool,
}

impl Api {
    /// What was handed off, or left open by a session that went silent or was cut off. Newest first.
    pub(in crate::api) fn unfinished_work(&self, moment: Moment) -> Vec<Leftover> {
        let sessions = self.presence.sessions();
        let has_left = |session: &&Session| {
            let is_away = !session.is_live(moment) && !session.has_finished();
            (is_away || session.handed_off)
                && session.taken_by.is_none()
                && session.id != self.identity.id
                && moment.since(session.last_seen) < RECENT
        };
        let mut candidates: Vec<_> = sessions.iter().filter(has_left).collect();
        candidates.sort_by_key(|session| session.intent.is_none() && !session.handed_off);
        let (trees, mut found) = (LazyCell::new(|| self.checkout.trees()), Vec::new());
        for session in candidates.into_iter().take(MOST_EXAMINED) {
            let Ok(peer) = self.peer_of(session.clone()) else { continue };
            let past = self.past(&peer).unwrap_or_default();
            let LeftFiles { files, are_here } = self.files_left_by(session, &trees, &sessions);
            let is_open = session.intent.is_some()
                || session.handed_off
                || journal::headline(&past.entries).is_some();
            if (is_open || !files.is_empty()) && !self.was_taken_over(session) {
                let flag = if files.is_empty() || are_here { "" } else { "changes" };
                found.push(Leftover {
                    takeover: self.typed(super::takeover(&peer.name, flag)),
                    files_total: files.len(),
                    files: files.into_iter().take(FILES_SHOWN).collect(),
                    ..self.leftover(&peer, &past)
                });
            }
        }
        found
    }

    pub(in crate::api) fn leftover(&self, peer: &Peer, past: &Past) -> Leftover {
        let session = peer.session.clone().unwrap_or_default();
        Leftover {
            name: peer.name.clone(),
            intent: if session.handed_off {
                session.task().cloned()
            } else {
                session.intent.clone()
            },
            entry: journal::headline(&past.entries)
                .or_else(|| journal::open(&past.entries).next())
                .cloned(),
            last_seen_at: peer.session.as_ref().map(|session| session.last_seen),
            worktree: peer
                .session
                .as_ref()
                .map_or(&past.worktree, |session| &session.worktree.path)
                .clone(),
            same_worktree: peer.session.is_none() || session.worktree.is(&self.worktree),
            branch: session.branch,
            handed_off: session.handed_off,
            offered_to: session.offered_to.filter(|_| session.handed_off),
            takeover: self.typed(super::takeover(&peer.name, "")),
            ..Leftover::default()
        }
    }

    /// What `session` left uncommitted: in its worktree, or else as it was saved.
    pub(super) fn files_left_by(
        &self,
        session: &Session,
        trees: &[Tree],
        sessions: &[Session],
    ) -> LeftFiles {
        let saves: Vec<_> = self.presence.saves(&session.id).into_iter().flatten().collect();
        let works: Vec<_> = saves.iter().map(|save| &save.work).collect();
        let saved = left::chosen(&works, Some(session))
            .map(|place| Stand::saved(works[place], Some(session)));
        // Its last hook found nothing to save, which spares asking git.
        if saved.is_none() && session.interrupted && self.is_saving_work() {
            return LeftFiles::default();
        }
        // Of several that left one worktree, the files count for the last.
        let is_last = || {
            !sessions.iter().any(|other| {
                other.id != self.identity.id
                    && other.worktree.is(&session.worktree)
                    && other.last_seen > session.last_seen
            })
        };
        let tree =
            self.tree_left_by(session, trees, sessions).filter(|_| saved.is_some() || is_last());
        let dirty = tree.and_then(|tree| tree.dirt().ok()).unwrap_or_default().changed();
        let standing = tree.map(|tree| Stand::standing(tree, &dirty, session));
        let is_here = session.worktree.is(&self.worktree);
        let Some(saved) = saved else {
            return LeftFiles { files: dirty.into_keys().collect(), are_here: is_here };
        };
        let goes_on = standing.is_some_and(|standing| standing.continues(&saved));
        let mut files: Vec<_> = saved.files.iter().copied().cloned().collect();
        match (self.tip_since(&saved, trees), saved.head) {
            // New commits there most likely hold what is no longer dirty.
            (Some(_), _) if goes_on => files.retain(|file| dirty.contains_key(file)),
            (Some(tip), Some(head)) => {
                let committed = self.checkout.divergence(&tip, head).unwrap_or_default().ours;
                files.retain(|file| !committed.contains_key(file));
            }
            _ if goes_on && !session.ended => files = dirty.keys().cloned().collect(),
            _ => {}
        }
        let was_here = saved.worktree.is_some_and(|worktree| worktree.is(&self.worktree));
        LeftFiles { files, are_here: was_here && (goes_on || tree.is_none()) }
    }
}
