//! The one error type: a stable code, the cause and the next step.

mod advice;
mod code;

use std::fmt;

pub(crate) use advice::advice;
pub use advice::{Advice, Voice, command, option, option_with};
pub use code::Code;
use serde_json::{Value, json};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    /// The cause. Lines after the first hold choices or a diff.
    pub message: String,
    /// What to do next.
    pub hint: Advice,
    /// The line of the input at which the bad record starts, counted from 1.
    pub line: Option<usize>,
    /// The file that keeps the text of a failed write.
    pub draft: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<Advice>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), line: None, draft: None }
    }

    pub fn with_hint(self, hint: impl Into<Advice>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn at_line(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: line.into().or(self.line), ..self }
    }

    pub fn json(&self, voice: Voice) -> Value {
        let hint = self.hint.to(voice);
        let mut error = json!({ "code": self.code, "message": self.to_string(), "hint": hint });
        if let Some(line) = self.line {
            error["line"] = json!(line);
        }
        if let Some(draft) = &self.draft {
            error["draft"] = json!(draft);
        }
        json!({ "error": error })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
