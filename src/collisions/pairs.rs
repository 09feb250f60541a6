//! Which sides of a survey are compared, and what is told of each.

use crate::branches::Depth;
use std::cell::LazyCell;
use std::collections::HashSet;

use super::Collisions;
use super::collision::{CollisionKind, rows};
use super::side_view::SideView;
use crate::bounds::SUMMARY;
use crate::branches::{Side, Survey};
use crate::checkout::worktrees::Worktree;
use crate::error::{advice, command};
use crate::model::text::{abbreviate, counted};
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};
use crate::workspace::Workspace;

/// `is_asked` says that the other side was named, so all that there is to say of it is wanted.
pub fn compare_all(
    ws: &Workspace,
    Survey { sides, .. }: &Survey,
    every_pair: bool,
    is_asked: bool,
) -> Collisions {
    let is_in_a_worktree = |side: &Side| side.is_base || side.worktree().is_some();
    let mut pairs = Vec::new();
    for (place, ours) in sides.iter().enumerate() {
        let is_wanted = |theirs: &&Side| match ours.is_own() {
            true => {
                ours.gap.is_none()
                    && (is_asked || is_in_a_worktree(theirs) || theirs.standing.is_unmerged())
            }
            false => {
                every_pair && !is_asked && is_in_a_worktree(ours) && theirs.worktree().is_some()
            }
        };
        // A conflict with the base is told from the side that has to resolve it.
        let in_order =
            |theirs| if ours.is_base && !ours.is_own() { [theirs, ours] } else { [ours, theirs] };
        pairs.extend(sides[place + 1..].iter().filter(is_wanted).map(in_order));
    }
    let sessions = LazyCell::new(|| ws.presence.sessions());
    let view = |side: &Side| {
        let same = sides
            .iter()
            .filter(|other| other.head == side.head && other.line.branch == side.line.branch);
        let worktree = side
            .line
            .worktree
            .as_ref()
            .or(same.filter_map(|other| other.line.worktree.as_ref()).find(|_| side.is_base));
        SideView::new(ws, side.line.branch.clone(), worktree, &sessions)
    };
    let mut all = Collisions::default();
    let mut not_ours = 0;
    let mut comparisons = ws.branches().compare(&pairs, Depth::Hunks);
    ws.branches().tell_each_change_once(&pairs, &mut comparisons);
    for ([ours, theirs], comparison) in pairs.into_iter().zip(comparisons) {
        let mut comparison = match comparison {
            Ok(comparison) => comparison,
            Err(error) => {
                all.passed_over += 1;
                let cause = abbreviate(&error.message, SUMMARY);
                ws.warn(format!(
                    "{} is not compared with {}: {cause}",
                    theirs.line.name(),
                    ours.line.name()
                ));
                continue;
            }
        };
        all.compared.push(theirs.line.name());
        not_ours += comparison.not_ours;
        let kind = if is_in_a_worktree(theirs) {
            CollisionKind::Conflict
        } else {
            CollisionKind::BranchConflict
        };
        if kind == CollisionKind::BranchConflict && !is_asked {
            comparison.shared.clear();
        }
        if !comparison.conflicts.is_empty() || !comparison.shared.is_empty() {
            let seen_from = (!ours.is_own()).then(|| view(ours));
            all.found.items.extend(rows(comparison, kind, view(theirs), seen_from, ws.now()));
        }
    }
    if not_ours > 0 && !every_pair {
        let conflicts = counted(not_ours, "conflict");
        ws.hint(advice![
            format!("other work has {conflicts} with the base, in which yours plays no part; see "),
            command("board", "board")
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

/// Returns how many lines could not be compared whole.
pub fn warn_of_gaps(ws: &Workspace, survey: &Survey) -> usize {
    let described = |worktree: &Worktree| match &worktree.head.branch {
        _ if worktree.is_own => "this worktree".to_owned(),
        Some(branch) => format!("the worktree {} ({branch})", worktree.root.display()),
        None => format!("the worktree {}", worktree.root.display()),
    };
    for (line, reason) in &survey.unknown {
        ws.warn(format!(
            "{} {reason}, and is not compared",
            line.worktree.as_ref().map_or(line.name(), described)
        ));
    }
    for side in &survey.sides {
        if let Some((worktree, reason)) = side.line.worktree.as_ref().zip(side.gap.as_ref()) {
            let result =
                if worktree.is_own { "is not compared" } else { "its files are not compared" };
            ws.warn(format!("{} {reason}, and {result}", described(worktree)));
        }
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
    let is_cut_off = |side: &&Side| side.line.worktree.is_none() && side.is_cut_off(&ws.checkout);
    let cut_off = survey.sides.iter().filter(is_cut_off).count();
    if cut_off > 0 {
        ws.warn(format!(
            "the clone is too shallow to compare {}; run `git fetch --unshallow`",
            counted(cut_off, "line")
        ));
    }
    cut_off + survey.unknown.len() + survey.sides.iter().filter(|side| side.gap.is_some()).count()
}
