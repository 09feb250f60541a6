//! A session's journal, and what in it is still open.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keyword::keywords;
use super::secrets::SecretPolicy;
use super::{limits, text};
use crate::error::Result;

/// The most bytes that a journal's file holds, unless it has a single entry.
pub const CAP: usize = 51_200;

keywords! {
    Category, "category" {
        Note = "note",
        Plan = "plan",
        Decision = "decision",
        Blocker = "blocker",
        Question = "question",
        Done = "done",
        Handoff = "handoff",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub category: Category,
    pub text: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    /// The sender, if this is a ping.
    pub from: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Journal {
    pub name: String,
    pub session_id: String,
    /// Where its owner last wrote to it.
    pub worktree: String,
    pub started: Timestamp,
    /// How many entries the cap has moved out.
    pub pruned: usize,
    /// Who archived it, if that was not its owner's own doing.
    pub swept_by: Option<String>,
    /// When it came from another tool. An archive is retained as if it was made then.
    pub imported: Option<Timestamp>,
    /// Lines of the header that this version does not know.
    pub unknown: Vec<String>,
    /// Newest first.
    pub entries: Vec<Entry>,
}

impl Entry {
    /// Whether it is open until a `done`, as a note or a decision is not.
    pub fn can_be_closed(&self) -> bool {
        use Category::{Blocker, Handoff, Plan, Question};
        !self.is_ping() && matches!(self.category, Plan | Blocker | Question | Handoff)
    }

    pub fn is_ping(&self) -> bool {
        self.from.is_some()
    }

    /// What people call it. A ping is stored as a `handoff`, which every release can read.
    pub fn label(&self) -> &'static str {
        if self.is_ping() { "ping" } else { self.category.as_str() }
    }
}

/// An entry's text as it is stored. The first line keeps its indentation, which means something
/// in Markdown.
pub fn checked_text(typed: &str, secrets: SecretPolicy) -> Result<String> {
    text::required("entry", typed, limits::ENTRY)?;
    let typed = text::normalize(typed)?;
    secrets.check("entry", &typed, "")?;
    let lines = typed.trim_end().split_inclusive('\n');
    let entry: String = lines.skip_while(|line| line.trim().is_empty()).collect();
    limits::ENTRY.check(&entry).map(|()| entry)
}

/// The owner's own entries since the last `done`, newest first.
pub fn open(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    entries
        .iter()
        .filter(|entry| !entry.is_ping())
        .take_while(|entry| entry.category != Category::Done)
}

/// The places of the plans, blockers, questions and handoffs that a later `done` has closed.
pub fn closed(entries: &[Entry]) -> Vec<usize> {
    let before_done =
        entries.iter().enumerate().skip_while(|(_, entry)| entry.category != Category::Done);
    before_done.filter(|(_, entry)| entry.can_be_closed()).map(|(place, _)| place).collect()
}

/// The owner's own decisions, newest first. A `done` entry closes none.
pub fn decisions(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    entries.iter().filter(|entry| entry.category == Category::Decision)
}

/// The newest plan if a `done` entry has closed it, and the `done` entries since, newest first.
pub fn closed_plan(entries: &[Entry]) -> Option<(&Entry, Vec<&Entry>)> {
    let place = entries.iter().position(|entry| entry.category == Category::Plan)?;
    let done: Vec<_> =
        entries[..place].iter().filter(|entry| entry.category == Category::Done).collect();
    (!done.is_empty()).then_some((&entries[place], done))
}

/// The newest open entry that says where the work stands, as a note does not.
pub fn headline(entries: &[Entry]) -> Option<&Entry> {
    open(entries).find(|entry| {
        matches!(entry.category, Category::Handoff | Category::Blocker | Category::Plan)
    })
}
