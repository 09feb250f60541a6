//! Facts as they are shown: always with their freshness in the reader's checkout.

mod confirm;
mod elsewhere;
mod show;
mod write;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::{self, Listing};
use crate::citations::PathFilter;
use crate::error::{Result, advice, command};
use crate::evidence::{Checked, Checker};
use crate::model::evidence::{Citation, Freshness};
use crate::model::fact::Fact;
use crate::model::ids;
use crate::model::pattern::{Pattern, Shape};
use crate::model::text::shell_word;
use crate::model::words::{Query, fold};
use crate::store::facts::{Pinned, StoredFacts};
use crate::workspace::Workspace;

pub use self::confirm::{ConfirmRequest, confirm_fact};
pub use self::show::{FactEvent, FactInFull, ShowRequest, show_fact};
pub use self::write::{
    FactRequest, ForgetRequest, add_fact, checked_tags, forget_fact, restore_fact,
};

const DEFAULT_LIMIT: usize = 20;
const FILTERED_LIMIT: usize = 100;
const BESIDE_A_CLAIM: usize = 10;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FactView {
    pub id: u64,
    pub key: String,
    /// What to call it: its id, or for a twin its key.
    pub label: String,
    pub uid: String,
    pub body: String,
    pub path: Option<String>,
    pub tags: Vec<String>,
    pub pinned: bool,
    pub retired: bool,
    pub retired_reason: Option<String>,
    pub superseded: bool,
    pub superseded_by: Option<u64>,
    pub branch: Option<String>,
    pub freshness: Freshness,
    /// The branch that has the cited code, if this one never had it. The fact is then not out of date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_on: Option<String>,
    pub citations: Vec<Checked>,
    pub by: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FactsRequest {
    pub query: Option<String>,
    pub path: Option<String>,
    pub tags: Vec<String>,
    /// Includes forgotten and superseded facts.
    pub all: bool,
    /// Keeps only facts whose evidence has changed or is missing.
    pub stale: bool,
    pub limit: Option<usize>,
    pub full: bool,
}

/// Pinned facts first, then the newest. A query that finds none is passed to `on_no_match`.
pub fn list(
    ws: &Workspace,
    request: &FactsRequest,
    on_no_match: fn(&Workspace, &str),
) -> Result<Listing<FactView>> {
    let query = request.query.as_deref().map(Query::parse).transpose()?;
    let path = request.path.as_deref().map(|path| ws.pattern(path)).transpose()?;
    let is_on_path = ws.touching(&path);
    let tags: Vec<_> = split_tags(&request.tags).map(fold).collect();
    let mut checker = ws.checker();
    let mut facts = stored_facts(ws)?.facts.all;
    facts.reverse();
    facts.retain(|fact| {
        let statement = &fact.statement;
        (request.all || fact.is_current())
            && tags.iter().all(|tag| statement.tags.iter().any(|own| fold(own) == *tag))
            && query.as_ref().is_none_or(|query| query.matches(words(fact).as_bytes()))
            && (path.is_none() || is_about(fact, &is_on_path, &mut checker))
            && (!request.stale || is_out_of_date(ws, fact, &mut checker))
    });
    facts.sort_by_key(|fact| !(fact.statement.pinned && fact.is_current()));

    let total = facts.len();
    let is_narrowed = query.is_some() || path.is_some() || !tags.is_empty();
    let is_filtered = is_narrowed || request.all || request.stale;
    let shown = match request.limit {
        Some(limit) => limit,
        None if request.full => total,
        None => fitting(&facts, if is_filtered { FILTERED_LIMIT } else { DEFAULT_LIMIT }),
    };
    match total {
        0 if request.stale && !is_narrowed => ws.hint("no fact is stale"),
        0 if request.stale && query.is_none() => ws.hint("no stale fact matches"),
        0 if is_filtered => {
            ws.hint("no fact matches");
            request.query.iter().for_each(|query| on_no_match(ws, query));
        }
        0 => ws.hint(advice![
            "there are no facts yet; record one with ",
            command("fact TEXT", "fact")
        ]),
        _ if request.stale => {
            let confirm = command("fact --confirm ID", "fact_confirm");
            ws.hint(advice!["if one still holds, run ", confirm, "; if not, update or forget it"]);
        }
        _ => {}
    }
    let mut room = bounds::DOCUMENT.unless(request.full || request.limit.is_some()).bytes;
    let mut views = Vec::new();
    for fact in facts.into_iter().take(shown) {
        let mut shown = view(ws, fact.clone(), &mut checker);
        if request.stale {
            for (checked, citation) in shown.citations.iter_mut().zip(&fact.statement.citations) {
                checker.add_diff(checked, citation, bounds::GLIMPSE);
            }
        }
        let diffs = shown.citations.iter().filter_map(|checked| checked.diff.as_ref());
        let size = shown.body.len() + diffs.map(String::len).sum::<usize>();
        if size > room && !views.is_empty() {
            break;
        }
        room = room.saturating_sub(size);
        views.push(shown);
    }
    Ok(ws.listing(views, total, "fact"))
}

/// The current facts about the filter's paths. They are extras, so trouble is a warning.
pub fn facts_in_view(ws: &Workspace, filter: &mut PathFilter<'_>) -> Vec<Fact> {
    let may_concern = |subject: &Pattern| filter.may_concern(subject);
    let (mut facts, _) =
        ws.or_warn(ws.store.facts_about(may_concern, Pinned::LikeOthers, usize::MAX));
    facts.retain(|fact| {
        let path = fact.statement.path.iter().filter(|path| path.shape == Shape::File);
        let cited =
            fact.evidence().flatten().map(|citation| (&citation.place.file, Some(citation)));
        let mut files = path.map(|path| (&path.text, None)).chain(cited);
        fact.subjects().any(|subject| filter.is_wanted(&subject))
            || files.any(|(file, citation)| filter.has_arrived(file, &fact.origin(), citation))
    });
    facts
}

/// The first of `facts`, with a hint on how to see the other ones about `patterns`.
pub fn first_facts(
    ws: &Workspace,
    mut facts: Vec<Fact>,
    patterns: &[Pattern],
    checker: &mut Checker<'_>,
) -> Vec<FactView> {
    let total = facts.len();
    facts.truncate(fitting(&facts, BESIDE_A_CLAIM));
    if let Some(first) = patterns.first() {
        let path = shell_word(&first.text);
        let all = command(format!("facts --path {path}"), format!("facts(path: {path})"));
        ws.hint_at_rest(total - facts.len(), "more fact", advice!["see ", all]);
    }
    facts.into_iter().map(|fact| view(ws, fact, checker)).collect()
}

pub fn fact_views(ws: &Workspace, facts: Vec<Fact>) -> Vec<FactView> {
    let mut checker = ws.checker();
    facts.into_iter().map(|fact| view(ws, fact, &mut checker)).collect()
}

fn stored_facts(ws: &Workspace) -> Result<StoredFacts> {
    let stored = ws.store.facts()?;
    ws.warn_of_lines(&stored.problems);
    Ok(stored)
}

/// The version of a fact's evidence that this checkout has, or else the newest, and how it stands.
pub fn standing<'f>(fact: &'f Fact, checker: &mut Checker<'_>) -> (&'f [Citation], Vec<Checked>) {
    let mut newest = None;
    for version in fact.evidence() {
        let checked: Vec<_> = version.iter().map(|citation| checker.check(citation)).collect();
        if !checked.iter().any(|checked| checked.freshness.is_stale()) {
            return (version, checked);
        }
        newest.get_or_insert((&version[..], checked));
    }
    newest.unwrap_or_default()
}

pub fn is_stale(fact: &Fact, checker: &mut Checker<'_>) -> bool {
    standing(fact, checker).1.iter().any(|checked| checked.freshness.is_stale())
}

fn is_out_of_date(ws: &Workspace, fact: &Fact, checker: &mut Checker<'_>) -> bool {
    let (evidence, checked) = standing(fact, checker);
    checked.iter().any(|one| one.freshness.is_stale())
        && elsewhere::only_on(ws, fact, evidence).is_none()
}

/// The new name of the file that is the fact's path.
fn new_path(fact: &Fact, checker: &mut Checker<'_>) -> Option<String> {
    let path = fact.statement.path.as_ref().filter(|path| path.shape == Shape::File)?;
    checker.new_name(&fact.origin(), &path.text)
}

pub fn view(ws: &Workspace, fact: Fact, checker: &mut Checker<'_>) -> FactView {
    let label = fact.label();
    let (evidence, citations) = standing(&fact, checker);
    let is_stale = citations.iter().any(|checked| checked.freshness.is_stale());
    let only_on = is_stale.then(|| elsewhere::only_on(ws, &fact, evidence)).flatten();
    let new_path = new_path(&fact, checker);
    let Fact { uid, created_at, by, statement, retired, superseded_by, .. } = fact;
    FactView {
        id: statement.id,
        key: ids::key(statement.id, &uid),
        label,
        uid,
        body: statement.body,
        path: new_path.or(statement.path.map(|path| path.text)),
        tags: statement.tags,
        pinned: statement.pinned,
        retired: retired.is_some(),
        retired_reason: retired,
        superseded: superseded_by.is_some(),
        superseded_by,
        branch: statement.branch,
        only_on,
        freshness: citations
            .iter()
            .map(|checked| checked.freshness)
            .max()
            .unwrap_or(Freshness::Uncited),
        citations,
        by,
        created_at,
    }
}

/// How many of the first `most` facts fit in one response.
fn fitting(facts: &[Fact], most: usize) -> usize {
    bounds::DOCUMENT.count(facts.iter().take(most).map(|fact| fact.statement.body.len()))
}

/// A pinned fact with no path of its own is about every path.
fn is_about(fact: &Fact, is_on_path: impl Fn(&Pattern) -> bool, checker: &mut Checker<'_>) -> bool {
    let mut subjects = fact.subjects().peekable();
    (fact.statement.pinned && subjects.peek().is_none())
        || subjects.any(|subject| is_on_path(&subject))
        || new_path(fact, checker).is_some_and(|path| is_on_path(&Pattern::file(path)))
        || standing(fact, checker)
            .1
            .into_iter()
            .any(|checked| is_on_path(&Pattern::file(checked.file)))
}

fn words(fact: &Fact) -> String {
    let subjects: Vec<_> = fact.subjects().map(|subject| subject.text).collect();
    fold(&format!(
        "{} {} {}",
        fact.statement.body,
        fact.statement.tags.join(" "),
        subjects.join(" ")
    ))
}

fn split_tags(typed: &[String]) -> impl Iterator<Item = &str> {
    typed
        .iter()
        .flat_map(|tags| tags.split(|c: char| c == ',' || c.is_whitespace()))
        .filter(|tag| !tag.is_empty())
}
