//! `init` and `deinit`.

use crate::setup::Purpose;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::Call;
use crate::error::{Code, Error, Result};
use crate::model::identity::Harness;
use crate::model::text::counted;
use crate::setup::{self, Request, Scope};
use crate::web;

#[derive(clap::Args)]
struct Place {
    /// This checkout's files [default]
    #[arg(long, conflicts_with = "global")]
    project: bool,
    /// The files in your home directory, for every repository
    #[arg(long)]
    global: bool,
    /// claude, codex, gemini, cursor, opencode or copilot
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    harness: Vec<Harness>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Place {
    fn request(self, call: &Call) -> Result<Request> {
        let home = Scope::home();
        let (scope, receipt) = if self.global {
            let home = home.clone().ok_or_else(|| {
                Error::new(Code::NoHome, "HOME is not a directory", "set HOME, or use --project")
            })?;
            let receipt = home.root.join(".local/state/padlog/setup.json");
            (home, receipt)
        } else {
            let api = call.api()?;
            (
                Scope { root: api.root().to_owned(), is_global: false },
                api.local_dir().join("setup.json"),
            )
        };
        Ok(Request { scope, home, receipt, harnesses: self.harness, dry_run: self.dry_run })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
With no --harness it takes those that it finds signs of, and always AGENTS.md.
It exits 1 if it had to leave a file alone.

Examples:
  padlog init --hooks --mcp
  padlog init --global --harness claude --hooks --dry-run")]
pub struct Init {
    #[command(flatten)]
    place: Place,
    /// Add the session hooks
    #[arg(long)]
    hooks: bool,
    /// Let a ping or a ready item wake an idle agent
    #[arg(long, requires = "hooks")]
    wake: bool,
    /// Add the MCP server
    #[arg(long)]
    mcp: bool,
}

impl Init {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let api = (!self.place.global).then(|| call.api()).transpose()?;
        let chosen = [
            (Purpose::Instructions, true),
            (Purpose::Hooks, self.hooks),
            (Purpose::Waking, self.wake),
            (Purpose::Mcp, self.mcp),
        ];
        let purposes: Vec<_> = chosen
            .into_iter()
            .filter_map(|(purpose, is_wanted)| is_wanted.then_some(purpose))
            .collect();
        call.ui.show_alone(&setup::init(&self.place.request(call)?, api.as_ref(), &purposes))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog deinit\n  padlog deinit --purge")]
pub struct Deinit {
    #[command(flatten)]
    place: Place,
    /// Also delete this repository's pads, facts, journals, audits and sessions, for good
    #[arg(long, conflicts_with = "harness")]
    purge: bool,
    /// Do not ask before purging
    #[arg(long, requires = "purge")]
    yes: bool,
}

impl Deinit {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let request = self.place.request(call)?;
        if !self.purge || request.dry_run {
            let mut outcome = setup::deinit(&request);
            outcome
                .notes
                .extend(self.purge.then(|| "--purge would delete the whole store.".into()));
            return call.ui.show_alone(&outcome);
        }
        let api = call.api()?;
        if !self.yes {
            confirm(call)?;
        }
        let disconnect = || web::owner::stop(&api.local_dir()).map(|()| setup::deinit(&request));
        let (mut outcome, refs) = api.purge(disconnect)?;
        outcome.purged = Some(refs);
        outcome.notes.push(format!("Deleted the store ({}). What remains of its text in git's objects goes with a later `git gc`.", counted(refs, "ref")));
        call.ui.show_alone(&outcome)
    }
}

fn confirm(call: &Call) -> Result<()> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        call.ui.prompt("Delete every pad, fact, journal and audit of this repository, with their history? [y/N] ");
        let _ = io::stdin().read_line(&mut answer);
    }
    if ["y", "yes"].contains(&answer.trim().to_ascii_lowercase().as_str()) {
        return Ok(());
    }
    Err(Error::new(
        Code::NeedsYes,
        "--purge deletes the whole store, and was not confirmed; nothing was changed",
        "confirm with --yes",
    ))
}
