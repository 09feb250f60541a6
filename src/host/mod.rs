//! What front ends learn from the process around them: who is calling, where, and when.

mod caller;
mod log_file;
mod processes;

use std::path::PathBuf;

use crate::api::StoreOptions;
use crate::error::{Code, Error, Result, Voice};
use crate::model::clock::Clock;
use crate::model::identity::Caller;
use crate::workspace::Context;

pub use self::caller::named_caller;
pub use self::log_file::start_log;
pub use self::processes::{agent_process, agent_processes, is_running, program_of};

/// The context of a call from the current directory. `session` is an explicit session name.
pub fn context(session: Option<&str>) -> Result<Context> {
    let caller = caller::identify(session);
    // An agent that gives its shell no session id is known by what its hooks recorded.
    let is_nameless_agent = match caller {
        Caller::HarnessProcess { .. } => true,
        Caller::Terminal { .. } | Caller::User(_) => caller::is_under_nameless_agent(),
        Caller::Named(_) | Caller::HarnessSession { .. } => false,
    };
    Ok(Context {
        processes: if is_nameless_agent { agent_processes() } else { Vec::new() },
        displaced: (session.is_none() && matches!(caller, Caller::Named(_)))
            .then(caller::harness_session)
            .flatten(),
        ..context_of(caller)?
    })
}

pub fn context_of(caller: Caller) -> Result<Context> {
    let directory = std::env::current_dir().map_err(|error| {
        let message = format!("the current directory is not usable: {error}");
        Error::new(Code::NoRepository, message, "change to a git checkout, or name one with -C DIR")
    })?;
    let separate = std::env::var_os("PADLOG_STORE").filter(|path| !path.is_empty());
    let program = std::env::current_exe().ok();
    Ok(Context {
        directory,
        has_git_parameters: variable("GIT_CONFIG_PARAMETERS").is_some(),
        voice: Voice::Shell,
        store: StoreOptions {
            separate: separate.map(PathBuf::from),
            patience: None,
            program,
            ssh_command: variable("GIT_SSH_COMMAND"),
            has_ssh_program: variable("GIT_SSH").is_some(),
        },
        caller,
        processes: Vec::new(),
        displaced: None,
        clock: clock()?,
    })
}

/// The value of an environment variable, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().into_owned();
    (!value.trim().is_empty()).then_some(value)
}

fn clock() -> Result<Clock> {
    let Some(time) = variable("PADLOG_NOW") else { return Ok(Clock::System) };
    time.parse().map(Clock::Fixed).map_err(|_| {
        let message = format!("PADLOG_NOW is \"{time}\", which is not an RFC 3339 time");
        Error::new(
            Code::BadSetting,
            message,
            "unset it, or give a time such as 2026-01-31T09:00:00Z",
        )
    })
}
