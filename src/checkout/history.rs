//! Files as they were in a commit or are in the index, and what has moved since.

use super::status;
use crate::model::collision::Change;
use crate::model::evidence::Lines;
use std::collections::BTreeSet;
use std::collections::HashMap;
use std::thread::JoinHandle;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Checkout;
use super::files::{Changes, LARGEST_FILE};
use crate::error::{Code, Error, Result};
use crate::git::{Git, Oid};
use crate::model::pattern::{Pattern, Shape};

/// How many of a file's revisions are searched for lines of which only a digest is known.
const MOST_REVISIONS: &str = "--max-count=100";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    WorkingTree,
    Index,
    Commit(Oid),
}

/// How the files of one state differ from those of an earlier one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Moves {
    /// From the old name to the new.
    pub renamed: HashMap<String, String>,
    /// The files that are new or changed, by their new names.
    pub touched: Vec<String>,
    #[serde(skip)]
    pub removed: Vec<String>,
}

/// Its time, author and subject.
pub type RecentCommit = (Timestamp, String, String);

impl Checkout {
    pub fn read_version(&self, version: Version, path: &str) -> Result<Vec<u8>> {
        let content = match version {
            Version::WorkingTree => return self.read_file(path),
            Version::Index => {
                self.git().run_for_bytes(&["cat-file", "blob", &format!(":0:{path}")]).ok()
            }
            Version::Commit(commit) => self
                .blob_in(commit, path)
                .and_then(|id| Some(self.repository.find_blob(id).ok()?.take_data())),
        };
        let missing =
            || Error::new(Code::FileNotFound, format!("{path} is not in that version"), "");
        content.filter(|content| content.len() as u64 <= LARGEST_FILE).ok_or_else(missing)
    }

    pub fn files_of(&self, commit: Oid) -> Result<Vec<String>> {
        let listed =
            self.git().run(&["ls-tree", "-r", "-z", "--name-only", &commit.to_string()])?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The last few commits of the past month that changed `paths`.
    /// Git takes a while, so it is asked at once, and the caller can do other things first.
    pub fn recent_commits(&self, paths: &[Pattern]) -> JoinHandle<Result<Vec<RecentCommit>>> {
        let spec = |path: &Pattern| {
            format!(":({}){path}", if path.shape == Shape::Glob { "glob" } else { "literal" })
        };
        let specs: Vec<_> = paths.iter().map(spec).collect();
        let log = [
            "log",
            "--no-show-signature",
            "--max-count=3",
            "--since=1.month",
            "--format=%at%x00%an%x00%h %s",
            "--",
        ];
        let git = self.git().setting("log.follow=false");
        let is_born = self.head().commit.is_some();
        let commit = |line: &str| {
            let [second, author, subject] = line.splitn(3, '\0').collect::<Vec<_>>()[..] else {
                return None;
            };
            Some((
                Timestamp::from_second(second.parse().ok()?).ok()?,
                author.to_owned(),
                subject.to_owned(),
            ))
        };
        std::thread::spawn(move || {
            let words: Vec<_> = log.into_iter().chain(specs.iter().map(String::as_str)).collect();
            let listed = if is_born { git.run(&words)? } else { String::new() };
            Ok(listed.lines().filter_map(commit).collect())
        })
    }

    /// The commits that last changed `lines` of `file`. `None` stands for lines that are not committed.
    pub fn blame(&self, file: &str, lines: Lines) -> Result<Vec<Option<Oid>>> {
        if self.head().commit.is_none_or(|head| self.blob_in(head, file).is_none()) {
            return Ok(vec![None]);
        }
        let range = format!("-L{},{}", lines.from, lines.to);
        let listed = self.home().git().run(&[
            "blame",
            "--incremental",
            "--no-textconv",
            &range,
            "--",
            file,
        ])?;
        let ids =
            listed.lines().filter_map(|line| Oid::from_hex(line.split(' ').next()?.as_bytes()));
        let distinct: BTreeSet<_> = ids.map(|id| Some(id).filter(|id| !id.0.is_null())).collect();
        Ok(Vec::from_iter(distinct))
    }

    /// `hex` as a commit that this clone has.
    pub fn commit(&self, hex: &str) -> Option<Oid> {
        Oid::from_hex(hex.as_bytes()).filter(|id| self.repository.find_commit(id.0).is_ok())
    }

    /// The one commit whose id starts with `hex`.
    pub fn commit_starting(&self, hex: &str) -> Option<Oid> {
        let prefix = gix::hash::Prefix::from_hex(hex).ok()?;
        let id = self.repository.objects.lookup_prefix(prefix, None).ok()??.ok()?;
        self.repository.find_commit(id).is_ok().then_some(Oid(id))
    }

    /// The commits of this branch's own line, newest first, each with its time.
    pub fn timeline(&self) -> Vec<(Timestamp, Oid)> {
        let listed = self.git().run(&[
            "rev-list",
            "--first-parent",
            "--timestamp",
            "--max-count=10000",
            "--ignore-missing",
            "HEAD",
            "--",
        ]);
        let entry = |line: &str| {
            let (second, id) = line.split_once(' ')?;
            Some((
                Timestamp::from_second(second.parse().ok()?).ok()?,
                Oid::from_hex(id.as_bytes())?,
            ))
        };
        self.or_report(listed).lines().filter_map(entry).collect()
    }

    /// The commits that changed `path`, newest first, also those that only a reflog still has.
    pub fn revisions_of(&self, path: &str) -> Vec<Oid> {
        let path = format!(":(literal){path}");
        let listed = self.git().run(&[
            "rev-list",
            MOST_REVISIONS,
            "--branches",
            "--remotes",
            "--tags",
            "--reflog",
            "--",
            &path,
        ]);
        self.or_report(listed).lines().filter_map(|id| Oid::from_hex(id.as_bytes())).collect()
    }

    /// What `changes` start from, and what they deliver.
    pub fn sides_of(&self, changes: &Changes) -> Option<[Version; 2]> {
        let head = Version::Commit(self.head().commit?);
        let Changes::Since(base) = changes else { return Some([head, Version::Index]) };
        let fork = self.git().run_for_id(&["merge-base", "--end-of-options", base, "HEAD"]);
        Some([Version::Commit(self.or_report(fork.map(Some))?), head])
    }

    pub fn moves_between(&self, old: Oid, new: Oid) -> Result<Moves> {
        let [old, new] = [old, new].map(|commit| commit.to_string());
        let listed =
            self.git().run(&["diff-tree", "-r", "-z", "--name-status", "-M", &old, &new, "--"])?;
        let mut fields = listed.split('\0').map(str::to_owned);
        let mut moves = Moves::default();
        while let (Some(status), Some(mut path)) = (fields.next(), fields.next()) {
            if status.starts_with('R') {
                let old = std::mem::replace(&mut path, fields.next().unwrap_or_default());
                moves.renamed.insert(old, path.clone());
            }
            if status != "D" {
                moves.touched.push(path);
            }
        }
        Ok(moves)
    }

    /// From HEAD to the working tree. Git does not pair a deleted file with an untracked one, so
    /// that is done here if one has the same content, or else is the only one with its name.
    pub fn uncommitted_moves(&self) -> Result<Moves> {
        let mut moves = Moves::default();
        let mut added = Vec::new();
        for entry in status::read(self.git(), &["--renames", "--ignore-submodules"])? {
            let path = entry.path.display().to_string();
            match (entry.renamed_from, entry.change) {
                (Some(old), _) => {
                    drop(moves.renamed.insert(old.display().to_string(), path.clone()))
                }
                (None, Change::Deleted) => {
                    moves.removed.push(path);
                    continue;
                }
                (None, Change::Added) => added.push(path.clone()),
                (None, Change::Modified) => {}
            }
            moves.touched.push(path);
        }
        if !moves.removed.is_empty() {
            moves.renamed.extend(self.pair(&moves.removed, &added));
        }
        Ok(moves)
    }

    fn pair(&self, deleted: &[String], added: &[String]) -> Vec<(String, String)> {
        let name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let mut by_content = HashMap::<_, Vec<_>>::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for path in added {
            let hash = |bytes: Vec<u8>| {
                gix::objs::compute_hash(self.object_hash(), gix::objs::Kind::Blob, &bytes).ok()
            };
            by_content
                .entry(self.read_file(path).ok().and_then(hash))
                .or_default()
                .push(path.as_str());
            by_name.entry(name(path)).or_default().push(path.as_str());
        }
        let new_name = |old: &str| {
            let blob = self.blob_in(self.head().commit?, old)?;
            match by_content.get(&Some(blob)).or(by_name.get(&name(old)))?[..] {
                [only] => Some((old.to_owned(), only.to_owned())),
                _ => None,
            }
        };
        deleted.iter().filter_map(|old| new_name(old)).collect()
    }

    pub fn blob_in(&self, commit: Oid, path: &str) -> Option<gix::ObjectId> {
        let tree = self.repository.find_commit(commit.0).ok()?.tree().ok()?;
        let entry = tree.lookup_entry_by_path(path).ok()??;
        entry.mode().is_blob().then(|| entry.object_id())
    }

    pub(super) fn git(&self) -> Git {
        Git::in_checkout(&self.root).offline()
    }
}
