//! The one way out: results to stdout, and everything else to stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use clap::ColorChoice;
use jiff::Timestamp;

use super::response::Response;
use crate::api::Api;
use crate::error::{Code, Error, Result, Voice};
use crate::host;
use crate::model::text::inert_json;
use crate::render::{self, Page, Render};
use crate::workspace::Notice;

#[derive(Clone)]
pub struct Ui {
    pub json: bool,
    color: ColorChoice,
}

impl Ui {
    pub fn new(json: bool, color: ColorChoice) -> Self {
        Self { json, color }
    }

    pub fn show(&self, api: &Api, response: &impl Response) -> Result<ExitCode> {
        if let Some(warning) = response.json_warning().filter(|_| self.json) {
            self.notify(&Notice::Warning(warning.to_owned()));
        }
        api.add_news();
        self.print(api, &self.format(api, response))?;
        Ok(ExitCode::from(u8::from(response.is_no())))
    }

    /// Shows a response that needed no repository.
    pub fn show_alone(&self, response: &impl Response) -> Result<ExitCode> {
        write_result(&self.format_at(response, Timestamp::now()))?;
        Ok(ExitCode::from(u8::from(response.is_no())))
    }

    pub fn format(&self, api: &Api, response: &impl Response) -> String {
        self.format_at(response, api.now())
    }

    /// `text` as the next state of a live view: it replaces the last on a terminal.
    pub fn as_screen(&self, text: &str) -> String {
        match self.json {
            true => text.to_owned(),
            false if io::stdout().is_terminal() => format!("\x1b[H\x1b[2J{text}"),
            false => format!("{text}\n"),
        }
    }

    /// Prints stored text as it is, unless it would reach a terminal.
    pub fn show_raw(&self, api: &Api, text: &str) -> Result<ExitCode> {
        if io::stdout().is_terminal() {
            self.print(api, &render::inert(text))
        } else {
            self.print(api, text)
        }
    }

    /// Prints text of padlog's own, or with `--json` an object that has it under `key`.
    pub fn show_text(&self, key: &str, text: &str) -> Result<ExitCode> {
        let json = self.json.then(|| {
            json_line(serde_json::to_string(&serde_json::json!({ key: text.trim_end() })))
        });
        write_result(json.as_deref().unwrap_or(text)).map(|_| ExitCode::SUCCESS)
    }

    pub fn prompt(&self, question: &str) {
        complain(question);
    }

    pub fn notify(&self, notice: &Notice) {
        complain(&self.rendered(notice, &io::stderr(), Timestamp::UNIX_EPOCH));
    }

    /// With `--json`, the error must stay the only thing on stderr.
    pub fn warn_before_failing(&self, api: &Api) {
        for notice in api.take_notices() {
            if matches!(notice, Notice::Warning(_)) && !self.json {
                self.notify(&notice);
            }
        }
    }

    pub fn fail(&self, error: &Error) -> ExitCode {
        complain(&if self.json {
            json_line(serde_json::to_string(&error.json(Voice::Shell)))
        } else {
            self.rendered(error, &io::stderr(), Timestamp::UNIX_EPOCH)
        });
        ExitCode::from(error.code.kind().exit_code())
    }

    /// Prints a result, and then the notices unless nobody is reading any more.
    pub fn print(&self, api: &Api, text: &str) -> Result<ExitCode> {
        if write_result(text)? {
            api.take_notices().iter().for_each(|notice| self.notify(notice));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn format_at(&self, response: &impl Response, now: Timestamp) -> String {
        if self.json {
            json_line(response.json())
        } else {
            self.rendered(response, &io::stdout(), now)
        }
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
        render::text(value, Page::new(Voice::Shell, now).colored(color))
    }
}

/// Returns whether anyone read it: a closed pipe is no error.
fn write_result(text: &str) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(
            Code::OutputFailed,
            format!("the command ran, but its result could not be printed: {error}"),
            "check where stdout goes; a change that the command made is stored, so do not repeat it",
        )),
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
