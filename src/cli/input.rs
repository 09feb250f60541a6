//! Text in: from a file, an option or stdin, read within a limit.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::response::Response;
use super::{Call, draft, prose, stdin};
use crate::api::Api;
use crate::error::{Code, Error, Result};
use crate::model::limits::Limit;
use crate::model::secrets::SecretPolicy;
use crate::model::text;

const FROM_A_FILE: &str = "to read a file instead, name it in place of stdin";

#[derive(clap::Args, Default)]
pub struct TextInput {
    /// Read the text from FILE, or from stdin if FILE is - [default: piped stdin]
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    from: Option<PathBuf>,
    /// The text itself
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    text: Option<String>,
    /// What stands for the text in a rehearsal, if a word will not do.
    #[arg(skip)]
    sample: Option<&'static str>,
    #[arg(skip)]
    is_optional: bool,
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

    /// With a `word` in front that was parsed as another argument.
    pub fn after(self, word: Option<String>) -> Self {
        let mut words = word.into_iter().chain(self.first).chain(self.more);
        Self { first: words.next(), more: words.collect(), input: self.input }
    }

    pub fn into_input(self) -> TextInput {
        match self.first {
            Some(dash) if dash == "-" && self.more.is_empty() => TextInput::from_file(dash.into()),
            Some(first) => TextInput { text: Some(prose::join(first, &self.more)), ..self.input },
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
        Self { from: Some(path), ..Self::default() }
    }

    /// For a command that can do without text.
    pub fn or_empty(self) -> Self {
        let text = if self.is_absent() { Some(String::new()) } else { self.text };
        Self { text, is_optional: true, ..self }
    }

    /// For text that must have a form: `sample` has it.
    pub fn such_as(self, sample: &'static str) -> Self {
        Self { sample: Some(sample), ..self }
    }

    pub fn refuse_beside(&self, others: &str) -> Result<()> {
        if self.from.is_none() && self.text.is_none() {
            return Ok(());
        }
        Err(Error::new(
            Code::Usage,
            format!("--from and --text cannot be used with {others}"),
            "give one or the other",
        ))
    }

    /// Whether there is no option and nothing is piped in.
    fn is_absent(&self) -> bool {
        self.from.is_none() && self.text.is_none() && io::stdin().is_terminal()
    }

    fn advice(&self) -> &'static str {
        match self.from {
            Some(_) => FROM_A_FILE,
            None if self.is_optional => {
                "to give the text another way pass --text STRING or --from FILE, or --text '' for none"
            }
            None => "to give the text another way pass --text STRING or --from FILE",
        }
    }

    /// Makes a request with the text. If that fails, text that exists nowhere else is kept.
    pub fn answer<T: Response>(
        self,
        call: &Call,
        limit: Limit,
        request: impl Fn(&Api, String) -> Result<T>,
    ) -> Result<ExitCode> {
        if self.is_absent() {
            return Err(Error::new(
                Code::NoInput,
                "no text was given",
                "pass --text STRING or --from FILE, or pipe the text in",
            ));
        }
        if let Some(text) = self.text {
            return call.answer(|api| request(api, text));
        }
        let file = self.from.as_deref().filter(|path| !is_stdin(path));
        let bytes = match file {
            Some(path) => read_file(path, limit)?,
            None => {
                // Nobody should wait for text that would be refused anyway.
                if stdin::is_silent() {
                    let sample = self.sample.unwrap_or("text").to_owned();
                    call.api()?.rehearse(|api| request(api, sample))?;
                }
                read_stdin(call, limit, self.advice())?
            }
        };
        let attempt = || {
            let text = decode(&bytes, limit)?;
            call.ask(|api| request(api, text))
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

pub fn read_text(call: &Call, path: &Path, limit: Limit) -> Result<String> {
    let bytes =
        if is_stdin(path) { read_stdin(call, limit, FROM_A_FILE) } else { read_file(path, limit) };
    decode(&bytes?, limit)
}

fn is_stdin(path: &Path) -> bool {
    ["-", "/dev/stdin", "/dev/fd/0"].iter().any(|name| path == Path::new(name))
}

fn read_stdin(call: &Call, limit: Limit, advice: &str) -> Result<Vec<u8>> {
    stdin::read(&call.ui, limit.most_encoded_bytes(), advice)
        .map_err(|error| unreadable(Path::new("stdin"), &error))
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
    Error::new(
        Code::UnreadableInput,
        format!("cannot read {}: {error}", path.display()),
        "check the path and run the command again",
    )
}
