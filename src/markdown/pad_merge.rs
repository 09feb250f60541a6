//! Two diverged versions of a pad as one. It never fails, and drops nothing that either wrote.

use super::collision;
use super::merge::merge_or_mark;
use crate::model::pad::{Header, Pad};
use crate::model::three_way;

/// `labels` name the `sides` in markers. Also returns whether they collided.
pub fn join(base: Option<&Pad>, sides: [&Pad; 2], labels: [&str; 2]) -> (Pad, bool) {
    let [first, second] = sides;
    let (mut body, mut collided) =
        merge_or_mark(base.map_or("", |base| &base.body), &first.body, &second.body, labels);

    let titles = sides.map(|pad| &pad.header.title);
    let title = three_way::pick(base.map(|base| &base.header.title), titles);
    if title.is_none() {
        let [one, other] = titles.map(|title| format!("Title: {title}"));
        body = collision::appended(body, [(labels[0], &one), (labels[1], &other)]);
        collided = true;
    }

    // Of two different moves, the one that hides less stands.
    let place = |pad: &Pad| (pad.header.state, pad.header.previous_state);
    let (state, previous_state) = three_way::pick(base.map(place), sides.map(place))
        .unwrap_or_else(|| place(first).min(place(second)));

    let was_conflicted = first.header.conflicted || second.header.conflicted;
    let header = Header {
        title: title.unwrap_or(titles[0]).clone(),
        state,
        previous_state,
        conflicted: collided || (was_conflicted && collision::has_markers(&body)),
        ..first.header.clone()
    };
    (Pad { header, body }, collided)
}
