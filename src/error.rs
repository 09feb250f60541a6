//! The one error type: a kind for the exit code, a stable code, the cause and the next step.

use std::fmt;

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Bad usage or input, an ambiguous name, or past a limit.
    Usage,
    /// A stale revision or a merge conflict.
    Stale,
    NotFound,
    /// A rule said no.
    Refused,
    /// The store cannot be read or written.
    Unavailable,
}

impl Kind {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage => 2,
            Self::Stale => 3,
            Self::NotFound => 4,
            Self::Refused => 5,
            Self::Unavailable => 6,
        }
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::Usage => 400,
            Self::Stale => 409,
            Self::NotFound => 404,
            Self::Refused => 422,
            Self::Unavailable => 503,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Error {
    #[serde(skip)]
    pub kind: Kind,
    pub code: &'static str,
    /// The cause. Lines after the first hold choices or a diff.
    pub message: String,
    /// What to do next.
    pub hint: String,
    /// The file that keeps the text of a failed write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
}

macro_rules! constructors {
    ($($name:ident => $kind:ident),*) => {$(
        pub fn $name(
            code: &'static str,
            message: impl Into<String>,
            hint: impl Into<String>,
        ) -> Self {
            Self { kind: Kind::$kind, code, message: message.into(), hint: hint.into(), draft: None }
        }
    )*};
}

impl Error {
    constructors!(
        usage => Usage,
        stale => Stale,
        not_found => NotFound,
        refused => Refused,
        unavailable => Unavailable
    );
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
