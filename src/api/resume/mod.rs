//! The brief that puts an agent back to work.

mod fit;
mod pad;

pub use fit::MOST_CHARACTERS;
pub use pad::AttachedPad;
use serde::Serialize;

use super::Api;
use super::audit::RunSummary;
use super::evidence::Checked;
use super::handover::Leftover;
use super::journal::Whose;
use crate::error::{Result, advice, command};
use crate::model::evidence::Freshness;
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Moment, Session};
use crate::model::text::shell_word;

use crate::store::facts::Pinned;

const MOST_FACTS: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Resume {
    /// Whose work this is.
    pub name: String,
    pub mine: bool,
    /// The banner for a peer who may be gone.
    pub stale: Option<String>,
    pub intent: Option<String>,
    pub claims: Vec<OwnClaim>,
    pub plan: Option<Entry>,
    /// While the task is open: a plan that a `done` entry has closed, and those entries, newest first.
    pub closed_plan: Option<Entry>,
    pub done_since: Vec<Entry>,
    pub blockers: Vec<Entry>,
    pub questions: Vec<Entry>,
    pub pings: Vec<Entry>,
    /// Decisions, and the handoffs and notes since the last `done`.
    pub recent: Vec<Entry>,
    /// The archive that entries came from.
    pub archive: Option<String>,
    pub pad: Option<AttachedPad>,
    pub facts: Vec<BriefFact>,
    /// The run that the session is bound to.
    pub audit: Option<RunSummary>,
    /// For a session with no past: unfinished runs that it could join.
    pub unfinished_audits: Vec<RunSummary>,
    /// What others left unfinished in this worktree, and in the other ones.
    pub unfinished: Vec<Leftover>,
    pub unfinished_elsewhere: Vec<Leftover>,
    /// For a peer's work: the commands that make it the caller's.
    pub take_over: Vec<String>,
    /// The same in one step.
    pub takeover: Option<String>,
    /// How many items were left out or shortened to fit.
    pub omitted: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct OwnClaim {
    pub pattern: String,
    pub reason: Option<String>,
    pub lapsed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct BriefFact {
    pub id: u64,
    pub key: String,
    pub label: String,
    pub body: String,
    pub path: Option<String>,
    pub freshness: Freshness,
    pub citations: Vec<Checked>,
}

impl Resume {
    pub fn has_work(&self) -> bool {
        let entries = [&self.blockers, &self.questions, &self.recent];
        self.intent.is_some()
            || self.plan.is_some()
            || self.pad.is_some()
            || self.audit.is_some()
            || !self.claims.is_empty()
            || entries.iter().any(|list| !list.is_empty())
    }
}

impl Api {
    /// It changes no document, and as text or JSON it has at most [`MOST_CHARACTERS`].
    pub fn resume(&self, whose: &Whose) -> Result<Resume> {
        let moment = self.moment()?;
        let peer = if *whose == Whose::default() { self.myself() } else { self.peer(whose)? };
        let past = self.or_warn(self.past(&peer));
        let session = peer.session.clone().unwrap_or_default();
        let mine = peer.id == self.identity.id;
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
        let closed = journal::closed_plan(&past.entries).filter(|_| session.intent.is_some());
        let (closed_plan, done_since) = closed.unzip();
        recent.sort_by_key(|entry| std::cmp::Reverse(entry.category));
        let mut resume = Resume {
            name: peer.name.clone(),
            mine,
            stale: self.stale_banner(&peer, moment),
            intent: session.intent.clone(),
            claims: session.claims.iter().rev().map(claim).collect(),
            plan: open(&[Category::Plan]).into_iter().next(),
            closed_plan: closed_plan.cloned(),
            done_since: done_since.into_iter().flatten().cloned().collect(),
            blockers: open(&[Category::Blocker]),
            questions: open(&[Category::Question]),
            pings: self
                .pings_in(&past.entries)
                .into_iter()
                .filter(|ping| !ping.answered)
                .map(|ping| ping.entry)
                .collect(),
            recent,
            archive: past.archive.as_ref().map(|archive| archive.basename.clone()),
            pad: self.or_warn(self.attached_pad(&session)),
            audit: self.run_of(Some(&session)),
            take_over: if mine { Vec::new() } else { self.take_over(&session) },
            takeover: (!mine).then(|| self.typed(super::handover::takeover(&peer.name, ""))),
            ..Resume::default()
        };
        (resume.facts, resume.omitted) = self.relevant_facts(&session);
        if mine {
            (resume.unfinished, resume.unfinished_elsewhere) =
                self.unfinished_work(moment).into_iter().partition(|left| left.same_worktree);
        }
        if mine
            && past.entries.iter().all(Entry::is_ping)
            && resume.claims.is_empty()
            && resume.pad.is_none()
            && resume.audit.is_none()
        {
            self.add_leftovers_here(&mut resume.unfinished, moment);
            resume.unfinished_audits = self.unfinished_runs();
            self.hint_at_neighbour(moment);
        }
        let fitted = fit::fit(&resume);
        if mine {
            self.mark_delivered(resume.pings.iter().take(fitted.pings.len()));
            self.mark_pad_told(fitted.pad.as_ref().map(|pad| &*pad.commit));
        }
        Ok(fitted)
    }

    /// Pinned facts and those about the session's claims, and how many more there are.
    fn relevant_facts(&self, session: &Session) -> (Vec<BriefFact>, usize) {
        let is_claimed = &self.touching(session.claims.iter().map(|claim| &claim.pattern));
        // Those about the claims come first, so that many pins cannot crowd them out.
        let (mut facts, _) =
            self.or_warn(self.store.facts_about(is_claimed, Pinned::LikeOthers, MOST_FACTS - 3));
        let (rest, total) =
            self.store.facts_about(is_claimed, Pinned::Always, MOST_FACTS).unwrap_or_default();
        for fact in rest {
            if facts.len() < MOST_FACTS && facts.iter().all(|known| known.uid != fact.uid) {
                facts.push(fact);
            }
        }
        let omitted = total.saturating_sub(facts.len());
        let brief = |fact: super::facts::FactView| BriefFact {
            id: fact.id,
            key: fact.key,
            label: fact.label,
            body: fact.body,
            path: fact.path,
            freshness: fact.freshness,
            citations: fact.citations,
        };
        (self.fact_views(facts).into_iter().map(brief).collect(), omitted)
    }

    /// A session that crashed a minute ago still counts as live.
    fn hint_at_neighbour(&self, moment: Moment) {
        let is_neighbour =
            |other: &Session| other.worktree.is(&self.worktree) && other.id != self.identity.id;
        if let Some(Session { name, .. }) =
            self.presence.live_sessions(moment).into_iter().find(is_neighbour)
        {
            let word = shell_word(&name);
            let resume = command(format!("resume --name {word}"), format!("resume(name: {word})"));
            self.hint(advice![name, " was here just now; if that session has died, see ", resume]);
        }
    }

    /// A newcomer also hears of journals here whose session said `done`, or is no longer known.
    fn add_leftovers_here(&self, leftovers: &mut Vec<Leftover>, moment: Moment) {
        for (place, (peer, past)) in
            self.or_warn(self.unfinished_here(moment)).into_iter().enumerate()
        {
            let known = leftovers.iter().position(|known| known.name == peer.name);
            let mut leftover =
                known.map_or_else(|| self.leftover(&peer, &past), |known| leftovers.remove(known));
            leftover.take_over = vec![format!("padlog resume --name {}", shell_word(&peer.name))];
            leftover
                .take_over
                .extend(peer.session.iter().flat_map(|session| self.take_over(session)));
            leftovers.insert(place.min(leftovers.len()), leftover);
        }
    }

    /// The commands that give the caller the task, pad and claims of `session`. None is ever
    /// shortened, so one with a long text has a placeholder instead.
    fn take_over(&self, session: &Session) -> Vec<String> {
        let intent = session
            .intent
            .as_deref()
            .filter(|intent| intent.len() <= 200 && !intent.contains('\n'));
        let task = format!("padlog task {}", intent.map_or("INTENT".into(), shell_word));
        let pad = session
            .attached_pad(&session.worktree)
            .map(|pad| format!("padlog pad use {}", self.pad_label(pad)));
        let patterns: Vec<_> = session
            .claims
            .iter()
            .map(|claim| shell_word(&self.checkout.as_typed_here(&claim.pattern.text)))
            .collect();
        let claim = match patterns.join(" ") {
            none if none.is_empty() => None,
            many if many.len() > 200 => Some("padlog claim GLOB".to_owned()),
            patterns => Some(format!("padlog claim {patterns}")),
        };
        let audit = session.run.as_ref().map(|run| format!("padlog audit use {}", shell_word(run)));
        [task].into_iter().chain(pad).chain(claim).chain(audit).collect()
    }
}
