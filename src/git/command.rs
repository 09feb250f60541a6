//! The system's git, for what gix cannot do.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use super::failure::At;
use super::ids::Oid;
use super::unattended::{self, Unattended};
use super::{Failure, Hooks, deadline, hooks};
use crate::error::{Code, Error, Result};

/// Git sets these for its hooks, and they would aim our git at something else.
const INHERITED: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
];

pub struct Git {
    command: Command,
    /// It touches nothing but the store, so a refusal to write is the store's.
    is_updating: bool,
    unattended: Option<Unattended>,
}

impl Git {
    pub fn at(git_dir: &Path) -> Self {
        let mut git = Self::new().aimed_anew();
        git.command.arg("--git-dir").arg(git_dir);
        git
    }

    /// Git as the user would run it in `directory`, with a hook's index if there is one.
    pub fn in_checkout(directory: &Path) -> Self {
        let mut git = Self::new().from(directory);
        git.command.env("GIT_OPTIONAL_LOCKS", "0");
        git
    }

    /// Like [`Self::in_checkout`], for another repository than the one that padlog runs in.
    pub fn in_other(directory: &Path) -> Self {
        Self::in_checkout(directory).aimed_anew()
    }

    fn new() -> Self {
        let mut command = Command::new("git");
        command
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Self { command, is_updating: false, unattended: None }
    }

    fn aimed_anew(mut self) -> Self {
        for variable in INHERITED {
            self.command.env_remove(variable);
        }
        self
    }

    pub fn from(mut self, directory: &Path) -> Self {
        self.command.current_dir(directory);
        self
    }

    /// Adds `KEY=VALUE` for this run alone.
    pub fn setting(mut self, setting: &str) -> Self {
        self.command.args(["-c", setting]);
        self
    }

    pub fn with(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(variable, value);
        self
    }

    pub fn without_hooks(mut self, Hooks(names): &Hooks) -> Self {
        // A name may hold `=`, which `-c` would take for the end of the key.
        for name in names.iter().map(String::as_str).chain(hooks::EVENTS) {
            self.command.arg(format!("--config-env=hook.{name}.enabled=PADLOG_FALSE"));
        }
        self.with("PADLOG_FALSE", "false").setting("core.hooksPath=/dev/null")
    }

    /// Fails where a partial clone would fetch an object.
    pub fn offline(self) -> Self {
        // Git before 2.45 may not know the first, so it is also left with no protocol to fetch by.
        self.with("GIT_NO_LAZY_FETCH", "1").with("GIT_ALLOW_PROTOCOL", "none")
    }

    pub fn unattended(self, unattended: Option<Unattended>) -> Self {
        Self { unattended, ..self }
    }

    /// Flushes what it writes.
    pub fn durable(self) -> Self {
        self.setting("core.fsync=objects,pack-metadata,reference").setting("core.fsyncMethod=fsync")
    }

    pub fn printing_to(mut self, file: File) -> Self {
        self.command.stdout(file);
        self
    }

    /// Prepares for a change to the store. Git then has no terminal, so this is not for the network.
    pub fn updating(mut self, hooks: &Hooks) -> Self {
        // A signal meant for us must not kill git while it holds a repository-wide lock.
        self.command.process_group(0);
        Self { is_updating: true, ..self.durable().without_hooks(hooks) }
    }

    /// Gives git `input` on its stdin.
    pub fn feeding(mut self, input: impl AsRef<[u8]>) -> Result<Self> {
        let file = super::disk::file_holding(input.as_ref()).at(Path::new("a temporary file"))?;
        self.command.stdin(file);
        Ok(self)
    }

    /// The output of a run that must succeed.
    pub fn run(self, arguments: &[&str]) -> Result<String> {
        Ok(self.try_run(arguments)?)
    }

    /// Like [`Self::run`], for a caller that tells git's complaints apart.
    pub fn try_run(self, arguments: &[&str]) -> Result<String, Failure> {
        let (printed, outcome) = self.attempt(arguments)?;
        outcome.map(|()| printed)
    }

    /// Like [`Self::run`], for output that need not be UTF-8, such as a file or its name.
    pub fn run_for_bytes(self, arguments: &[&str]) -> Result<Vec<u8>> {
        let (printed, outcome) = self.execute(arguments)?;
        outcome?;
        Ok(printed)
    }

    /// Like [`Self::run`], for a command that prints one object id.
    pub fn run_for_id(self, arguments: &[&str]) -> Result<Oid> {
        Oid::from_hex(self.run(arguments)?.trim().as_bytes())
            .ok_or_else(|| super::failure::damaged("git printed no object id"))
    }

    /// The output of a run, and whether it succeeded.
    pub fn attempt(self, arguments: &[&str]) -> Result<(String, Result<(), Failure>)> {
        let (printed, outcome) = self.execute(arguments)?;
        Ok((String::from_utf8_lossy(&printed).into_owned(), outcome))
    }

    fn execute(mut self, arguments: &[&str]) -> Result<(Vec<u8>, Result<(), Failure>)> {
        let name = arguments.first().unwrap_or(&"");
        let started = Instant::now();
        self.command.args(arguments);
        if let Some(unattended) = &self.unattended {
            self.command = unattended.around(&self.command);
        }
        // A change to the store is never cut short.
        let output = if self.is_updating {
            self.command.output()
        } else {
            deadline::check()?;
            deadline::output(&mut self.command)
        };
        let output = output.map_err(|error| {
            Error::new(Code::GitMissing, format!("cannot run git: {error}"), "put git on the PATH")
        })?;
        // The other arguments may hold a URL with a password.
        log::debug!("git {name} took {:.1?} ({})", started.elapsed(), output.status);
        if output.status.success() {
            return Ok((output.stdout, Ok(())));
        }
        if let Some(Unattended { limit, .. }) = self.unattended
            && output.status.code() == Some(unattended::TIMED_OUT.into())
        {
            let cause = format!("git {name}: the remote did not answer within {limit:.0?}");
            let error = Error::new(Code::GitKilled, cause, "run the command again");
            return Ok((output.stdout, Err(error.into())));
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Ok((output.stdout, Err(Failure::of(name, output.status, &said, self.is_updating))))
    }
}
