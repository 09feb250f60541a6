//! One collision, as it is shown.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::side_view::SideView;
use crate::bounds;
use crate::branches::Comparison;
use crate::model::collision::{Hunk, MergeConflict};
use crate::model::evidence::Lines;
use crate::model::keyword::keywords;

keywords! {
    CollisionKind, "kind" {
        Conflict = "conflict",
        /// With a branch that has no worktree.
        BranchConflict = "branch_conflict",
        SameFile = "same_file",
    }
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

impl Collision {
    pub fn is_conflict(&self) -> bool {
        self.kind != CollisionKind::SameFile
    }

    /// It stays the same while the conflict's lines move or grow.
    pub fn key(&self) -> String {
        format!(
            "conflict {} {:?}",
            self.path,
            self.other.branch.as_ref().or(self.other.worktree.as_ref())
        )
    }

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

pub fn rows(
    comparison: Comparison,
    kind: CollisionKind,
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
        kind,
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
