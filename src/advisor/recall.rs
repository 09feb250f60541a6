//! The one or two stored things that clearly answer a prompt or an error. Nearly always there is none.

use super::files::fact_key;
use super::remarks::{byline, is_muted};
use crate::model::journal::Category;
use crate::model::told::{Remark, Topic};
use crate::search::Part;
use crate::search::{Asked, Filter, Index, Inquiry, Item, ItemKind};
use crate::views::{self, Hit};
use crate::workspace::Workspace;

const MOST_HITS: usize = 2;
const CANDIDATES: usize = 4;

pub fn clear_answers(ws: &Workspace, text: &str) -> Vec<Remark> {
    let inquiries = Inquiry::all_in(text);
    if inquiries.is_empty() || is_muted(ws, Topic::Recall) || !ws.local_dir().exists() {
        return Vec::new();
    }
    let ask = |index: &Index| {
        let answers = |filter| -> Asked<Vec<Hit>> {
            let all = inquiries.iter().map(|inquiry| answers_to(ws, inquiry, index, filter));
            Ok(all.collect::<Asked<Vec<_>>>()?.concat())
        };
        // What was declared outranks what was only seen.
        let declared = answers(Filter { without: Some(ItemKind::Story), ..Filter::default() })?;
        if declared.is_empty() {
            answers(Filter { kind: Some(ItemKind::Story), ..Filter::default() })
        } else {
            Ok(declared)
        }
    };
    let mut hits = views::with_index_but(ws, Some(&ws.identity.id), ask).unwrap_or_default();
    hits.retain(|hit| hit.kind == ItemKind::Pad || hit.by != ws.identity.name);
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.dedup_by(|a, b| (&a.read, &a.snippet) == (&b.read, &b.snippet));
    let remark = |hit: Hit| {
        let key = match hit.kind {
            ItemKind::Fact | ItemKind::Finding => fact_key(&hit.key, hit.freshness),
            ItemKind::Pad | ItemKind::Journal | ItemKind::Story => {
                format!("{} {}", hit.read, hit.snippet)
            }
        };
        let name = if hit.kind == ItemKind::Pad {
            format!("pad #{} (`{}`)", hit.label, hit.read)
        } else {
            hit.name()
        };
        let stale = match &hit.only_on {
            Some(branch) => format!(" [on the branch {branch}]"),
            None if hit.freshness.is_stale() => " [stale]".to_owned(),
            None => String::new(),
        };
        let lead =
            format!("perhaps related: {name}{stale}, by {}", byline(ws, &hit.by, hit.created_at));
        Remark::new(Topic::Recall, key, lead, hit.read).quoting(&hit.snippet)
    };
    hits.into_iter().take(MOST_HITS).map(remark).collect()
}

fn answers_to(
    ws: &Workspace,
    inquiry: &Inquiry,
    index: &Index,
    filter: Filter<'_>,
) -> Asked<Vec<Hit>> {
    let Some(weighed) = inquiry.weighed(index) else { return Ok(Vec::new()) };
    let mut hits = Vec::new();
    let mut checker = ws.checker();
    for (id, score) in index.ranked(&weighed.expression(), filter)?.into_iter().take(CANDIDATES) {
        let item = index.item(id)?;
        // Passing thoughts are no answers, and neither is the same question from someone else.
        let is_passing = match &item {
            Item::Entry { entry, .. } => entry.category != Category::Decision,
            Item::Episode(episode) => episode.part != Part::LastWords,
            _ => false,
        };
        let fields = item.fields();
        let shown = format!("{}\n{}", fields.title, inquiry.question.snippet(&fields.body, 300));
        if !is_passing && weighed.is_answered_by(&shown, |term| index.item_has(id, term)) {
            hits.push(views::hit_of(ws, &item, score, &inquiry.question, &mut checker));
        }
    }
    // One that is far behind the best is no clear answer.
    let best = hits.first().map_or(0.0, |hit| hit.score);
    hits.retain(|hit| hit.score >= 0.8 * best);
    Ok(hits)
}
