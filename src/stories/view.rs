//! A story as it is told.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::test_runs::Tests;
use crate::model::story::{Said, Step, Story};
use crate::workspace::Workspace;

/// All of it was only seen by the hooks. None of it was declared.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Story")]
pub struct StoryView {
    pub by: String,
    pub task: Option<String>,
    /// The other prompts that said something, the newest first.
    pub requests: Vec<Said>,
    pub plan: Option<String>,
    pub steps: Vec<Step>,
    /// That of its last compaction.
    pub summary: Option<String>,
    pub last_words: Option<String>,
    /// The last words of its earlier turns, the newest first.
    pub earlier_words: Vec<Said>,
    pub tests: Option<Tests>,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
}

impl StoryView {
    /// It is `None` if there is nothing to tell.
    pub fn of(ws: &Workspace, story: &Story) -> Option<Self> {
        let text = |said: Option<&Said>| said.map(|said| said.text.clone());
        let others =
            story.requests.iter().rev().filter(|request| Some(*request) != story.task.as_ref());
        let said =
            [story.task.as_ref(), story.plan.as_ref(), story.summary.as_ref(), story.last_words()];
        let has_any =
            said.iter().any(Option::is_some) || !story.steps.is_empty() || story.tests.is_some();
        has_any.then(|| Self {
            by: story.by.clone(),
            task: text(story.task.as_ref()),
            requests: others.cloned().collect(),
            plan: text(story.plan.as_ref()),
            steps: story.steps.clone(),
            summary: text(story.summary.as_ref()),
            last_words: text(story.last_words()),
            earlier_words: story.messages.iter().rev().skip(1).cloned().collect(),
            tests: Tests::of(ws, story),
            updated_at: story.updated_at,
        })
    }
}
