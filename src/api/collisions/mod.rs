//! Whether the work in this worktree would merge with that in each other one, and with the base.
//!
//! The answer is git's own merge of snapshots. Most pairs never get that far: `git status` and
//! their commits show that they touched nothing in common. The rest are remembered by content.

mod elsewhere;
mod pair;
mod party;

pub use elsewhere::Unmerged;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::pair::Comparer;
use self::party::Party;
use super::bounds::{self, SUMMARY};
use super::{Api, Listing};
use crate::checkout::worktrees::Tree;
use crate::error::{Result, advice, command, option};
use crate::model::collision::{Clash, Hunk};
use crate::model::evidence::Lines;
use crate::model::keyword::keywords;
use crate::model::pattern::Pattern;
use crate::model::session::Session;
use crate::model::text::{abbreviate, counted};

const MOST_LISTED: usize = 100;
const MOST_WITH_HUNKS: usize = 12;

keywords! {
    CollisionKind, "kind" {
        Conflict = "conflict",
        SameFile = "same_file",
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CollisionsRequest {
    pub paths: Vec<String>,
    /// Compares every pair of worktrees.
    pub all: bool,
    pub base: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Collision {
    pub kind: CollisionKind,
    pub path: String,
    /// This side's name for the file, if the other has moved it to `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_path: Option<String>,
    /// In this side's file.
    pub lines: Vec<Lines>,
    pub cause: String,
    #[serde(flatten)]
    pub other: Side,
    /// What the other side made of those lines.
    pub hunk: Option<String>,
    /// What this side made of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_hunk: Option<String>,
    /// This side, if it is not the caller's worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_from: Option<Side>,
    #[schemars(with = "String")]
    pub seen_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Side {
    pub branch: Option<String>,
    /// Null for a base that is not checked out.
    pub worktree: Option<String>,
    /// Those that are live there, or else the one that was there last.
    pub sessions: Vec<Worker>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorktreeSession")]
pub struct Worker {
    pub name: String,
    pub intent: Option<String>,
    pub scratchpad_id: Option<u64>,
    pub live: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Collisions {
    #[serde(flatten)]
    pub found: Listing<Collision>,
    /// The names of the other sides that were compared, and how many were not.
    pub compared: Vec<String>,
    pub passed_over: usize,
}

impl Collision {
    /// `src/fare.rs:10-12,40`.
    pub fn place(&self) -> String {
        let range = |Lines { from, to }: &Lines| {
            if from == to { from.to_string() } else { format!("{from}-{to}") }
        };
        let ranges: Vec<_> = self.lines.iter().map(range).collect();
        let lines =
            if ranges.is_empty() { String::new() } else { format!(":{}", ranges.join(",")) };
        match &self.own_path {
            Some(own) => format!("{own}{lines} (moved there to {})", self.path),
            None => format!("{}{lines}", self.path),
        }
    }
}

impl Collisions {
    pub fn has_conflict(&self) -> bool {
        self.found.items.iter().any(|one| one.kind == CollisionKind::Conflict)
    }
}

impl Api {
    pub fn collisions(&self, request: &CollisionsRequest) -> Result<Collisions> {
        self.collisions_in(&self.asked_patterns(&request.paths)?, request)
    }

    /// With no `paths`, in all.
    pub(super) fn collisions_in(
        &self,
        paths: &[Pattern],
        request: &CollisionsRequest,
    ) -> Result<Collisions> {
        let (trees, base) = (self.checkout.trees(), self.checkout.base(request.base.as_deref())?);
        let (parties, mut passed_over) = self.parties(&trees, &base);
        let (sessions, mut comparer) = (self.presence.sessions(), Comparer::new(self, &parties));
        let (mut found, mut compared, mut not_ours) = (Vec::new(), Vec::new(), 0);
        let has_own = parties.iter().any(Party::is_own);
        for (place, ours) in
            parties.iter().enumerate().filter(|(_, party)| party.is_own() || request.all)
        {
            for theirs in &parties[place + 1..] {
                let outcome = match comparer.compare(ours, theirs) {
                    Ok(outcome) => outcome,
                    Err(error) => {
                        passed_over += 1;
                        let [ours, theirs] = [ours, theirs].map(Party::name);
                        self.warn(format!(
                            "{theirs} is not compared with {ours}: {}",
                            abbreviate(&error.message, SUMMARY)
                        ));
                        continue;
                    }
                };
                compared.push(theirs.name());
                not_ours += outcome.not_ours;
                let side = |party: &Party| {
                    self.side(party.branch.clone(), party.checked_out.as_ref(), &sessions)
                };
                let collision = |kind, path, cause: &str| Collision {
                    kind,
                    path,
                    own_path: None,
                    lines: Vec::new(),
                    cause: cause.to_owned(),
                    other: side(theirs),
                    hunk: None,
                    own_hunk: None,
                    seen_from: (!ours.is_own()).then(|| side(ours)),
                    seen_at: self.now(),
                };
                found.extend(outcome.clashes.into_iter().map(|clash| Collision {
                    lines: clash.hunks.iter().map(|hunk| hunk.lines).take(20).collect(),
                    hunk: hunks_of(&clash, |hunk| &hunk.theirs),
                    own_hunk: hunks_of(&clash, |hunk| &hunk.ours),
                    own_path: clash.our_path.clone(),
                    ..collision(CollisionKind::Conflict, clash.path.clone(), clash.cause())
                }));
                found.extend(outcome.shared.into_iter().map(|path| {
                    collision(CollisionKind::SameFile, path, "both changed it, and it merges")
                }));
            }
        }
        if not_ours > 0 && !request.all {
            let conflicts = counted(not_ours, "conflict");
            self.hint(advice![
                format!(
                    "other work has {conflicts} with the base, in which yours plays no part; see "
                ),
                option("all")
            ]);
        }
        found.sort_by_key(|one| one.kind);
        // The base and its own worktree are one place to the reader.
        let mut seen = std::collections::HashSet::new();
        found.retain(|one| seen.insert(format!("{:?}", (&one.path, &one.other, &one.seen_from))));
        if has_own && request.base.is_none() {
            self.keep_sightings(&found);
        }
        let is_wanted = self.touching(paths);
        let conflicts_in = |found: &[Collision]| {
            found.iter().filter(|one| one.kind == CollisionKind::Conflict).count()
        };
        let in_all_paths = conflicts_in(&found);
        found.retain(|one| {
            paths.is_empty()
                || one.path == "."
                || one
                    .own_path
                    .iter()
                    .chain([&one.path])
                    .any(|path| is_wanted(&Pattern::file(path)))
        });
        if let elsewhere @ 1.. = in_all_paths - conflicts_in(&found) {
            self.warn(advice![
                format!("other paths have {}; see ", counted(elsewhere, "conflict")),
                command("collisions", "collisions")
            ]);
        }
        compared.sort();
        compared.dedup();
        Ok(Collisions { found: self.bounded(found, paths.is_empty()), compared, passed_over })
    }

    fn bounded(&self, mut found: Vec<Collision>, is_of_all_paths: bool) -> Listing<Collision> {
        let omitted = found.len().saturating_sub(MOST_LISTED);
        found.truncate(MOST_LISTED);
        let mut cut = 0;
        for one in found.iter_mut().skip(MOST_WITH_HUNKS) {
            cut += usize::from(one.hunk.is_some());
            (one.hunk, one.own_hunk) = (None, None);
        }
        if omitted + cut > 0 {
            let paths = if is_of_all_paths { "a path" } else { "fewer paths" };
            self.hint(format!(
                "{} and {} left out; name {paths} to see them",
                counted(omitted, "file"),
                counted(cut, "hunk")
            ));
        }
        Listing { items: found, omitted }
    }

    fn keep_sightings(&self, found: &[Collision]) {
        let own = found
            .iter()
            .filter(|one| one.kind == CollisionKind::Conflict && one.seen_from.is_none());
        let short: Vec<_> = own
            .take(MOST_LISTED)
            .map(|one| Collision { hunk: None, own_hunk: None, ..one.clone() })
            .collect();
        if self.local_dir().exists() {
            self.presence.keep_sightings(self.worktree.id.as_deref().unwrap_or_default(), &short);
        }
    }

    /// The conflicts that were found when someone last looked from this worktree.
    pub(super) fn last_collisions(&self) -> Vec<Collision> {
        self.presence.sightings(self.worktree.id.as_deref().unwrap_or_default())
    }

    fn side(&self, branch: Option<String>, tree: Option<&Tree>, sessions: &[Session]) -> Side {
        let is_there = |session: &&Session| {
            tree.is_some_and(|tree| tree.is(&session.worktree, &self.worktree))
        };
        let is_live = |session: &Session| self.moment().is_ok_and(|moment| session.is_live(moment));
        let mut there: Vec<_> = sessions.iter().filter(is_there).collect();
        if there.iter().any(|session| is_live(session)) {
            there.retain(|session| is_live(session));
            there.truncate(5);
        } else {
            there.sort_by_key(|session| session.task().is_none());
            there.truncate(1);
        }
        let worker = |session: &Session| Worker {
            name: session.name.clone(),
            intent: session.task().map(|task| abbreviate(task, 120)),
            scratchpad_id: session.pad().map(|pad| pad.id),
            live: is_live(session),
        };
        let worktree = tree.map(|tree| tree.root.to_string_lossy().into_owned());
        Side { branch, worktree, sessions: there.into_iter().map(worker).collect() }
    }
}

fn hunks_of(clash: &Clash, side: fn(&Hunk) -> &str) -> Option<String> {
    let diff = |hunk: &Hunk| {
        let marked = |sign: char, text: &str| {
            text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>()
        };
        let old =
            bounds::GLIMPSE.shared_by(3).excerpt(&marked('-', &hunk.base), "they replaced more");
        old + &marked('+', side(hunk))
    };
    let all: String = clash.hunks.iter().map(diff).collect();
    (!all.is_empty()).then(|| bounds::GLIMPSE.excerpt(&all, "their worktree has the rest"))
}
