//! Every way to fail, by its kind. A code's name in snake case is what JSON has, and is a promise.

use serde::Serialize;

macro_rules! codes {
    ($($kind:ident: [$($code:ident,)*])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Code { $($($code,)*)* }

        impl Code {
            pub fn kind(self) -> Kind {
                match self { $($(Self::$code)|* => Kind::$kind,)* }
            }
        }
    };
}

codes! {
    Usage: [
        AmbiguousId, AmbiguousPassage, AmbiguousQuote, AmbiguousRevision, AmbiguousSection, BadArguments, BadBase, BadDirectory,
        BadDuration, BadEncoding, BadId, BadInput, BadNote, BadPath, BadPayload, BadRequest,
        BadRevision, BadSetting, BadValue, BreaksOutline, EditorFailed, EmptyInput, LinesNotFound,
        NeedsYes, NoEditor, NoHome, NoInput, NoRemote, OutsideRepository, ReasonRequired,
        RevisionRequired, TooLarge, Uncited, UnknownRemote, UnreadableInput, UnwritableOutput,
        Usage,
    ]
    Stale: [
        MergeConflict, StaleRevision,
    ]
    NotFound: [
        ArchiveNotFound, AreaNotFound, BranchNotFound, ClaimNotFound, EmptyStore, FactNotFound, FileNotFound,
        ItemNotFound, NoRun, NotCheckedOut, NoteNotFound, NothingToImport, PadNotFound, PassageNotFound,
        RevisionNotFound, RunNotFound, SectionNotFound, SessionNotFound,
    ]
    Refused: [
        AreaExists, AuditGate, FileExists, Forbidden, NameTaken, NotVerified, PadInUse, PushRefused,
        Rehearsed, RunExists, Secret, Unauthorized, WorkerTimedOut, WrongState,
    ]
    Unavailable: [
        BadRepository, BadStore, Damaged, DiskFull, GitFailed, GitKilled, GitMissing, Io,
        LockTimeout, McpFailed, NewerFormat, NoDraft, NoRandomness, NoRepository, NotDurable,
        OutputFailed, ReadOnly, RefMoved, RemoteFailed, UiFailed, UnreachableObjects,
        UnsupportedRepository, UntrustedRepository,
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Bad usage or input, an ambiguous name, or past a limit.
    Usage,
    /// An outdated revision or a merge conflict.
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
