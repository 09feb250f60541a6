//! What hooks leave for later calls: the session that each harness process is in now, and when
//! the janitor last ran.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use jiff::Timestamp;

use super::Presence;
use crate::error::Result;
use crate::git::failure::At;
use crate::git::lock::Lock;
use crate::model::identity::HarnessSession;

pub(super) const FOLDER: &str = "processes";
const JANITOR: &str = "janitor";

impl Presence {
    pub fn session_of_process(&self, process: &str) -> Option<HarnessSession> {
        serde_json::from_slice(&fs::read(self.presence_file(FOLDER, process)).ok()?).ok()
    }

    pub fn save_session_of_process(
        &self,
        _: &Lock,
        process: &str,
        session: &HarnessSession,
    ) -> Result<()> {
        let path = self.presence_file(FOLDER, process);
        self.disk
            .replace(&path, |file: &mut File| file.write_all(&serde_json::to_vec(session)?))
            .at(&path)
    }

    /// Whether the janitor is due. If it is, it will not be again for `interval`.
    pub fn take_janitor_turn(&self, _: &Lock, now: Timestamp, interval: Duration) -> bool {
        let path = self.folder.join(JANITOR);
        let last = fs::read_to_string(&path).ok().and_then(|time| time.parse::<Timestamp>().ok());
        last.is_none_or(|last| now.duration_since(last).unsigned_abs() >= interval)
            && self.disk.replace(&path, |file| write!(file, "{now}")).is_ok()
    }
}
