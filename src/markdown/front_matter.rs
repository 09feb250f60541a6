//! YAML front matter. This is the only module that knows the YAML library.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_yaml::{Mapping, Value};

use super::{is_blank, lines};
use crate::model::three_way::prefer_first;

/// The parser takes quadratic time on nested brackets.
const MOST_BYTES: usize = 8 * 1024;

/// Splits a document into its YAML, without the fences, and the rest.
pub fn split(document: &str) -> Option<(&str, &str)> {
    let mut lines = lines(document).peekable();
    let opening = lines.next().filter(|line| line.trim_end() == "---")?;
    // A rule with a blank line below it is only a rule.
    lines.peek().filter(|line| !is_blank(line) && line.trim_end() != "---")?;
    let mut end = opening.len();
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&document[opening.len()..end], &document[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

pub fn join(yaml: &str, body: &str) -> String {
    ["---\n", yaml, "---\n", body].concat()
}

pub fn parse<T: DeserializeOwned>(yaml: &str) -> Result<T, String> {
    if yaml.len() > MOST_BYTES {
        return Err(format!("its front matter is over {MOST_BYTES} bytes"));
    }
    serde_yaml::from_str(yaml).map_err(|error| format!("its front matter is not valid: {error}"))
}

/// Writes `fields` over `yaml`. A null field is removed, and unknown keys stay.
pub fn update(yaml: &str, fields: &impl Serialize) -> Result<String, String> {
    let mut mapping: Mapping = if yaml.is_empty() { Mapping::new() } else { parse(yaml)? };
    let Ok(Value::Mapping(fields)) = serde_yaml::to_value(fields) else {
        return Err("its fields are not a mapping".into());
    };
    for (key, value) in fields {
        match value {
            Value::Null => mapping.shift_remove(&key),
            value => mapping.insert(key, value),
        };
    }
    serde_yaml::to_string(&mapping).map_err(|error| error.to_string())
}

/// Each field from the side that changed it, or from the first if both did.
pub fn merge(base: &str, sides: [&str; 2]) -> Result<String, String> {
    let [base, first, second]: [Mapping; 3] = [parse(base)?, parse(sides[0])?, parse(sides[1])?];
    let field = |key: &Value| {
        let value = prefer_first(base.get(key), [first.get(key), second.get(key)])?;
        Some((key.clone(), value.clone()))
    };
    let merged: Mapping = first.keys().chain(second.keys()).filter_map(field).collect();
    serde_yaml::to_string(&merged).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_can_forge_a_field(
            title in "(---|\\.\\.\\.|state: x|1234e56|null|[ #:'\"&*!|>\\[{\n\u{1b}\u{85}é]){1,8}",
            body in "(---\n|state: x\n|a){0,5}",
        ) {
            let yaml = update("later: kept\n", &BTreeMap::from([("title", &title)])).unwrap();
            let document = join(&yaml, &body);
            let (yaml, rest) = split(&document).unwrap();
            let fields: BTreeMap<String, String> = parse(yaml).unwrap();
            prop_assert_eq!(rest, body);
            prop_assert_eq!(fields, [("title".into(), title), ("later".into(), "kept".into())].into());
        }
    }
}
