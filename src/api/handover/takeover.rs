//! Making another session's work the caller's own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Brought;
use crate::api::Api;
use crate::api::journal::{Peer, Whose, ping};
use crate::api::resume::Resume;
use crate::api::turn::Turn;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Attachment, Claim, Session};
use crate::model::text::abbreviate;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct TakeoverRequest {
    pub name: String,
    /// Also brings their uncommitted work into this worktree.
    #[serde(default)]
    pub changes: bool,
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub force: bool,
    /// Brings this save of theirs, from 1 for the newest.
    pub saved: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct TakenOver {
    pub from: String,
    pub dry_run: bool,
    pub changes: Option<Brought>,
    /// The caller's, or in a dry run still theirs.
    #[serde(flatten)]
    pub brief: Resume,
}

impl Api {
    pub fn take_over_from(&self, request: &TakeoverRequest) -> Result<TakenOver> {
        let peer = self.peer(&Whose { name: Some(request.name.clone()), owner: None })?;
        let whose = Whose { owner: Some(peer.id.clone()), name: None };
        if !request.dry_run {
            self.check_takeable(&peer, request.force)?;
        }
        // A merge that cannot succeed stops it here, before anything has changed hands.
        let wants_changes = request.changes || request.dry_run || request.saved.is_some();
        let mut prepared =
            wants_changes.then(|| self.prepare_changes(&peer, request)).transpose()?;
        let brief = if request.dry_run {
            self.resume(&whose)?
        } else {
            let hand_over = || {
                self.act(|turn| {
                    let peer = self.peer(&whose)?;
                    self.check_takeable(&peer, request.force)?;
                    self.transfer(turn, peer)
                })
            };
            match &mut prepared {
                Some(prepared) => prepared.apply(hand_over)?,
                None => {
                    hand_over()?;
                    self.hint_at_changes(&peer);
                }
            }
            self.resume(&Whose::default())?
        };
        Ok(TakenOver {
            from: peer.name,
            dry_run: request.dry_run,
            changes: prepared.map(|prepared| prepared.brought),
            brief,
        })
    }

    fn check_takeable(&self, Peer { id, name, session, .. }: &Peer, is_forced: bool) -> Result<()> {
        let refuse = |problem: String, hint| Err(Error::new(Code::WrongState, problem, hint));
        let Some(session) = session else { return Ok(()) };
        match &session.taken_by {
            _ if *id == self.identity.id => refuse(
                format!("{name} is you"),
                advice!["see your own work with ", command("resume", "resume")],
            ),
            Some((taker, _)) if *taker == self.identity.id => Ok(()),
            Some((_, taker)) => refuse(
                format!("{taker} has taken over from {name} already"),
                advice!["agree on the work with ", ping(taker)],
            ),
            None if session.is_live(self.moment()?) && !session.handed_off && !is_forced => refuse(
                format!("{name} is live, and has not handed off"),
                advice!["ask with ", ping(name), ", or add ", option("force")],
            ),
            None => Ok(()),
        }
    }

    /// The caller's journal comes first, so a crash in between leaves the work with both, and never with neither.
    fn transfer(&self, turn: &mut Turn<'_>, peer: Peer) -> Result<()> {
        let unknown = Session {
            id: peer.id.clone(),
            name: peer.name.clone(),
            ended: true,
            last_seen: turn.moment.now,
            ..Session::default()
        };
        let mut theirs = peer.session.clone().unwrap_or(unknown);
        if theirs.taken_by.is_some() {
            return Ok(());
        }
        let (inherited, now, taker) =
            (inheritance(&self.past(&peer)?.entries), turn.moment.now, turn.session.name.clone());
        let intent = if theirs.handed_off { theirs.task().cloned() } else { theirs.intent.clone() };
        if !inherited.is_empty() {
            self.add_all_to(turn, &self.peer_of(turn.session.clone())?, inherited)?;
        }
        let entry = |category, text, from| Entry { category, text, created_at: now, from };
        let told = entry(
            Category::Handoff,
            "I have taken over your task, claims and plan.".into(),
            Some(taker.clone()),
        );
        self.add_all_to(
            turn,
            &peer,
            vec![told, entry(Category::Done, format!("taken over by {taker}"), None)],
        )?;
        if let Some(run) = theirs.run.take() {
            self.inherit_run(turn, &run, &peer.id)?;
        }
        if let Some(meant) =
            theirs.offered_to.as_ref().filter(|meant| !meant.eq_ignore_ascii_case(&taker))
        {
            self.warn(format!("it was offered to {meant}"));
        }
        if let Some(old) = turn
            .session
            .intent
            .as_ref()
            .filter(|old| intent.as_ref().is_some_and(|new| new != *old))
        {
            self.warn(format!("this replaces your own task: {}", abbreviate(old, 200)));
        }
        let pad = theirs
            .attached_pad(&theirs.worktree)
            .or(theirs.last_pad.as_ref().filter(|_| theirs.handed_off))
            .cloned();
        let own = &mut turn.session;
        if let Some(pad) = pad {
            own.attachments.retain(|attachment| !attachment.worktree.is(&self.worktree));
            own.attachments.push(Attachment { worktree: self.worktree.clone(), pad });
        }
        for claim in theirs.claims.drain(..) {
            own.claims.retain(|known| known.pattern != claim.pattern);
            own.claims.push(Claim {
                worktree: self.worktree.clone(),
                lapsed: false,
                created_at: now,
                ..claim
            });
        }
        (own.handed_off, own.offered_to, own.taken_by) = Default::default();
        if intent.is_some() {
            (own.intent, own.intent_at) = (intent, Some(now));
        }
        (theirs.last_intent, theirs.last_pad) = (theirs.task().cloned(), theirs.pad().cloned());
        (
            theirs.intent,
            theirs.intent_at,
            theirs.attachments,
            theirs.handed_off,
            theirs.offered_to,
        ) = Default::default();
        theirs.taken_by = Some((own.id.clone(), taker));
        turn.log(Kind::Task, None, &format!("took over from {}", peer.name));
        turn.save_session(&turn.session)?;
        turn.save_session(&theirs)
    }

    fn hint_at_changes(&self, peer: &Peer) {
        let Some(session) = &peer.session else { return };
        let left = self.files_left_by(session, &self.checkout.trees(), &self.presence.sessions());
        if !left.files.is_empty() && !left.are_here {
            self.hint(advice![
                "they left uncommitted work, which ",
                super::takeover(&peer.name, "changes"),
                " brings here"
            ]);
        }
    }
}

/// What a successor's journal gets, newest first: all that is open, every decision, and the last
/// plan with what was done of it. Their handoff is a note there, as it is no offer of the successor's.
fn inheritance(entries: &[Entry]) -> Vec<Entry> {
    let open: Vec<_> = journal::open(entries).collect();
    let (plan, done) = journal::closed_plan(entries).unzip();
    let is_kept = |entry: &&Entry| {
        let is_this = |other: &Entry| std::ptr::eq(other, *entry);
        entry.category == Category::Decision
            || open.iter().chain(done.iter().flatten()).chain(&plan).any(|other| is_this(other))
    };
    let as_inherited = |entry: &Entry| match entry.category {
        Category::Handoff => Entry { category: Category::Note, ..entry.clone() },
        _ => entry.clone(),
    };
    entries.iter().filter(is_kept).map(as_inherited).collect()
}
