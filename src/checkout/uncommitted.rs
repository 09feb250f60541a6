//! What a worktree has not committed, and how much of that can be worked with.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rustix::fs::Access;

use super::status;
use crate::model::collision::{Change, Changed};
use crate::model::uncommitted::{LeftOut, Limits, Obstacle};

#[derive(Clone, Debug, Default)]
pub struct Uncommitted {
    pub(super) entries: BTreeMap<PathBuf, Entry>,
    pub left_out: Vec<LeftOut>,
    /// Those in conflict, whether or not they are left out.
    pub(super) unmerged: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub change: Change,
    pub is_tracked: bool,
    pub is_staged_otherwise: bool,
    pub size: u64,
}

impl Uncommitted {
    /// `status` is that of the worktree at `root`.
    pub(super) fn of(root: &Path, status: Vec<status::Entry>) -> Self {
        let mut uncommitted = Self::default();
        for listed in status {
            uncommitted.unmerged.extend(listed.is_unmerged.then(|| listed.path.clone()));
            match Entry::of(root, &listed) {
                Ok(entry) => drop(uncommitted.entries.insert(listed.path, entry)),
                Err(obstacle) => uncommitted.left_out.push(LeftOut::new(&listed.path, obstacle)),
            }
        }
        uncommitted
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn changed(&self) -> Changed {
        let named = |(path, entry): (&PathBuf, &Entry)| (path.display().to_string(), entry.change);
        self.entries.iter().map(named).collect()
    }

    /// Only the files that `is_wanted`, by path and size, and none of those left out.
    pub fn part(&self, is_wanted: impl Fn(&str, u64) -> bool) -> Self {
        let wanted = self
            .entries
            .iter()
            .filter(|(path, entry)| is_wanted(&path.to_string_lossy(), entry.size));
        Self {
            entries: wanted.map(|(path, entry)| (path.clone(), *entry)).collect(),
            ..Self::default()
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.entries.extend(other.entries.clone());
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.entries.retain(|path, _| is_kept(&path.to_string_lossy()));
        self.left_out.retain(|file| is_kept(&file.path));
    }

    /// As much of it as `limits` allow. The files `wanted` come first, and then tracked ones. A folder
    /// with very many new files is more likely installed than written, so its files come last.
    pub fn within(mut self, limits: Limits, wanted: &HashSet<&Path>) -> Self {
        let mut crowds = HashMap::<&Path, usize>::new();
        for (path, _) in self.entries.iter().filter(|(_, entry)| !entry.is_tracked) {
            for folder in path.ancestors().skip(1) {
                *crowds.entry(folder).or_default() += 1;
            }
        }
        let mut by_priority: Vec<_> = self.entries.iter().collect();
        by_priority.sort_by_cached_key(|(path, entry)| {
            let folders = path.ancestors().skip(1).filter(|_| !entry.is_tracked);
            let mut crowding: Vec<_> = folders.map(|folder| crowds[folder]).collect();
            crowding.reverse();
            (!wanted.contains(path.as_path()), crowding, entry.size)
        });

        let mut kept = BTreeMap::new();
        let mut bytes = 0;
        for (path, entry) in by_priority {
            let fits = entry.size <= limits.bytes_each
                && bytes + entry.size <= limits.bytes
                && kept.len() < limits.files;
            if fits {
                bytes += entry.size;
                kept.insert(path.clone(), *entry);
            } else {
                self.left_out.push(LeftOut::new(path, Obstacle::PastLimit));
            }
        }
        Self { entries: kept, ..self }
    }
}

impl Entry {
    fn of(root: &Path, listed: &status::Entry) -> Result<Self, Obstacle> {
        let status::Entry { ref path, change, is_tracked, is_staged_otherwise, .. } = *listed;
        let file = root.join(path);
        let size = match fs::symlink_metadata(&file) {
            _ if change == Change::Deleted => 0,
            // A sparse checkout leaves a staged file off the disk.
            Err(_) => 0,
            Ok(found) if found.is_dir() && is_tracked => 0,
            Ok(found) if found.is_dir() => return Err(Obstacle::Repository),
            Ok(found)
                if found.is_symlink() && !is_tracked && leads_to_other_folder(root, &file) =>
            {
                return Err(Obstacle::LinkOutside);
            }
            Ok(found) if found.is_symlink() => found.len(),
            Ok(found) if !found.is_file() => return Err(Obstacle::Special),
            Ok(_) if rustix::fs::access(&file, Access::READ_OK).is_err() => {
                return Err(Obstacle::Unreadable);
            }
            Ok(found) => found.len(),
        };
        Ok(Self { change, is_tracked, is_staged_otherwise, size })
    }
}

/// Such a link shares a folder like `node_modules` between worktrees, and is nobody's work.
fn leads_to_other_folder(root: &Path, link: &Path) -> bool {
    link.canonicalize().is_ok_and(|target| target.is_dir() && !target.starts_with(root))
}
