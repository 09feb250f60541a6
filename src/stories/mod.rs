//! What the hooks saw each session do: keeping it, and telling it.

mod authors;
mod recording;
mod test_runs;
mod view;

use std::cmp::Reverse;

use crate::checkout::settings;
use crate::model::session::Session;
use crate::model::story::Story;
use crate::model::text::abbreviate;
use crate::search;
use crate::workspace::Workspace;

pub use self::authors::{Authorship, authors_of};
pub use self::recording::{inherit, record, record_work};
pub use self::test_runs::{Tests, record_test_run, warn_of_failed_tests};
pub use self::view::StoryView;

const LONGEST_TASK: usize = 200;

/// A setting that cannot be read counts as a wish to keep nothing.
pub fn is_recording(ws: &Workspace) -> bool {
    matches!(ws.checkout.flag(settings::RECORD), Ok(None | Some(true)))
}

/// The one that `session` is in.
pub fn story_of(ws: &Workspace, session: &Session) -> Option<Story> {
    let may_have_one = session.has_client && is_recording(ws);
    may_have_one.then(|| ws.presence.story(&session.id, ws.now())).flatten()
}

/// The start of the prompt that stands for the task of `session`, unless that has declared one.
pub fn asked_of(ws: &Workspace, session: &Session) -> Option<String> {
    let story = session.progress.task().is_none().then(|| story_of(ws, session))??;
    task_of(&story)
}

pub fn task_of(story: &Story) -> Option<String> {
    story.task.as_ref().map(|task| abbreviate(&task.text, LONGEST_TASK))
}

/// The name of each story's file, with a text that changes whenever that does.
pub fn files(ws: &Workspace) -> Vec<(String, String)> {
    if is_recording(ws) { ws.presence.story_files(ws.now()) } else { Vec::new() }
}

/// The newest first.
pub fn all(ws: &Workspace) -> Vec<Story> {
    let read = |(file, _): (String, String)| ws.presence.story_in(&file, ws.now());
    let mut stories: Vec<_> = files(ws).into_iter().filter_map(read).collect();
    stories.sort_by_key(|story| Reverse(story.updated_at));
    stories
}

pub fn expire(ws: &Workspace) {
    if ws.presence.expire_stories(ws.now()) {
        search::remove_index(&ws.store.cache());
    }
}
