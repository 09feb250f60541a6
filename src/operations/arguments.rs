//! From what clients really send to a request.
//!
//! Models and clients put values of any type into strings, and fill optional arguments with empty
//! ones. A URL's query has nothing but strings. So each value is first brought to the type that the
//! request's schema gives it, wherever there is only one way to do that.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Object;
use crate::error::{Code, Error, Result, Voice};
use crate::model::text::abbreviate;
use crate::workspace::Notice;

/// Gemini CLI adds this to every call, for its own use.
const OF_THE_CLIENT: &str = "wait_for_previous";
/// Every tool takes these besides its own.
pub const OF_EVERY_TOOL: [&str; 2] = ["session", "cwd"];

/// Names that callers take for one another.
const SYNONYMS: [&[&str]; 3] = [
    &["patterns", "paths", "path", "files", "file", "globs", "glob", "claims"],
    &["section", "heading", "header", "selector"],
    &["text", "content", "contents", "body", "markdown"],
];

pub struct Decoder<'s> {
    schema: &'s Value,
    arguments: Object,
    voice: Voice,
}

impl<'s> Decoder<'s> {
    pub fn new(
        schema: &'s Value,
        given: Object,
        keeps_empty: &[&str],
        voice: Voice,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let mut decoder = Self { schema, arguments: Object::new(), voice };
        for (key, value) in given {
            let Some(wanted) = schema["properties"].get(&key) else {
                if key != OF_THE_CLIENT && !is_blank(&value) {
                    notices.push(decoder.unknown(&key)?);
                }
                continue;
            };
            let is_meant = is_required(schema, &key) || keeps_empty.contains(&&*key);
            let is_absent = value.is_null();
            let value = converted(value, wanted);
            if is_absent || (!is_meant && is_empty(&value, wanted)) {
                continue;
            }
            if !is_required(schema, &key) && is_blank(&value) {
                return Err(
                    decoder.refusal(&format!("`{key}` is empty; give it a value, or leave it out"))
                );
            }
            if !value.is_null() {
                decoder.arguments.insert(key, value);
            }
        }
        let mut required =
            schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str);
        match required.find(|key| !decoder.arguments.contains_key(*key)) {
            Some(key) => Err(decoder.refusal(&format!("`{key}` is missing"))),
            None => Ok(decoder),
        }
    }

    pub fn request<R: DeserializeOwned>(self) -> Result<R> {
        let read =
            |arguments| R::deserialize(Value::Object(arguments)).map_err(|error| error.to_string());
        let cause = match read(self.arguments.clone()) {
            Ok(request) => return Ok(request),
            Err(cause) => cause,
        };
        // Serde does not name a bad value. It is the one without which the failure is another. A
        // request also fails otherwise without a required value, so those are tried last, and of
        // them plain text, which is never wrong, at the very end.
        let mut keys: Vec<_> = self.arguments.keys().collect();
        keys.sort_by_key(|key| {
            let wanted = &self.schema["properties"][*key];
            let is_plain = wanted["type"] == "string" && wanted.get("enum").is_none();
            (is_required(self.schema, key), is_plain && self.arguments[*key].is_string())
        });
        let is_to_blame = |key: &&String| {
            let mut others = self.arguments.clone();
            others.shift_remove(*key);
            read(others).err().as_ref() != Some(&cause)
        };
        Err(match keys.into_iter().find(is_to_blame) {
            Some(key) => self.refusal(&format!("`{key}`: {}", abbreviate(&cause, 300))),
            None => self.refusal(&abbreviate(&cause, 300)),
        })
    }

    /// A key that is nearly a real one is refused: ignoring `sectoin` would replace the whole pad.
    fn unknown(&self, key: &str) -> Result<Notice> {
        let own = self.schema["properties"].as_object().into_iter().flat_map(Object::keys);
        let shared = OF_EVERY_TOOL.into_iter().filter(|_| self.voice == Voice::Tools);
        let near = own.map(String::as_str).chain(shared).filter(|name| is_near(key, name));
        let key = abbreviate(key, 60);
        match near.min_by_key(|name| strsim::damerau_levenshtein(&key, name)) {
            Some(name) => {
                Err(self.refusal(&format!("there is no argument `{key}`; it may be `{name}`")))
            }
            None => Ok(Notice::Warning(format!(
                "the argument `{key}` means nothing here, and is ignored"
            ))),
        }
    }

    fn refusal(&self, cause: &str) -> Error {
        bad_arguments(self.voice, cause)
    }
}

pub fn bad_arguments(voice: Voice, cause: &str) -> Error {
    match voice {
        Voice::Http => {
            Error::new(Code::BadRequest, cause, "send what docs/reference.md lists for this route")
        }
        Voice::Tools | Voice::Shell => Error::new(
            Code::BadArguments,
            cause,
            "call the tool again with arguments that fit its schema",
        ),
    }
}

/// Whether `key` is `name` with a typo, in another style, cut short, with a word more or less, or
/// by another word for it.
fn is_near(key: &str, name: &str) -> bool {
    let [plain_key, plain_name] =
        [key, name].map(|text| text.to_lowercase().replace(['_', '-'], ""));
    let typos = if plain_name.len() > 5 { 2 } else { 1 };
    let is_word_of =
        |word: &str, text: &str| text.split(['_', '-']).any(|own| own.eq_ignore_ascii_case(word));
    plain_key.len() < 100 && strsim::damerau_levenshtein(&plain_key, &plain_name) <= typos
        || is_word_of(name, key)
        || is_word_of(key, name)
        || (name.len() > 5 && plain_key.contains(&plain_name))
        || (key.len() >= 3 && plain_name.starts_with(&plain_key))
        || SYNONYMS.iter().any(|names| names.contains(&name) && names.contains(&&*plain_key))
}

fn is_required(schema: &Value, key: &str) -> bool {
    schema["required"].as_array().is_some_and(|keys| keys.iter().any(|required| required == key))
}

fn admits(schema: &Value, kind: &str) -> bool {
    let kinds = &schema["type"];
    kinds == kind || kinds.as_array().is_some_and(|kinds| kinds.iter().any(|one| one == kind))
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Whether `value` is what a model fills in for an argument that it has no use for.
fn is_empty(value: &Value, schema: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_u64() == Some(0),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        // The word may be meant as text, but not as a choice.
        Value::String(text) if text == "null" => schema.get("enum").is_some(),
        Value::String(_) | Value::Null => is_blank(value),
        Value::Bool(_) => false,
    }
}

/// `value` as the type that `schema` asks for, or else as it is.
fn converted(value: Value, schema: &Value) -> Value {
    let is_text = admits(schema, "string") && !admits(schema, "integer");
    match value {
        Value::Null => value,
        _ if admits(schema, "array") => match unpacked(value) {
            Value::Null => Value::Null,
            value => elements(value, &schema["items"]).into(),
        },
        Value::Array(mut items) if items.len() <= 1 && !admits(schema, "object") => {
            converted(items.pop().unwrap_or_default(), schema)
        }
        Value::Number(_) | Value::Bool(_) if is_text => value.to_string().into(),
        _ if is_text => value,
        _ if admits(schema, "boolean") => {
            boolean(&value).map_or_else(|| unpacked(value), Value::Bool)
        }
        _ if admits(schema, "integer") => {
            integer(&value).map_or_else(|| unpacked(value), Value::from)
        }
        // A text may hold more than an object, so the request reads that itself.
        Value::Object(fields) => Value::Object(converted_fields(fields, schema)),
        _ => value,
    }
}

fn converted_fields(fields: Object, schema: &Value) -> Object {
    let convert = |(key, value): (String, Value)| {
        let Some(wanted) = schema["properties"].get(&key) else { return Some((key, value)) };
        let value = converted(value, wanted);
        (is_required(schema, &key) || !is_empty(&value, wanted)).then_some((key, value))
    };
    fields.into_iter().filter_map(convert).collect()
}

/// One value alone is a list of one, and a list in a list is its elements.
fn elements(value: Value, schema: &Value) -> Vec<Value> {
    match unpacked(value) {
        Value::Array(items) => items.into_iter().flat_map(|item| elements(item, schema)).collect(),
        blank if is_blank(&blank) => Vec::new(),
        item => vec![converted(item, schema)],
    }
}

/// The list, object or null that a string spells. `[id].tsx` and `{a,b}` are paths, and stay.
fn unpacked(value: Value) -> Value {
    let text = value.as_str().unwrap_or_default().trim();
    let is_packed = ["null", "[]"].contains(&text)
        || (text.starts_with(['[', '{']) && text.contains(['"', '\'']));
    // This parser also takes the single quotes that Python prints.
    let parse = || jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
    is_packed.then(parse).flatten().unwrap_or(value)
}

fn boolean(value: &Value) -> Option<bool> {
    let word = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    match &*word {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Only what reads back as the same digits: `0123456` may be the start of a commit id.
fn integer(value: &Value) -> Option<u64> {
    let written = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let digits = written.strip_suffix(".0").unwrap_or(&written);
    digits.parse().ok().filter(|number: &u64| number.to_string() == digits)
}
