//! What the command line adds to a response: its JSON form and its exit code.

use serde::Serialize;

use crate::api::{Listing, audit, claims, facts, journal, pad, resume, session, status, transfer};
use crate::model::audit::Handoff;
use crate::model::journal::Entry;
use crate::render::Render;

pub trait Response: Render + Serialize {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    /// Whether the command ran and the answer is "no", which is exit 1.
    fn is_no(&self) -> bool {
        false
    }

    /// What the text form says and the JSON form has no place for.
    fn json_warning(&self) -> Option<&str> {
        None
    }
}

impl Response for Entry {}
impl Response for Handoff {}
impl Response for crate::api::Packed {}
impl Response for crate::api::about::About {}
impl Response for audit::Appended {}
impl Response for audit::AreaChanged {}
impl Response for audit::Checklist {}
impl Response for audit::Leased {}
impl Response for audit::NoteView {}
impl Response for audit::Refreshed {}
impl Response for audit::Report {}
impl Response for audit::RunStatus {}
impl Response for claims::Released {}
impl Response for facts::FactInFull {}
impl Response for facts::FactView {}
impl Response for journal::Added {}
impl Response for journal::Archived {}
impl Response for journal::Cleared {}
impl Response for journal::RecoveryCue {}
impl Response for journal::Swept {}
impl Response for pad::Attached {}
impl Response for pad::Diff {}
impl Response for pad::Reading {}
impl Response for pad::Written {}
impl Response for resume::Resume {}
impl Response for session::Finished {}
impl Response for session::SessionView {}
impl Response for status::Status {}

/// A list is a bare array. What was left out is counted on stderr.
impl<T: Render + Serialize> Response for Listing<T> {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&self.items)
    }
}

impl Response for journal::JournalReading {
    fn json(&self) -> serde_json::Result<String> {
        self.entries.json()
    }

    fn json_warning(&self) -> Option<&str> {
        self.stale.as_deref()
    }
}

impl Response for claims::Clearance {
    fn is_no(&self) -> bool {
        !self.clear
    }
}

impl Response for crate::api::handover::Offered {}
impl Response for crate::api::handover::TakenOver {}

impl Response for crate::api::collisions::Collisions {
    fn json(&self) -> serde_json::Result<String> {
        self.found.json()
    }

    fn is_no(&self) -> bool {
        self.has_conflict()
    }
}

impl Response for crate::api::wait::Waited {
    fn is_no(&self) -> bool {
        self.reason == crate::api::wait::Reason::Timeout
    }
}

impl Response for journal::Lint {
    fn is_no(&self) -> bool {
        self.total_issues > 0
    }
}

impl Response for crate::setup::Outcome {
    fn is_no(&self) -> bool {
        self.files.iter().any(|file| file.problem.is_some())
    }
}

impl Response for transfer::Transfer {
    fn is_no(&self) -> bool {
        !self.skipped.is_empty()
    }
}

impl Response for transfer::Saved {
    fn is_no(&self) -> bool {
        !self.skipped.is_empty()
    }
}

impl Response for crate::api::doctor::Diagnosis {
    fn is_no(&self) -> bool {
        self.problems > 0
    }
}
