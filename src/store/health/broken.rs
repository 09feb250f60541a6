//! Finding the refs that are broken, and planning the most that can be saved of each.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;

use super::survey::{Survey, Surveyor};
use crate::error::{Code, Error, Result};
use crate::git::objects::FileEdit;
use crate::git::refs::PREFIX;
use crate::git::{Git, Oid, disk};
use crate::model::text::shell_word;
use crate::store::exchange::{FETCHED, leaf};
use crate::store::{Kind, Snapshot, Store};

/// A hand-made commit may claim any number.
const MOST_LISTED: usize = 1_000_000;

#[derive(Debug)]
pub struct Broken {
    /// Below `refs/padlog/`.
    pub name: String,
    pub cause: Error,
    pub remedy: Remedy,
    /// Absent if the ref holds no id at all.
    pub tip: Option<Oid>,
    pub(super) unreadable: Vec<Oid>,
}

#[derive(Debug)]
pub enum Remedy {
    Rebuild(Box<Rebuild>),
    /// Git too finds none of its files.
    Delete,
    /// It cannot be rebuilt, but git can still read this of it, so a person must look.
    ByHand {
        readable: String,
    },
    /// It is our copy of a remote's ref, which the next sync fetches again.
    Refetch,
    /// It is in a newer format, or only out of our reach.
    LeaveAlone,
}

/// A new revision on top of all the history that is left. Going back to an old number instead would
/// let a writer who saw a lost revision pass the check against its successor.
#[derive(Debug)]
pub struct Rebuild {
    pub revision: u64,
    /// The revision whose files it has.
    pub content: Snapshot,
    /// Its files, if they had to be pieced together.
    pub salvaged: Option<Vec<FileEdit>>,
    /// The revisions that are known to have been, and are no more.
    pub lost: Vec<u64>,
    /// The ref's own commit is gone, so nothing tells whether there were later revisions.
    pub is_open_ended: bool,
    /// The highest revision whose history is whole.
    pub(super) base: Option<Snapshot>,
    /// Intact revisions above a hole, oldest first.
    pub(super) grafts: Vec<Snapshot>,
}

impl Store {
    /// Reads every revision of every ref. Returns the broken ones.
    pub fn broken_refs(&self, progress: &dyn Fn(usize, usize)) -> Result<Vec<Broken>> {
        let mut refs = Vec::new();
        for &kind in Kind::ALL {
            refs.extend(self.refs_of(kind)?.into_iter().map(|(name, tip)| (Some(kind), name, tip)));
        }
        for name in self.fetched_names()? {
            refs.extend(self.tip(&name).transpose().map(|tip| (None, name, tip)));
        }
        let fetched: Vec<_> = refs
            .iter()
            .filter_map(|(kind, _, tip)| tip.clone().ok().filter(|_| kind.is_none()))
            .collect();
        let mut surveyor = Surveyor::new(self);
        let mut broken = Vec::new();
        let strays = OnceCell::new();
        for (done, (kind, name, tip)) in refs.iter().enumerate() {
            progress(done, refs.len());
            let surveyed = tip.clone().and_then(|tip| surveyor.survey(tip));
            let Some(cause) = self.fault(*kind, name, tip, &surveyed) else { continue };
            let mut survey = surveyed.unwrap_or_default();
            let remedy = match kind {
                _ if cause.code != Code::Damaged => Remedy::LeaveAlone,
                None => Remedy::Refetch,
                Some(kind) => {
                    let is_open_ended = survey.revisions.is_empty();
                    if is_open_ended
                        && let Some(found) = self.lost_tip(
                            *kind,
                            name,
                            strays.get_or_init(|| self.strays(&fetched)),
                        )?
                    {
                        survey = surveyor.survey(found)?;
                    }
                    match self.rebuild(*kind, name, &survey, is_open_ended) {
                        Some(rebuild) => Remedy::Rebuild(rebuild),
                        None => match self.last_remains(name, &survey)? {
                            Some(readable) => Remedy::ByHand { readable },
                            None => Remedy::Delete,
                        },
                    }
                }
            };
            let name = name.clone();
            let tip = tip.clone().ok();
            let unreadable = surveyor.unreadable().collect();
            broken.push(Broken { name, cause, remedy, tip, unreadable });
        }
        if !broken.is_empty() {
            self.check_objects_in_reach()?;
        }
        Ok(broken)
    }

    /// `kind` is absent for a fetched ref, where only what would trip git up matters.
    fn fault(
        &self,
        kind: Option<Kind>,
        name: &str,
        tip: &Result<Oid>,
        survey: &Result<Survey>,
    ) -> Option<Error> {
        let exists = || {
            tip.as_ref().is_ok_and(|tip| {
                self.database().is_ok_and(|database| database.objects.size(*tip).is_ok())
            })
        };
        match (kind, survey) {
            (None, Err(_)) if exists() => None,
            (None, Ok(survey)) if survey.revisions.is_empty() && exists() => None,
            (_, Err(error)) | (_, Ok(Survey { fault: Some(error), .. })) => Some(error.clone()),
            _ => self.identify(kind?, leaf(name), tip.clone().ok()?).err(),
        }
    }

    fn rebuild(
        &self,
        kind: Kind,
        name: &str,
        survey: &Survey,
        is_open_ended: bool,
    ) -> Option<Box<Rebuild>> {
        let Survey { revisions, intact, whole, .. } = survey;
        let is_usable = |one: &&Snapshot| {
            intact.contains(&one.commit) && self.identify(kind, leaf(name), one.commit).is_ok()
        };
        let (content, salvaged) = match kind {
            Kind::Pad => (revisions.iter().find(is_usable)?, None),
            Kind::Facts | Kind::Audit | Kind::Journal => {
                match revisions.iter().find(|one| self.all_files(one).is_ok())? {
                    newest if is_usable(&newest) => (newest, None),
                    newest => (newest, Some(self.salvage(kind, name, newest, revisions)?)),
                }
            }
        };
        let base = revisions.iter().find(|one| whole.contains(&one.commit)).cloned();
        let below: HashSet<_> = base
            .iter()
            .flat_map(|base| self.history(base))
            .flatten()
            .map(|one| one.commit)
            .collect();
        let is_kept = |one: &&Snapshot| intact.contains(&one.commit);
        let kept: HashSet<_> = revisions.iter().filter(is_kept).map(|one| one.revision).collect();
        let highest = revisions.first()?.revision;
        Some(Box::new(Rebuild {
            // The commit that is gone had a number too.
            revision: highest + 1 + u64::from(is_open_ended),
            content: content.clone(),
            salvaged,
            lost: (1..=highest)
                .filter(|revision| !kept.contains(revision))
                .take(MOST_LISTED)
                .collect(),
            is_open_ended,
            grafts: revisions
                .iter()
                .rev()
                .filter(is_kept)
                .filter(|one| !below.contains(&one.commit))
                .cloned()
                .collect(),
            base,
        }))
    }

    /// An object of the ref `name` that may hold text and that git can read. That we could rebuild
    /// nothing does not show that nothing is left, so git is asked before a ref is deleted.
    fn last_remains(&self, name: &str, survey: &Survey) -> Result<Option<String>> {
        let mut candidates = Vec::new();
        if survey.revisions.is_empty() {
            candidates.push(format!("{PREFIX}{name}"));
        }
        for revision in &survey.revisions {
            match self.all_files(revision) {
                Ok(files) => candidates.extend(files.values().map(Oid::to_string)),
                Err(_) => candidates.push(revision.tree.to_string()),
            }
        }
        let listed = Git::at(&self.directory)
            .feeding(&(candidates.join("\n") + "\n"))?
            .run(&["cat-file", "--batch-check=%(objectsize) %(objectname)"])?;
        let with_content = listed.lines().find_map(|line| {
            let (size, id) = line.split_once(' ')?;
            (Oid::from_hex(id.as_bytes()).is_some() && size != "0").then(|| id.to_owned())
        });
        Ok(with_content)
    }

    /// An object that is only out of reach reads like one that is gone, and must not be given up on.
    fn check_objects_in_reach(&self) -> Result<()> {
        let objects = self.directory.join("objects");
        let refuse = |problem: String, hint: String| {
            Err(Error::new(
                Code::UnreachableObjects,
                format!("some objects cannot be read, but may be whole: {problem}"),
                hint,
            ))
        };
        let folders =
            fs::read_dir(&objects).into_iter().flatten().flatten().map(|entry| entry.path());
        for path in folders.chain(disk::files_below(&objects)) {
            let shown = shell_word(&path.to_string_lossy());
            if let Some(error) =
                File::open(&path).err().filter(|error| error.kind() != ErrorKind::NotFound)
            {
                return refuse(
                    format!("{shown}: {error}"),
                    "make that readable, and run `padlog doctor` again".into(),
                );
            }
            if path.extension().is_some_and(|end| end == "pack")
                && !path.with_extension("idx").exists()
            {
                return refuse(
                    "a pack has no index".into(),
                    format!("run `git index-pack {shown}`"),
                );
            }
        }
        let alternates = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
        match alternates
            .lines()
            .find(|line| !line.starts_with(['#', '"']) && !objects.join(line).exists())
        {
            Some(gone) => refuse(
                format!("this repository borrows from {gone}, which is not there"),
                "put it back, or correct objects/info/alternates".into(),
            ),
            None => Ok(()),
        }
    }

    /// Git leaves a broken ref out of its list, so the files count too.
    fn fetched_names(&self) -> Result<HashSet<String>> {
        if !self.exists() {
            return Ok(HashSet::new());
        }
        let (listed, _) = Git::at(&self.directory).attempt(&[
            "for-each-ref",
            "--format=%(refname)",
            &format!("{PREFIX}{FETCHED}"),
        ])?;
        let ours = self.directory.join(PREFIX);
        let files = disk::files_below(&ours.join(FETCHED));
        let loose = files
            .iter()
            .filter_map(|file| file.strip_prefix(&ours).ok()?.to_str())
            .filter(|name| !name.ends_with(".lock"));
        Ok(listed
            .lines()
            .filter_map(|name| name.strip_prefix(PREFIX))
            .chain(loose)
            .map(str::to_owned)
            .collect())
    }
}
