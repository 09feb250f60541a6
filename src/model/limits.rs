//! The sizes past which input is refused. Nothing is ever cut to fit.

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    noun: &'static str,
    most: usize,
    unit: Unit,
    hint: &'static str,
}

#[derive(Clone, Copy, Debug)]
enum Unit {
    Bytes,
    Characters,
}

const SHORTEN: &str = "shorten it and run the command again";

pub const PAD: Limit =
    Limit::bytes("a pad", 1_000_000, "summarise the text, or move some of it to a new pad");
pub const ENTRY: Limit =
    Limit::bytes("a journal entry", 50_000, "summarise it, or put it in a pad");
pub const JOURNAL_FILE: Limit =
    Limit::bytes("a journal file", 1_000_000, "check that it is a journal");
pub const FACT: Limit = Limit::characters("a fact", 4_000, "shorten it, or put it in a pad");
pub const PATH: Limit = Limit::characters("a path or glob", 1_024, SHORTEN);
pub const INTENT: Limit = Limit::characters("an intent", 4_000, SHORTEN);
pub const NOTE: Limit = Limit::bytes("an audit note", 64 * 1024, SHORTEN);
pub const BATCH: Limit = Limit::bytes("a batch", 8_000_000, "split it into several");
pub const IMPORTED_FILE: Limit =
    Limit::bytes("a file to import", 64_000_000, "split it into several");
pub const TITLE: Limit = Limit::characters("a title", 200, SHORTEN);
pub const NAME: Limit = Limit::characters("a name", 200, SHORTEN);
pub const REASON: Limit = Limit::characters("a reason", 4_000, SHORTEN);

impl Limit {
    const fn bytes(noun: &'static str, most: usize, hint: &'static str) -> Self {
        Self { noun, most, unit: Unit::Bytes, hint }
    }

    const fn characters(noun: &'static str, most: usize, hint: &'static str) -> Self {
        Self { noun, most, unit: Unit::Characters, hint }
    }

    pub fn check(self, text: &str) -> Result<()> {
        let size = match self.unit {
            Unit::Bytes => text.len(),
            Unit::Characters => text.chars().count(),
        };
        if size > self.most { Err(self.exceeded(Some(size))) } else { Ok(()) }
    }

    pub fn most(self) -> usize {
        self.most
    }

    /// The most input that can still decode to text within the limit: a CRLF in UTF-16
    /// shrinks from four bytes to one.
    pub fn most_encoded_bytes(self) -> usize {
        self.most * 4 + 4
    }

    pub fn exceeded(self, size: Option<usize>) -> Error {
        let unit = match self.unit {
            Unit::Bytes => "bytes",
            Unit::Characters => "characters",
        };
        let size = size.map_or_else(|| "more".into(), grouped);
        let noun = self.noun;
        let most = grouped(self.most);
        let message = format!("{noun} holds at most {most} {unit}, and this would be {size}");
        Error::new(Code::TooLarge, message, self.hint)
    }
}

/// Refuses more than `most` of something, such as claims in a session.
pub fn check_count(count: usize, most: usize, what: &str, hint: &str) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    Err(Error::new(
        Code::TooLarge,
        format!("at most {} {what}, and this would be {}", grouped(most), grouped(count)),
        hint,
    ))
}

/// `1000000` as `1,000,000`.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
