//! `claim`, `check` and `preflight`: whether the way is clear, and what to know about the paths.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::delivery::outdated_by;
use crate::audits::{self, FindingView};
use crate::bounds::Bounds;
use crate::checkout::{Changes, Version};
use crate::citations::PathFilter;
use crate::collisions::{self, Collision, CollisionsRequest, Unmerged};
use crate::error::{Result, advice, option};
use crate::facts::{self, FactView};
use crate::model::pattern::Pattern;
use crate::model::session::{Claim, Moment};
use crate::model::{limits, text};
use crate::sessions::{self, ActivityView, ClaimRequest, ClaimView, Conflict, Reach, some_of};
use crate::workspace::Workspace;
use crate::{journals, stories};

const CONFLICTS_SHOWN: usize = 30;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CheckRequest {
    pub paths: Vec<String>,
    #[serde(default)]
    pub full: bool,
}

#[derive(Debug)]
pub struct PreflightRequest {
    pub delivery: Delivery,
    pub full: bool,
    /// A conflict with other work makes the answer "no" too.
    pub collisions: bool,
}

/// What a preflight checks.
#[derive(Debug)]
pub enum Delivery {
    Paths(Vec<String>),
    Changes(Changes),
}

/// The answer of `claim`, `check` and `preflight`.
#[derive(Debug, Default, Serialize)]
pub struct Clearance {
    pub clear: bool,
    /// How many paths or globs were checked.
    pub checked: usize,
    /// The claims that were recorded.
    pub claims: Vec<ClaimView>,
    pub conflicts: Vec<Conflict>,
    /// Those about the paths. For a preflight, those whose evidence the delivery changes.
    pub facts: Vec<FactView>,
    pub findings: Vec<FindingView>,
    /// Warnings: what other worktrees have changed in the paths, and live peers in this one.
    pub unmerged: Vec<Unmerged>,
    pub edits: Vec<ActivityView>,
    /// For a preflight: its conflicts with other work, or all collisions if it was asked for those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collisions: Option<Vec<Collision>>,
    /// If it was, how many worktrees could not be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed_over: Option<usize>,
    #[serde(skip)]
    pub is_preflight: bool,
}

/// Records the claims whether or not they overlap. Under the lock, the later of two claimers
/// always sees the earlier.
pub fn claim(ws: &Workspace, request: &ClaimRequest) -> Result<Clearance> {
    ws.following(some_of("patterns", &request.patterns)?, |ws, typed| {
        claim_here(ws, typed, request)
    })
}

fn claim_here(ws: &Workspace, typed: &[String], request: &ClaimRequest) -> Result<Clearance> {
    let bounds = Bounds::lifted_if(request.full);
    let patterns = ws.patterns(typed)?;
    ws.warn_of_words(typed);
    let reason = request.reason.as_deref().filter(|reason| !reason.trim().is_empty());
    let reason =
        reason.map(|reason| text::required("reason", reason, limits::REASON)).transpose()?;
    let clearance = ws.act(|turn| {
        let claims = sessions::add_claims(ws, turn, &patterns, reason.as_deref(), request.ttl)?;
        let view = |claim| sessions::claim_view(ws, &turn.session, claim, turn.moment, bounds);
        let views = claims.iter().map(view).collect();
        let clearance = clearance_of(ws, &patterns, Reach::ThisWorktree, bounds, turn.moment);
        Ok(Clearance { claims: views, ..clearance })
    })?;
    Ok(with_knowledge(ws, clearance, &patterns))
}

fn with_knowledge(ws: &Workspace, clearance: Clearance, patterns: &[Pattern]) -> Clearance {
    let mut filter = PathFilter::new(ws, patterns);
    let facts = facts::facts_in_view(ws, &mut filter);
    let findings = audits::findings_in_view(ws, &mut filter);
    Clearance {
        facts: facts::first_facts(ws, facts, patterns, &mut filter.checker),
        findings: audits::first_findings(ws, findings, &mut filter.checker),
        ..with_others_changes(ws, clearance, patterns)
    }
}

fn with_others_changes(ws: &Workspace, clearance: Clearance, patterns: &[Pattern]) -> Clearance {
    let edits = ws.moment().map(|moment| sessions::edits_by_peers(ws, patterns, moment));
    Clearance {
        unmerged: collisions::unmerged_elsewhere(ws, patterns),
        edits: ws.or_warn(edits),
        ..clearance
    }
}

pub fn check(ws: &Workspace, request: &CheckRequest) -> Result<Clearance> {
    ws.following(some_of("paths", &request.paths)?, |ws, typed| {
        let patterns = ws.asked_patterns(typed)?;
        let bounds = Bounds::lifted_if(request.full);
        let clearance = clearance_of(ws, &patterns, Reach::ThisWorktree, bounds, ws.moment()?);
        Ok(with_knowledge(ws, clearance, &patterns))
    })
}

/// Delivery is where worktrees meet, so here a claim from any of them counts.
pub fn preflight(
    ws: &Workspace,
    PreflightRequest { delivery, full, collisions }: &PreflightRequest,
) -> Result<Clearance> {
    let patterns = match delivery {
        Delivery::Paths(typed) => ws.asked_patterns(typed)?,
        Delivery::Changes(changes) => {
            ws.checkout.changed_paths(changes)?.into_iter().map(Pattern::file).collect()
        }
    };
    if patterns.is_empty() && matches!(delivery, Delivery::Changes(Changes::Staged)) {
        ws.hint("nothing is staged; run `git add` first, or name the paths");
    }
    stories::warn_of_failed_tests(ws);
    let sides = match delivery {
        Delivery::Paths(_) => {
            ws.checkout.head().commit.map(|head| [Version::Commit(head), Version::WorkingTree])
        }
        Delivery::Changes(changes) => ws.checkout.sides_of(changes),
    };
    let sides = sides.filter(|_| !patterns.is_empty());
    let (facts, findings) =
        sides.map(|sides| outdated_by(ws, &patterns, sides)).unwrap_or_default();
    let clearance =
        clearance_of(ws, &patterns, Reach::AllWorktrees, Bounds::lifted_if(*full), ws.moment()?);
    let clearance = Clearance { facts, findings, is_preflight: true, ..clearance };
    if *collisions {
        // With nothing staged, the gate is about all the work here.
        let found = collisions::collisions_in(ws, &patterns, &CollisionsRequest::default())?;
        let clear = clearance.clear && !found.has_conflict();
        return Ok(Clearance {
            clear,
            collisions: Some(found.found.items),
            passed_over: Some(found.passed_over),
            ..clearance
        });
    }
    if let Some(operation) = ws.checkout.own_worktree().and_then(|own| own.operation()) {
        ws.warn(format!("this worktree {operation}, and is not compared with other work"));
    }
    let mut conflicts = if patterns.is_empty() {
        Vec::new()
    } else {
        ws.or_warn(collisions::conflicts_in_files(ws, &patterns))[0].clone()
    };
    conflicts.truncate(CONFLICTS_SHOWN);
    let collisions = (!conflicts.is_empty()).then_some(conflicts);
    Ok(with_others_changes(ws, Clearance { collisions, ..clearance }, &patterns))
}

pub fn clearance_of(
    ws: &Workspace,
    targets: &[Pattern],
    reach: Reach,
    bounds: Bounds,
    moment: Moment,
) -> Clearance {
    let is_blocking =
        |claim: &Claim| reach == Reach::AllWorktrees || claim.worktree.is(&ws.worktree);
    let sessions = ws.presence.claim_holders(moment);
    // A sub-agent works within its parent's claims.
    let parent = ws.session.as_ref().and_then(|own| own.parent.as_ref());
    let others = sessions
        .iter()
        .filter(|session| session.id != ws.identity.id && Some(&session.id) != parent);
    let mut held: Vec<_> = others
        .flat_map(|holder| holder.held_claims(moment).map(move |claim| (holder, claim)))
        .collect();
    held.sort_by_key(|(_, claim)| !is_blocking(claim));
    let claimed = ws.scopes(held.iter().map(|(_, claim)| &claim.pattern));
    let asked = ws.scopes(targets);
    let mut overlaps = held.iter().zip(&claimed).flat_map(|(held, scope)| {
        asked.iter().filter_map(move |target| Some((held, target, target.overlap(scope)?)))
    });
    let shown = overlaps.by_ref().take(bounds.most(CONFLICTS_SHOWN));
    let conflicts: Vec<_> = shown
        .map(|((holder, claim), target, path)| Conflict {
            blocking: is_blocking(claim),
            claim: sessions::claim_view(ws, holder, claim, moment, bounds),
            target: target.pattern.text.clone(),
            path: path.into_owned(),
        })
        .collect();
    ws.hint_at_rest(overlaps.count(), "overlap", advice!["add ", option("full"), " to see all"]);
    if let Some(Conflict { claim, .. }) = conflicts.first().filter(|conflict| conflict.blocking) {
        ws.hint(advice!["claims are advisory; agree on the work with ", journals::ping(&claim.by)]);
    }
    let clear = !conflicts.iter().any(|conflict| conflict.blocking);
    Clearance { clear, checked: targets.len(), conflicts, ..Clearance::default() }
}
