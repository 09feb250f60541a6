//! `collisions`, `handoff` and `takeover`.

use std::process::ExitCode;

use super::Call;
use super::input::{Secrets, Words};
use crate::collisions::CollisionsRequest;
use crate::error::Result;
use crate::model::limits;
use crate::work::{OfferRequest, TakeoverRequest};

#[derive(clap::Args)]
#[command(after_help = "\
Work is commits, staged and unstaged changes, and untracked files. It exits 1 on a conflict with another
worktree, the base, or a branch that you name.

Examples:
  padlog collisions
  padlog collisions origin/cloud
  padlog collisions src/auth --base release")]
pub struct Collisions {
    /// Only these files, directories or quoted globs, or only this branch
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Compare every pair of worktrees
    #[arg(long)]
    all: bool,
    /// What the work will be merged into [default: padlog.base, or the default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Compare with this branch or commit alone
    #[arg(long, value_name = "REF", conflicts_with = "all")]
    with: Option<String>,
    /// Also exit 1 on a conflict with a branch that has no worktree
    #[arg(long)]
    branches: bool,
}

impl Collisions {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { paths, all, base, with, branches } = self;
        call.answer(|api| {
            let mut found = api.collisions(&CollisionsRequest { paths, all, base, with })?;
            found.counts_branches |= branches;
            Ok(found)
        })
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  padlog handoff \"the parser is done; the tests are next\" --to Mira"
)]
pub struct Handoff {
    #[command(flatten)]
    words: Words,
    /// Whom it is for; they need not exist yet
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    to: Option<String>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Handoff {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        self.words.into_input().answer(call, limits::ENTRY, |api, text| {
            api.offer_work(&OfferRequest {
                text,
                to: self.to.clone(),
                secrets: self.secrets.policy(),
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
It exits 5 while NAME is live and has not handed off, and 3 if their changes do not merge with yours.

Examples:
  padlog takeover Anna
  padlog takeover Anna --changes --dry-run")]
pub struct Takeover {
    /// The session whose task, claims, pad, audit run and journal become yours, or its branch
    name: String,
    /// Also merge their uncommitted work into this worktree
    #[arg(long)]
    changes: bool,
    /// Merge this save of theirs instead, from 1 for the newest
    #[arg(long, value_name = "N")]
    saved: Option<usize>,
    /// Show their brief and the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take over even from a session that is at work
    #[arg(long)]
    force: bool,
}

impl Takeover {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { name, changes, saved, dry_run, force } = self;
        call.answer(|api| {
            api.take_over_from(&TakeoverRequest { name, changes, saved, dry_run, force })
        })
    }
}
