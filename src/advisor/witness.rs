//! What an event adds to the agent's story, and whether that is in a turn or at rest.

use super::log_failure;
use crate::journals;
use crate::model::journal::{Category, Entry};
use crate::model::pattern::Pattern;
use crate::model::session::{Asked, State};
use crate::model::shell::Effects;
use crate::model::story::{Story, closing_question, kept, says_something};
use crate::workspace::Workspace;
use crate::{bounds, stories};
use jiff::Timestamp;

/// Whatever the person has written answers what the agent asked.
pub fn prompted(ws: &Workspace, prompt: &str) {
    if !says_something(prompt) || !stories::is_recording(ws) {
        return goes_on(ws);
    }
    let state = ws.session.as_ref().map(|own| own.progress.state());
    if matches!(state, None | Some(State::Idle | State::Done)) {
        log_failure(ws.act(|turn| {
            turn.session.has_client = true;
            turn.session.progress.take_request();
            Ok(())
        }));
    }
    let is_on_base =
        || ws.or_warn(ws.branches().base(None)).is_named(ws.checkout.head().branch.as_ref());
    let own = ws.session.as_ref().and_then(|own| stories::story_of(ws, own));
    // Between turns it is the person who switches branches, and that leaves the old work behind.
    let has_switched = own.as_ref().is_some_and(|story| {
        story.worktree.is(&ws.worktree) && story.branch != ws.checkout.home().branch()
    });
    let has_commits = own.is_some_and(|story| story.commits().next().is_some());
    let is_afresh = state == Some(&State::Done);
    let is_on_base = has_commits && is_on_base();
    let hear = |story: &mut Story| {
        story.hear(prompt, ws.now(), is_afresh, is_on_base);
        story.asked = None;
    };
    if has_switched { stories::record_work(ws, hear) } else { stories::record(ws, hear) }
}

/// The agent acts again, so it waits for nothing.
pub fn goes_on(ws: &Workspace) {
    if awaited(ws).is_some() {
        stories::record(ws, |story| story.asked = None);
    }
}

/// A sub-agent acts again. The client asks for its permissions in its parent's name.
pub fn note_permission_given(parent: &Workspace) {
    if awaited(parent) == Some(Category::Blocker) {
        goes_on(parent);
    }
}

fn awaited(ws: &Workspace) -> Option<Category> {
    Some(stories::story_of(ws, ws.session.as_ref()?)?.asked?.entry.category)
}

pub fn rests(ws: &Workspace, is_resting: bool) {
    if ws.presence.told(&ws.identity.id).is_resting != is_resting {
        ws.presence.tell(&ws.identity.id, |told| told.is_resting = is_resting);
    }
}

/// A sub-agent's question is for its parent, so only with `is_to_person` does one count.
pub fn said(ws: &Workspace, message: &str, is_to_person: bool) {
    let question = closing_question(message).filter(|_| is_to_person);
    let asked = question.map(|question| asking(ws, Category::Question, question));
    stories::record(ws, |story| {
        story.say(message, ws.now());
        story.asked = asked;
    });
}

pub fn needs_permission(ws: &Workspace, message: &str) {
    let asked = asking(ws, Category::Blocker, message);
    stories::record(ws, |story| story.asked = Some(asked));
}

pub fn edited(ws: &Workspace, files: &[Pattern]) {
    let worktree = ws.checkout.home();
    stories::record_work(ws, |story| {
        for file in files {
            story.edit(&file.text, ws.checkout.content_id(&worktree, &file.text));
        }
        if let Some(head) = worktree.head.commit {
            story.pass(head.to_string(), None);
        }
    });
}

fn asking(ws: &Workspace, category: Category, text: &str) -> Asked {
    journals::asking(
        ws,
        &Entry { category, text: kept(text, bounds::SUMMARY), created_at: ws.now(), from: None },
    )
}

/// A commit that was refused leaves an older one at HEAD.
pub fn committed(ws: &Workspace, effects: &Effects, started_at: Option<Timestamp>) {
    let there = effects.commit_directory.as_ref().filter(|directory| !directory.is_empty());
    let there = there.and_then(|directory| ws.at(ws.checkout.absolute(directory.as_ref())));
    let ws = there.as_ref().unwrap_or(ws);
    let Some(commit) =
        ws.checkout.head().commit.and_then(|head| ws.checkout.read_commit(head).ok())
    else {
        return;
    };
    let last_move = ws
        .checkout
        .head()
        .branch
        .as_ref()
        .and_then(|branch| ws.checkout.reflog(branch).into_iter().next());
    let is_new = started_at.is_none_or(|start| commit.time.as_second() >= start.as_second())
        && last_move.is_none_or(|step| step.is_own_work());
    if is_new && commit.parents.len() < 2 {
        let made = Some((commit.authored_at, commit.subject().to_owned()));
        stories::record_work(ws, |story| story.pass(commit.id.to_string(), made));
    }
}
