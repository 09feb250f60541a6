//! What happens by itself around an agent's session: its start, its steps, its compactions.
//!
//! A write that fails must not cost the agent what it was to be told, so only reads end these early.

mod briefing;
mod calls;
mod files;
mod news;
mod owed;
mod plan_news;
mod recall;
mod remarks;
mod shell_edits;
mod waking;
mod witness;

use crate::model::session::ClientProcess;
use crate::transfer;
use crate::{presence, stories};
use std::time::Duration;

use self::briefing::briefing_for;
use self::calls::{announce_calls, withdraw_all_calls, withdraw_calls};
use self::files::{Touched, on_files};
use self::news::{new_pings, new_pins, news_for, note_pins};
use self::owed::{late_remarks, owe};
use self::recall::clear_answers;
use self::remarks::{ledger, say};
use self::shell_edits::shell_edits;
use crate::error::Result;
use crate::model::agent::{Agent, Compaction, Event, ToolCall};
use crate::model::identity::{Caller, HarnessSession, Identity};
use crate::model::session::{Attachment, Ending};
use crate::model::told::{Remark, Remarks, Told};
use crate::store::Transaction;
use crate::work::{self, Occasion};
use crate::workspace::{Context, Workspace, alias_key};

pub use self::briefing::Briefing;
pub use self::calls::announcer_of;
pub use self::news::add_news;
pub use self::owed::{Owed, catch_up};
pub use self::waking::{WAKE_UP, answer_bell, bell_path, call_listener, listen};

const DAY: Duration = Duration::from_secs(86_400);
const BETWEEN_GUESSES: Duration = Duration::from_secs(10 * 60);

/// What there is to tell an agent after an event. None of it counts as told yet.
#[derive(Default)]
pub struct Draft {
    remarks: Vec<Remark>,
    briefing: Option<Briefing>,
    /// Whether the reply can carry what an earlier hook found too late.
    takes_late: bool,
}

/// What an agent is told.
pub struct News<'d> {
    pub remarks: Remarks,
    pub briefing: Option<&'d Briefing>,
}

/// Passes the news to `send`, exactly once. It counts as told only if that succeeds.
pub fn deliver(ws: &Workspace, agent: &Agent, draft: Draft, send: impl Fn(&News<'_>) -> bool) {
    let Draft { remarks, briefing, takes_late } = draft;
    let send = |remarks| send(&News { remarks, briefing: briefing.as_ref() });
    if remarks.is_empty() && briefing.is_none() && !takes_late {
        send(Remarks::default());
        return;
    }
    let prepare = |told: &mut Told| {
        if let Some(briefing) = &briefing {
            briefing.mark_in(told);
            told.summary = agent.summary.unwrap_or_default();
        }
        if takes_late { late_remarks(ws, told) } else { Vec::new() }
    };
    say(ws, remarks, prepare, send);
}

pub fn handle(ws: &Workspace, agent: &Agent, event: &Event) -> Result<Draft> {
    match event {
        Event::Start { .. } => transfer::catch_up_with_remote(ws),
        _ => transfer::keep_in_step(ws),
    }
    match event {
        Event::Start { cleared } => {
            let predecessor = last_session_of(ws, agent).filter(|_| *cleared);
            start_session(ws, agent, predecessor.filter(|old| *old != agent.session))
        }
        Event::SubagentStart => start_session(ws, agent, None),
        Event::Compacting(compaction) => {
            ws.heartbeat();
            let is_routine = *compaction == Compaction::Possible
                && (agent.summary.is_some() || was_just_rebriefed(ws));
            if !is_routine {
                ws.presence.tell(&ws.identity.id, |told| told.brief_owed = Some(*compaction));
            }
            Ok(Draft::default())
        }
        Event::Alive => {
            ws.heartbeat();
            Ok(Draft::default())
        }
        Event::Prompt { text, can_reply } => {
            let call = ToolCall { can_reply: *can_reply, ..ToolCall::default() };
            let news = step(ws, agent, &call, event, text.as_ref().filter(|_| *can_reply));
            if let Some(text) = text {
                witness::prompted(ws, text);
                waking::note_person(ws);
            }
            news
        }
        Event::Message(message) => {
            witness::said(ws, message, true);
            Ok(Draft::default())
        }
        Event::Summary(summary) => {
            stories::record(ws, |story| story.summarize(summary, ws.now()));
            Ok(Draft::default())
        }
        Event::Permission(message) => {
            ws.heartbeat();
            witness::needs_permission(ws, message);
            Ok(Draft::default())
        }
        Event::Before(call) => {
            let news = step(ws, agent, call, event, None);
            announce_calls(ws, agent, call);
            news
        }
        Event::After(call) => {
            withdraw_calls(ws, agent, call);
            witness::goes_on(ws);
            step(ws, agent, call, event, call.failure.as_ref())
        }
        Event::Stop { has_continued, last_words } => {
            ws.heartbeat();
            last_words.iter().for_each(|message| witness::said(ws, message, true));
            witness::rests(ws, true);
            let remarks = if *has_continued { Vec::new() } else { new_pings(ws, &ledger(ws)) };
            Ok(Draft { remarks, ..Draft::default() })
        }
        Event::SubagentStop { last_words } => {
            last_words
                .iter()
                .filter(|_| ws.session.is_some())
                .for_each(|message| witness::said(ws, message, false));
            end_subagent(ws, agent).map(|()| Draft::default())
        }
        Event::End => end_session(ws).map(|()| Draft::default()),
    }
}

/// The name by which a tool acts as the caller.
pub fn caller_name(ws: &Workspace) -> String {
    ws.presence.session(&ws.identity.id).map_or(ws.identity.id.clone(), |session| session.name)
}

/// The sub-agent that acts in `process` for the caller just now, in a harness that gives it no id.
pub fn delegate_in(ws: &Workspace, process: &str) -> Option<HarnessSession> {
    let recorded = ws.presence.session_of_process(process)?;
    let session = ws.presence.session(&Identity::of(&recorded.clone().into(), "").ok()?.id)?;
    (session.parent.as_ref() == Some(&ws.identity.id) && !session.progress.has_ended())
        .then_some(recorded)
}

/// `predecessor` is the session that the same process was in before a `/clear`.
fn start_session(
    ws: &Workspace,
    agent: &Agent,
    predecessor: Option<HarnessSession>,
) -> Result<Draft> {
    if let Some(old) = predecessor.clone().filter(|old| old.name.is_none()) {
        log_failure(as_caller(ws, old.into()).and_then(|there| end_session(&there)));
    }
    log_failure(register(ws, agent));
    // If this hook is killed, the next one gives the brief.
    ws.presence.tell(&ws.identity.id, |told| told.brief_owed = Some(Compaction::Certain));
    let mut briefing = briefing_for(&Workspace::open(&ws.context)?, predecessor.map(|old| old.id))?;
    if agent.parent.is_none() && ws.session.is_none() {
        briefing.way_in = ws.store.way_in().map(|advice| ws.say(advice));
    }
    note_pins(ws);
    if agent.parent.is_none() {
        call_janitor(ws);
        log_failure(shell_edits(ws, &Default::default(), None));
    }
    Ok(Draft { briefing: Some(briefing), ..Draft::default() })
}

fn register(ws: &Workspace, agent: &Agent) -> Result<()> {
    let parent = agent.parent.clone().map(|parent| as_caller(ws, parent.into())).transpose()?;
    ws.act(|turn| {
        turn.session.has_client = true;
        turn.session.client = client_of(agent);
        if let Some(parent) = &parent {
            turn.session.parent = Some(parent.identity.id.clone());
        }
        note_session(ws, turn.transaction, agent)
    })
}

fn client_of(agent: &Agent) -> Option<ClientProcess> {
    agent.client.as_deref().and_then(presence::client_process)
}

fn step(
    ws: &Workspace,
    agent: &Agent,
    call: &ToolCall,
    event: &Event,
    question: Option<&String>,
) -> Result<Draft> {
    let has_moved = |known| agent.shares_process && known != agent.session;
    if ws.session.as_ref().is_none_or(|own| own.parent.is_none())
        && (agent.parent.is_some() || (call.is_ours && ws.session.is_none()))
    {
        log_failure(register(ws, agent));
        if let Some(registered) = Workspace::open(&ws.context)
            .ok()
            .filter(|there| there.session.as_ref().is_some_and(|own| own.parent.is_some()))
        {
            return step(&registered, agent, call, event, question);
        }
    } else if agent.client.is_some()
        && ws
            .session
            .as_ref()
            .is_some_and(|own| !own.progress.has_ended() && own.client != client_of(agent))
    {
        log_failure(register(ws, agent));
    } else if agent.process.is_some() && last_session_of(ws, agent).is_none_or(has_moved) {
        log_failure(ws.store.write(|transaction| note_session(ws, transaction, agent)));
    }
    if call.has_moved {
        log_failure(bring_claims_along(ws));
    }
    let mut owed = Owed {
        touched: Touched::by(ws, call, matches!(event, Event::After(_))),
        index: question.is_some(),
    };
    ws.heartbeat();
    witness::rests(ws, false);
    if let Some(planning) = &call.planning {
        stories::record(ws, |story| story.plan(planning, ws.now()));
    }
    if let Some(parent) = agent.parent.clone() {
        as_caller(ws, parent.into()).iter().for_each(|parent| {
            parent.heartbeat();
            witness::note_permission_given(parent);
        });
    }
    let mut draft = if call.can_reply { cheap_news(ws, agent, event)? } else { Draft::default() };
    draft.remarks.extend(on_files(ws, &mut owed.touched));
    if let Some((command, output)) = call.command.as_ref().zip(call.output.as_ref()) {
        stories::record_test_run(ws, command, output, owed.touched.is_settled());
    }
    draft.remarks.extend(question.into_iter().flat_map(|text| clear_answers(ws, text)));
    owe(ws, &owed);
    Ok(if call.can_reply { draft } else { Draft::default() })
}

/// The brief that is due, pings and the like, which come before anything that may take long.
fn cheap_news(ws: &Workspace, agent: &Agent, event: &Event) -> Result<Draft> {
    let told = ledger(ws);
    let is_prompt = matches!(event, Event::Prompt { .. });
    let is_due = told.brief_owed.is_some_and(|owed| is_prompt || owed == Compaction::Certain)
        || agent.summary.is_some_and(|summary| summary != told.summary && summary != 0);
    if is_due {
        ws.presence.tell(&ws.identity.id, |told| told.rebriefed_at = Some(ws.now()));
    }
    let briefing = is_due.then(|| briefing_for(ws, None)).transpose()?;
    let remarks = [news_for(ws, &told), new_pins(ws, &told)].concat();
    Ok(Draft { remarks, briefing, takes_late: !told.late.is_empty() })
}

fn end_session(ws: &Workspace) -> Result<()> {
    ws.presence.remove_bell(&ws.identity.id);
    let finished = work::finish(ws, Ending::ClosedByClient);
    let Some(own) = &ws.session else { return finished.map(drop) };
    // The harness may have started it in another worktree than the one that it worked in.
    if own.worktree.is(&ws.worktree) {
        log_failure(work::save_work(ws, Occasion::SessionEnd));
    } else if let Some(there) = ws.at(own.worktree.path.clone().into())
        && own.worktree.is(&there.worktree)
    {
        log_failure(work::save_work(&there, Occasion::SessionEnd));
    }
    for child in ws
        .presence
        .sessions()
        .into_iter()
        .filter(|other| other.parent.as_ref() == Some(&own.id) && !other.progress.has_ended())
    {
        log_failure(
            as_caller(ws, Caller::Named(child.id))
                .and_then(|there| work::finish(&there, Ending::SaidDone)),
        );
    }
    if let Some(outer) = enclosing(ws) {
        log_failure(end_session(&outer));
    }
    finished.map(drop)
}

fn end_subagent(ws: &Workspace, agent: &Agent) -> Result<()> {
    let Some(parent) = agent.parent.as_ref().filter(|_| ws.session.is_some()) else {
        return Ok(());
    };
    withdraw_all_calls(ws, agent);
    work::finish(ws, Ending::SaidDone)?;
    let Some(process) = &agent.process else { return Ok(()) };
    ws.store.write(|transaction| {
        ws.presence.save_session_of_process(&transaction.lock, process, parent)
    })
}

/// The repository around this one, if the caller has a session there.
fn enclosing(ws: &Workspace) -> Option<Workspace> {
    let outer = ws.at(ws
        .root()
        .parent()?
        .ancestors()
        .find(|above| above.join(".git").exists())?
        .to_owned())?;
    (outer.local_dir() != ws.local_dir() && outer.session.is_some()).then_some(outer)
}

/// The agent has entered this worktree, so its claims and its pad are about this one now.
fn bring_claims_along(ws: &Workspace) -> Result<()> {
    let Some(from) =
        ws.session.as_ref().map(|own| &own.worktree).filter(|from| !from.is(&ws.worktree))
    else {
        return Ok(());
    };
    ws.act(|turn| {
        let own = &mut turn.session;
        own.claims
            .iter_mut()
            .filter(|claim| claim.worktree.is(from))
            .for_each(|claim| claim.worktree = ws.worktree.clone());
        if let (Some(pad), None) = (own.attached_pad(from).cloned(), own.attached_pad(&ws.worktree))
        {
            own.attachments.push(Attachment { worktree: ws.worktree.clone(), pad });
        }
        Ok(())
    })
}

fn as_caller(ws: &Workspace, caller: Caller) -> Result<Workspace> {
    Workspace::open(&Context { caller, ..ws.context.clone() })
}

fn last_session_of(ws: &Workspace, agent: &Agent) -> Option<HarnessSession> {
    ws.presence.session_of_process(agent.process.as_ref()?)
}

/// Leaves the signs by which the agent's shell and MCP server find its session.
fn note_session(ws: &Workspace, transaction: &Transaction<'_>, agent: &Agent) -> Result<()> {
    let alias = agent.session.name.as_ref().map(|_| alias_key(&agent.session.id));
    let mut keys = agent.process.iter().chain(&alias);
    keys.try_for_each(|key| {
        ws.presence.save_session_of_process(&transaction.lock, key, &agent.session)
    })
}

/// Starts the janitor in the background, at most once a day.
fn call_janitor(ws: &Workspace) {
    let is_due = |turn: Transaction<'_>| ws.presence.take_janitor_turn(&turn.lock, ws.now(), DAY);
    if ws.store.try_write().is_some_and(is_due) {
        ws.store.launch(&["--session", "janitor", "journal", "janitor", "--quiet"], b"");
    }
}

fn was_just_rebriefed(ws: &Workspace) -> bool {
    let last = ledger(ws).rebriefed_at;
    last.is_some_and(|time| ws.now().duration_since(time).unsigned_abs() < BETWEEN_GUESSES)
}

fn log_failure<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        log::debug!("the hook could not write: {:?}", error.code);
    }
}
