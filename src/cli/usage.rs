//! Reports what clap refused, as text or JSON.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::ColorChoice;
use clap::error::ErrorKind;

use super::ui::Ui;
use crate::error::Error;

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
    Ui::new(json, ColorChoice::Auto).fail(&Error::usage("usage", message, hint))
}
