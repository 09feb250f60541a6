//! Reports what clap refused, as text or JSON.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use clap::ColorChoice;
use clap::error::ErrorKind;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::draft;
use super::ui::Ui;
use crate::error::Error;
use crate::model::limits;

const PROMPTLY: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

pub fn report(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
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

/// The text that a refused write was being piped. Nothing says that the pipe will ever close,
/// so this takes only what comes promptly.
fn piped_text(arguments: &[OsString]) -> Option<Vec<u8>> {
    let has =
        |words: &[&str]| arguments.iter().any(|argument| words.iter().any(|word| argument == word));
    let takes_stdin = has(&["create", "append", "edit-section", "replace", "add", "ping", "fact"])
        && (has(&["-"]) || !has(&["--text", "--from"]));
    let stdin = std::io::stdin();
    if !takes_stdin || stdin.is_terminal() {
        return None;
    }
    let (mut text, mut chunk) = (Vec::new(), [0; 16 * 1024]);
    while text.len() <= limits::PAD.most_encoded_bytes()
        && poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&PROMPTLY)) == Ok(1)
        && let Ok(length @ 1..) = rustix::io::read(&stdin, &mut chunk[..])
    {
        text.extend(&chunk[..length]);
    }
    (!text.is_empty()).then_some(text)
}
