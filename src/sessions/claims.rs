//! Advisory claims on paths, and checks against them.

use crate::checkout::settings;
use crate::model::limits;
use crate::model::session::CLAIM_TTL;
use crate::workspace::Turn;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::Bounds;
use crate::error::{Code, Error, Result, advice, command};
use crate::model::activity::Kind;
use crate::model::pattern::{Pattern, Scope};
use crate::model::session::{Claim, Moment, Session};
use crate::model::text::{self, abbreviate};
use crate::workspace::Workspace;

const MOST_CLAIMS: usize = 1_000;
const LONGEST_REASON: usize = 300;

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
pub struct ReleaseRequest {
    #[serde(default)]
    pub patterns: Vec<String>,
}

/// Whose claims make the answer "no".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    ThisWorktree,
    AllWorktrees,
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

#[derive(Debug, Serialize)]
pub struct Released {
    pub released: Vec<String>,
}

/// Gives the caller these claims in this worktree, and returns them. `ttl` is the caller's own choice.
pub fn add_claims(
    ws: &Workspace,
    turn: &mut Turn<'_>,
    patterns: &[Pattern],
    reason: Option<&str>,
    ttl: Option<Duration>,
) -> Result<Vec<Claim>> {
    let is_firm = ttl.is_some_and(|ttl| ttl > turn.moment.session_ttl);
    let ttl = ttl.map_or_else(|| ws.checkout.duration(settings::CLAIM_TTL), |ttl| Ok(Some(ttl)))?;
    let mut added = Vec::new();
    for pattern in patterns {
        let is_same = |claim: &mut Claim| {
            claim.pattern.text == pattern.text && claim.worktree.is(&ws.worktree)
        };
        let earlier = turn.session.claims.extract_if(.., is_same).last();
        let claim = Claim {
            pattern: pattern.clone(),
            reason: reason.map(str::to_owned).or_else(|| earlier?.reason),
            worktree: ws.worktree.clone(),
            pad: turn.attached_pad(),
            created_at: turn.moment.now,
            ttl: ttl.unwrap_or(CLAIM_TTL),
            is_firm,
            lapsed: false,
        };
        turn.log(Kind::Claim, Some(pattern), claim.reason.as_deref().unwrap_or_default());
        turn.session.claims.push(claim.clone());
        turn.session.progress.touch_files();
        added.push(claim);
    }
    let claims = &mut turn.session.claims;
    if claims.len() > MOST_CLAIMS {
        claims.retain(|claim| !claim.lapsed);
    }
    let hint = "claim a directory or a quoted glob instead";
    limits::check_count(claims.len(), MOST_CLAIMS, "claims fit in a session", hint)?;
    Ok(added)
}

/// Releases the caller's claims with exactly these patterns, or all if none is given.
pub fn release(ws: &Workspace, request: &ReleaseRequest) -> Result<Released> {
    ws.following(&request.patterns, release_here)
}

fn release_here(ws: &Workspace, typed: &[String]) -> Result<Released> {
    // An earlier release stored spellings that are now read otherwise, such as `a.rs:10`.
    let held = ws.session.iter().flat_map(|session| &session.claims);
    let as_stored = |typed: &String| {
        let text = ws.checkout.relative(typed).ok()?;
        held.clone().find(|claim| claim.pattern.text == text).map(|claim| claim.pattern.clone())
    };
    let named = |typed| as_stored(typed).map_or_else(|| ws.pattern(typed), Ok);
    let patterns: Vec<_> = typed.iter().map(named).collect::<Result<_>>()?;
    ws.act(|turn| {
        let claims = &mut turn.session.claims;
        let case = ws.checkout.case();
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

pub fn claim_view(
    ws: &Workspace,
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
        same_worktree: claim.worktree.is(&ws.worktree),
        mine: holder.id == ws.identity.id,
        created_at: claim.created_at,
        expires_at: expiry.filter(|_| holder.holds(claim, moment)),
    }
}

/// No paths at all must not pass for "clear".
pub fn some_of<'p>(name: &str, paths: &'p [String]) -> Result<&'p [String]> {
    if paths.is_empty() {
        return Err(Error::new(
            Code::EmptyInput,
            format!("`{name}` is empty"),
            "name a path or glob",
        ));
    }
    Ok(paths)
}
