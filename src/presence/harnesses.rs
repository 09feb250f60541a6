//! What hooks leave for later calls: the session that each harness process is in now, and when
//! the janitor last ran.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use jiff::Timestamp;

use super::{Presence, processes};
use crate::error::Result;
use crate::git::failure::At;
use crate::git::lock::Lock;
use crate::model::identity::{HarnessSession, Identity};
use crate::model::session::Session;

pub(super) const FOLDER: &str = "processes";
const JANITOR: &str = "janitor";

impl Presence {
    pub fn session_of_process(&self, process: &str) -> Option<HarnessSession> {
        serde_json::from_slice(&fs::read(self.presence_file(FOLDER, process)).ok()?).ok()
    }

    /// A living process speaks only for the session that it is in now, and a dead one for all that it had.
    pub(super) fn is_running(&self, session: &Session) -> Option<bool> {
        let client = session.client.as_ref().filter(|_| !session.progress.has_ended())?;
        let is_alive = processes::is_alive(client)?;
        (!is_alive || self.id_served_by(&client.key)? == session.id).then_some(is_alive)
    }

    /// The ids of the sessions that living processes are in.
    pub(super) fn served_sessions(&self) -> impl Iterator<Item = String> {
        let files = fs::read_dir(self.folder.join(FOLDER)).into_iter().flatten().flatten();
        let keys = files.filter_map(|file| file.file_name().into_string().ok());
        keys.filter(|key| processes::has_process(key) == Some(true))
            .filter_map(|key| self.id_served_by(&key))
    }

    fn id_served_by(&self, process: &str) -> Option<String> {
        Some(Identity::of(&self.session_of_process(process)?.into(), "").ok()?.id)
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
