//! The brief that puts an agent back to work.

use crate::model::session::State;
use crate::stories::{self, StoryView};
use serde::Serialize;

use super::attached_pad::{attached_pad_of, pad_label};
use super::brief::{BriefFact, OwnClaim, Resume};
use super::fit;
use crate::error::{Result, advice, command};
use crate::facts::{self, FactView};
use crate::journals::{self, Peer, Whose};
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Moment, Session, undone};
use crate::model::text::shell_word;
use crate::store::facts::Pinned;
use crate::work::{self, Brought, Leftover, Surroundings, TakeoverRequest};
use crate::workspace::Workspace;
use crate::{audits, collisions};

const MOST_FACTS: usize = 10;
const MOST_UNFINISHED: usize = 12;

/// It changes no document, and as text or JSON it has at most [`MOST_CHARACTERS`].
pub fn resume(ws: &Workspace, whose: &Whose) -> Result<Resume> {
    let resume = brief_on(ws, whose)?;
    if resume.mine && (!resume.pings.is_empty() || resume.pad.is_some()) {
        ws.presence.tell(&ws.identity.id, |told| resume.mark_in(told));
    }
    Ok(resume)
}

/// The same for a caller who may never get to read it.
pub fn brief_on(ws: &Workspace, whose: &Whose) -> Result<Resume> {
    let moment = ws.moment()?;
    let peer = if *whose == Whose::default() {
        journals::myself(ws)
    } else {
        journals::peer_named(ws, whose)?
    };
    let past = ws.or_warn(journals::history_of(ws, &peer));
    let session = peer.session.clone().unwrap_or_default();
    let mine = peer.id == ws.identity.id;
    let open = |categories: &[Category]| -> Vec<_> {
        journal::open(&past.entries)
            .filter(|entry| categories.contains(&entry.category))
            .cloned()
            .collect()
    };
    let claim = |claim: &crate::model::session::Claim| OwnClaim {
        pattern: claim.pattern.text.clone(),
        reason: claim.reason.clone(),
        lapsed: !session.holds(claim, moment),
    };
    let mut recent = open(&[Category::Handoff, Category::Note]);
    recent.extend(journal::decisions(&past.entries).cloned());
    let closed =
        journal::closed_plan(&past.entries).filter(|_| session.progress.intent().is_some());
    let (closed_plan, done_since) = closed.unzip();
    recent.sort_by_key(|entry| std::cmp::Reverse(entry.category));
    let is_open = !mine && undone(Some(&session.progress), &past.entries, || true).is_some();
    // After its own `done`, the story is of finished work.
    let story = ws.presence.story(&peer.id, ws.now()).filter(|_| {
        stories::is_recording(ws) && !(mine && *session.progress.state() == State::Done)
    });
    let mut resume = Resume {
        name: peer.name.clone(),
        mine,
        stale: journals::stale_banner(ws, &peer, moment),
        intent: session.progress.intent().cloned(),
        story: story.and_then(|story| StoryView::of(ws, &story)),
        claims: session.claims.iter().rev().map(claim).collect(),
        plan: open(&[Category::Plan]).into_iter().next(),
        closed_plan: closed_plan.cloned(),
        done_since: done_since.into_iter().flatten().cloned().collect(),
        blockers: open(&[Category::Blocker]),
        questions: open(&[Category::Question]),
        pings: journals::pings_in(ws, &past.entries)
            .into_iter()
            .filter(|ping| !ping.answered)
            .map(|ping| ping.entry)
            .collect(),
        recent,
        archive: past.archive.as_ref().map(|archive| archive.basename.clone()),
        pad: ws.or_warn(attached_pad_of(ws, &session)),
        audit: audits::run_of(ws, Some(&session)),
        take_over: if is_open { takeover_steps(ws, &session) } else { Vec::new() },
        takeover: is_open.then(|| ws.typed(crate::sessions::takeover(&peer.name, ""))),
        ..Resume::default()
    };
    (resume.facts, resume.omitted) = relevant_facts(ws, &session);
    if mine {
        let unfinished = work::unfinished(&Surroundings::new(ws), moment, MOST_UNFINISHED);
        resume.omitted += unfinished.omitted;
        resume.collisions = collisions::last_collisions(ws);
        (resume.unfinished, resume.unfinished_elsewhere) =
            unfinished.items.into_iter().partition(|left| left.same_worktree);
    }
    if mine
        && past.entries.iter().all(Entry::is_ping)
        && resume.claims.is_empty()
        && resume.pad.is_none()
        && resume.audit.is_none()
    {
        resume.unfinished = leftovers_here(ws, moment);
        resume.unfinished_audits = audits::unfinished_runs(ws);
        hint_at_neighbour(ws, moment);
    }
    if is_open {
        ws.presence.tell(&ws.identity.id, |told| told.shown_work_of = Some(peer.id));
    }
    resume.ping_keys = resume.pings.iter().map(journals::key).collect();
    Ok(fit::fit(&resume))
}

/// Pinned facts and those about the session's claims, and how many more there are.
fn relevant_facts(ws: &Workspace, session: &Session) -> (Vec<BriefFact>, usize) {
    let is_claimed = &ws.touching(session.claims.iter().map(|claim| &claim.pattern));
    // Those about the claims come first, so that many pins cannot crowd them out.
    let (mut facts, _) =
        ws.or_warn(ws.store.facts_about(is_claimed, Pinned::LikeOthers, MOST_FACTS - 3));
    let (rest, total) =
        ws.store.facts_about(is_claimed, Pinned::Always, MOST_FACTS).unwrap_or_default();
    for fact in rest {
        if facts.len() < MOST_FACTS && facts.iter().all(|known| known.uid != fact.uid) {
            facts.push(fact);
        }
    }
    let omitted = total.saturating_sub(facts.len());
    let brief = |fact: FactView| BriefFact {
        id: fact.id,
        key: fact.key,
        label: fact.label,
        body: fact.body,
        path: fact.path,
        freshness: fact.freshness,
        only_on: fact.only_on,
        citations: fact.citations,
    };
    (facts::fact_views(ws, facts).into_iter().map(brief).collect(), omitted)
}

/// Where its process cannot be seen, a session that crashed a minute ago still counts as live.
fn hint_at_neighbour(ws: &Workspace, moment: Moment) {
    let is_neighbour = |other: &Session| {
        other.worktree.is(&ws.worktree) && other.id != ws.identity.id && other.is_running.is_none()
    };
    if let Some(Session { name, .. }) =
        ws.presence.live_sessions(moment).into_iter().find(is_neighbour)
    {
        let word = shell_word(&name);
        let resume = command(format!("resume --name {word}"), format!("resume(name: {word})"));
        ws.hint(advice![name, " was here just now; if that session has died, see ", resume]);
    }
}

/// For a newcomer, what was left in this worktree comes with the steps to take it up.
fn leftovers_here(ws: &Workspace, moment: Moment) -> Vec<Leftover> {
    let with_steps = |(peer, leftover): (Peer, Leftover)| {
        let mut take_over = vec![format!("padlog resume --name {}", shell_word(&peer.name))];
        take_over.extend(peer.session.iter().flat_map(|session| takeover_steps(ws, session)));
        Leftover { take_over, ..leftover }
    };
    ws.or_warn(work::unfinished_here(ws, moment)).into_iter().map(with_steps).collect()
}

/// The commands that give the caller the task, pad and claims of `session`. None is ever
/// shortened, so one with a long text has a placeholder instead.
fn takeover_steps(ws: &Workspace, session: &Session) -> Vec<String> {
    let intent = session
        .progress
        .intent()
        .map(String::as_str)
        .filter(|intent| intent.len() <= 200 && !intent.contains('\n'));
    let task = format!("padlog task {}", intent.map_or("INTENT".into(), shell_word));
    let pad = session
        .attached_pad(&session.worktree)
        .map(|pad| format!("padlog pad use {}", pad_label(ws, pad)));
    let patterns: Vec<_> = session
        .claims
        .iter()
        .map(|claim| shell_word(&ws.checkout.as_typed_here(&claim.pattern.text)))
        .collect();
    let claim = match patterns.join(" ") {
        none if none.is_empty() => None,
        many if many.len() > 200 => Some("padlog claim GLOB".to_owned()),
        patterns => Some(format!("padlog claim {patterns}")),
    };
    let audit = session.run.as_ref().map(|run| format!("padlog audit use {}", shell_word(run)));
    [task].into_iter().chain(pad).chain(claim).chain(audit).collect()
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

/// Takes over, and briefs the caller on the work.
pub fn take_over(ws: &Workspace, request: &TakeoverRequest) -> Result<TakenOver> {
    let (peer, changes) = work::take_over_from(ws, request)?;
    let whose = Whose { owner: request.dry_run.then_some(peer.id), name: None };
    Ok(TakenOver { from: peer.name, dry_run: request.dry_run, changes, brief: resume(ws, &whose)? })
}
