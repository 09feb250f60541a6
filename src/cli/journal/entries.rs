//! `journal add`, `read`, `list` and `tail`, and `ping`.

use std::process::ExitCode;

use super::Peer;
use crate::cli::input::{Secrets, Words};
use crate::cli::{Call, follow, positive};
use crate::error::Result;
use crate::journals::{self, EntryRequest, JournalsRequest, PingRequest, ReadJournalRequest};
use crate::model::journal::Category;
use crate::model::limits;

#[derive(clap::Args)]
#[command(after_help = "\
A done entry closes the plans, blockers and questions before it.

Examples:
  padlog journal add plan \"refactor the retry loop, then wire up the metrics\"
  padlog journal add handoff --from notes.md")]
pub struct Add {
    /// note, plan, decision, blocker, question, done or handoff
    category: Category,
    #[command(flatten)]
    words: Words,
    #[command(flatten)]
    secrets: Secrets,
}

impl Add {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        self.words.into_input().answer(call, limits::ENTRY, |api, text| {
            api.add_entry(&EntryRequest {
                category: self.category,
                text,
                secrets: self.secrets.policy(),
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padlog ping Anna \"the config change has landed\"
  padlog ping --all \"main is frozen until noon\"")]
pub struct Ping {
    /// The peer, or the branch that they work on
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// Tell every live session, and name none
    #[arg(long, conflicts_with = "later")]
    all: bool,
    /// The peer need not exist yet, and gets it on arriving
    #[arg(long)]
    later: bool,
    #[command(flatten)]
    words: Words,
    #[command(flatten)]
    secrets: Secrets,
}

impl Ping {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let (name, words) = match self.name {
            Some(name) if !self.all => (name, self.words),
            first => (journals::EVERYONE.to_owned(), self.words.after(first)),
        };
        words.into_input().answer(call, limits::ENTRY, |api, text| {
            api.ping(&PingRequest {
                name: name.clone(),
                text,
                later: self.later,
                secrets: self.secrets.policy(),
            })
        })
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  padlog journal read --limit 5\n  padlog journal read --name Anna --all"
)]
pub struct Read {
    #[command(flatten)]
    peer: Peer,
    /// An archive from `journal list --archives` instead
    #[arg(long, value_name = "BASENAME", conflicts_with_all = ["name", "owner"], allow_hyphen_values = true)]
    archive: Option<String>,
    /// Show at most N [default: 50]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
    /// Show every entry, also those that the size cap moved out
    #[arg(long)]
    all: bool,
}

impl Read {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { peer, archive, limit, all } = self;
        call.answer(|api| {
            api.read_journal(&ReadJournalRequest { whose: peer.into(), archive, limit, all })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog journal list --archives")]
pub struct List {
    /// List the archives instead
    #[arg(long)]
    archives: bool,
    /// Show at most N [default: 50]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
}

impl List {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| {
            api.list_journals(&JournalsRequest { archives: self.archives, limit: self.limit })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog journal tail --name Anna")]
pub struct Tail {
    #[command(flatten)]
    peer: Peer,
}

impl Tail {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let whose = self.peer.into();
        let mut follower = None;
        follow::forever(call, |api| {
            let entries = match &mut follower {
                Some(follower) => api.new_entries(follower)?,
                None => {
                    let (entries, started) = api.follow_journal(&whose)?;
                    follower = Some(started);
                    entries
                }
            };
            Ok(entries.iter().map(|entry| call.ui.format(api, entry)).collect())
        })
    }
}
