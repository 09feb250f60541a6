//! `padlog audit`.

mod areas;
mod notes;
mod runs;
mod tracks;

use std::process::ExitCode;

use super::{Call, positive};
use crate::audits::{FilesRequest, RunHistoryRequest, RunRequest, RunsRequest};
use crate::error::Result;

#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "\
Example:
  padlog audit init --template workspace_audit
  padlog audit next
  padlog audit append --area core --kind cleared --claim \"No unchecked input.\"
  padlog audit set-area core done
  padlog audit report"
)]
pub struct Args {
    /// The run [default: the one bound to this session]
    #[arg(long, global = true, value_name = "ID", allow_hyphen_values = true)]
    run: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a run, and bind this session to it
    Init(runs::Init),
    /// Bind this session to a run
    Use(runs::Use),
    /// List the runs
    #[command(after_help = "Example:\n  padlog audit list")]
    List(Limit),
    /// Show progress, findings, warnings and the inventory
    Status(runs::Status),
    /// Add an area to the inventory
    AddArea(areas::AddArea),
    /// List the files of an area
    #[command(after_help = "Example:\n  padlog audit files crates-core")]
    Files {
        /// The area's id
        area: String,
        /// Show at most N [default: 100]
        #[arg(long, value_name = "N", value_parser = positive)]
        limit: Option<usize>,
    },
    /// Lease the next area, and set it in progress
    Next(areas::Next),
    /// Announce a worker for an area
    Assign(areas::Assign),
    /// Set an area pending, in_progress, done or deferred
    SetArea(areas::SetArea),
    /// Add a note, or a batch of them
    Append(Box<notes::Append>),
    /// Print the notes of an area
    ListNotes(notes::ListNotes),
    /// Check a finding against the code, and mark it verified
    VerifyNote(notes::VerifyNote),
    /// Write, check or show the run's checklist
    Checklist(tracks::Checklist),
    /// Pass on the result of exploring, implementing or reviewing a task
    Handoff(tracks::Handoff),
    /// Print the handoffs of a task
    Handoffs(tracks::Handoffs),
    /// Reopen the areas and findings whose code has changed
    #[command(after_help = "Example:\n  padlog audit refresh")]
    Refresh,
    /// Print the verified findings and the coverage
    Report(runs::Report),
    /// List the run's revisions, newest first
    #[command(after_help = "Example:\n  padlog audit history --since 2h")]
    History {
        #[command(flatten)]
        limit: Limit,
        /// Only since then: 30m, 2h, a date or a time
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
    },
}

#[derive(clap::Args)]
struct Limit {
    /// Show at most N [default: 30]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
}

pub fn run(call: &Call, Args { run, command }: Args) -> Result<ExitCode> {
    match command {
        Command::Init(command) => command.run(call, run),
        Command::Use(command) => command.run(call, run),
        Command::List(Limit { limit }) => call.answer(|api| api.list_runs(&RunsRequest { limit })),
        Command::Status(command) => command.run(call, run),
        Command::AddArea(command) => command.run(call, run),
        Command::Files { area, limit } => {
            call.answer(|api| api.area_files(&FilesRequest { run, area, limit }))
        }
        Command::Next(command) => command.run(call, run),
        Command::Assign(command) => command.run(call, run),
        Command::SetArea(command) => command.run(call, run),
        Command::Append(command) => command.run(call, run),
        Command::ListNotes(command) => command.run(call, run),
        Command::VerifyNote(command) => command.run(call, run),
        Command::Checklist(command) => command.run(call, run),
        Command::Handoff(command) => command.run(call, run),
        Command::Handoffs(command) => command.run(call, run),
        Command::Refresh => call.answer(|api| api.refresh_run(&RunRequest { run })),
        Command::Report(command) => command.run(call, run),
        Command::History { limit: Limit { limit }, since } => {
            call.answer(|api| api.run_history(&RunHistoryRequest { run, since, limit }))
        }
    }
}
