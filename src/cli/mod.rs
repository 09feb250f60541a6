//! The command line: parse, build a request, call the api, show the response.

mod agents;
mod audit;
mod draft;
mod editor;
mod fact;
mod follow;
mod generated;
mod guesses;
mod handover;
mod input;
mod journal;
mod look;
mod next;
mod overview;
mod pad;
mod progress;
mod prose;
#[cfg(test)]
mod reference;
mod response;
mod search;
mod setup;
mod stdin;
mod transfer;
mod ui;
mod upkeep;
mod usage;
mod web;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{ColorChoice, Parser, Subcommand};

use self::ui::Ui;
use crate::api::Api;
use crate::bounds::Listing;
use crate::error::{Code, Error, Result};
use crate::host;
use crate::model::identity::HarnessSession;
use crate::workspace::Notice;

const EXAMPLES: &str = "\
Examples:
  padlog status
  padlog task \"implement OAuth callback validation\"
  padlog claim 'src/auth/**' --reason \"callback validation\"
  padlog pad append 1 --section Findings --text \"- Tokens last one hour.\"
  padlog done

Exit codes:
  0 done   1 the answer is no   2 bad usage or input   3 outdated revision or conflict
  4 not found   5 refused by a rule   6 store unavailable";

/// Shared working memory for the coding agents and people in one git repository.
#[derive(Parser)]
#[command(name = "padlog", bin_name = "padlog", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Globals {
    /// Print JSON
    #[arg(long, global = true, overrides_with = "json")]
    json: bool,
    /// Act as this session [default: PADLOG_SESSION, or the agent or terminal that is calling]
    #[arg(long, global = true, value_name = "NAME", allow_hyphen_values = true)]
    session: Option<String>,
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", ignore_case = true)]
    color: ColorChoice,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Markdown pads with revisions, one for each workstream
    #[command(alias = "scratchpad")]
    Pad(pad::Args),
    /// Every branch's state, what needs you, and the order to merge in
    Board(look::Board),
    /// Who is working where, with claims, pads and pinned facts
    Status(look::Status),
    /// Get back to work: your task, plan, claims, pad and facts
    Resume(look::Resume),
    /// Search pads, facts, journals, findings and stories, in your own words
    Search(search::Search),
    /// What to know before you touch a path
    About(search::About),
    /// Announce what you are working on
    Task(work::Task),
    /// Take the next ready item of a plan
    Next(next::Next),
    /// Tell others which paths you are changing
    Claim(work::Claim),
    /// Give up claims
    Release(work::Release),
    /// See whether others have claimed these paths, and the facts about them
    Check(work::Check),
    /// Check what you are about to deliver against others' claims
    Preflight(work::Preflight),
    /// See whether your work would merge with each other worktree and branch
    Collisions(handover::Collisions),
    /// Wait for a ping, or until paths are free
    Wait(work::Wait),
    /// Offer your task to another session, and save your uncommitted work for it
    Handoff(handover::Handoff),
    /// Make another session's task, claims, plan and changes your own
    Takeover(handover::Takeover),
    /// Tick your item, release your claims and archive your journal
    Done(work::Done),
    /// Record lasting knowledge about the repository
    #[command(visible_alias = "note")]
    Fact(fact::Fact),
    /// List and search facts, checked against this checkout
    #[command(visible_alias = "notes")]
    Facts(fact::Facts),
    /// Retire a fact that no longer holds
    Forget(fact::Forget),
    /// Your notes to yourself, which survive a compaction
    #[command(alias = "scratch")]
    Journal(journal::Args),
    /// Leave a handoff in a peer's journal
    Ping(journal::Ping),
    #[command(subcommand, hide = true)]
    Agents(Agents),
    /// Long audits: areas, checked findings, parallel workers and a report
    Audit(audit::Args),
    /// Search what sessions did lately
    Activity(look::Activity),
    /// Keep the status on screen
    Watch(look::Watch),
    /// Watch and steer the agents in a browser
    #[command(aliases = ["scratchpads", "dashboard", "view"])]
    Ui(web::Serve),
    /// Share pads, facts and audit runs through a git remote
    Sync(transfer::Sync),
    /// Move in from Weaver, Harnery or Zagens, or restore a backup
    Import(transfer::Import),
    /// Write everything as plain files
    Export(transfer::Export),
    /// Write everything, with its history, as a git bundle
    Backup(transfer::Backup),
    /// Check the store, the settings and the agents' set-up
    Doctor(upkeep::Doctor),
    /// Pack the store's objects and refs, which is safe while others write
    Gc(upkeep::Gc),
    /// Teach coding agents to use padlog: instructions, hooks and the MCP server
    Init(setup::Init),
    /// Take out what init put in
    Deinit(setup::Deinit),
    /// Serve the Model Context Protocol on stdin and stdout
    Mcp(agents::Mcp),
    /// Handle a coding agent's hook event, read as JSON from stdin
    Hook(agents::Hook),
    /// Finish what a hook had no time for
    #[command(hide = true)]
    CatchUp(agents::CatchUp),
    /// Sync in the background
    #[command(hide = true)]
    AutoSync(transfer::AutoSync),
    /// Run git with no terminal, for a limited time
    #[command(hide = true)]
    UnattendedGit(transfer::UnattendedGit),
    /// Wake a session when there is news for it
    #[command(hide = true)]
    Listen(agents::Listen),
    /// Print a shell's completion script
    Completions(generated::Completions),
    /// Print or write the man pages
    Man(generated::Man),
}

// Harnery's spelling of `ping`.
#[derive(Subcommand)]
#[command(defer = true)]
enum Agents {
    /// Leave a handoff in a peer's journal
    Ping(journal::Ping),
}

/// Runs the `padlog` command with these arguments, the first of which is the program's name.
///
/// Upkeep runs in the background as the current executable, so its `main` must pass its own
/// arguments on unchanged.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<_> = arguments.into_iter().collect();
    let parsed =
        Cli::try_parse_from(&arguments).or_else(|error| guesses::parse(&arguments).ok_or(error));
    let is_hook = match &parsed {
        Ok(cli) => matches!(&cli.command, Command::Hook(hook) if !hook.wake),
        Err(error) => error.use_stderr() && agents::is_hook(&arguments),
    };
    let code = parsed
        .map_or_else(|error| usage::report(error, &arguments), |cli| dispatch(cli, &arguments));
    if is_hook && code != ExitCode::SUCCESS {
        agents::reply_with(crate::hooks::silence(None))
    } else {
        code
    }
}

fn dispatch(Cli { command, globals }: Cli, arguments: &[OsString]) -> ExitCode {
    let ui = Ui::new(globals.json, globals.color);
    if let Err(problem) = host::start_log() {
        ui.notify(&Notice::Warning(problem));
    }
    let arguments =
        arguments.iter().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let is_upkeep = command.is_upkeep();
    let call =
        Call { ui, session: globals.session, arguments, is_upkeep, announcer: OnceLock::new() };
    let outcome = globals.directory.map_or(Ok(()), change_directory).and_then(|()| match command {
        Command::Pad(arguments) => pad::run(&call, arguments),
        Command::Board(command) => command.run(&call),
        Command::CatchUp(command) => command.run(&call),
        Command::AutoSync(command) => command.run(&call),
        Command::UnattendedGit(command) => command.run(),
        Command::Listen(command) => command.run(&call),
        Command::Status(command) => command.run(&call),
        Command::Resume(command) => command.run(&call),
        Command::Task(command) => command.run(&call),
        Command::Next(command) => command.run(&call),
        Command::Claim(command) => command.run(&call),
        Command::Release(command) => command.run(&call),
        Command::Check(command) => command.run(&call),
        Command::Preflight(command) => command.run(&call),
        Command::Collisions(command) => command.run(&call),
        Command::Wait(command) => command.run(&call),
        Command::Handoff(command) => command.run(&call),
        Command::Takeover(command) => command.run(&call),
        Command::Done(command) => command.run(&call),
        Command::Search(command) => command.run(&call),
        Command::About(command) => command.run(&call),
        Command::Fact(command) => command.run(&call),
        Command::Facts(command) => command.run(&call),
        Command::Forget(command) => command.run(&call),
        Command::Journal(arguments) => journal::run(&call, arguments),
        Command::Ping(command) | Command::Agents(Agents::Ping(command)) => command.run(&call),
        Command::Audit(arguments) => audit::run(&call, arguments),
        Command::Activity(command) => command.run(&call),
        Command::Watch(command) => command.run(&call),
        Command::Ui(command) => command.run(&call),
        Command::Sync(command) => command.run(&call),
        Command::Import(command) => command.run(&call),
        Command::Export(command) => command.run(&call),
        Command::Backup(command) => command.run(&call),
        Command::Doctor(command) => command.run(&call),
        Command::Gc(command) => command.run(&call),
        Command::Init(command) => command.run(&call),
        Command::Deinit(command) => command.run(&call),
        Command::Mcp(command) => command.run(&call),
        Command::Hook(command) => command.run(&call),
        Command::Completions(command) => command.run(&call),
        Command::Man(command) => command.run(&call),
    });
    outcome.unwrap_or_else(|error| call.ui.fail(&error))
}

impl Command {
    /// Such a command looks after the store itself, so it starts no sync beside it.
    fn is_upkeep(&self) -> bool {
        matches!(
            self,
            Self::Sync(_)
                | Self::Import(_)
                | Self::Export(_)
                | Self::Backup(_)
                | Self::Doctor(_)
                | Self::Gc(_)
                | Self::Init(_)
                | Self::Deinit(_)
                | Self::CatchUp(_)
                | Self::Listen(_)
        )
    }
}

/// What every command is given.
struct Call {
    ui: Ui,
    session: Option<String>,
    arguments: Vec<String>,
    is_upkeep: bool,
    /// The sub-agent whose hook announced this call. An announcement can be taken only once.
    announcer: OnceLock<Option<HarnessSession>>,
}

impl Call {
    fn api(&self) -> Result<Api> {
        let mut api = Api::open(&host::context(self.session.as_deref())?)?;
        let look_up =
            || self.session.is_none().then(|| api.announcer_of(&self.arguments)).flatten();
        if let Some(announcer) = self.announcer.get_or_init(look_up) {
            api = Api::open(&host::context_of(announcer.clone().into())?)?;
        }
        api.heartbeat();
        if !self.is_upkeep {
            api.keep_in_step();
        }
        Ok(api)
    }

    /// Opens the api, makes one request, and shows the response.
    fn answer<T: response::Response>(
        &self,
        request: impl FnOnce(&Api) -> Result<T>,
    ) -> Result<ExitCode> {
        let (api, response) = self.ask(request)?;
        self.ui.show(&api, &response)
    }

    /// Makes one request for each of `items`, and shows one response or a list. A failure does not
    /// keep the others from being made, and is the outcome after their responses.
    fn answer_each<I, T: response::Response>(
        &self,
        mut items: Vec<I>,
        request: impl Fn(&Api, I) -> Result<T>,
    ) -> Result<ExitCode> {
        if items.len() == 1 {
            return self.answer(|api| request(api, items.remove(0)));
        }
        let api = self.api()?;
        let mut done = Vec::new();
        let mut failures = Vec::new();
        for item in items {
            match request(&api, item) {
                Ok(response) => done.push(response),
                Err(error) => failures.push(error),
            }
        }
        if !done.is_empty() {
            self.ui.show(&api, &Listing { items: done, omitted: 0 })?;
        }
        let all = failures
            .into_iter()
            .reduce(|first, next| Error { message: format!("{first}\n{next}"), ..first });
        all.map_or(Ok(ExitCode::SUCCESS), Err)
    }

    /// Opens the api and makes one request. A warning may explain a failure, so it is shown then too.
    fn ask<T>(&self, request: impl FnOnce(&Api) -> Result<T>) -> Result<(Api, T)> {
        let api = self.api()?;
        let response = request(&api).inspect_err(|_| self.ui.warn_before_failing(&api))?;
        Ok((api, response))
    }
}

fn change_directory(directory: PathBuf) -> Result<()> {
    std::env::set_current_dir(&directory).map_err(|error| {
        let message = format!("cannot change to {}: {error}", directory.display());
        Error::new(Code::BadDirectory, message, "give -C a directory inside a git checkout")
    })
}

/// Parses a count such as `--limit`.
fn positive(typed: &str) -> Result<usize, &'static str> {
    typed.trim().parse().ok().filter(|count| *count > 0).ok_or("expected a whole number from 1 up")
}
