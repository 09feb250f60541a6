//! An audit run: an inventory of areas, and notes about them. Field names are those of Zagens.

mod inventory;
pub mod merge;
mod note;

pub use inventory::{Area, AreaStatus, Assignment, FileRange, Inventory, Lease};
use jiff::Timestamp;
pub use note::{
    Finding, Note, NoteKind, NoteStatus, Notes, Severity, Succession, note_id, note_number,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keyword::keywords;

/// The area of notes about the run as a whole.
pub const GLOBAL: &str = "_global";

pub const MOST_AREAS: usize = 10_000;

/// Fields that this version does not know, and keeps.
pub type Unknown = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChecklistItem {
    pub text: String,
    pub area_id: Option<String>,
    pub done: bool,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

keywords! {
    Role, "role" {
        Explore = "explore" | "explorer",
        Implement = "implement" | "implementer",
        Review = "review" | "reviewer",
    }
}

keywords! {
    Verdict, "verdict" {
        Pass = "pass",
        Blocker = "blocker",
    }
}

/// What one role passes on about one task.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Handoff {
    pub uid: String,
    pub task_id: String,
    pub role: Role,
    pub verdict: Option<Verdict>,
    pub text: String,
    pub by: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}
