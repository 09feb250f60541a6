//! An order in which branches merge: as many as can go in together, each after those it is stacked on.

use serde::{Deserialize, Serialize};
use std::collections::HashSet;

use super::Branches;
use crate::error::Result;
use crate::git::Oid;

/// A set of candidates is the bits of one number.
pub const MOST_ORDERED: usize = 64;

pub struct Candidate {
    pub head: Oid,
    pub branch: Option<String>,
    pub conflicts_with_base: bool,
    /// The places of the other candidates that it conflicts with.
    pub rivals: Vec<usize>,
}

/// It names candidates by their places.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Order {
    pub steps: Vec<usize>,
    pub rest: Vec<Held>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Held {
    pub place: usize,
    /// The files that conflict once all the steps are merged.
    pub files: Vec<String>,
    /// The candidate that it is stacked on, if that is held too.
    pub behind: Option<usize>,
}

impl Branches {
    /// Git makes each merge in turn, because three branches may conflict where no two do.
    /// Of equal choices, the earlier candidates win.
    pub fn order(&self, base: Oid, candidates: &[Candidate]) -> Result<Order> {
        let given: Vec<_> =
            candidates.iter().map(|one| (one.head, one.conflicts_with_base, &one.rivals)).collect();
        self.rivalries.get_or(&self.key(format_args!("order {base} {given:?}")), || {
            let parents = self.parents_among(base, candidates)?;
            let chosen = choose(candidates, &parents);
            let mut places: Vec<_> = (0..candidates.len()).collect();
            places.sort_by_key(|place| (chosen & 1 << place == 0, parents[*place].len()));
            let mut order = Order::default();
            let mut merged = base;
            for place in places {
                let scratch = self.scratch()?;
                let pair = [merged, candidates[place].head];
                let merge = scratch.merge(pair, &[])?;
                let behind =
                    parents[place].iter().copied().find(|parent| !order.steps.contains(parent));
                if merge.conflicts.is_empty()
                    && behind.is_none()
                    && !candidates[place].conflicts_with_base
                {
                    merged = scratch.commit(merge.tree, &pair)?;
                    order.steps.push(place);
                } else {
                    let files = merge.conflicts.into_iter().map(|conflict| conflict.path).collect();
                    order.rest.push(Held { place, files, behind });
                }
            }
            Ok(order)
        })
    }

    /// For each candidate, the others whose commits it has: all of them, or some that were made there.
    fn parents_among(&self, base: Oid, candidates: &[Candidate]) -> Result<Vec<Vec<usize>>> {
        let commits_of = |one: &Candidate| self.checkout.commits_between(Some(base), one.head);
        let commits = candidates.iter().map(commits_of).collect::<Result<Vec<_>>>()?;
        let made_on = |one: &Candidate| {
            let moves = one.branch.iter().flat_map(|branch| self.checkout.reflog(branch));
            moves.filter(|step| step.is_own_work()).map(|step| step.to).chain([one.head]).collect()
        };
        let made: Vec<HashSet<_>> = candidates.iter().map(made_on).collect();
        let builds_on = |child: usize, parent: usize| {
            commits[child].iter().any(|commit| made[parent].contains(commit))
        };
        let has_all_of = |child: usize, parent: usize| {
            candidates[child].head != candidates[parent].head
                && commits[child].contains(&candidates[parent].head)
        };
        let places = 0..candidates.len();
        let parents = |child: usize| {
            let is_parent = |parent: &usize| {
                has_all_of(child, *parent)
                    || (builds_on(child, *parent) && !builds_on(*parent, child))
            };
            places.clone().filter(is_parent).collect()
        };
        Ok(places.clone().map(parents).collect())
    }
}

/// A stacked branch goes in only with its parents, so it has their conflicts too.
fn choose(candidates: &[Candidate], parents: &[Vec<usize>]) -> u64 {
    let stack = |place: usize| parents[place].iter().copied().chain([place]);
    let mut open = 0;
    let mut rivals = Vec::new();
    for place in 0..candidates.len() {
        if stack(place).all(|part| !candidates[part].conflicts_with_base) {
            open |= 1 << place;
        }
        let opposed: Vec<_> = stack(place).flat_map(|part| &candidates[part].rivals).collect();
        let is_rival =
            |other: &usize| *other != place && stack(*other).any(|part| opposed.contains(&&part));
        rivals.push((0..candidates.len()).filter(is_rival).map(|other| 1_u64 << other).sum());
    }
    largest_peaceful_set(open, &rivals)
}

/// The largest part of `open` in which no two are `rivals`.
fn largest_peaceful_set(open: u64, rivals: &[u64]) -> u64 {
    let members = (0..rivals.len()).filter(|place| open & 1 << place != 0);
    let rival_count = |place: &usize| (rivals[*place] & open).count_ones();
    let with = |place: usize| {
        1 << place | largest_peaceful_set(open & !rivals[place] & !(1 << place), rivals)
    };
    // Taking one that has a single rival costs at most that rival, so it is never the worse choice.
    if let Some(place) = members.clone().find(|place| rival_count(place) <= 1) {
        return with(place);
    }
    let Some(place) = members.max_by_key(rival_count) else { return 0 };
    let choices = [with(place), largest_peaceful_set(open & !(1 << place), rivals)];
    choices.into_iter().max_by_key(|set| set.count_ones()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_peaceful_set_is_larger(edges in prop::collection::vec((0..9_usize, 0..9_usize), 0..24)) {
            let mut rivals = [0_u64; 9];
            for (one, other) in edges.into_iter().filter(|(one, other)| one != other) {
                rivals[one] |= 1 << other;
                rivals[other] |= 1 << one;
            }
            let is_peaceful = |set: &u64| (0..9).all(|place| set & 1 << place == 0 || rivals[place] & set == 0);
            let found = largest_peaceful_set(511, &rivals);
            prop_assert!(is_peaceful(&found));
            prop_assert_eq!(Some(found.count_ones()), (0..512).filter(is_peaceful).map(u64::count_ones).max());
        }
    }
}
