//! What harnesses run: `hook` and `mcp`.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use super::Call;
use crate::error::Result;
use crate::hooks;
use crate::model::identity::Harness;
use crate::model::text;

/// A payload holds the whole file that is being written.
const LARGEST_PAYLOAD: u64 = 32_000_000;

#[derive(clap::Args)]
#[command(after_help = "\
It always exits 0, and never approves or blocks a tool. `padlog init --hooks` installs it.

Example:
  padlog hook claude < payload.json")]
pub struct Hook {
    /// claude, codex, gemini, cursor or opencode
    harness: Harness,
}

impl Hook {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let respond = || {
            let mut input = Vec::new();
            let _ = io::stdin().take(LARGEST_PAYLOAD).read_to_end(&mut input);
            hooks::respond(self.harness, &text::decode(&input)?, call.session.as_deref())
        };
        let reply = match std::panic::catch_unwind(respond) {
            Ok(Ok(reply)) => reply,
            // Globally installed hooks also run where there is no repository.
            Ok(Err(error)) if error.code != "no_repository" => {
                call.ui.fail(&error);
                hooks::silence(Some(self.harness)).to_owned()
            }
            _ => hooks::silence(Some(self.harness)).to_owned(),
        };
        Ok(reply_with(&reply))
    }
}

/// Whether the subcommand is `hook`, even if the arguments do not parse.
pub fn is_hook(arguments: &[std::ffi::OsString]) -> bool {
    let takes_value = |word: &std::ffi::OsString| {
        ["-C", "--session", "--color"].iter().any(|option| word == option)
    };
    let mut words = arguments
        .windows(2)
        .filter(|pair| !takes_value(&pair[0]) && !pair[1].as_encoded_bytes().starts_with(b"-"));
    let names_a_harness = |pair: &[std::ffi::OsString]| {
        pair[0] == "hook" && pair[1].to_string_lossy().parse::<Harness>().is_ok()
    };
    words.next().is_some_and(|pair| pair[1] == "hook") || arguments.windows(2).any(names_a_harness)
}

/// Exit 2 would block the agent's tool, so a hook ends well whatever happened.
pub fn reply_with(reply: &str) -> ExitCode {
    let _ = io::stdout().write_all(reply.as_bytes());
    ExitCode::SUCCESS
}
