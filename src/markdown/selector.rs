//! Selectors: the names by which people pick one heading.

use std::collections::{HashMap, HashSet};

use super::outline::{self, Heading};
use crate::error::{Code, Error, Result, advice, command};
use crate::model::text::{abbreviate, squeeze};
use crate::model::words::fold;

const SEPARATOR: &str = " > ";
/// A longer heading is cut in selectors, so that they stay typeable and cheap to build.
const LONGEST_NAME: usize = 200;
const CHOICES_SHOWN: usize = 40;

/// A document's headings, each with a selector that picks it and no other.
pub struct Sections {
    pub headings: Vec<Heading>,
    pub selectors: Vec<String>,
}

impl Sections {
    pub fn of(document: &str) -> Self {
        let headings = outline::headings(document);
        Self { selectors: assign(&headings), headings }
    }

    /// The index of the one heading that `selector` picks.
    pub fn select(&self, selector: &str) -> Result<usize> {
        self.find(selector)?.ok_or_else(|| self.missing(selector))
    }

    /// Like [`Self::select`], but a missing heading is no error.
    pub fn find(&self, selector: &str) -> Result<Option<usize>> {
        let wanted = comparable(selector);
        let steps: Vec<_> = selector.split('>').map(comparable).collect();
        let spaced_steps: Vec<_> = wanted.split(SEPARATOR).map(str::to_owned).collect();
        let tiers: [&dyn Fn(usize) -> bool; 4] = [
            &|index| comparable(&self.selectors[index]) == wanted,
            &|index| comparable(&self.headings[index].text) == wanted,
            &|index| self.lies_at(index, &spaced_steps),
            &|index| self.lies_at(index, &steps),
        ];
        for is_match in tiers {
            let matches: Vec<_> =
                (0..self.headings.len()).filter(|index| is_match(*index)).collect();
            match matches[..] {
                [] => {}
                [only] => return Ok(Some(only)),
                _ => return Err(self.ambiguous(selector, &matches)),
            }
        }
        Ok(None)
    }

    /// The selector of the innermost section that holds the byte at `offset`.
    pub fn at(&self, offset: usize) -> Option<&str> {
        let following = self.headings.partition_point(|heading| heading.start <= offset);
        Some(&self.selectors[following.checked_sub(1)?])
    }

    /// Whether the last step names the heading, and the others name ancestors in order.
    fn lies_at(&self, index: usize, steps: &[String]) -> bool {
        let is_named = |index: usize, step: &String| {
            let Heading { text, plain, .. } = &self.headings[index];
            [text, plain]
                .iter()
                .any(|name| name.len() <= 4 * LONGEST_NAME && comparable(name) == *step)
        };
        let mut above = ancestors(&self.headings, index).skip(1);
        steps.split_last().is_some_and(|(last, parents)| {
            is_named(index, last)
                && parents.iter().rev().all(|step| above.any(|up| is_named(up, step)))
        })
    }

    fn ambiguous(&self, selector: &str, matches: &[usize]) -> Error {
        Error::new(
            Code::AmbiguousSection,
            format!("\"{selector}\" names {} sections:{}", matches.len(), self.choices(matches)),
            "run the command again with one of those selectors",
        )
    }

    pub(super) fn missing(&self, selector: &str) -> Error {
        let all: Vec<_> = (0..self.headings.len()).collect();
        let present = match all.len() {
            0 => "the pad has no headings".into(),
            _ => format!("the pad has:{}", self.choices(&all)),
        };
        Error::new(
            Code::SectionNotFound,
            format!("no section \"{selector}\"; {present}"),
            advice![
                "pick a selector from ",
                command("pad read ID --headings", "pad_read(id, headings: true)"),
                ", or add the section with ",
                command(
                    "pad append ID --section S --create",
                    "pad_append(id, section, text, create: true)"
                ),
            ],
        )
    }

    fn choices(&self, indices: &[usize]) -> String {
        let shown = indices.iter().take(CHOICES_SHOWN);
        let mut list: String =
            shown.map(|index| format!("\n  {}", self.selectors[*index])).collect();
        if indices.len() > CHOICES_SHOWN {
            list += &format!("\n  and {} more", indices.len() - CHOICES_SHOWN);
        }
        list
    }
}

/// The form in which selectors are compared.
pub(super) fn comparable(selector: &str) -> String {
    let text = fold(&typeable(selector));
    let steps: Vec<_> =
        text.split(SEPARATOR).map(|step| step.trim_start_matches(['#', ' '])).collect();
    steps.join(SEPARATOR)
}

fn typeable(text: &str) -> String {
    squeeze(&text.replace(|c: char| c.is_control() && !c.is_whitespace(), ""))
}

/// The heading itself, then its ancestors from the nearest on.
fn ancestors(headings: &[Heading], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |index| headings[*index].parent)
}

/// Gives each heading its name if that is unique, else the shortest unique path, else its
/// name and its place among its namesakes.
fn assign(headings: &[Heading]) -> Vec<String> {
    let names: Vec<_> =
        headings.iter().map(|h| abbreviate(&typeable(&h.text), LONGEST_NAME)).collect();
    let mut selectors: Vec<Option<String>> = vec![None; headings.len()];
    let mut taken = HashSet::from([String::new()]);
    for depth in 1..=6 {
        let mut holders: HashMap<String, Vec<(usize, String)>> = HashMap::new();
        for index in (0..headings.len()).filter(|index| selectors[*index].is_none()) {
            let mut path: Vec<_> =
                ancestors(headings, index).take(depth).map(|up| &*names[up]).collect();
            if path.len() == depth && !path.contains(&"") {
                path.reverse();
                let path = path.join(SEPARATOR);
                holders.entry(comparable(&path)).or_default().push((index, path));
            }
        }
        for (key, mut holders) in holders {
            if taken.insert(key) && holders.len() == 1 {
                let (index, path) = holders.remove(0);
                selectors[index] = Some(path);
            }
        }
    }
    let mut places: HashMap<String, usize> = HashMap::new();
    let numbered = |(selector, name): (Option<String>, &String)| {
        let place = places.entry(comparable(name)).or_default();
        *place += 1;
        selector.unwrap_or_else(|| {
            loop {
                let candidate = format!("{name} [{place}]").trim_start().to_owned();
                if taken.insert(comparable(&candidate)) {
                    return candidate;
                }
                *place += 1;
            }
        })
    };
    selectors.into_iter().zip(&names).map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PAD: &str = "# API\n## Risks\n# UI\n## Risks\n### `Cafe\u{301}`\n# Log\n# Log\n# a > b\n";

    #[test]
    fn selectors_are_as_short_as_they_can_be() {
        assert_eq!(
            Sections::of(PAD).selectors,
            [
                "API",
                "API > Risks",
                "UI",
                "UI > Risks",
                "`Cafe\u{301}`",
                "Log [1]",
                "Log [2]",
                "a > b"
            ]
        );
    }

    #[test]
    fn spelling_is_forgiving() {
        let sections = Sections::of(PAD);
        for (selector, index) in [
            ("## api", 0),
            ("# ui > ## RISKS", 3),
            ("API>Risks", 1),
            ("CAFÉ", 4),
            ("ui > café", 4),
            ("A > B", 7),
        ] {
            assert_eq!(sections.select(selector).unwrap(), index, "{selector}");
        }
        for twins in ["Risks", "log"] {
            assert_eq!(sections.select(twins).unwrap_err().code, Code::AmbiguousSection);
        }
        assert_eq!(sections.select("API > Café").unwrap_err().code, Code::SectionNotFound);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_heading_has_a_selector_of_its_own(
            document in "(#{1,3} (a|A|b|a > b|a \\[2\\]|\\[1\\]|#a|\\*a\\*|>|a >|\u{1b}|)\n){1,12}",
        ) {
            let sections = Sections::of(&document);
            for (index, selector) in sections.selectors.iter().enumerate() {
                prop_assert_eq!(sections.select(selector).unwrap(), index);
            }
        }
    }
}
