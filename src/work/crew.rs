//! Who is on a line of work, and what state that gives it.

use super::dismissal::is_dismissed;
use crate::model::story::Story;
use crate::stories;
use crate::workspace::Workspace;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

use super::left::Surroundings;
use super::unfinished::{RECENT, files_left_by, is_resting, left_undone};
use crate::branches::{Line, Standing};
use crate::checkout::worktrees::Worktree;
use crate::model::journal::{self, Category, Entry};
use crate::model::keyword::keywords;
use crate::model::session::{Moment, Session, State, Undone};
use crate::model::text::{abbreviate, shorten};
use crate::sessions::takeover;
use crate::{bounds, journals};

const MOST_MEMBERS: usize = 10;

keywords! {
    /// Those that need a person come first.
    LineState, "state" {
        Waiting = "waiting",
        Stalled = "stalled",
        Unmerged = "unmerged",
        Working = "working",
        Merged = "merged",
        Idle = "idle",
    }
}

keywords! {
    /// Of several sessions on a line, the first of these decides its state.
    MemberState, "state" {
        Waiting = "waiting",
        Working = "working",
        Stalled = "stalled",
        /// It is at its prompt.
        Resting = "resting",
        Done = "done",
        Gone = "gone",
    }
}

/// A session on a line.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Member {
    pub name: String,
    pub intent: Option<String>,
    /// The prompt that stands for its task, if it has declared none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    pub state: MemberState,
    pub live: bool,
    /// The question, blocker, handoff or ping that it waits on or has left.
    pub entry: Option<Entry>,
    /// The command that takes over what it has left.
    pub takeover: Option<String>,
    #[schemars(with = "String")]
    pub last_seen_at: Timestamp,
}

impl LineState {
    /// `is_clean` is false unless all its files are known to be committed.
    pub fn of(first: Option<MemberState>, standing: &Standing, is_clean: bool) -> Self {
        match first {
            Some(MemberState::Waiting) => Self::Waiting,
            Some(MemberState::Working) => Self::Working,
            Some(MemberState::Stalled) => Self::Stalled,
            _ if !is_clean => Self::Idle,
            _ if standing.merged().is_some() => Self::Merged,
            _ if standing.is_unmerged() => Self::Unmerged,
            _ => Self::Idle,
        }
    }
}

/// The sessions of each of `lines`, the most recent first. One that has left files in a worktree,
/// or is live there, has gone along when that switched branches.
pub fn sessions_of<'s>(
    around: &'s Surroundings<'_>,
    lines: &[&Line],
    moment: Moment,
) -> Vec<Vec<&'s Session>> {
    let mut by_line = vec![Vec::new(); lines.len()];
    for session in around.sessions().iter().filter(|session| !session.is_a_person()) {
        let is_in = |worktree: &Worktree| worktree.is(&session.worktree, &around.ws.worktree);
        let by_worktree = lines.iter().position(|line| line.worktree.as_ref().is_some_and(is_in));
        let is_named = |line: &&Line| {
            !line.is_remote && line.branch.is_some() && line.branch == session.branch
        };
        let is_renamed = |line: &&Line| was_renamed(around.ws, session, line);
        let by_branch =
            lines.iter().position(is_named).or_else(|| lines.iter().position(is_renamed));
        let has_files_there = || {
            let left = around.left_by(&session.id, Some(session)).standing;
            left.is_some_and(|(_, uncommitted)| !uncommitted.is_empty())
        };
        let is_open = *session.progress.state() == State::Working && !session.progress.has_ended();
        let has_gone_along = by_worktree.is_some()
            && (by_worktree == by_branch
                || session.branch.is_none()
                || session.is_live(moment)
                || (is_open && has_files_there()));
        if let Some(place) = if has_gone_along { by_worktree } else { by_branch } {
            by_line[place].push(session);
        }
    }
    by_line
}

fn was_renamed(ws: &Workspace, session: &Session, line: &Line) -> bool {
    let (Some(old), Some(new), Some(head)) = (&session.branch, &line.branch, line.head) else {
        return false;
    };
    let message = || format!("Branch: renamed refs/heads/{old} to refs/heads/{new}");
    session.head == Some(head.to_string())
        && ws.checkout.reflog(new).iter().any(|step| step.message == message())
}

/// The work that was left on branches that are gone, by their names. The `placed` sessions are on a line.
pub fn stranded(
    around: &Surroundings<'_>,
    placed: &[&Session],
    moment: Moment,
) -> BTreeMap<String, Vec<Member>> {
    let mut stranded = BTreeMap::<_, Vec<_>>::new();
    for session in around.sessions() {
        let is_offered = session.progress.is_offered();
        let Some(branch) = session.branch.as_ref().filter(|_| is_offered) else { continue };
        if placed.iter().any(|other| other.id == session.id)
            || around.ws.checkout.tip_of(branch).is_some()
        {
            continue;
        }
        let member = member(around, session, false, moment);
        if member.state == MemberState::Stalled {
            stranded.entry(branch.clone()).or_default().push(member);
        }
    }
    stranded
}

/// Those of `sessions` that matter now, the decisive one first, or else the last that had a task.
/// `is_dirty` says that the line is known to have uncommitted files.
pub fn crew(
    around: &Surroundings<'_>,
    sessions: &[&Session],
    is_dirty: bool,
    moment: Moment,
) -> Vec<Member> {
    let mut members: Vec<_> =
        sessions.iter().map(|session| member(around, session, is_dirty, moment)).collect();
    members.sort_by_key(|member| member.state.min(MemberState::Done));
    let present = members.partition_point(|member| member.state < MemberState::Done);
    if present == 0 {
        return Vec::from_iter(
            members
                .into_iter()
                .min_by_key(|member| member.intent.is_none() && member.asked.is_none()),
        );
    }
    members.truncate(present.min(MOST_MEMBERS));
    members
}

fn member(around: &Surroundings<'_>, session: &Session, is_dirty: bool, moment: Moment) -> Member {
    let ws = around.ws;
    let state = session.progress.state();
    let is_over = matches!(state, State::Done | State::TakenOver { .. });
    let is_working = session.is_at_work(moment) && !is_over;
    let is_recent = moment.since(session.last_seen) < RECENT;
    let story = is_recent.then(|| stories::story_of(ws, session)).flatten();
    let mut member = Member {
        asked: story
            .as_ref()
            .filter(|_| session.progress.task().is_none())
            .and_then(stories::task_of),
        name: session.name.clone(),
        intent: session.progress.task().map(|task| abbreviate(task, bounds::SUMMARY)),
        state: if *state == State::Done { MemberState::Done } else { MemberState::Gone },
        live: session.is_live(moment),
        entry: None,
        takeover: None,
        last_seen_at: session.last_seen,
    };
    if matches!(state, State::TakenOver { .. }) {
        return member;
    }
    if is_dismissed(ws, session) && !is_working {
        return member;
    }
    let told = journals::unanswered(ws, session)
        .filter(|entry| is_awaited(around, session, entry, moment));
    member.entry = told.cloned().or_else(|| question_in(around, session, story.as_ref()?, moment));
    if member.entry.is_some() {
        return Member { state: MemberState::Waiting, ..member };
    }
    if is_working {
        let state =
            if is_resting(ws, session) { MemberState::Resting } else { MemberState::Working };
        return Member { state, ..member };
    }
    if !is_dirty && (is_over || !is_recent) {
        return member;
    }
    let Some(peer) = ws.or_warn(journals::peer_of(ws, session.clone()).map(Some)) else {
        return member;
    };
    let past = ws.or_warn(journals::history_of(ws, &peer));
    let undone = left_undone(around, &peer, &past, moment);
    let may_have_files = undone > Some(Undone::Notes) || (is_over && session.parent.is_none());
    let left =
        may_have_files.then(|| files_left_by(around, &peer)).filter(|left| !left.files.is_empty());
    if left.is_none() && undone < Some(Undone::Blocker) {
        return member;
    }
    let flag = if left.is_some_and(|left| !left.are_here) { "changes" } else { "" };
    let entry = journal::headline(&past.entries)
        .filter(|entry| !is_over && entry.category != Category::Plan);
    Member {
        state: MemberState::Stalled,
        entry: entry
            .map(|entry| Entry { text: shorten(&entry.text, bounds::SUMMARY), ..entry.clone() }),
        takeover: Some(ws.typed(takeover(&session.name, flag))),
        ..member
    }
}

/// The open question that its hooks saw it ask.
pub fn question_seen(
    around: &Surroundings<'_>,
    session: &Session,
    moment: Moment,
) -> Option<Entry> {
    question_in(around, session, &stories::story_of(around.ws, session)?, moment)
}

fn question_in(
    around: &Surroundings<'_>,
    session: &Session,
    story: &Story,
    moment: Moment,
) -> Option<Entry> {
    let entry = journals::still_open(around.ws, session, story.asked.as_ref()?)?;
    let is_unseen = session.is_live(moment) || !has_successor(around, session);
    (is_unseen && is_awaited(around, session, entry, moment)).then(|| entry.clone())
}

/// An agent that waits for an answer stops being live. One that stops at a blocker has stalled.
fn is_awaited(around: &Surroundings<'_>, session: &Session, entry: &Entry, moment: Moment) -> bool {
    let is_working = session.is_at_work(moment) && *session.progress.state() != State::Done;
    let is_recent = moment.since(session.last_seen) < RECENT;
    is_working || (is_recent && entry.category != Category::Blocker && !around.is_merged(session))
}

/// Whether the person has gone on with another agent in its worktree, and so has seen its question.
fn has_successor(around: &Surroundings<'_>, session: &Session) -> bool {
    let is_successor = |other: &Session| {
        other.has_client
            && other.id != session.id
            && other.worktree.is(&session.worktree)
            && other.arrived_at > session.arrived_at
            && other.touched_at >= session.touched_at
    };
    around.sessions().iter().any(is_successor)
}
