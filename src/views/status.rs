//! Who is working, where, and on what.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::board::{Glance, glance};
use crate::audits::{self, RunSummary};
use crate::bounds::{Bounds, Listing, left_out};
use crate::collisions::{self, Collision};
use crate::error::{Result, advice, command};
use crate::facts::{self, FactView};
use crate::journals::{self, Ping};
use crate::model::pad::State;
use crate::model::session::Session;
use crate::model::text::{counted, shorten};
use crate::pads::{self, Summary};
use crate::sessions::{self, ActivityView, ClaimView, SessionView};
use crate::store::facts::Pinned;
use crate::transfer::{self, SyncState};
use crate::work::{self, Leftover, Surroundings};
use crate::workspace::Workspace;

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
    /// The local branches that are waiting, stalled or unmerged.
    pub branches: Vec<Glance>,
    /// The conflicts that were found when someone last looked from this worktree.
    pub collisions: Vec<Collision>,
    /// Null unless `padlog.remote` is set.
    pub sync: Option<SyncState>,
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
        let Listing { items, omitted } = Listing::first(items, self.bounds.most(most));
        self.note(omitted, noun);
        items
    }

    fn note(&mut self, left_out: usize, noun: &str) {
        self.left_out.extend((left_out > 0).then(|| counted(left_out, noun)));
    }
}

/// A damaged document costs only its own part of the answer.
pub fn status(ws: &Workspace, request: &StatusRequest) -> Result<Status> {
    let moment = ws.moment()?;
    let bounds = Bounds::lifted_if(request.full);
    let mut trim = Trimmer { bounds, left_out: Vec::new() };
    let holders = ws.presence.claim_holders(moment);
    let live = &holders[..holders.partition_point(|session| session.is_live(moment))];
    let is_own = |session: &&Session| session.id == ws.identity.id;

    let mut claims: Vec<_> = holders
        .iter()
        .flat_map(|holder| holder.held_claims(moment).map(move |claim| (holder, claim)))
        .collect();
    claims.sort_by_key(|(holder, claim)| {
        (is_own(holder), !claim.worktree.is(&ws.worktree), std::cmp::Reverse(claim.created_at))
    });
    let past = ws.or_warn(journals::history_of(ws, &journals::myself(ws)));
    let mut pings = journals::pings_in(ws, &past.entries);
    pings.sort_by_key(|ping| (ping.answered, ping.delivered));
    let recent = ws.presence.activity().take_while(|event| moment.since(event.time) < RECENT);
    let activity = recent.filter(|event| request.own_activity || event.session != ws.identity.id);
    let (facts, pinned) =
        ws.or_warn(ws.store.facts_about(|_| false, Pinned::Always, bounds.most(5)));
    trim.note(pinned - facts.len(), "pinned fact");

    let around = Surroundings::new(ws);
    let branches = ws.first(
        ws.or_warn(glance(&around, moment)),
        bounds.most(5),
        "branch",
        advice!["see ", command("board", "board")],
    );
    let unfinished = work::unfinished(&around, moment, bounds.most(5));
    trim.note(unfinished.omitted, "unfinished task");

    let mut status = Status {
        name: ws.identity.name.clone(),
        session: live.iter().find(is_own).map(|session| sessions::session_view(ws, session)),
        sessions: trim.keep(
            live.iter()
                .filter(|session| !is_own(session))
                .map(|session| sessions::session_view(ws, session)),
            20,
            "session",
        ),
        claims: trim.keep(
            claims
                .into_iter()
                .map(|(holder, claim)| sessions::claim_view(ws, holder, claim, moment, bounds)),
            30,
            "claim",
        ),
        pings: trim.keep(pings, 5, "older ping"),
        activity: sessions::activity_views(
            ws,
            activity.take(if request.full { MOST_EVENTS } else { 8 }),
        ),
        scratchpads: trim.keep(pads_in_use(ws, live), 10, "pad"),
        facts: facts::fact_views(ws, facts),
        audit: audits::run_of(ws, ws.session.as_ref()),
        unfinished: unfinished.items,
        branches: branches.items,
        collisions: trim.keep(collisions::last_collisions(ws), 5, "collision"),
        sync: transfer::sync_state(ws),
    };
    if let Some(way_in) = ws.store.way_in() {
        ws.hint(way_in);
    }
    // Whoever only watches has read them for nobody.
    if !request.own_activity {
        journals::mark_delivered(ws, status.pings.iter().map(|ping| &ping.entry));
    }
    if !request.full {
        status.texts().for_each(|text| *text = shorten(text, LONGEST_TEXT));
    }
    if !trim.left_out.is_empty() {
        let all = command("status --full", "status(full: true)");
        ws.hint(left_out(trim.left_out.join(", "), advice![all, " shows all"]));
    }
    Ok(status)
}

/// Active pads: first those that are conflicted, then those that someone is attached to.
fn pads_in_use(ws: &Workspace, live: &[Session]) -> Vec<PadInUse> {
    let active =
        ws.or_warn(pads::all_pads(ws)).into_iter().filter(|pad| pad.header.state == State::Active);
    let in_use = |pad: Summary| {
        let attached = live.iter().filter(|session| session.is_attached_to(&pad.uid));
        PadInUse { attached: attached.map(|session| session.name.clone()).collect(), pad }
    };
    let mut pads: Vec<_> = active.map(Summary::from).map(in_use).collect();
    pads.sort_by_key(|pad| (!pad.pad.conflicted, pad.attached.is_empty()));
    pads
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
