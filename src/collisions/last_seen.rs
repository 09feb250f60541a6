//! The conflicts that were found when someone last looked from this worktree.

use super::collision::Collision;
use crate::workspace::Workspace;

const MOST_KEPT: usize = 100;

pub fn last_collisions(ws: &Workspace) -> Vec<Collision> {
    ws.presence.last_collisions(ws.worktree.id.as_deref().unwrap_or_default())
}

/// Keeps the conflicts `found` as this worktree's last seen, in place of those that `was_looked_for`.
/// Returns those of the latter that are gone.
pub fn remember(
    ws: &Workspace,
    found: &[Collision],
    was_looked_for: impl Fn(&Collision) -> bool,
) -> Vec<Collision> {
    let own = found.iter().filter(|one| one.is_conflict() && one.seen_from.is_none());
    let mut kept: Vec<_> =
        own.map(|one| Collision { hunk: None, own_hunk: None, ..one.clone() }).collect();
    // Other users can read this, and a prompt is private.
    kept.iter_mut().flat_map(|one| &mut one.other.sessions).for_each(|worker| worker.asked = None);
    let mut known = last_collisions(ws);
    let is_news = !kept.is_empty() || !known.is_empty();
    known.retain(|old| kept.iter().all(|new| new.key() != old.key()));
    let gone = known.extract_if(.., |old| was_looked_for(old)).collect();
    kept.extend(known);
    kept.truncate(MOST_KEPT);
    if is_news && ws.local_dir().exists() {
        ws.presence.keep_collisions(ws.worktree.id.as_deref().unwrap_or_default(), &kept);
    }
    gone
}
