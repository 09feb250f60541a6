//! Sessions as plain files. They change constantly and have no history worth keeping, so they
//! are not flushed, and one that cannot be read counts as absent.
//!
//! | Below `padlog/` | Holds |
//! |---|---|
//! | `sessions/<id>` | The record. Its modification time is the heartbeat |
//! | `names/<name>` | The id of the session with that name, where the two differ |
//! | `sightings/<worktree>` | The collisions that were last seen from there |
//! | `firm/<id>` | Nothing. It says that the session may hold claims while it is not live |
//! | `told/<id>`, `stamps/<worktree>` | What hooks have said, and have seen of the files |
//! | `calls/<id>` | The shell calls of padlog that its sub-agents are about to make |
//! | `saved/<id>` | The uncommitted work that the session left |
//! | `stories/<id>` | What the hooks saw it do |
//! | `bells/<id>` | What its client watches, in order to be woken |
//! | `clone` | This clone's tag in the marks of plans |
//! | `marks/<id>` | The revision of each pad that the session last read |

mod activity;
mod bells;
mod calls;
mod clone_tag;
mod dismissals;
mod harnesses;
mod processes;
mod saved;
mod stories;
mod told;

pub use dismissals::Dismissal;
pub use processes::client_process;
pub use saved::{Origin, Save, SavedWork};

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use crate::error::Result;
use crate::git::disk::Disk;
use crate::git::failure::At;
use crate::git::lock::Lock;
use crate::git::{Oid, disk, names};
use crate::model::session::{Moment, Session};
use crate::model::words::fold;

const SESSIONS: &str = "sessions";
const NAMES: &str = "names";
const MARKS: &str = "marks";
const SIGHTINGS: &str = "sightings";
const FIRM: &str = "firm";
const FOLDERS: [&str; 10] = [
    bells::BELLS,
    calls::CALLS,
    SESSIONS,
    NAMES,
    MARKS,
    SIGHTINGS,
    FIRM,
    told::TOLD,
    told::STAMPS,
    harnesses::FOLDER,
];

/// Sessions that are not live are kept for `resume`, but no longer and no more than this.
const KEPT_FOR: Duration = Duration::from_secs(14 * 86_400);
const MOST_KEPT: usize = 200;
/// So many fit in one page, which one write replaces whole.
const MOST_MARKS: usize = 38;
const MARKS_BYTES: usize = 4_096;

/// Anyone may read it. A method that takes a [`Lock`] needs the writers' lock to be held.
pub struct Presence {
    folder: PathBuf,
    disk: Disk,
}

impl Presence {
    pub fn new(folder: PathBuf, disk: Disk) -> Self {
        Self { folder, disk }
    }

    pub fn session(&self, id: &str) -> Option<Session> {
        self.read_session(&self.presence_file(SESSIONS, id))
    }

    /// The session that goes by `name`, or else has it as its id.
    pub fn session_named(&self, name: &str) -> Option<Session> {
        let name = fold(name);
        let id = fs::read_to_string(self.presence_file(NAMES, &name)).ok();
        let named =
            id.and_then(|id| self.session(&id)).filter(|session| fold(&session.name) == name);
        named.or_else(|| self.session(&name))
    }

    /// Most recently seen first.
    pub fn live_sessions(&self, moment: Moment) -> Vec<Session> {
        let served: Vec<_> =
            self.served_sessions().map(|id| self.presence_file(SESSIONS, &id)).collect();
        let heartbeats = self.heartbeats().into_iter();
        heartbeats
            .filter(|(seen, path)| moment.is_recent(*seen) || served.contains(path))
            .filter_map(|(_, path)| self.read_session(&path))
            .filter(|session| session.is_live(moment) && !session.is_onlooker())
            .collect()
    }

    /// The live sessions, and then the others that still hold a claim.
    pub fn claim_holders(&self, moment: Moment) -> Vec<Session> {
        let marks = fs::read_dir(self.folder.join(FIRM)).into_iter().flatten().flatten();
        let firm = marks.filter_map(|mark| {
            self.read_session(&self.folder.join(SESSIONS).join(mark.file_name()))
        });
        let away = firm.filter(|session| {
            !session.is_live(moment) && session.held_claims(moment).next().is_some()
        });
        self.live_sessions(moment).into_iter().chain(away).collect()
    }

    /// Most recently seen first.
    pub fn sessions(&self) -> Vec<Session> {
        let all = self.heartbeats().into_iter().filter_map(|(_, path)| self.read_session(&path));
        all.filter(|session| !session.is_onlooker()).collect()
    }

    /// Stores the heartbeat alone, which needs no lock.
    pub fn touch_session(&self, session: &Session) -> Result<()> {
        let path = self.presence_file(SESSIONS, &session.id);
        File::open(&path).and_then(|file| set_heartbeat(&file, session)).at(&path)
    }

    /// The revision of the pad `uid` that `session` last read.
    pub fn read_mark(&self, session: &str, uid: &str) -> Option<Oid> {
        let (_, commit) = self.marks(session).into_iter().find(|(pad, _)| pad == uid)?;
        Oid::from_hex(commit.as_bytes())
    }

    /// A best effort without the lock. A lost mark only makes `resume` repeat a change.
    pub fn mark_read(&self, session: &str, uid: &str, commit: Oid) {
        let mark = (uid.to_owned(), commit.to_string());
        let mut marks = self.marks(session);
        if !marks.contains(&mark) {
            marks.retain(|(pad, _)| pad != uid);
            marks.insert(0, mark);
            marks.truncate(MOST_MARKS);
            let json = serde_json::to_string(&marks).unwrap_or_default();
            let padded = format!("{json:MARKS_BYTES$}");
            // In place, because ext4 flushes a file that is renamed over another, and a read is waiting.
            let path = self.presence_file(MARKS, session);
            let in_place = File::options().write(true).open(&path).and_then(|mut file| {
                file.write_all(padded.as_bytes()).and_then(|()| file.set_len(padded.len() as u64))
            });
            if in_place.is_err() {
                let _ = self.disk.replace(&path, |file| file.write_all(padded.as_bytes()));
            }
        }
    }

    pub fn last_collisions<T: serde::de::DeserializeOwned>(&self, worktree: &str) -> Vec<T> {
        self.read(SIGHTINGS, worktree)
    }

    /// A best effort without the lock.
    pub fn keep_collisions<T: serde::Serialize>(&self, worktree: &str, sightings: &[T]) {
        let path = self.presence_file(SIGHTINGS, worktree);
        let _ = match sightings {
            [] => fs::remove_file(path),
            _ => self.disk.replace(&path, |file| file.write_all(&serde_json::to_vec(sightings)?)),
        };
    }

    /// Session records that count as absent, and files that stand where a folder must.
    pub fn unreadable_files(&self) -> Vec<PathBuf> {
        let records = self.heartbeats().into_iter().map(|(_, path)| path);
        let folders = FOLDERS.map(|folder| self.folder.join(folder));
        let in_the_way = folders.into_iter().filter(|folder| folder.exists() && !folder.is_dir());
        records.filter(|path| self.read_session(path).is_none()).chain(in_the_way).collect()
    }

    fn read_session(&self, path: &Path) -> Option<Session> {
        let mut file = File::open(path).ok()?;
        let times = file.metadata().ok()?;
        let last_seen = times.modified().ok()?.try_into().ok()?;
        let touched_at = Timestamp::new(times.ctime(), times.ctime_nsec() as i32).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let session: Session = serde_json::from_slice(&bytes).ok()?;
        let is_running = self.is_running(&session);
        (!session.id.is_empty()).then_some(Session { last_seen, touched_at, is_running, ..session })
    }

    fn marks(&self, session: &str) -> Vec<(String, String)> {
        self.read(MARKS, session)
    }

    fn presence_file(&self, folder: &str, key: &str) -> PathBuf {
        self.folder.join(folder).join(names::encode(key))
    }

    fn heartbeats(&self) -> Vec<(Timestamp, PathBuf)> {
        let mut files = dated_files(&self.folder.join(SESSIONS));
        files.retain(|(_, path)| !disk::is_temporary(path));
        files.sort_unstable_by(|a, b| b.cmp(a));
        files
    }

    /// Makes the session's name lead to it, whoever had that name before.
    pub fn save_name(&self, _: &Lock, session: &Session) -> Result<()> {
        let name = fold(&session.name);
        let path = self.presence_file(NAMES, &name);
        if name == session.id {
            return disk::unless_missing(fs::remove_file(&path)).map(drop).at(&path);
        }
        self.disk.replace(&path, |file| file.write_all(session.id.as_bytes())).at(&path)
    }

    pub fn save_session(&self, _: &Lock, session: &Session) -> Result<()> {
        let mark = self.presence_file(FIRM, &session.id);
        if session.progress.has_ended()
            || !session.claims.iter().any(|claim| claim.is_firm && !claim.lapsed)
        {
            let _ = fs::remove_file(mark);
        } else if !mark.exists() {
            self.disk.replace(&mark, |_| Ok(())).at(&mark)?;
        }
        let path = self.presence_file(SESSIONS, &session.id);
        let fill = |file: &mut File| {
            file.write_all(&serde_json::to_vec(session)?)?;
            set_heartbeat(file, session)
        };
        self.disk.replace(&path, fill).at(&path)
    }

    /// Removes old sessions, what belonged to them, and what killed writers left.
    pub fn prune(&self, _: &Lock, moment: Moment) {
        let gone = self.heartbeats().into_iter().filter(|(seen, _)| !moment.is_recent(*seen));
        for (place, (seen, path)) in gone.enumerate() {
            if place >= MOST_KEPT || moment.since(seen) > KEPT_FOR {
                let ledger =
                    self.folder.join(told::TOLD).join(path.file_name().unwrap_or_default());
                let _ = fs::remove_file(ledger);
                let _ = fs::remove_file(path);
            }
        }
        let local = &self.folder;
        for folder in FOLDERS {
            for (modified, path) in dated_files(&local.join(folder)) {
                let name = path.file_name().unwrap_or_default();
                let is_orphan = match folder {
                    _ if disk::is_temporary(&path) => {
                        Timestamp::now().duration_since(modified).as_hours() > 0
                    }
                    calls::CALLS | harnesses::FOLDER | SIGHTINGS | told::STAMPS => {
                        Timestamp::now().duration_since(modified).unsigned_abs() > KEPT_FOR
                    }
                    // A name that is only pinged has no record, nor has a session that is just starting.
                    bells::BELLS | told::TOLD
                        if Timestamp::now().duration_since(modified).unsigned_abs() < KEPT_FOR =>
                    {
                        false
                    }
                    MARKS | FIRM | bells::BELLS | told::TOLD => {
                        !local.join(SESSIONS).join(name).exists()
                    }
                    NAMES => {
                        let owner = fs::read_to_string(&path).ok().and_then(|id| self.session(&id));
                        owner.is_none_or(|owner| *names::encode(&fold(&owner.name)) != *name)
                    }
                    _ => false,
                };
                if is_orphan {
                    let _ = fs::remove_file(path);
                }
            }
        }
    }
}

fn set_heartbeat(file: &File, session: &Session) -> io::Result<()> {
    file.set_modified(session.last_seen.try_into().map_err(io::Error::other)?)
}

fn dated_files(folder: &Path) -> Vec<(Timestamp, PathBuf)> {
    let dated = |entry: fs::DirEntry| {
        Some((entry.metadata().ok()?.modified().ok()?.try_into().ok()?, entry.path()))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(dated).collect()
}
