//! Paths as editors, compilers, code hosts and chat prompts write them.
//!
//! This takes the decoration off. Which reading is meant depends on the files, so the checkout
//! decides that.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::evidence::{Lines, Place};
use crate::error::{Code, Error, Result};

const ENCLOSURES: [(&str, &str); 10] = [
    ("【", "】"),
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("<", ">"),
    ("“", "”"),
    ("‘", "’"),
    ("(", ")"),
    ("[[", "]]"),
    ("[", "]"),
];
const LABELS: [&str; 8] =
    ["--> ", "File ", "at ", "#file:", "#folder:", "@file:", "modified: ", "new file: "];
const URL_STARTS: [&str; 5] =
    ["file://localhost", "file://", "vscode://file", "vscode-insiders://file", "cursor://file"];
/// What stands before a line's number, the longest first.
const LINE_MARKS: [&str; 15] = [
    "†L",
    "?plain=1#L",
    " on line ",
    " (lines ",
    ", lines ",
    " (line ",
    ", line ",
    " lines ",
    " line ",
    " (",
    "#L",
    ":L",
    ":",
    "#",
    "(",
];

/// The path in `typed`, and the lines that it names.
pub fn undecorated(typed: &str) -> Result<Place> {
    // Git quotes a name that is not ASCII, and writes its bytes as numbers.
    let unquoted = typed.contains('\\').then(|| git_unquoted(typed)).flatten();
    let text = unwrapped(unquoted.as_deref().unwrap_or(typed));
    let (path, lines) = split_lines(text).map_or((text, None), |(path, lines)| (path, Some(lines)));
    if lines.is_some_and(|Lines { from, to }| from == 0 || to < from) {
        return Err(Error::new(
            Code::BadInput,
            format!("\"{}\" does not name a range of lines", super::text::abbreviate(text, 200)),
            "write FILE, FILE:12 or FILE:12-20, counting from 1",
        ));
    }
    let path = unwrapped(path);
    let path = path.strip_suffix("?plain=1").unwrap_or(path);
    // Codex marks a cited file so.
    let path =
        path.strip_prefix("F:").filter(|rest| !rest.starts_with(['/', '\\'])).unwrap_or(path);
    let file = match URL_STARTS.iter().find_map(|start| path.strip_prefix(start)) {
        Some(encoded) => percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
        None => path.to_owned(),
    };
    Ok(Place { file, lines })
}

fn git_unquoted(typed: &str) -> Option<String> {
    let mut pieces = typed.trim().strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (octal, rest) = piece.split_at_checked(3)?;
        bytes.push(u8::from_str_radix(octal, 8).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The paths that `path` may stand for, the likeliest first.
pub fn readings(path: &str) -> Vec<String> {
    // In a glob, a backslash before a wildcard is an escape.
    let has_escape = path.split('\\').skip(1).any(|rest| rest.starts_with(['[', ']', '{', '}']));
    let slashed = match has_escape {
        true => path.to_owned(),
        false => path.replace("\\ ", " ").replace('\\', "/"),
    };
    let mentioned = slashed.strip_prefix('@').filter(|rest| !rest.starts_with('/'));
    let in_diff = slashed.strip_prefix("a/").or(slashed.strip_prefix("b/"));
    let mut readings: Vec<String> = Vec::new();
    // `@modal/page.tsx` may be a new directory, and `@notes.md` is a mention.
    let mut plain_forms = [mentioned, Some(&slashed), in_diff];
    if slashed.contains('/') {
        plain_forms.swap(0, 1);
    }
    for plain in plain_forms.into_iter().flatten() {
        let decoded = percent_decode_str(plain).decode_utf8_lossy().into_owned();
        for form in [plain.to_owned(), plain.nfc().collect(), plain.nfd().collect(), decoded] {
            if !form.is_empty() && !readings.contains(&form) {
                readings.push(form);
            }
        }
    }
    readings
}

/// Refuses what is more likely something else than the name of a file that is yet to be made.
/// `existing` tells whether a piece of it is a path in the checkout.
pub fn check_new_path(path: &str, existing: impl Fn(&str) -> bool) -> Result<()> {
    let refuse = |what: &str, hint: &str| {
        let message = format!("\"{}\" {what}", super::text::abbreviate(path, 200));
        Err(Error::new(Code::BadPath, message, hint))
    };
    let plain_form = "write a path in this checkout: src/a.rs, src/a.rs:10-20, src or 'src/*.rs'";
    if path.contains("://") || path.starts_with("www.") || path.contains("/blob/") && is_host(path)
    {
        return refuse("is a URL, not a path", plain_form);
    }
    if path.starts_with("~/") || path.starts_with("${") || is_variable(path) {
        return refuse("was not expanded by a shell", plain_form);
    }
    if path.starts_with([':', '!']) || path.get(1..3) == Some(":/") {
        return refuse("is not a path in this checkout", plain_form);
    }
    if path.contains(['\n', '\r', '\t', '`', '"', '<', '>', '|']) || path.starts_with("['") {
        return refuse("is not a single path", "give each path as an argument of its own");
    }
    let has_extension =
        |piece: &str| piece.rsplit('/').next().is_some_and(|name| name.contains('.'));
    if let Some((before, after)) = path.split_once([':', '#'])
        && (has_extension(before) || existing(before) || existing(after))
    {
        let hint =
            format!("padlog takes files and lines, not names of code or commits; {plain_form}");
        return refuse("is not understood", &hint);
    }
    // A file's name with something before or after it: `M a.rs`, `a.rs@10`, `a.rs[10]`.
    let is_edge = |c: char| " @+?†".contains(c) || (c == '[' && path.ends_with(']'));
    let is_file = |piece: &str| has_extension(piece) && existing(piece);
    let has_file_beside = |(at, edge): (usize, &str)| {
        is_file(&path[..at]) || (at <= 2 && is_file(path[at + edge.len()..].trim_start()))
    };
    if path.match_indices(is_edge).any(has_file_beside) {
        return refuse("is not understood", plain_form);
    }
    let is_group = path.contains('{');
    let is_separator = |c: char| c == ' ' || c == ';' || (c == ',' && !is_group);
    let pieces: Vec<_> = path.split(is_separator).filter(|piece| !piece.is_empty()).collect();
    // `docs/v1.2 notes.md` is one name.
    let ends_in_type = |piece: &str| {
        piece.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic))
    };
    if let [first, _, ..] = pieces[..]
        && ((has_extension(first)
            && (existing(first) || (first.contains('/') && ends_in_type(first))))
            || pieces.iter().all(|piece| existing(piece)))
    {
        return refuse("is not a single path", "give each path as an argument of its own");
    }
    Ok(())
}

fn is_host(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| first.ends_with(".com") || first.ends_with(".org"))
}

/// `$PWD/a.rs`, and not the route `$id.tsx`.
fn is_variable(path: &str) -> bool {
    let name = path.strip_prefix('$').and_then(|rest| rest.split('/').next());
    name.is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}

/// `text` without the quotes, labels and punctuation around it.
fn unwrapped(mut text: &str) -> &str {
    text = text.trim();
    while let Some(inner) = outer_layer_off(text).map(str::trim).filter(|inner| !inner.is_empty()) {
        text = inner;
    }
    text
}

fn outer_layer_off(text: &str) -> Option<&str> {
    let enclosed = |(open, close): &(&str, &str)| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        // `(shop)` is a directory of a web framework, and `(a)/(b)` is two.
        let is_one_file = inner.contains('.') && !inner.contains(close) && !inner.starts_with('.');
        (!["(", "["].contains(open) || is_one_file).then_some(inner)
    };
    let link_target = || Some(text.strip_prefix('[')?.strip_suffix(')')?.split_once("](")?.1);
    let quoted_mention = || text.strip_prefix('@').filter(|rest| rest.starts_with(['"', '`']));
    let sentence = || {
        let rest = text.strip_suffix([',', ';', ':', '.'])?;
        rest.ends_with(|c: char| !"./".contains(c)).then_some(rest)
    };
    ENCLOSURES
        .iter()
        .find_map(enclosed)
        .or_else(link_target)
        .or_else(quoted_mention)
        .or_else(|| LABELS.iter().find_map(|label| text.strip_prefix(label)))
        .or_else(sentence)
}

/// Cuts `text` at the first mark that lines follow.
fn split_lines(text: &str) -> Option<(&str, Lines)> {
    text.char_indices().skip(1).find_map(|(at, _)| {
        let (path, rest) = text.split_at(at);
        let lines =
            LINE_MARKS.iter().find_map(|mark| lines_after(mark, rest.strip_prefix(mark)?))?;
        // `notes (2)` and `take#2` are names.
        let is_certain = !rest.starts_with([' ', '(', '#']) || rest.starts_with("#L");
        (is_certain || path.contains('.')).then_some((path, lines))
    })
}

/// Reads `10`, `10-20`, `10:5` and their like, if nothing but a message follows.
fn lines_after(mark: &str, text: &str) -> Option<Lines> {
    let is_bracketed = mark.contains('(');
    let (from, rest) = number(text)?;
    let column_marks: &[&str] = if is_bracketed { &[",", ", ", ":"] } else { &[":", "C"] };
    let column = number_after(column_marks, rest);
    let rest = column.map_or(rest, |(_, rest)| rest);
    let (to, rest) = match number_after(&["-", "-L", "–", "–L", "..", ","], rest) {
        Some((to, after)) => match number_after(column_marks, after) {
            Some((_, after)) => (to, after),
            // `10:5-20` is a range of columns, and `10,5` is a line and a column.
            None if column.is_some() && mark == ":" => (from, after),
            None if rest.starts_with(',') => (to.max(from), after),
            None => (to, after),
        },
        None => (from, rest),
    };
    let rest = if is_bracketed { rest.strip_prefix(')')? } else { rest };
    let is_end = rest.is_empty() || [":", ", in ", " - "].iter().any(|end| rest.starts_with(end));
    is_end.then_some(Lines { from, to })
}

fn number_after<'t>(marks: &[&str], text: &'t str) -> Option<(usize, &'t str)> {
    marks.iter().find_map(|mark| number(text.strip_prefix(mark)?))
}

fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_tool_s_spelling_gives_the_file_and_its_lines() {
        for (typed, expected) in [
            ("a.rs:10:5", "a.rs:10"),
            ("a.rs:10:5-20", "a.rs:10"),
            ("a.rs:10:5-12:3", "a.rs:10-12"),
            ("a.rs:10,20", "a.rs:10-20"),
            ("a.rs:10–20", "a.rs:10-20"),
            ("a.rs:10:    let x = y[0]:1;", "a.rs:10"),
            ("a.rs:10:5: error: no", "a.rs:10"),
            ("a.ts(10,5): error TS1", "a.ts:10"),
            ("a.rs#L10C5-L20C1", "a.rs:10-20"),
            ("a.md?plain=1#L10-L20", "a.md:10-20"),
            ("a.ts (10-20)", "a.ts:10-20"),
            ("  --> a.rs:10:5", "a.rs:10"),
            ("File \"a.py\", line 10, in main", "a.py:10"),
            ("(`a.rs:10`).", "a.rs:10"),
            ("[the fare](a.rs#L10)", "a.rs:10"),
            ("file:///w/a%20b.rs:10", "/w/a b.rs:10"),
            ("#file:a.rs", "a.rs"),
            ("【F:a.rs†L1-L5】", "a.rs:1-5"),
            ("[a.rs]", "a.rs"),
            ("a.md?plain=1", "a.md"),
            (r#""caf\303\251.md""#, "café.md"),
        ] {
            assert_eq!(undecorated(typed).unwrap().to_string(), expected, "{typed}");
        }
    }

    #[test]
    fn bad_lines_are_shown_as_they_were_typed() {
        for typed in ["a.rs:0", "a.rs#L9-L3"] {
            let expected = format!("\"{typed}\" does not name a range of lines");
            assert_eq!(undecorated(typed).unwrap_err().message, expected);
        }
    }

    #[test]
    fn odd_names_stay_whole() {
        for name in [
            ".",
            "..",
            "../..",
            "app/(shop)",
            "(shop)",
            "[id]",
            "[...slug]",
            "notes (2)",
            "a (2).md",
            "C#",
        ] {
            assert_eq!(undecorated(name).unwrap(), Place { file: name.into(), lines: None });
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_read_without_a_panic(typed in "([a1é:#L(), `.\\\\@–-]|line ){0,12}") {
            if let Ok(place) = undecorated(&typed) {
                prop_assert!(typed.contains(&place.file));
                for reading in readings(&place.file) {
                    let _ = check_new_path(&reading, |_| false);
                }
            }
        }
    }
}
