//! Which work last changed some lines, and what it had been asked.

use schemars::JsonSchema;
use serde::Serialize;

use super::all;
use crate::bounds::SUMMARY;
use crate::branches::Line;
use crate::error::Result;
use crate::git::Oid;
use crate::model::evidence::Lines;
use crate::model::story::{Landmark, Story};
use crate::model::text::abbreviate;
use crate::workspace::Workspace;

const MOST_COMMITS: usize = 20;
const MOST_STORIES: usize = 20;

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct Authorship {
    pub by: String,
    pub branch: Option<String>,
    /// Null for lines that are not committed.
    pub commit: Option<String>,
    pub task: Option<String>,
    /// The last prompt before the change, if that is not the task.
    pub request: Option<String>,
}

pub fn authors_of(ws: &Workspace, file: &str, lines: Lines) -> Result<Vec<Authorship>> {
    let mut stories = all(ws);
    stories.retain(|story| story.files.contains_key(file));
    stories.truncate(MOST_STORIES);
    if stories.is_empty() {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for commit in ws.checkout.blame(file, lines)?.into_iter().take(MOST_COMMITS) {
        let Some((story, landmark)) = source_of(ws, &stories, file, commit)? else { continue };
        let text = |time| story.request_at(time).map(|said| abbreviate(&said.text, SUMMARY));
        found.push(Authorship {
            by: story.by.clone(),
            branch: story.branch.clone(),
            commit: commit.map(|commit| commit.to_string()),
            task: text(landmark.task_at),
            request: text(landmark.request_at).filter(|_| landmark.request_at != landmark.task_at),
        });
    }
    Ok(found)
}

/// The story that left `file` as `commit` has it, or else made that commit, or one that it was rebased or squashed from.
fn source_of<'s>(
    ws: &Workspace,
    stories: &'s [Story],
    file: &str,
    commit: Option<Oid>,
) -> Result<Option<(&'s Story, &'s Landmark)>> {
    let checkout = &ws.checkout;
    let landmarks = || {
        stories
            .iter()
            .flat_map(|story| story.landmarks.iter().rev().map(move |landmark| (story, landmark)))
    };
    let editor = |on: Option<Oid>, content: Option<String>| {
        let on = on?.to_string();
        let has_left_it =
            |story: &Story| content.is_some() && story.files.get(file) == Some(&content);
        landmarks().find(|(story, landmark)| {
            landmark.made.is_none() && landmark.commit == on && has_left_it(story)
        })
    };
    let Some(commit) = commit.map(|id| checkout.read_commit(id)).transpose()? else {
        return Ok(editor(checkout.head().commit, checkout.content_id(&checkout.home(), file)));
    };
    let made = Some((commit.authored_at, commit.subject().to_owned()));
    let base = ws.branches().base(None)?;
    let is_squashed = |story: &&Story| {
        let tip = story.commits().next_back().and_then(|last| checkout.commit(&last.commit));
        let standing =
            tip.map(|tip| ws.or_warn(ws.branches().standing(&base, &Line::default(), tip)));
        standing
            .and_then(|standing| standing.merged())
            .is_some_and(|merged| merged.commit == commit.id)
    };
    let content = checkout.blob_in(commit.id, file).map(|blob| blob.to_string());
    Ok(editor(commit.parents.first().copied(), content)
        .or_else(|| landmarks().find(|(_, landmark)| landmark.made == made))
        .or_else(|| {
            stories
                .iter()
                .find(is_squashed)
                .and_then(|story| Some((story, story.commits().next_back()?)))
        }))
}
