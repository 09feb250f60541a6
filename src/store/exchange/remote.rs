//! Fetching and pushing, through the system's git so that the user's credentials apply.
//!
//! | Ref below `refs/padlog/` | Where | Holds |
//! |---|---|---|
//! | `shared/pads/<number>-<uid>`, `shared/facts`, `shared/audits/<uid>` | The remote | What the clones share |
//! | `fetched/<remote>/…` | Here | The same, as of the last fetch or push |

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::refusals::{Refusal, unreachable_remote};
use super::{Document, FETCHED, Offer, parse_name};
use crate::checkout::settings;
use crate::error::{Code, Error, Result};
use crate::git::disk::{self, Unflushed};
use crate::git::failure::{At, damaged};
use crate::git::refs::{self, PREFIX};
use crate::git::unattended::Unattended;
use crate::git::{Complaint, Failure, Git, Oid, names};
use crate::model::ids;
use crate::store::{Kind, Store, pads};

const SHARED: &str = "refs/padlog/shared/";
/// Keeps a command line within every system's limit.
const REFS_AT_ONCE: usize = 2_000;

/// Each of these overrides a setting that would make git touch more than our own refs.
const FETCH: [&str; 11] = [
    "fetch",
    "--quiet",
    "--refmap=",
    "--no-tags",
    "--no-prune-tags",
    "--no-filter",
    "--no-recurse-submodules",
    "--no-write-fetch-head",
    "--no-write-commit-graph",
    "--no-auto-gc",
    "--no-show-forced-updates",
];
/// Below `padlog/`. It is there while a fetch runs, and after one was killed.
const FETCHING: &str = "fetching";
/// Below `padlog/`. It is there once a fetch has worked.
const HAS_FETCHED: &str = "fetched";
const PUSH: [&str; 4] = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"];

#[derive(Clone, Debug)]
pub struct Remote {
    /// A configured remote's name, a URL or a path.
    pub address: String,
    /// The start of the refs that are fetched, there and here.
    pub(super) from: &'static str,
    pub(super) into: String,
    /// With a limit nobody is watching, so git asks for nothing and is stopped after this long.
    pub limit: Option<Duration>,
}

impl Remote {
    /// The folder, below `refs/padlog/`, of our copy of its refs.
    pub fn copy(&self) -> &str {
        self.into.trim_start_matches(PREFIX).trim_end_matches('/')
    }
}

/// What a remote has.
#[derive(Debug, Default)]
pub struct Fetched {
    pub offers: Vec<Offer>,
    /// Refs that are not even worth examining, each with the reason.
    pub refused: Vec<(String, Error)>,
}

impl Store {
    /// The remote that was `typed`, or else `padlog.remote`. There is no other default.
    pub fn remote(&self, typed: Option<&str>) -> Result<Remote> {
        let setting = self.checkout.setting(settings::REMOTE).filter(|name| !name.is_empty());
        let known = self.checkout.remote_names();
        let refuse = |code, problem: String| {
            let example = known.first().map_or("REMOTE", String::as_str);
            let hint = format!(
                "run `padlog sync {example}`, or set a default with `git config padlog.remote {example}`; write a path as ./PATH"
            );
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Error::new(code, format!("{problem} (this repository's remotes: {known})"), hint)
        };
        let Some(name) = typed.or(setting.as_deref()) else {
            return Err(refuse(
                Code::NoRemote,
                "no remote is named, and padlog never guesses one".into(),
            ));
        };
        let (address, folder) = if known.iter().any(|known| known == name) {
            (name.to_owned(), names::encode(name))
        } else if name.contains([':', '/']) {
            let start =
                if typed.is_some() { &self.checkout.directory } else { &self.checkout.root };
            let path = start.join(name).canonicalize().map(|path| path.display().to_string());
            let address = path.unwrap_or_else(|_| name.to_owned());
            // A URL may hold a password, which must not end up in a ref's name.
            let folder = format!("+{:.16}", ids::derived_uid(&[&address]));
            (address, folder)
        } else {
            return Err(refuse(Code::UnknownRemote, format!("there is no remote \"{name}\"")));
        };
        Ok(Remote {
            address,
            from: SHARED,
            into: format!("{PREFIX}{FETCHED}{folder}/"),
            limit: None,
        })
    }
}

impl Document {
    /// Its ref on a remote that does not have it yet. Journals have none.
    pub fn shared_name(&self) -> Option<String> {
        let folder = self.kind.folder();
        match self.kind {
            Kind::Pad => Some(format!("{SHARED}{folder}/{}-{}", self.id, self.uid)),
            Kind::Facts => Some(format!("{SHARED}{folder}")),
            Kind::Audit => Some(format!("{SHARED}{folder}/{}", self.uid)),
            Kind::Journal => None,
        }
    }
}

impl Store {
    /// Makes our copy of the remote's refs current. No document changes.
    pub fn fetch(&self, remote: &Remote) -> Result<Fetched> {
        let all = ["*".to_owned()];
        let mut fetched = Fetched::default();
        let mut sound = None;
        for lock in self.locks_of_killed_fetch() {
            disk::unless_missing(fs::remove_file(&lock)).at(&lock)?;
        }
        match self.fetch_refs(remote, &all) {
            Err(Failure { complaint: Complaint::Malformed(_), .. }) => {
                let pattern = format!("{}*", remote.from);
                let listed = self
                    .network(remote)
                    .try_run(&["ls-remote", "--refs", "--", &remote.address, &pattern])
                    .map_err(|error| self.failed_transfer(remote, error))?;
                let names: Vec<_> =
                    refs_in(&listed, remote.from).map(|(name, _)| name.to_owned()).collect();
                sound = Some(self.fetch_sound(remote, &names, &mut fetched.refused)?);
            }
            outcome => outcome.map_err(|failure| self.failed_transfer(remote, failure))?,
        }
        let listed = Git::at(&self.directory).run(&[
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            &remote.into,
        ])?;
        for (name, tip) in refs_in(&listed, &remote.into) {
            if sound.as_ref().is_none_or(|sound| sound.contains(name)) {
                match offer(remote, name, tip) {
                    Some(offer) => fetched.offers.push(offer),
                    None if remote.from != SHARED => {}
                    None => fetched
                        .refused
                        .push((format!("{SHARED}{name}"), damaged("no document has such a name"))),
                }
            }
        }
        if remote.from == SHARED && !self.has_fetched() {
            let _ = self.disk().replace(&self.local_dir().join(HAS_FETCHED), |_| Ok(()));
        }
        Ok(fetched)
    }

    pub(in crate::store) fn has_fetched(&self) -> bool {
        self.local_dir().join(HAS_FETCHED).exists()
    }

    /// Only a fetch of ours writes to our copy of a remote, so if one was killed, the locks that
    /// stay there are its own.
    pub(in crate::store) fn locks_of_killed_fetch(&self) -> Vec<PathBuf> {
        if !self.local_dir().join(FETCHING).exists() {
            return Vec::new();
        }
        disk::abandoned(disk::locks_below(&self.directory.join(PREFIX).join(FETCHED)))
    }

    /// Git flushes the objects that it fetches, but not their names.
    pub fn flush_fetched(&self) -> Result<()> {
        let objects = self.directory.join("objects");
        let mut unflushed = Unflushed::default();
        let folders = fs::read_dir(&objects).at(&objects)?.flatten().map(|entry| entry.path());
        let folders: Vec<PathBuf> = folders.filter(|path| path.is_dir()).collect();
        folders.iter().chain([&objects]).for_each(|folder| unflushed.add(folder));
        unflushed.flush().at(&objects)
    }

    /// Moves each ref there forward to its commit. Returns those that did not move, with the reason.
    pub fn push(
        &self,
        remote: &Remote,
        updates: &[(String, Oid)],
    ) -> Result<HashMap<String, Refusal>> {
        let mut refused = HashMap::new();
        for updates in updates.chunks(REFS_AT_ONCE) {
            let specs: Vec<_> = updates.iter().map(|(name, tip)| format!("{tip}:{name}")).collect();
            let target =
                ["--", &remote.address].into_iter().chain(specs.iter().map(String::as_str));
            let arguments: Vec<_> = PUSH.into_iter().chain(target).collect();
            let (printed, outcome) = self.network(remote).attempt(&arguments)?;
            let mut reported = 0;
            for line in printed.lines() {
                let [flag, spec, reason] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
                    continue;
                };
                reported += 1;
                if let Some((_, name)) = spec.split_once(':').filter(|_| flag == "!") {
                    refused.insert(name.to_owned(), Refusal::of(reason, outcome.as_ref().err()));
                }
            }
            if reported < updates.len() {
                outcome.map_err(|error| self.failed_transfer(remote, error))?;
            }
        }
        let accepted = updates.iter().filter(|(name, _)| !refused.contains_key(name));
        let copies: Vec<_> = accepted
            .map(|(name, tip)| (name.replacen(remote.from, &remote.into, 1), *tip))
            .collect();
        if !copies.is_empty() {
            // The next fetch would do the same, so a failure only makes them count as unsent until then.
            let _ = refs::set_all(&self.directory, &self.database()?.hooks, copies);
        }
        Ok(refused)
    }

    /// How many revisions `remote` lacked when it was last heard from.
    pub fn unsent(&self, remote: &Remote) -> Result<u64> {
        let mut there = HashMap::new();
        for &kind in Kind::ALL.iter().filter(|kind| kind.is_shared()) {
            for (name, tip) in self.refs_below(&format!("{}/", remote.copy()), kind)? {
                let offer = tip.ok().and_then(|tip| offer(remote, &name, tip));
                there.extend(offer.map(|offer| ((offer.kind, offer.uid), offer.tip)));
            }
        }
        let mut unsent = 0;
        for document in self.shared_catalogue()?.documents {
            let theirs = there.get(&(document.kind, Some(document.uid)));
            if theirs == Some(&document.tip) {
                continue;
            }
            let ours = self.snapshot(document.tip)?;
            unsent += match theirs {
                Some(theirs) => self.since(&ours, &self.snapshot(*theirs)?).count() as u64,
                None => ours.count,
            };
        }
        Ok(unsent)
    }

    /// One malformed object fails a whole fetch, so halving finds the refs that hold one.
    fn fetch_sound(
        &self,
        remote: &Remote,
        names: &[String],
        refused: &mut Vec<(String, Error)>,
    ) -> Result<HashSet<String>> {
        let mut sound = HashSet::new();
        let mut pending: Vec<_> = names.chunks(REFS_AT_ONCE).collect();
        while let Some(names) = pending.pop() {
            let Err(failure) = self.fetch_refs(remote, names) else {
                sound.extend(names.iter().cloned());
                continue;
            };
            match (&failure.complaint, names) {
                (Complaint::Malformed(cause), [name]) => {
                    let error = damaged(format!("git finds it malformed: {cause}"));
                    refused.push((format!("{}{name}", remote.from), error));
                }
                (Complaint::Malformed(_), _) => {
                    let (first, second) = names.split_at(names.len() / 2);
                    pending.extend([first, second]);
                }
                _ => return Err(self.failed_transfer(remote, failure)),
            }
        }
        Ok(sound)
    }

    fn fetch_refs(&self, remote: &Remote, names: &[String]) -> Result<(), Failure> {
        // The plus and the pruning apply to our copy alone, which must mirror the remote.
        let specs: Vec<_> = names
            .iter()
            .map(|name| format!("+{}{name}:{}{name}", remote.from, remote.into))
            .collect();
        let target =
            ["--prune", "--", &remote.address].into_iter().chain(specs.iter().map(String::as_str));
        // Left to itself git would offer the user's commits first, as ours are backdated, and give
        // up before it came to ours.
        let shared = Kind::ALL.iter().filter(|kind| kind.is_shared()).map(|kind| kind.folder());
        let tips: Vec<_> = shared
            .chain([FETCHED])
            .map(|start| format!("--negotiation-tip={PREFIX}{start}*"))
            .collect();
        let options = FETCH.into_iter().chain(tips.iter().map(String::as_str));
        let arguments: Vec<_> = options.chain(target).collect();

        let marker = self.local_dir().join(FETCHING);
        self.disk().replace(&marker, |_: &mut File| Ok(())).at(&marker)?;
        let outcome = self.network(remote).try_run(&arguments);
        if !outcome.as_ref().is_err_and(|failure| failure.error.code == Code::GitKilled) {
            fs::remove_file(&marker).at(&marker)?;
        }
        outcome.map(drop)
    }

    /// Git's words do not say which side refused, so the store is asked whether it was this one.
    fn failed_transfer(&self, remote: &Remote, failure: Failure) -> Error {
        self.check_writable().err().unwrap_or_else(|| unreachable_remote(remote, failure))
    }

    fn network(&self, remote: &Remote) -> Git {
        let mut git = Git::at(&self.directory).from(&self.checkout.root);
        if self.is_separate() {
            // Remotes and credentials are configured in the checkout, not in the separate store.
            let config: &Path = &self.checkout.common_dir.join("config");
            git = git.setting(&format!("include.path={}", config.display()));
        }
        if self.checkout.remote_names().contains(&remote.address) {
            git = git.setting(&format!("remote.{}.mirror=false", remote.address));
            git = git.setting(&format!("remote.{}.followRemoteHEAD=never", remote.address));
        }
        if let Some(database) = self.database.get() {
            git = git.without_hooks(&database.hooks);
        }
        let unattended = remote.limit.zip(self.options.program.clone()).map(|(limit, program)| {
            let ssh = self.options.ssh_command.clone().or(self.checkout.setting("core.sshCommand"));
            let usual = (!self.options.has_ssh_program).then(|| "ssh".to_owned());
            Unattended { program, limit, ssh: ssh.or(usual) }
        });
        git.without_hooks(&self.checkout.hooks())
            .unattended(unattended)
            .durable()
            .setting("fetch.fsckObjects=true")
            .setting("advice.fetchShowForcedUpdates=false")
    }
}

/// The refs that start with `prefix` in git's listing, by the rest of their names.
fn refs_in<'l>(listed: &'l str, prefix: &'l str) -> impl Iterator<Item = (&'l str, Oid)> {
    listed.lines().filter_map(move |line| {
        let (tip, name) = line.split_once([' ', '\t'])?;
        Some((name.strip_prefix(prefix)?, Oid::from_hex(tip.as_bytes())?))
    })
}

fn offer(remote: &Remote, name: &str, tip: Oid) -> Option<Offer> {
    let (kind, leaf) = parse_name(name)?;
    let (uid, leaf) = match (kind, leaf) {
        (Kind::Facts, _) => (Some(String::new()), None),
        // A backup has the names that its store had.
        (_, Some(leaf)) if remote.from != SHARED => (None, Some(leaf.to_owned())),
        (Kind::Pad, Some(leaf)) => {
            let id = pads::id_of(leaf).filter(|id| ids::is_uid(&id.uid_prefix))?;
            (Some(id.uid_prefix), Some(id.number.to_string()))
        }
        (Kind::Audit, Some(uid)) if ids::is_uid(uid) => (Some(uid.to_owned()), None),
        (Kind::Pad | Kind::Audit | Kind::Journal, _) => return None,
    };
    Some(Offer { source: format!("{}{name}", remote.from), kind, uid, leaf, tip })
}
