//! What each row conflicts with, and its place in the order to merge in.

use super::row::WholeHunk;
use crate::bounds;
use crate::branches::Depth;
use crate::model::collision::MergeConflict;
use std::collections::BTreeMap;

use super::row::{Rival, Row};
use crate::branches::{Base, Candidate, Comparison, MOST_ORDERED, Side, Survey};
use crate::error::Result;
use crate::git::Oid;
use crate::model::text::abbreviate;
use crate::work::LineState;
use crate::workspace::Workspace;

const MOST_PATHS: usize = 10;
const MOST_HUNKS: usize = 50;
/// Pairs grow with the square of the lines. Past so many, a line is compared with the base alone.
const MOST_PAIRED: usize = 100;

/// `rows` are by the places of their sides. Returns what to give `git merge`, in turn.
pub fn fill_in(
    ws: &Workspace,
    base: &Base,
    Survey { sides, .. }: &Survey,
    rows: &mut BTreeMap<usize, Row>,
) -> Vec<String> {
    let has_work = |side: &Side| side.standing.fork.is_some() && !side.own.is_empty();
    let of_base: Vec<_> = (0..sides.len()).filter(|place| sides[*place].is_base).collect();
    let others: Vec<_> = (0..sides.len())
        .filter(|place| !sides[*place].is_base && has_work(&sides[*place]))
        .collect();
    let mut places = Vec::new();
    for (rank, &one) in others.iter().enumerate() {
        places.extend(of_base.iter().map(|base| [one, *base]));
        places.extend(others.iter().take(MOST_PAIRED).skip(rank + 1).map(|other| [one, *other]));
        if let Some(row) = rows.get_mut(&one).filter(|_| rank >= MOST_PAIRED) {
            row.unknown.push("it is compared with the base alone".into());
        }
    }
    let pairs: Vec<_> = places.iter().map(|pair| pair.map(|place| &sides[place])).collect();
    let comparisons = ws.branches().compare(&pairs, Depth::Paths);
    let has_conflict = |comparison: &Result<Comparison>| {
        comparison.as_ref().is_ok_and(|one| !one.conflicts.is_empty())
    };
    let rivalries: Vec<_> = places
        .iter()
        .zip(&comparisons)
        .filter(|(_, one)| has_conflict(one))
        .map(|(pair, _)| *pair)
        .collect();
    // A conflict with the base's commits is the branch's to resolve. Any other is on both rows.
    let mut told = Vec::new();
    for ([one, other], comparison) in places.into_iter().zip(comparisons) {
        if !sides[other].is_base {
            told.push(([other, one], comparison.clone()));
        }
        told.push(([one, other], comparison));
    }
    let (places, mut comparisons): (Vec<_>, Vec<_>) = told.into_iter().unzip();
    let pairs: Vec<_> = places.iter().map(|pair| pair.map(|place| &sides[place])).collect();
    ws.branches().tell_each_change_once(&pairs, &mut comparisons);
    for ([own, rival], comparison) in places.into_iter().zip(comparisons) {
        let Some(row) = rows.get_mut(&own) else { continue };
        match &comparison {
            Ok(comparison) if comparison.conflicts.is_empty() => {}
            Ok(comparison) => row.conflicts.push(rival_of(&sides[rival], comparison)),
            Err(error) if row.unknown.len() < 3 => {
                let cause = abbreviate(&error.message, 200);
                row.unknown
                    .push(format!("it is not compared with {}: {cause}", sides[rival].line.name()));
            }
            Err(_) => {}
        }
    }
    let order = base.commit().map(|tip| put_in_order(ws, tip, sides, &rivalries, rows));
    ws.or_warn(order.transpose()).unwrap_or_default()
}

fn rival_of(side: &Side, comparison: &Comparison) -> Rival {
    Rival {
        branch: side.line.branch.clone(),
        worktree: side.line.worktree.as_ref().map(|worktree| worktree.root.display().to_string()),
        paths: comparison
            .conflicts
            .iter()
            .take(MOST_PATHS)
            .map(|conflict| conflict.path.clone())
            .collect(),
        paths_total: comparison.conflicts.len(),
        hunks: Vec::new(),
    }
}

/// Adds the text of each of the row's conflicts.
pub fn add_hunks(ws: &Workspace, Survey { sides, .. }: &Survey, row: &mut Row) {
    let side_named = |name: &str| sides.iter().find(|side| side.line.name() == name);
    let Some(own) = side_named(&row.line.name()) else { return };
    for rival in row.conflicts.iter_mut().take(MOST_PATHS) {
        let pairs = Vec::from_iter(side_named(rival.name()).map(|other| [own, other]));
        let comparisons = ws.branches().compare(&pairs, Depth::Hunks).into_iter();
        let conflicts = comparisons.flat_map(|one| ws.or_warn(one.map(|one| one.conflicts)));
        let hunks = conflicts.flat_map(|conflict| hunks_of(&conflict));
        rival.hunks =
            ws.first(hunks, MOST_HUNKS, "conflict hunk", "`git merge` shows them all").items;
    }
}

fn hunks_of(conflict: &MergeConflict) -> Vec<WholeHunk> {
    let of_file = WholeHunk {
        path: conflict.path.clone(),
        cause: conflict.cause().into(),
        line: None,
        base: None,
        own: None,
        theirs: None,
    };
    if conflict.hunks.is_empty() {
        return vec![of_file];
    }
    let bounded = |text: &str| Some(bounds::DOCUMENT.excerpt(text, "the hunk is longer"));
    let hunks = conflict.hunks.iter().map(|hunk| WholeHunk {
        line: Some(hunk.lines.from),
        base: bounded(&hunk.base),
        own: bounded(&hunk.ours),
        theirs: bounded(&hunk.theirs),
        ..of_file.clone()
    });
    hunks.collect()
}

fn put_in_order(
    ws: &Workspace,
    base: Oid,
    sides: &[Side],
    rivalries: &[[usize; 2]],
    rows: &mut BTreeMap<usize, Row>,
) -> Result<Vec<String>> {
    let mut places = Vec::new();
    for (place, row) in rows.iter_mut().filter(|(_, row)| row.state == LineState::Unmerged) {
        match &row.reverted_by {
            _ if row.dismissed => row.held = Some("was dismissed".into()),
            Some(commit) => row.held = Some(format!("was merged, and {commit:.10} reverted that")),
            None if places.len() == MOST_ORDERED => {
                row.held = Some(format!("is past the {MOST_ORDERED} that are put in order"))
            }
            None => places.push(*place),
        }
    }
    // What has waited longest goes first. The order must not change with a heartbeat.
    places.sort_by_cached_key(|place| {
        (
            ws.checkout.read_commit(sides[*place].head).ok().map(|commit| commit.time),
            sides[*place].line.name(),
        )
    });
    let rivals_of = |place: usize| {
        let pairs = rivalries.iter().filter(move |pair| pair.contains(&place));
        pairs.flatten().copied().filter(move |other| *other != place)
    };
    // The caller's files on the base are in nobody's way until they are committed, which git's merge then shows.
    let is_committed_base =
        |place: usize| sides[place].is_base && sides[place].uncommitted.is_empty();
    let candidate = |&place: &usize| Candidate {
        head: sides[place].head,
        branch: sides[place].line.branch.clone(),
        conflicts_with_base: rivals_of(place).any(is_committed_base),
        rivals: rivals_of(place)
            .filter_map(|rival| places.iter().position(|place| *place == rival))
            .collect(),
    };
    let order = ws.branches().order(base, &Vec::from_iter(places.iter().map(candidate)))?;

    let steps: Vec<_> = order.steps.iter().map(|step| places[*step]).collect();
    for (number, place) in (1..).zip(&steps) {
        rows.entry(*place).and_modify(|row| row.merge_order = Some(number));
    }
    for held in order.rest {
        let place = places[held.place];
        let in_the_way =
            rivals_of(place).filter(|rival| sides[*rival].is_base || steps.contains(rival));
        let names: Vec<_> = in_the_way.map(|rival| sides[rival].line.name()).collect();
        let names =
            if names.is_empty() { "the merged branches together".into() } else { names.join(", ") };
        let reason = match (&held.files[..], held.behind) {
            ([], Some(parent)) => format!("is stacked on {}", sides[places[parent]].line.name()),
            ([], None) => format!("will conflict with {names}"),
            (files, _) => {
                format!("will conflict with {names} in {}", abbreviate(&files.join(", "), 200))
            }
        };
        rows.entry(place).and_modify(|row| row.held = Some(reason));
    }
    Ok(steps.into_iter().map(|place| revision_of(ws, &sides[place])).collect())
}

/// What git knows the side's commit by.
fn revision_of(ws: &Workspace, Side { line, head, .. }: &Side) -> String {
    match (&line.branch, &line.upstream) {
        (_, Some((upstream, _))) if line.is_behind => upstream.clone(),
        (Some(branch), _) if !line.is_remote && ws.checkout.has_tag(branch) => {
            format!("heads/{branch}")
        }
        (Some(branch), _) => branch.clone(),
        (None, _) => format!("{:.10}", head.to_string()),
    }
}
