//! A task list read as a plan. Each outermost task is one item of work.

mod id;
mod mark;
mod merge;
mod order;
mod paths;
mod prerequisites;

use std::collections::BTreeMap;
use std::ops::Range;

pub use self::mark::Mark;
pub use self::merge::settle;
use self::order::Order;
use super::tasks::{self, Task};
use crate::error::{Code, Error, Result};
use crate::model::text::{abbreviate, squeeze};
use crate::model::words::fold;

const LONGEST_NAME: usize = 60;
/// How spec-kit and cc-sdd say that an item may run beside others.
const PARALLEL: [&str; 2] = ["[P]", "(P)"];

pub struct Plan<'d> {
    document: &'d str,
    pub items: Vec<Item<'d>>,
    /// The ids of steps and the numbers of a numbered list, each with the place of its item.
    steps: Vec<(&'d str, usize)>,
    pub order: Order,
}

pub struct Item<'d> {
    pub id: Option<&'d str>,
    /// Its first paragraph on one line, without the mark.
    pub text: String,
    /// The lines below that.
    pub details: &'d str,
    pub status: Status,
    task: Task,
    /// Where its mark is or would go, with the space before it.
    mark_at: Range<usize>,
}

/// All of an item that padlog ever writes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub is_ticked: bool,
    pub mark: Option<Mark>,
}

impl Status {
    /// One that was done and is no longer ticked is to be done again, by anyone.
    pub fn holder(&self) -> Option<&Mark> {
        self.mark.as_ref().filter(|mark| !self.is_ticked && !mark.is_done)
    }
}

impl<'d> Plan<'d> {
    pub fn of(document: &'d str) -> Self {
        let mut items = Vec::new();
        let mut steps = Vec::new();
        for task in tasks::tasks(document) {
            if !task.is_step {
                items.push(Item::of(document, task));
            } else if let Some(id) = id::leading(&document[task.line]) {
                steps.push((id, items.len() - 1));
            }
        }
        steps.extend(list_numbers(document, &items));
        let order = Order::of(&items, prerequisites::of_each(&items, &steps));
        Self { document, items, steps, order }
    }

    pub fn has_open_task(document: &str) -> bool {
        tasks::tasks(document).iter().any(|task| !task.is_step && !is_closed(document, task))
    }

    /// The place of the item that `typed` names: by its id, its text, or a part of that.
    pub fn find(&self, typed: &str) -> Result<usize> {
        let wanted = plain(typed);
        let is_id = |id: &str| id::named(typed).is_some_and(|typed| typed.eq_ignore_ascii_case(id));
        type Tier<'t> = &'t dyn Fn(usize, &Item<'_>) -> bool;
        let tiers: [Tier<'_>; 4] = [
            &|_, item| item.id.is_some_and(is_id),
            &|_, item| plain(&item.text) == wanted || plain(&item.name()) == wanted,
            &|place, _| self.steps.iter().any(|(id, owner)| *owner == place && is_id(id)),
            &|_, item| !wanted.is_empty() && plain(&item.text).contains(&wanted),
        ];
        for is_match in tiers {
            let found: Vec<_> =
                self.items.iter().enumerate().filter(|(at, item)| is_match(*at, item)).collect();
            if let [(only, _)] = found[..] {
                return Ok(only);
            }
            if !found.is_empty() {
                let line =
                    |(_, item): &(_, &Item<'_>)| format!("\n  {}", abbreviate(&item.text, 200));
                let lines: String = found.iter().take(5).map(line).collect();
                let message = format!("\"{typed}\" names {} items:{lines}", found.len());
                return Err(Error::new(Code::AmbiguousPassage, message, "give more of its text"));
            }
        }
        let message = format!("the plan has no item \"{typed}\"");
        Err(Error::new(Code::ItemNotFound, message, "name one by its id, or by a part of its text"))
    }

    /// The document with these items in another status. The places must ascend.
    pub fn with(&self, changes: &[(usize, Status)]) -> String {
        let mut document = String::with_capacity(self.document.len());
        let mut copied = 0;
        for (place, status) in changes {
            let Item { task, mark_at, status: old, .. } = &self.items[*place];
            if status.is_ticked != old.is_ticked {
                document += &self.document[copied..task.checkbox.start];
                document += tasks::checkbox(status.is_ticked);
                copied = task.checkbox.end;
            }
            if status.mark != old.mark {
                document += &self.document[copied..mark_at.start];
                document.extend(status.mark.iter().map(|mark| format!(" {mark}")));
                copied = mark_at.end;
            }
        }
        document + &self.document[copied..]
    }
}

impl<'d> Item<'d> {
    fn of(document: &'d str, task: Task) -> Self {
        let line = &document[task.line.clone()];
        let (mark, within) = match Mark::find_in(line) {
            Some((mark, within)) => (Some(mark), within),
            None => {
                // A backslash breaks the line only as its last character.
                let text =
                    Some(line.trim_end_matches(['\\', ' ', '\t'])).filter(|text| !text.is_empty());
                let end = text.unwrap_or(line).len();
                (None, end..end)
            }
        };
        let below = document[task.line.end..task.end].split_once('\n').map_or("", |(_, rest)| rest);
        let wrapped: usize =
            super::lines(below).take_while(|line| goes_on(line)).map(str::len).sum();
        let (wrapped, details) = below.split_at(wrapped);
        let text = squeeze(&[&line[..within.start], &line[within.end..], " ", wrapped].concat());
        Self {
            id: id::leading(line),
            text,
            details: details.trim_start_matches('\n').trim_end(),
            status: Status { is_ticked: is_closed(document, &task), mark },
            mark_at: task.line.start + within.start..task.line.start + within.end,
            task,
        }
    }

    /// Its id, or else the start of its text.
    pub fn name(&self) -> String {
        self.id.map_or_else(
            || abbreviate(prerequisites::title(&self.text), LONGEST_NAME),
            str::to_owned,
        )
    }

    /// What may be the files and folders that it is about.
    pub fn paths(&self) -> Vec<paths::Named<'_>> {
        [&self.text, self.details].into_iter().flat_map(paths::named_in).collect()
    }

    fn is_parallel(&self) -> bool {
        let mut words = self.text.split(' ').map(|word| word.trim_matches(['*', '`']));
        words.any(|word| {
            PARALLEL.contains(&word) || word.split_inclusive(']').any(|tag| tag == PARALLEL[0])
        })
    }
}

/// A person drops an item by striking it through.
fn is_closed(document: &str, task: &Task) -> bool {
    let line = &document[task.line.clone()];
    task.is_ticked || (line.starts_with("~~") && unmarked(line).ends_with("~~"))
}

/// The numbers of the items that have no id. One that several lists use names nothing.
fn list_numbers<'d>(document: &'d str, items: &[Item<'d>]) -> Vec<(&'d str, usize)> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (place, item) in items.iter().enumerate().filter(|(_, item)| item.id.is_none()) {
        if let Some(number) = item.task.number.clone() {
            places.entry(&document[number]).or_default().push(place);
        }
    }
    places.retain(|_, places| places.len() == 1);
    places.into_iter().map(|(number, places)| (number, places[0])).collect()
}

/// Whether `typed` is the id that a task's `line` starts with.
pub fn has_id(line: &str, typed: &str) -> bool {
    id::leading(line)
        .zip(id::named(typed))
        .is_some_and(|(id, typed)| id.eq_ignore_ascii_case(typed))
}

/// `line` without its mark.
pub fn unmarked(line: &str) -> String {
    let mark = Mark::find_in(line).map_or(0..0, |(_, within)| within);
    [&line[..mark.start], &line[mark.end..]].concat()
}

/// The form in which the texts of tasks are compared.
pub fn plain(text: &str) -> String {
    fold(&squeeze(&text.replace(['`', '*'], "")))
}

/// Whether `line` continues the paragraph above it. One at the margin is more likely a note that was appended.
fn goes_on(line: &str) -> bool {
    let is_indented = line.starts_with(char::is_whitespace);
    let line = line.trim();
    is_indented
        && !line.is_empty()
        && tasks::after_bullet(line).is_none()
        && !line.starts_with(['>', '#', '|', '~'])
        && !line.starts_with("```")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use proptest::prelude::*;

    use super::*;

    /// Each item as its name, what it comes after, and what is wrong with that.
    fn outline(document: &str) -> String {
        let plan = Plan::of(document);
        let line = |(place, item): (usize, &Item<'_>)| {
            let after: Vec<_> =
                plan.order.after(place).iter().map(|at| plan.items[*at].name()).collect();
            let flaw = plan.order.flaw(place).map_or(String::new(), |flaw| format!(" ! {flaw}"));
            format!("{} <{}>{flaw}\n", item.name(), after.join(" "))
        };
        plan.items.iter().enumerate().map(line).collect()
    }

    #[test]
    fn items_are_the_outermost_tasks() {
        let document = "# Plan\n- [ ] F1 Cap\n  - [ ] a step\n* [X] **T012** Bold\n\n1. [ ] 2.1. Numbered\n\
            - Group\n  - [ ]* [ABC-7] Optional\n- [-] `F4`: Under way\n- [ ] No id\n  at all\n- [x](link) no\n\
            ```\n- [ ] F9 code\n```\n<!--\n- [ ] F8 comment\n-->\n> - [ ] OAuth2 login\n";
        expect![[r#"
            F1 <>
            T012 <>
            2.1 <>
            ABC-7 <>
            F4 <>
            No id at all <>
            OAuth2 login <>
        "#]]
        .assert_eq(&outline(document));
    }

    #[test]
    fn a_numbered_list_s_numbers_name_its_items() {
        let document = "1. [ ] One\n2. [ ] Two (after 1)\n3. [ ] Three after step 2\n4. [ ] Wait after 3 tries\nA note\n";
        let expected = "One <>\nTwo <One>\nThree after step 2 <Two>\nWait after 3 tries <>\n";
        assert_eq!(outline(document), expected);
        assert_eq!(Plan::of(document).find("2").unwrap(), 1);
    }

    #[test]
    fn an_item_that_is_struck_through_is_closed() {
        let plan = Plan::of("- [ ] ~~A1 Dropped~~\n- [ ] ~~Old~~ New (after A1)\n");
        assert!(plan.items[0].status.is_ticked && !plan.items[1].status.is_ticked);
        assert_eq!(plan.order.after(1), [0]);
    }

    #[test]
    fn prerequisites_are_read_as_people_write_them() {
        for (text, expected) in [
            ("(after F1)", "<F1>"),
            ("AFTER f1, F2 and F3.", "<F1 F2 F3>"),
            ("— Depends on: **F1** & `F3`", "<F1 F3>"),
            ("[blocked by F1-F3]", "<F1 F2 F3>"),
            ("(depends on F1 through F2; also after F3)", "<F1 F2 F3>"),
            ("(after F1 (the cap), F2)", "<F1 F2>"),
            ("after F1 lands", "<F1>"),
            ("after both F1 and F2", "<F1 F2>"),
            ("\n  - _Depends: F2_", "<F2>"),
            ("\n  - **Blocked by:** F1, F2", "<F1 F2>"),
            ("\n  wrapped (after\n  F2)", "<F2>"),
            ("(after 7.1)", "<F3>"),
            ("(after cap the fare)", "<F1>"),
            ("(after cap the fare and receipt)", "<F1 F3>"),
            ("after \"the receipt\"", "<F3>"),
            ("depends on the receipt", "<F3>"),
            ("Retry after a timeout", "<>"),
            ("Retry after 3 seconds, or after 401", "<>"),
            ("(after 30s)", "<>"),
            ("Clean up after S3 uploads", "<>"),
            ("It depends on OAuth2", "<>"),
            ("(after lunch)", "<>"),
            ("no longer blocked by F1", "<>"),
            ("thereafter F1", "<>"),
            ("like F1", "<>"),
            ("after F9 lands", "<> ! F5 waits for F9, which is not in the plan"),
            ("(after F1, X9)", "<F1> ! F5 waits for X9, which is not in the plan"),
            ("(after F5)", "<F5> ! F5 is in a cycle: F5 after F5"),
        ] {
            let plan = "- [ ] F1 Cap the fare\n- [ ] F2 Add a timeout\n- [ ] F3 Print the receipt\n  - [ ] 7.1 Step\n";
            let outline = outline(&format!("{plan}- [ ] F5 Do it {text}\n"));
            assert_eq!(outline.lines().last().unwrap(), format!("F5 {expected}"), "{text}");
        }
    }

    #[test]
    fn a_number_is_a_name_only_where_it_counts_nothing() {
        expect![[r#"
            1 <>
            2 <>
            3 <1 2>
            4 <2>
            5 <> ! 5 waits for 9, which is not in the plan
        "#]]
        .assert_eq(&outline(
            "- [ ] 1. A\n- [ ] 2. Retry after 1 second or after 404\n- [ ] 3. C (after 1 and 2)\n\
             - [ ] 4. D after task 2 is in\n- [ ] 5. E (depends on 9)\n",
        ));
    }

    #[test]
    fn a_cycle_holds_its_own_items() {
        expect![[r#"
            A1 <A2> ! A1 is in a cycle: A1 after A2 after A1
            A2 <A1> ! A2 is in a cycle: A2 after A1 after A2
            A3 <A2>
            A4 <>
        "#]]
        .assert_eq(&outline(
            "- [ ] A1 after A2\n- [ ] A2 after A1\n- [ ] A3 after A2\n- [ ] A4 free\n",
        ));
    }

    #[test]
    fn only_marked_items_run_side_by_side() {
        expect![[r#"
            T1 <>
            T2 <T1>
            T3 <T1>
            T4 <T2 T3>
            T5 <T4 T7>
            T6 <T4>
            T7 <T6>
            T8 <T5 T7>
        "#]]
        .assert_eq(&outline(
            "- [ ] T1 a\n- [ ] T2 [P] b\n- [ ] T3 [P][US1] c\n## Phase 2\n- [ ] T4 [P] d\n\
             - [ ] T5 e (depends on T7)\n- [ ] T6 f\n- [ ] T7 g\n- [ ] T8 h\n",
        ));
    }

    #[test]
    fn an_id_is_found_before_a_mention_of_it() {
        let plan = Plan::of(
            "- [ ] F10 x\n- [ ] F1 Cap\n- [ ] F2 Show the cap (after F1)\n  - [ ] 2.1 y\n",
        );
        for (typed, place) in [("F1", 1), ("f1:", 1), ("show", 2), ("2.1", 2), ("F1 cap", 1)] {
            assert_eq!(plan.find(typed).unwrap(), place, "{typed}");
        }
        assert_eq!(plan.find("cap").unwrap_err().code, Code::AmbiguousPassage);
        assert_eq!(plan.find("F3").unwrap_err().code, Code::ItemNotFound);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn marking_changes_nothing_else(
            document in r"(\n- \[ \] |\n  - \[x\] |\n> 1\. \[ \]\* |F1|F2|2\.1| after |\(|\)|, |-|é|\[P\]|\n|\n# |```|\\| |\t|a/b\.rs){0,24}",
            by in "[a )(@%é\n<`]{1,5}",
            branch in proptest::option::of("[a)(@%é,<`]{1,5}"),
        ) {
            let plan = Plan::of(&document);
            let mark = Mark { by, branch, clone: Some("ab12".into()), ..Mark::default() };
            let marked = |item: &Item<'_>| Status { mark: Some(mark.clone()), ..item.status.clone() };
            let taken = plan.with(&Vec::from_iter(plan.items.iter().map(marked).enumerate()));
            let again = Plan::of(&taken);
            prop_assert_eq!(again.items.len(), plan.items.len());
            for (before, after) in plan.items.iter().zip(&again.items) {
                prop_assert_eq!((&before.text, before.id, marked(before)), (&after.text, after.id, after.status.clone()));
                prop_assert_eq!(before.paths().len(), after.paths().len());
            }
            let statuses = plan.items.iter().map(|item| item.status.clone());
            prop_assert_eq!(again.with(&Vec::from_iter(statuses.enumerate())), document.clone());
        }
    }
}
