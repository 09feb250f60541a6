//! All that is known about a path, in one bounded answer.

use std::cmp::Reverse;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Api;
use super::audit::{FindingView, NoteView};
use super::bounds::{Bounds, SUMMARY};
use super::claims::{ClaimView, some_of};
use super::collisions::Unmerged;
use super::facts::{self, FactView};
use super::paths::{TypedPath, distinct_patterns};
use super::search::Hit;
use crate::checkout::RecentCommit;
use crate::error::{Result, advice, command};
use crate::model::evidence::Place;
use crate::model::journal::Category;
use crate::model::pattern::Pattern;
use crate::model::search::{Item, Question};
use crate::model::text::{abbreviate, counted, shell_word, shorten};

const MOST_LISTED: usize = 5;
const MOST_EDITS_READ: usize = 1_000;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct AboutRequest {
    /// PATH or PATH:FROM-TO
    pub paths: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct About {
    pub paths: Vec<String>,
    pub claims: Vec<ClaimView>,
    pub facts: Vec<FactView>,
    pub findings: Vec<FindingView>,
    /// The sections that name a path, newest first.
    pub pads: Vec<Hit>,
    /// Likewise, from the journals.
    pub decisions: Vec<Hit>,
    pub changes: Vec<RecentChange>,
    pub unmerged: Vec<Unmerged>,
}

/// An edit that a hook saw, or a commit.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RecentChange {
    pub by: String,
    pub path: Option<String>,
    pub task: Option<String>,
    pub scratchpad_id: Option<u64>,
    /// Its short id and subject.
    pub commit: Option<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

impl Api {
    pub fn about(&self, request: &AboutRequest) -> Result<About> {
        self.following(some_of("paths", &request.paths)?, Self::about_here)
    }

    fn about_here(&self, typed: &[String]) -> Result<About> {
        let paths = self.asked_paths(typed)?;
        let patterns = distinct_patterns(&paths);
        let commits = self.checkout.recent_commits(&patterns);
        let place = |TypedPath { pattern, lines }| Place { file: pattern.text, lines };
        let asked: Vec<_> = paths.into_iter().map(place).collect();
        // Only what is pinned to other lines of a file is left out.
        let is_near = |place: Place| {
            let mut ranges = asked
                .iter()
                .filter(|one| one.file == place.file)
                .map(|one| one.lines.zip(place.lines))
                .peekable();
            ranges.peek().is_none()
                || ranges.any(|both| both.is_none_or(|(a, b)| a.from <= b.to && b.from <= a.to))
        };
        let mut lookout = self.lookout(&patterns);
        let (mut facts, mut findings) =
            (self.facts_in_view(&mut lookout), self.findings_in_view(&mut lookout));
        if asked.iter().any(|place| place.lines.is_some()) {
            let before = facts.len() + findings.len();
            facts.retain(|fact| {
                let mut cited = facts::standing(fact, &mut lookout.checker).1;
                cited.retain(|checked| {
                    checked.placed && lookout.is_wanted(&Pattern::file(&checked.file))
                });
                cited.is_empty() || cited.iter().any(|checked| is_near(checked.place()))
            });
            findings.retain(|one| {
                NoteView::new(one.note.clone(), None, &mut lookout.checker)
                    .note
                    .place()
                    .is_none_or(is_near)
            });
            match before - facts.len() - findings.len() {
                0 => {}
                others => self.hint(format!(
                    "{} on other lines left out; ask without the lines",
                    counted(others, "item")
                )),
            }
        }
        let mut facts = self.first_facts(facts, &patterns, &mut lookout.checker);
        facts.iter_mut().for_each(|fact| fact.body = shorten(&fact.body, SUMMARY));
        let (pads, decisions) = self.or_warn(self.mentions_of(&patterns));
        Ok(About {
            facts,
            findings: self.first_findings(findings, &mut lookout.checker),
            claims: self.claims_on(&patterns)?,
            unmerged: self.unmerged_elsewhere(&patterns),
            changes: self.recent_changes(&patterns, commits.join().unwrap_or_default()),
            paths: asked.iter().map(Place::to_string).collect(),
            pads,
            decisions,
        })
    }

    fn claims_on(&self, patterns: &[Pattern]) -> Result<Vec<ClaimView>> {
        let (moment, is_wanted) = (self.moment()?, self.touching(patterns));
        let mut claims = Vec::new();
        for holder in self.presence.claim_holders(moment) {
            let held = holder.held_claims(moment).filter(|claim| is_wanted(&claim.pattern));
            claims.extend(held.map(|claim| self.claim_view(&holder, claim, moment, Bounds::Kept)));
        }
        if claims.len() > 2 * MOST_LISTED {
            let left_out = counted(claims.split_off(2 * MOST_LISTED).len(), "more claim");
            self.hint(advice![
                left_out,
                " left out; see ",
                command("status --full", "status(full: true)")
            ]);
        }
        Ok(claims)
    }

    fn mentions_of(&self, patterns: &[Pattern]) -> Result<(Vec<Hit>, Vec<Hit>)> {
        let mut items: Vec<_> = self.with_index(|index| {
            self.mentioning(index, patterns)?.into_iter().map(|id| index.item(id)).collect()
        })?;
        items.retain(|item: &Item| item.retirement().is_none());
        items.sort_by_cached_key(|item| {
            (item.is_archived(), Reverse(item.time()), item.fields().title)
        });
        let names: Vec<_> = patterns.iter().map(|pattern| &*pattern.text).collect();
        let (question, mut checker) = (Question::parse(&names.join(" "))?, self.checker());
        let (mut pads, mut decisions, mut omitted) = (Vec::<Hit>::new(), Vec::new(), 0);
        for item in &items {
            let list = match item {
                Item::Passage(_) => &mut pads,
                Item::Entry { entry, .. } if entry.category == Category::Decision => &mut decisions,
                _ => continue,
            };
            if list.len() == MOST_LISTED {
                omitted += 1;
                continue;
            }
            let hit = self.hit(item, 0.0, &question, &mut checker);
            if matches!(item, Item::Entry { .. }) || list.iter().all(|other| other.read != hit.read)
            {
                list.push(hit);
            }
        }
        if omitted > 0 {
            let path = shell_word(names[0]);
            let search = command(
                format!("search {path} --path {path}"),
                format!("search(query: {path}, path: {path})"),
            );
            self.hint(advice![counted(omitted, "more mention"), " left out; see ", search]);
        }
        Ok((pads, decisions))
    }

    /// Each session's last edit under each task, and the last commits.
    fn recent_changes(
        &self,
        patterns: &[Pattern],
        commits: Vec<RecentCommit>,
    ) -> Vec<RecentChange> {
        let (is_wanted, mut changes) = (self.touching(patterns), Vec::<RecentChange>::new());
        for event in self
            .presence
            .edits()
            .take(MOST_EDITS_READ)
            .filter(|event| event.path.as_ref().is_some_and(&is_wanted))
        {
            if changes.len() == MOST_LISTED {
                break;
            }
            if changes.iter().all(|known| (&known.by, &known.task) != (&event.by, &event.task)) {
                changes.push(RecentChange {
                    by: event.by,
                    path: event.path.map(|path| path.text),
                    task: event.task,
                    scratchpad_id: event.pad.map(|pad| pad.id),
                    commit: None,
                    created_at: event.time,
                });
            }
        }
        for (created_at, author, subject) in commits {
            let (by, commit) = (abbreviate(&author, 60), Some(abbreviate(&subject, 100)));
            changes.push(RecentChange {
                by,
                path: None,
                task: None,
                scratchpad_id: None,
                commit,
                created_at,
            });
        }
        changes.sort_by_key(|change| Reverse(change.created_at));
        changes
    }
}
