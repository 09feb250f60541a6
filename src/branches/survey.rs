//! The lines of work that matter now, each with all that it has changed.

use crate::checkout::Checkout;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::base::Base;
use super::lines::Line;
use super::standing::Standing;
use super::{Branches, in_parallel};
use crate::checkout::uncommitted::Uncommitted;
use crate::checkout::worktrees::{Worktree, are_few_files};
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::model::collision::{self, Changed};
use crate::model::limits::grouped;
use crate::model::pattern::Pattern;
use crate::model::text::abbreviate;
use crate::model::uncommitted::Limits;

const RECENT: Duration = Duration::from_secs(14 * 86_400);
const MERGED_LATELY: Duration = Duration::from_secs(86_400);
const MOST_WITHOUT_WORKTREE: usize = 50;
/// Each costs a search of the base's history whenever that has moved.
const MOST_EXAMINED: usize = 200;
/// A glance examines no further line after this. What it has found is remembered for the next.
const GLANCE: Duration = Duration::from_secs(1);

/// Which lines a survey takes in, besides those that have a worktree.
#[derive(Clone, Copy)]
pub struct Reach {
    pub committed_since: Timestamp,
    /// With none, no line is wanted for having been merged.
    pub merged_since: Option<Timestamp>,
    pub most: usize,
}

/// A line, or a tip of the base.
pub struct Side {
    pub line: Line,
    pub head: Oid,
    pub standing: Standing,
    /// It is a tip of the base, or the caller's worktree on one. All that it has counts as its own.
    pub is_base: bool,
    pub uncommitted: Uncommitted,
    /// Why its worktree's files are not known.
    pub gap: Option<String>,
    /// What it has changed that the base lacks, committed or not.
    pub own: Changed,
    pub is_displaced: bool,
}

#[derive(Default)]
pub struct Survey {
    /// The caller's own comes first, then the base, the other worktrees, and the lines with none.
    pub sides: Vec<Side>,
    /// The lines of which not even the commits are known, each with the reason.
    pub unknown: Vec<(Line, String)>,
    /// How many lines are out of reach.
    pub omitted: usize,
    /// How many of those are in reach, and there was no time for.
    pub put_off: usize,
}

impl Reach {
    pub const ALL: Self = Self {
        committed_since: Timestamp::MIN,
        merged_since: Some(Timestamp::MIN),
        most: usize::MAX,
    };

    pub fn unmerged(now: Timestamp) -> Self {
        Self {
            committed_since: now.saturating_sub(RECENT).unwrap_or(now),
            merged_since: None,
            most: MOST_WITHOUT_WORKTREE,
        }
    }

    pub fn lately(now: Timestamp) -> Self {
        Self { merged_since: now.saturating_sub(MERGED_LATELY).ok(), ..Self::unmerged(now) }
    }
}

impl Side {
    /// Its worktree, if the files there are part of it.
    pub fn worktree(&self) -> Option<&Worktree> {
        self.line.worktree.as_ref().filter(|_| self.gap.is_none())
    }

    pub fn is_own(&self) -> bool {
        self.line.is_own()
    }

    /// The clone is too shallow to tell which of its commits the base has.
    pub fn is_cut_off(&self, checkout: &Checkout) -> bool {
        !self.is_base && self.standing.fork.is_none() && checkout.depth_mark().is_some()
    }

    /// Leaves out of every comparison the uncommitted files that `is_aside`.
    pub fn set_aside(&mut self, is_aside: impl Fn(&str) -> bool) {
        self.uncommitted.retain(|path| !is_aside(path));
        self.own = own_changes(&self.standing, self.uncommitted.changed());
    }

    /// The commit from which on its changes are its own to answer for, before `other`.
    pub(super) fn start(&self, other: &Self) -> Option<Oid> {
        match self.standing.merged() {
            _ if self.is_base => None,
            Some(_) => Some(self.head),
            // Git's merge into the base still trips over a parent that was squashed in.
            None if other.is_base => self.standing.fork,
            None => self.standing.merged_parent.or(self.standing.fork),
        }
    }
}

impl Branches {
    /// `extra` is a line to take in whatever its age.
    pub fn survey(&self, base: &Base, reach: Reach, extra: Option<Line>) -> Result<Survey> {
        let checked_out = self.lines_in_worktrees(base);
        let mut others = self.other_lines(base, &checked_out, true)?;
        let mut survey = Survey::default();
        let extra =
            extra.filter(|extra| checked_out.iter().all(|line| line.branch != extra.branch));
        if let Some(extra) = extra {
            let known = others.extract_if(.., |(_, line)| line.branch == extra.branch).next();
            self.add(
                &mut survey,
                base,
                known.map_or(extra, |(_, line)| line),
                Ok(Uncommitted::default()),
            );
        }
        let files = in_parallel(&checked_out, |line| look_into(line, Worktree::uncommitted));
        for (line, files) in checked_out.into_iter().zip(files) {
            self.add(&mut survey, base, line, files);
        }
        self.add_others(&mut survey, base, others, reach, Duration::MAX);
        Ok(with_base(survey, base))
    }

    /// A survey of the `files` alone, which passes over every line that has them as the caller's HEAD or the base does.
    pub fn survey_of(&self, base: &Base, reach: Reach, files: &[Pattern]) -> Result<Survey> {
        let checkout = &self.checkout;
        // Looking up many files in each line costs more than it spares.
        let is_wide = !are_few_files(files);
        let differs = |one: Option<Oid>, other: Option<Oid>| {
            let blobs = |file: &Pattern| [one, other].map(|commit| self.blob(commit?, &file.text));
            one != other && (is_wide || files.iter().map(blobs).any(|[one, other]| one != other))
        };
        let own_head = checkout.head().commit;
        let has_committed =
            |line: &Line| differs(line.head, own_head) && differs(line.head, base.commit());
        let is_touched = |line: &Line| {
            let worktree = line.worktree.as_ref().filter(|worktree| worktree.exists());
            worktree.is_some_and(|one| {
                !checkout.is_as_committed(one, files, |head, path| self.blob(head, path))
            })
        };
        let mut checked_out = self.lines_in_worktrees(base);
        let mut others = self.other_lines(base, &checked_out, true)?;
        others.retain(|(time, line)| *time >= reach.committed_since && has_committed(line));
        checked_out.retain(|line| line.is_own() || has_committed(line) || is_touched(line));
        let has_base_changed = base.tips.iter().any(|(_, tip)| differs(Some(*tip), own_head));
        let mut survey = Survey::default();
        if others.is_empty() && checked_out.len() < 2 && !has_base_changed {
            return Ok(survey);
        }
        let lines: Vec<_> = checked_out.into_iter().map(|line| (is_touched(&line), line)).collect();
        let found = in_parallel(&lines, |(is_touched, line)| {
            look_into(line, |worktree| {
                if *is_touched {
                    worktree.uncommitted_in(files)
                } else {
                    Ok(Uncommitted::default())
                }
            })
        });
        for ((_, line), found) in lines.into_iter().zip(found) {
            self.add(&mut survey, base, line, found);
        }
        self.add_others(&mut survey, base, others, reach, Duration::MAX);
        Ok(with_base(survey, base))
    }

    /// The local lines with their commits alone, which starts no git while nothing has moved.
    pub fn glance(&self, base: &Base, reach: Reach) -> Result<Survey> {
        let checked_out = self.lines_in_worktrees(base);
        let others = self.other_lines(base, &checked_out, false)?;
        let mut survey = Survey::default();
        for line in checked_out {
            self.add(&mut survey, base, line, Ok(Uncommitted::default()));
        }
        self.add_others(&mut survey, base, others, reach, GLANCE);
        Ok(survey)
    }

    /// Those that are not merged come first in the room that there is.
    fn add_others(
        &self,
        survey: &mut Survey,
        base: &Base,
        others: Vec<(Timestamp, Line)>,
        reach: Reach,
        patience: Duration,
    ) {
        let started = Instant::now();
        let total = others.len();
        let mut examined = Survey::default();
        // An old branch of one's own may have been merged today.
        let may_count = |(time, line): &(Timestamp, Line)| {
            *time >= reach.committed_since || (reach.merged_since.is_some() && !line.is_remote)
        };
        for (time, line) in others.into_iter().filter(may_count).take(reach.most.max(MOST_EXAMINED))
        {
            if started.elapsed() > patience {
                survey.put_off += 1;
                continue;
            }
            let is_wanted = |side: &Side| match side.standing.merged() {
                Some(merged) => reach.merged_since.is_some_and(|since| merged.time >= since),
                None => time >= reach.committed_since,
            };
            match self.side(base, &line, Ok(Uncommitted::default())) {
                Ok(side) => examined.sides.extend(Some(side).filter(is_wanted)),
                Err(reason) if time >= reach.committed_since => {
                    examined.unknown.push((line, reason))
                }
                Err(_) => {}
            }
        }
        examined.sides.sort_by_key(|side| !side.standing.is_unmerged());
        examined.sides.truncate(reach.most);
        survey.omitted = total - examined.sides.len() - examined.unknown.len();
        survey.sides.append(&mut examined.sides);
        survey.unknown.append(&mut examined.unknown);
    }

    fn add(
        &self,
        survey: &mut Survey,
        base: &Base,
        line: Line,
        files: Result<Uncommitted, String>,
    ) {
        match self.side(base, &line, files) {
            Ok(side) => survey.sides.push(side),
            Err(reason) => survey.unknown.push((line, reason)),
        }
    }

    fn side(
        &self,
        base: &Base,
        line: &Line,
        files: Result<Uncommitted, String>,
    ) -> Result<Side, String> {
        let head = line.head.ok_or(if line.worktree.is_some() {
            "has no commit yet"
        } else {
            "is no longer a branch"
        })?;
        let standing = self.standing(base, line, head).map_err(unreadable)?;
        let gap = files.as_ref().err().cloned();
        let uncommitted = files.unwrap_or_default();
        let changed = uncommitted.changed();
        let moved_on = base.commit().filter(|tip| standing.fork != Some(*tip));
        let is_displaced =
            standing.is_displaced || moved_on.is_some_and(|tip| self.is_displaced(&changed, tip));
        let own = own_changes(&standing, changed);
        Ok(Side {
            line: line.clone(),
            head,
            standing,
            is_base: false,
            uncommitted,
            gap,
            own,
            is_displaced,
        })
    }
}

fn own_changes(standing: &Standing, uncommitted: Changed) -> Changed {
    let committed =
        if standing.merged().is_some() { Changed::new() } else { standing.changed.clone() };
    collision::followed_by(committed, uncommitted)
}

fn with_base(mut survey: Survey, base: &Base) -> Survey {
    for (name, tip) in &base.tips {
        let is_there =
            |side: &&mut Side| side.head == *tip && side.line.branch.as_ref() == Some(name);
        let there = survey.sides.iter_mut().find(is_there);
        if let Some(own) = there.filter(|side| side.is_own()) {
            own.is_base = true;
            continue;
        }
        survey.sides.push(Side {
            line: Line { branch: Some(name.clone()), head: Some(*tip), ..Line::default() },
            head: *tip,
            standing: Standing::default(),
            is_base: true,
            uncommitted: Uncommitted::default(),
            gap: None,
            own: Changed::new(),
            is_displaced: false,
        });
    }
    survey.sides.sort_by_key(|side| (!side.is_own(), !side.is_base, side.worktree().is_none()));
    survey
}

fn look_into(
    line: &Line,
    look: impl Fn(&Worktree) -> Result<Uncommitted>,
) -> Result<Uncommitted, String> {
    let Some(worktree) = &line.worktree else { return Ok(Uncommitted::default()) };
    if let Some(reason) = worktree.obstacle() {
        return Err(reason.to_owned());
    }
    let found = look(worktree).map_err(unreadable)?;
    if found.len() > Limits::COMPARING.files {
        return Err(format!("has over {} uncommitted files", grouped(Limits::COMPARING.files)));
    }
    Ok(found.within(Limits::COMPARING, &HashSet::new()))
}

fn unreadable(error: Error) -> String {
    format!("cannot be read ({})", abbreviate(&error.message, 200))
}
