//! Who has each item, when two versions of a plan are merged.

use std::collections::HashMap;

use super::{Mark, Plan, Status, plain};
use crate::model::three_way::pick;

/// The three texts, with each item's status settled and the same in all of them. What then differs
/// is people's text, which merges as any other. Of two takes, `theirs` stands: it reached the remote first.
pub fn settle([base, ours, theirs]: [&str; 3]) -> [String; 3] {
    let plans = [base, ours, theirs].map(Plan::of);
    let [in_base, in_ours, in_theirs] = plans.each_ref().map(places);
    let mut changes: [Vec<(usize, Status)>; 3] = Default::default();
    for (key, our_places) in &in_ours {
        // Items that read the same can be told apart only while each side has as many.
        let alike = |places: &&Vec<usize>| places.len() == our_places.len();
        let Some(their_places) = in_theirs.get(key).filter(alike) else { continue };
        let old_places = in_base.get(key).filter(alike);
        for (nth, (our, their)) in our_places.iter().zip(their_places).enumerate() {
            let old = old_places.map(|places| places[nth]);
            let before = old.map(|place| plans[0].items[place].status.clone()).unwrap_or_default();
            let status =
                joined(&before, &plans[1].items[*our].status, &plans[2].items[*their].status);
            for (changes, place) in changes.iter_mut().zip([old, Some(*our), Some(*their)]) {
                changes.extend(place.map(|place| (place, status.clone())));
            }
        }
    }
    std::array::from_fn(|side| {
        changes[side].sort_by_key(|(place, _)| *place);
        plans[side].with(&changes[side])
    })
}

/// The places of the items, by id or else by text.
fn places(plan: &Plan<'_>) -> HashMap<String, Vec<usize>> {
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (place, item) in plan.items.iter().enumerate() {
        places.entry(plain(item.id.unwrap_or(&item.text))).or_default().push(place);
    }
    places
}

fn joined(base: &Status, ours: &Status, theirs: &Status) -> Status {
    if let Some(status) = pick(Some(base), [ours, theirs]) {
        return status.clone();
    }
    // To note where finished work went is less than to open the item again.
    let is_only_noted = |side: &Status| side.is_ticked && base.is_ticked;
    match (is_only_noted(ours), is_only_noted(theirs)) {
        (true, false) => return theirs.clone(),
        (false, true) => return ours.clone(),
        _ => {}
    }
    // Work that is done outweighs a take, and a take outweighs giving it back.
    let progress =
        |mark: &Option<Mark>| mark.as_ref().map(|mark| (mark.is_done, mark.merged.is_some()));
    let further = if progress(&ours.mark) > progress(&theirs.mark) { ours } else { theirs };
    let mark = pick(Some(&base.mark), [&ours.mark, &theirs.mark]).unwrap_or(&further.mark);
    Status { is_ticked: ours.is_ticked || theirs.is_ticked, mark: mark.clone() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::markdown::merge::merge_or_mark;

    const STATUSES: [(&str, &str); 6] = [
        (" ", ""),
        ("x", ""),
        (" ", " (taken by anna@a1 on one)"),
        (" ", " (taken by bob@b2 on two)"),
        ("x", " (done by anna@a1 on one)"),
        ("x", " (done by anna@a1 on one merged 0123456789)"),
    ];

    fn plan(statuses: &[usize]) -> String {
        let line = |(place, status): (usize, &usize)| {
            let (tick, mark) = STATUSES[*status];
            format!("- [{tick}] F{place} Work{mark}\n")
        };
        statuses.iter().enumerate().map(line).collect()
    }

    fn merged(texts: [&str; 3]) -> (String, bool) {
        let [base, ours, theirs] = settle(texts);
        merge_or_mark(&base, &ours, &theirs, ["ours", "theirs"])
    }

    #[test]
    fn two_changes_to_one_item_come_to_one_status() {
        for [base, ours, theirs, expected] in [
            [0, 2, 3, 3],
            [0, 3, 2, 2],
            [0, 4, 3, 4],
            [2, 0, 3, 3],
            [2, 3, 0, 3],
            [4, 3, 5, 3],
            [0, 5, 4, 5],
        ] {
            let [base, ours, theirs, expected] =
                [base, ours, theirs, expected].map(|one| plan(&[one]));
            assert_eq!(merged([&base, &ours, &theirs]), (expected, false), "{base}{ours}{theirs}");
        }
    }

    #[test]
    fn a_take_follows_an_item_that_is_reworded_and_moved() {
        let theirs = "- [ ] F1 Work\n- [ ] F0 Other work\n";
        let expected = "- [ ] F1 Work\n- [ ] F0 Other work (taken by anna@a1 on one)\n";
        assert_eq!(merged([&plan(&[0, 0]), &plan(&[2, 0]), theirs]), (expected.into(), false));
    }

    proptest! {
        #[test]
        fn statuses_never_collide(items in prop::collection::vec([0..6usize, 0..6, 0..6], 1..8)) {
            let [base, ours, theirs] = [0, 1, 2].map(|side| plan(&Vec::from_iter(items.iter().map(|item| item[side]))));
            let (text, collided) = merged([&base, &ours, &theirs]);
            prop_assert!(!collided);
            prop_assert_eq!(text.lines().count(), items.len());
            for (place, [base, ours, theirs]) in items.iter().enumerate() {
                if let Some(status) = pick(Some(base), [ours, theirs]) {
                    let expected = plan(&vec![*status; place + 1]);
                    prop_assert_eq!(text.lines().nth(place), expected.lines().last());
                }
            }
        }
    }
}
