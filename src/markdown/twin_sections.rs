//! A section that both sides of a merge made becomes one section with both texts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::outline::{self, Heading};
use super::selector::comparable;
use super::{collision, is_blank, lines, splice};

/// A heading with all below it. Each text takes the blank lines above it, and none below.
struct Section<'t> {
    name: String,
    level: usize,
    heading: &'t str,
    text: String,
    children: Vec<Section<'t>>,
    /// It is part of a collision, whose markers must stay around it.
    is_marked: bool,
}

/// `merged` with its twin sections folded. Twins that one of the `sides` had by itself are meant.
pub fn fold(merged: String, sides: [&[Heading]; 2]) -> String {
    let headings = outline::headings(&merged);
    let meant: HashSet<_> = sides.into_iter().flat_map(twin_names).collect();
    if twin_names(&headings).is_subset(&meant) {
        return merged;
    }
    let (top, sections, bottom) = parse(&merged, &headings);
    let sections = without_twins(sections, &meant);
    let mut expected = Vec::new();
    let mut folded = top.to_owned();
    write(&sections, &mut folded, &mut expected);
    folded.push_str(bottom);
    // Text that has moved may leave a block open, and twins are better than a hidden heading.
    let found = outline::headings(&folded).into_iter().map(|heading| comparable(&heading.text));
    if found.eq(expected) { folded } else { merged }
}

/// The names that two headings below one parent have.
fn twin_names(headings: &[Heading]) -> HashSet<String> {
    let mut seen = HashSet::new();
    let named = headings.iter().map(|heading| (heading.parent, comparable(&heading.text)));
    named.filter(|sibling| !seen.insert(sibling.clone())).map(|(_, name)| name).collect()
}

/// The text above all sections, the sections, and the blank lines that end the document.
fn parse<'t>(document: &'t str, headings: &[Heading]) -> (&'t str, Vec<Section<'t>>, &'t str) {
    let above_blanks = |offset: usize| {
        let blanks = lines(&document[..offset]).rev().take_while(|line| is_blank(line));
        offset - blanks.map(str::len).sum::<usize>()
    };
    let starts = headings.iter().map(|heading| heading.start).chain([document.len()]);
    let cuts: Vec<_> = starts.map(above_blanks).collect();
    let marked = collision::marked_ranges(document);
    let overlaps =
        |one: &Range<usize>, other: Range<usize>| one.start < other.end && other.start < one.end;

    // Going backwards, each section's children are complete before its own turn.
    let mut children: HashMap<Option<usize>, Vec<Section<'t>>> = HashMap::new();
    for (place, heading) in headings.iter().enumerate().rev() {
        let mut own_children = children.remove(&Some(place)).unwrap_or_default();
        own_children.reverse();
        children.entry(heading.parent).or_default().push(Section {
            name: comparable(&heading.text),
            level: heading.level,
            heading: &document[cuts[place]..heading.content_start],
            text: document[heading.content_start..cuts[place + 1]].to_owned(),
            children: own_children,
            is_marked: marked.iter().any(|range| overlaps(range, heading.section())),
        });
    }
    let mut sections = children.remove(&None).unwrap_or_default();
    sections.reverse();
    (&document[..cuts[0]], sections, &document[cuts[headings.len()]..])
}

fn without_twins<'t>(siblings: Vec<Section<'t>>, meant: &HashSet<String>) -> Vec<Section<'t>> {
    let mut kept = Vec::<Section<'t>>::new();
    let mut places = HashMap::new();
    for section in siblings {
        let twin = places.get(&section.name).map(|place: &usize| &mut kept[*place]);
        match twin.filter(|twin| !meant.contains(&section.name) && twin.can_take(&section)) {
            Some(twin) => twin.take(section),
            None => {
                places.insert(section.name.clone(), kept.len());
                kept.push(section);
            }
        }
    }
    for section in &mut kept {
        section.children = without_twins(std::mem::take(&mut section.children), meant);
    }
    kept
}

impl Section<'_> {
    fn can_take(&self, twin: &Self) -> bool {
        let can_nest = twin.children.iter().all(|child| child.level > self.level);
        can_nest && !self.is_marked && !twin.is_marked
    }

    /// Text that one has and the other starts with is said once.
    fn take(&mut self, twin: Self) {
        let [own, other] = [&self.text, &twin.text].map(|text| text.trim_start_matches('\n'));
        if other.starts_with(own) {
            self.text = twin.text;
        } else if !own.starts_with(other) {
            self.text = splice::append(&self.text, &twin.text);
        }
        self.children.extend(twin.children);
    }
}

fn write(sections: &[Section<'_>], document: &mut String, names: &mut Vec<String>) {
    for section in sections {
        document.extend([section.heading, &section.text]);
        names.push(section.name.clone());
        write(&section.children, document, names);
    }
}
