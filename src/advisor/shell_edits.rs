//! The files that a shell command has changed. No client lists them, so each worktree's uncommitted
//! files are compared with what any hook last saw of them.

use jiff::Timestamp;

use crate::checkout::trees;
use crate::checkout::worktrees::STAMP_LAG;
use crate::error::Result;
use crate::model::agent::Stamps;
use crate::model::shell::Effects;
use crate::workspace::Workspace;

const MOST_STAMPS: usize = 10_000;
const MOST_OTHER_WORKTREES: usize = 3;
const MOST_COMMITS: usize = 5;

/// Returns absolute paths. `started_at` is a time before the command began.
pub fn shell_edits(
    ws: &Workspace,
    effects: &Effects,
    started_at: Option<Timestamp>,
) -> Result<Vec<String>> {
    let absolute =
        |word: &String| ws.checkout.absolute(word.as_ref()).to_string_lossy().into_owned();
    let named: Vec<_> = effects.named.iter().map(absolute).collect();
    let mut edited = edits_here(ws, effects, &named, started_at)?;
    if effects.may_write {
        let inside =
            effects.directories.iter().map(|directory| absolute(&format!("{directory}file")));
        let places: Vec<_> = inside.chain(named.iter().cloned()).collect();
        let others =
            ws.by_checkout(&places).into_iter().filter_map(|paths| ws.where_paths_lead(&paths));
        for (there, _) in others.take(MOST_OTHER_WORKTREES) {
            edited.extend(edits_here(&there, effects, &named, started_at)?);
        }
    }
    Ok(edited)
}

fn edits_here(
    ws: &Workspace,
    effects: &Effects,
    named: &[String],
    started_at: Option<Timestamp>,
) -> Result<Vec<String>> {
    let Some(worktree) = ws.checkout.own_worktree() else { return Ok(Vec::new()) };
    let stamped = |path: String| (path.clone(), worktree.stamp_of(&path));
    let uncommitted = worktree.uncommitted()?.changed().into_keys().take(MOST_STAMPS);
    let mut now: Stamps = uncommitted.map(stamped).collect();
    let before = ws.presence.restamp(&worktree.id, |stamps| stamps.replace(now.clone())).flatten();
    if !effects.may_write {
        return Ok(Vec::new());
    }
    if effects.commit_directory.is_some() {
        now.extend(just_committed(ws, started_at)?.into_iter().map(stamped));
    }
    let named: Vec<_> = named.iter().filter_map(|path| ws.checkout.relative(path).ok()).collect();
    let is_new = |written: i64| {
        written == 0 || started_at.is_none_or(|start| written >= start.as_microsecond() - STAMP_LAG)
    };
    now.retain(|path, stamp| match &before {
        Some(before) => {
            before.get(path) != Some(stamp) && (named.contains(path) || is_new(stamp.1))
        }
        None => named.contains(path) || (started_at.is_some() && stamp.1 != 0 && is_new(stamp.1)),
    });
    Ok(now.keys().map(|path| worktree.root.join(path).to_string_lossy().into_owned()).collect())
}

/// The files of HEAD's commit, and of those before it that were made since `started_at`.
fn just_committed(ws: &Workspace, started_at: Option<Timestamp>) -> Result<Vec<String>> {
    let mut files = Vec::new();
    let mut next = ws.checkout.head().commit;
    for age in 0..MOST_COMMITS {
        let Some(commit) = next.map(|id| ws.checkout.read_commit(id)).transpose()? else { break };
        let is_new = age == 0
            || started_at.is_some_and(|start| commit.time.as_second() >= start.as_second());
        let ([parent], true) = (&commit.parents[..], is_new) else { break };
        files.extend(trees::changed(&ws.checkout.differences(*parent, commit.id)?).into_keys());
        next = Some(*parent);
    }
    Ok(files)
}
