//! Adding and removing entries in someone's JSON or JSONC, with every other byte left alone.
//!
//! jsonc-parser's `cst` lays an object out anew when it adds to it, so a removal could not give
//! back the bytes that were there. Only its parser is used.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::Serialize;
use serde_json::{Value, json};

/// A value of ours, at a path of keys. It is that key's whole value, or one of its elements.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: Vec<&'static str>,
    pub value: Value,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    Element,
    /// The key's value in an earlier release, which is only ever taken out.
    Outdated,
    /// Likewise an element, which is known by its command and its matcher.
    OutdatedElement,
}

impl Entry {
    fn is_element(&self) -> bool {
        matches!(self.role, Role::Element | Role::OutdatedElement)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub trailing_commas: bool,
}

/// Why a file is left alone.
type Refusal = String;

impl Dialect {
    pub fn add(self, text: &str, entry: &Entry) -> Result<String, Refusal> {
        if matches!(entry.role, Role::Outdated | Role::OutdatedElement) {
            return self.remove(text, entry);
        }
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let root = self.parse(text)?;
        let chain = descend(&root, &entry.path);
        let depth = chain.len() - 1;
        let last = chain[chain.len() - 1];
        let whole = if entry.is_element() { json!([entry.value]) } else { entry.value.clone() };
        match (last, entry.path.get(depth)) {
            (Node::Object(_), Some(key)) => {
                let value = entry.path[depth + 1..]
                    .iter()
                    .rev()
                    .fold(whole, |inner, key| json!({ *key: inner }));
                Ok(insert(text, last, Some(key), &value))
            }
            (Node::Array(array), None) if entry.is_element() => Ok(
                match array.elements.iter().any(|element| handler(element, &entry.value).is_some())
                {
                    true => text.to_owned(),
                    false => insert(text, last, None, &entry.value),
                },
            ),
            // A value that is there already is ours, or the user's own version of ours.
            (_, None) if !entry.is_element() => Ok(text.to_owned()),
            _ if depth == 0 => Err("it is not a JSON object".into()),
            _ => Err(format!(
                "`{}` in it is not of the expected type",
                entry.path[..depth].join(".")
            )),
        }
    }

    /// Also removes the containers that this leaves empty.
    pub fn remove(self, text: &str, entry: &Entry) -> Result<String, Refusal> {
        let mut text = text.to_owned();
        loop {
            match self.remove_one(&text, entry)? {
                same if same == text => return Ok(text),
                shorter => text = shorter,
            }
        }
    }

    fn remove_one(self, text: &str, entry: &Entry) -> Result<String, Refusal> {
        if text.trim().is_empty() {
            return Ok(text.to_owned());
        }
        let root = self.parse(text)?;
        let mut chain = descend(&root, &entry.path);
        let Some(found) = chain.get(entry.path.len()).copied() else { return Ok(text.to_owned()) };
        let ours = match found {
            Node::Array(array) if entry.is_element() => {
                array.elements.iter().find_map(|group| {
                    let is_meant = entry.role == Role::Element
                        || Value::from(group.clone())["matcher"] == entry.value["matcher"];
                    let ours = handler(group, &entry.value).filter(|_| is_meant)?;
                    // A group that the user has added a handler to is theirs now.
                    let shared = handlers(group).filter(|all| members(all).len() > 1);
                    chain.extend(shared);
                    Some(if shared.is_some() { ours } else { group })
                })
            }
            _ => chain.pop().filter(|found| !entry.is_element() && equals(found, &entry.value)),
        };
        let Some(mut doomed) = ours else { return Ok(text.to_owned()) };
        while let Some(container) = chain.pop() {
            let members = members(container);
            let inner = inside(container);
            let place = members.iter().position(|member| member.end == doomed.end()).unwrap_or(0);
            let is_alone = text[inner.start..members[place].start].trim().is_empty()
                && text[members[place].end..inner.end].trim().is_empty();
            if !is_alone {
                return Ok(cut(text, &members, place));
            }
            if chain.is_empty() {
                return Ok([&text[..inner.start], &text[inner.end..]].concat());
            }
            doomed = container;
        }
        Ok(text.to_owned())
    }

    fn parse(self, text: &str) -> Result<Node<'_>, Refusal> {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: self.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options);
        parsed
            .map_err(|error| format!("it is not valid JSON: {error}"))?
            .value
            .ok_or_else(|| "it holds only comments".into())
    }
}

/// The root, and the value at each key of `path` that exists. Of twin keys the last counts.
fn descend<'n, 't>(root: &'n Node<'t>, path: &[&str]) -> Vec<&'n Node<'t>> {
    let mut keys = path.iter();
    let step = |node: &&'n Node<'t>| {
        let key = keys.next()?;
        node.as_object()?
            .properties
            .iter()
            .rfind(|property| property.name.as_str() == *key)
            .map(|property| &property.value)
    };
    std::iter::successors(Some(root), step).collect()
}

fn equals(node: &Node<'_>, value: &Value) -> bool {
    Value::from(node.clone()) == *value
}

/// The list of handlers in a group of hooks. Cursor has no groups.
fn handlers<'n, 't>(group: &'n Node<'t>) -> Option<&'n Node<'t>> {
    descend(group, &["hooks"]).get(1).copied()
}

/// The handler in `group` that runs what `ours` does, however the user has tuned the rest.
fn handler<'n, 't>(group: &'n Node<'t>, ours: &Value) -> Option<&'n Node<'t>> {
    let command = ours.pointer("/hooks/0/command").unwrap_or(&ours["command"]);
    let listed = handlers(group).and_then(Node::as_array).map(|list| &list.elements[..]);
    let mut candidates = listed.unwrap_or(std::slice::from_ref(group)).iter();
    candidates.find(|handler| Value::from((*handler).clone())["command"] == *command)
}

fn inside(container: &Node<'_>) -> Range<usize> {
    container.start() + 1..container.end() - 1
}

fn members(container: &Node<'_>) -> Vec<Range<usize>> {
    match container {
        Node::Object(object) => {
            object.properties.iter().map(|member| member.start()..member.end()).collect()
        }
        Node::Array(array) => {
            array.elements.iter().map(|member| member.start()..member.end()).collect()
        }
        _ => Vec::new(),
    }
}

/// The indentation of the line that holds `offset`.
fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |at| at + 1)..offset];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The offset of the comma after `end`, past any comments, if one comes next.
fn comma_after(text: &str, end: usize) -> Option<usize> {
    let mut rest = text[end..].trim_start();
    while let Some((_, after)) = rest
        .strip_prefix("//")
        .and_then(|line| line.split_once('\n'))
        .or_else(|| rest.strip_prefix("/*")?.split_once("*/"))
    {
        rest = after.trim_start();
    }
    rest.starts_with(',').then(|| text.len() - rest.len())
}

/// Adds a last member in the manner of the file: its indentation, line ends and commas.
fn insert(text: &str, container: &Node<'_>, key: Option<&str>, value: &Value) -> String {
    let inner = inside(container);
    let last = members(container).pop();
    let line_end = super::line_end(text);
    let unit = text
        .lines()
        .filter(|line| line.trim_start().starts_with('"'))
        .map(|line| &line[..line.len() - line.trim_start().len()])
        .find(|indent| !indent.is_empty());
    let unit = unit.unwrap_or("  ");
    let outer = indent_at(text, inner.start);
    let key = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default();
    let is_one_line = last.is_some() && !text[inner.clone()].contains('\n');
    let member = if is_one_line {
        format!(" {key}{value}")
    } else {
        let mut pretty = Vec::new();
        let _ = value.serialize(&mut serde_json::Serializer::with_formatter(
            &mut pretty,
            serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes()),
        ));
        format!("\n{key}{}", String::from_utf8_lossy(&pretty))
            .replace('\n', &format!("{line_end}{outer}{unit}"))
    };
    // The new member goes below any comment that trails the last one.
    let at = inner.start + text[inner.clone()].trim_end().len();
    match last {
        Some(last) if comma_after(text, last.end).is_none() => {
            [&text[..last.end], ",", &text[last.end..at], &member, &text[at..]].concat()
        }
        Some(_) => [&text[..at], &member, ",", &text[at..]].concat(),
        None if text[at..inner.end].contains('\n') => [&text[..at], &member, &text[at..]].concat(),
        None => [&text[..at], &member, line_end, outer, &text[at..]].concat(),
    }
}

/// Removes a member with the space before it and one comma, and no comment.
fn cut(text: &str, members: &[Range<usize>], place: usize) -> String {
    let member = &members[place];
    let before = place.checked_sub(1).and_then(|earlier| comma_after(text, members[earlier].end));
    let mut start = text[..member.start].trim_end().len();
    // What follows must not slide up into a line comment.
    if text[..start].rsplit('\n').next().is_some_and(|line| line.contains("//"))
        && !text[member.end..].trim_start_matches([',', ' ', '\r']).starts_with('\n')
    {
        start = member.start;
    }
    match (comma_after(text, member.end), before) {
        (Some(comma), _) => [&text[..start], &text[member.end..comma], &text[comma + 1..]].concat(),
        (None, Some(comma)) => {
            [&text[..comma], &text[comma + 1..start], &text[member.end..]].concat()
        }
        (None, None) => [&text[..start], &text[member.end..]].concat(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GAP: &str = "( |\n  |\r\n\t| /\\* a, \\*/ | // b, }\n)?";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn removing_undoes_adding(
            gaps in prop::array::uniform5(GAP),
            hooks in prop::sample::select(vec!["", r#""hooks":{"Other":[1]},"#, r#""hooks": {"Start": [{"a": "}"} , 2]},"#]),
            comma in ",?",
        ) {
            let [a, b, c, d, e] = gaps;
            let text = format!("{a}{{{b}{hooks}{c}\"é\": 1e3{d}{comma}{e}}}");
            let dialect = Dialect { trailing_commas: true };
            let entry = Entry { path: vec!["hooks", "Start"], value: json!({"command": "x"}), role: Role::Element };
            let added = dialect.add(&text, &entry).unwrap();
            let parsed = Value::from(dialect.parse(&added).unwrap());
            prop_assert_eq!(parsed["hooks"]["Start"].as_array().unwrap().last(), Some(&entry.value));
            prop_assert_eq!(&dialect.add(&added, &entry).unwrap(), &added);
            prop_assert_eq!(dialect.remove(&added, &entry).unwrap(), text);
        }
    }
}
