//! Facts as they are shown: always with their freshness in the reader's checkout.

mod write;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(super) use write::checked_tags;
pub use write::{ConfirmRequest, FactRequest, ForgetRequest};

use super::evidence::{Checked, Checker};
use super::{Api, Listing, bounds};
use crate::error::{Result, advice, command};
use crate::model::evidence::Freshness;
use crate::model::fact::Fact;
use crate::model::ids;
use crate::model::pattern::Pattern;
use crate::model::text::{counted, shell_word};
use crate::model::words::{Query, fold};
use crate::store::facts::{Pinned, StoredFacts};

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

impl Api {
    /// Pinned facts first, then the newest.
    pub fn facts(&self, request: &FactsRequest) -> Result<Listing<FactView>> {
        let query = request.query.as_deref().map(Query::parse).transpose()?;
        let path = request.path.as_deref().map(|path| self.pattern(path)).transpose()?;
        let is_on_path = self.touching(&path);
        let tags: Vec<_> = split_tags(&request.tags).map(fold).collect();
        let mut checker = self.checker();
        let mut facts = self.stored_facts()?.facts.all;
        facts.reverse();
        facts.retain(|fact| {
            let statement = &fact.statement;
            (request.all || fact.is_current())
                && tags.iter().all(|tag| statement.tags.iter().any(|own| fold(own) == *tag))
                && (path.is_none() || is_about(fact, &is_on_path))
                && query.as_ref().is_none_or(|query| query.matches(words(fact).as_bytes()))
                && (!request.stale
                    || statement
                        .citations
                        .iter()
                        .any(|cited| checker.check(cited).freshness.is_stale()))
        });
        facts.sort_by_key(|fact| !(fact.statement.pinned && fact.is_current()));

        let total = facts.len();
        let is_filtered =
            query.is_some() || path.is_some() || !tags.is_empty() || request.all || request.stale;
        let shown = match request.limit {
            Some(limit) => limit,
            None if request.full => total,
            None => fitting(&facts, if is_filtered { FILTERED_LIMIT } else { DEFAULT_LIMIT }),
        };
        match total {
            0 if is_filtered => self.hint("no fact matches"),
            0 => self.hint(advice![
                "there are no facts yet; record one with ",
                command("fact TEXT", "fact")
            ]),
            _ if request.stale => {
                let confirm = command("fact --confirm ID", "fact_confirm");
                self.hint(advice![
                    "if one still holds, run ",
                    confirm,
                    "; if not, update or forget it"
                ]);
            }
            _ => {}
        }
        let views = facts.into_iter().take(shown).map(|fact| view(fact, &mut checker)).collect();
        Ok(self.listing(views, total, "fact"))
    }

    /// The facts to show beside a claim or a check. They are extras, so trouble is a warning.
    pub(super) fn facts_on(&self, patterns: &[Pattern]) -> Vec<FactView> {
        let is_wanted = self.touching(patterns);
        let (mut facts, total) =
            self.or_warn(self.store.facts_about(is_wanted, Pinned::LikeOthers, BESIDE_A_CLAIM));
        facts.truncate(fitting(&facts, BESIDE_A_CLAIM));
        if let Some(first) = patterns.first().filter(|_| total > facts.len()) {
            let more = counted(total - facts.len(), "more fact");
            let path = shell_word(&first.text);
            let all = command(format!("facts --path {path}"), format!("facts(path: {path})"));
            self.hint(advice![more, " left out; see ", all]);
        }
        self.fact_views(facts)
    }

    pub(super) fn fact_views(&self, facts: Vec<Fact>) -> Vec<FactView> {
        let mut checker = self.checker();
        facts.into_iter().map(|fact| view(fact, &mut checker)).collect()
    }

    fn stored_facts(&self) -> Result<StoredFacts> {
        let stored = self.store.facts()?;
        self.warn_of_lines(&stored.problems);
        Ok(stored)
    }
}

fn view(fact: Fact, checker: &mut Checker<'_>) -> FactView {
    let label = fact.label();
    let Fact { uid, created_at, by, statement, retired, superseded_by, .. } = fact;
    let citations: Vec<_> =
        statement.citations.iter().map(|citation| checker.check(citation)).collect();
    FactView {
        id: statement.id,
        key: ids::key(statement.id, &uid),
        label,
        uid,
        body: statement.body,
        path: statement.path.map(|path| path.text),
        tags: statement.tags,
        pinned: statement.pinned,
        retired: retired.is_some(),
        retired_reason: retired,
        superseded: superseded_by.is_some(),
        superseded_by,
        branch: statement.branch,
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
fn is_about(fact: &Fact, is_on_path: impl Fn(&Pattern) -> bool) -> bool {
    let mut subjects = fact.subjects().peekable();
    (fact.statement.pinned && subjects.peek().is_none())
        || subjects.any(|subject| is_on_path(&subject))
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
