//! What the command line adds to a response: its JSON form and its exit code.

use serde::Serialize;

use crate::bounds::Listing;
use crate::model::audit::Handoff;
use crate::model::journal::Entry;
use crate::render::Render;
use crate::{audits, collisions, doctor, facts, journals, pads, sessions, views};
use crate::{transfer, work};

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
impl Response for views::About {}
impl Response for audits::Appended {}
impl Response for audits::AreaChanged {}
impl Response for audits::Checklist {}
impl Response for audits::Leased {}
impl Response for audits::NoteView {}
impl Response for audits::Refreshed {}
impl Response for audits::Report {}
impl Response for audits::RunStatus {}
impl Response for sessions::Released {}
impl Response for facts::FactInFull {}
impl Response for facts::FactView {}
impl Response for journals::Added {}
impl Response for journals::Pinged {}
impl Response for journals::Archived {}
impl Response for journals::Cleared {}
impl Response for work::RecoveryCue {}
impl Response for journals::Swept {}
impl Response for pads::Attached {}
impl Response for pads::Diff {}
impl Response for pads::Reading {}
impl Response for pads::Written {}
impl Response for views::Resume {}
impl Response for work::Finished {}
impl Response for sessions::SessionView {}
impl Response for views::Status {}

/// A list is a bare array. What was left out is counted on stderr.
impl<T: Render + Serialize> Response for Listing<T> {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&self.items)
    }
}

impl Response for journals::JournalReading {
    fn json(&self) -> serde_json::Result<String> {
        self.entries.json()
    }

    fn json_warning(&self) -> Option<&str> {
        self.stale.as_deref()
    }
}

impl Response for views::Clearance {
    fn is_no(&self) -> bool {
        !self.clear
    }
}

impl Response for work::Offered {}
impl Response for views::TakenOver {}

impl Response for collisions::Collisions {
    fn json(&self) -> serde_json::Result<String> {
        self.found.json()
    }

    fn is_no(&self) -> bool {
        self.has_conflict()
    }
}

impl Response for views::Waited {
    fn is_no(&self) -> bool {
        self.reason == views::Reason::Timeout
    }
}

impl Response for journals::Lint {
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

impl Response for doctor::Diagnosis {
    fn is_no(&self) -> bool {
        self.problems > 0
    }
}

impl Response for views::Board {
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&self.rows.items)
    }
}

impl Response for work::Next {
    fn json(&self) -> serde_json::Result<String> {
        match self {
            Self::Item(item) => serde_json::to_string(item),
            Self::Listed(items) => items.json(),
        }
    }

    fn is_no(&self) -> bool {
        matches!(self, Self::Item(next) if next.item.is_none())
    }
}
