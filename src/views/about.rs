//! All that is known about a path, in one bounded answer.

use crate::stories::{self, Authorship};
use std::cmp::Reverse;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hit::{Hit, hit_of};
use super::search::{mentioning, with_index};
use crate::audits::{self, FindingView, NoteView};
use crate::bounds::{Bounds, SUMMARY, left_out};
use crate::checkout::RecentCommit;
use crate::citations::PathFilter;
use crate::collisions::{self, Unmerged};
use crate::error::{Result, advice, command};
use crate::facts::{self, FactView};
use crate::model::evidence::Place;
use crate::model::journal::Category;
use crate::model::pattern::Pattern;
use crate::model::text::{abbreviate, counted, shell_word, shorten};
use crate::search::{Item, Question};
use crate::sessions::{self, ClaimView, some_of};
use crate::workspace::{TypedPath, Workspace, distinct_patterns};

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
    /// The work that last changed the lines that were asked about, as far as hooks saw it.
    pub authors: Vec<Authorship>,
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

pub fn about(ws: &Workspace, request: &AboutRequest) -> Result<About> {
    ws.following(some_of("paths", &request.paths)?, about_here)
}

fn about_here(ws: &Workspace, typed: &[String]) -> Result<About> {
    let paths = ws.asked_paths(typed)?;
    let patterns = distinct_patterns(&paths);
    let commits = ws.checkout.recent_commits(&patterns);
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
    let mut filter = PathFilter::new(ws, &patterns);
    let mut facts = facts::facts_in_view(ws, &mut filter);
    let mut findings = audits::findings_in_view(ws, &mut filter);
    if asked.iter().any(|place| place.lines.is_some()) {
        let before = facts.len() + findings.len();
        facts.retain(|fact| {
            let mut cited = facts::standing(fact, &mut filter.checker).1;
            cited.retain(|checked| {
                checked.placed && filter.is_wanted(&Pattern::file(&checked.file))
            });
            cited.is_empty() || cited.iter().any(|checked| is_near(checked.place()))
        });
        findings.retain(|one| {
            NoteView::new(one.note.clone(), None, &mut filter.checker)
                .note
                .place()
                .is_none_or(is_near)
        });
        if let others @ 1.. = before - facts.len() - findings.len() {
            ws.hint(left_out(
                format!("{} on other lines", counted(others, "item")),
                "ask without the lines",
            ));
        }
    }
    let mut facts = facts::first_facts(ws, facts, &patterns, &mut filter.checker);
    facts.iter_mut().for_each(|fact| fact.body = shorten(&fact.body, SUMMARY));
    let (pads, decisions) = ws.or_warn(mentions_of(ws, &patterns));
    let ranges = asked.iter().filter_map(|place| Some((&place.file, place.lines?)));
    let authors = ranges.flat_map(|(file, lines)| ws.or_warn(stories::authors_of(ws, file, lines)));
    Ok(About {
        authors: ws.first(authors, MOST_LISTED, "more change", "ask about fewer lines").items,
        facts,
        findings: audits::first_findings(ws, findings, &mut filter.checker),
        claims: claims_on(ws, &patterns)?,
        unmerged: collisions::unmerged_elsewhere(ws, &patterns),
        changes: recent_changes(
            ws,
            &patterns,
            commits.join().map(|commits| ws.or_warn(commits)).unwrap_or_default(),
        ),
        paths: asked.iter().map(Place::to_string).collect(),
        pads,
        decisions,
    })
}

fn claims_on(ws: &Workspace, patterns: &[Pattern]) -> Result<Vec<ClaimView>> {
    let moment = ws.moment()?;
    let is_wanted = ws.touching(patterns);
    let mut claims = Vec::new();
    for holder in ws.presence.claim_holders(moment) {
        let held = holder.held_claims(moment).filter(|claim| is_wanted(&claim.pattern));
        claims.extend(
            held.map(|claim| sessions::claim_view(ws, &holder, claim, moment, Bounds::Kept)),
        );
    }
    let all = command("status --full", "status(full: true)");
    Ok(ws.first(claims, 2 * MOST_LISTED, "more claim", advice!["see ", all]).items)
}

fn mentions_of(ws: &Workspace, patterns: &[Pattern]) -> Result<(Vec<Hit>, Vec<Hit>)> {
    let mut items: Vec<_> = with_index(ws, |index| {
        mentioning(ws, index, patterns)?.into_iter().map(|id| index.item(id)).collect()
    })?;
    items.retain(|item: &Item| item.retirement().is_none());
    items
        .sort_by_cached_key(|item| (item.is_archived(), Reverse(item.time()), item.fields().title));
    let names: Vec<_> = patterns.iter().map(|pattern| &*pattern.text).collect();
    let question = Question::parse(&names.join(" "))?;
    let mut checker = ws.checker();
    let mut pads = Vec::<Hit>::new();
    let mut decisions = Vec::new();
    let mut omitted = 0;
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
        let hit = hit_of(ws, item, 0.0, &question, &mut checker);
        if matches!(item, Item::Entry { .. }) || list.iter().all(|other| other.read != hit.read) {
            list.push(hit);
        }
    }
    let path = shell_word(names[0]);
    let search = command(
        format!("search {path} --path {path}"),
        format!("search(query: {path}, path: {path})"),
    );
    ws.hint_at_rest(omitted, "more mention", advice!["see ", search]);
    Ok((pads, decisions))
}

/// Each session's last edit under each task, and the last commits.
fn recent_changes(
    ws: &Workspace,
    patterns: &[Pattern],
    commits: Vec<RecentCommit>,
) -> Vec<RecentChange> {
    let is_wanted = ws.touching(patterns);
    let mut changes = Vec::<RecentChange>::new();
    for event in ws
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
        let by = abbreviate(&author, 60);
        let commit = Some(abbreviate(&subject, 100));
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
