//! What an agent is told when it starts, or has lost its context.

use super::DAY;
use crate::api::Api;
use crate::api::bounds::Bounds;
use crate::api::claims::ClaimView;
use crate::api::journal::{RecoveryCue, Whose};
use crate::api::resume::Resume;
use crate::error::Result;
use crate::model::text::{abbreviate, shorten};

const CLAIMS_SHOWN: usize = 12;

#[derive(Debug)]
pub struct Briefing {
    /// The caller's own work, or that of the session which it replaces.
    pub resume: Resume,
    pub parent: Option<Parent>,
    pub cue: RecoveryCue,
    pub claims: Vec<ClaimView>,
    pub claims_omitted: usize,
}

/// What a sub-agent needs to know of the session that started it.
#[derive(Debug)]
pub struct Parent {
    pub name: String,
    pub intent: Option<String>,
    pub pad: Option<u64>,
}

impl Api {
    /// `predecessor` is the id of the session that the caller replaces, as after `/clear`.
    pub(super) fn briefing(&self, predecessor: Option<String>) -> Result<Briefing> {
        let inherited =
            predecessor.and_then(|id| self.resume(&Whose { owner: Some(id), name: None }).ok());
        let mut resume = inherited
            .filter(Resume::has_work)
            .map_or_else(|| self.resume(&Whose::default()), Ok)?;
        // An agent that has gone into a nested repository has its plan in the outer one.
        if !resume.has_work()
            && let Some(outer) = self
                .enclosing()
                .and_then(|outer| outer.resume(&Whose::default()).ok())
                .filter(Resume::has_work)
        {
            resume = outer;
        }
        let parent =
            self.session.as_ref().and_then(|own| self.presence.session(own.parent.as_ref()?));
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
            self.recovery_cue(DAY)?
        };
        let (moment, mut claims) = (self.moment()?, Vec::new());
        let is_family = |id: &String| {
            *id == self.identity.id || parent.as_ref().is_some_and(|parent| parent.id == *id)
        };
        for holder in
            self.presence.claim_holders(moment).iter().filter(|holder| !is_family(&holder.id))
        {
            claims.extend(
                holder
                    .held_claims(moment)
                    .map(|claim| self.claim_view(holder, claim, moment, Bounds::Kept)),
            );
        }
        claims.sort_by_key(|claim| !claim.same_worktree);
        let claims_omitted = claims.split_off(CLAIMS_SHOWN.min(claims.len())).len();
        claims
            .iter_mut()
            .filter_map(|claim| claim.reason.as_mut())
            .for_each(|reason| *reason = shorten(reason, 80));
        let parent = parent.map(|parent| Parent {
            intent: parent.intent.as_ref().map(|intent| abbreviate(intent, 200)),
            pad: parent.attached_pad(&parent.worktree).map(|pad| pad.id),
            name: parent.name,
        });
        Ok(Briefing { resume, parent, cue, claims, claims_omitted })
    }
}
