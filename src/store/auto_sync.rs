//! How the last sync went, and asking for the next one in the background.
//!
//! | Below `padlog/` | Holds |
//! |---|---|
//! | `last-sync` | When the configured remote was last tried, and why that failed |
//! | `sync-wanted` | Nothing. It is there from a request until the sync that answers it starts |

use std::fs;
use std::io::Write;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, Store};
use crate::checkout::settings;
use crate::error::{Advice, advice, command};
use crate::git::lock::{self, Lock};
use crate::model::text::shell_word;

const RECORD: &str = "last-sync";
const WANTED: &str = "sync-wanted";
const LONGEST_PAUSE: Duration = Duration::from_secs(5 * 60);
const LONGEST_PARTIAL_PAUSE: Duration = Duration::from_secs(60);

/// Its times are the machine's own, since it paces real work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncRecord {
    /// Our copy of the remote that it is about.
    pub remote: String,
    pub tried_at: Option<Timestamp>,
    /// When a sync last went through whole.
    pub synced_at: Option<Timestamp>,
    /// How many have failed since then.
    pub failures: u32,
    /// The last one reached the remote, and failed only for some documents.
    pub is_partial: bool,
    /// The last failure's cause and next step.
    pub failure: Option<(String, String)>,
}

impl SyncRecord {
    /// How long ago the remote was last tried. A clock that was set back counts as long ago.
    pub fn age(&self) -> Duration {
        let age = self.tried_at.map(|tried| Timestamp::now().duration_since(tried));
        age.and_then(|age| age.try_into().ok()).unwrap_or(Duration::MAX)
    }

    /// The pause after the last attempt, which doubles with each failure.
    pub fn pause(&self) -> Duration {
        let longest = if self.is_partial { LONGEST_PARTIAL_PAUSE } else { LONGEST_PAUSE };
        match self.failures {
            0 => Duration::ZERO,
            failures => Duration::from_secs(1 << failures.min(16)).min(longest),
        }
    }

    pub fn is_unreachable(&self) -> bool {
        self.failures > 0 && !self.is_partial
    }
}

impl Store {
    /// Only git's config can say so, and a clone brings none of that.
    pub fn syncs_by_itself(&self) -> bool {
        self.checkout.flag(settings::AUTO_SYNC).is_ok_and(|is_on| is_on == Some(true))
            && self.has_configured_remote()
    }

    pub fn has_configured_remote(&self) -> bool {
        self.checkout.setting(settings::REMOTE).is_some_and(|name| !name.is_empty())
    }

    /// That of the configured remote.
    pub fn sync_record(&self) -> SyncRecord {
        let remote = self.remote(None).map(|remote| remote.copy().to_owned()).unwrap_or_default();
        let bytes = fs::read(self.local_dir().join(RECORD)).unwrap_or_default();
        let record = serde_json::from_slice::<SyncRecord>(&bytes).ok();
        record
            .filter(|record| record.remote == remote)
            .unwrap_or(SyncRecord { remote, ..SyncRecord::default() })
    }

    /// A best effort, which a store that has been purged meanwhile is spared.
    pub fn keep_sync_record(&self, record: &SyncRecord) {
        if self.local_dir().exists() {
            let fill = |file: &mut fs::File| file.write_all(&serde_json::to_vec(record)?);
            let _ = self.disk().replace(&self.local_dir().join(RECORD), fill);
        }
    }

    /// Asks for a sync if the last one is older than `interval`, and a failure's pause is over.
    pub fn sync_if_older_than(&self, interval: Duration) {
        if self.syncs_by_itself() {
            let record = self.sync_record();
            if record.age() >= interval.max(record.pause()) {
                self.request_sync();
            }
        }
    }

    /// Leaves the request, and starts a process for it unless one runs.
    pub fn request_sync(&self) {
        if !self.syncs_by_itself() {
            return;
        }
        let wanted = self.local_dir().join(WANTED);
        if !wanted.exists() && self.disk().replace(&wanted, |_| Ok(())).is_err() {
            return;
        }
        let is_running = self.become_syncer().is_none();
        if !is_running {
            self.launch_in(
                &self.checkout.lasting_directory(),
                &["--session", "sync", "auto-sync"],
                b"",
            );
        }
    }

    pub fn become_syncer(&self) -> Option<impl Sized + use<>> {
        Lock::take(&self.local_dir().join(lock::AUTO_SYNC), self.disk(), Duration::ZERO).ok()
    }

    pub fn is_sync_wanted(&self) -> bool {
        self.local_dir().join(WANTED).exists()
    }

    /// Whether there was a request.
    pub fn take_sync_request(&self) -> bool {
        fs::remove_file(self.local_dir().join(WANTED)).is_ok()
    }

    /// How to get the team's data, for a clone that has none and has never asked for any.
    pub fn way_in(&self) -> Option<Advice> {
        let remotes = self.checkout.remote_names();
        let likeliest = remotes.iter().find(|name| *name == "origin").or(remotes.first());
        let sync = match likeliest {
            _ if self.has_configured_remote() => command("sync", "sync"),
            Some(remote) => format!("`padlog sync --pull-only {}`", shell_word(remote)).into(),
            None => return None,
        };
        let has = |kind: &Kind| self.refs_of(*kind).is_ok_and(|refs| !refs.is_empty());
        let is_empty = !Kind::ALL.iter().filter(|kind| kind.is_shared()).any(has);
        (is_empty && !self.has_fetched()).then(|| {
            advice![
                "this clone has no pads or facts; if your team shares some, ",
                sync,
                " gets them"
            ]
        })
    }
}
