//! Uncommitted work: how much of it is handled, what is left out, and what a git tree cannot say of it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::limits::grouped;
use super::text::abbreviate;

const MOST_NAMED: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub files: usize,
    pub bytes: u64,
    pub bytes_each: u64,
}

impl Limits {
    pub const SAVING: Self = Self { files: 5_000, bytes: 50_000_000, bytes_each: 10_000_000 };
    pub const COMPARING: Self = Self { files: 5_000, bytes: 200_000_000, bytes_each: 200_000_000 };

    /// `5,000 files, 50,000,000 bytes, or 10,000,000 bytes a file`.
    pub fn described(self) -> String {
        let [files, bytes, each] =
            [self.files, self.bytes as usize, self.bytes_each as usize].map(grouped);
        if self.bytes_each < self.bytes {
            format!("{files} files, {bytes} bytes, or {each} bytes a file")
        } else {
            format!("{files} files or {bytes} bytes")
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub cause: Obstacle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Repository,
    Special,
    Unreadable,
    LinkOutside,
    Refused,
    PastLimit,
    Superseded,
    InTheWay,
    OnlyStaged,
    MergeDriver,
}

impl LeftOut {
    pub fn new(path: &Path, cause: Obstacle) -> Self {
        Self { path: path.display().to_string(), cause }
    }

    /// The first few paths for each cause: `a, b (a device); c (unreadable)`.
    pub fn described(all: &[Self], limits: Limits) -> String {
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for one in all {
            by_cause.entry(one.cause).or_default().push(one.path.as_str());
        }
        let describe = |(cause, paths): (Obstacle, Vec<&str>)| {
            let named: Vec<_> =
                paths.iter().take(MOST_NAMED).map(|path| abbreviate(path, 120)).collect();
            let more = if paths.len() > MOST_NAMED { " and more" } else { "" };
            format!("{}{more} ({})", named.join(", "), cause.described(limits))
        };
        by_cause.into_iter().map(describe).collect::<Vec<_>>().join("; ")
    }
}

impl Obstacle {
    /// Such a file is part of how the worktree is set up, and nobody's change.
    pub fn is_no_work(self) -> bool {
        matches!(self, Self::Repository | Self::Special | Self::LinkOutside)
    }

    fn described(self, limits: Limits) -> String {
        match self {
            Self::Repository => "a repository inside this one".into(),
            Self::Special => "a device, pipe or socket".into(),
            Self::Unreadable => "unreadable".into(),
            Self::LinkOutside => "a link to a folder outside the worktree".into(),
            Self::Refused => "git could not read it".into(),
            Self::PastLimit => format!("past the limit of {}", limits.described()),
            Self::Superseded => "their branch has that by now".into(),
            Self::OnlyStaged => "its change is in the index, and not on disk".into(),
            Self::MergeDriver => "its merge driver kept your version".into(),
            Self::InTheWay => "a link, where a file that git does not watch is".into(),
        }
    }
}

/// What is in a pack of uncommitted work. Padlog 0.2.0 wrote `commit` alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The commit with the files as git would store them. Its parent has them as they were.
    pub commit: String,
    /// The blob with a file's own bytes, where a filter or line endings make git store others.
    #[serde(default)]
    pub verbatim: Option<BTreeMap<String, String>>,
    /// The permissions of the group and of others, for each file that not everyone could read.
    #[serde(default)]
    pub private: BTreeMap<String, u32>,
}

impl Manifest {
    /// Two names that are not UTF-8 may display alike, and must not share a key.
    pub fn key(path: &Path) -> String {
        path.to_str().map_or_else(|| format!("{path:?}"), str::to_owned)
    }
}
