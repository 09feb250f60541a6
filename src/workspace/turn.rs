//! A write by a session: what it changes in the store, in its own record, and in the activity.

use super::Workspace;
use crate::error::{Code, Result};
use crate::model::activity::{Event, Kind, LONGEST_SUMMARY};
use crate::model::identity::Identity;
use crate::model::pattern::Pattern;
use crate::model::secrets::SecretPolicy;
use crate::model::session::{Moment, PadLink, Session};
use crate::model::text::abbreviate;
use crate::presence::Presence;
use crate::store::{Change, Store, Transaction};

/// The caller's turn at the lock.
pub struct Turn<'t> {
    pub transaction: &'t Transaction<'t>,
    pub store: &'t Store,
    pub presence: &'t Presence,
    /// Saved when the turn succeeds.
    pub session: Session,
    pub moment: Moment,
    /// The session's record before the turn.
    stored: Option<Session>,
    events: Vec<Event>,
}

/// A session's name is in each commit that it makes.
pub fn check_session_name(name: &str) -> Result<()> {
    let checked = SecretPolicy::default().check("session name", name, "");
    checked.map_err(|error| error.with_hint("go by another name"))
}

impl Turn<'_> {
    pub fn attached_pad(&self) -> Option<PadLink> {
        self.session.attached_pad(&self.session.worktree).cloned()
    }

    pub fn change(&self, action: &'static str, summary: &str) -> Change {
        let pad = self.attached_pad().map(|pad| pad.key());
        Change { pad, ..Change::new(self.session.identity(), self.moment.now, action, summary) }
    }

    /// Adds to the activity, under the attached pad.
    pub fn log(&mut self, kind: Kind, path: Option<&Pattern>, summary: &str) -> &mut Event {
        let event = Event {
            time: self.moment.now,
            kind,
            session: self.session.id.clone(),
            by: self.session.name.clone(),
            path: path.cloned(),
            summary: abbreviate(summary, LONGEST_SUMMARY),
            worktree: self.session.worktree.path.clone(),
            pad: self.attached_pad(),
            blocker: None,
            task: self
                .session
                .progress
                .intent()
                .filter(|_| kind == Kind::Edit)
                .map(|task| abbreviate(task, LONGEST_SUMMARY)),
        };
        self.events.push_mut(event)
    }

    /// For another session's record. The caller's own is saved when the turn ends.
    pub fn save_session(&self, session: &Session) -> Result<()> {
        self.presence.save_session(&self.transaction.lock, session)
    }

    fn finish(&self) -> Result<()> {
        let presence = self.presence;
        let lock = &self.transaction.lock;
        let stored = self.stored.clone();
        if stored.is_none() {
            presence.prune(lock, self.moment);
        }
        if stored.as_ref().is_none_or(|stored| stored.name != self.session.name) {
            presence.save_name(lock, &self.session)?;
        }
        let is_unchanged = stored.is_some_and(|stored| {
            Session { last_seen: self.session.last_seen, ..stored } == self.session
        });
        if !is_unchanged || presence.touch_session(&self.session).is_err() {
            self.save_session(&self.session)?;
        }
        presence.record(lock, &self.events)
    }
}

impl Workspace {
    /// Runs `work` under the lock. Success registers the caller's session, or renews it.
    pub fn act<T>(&self, mut work: impl FnMut(&mut Turn<'_>) -> Result<T>) -> Result<T> {
        check_session_name(&self.identity.name)?;
        self.store.write(|transaction| {
            let mut turn = self.begin_turn(transaction)?;
            let outcome = work(&mut turn)?;
            self.end_turn(turn)?;
            Ok(outcome)
        })
    }

    fn begin_turn<'t>(&'t self, transaction: &'t Transaction<'t>) -> Result<Turn<'t>> {
        let moment = self.moment()?;
        let stored = self.presence.session(&self.identity.id);
        let Identity { id, name } = self.identity.clone();
        let anonymous_user = self.anonymous_user.clone();
        let mut session =
            stored.clone().unwrap_or(Session { id, name, anonymous_user, ..Session::default() });
        session.name = self.own_name(&session);
        if session.progress.has_ended() || !session.worktree.is(&self.worktree) {
            session.arrived_at = Some(self.context.clock.file_time());
        }
        session.beat(moment);
        session.progress.come_back();
        // It has outlived its client, or has another that no hook has reported yet.
        if session.is_running.take_if(|is_running| !*is_running).is_some() {
            session.client = None;
        }
        session.worktree.clone_from(&self.worktree);
        session.branch.clone_from(&self.checkout.head().branch);
        session.head = self.checkout.head().commit.map(|commit| commit.to_string());
        let store = &self.store;
        let presence = &self.presence;
        Ok(Turn { transaction, store, presence, session, moment, stored, events: Vec::new() })
    }

    fn end_turn(&self, turn: Turn<'_>) -> Result<()> {
        if self.store.is_rehearsing {
            return Ok(());
        }
        match turn.finish() {
            // The revision is durable, so this must not read as a failure.
            Err(error) if turn.transaction.has_committed() => {
                self.warn(format!("the change is stored, but the session is not: {error}"));
                Ok(())
            }
            finished => finished,
        }
    }

    /// Renews the caller's session if it has one, without waiting and without failing.
    pub fn heartbeat(&self) {
        let (Some(mut session), Ok(moment)) = (self.session.clone(), self.moment()) else { return };
        if session.progress.has_ended() {
            return;
        }
        let claims = session.claims.clone();
        session.beat(moment);
        if session.claims == claims {
            let _ = self.presence.touch_session(&session);
        } else if let Some(transaction) = self.store.try_write()
            && let Some(mut session) =
                self.presence.session(&session.id).filter(|session| !session.progress.has_ended())
        {
            // A claim has lapsed, and the heartbeat alone would bring it back.
            session.beat(moment);
            let _ = self.presence.save_session(&transaction.lock, &session);
        }
    }

    /// The session's name, with a number if it is another's: a new session may have drawn the
    /// same one, and a session that was gone may have lost its own.
    fn own_name(&self, Session { id, name, .. }: &Session) -> String {
        let mut names = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}-{n}")));
        names
            .find(|name| self.presence.session_named(name).is_none_or(|holder| holder.id == *id))
            .unwrap_or_default()
    }
}

/// Keeps only the failures that the real write would meet too, whatever its text and time.
pub fn verdict_of_rehearsal<T>(outcome: Result<T>) -> Result<()> {
    const PASSING: [Code; 4] =
        [Code::Rehearsed, Code::MergeConflict, Code::TooLarge, Code::LockTimeout];
    match outcome {
        Err(error) if !PASSING.contains(&error.code) => Err(error),
        _ => Ok(()),
    }
}
