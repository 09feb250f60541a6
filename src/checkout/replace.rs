//! Replacing files of a working tree, all of them or none.
//!
//! The new files are written into a folder in the worktree, and the old ones are linked there. Then
//! each is renamed into place, so none is ever half written. A record says what was under way, and
//! after a kill the next run puts the old files back.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Checkout;
use super::worktrees::Worktree;
use crate::error::{Code, Error, Result};
use crate::git::disk::{self, Disk, Unflushed, unless_missing};
use crate::git::failure::{At, Output};
use crate::git::lock::{self, Lock};
use crate::git::{Oid, names};

/// Below padlog's own directory. In the worktree, a clone could bring a record that we did not write.
const RECORDS: &str = "replacing";
const FOLDER: &str = ".padlog-takeover";

/// The right to replace files in one worktree. Dropping it removes what was staged.
pub struct Replacement {
    root: PathBuf,
    /// Where the command runs. Git leaves that directory standing too.
    directory: PathBuf,
    record_file: PathBuf,
    record: Record,
    disk: Disk,
    _lock: Lock,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// Whose files these are.
    source: String,
    head: Option<Oid>,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    path: OsString,
    is_written: bool,
    old: Option<Stamp>,
    new: Option<Stamp>,
}

/// What tells a file from itself after a write. Links and renames leave it as it is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let found = fs::symlink_metadata(path).ok().filter(|found| !found.is_dir())?;
        Some(Self {
            inode: found.ino(),
            size: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
        })
    }
}

/// Whose files were being brought into `worktree`, if that is under way or was killed.
pub fn unfinished(local_dir: &Path, worktree: &Worktree) -> Option<String> {
    read_record(&record_file(local_dir, worktree)).map(|record| record.source)
}

impl Checkout {
    /// Waits for other replacements in `worktree`, and clears up after one that was killed. If that had the
    /// same `source`, and nothing was committed since, its files are put back so that it can start again.
    pub fn replacement(
        &self,
        worktree: &Worktree,
        source: &str,
        local_dir: &Path,
        disk: Disk,
    ) -> Result<Replacement> {
        let record_file = record_file(local_dir, worktree);
        let lock = Lock::take(&record_file.with_added_extension("guard"), disk, lock::PATIENCE)?;
        let mut replacement = Replacement {
            root: worktree.root.clone(),
            directory: self.directory.clone(),
            record: Record {
                source: source.to_owned(),
                head: worktree.head.commit,
                steps: Vec::new(),
            },
            record_file,
            disk,
            _lock: lock,
        };
        if let Some(killed) = read_record(&replacement.record_file) {
            if killed.source == source && killed.head == worktree.head.commit {
                replacement.record = killed;
                replacement.roll_back()?;
            }
            replacement.clear();
        }
        Ok(replacement)
    }
}

impl Replacement {
    /// Where the new files go, under their own paths.
    pub(super) fn new_files(&self) -> PathBuf {
        self.root.join(FOLDER).join("new")
    }

    /// Adds the file at `path` to those that are written or deleted, and keeps its present version.
    pub(super) fn include(&mut self, path: &Path, is_written: bool) -> Result<()> {
        if self.record.steps.is_empty() {
            self.make_folder()?;
        }
        let target = self.root.join(path);
        // What lies beyond a link is not this path's file.
        let is_beyond_link =
            path.ancestors().skip(1).any(|above| self.root.join(above).is_symlink());
        let old = Stamp::of(&target).filter(|_| !is_beyond_link);
        if old.is_some() {
            let backup = self.backup(self.record.steps.len());
            // Some file systems have no hard links.
            let kept =
                fs::hard_link(&target, &backup).or_else(|_| fs::copy(&target, &backup).map(drop));
            kept.writing(&target)?;
        }
        self.record.steps.push(Step { path: path.into(), is_written, old, new: None });
        Ok(())
    }

    /// Makes the staged files and the record durable. No file of the user's has changed yet.
    pub fn seal(&mut self) -> Result<()> {
        let folder = self.new_files();
        for step in self.record.steps.iter_mut().filter(|step| step.is_written) {
            step.new = Stamp::of(&folder.join(&step.path));
        }
        let replacing =
            self.record.steps.iter().filter(|step| step.is_written && step.old.is_some());
        let mut files: Vec<_> = replacing.map(|step| folder.join(&step.path)).collect();
        files.retain(|file| !file.is_symlink());
        for file in &files {
            disk::start_flush(&File::open(file).writing(file)?);
        }
        for file in &files {
            File::open(file).and_then(|open| disk::write_out(&open)).writing(file)?;
        }
        self.write_record()
    }

    /// Moves all files into place. If one cannot be, the others are put back.
    pub fn commit(mut self) -> Result<()> {
        let mut unflushed = Unflushed::default();
        let outcome = self.order().into_iter().try_for_each(|step| self.take(step, &mut unflushed));
        if outcome.is_err() {
            self.roll_back()?;
            return outcome;
        }
        self.record.steps.clear();
        unflushed.flush().writing(&self.root)?;
        // The old versions are about to go, so no later run may try to put them back.
        self.write_record()
    }

    /// Deletions come last, so a moved file is never in neither place. Only those in a new file's way come first.
    fn order(&self) -> Vec<&Step> {
        let written = self.record.steps.iter().filter(|step| step.is_written);
        let files: HashSet<_> = written.map(|step| Path::new(&step.path)).collect();
        let folders: HashSet<_> = files.iter().flat_map(|file| file.ancestors()).collect();
        let is_in_the_way = |path: &Path| {
            folders.contains(path) || path.ancestors().any(|above| files.contains(above))
        };
        let mut steps: Vec<_> = self.record.steps.iter().collect();
        steps.sort_by_cached_key(|step| match step.is_written {
            false if is_in_the_way(Path::new(&step.path)) => 0,
            true => 1,
            false => 2,
        });
        steps
    }

    fn take(&self, step: &Step, unflushed: &mut Unflushed) -> Result<()> {
        let target = self.root.join(&step.path);
        if Stamp::of(&target) != step.old {
            let message = format!("{} was changed meanwhile", target.display());
            return Err(Error::new(Code::MergeConflict, message, "run the command again"));
        }
        unflushed.add(target.parent().unwrap_or(&self.root));
        if step.is_written {
            place(&self.new_files().join(&step.path), &target).writing(&target)
        } else {
            self.remove(&target).writing(&target)
        }
    }

    /// A file that is not as we left it has been edited since, and stays.
    fn roll_back(&mut self) -> Result<()> {
        let is_ours = |step: &Step| Stamp::of(&self.root.join(&step.path)) == step.new;
        let steps = self.record.steps.iter().enumerate();
        let (added, replaced): (Vec<_>, Vec<_>) = steps.partition(|(_, step)| step.old.is_none());
        for (number, step) in added.into_iter().chain(replaced).filter(|(_, step)| is_ours(step)) {
            let target = self.root.join(&step.path);
            let backup = self.backup(number);
            match step.old {
                None => self.remove(&target).writing(&target)?,
                Some(_) => unless_missing(place(&backup, &target)).map(drop).writing(&target)?,
            }
        }
        self.record.steps.clear();
        Ok(())
    }

    /// Also removes the folders that this leaves empty.
    fn remove(&self, file: &Path) -> io::Result<()> {
        unless_missing(fs::remove_file(file))?;
        let may_go = |folder: &&Path| *folder != self.root && !self.directory.starts_with(folder);
        let _ = file.ancestors().skip(1).take_while(may_go).try_for_each(fs::remove_dir);
        Ok(())
    }

    fn make_folder(&self) -> Result<()> {
        let folder = self.root.join(FOLDER);
        if fs::symlink_metadata(&folder).is_ok() {
            let message = format!("{} is where padlog stages the files", folder.display());
            return Err(Error::new(Code::UnwritableOutput, message, "move that away"));
        }
        // The record comes first, because it is what says that the folder is ours to remove.
        self.write_record()?;
        let make = || {
            DirBuilder::new().mode(0o700).create(&folder)?;
            fs::write(folder.join(".gitignore"), "*\n")?;
            fs::create_dir(folder.join("old"))
        };
        make().writing(&folder)
    }

    fn write_record(&self) -> Result<()> {
        let fill = |file: &mut File| {
            file.write_all(&serde_json::to_vec(&self.record)?)?;
            disk::flush(file)
        };
        self.disk.replace_privately(&self.record_file, fill).at(&self.record_file)
    }

    fn backup(&self, step: usize) -> PathBuf {
        self.root.join(FOLDER).join("old").join(step.to_string())
    }

    fn clear(&self) {
        let folder = self.root.join(FOLDER);
        // Its `.gitignore` goes last, so that a kill never leaves files for `git add` to find.
        let parts = [folder.join("old"), self.new_files(), folder];
        let is_removed = |part: &PathBuf| unless_missing(fs::remove_dir_all(part)).is_ok();
        if self.record_file.exists() && parts.iter().all(is_removed) {
            let _ = fs::remove_file(&self.record_file);
        }
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let is_in_place = |step: &Step| {
            step.is_written
                && step.new.is_some()
                && Stamp::of(&self.root.join(&step.path)) == step.new
        };
        // What could not be put back keeps its old versions for the next run.
        if !self.record.steps.iter().any(is_in_place) {
            self.clear();
        }
    }
}

/// Renames `file` to `target`, where there may be no parent yet, or a folder with no file in it.
fn place(file: &Path, target: &Path) -> io::Result<()> {
    fs::symlink_metadata(file)?;
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    if fs::symlink_metadata(target).is_ok_and(|found| found.is_dir()) {
        remove_empty_folders(target)?;
    }
    fs::rename(file, target)
}

fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

/// A separate store serves several repositories, so the path names the worktree.
fn record_file(local_dir: &Path, worktree: &Worktree) -> PathBuf {
    local_dir.join(RECORDS).join(names::encode(&worktree.git_dir.to_string_lossy()))
}

fn read_record(file: &Path) -> Option<Record> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
