//! Progress of long work, on stderr.

use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Call;
use super::response::Response;
use crate::api::Api;
use crate::error::Result;
use crate::workspace::Progress;

/// The line shows only on a terminal, and is gone before the answer. It never redraws by itself,
/// because git may be asking for a password.
pub fn answer<T: Response>(
    call: &Call,
    request: impl FnOnce(&Api, Progress<'_>) -> Result<T>,
) -> Result<ExitCode> {
    call.answer(|api| {
        let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
        let line = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        request(api, &|work, done, total| match total {
            _ if line.is_hidden() => {}
            0 => {
                line.set_message(format!("{work}…"));
                line.force_draw();
            }
            _ => line.set_message(format!("{work} {}/{total}", done + 1)),
        })
    })
}
