//! Starting and ending a task.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::turn::{Turn, check_session_name};
use super::{Api, NoArguments};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::journal::Entry;
use crate::model::session::{PadLink, Session};
use crate::model::{limits, text};

const MOST_PINGS: usize = 10;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SessionView {
    pub id: String,
    pub name: String,
    pub intent: Option<String>,
    pub branch: Option<String>,
    pub worktree: String,
    pub same_worktree: bool,
    #[schemars(with = "String")]
    pub last_seen_at: Timestamp,
    pub scratchpad_id: Option<u64>,
    pub scratchpad_key: Option<String>,
    /// For a sub-agent, the id of the session that started it.
    pub parent: Option<String>,
}

/// A session that is or was here, with the keys of its audit runs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct KnownSession {
    #[serde(flatten)]
    pub session: SessionView,
    pub live: bool,
    pub run_key: Option<String>,
    pub earlier_run_keys: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    /// The harness closed the session. Its task is remembered for whoever comes next.
    Interrupted,
}

#[derive(Debug, Default, Serialize)]
pub struct Finished {
    pub name: String,
    /// The patterns of the claims that it released.
    pub released: Vec<String>,
    /// The ids of the pads that it left.
    pub detached: Vec<u64>,
    /// Whether there was a journal to archive, and the archive's name.
    pub archived: bool,
    pub basename: Option<String>,
    /// The journal's decisions, oldest first.
    pub decisions: Vec<Entry>,
    /// Where they were kept, if that was asked for.
    pub kept_in: Option<String>,
    /// Those that had not been read, oldest first.
    pub pings: Vec<Entry>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct DoneRequest {
    /// Keeps the journal's decisions in the attached pad, or as facts.
    #[serde(default)]
    pub keep: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TaskRequest {
    pub intent: String,
    pub name: Option<String>,
}

impl Api {
    pub fn announce_task(&self, request: &TaskRequest) -> Result<SessionView> {
        let intent = text::required("intent", &request.intent, limits::INTENT)?;
        let name = request.name.as_deref();
        let name = name.map(|name| text::single_line("name", name, limits::NAME)).transpose()?;
        name.as_deref().map(check_session_name).transpose()?;
        self.act(|turn| {
            if let Some(name) = &name {
                rename(turn, name)?;
                self.collect_pings(turn, name)?;
            }
            turn.session.intent = Some(intent.clone());
            turn.session.intent_at = Some(turn.moment.now);
            let session = &mut turn.session;
            (session.last_intent, session.last_pad, session.taken_by) = Default::default();
            (session.handed_off, session.offered_to) = Default::default();
            turn.log(Kind::Task, None, &intent);
            Ok(self.session_view(&turn.session))
        })
    }

    /// Releases the caller's claims, detaches it, and archives its journal.
    pub fn done(&self, request: &DoneRequest) -> Result<Finished> {
        let decisions = self.own_decisions();
        let decisions = if request.keep { decisions? } else { self.or_warn(decisions) };
        // They are kept first, so that a failure leaves the session as it was.
        let kept_in =
            (request.keep && !decisions.is_empty()).then(|| self.keep(&decisions)).transpose()?;
        let mut pings = self.unread_pings();
        let finished = self.finish(Ending::Done)?;
        pings.truncate(MOST_PINGS);
        self.mark_delivered(&pings);
        pings.iter_mut().for_each(|ping| ping.text = text::shorten(&ping.text, 2_000));
        let decisions = self.decisions_to_show(decisions, kept_in.is_some());
        Ok(Finished { decisions, kept_in, pings, ..finished })
    }

    pub(super) fn finish(&self, ending: Ending) -> Result<Finished> {
        let name = self.identity.name.clone();
        if self
            .session
            .as_ref()
            .is_none_or(|session| session.ended && ending == Ending::Interrupted)
            && self.store.live_journal(&self.own_shelf()?)?.is_none()
        {
            return Ok(Finished { name, ..Finished::default() });
        }
        self.act(|turn| {
            let archived = self.archive_shelf(turn.transaction, &self.own_shelf()?, None)?;
            if let Some(intent) =
                turn.session.intent.clone().or_else(|| archived.is_some().then(String::new))
            {
                turn.log(Kind::Done, None, &intent);
            }
            let session = &mut turn.session;
            let held = session.claims.iter().filter(|claim| !claim.lapsed);
            let released = held.map(|claim| claim.pattern.text.clone()).collect();
            let detached = session.attachments.iter().map(|attachment| attachment.pad.id).collect();
            (session.ended, session.interrupted) = (true, ending == Ending::Interrupted);
            // The harness ends it from where it was started, which need not be where it worked.
            if let Some(stored) = self.session.as_ref().filter(|stored| {
                ending == Ending::Interrupted && !stored.worktree.is(&self.worktree)
            }) {
                session.worktree.clone_from(&stored.worktree);
                session.branch.clone_from(&stored.branch);
            }
            if ending == Ending::Done {
                session.last_pad =
                    session.attached_pad(&self.worktree).cloned().or(session.last_pad.take());
                session.last_intent = session.task().cloned();
                (session.intent, session.intent_at, session.claims, session.attachments) =
                    Default::default();
            }
            Ok(Finished {
                name: name.clone(),
                released,
                detached,
                archived: archived.is_some(),
                basename: archived,
                ..Finished::default()
            })
        })
    }

    /// Most recently seen first.
    pub fn known_sessions(&self, _: &NoArguments) -> Result<super::Listing<KnownSession>> {
        let moment = self.moment()?;
        let known = |session: Session| KnownSession {
            session: self.session_view(&session),
            live: session.is_live(moment),
            run_key: session.run,
            earlier_run_keys: session.earlier_runs,
        };
        Ok(super::Listing {
            items: self.presence.sessions().into_iter().map(known).collect(),
            omitted: 0,
        })
    }

    pub(super) fn session_view(&self, session: &Session) -> SessionView {
        SessionView {
            id: session.id.clone(),
            name: session.name.clone(),
            intent: session.intent.clone(),
            branch: session.branch.clone(),
            worktree: session.worktree.path.clone(),
            same_worktree: session.worktree.is(&self.worktree),
            last_seen_at: session.last_seen,
            parent: session.parent.clone(),
            scratchpad_key: session.attached_pad(&session.worktree).map(PadLink::key),
            scratchpad_id: session.attached_pad(&session.worktree).map(|pad| pad.id),
        }
    }
}

fn rename(turn: &mut Turn<'_>, name: &str) -> Result<()> {
    let holder = turn.presence.session_named(name).filter(|holder| holder.id != turn.session.id);
    if let Some(holder) = holder.filter(|holder| holder.is_live(turn.moment)) {
        let message =
            format!("the name {name} belongs to a live session in {}", holder.worktree.path);
        return Err(Error::new(
            Code::NameTaken,
            message,
            advice![
                "choose another ",
                option("name"),
                "; ",
                command("status", "status"),
                " lists those in use"
            ],
        ));
    }
    name.clone_into(&mut turn.session.name);
    Ok(())
}
