//! Where a branch has been. Only this tells what was made on it from what it was given.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use jiff::Timestamp;

use super::Checkout;
use crate::git::Oid;

const OWN_WORK: [&str; 4] = ["commit", "cherry-pick", "am:", "revert"];

pub struct Move {
    pub from: Option<Oid>,
    pub to: Oid,
    pub time: Timestamp,
    pub message: String,
}

impl Move {
    /// The commit was made on the branch itself.
    pub fn is_own_work(&self) -> bool {
        OWN_WORK.iter().any(|start| self.message.starts_with(start))
    }

    /// The same, and it is no merge.
    pub fn is_new_work(&self) -> bool {
        self.is_own_work() && !self.message.starts_with("commit (merge)")
    }

    pub fn is_creation(&self) -> bool {
        self.message.starts_with("branch:")
    }

    /// From a line of the file: the old id, the new, a signature with its time and zone, a tab, and the message.
    fn parse(line: &str) -> Option<Self> {
        let (head, message) = line.split_once('\t')?;
        let to = Oid::from_hex(head.split(' ').nth(1)?.as_bytes())?;
        let time = Timestamp::from_second(head.rsplit(' ').nth(1)?.parse().ok()?).ok()?;
        let from = Oid::from_hex(head.split(' ').next()?.as_bytes());
        Some(Self { from, to, time, message: message.to_owned() })
    }
}

impl Checkout {
    /// That of a local or remote-tracking branch, newest first.
    pub fn reflog(&self, branch: &str) -> Vec<Move> {
        let folder = if self.tip_of(branch).is_some() { "heads" } else { "remotes" };
        let name = format!("refs/{folder}/{branch}");
        if !self.has_ref_files() {
            let format = "--format=- %H %gd%x09%gs";
            let listed = self.git().run(&[
                "log",
                "-g",
                "--no-show-signature",
                "--date=raw",
                format,
                &name,
                "--",
            ]);
            return listed
                .unwrap_or_default()
                .replace("@{", " ")
                .lines()
                .filter_map(Move::parse)
                .collect();
        }
        moves_in(&self.common_dir.join("logs").join(name))
    }

    /// Where `branch` was when a worktree last left it. That log stays when the branch is deleted.
    pub fn last_checked_out(&self, branch: &str) -> Option<Oid> {
        let left = format!("checkout: moving from {branch} to ");
        let moves =
            self.worktrees().into_iter().flat_map(|one| moves_in(&one.git_dir.join("logs/HEAD")));
        moves
            .filter(|step| step.message.starts_with(&left))
            .min_by_key(|step| Reverse(step.time))?
            .from
    }
}

fn moves_in(file: &Path) -> Vec<Move> {
    let log = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&log).lines().rev().filter_map(Move::parse).collect()
}
