//! The time by which this process must stop looking at the user's files.
//!
//! Only a hook has one. A git that is still running then is killed with all that it started, and
//! later ones fail at once. So the hook unwinds as after any failure, and leaves nothing behind.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::error::{Code, Error, Result};

static DEADLINE: OnceLock<Instant> = OnceLock::new();

pub fn set(deadline: Instant) {
    let _ = DEADLINE.set(deadline);
}

pub fn has_passed() -> bool {
    DEADLINE.get().is_some_and(|deadline| Instant::now() >= *deadline)
}

pub fn check() -> Result<()> {
    if has_passed() {
        return Err(Error::new(Code::GitKilled, "the time ran out", "run the command again"));
    }
    Ok(())
}

/// Like [`Command::output`], for a command whose output is set up already.
pub(super) fn output(command: &mut Command) -> io::Result<Output> {
    let Some(deadline) = DEADLINE.get() else { return command.output() };
    let child = command.process_group(0).spawn()?;
    let group = Pid::from_child(&child);
    let (_dropped_on_return, returned) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let left = deadline.saturating_duration_since(Instant::now());
        if returned.recv_timeout(left) == Err(RecvTimeoutError::Timeout) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    });
    child.wait_with_output()
}
