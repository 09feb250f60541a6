//! The one way out: results to stdout, and everything else to stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use clap::ColorChoice;
use jiff::Timestamp;
use serde::Serialize;

use crate::api::pad::{Diff, Reading, Written};
use crate::api::{Api, Listing, Notice};
use crate::error::{Error, Result};
use crate::host;
use crate::model::text::inert_json;
use crate::render::{self, Page, Render};

/// A result that can be shown as text or as JSON.
pub trait Response: Render + Serialize {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }
}

impl Response for Diff {}
impl Response for Reading {}
impl Response for Written {}

/// A list is a bare array. What was left out is counted on stderr.
impl<T: Render + Serialize> Response for Listing<T> {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&self.items)
    }
}

pub struct Ui {
    pub json: bool,
    color: ColorChoice,
}

impl Ui {
    pub fn new(json: bool, color: ColorChoice) -> Self {
        Self { json, color }
    }

    pub fn show(&self, api: &Api, response: &impl Response) -> Result<ExitCode> {
        let text = if self.json {
            json_line(response.json())
        } else {
            self.rendered(response, &io::stdout(), api.now())
        };
        self.print(api, &text)
    }

    /// Prints stored text as it is, unless it would reach a terminal.
    pub fn show_raw(&self, api: &Api, text: &str) -> Result<ExitCode> {
        if io::stdout().is_terminal() {
            self.print(api, &render::inert(text))
        } else {
            self.print(api, text)
        }
    }

    pub fn notify(&self, notice: &Notice) {
        complain(&self.rendered(notice, &io::stderr(), Timestamp::UNIX_EPOCH));
    }

    pub fn fail(&self, error: &Error) -> ExitCode {
        complain(&if self.json {
            json_line(serde_json::to_string(&serde_json::json!({ "error": error })))
        } else {
            self.rendered(error, &io::stderr(), Timestamp::UNIX_EPOCH)
        });
        ExitCode::from(error.kind.exit_code())
    }

    fn print(&self, api: &Api, text: &str) -> Result<ExitCode> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Ok(()) => api.take_notices().iter().for_each(|notice| self.notify(notice)),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            Err(error) => {
                return Err(Error::unavailable(
                    "output_failed",
                    format!("the command ran, but its result could not be printed: {error}"),
                    "check where stdout goes; a change that the command made is stored, so do not repeat it",
                ));
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn rendered(&self, value: &impl Render, stream: &impl IsTerminal, now: Timestamp) -> String {
        let color = match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                host::variable("NO_COLOR").is_none()
                    && host::variable("TERM").is_none_or(|name| name != "dumb")
                    && stream.is_terminal()
            }
        };
        let mut page = Page::new(color, now);
        value.render(&mut page);
        page.into_string()
    }
}

fn json_line(json: serde_json::Result<String>) -> String {
    let json = json.expect("responses hold only strings, numbers, and maps with string keys");
    format!("{}\n", inert_json(&json))
}

/// There is nowhere left to report a failure to write to stderr.
fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
