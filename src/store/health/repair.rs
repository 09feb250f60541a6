//! Broken refs, and the most that can be saved of each.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs;

use super::survey::{Survey, Surveyor};
use crate::error::{Error, Result};
use crate::store::disk::{self, unless_missing};
use crate::store::exchange::{Kind, leaf};
use crate::store::failure::At;
use crate::store::git::Git;
use crate::store::message::{self, Position};
use crate::store::refs::{PREFIX, Swap};
use crate::store::transaction::add_commit;
use crate::store::{Change, Oid, Snapshot, Store, Transaction, random_id};

const FETCHED: &str = "fetched/";

#[derive(Debug)]
pub struct Broken {
    /// Below `refs/padlog/`.
    pub name: String,
    pub cause: Error,
    pub remedy: Remedy,
    /// The revisions that the remedy takes out of the history, highest first.
    pub dropped: Vec<Snapshot>,
    /// The ref's own commit is gone, so nothing tells what came after the revision that was found.
    pub tip_is_gone: bool,
    /// Absent if the ref holds no id at all.
    tip: Option<Oid>,
    unreadable: Vec<Oid>,
}

#[derive(Debug)]
pub enum Remedy {
    RollBack(Snapshot),
    /// A new revision with the files of `content`, on top of all the history that is whole.
    Restore {
        content: Snapshot,
        parent: Option<Box<Snapshot>>,
        revision: u64,
    },
    /// No revision of it is left.
    Delete,
    /// It is our copy of a remote's ref, which the next sync fetches again.
    Refetch,
    /// It is in a newer format.
    Upgrade,
}

impl Store {
    /// Reads every revision of every ref. Returns the broken ones.
    pub fn broken_refs(&self, progress: &dyn Fn(usize, usize)) -> Result<Vec<Broken>> {
        let mut refs = Vec::new();
        for kind in [Kind::Pad, Kind::Facts, Kind::Audit, Kind::Journal] {
            refs.extend(self.refs_of(kind)?.into_iter().map(|(name, tip)| (Some(kind), name, tip)));
        }
        for name in self.fetched_names()? {
            refs.extend(self.tip(&name).transpose().map(|tip| (None, name, tip)));
        }
        let (mut surveyor, mut broken) = (Surveyor::new(self), Vec::new());
        let all_commits = OnceCell::new();
        for (done, (kind, name, tip)) in refs.iter().enumerate() {
            progress(done, refs.len());
            let surveyed = tip.clone().and_then(|tip| surveyor.survey(tip));
            let Some(cause) = self.fault(*kind, name, tip, &surveyed) else { continue };
            let mut survey = surveyed.unwrap_or_default();
            let tip_is_gone = survey.revisions.is_empty();
            let (remedy, dropped) = match kind {
                _ if cause.code == "newer_format" => (Remedy::Upgrade, Vec::new()),
                None => (Remedy::Refetch, Vec::new()),
                Some(kind) => {
                    if tip_is_gone
                        && let Some(found) = self.lost_tip(
                            *kind,
                            name,
                            all_commits.get_or_init(|| self.our_commits()),
                        )?
                    {
                        survey = surveyor.survey(found)?;
                    }
                    self.remedy(*kind, name, survey)
                }
            };
            let (name, tip, unreadable) =
                (name.clone(), tip.clone().ok(), surveyor.unreadable().collect());
            broken.push(Broken { name, cause, remedy, dropped, tip_is_gone, tip, unreadable });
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

    fn remedy(&self, kind: Kind, name: &str, survey: Survey) -> (Remedy, Vec<Snapshot>) {
        let Survey { revisions, intact, whole, .. } = survey;
        let is_usable = |one: &&Snapshot| {
            intact.contains(&one.commit) && self.identify(kind, leaf(name), one.commit).is_ok()
        };
        let Some(content) = revisions.iter().find(is_usable).cloned() else {
            return (Remedy::Delete, revisions);
        };
        let parent = revisions.iter().find(|one| whole.contains(&one.commit)).cloned();
        let kept: HashSet<_> = parent
            .iter()
            .flat_map(|parent| self.history(parent))
            .flatten()
            .map(|one| one.commit)
            .collect();
        let revision = revisions[0].revision + 1;
        let remedy = match parent {
            Some(parent) if parent.commit == content.commit => Remedy::RollBack(content),
            parent => Remedy::Restore { content, parent: parent.map(Box::new), revision },
        };
        (remedy, revisions.into_iter().filter(|one| !kept.contains(&one.commit)).collect())
    }

    fn our_commits(&self) -> HashMap<Oid, Snapshot> {
        let all = self.database().into_iter().flat_map(|database| database.objects.all_commits());
        let ours =
            all.filter_map(|id| self.parse_commit(id).ok()).filter(|one| one.made_for.is_some());
        ours.map(|one| (one.commit, one)).collect()
    }

    /// The newest commit that was made for the ref `name`, whether or not anything points at it.
    fn lost_tip(
        &self,
        kind: Kind,
        name: &str,
        commits: &HashMap<Oid, Snapshot>,
    ) -> Result<Option<Oid>> {
        let here = self.catalogue()?;
        // A twin's commits name the ref that it has in its own clone, which has no uid in it.
        let twin = name.rsplit_once('-').filter(|_| matches!(kind, Kind::Pad | Kind::Audit));
        let is_its = |one: &&Snapshot| {
            let made_for = one.made_for.as_deref().unwrap_or_default();
            let uid_prefix = if made_for == name {
                Some("")
            } else {
                twin.filter(|(bare, _)| *bare == made_for).map(|(_, uid)| uid)
            };
            uid_prefix.is_some_and(|prefix| {
                self.identify(kind, leaf(name), one.commit).is_ok_and(|document| {
                    document.uid.starts_with(prefix)
                        && here.find(kind, &document.uid).is_none_or(|other| other.name == name)
                })
            })
        };
        let mut candidates: Vec<_> = commits.values().filter(is_its).collect();
        candidates.sort_by_key(|one| (one.revision, one.time, one.commit));
        // A purged store leaves histories of the same name behind. The one last written is meant.
        let mut roots: HashMap<Oid, Oid> = HashMap::new();
        for one in &candidates {
            let root =
                one.parents.first().and_then(|parent| roots.get(parent)).unwrap_or(&one.commit);
            roots.insert(one.commit, *root);
        }
        let root = candidates.iter().max_by_key(|one| one.time).map(|one| roots[&one.commit]);
        Ok(candidates.iter().rfind(|one| Some(roots[&one.commit]) == root).map(|one| one.commit))
    }

    /// Git leaves a broken ref out of its list, so the files count too.
    fn fetched_names(&self) -> Result<HashSet<String>> {
        if self.database.get().is_none() {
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

impl Transaction<'_> {
    /// Applies the remedy. Returns false if there is none, or the ref has moved since it was found.
    pub fn repair(&self, broken: &Broken, change: &Change) -> Result<bool> {
        let (database, name) = (self.database()?, &broken.name);
        if self.tip(name).ok().flatten() != broken.tip {
            return Ok(false);
        }
        let new = match &broken.remedy {
            Remedy::Upgrade => return Ok(false),
            Remedy::Delete | Remedy::Refetch => None,
            Remedy::RollBack(to) => Some(to.commit),
            Remedy::Restore { content, parent, revision } => {
                let position = Position {
                    name,
                    revision: *revision,
                    count: parent.as_ref().map_or(0, |parent| parent.count) + 1,
                };
                let message =
                    message::compose(change, position, self.checkout.head(), Some(&random_id()?));
                let mut batch = database.objects.batch();
                let commit = add_commit(
                    &mut batch,
                    content.tree,
                    parent.as_deref().into_iter(),
                    change,
                    message,
                )?
                .commit;
                batch.flush()?;
                Some(commit)
            }
        };
        match (new, broken.tip) {
            (Some(new), Some(old)) => self.point(name, Some(old), new)?,
            (Some(new), None) => {
                if database.refs.mend(name, new)? == Swap::Moved {
                    return Ok(false);
                }
            }
            (None, tip) => {
                let (full, file) =
                    (format!("{PREFIX}{name}"), self.directory.join(PREFIX).join(name));
                if tip.is_none() {
                    unless_missing(fs::remove_file(&file)).at(&file)?;
                }
                Git::at(&self.directory).updating().run(&[
                    "update-ref",
                    "--no-deref",
                    "-d",
                    &full,
                ])?;
            }
        }
        // An empty object file holds nothing, and would keep `git fsck` failing.
        for file in broken.unreadable.iter().map(|id| database.objects.loose_path(*id)) {
            if fs::metadata(&file).is_ok_and(|found| found.len() == 0) {
                fs::remove_file(&file).at(&file)?;
            }
        }
        Ok(true)
    }
}
