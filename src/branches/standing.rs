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

/// A reflog's messages for commits that were made on the branch itself start so.
const OWN_WORK: [&str; 4] = ["commit", "cherry-pick", "am:", "revert"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    /// Where it left the base. It is absent if their histories are unrelated or cut off.
    pub fork: Option<Oid>,
    /// How many commits it has that the base's history lacks, and what they change.
    pub ahead: usize,
    pub changed: Changed,
    /// The base has since moved or deleted one of those files.
    pub is_displaced: bool,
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
        let fate = if changed.is_empty() && commits.iter().any(is_merge) {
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
            self.follow(&sought, Fate::Open, &self.gained_since(head, tip)?)?
        };
        let is_displaced = fork != tip && self.is_displaced(&changed, tip);
        Ok(Standing { fork: Some(fork), ahead: commits.len(), changed, is_displaced, fate })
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
        let (merge, later) = if is_on_base_s_own_line {
            if !line.is_remote && !self.was_fast_forwarded(base, line) {
                return Ok(Fate::Open);
            }
            (head, &gained[..])
        } else {
            let place = gained.partition_point(|commit| {
                !self.checkout.or_report(self.checkout.contains(*commit, head))
            });
            let Some((merge, later)) = gained[place..].split_first() else { return Ok(Fate::Open) };
            (*merge, later)
        };
        let gain = self.gain(merge)?;
        let sought =
            Sought { tip: head, differences: &gain.1, commits: &[], is_deleted_upstream: false };
        self.follow(&sought, Fate::Merged(Merged::by(&gain.0, true)), later)
    }

    /// Only reflogs tell a branch that the base has caught up with from one that has no work yet.
    fn was_fast_forwarded(&self, base: &Base, line: &Line) -> bool {
        let Some(branch) = &line.branch else { return false };
        let own = self.checkout.reflog(branch);
        let is_restart =
            |message: &str| message.starts_with("reset") || message.starts_with("branch:");
        let mut since_start = own.iter().take_while(|message| !is_restart(message));
        let merged = format!("merge {branch}: Fast-forward");
        since_start.any(|message| OWN_WORK.iter().any(|start| message.starts_with(start)))
            || (own.len() <= 1
                && base
                    .names
                    .iter()
                    .any(|name| self.checkout.reflog(name).first() == Some(&merged)))
    }
}
