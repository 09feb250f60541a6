//! What a brief holds.

use crate::stories::StoryView;
use serde::Serialize;

use super::attached_pad::AttachedPad;
use crate::audits::RunSummary;
use crate::collisions::Collision;
use crate::evidence::Checked;
use crate::model::evidence::Freshness;
use crate::model::journal::Entry;
use crate::model::told::Told;
use crate::work::Leftover;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Resume {
    /// Whose work this is.
    pub name: String,
    pub mine: bool,
    /// The banner for a peer who may be gone.
    pub stale: Option<String>,
    pub intent: Option<String>,
    /// What the hooks saw.
    pub story: Option<StoryView>,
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
    /// The conflicts that were found when someone last looked from this worktree.
    pub collisions: Vec<Collision>,
    /// What the ledger knows `pings` by, as those may be cut short.
    #[serde(skip)]
    pub ping_keys: Vec<String>,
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
    /// The branch that has the cited code, if this one never had it. The fact is then not out of date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_on: Option<String>,
    pub citations: Vec<Checked>,
}

impl Resume {
    /// Notes that its owner has read it.
    pub fn mark_in(&self, told: &mut Told) {
        self.ping_keys.iter().take(self.pings.len()).for_each(|key| told.ever.add(key));
        if let Some(pad) = &self.pad {
            told.pad = Some(pad.commit.clone());
        }
    }

    pub fn has_work(&self) -> bool {
        let entries = [&self.blockers, &self.questions, &self.recent];
        self.intent.is_some()
            || self.story.is_some()
            || self.plan.is_some()
            || self.pad.is_some()
            || self.audit.is_some()
            || !self.claims.is_empty()
            || entries.iter().any(|list| !list.is_empty())
    }
}
