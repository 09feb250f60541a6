//! Listing and searching pads.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Summary;
use crate::bounds::Listing;
use crate::error::{Result, advice, command, option_with};
use crate::markdown::lines;
use crate::markdown::selector::Sections;
use crate::model::pad::StateFilter;
use crate::model::text::{abbreviate, counted};
use crate::model::words::{Query, fold};
use crate::store::pad_index::Listed;
use crate::workspace::Workspace;

const DEFAULT_LIMIT: usize = 50;
const LONGEST_SNIPPET: usize = 160;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListRequest {
    pub query: Option<String>,
    pub state: StateFilter,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Found {
    #[serde(flatten)]
    pub pad: Summary,
    /// Absent without a query.
    #[serde(flatten)]
    pub hit: Option<Hit>,
}

/// A pad's best line. There is none when only the title matches.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Hit {
    pub section: Option<String>,
    pub line: Option<usize>,
    pub snippet: Option<String>,
}

/// A query that no pad holds is passed to `on_no_match`.
pub fn list_pads(
    ws: &Workspace,
    request: &ListRequest,
    on_no_match: fn(&Workspace, &str),
) -> Result<Listing<Found>> {
    if let Some(query) = &request.query {
        return find_pads(ws, query, request, on_no_match);
    }
    let mut pads = all_pads(ws)?;
    let elsewhere = pads.len();
    pads.retain(|pad| request.state.admits(pad.header.state));
    let total = pads.len();
    match (total, elsewhere) {
        (0, 0) if ws.store.highest_pad_number()? > 0 => {}
        (0, 0) => ws.hint(advice![
            "there are no pads yet; start one with ",
            command("pad create TITLE", "pad_create")
        ]),
        (0, _) => hint_at_other_states(ws, "shows", elsewhere),
        _ => {}
    }
    let shown = pads.into_iter().take(request.limit.unwrap_or(DEFAULT_LIMIT));
    Ok(ws.listing(shown.map(|pad| Found { pad: pad.into(), hit: None }).collect(), total, "pad"))
}

/// Pads that hold every word of `query`: those with more of them in the title first.
fn find_pads(
    ws: &Workspace,
    typed: &str,
    request: &ListRequest,
    on_no_match: fn(&Workspace, &str),
) -> Result<Listing<Found>> {
    let query = Query::parse(typed)?;
    // All states are scanned, so that one cache serves every filter.
    let pads = all_pads(ws)?;
    let mut hits = Vec::new();
    let failures = ws.store.scan_pads(&pads, |place, folded| {
        if query.matches(folded) {
            let title = &folded[..memchr::memchr(b'\n', folded).unwrap_or(0)];
            hits.push((Reverse(query.score(title)), place));
        }
    });
    ws.warn_of(&failures);
    let elsewhere = hits.len();
    hits.retain(|(_, place)| request.state.admits(pads[*place].header.state));
    hits.sort_unstable();
    match (hits.len(), elsewhere) {
        (0, 0) => {
            ws.hint("no pad holds all of those words");
            on_no_match(ws, typed);
        }
        (0, _) => hint_at_other_states(ws, "finds", elsewhere),
        _ => {}
    }
    let shown = hits.iter().take(request.limit.unwrap_or(DEFAULT_LIMIT));
    let found = shown.map(|(_, place)| &pads[*place]);
    let found = found
        .map(|pad| Found { pad: pad.clone().into(), hit: Some(locate_matches(ws, &query, pad)) })
        .collect();
    Ok(ws.listing(found, hits.len(), "pad"))
}

pub fn all_pads(ws: &Workspace) -> Result<Vec<Listed>> {
    let index = ws.store.pad_index()?;
    ws.warn_of(&index.failures.into_iter().map(|(_, error)| error).collect::<Vec<_>>());
    Ok(index.pads)
}

fn hint_at_other_states(ws: &Workspace, verb: &str, count: usize) {
    let result = format!(" {verb} {}", counted(count, "pad"));
    ws.hint(advice!["none in that state; ", option_with("state", "all"), result]);
}

fn locate_matches(ws: &Workspace, query: &Query, listed: &Listed) -> Hit {
    let mut found = Hit::default();
    let body = match ws.store.listed_pad(listed) {
        Ok(stored) => stored.pad.body,
        Err(failure) => {
            ws.warn_of(&[failure]);
            return found;
        }
    };
    let folded = fold(&body);
    let mut offset = 0;
    let mut best = (0, 0, 0, "", "");
    for (index, (line, folded)) in lines(&body).zip(lines(&folded)).enumerate() {
        let score = query.score(folded.as_bytes());
        if score > best.0 {
            best = (score, index, offset, line, folded);
        }
        if score == query.word_count() {
            break;
        }
        offset += line.len();
    }
    let (_, index, offset, line, folded) = best;
    if let Some(hit) = query.first_hit(folded.as_bytes()) {
        found.section = Sections::of(&body).at(offset).map(str::to_owned);
        found.line = Some(index + 1);
        found.snippet = Some(snippet(line, folded[..hit].chars().count()));
    }
    found
}

/// The part of a long line around its character `hit`.
fn snippet(line: &str, hit: usize) -> String {
    match line.char_indices().nth(hit.saturating_sub(LONGEST_SNIPPET / 4)) {
        Some((start, _)) if hit > LONGEST_SNIPPET / 2 => {
            abbreviate(&format!("…{}", &line[start..]), LONGEST_SNIPPET)
        }
        _ => abbreviate(line, LONGEST_SNIPPET),
    }
}
