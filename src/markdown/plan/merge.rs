//! Who has each item, when two versions of a plan are merged.

use std::collections::HashMap;

use super::{Item, Mark, Plan, Status, plain, prerequisites};
use crate::model::three_way::pick;

/// The three texts, with each item's status settled and the same in all of them. What then differs
/// is people's text, which merges as any other. Of two takes, `theirs` stands: it reached the remote first.
pub fn settle([base, ours, theirs]: [&str; 3]) -> [String; 3] {
    let plans = [base, ours, theirs].map(Plan::of);
    let [in_base, in_ours, in_theirs] = plans.each_ref().map(|plan| places(plan, &plans[0]));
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

/// The places of the items, by how each read in `base`. One may have been renumbered or reworded since.
fn places(plan: &Plan<'_>, base: &Plan<'_>) -> HashMap<String, Vec<usize>> {
    let id = |item: &Item<'_>| item.id.map(plain);
    let [old_by_words, by_words] = [base, plan].map(|plan| unique(plan, wording));
    let old_by_id = unique(base, id);
    let is_kept = |item: &Item<'_>| {
        wording(item)
            .is_some_and(|words| old_by_words.contains_key(&words) && by_words.contains_key(&words))
    };
    let ancestor = |item: &Item<'_>| match is_kept(item) {
        true => old_by_words.get(&wording(item)?),
        false => old_by_id.get(&id(item)?).filter(|old| !is_kept(old)),
    };
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (place, item) in plan.items.iter().enumerate() {
        let text = ancestor(item).map_or(&item.text, |old| &old.text);
        places.entry(plain(text)).or_default().push(place);
    }
    places
}

/// Its text without its id and its prerequisites.
fn wording(item: &Item<'_>) -> Option<String> {
    let title = prerequisites::title(&item.text);
    let words = item.id.and_then(|id| title.split_once(id)).map_or(title, |(_, rest)| rest);
    Some(plain(words)).filter(|words| words.contains(char::is_alphanumeric))
}

/// The items that alone have their key.
fn unique<'p>(
    plan: &'p Plan<'p>,
    key: impl Fn(&Item<'_>) -> Option<String>,
) -> HashMap<String, &'p Item<'p>> {
    let mut found = HashMap::new();
    for (key, item) in plan.items.iter().filter_map(|item| Some((key(item)?, item))) {
        found.entry(key).and_modify(|only| *only = None).or_insert(Some(item));
    }
    found.into_iter().filter_map(|(key, only)| Some((key, only?))).collect()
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

    #[test]
    fn a_tick_stays_with_an_item_that_is_renumbered() {
        let [base, ours] = ["- [ ] 1. A\n- [ ] 2. B\n", "- [ ] 1. A\n- [x] 2. B\n"];
        let theirs = "- [ ] 1. A\n- [ ] 2. New\n- [ ] 3. B\n";
        assert_eq!(merged([base, ours, theirs]), (theirs.replace("[ ] 3", "[x] 3"), false));
    }

    #[test]
    fn two_new_items_with_one_id_keep_their_own_statuses() {
        let (text, _) =
            merged(["- [ ] F1 A\n", "- [ ] F1 A\n- [x] F2 B\n", "- [ ] F1 A\n- [ ] F2 C\n"]);
        assert!(text.contains("[x] F2 B") && text.contains("[ ] F2 C"), "{text}");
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
