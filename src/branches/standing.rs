//! Where the commits of a line stand to the base.

use serde::{Deserialize, Serialize};

use super::Branches;
use super::base::Base;
use super::lines::Line;
use super::merged::{Fate, Merged, Sought};
use crate::checkout::trees;
use crate::error::Result;
use crate::git::Oid;
use crate::model::collision::{Change, Changed};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    /// Where it left the base. It is absent if their histories are unrelated or cut off.
    pub fork: Option<Oid>,
    /// How many commits it has that the base's history lacks, and what they change.
    pub ahead: usize,
    pub changed: Changed,
    /// The base has since moved or deleted one of those files.
    pub is_displaced: bool,
    /// The tip of a branch that it is stacked on, and that the base has taken in without its commits.
    pub merged_parent: Option<Oid>,
    fate: Fate,
}

impl Standing {
    pub fn merged(&self) -> Option<Merged> {
        if let Fate::Merged(merged) = self.fate { Some(merged) } else { None }
    }

    pub fn reverted_by(&self) -> Option<Oid> {
        if let Fate::Reverted(commit) = self.fate { Some(commit) } else { None }
    }

    /// Whether it has work that the base lacks. An unrelated history, such as a site's pages, is none.
    pub fn is_unmerged(&self) -> bool {
        match self.fate {
            Fate::Open => self.ahead > 0 && self.fork.is_some(),
            Fate::Merged(_) => false,
            Fate::Reverted(_) => true,
        }
    }
}

impl Branches {
    /// Of two tips of the base, the one that holds more of the line counts.
    pub fn standing(&self, base: &Base, line: &Line, head: Oid) -> Result<Standing> {
        if base.is_named(line.branch.as_ref()) && base.tips.iter().any(|(_, tip)| *tip == head) {
            return Ok(Standing { fork: Some(head), ..Standing::default() });
        }
        let mut standings = Vec::new();
        for (_, tip) in &base.tips {
            let key = self.key(format_args!(
                "standing {:?} {head} {tip} {}",
                line.branch, line.has_lost_upstream
            ));
            standings
                .push(self.standings.get_or(&key, || self.standing_to(base, *tip, line, head))?);
        }
        let nearest = standings.into_iter().min_by_key(|one| (one.merged().is_none(), one.ahead));
        Ok(nearest.unwrap_or_default())
    }

    fn standing_to(&self, base: &Base, tip: Oid, line: &Line, head: Oid) -> Result<Standing> {
        let checkout = &self.checkout;
        let Some(&fork) = checkout.forks(tip, head)?.first() else {
            return Ok(Standing::default());
        };
        if fork == head {
            let fate = self.fate_of_ancestor(base, tip, line, head)?;
            return Ok(Standing { fork: Some(fork), fate, ..Standing::default() });
        }
        let commits = checkout.commits_between(Some(tip), head)?;
        let differences = checkout.differences(fork, head)?;
        let changed = trees::changed(&differences);
        let is_merge =
            |id: &Oid| checkout.read_commit(*id).is_ok_and(|commit| commit.parents.len() > 1);
        let mut fate = if changed.is_empty() && commits.iter().any(is_merge) {
            // It has merged the base back in, and nothing of its own was left.
            Fate::Merged(Merged::by(&checkout.read_commit(fork)?, true))
        } else {
            let is_deleted_upstream = line.has_lost_upstream;
            let sought = Sought {
                tip: head,
                differences: &differences,
                commits: &commits,
                is_deleted_upstream,
            };
            let gained = self.gained_since(head, tip)?;
            self.follow(&sought, Fate::Open, &gained)?
        };
        let mut merged_parent = None;
        if matches!(fate, Fate::Open) {
            merged_parent = self.merged_parent(base, &commits)?;
            // What it had up to the fork may have been merged, and reverted.
            let is_own = checkout
                .reflog(&line.name())
                .iter()
                .any(|step| step.to == fork && step.is_own_work());
            if is_own
                && let reverted @ Fate::Reverted(_) =
                    self.fate_of_ancestor(base, tip, line, fork)?
            {
                fate = reverted;
            }
        }
        let is_displaced = fork != tip && self.is_displaced(&changed, tip);
        Ok(Standing {
            fork: Some(fork),
            ahead: commits.len(),
            changed,
            is_displaced,
            merged_parent,
            fate,
        })
    }

    /// `commits` are a line's own, the newest first.
    fn merged_parent(&self, base: &Base, commits: &[Oid]) -> Result<Option<Oid>> {
        let [_, earlier @ ..] = commits else { return Ok(None) };
        if earlier.is_empty() {
            return Ok(None);
        }
        let tips = self.checkout.local_branches()?;
        for commit in earlier {
            let Some((branch, _)) = tips.iter().find(|(_, tip)| *tip == commit) else { continue };
            let line = self.line_named(base, branch).unwrap_or_default();
            let standing = self.standing(base, &line, *commit)?;
            return Ok(standing.merged().map(|_| *commit).or(standing.merged_parent));
        }
        Ok(None)
    }

    pub(super) fn is_displaced(&self, changed: &Changed, base: Oid) -> bool {
        changed
            .iter()
            .any(|(path, change)| *change != Change::Added && self.blob(base, path).is_none())
    }

    /// The base's history has `head`. So the line was merged, or it has not begun.
    fn fate_of_ancestor(&self, base: &Base, tip: Oid, line: &Line, head: Oid) -> Result<Fate> {
        if base.is_named(line.branch.as_ref()) {
            return Ok(Fate::Open);
        }
        let gained = self.gained_since(head, tip)?;
        let before = gained.first().map(|oldest| self.checkout.read_commit(*oldest)).transpose()?;
        let is_on_base_s_own_line =
            before.is_none_or(|oldest| oldest.parents.first() == Some(&head));
        if is_on_base_s_own_line {
            return self.fate_after_fast_forward(base, line, head, &gained);
        }
        let place = gained.partition_point(|commit| {
            !self.checkout.or_report(self.checkout.contains(*commit, head))
        });
        let Some((merge, later)) = gained[place..].split_first() else { return Ok(Fate::Open) };
        let gain = self.gain(*merge)?;
        self.follow(&Sought::merged(head, &gain.1), Fate::Merged(Merged::by(&gain.0, true)), later)
    }

    /// Only reflogs tell a branch that the base has caught up with from one that has no work yet.
    fn fate_after_fast_forward(
        &self,
        base: &Base,
        line: &Line,
        head: Oid,
        later: &[Oid],
    ) -> Result<Fate> {
        let Some(branch) = &line.branch else { return Ok(Fate::Open) };
        let logs: Vec<_> = base.names.iter().map(|name| self.checkout.reflog(name)).collect();
        let arrivals = logs.iter().filter_map(|log| {
            let place = log.iter().rposition(|step| step.to == head)?;
            Some((&log[place], log.get(place + 1).map(|before| before.to)))
        });
        let arrival = arrivals.min_by_key(|(step, _)| (step.time, !step.is_own_work()));
        let had_work = if line.is_remote {
            arrival.is_none_or(|(step, before)| before.is_some() && !step.is_own_work())
        } else {
            let own = self.checkout.reflog(branch);
            let mut since_start = own
                .iter()
                .take_while(|step| !step.is_creation() && !step.message.starts_with("reset"));
            let merged = format!("merge {branch}: Fast-forward");
            since_start.any(|step| step.is_own_work())
                || (own.len() <= 1 && arrival.is_some_and(|(step, _)| step.message == merged))
        };
        if !had_work {
            return Ok(Fate::Open);
        }
        let gain = self.gain(head)?;
        let mut merged = Merged::by(&gain.0, true);
        let mut differences = gain.1.clone();
        if let Some((step, Some(before))) = arrival {
            merged.time = step.time;
            differences = self.checkout.differences(before, head)?;
        }
        self.follow(&Sought::merged(head, &differences), Fate::Merged(merged), later)
    }
}
