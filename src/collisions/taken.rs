//! A takeover copies uncommitted files. The copies that stay behind are in nobody's way.

use std::cell::LazyCell;

use crate::branches::Survey;
use crate::workspace::Workspace;

pub fn set_taken_files_aside(ws: &Workspace, survey: &mut Survey) {
    let sessions = LazyCell::new(|| ws.presence.sessions());
    for side in
        survey.sides.iter_mut().filter(|side| !side.is_own() && !side.uncommitted.is_empty())
    {
        let Some(worktree) = side.worktree().cloned() else { continue };
        let there = sessions.iter().filter(|session| worktree.is(&session.worktree, &ws.worktree));
        for taken in there.filter_map(|session| session.taken_files.as_ref()) {
            side.set_aside(|path| {
                taken.paths.iter().any(|one| one == path)
                    && worktree.stamp_of(path).1 < taken.at.as_microsecond()
            });
        }
    }
}
