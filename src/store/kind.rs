//! The kinds of document. Every rule that depends on the kind matches on it with no catch-all, so
//! the compiler lists the places that a new kind must be added to.

use super::jsonl::Log;
use super::{audits, facts, journals, pads};
use crate::git::refs::PREFIX;
use crate::model::keyword::keywords;

keywords! {
    Kind, "kind" {
        Pad = "pad",
        Facts = "facts",
        Audit = "audit",
        Journal = "journal",
    }
}

/// How the refs of a kind are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// There is one document, on the ref that is named like the folder.
    Single,
    /// By an id, which two clones may both give out.
    ById,
    BySession,
}

impl Kind {
    /// Below `refs/padlog/`.
    pub(super) fn folder(self) -> &'static str {
        match self {
            Self::Pad => pads::FOLDER,
            Self::Facts => facts::REF,
            Self::Audit => audits::FOLDER,
            Self::Journal => journals::FOLDER,
        }
    }

    pub(super) fn naming(self) -> Naming {
        match self {
            Self::Pad | Self::Audit => Naming::ById,
            Self::Facts => Naming::Single,
            Self::Journal => Naming::BySession,
        }
    }

    /// Whether a sync carries it.
    pub fn is_shared(self) -> bool {
        match self {
            Self::Pad | Self::Facts | Self::Audit => true,
            Self::Journal => false,
        }
    }

    /// The append-only logs in its tree.
    pub(super) fn logs(self) -> &'static [Log] {
        match self {
            Self::Facts => &[facts::LOG],
            Self::Audit => &[audits::NOTES, audits::HANDOFFS],
            Self::Pad | Self::Journal => &[],
        }
    }

    /// The kind of document on the ref `name`, below `refs/padlog/`.
    pub fn of_ref(name: &str) -> Option<Self> {
        let folder = name.split('/').next()?;
        Self::ALL.iter().copied().find(|kind| kind.folder() == folder)
    }

    /// The whole name of a ref that it could have.
    pub fn sample_ref(self) -> String {
        match self.naming() {
            Naming::Single => format!("{PREFIX}{}", self.folder()),
            Naming::ById | Naming::BySession => format!("{PREFIX}{}/1", self.folder()),
        }
    }
}
