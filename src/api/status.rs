//! Who is working, where, and on what.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Api;
use super::activity::ActivityView;
use super::audit::RunSummary;
use super::bounds::Bounds;
use super::claims::ClaimView;
use super::collisions::Collision;
use super::facts::FactView;
use super::handover::Leftover;
use super::journal::Ping;
use super::pad::Summary;
use super::session::SessionView;
use crate::error::{Result, advice, command};
use crate::model::pad::State;
use crate::model::session::Session;
use crate::model::text::{counted, shorten};
use crate::store::facts::Pinned;

const RECENT: std::time::Duration = std::time::Duration::from_secs(20 * 60);
const LONGEST_TEXT: usize = 300;
const MOST_EVENTS: usize = 100;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StatusRequest {
    /// Lifts the bounds.
    pub full: bool,
    /// Includes the caller's own activity, for someone who watches.
    pub own_activity: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Status {
    /// The caller's name.
    pub name: String,
    /// The caller's session, if it is live.
    pub session: Option<SessionView>,
    /// The other live sessions.
    pub sessions: Vec<SessionView>,
    pub claims: Vec<ClaimView>,
    pub pings: Vec<Ping>,
    pub activity: Vec<ActivityView>,
    pub scratchpads: Vec<PadInUse>,
    pub facts: Vec<FactView>,
    /// The run that the caller is bound to.
    pub audit: Option<RunSummary>,
    pub unfinished: Vec<Leftover>,
    /// The conflicts that were found when someone last looked from this worktree.
    pub collisions: Vec<Collision>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PadInUse {
    #[serde(flatten)]
    pub pad: Summary,
    /// The names of the live sessions that are attached.
    pub attached: Vec<String>,
}

/// Keeps the start of each list, and counts the rest.
struct Trimmer {
    bounds: Bounds,
    left_out: Vec<String>,
}

impl Trimmer {
    fn keep<T>(&mut self, items: impl IntoIterator<Item = T>, most: usize, noun: &str) -> Vec<T> {
        let mut items = items.into_iter();
        let kept = items.by_ref().take(self.bounds.most(most)).collect();
        self.note(items.count(), noun);
        kept
    }

    fn note(&mut self, left_out: usize, noun: &str) {
        self.left_out.extend((left_out > 0).then(|| counted(left_out, noun)));
    }
}

impl Api {
    /// A damaged document costs only its own part of the answer.
    pub fn status(&self, request: &StatusRequest) -> Result<Status> {
        let moment = self.moment()?;
        let bounds = Bounds::lifted_if(request.full);
        let mut trim = Trimmer { bounds, left_out: Vec::new() };
        let holders = self.presence.claim_holders(moment);
        let live = &holders[..holders.partition_point(|session| session.is_live(moment))];
        let is_own = |session: &&Session| session.id == self.identity.id;

        let mut claims: Vec<_> = holders
            .iter()
            .flat_map(|holder| holder.held_claims(moment).map(move |claim| (holder, claim)))
            .collect();
        claims.sort_by_key(|(holder, claim)| {
            (
                is_own(holder),
                !claim.worktree.is(&self.worktree),
                std::cmp::Reverse(claim.created_at),
            )
        });
        let past = self.or_warn(self.past(&self.myself()));
        let mut pings = self.pings_in(&past.entries);
        pings.sort_by_key(|ping| (ping.answered, ping.delivered));
        let recent = self.presence.activity().take_while(|event| moment.since(event.time) < RECENT);
        let activity =
            recent.filter(|event| request.own_activity || event.session != self.identity.id);
        let (facts, pinned) =
            self.or_warn(self.store.facts_about(|_| false, Pinned::Always, bounds.most(5)));
        trim.note(pinned - facts.len(), "pinned fact");

        let mut status = Status {
            name: self.identity.name.clone(),
            session: live.iter().find(is_own).map(|session| self.session_view(session)),
            sessions: trim.keep(
                live.iter()
                    .filter(|session| !is_own(session))
                    .map(|session| self.session_view(session)),
                20,
                "session",
            ),
            claims: trim.keep(
                claims
                    .into_iter()
                    .map(|(holder, claim)| self.claim_view(holder, claim, moment, bounds)),
                30,
                "claim",
            ),
            pings: trim.keep(pings, 5, "older ping"),
            activity: self.activity_views(activity.take(if request.full {
                MOST_EVENTS
            } else {
                8
            })),
            scratchpads: trim.keep(self.pads_in_use(live), 10, "pad"),
            facts: self.fact_views(facts),
            audit: self.run_of(self.session.as_ref()),
            unfinished: trim.keep(self.unfinished_work(moment), 5, "unfinished task"),
            collisions: trim.keep(self.last_collisions(), 5, "collision"),
        };
        // Whoever only watches has read them for nobody.
        if !request.own_activity {
            self.mark_delivered(status.pings.iter().map(|ping| &ping.entry));
        }
        if !request.full {
            status.texts().for_each(|text| *text = shorten(text, LONGEST_TEXT));
        }
        if !trim.left_out.is_empty() {
            let all = command("status --full", "status(full: true)");
            self.hint(advice![trim.left_out.join(", "), " left out; ", all, " shows all"]);
        }
        Ok(status)
    }

    /// Active pads: first those that are conflicted, then those that someone is attached to.
    fn pads_in_use(&self, live: &[Session]) -> Vec<PadInUse> {
        let active = self
            .or_warn(self.all_pads())
            .into_iter()
            .filter(|pad| pad.header.state == State::Active);
        let in_use = |pad: Summary| {
            let attached = live.iter().filter(|session| session.is_attached_to(&pad.uid));
            PadInUse { attached: attached.map(|session| session.name.clone()).collect(), pad }
        };
        let mut pads: Vec<_> = active.map(Summary::from).map(in_use).collect();
        pads.sort_by_key(|pad| (!pad.pad.conflicted, pad.attached.is_empty()));
        pads
    }
}

impl Status {
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let intents = self
            .session
            .iter_mut()
            .chain(&mut self.sessions)
            .filter_map(|session| session.intent.as_mut());

        let pings = self.pings.iter_mut().map(|ping| &mut ping.entry.text);
        let left = self.unfinished.iter_mut().flat_map(|left| {
            left.intent.iter_mut().chain(left.entry.as_mut().map(|entry| &mut entry.text))
        });
        intents.chain(pings).chain(left).chain(self.facts.iter_mut().map(|fact| &mut fact.body))
    }
}
