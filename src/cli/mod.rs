//! The command line: parse, build a request, call the api, show the response.

mod draft;
mod editor;
mod input;
mod pad;
#[cfg(test)]
mod reference;
mod ui;
mod usage;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use self::ui::Ui;
use crate::api::Api;
use crate::error::{Error, Result};
use crate::host;

const EXAMPLES: &str = "\
Examples:
  padlog pad create \"OAuth rollout\" --from plan.md
  padlog pad append 1 --section Findings --text \"- Tokens last one hour.\"
  padlog pad read 1 --section Findings
  git log -p refs/padlog/pads/1

Exit codes:
  0 done   1 the answer is no   2 bad usage or input   3 stale revision or conflict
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
    #[command(visible_alias = "scratchpad")]
    Pad(pad::Args),
}

/// Runs the `padlog` command with these arguments, the first of which is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<_> = arguments.into_iter().collect();
    let Cli { command, globals } = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => return usage::report(&error, &arguments),
    };
    let ui = Ui::new(globals.json, globals.color);
    let call = Call { ui, session: globals.session };
    let outcome = globals.directory.map_or(Ok(()), change_directory).and_then(|()| match command {
        Command::Pad(arguments) => pad::run(&call, arguments),
    });
    outcome.unwrap_or_else(|error| call.ui.fail(&error))
}

/// What every command is given.
struct Call {
    ui: Ui,
    session: Option<String>,
}

impl Call {
    fn api(&self) -> Result<Api> {
        Api::open(&host::context(self.session.as_deref())?)
    }

    /// Opens the api, makes one request, and shows the response.
    fn answer<T: ui::Response>(&self, request: impl FnOnce(&Api) -> Result<T>) -> Result<ExitCode> {
        let api = self.api()?;
        let response = request(&api)?;
        self.ui.show(&api, &response)
    }
}

fn change_directory(directory: PathBuf) -> Result<()> {
    std::env::set_current_dir(&directory).map_err(|error| {
        let message = format!("cannot change to {}: {error}", directory.display());
        Error::usage("bad_directory", message, "give -C a directory inside a git checkout")
    })
}

/// Parses a count such as `--limit`.
fn positive(typed: &str) -> Result<usize, &'static str> {
    typed.trim().parse().ok().filter(|count| *count > 0).ok_or("expected a whole number from 1 up")
}
