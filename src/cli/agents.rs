//! What harnesses run: `hook` and `mcp`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, Once};

use super::{Call, stdin};
use crate::error::{Code, Result};
use crate::hooks;
use crate::model::identity::Harness;
use crate::model::json;
use crate::model::text;
use crate::operations::Form;

/// A payload holds the whole file that is being written.
const LARGEST_PAYLOAD: usize = 32_000_000;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add padlog -- padlog mcp --compact")]
pub struct Mcp {
    /// Answer with the commands' text instead of JSON, which suits a model
    #[arg(long)]
    compact: bool,
}

impl Mcp {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let form = if self.compact { Form::Text } else { Form::Json };
        crate::mcp::serve(call.session.as_deref(), form).map(|()| ExitCode::SUCCESS)
    }
}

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
        // The reply and the silence of a hook that is out of time must not both be printed.
        let replied = Arc::new(Once::new());
        let give_up = {
            let replied = Arc::clone(&replied);
            move || {
                replied.call_once(|| {
                    reply_with(hooks::silence(Some(self.harness)));
                    std::process::exit(0);
                })
            }
        };
        let respond = || {
            let advice = "a coding agent sends its event there; `padlog init --hooks` sets that up";
            let input = stdin::read(&call.ui, LARGEST_PAYLOAD, advice).unwrap_or_default();
            hooks::respond(
                self.harness,
                &text::decode(&json::well_formed(&input))?,
                call.session.as_deref(),
                give_up,
            )
        };
        let reply = match std::panic::catch_unwind(respond) {
            Ok(Ok(reply)) => reply,
            Ok(Err(error)) => {
                log::debug!("the hook says nothing: it failed with {:?}", error.code);
                // Globally installed hooks also run where there is no repository.
                if error.code != Code::NoRepository {
                    call.ui.fail(&error);
                }
                hooks::silence(Some(self.harness)).to_owned()
            }
            Err(_) => hooks::silence(Some(self.harness)).to_owned(),
        };
        replied.call_once(|| {
            reply_with(&reply);
        });
        Ok(ExitCode::SUCCESS)
    }
}

/// Whether the subcommand is `hook`, for arguments that do not parse.
pub fn is_hook(arguments: &[std::ffi::OsString]) -> bool {
    let words: Vec<_> = arguments.iter().skip(1).map(|word| word.to_string_lossy()).collect();
    let words: Vec<_> = words.iter().map(|word| &**word).collect();
    let mut rest = &words[..];
    loop {
        rest = match rest {
            ["-C" | "--session" | "--color", _, rest @ ..] | ["--json", rest @ ..] => rest,
            // An option of another release may have a value.
            [option, _, "hook", harness] if option.starts_with('-') => {
                return harness.parse::<Harness>().is_ok();
            }
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => return rest.first() == Some(&"hook"),
        }
    }
}

/// Exit 2 would block the agent's tool, so a hook ends well whatever happened.
pub fn reply_with(reply: &str) -> ExitCode {
    let _ = io::stdout().write_all(reply.as_bytes());
    ExitCode::SUCCESS
}
