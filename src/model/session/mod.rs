//! A session's presence: its task, claims and attachments, and how long they last.

mod progress;
mod undone;

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::identity::Identity;
use crate::model::journal::Entry;
use crate::model::pattern::Pattern;
use crate::model::worktree::WorktreeRef;

pub use self::progress::{Ending, Progress, State};
pub use self::undone::{Undone, undone};

pub const SESSION_TTL: Duration = Duration::from_secs(15 * 60);
pub const CLAIM_TTL: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub id: String,
    pub name: String,
    #[serde(flatten)]
    pub progress: Progress,
    /// Where it last wrote.
    #[serde(flatten)]
    pub worktree: WorktreeRef,
    /// The login name, for a session that only this and its worktree identify.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anonymous_user: Option<String>,
    pub branch: Option<String>,
    /// When it came to that worktree, by the clock that files' times come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrived_at: Option<Timestamp>,
    /// Its HEAD when it last wrote, which outlives its branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The base's tip when it announced its task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_at_start: Option<String>,
    /// A coding agent's hooks have reported it.
    pub has_client: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<ClientProcess>,
    /// Whether that process is there and serves it, where this can be seen.
    #[serde(skip)]
    pub is_running: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<Asked>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken_files: Option<TakenFiles>,
    /// For a sub-agent, the id of the session that started it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub claims: Vec<Claim>,
    /// At most one for each worktree.
    pub attachments: Vec<Attachment>,
    /// The pad that `done` left, until the next task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_pad: Option<PadLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanLink>,
    /// The key of the audit run that it is bound to.
    pub run: Option<String>,
    pub earlier_runs: Vec<String>,
    /// Kept outside the record, so that a reader can renew it without the lock.
    #[serde(skip)]
    pub last_seen: Timestamp,
    /// The same by the clock that files' times come from.
    #[serde(skip)]
    pub touched_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientProcess {
    /// Its id and start time.
    pub key: String,
    /// The boot and the namespace in which that id means it.
    pub realm: String,
}

/// Its uncommitted files that a successor has brought to another worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakenFiles {
    pub paths: Vec<String>,
    /// By the clock that files' times come from.
    pub at: Timestamp,
}

/// The last thing for which a session needed a person: a question, a blocker, or its ping to one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub entry: Entry,
    /// The tip of its journal then. A ping that came later is the answer.
    pub journal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub pattern: Pattern,
    pub reason: Option<String>,
    #[serde(flatten)]
    pub worktree: WorktreeRef,
    /// The attachment that it was made under.
    pub pad: Option<PadLink>,
    pub created_at: Timestamp,
    /// How long the holder may be idle.
    pub ttl: Duration,
    /// The holder chose that time, so it counts even when the session is no longer live.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_firm: bool,
    /// The holder was once idle for too long. Coming back does not undo that, because someone
    /// may have been told in between that the path was free.
    pub lapsed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    #[serde(flatten)]
    pub worktree: WorktreeRef,
    pub pad: PadLink,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PadLink {
    pub id: u64,
    pub uid: String,
}

/// The plan that a session last took an item from. The plan itself says who has what.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanLink {
    pub pad: PadLink,
    /// The item's name, until the session has finished it or given it up.
    pub item: Option<String>,
    /// By the clock that files' times come from.
    pub taken_at: Timestamp,
}

/// The moment at which presence is judged.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub now: Timestamp,
    pub session_ttl: Duration,
}

impl Moment {
    /// A time in the future counts by its distance too, so a clock set back frees claims
    /// rather than holding them for hours.
    pub fn since(self, time: Timestamp) -> Duration {
        self.now.duration_since(time).unsigned_abs()
    }

    pub fn is_recent(self, time: Timestamp) -> bool {
        self.since(time) < self.session_ttl
    }
}

impl Session {
    /// The web UI writes as a session, and is no agent at work.
    pub fn is_onlooker(&self) -> bool {
        self.name == crate::model::identity::DASHBOARD && self.claims.is_empty()
    }
    /// No client runs it, and it has taken on no work.
    pub fn is_a_person(&self) -> bool {
        !self.has_client && *self.progress.state() == State::Idle
    }

    pub fn identity(&self) -> Identity {
        Identity { id: self.id.clone(), name: self.name.clone() }
    }

    pub fn is_live(&self, moment: Moment) -> bool {
        !self.progress.has_ended()
            && self.is_running.unwrap_or_else(|| moment.is_recent(self.last_seen))
    }

    /// It is live, and has not offered its work to others.
    pub fn is_at_work(&self, moment: Moment) -> bool {
        self.is_live(moment) && !self.progress.is_offered()
    }

    /// The pad that it works from where it last wrote, or else worked from last.
    pub fn pad(&self) -> Option<&PadLink> {
        self.attached_pad(&self.worktree).or(self.last_pad.as_ref())
    }

    pub fn holds(&self, claim: &Claim, moment: Moment) -> bool {
        let is_present = if claim.is_firm {
            !self.progress.has_ended() && self.is_running != Some(false)
        } else {
            self.is_live(moment)
        };
        !claim.lapsed && is_present && moment.since(self.last_seen) < claim.ttl
    }

    pub fn held_claims(&self, moment: Moment) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| self.holds(claim, moment))
    }

    /// Notes a sign of life, which renews the claims that have not lapsed by now.
    pub fn beat(&mut self, moment: Moment) {
        let held: Vec<_> = self.claims.iter().map(|claim| self.holds(claim, moment)).collect();
        for (claim, held) in self.claims.iter_mut().zip(held) {
            claim.lapsed = !held;
        }
        self.last_seen = moment.now;
    }

    pub fn attached_pad(&self, worktree: &WorktreeRef) -> Option<&PadLink> {
        self.attachments
            .iter()
            .find(|attachment| attachment.worktree.is(worktree))
            .map(|attachment| &attachment.pad)
    }

    pub fn is_attached_to(&self, uid: &str) -> bool {
        self.attachments.iter().any(|attachment| attachment.pad.uid == uid)
    }
}

impl PadLink {
    pub fn key(&self) -> String {
        crate::model::ids::key(self.id, &self.uid)
    }

    pub fn item_id(&self) -> crate::model::ids::ItemId {
        crate::model::ids::ItemId { number: self.id, uid_prefix: self.uid.clone() }
    }
}
