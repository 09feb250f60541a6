//! All that is known of one line of work.

use crate::model::story::Story;
use crate::stories::StoryView;
use std::cmp::Reverse;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::audits::{self, FindingView};
use crate::branches::{Line, Side, Survey};
use crate::checkout::Version;
use crate::citations::PathFilter;
use crate::error::{Result, advice, command};
use crate::facts::{self, FactView};
use crate::model::journal::{self, Category};
use crate::model::pattern::Pattern;
use crate::model::session::{Moment, Session, State};
use crate::model::text::{abbreviate, shorten};
use crate::work::{self, Surroundings};
use crate::workspace::Workspace;
use crate::{bounds, journals};

const MOST_LISTED: usize = 20;
const MOST_STORIES: usize = 3;
const MOST_FILES: usize = 100;
const MOST_LOOKED_UP: usize = 1_000;

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "BoardDetail")]
pub struct Detail {
    /// These lists are the newest first.
    pub tasks: Vec<SaidBy>,
    pub stories: Vec<StoryView>,
    pub decisions: Vec<SaidBy>,
    /// Those that are open, and blockers.
    pub questions: Vec<SaidBy>,
    /// Each is a short id and a subject.
    pub commits: Vec<String>,
    /// Committed or not.
    pub files: Vec<String>,
    pub uncommitted_files: Vec<String>,
    pub facts: Vec<FactView>,
    pub findings: Vec<FindingView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SaidBy {
    pub by: String,
    pub text: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

impl Detail {
    pub fn of(
        around: &Surroundings<'_>,
        survey: &Survey,
        line: &Line,
        stories: &[&Story],
        moment: Moment,
    ) -> Self {
        let ws = around.ws;
        let told = ws.first(
            stories.iter().filter_map(|story| StoryView::of(ws, story)),
            MOST_STORIES,
            "older story",
            advice!["look with ", command("search QUERY", "search(query)")],
        );
        let mut detail = Self { stories: told.items, ..Self::default() };
        for story in &mut detail.stories {
            story
                .earlier_words
                .iter_mut()
                .chain(&mut story.requests)
                .for_each(|said| said.text = shorten(&said.text, bounds::SUMMARY));
        }
        for session in work::sessions_of(around, &[line], moment).concat() {
            ws.or_warn(detail.add_journal(ws, session));
        }
        for (list, noun) in [
            (&mut detail.tasks, "task"),
            (&mut detail.decisions, "decision"),
            (&mut detail.questions, "question"),
        ] {
            list.sort_by_key(|said| Reverse(said.created_at));
            let journal =
                command("journal read --name NAME --all", "journal_read(name, all: true)");
            *list = ws
                .first(
                    list.drain(..),
                    MOST_LISTED,
                    &format!("older {noun}"),
                    advice!["see ", journal],
                )
                .items;
        }
        if let Some(side) = survey.sides.iter().find(|side| side.line.name() == line.name()) {
            ws.or_warn(detail.add_code(ws, side));
        }
        detail
    }

    fn add_journal(&mut self, ws: &Workspace, session: &Session) -> Result<()> {
        let said = |text: &str, created_at| SaidBy {
            by: session.name.clone(),
            text: shorten(text, bounds::SUMMARY),
            created_at,
        };
        let announced_at = session.progress.intent_at().unwrap_or(session.last_seen);
        self.tasks.extend(session.progress.task().map(|task| said(task, announced_at)));
        let entries = journals::history_of(ws, &journals::peer_of(ws, session.clone())?)?.entries;
        self.decisions
            .extend(journal::decisions(&entries).map(|entry| said(&entry.text, entry.created_at)));
        if *session.progress.state() != State::Done {
            let asked = journal::open(&entries)
                .filter(|entry| matches!(entry.category, Category::Question | Category::Blocker));
            self.questions.extend(asked.map(|entry| said(&entry.text, entry.created_at)));
        }
        Ok(())
    }

    fn add_code(&mut self, ws: &Workspace, side: &Side) -> Result<()> {
        let checkout = &ws.checkout;
        let start = match side.standing.merged().filter(|_| side.standing.ahead == 0) {
            // Its commits are the base's now, and they are those that the merge brought.
            Some(merged) => checkout.read_commit(merged.commit)?.parents.first().copied(),
            None => side.standing.fork,
        };
        let start = if side.is_base { Some(side.head) } else { start };
        let commits = ws.first(
            checkout.commits_between(start, side.head)?,
            MOST_LISTED,
            "older commit",
            "see `git log`",
        );
        for id in commits.items {
            let subject = abbreviate(checkout.read_commit(id)?.subject(), 100);
            self.commits.push(format!("{:.10} {subject}", id.to_string()));
        }
        let mut changed = start
            .map(|start| checkout.divergence(side.head, start))
            .transpose()?
            .unwrap_or_default()
            .ours;
        changed.extend(side.uncommitted.changed());
        self.files =
            ws.first(changed.keys().cloned(), MOST_FILES, "file", "see `git diff --stat`").items;
        self.uncommitted_files = side.uncommitted.changed().into_keys().take(MOST_FILES).collect();

        // They are judged by the line's own code.
        let there = side.worktree().and_then(|worktree| ws.at(worktree.root.clone()));
        let patterns: Vec<_> =
            changed.into_keys().take(MOST_LOOKED_UP).map(Pattern::file).collect();
        let mut filter = PathFilter::new(ws, &patterns);
        let facts = facts::facts_in_view(ws, &mut filter);
        let findings = audits::findings_in_view(ws, &mut filter);
        let mut checker = there
            .as_ref()
            .map_or_else(|| ws.checker_of(Version::Commit(side.head)), Workspace::checker);
        self.facts = facts::first_facts(ws, facts, &patterns, &mut checker);
        self.facts.iter_mut().for_each(|fact| fact.body = shorten(&fact.body, bounds::SUMMARY));
        self.findings = audits::first_findings(ws, findings, &mut checker);
        Ok(())
    }
}
