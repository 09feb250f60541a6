//! The one rule for what a session has left undone.

use super::progress::{Ending, Progress, State};
use crate::model::journal::{self, Category, Entry};

/// What a session leaves if it does not come back, from the least pressing to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Undone {
    /// Only notes, which are worth a cue to whoever comes next, and no offer to take over.
    Notes,
    Files,
    Task,
    Blocker,
    Handoff,
}

/// `entries` are its journal's, newest first. A session of which only a journal is left has no
/// `progress`. `has_files` may ask git, so it is called only if nothing else decides.
pub fn undone(
    progress: Option<&Progress>,
    entries: &[Entry],
    has_files: impl FnOnce() -> bool,
) -> Option<Undone> {
    let headline = journal::headline(entries).map(|entry| entry.category);
    // Uncommitted files are a person's own, unless a client had a session open on them.
    let was_agent =
        progress.is_some_and(|progress| progress.ending() == Some(Ending::ClosedByClient));
    match (progress.map(Progress::state), headline) {
        // With no task, `done` has not said that the plan is finished.
        (Some(State::Done), Some(_)) if progress.and_then(Progress::task).is_none() => {
            Some(Undone::Notes)
        }
        (Some(State::Done | State::TakenOver { .. }), _) => None,
        (Some(State::HandedOff { .. }), _) | (None, Some(Category::Handoff)) => {
            Some(Undone::Handoff)
        }
        (Some(State::Blocked), _) | (_, Some(Category::Blocker)) => Some(Undone::Blocker),
        (_, Some(_)) => Some(Undone::Task),
        _ if progress.is_some_and(|progress| progress.intent().is_some()) => Some(Undone::Task),
        (state, None) if (was_agent || state == Some(&State::Working)) && has_files() => {
            Some(Undone::Files)
        }
        _ => journal::open(entries).next().map(|_| Undone::Notes),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn what_each_day_leaves() {
        for (day, expected) in [
            ("", None),
            ("files", None),
            ("files close", Some(Undone::Files)),
            ("edit", None),
            ("edit files", Some(Undone::Files)),
            ("note", Some(Undone::Notes)),
            ("task", Some(Undone::Task)),
            ("plan", Some(Undone::Task)),
            ("plan done", None),
            ("task blocker", Some(Undone::Blocker)),
            ("task blocker plan", Some(Undone::Task)),
            ("task blocker quit", Some(Undone::Blocker)),
            ("task handoff finish", Some(Undone::Handoff)),
            ("task plan finish edit files note close", None),
            ("plan finish", Some(Undone::Notes)),
            ("task finish plan", Some(Undone::Task)),
        ] {
            let mut progress = Progress::default();
            let mut entries = Vec::new();
            for step in day.split_whitespace().filter(|step| *step != "files") {
                match step {
                    "task" => progress.announce("x".into(), Timestamp::UNIX_EPOCH),
                    "edit" => progress.touch_files(),
                    "finish" | "quit" => progress.finish(step == "quit", None),
                    "close" => progress.close(),
                    category => {
                        let category = category.parse().unwrap();
                        progress.write_entry(category);
                        entries.insert(
                            0,
                            Entry {
                                category,
                                text: "x".into(),
                                created_at: Timestamp::UNIX_EPOCH,
                                from: None,
                            },
                        );
                    }
                }
            }
            assert_eq!(
                undone(Some(&progress), &entries, || day.contains("files")),
                expected,
                "{day}"
            );
        }
    }
}
