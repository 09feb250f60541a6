//! `completions` and `man`, both from clap.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use super::{Call, Cli};
use crate::error::{Code, Error, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  padlog completions bash > ~/.local/share/bash-completion/completions/padlog"
)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "padlog", &mut script);
        call.ui.show_text("script", &String::from_utf8_lossy(&script))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog man | man -l -\n  padlog man ~/.local/share/man/man1")]
pub struct Man {
    /// Write a page for each command into DIR, instead of printing the main page
    #[arg(value_name = "DIR")]
    into: Option<PathBuf>,
}

impl Man {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let mut command = Cli::command().disable_help_subcommand(true);
        command.build();
        let Some(directory) = self.into else {
            let mut page = Vec::new();
            let _ = clap_mangen::Man::new(command).render(&mut page);
            return call.ui.show_text("page", &String::from_utf8_lossy(&page));
        };
        std::fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(command, &directory))
            .map_err(|error| {
                Error::new(
                    Code::BadDirectory,
                    format!("cannot write to {}: {error}", directory.display()),
                    "name a writable directory",
                )
            })?;
        call.ui.show_text("directory", &format!("{}\n", directory.display()))
    }
}
