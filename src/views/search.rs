//! One ranked search over pads, facts, journals, findings and stories.

use crate::git::{Oid, names};
use crate::model::digest::sha256;
use crate::search::Episode;
use crate::stories;
use schemars::JsonSchema;
use serde::Deserialize;

use super::hit::{self, Hit, hit_of};
use crate::bounds::Listing;
use crate::citations::PathFilter;
use crate::error::{Result, advice, command, option_with};
use crate::model::pattern::Pattern;
use crate::model::text::abbreviate;
use crate::search::{Asked, Filter, Index, Item, ItemKind, Question, is_mention_of};
use crate::workspace::Workspace;
use crate::{audits, facts};

const DEFAULT_LIMIT: usize = 8;
const MOST_CHARACTERS: usize = 3_000;
/// Hits that rank as the last one does are looked at too, in case they are more current.
const MOST_TIES: usize = 24;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct SearchRequest {
    pub query: String,
    pub kind: Option<ItemKind>,
    pub path: Option<String>,
    pub since: Option<String>,
    pub limit: Option<usize>,
    /// Includes trash, and what is forgotten or superseded.
    #[serde(default)]
    pub all: bool,
}

pub fn search(ws: &Workspace, request: &SearchRequest) -> Result<Listing<Hit>> {
    let (question, mut hits, total) = best_hits(ws, request)?;
    if request.limit.is_none() {
        hit::fit(&mut hits, MOST_CHARACTERS);
    }
    let omitted = total.saturating_sub(hits.len());
    if hits.is_empty() {
        ws.hint("nothing matches");
    } else {
        for (typed, word) in question.corrections.iter().take(3) {
            ws.hint(format!("nothing holds \"{typed}\", so it is taken as \"{word}\""));
        }
    }
    let more = option_with("limit", total.min(hits.len() * 3));
    ws.hint_at_rest(omitted, "weaker hit", advice!["add ", more, " to see more"]);
    Ok(Listing { items: hits, omitted })
}

/// For a listing by exact words that found nothing.
pub fn hint_at_nearest(ws: &Workspace, query: &str) {
    let request =
        SearchRequest { query: query.to_owned(), limit: Some(3), ..SearchRequest::default() };
    if let Ok((_, hits, 1..)) = best_hits(ws, &request) {
        let line = |hit: &Hit| format!("\n  {}: {}", hit.name(), abbreviate(&hit.snippet, 100));
        let lines: String = hits.iter().map(line).collect();
        ws.hint(advice![
            command("search QUERY", "search(query)"),
            " is more forgiving, and finds:",
            lines
        ]);
    }
}

/// The question as it was understood, its first hits, and how many there are in all.
fn best_hits(ws: &Workspace, request: &SearchRequest) -> Result<(Question, Vec<Hit>, usize)> {
    let asked = Question::parse(&request.query)?;
    let path = request.path.as_deref().map(|path| ws.pattern(path)).transpose()?;
    let since = request.since.as_deref().map(|since| ws.time_named(since)).transpose()?;
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    let mut checker = ws.checker();
    let subjects = with_earlier_names(ws, path.as_slice());
    with_index(ws, |index| {
        let mut question = asked.clone();
        question.adapt_to(index);
        let among = path.as_ref().map(|path| -> Asked<_> {
            Ok(&index.about(ws.touching(&subjects))?
                | &mentioning(ws, index, std::slice::from_ref(path))?)
        });
        let among = among.transpose()?;
        let filter = Filter {
            kind: request.kind,
            without: None,
            since,
            includes_retired: request.all,
            among: among.as_ref(),
        };
        let ranked = question.expression().map(|expression| index.ranked(&expression, filter));
        let ranked = ranked.transpose()?.unwrap_or_default();
        let (mut hits, mut total): (Vec<Hit>, _) = (Vec::new(), ranked.len());
        for (id, score) in ranked {
            let can_rise = |last: &Hit| {
                score >= last.score && hits.iter().filter(|hit| hit.is_current()).count() < limit
            };
            if hits.get(limit.saturating_sub(1)).is_some_and(|last| {
                !can_rise(last) || hits.len() >= limit.saturating_add(MOST_TIES)
            }) {
                break;
            }
            let item = index.item(id)?;
            let hit = hit_of(ws, &item, score, &question, &mut checker);
            // A long section is several items.
            if matches!(item, Item::Passage(_)) && hits.iter().any(|other| other.read == hit.read) {
                total -= 1;
            } else {
                hits.push(hit);
            }
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.is_current().cmp(&a.is_current())));
        hits.truncate(limit);
        Ok((question, hits, total))
    })
}

/// `paths`, and the files from which cited code has come to them.
fn with_earlier_names(ws: &Workspace, paths: &[Pattern]) -> Vec<Pattern> {
    let mut names = paths.to_vec();
    if !paths.is_empty() {
        let mut filter = PathFilter::new(ws, paths);
        let facts = facts::facts_in_view(ws, &mut filter);
        let findings = audits::findings_in_view(ws, &mut filter);
        let arrived =
            facts.iter().filter(|fact| !fact.subjects().any(|subject| filter.is_wanted(&subject)));
        names.extend(arrived.flat_map(|fact| fact.subjects()));
        names.extend(
            findings.into_iter().filter_map(|finding| finding.note.file).map(Pattern::file),
        );
    }
    names
}

pub fn mentioning(
    ws: &Workspace,
    index: &Index,
    paths: &[Pattern],
) -> Asked<std::collections::HashSet<i64>> {
    let tests: Vec<_> = paths.iter().map(|path| (path, ws.touching([path]))).collect();
    index.mentioning(|mention| {
        tests.iter().any(|(path, overlaps)| is_mention_of(mention, path, overlaps))
    })
}

pub fn with_index<T>(ws: &Workspace, ask: impl FnMut(&Index) -> Asked<T>) -> Result<T> {
    with_index_but(ws, None, ask)
}

/// Spares bringing the story of `session` up to date, for a caller who has no use for that.
pub fn with_index_but<T>(
    ws: &Workspace,
    session: Option<&str>,
    ask: impl FnMut(&Index) -> Asked<T>,
) -> Result<T> {
    const STORY: &str = "story/";
    let spared = session.map(names::encode);
    let tip = |(file, version): (String, String)| {
        let tip = Oid::from_hex(&sha256(version.as_bytes()).as_bytes()[..40]);
        (format!("{STORY}{file}"), tip.filter(|_| spared.as_ref() != Some(&file)))
    };
    let items_of = |name: &str| {
        let story = name.strip_prefix(STORY).and_then(|file| ws.presence.story_in(file, ws.now()));
        story.map(Episode::all_in).unwrap_or_default()
    };
    let (answer, failures) =
        ws.store.with_index(stories::files(ws).into_iter().map(tip).collect(), items_of, ask)?;
    ws.warn_of(&failures);
    Ok(answer)
}
