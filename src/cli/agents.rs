//! What harnesses run: `hook` and `mcp`.

use crate::hooks::Waking;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Once;

use super::{Call, stdin};
use crate::api::Api;
use crate::error::{Code, Error, Result};
use crate::model::identity::Harness;
use crate::model::{json, text};
use crate::operations::Form;
use crate::{hooks, host};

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
Without --wake it always exits 0. It never approves or blocks a tool. `padlog init --hooks` installs it.

Example:
  padlog hook claude < payload.json")]
pub struct Hook {
    /// claude, codex, gemini, cursor, opencode or copilot
    harness: Harness,
    /// Do only what waking the agent needs. For Claude Code's FileChanged, exit 2 wakes it
    #[arg(long)]
    pub wake: bool,
}

impl Hook {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        if self.wake {
            return Ok(self.wake(call));
        }
        let silence = hooks::silence(Some(self.harness));
        // Only the first reply is printed, whichever thread has one.
        static REPLIED: Once = Once::new();
        let send = |reply: &str| {
            let mut is_written = false;
            REPLIED.call_once(|| is_written = write_reply(reply));
            is_written
        };
        let give_up = move || {
            REPLIED.call_once(|| {
                write_reply(silence);
                std::process::exit(0);
            })
        };
        let respond = || {
            hooks::respond(self.harness, &payload(call)?, call.session.as_deref(), send, give_up)
        };
        if let Ok(Err(error)) = std::panic::catch_unwind(respond) {
            log::debug!("the hook says nothing: it failed with {:?}", error.code);
            // Globally installed hooks also run where there is no repository.
            if error.code != Code::NoRepository {
                call.ui.fail(&error);
            }
        }
        send(silence);
        Ok(ExitCode::SUCCESS)
    }

    fn wake(&self, call: &Call) -> ExitCode {
        let respond =
            |input: String| hooks::respond_to_waking(self.harness, &input, call.session.as_deref());
        match payload(call).and_then(respond) {
            Ok(Waking::Wake(text)) => {
                let _ = writeln!(io::stderr(), "{text}");
                ExitCode::from(2)
            }
            Ok(Waking::Reply(reply)) => reply_with(&format!("{reply}\n")),
            Ok(Waking::Nothing) | Err(_) => reply_with(hooks::silence(Some(self.harness))),
        }
    }
}

fn payload(call: &Call) -> Result<String> {
    let advice = "a coding agent sends its event there; `padlog init --hooks` sets that up";
    let input = stdin::read(&call.ui, LARGEST_PAYLOAD, advice).unwrap_or_default();
    text::decode(&json::well_formed(&input))
}

#[derive(clap::Args)]
pub struct Listen {
    harness: Harness,
    client: u32,
    #[arg(id = "thread")]
    session: String,
}

impl Listen {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let api = Api::open(&host::context(call.session.as_deref())?)?;
        hooks::listen(&api, self.harness, self.client, &self.session).map(|()| ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct CatchUp {}

impl CatchUp {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let owed = serde_json::from_reader(io::stdin().lock()).map_err(|error| {
            Error::new(Code::BadPayload, error.to_string(), "only padlog's hooks run this")
        })?;
        Api::open(&host::context(call.session.as_deref())?)?
            .catch_up(owed)
            .map(|()| ExitCode::SUCCESS)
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
    write_reply(reply);
    ExitCode::SUCCESS
}

fn write_reply(reply: &str) -> bool {
    let mut stdout = io::stdout().lock();
    stdout.write_all(reply.as_bytes()).and_then(|()| stdout.flush()).is_ok()
}
