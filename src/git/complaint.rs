//! What a failed git said. This is the only module that reads git's stderr, which is in English
//! because every git runs with `LC_ALL=C`.

use std::process::ExitStatus;

use super::failure;
use crate::error::{Code, Error};

/// The failures that a caller can do something about.
#[derive(Debug, PartialEq, Eq)]
pub enum Complaint {
    /// An object that came did not pass git's checks, for this reason.
    Malformed(Box<str>),
    /// This ref of the repository names an object that is gone.
    BrokenRef(Box<str>),
    /// Another process holds this ref's lock.
    LockedRef(Box<str>),
    /// This git is too old for an option.
    UnknownOption,
    /// A file could not be written, here or at the other end of a transfer.
    NoAccess,
    /// The remote wants a password, a key or a host key that git does not have.
    Credentials,
    /// The remote names its objects by another hash.
    OtherHash,
    /// The host has a rule about who made a commit, or wants it signed.
    RefusedCommitter,
    /// The host takes no refs but its own kinds.
    RefusedRefs,
    /// It said nothing, which is how some commands answer "no".
    Silence,
    Other,
}

#[derive(Debug)]
pub struct Failure {
    pub complaint: Complaint,
    pub error: Error,
}

impl Failure {
    /// `is_updating` says that git touched nothing but the store, so a refusal to write is the store's.
    pub(super) fn of(name: &str, status: ExitStatus, stderr: &str, is_updating: bool) -> Self {
        let mut said: Vec<_> =
            stderr.trim().lines().filter(|line| !is_about_our_options(line)).collect();
        // Messages are cut to fit, so the cause must come first.
        said.sort_by_key(|line| line.starts_with("warning:") || line.starts_with("hint:"));
        let is_no = said.is_empty() && status.code() == Some(1);
        let complaint = if is_no { Complaint::Silence } else { complaint_in(&said) };
        let cause = format!("git {name}: {}", said.join("\n"));
        let error = if status.code().is_none() {
            let cause = format!("git {name} was killed ({status})");
            Error::new(Code::GitKilled, cause, "run the command again")
        } else if is_updating && complaint == Complaint::NoAccess {
            failure::read_only(&cause)
        } else {
            Error::new(Code::GitFailed, cause, "fix what git reports and run the command again")
        };
        Self { complaint, error }
    }
}

impl Failure {
    /// The error, or for an option that this git lacks, one that names the `version` that has it.
    pub fn unless_too_old(self, version: &str) -> Error {
        match self.complaint {
            Complaint::UnknownOption => Error::new(
                Code::GitFailed,
                format!("this needs git {version} or later"),
                "install a newer git",
            ),
            _ => self.error,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { complaint: Complaint::Other, error }
    }
}

fn complaint_in(lines: &[&str]) -> Complaint {
    let after = |words: &str| lines.iter().find_map(|line| Some(line.split_once(words)?.1));
    if after("fsck error").is_some() {
        Complaint::Malformed(after("error: ").unwrap_or_default().into())
    } else if let Some(complaint) = complaint_of_host(lines) {
        complaint
    } else if lines.iter().any(|line| is_refusal_to_write(line)) {
        Complaint::NoAccess
    } else if let Some(name) = after("bad object ") {
        Complaint::BrokenRef(name.into())
    } else if let Some(rest) = after("cannot lock ref '") {
        Complaint::LockedRef(rest.split('\'').next().unwrap_or(rest).into())
    } else if after("unknown option").or(after("usage: git merge-tree")).is_some() {
        Complaint::UnknownOption
    } else {
        Complaint::Other
    }
}

/// Hosts word their rules as they like. These are the words of git, GitHub, GitLab, Gerrit and Bitbucket.
fn complaint_of_host(lines: &[&str]) -> Option<Complaint> {
    let has = |start: &str, words: &[&str]| {
        let lines = lines.iter().filter(|line| line.starts_with(start));
        lines
            .map(|line| line.to_lowercase())
            .any(|line| words.iter().any(|word| line.contains(word)))
    };
    let credentials = [
        "terminal prompts disabled",
        "unable to get password",
        "authentication failed",
        "permission denied (",
        "host key verification failed",
    ];
    let committer = ["committer", "invalid author", "author '", "email", "signed", "signature"];
    if has("", &["mismatched algorithms", "repository's hash algorithm"]) {
        Some(Complaint::OtherHash)
    } else if has("", &credentials) {
        Some(Complaint::Credentials)
    } else if has("remote:", &committer) {
        Some(Complaint::RefusedCommitter)
    } else if has("remote:", &["hidden ref", "funny ref", "refs/heads/", "only branches"]) {
        Some(Complaint::RefusedRefs)
    } else {
        None
    }
}

/// The complaint in the reason that a push gives for one ref.
pub fn complaint_in_refusal(reason: &str) -> Option<Complaint> {
    complaint_of_host(&[&format!("remote: {reason}")])
}

/// Git calls `--negotiation-tip` by more than one name.
fn is_about_our_options(line: &str) -> bool {
    line.starts_with("warning:") && line.contains("--negotiation-")
}

fn is_refusal_to_write(line: &str) -> bool {
    let endings = [": Permission denied", "Read-only file system", "not permitted"];
    endings.iter().any(|ending| line.trim_end_matches('.').ends_with(ending))
}
