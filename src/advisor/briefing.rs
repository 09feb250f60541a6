//! What an agent is told when it starts, or has lost its context.

use super::files::fact_key;
use super::{DAY, enclosing};
use crate::bounds::{Bounds, Listing};
use crate::error::Result;
use crate::journals::Whose;
use crate::model::pad::State;
use crate::model::session::{Moment, Session};
use crate::model::text::{abbreviate, shorten};
use crate::model::told::{Marks, Told};
use crate::sessions::{self, ClaimView};
use crate::stories;
use crate::views::{self, Resume};
use crate::work::{self, RecoveryCue};
use crate::workspace::Workspace;
use std::collections::HashSet;

const CLAIMS_SHOWN: usize = 12;
const PADS_SHOWN: usize = 3;

#[derive(Debug)]
pub struct Briefing {
    /// The caller's own work, or that of the session which it replaces.
    pub resume: Resume,
    pub parent: Option<Parent>,
    pub cue: RecoveryCue,
    /// The pads that others work from, each as its id and title.
    pub pads: Vec<String>,
    pub claims: Vec<ClaimView>,
    pub claims_omitted: usize,
    /// How to get the team's data, in a clone that has none.
    pub way_in: Option<String>,
}

/// What a sub-agent needs to know of the session that started it.
#[derive(Debug)]
pub struct Parent {
    pub name: String,
    pub intent: Option<String>,
    pub pad: Option<u64>,
}

impl Briefing {
    /// Notes that a context which held nothing of ours has got it.
    pub fn mark_in(&self, told: &mut Told) {
        told.context = Marks::default();
        told.brief_owed = None;
        self.resume
            .facts
            .iter()
            .for_each(|fact| told.context.add(&fact_key(&fact.key, fact.freshness)));
        self.resume.collisions.iter().for_each(|conflict| told.context.add(&conflict.key()));
        if self.resume.mine {
            self.resume.mark_in(told);
        }
    }
}

/// `predecessor` is the id of the session that the caller replaces, as after `/clear`.
pub fn briefing_for(ws: &Workspace, predecessor: Option<String>) -> Result<Briefing> {
    let inherited = predecessor
        .and_then(|id| views::brief_on(ws, &Whose { owner: Some(id), name: None }).ok())
        .filter(|resume| resume.takeover.is_some());
    let mut resume = inherited
        .filter(Resume::has_work)
        .map_or_else(|| views::brief_on(ws, &Whose::default()), Ok)?;
    // An agent that has gone into a nested repository has its plan in the outer one.
    if !resume.has_work()
        && let Some(outer) = enclosing(ws)
            .and_then(|outer| views::brief_on(&outer, &Whose::default()).ok())
            .filter(Resume::has_work)
    {
        resume = outer;
    }
    let parent = ws.session.as_ref().and_then(|own| ws.presence.session(own.parent.as_ref()?));
    if parent.is_some() {
        (resume.unfinished, resume.unfinished_elsewhere, resume.unfinished_audits) =
            Default::default();
    }
    let has_news = resume.has_work()
        || !resume.unfinished.is_empty()
        || !resume.unfinished_elsewhere.is_empty();
    let cue = if has_news || parent.is_some() {
        RecoveryCue { cue: None }
    } else {
        work::recovery_cue(ws, DAY)?
    };
    let moment = ws.moment()?;
    let mut claims = Vec::new();
    let is_family = |id: &String| {
        *id == ws.identity.id || parent.as_ref().is_some_and(|parent| parent.id == *id)
    };
    for holder in ws.presence.claim_holders(moment).iter().filter(|holder| !is_family(&holder.id)) {
        claims.extend(
            holder
                .held_claims(moment)
                .map(|claim| sessions::claim_view(ws, holder, claim, moment, Bounds::Kept)),
        );
    }
    claims.sort_by_key(|claim| !claim.same_worktree);
    let Listing { items: mut claims, omitted: claims_omitted } =
        Listing::first(claims, CLAIMS_SHOWN);
    claims
        .iter_mut()
        .filter_map(|claim| claim.reason.as_mut())
        .for_each(|reason| *reason = shorten(reason, 80));
    let parent = parent.map(|parent| Parent {
        intent: parent
            .progress
            .intent()
            .map(|intent| abbreviate(intent, 200))
            .or_else(|| stories::asked_of(ws, &parent)),
        pad: parent.attached_pad(&parent.worktree).map(|pad| pad.id),
        name: parent.name,
    });
    // Its context has the summary, and the one that is stored may be of the compaction before.
    if let Some(story) = resume.story.as_mut().filter(|_| resume.mine) {
        story.summary = None;
    }
    let pads =
        if resume.pad.is_none() && parent.is_none() { pads_in_use(ws, moment) } else { Vec::new() };
    Ok(Briefing { resume, parent, cue, pads, claims, claims_omitted, way_in: None })
}

fn pads_in_use(ws: &Workspace, moment: Moment) -> Vec<String> {
    let mut sessions = ws.presence.sessions();
    sessions.retain(|session| moment.since(session.last_seen) < DAY);
    let mut seen = HashSet::new();
    let links = sessions.iter().filter_map(Session::pad).filter(|link| seen.insert(&link.uid));
    let pads = links.filter_map(|link| ws.store.pad(&link.item_id()).ok());
    let active = pads.filter(|stored| stored.pad.header.state == State::Active);
    active
        .take(PADS_SHOWN)
        .map(|stored| format!("#{} {}", stored.id, abbreviate(&stored.pad.header.title, 80)))
        .collect()
}
