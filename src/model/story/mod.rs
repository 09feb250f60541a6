//! A story: what the hooks saw one session do on one line of work.

mod request;

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secrets::masked;
use super::session::Asked;
use super::text::shorten;
use super::verdict::TestResult;
use super::worktree::WorktreeRef;

pub use self::request::{closing_question, says_something};

const LONGEST_MESSAGE: usize = 2_000;
const LONGEST_PLAN: usize = 6_000;
const LONGEST_STEP: usize = 200;
const MOST_REQUESTS: usize = 20;
const MOST_MESSAGES: usize = 10;
const MOST_STEPS: usize = 50;
const MOST_COMMITS: usize = 50;
const MOST_FILES: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Story {
    pub session: String,
    pub by: String,
    pub is_of_subagent: bool,
    pub branch: Option<String>,
    #[serde(flatten)]
    pub worktree: WorktreeRef,
    /// The request that started the piece of work in hand.
    pub task: Option<Said>,
    /// These lists are the oldest first. The task is among the requests.
    pub requests: Vec<Said>,
    pub messages: Vec<Said>,
    pub plan: Option<Said>,
    pub steps: Vec<Step>,
    pub summary: Option<Said>,
    pub tests: Option<TestRun>,
    /// What it waits for a person to answer.
    pub asked: Option<Asked>,
    /// Each file that it has edited, with the blob id that this left, if that is known.
    pub files: BTreeMap<String, Option<String>>,
    /// The commits that it has edited on top of, and those that it has made.
    pub landmarks: Vec<Landmark>,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Said {
    pub text: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

/// An item of the client's to-do list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The client's name for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub text: String,
    pub done: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Planning {
    Approved(String),
    List(Vec<Step>),
    Add(Step),
    Mark { id: String, done: bool },
    Remove { id: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestRun {
    pub result: TestResult,
    pub command: String,
    pub summary: Option<String>,
    pub ran_at: Timestamp,
    /// It is absent if the files cannot be told.
    pub tested: Option<Tested>,
}

/// A commit, and the blob id of each file that differed from it. That is empty for one that was gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tested {
    pub head: String,
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landmark {
    pub commit: String,
    /// For one that it has made, the author's time and the subject, which a rebase keeps.
    pub made: Option<(Timestamp, String)>,
    /// When the task and the last request of that moment were said.
    pub task_at: Option<Timestamp>,
    pub request_at: Option<Timestamp>,
}

/// `text` as a story may hold it.
pub fn kept(text: &str, most: usize) -> String {
    shorten(masked(&shorten(text, 4 * most)).trim(), most)
}

impl Said {
    fn new(text: &str, most: usize, created_at: Timestamp) -> Self {
        Self { text: kept(text, most), created_at }
    }
}

impl Story {
    pub fn is_on(
        &self,
        branch: Option<&String>,
        is_its_worktree: impl FnOnce(&WorktreeRef) -> bool,
    ) -> bool {
        self.branch.as_ref() == branch && (branch.is_some() || is_its_worktree(&self.worktree))
    }

    pub fn last_words(&self) -> Option<&Said> {
        self.messages.last()
    }

    pub fn commits(&self) -> impl DoubleEndedIterator<Item = &Landmark> {
        self.landmarks.iter().filter(|landmark| landmark.made.is_some())
    }

    pub fn request_at(&self, time: Option<Timestamp>) -> Option<&Said> {
        self.task
            .iter()
            .chain(self.requests.iter().rev())
            .find(|request| Some(request.created_at) == time)
    }

    /// `is_afresh` says that the earlier work is known to be over. `is_on_base` that its commits needed no merge.
    pub fn hear(&mut self, prompt: &str, now: Timestamp, is_afresh: bool, is_on_base: bool) {
        // Its time is what a landmark knows it by.
        let after_last = self.requests.last().and_then(|last| {
            last.created_at.checked_add(jiff::SignedDuration::from_millis(1)).ok()
        });
        let said = Said::new(prompt, LONGEST_MESSAGE, now.max(after_last.unwrap_or(now)));
        if self.requests.last().is_some_and(|last| last.text == said.text) {
            return;
        }
        let is_new_work =
            !request::is_inquiry(prompt) && !request::is_follow_up(prompt) && self.asked.is_none();
        let has_landed = is_on_base
            && self
                .commits()
                .next_back()
                .is_some_and(|last| last.task_at == self.task.as_ref().map(|task| task.created_at));
        let was_inquiry = self.files.is_empty()
            && self.task.as_ref().is_some_and(|task| request::is_inquiry(&task.text));
        if self.task.is_none() {
            self.task = Some(said.clone());
        } else if is_afresh
            || self.requests.is_empty()
            || (is_new_work && (has_landed || was_inquiry))
        {
            self.task = Some(said.clone());
            self.plan = None;
            self.steps.clear();
            self.summary = None;
        }
        push_within(&mut self.requests, said, MOST_REQUESTS);
    }

    pub fn say(&mut self, message: &str, now: Timestamp) {
        let said = Said::new(message, LONGEST_MESSAGE, now);
        self.messages.retain(|earlier| earlier.text != said.text);
        push_within(&mut self.messages, said, MOST_MESSAGES);
    }

    pub fn summarize(&mut self, summary: &str, now: Timestamp) {
        self.summary = Some(Said::new(summary, LONGEST_PLAN, now));
    }

    pub fn plan(&mut self, planning: &Planning, now: Timestamp) {
        let as_kept = |step: &Step| Step {
            text: kept(&step.text, LONGEST_STEP),
            id: step.id.as_ref().map(|id| shorten(id, 40)),
            done: step.done,
        };
        match planning {
            Planning::Approved(plan) => self.plan = Some(Said::new(plan, LONGEST_PLAN, now)),
            Planning::List(steps) => {
                self.steps = steps.iter().take(MOST_STEPS).map(as_kept).collect()
            }
            Planning::Add(step) => push_within(&mut self.steps, as_kept(step), MOST_STEPS),
            Planning::Mark { id, done } => {
                self.steps
                    .iter_mut()
                    .filter(|step| step.id.as_ref() == Some(id))
                    .for_each(|step| step.done = *done);
            }
            Planning::Remove { id } => self.steps.retain(|step| step.id.as_ref() != Some(id)),
        }
    }

    pub fn edit(&mut self, path: &str, content: Option<String>) {
        if self.files.len() < MOST_FILES || self.files.contains_key(path) {
            self.files.insert(path.to_owned(), content);
        }
    }

    pub fn pass(&mut self, commit: String, made: Option<(Timestamp, String)>) {
        let landmark = Landmark {
            commit,
            made: made.map(|(time, subject)| (time, kept(&subject, LONGEST_STEP))),
            task_at: self.task.as_ref().map(|task| task.created_at),
            request_at: self.requests.last().map(|request| request.created_at),
        };
        let is_known =
            |known: &Landmark| known.commit == landmark.commit && known.made == landmark.made;
        if landmark.made.is_none() || !self.landmarks.iter().any(is_known) {
            self.landmarks.retain(|known| !is_known(known));
            push_within(&mut self.landmarks, landmark, 2 * MOST_COMMITS);
        }
    }

    /// Takes out what belongs to the work that goes on elsewhere: the last request, unless that has
    /// had its commit here, and the plan that was made for it.
    pub fn part_for_elsewhere(&mut self) -> Self {
        let last = self.requests.last().map(|request| request.created_at);
        let is_spent = self.landmarks.iter().any(|landmark| landmark.request_at == last);
        let task = self.requests.last().cloned();
        let moved = self.requests.pop_if(|_| !is_spent);
        self.task.take_if(|own| Some(&*own) == moved.as_ref());
        Self {
            task,
            requests: Vec::from_iter(moved),
            plan: self.plan.take_if(|plan| !is_spent && Some(plan.created_at) >= last),
            steps: if self.steps.iter().all(|step| step.done) {
                Vec::new()
            } else {
                self.steps.clone()
            },
            ..Self::default()
        }
    }
}

fn push_within<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}
