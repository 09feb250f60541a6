//! The areas of a run, and which files each one holds.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Unknown;
use crate::model::keyword::keywords;
use crate::model::pattern::{self, Glob, Pattern, Shape};
use crate::model::words::fold;

keywords! {
    #[derive(Default)]
    AreaStatus, "status" {
        #[default]
        Pending = "pending",
        InProgress = "in_progress" | "inprogress",
        Done = "done",
        Deferred = "deferred",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inventory {
    pub run_id: String,
    pub uid: String,
    pub created_at: Timestamp,
    /// The id of the session that started it.
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// When the last area was closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Timestamp>,
    /// The highest note number as of the last merge or import, which leave the log unsorted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highest_merged_note: Option<u64>,
    pub areas: Vec<Area>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Area {
    pub id: String,
    /// A directory, file or glob from the repository's root.
    pub path: String,
    pub status: AreaStatus,
    /// A remark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred_because: Option<String>,
    /// Directories below `path` that are areas of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
    /// For one slice of a directory with too many files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<FileRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lease: Option<Lease>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assigned: Option<Assignment>,
    /// When it last went back to pending. Older notes belong to the review before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reopened_at: Option<Timestamp>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Paths from one up to another in byte order, so that a new file falls in exactly one slice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRange {
    pub from: Option<String>,
    pub before: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    /// Absent if a session just set the area in progress.
    pub worker: Option<String>,
    pub session: String,
    pub taken_at: Timestamp,
    pub ttl_seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub to: String,
    pub at: Timestamp,
    /// Whether that worker has taken an area since.
    pub showed: bool,
}

impl AreaStatus {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Deferred)
    }
}

impl Inventory {
    pub fn count(&self, status: AreaStatus) -> usize {
        self.areas.iter().filter(|area| area.status == status).count()
    }

    /// The first area that is pending or in progress.
    pub fn resume_area(&self) -> Option<&Area> {
        self.areas.iter().find(|area| !area.status.is_closed())
    }

    pub fn is_report_ready(&self) -> bool {
        !self.areas.is_empty() && self.resume_area().is_none()
    }

    /// The place of the area with that id, in any case, or else of the only one with that path.
    pub fn position(&self, name: &str) -> Option<usize> {
        let any_case = || {
            let folded = fold(name.trim());
            self.areas.iter().position(|area| fold(&area.id) == folded)
        };
        let by_path = || {
            let path = name.trim().trim_start_matches("./").trim_end_matches('/');
            let mut places = (0..self.areas.len()).filter(|place| self.areas[*place].path == path);
            places.next().filter(|_| places.next().is_none())
        };
        self.areas.iter().position(|area| area.id == name).or_else(any_case).or_else(by_path)
    }
}

impl Area {
    /// The places of this area's files among `files`, which are sorted.
    pub fn files_among(&self, files: &[String]) -> impl Iterator<Item = usize> {
        // A directory may have a wildcard in its real name.
        let real = files.partition_point(|file| *file < self.path);
        let is_real = files[real..]
            .iter()
            .take_while(|file| file.starts_with(&self.path))
            .any(|file| pattern::contains(&self.path, file));
        let glob = Pattern::new(self.path.clone(), None, false)
            .ok()
            .filter(|pattern| !is_real && pattern.shape == Shape::Glob);
        let start = match &glob {
            Some(glob) => glob.fixed_start().to_owned(),
            None if self.path == pattern::ROOT => String::new(),
            None => self.path.clone(),
        };
        let glob = glob.and_then(|glob| Glob::parse(&glob.text).ok());
        let place_of = |name: &String| files.partition_point(|file| file < name);
        let mut first = place_of(&start);
        let mut end = first + files[first..].partition_point(|file| file.starts_with(&start));
        if let Some(FileRange { from, before }) = &self.range {
            first = first.max(from.as_ref().map_or(0, place_of));
            end = end.min(before.as_ref().map_or(end, place_of));
        }
        let excluded: HashSet<_> = self.exclude.iter().map(String::as_str).collect();
        (first..end).filter(move |place| {
            let file = files[*place].as_str();
            let is_below = match &glob {
                Some(glob) => glob.matches(file),
                None => pattern::contains(&start, file),
            };
            is_below && !pattern::ancestors(file).chain([file]).any(|path| excluded.contains(path))
        })
    }
}
