//! The system's git, for what gix cannot do.

use std::fs::File;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::failure::{self, At};
use crate::error::{Error, Result};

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

pub struct Git(Command);

impl Git {
    pub fn at(git_dir: &Path) -> Self {
        let mut command = Command::new("git");
        for variable in INHERITED {
            command.env_remove(variable);
        }
        command.env("LC_ALL", "C").stdin(Stdio::null()).arg("--git-dir").arg(git_dir);
        Self(command)
    }

    /// Git as the user would run it in `directory`, with a hook's index if there is one.
    pub fn in_checkout(directory: &Path) -> Self {
        let mut command = Command::new("git");
        command
            .env("LC_ALL", "C")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .stdin(Stdio::null())
            .current_dir(directory);
        Self(command)
    }

    pub fn from(mut self, directory: &Path) -> Self {
        self.0.current_dir(directory);
        self
    }

    /// Adds `KEY=VALUE` for this run alone.
    pub fn setting(mut self, setting: &str) -> Self {
        self.0.args(["-c", setting]);
        self
    }

    /// Flushes what it writes, and runs none of the user's hooks, which may call padlog.
    pub fn durable(self) -> Self {
        self.setting("core.fsync=objects,reference")
            .setting("core.fsyncMethod=fsync")
            .setting("core.hooksPath=/dev/null")
    }

    pub fn printing_to(mut self, file: File) -> Self {
        self.0.stdout(file);
        self
    }

    /// Prepares for a ref update. Git then has no terminal, so this is not for the network.
    pub fn updating(mut self) -> Self {
        self = self.durable();
        // A signal meant for us must not kill git while it holds a repository-wide lock.
        self.0.process_group(0);
        self
    }

    /// Gives git `input` on its stdin, through a file so that no pipe can fill up.
    pub fn feeding(mut self, input: &str) -> Result<Self> {
        let fill = |mut file: File| {
            file.write_all(input.as_bytes()).and_then(|()| file.rewind()).map(|()| file)
        };
        self.0.stdin(tempfile::tempfile().and_then(fill).at(Path::new("a temporary file"))?);
        Ok(self)
    }

    /// Starts git and leaves it to finish alone. Nobody learns how it ends.
    pub fn launch(mut self, arguments: &[&str]) {
        if let Ok(mut child) =
            self.0.args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        {
            // A server lives on, and must not collect dead children.
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }

    /// The output of a run that must succeed.
    pub fn run(self, arguments: &[&str]) -> Result<String> {
        let (printed, outcome) = self.attempt(arguments)?;
        outcome.map(|()| printed)
    }

    /// The output of a run, and whether it succeeded.
    pub fn attempt(self, arguments: &[&str]) -> Result<(String, Result<()>)> {
        let output = self.output(arguments)?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() {
            return Ok((printed, Ok(())));
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let cause = format!("git {}: {}", arguments.first().unwrap_or(&""), said.trim());
        // SSH's refusal is "Permission denied (publickey)", which is not about our disk.
        let is_about_a_file = |words: &&str| {
            said.lines().any(|line| {
                !line.starts_with("remote:") && line.trim_end_matches('.').ends_with(words)
            })
        };
        let error = if [": Permission denied", "Read-only file system", "not permitted"]
            .iter()
            .any(is_about_a_file)
        {
            failure::read_only(&cause)
        } else {
            Error::unavailable(
                "git_failed",
                cause,
                "fix what git reports and run the command again",
            )
        };
        Ok((printed, Err(error)))
    }

    fn output(mut self, arguments: &[&str]) -> Result<Output> {
        self.0.args(arguments).output().map_err(|error| {
            Error::unavailable(
                "git_missing",
                format!("cannot run git: {error}"),
                "put git on the PATH",
            )
        })
    }
}
