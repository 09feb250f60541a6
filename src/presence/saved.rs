//! Uncommitted work that a session left. It may hold secrets, so only its owner can read it, it is on
//! no ref, and no sync or backup takes it along. Unlike the rest of presence, it is flushed.
//!
//! The newest save is `saved/<id>`, and each earlier one is `saved/<id>@<microsecond>`. None is
//! removed before it expires.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Presence, dated_files};
use crate::error::{Code, Error, Result};
use crate::git::disk::{self, Unflushed, unless_missing};
use crate::git::failure::At;
use crate::git::lock::{self, Lock};
use crate::git::{Oid, names};
use crate::model::session::Moment;
use crate::model::uncommitted::{LeftOut, Manifest};
use crate::model::worktree::WorktreeRef;

const FOLDER: &str = "saved";
const LOCK: &str = "saving-lock";
const EARLIER: char = '@';

/// The first line of the file. The pack follows it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedWork {
    pub saved_at: Timestamp,
    /// Padlog 0.2.0 did not record where the work came from.
    pub origin: Option<Origin>,
    pub head: Option<Oid>,
    /// Those of its branch that the base lacked.
    pub commits: Vec<String>,
    pub files: Vec<String>,
    /// The paths of `left_out`, which is where 0.2.0 reads and writes them.
    pub skipped: Vec<String>,
    /// The first few, and how many there are.
    pub left_out: Vec<LeftOut>,
    pub left_out_total: usize,
    #[serde(flatten)]
    pub manifest: Manifest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(flatten)]
    pub worktree: WorktreeRef,
    pub branch: Option<String>,
    /// The same for the same work.
    pub fingerprint: String,
    pub task: Option<String>,
    pub is_handoff: bool,
}

/// A save, still open, so that its pack is its own whatever is saved next.
pub struct Save {
    pub work: SavedWork,
    path: PathBuf,
    rest: io::BufReader<File>,
}

impl Save {
    fn open(path: &Path) -> io::Result<Self> {
        let mut rest = io::BufReader::new(File::open(path)?);
        let mut line = String::new();
        rest.read_line(&mut line)?;
        Ok(Self { work: serde_json::from_str(&line)?, path: path.to_owned(), rest })
    }

    pub fn into_pack(mut self) -> Result<Vec<u8>> {
        let mut pack = Vec::new();
        self.rest.read_to_end(&mut pack).at(&self.path)?;
        Ok(pack)
    }
}

impl Presence {
    pub fn save_work(&self, session: &str, work: &SavedWork, pack: &[u8]) -> Result<()> {
        let folder = self.folder.join(FOLDER);
        let path = self.presence_file(FOLDER, session);
        let write = || {
            let mut file = self.disk.private_file(&folder)?;
            file.write_all(&serde_json::to_vec(work)?)?;
            file.write_all(b"\n")?;
            file.write_all(pack)?;
            disk::flush(file.as_file()).map(|()| file)
        };
        let file = write().at(&path)?;

        let _alone = Lock::take(&self.folder.join(LOCK), self.disk, lock::PATIENCE)?;
        let mut earlier = (Timestamp::now().as_microsecond()..).map(|microsecond| {
            folder.join(format!("{}{EARLIER}{microsecond}", names::encode(session)))
        });
        let aside = earlier.find(|path| !path.exists()).unwrap_or_default();
        unless_missing(fs::rename(&path, aside)).at(&path)?;
        file.persist(&path).map_err(io::Error::from).at(&path)?;
        let mut directories = Unflushed::default();
        directories.add(&folder);
        directories.add(&self.folder);
        directories.flush().at(&path)
    }

    /// Newest first, with an error for each that cannot be read.
    pub fn saves(&self, session: &str) -> Vec<Result<Save>> {
        let newest = self.presence_file(FOLDER, session);
        let prefix = format!("{}{EARLIER}", names::encode(session));
        let entries = fs::read_dir(self.folder.join(FOLDER)).into_iter().flatten().flatten();
        let earlier =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        let mut paths: Vec<_> = earlier.map(|entry| entry.path()).collect();
        paths.sort();
        paths.push(newest);
        let open = |path: &PathBuf| {
            let unreadable = |error| {
                let message =
                    format!("the saved work in {} cannot be read: {error}", path.display());
                Error::new(Code::Io, message, "only the user who saved it can read it")
            };
            unless_missing(Save::open(path)).map_err(unreadable).transpose()
        };
        paths.iter().rev().filter_map(open).collect()
    }

    pub fn expire_saved_work(&self, moment: Moment, retention: Duration) {
        for (written, path) in dated_files(&self.folder.join(FOLDER)) {
            let saved_at = Save::open(&path).map_or(written, |save| save.work.saved_at);
            if moment.now > saved_at && moment.since(saved_at) > retention {
                let _ = fs::remove_file(path);
            } else {
                // Padlog 0.2.0 let everyone read it.
                let _ = fs::set_permissions(path, Permissions::from_mode(0o600));
            }
        }
    }
}
