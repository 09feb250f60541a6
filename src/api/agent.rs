//! What happens by itself around an agent's session: its start, its edits, its compactions.

use std::time::Duration;

use super::bounds::Bounds;
use super::claims::{ClaimView, Conflict, Reach};
use super::facts::FactView;
use super::journal::{RecoveryCue, Whose};
use super::resume::Resume;
use super::session::Ending;
use super::turn::Turn;
use super::{Api, Context};
use crate::error::Result;
use crate::model::activity::Kind;
use crate::model::identity::{Harness, HarnessSession};
use crate::model::pattern::Pattern;
use crate::model::session::Event;
use crate::model::text::shorten;
use crate::store::Transaction;

const DAY: Duration = Duration::from_secs(86_400);
const BETWEEN_BRIEFS: Duration = Duration::from_secs(10 * 60);
const CLAIMS_SHOWN: usize = 12;
const WARNINGS_KEPT: usize = 200;
/// Edits to one file within this time are one event.
const SAME_EDIT: Duration = Duration::from_secs(60);

/// What an agent is told when it starts, or has lost its context.
#[derive(Debug)]
pub struct Briefing {
    /// The caller's own work, or that of the session which it replaces.
    pub resume: Resume,
    pub cue: RecoveryCue,
    pub claims: Vec<ClaimView>,
    pub claims_omitted: usize,
}

#[derive(Debug, Default)]
pub struct EditWarning {
    /// Only those that the caller has not been told of.
    pub conflicts: Vec<Conflict>,
    pub facts: Vec<FactView>,
}

pub struct Agent {
    pub session: HarnessSession,
    /// Its process, unless it is a sub-agent, which has none of its own.
    pub process: Option<String>,
}

/// What an agent is told after an event.
#[derive(Debug, Default)]
pub struct News {
    pub warning: EditWarning,
    pub briefing: Option<Briefing>,
}

/// A write that fails must not cost the agent its brief, so only reads end these early.
impl Api {
    pub fn handle(&self, agent: &Agent, event: &Event) -> Result<News> {
        match event {
            Event::Start { cleared } => {
                let predecessor = self.last_session_of(agent).filter(|_| *cleared);
                self.start(agent, predecessor.filter(|old| *old != agent.session))
            }
            Event::Compacting { manual } => {
                let harness = agent.session.harness;
                // Gemini CLI fires this before each turn, whether or not it then compresses.
                let is_routine = harness == Harness::Gemini && !manual && self.was_just_rebriefed();
                // The others start the session again afterwards, and are briefed then.
                if matches!(harness, Harness::Gemini | Harness::Cursor) && !is_routine {
                    self.set_brief(Brief::Owed)?;
                } else {
                    self.heartbeat();
                }
                Ok(News::default())
            }
            Event::Step { edited, can_reply } => self.step(agent, edited, *can_reply),
            Event::End => {
                let finished = self.finish(Ending::Interrupted);
                if self.session.is_some() {
                    log_failure(self.save_work());
                }
                finished.map(|_| News::default())
            }
        }
    }

    /// `predecessor` is the session that the same process was in before a `/clear`.
    fn start(&self, agent: &Agent, predecessor: Option<HarnessSession>) -> Result<News> {
        if let Some(old) = predecessor.clone() {
            let old = Context { caller: old.into(), ..self.context.clone() };
            log_failure(Self::open(&old).and_then(|api| api.finish(Ending::Interrupted)));
        }
        log_failure(self.act(|turn| {
            turn.session.needs_brief = false;
            self.note_process(turn.transaction, agent)
        }));
        let briefing = Self::open(&self.context)?.briefing(predecessor.map(|old| old.id))?;
        self.call_janitor();
        Ok(News { briefing: Some(briefing), ..News::default() })
    }

    fn step(&self, agent: &Agent, edited: &[String], can_reply: bool) -> Result<News> {
        // In these, one process serves many sessions, and the last to act is the best guess.
        let is_shared = matches!(agent.session.harness, Harness::Cursor | Harness::OpenCode);
        let has_moved = |known| is_shared && known != agent.session;
        if agent.process.is_some() && self.last_session_of(agent).is_none_or(has_moved) {
            log_failure(self.store.write(|transaction| self.note_process(transaction, agent)));
        }
        let mut news = News::default();
        match edited.first() {
            None => self.heartbeat(),
            Some(file) => {
                let there = self.in_worktree_of(file);
                news.warning = there.as_ref().unwrap_or(self).note_edits(edited, can_reply)?;
            }
        }
        if can_reply && self.session.as_ref().is_some_and(|session| session.needs_brief) {
            log_failure(self.set_brief(Brief::Given));
            news.briefing = Some(self.briefing(None)?);
        }
        Ok(news)
    }

    fn last_session_of(&self, agent: &Agent) -> Option<HarnessSession> {
        self.presence.session_of_process(agent.process.as_ref()?)
    }

    fn note_process(&self, transaction: &Transaction<'_>, agent: &Agent) -> Result<()> {
        let Some(process) = &agent.process else { return Ok(()) };
        self.presence.save_session_of_process(&transaction.lock, process, &agent.session)
    }

    /// The same store as seen from the worktree that `file` is in, if that is another.
    fn in_worktree_of(&self, file: &str) -> Option<Self> {
        let directory = self.checkout.other_root_of(file)?;
        let there = Self::open(&Context { directory, ..self.context.clone() }).ok()?;
        (there.local_dir() == self.local_dir()).then_some(there)
    }

    /// Starts the janitor in the background, at most once a day.
    fn call_janitor(&self) {
        let is_due =
            |turn: Transaction<'_>| self.presence.take_janitor_turn(&turn.lock, self.now(), DAY);
        if self.store.try_write().is_some_and(is_due) {
            self.store.launch(&["--session", "janitor", "journal", "janitor", "--quiet"]);
        }
    }

    /// `predecessor` is the id of the session that the caller replaces, as after `/clear`.
    fn briefing(&self, predecessor: Option<String>) -> Result<Briefing> {
        let inherited = predecessor
            .and_then(|id| self.resume(&Whose { owner: Some(id), name: None }).ok())
            .filter(Resume::has_work);
        let resume = inherited.map_or_else(|| self.resume(&Whose::default()), Ok)?;
        let cue = if resume.has_work()
            || !resume.unfinished.is_empty()
            || !resume.unfinished_elsewhere.is_empty()
        {
            RecoveryCue { cue: None }
        } else {
            self.recovery_cue(DAY)?
        };
        let moment = self.moment()?;
        let others = self
            .presence
            .live_sessions(moment)
            .into_iter()
            .filter(|session| session.id != self.identity.id);
        let mut claims = Vec::new();
        for holder in others {
            claims.extend(
                holder
                    .held_claims(moment)
                    .map(|claim| self.claim_view(&holder, claim, moment, Bounds::Kept)),
            );
        }
        claims.sort_by_key(|claim| !claim.same_worktree);
        let claims_omitted = claims.len().saturating_sub(CLAIMS_SHOWN);
        claims.truncate(CLAIMS_SHOWN);
        claims
            .iter_mut()
            .filter_map(|claim| claim.reason.as_mut())
            .for_each(|reason| *reason = shorten(reason, 80));
        Ok(Briefing { resume, cue, claims, claims_omitted })
    }

    /// For a harness that has no hook after a compaction: the brief waits for the next chance.
    fn set_brief(&self, brief: Brief) -> Result<()> {
        self.act(|turn| {
            turn.session.needs_brief = brief == Brief::Owed;
            if brief == Brief::Given {
                turn.session.rebriefed_at = Some(turn.moment.now);
            }
            Ok(())
        })
    }

    fn was_just_rebriefed(&self) -> bool {
        let last = self.session.as_ref().and_then(|session| session.rebriefed_at);
        last.is_some_and(|time| self.now().duration_since(time).unsigned_abs() < BETWEEN_BRIEFS)
    }

    /// Records edits to the files `typed`. If `will_warn`, each conflict that it returns counts
    /// as told. A store that cannot be written costs the record, never the warning.
    fn note_edits(&self, typed: &[String], will_warn: bool) -> Result<EditWarning> {
        let files: Vec<_> = typed
            .iter()
            .filter_map(|path| self.checkout.relative(path).ok())
            .map(Pattern::file)
            .collect();
        let moment = self.moment()?;
        let mut conflicts =
            self.clearance(&files, Reach::ThisWorktree, Bounds::Kept, moment).conflicts;
        log::debug!(
            "{} of {} edited files are in this checkout, and touch {} claims",
            files.len(),
            typed.len(),
            conflicts.len()
        );
        let key = |Conflict { claim, .. }: &Conflict| {
            format!("{} {} {}", claim.by, claim.created_at, claim.pattern)
        };
        let told = self.session.as_ref().map_or(&[][..], |session| &session.warned);
        conflicts.retain(|conflict| will_warn && !told.contains(&key(conflict)));
        let recorded = self.act(|turn| {
            let warned = &mut turn.session.warned;
            warned.splice(..0, conflicts.iter().map(key));
            warned.dedup();
            warned.truncate(WARNINGS_KEPT);
            files.iter().for_each(|file| log_edit(turn, file));
            Ok(())
        });
        self.or_warn(recorded);
        if conflicts.is_empty() {
            return Ok(EditWarning::default());
        }
        let contested: Vec<_> =
            conflicts.iter().map(|conflict| Pattern::file(&conflict.path)).collect();
        let mut lookout = self.lookout(&contested);
        let facts = self.facts_in_view(&mut lookout);
        Ok(EditWarning {
            facts: self.first_facts(facts, &contested, &mut lookout.checker),
            conflicts,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Brief {
    Owed,
    Given,
}

fn log_failure<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        log::debug!("the hook could not write: {:?}", error.code);
    }
}

fn log_edit(turn: &mut Turn<'_>, file: &Pattern) {
    let mut recent = turn
        .presence
        .activity()
        .take(20)
        .take_while(|event| turn.moment.since(event.time) < SAME_EDIT);
    let is_known = recent.any(|event| {
        event.kind == Kind::Edit
            && event.session == turn.session.id
            && event.path.as_ref() == Some(file)
    });
    drop(recent);
    if !is_known {
        turn.log(Kind::Edit, Some(file), "");
    }
}
