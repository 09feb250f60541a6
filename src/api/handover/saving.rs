//! Saving a session's uncommitted work.

use std::collections::HashSet;

use serde::Serialize;

use super::FILES_SHOWN;
use crate::api::Api;
use crate::checkout::dirt::Dirt;
use crate::checkout::parcel::Wrapped;
use crate::checkout::settings;
use crate::checkout::worktrees::Tree;
use crate::error::Result;
use crate::model::text::counted;
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};
use crate::presence::{Origin, SavedWork};

#[derive(Debug, Serialize)]
pub struct Saved {
    pub files: Vec<String>,
    pub files_total: usize,
    /// Those past the limits, and those that are no ordinary file.
    pub skipped: Vec<String>,
    pub skipped_total: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::api) enum Occasion {
    Handoff,
    SessionEnd,
}

impl Api {
    pub(in crate::api) fn is_saving_work(&self) -> bool {
        !matches!(self.checkout.flag(settings::SAVE_WORK), Ok(Some(false)))
    }

    /// That of the worktree that the caller is in. What it saved before stays.
    pub(in crate::api) fn save_work(&self, occasion: Occasion) -> Result<Option<Saved>> {
        let Some(tree) = self.checkout.own_tree().filter(|_| self.is_saving_work()) else {
            return Ok(None);
        };
        let dirt = tree.dirt()?.within(Limits::SAVING, &HashSet::new());
        if dirt.is_empty() && dirt.left_out.is_empty() {
            return Ok(None);
        }
        let origin = Origin {
            worktree: self.worktree.clone(),
            branch: tree.head.branch.clone(),
            fingerprint: tree.fingerprint(&dirt),
            task: self.session.as_ref().and_then(|session| session.task().cloned()),
            is_handoff: occasion == Occasion::Handoff,
        };
        let is_the_same = |known: &Origin| {
            let is_handoff = origin.is_handoff || known.is_handoff;
            *known == Origin { is_handoff, ..origin.clone() }
        };
        // A session's end often follows its handoff with nothing changed in between.
        let newest = self.presence.saves(&self.identity.id).into_iter().next().and_then(Result::ok);
        let is_saved =
            newest.is_some_and(|save| save.work.origin.as_ref().is_some_and(is_the_same));
        if is_saved && occasion == Occasion::SessionEnd {
            return Ok(None);
        }

        let (work, pack) = self.wrap(&tree, &dirt)?;
        let work = SavedWork { origin: Some(origin), ..work };
        // Whoever takes a handoff is told what it skipped, even if that was all.
        if !work.files.is_empty() || occasion == Occasion::Handoff {
            self.presence.save_work(&self.identity.id, &work, &pack)?;
        }
        self.warn_of_skipped(&work);
        Ok(Some(Saved {
            files: work.files.iter().take(FILES_SHOWN).cloned().collect(),
            files_total: work.files.len(),
            skipped: work.skipped,
            skipped_total: work.left_out_total,
        }))
    }

    /// `dirt` must be within [`Limits::SAVING`].
    pub(super) fn wrap(&self, tree: &Tree, dirt: &Dirt) -> Result<(SavedWork, Vec<u8>)> {
        let Wrapped { parcel, files, mut left_out } =
            self.checkout.scratch(tree)?.wrap(tree, dirt)?;
        let left_out_total = left_out.len();
        left_out.sort_by_key(|file| file.cause);
        left_out.truncate(FILES_SHOWN);
        let head = tree.head.commit.clone();
        let base = self.checkout.base(None)?.commit;
        let commits =
            head.as_ref().and_then(|head| self.checkout.commits_beyond(base.as_deref(), head));
        let work = SavedWork {
            saved_at: self.now(),
            origin: None,
            head,
            commits: commits.unwrap_or_default(),
            files,
            skipped: left_out.iter().map(|file| file.path.clone()).collect(),
            left_out,
            left_out_total,
            manifest: parcel.manifest,
        };
        Ok((work, parcel.pack))
    }

    pub(super) fn warn_of_skipped(&self, work: &SavedWork) {
        let mut left_out = work.left_out.clone();
        if left_out.is_empty() {
            let past_limit =
                |path: &String| LeftOut { path: path.clone(), cause: Obstacle::PastLimit };
            left_out.extend(work.skipped.iter().map(past_limit));
        }
        if !left_out.is_empty() {
            let count = counted(work.left_out_total.max(left_out.len()), "file");
            self.warn(format!(
                "skipped {count}: {}",
                LeftOut::described(&left_out, Limits::SAVING)
            ));
        }
    }
}
