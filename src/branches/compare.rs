//! Comparing sides, many pairs at a time.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::survey::Side;
use super::{Branches, in_parallel};
use crate::cache::Memos;
use crate::checkout::merging::Merge;
use crate::checkout::scratch::Scratch;
use crate::checkout::uncommitted::Uncommitted;
use crate::checkout::worktrees::Worktree;
use crate::error::{Code, Error, Result};
use crate::git::Oid;
use crate::model::collision::{self, Change, Changed, MergeConflict, may_conflict};
use crate::model::uncommitted::{LeftOut, Limits};

/// A larger file is not hashed on the mere chance that it is another one, renamed.
const LARGEST_RENAMED: u64 = 10_000_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Comparison {
    /// Those that the work of both plays a part in.
    pub conflicts: Vec<MergeConflict>,
    /// Files that both changed, and that merge.
    pub shared: Vec<String>,
    /// How many conflicts are between the other's work and what the base has gained.
    pub not_ours: usize,
}

/// How much is wanted of each conflict.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// A conflict then has only a digest, by which to tell it from another.
    Paths,
    Hunks,
}

/// A comparison that needs git.
struct Job<'s> {
    key: String,
    sides: [&'s Side; 2],
    /// The uncommitted files of each side that can matter to the other.
    files: [Uncommitted; 2],
    /// Where each side's own work starts, unless that is where the two parted.
    starts: [Option<Oid>; 2],
    /// What both have changed since they parted.
    shared: Changed,
}

enum Plan<'s> {
    Known(Comparison),
    Merge(Box<Job<'s>>),
}

/// The commit with a worktree's files, and those that git could not read for it, by the worktree's id.
type Snapshots<'s> = HashMap<&'s str, Result<(Oid, Vec<LeftOut>)>>;

impl Branches {
    pub fn compare(&self, pairs: &[[&Side; 2]], depth: Depth) -> Vec<Result<Comparison>> {
        let plans: Vec<_> = pairs.iter().map(|sides| self.plan(*sides, depth)).collect();
        let jobs = plans
            .iter()
            .filter_map(|plan| if let Ok(Plan::Merge(job)) = plan { Some(&**job) } else { None });
        let mut merged = self.run(&Vec::from_iter(jobs), depth).into_iter();
        let finish = |(plan, sides): (Result<Plan<'_>>, &[&Side; 2])| {
            let mut comparison = match plan? {
                Plan::Known(comparison) => comparison,
                Plan::Merge(_) => merged.next().expect("each job has a result")?,
            };
            let is_own = |path: &String| {
                sides.iter().all(|side| side.is_base || side.own.contains_key(path))
            };
            comparison.shared.retain(is_own);
            Ok(comparison)
        };
        plans.into_iter().zip(pairs).map(finish).collect()
    }

    /// Branches of one stack share commits, and so their conflicts. The first that has one keeps it.
    pub fn tell_each_change_once(
        &self,
        pairs: &[[&Side; 2]],
        comparisons: &mut [Result<Comparison>],
    ) {
        let contains = |tip: &Side, part: &Side| {
            part.standing.is_unmerged()
                && self.checkout.or_report(self.contains(tip.head, part.head))
        };
        let mut told: Vec<(&[&Side; 2], Vec<MergeConflict>)> = Vec::new();
        for (pair @ [ours, theirs], comparison) in pairs.iter().zip(comparisons) {
            let Ok(Comparison { conflicts, .. }) = comparison else { continue };
            for ([_, earlier], known) in
                told.iter().filter(|([same, _], _)| std::ptr::eq(*same, *ours))
            {
                let rest: Vec<_> =
                    conflicts.iter().filter_map(|one| one.clone().without(known)).collect();
                let is_repeat = rest.len() < conflicts.len();
                if is_repeat && (contains(theirs, earlier) || contains(earlier, theirs)) {
                    *conflicts = rest;
                }
            }
            if !conflicts.is_empty() {
                told.push((pair, conflicts.clone()));
            }
        }
    }

    fn plan<'s>(&self, sides: [&'s Side; 2], depth: Depth) -> Result<Plan<'s>> {
        let [ours, theirs] = sides;
        let clear = || Ok(Plan::Known(Comparison::default()));
        if sides.iter().any(|side| !side.is_base && side.standing.fork.is_none()) {
            return Err(unrelated());
        }
        // What the base gained is the base's to answer for, and not each line's that has it.
        let has_no_work = |side: &&Side| {
            !side.is_base && side.own.is_empty() && side.uncommitted.left_out.is_empty()
        };
        if sides.iter().any(has_no_work) {
            return clear();
        }
        let changes = [self.changes_of(ours, theirs)?, self.changes_of(theirs, ours)?];
        refuse_if_unread(&ours.uncommitted.left_out, &changes[1])?;
        refuse_if_unread(&theirs.uncommitted.left_out, &changes[0])?;
        let is_displaced = ours.is_displaced || theirs.is_displaced;
        if !is_displaced && !may_conflict(&changes[0], &changes[1]) {
            return clear();
        }
        let may_have_renames =
            is_displaced || collision::meet_in_a_deletion(&changes[0], &changes[1]);
        let files = [0, 1].map(|place| {
            sides[place].uncommitted.part(|path, size| {
                (may_have_renames && size <= LARGEST_RENAMED)
                    || collision::overlaps(path, &changes[1 - place])
            })
        });
        let contents = [0, 1].map(|place| {
            match sides[place].worktree().filter(|_| !files[place].is_empty()) {
                Some(worktree) => worktree.fingerprint(&files[place]),
                None => sides[place].head.to_string(),
            }
        });
        let starts = [ours.start(theirs), theirs.start(ours)];
        let key = self.key(format_args!("compare {contents:?} {starts:?}"));
        if let Some(known) = self.memos(depth).get(&key) {
            return Ok(Plan::Known(known));
        }

        let parted = self.checkout.divergence(ours.head, theirs.head)?;
        if parted.forks.is_empty() {
            return Err(unrelated());
        }
        let mut shared = collision::followed_by(parted.ours, files[0].changed());
        let other = collision::followed_by(parted.theirs, files[1].changed());
        if parted.forks.len() == 1 && !may_conflict(&shared, &other) {
            self.memos(depth).put(&key, &Comparison::default());
            return clear();
        }
        shared.retain(|path, _| other.contains_key(path));
        shared.extend(
            other.into_iter().filter(|(path, change)| {
                *change == Change::Deleted && changes[0].contains_key(path)
            }),
        );
        let starts = starts.map(|start| start.filter(|start| !parted.forks.contains(start)));
        Ok(Plan::Merge(Box::new(Job { key, sides, files, starts, shared })))
    }

    fn memos(&self, depth: Depth) -> &Memos {
        match depth {
            Depth::Paths => &self.rivalries,
            Depth::Hunks => &self.merges,
        }
    }

    /// For the base, that is all it has gained since it parted from `other`.
    fn changes_of<'s>(&self, side: &'s Side, other: &Side) -> Result<Cow<'s, Changed>> {
        if !side.is_base {
            return Ok(Cow::Borrowed(&side.own));
        }
        let gained = self.divergence(side.head, other.head)?.ours;
        Ok(Cow::Owned(collision::followed_by(gained, side.uncommitted.changed())))
    }

    fn run(&self, jobs: &[&Job<'_>], depth: Depth) -> Vec<Result<Comparison>> {
        if jobs.is_empty() {
            return Vec::new();
        }
        let scratch = match self.scratch() {
            Ok(scratch) => scratch,
            Err(error) => return vec![Err(error); jobs.len()],
        };
        let snapshots = snapshots_for(scratch, jobs);
        let works: Vec<_> = jobs.iter().map(|job| job.commits(&snapshots)).collect();
        let mut merges = HashMap::new();
        merge_into(&mut merges, scratch, works.iter().flatten().copied());
        let has_conflict =
            |work: &[Oid; 2]| merges[work].as_ref().is_ok_and(|merge| !merge.conflicts.is_empty());
        let mut controls = Vec::new();
        for (job, work) in jobs.iter().zip(&works) {
            controls.extend(
                work.iter()
                    .filter(|work| has_conflict(work))
                    .flat_map(|work| job.controls(*work))
                    .flatten(),
            );
        }
        merge_into(&mut merges, scratch, controls.into_iter());
        let judge = |(job, work): (&&Job<'_>, Result<[Oid; 2]>)| {
            job.judge(scratch, work?, &merges, depth)
                .inspect(|comparison| self.memos(depth).put(&job.key, comparison))
        };
        jobs.iter().zip(works).map(judge).collect()
    }
}

impl Job<'_> {
    fn commits(&self, snapshots: &Snapshots<'_>) -> Result<[Oid; 2]> {
        let mut commits = self.sides.map(|side| side.head);
        for (place, side) in
            self.sides.iter().enumerate().filter(|(place, _)| !self.files[*place].is_empty())
        {
            let Some(worktree) = side.worktree() else { continue };
            let (commit, refused) = snapshots[&*worktree.id].as_ref().map_err(Error::clone)?;
            refuse_if_unread(refused, &self.shared)?;
            commits[place] = *commit;
        }
        Ok(commits)
    }

    /// For each side, the same merge without its own work. It plays no part in what conflicts there too.
    fn controls(&self, [ours, theirs]: [Oid; 2]) -> [Option<[Oid; 2]>; 2] {
        [self.starts[0].map(|start| [start, theirs]), self.starts[1].map(|start| [ours, start])]
    }

    fn judge(
        &self,
        scratch: &Scratch,
        work: [Oid; 2],
        merges: &HashMap<[Oid; 2], Result<Merge>>,
        depth: Depth,
    ) -> Result<Comparison> {
        let with_hunks = |pair, for_showing| {
            let mut merge = merges[&pair].clone()?;
            scratch.add_hunks(&mut merge, for_showing).map(|()| merge)
        };
        let mut conflicts = with_hunks(work, depth == Depth::Hunks)?.conflicts;
        let mut not_ours = 0;
        for (place, control) in self.controls(work).into_iter().enumerate() {
            let Some(control) = control.filter(|_| !conflicts.is_empty()) else { continue };
            let anyway = with_hunks(control, false)?;
            let before = conflicts.len();
            conflicts =
                conflicts.into_iter().filter_map(|one| one.without(&anyway.conflicts)).collect();
            if place == 0 {
                not_ours = before - conflicts.len();
            }
            // The other's work adds nothing to where this side started, as after a squash.
            if anyway.conflicts.is_empty() && anyway.tree == scratch.tree_in(control[place])? {
                conflicts.clear();
            }
        }
        if depth == Depth::Paths {
            conflicts.iter_mut().for_each(MergeConflict::reduce_to_digest);
            return Ok(Comparison { conflicts, shared: Vec::new(), not_ours });
        }
        // A deleted file may be the old name of one that conflicts.
        let merges = |(path, change): &(&String, &Change)| {
            conflicts.iter().all(|one| **change != Change::Deleted && one.path != **path)
        };
        let shared = self.shared.iter().filter(merges).map(|(path, _)| path.clone()).collect();
        Ok(Comparison { conflicts, shared, not_ours })
    }
}

/// One snapshot of each worktree, with every file that any of the `jobs` needs.
fn snapshots_for<'s>(scratch: &Scratch, jobs: &[&Job<'s>]) -> Snapshots<'s> {
    let mut wanted = BTreeMap::new();
    for (side, files) in jobs.iter().flat_map(|job| job.sides.into_iter().zip(&job.files)) {
        if let Some(worktree) = side.worktree().filter(|_| !files.is_empty()) {
            let none = || (worktree, side.head, Uncommitted::default());
            wanted.entry(&*worktree.id).or_insert_with(none).2.extend(files);
        }
    }
    let wanted = Vec::from_iter(wanted);
    let take = |(id, (worktree, head, files)): &(&'s str, (&Worktree, Oid, Uncommitted))| {
        (*id, scratch.commit_files(worktree, *head, files))
    };
    in_parallel(&wanted, take).into_iter().collect()
}

fn merge_into(
    merges: &mut HashMap<[Oid; 2], Result<Merge>>,
    scratch: &Scratch,
    pairs: impl Iterator<Item = [Oid; 2]>,
) {
    let new: BTreeSet<_> = pairs.filter(|pair| !merges.contains_key(pair)).collect();
    let new = Vec::from_iter(new);
    merges.extend(new.iter().copied().zip(scratch.merge_all(&new)));
}

fn unrelated() -> Error {
    Error::new(
        Code::BadBase,
        "they have no commit in common, as the history is unrelated or shallow",
        "",
    )
}

/// A file that one side `left_out` may conflict if the other has changed it, and nothing can tell.
fn refuse_if_unread(left_out: &[LeftOut], other: &Changed) -> Result<()> {
    let mut unread = left_out.to_vec();
    unread.retain(|file| other.contains_key(&file.path));
    if unread.is_empty() {
        return Ok(());
    }
    let files = LeftOut::described(&unread, Limits::COMPARING);
    Err(Error::new(Code::TooLarge, format!("both have changed {files}"), ""))
}
