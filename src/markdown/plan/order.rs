//! What must come before what: an item's own prerequisites, and in a plan that marks items `[P]`, the
//! order of its lines.

use std::collections::VecDeque;

use super::Item;
use super::prerequisites::Prerequisites;

pub struct Order {
    /// What each item itself says that it comes after.
    stated: Vec<Vec<usize>>,
    flaws: Vec<Option<String>>,
    /// The items by the time at which they are due. One that waits for a later line is due after that.
    sequence: Vec<usize>,
    /// For each item, how many of `sequence` must be there first.
    barriers: Vec<usize>,
    /// For each item, where the items that may run beside it start.
    groups: Vec<usize>,
    /// For each item, the last line that it waits for, or else its own.
    reaches: Vec<usize>,
}

impl Order {
    pub(super) fn of(items: &[Item<'_>], prerequisites: Vec<Prerequisites>) -> Self {
        let stated: Vec<Vec<_>> =
            prerequisites.iter().map(|one| one.places.iter().copied().collect()).collect();
        let (reaches, is_blocked) = reaches(&stated);
        let flaw = |(place, prerequisites): (usize, &Prerequisites)| {
            if let Some(unknown) = prerequisites.unknown.first() {
                return Some(format!("{} waits for {unknown}", items[place].name()));
            }
            let cycle = is_blocked[place].then(|| cycle_through(&stated, place))??;
            let names: Vec<_> = cycle.iter().map(|place| items[*place].name()).collect();
            let names = crate::model::text::abbreviate(&names.join(" after "), 200);
            Some(format!("{} is in a cycle: {names}", items[place].name()))
        };
        let flaws = prerequisites.iter().enumerate().map(flaw).collect();
        let groups = groups(items);
        let mut sequence: Vec<_> = (0..items.len()).collect();
        sequence.sort_by_key(|place| reaches[*place]);
        let barrier = |start: &usize| sequence.partition_point(|place| reaches[*place] < *start);
        let barriers = groups.iter().map(barrier).collect();
        Self { stated, flaws, sequence, barriers, groups, reaches }
    }

    pub fn stated(&self, place: usize) -> &[usize] {
        &self.stated[place]
    }

    /// Why it can never be ready as the plan is written.
    pub fn flaw(&self, place: usize) -> Option<&str> {
        self.flaws[place].as_deref()
    }

    /// All that the order of the lines puts before it. It is the start of the same list for every item.
    pub fn earlier(&self, place: usize) -> &[usize] {
        &self.sequence[..self.barriers[place]]
    }

    /// What it comes right after.
    pub fn after(&self, place: usize) -> Vec<usize> {
        let earlier = self.earlier(place);
        let last_group = earlier.last().map(|last| self.groups[self.reaches[*last]]);
        let nearest =
            earlier.iter().rev().take_while(|one| Some(self.reaches[**one]) >= last_group);
        let mut after: Vec<_> = nearest.chain(self.stated(place)).copied().collect();
        after.sort_unstable();
        after.dedup();
        after
    }
}

/// A run of `[P]` items under one heading is a group. With no `[P]` at all, the whole plan is one.
fn groups(items: &[Item<'_>]) -> Vec<usize> {
    let is_parallel: Vec<_> = items.iter().map(Item::is_parallel).collect();
    let mut starts = vec![0; items.len()];
    if is_parallel.contains(&true) {
        for place in 1..items.len() {
            let is_beside = is_parallel[place - 1]
                && is_parallel[place]
                && items[place - 1].task.section == items[place].task.section;
            starts[place] = if is_beside { starts[place - 1] } else { place };
        }
    }
    starts
}

/// The last place that each item waits for through any others, and whether it is in or behind a cycle.
fn reaches(stated: &[Vec<usize>]) -> (Vec<usize>, Vec<bool>) {
    let mut dependents = vec![Vec::new(); stated.len()];
    for (place, after) in stated.iter().enumerate() {
        after.iter().for_each(|prerequisite| dependents[*prerequisite].push(place));
    }
    let mut reaches: Vec<_> = (0..stated.len()).collect();
    let mut unsettled: Vec<_> = stated.iter().map(Vec::len).collect();
    let mut settled: Vec<_> = (0..stated.len()).filter(|place| unsettled[*place] == 0).collect();
    while let Some(place) = settled.pop() {
        for &dependent in &dependents[place] {
            reaches[dependent] = reaches[dependent].max(reaches[place]);
            unsettled[dependent] -= 1;
            if unsettled[dependent] == 0 {
                settled.push(dependent);
            }
        }
    }
    (reaches, unsettled.into_iter().map(|count| count > 0).collect())
}

/// The shortest way from `start` back to it.
fn cycle_through(stated: &[Vec<usize>], start: usize) -> Option<Vec<usize>> {
    let mut came_from = vec![None; stated.len()];
    let mut queue = VecDeque::from([start]);
    while came_from[start].is_none() {
        let place = queue.pop_front()?;
        for &next in &stated[place] {
            if came_from[next].is_none() {
                came_from[next] = Some(place);
                queue.push_back(next);
            }
        }
    }
    let back = std::iter::successors(came_from[start], |place| came_from[*place]);
    let mut cycle: Vec<_> =
        [start].into_iter().chain(back.take_while(|place| *place != start)).collect();
    cycle.push(start);
    cycle.reverse();
    Some(cycle)
}
