//! What happens by itself around an agent's session: its start, its steps, its compactions.
//!
//! A write that fails must not cost the agent what it was to be told, so only reads end these early.

mod briefing;
mod calls;
mod files;
mod news;
mod recall;
mod remarks;

use std::time::Duration;

pub use briefing::Briefing;
pub use remarks::Remarks;

use super::caller::alias_key;
use super::handover::Occasion;
use super::session::Ending;
use super::{Api, Context};
use crate::error::Result;
use crate::model::agent::{Event, Marks, ToolCall};
use crate::model::identity::{Caller, Harness, HarnessSession, Identity};
use crate::model::session::Attachment;
use crate::store::Transaction;

const DAY: Duration = Duration::from_secs(86_400);
const BETWEEN_GUESSES: Duration = Duration::from_secs(10 * 60);

pub struct Agent {
    pub session: HarnessSession,
    pub parent: Option<HarnessSession>,
    /// Its process, if it is the one that this process's calls come from.
    pub process: Option<String>,
    /// For a harness with no hook after a compaction: a checksum of the last summary in its
    /// transcript, or 0 if there is none yet.
    pub summary: Option<u32>,
}

/// What an agent is told after an event.
#[derive(Debug, Default)]
pub struct News {
    pub remarks: Remarks,
    pub briefing: Option<Briefing>,
}

impl Api {
    pub fn handle(&self, agent: &Agent, event: &Event) -> Result<News> {
        match event {
            Event::Start { cleared } => {
                let predecessor = self.last_session_of(agent).filter(|_| *cleared);
                self.start(agent, predecessor.filter(|old| *old != agent.session))
            }
            Event::SubagentStart => self.start(agent, None),
            Event::Compacting { manual } => {
                // Gemini CLI fires this before each request, whether or not it then compresses.
                let is_routine = agent.session.harness == Harness::Gemini
                    && !manual
                    && (agent.summary.is_some() || self.was_just_rebriefed());
                // The others start the session again afterwards, and are briefed then.
                let starts_again = agent.parent.is_none()
                    && !matches!(agent.session.harness, Harness::Gemini | Harness::Cursor);
                if is_routine || starts_again {
                    self.heartbeat();
                } else {
                    self.act(|turn| {
                        Ok((turn.session.needs_brief, turn.session.is_guessed) =
                            (true, agent.session.harness == Harness::Gemini && !manual))
                    })?;
                }
                Ok(News::default())
            }
            Event::Prompt(text) => self.step(
                agent,
                &ToolCall { can_reply: true, ..ToolCall::default() },
                event,
                Some(text),
            ),
            Event::Before(call) => {
                let news = self.step(agent, call, event, None);
                self.announce_calls(agent, call);
                news
            }
            Event::After(call) => {
                self.withdraw_calls(agent, call);
                self.step(agent, call, event, call.failure.as_ref())
            }
            Event::Stop { has_continued } => {
                self.heartbeat();
                let pings = if *has_continued { Vec::new() } else { self.new_pings(&self.told()) };
                Ok(News { remarks: self.choose(pings), briefing: None })
            }
            Event::SubagentStop => self.end_subagent(agent).map(|()| News::default()),
            Event::End => self.end().map(|()| News::default()),
        }
    }

    /// The name by which a tool acts as the caller.
    pub fn caller_name(&self) -> String {
        self.presence
            .session(&self.identity.id)
            .map_or(self.identity.id.clone(), |session| session.name)
    }

    /// The sub-agent that acts in `process` for the caller just now, in a harness that gives it no id.
    pub fn delegate_in(&self, process: &str) -> Option<HarnessSession> {
        let recorded = self.presence.session_of_process(process)?;
        let session =
            self.presence.session(&Identity::of(&recorded.clone().into(), "").ok()?.id)?;
        (session.parent.as_ref() == Some(&self.identity.id) && !session.ended).then_some(recorded)
    }

    /// `predecessor` is the session that the same process was in before a `/clear`.
    fn start(&self, agent: &Agent, predecessor: Option<HarnessSession>) -> Result<News> {
        if let Some(old) = predecessor.clone().filter(|old| old.name.is_none()) {
            log_failure(self.as_caller(old.into()).and_then(|api| api.end()));
        }
        log_failure(self.register(agent));
        let briefing = Self::open(&self.context)?.brief(agent, predecessor.map(|old| old.id))?;
        if agent.parent.is_none() {
            self.shell_edits(&Default::default());
            self.call_janitor();
        }
        Ok(News { briefing: Some(briefing), ..News::default() })
    }

    fn register(&self, agent: &Agent) -> Result<()> {
        let parent =
            agent.parent.clone().map(|parent| self.as_caller(parent.into())).transpose()?;
        self.act(|turn| {
            turn.session.needs_brief = false;
            if let Some(parent) = &parent {
                turn.session.parent = Some(parent.identity.id.clone());
            }
            self.note_session(turn.transaction, agent)
        })
    }

    fn step(
        &self,
        agent: &Agent,
        call: &ToolCall,
        event: &Event,
        question: Option<&String>,
    ) -> Result<News> {
        // In these, one process serves many sessions, and the last to act is the best guess.
        let is_shared =
            matches!(agent.session.harness, Harness::Cursor | Harness::OpenCode | Harness::Gemini);
        let has_moved = |known| is_shared && known != agent.session;
        if self.session.as_ref().is_none_or(|own| own.parent.is_none())
            && (agent.parent.is_some() || (call.is_ours && self.session.is_none()))
        {
            log_failure(self.register(agent));
            if let Some(registered) = Self::open(&self.context)
                .ok()
                .filter(|api| api.session.as_ref().is_some_and(|own| own.parent.is_some()))
            {
                return registered.step(agent, call, event, question);
            }
        } else if agent.process.is_some() && self.last_session_of(agent).is_none_or(has_moved) {
            log_failure(self.store.write(|transaction| self.note_session(transaction, agent)));
        }
        if call.has_moved {
            log_failure(self.bring_claims_along());
        }
        let mut remarks = self.on_files(call, matches!(event, Event::After(_)));
        self.heartbeat();
        if let Some(parent) = agent.parent.clone() {
            self.as_caller(parent.into()).iter().for_each(Self::heartbeat);
        }
        if !call.can_reply {
            return Ok(News::default());
        }
        let told = self.told();
        let is_prompt = matches!(event, Event::Prompt(_));
        let is_owed = self
            .session
            .as_ref()
            .is_some_and(|own| own.needs_brief && (is_prompt || !own.is_guessed));
        let mut briefing = None;
        if is_owed || agent.summary.is_some_and(|summary| summary != told.summary && summary != 0) {
            log_failure(self.act(|turn| {
                Ok((turn.session.needs_brief, turn.session.rebriefed_at) =
                    (false, Some(turn.moment.now)))
            }));
            briefing = Some(self.brief(agent, None)?);
        }
        remarks.extend(self.news(&told));
        remarks.extend(question.into_iter().flat_map(|text| self.clear_answers(text)));
        Ok(News { remarks: self.choose(remarks), briefing })
    }

    /// The brief for a context that holds nothing of ours.
    fn brief(&self, agent: &Agent, predecessor: Option<String>) -> Result<Briefing> {
        let briefing = self.briefing(predecessor)?;
        self.presence.tell(&self.identity.id, |told| {
            (told.context, told.summary) = (Marks::default(), agent.summary.unwrap_or_default());
            briefing
                .resume
                .facts
                .iter()
                .for_each(|fact| told.context.add(&files::fact_key(&fact.key, fact.freshness)));
        });
        Ok(briefing)
    }

    fn end(&self) -> Result<()> {
        let finished = self.finish(Ending::Interrupted);
        let Some(own) = &self.session else { return finished.map(drop) };
        // The harness may have started it in another worktree than the one that it worked in.
        if own.worktree.is(&self.worktree) {
            log_failure(self.save_work(Occasion::SessionEnd));
        } else if let Some(there) = self.at(own.worktree.path.clone().into())
            && own.worktree.is(&there.worktree)
        {
            log_failure(there.save_work(Occasion::SessionEnd));
        }
        for child in self
            .presence
            .sessions()
            .into_iter()
            .filter(|other| other.parent.as_ref() == Some(&own.id) && !other.ended)
        {
            log_failure(
                self.as_caller(Caller::Named(child.id)).and_then(|api| api.finish(Ending::Done)),
            );
        }
        if let Some(outer) = self.enclosing() {
            log_failure(outer.end());
        }
        finished.map(drop)
    }

    fn end_subagent(&self, agent: &Agent) -> Result<()> {
        let Some(parent) = agent.parent.as_ref().filter(|_| self.session.is_some()) else {
            return Ok(());
        };
        self.withdraw_all_calls(agent);
        self.finish(Ending::Done)?;
        let Some(process) = &agent.process else { return Ok(()) };
        self.store.write(|transaction| {
            self.presence.save_session_of_process(&transaction.lock, process, parent)
        })
    }

    /// The repository around this one, if the caller has a session there.
    fn enclosing(&self) -> Option<Self> {
        let outer = self.at(self
            .root()
            .parent()?
            .ancestors()
            .find(|above| above.join(".git").exists())?
            .to_owned())?;
        (outer.local_dir() != self.local_dir() && outer.session.is_some()).then_some(outer)
    }

    /// The agent has entered this worktree, so its claims and its pad are about this one now.
    fn bring_claims_along(&self) -> Result<()> {
        let Some(from) =
            self.session.as_ref().map(|own| &own.worktree).filter(|from| !from.is(&self.worktree))
        else {
            return Ok(());
        };
        self.act(|turn| {
            let own = &mut turn.session;
            own.claims
                .iter_mut()
                .filter(|claim| claim.worktree.is(from))
                .for_each(|claim| claim.worktree = self.worktree.clone());
            if let (Some(pad), None) =
                (own.attached_pad(from).cloned(), own.attached_pad(&self.worktree))
            {
                own.attachments.push(Attachment { worktree: self.worktree.clone(), pad });
            }
            Ok(())
        })
    }

    fn as_caller(&self, caller: Caller) -> Result<Self> {
        Self::open(&Context { caller, ..self.context.clone() })
    }

    fn last_session_of(&self, agent: &Agent) -> Option<HarnessSession> {
        self.presence.session_of_process(agent.process.as_ref()?)
    }

    /// Leaves the signs by which the agent's shell and MCP server find its session.
    fn note_session(&self, transaction: &Transaction<'_>, agent: &Agent) -> Result<()> {
        let alias = agent.session.name.as_ref().map(|_| alias_key(&agent.session.id));
        let mut keys = agent.process.iter().chain(&alias);
        keys.try_for_each(|key| {
            self.presence.save_session_of_process(&transaction.lock, key, &agent.session)
        })
    }

    /// Starts the janitor in the background, at most once a day.
    fn call_janitor(&self) {
        let is_due =
            |turn: Transaction<'_>| self.presence.take_janitor_turn(&turn.lock, self.now(), DAY);
        if self.store.try_write().is_some_and(is_due) {
            self.store.launch(&["--session", "janitor", "journal", "janitor", "--quiet"]);
        }
    }

    fn was_just_rebriefed(&self) -> bool {
        let last = self.session.as_ref().and_then(|session| session.rebriefed_at);
        last.is_some_and(|time| self.now().duration_since(time).unsigned_abs() < BETWEEN_GUESSES)
    }
}

fn log_failure<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        log::debug!("the hook could not write: {:?}", error.code);
    }
}
