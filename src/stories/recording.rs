//! Which story a step belongs to. A session has one for each line of work, and takes its
//! request along when it goes to work on another.

use super::{expire, is_recording, story_of};
use crate::model::session::Session;
use crate::model::story::Story;
use crate::workspace::Workspace;

/// Changes the story that the caller is in, wherever it is just now.
pub fn record(ws: &Workspace, change: impl FnOnce(&mut Story)) {
    record_at(ws, false, change);
}

/// Changes the caller's story on the line of work that `ws` is on.
pub fn record_work(ws: &Workspace, change: impl FnOnce(&mut Story)) {
    record_at(ws, true, change);
}

/// Makes the story of `predecessor` the caller's too.
pub fn inherit(ws: &Workspace, predecessor: &Session) {
    let Some(theirs) = story_of(ws, predecessor) else { return };
    record_work(ws, |own| {
        own.requests.splice(..0, theirs.requests);
        own.task = theirs.task;
        own.plan = theirs.plan;
        own.steps = theirs.steps;
        own.summary = theirs.summary;
        own.messages = theirs.messages;
        own.tests = theirs.tests;
    });
}

fn record_at(ws: &Workspace, is_work: bool, change: impl FnOnce(&mut Story)) {
    if !is_recording(ws) {
        return;
    }
    let parent = ws.session.as_ref().and_then(|own| own.parent.as_ref());
    let here = Story {
        session: ws.identity.id.clone(),
        branch: ws.checkout.home().branch(),
        worktree: ws.worktree.clone(),
        ..Story::default()
    };
    let was_new = ws.presence.change_story(&ws.identity.id, ws.now(), |story| {
        let is_new = story.session.is_empty();
        if is_new {
            story.task = parent.and_then(|parent| ws.presence.story(parent, ws.now())?.task);
        }
        let is_same_worktree = story.worktree.is(&here.worktree);
        let is_elsewhere = !story.is_on(here.branch.as_ref(), |_| is_same_worktree);
        let goes_along = is_elsewhere
            && !is_rooted(ws, story)
            && (is_same_worktree || (is_work && story.files.is_empty()));
        if is_elsewhere && !is_new && (is_work || goes_along) {
            let earlier = ws.presence.unshelve_story(&here, ws.now());
            if !goes_along || earlier.is_some() {
                let part = story.part_for_elsewhere();
                ws.presence.shelve_story(std::mem::replace(story, resumed(earlier, part)));
            }
        }
        if is_new || is_work || goes_along {
            story.branch = here.branch;
            story.worktree = here.worktree;
        }
        story.session = here.session;
        story.by.clone_from(&ws.identity.name);
        story.is_of_subagent = parent.is_some();
        change(story);
        is_new
    });
    if was_new == Some(true) {
        expire(ws);
    }
}

/// Whether its work belongs to the branch that it is on: someone has committed there, or it was
/// edited there for an earlier request. Edits on the base only wait for a branch of their own.
fn is_rooted(ws: &Workspace, story: &Story) -> bool {
    let tip = story.branch.as_ref().and_then(|branch| ws.checkout.tip_of(branch));
    let last_request = story.requests.last().map(|request| request.created_at);
    let is_on_base = || ws.or_warn(ws.branches().base(None)).is_named(story.branch.as_ref());
    story.landmarks.iter().any(|landmark| {
        landmark.made.is_some()
            || tip.is_some_and(|tip| tip.to_string() != landmark.commit)
            || (tip.is_some() && landmark.request_at != last_request && !is_on_base())
    })
}

fn resumed(earlier: Option<Story>, part: Story) -> Story {
    let Some(mut earlier) = earlier else { return part };
    let new: Vec<_> =
        part.requests.into_iter().filter(|request| !earlier.requests.contains(request)).collect();
    earlier.requests.extend(new);
    earlier.task = earlier.task.or(part.task);
    earlier
}
