//! Changing one passage or one task of a document, found by its text.

use super::tasks::{self, Task};
use super::{lines, plan};
use crate::error::{Code, Error, Result};
use crate::model::text::abbreviate;
use crate::model::words::fold;

const MOST_SHOWN: usize = 5;

/// `document` with `new` in place of `old`, which must stand there exactly once.
pub fn replace(document: &str, old: &str, new: &str) -> Result<String> {
    // Matches may overlap, as in `aaa`.
    let next = |from: usize| Some(from + document.get(from..)?.find(old)?);
    let places: Vec<_> = std::iter::successors(next(0), |at| {
        next(document.ceil_char_boundary(at + 1)).filter(|next| next > at)
    })
    .take(MOST_SHOWN + 1)
    .collect();
    match places[..] {
        [at] => Ok([&document[..at], new, &document[at + old.len()..]].concat()),
        [] => {
            let all = lines(document).scan(0, |offset, line| {
                Some((std::mem::replace(offset, *offset + line.len()), line))
            });
            let wanted = lines(old).find(|line| !document.contains(line.trim())).unwrap_or(old);
            let message = format!(
                "the pad does not hold that text{}",
                listed(document, "; near it are", nearest(all, wanted))
            );
            Err(Error::new(
                Code::PassageNotFound,
                message,
                "copy the text from the pad as it is now",
            ))
        }
        _ => {
            let message =
                format!("the pad holds that text more than once{}", listed(document, "", places));
            Err(Error::new(Code::AmbiguousPassage, message, "give more of the text around it"))
        }
    }
}

/// `document` with the task `item` ticked or not. An id counts before a whole text, and that before a part.
pub fn tick(document: &str, item: &str, is_done: bool) -> Result<String> {
    let unlisted = item.trim().trim_start_matches(['-', '*', ' ']);
    let wanted = plan::plain(&plan::unmarked(
        ["[ ]", "[x]", "[X]"].iter().find_map(|mark| unlisted.strip_prefix(mark)).unwrap_or(item),
    ));
    let tasks = tasks::tasks(document);
    let text = |task: &Task| &document[task.line.clone()];
    let plain = |task: &Task| plan::plain(&plan::unmarked(text(task)));
    let tiers: [&dyn Fn(&Task) -> bool; 4] = [
        &|task| !task.is_step && plan::has_id(text(task), item),
        &|task| plan::has_id(text(task), item),
        &|task| plain(task) == wanted,
        &|task| !wanted.is_empty() && plain(task).contains(&wanted),
    ];
    let matching = |is_match: &dyn Fn(&Task) -> bool| -> Vec<_> {
        tasks.iter().filter(|task| is_match(task)).collect()
    };
    let found = tiers.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default();
    match found[..] {
        [task] if task.is_ticked == is_done => Ok(document.to_owned()),
        [Task { checkbox, .. }] => {
            Ok([&document[..checkbox.start], tasks::checkbox(is_done), &document[checkbox.end..]]
                .concat())
        }
        [] => {
            let near = nearest(tasks.iter().map(|task| (task.line.start, text(task))), item);
            let message =
                format!("the pad has no such task{}", listed(document, "; near it are", near));
            Err(Error::new(Code::PassageNotFound, message, "name a `- [ ]` item by its text"))
        }
        _ => {
            let places = found.iter().map(|task| task.line.start).collect();
            let message =
                format!("more than one task has that text{}", listed(document, "", places));
            Err(Error::new(
                Code::AmbiguousPassage,
                message,
                "give more of the task's text, or patch the line with the one before it",
            ))
        }
    }
}

/// The offsets of the three `candidates` that are most like `wanted`.
fn nearest<'t>(candidates: impl Iterator<Item = (usize, &'t str)>, wanted: &str) -> Vec<usize> {
    let wanted = fold(&abbreviate(wanted, 300));
    let likeness = |(at, text): (usize, &str)| {
        (strsim::sorensen_dice(&fold(&abbreviate(text, 300)), &wanted), at)
    };
    let mut ranked: Vec<_> =
        candidates.map(likeness).filter(|(likeness, _)| *likeness > 0.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(3).map(|(_, at)| at).collect()
}

/// The lines that hold `offsets`, below `lead`.
fn listed(document: &str, lead: &str, offsets: Vec<usize>) -> String {
    let line = |at: &usize| {
        let start = document[..*at].rfind('\n').map_or(0, |end| end + 1);
        let text = document[start..].lines().next().unwrap_or_default();
        format!(
            "\n  line {}: {}",
            document[..start].matches('\n').count() + 1,
            crate::model::text::shorten(text, 200)
        )
    };
    let lines: String = offsets.iter().take(MOST_SHOWN).map(line).collect();
    if lines.is_empty() { lines } else { format!("{lead}:{lines}") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_passage_is_replaced_exactly_when_it_stands_once(document in "[aé\n]{0,12}", old in "[aé\n]{1,3}") {
            let count = document.char_indices().filter(|(at, _)| document[*at..].starts_with(&old)).count();
            prop_assert_eq!(replace(&document, &old, "X").ok(), (count == 1).then(|| document.replacen(&old, "X", 1)));
        }

        #[test]
        fn a_tick_changes_one_box_at_most(document in "(- |  |\\[ \\] |\\[x\\] |é|b|\n|```\n|> ){0,16}") {
            if let Ok(ticked) = tick(&document, "é", true) {
                prop_assert_eq!(ticked.replace("[x]", "[ ]"), document.replace("[x]", "[ ]"));
                prop_assert!(ticked.matches("[x]").count() <= document.matches("[x]").count() + 1);
            }
        }
    }
}
