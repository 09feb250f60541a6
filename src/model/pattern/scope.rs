//! A pattern made ready for many comparisons.

use std::borrow::Cow;
use std::cell::OnceCell;

use unicode_normalization::UnicodeNormalization;

use super::glob::Glob;
use super::{Pattern, ROOT, Shape, contains, overlap};
use crate::model::words::fold;

/// Whether names that differ in case are one file. Those that differ only in Unicode
/// normalisation always are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Sensitive,
    Ignored,
}

/// The paths that a pattern covers.
pub struct Scope<'p> {
    pub pattern: &'p Pattern,
    /// The pattern's text in the form that is compared.
    text: Cow<'p, str>,
    /// The length of the leading directories that hold no wildcard.
    fixed: usize,
    glob: OnceCell<Option<Glob>>,
}

impl<'p> Scope<'p> {
    pub fn new(pattern: &'p Pattern, case: Case) -> Self {
        let text = match case {
            Case::Ignored => Cow::Owned(fold(&pattern.text)),
            Case::Sensitive if pattern.text.is_ascii() => Cow::Borrowed(&*pattern.text),
            Case::Sensitive => Cow::Owned(pattern.text.nfc().collect()),
        };
        let fixed = fixed_start(&text, pattern.shape).len();
        Self { pattern, text, fixed, glob: OnceCell::new() }
    }

    /// Whether both are spellings of one pattern.
    pub fn is(&self, other: &Scope<'_>) -> bool {
        self.text == other.text
    }

    pub fn overlaps(&self, other: &Scope<'_>) -> bool {
        self.overlap(other).is_some()
    }

    /// A path that both cover, if there is one.
    pub fn overlap<'s>(&'s self, other: &'s Scope<'s>) -> Option<Cow<'s, str>> {
        let is_outer = contains(self.start(), other.start());
        if !is_outer && !contains(other.start(), self.start()) {
            return None;
        }
        match (self.pattern.shape, other.pattern.shape) {
            (Shape::Glob, Shape::File) if !contains(&other.text, self.start()) => {
                self.glob()?.matches(&other.text).then_some(Cow::Borrowed(&other.pattern.text))
            }
            (Shape::File, Shape::Glob) => other.overlap(self),
            // A file that a glob goes through is a directory, whatever it looks like.
            (Shape::Glob, _) | (_, Shape::Glob) => {
                overlap::example(self.glob()?, other.glob()?).map(Cow::Owned)
            }
            _ if is_outer => Some(Cow::Borrowed(&other.pattern.text)),
            _ => Some(Cow::Borrowed(&self.pattern.text)),
        }
    }

    fn start(&self) -> &str {
        &self.text[..self.fixed]
    }

    fn glob(&self) -> Option<&Glob> {
        let parse = || match self.pattern.shape {
            Shape::Glob => Glob::parse(&self.text).ok(),
            _ => Some(Glob::tree(self.start())),
        };
        self.glob.get_or_init(parse).as_ref()
    }
}

/// The leading directories that hold no wildcard. It is empty for the root.
pub(super) fn fixed_start(text: &str, shape: Shape) -> &str {
    match shape {
        Shape::Glob => {
            let plain = &text[..text.find(['*', '?', '[', '{', '\\']).unwrap_or(0)];
            plain.rsplit_once('/').map_or("", |(directories, _)| directories)
        }
        _ if text == ROOT => "",
        _ => text,
    }
}
