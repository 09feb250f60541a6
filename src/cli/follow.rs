//! Commands that keep printing until they are stopped.

use std::process::ExitCode;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::Call;
use crate::api::Api;
use crate::error::Result;
use crate::host;

const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };

/// Prints what `look` returns, again and again, until stdout is closed.
pub fn forever(call: &Call, mut look: impl FnMut(&Api) -> Result<String>) -> Result<ExitCode> {
    let context = host::context(call.session.as_deref())?;
    let stdout = std::io::stdout();
    loop {
        // No heartbeat: a forgotten watcher must not keep its session's claims alive.
        let api = Api::open(&context)?;
        let text = look(&api)?;
        if !text.is_empty() {
            call.ui.print(&api, &text)?;
        }
        // The pause ends early, with an event, only if the reader has gone.
        let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
        let _ = poll(&mut watched, Some(&PAUSE));
        match watched[0].revents() {
            gone if gone.intersects(PollFlags::ERR | PollFlags::HUP) => {
                return Ok(ExitCode::SUCCESS);
            }
            // macOS cannot poll a terminal.
            other if !other.is_empty() => drop(poll(&mut [], Some(&PAUSE))),
            _ => {}
        }
    }
}
