//! How people name items and revisions.

use std::collections::HashSet;
use std::fmt;
use std::hash::Hash;
use std::str::FromStr;

use crate::error::{Code, Error, Result};

/// How much of a uid a key shows.
const KEY_DIGITS: usize = 4;

/// `7-a3f9`: an id and the start of its uid, unambiguous even when two clones minted the id.
pub fn key(id: impl fmt::Display, uid: &str) -> String {
    format!("{id}-{}", uid.get(..KEY_DIGITS).unwrap_or(uid))
}

/// The highest number that an item from elsewhere may have, which leaves room to count on.
pub const HIGHEST_NUMBER: u64 = 999_999_999;

/// Whether `text` has the form of a uid: 32 lower-case hexadecimal digits.
pub fn is_uid(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Whether `text` could be the second part of a key.
pub fn is_uid_prefix(text: &str) -> bool {
    is_hex(text, KEY_DIGITS)
}

/// The uid of an imported item: the same for the same `parts`, in any clone.
pub fn derived_uid(parts: &[&str]) -> String {
    super::digest::sha256(parts.join("\0").as_bytes())[..32].to_owned()
}

/// The ids that occur more than once. Items that have one go by their keys.
pub fn twins<T: Hash + Eq + Copy>(ids: impl Iterator<Item = T>) -> HashSet<T> {
    let mut seen = HashSet::with_capacity(ids.size_hint().0);
    ids.filter(|id| !seen.insert(*id)).collect()
}

/// A numbered item as typed: `7`, `#7` or the key `7-a3f9`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemId {
    pub number: u64,
    /// The start of the uid. It is empty for a bare number.
    pub uid_prefix: String,
}

impl ItemId {
    pub fn accepts(&self, uid: &str) -> bool {
        uid.starts_with(&self.uid_prefix)
    }
}

impl FromStr for ItemId {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let text = typed.trim().trim_start_matches('#');
        let parsed = match text.split_once('-') {
            None => number(text).map(|number| (number, "")),
            Some((id, uid)) => number(id).zip(is_uid_prefix(uid).then_some(uid)),
        };
        let (number, uid) = parsed.ok_or_else(|| {
            Error::new(
                Code::BadId,
                format!("\"{typed}\" is not an id"),
                "give a number such as 7, or a key such as 7-a3f9",
            )
        })?;
        Ok(Self { number, uid_prefix: uid.to_ascii_lowercase() })
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.uid_prefix.as_str() {
            "" => write!(f, "{}", self.number),
            uid => write!(f, "{}-{uid}", self.number),
        }
    }
}

/// The refusal of an id that two clones both minted. `twins` are keys with a description.
pub fn ambiguous<'t>(
    id: impl fmt::Display,
    noun: &str,
    twins: impl Iterator<Item = (String, &'t str)>,
) -> Error {
    let choices: String = twins
        .map(|(key, about)| format!("\n  {key} {}", super::text::abbreviate(about, 80)))
        .collect();
    Error::new(
        Code::AmbiguousId,
        format!("{id} names more than one {noun}:{choices}"),
        "run the command again with one of those keys",
    )
}

/// A revision as typed: `12`, `r12`, or seven or more digits of a commit id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Revision {
    Number(u64),
    Commit(String),
}

impl FromStr for Revision {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let text = typed.trim().to_ascii_lowercase();
        if is_hex(&text, 7) {
            return Ok(Self::Commit(text));
        }
        number(text.strip_prefix('r').unwrap_or(&text)).map(Self::Number).ok_or_else(|| {
            Error::new(
                Code::BadRevision,
                format!("\"{typed}\" is not a revision"),
                "give 12, r12, or at least 7 digits of a commit id",
            )
        })
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "r{number}"),
            Self::Commit(prefix) => f.write_str(prefix),
        }
    }
}

fn number(text: &str) -> Option<u64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok()).flatten()
}

fn is_hex(text: &str, shortest: usize) -> bool {
    (shortest..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
