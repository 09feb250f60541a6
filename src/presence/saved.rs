//! Uncommitted work that a session left. It may hold secrets, so it is on no ref, and no sync or
//! backup takes it along. Unlike the rest of presence, it is flushed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Presence, dated_files};
use crate::error::Result;
use crate::git::disk::{self, Unflushed};
use crate::git::failure::At;
use crate::model::session::Moment;

const FOLDER: &str = "saved";

/// The first line of the file. The pack follows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedWork {
    pub saved_at: Timestamp,
    pub head: Option<String>,
    /// Those of its branch that the base lacked.
    pub commits: Vec<String>,
    pub files: Vec<String>,
    pub skipped: Vec<String>,
    /// The commit in the pack.
    pub commit: String,
}

impl Presence {
    pub fn save_work(&self, session: &str, work: &SavedWork, pack: &[u8]) -> Result<()> {
        let path = self.presence_file(FOLDER, session);
        let fill = |file: &mut File| {
            file.write_all(&[serde_json::to_vec(work)?, vec![b'\n']].concat())?;
            file.write_all(pack)?;
            disk::flush(file)
        };
        self.disk.replace(&path, fill).at(&path)?;
        let mut directories = Unflushed::default();
        path.ancestors().skip(1).take(2).for_each(|directory| directories.add(directory));
        directories.flush().at(&path)
    }

    pub fn saved_work(&self, session: &str) -> Option<SavedWork> {
        self.open_saved(session).map(|(work, _)| work)
    }

    pub fn saved_pack(&self, session: &str) -> Option<(SavedWork, Vec<u8>)> {
        let ((work, mut rest), mut pack) = (self.open_saved(session)?, Vec::new());
        rest.read_to_end(&mut pack).ok().map(|_| (work, pack))
    }

    pub fn drop_saved_work(&self, session: &str) {
        let _ = fs::remove_file(self.presence_file(FOLDER, session));
    }

    pub fn expire_saved_work(&self, moment: Moment, retention: Duration) {
        for (written, path) in dated_files(&self.folder.join(FOLDER)) {
            let saved_at = File::open(&path)
                .ok()
                .and_then(read_header)
                .map_or(written, |(work, _)| work.saved_at);
            if moment.now > saved_at && moment.since(saved_at) > retention {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn open_saved(&self, session: &str) -> Option<(SavedWork, impl Read + use<>)> {
        read_header(File::open(self.presence_file(FOLDER, session)).ok()?)
    }
}

fn read_header(file: File) -> Option<(SavedWork, impl Read)> {
    let (mut file, mut line) = (io::BufReader::new(file), String::new());
    io::BufRead::read_line(&mut file, &mut line).ok()?;
    Some((serde_json::from_str(&line).ok()?, file))
}
