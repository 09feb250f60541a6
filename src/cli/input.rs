//! Text in: from a file, an option or stdin, read within a limit.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::response::Response;
use super::{Call, draft, prose};
use crate::api::Api;
use crate::error::{Error, Result};
use crate::model::limits::Limit;
use crate::model::secrets::SecretPolicy;
use crate::model::text;

#[derive(clap::Args)]
pub struct TextInput {
    /// Read the text from FILE, or from stdin if FILE is - [default: piped stdin]
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    from: Option<PathBuf>,
    /// The text itself
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    text: Option<String>,
}

// Text that is usually short enough to be the command's last words.
#[derive(clap::Args)]
pub struct Words {
    /// The text, quoted or as several words
    #[arg(value_name = "TEXT", allow_hyphen_values = true, value_parser = prose::word, conflicts_with_all = ["from", "text"])]
    first: Option<String>,
    #[arg(hide = true)]
    more: Vec<String>,
    #[command(flatten)]
    input: TextInput,
}

impl Words {
    /// The first word, if it was typed as one by itself.
    pub fn first(&self) -> Option<&str> {
        self.first.as_deref()
    }

    pub fn into_input(self) -> TextInput {
        match self.first {
            Some(dash) if dash == "-" && self.more.is_empty() => TextInput::from_file(dash.into()),
            Some(first) => TextInput { from: None, text: Some(prose::join(first, &self.more)) },
            None => self.input,
        }
    }
}

#[derive(clap::Args)]
pub struct Secrets {
    /// Store the text even if it looks like a credential
    #[arg(long)]
    allow_secret: bool,
}

impl Secrets {
    pub fn policy(&self) -> SecretPolicy {
        SecretPolicy { allow: self.allow_secret }
    }
}

impl TextInput {
    pub fn from_file(path: PathBuf) -> Self {
        Self { from: Some(path), text: None }
    }

    /// For a command that can do without text.
    pub fn or_empty(self) -> Self {
        if self.is_absent() { Self { from: None, text: Some(String::new()) } } else { self }
    }

    pub fn refuse_beside(&self, others: &str) -> Result<()> {
        if self.from.is_none() && self.text.is_none() {
            return Ok(());
        }
        Err(Error::usage(
            "usage",
            format!("--from and --text cannot be used with {others}"),
            "give one or the other",
        ))
    }

    /// Whether there is no option and nothing is piped in.
    fn is_absent(&self) -> bool {
        self.from.is_none() && self.text.is_none() && io::stdin().is_terminal()
    }

    /// Makes a request with the text. If that fails, text that exists nowhere else is kept.
    pub fn answer<T: Response>(
        self,
        call: &Call,
        limit: Limit,
        request: impl FnOnce(&Api, String) -> Result<T>,
    ) -> Result<ExitCode> {
        if self.is_absent() {
            return Err(Error::usage(
                "no_input",
                "no text was given",
                "pass --text STRING or --from FILE, or pipe the text in",
            ));
        }
        if let Some(text) = self.text {
            return call.answer(|api| request(api, text));
        }
        let file = self.from.filter(|path| path != Path::new("-"));
        let bytes = match &file {
            Some(path) => read_file(path, limit)?,
            None => read(io::stdin().lock(), limit)
                .map_err(|error| unreadable(Path::new("stdin"), &error))?,
        };
        let attempt = || {
            let text = decode(&bytes, limit)?;
            let api = call.api()?;
            request(&api, text).map(|response| (api, response))
        };
        match attempt() {
            Ok((api, response)) => call.ui.show(&api, &response),
            Err(error)
                if bytes.is_empty()
                    || file.is_some_and(|path| path.is_file() && !path.starts_with("/dev")) =>
            {
                Err(error)
            }
            Err(mut error) => {
                if bytes.len() > limit.most_encoded_bytes() {
                    error.message += "\nreading stopped there, so the draft holds only the start";
                }
                Err(draft::keep(&bytes, error))
            }
        }
    }
}

pub fn read_text(path: &Path, limit: Limit) -> Result<String> {
    decode(&read_file(path, limit)?, limit)
}

fn read_file(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    File::open(path).and_then(|file| read(file, limit)).map_err(|error| unreadable(path, &error))
}

fn decode(bytes: &[u8], limit: Limit) -> Result<String> {
    if bytes.len() > limit.most_encoded_bytes() {
        return Err(limit.exceeded(None));
    }
    text::decode(bytes)
}

/// Stops one byte past what could be within the limit, so endless input is refused quickly.
fn read(from: impl Read, limit: Limit) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(limit.most_encoded_bytes() as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::usage(
        "unreadable_input",
        format!("cannot read {}: {error}", path.display()),
        "check the path and run the command again",
    )
}
