//! The working loop: `task`, `claim`, `release`, `check`, `preflight` and `done`.

use std::process::ExitCode;
use std::time::Duration;

use super::{Call, prose};
use crate::api::Changes;
use crate::error::Result;
use crate::model::duration;
use crate::sessions::{ClaimRequest, ReleaseRequest};
use crate::views::{CheckRequest, Delivery, PreflightRequest};
use crate::work::{DoneRequest, TaskRequest};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  padlog task \"implement OAuth callback validation\" --name Mira"
)]
pub struct Task {
    /// What you are about to do
    #[arg(allow_hyphen_values = true, value_parser = prose::word)]
    intent: String,
    #[arg(hide = true)]
    more: Vec<String>,
    /// The name that others see you by from now on
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
}

impl Task {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let intent = prose::join(self.intent, &self.more);
        call.answer(|api| api.announce_task(&TaskRequest { intent, name: self.name }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
The claim is always recorded. It exits 1 if a live session in this worktree has an overlapping one.

Example:
  padlog claim 'src/auth/**' --reason \"callback and token validation\"")]
pub struct Claim {
    /// Files, directories or quoted globs
    #[arg(required = true, value_name = "GLOB")]
    patterns: Vec<String>,
    /// Why, for whoever runs into it
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    reason: Option<String>,
    /// How long it lasts while you run no command [default: padlog.claimTtl, 30m]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    ttl: Option<Duration>,
    /// Show every overlap, however many
    #[arg(long)]
    full: bool,
}

impl Claim {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { patterns, reason, ttl, full } = self;
        call.answer(|api| api.claim(&ClaimRequest { patterns, reason, ttl, full }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog release 'src/auth/**'")]
pub struct Release {
    /// Patterns as they were claimed
    #[arg(required_unless_present = "all", value_name = "GLOB")]
    patterns: Vec<String>,
    /// Release all of your claims
    #[arg(long, conflicts_with = "patterns")]
    all: bool,
}

impl Release {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.release(&ReleaseRequest { patterns: self.patterns }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
It exits 1 if a live session in this worktree has claimed one of them.

Example:
  padlog check src/auth/token.rs")]
pub struct Check {
    /// Files, directories or quoted globs
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// Show every overlap, however many
    #[arg(long)]
    full: bool,
}

impl Check {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.check(&CheckRequest { paths: self.paths, full: self.full }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
It exits 1 if another live session, in any worktree, has claimed part of it.

Examples:
  padlog preflight --staged
  padlog preflight --base main")]
pub struct Preflight {
    /// These paths
    #[arg(value_name = "PATH", group = "delivery")]
    paths: Vec<String>,
    /// What is staged [default]
    #[arg(long, group = "delivery")]
    staged: bool,
    /// The commits that the upstream branch lacks
    #[arg(long, group = "delivery")]
    upstream: bool,
    /// The commits since this branch left REF
    #[arg(long, value_name = "REF", group = "delivery")]
    base: Option<String>,
    /// Also exit 1 if it would conflict with another worktree or the base branch
    #[arg(long)]
    collisions: bool,
    /// Show every overlap, however many
    #[arg(long)]
    full: bool,
}

impl Preflight {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let delivery = match self.base.or_else(|| self.upstream.then(|| "@{upstream}".into())) {
            Some(base) => Delivery::Changes(Changes::Since(base)),
            None if self.paths.is_empty() => Delivery::Changes(Changes::Staged),
            None => Delivery::Paths(self.paths),
        };
        call.answer(|api| {
            api.preflight(&PreflightRequest {
                delivery,
                full: self.full,
                collisions: self.collisions,
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog done\n  padlog done --keep")]
pub struct Done {
    /// Add your journal's decisions to the attached pad, or with no pad record them as facts
    #[arg(long)]
    keep: bool,
}

impl Done {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.done(&DoneRequest { keep: self.keep }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
With no path it waits for a ping alone. It exits 1 if the time runs out.

Example:
  padlog wait src/auth --timeout 10m")]
pub struct Wait {
    /// Return when no other session, in any worktree, claims these
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// How long to wait
    #[arg(long, value_name = "TIME", value_parser = duration::parse, default_value = "5m")]
    timeout: Duration,
}

impl Wait {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        const PAUSE: Duration = Duration::from_millis(100);
        let started = std::time::Instant::now();
        loop {
            // Each look is a heartbeat, so the caller's own claims last while it waits.
            let (api, waited) = call.ask(|api| api.look_while_waiting(&self.paths))?;
            let left = self.timeout.saturating_sub(started.elapsed());
            if waited.reason != crate::views::Reason::Timeout || left.is_zero() {
                return call.ui.show(&api, &waited);
            }
            std::thread::sleep(left.min(PAUSE));
        }
    }
}
