//! Stories as files that only their owner can read. The one that a session is in is `stories/<id>`,
//! and one that it has left for another line of work is `stories/<id>@<line>`.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use jiff::Timestamp;

use super::told::Access;
use super::{Presence, dated_files};
use crate::git::names;
use crate::model::digest::sha256;
use crate::model::story::Story;

const FOLDER: &str = "stories";
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);
/// Past the second number, the oldest go until the first is left.
const MOST_KEPT: [usize; 2] = [500, 600];

impl Presence {
    pub fn story(&self, session: &str, now: Timestamp) -> Option<Story> {
        self.story_in(&names::encode(session), now)
    }

    pub fn story_in(&self, file: &str, now: Timestamp) -> Option<Story> {
        let story: Story =
            serde_json::from_slice(&fs::read(self.folder.join(FOLDER).join(file)).ok()?).ok()?;
        (!has_expired(story.updated_at, now)).then_some(story)
    }

    /// The name of each file, with a text that changes whenever that does.
    pub fn story_files(&self, now: Timestamp) -> Vec<(String, String)> {
        let version = |entry: fs::DirEntry| {
            let file = entry.metadata().ok()?;
            let is_kept = !has_expired(Timestamp::from_second(file.mtime()).ok()?, now);
            let version = format!("{} {} {}", file.ctime(), file.ctime_nsec(), file.len());
            is_kept.then_some((entry.file_name().into_string().ok()?, version))
        };
        fs::read_dir(self.folder.join(FOLDER))
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(version)
            .collect()
    }

    /// It is `None` if the change cannot be kept.
    pub fn change_story<T>(
        &self,
        session: &str,
        now: Timestamp,
        change: impl FnOnce(&mut Story) -> T,
    ) -> Option<T> {
        self.change_story_in(&names::encode(session), now, change)
    }

    /// Keeps `story` as its session's on its line of work, while that session is elsewhere.
    pub fn shelve_story(&self, story: Story) {
        self.change_story_in(&shelf_of(&story), story.updated_at, |shelved| *shelved = story);
    }

    /// Takes back the story of the session and line that `like` has.
    pub fn unshelve_story(&self, like: &Story, now: Timestamp) -> Option<Story> {
        let file = shelf_of(like);
        self.story_in(&file, now)
            .filter(|_| fs::remove_file(self.folder.join(FOLDER).join(&file)).is_ok())
    }

    /// Returns whether any was removed.
    pub fn expire_stories(&self, now: Timestamp) -> bool {
        let mut files = dated_files(&self.folder.join(FOLDER));
        files.sort_unstable_by(|a, b| b.cmp(a));
        let [fewer, most] = MOST_KEPT;
        let fresh = files.partition_point(|(time, _)| !has_expired(*time, now));
        let spent = &files[if fresh > most { fewer } else { fresh }..];
        spent.iter().filter(|(_, path)| fs::remove_file(path).is_ok()).count() > 0
    }

    fn change_story_in<T>(
        &self,
        file: &str,
        now: Timestamp,
        change: impl FnOnce(&mut Story) -> T,
    ) -> Option<T> {
        let path = self.folder.join(FOLDER).join(file);
        let mut is_changed = false;
        let outcome = self.update_file(&path, Access::Private, |story: &mut Story| {
            let old = story.clone();
            if has_expired(story.updated_at, now) {
                *story = Story::default();
            }
            let outcome = change(story);
            is_changed = *story != old;
            if is_changed {
                story.updated_at = now;
            }
            outcome
        });
        // Its age must show without reading it.
        if is_changed && let Ok(time) = now.try_into() {
            let _ = File::open(&path).and_then(|file| file.set_modified(time));
        }
        outcome
    }
}

fn has_expired(time: Timestamp, now: Timestamp) -> bool {
    now > time && now.duration_since(time).unsigned_abs() > KEPT_FOR
}

fn shelf_of(story: &Story) -> String {
    let line = story.branch.as_ref().unwrap_or(&story.worktree.path);
    format!("{}@{:.12}", names::encode(&story.session), sha256(line.as_bytes()))
}
