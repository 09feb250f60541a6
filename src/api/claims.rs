//! Advisory claims on paths, and checks against them.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activity::ActivityView;
use super::audit::FindingView;
use super::bounds::Bounds;
use super::collisions::{Collision, Collisions, CollisionsRequest, Unmerged};
use super::facts::FactView;
use super::{Api, journal};
pub use crate::checkout::Changes;
use crate::checkout::Version;
use crate::checkout::settings;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::pattern::{Pattern, Scope};
use crate::model::session::{CLAIM_TTL, Claim, Moment, Session};
use crate::model::text::{abbreviate, counted};
use crate::model::{limits, text};

const MOST_CLAIMS: usize = 1_000;
const LONGEST_REASON: usize = 300;
const CONFLICTS_SHOWN: usize = 30;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ClaimRequest {
    pub patterns: Vec<String>,
    pub reason: Option<String>,
    #[serde(default, deserialize_with = "crate::model::wire::duration")]
    #[schemars(with = "Option<String>")]
    pub ttl: Option<Duration>,
    /// Lifts the bound on the conflicts.
    #[serde(default)]
    pub full: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CheckRequest {
    pub paths: Vec<String>,
    #[serde(default)]
    pub full: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReleaseRequest {
    #[serde(default)]
    pub patterns: Vec<String>,
}

#[derive(Debug)]
pub struct PreflightRequest {
    pub delivery: Delivery,
    pub full: bool,
    /// A conflict with other work makes the answer "no" too.
    pub collisions: bool,
}

/// Whose claims make the answer "no".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    ThisWorktree,
    AllWorktrees,
}

/// What a preflight checks.
#[derive(Debug)]
pub enum Delivery {
    Paths(Vec<String>),
    Changes(Changes),
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ClaimView {
    pub pattern: String,
    pub by: String,
    pub reason: Option<String>,
    pub scratchpad_id: Option<u64>,
    pub scratchpad_key: Option<String>,
    pub worktree: String,
    pub same_worktree: bool,
    pub mine: bool,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    /// When it lapses if its holder does nothing more. It is null once it has lapsed.
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Conflict {
    /// The other session's claim.
    #[serde(flatten)]
    pub claim: ClaimView,
    /// What the caller asked about.
    pub target: String,
    /// A path that both cover.
    pub path: String,
    /// Whether it makes the answer "no", rather than being a warning.
    pub blocking: bool,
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
    /// For a preflight that was asked to look for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collisions: Option<Vec<Collision>>,
    /// Likewise, how many worktrees could not be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed_over: Option<usize>,
    #[serde(skip)]
    pub is_preflight: bool,
}

#[derive(Debug, Serialize)]
pub struct Released {
    pub released: Vec<String>,
}

impl Api {
    /// Records the claims whether or not they overlap. Under the lock, the later of two claimers
    /// always sees the earlier.
    pub fn claim(&self, request: &ClaimRequest) -> Result<Clearance> {
        self.following(some_of("patterns", &request.patterns)?, |api, typed| {
            api.claim_here(typed, request)
        })
    }

    fn claim_here(&self, typed: &[String], request: &ClaimRequest) -> Result<Clearance> {
        let bounds = Bounds::lifted_if(request.full);
        let patterns = self.patterns(typed)?;
        self.warn_of_words(typed);
        let reason = request.reason.as_deref().filter(|reason| !reason.trim().is_empty());
        let reason =
            reason.map(|reason| text::required("reason", reason, limits::REASON)).transpose()?;
        let ttl = request
            .ttl
            .map_or_else(|| self.checkout.duration(settings::CLAIM_TTL), |ttl| Ok(Some(ttl)))?;
        let clearance = self.act(|turn| {
            let mut views = Vec::new();
            for pattern in &patterns {
                let is_same = |claim: &mut Claim| {
                    claim.pattern.text == pattern.text && claim.worktree.is(&self.worktree)
                };
                let earlier = turn.session.claims.extract_if(.., is_same).last();
                let claim = Claim {
                    pattern: pattern.clone(),
                    reason: reason.clone().or_else(|| earlier?.reason),
                    worktree: self.worktree.clone(),
                    pad: turn.attached_pad(),
                    created_at: turn.moment.now,
                    ttl: ttl.unwrap_or(CLAIM_TTL),
                    is_firm: request.ttl.is_some_and(|ttl| ttl > turn.moment.session_ttl),
                    lapsed: false,
                };
                turn.log(Kind::Claim, Some(pattern), claim.reason.as_deref().unwrap_or_default());
                views.push(self.claim_view(&turn.session, &claim, turn.moment, bounds));
                turn.session.claims.push(claim);
            }
            let claims = &mut turn.session.claims;
            if claims.len() > MOST_CLAIMS {
                claims.retain(|claim| !claim.lapsed);
            }
            limits::check_count(
                claims.len(),
                MOST_CLAIMS,
                "claims fit in a session",
                "claim a directory or a quoted glob instead",
            )?;
            let clearance = self.clearance(&patterns, Reach::ThisWorktree, bounds, turn.moment);
            Ok(Clearance { claims: views, ..clearance })
        })?;
        Ok(self.with_knowledge(clearance, &patterns))
    }

    pub(super) fn with_knowledge(&self, clearance: Clearance, patterns: &[Pattern]) -> Clearance {
        let mut lookout = self.lookout(patterns);
        let (facts, findings) =
            (self.facts_in_view(&mut lookout), self.findings_in_view(&mut lookout));
        Clearance {
            facts: self.first_facts(facts, patterns, &mut lookout.checker),
            findings: self.first_findings(findings, &mut lookout.checker),
            ..self.with_others_changes(clearance, patterns)
        }
    }

    fn with_others_changes(&self, clearance: Clearance, patterns: &[Pattern]) -> Clearance {
        let edits = self.moment().map(|moment| self.edits_by_peers(patterns, moment));
        Clearance {
            unmerged: self.unmerged_elsewhere(patterns),
            edits: self.or_warn(edits),
            ..clearance
        }
    }

    /// Releases the caller's claims with exactly these patterns, or all if none is given.
    pub fn release(&self, request: &ReleaseRequest) -> Result<Released> {
        self.following(&request.patterns, Self::release_here)
    }

    fn release_here(&self, typed: &[String]) -> Result<Released> {
        // An earlier release stored spellings that are now read otherwise, such as `a.rs:10`.
        let held = self.session.iter().flat_map(|session| &session.claims);
        let as_stored = |typed: &String| {
            let text = self.checkout.relative(typed).ok()?;
            held.clone().find(|claim| claim.pattern.text == text).map(|claim| claim.pattern.clone())
        };
        let named = |typed| as_stored(typed).map_or_else(|| self.pattern(typed), Ok);
        let patterns: Vec<_> = typed.iter().map(named).collect::<Result<_>>()?;
        self.act(|turn| {
            let claims = &mut turn.session.claims;
            let case = self.checkout.case();
            let is_named = |claim: &Claim, pattern: &Pattern| {
                Scope::new(&claim.pattern, case).is(&Scope::new(pattern, case))
            };
            if let Some(unknown) =
                patterns.iter().find(|pattern| !claims.iter().any(|claim| is_named(claim, pattern)))
            {
                let held: Vec<_> = claims.iter().map(|claim| &*claim.pattern.text).collect();
                let held =
                    if held.is_empty() { "none".into() } else { abbreviate(&held.join(", "), 600) };
                return Err(Error::new(
                    Code::ClaimNotFound,
                    format!("you have no claim on {unknown}; you have {held}"),
                    advice![
                        "give a pattern as it was claimed, or release all with ",
                        command("release --all", "release()")
                    ],
                ));
            }
            let is_released = |claim: &mut Claim| {
                patterns.is_empty() || patterns.iter().any(|pattern| is_named(claim, pattern))
            };
            let released: Vec<_> =
                claims.extract_if(.., is_released).map(|claim| claim.pattern).collect();
            for pattern in &released {
                turn.log(Kind::Release, Some(pattern), "");
            }
            Ok(Released { released: released.into_iter().map(|pattern| pattern.text).collect() })
        })
    }

    pub fn check(&self, request: &CheckRequest) -> Result<Clearance> {
        self.following(some_of("paths", &request.paths)?, |api, typed| {
            let (patterns, bounds) = (api.asked_patterns(typed)?, Bounds::lifted_if(request.full));
            let clearance = api.clearance(&patterns, Reach::ThisWorktree, bounds, api.moment()?);
            Ok(api.with_knowledge(clearance, &patterns))
        })
    }

    /// Delivery is where worktrees meet, so here a claim from any of them counts.
    pub fn preflight(
        &self,
        PreflightRequest { delivery, full, collisions }: &PreflightRequest,
    ) -> Result<Clearance> {
        let patterns = match delivery {
            Delivery::Paths(typed) => self.asked_patterns(typed)?,
            Delivery::Changes(changes) => {
                self.checkout.changed_paths(changes)?.into_iter().map(Pattern::file).collect()
            }
        };
        if patterns.is_empty() && matches!(delivery, Delivery::Changes(Changes::Staged)) {
            self.hint("nothing is staged; run `git add` first, or name the paths");
        }
        let sides = match delivery {
            Delivery::Paths(_) => self
                .checkout
                .head_commit()
                .map(|head| [Version::Commit(head), Version::WorkingTree]),
            Delivery::Changes(changes) => self.checkout.sides_of(changes),
        };
        let sides = sides.filter(|_| !patterns.is_empty());
        let (facts, findings) =
            sides.map(|sides| self.outdated_by(&patterns, sides)).unwrap_or_default();
        let clearance = self.clearance(
            &patterns,
            Reach::AllWorktrees,
            Bounds::lifted_if(*full),
            self.moment()?,
        );
        let clearance = Clearance { facts, findings, is_preflight: true, ..clearance };
        if !collisions {
            return Ok(self.with_others_changes(clearance, &patterns));
        }
        // With nothing staged, the gate is about all the work here.
        let found: Collisions = self.collisions_in(&patterns, &CollisionsRequest::default())?;
        Ok(Clearance {
            clear: clearance.clear && !found.has_conflict(),
            collisions: Some(found.found.items),
            passed_over: Some(found.passed_over),
            ..clearance
        })
    }

    pub(super) fn claim_view(
        &self,
        holder: &Session,
        claim: &Claim,
        moment: Moment,
        bounds: Bounds,
    ) -> ClaimView {
        let idle = if claim.is_firm { claim.ttl } else { claim.ttl.min(moment.session_ttl) };
        let expiry = holder.last_seen.checked_add(idle).ok();
        ClaimView {
            pattern: claim.pattern.text.clone(),
            by: holder.name.clone(),
            reason: claim
                .reason
                .as_deref()
                .map(|reason| text::shorten(reason, bounds.most(LONGEST_REASON))),
            scratchpad_key: claim.pad.as_ref().map(|pad| pad.key()),
            scratchpad_id: claim.pad.as_ref().map(|pad| pad.id),
            worktree: claim.worktree.path.clone(),
            same_worktree: claim.worktree.is(&self.worktree),
            mine: holder.id == self.identity.id,
            created_at: claim.created_at,
            expires_at: expiry.filter(|_| holder.holds(claim, moment)),
        }
    }

    pub(super) fn clearance(
        &self,
        targets: &[Pattern],
        reach: Reach,
        bounds: Bounds,
        moment: Moment,
    ) -> Clearance {
        let is_blocking =
            |claim: &Claim| reach == Reach::AllWorktrees || claim.worktree.is(&self.worktree);
        let sessions = self.presence.claim_holders(moment);
        // A sub-agent works within its parent's claims.
        let parent = self.session.as_ref().and_then(|own| own.parent.as_ref());
        let others = sessions
            .iter()
            .filter(|session| session.id != self.identity.id && Some(&session.id) != parent);
        let mut held: Vec<_> = others
            .flat_map(|holder| holder.held_claims(moment).map(move |claim| (holder, claim)))
            .collect();
        held.sort_by_key(|(_, claim)| !is_blocking(claim));
        let (claimed, asked) =
            (self.scopes(held.iter().map(|(_, claim)| &claim.pattern)), self.scopes(targets));
        let mut overlaps = held.iter().zip(&claimed).flat_map(|(held, scope)| {
            asked.iter().filter_map(move |target| Some((held, target, target.overlap(scope)?)))
        });
        let shown = overlaps.by_ref().take(bounds.most(CONFLICTS_SHOWN));
        let conflicts: Vec<_> = shown
            .map(|((holder, claim), target, path)| Conflict {
                blocking: is_blocking(claim),
                claim: self.claim_view(holder, claim, moment, bounds),
                target: target.pattern.text.clone(),
                path: path.into_owned(),
            })
            .collect();
        let omitted = overlaps.count();
        if omitted > 0 {
            self.hint(advice![
                counted(omitted, "overlap"),
                " left out; add ",
                option("full"),
                " to see all"
            ]);
        }
        if let Some(Conflict { claim, .. }) = conflicts.first().filter(|conflict| conflict.blocking)
        {
            self.hint(advice![
                "claims are advisory; agree on the work with ",
                journal::ping(&claim.by)
            ]);
        }
        let clear = !conflicts.iter().any(|conflict| conflict.blocking);
        Clearance { clear, checked: targets.len(), conflicts, ..Clearance::default() }
    }
}

/// No paths at all must not pass for "clear".
pub(super) fn some_of<'p>(name: &str, paths: &'p [String]) -> Result<&'p [String]> {
    if paths.is_empty() {
        return Err(Error::new(
            Code::EmptyInput,
            format!("`{name}` is empty"),
            "name a path or glob",
        ));
    }
    Ok(paths)
}
