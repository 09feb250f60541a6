//! `padlog journal`.

mod entries;
mod upkeep;

use std::process::ExitCode;

pub use self::entries::Ping;
use super::Call;
use crate::error::Result;
use crate::journals::Whose;

#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "\
Examples:
  padlog journal add plan \"refactor the retry loop, then wire up the metrics\"
  padlog journal read --name Anna"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Add an entry to your journal
    Add(entries::Add),
    /// Print a journal, newest entry first
    Read(entries::Read),
    /// List the active journals, or the archives
    List(entries::List),
    /// Print a journal's last entries, then each new one
    Tail(entries::Tail),
    /// Check the form and size of journals
    Lint(upkeep::Lint),
    /// Delete your journal
    Clear(upkeep::Clear),
    /// Move a journal to the archives
    Archive(upkeep::Archive),
    /// Say in one line what an earlier session was doing
    RecoveryCue(upkeep::RecoveryCue),
    /// Remove old archives, and archive the journals of sessions that are gone
    Janitor(upkeep::Janitor),
}

pub fn run(call: &Call, arguments: Args) -> Result<ExitCode> {
    match arguments.command {
        Command::Add(command) => command.run(call),
        Command::Read(command) => command.run(call),
        Command::List(command) => command.run(call),
        Command::Tail(command) => command.run(call),
        Command::Lint(command) => command.run(call),
        Command::Clear(command) => command.run(call),
        Command::Archive(command) => command.run(call),
        Command::RecoveryCue(command) => command.run(call),
        Command::Janitor(command) => command.run(call),
    }
}

#[derive(clap::Args)]
struct Peer {
    /// This peer's journal instead of yours
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    /// The same, by session id
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    owner: Option<String>,
}

impl From<Peer> for Whose {
    fn from(Peer { name, owner }: Peer) -> Self {
        Self { name, owner }
    }
}
