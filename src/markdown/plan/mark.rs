//! What an item's line says of who has it, and of where its code is.
//!
//! ```text
//! (taken by anna@9c1e on fares at 3f2a1bc9d0)
//! (done by anna@9c1e on fares at 3f2a1bc9d0..9e8d7c6b5a merged 0a1b2c3d4e)
//! ```

use std::fmt;
use std::ops::Range;

use percent_encoding::{percent_decode_str, percent_encode_byte};

use crate::model::text::escape;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    pub is_done: bool,
    pub by: String,
    /// The tag of the taker's clone, as sessions elsewhere may have the same name. A person leaves it out.
    pub clone: Option<String>,
    pub branch: Option<String>,
    /// The commits that the work started from and ended in, abbreviated.
    pub start: Option<String>,
    pub tip: Option<String>,
    /// Some of the work was not committed when it was ticked.
    pub is_uncommitted: bool,
    /// The patch id of its branch's whole change, by which a clone that lacks those commits knows their squash.
    pub patch: Option<String>,
    /// The commit that brought it into the base. It outlives those of a squashed branch.
    pub merged: Option<String>,
}

impl Mark {
    /// Whether `text` is worth reading as a plan that somebody has worked on.
    pub fn may_be_in(text: &[u8]) -> bool {
        ["(taken by ", "(done by "]
            .iter()
            .any(|start| memchr::memmem::find(text, start.as_bytes()).is_some())
    }

    /// The last mark in `line`, and where it is, with the space before it.
    pub fn find_in(line: &str) -> Option<(Self, Range<usize>)> {
        line.rmatch_indices(" (").find_map(|(start, opening)| {
            let (inside, _) = line[start + opening.len()..].split_once(')')?;
            Some((Self::parse(inside)?, start..start + opening.len() + inside.len() + 1))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let (is_done, rest) = match text.split_once(" by ")? {
            ("taken", rest) => (false, rest),
            ("done", rest) => (true, rest),
            _ => return None,
        };
        let mut words = rest.split(' ');
        let who = words.next().filter(|who| !who.is_empty())?;
        let (by, clone) =
            who.split_once('@').map_or((who, None), |(by, tag)| (by, Some(tag.to_owned())));
        // "(done by Friday)" is a person's own text.
        if is_done && clone.is_none() {
            return None;
        }
        let mut mark = Self { is_done, by: decoded(by), clone, ..Self::default() };
        while let Some(word) = words.next() {
            match word {
                "on" => mark.branch = Some(decoded(words.next()?)),
                "at" => {
                    let commits = words.next()?;
                    let (start, tip) = commits.split_once("..").unwrap_or((commits, ""));
                    mark.start = commit(start);
                    mark.tip = commit(tip);
                    mark.start.as_ref().or(mark.tip.as_ref())?;
                }
                "uncommitted" => mark.is_uncommitted = true,
                "patch" => mark.patch = Some(commit(words.next()?)?),
                "merged" => mark.merged = Some(commit(words.next()?)?),
                _ => return None,
            }
        }
        Some(mark)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({} by {}", if self.is_done { "done" } else { "taken" }, encoded(&self.by))?;
        self.clone.iter().try_for_each(|tag| write!(f, "@{tag}"))?;
        self.branch.iter().try_for_each(|branch| write!(f, " on {}", encoded(branch)))?;
        if self.start.is_some() || self.tip.is_some() {
            write!(f, " at {}", self.start.as_deref().unwrap_or_default())?;
        }
        self.tip.iter().try_for_each(|tip| write!(f, "..{tip}"))?;
        if self.is_uncommitted {
            write!(f, " uncommitted")?;
        }
        self.patch.iter().try_for_each(|id| write!(f, " patch {id}"))?;
        self.merged.iter().try_for_each(|commit| write!(f, " merged {commit}"))?;
        write!(f, ")")
    }
}

/// One word, which is no Markdown and cannot end the mark.
fn encoded(name: &str) -> String {
    let is_unsafe = |c: char| !c.is_alphanumeric() && !"-_./+:".contains(c);
    let spell = |c: char| c.to_string().bytes().map(percent_encode_byte).collect();
    escape(name, is_unsafe, spell).into_owned()
}

fn decoded(word: &str) -> String {
    percent_decode_str(word).decode_utf8_lossy().into_owned()
}

fn commit(word: &str) -> Option<String> {
    (word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| word.to_owned())
}
