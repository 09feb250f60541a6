//! `padlog pad`.

mod edit;
mod history;
mod lifecycle;
mod patch;
mod read;
mod write;

use std::process::ExitCode;

use super::Call;
use crate::error::Result;
use crate::model::ids::{ItemId, Revision};
use crate::model::pad::Transition;
use crate::pads::{Target, UseRequest};

#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "\
Examples:
  padlog pad create \"OAuth rollout\" --from plan.md
  padlog pad read 7 --headings
  padlog pad edit-section 7 Decisions --text \"Use PKCE.\" --revision 12
  padlog pad history 7 --patch"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a pad
    Create(write::Create),
    /// List pads, most recently changed first
    List(read::List),
    /// Search titles and text for pads that hold every word
    Find(read::Find),
    /// Print a pad, its outline, one section or its last lines
    #[command(alias = "show")]
    Read(read::Read),
    /// Attach this session to a pad, so that its claims and changes count toward it
    #[command(after_help = "Example:\n  padlog pad use 7")]
    Use {
        /// The pad's id or key
        id: ItemId,
    },
    /// Add text to the end of a pad or of one section
    Append(write::Append),
    /// Replace what is below one heading
    EditSection(write::EditSection),
    /// Replace one exact passage
    Patch(patch::Patch),
    /// Tick an item of a task list
    Check(patch::Check),
    /// Replace the whole body
    Replace(write::Replace),
    /// Change the title
    Rename(write::Rename),
    /// Edit the body in $VISUAL or $EDITOR
    Edit(edit::Edit),
    /// List a pad's revisions, newest first
    History(history::History),
    /// Show what changed between two revisions
    Diff(history::Diff),
    /// Bring back an old revision's title and body, as a new revision
    Revert(history::Revert),
    /// Put away a finished pad, read-only
    #[command(after_help = "Example:\n  padlog pad archive 7 --revision 16")]
    Archive(lifecycle::Move),
    /// Make an archived pad active again
    #[command(after_help = "Example:\n  padlog pad restore 7")]
    Restore(lifecycle::Move),
    /// Move an empty, duplicate or obsolete pad to the trash (needs --reason and --revision)
    #[command(
        after_help = "Example:\n  padlog pad trash 9 --reason \"duplicate of #7\" --revision 2"
    )]
    Trash(lifecycle::Move),
    /// Take a pad out of the trash, back to the state that it had
    #[command(after_help = "Example:\n  padlog pad recover 9")]
    Recover(lifecycle::Move),
}

pub fn run(call: &Call, arguments: Args) -> Result<ExitCode> {
    match arguments.command {
        Command::Create(command) => command.run(call),
        Command::List(command) => command.run(call),
        Command::Find(command) => command.run(call),
        Command::Read(command) => command.run(call),
        Command::Use { id } => call.answer(|api| api.use_pad(&UseRequest { id })),
        Command::Append(command) => command.run(call),
        Command::EditSection(command) => command.run(call),
        Command::Patch(command) => command.run(call),
        Command::Check(command) => command.run(call),
        Command::Replace(command) => command.run(call),
        Command::Rename(command) => command.run(call),
        Command::Edit(command) => command.run(call),
        Command::History(command) => command.run(call),
        Command::Diff(command) => command.run(call),
        Command::Revert(command) => command.run(call),
        Command::Archive(command) => command.run(call, Transition::Archive),
        Command::Restore(command) => command.run(call, Transition::Restore),
        Command::Trash(command) => command.run(call, Transition::Trash),
        Command::Recover(command) => command.run(call, Transition::Recover),
    }
}

/// In place of an id, the pad that the session is attached to.
pub const ATTACHED: &str = ".";

#[derive(Clone)]
struct Choice(Option<ItemId>);

impl std::str::FromStr for Choice {
    type Err = crate::error::Error;

    fn from_str(typed: &str) -> Result<Self> {
        (typed != ATTACHED).then(|| typed.parse()).transpose().map(Self)
    }
}

// For a command whose only word is the pad.
#[derive(clap::Args)]
struct Which {
    /// The pad's id or key [default: the one that you are attached to]
    id: Option<Choice>,
}

impl Which {
    fn id(self) -> Option<ItemId> {
        self.id?.0
    }
}

// For a command that has more words after the pad.
#[derive(clap::Args)]
struct Named {
    /// The pad's id or key, which you may leave out while you are attached
    id: Choice,
}

#[derive(clap::Args)]
struct Seen {
    /// The revision that you last read; if the pad has moved on, nothing is written
    #[arg(long, value_name = "REV", aliases = ["expected-revision", "expected"])]
    revision: Option<Revision>,
}

#[derive(clap::Args)]
struct Mergeable {
    #[command(flatten)]
    seen: Seen,
    /// If the pad has moved on, write anyway unless the changes collide
    #[arg(long)]
    merge: bool,
}

impl Mergeable {
    fn of(self, id: Option<ItemId>) -> Target {
        Target { id, revision: self.seen.revision, merge: self.merge }
    }
}
