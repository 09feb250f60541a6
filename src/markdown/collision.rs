//! Both sides of a collision as text, between markers that are not Markdown structure.

use std::ops::Range;

use super::open_blocks::close_blocks;

const START: &str = "<<<<<<< sync: ";
const END: &str = ">>>>>>> sync: ";

/// Each of `versions` is a label and its text.
pub fn between_markers(versions: [(&str, &str); 2]) -> String {
    let [(first_label, first), (second_label, second)] = versions.map(|(label, text)| {
        let mut text = text.to_owned();
        if text.trim().is_empty() {
            text.clear();
        }
        super::end_line(&mut text);
        (label.replace(char::is_control, " "), text)
    });
    // Directly below text, the middle marker would make a heading of it.
    format!("{START}{first_label}\n{first}\n=======\n{second}{END}{second_label}\n")
}

/// `body`, then a collision that has no place in it.
pub fn appended(mut body: String, versions: [(&str, &str); 2]) -> String {
    close_blocks(&mut body);
    body + &between_markers(versions)
}

/// The bytes of each collision in `body`, markers included.
pub fn marked_ranges(body: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = None;
    let mut offset = 0;
    for line in super::lines(body) {
        if line.starts_with(START) {
            start.get_or_insert(offset);
        }
        offset += line.len();
        if line.starts_with(END) {
            ranges.extend(start.take().map(|start| start..offset));
        }
    }
    ranges
}

pub fn has_markers(body: &str) -> bool {
    body.lines().any(|line| line.starts_with(START) || line.starts_with(END))
}
