//! The lines of work. One is a branch with its upstream and its worktree, or a detached worktree.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::Branches;
use super::base::Base;
use crate::checkout::worktrees::Worktree;
use crate::error::Result;
use crate::git::Oid;

const MOST_MOVES: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub branch: Option<String>,
    /// Absent before the first commit.
    pub head: Option<Oid>,
    pub worktree: Option<Worktree>,
    /// It has no local branch.
    pub is_remote: bool,
    /// Its remote-tracking branch and that one's tip.
    pub upstream: Option<(String, Oid)>,
    /// Its local branch is behind that, so `head` is the upstream's.
    pub is_behind: bool,
    /// It had an upstream, and the remote has deleted that.
    pub has_lost_upstream: bool,
}

impl Line {
    pub fn name(&self) -> String {
        let root = || Some(self.worktree.as_ref()?.root.display().to_string());
        self.branch.clone().or_else(root).unwrap_or_default()
    }

    pub fn is_own(&self) -> bool {
        self.worktree.as_ref().is_some_and(|worktree| worktree.is_own)
    }
}

impl Branches {
    pub fn lines_in_worktrees(&self, base: &Base) -> Vec<Line> {
        let remotes = self.checkout.remotes();
        let line = |worktree: Worktree| {
            let Some(branch) = worktree.branch() else {
                return Line {
                    head: worktree.head.commit,
                    worktree: Some(worktree),
                    ..Line::default()
                };
            };
            // During a rebase its work is where it was before.
            let is_rebasing = worktree.head.branch.is_none();
            let head =
                if is_rebasing { self.checkout.tip_of(&branch) } else { worktree.head.commit };
            Line { worktree: Some(worktree), ..self.local_line(base, branch, head, &remotes) }
        };
        self.checkout.worktrees().into_iter().map(line).collect()
    }

    /// The lines that are not among `checked_out`, each with the time of its last commit, the newest first.
    pub fn other_lines(
        &self,
        base: &Base,
        checked_out: &[Line],
        with_remote: bool,
    ) -> Result<Vec<(Timestamp, Line)>> {
        let remotes = self.checkout.remotes();
        let mut lines = Vec::new();
        for (branch, tip) in self.checkout.local_branches()? {
            if checked_out.iter().all(|line| line.branch.as_ref() != Some(&branch)) {
                lines.push(self.local_line(base, branch, Some(tip), &remotes));
            }
        }
        if with_remote {
            let mut unclaimed = self.checkout.remote_branches()?;
            for line in checked_out {
                // Commits that others have pushed to it are work that this worktree lacks.
                if let Some((name, _)) = line
                    .upstream
                    .as_ref()
                    .filter(|_| !self.is_behind(line) && !self.has_diverged(line))
                {
                    unclaimed.remove(name);
                }
            }
            for line in &mut lines {
                let Some((name, tip)) = line.upstream.clone().filter(|_| !self.has_diverged(line))
                else {
                    continue;
                };
                unclaimed.remove(&name);
                if self.is_behind(line) {
                    line.head = Some(tip);
                    line.is_behind = true;
                }
            }
            let remote = |(name, tip)| Line {
                branch: Some(name),
                head: Some(tip),
                is_remote: true,
                ..Line::default()
            };
            lines.extend(unclaimed.into_iter().map(remote));
        }
        lines.retain(|line| !base.is_named(line.branch.as_ref()));

        let heads: Vec<_> = lines.iter().filter_map(|line| line.head).collect();
        let mut times = vec![None; heads.len()];
        let derive =
            |head| Ok(self.checkout.read_commit(head)?.time.as_second().to_le_bytes().to_vec());
        let name = if with_remote { "branch-times" } else { "local-branch-times" };
        let failures = self.cache.by_object(name, &heads, derive, |place, second| {
            times[place] = second
                .try_into()
                .ok()
                .and_then(|second| Timestamp::from_second(i64::from_le_bytes(second)).ok());
        });
        failures.into_iter().for_each(|(_, failure)| self.checkout.report(failure));
        let mut dated: Vec<_> =
            times.into_iter().zip(lines).filter_map(|(time, line)| Some((time?, line))).collect();
        dated.sort_by_key(|(time, _)| Reverse(*time));
        Ok(dated)
    }

    /// The branch `name`, as a line with no worktree. A local one comes before a remote's.
    pub fn line_named(&self, base: &Base, name: &str) -> Option<Line> {
        let remotes = self.checkout.remotes();
        let name = ["refs/heads/", "refs/remotes/"]
            .iter()
            .find_map(|folder| name.strip_prefix(folder))
            .unwrap_or(name);
        if let Some(tip) = self.checkout.tip_of(name) {
            return Some(self.local_line(base, name.to_owned(), Some(tip), &remotes));
        }
        let namesakes = remotes.iter().map(|remote| format!("{remote}/{name}"));
        [name.to_owned()].into_iter().chain(namesakes).find_map(|name| {
            let head = Some(self.checkout.remote_tip_of(&name)?);
            Some(Line { branch: Some(name), head, is_remote: true, ..Line::default() })
        })
    }

    /// Whether a remote has all its commits. It is `None` if there is no remote.
    pub fn is_pushed(&self, line: &Line) -> Option<bool> {
        let has_all = |((_, upstream), head): (&(String, Oid), Oid)| {
            self.checkout.or_report(self.contains(*upstream, head))
        };
        let is_pushed =
            line.is_remote || line.upstream.as_ref().zip(line.head).is_some_and(has_all);
        (is_pushed || !self.checkout.remotes().is_empty()).then_some(is_pushed)
    }

    fn is_behind(&self, line: &Line) -> bool {
        let tips = line.upstream.as_ref().map(|(_, tip)| *tip).zip(line.head);
        tips.is_some_and(|(upstream, head)| {
            upstream != head && self.checkout.or_report(self.contains(upstream, head))
        })
    }

    /// Whether it and its upstream each have commits of their own. Those that it has rewritten do not count.
    fn has_diverged(&self, line: &Line) -> bool {
        let (Some(branch), Some(head), Some((_, upstream))) =
            (&line.branch, line.head, &line.upstream)
        else {
            return false;
        };
        let has_upstream = |tip: Oid| self.checkout.or_report(self.contains(tip, *upstream));
        if has_upstream(head) || self.is_behind(line) {
            return false;
        }
        let past = self.checkout.reflog(branch);
        !past.is_empty()
            && past.iter().all(|step| step.to != *upstream)
            && !past.iter().take(MOST_MOVES).any(|step| has_upstream(step.to))
    }

    fn local_line(
        &self,
        base: &Base,
        branch: String,
        head: Option<Oid>,
        remotes: &[String],
    ) -> Line {
        // A branch that was started from `origin/main` follows that, and is pushed under its own name.
        let is_own = |name: &String| !base.is_named(Some(name)) || base.is_named(Some(&branch));
        let followed = self.checkout.upstream_of(&branch).filter(is_own);
        let mut namesakes = remotes.iter().map(|remote| format!("{remote}/{branch}"));
        let with_tip = |name: String| self.checkout.remote_tip_of(&name).map(|tip| (name, tip));
        let is_followed = followed.is_some();
        let followed = followed.and_then(with_tip);
        let is_lost = is_followed && followed.is_none();
        // One of another name is the branch's own if that was pushed there, and not only started there.
        let has_been_at = |(_, tip): &(String, Oid)| {
            self.checkout.reflog(&branch).iter().any(|step| step.to == *tip && !step.is_creation())
        };
        let upstream = namesakes.find_map(with_tip).or_else(|| followed.filter(has_been_at));
        Line {
            has_lost_upstream: is_lost && upstream.is_none(),
            branch: Some(branch),
            head,
            upstream,
            ..Line::default()
        }
    }
}
