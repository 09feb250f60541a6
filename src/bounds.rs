//! How much text a response carries by default. It lands in a model's context.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Advice, advice};
use crate::markdown::lines;
use crate::model::text::counted;

#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub lines: usize,
    pub bytes: usize,
}

pub const DOCUMENT: Bound = Bound { lines: 500, bytes: 24_000 };
/// For a diff inside an error, or as one of many.
pub const EXCERPT: Bound = Bound { lines: 60, bytes: 4_000 };
/// For code beside each item of a list.
pub const GLIMPSE: Bound = Bound { lines: 14, bytes: 900 };
/// The characters of a text that stands for itself in a list of other things.
pub const SUMMARY: usize = 300;
pub const NONE: Bound = Bound { lines: usize::MAX, bytes: usize::MAX };

/// Whether a response keeps to its default size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    Kept,
    Lifted,
}

impl Bounds {
    pub fn lifted_if(full: bool) -> Self {
        if full { Self::Lifted } else { Self::Kept }
    }

    pub fn most(self, by_default: usize) -> usize {
        match self {
            Self::Kept => by_default,
            Self::Lifted => usize::MAX,
        }
    }
}

impl Bound {
    pub fn unless(self, lifted: bool) -> Self {
        if lifted { NONE } else { self }
    }

    /// An equal part for each of `count` texts.
    pub fn shared_by(self, count: usize) -> Self {
        Self { lines: self.lines / count.max(1), bytes: self.bytes / count.max(1) }
    }

    pub fn admits(self, text: &str) -> bool {
        self.head(text).len() == text.len()
    }

    /// The start of `text`: whole lines, unless the first alone is too long.
    pub fn head(self, text: &str) -> &str {
        match self.fitting(lines(text)) {
            0 => &text[..text.floor_char_boundary(self.bytes)],
            length => &text[..length],
        }
    }

    /// The end of `text`: whole lines, unless the last alone is too long.
    pub fn tail(self, text: &str) -> &str {
        match self.fitting(lines(text).rev()) {
            0 => &text[text.ceil_char_boundary(text.len().saturating_sub(self.bytes))..],
            length => &text[text.len() - length..],
        }
    }

    /// The start of `text`, then a line that counts the rest and says how to get it.
    pub fn excerpt(self, text: &str, for_the_rest: &str) -> String {
        let head = self.head(text);
        match &text[head.len()..] {
            "" => head.to_owned(),
            rest => format!(
                "{}\n[{}]\n",
                head.trim_end_matches('\n'),
                left_out(size(rest), for_the_rest)
            ),
        }
    }

    /// How many items of these sizes fit. The first always does.
    pub fn count(self, sizes: impl Iterator<Item = usize>) -> usize {
        self.totals(sizes).count().max(1)
    }

    fn fitting<'t>(self, lines: impl Iterator<Item = &'t str>) -> usize {
        self.totals(lines.map(str::len)).last().unwrap_or(0)
    }

    /// The running totals of `sizes`, while they are within the bound.
    fn totals(self, sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        sizes.take(self.lines).scan(0, move |total, size| {
            *total += size;
            (*total <= self.bytes).then_some(*total)
        })
    }
}

/// `12 lines (480 bytes)`.
pub fn size(text: &str) -> String {
    format!("{} ({})", counted(lines(text).count(), "line"), counted(text.len(), "byte"))
}

/// The start of a list, and how much of it was left out.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Listing<T> {
    pub items: Vec<T>,
    pub omitted: usize,
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { items: Vec::new(), omitted: 0 }
    }
}

impl<T> Listing<T> {
    pub fn first(items: impl IntoIterator<Item = T>, most: usize) -> Self {
        let mut rest = items.into_iter();
        Self { items: rest.by_ref().take(most).collect(), omitted: rest.count() }
    }
}

/// Says that `what` is not shown, and how to get it.
pub fn left_out(what: String, for_the_rest: impl Into<Advice>) -> Advice {
    advice![what, " left out; ", for_the_rest]
}
