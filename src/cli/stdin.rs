//! Reading stdin, which an agent's shell may leave open with nothing ever coming.

use std::io;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::ui::Ui;
use crate::workspace::Notice;

const PROMPTLY: Timespec = Timespec { tv_sec: 0, tv_nsec: 250_000_000 };
const A_WHILE: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// Whether neither text nor its end comes promptly.
pub fn is_silent() -> bool {
    !is_ready_within(&PROMPTLY)
}

/// All of stdin, or just over `most` bytes of it. It waits for as long as it takes, but after a
/// second of silence says so, with `advice`.
pub fn read(ui: &Ui, most: usize, advice: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut has_told = false;
    while bytes.len() <= most {
        if !has_told && !is_ready_within(&A_WHILE) {
            ui.notify(&Notice::Hint(format!("waiting for stdin to end; {advice}")));
            has_told = true;
        }
        if read_some(&mut bytes)? == 0 {
            break;
        }
    }
    Ok(bytes)
}

/// Only what comes without a pause.
pub fn read_prompt_part(most: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() <= most && !is_silent() && matches!(read_some(&mut bytes), Ok(1..)) {}
    bytes
}

fn is_ready_within(time: &Timespec) -> bool {
    poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(time)) != Ok(0)
}

/// It goes around the standard library's buffer, which `poll` cannot see into.
fn read_some(bytes: &mut Vec<u8>) -> io::Result<usize> {
    let mut chunk = [0; 16 * 1024];
    let length = rustix::io::retry_on_intr(|| rustix::io::read(io::stdin(), &mut chunk[..]))?;
    bytes.extend(&chunk[..length]);
    Ok(length)
}
