//! The one or two stored things that clearly answer a prompt or an error. Nearly always there is none.

use super::files::fact_key;
use super::remarks::Remark;
use crate::api::Api;
use crate::api::search::Hit;
use crate::model::agent::Topic;
use crate::model::journal::Category;
use crate::model::search::{Inquiry, Item, ItemKind};
use crate::store::search::{Asked, Filter, Index};

const MOST_HITS: usize = 2;
const CANDIDATES: usize = 4;

impl Api {
    pub(super) fn clear_answers(&self, text: &str) -> Vec<Remark> {
        let inquiries = Inquiry::all_in(text);
        if inquiries.is_empty() || self.is_muted(Topic::Recall) || !self.local_dir().exists() {
            return Vec::new();
        }
        let ask = |index: &Index| {
            inquiries
                .iter()
                .map(|inquiry| self.answers_to(inquiry, index))
                .collect::<Asked<Vec<_>>>()
        };
        let mut hits: Vec<_> =
            self.with_index(ask).unwrap_or_default().into_iter().flatten().collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.dedup_by(|a, b| (&a.read, &a.snippet) == (&b.read, &b.snippet));
        let remark = |hit: Hit| {
            let key = match hit.kind {
                ItemKind::Fact | ItemKind::Finding => fact_key(&hit.key, hit.freshness),
                ItemKind::Pad | ItemKind::Journal => format!("{} {}", hit.read, hit.snippet),
            };
            let name = if hit.kind == ItemKind::Pad {
                format!("pad #{} (`{}`)", hit.label, hit.read)
            } else {
                hit.name()
            };
            let stale = if hit.freshness.is_stale() { " [stale]" } else { "" };
            let lead = format!(
                "perhaps related: {name}{stale}, by {}",
                self.byline(&hit.by, hit.created_at)
            );
            Remark::new(Topic::Recall, key, lead, hit.read).quoting(&hit.snippet)
        };
        hits.into_iter().take(MOST_HITS).map(remark).collect()
    }

    fn answers_to(&self, inquiry: &Inquiry, index: &Index) -> Asked<Vec<Hit>> {
        let Some(weighed) = inquiry.weighed(index) else { return Ok(Vec::new()) };
        let (mut hits, mut checker) = (Vec::new(), self.checker());
        for (id, score) in
            index.ranked(&weighed.expression(), Filter::default())?.into_iter().take(CANDIDATES)
        {
            let item = index.item(id)?;
            // Passing thoughts are no answers, and the caller knows its own.
            let is_passing = matches!(&item, Item::Entry { entry, owner, .. } if *owner == self.identity.name || entry.category != Category::Decision);
            let fields = item.fields();
            let shown =
                format!("{}\n{}", fields.title, inquiry.question.snippet(&fields.body, 300));
            if !is_passing && weighed.is_answered_by(&shown, |term| index.item_has(id, term)) {
                hits.push(self.hit(&item, score, &inquiry.question, &mut checker));
            }
        }
        // One that is far behind the best is no clear answer.
        let best = hits.first().map_or(0.0, |hit| hit.score);
        hits.retain(|hit| hit.score >= 0.8 * best);
        Ok(hits)
    }
}
