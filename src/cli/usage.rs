//! Reports what clap refused, as text or JSON.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ColorChoice, CommandFactory};

use super::ui::Ui;
use super::{Cli, draft, stdin};
use crate::error::Error;
use crate::model::limits;

pub fn report(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    if error.kind() == ErrorKind::DisplayHelp && is_help_within_text(arguments) {
        let message = "the text holds -h or --help as a word of its own; nothing was written";
        let hint = "put the text in quotes, or leave it out to see the help";
        return Ui::new(json, ColorChoice::Auto).fail(&Error::usage("usage", message, hint));
    }
    let is_help = error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if !error.use_stderr() || (is_help && !json) {
        let _ = error.print();
        return ExitCode::from(if is_help { 2 } else { 0 });
    }
    // The message goes through our own output, because it repeats what was typed.
    let rendered = error.render().to_string();
    let usage = rendered.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap_or_default();
    let command: Vec<_> =
        usage.split(' ').take_while(|word| word.starts_with(char::is_lowercase)).collect();
    let message = match rendered.strip_prefix("error: ") {
        Some(text) => {
            text.split("\n\nUsage: ").next().and_then(|text| text.split("\n\nFor more").next())
        }
        None => None,
    };
    let hint = match usage {
        "" => "add --help to see what the command takes".to_owned(),
        _ => format!("the form is `{usage}`; `{} --help` has examples", command.join(" ")),
    };
    let message = message.unwrap_or("a subcommand is missing").trim_end().replace("\n\n", "\n");
    // Clap's advice to put `--` first leads nowhere here: text that may start with a hyphen just can.
    let lines = message.lines().filter(|line| !line.contains("tip: to pass"));
    let takes_text = matches!(command[..], [_, "pad", "append" | "replace" | "edit-section"]);
    let hint = match error.kind() {
        ErrorKind::UnknownArgument if takes_text => {
            format!("text goes in --text or --from; {hint}")
        }
        _ => hint,
    };
    let mut error = Error::usage("usage", lines.collect::<Vec<_>>().join("\n"), hint);
    if let Some(text) = piped_text(arguments) {
        error = draft::keep(&text, error);
    }
    Ui::new(json, ColorChoice::Auto).fail(&error)
}

/// Whether the command would store several unquoted words, were it not for the request for help.
fn is_help_within_text(arguments: &[OsString]) -> bool {
    let others = arguments.iter().filter(|word| *word != "-h" && *word != "--help");
    let Ok(matches) = Cli::command().try_get_matches_from(others) else { return false };
    let mut levels = std::iter::successors(Some(&matches), |level| Some(level.subcommand()?.1));
    levels.any(|level| level.ids().any(|id| id == "more"))
}

/// The text that a refused write was being piped. Nothing says that the pipe will ever close,
/// so this takes only what comes promptly.
fn piped_text(arguments: &[OsString]) -> Option<Vec<u8>> {
    let has =
        |words: &[&str]| arguments.iter().any(|argument| words.iter().any(|word| argument == word));
    let takes_stdin = has(&["create", "append", "edit-section", "replace", "add", "ping", "fact"])
        && (has(&["-"]) || !has(&["--text", "--from"]));
    if !takes_stdin || std::io::stdin().is_terminal() {
        return None;
    }
    Some(stdin::read_prompt_part(limits::PAD.most_encoded_bytes())).filter(|text| !text.is_empty())
}
