//! `PADLOG_LOG`: why a command did what it did. No line of it holds stored text.

use std::fs::File;
use std::io::Write;

use env_logger::{Builder, Target};

/// Starts logging if `PADLOG_LOG` names a file, or is `-` for stderr. A log that cannot be
/// opened must not stop a hook, so that is only a warning to return.
pub fn start_log() -> Result<(), String> {
    let Some(place) = super::variable("PADLOG_LOG") else { return Ok(()) };
    let target = if place == "-" {
        Target::Stderr
    } else {
        let file = File::options().append(true).create(true).open(&place);
        Target::Pipe(Box::new(file.map_err(|error| format!("cannot log to {place}: {error}"))?))
    };
    let _ = Builder::new()
        .filter_module("padlog", log::LevelFilter::Debug)
        .target(target)
        .format(|out, record| {
            writeln!(
                out,
                "{:.3} padlog[{}] {}",
                jiff::Timestamp::now(),
                std::process::id(),
                record.args()
            )
        })
        .try_init();
    Ok(())
}
