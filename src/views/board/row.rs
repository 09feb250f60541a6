//! One line of work on the board.

use crate::bounds;
use crate::model::keyword::keywords;
use crate::model::story::Story;
use crate::model::text::shorten;
use crate::plans::ItemView;
use crate::stories::{self, Tests};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::detail::Detail;
use crate::branches::{Line, Side, Standing};
use crate::model::text::abbreviate;
use crate::work::{LineState, Member};
use crate::workspace::Workspace;

const LONGEST_SUBJECT: usize = 200;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "BoardRow")]
pub struct Row {
    /// Null for a detached worktree.
    pub branch: Option<String>,
    pub worktree: Option<String>,
    pub state: LineState,
    pub task: Option<String>,
    pub task_source: TaskSource,
    /// Of the plans' items here, the one that is least far on.
    pub item: Option<ItemView>,
    /// All of them that are taken, or done and not merged.
    pub items: Vec<ItemView>,
    /// The last message of the newest story here.
    pub last_words: Option<String>,
    pub tests: Option<Tests>,
    pub sessions: Vec<Member>,
    /// How many commits it has that the base's history lacks.
    pub ahead: usize,
    /// How many files. It is null if they cannot be told.
    pub uncommitted: Option<usize>,
    /// Null if there is no remote.
    pub pushed: Option<bool>,
    pub conflicts: Vec<Rival>,
    /// Null while it has uncommitted files.
    pub merged: Option<MergedBy>,
    /// The commit that undid its merge.
    pub reverted_by: Option<String>,
    /// Its place in the order, from 1.
    pub merge_order: Option<usize>,
    /// Why it is unmerged and has no place in the order.
    pub held: Option<String>,
    pub takeover: Option<String>,
    /// A person has dismissed it, and nothing has happened to it since.
    pub dismissed: bool,
    /// What could not be told of it.
    pub unknown: Vec<String>,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub detail: Option<Detail>,
    #[serde(skip)]
    pub line: Line,
    #[serde(skip)]
    pub merged_at: Option<Timestamp>,
}

keywords! {
    TaskSource, "source" {
        Declared = "declared",
        Prompt = "prompt",
        /// The subject of its newest commit.
        Commit = "commit",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MergedBy {
    pub commit: String,
    pub certain: bool,
}

/// Another line, or the base, and where the two conflict.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Rival {
    pub branch: Option<String>,
    pub worktree: Option<String>,
    /// The first few, and how many there are.
    pub paths: Vec<String>,
    pub paths_total: usize,
    /// For the one line that was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<WholeHunk>,
}

/// One place where two lines conflict. The texts are null where a whole file is in dispute.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WholeHunk {
    pub path: String,
    pub cause: String,
    /// In this side's file.
    pub line: Option<usize>,
    pub base: Option<String>,
    pub own: Option<String>,
    pub theirs: Option<String>,
}

impl Rival {
    pub fn name(&self) -> &str {
        self.branch.as_deref().or(self.worktree.as_deref()).unwrap_or_default()
    }
}

impl Row {
    pub fn of_side(ws: &Workspace, side: &Side, crew: Vec<Member>) -> Self {
        let is_gone = side.line.worktree.as_ref().is_some_and(|worktree| !worktree.exists());
        let skipped = side.uncommitted.left_out.iter().filter(|file| !file.cause.is_no_work());
        let uncommitted =
            (side.gap.is_none() || is_gone).then(|| side.uncommitted.len() + skipped.count());
        let is_clean = uncommitted == Some(0);
        let merged = side.standing.merged().filter(|_| is_clean);
        let mut row = Self::new(ws, &side.line, &side.standing, is_clean, crew);
        let stamps = side.worktree().into_iter().flat_map(|worktree| {
            side.uncommitted.changed().into_keys().map(|path| worktree.stamp_of(&path).1)
        });
        let edited_at = stamps.max().and_then(|stamp| Timestamp::from_microsecond(stamp).ok());
        row.updated_at = row.updated_at.max(edited_at.unwrap_or_default());
        let gap = side.gap.as_ref().map(|reason| format!("its worktree {reason}"));
        let shallow = side.is_cut_off(&ws.checkout).then(|| {
            "the clone is too shallow to tell its commits; run `git fetch --unshallow`".into()
        });
        Self {
            uncommitted,
            merged: merged.map(|merged| MergedBy {
                commit: merged.commit.to_string(),
                certain: merged.is_certain,
            }),
            merged_at: merged.map(|merged| merged.time),
            unknown: gap.into_iter().chain(shallow).collect(),
            ..row
        }
    }

    /// `stories` are those of its line, the newest first.
    pub fn add_stories(&mut self, ws: &Workspace, side: Option<&Side>, stories: &[&Story]) {
        let mut main = stories.iter().filter(|story| !story.is_of_subagent).chain(stories);
        let last_words = main.clone().find_map(|story| story.last_words());
        self.last_words = last_words.map(|said| shorten(&said.text, bounds::SUMMARY));
        if let Some(task) = main
            .find_map(|story| stories::task_of(story))
            .filter(|_| self.task_source == TaskSource::Commit)
        {
            self.task = Some(task);
            self.task_source = TaskSource::Prompt;
        }
        let uncommitted =
            || side.filter(|_| self.uncommitted.is_some()).map(|side| side.uncommitted.clone());
        self.tests = Tests::last(
            ws,
            stories.iter().copied(),
            self.line.head,
            side.and_then(Side::worktree),
            uncommitted,
        );
        self.updated_at =
            stories.first().map_or(self.updated_at, |story| story.updated_at.max(self.updated_at));
    }

    pub fn of_unknown(ws: &Workspace, line: &Line, reason: &str, crew: Vec<Member>) -> Self {
        Self {
            unknown: vec![format!("it {reason}")],
            ..Self::new(ws, line, &Standing::default(), false, crew)
        }
    }

    fn new(
        ws: &Workspace,
        line: &Line,
        standing: &Standing,
        is_clean: bool,
        crew: Vec<Member>,
    ) -> Self {
        let commit = line.head.and_then(|head| ws.checkout.read_commit(head).ok());
        let subject = commit.as_ref().map(|commit| abbreviate(commit.subject(), LONGEST_SUBJECT));
        let task_of = |member: &Member| {
            let declared = member.intent.clone().map(|task| (Some(task), TaskSource::Declared));
            declared.or(member.asked.clone().map(|task| (Some(task), TaskSource::Prompt)))
        };
        let (task, task_source) =
            crew.iter().find_map(task_of).unwrap_or((subject, TaskSource::Commit));
        let times =
            crew.iter().map(|member| member.last_seen_at).chain(commit.map(|commit| commit.time));
        Self {
            branch: line.branch.clone(),
            worktree: line.worktree.as_ref().map(|worktree| worktree.root.display().to_string()),
            state: LineState::of(crew.first().map(|member| member.state), standing, is_clean),
            task,
            task_source,
            item: None,
            items: Vec::new(),
            last_words: None,
            tests: None,
            ahead: standing.ahead,
            uncommitted: None,
            pushed: ws.branches().is_pushed(line),
            conflicts: Vec::new(),
            merged: None,
            reverted_by: standing.reverted_by().map(|commit| commit.to_string()),
            merge_order: None,
            held: None,
            takeover: crew.iter().find_map(|member| member.takeover.clone()),
            dismissed: false,
            unknown: Vec::new(),
            updated_at: times.max().unwrap_or_default(),
            sessions: crew,
            detail: None,
            line: line.clone(),
            merged_at: None,
        }
    }
}
