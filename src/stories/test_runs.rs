//! A run of tests, and whether the files are still those that it ran on.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::recording::record_work;
use super::{all, is_recording};
use crate::checkout::settings;
use crate::checkout::uncommitted::Uncommitted;
use crate::checkout::worktrees::Worktree;
use crate::error::Result;
use crate::git::{Oid, deadline};
use crate::model::shell::test_command;
use crate::model::story::{Story, TestRun, Tested, kept};
use crate::model::text::{abbreviate, age};
use crate::model::verdict::{Output, TestResult, verdict};
use crate::workspace::Workspace;

const LONGEST_LINE: usize = 300;
const MOST_FILES: usize = 300;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Tests {
    pub result: TestResult,
    pub command: String,
    /// The runner's own line.
    pub summary: Option<String>,
    /// The files are known to be those that it ran on, committed or not.
    pub current: bool,
    #[schemars(with = "String")]
    pub ran_at: Timestamp,
}

impl Tests {
    /// The last run in any of `stories`, as it stands to `head` and the `uncommitted` files there.
    /// Those are absent if they are not known.
    pub fn last<'s>(
        ws: &Workspace,
        stories: impl IntoIterator<Item = &'s Story>,
        head: Option<Oid>,
        worktree: Option<&Worktree>,
        uncommitted: impl FnOnce() -> Option<Uncommitted>,
    ) -> Option<Self> {
        let runs = stories.into_iter().filter_map(|story| story.tests.as_ref());
        let TestRun { result, command, summary, ran_at, tested } =
            runs.min_by_key(|run| std::cmp::Reverse(run.ran_at))?.clone();
        let current = match (tested, head) {
            (Some(tested), Some(head)) => uncommitted()
                .is_some_and(|files| ws.or_warn(is_current(ws, &tested, head, worktree, &files))),
            _ => false,
        };
        Some(Self { result, command, summary, current, ran_at })
    }

    /// The same for the line of work that `story` is on, as that is now.
    pub fn of(ws: &Workspace, story: &Story) -> Option<Self> {
        story.tests.as_ref()?;
        let is_there = |one: &Worktree| {
            one.exists() && story.is_on(one.branch().as_ref(), |own| one.is(own, &ws.worktree))
        };
        match ws.checkout.worktrees().into_iter().find(is_there) {
            Some(there) => Self::last(ws, [story], there.head.commit, Some(&there), || {
                there.uncommitted().ok()
            }),
            None => {
                let tip = story.branch.as_ref().and_then(|branch| ws.checkout.tip_of(branch));
                Self::last(ws, [story], tip, None, || Some(Uncommitted::default()))
            }
        }
    }
}

/// `are_stamped` says that the hook has just noted which files are uncommitted.
pub fn record_test_run(ws: &Workspace, line: &str, output: &Output, are_stamped: bool) {
    let command =
        is_recording(ws).then(|| test_command(line, &ws.checkout.settings(settings::TEST)));
    let Some(command) = command.flatten() else { return };
    let there = (!command.directory.is_empty())
        .then(|| ws.at(ws.checkout.absolute(command.directory.as_ref())));
    let ws = match &there {
        Some(Some(there)) => there,
        Some(None) => return,
        None => ws,
    };
    let (result, summary) = verdict(&command, output);
    let run = TestRun {
        result,
        command: kept(line, LONGEST_LINE),
        summary: summary.map(|summary| abbreviate(&kept(&summary, LONGEST_LINE), LONGEST_LINE)),
        ran_at: ws.now(),
        tested: (are_stamped && !command.may_be_of_other_files).then(|| tested(ws)).flatten(),
    };
    record_work(ws, |story| story.tests = Some(run));
}

pub fn warn_of_failed_tests(ws: &Workspace) {
    let here = ws.checkout.home();
    let stories = all(ws);
    let on_line = stories
        .iter()
        .filter(|story| story.is_on(here.branch().as_ref(), |own| own.is(&ws.worktree)));
    let last = on_line
        .filter_map(|story| story.tests.as_ref())
        .min_by_key(|run| std::cmp::Reverse(run.ran_at));
    if let Some(run) = last.filter(|run| run.result == TestResult::Failed) {
        let summary =
            run.summary.as_ref().map(|summary| format!(" ({summary})")).unwrap_or_default();
        ws.warn(format!(
            "the last test run failed, {}: `{}`{summary}",
            age(ws.now(), run.ran_at),
            abbreviate(&run.command, 100)
        ));
    }
}

fn tested(ws: &Workspace) -> Option<Tested> {
    let worktree = ws.checkout.own_worktree()?;
    let stamps = ws
        .presence
        .restamp(&worktree.id, |stamps| stamps.clone())?
        .filter(|stamps| stamps.len() <= MOST_FILES)?;
    let with_id = |path: String| {
        let id = ws.checkout.content_id(&worktree, &path).filter(|_| !deadline::has_passed())?;
        Some((path, id))
    };
    let files = stamps.into_keys().map(with_id).collect::<Option<_>>()?;
    Some(Tested { head: worktree.head.commit?.to_string(), files })
}

fn is_current(
    ws: &Workspace,
    tested: &Tested,
    head: Oid,
    worktree: Option<&Worktree>,
    uncommitted: &Uncommitted,
) -> Result<bool> {
    let checkout = &ws.checkout;
    let Some(old_head) = checkout.commit(&tested.head) else { return Ok(false) };
    let committed = checkout.differences(old_head, head)?;
    let paths: BTreeSet<_> = committed
        .iter()
        .map(|one| one.path.display().to_string())
        .chain(uncommitted.changed().into_keys())
        .collect();
    let is_same = |(path, id): (&String, &String)| match worktree {
        Some(worktree) => checkout.content_id(worktree, path).as_ref() == Some(id),
        None => {
            checkout.blob_in(head, path).map(|blob| blob.to_string()).unwrap_or_default() == *id
        }
    };
    Ok(paths.iter().all(|path| tested.files.contains_key(path)) && tested.files.iter().all(is_same))
}
