//! Saving a session's uncommitted work, and bringing it into another worktree.

use serde::Serialize;

use crate::api::journal::Peer;
use crate::api::{Api, bounds};
use crate::checkout::carry::{Delivery, Parcel};
use crate::checkout::scratch::Scratch;
use crate::checkout::settings;
use crate::checkout::worktrees::{Dirt, Tree};
use crate::error::{Code, Error, Result};
use crate::model::limits::grouped;
use crate::model::session::Session;
use crate::model::text::{abbreviate, counted};
use crate::presence::SavedWork;

const LARGEST_FILE: u64 = 10_000_000;
const MOST_BYTES: u64 = 50_000_000;
const MOST_FILES: usize = 5_000;
const FILES_SHOWN: usize = 50;

#[derive(Debug, Serialize)]
pub struct Saved {
    pub files: Vec<String>,
    pub files_total: usize,
    /// Those past the size limit.
    pub skipped: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Brought {
    /// The files that changed here, or in a dry run would.
    pub files: Vec<String>,
    pub files_total: usize,
    /// Their commits that this branch lacks, newest first.
    pub commits: Vec<String>,
    pub diff: Option<String>,
}

/// Work that merges, and has not been applied yet.
pub struct Prepared {
    delivery: Option<(Scratch, Delivery)>,
    pub brought: Brought,
}

impl Prepared {
    pub fn apply(&self) -> Result<()> {
        self.delivery.as_ref().map_or(Ok(()), |(scratch, delivery)| scratch.apply(delivery))
    }
}

impl Api {
    pub(in crate::api) fn is_saving_work(&self) -> bool {
        !matches!(self.checkout.flag(settings::SAVE_WORK), Ok(Some(false)))
    }

    /// That of the worktree that the caller is in.
    pub(in crate::api) fn save_work(&self) -> Result<Option<Saved>> {
        let Some(tree) = self.checkout.own_tree().filter(|_| self.is_saving_work()) else {
            return Ok(None);
        };
        let dirt = tree.dirt()?;
        if !dirt.nested.is_empty() {
            let names = abbreviate(&dirt.nested.join(", "), 400);
            self.warn(format!("a repository inside this one is not saved: {names}"));
        }
        if dirt.files.is_empty() {
            // What was saved before has been committed since, unless it was thrown away.
            if self
                .presence
                .saved_work(&self.identity.id)
                .is_some_and(|old| old.head != tree.head.commit)
            {
                self.presence.drop_saved_work(&self.identity.id);
            }
            return Ok(None);
        }
        let (work, parcel) = self.wrap(&tree, &dirt)?;
        self.presence.save_work(&self.identity.id, &work, &parcel.pack)?;
        self.warn_of_skipped(&work);
        let first = |files: &[String]| files.iter().take(FILES_SHOWN).cloned().collect();
        Ok(Some(Saved {
            files: first(&work.files),
            files_total: work.files.len(),
            skipped: first(&work.skipped),
        }))
    }

    /// Merges the uncommitted work of `peer` with this worktree's files, and changes none.
    pub(super) fn prepare_changes(&self, peer: &Peer, wants_diff: bool) -> Result<Prepared> {
        let trees = self.checkout.trees();
        let own = trees.iter().find(|tree| tree.is_own).ok_or_else(|| {
            Error::new(Code::BadDirectory, "this is no worktree", "run it in one")
        })?;
        let theirs = peer
            .session
            .as_ref()
            .and_then(|session| self.tree_left_by(session, &trees, &self.presence.sessions()));
        let standing = theirs
            .filter(|tree| !tree.is_own)
            .map(|tree| tree.dirt().map(|dirt| (tree, dirt)))
            .transpose()?;
        // The worktree is fresher, unless what was saved has gone from it without a commit.
        let saved = self.presence.saved_work(&peer.id);
        let has_lost_work = |tree: &Tree, dirt: &Dirt| {
            saved.as_ref().is_some_and(|saved| {
                saved.head == tree.head.commit
                    && !saved.files.iter().all(|file| dirt.files.contains_key(file))
            })
        };
        let mut standing = standing.filter(|(_, dirt)| !dirt.files.is_empty());
        if let Some((tree, _)) = standing.take_if(|(tree, dirt)| has_lost_work(tree, dirt)) {
            self.warn(format!(
                "this is the work as it was saved; {} has other uncommitted changes now",
                tree.root.display()
            ));
        }
        let found = match standing {
            Some((tree, dirt)) => Some(self.wrap(tree, &dirt)?),
            None => self
                .presence
                .saved_pack(&peer.id)
                .map(|(work, pack)| (work.clone(), Parcel { commit: work.commit, pack })),
        };
        let mut brought = Brought {
            commits: self.commits_lacking(peer, theirs, found.as_ref().map(|(work, _)| work)),
            ..Brought::default()
        };
        let Some((work, parcel)) = found else {
            if theirs.is_none_or(|tree| !tree.is_own) {
                self.warn(format!("no uncommitted work of {} is saved, or in a worktree that they were the last to use", peer.name));
            }
            return Ok(Prepared { delivery: None, brought });
        };
        self.warn_of_skipped(&work);
        let scratch = self.checkout.scratch(own)?;
        let delivery = scratch.unwrap(&parcel, &own.dirt()?)?;
        refuse_if_blocked(&delivery, &brought.commits)?;
        brought.files_total = delivery.files.len();
        brought.files = delivery.files.iter().take(FILES_SHOWN).cloned().collect();
        if wants_diff {
            brought.diff =
                Some(bounds::DOCUMENT.excerpt(&scratch.diff(&delivery)?, "the diff is longer"));
        }
        Ok(Prepared { delivery: Some((scratch, delivery)), brought })
    }

    /// The worktree that `session` left, unless someone but the caller has worked there since.
    pub(super) fn tree_left_by<'t>(
        &self,
        session: &Session,
        trees: &'t [Tree],
        sessions: &[Session],
    ) -> Option<&'t Tree> {
        let is_successor = |other: &Session| {
            other.worktree.is(&session.worktree)
                && other.id != self.identity.id
                && other.intent_at > Some(session.last_seen)
        };
        let tree = trees
            .iter()
            .find(|tree| tree.exists() && tree.is(&session.worktree, &self.worktree))?;
        (!sessions.iter().any(is_successor)).then_some(tree)
    }

    fn commits_lacking(
        &self,
        peer: &Peer,
        tree: Option<&Tree>,
        work: Option<&SavedWork>,
    ) -> Vec<String> {
        let branch = peer
            .session
            .as_ref()
            .and_then(|session| Some(format!("refs/heads/{}", session.branch.as_ref()?)));
        let tips = [
            tree.and_then(|tree| tree.head.commit.clone()),
            work.and_then(|work| work.head.clone()),
            branch,
        ];
        let mut listed = tips.into_iter().flatten().filter_map(|tip| {
            self.checkout.commits_beyond(self.checkout.head().commit.as_deref(), &tip)
        });
        // Once git has pruned them, only their names are left.
        let pruned = || {
            let saved = work.iter().flat_map(|work| &work.commits);
            saved
                .filter(|line| {
                    self.checkout.commit(line.split(' ').next().unwrap_or_default()).is_none()
                })
                .cloned()
                .collect()
        };
        let short = |line: String| {
            line.split_once(' ').map_or(line.clone(), |(id, subject)| {
                format!("{id:.10} {}", abbreviate(subject, 100))
            })
        };
        listed.next().unwrap_or_else(pruned).into_iter().map(short).collect()
    }

    fn wrap(&self, tree: &Tree, dirt: &Dirt) -> Result<(SavedWork, Parcel)> {
        let mut by_size: Vec<_> =
            dirt.files.keys().map(|path| (tree.size_of(path), path.clone())).collect();
        by_size.sort();
        let (mut files, mut skipped, mut total) = (Vec::new(), Vec::new(), 0);
        for (size, path) in by_size {
            total += size;
            let fits = size <= LARGEST_FILE && total <= MOST_BYTES && files.len() < MOST_FILES;
            if fits { files.push(path) } else { skipped.push(path) }
        }
        files.sort();
        let parcel = self.checkout.scratch(tree)?.wrap(tree, dirt, &skipped)?;
        let (head, base) = (tree.head.commit.clone(), self.checkout.base(None)?.commit);
        let commits = head
            .as_ref()
            .and_then(|head| self.checkout.commits_beyond(base.as_deref(), head))
            .unwrap_or_default();
        Ok((
            SavedWork {
                saved_at: self.now(),
                head,
                commits,
                files,
                skipped,
                commit: parcel.commit.clone(),
            },
            parcel,
        ))
    }

    fn warn_of_skipped(&self, work: &SavedWork) {
        if !work.skipped.is_empty() {
            let [each, all] = [LARGEST_FILE, MOST_BYTES].map(|bytes| grouped(bytes as usize));
            let (count, names) =
                (counted(work.skipped.len(), "file"), abbreviate(&work.skipped.join(", "), 400));
            self.warn(format!("skipped {count} past the limits of {each} bytes each, and {all} bytes or {} files in all: {names}", grouped(MOST_FILES)));
        }
    }
}

fn refuse_if_blocked(delivery: &Delivery, commits: &[String]) -> Result<()> {
    let clashes =
        delivery.clashes.iter().map(|clash| format!("\n  {}: {}", clash.path, clash.cause()));
    let ignored = delivery
        .in_the_way
        .iter()
        .map(|path| format!("\n  {path}: a file that git does not watch is in its way"));
    let problems: String = clashes.chain(ignored).take(FILES_SHOWN).collect();
    if problems.is_empty() {
        return Ok(());
    }
    let hint = match commits.first() {
        Some(newest) => format!(
            "their work rests on {} that this branch lacks, up to {newest}; merge that first, or take over without the changes",
            counted(commits.len(), "commit")
        ),
        None => "move your own changes to those files aside, or take over without the changes"
            .to_owned(),
    };
    Err(Error::new(
        Code::MergeConflict,
        format!("their changes do not merge with this worktree, and nothing was done:{problems}"),
        hint,
    ))
}
