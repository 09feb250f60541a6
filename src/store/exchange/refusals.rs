//! Why a remote could not be reached or would not take a ref, and what to do about that.

use super::Remote;
use crate::error::{Code, Error};
use crate::git::failure::{WAIT_FOR_GIT, damaged};
use crate::git::refs::PREFIX;
use crate::git::{Complaint, Failure, complaint_in_refusal};
use crate::model::text::{abbreviate, shell_word};

const ELSEWHERE: &str = "or point padlog.remote at another repository";

/// Why one ref did not move.
pub struct Refusal {
    pub error: Error,
    /// The host has a rule against it, so there is no use in trying again.
    pub is_final: bool,
}

impl Refusal {
    /// `reason` is git's for that ref, and `failure` has what the host said of the whole push.
    pub(super) fn of(reason: &str, failure: Option<&Failure>) -> Self {
        let own = complaint_in_refusal(reason);
        let (cause, hint) = match own.as_ref().or(failure.map(|failure| &failure.complaint)) {
            Some(Complaint::RefusedCommitter) => (
                "the host refuses padlog's committer",
                format!(
                    "have it exempt refs/padlog/, whose commits are unsigned and by NAME@padlog.invalid, {ELSEWHERE}"
                ),
            ),
            Some(Complaint::RefusedRefs) => (
                "the host refuses refs below refs/padlog/",
                format!("have it allow them, {ELSEWHERE}"),
            ),
            _ => (
                "the push failed",
                "check that you may push refs below refs/padlog/, and sync again".into(),
            ),
        };
        let said = failure.iter().flat_map(|failure| failure.error.message.lines());
        let of_host: Vec<_> =
            said.filter_map(|line| Some(line.split_once("remote: ")?.1.trim())).collect();
        let message = format!("{cause}: {reason} {}", abbreviate(&of_host.join(" "), 300));
        let is_final = own.is_some() || reason.contains("hook declined");
        Self { error: Error::new(Code::PushRefused, message.trim_end(), hint), is_final }
    }
}

pub(super) fn unreachable_remote(remote: &Remote, Failure { complaint, error }: Failure) -> Error {
    let address = abbreviate(&remote.address, 200);
    let address = shell_word(&address);
    let hint = match complaint {
        Complaint::BrokenRef(ref name) if let Some(name) = name.strip_prefix(PREFIX) => {
            return damaged(format!("git will not fetch while our ref {name} is broken"));
        }
        Complaint::LockedRef(name) if name.starts_with(&remote.into) => {
            return Error::new(Code::LockTimeout, error.message, WAIT_FOR_GIT);
        }
        Complaint::OtherHash => {
            "the remote uses another hash than this store; sync with a repository that has the same object format".to_owned()
        }
        Complaint::Credentials if remote.limit.is_some() => format!(
            "nobody is asked for a password, a passphrase or a host key here; make `git ls-remote {address}` work without one, with an ssh agent or a credential helper"
        ),
        _ if !matches!(error.code, Code::GitFailed | Code::GitKilled) => return error,
        _ => format!(
            "check that `git ls-remote {address}` works here, as a sandbox may block the network, and run the command again; it carries on from here"
        ),
    };
    Error::new(Code::RemoteFailed, error.message, hint)
}
