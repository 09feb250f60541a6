//! A next step, which each caller is told in their own terms.
//!
//! The same step is `--limit 5` in a shell and `limit: 5` in a tool call. So advice is kept as words,
//! options and commands, and becomes text only where the caller is known.

use std::fmt;

/// How a caller reaches padlog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Voice {
    #[default]
    Shell,
    Tools,
    /// A request has named arguments, and the person behind it has a shell for the rest.
    Http,
}

#[derive(Clone, Debug, Default)]
pub struct Advice(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Words(String),
    Option { name: &'static str, value: Option<String> },
    Command { line: String, tool_call: String },
}

/// Joins words, options and commands.
macro_rules! advice {
    ($($piece:expr),+ $(,)?) => {
        $crate::error::Advice::default()$(.then($piece))+
    };
}
pub(crate) use advice;

/// An option of the operation that is being called. `name` is its name in a request.
pub fn option(name: &'static str) -> Advice {
    Advice(vec![Piece::Option { name, value: None }])
}

pub fn option_with(name: &'static str, value: impl fmt::Display) -> Advice {
    Advice(vec![Piece::Option { name, value: Some(value.to_string()) }])
}

/// Another operation: the words after `padlog`, and the same as a tool call.
pub fn command(line: impl Into<String>, tool_call: impl Into<String>) -> Advice {
    Advice(vec![Piece::Command { line: line.into(), tool_call: tool_call.into() }])
}

impl Advice {
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// For a record of a file, where each option is a key.
    pub fn with_keys(self) -> Self {
        let keyed = self.0.into_iter().map(|piece| match piece {
            Piece::Option { .. } => Piece::Words(piece.to(Voice::Tools)),
            other => other,
        });
        Self(keyed.collect())
    }

    pub fn to(&self, voice: Voice) -> String {
        self.0.iter().map(|piece| piece.to(voice)).collect()
    }
}

impl Piece {
    fn to(&self, voice: Voice) -> String {
        match (self, voice) {
            (Self::Words(words), _) => words.clone(),
            (Self::Option { name, value }, Voice::Shell) => {
                let flag = name.trim_end_matches("_id").replace('_', "-");
                match value {
                    Some(value) => format!("--{flag} {value}"),
                    None => format!("--{flag}"),
                }
            }
            (Self::Option { name, value: Some(value) }, _) => format!("`{name}: {value}`"),
            (Self::Option { name, value: None }, _) => format!("`{name}`"),
            (Self::Command { tool_call, .. }, Voice::Tools) => format!("`{tool_call}`"),
            (Self::Command { line, .. }, _) => format!("`padlog {line}`"),
        }
    }
}

impl From<String> for Advice {
    fn from(words: String) -> Self {
        Self(vec![Piece::Words(words)])
    }
}

impl From<&str> for Advice {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to(Voice::Shell))
    }
}
