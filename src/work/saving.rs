//! Saving a session's uncommitted work.

use std::collections::HashSet;

use serde::Serialize;

use crate::checkout::settings;
use crate::checkout::uncommitted::Uncommitted;
use crate::checkout::work_pack::PackedWork;
use crate::checkout::worktrees::Worktree;
use crate::error::Result;
use crate::model::text::counted;
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};
use crate::presence::{Origin, SavedWork};
use crate::workspace::Workspace;

pub const FILES_SHOWN: usize = 50;

#[derive(Debug, Serialize)]
pub struct Saved {
    pub files: Vec<String>,
    pub files_total: usize,
    /// Those past the limits, and those that are no ordinary file.
    pub skipped: Vec<String>,
    pub skipped_total: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Handoff,
    SessionEnd,
}

pub fn is_saving_work(ws: &Workspace) -> bool {
    !matches!(ws.checkout.flag(settings::SAVE_WORK), Ok(Some(false)))
}

/// Saves the work in the caller's worktree. What the caller saved before stays.
pub fn save_work(ws: &Workspace, occasion: Occasion) -> Result<Option<Saved>> {
    let Some(worktree) = ws.checkout.own_worktree().filter(|_| is_saving_work(ws)) else {
        return Ok(None);
    };
    let uncommitted = worktree.uncommitted()?.within(Limits::SAVING, &HashSet::new());
    let newest = ws.presence.saves(&ws.identity.id).into_iter().next().and_then(Result::ok);
    let is_clean = uncommitted.is_empty() && uncommitted.left_out.is_empty();
    // A handoff of no files is recorded too, so that an earlier draft is not taken for its work.
    if is_clean && (newest.is_none() || occasion == Occasion::SessionEnd) {
        return Ok(None);
    }
    let origin = Origin {
        worktree: ws.worktree.clone(),
        branch: worktree.head.branch.clone(),
        fingerprint: worktree.fingerprint(&uncommitted),
        task: ws.session.as_ref().and_then(|session| session.progress.task().cloned()),
        is_handoff: occasion == Occasion::Handoff,
    };
    let is_the_same = |known: &Origin| {
        let is_handoff = origin.is_handoff || known.is_handoff;
        *known == Origin { is_handoff, ..origin.clone() }
    };
    // A session's end often follows its handoff with nothing changed in between.
    let is_saved = newest.is_some_and(|save| save.work.origin.as_ref().is_some_and(is_the_same));
    if is_saved && occasion == Occasion::SessionEnd {
        return Ok(None);
    }

    let (work, pack) = pack_work(ws, &worktree, &uncommitted)?;
    let work = SavedWork { origin: Some(origin), ..work };
    // Whoever takes a handoff is told what it skipped, even if that was all.
    if !work.files.is_empty() || occasion == Occasion::Handoff {
        ws.presence.save_work(&ws.identity.id, &work, &pack)?;
    }
    warn_of_skipped(ws, &work);
    Ok((!is_clean).then(|| Saved {
        files: work.files.iter().take(FILES_SHOWN).cloned().collect(),
        files_total: work.files.len(),
        skipped: work.skipped,
        skipped_total: work.left_out_total,
    }))
}

/// `uncommitted` must be within [`Limits::SAVING`].
pub fn pack_work(
    ws: &Workspace,
    worktree: &Worktree,
    uncommitted: &Uncommitted,
) -> Result<(SavedWork, Vec<u8>)> {
    let PackedWork { work: packed, files, mut left_out } =
        ws.checkout.scratch(worktree)?.pack_work(worktree, uncommitted)?;
    let left_out_total = left_out.len();
    left_out.sort_by_key(|file| file.cause);
    left_out.truncate(FILES_SHOWN);
    let head = worktree.head.commit;
    let base = ws.or_warn(ws.branches().base(None)).commit();
    let commits = head.and_then(|head| ws.checkout.commits_beyond(base, head));
    let work = SavedWork {
        saved_at: ws.now(),
        origin: None,
        head,
        commits: commits.unwrap_or_default(),
        files,
        skipped: left_out.iter().map(|file| file.path.clone()).collect(),
        left_out,
        left_out_total,
        manifest: packed.manifest,
    };
    Ok((work, packed.pack))
}

pub fn warn_of_skipped(ws: &Workspace, work: &SavedWork) {
    let mut left_out = work.left_out.clone();
    if left_out.is_empty() {
        let past_limit = |path: &String| LeftOut { path: path.clone(), cause: Obstacle::PastLimit };
        left_out.extend(work.skipped.iter().map(past_limit));
    }
    if !left_out.is_empty() {
        let count = counted(work.left_out_total.max(left_out.len()), "file");
        ws.warn(format!("skipped {count}: {}", LeftOut::described(&left_out, Limits::SAVING)));
    }
}
