//! The commit message of a revision: a subject for people, and trailers for padlog.

use std::fmt::Write;

use jiff::Timestamp;

use crate::checkout::Head;
use crate::model::identity::Identity;
use crate::model::text::{abbreviate, quoted, unquoted};

/// The version of the on-disk format that this build reads and writes.
pub const FORMAT: u64 = 1;
const LONGEST_SUMMARY: usize = 60;

/// Who changes a document, when, and how.
#[derive(Clone, Debug)]
pub struct Change {
    pub actor: Identity,
    pub time: Timestamp,
    pub action: &'static str,
    /// What follows the action in the subject.
    pub summary: String,
    pub reason: Option<String>,
    /// The key of the pad that the actor is attached to.
    pub pad: Option<String>,
}

impl Change {
    pub fn new(actor: Identity, time: Timestamp, action: &'static str, summary: &str) -> Self {
        Self { actor, time, action, summary: summary.to_owned(), reason: None, pad: None }
    }
}

/// A commit's place in the store. See [`super::Snapshot`].
#[derive(Clone, Copy, Debug)]
pub struct Position<'n> {
    /// The ref that it is made for. It is how a repair finds the history of a broken ref.
    pub name: &'n str,
    pub revision: u64,
    pub count: u64,
}

pub fn compose(
    change: &Change,
    position: Position<'_>,
    head: &Head,
    nonce: Option<&str>,
) -> String {
    let Position { name, revision, count } = position;
    let summary = abbreviate(&printable(&change.summary), LONGEST_SUMMARY);
    let colon = if summary.is_empty() { "" } else { ": " };
    let mut message = format!("r{revision} {}{colon}{summary}\n\n", change.action);
    for (key, value) in [
        ("Format", Some(&*FORMAT.to_string())),
        ("Ref", Some(name)),
        ("Revision", Some(&revision.to_string())),
        ("Count", (count != revision).then(|| count.to_string()).as_deref()),
        ("Action", Some(change.action)),
        ("Reason", change.reason.as_deref()),
        ("Actor", Some(&change.actor.name)),
        ("Session", Some(&change.actor.id)),
        ("Pad", change.pad.as_deref()),
        ("Time", Some(&change.time.to_string())),
        ("Branch", head.branch.as_deref()),
        ("Head", head.commit.map(|id| id.to_string()).as_deref()),
        ("Nonce", nonce),
    ] {
        if let Some(value) = value {
            let _ = writeln!(message, "Padlog-{key}: {}", quoted(value));
        }
    }
    message
}

/// `text` with a space for each character that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The last paragraph of a message. The subject never counts, so its text forges nothing.
pub struct Trailers<'m>(&'m str);

impl<'m> Trailers<'m> {
    pub fn of(message: &'m str) -> Self {
        Self(message.trim_end().rsplit_once("\n\n").map_or("", |(_, last)| last))
    }

    pub fn get(&self, key: &str) -> Option<String> {
        let value = self
            .0
            .lines()
            .find_map(|line| line.strip_prefix("Padlog-")?.strip_prefix(key)?.strip_prefix(": "))?;
        Some(unquoted(value))
    }

    pub fn parsed<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_can_forge_a_trailer(text in "(\n|\r|\"| |\u{1b}|\u{9b}|é|Padlog-Revision: 99|Padlog-Head: x){1,8}") {
            let actor = Identity { id: text.clone(), name: text.clone() };
            let change = Change { actor, time: Timestamp::UNIX_EPOCH, action: "trash", summary: text.clone(), reason: Some(text.clone()), pad: None };
            let message = compose(&change, Position { name: "pads/1", revision: 7, count: 7 }, &Head::default(), Some("nonce"));
            let trailers = Trailers::of(&message);
            prop_assert_eq!(trailers.parsed("Revision"), Some(7));
            prop_assert_eq!(trailers.get("Head"), None);
            prop_assert_eq!(trailers.get("Reason"), Some(text));
            prop_assert!(!message.contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}
