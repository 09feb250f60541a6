//! Who else has changed some paths.

use std::cell::LazyCell;

use schemars::JsonSchema;
use serde::Serialize;

use super::side_view::SideView;
use crate::error::{Result, advice, command};
use crate::model::pattern::Pattern;
use crate::workspace::Workspace;

const MOST_SHOWN: usize = 5;

/// Changes of another worktree, or of the base, that this one lacks.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Unmerged {
    #[serde(flatten)]
    pub side: SideView,
    pub files: Vec<String>,
    pub files_total: usize,
    /// Whether any of them is not committed yet.
    pub uncommitted: bool,
}

pub fn unmerged_elsewhere(ws: &Workspace, paths: &[Pattern]) -> Vec<Unmerged> {
    let found = ws.or_warn(look_elsewhere(ws, paths));
    let found = ws.first(found, MOST_SHOWN, "more worktree", "all have changed these paths").items;
    if !found.is_empty() {
        ws.hint(advice![
            command("collisions", "collisions"),
            " tells whether those changes would merge with yours"
        ]);
    }
    found
}

pub fn look_elsewhere(ws: &Workspace, paths: &[Pattern]) -> Result<Vec<Unmerged>> {
    let is_wanted = ws.touching(paths);
    let base = ws.branches().base(None)?;
    let found =
        ws.branches().changes_elsewhere(&base, paths, |file| is_wanted(&Pattern::file(file)))?;
    let sessions = LazyCell::new(|| ws.presence.sessions());
    let unmerged = found.into_iter().map(|changes| Unmerged {
        side: SideView::new(ws, changes.line.branch, changes.line.worktree.as_ref(), &sessions),
        uncommitted: changes.has_uncommitted,
        files_total: changes.files.len(),
        files: changes.files.into_iter().take(MOST_SHOWN).collect(),
    });
    Ok(unmerged.collect())
}
