//! Reports what clap refused, as text or JSON.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ColorChoice, CommandFactory};

use super::ui::Ui;
use super::{Cli, draft, overview, stdin};
use crate::error::{Code, Error};
use crate::model::limits;

const DESTRUCTIVE: [&str; 11] = [
    "clear", "trash", "archive", "replace", "revert", "forget", "deinit", "janitor", "release",
    "done", "takeover",
];

pub fn report(error: clap::Error, arguments: &[OsString]) -> ExitCode {
    let json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    if error.kind() == ErrorKind::DisplayHelp && is_help_within_text(arguments) {
        let message = "the text holds -h or --help as a word of its own; nothing was written";
        let hint = "put the text in quotes, or leave it out to see the help";
        return Ui::new(json, ColorChoice::Auto).fail(&Error::new(Code::Usage, message, hint));
    }
    if error.kind() == ErrorKind::DisplayVersion {
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    let is_help = error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if !error.use_stderr() || (is_help && !json) {
        let grouped = overview::grouped(Cli::command()).try_get_matches_from(arguments);
        let _ = grouped.err().unwrap_or(error).print();
        return ExitCode::from(if is_help { 2 } else { 0 });
    }
    // The message goes through our own output, because it repeats what was typed.
    let usage = error.get(ContextKind::Usage).map(ToString::to_string).unwrap_or_default();
    let usage = usage.lines().next().unwrap_or_default().trim_start_matches("Usage: ");
    let command: Vec<_> =
        usage.split(' ').take_while(|word| word.starts_with(char::is_lowercase)).collect();
    let hint = match usage {
        "" => "add --help to see what the command takes".to_owned(),
        _ => format!("the form is `{usage}`; `{} --help` has examples", command.join(" ")),
    };
    let takes_text = matches!(command[..], [_, "pad", "append" | "replace" | "edit-section"]);
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let hint = match error.kind() {
        ErrorKind::ValueValidation if has("journal") && has("add") => {
            "the form is `padlog journal add CATEGORY TEXT`, such as `padlog journal add note \"text\"`".into()
        }
        ErrorKind::ValueValidation if has("pad") && has("append") => {
            "the form is `padlog pad append [ID] --text TEXT`".into()
        }
        ErrorKind::UnknownArgument if takes_text => {
            format!("text goes in --text or --from; {hint}")
        }
        _ => hint,
    };
    let mut error = Error::new(Code::Usage, cause_of(error), hint);
    if let Some(text) = piped_text(arguments) {
        error = draft::keep(&text, error);
    }
    Ui::new(json, ColorChoice::Auto).fail(&error)
}

/// What clap would say, without the usage, which is in our hint.
fn cause_of(mut error: clap::Error) -> String {
    if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        return "a subcommand is missing".into();
    }
    error.remove(ContextKind::Usage);
    // Its advice to put `--` first leads nowhere here: text that may start with a hyphen just can.
    error.remove(ContextKind::Suggested);
    // A guess must never lead to a command that takes something away.
    if let Some(ContextValue::Strings(mut names)) = error.remove(ContextKind::SuggestedSubcommand) {
        names.retain(|name| !DESTRUCTIVE.contains(&&**name));
        if !names.is_empty() {
            error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(names));
        }
    }
    let without_help = clap::Command::new("padlog").disable_help_flag(true);
    let rendered = error.with_cmd(&without_help).render().to_string();
    rendered.trim_start_matches("error: ").trim_end().replace("\n\n", "\n")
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
