//! Revisions: one commit as a snapshot, and the walk back from it.

use std::collections::{BTreeMap, HashMap, HashSet};

use gix::objs::Kind;
use jiff::Timestamp;

use super::Store;
use super::message::{FORMAT, Trailers};
use crate::error::{Code, Error, Result};
use crate::git::Oid;
use crate::model::ids::Revision;

/// The action of a commit that someone made with plain git.
const BY_HAND: &str = "manual";

/// One revision of a document.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub commit: Oid,
    pub(super) tree: Oid,
    pub parents: Vec<Oid>,
    pub revision: u64,
    /// How many commits its history has, itself included. A merge makes that more than `revision`.
    pub count: u64,
    /// The ref that it was made for, in the clone that made it.
    pub(super) made_for: Option<String>,
    pub(super) nonce: Option<String>,
    pub action: String,
    /// What the subject says after the action.
    pub summary: String,
    pub actor: String,
    /// The actor's session id. A commit made by hand has none.
    pub session: Option<String>,
    pub reason: Option<String>,
    pub time: Timestamp,
    /// Its committer date, by which git orders commits.
    pub(super) committed_second: i64,
}

impl Store {
    /// The newest revision on the ref `name`.
    pub(super) fn latest(&self, name: &str) -> Result<Option<Snapshot>> {
        self.tip(name)?.map(|commit| self.snapshot(commit)).transpose()
    }

    pub fn snapshot(&self, commit: Oid) -> Result<Snapshot> {
        let mut snapshot = self.parse_commit(commit)?;
        if snapshot.revision == 0 {
            (snapshot.revision, snapshot.count) = self.number_by_ancestry(commit)?;
        }
        Ok(snapshot)
    }

    pub(super) fn file_id(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Oid>> {
        self.database()?.objects.entry(snapshot.tree, path)
    }

    /// The entries of `folder`, by name. The root is `""`.
    pub(super) fn files(&self, snapshot: &Snapshot, folder: &str) -> Result<Vec<(String, Oid)>> {
        let Some(tree) = self.file_id(snapshot, folder)? else { return Ok(Vec::new()) };
        let entries = self.database()?.objects.tree(tree)?.entries.into_iter();
        Ok(entries.map(|entry| (entry.filename.to_string(), Oid(entry.oid))).collect())
    }

    /// The files at the root and in its folders, by path. No document goes deeper.
    pub(super) fn all_files(&self, snapshot: &Snapshot) -> Result<BTreeMap<String, Oid>> {
        let objects = &self.database()?.objects;
        let mut files = BTreeMap::new();
        for entry in objects.tree(snapshot.tree)?.entries {
            if !entry.mode.is_tree() {
                files.insert(entry.filename.to_string(), Oid(entry.oid));
                continue;
            }
            for file in objects.tree(Oid(entry.oid))?.entries {
                files.insert(format!("{}/{}", entry.filename, file.filename), Oid(file.oid));
            }
        }
        Ok(files)
    }

    pub(super) fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.database()?.objects.read(id, Kind::Blob)
    }

    /// `from` and its ancestors, highest revision first. Clocks play no part.
    pub fn history(&self, from: &Snapshot) -> impl Iterator<Item = Result<Snapshot>> {
        let mut frontier = BTreeMap::from([((from.revision, from.commit), from.clone())]);
        let mut unread: Vec<Oid> = Vec::new();
        // A hand-made commit may carry any number, so that alone cannot keep a commit from recurring.
        let mut met = HashSet::new();
        std::iter::from_fn(move || {
            unread.retain(|parent| met.insert(*parent));
            while let Some(parent) = unread.pop() {
                match self.snapshot(parent) {
                    Ok(parent) => frontier.insert((parent.revision, parent.commit), parent),
                    Err(error) => return Some(Err(error)),
                };
            }
            let (_, next) = frontier.pop_last()?;
            unread.clone_from(&next.parents);
            Some(Ok(next))
        })
    }

    /// The revision that `wanted` names among `tip` and its ancestors.
    pub fn find_revision(&self, tip: &Snapshot, wanted: &Revision) -> Result<Option<Snapshot>> {
        if tip.is(wanted) {
            return Ok(Some(tip.clone()));
        }
        let mut found = Vec::new();
        for snapshot in self.history(tip) {
            let snapshot = snapshot?;
            if matches!(wanted, Revision::Number(number) if snapshot.revision < *number) {
                break;
            }
            if snapshot.is(wanted) {
                found.push(snapshot);
            }
        }
        if found.len() > 1 {
            let choices: String = found
                .iter()
                .map(|one| format!("\n  {} {} by {}", one.commit, one.action, one.actor))
                .collect();
            return Err(Error::new(
                Code::AmbiguousRevision,
                format!("{wanted} names {} commits:{choices}", found.len()),
                "run the command again with one of those commit ids",
            ));
        }
        Ok(found.pop())
    }

    /// Like [`Self::snapshot`], but reads no other commit, and so leaves a hand-made one at revision 0.
    pub(super) fn parse_commit(&self, id: Oid) -> Result<Snapshot> {
        Snapshot::of(id, &self.database()?.objects.commit(id)?)
    }

    /// The revision and count of a commit made by hand: one more than its highest parent's.
    fn number_by_ancestry(&self, commit: Oid) -> Result<(u64, u64)> {
        let mut numbers: HashMap<Oid, (u64, u64)> = HashMap::new();
        let mut pending = vec![commit];
        while let Some(&id) = pending.last() {
            let Snapshot { revision, count, parents, .. } = self.parse_commit(id)?;
            let unknown =
                parents.iter().find(|parent| revision == 0 && !numbers.contains_key(parent));
            if let Some(parent) = unknown {
                pending.push(*parent);
                continue;
            }
            let highest = parents.iter().filter_map(|parent| numbers.get(parent)).max();
            let next = highest.map_or((1, 1), |(revision, count)| (revision + 1, count + 1));
            numbers.insert(id, if revision > 0 { (revision, count) } else { next });
            pending.pop();
        }
        Ok(numbers[&commit])
    }
}

impl Snapshot {
    /// The revision is 0 if the commit's message does not give one.
    pub(super) fn of(id: Oid, commit: &gix::objs::Commit) -> Result<Self> {
        let message = String::from_utf8_lossy(&commit.message);
        let trailers = Trailers::of(&message);
        if let Some(format) =
            trailers.get("Format").filter(|format| !format.parse().is_ok_and(|n: u64| n <= FORMAT))
        {
            return Err(Error::new(
                Code::NewerFormat,
                format!(
                    "the commit {id} is in format {format}, and this padlog knows up to format {FORMAT}"
                ),
                "upgrade padlog",
            ));
        }
        let subject = message.lines().next().unwrap_or_default();
        let (action, summary) = match trailers.get("Action") {
            Some(action) => (action, subject.split_once(": ").map_or("", |(_, summary)| summary)),
            None => (BY_HAND.to_owned(), subject),
        };
        let committed = || Timestamp::from_second(commit.committer.time.seconds).ok();
        let revision = trailers.parsed::<u32>("Revision").map_or(0, u64::from);
        Ok(Self {
            commit: id,
            tree: Oid(commit.tree),
            parents: commit.parents.iter().copied().map(Oid).collect(),
            revision,
            count: trailers.parsed::<u32>("Count").map_or(revision, u64::from),
            action,
            summary: summary.to_owned(),
            actor: trailers.get("Actor").unwrap_or_else(|| commit.author.name.to_string()),
            made_for: trailers.get("Ref"),
            nonce: trailers.get("Nonce"),
            session: trailers.get("Session"),
            reason: trailers.get("Reason"),
            time: trailers.parsed("Time").or_else(committed).unwrap_or_default(),
            committed_second: commit.committer.time.seconds,
        })
    }

    /// What names this revision in the history of `tip`, where after a merge a number may not.
    pub fn name_within(&self, tip: &Self) -> String {
        match tip.count == tip.revision || self.commit == tip.commit {
            true => format!("r{}", self.revision),
            false => self.commit.to_string()[..10].to_owned(),
        }
    }

    pub fn is(&self, revision: &Revision) -> bool {
        match revision {
            Revision::Number(number) => self.revision == *number,
            Revision::Commit(prefix) => self.commit.to_string().starts_with(prefix),
        }
    }
}
