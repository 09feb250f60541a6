//! Whether the work in this worktree would merge with that in each other one, and with the base.

mod elsewhere;
mod side_view;

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::{self, Listing, SUMMARY, left_out};
use crate::branches::{Comparer, Comparison, Side, Survey};
use crate::checkout::worktrees::Worktree;
use crate::error::{Result, advice, command, option};
use crate::model::collision::{Hunk, MergeConflict};
use crate::model::evidence::Lines;
use crate::model::keyword::keywords;
use crate::model::pattern::Pattern;
use crate::model::text::{abbreviate, counted};
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};
use crate::workspace::Workspace;

pub use self::elsewhere::{Unmerged, look_elsewhere, unmerged_elsewhere};
pub use self::side_view::{SideView, Worker};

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
    pub other: SideView,
    /// What the other side made of those lines.
    pub hunk: Option<String>,
    /// What this side made of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_hunk: Option<String>,
    /// This side, if it is not the caller's worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_from: Option<SideView>,
    #[schemars(with = "String")]
    pub seen_at: Timestamp,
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

pub fn find(ws: &Workspace, request: &CollisionsRequest) -> Result<Collisions> {
    collisions_in(ws, &ws.asked_patterns(&request.paths)?, request)
}

/// With no `paths`, in all.
pub fn collisions_in(
    ws: &Workspace,
    paths: &[Pattern],
    request: &CollisionsRequest,
) -> Result<Collisions> {
    let survey = Survey::of(&ws.branches(), &ws.checkout.base(request.base.as_deref())?);
    warn_of_gaps(ws, &survey);
    let mut all = compare_all(ws, &survey, request.all);
    if survey.sides.iter().any(Side::is_own) && request.base.is_none() {
        keep_collisions(ws, &all.found.items);
    }
    let is_wanted = ws.touching(paths);
    let is_elsewhere = |one: &mut Collision| {
        let mut names = one.own_path.iter().chain([&one.path]);
        !paths.is_empty() && one.path != "." && !names.any(|path| is_wanted(&Pattern::file(path)))
    };
    let elsewhere = all.found.items.extract_if(.., is_elsewhere);
    if let count @ 1.. = elsewhere.filter(|one| one.kind == CollisionKind::Conflict).count() {
        let conflicts = counted(count, "conflict");
        ws.warn(advice![
            format!("other paths have {conflicts}; see "),
            command("collisions", "collisions")
        ]);
    }
    Ok(Collisions { found: bounded(ws, all.found.items, paths.is_empty()), ..all })
}

fn compare_all(
    ws: &Workspace,
    Survey { sides, passed_over }: &Survey,
    every_pair: bool,
) -> Collisions {
    let branches = ws.branches();
    let mut comparer = Comparer::new(&branches, sides);
    let sessions = ws.presence.sessions();
    let view =
        |side: &Side| SideView::new(ws, side.branch.clone(), side.checked_out.as_ref(), &sessions);
    let mut all = Collisions { passed_over: passed_over.len(), ..Collisions::default() };
    let mut not_ours = 0;
    for (place, ours) in sides.iter().enumerate().filter(|(_, side)| side.is_own() || every_pair) {
        for theirs in &sides[place + 1..] {
            match comparer.compare(ours, theirs) {
                Ok(comparison) => {
                    all.compared.push(theirs.name());
                    not_ours += comparison.not_ours;
                    let seen_from = (!ours.is_own()).then(|| view(ours));
                    all.found.items.extend(rows(comparison, view(theirs), seen_from, ws.now()));
                }
                Err(error) => {
                    all.passed_over += 1;
                    let cause = abbreviate(&error.message, SUMMARY);
                    ws.warn(format!(
                        "{} is not compared with {}: {cause}",
                        theirs.name(),
                        ours.name()
                    ));
                }
            }
        }
    }
    if not_ours > 0 && !every_pair {
        let conflicts = counted(not_ours, "conflict");
        ws.hint(advice![
            format!("other work has {conflicts} with the base, in which yours plays no part; see "),
            option("all")
        ]);
    }
    all.found.items.sort_by_key(|one| one.kind);
    // The base and its own worktree are one place to the reader.
    let mut seen = HashSet::new();
    all.found
        .items
        .retain(|one| seen.insert(format!("{:?}", (&one.path, &one.other, &one.seen_from))));
    all.compared.sort();
    all.compared.dedup();
    all
}

fn rows(
    comparison: Comparison,
    other: SideView,
    seen_from: Option<SideView>,
    seen_at: Timestamp,
) -> Vec<Collision> {
    let shared = |path| Collision {
        kind: CollisionKind::SameFile,
        path,
        own_path: None,
        lines: Vec::new(),
        cause: "both changed it, and it merges".into(),
        other: other.clone(),
        hunk: None,
        own_hunk: None,
        seen_from: seen_from.clone(),
        seen_at,
    };
    let conflicting = |conflict: MergeConflict| Collision {
        kind: CollisionKind::Conflict,
        cause: conflict.cause().into(),
        lines: conflict.hunks.iter().map(|hunk| hunk.lines).take(20).collect(),
        hunk: hunks_of(&conflict, |hunk| &hunk.theirs),
        own_hunk: hunks_of(&conflict, |hunk| &hunk.ours),
        own_path: conflict.our_path,
        ..shared(conflict.path)
    };
    let conflicts = comparison.conflicts.into_iter().map(conflicting);
    conflicts.chain(comparison.shared.into_iter().map(shared)).collect()
}

fn warn_of_gaps(ws: &Workspace, survey: &Survey) {
    let described = |worktree: &Worktree| match &worktree.head.branch {
        _ if worktree.is_own => "this worktree".to_owned(),
        Some(branch) => format!("the worktree {} ({branch})", worktree.root.display()),
        None => format!("the worktree {}", worktree.root.display()),
    };
    for (worktree, reason) in &survey.passed_over {
        ws.warn(format!("{} {reason}, and is not compared", described(worktree)));
    }
    for side in &survey.sides {
        let Some(worktree) = side.worktree() else { continue };
        // Another repository is no work of this one's.
        let mut unread = side.uncommitted.left_out.clone();
        unread.retain(|file| file.cause != Obstacle::Repository);
        if !unread.is_empty() {
            let files = LeftOut::described(&unread, Limits::COMPARING);
            ws.warn(format!("{} is compared without {files}", described(worktree)));
        }
        if let Some(oddity) = worktree.oddity().filter(|_| !worktree.is_own) {
            ws.hint(format!("{} is {oddity}; it is compared as it stands", described(worktree)));
        }
    }
}

fn bounded(ws: &Workspace, found: Vec<Collision>, is_of_all_paths: bool) -> Listing<Collision> {
    let mut listing = Listing::first(found, MOST_LISTED);
    let mut hunks = 0;
    for one in listing.items.iter_mut().skip(MOST_WITH_HUNKS) {
        hunks += usize::from(one.hunk.take().is_some());
        one.own_hunk = None;
    }
    if listing.omitted + hunks > 0 {
        let what = format!("{} and {}", counted(listing.omitted, "file"), counted(hunks, "hunk"));
        let paths = if is_of_all_paths { "a path" } else { "fewer paths" };
        ws.hint(left_out(what, format!("name {paths} to see them")));
    }
    listing
}

fn keep_collisions(ws: &Workspace, found: &[Collision]) {
    let own =
        found.iter().filter(|one| one.kind == CollisionKind::Conflict && one.seen_from.is_none());
    let short: Vec<_> = own
        .take(MOST_LISTED)
        .map(|one| Collision { hunk: None, own_hunk: None, ..one.clone() })
        .collect();
    if ws.local_dir().exists() {
        ws.presence.keep_collisions(ws.worktree.id.as_deref().unwrap_or_default(), &short);
    }
}

/// The conflicts that were found when someone last looked from this worktree.
pub fn last_collisions(ws: &Workspace) -> Vec<Collision> {
    ws.presence.last_collisions(ws.worktree.id.as_deref().unwrap_or_default())
}

fn hunks_of(conflict: &MergeConflict, side: fn(&Hunk) -> &str) -> Option<String> {
    let diff = |hunk: &Hunk| {
        let marked = |sign: char, text: &str| {
            text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>()
        };
        let old =
            bounds::GLIMPSE.shared_by(3).excerpt(&marked('-', &hunk.base), "they replaced more");
        old + &marked('+', side(hunk))
    };
    let all: String = conflict.hunks.iter().map(diff).collect();
    (!all.is_empty()).then(|| bounds::GLIMPSE.excerpt(&all, "their worktree has the rest"))
}
