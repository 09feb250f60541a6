//! JSON objects as people and models write them, each with the line that it starts on.

use std::str::FromStr;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};
use crate::model::audit::Unknown;
use crate::model::audit::{NoteStatus, Severity};
use crate::model::limits;
use crate::model::text::abbreviate;

pub const MOST_RECORDS: usize = 100_000;

/// An object whose fields are taken out one by one. Keys match in any case.
pub struct Record {
    pub line: usize,
    pub rest: Unknown,
}

/// A text, and a way to count lines in it that stays linear while offsets rise.
pub struct Document<'t> {
    pub text: &'t str,
    counted: (usize, usize),
    /// How many objects and commas the values so far have held.
    parts: (usize, usize),
}

impl<'t> Document<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, counted: (0, 1), parts: (0, 0) }
    }

    /// The text without a Markdown fence around all of it, as models like to add.
    pub fn unfenced(&self) -> &'t str {
        let text = self.text.trim();
        let inner =
            text.strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
        inner.unwrap_or(text).trim_start()
    }

    pub fn is_json(&self) -> bool {
        self.unfenced().starts_with(['{', '['])
    }

    /// The line on which `part`, a slice of the text, starts.
    pub fn line_of(&mut self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let (from, line) = if offset >= self.counted.0 { self.counted } else { (0, 1) };
        self.counted = (offset, line + self.text[from..offset].matches('\n').count());
        self.counted.1
    }

    /// The JSON value at the start of `from`, and what follows it.
    pub fn value(&mut self, from: &'t str) -> Result<(&'t RawValue, &'t str)> {
        let mut values = serde_json::Deserializer::from_str(from).into_iter::<&RawValue>();
        match values.next() {
            Some(Ok(value)) => self.weigh(value).map(|()| (value, &from[values.byte_offset()..])),
            Some(Err(error)) => {
                let start = self.line_of(from);
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                // A line that was cut short is only noticed at the start of the next.
                let line =
                    start + error.line().saturating_sub(if error.column() <= 1 { 2 } else { 1 });
                Err(invalid(format!("this is not valid JSON: {cause}")).at_line(line))
            }
            None => Err(invalid("JSON was expected here").at_line(self.line_of(from))),
        }
    }

    /// Parsed, a tiny value takes a hundred times its bytes, so size alone does not bound memory.
    fn weigh(&mut self, value: &RawValue) -> Result<()> {
        let mut bytes = value.get().bytes();
        let mut in_string = false;
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' => _ = bytes.next(),
                b'{' | b'[' if !in_string => self.parts.0 += 1,
                b',' if !in_string => self.parts.1 += 1,
                _ => {}
            }
        }
        let hint = "split the input into several";
        limits::check_count(
            self.parts.0,
            MOST_RECORDS,
            "objects and lists fit in one input",
            hint,
        )?;
        limits::check_count(self.parts.1, 10 * MOST_RECORDS, "values fit in one input", hint)
    }

    /// All objects in the text: one, an array, one a line, or a list under the key `wrapper`.
    /// Also returns whether that was anything but one plain object.
    pub fn records(&mut self, wrapper: &str) -> Result<(Vec<Record>, bool)> {
        let mut records = Vec::new();
        let mut is_list = false;
        let mut rest = self.unfenced();
        while !rest.is_empty() {
            let (value, after) = self.value(rest)?;
            match elements(value)
                .or_else(|| elements(field(value, wrapper).filter(|_| is_only_a_wrapper(value))?))
            {
                Some(elements) => {
                    is_list = true;
                    records.extend(self.each(&elements)?);
                }
                None => records.push(self.record(value)?),
            }
            rest = after.trim_start();
        }
        let is_list = is_list || records.len() > 1;
        Ok((records, is_list))
    }

    pub fn each(&mut self, values: &[&RawValue]) -> Result<Vec<Record>> {
        values.iter().map(|value| self.record(value)).collect()
    }

    pub fn record(&mut self, value: &RawValue) -> Result<Record> {
        let line = self.line_of(value.get());
        if let Some(key) = twin_key(value) {
            return Err(
                invalid(format!("the key `{}` is given twice", abbreviate(&key, 40))).at_line(line)
            );
        }
        match serde_json::from_str(value.get()) {
            Ok(Value::Object(rest)) => Ok(Record { line, rest }),
            Ok(_) => {
                Err(invalid(format!("an object was expected, not {}", abbreviate(value.get(), 40)))
                    .at_line(line))
            }
            Err(error) => Err(invalid(format!("this JSON cannot be read: {error}")).at_line(line)),
        }
    }
}

fn is_only_a_wrapper(object: &RawValue) -> bool {
    ["claim", "area_id", "path", "text"].iter().all(|key| field(object, key).is_none())
}

/// The keys of an object as written, twins included.
struct Keys(Vec<String>);

impl<'de> serde::de::Visitor<'de> for Keys {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: serde::de::MapAccess<'de>>(
        mut self,
        mut map: M,
    ) -> Result<Vec<String>, M::Error> {
        while let Some((key, serde::de::IgnoredAny)) = map.next_entry()? {
            self.0.push(key);
        }
        Ok(self.0)
    }
}

/// A key that the object has twice, in any spelling. Either value might be the one meant.
fn twin_key(object: &RawValue) -> Option<String> {
    let keys = serde::Deserializer::deserialize_map(
        &mut serde_json::Deserializer::from_str(object.get()),
        Keys(Vec::new()),
    )
    .ok()?;
    let mut seen = std::collections::HashSet::new();
    keys.into_iter().find(|key| !seen.insert(letters(key)))
}

pub fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

pub fn field<'v>(object: &'v RawValue, key: &str) -> Option<&'v RawValue> {
    let fields: std::collections::HashMap<String, &RawValue> =
        serde_json::from_str(object.get()).ok()?;
    fields.into_iter().find_map(|(name, value)| is_key(&name, key).then_some(value))
}

/// `areaId`, `Area-ID` and `area_id` are one key.
fn is_key(written: &str, key: &str) -> bool {
    written == key || letters(written) == letters(key)
}

fn letters(key: &str) -> Vec<u8> {
    key.bytes()
        .filter(|byte| !b"_- ".contains(byte))
        .map(|byte| byte.to_ascii_lowercase())
        .collect()
}

impl Record {
    pub fn take(&mut self, key: &str) -> Option<Value> {
        let written = self.rest.keys().find(|written| is_key(written, key))?.clone();
        self.rest.shift_remove(&written)
    }

    /// Null and blank count as absent.
    pub fn text(&mut self, key: &str) -> Result<Option<String>> {
        match self.take(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok((!text.trim().is_empty()).then_some(text)),
            Some(Value::Array(_) | Value::Object(_)) => {
                Err(invalid(format!("`{key}` must be text")))
            }
            Some(scalar) => Ok(Some(scalar.to_string())),
        }
    }

    pub fn keyword<T: FromStr<Err = Error>>(&mut self, key: &str) -> Result<Option<T>> {
        self.text(key)?.map(|text| text.parse()).transpose()
    }

    /// A note's severity. A word from another scale stays too, as `original_severity`.
    pub fn severity(&mut self) -> Result<Option<Severity>> {
        let Some(word) = self.text("severity")? else { return Ok(None) };
        let severity = word.parse()?;
        if ["major", "minor"].iter().any(|other| word.trim().eq_ignore_ascii_case(other)) {
            self.rest.insert("original_severity".into(), word.into());
        }
        Ok(Some(severity))
    }

    /// A note's status. One that is `deferred` is unverified, so it is open, and the word stays as
    /// `original_status`.
    pub fn note_status(&mut self) -> Result<Option<NoteStatus>> {
        let Some(word) = self.text("status")? else { return Ok(None) };
        if !word.trim().eq_ignore_ascii_case("deferred") {
            return word.parse().map(Some);
        }
        self.rest.insert("original_status".into(), word.into());
        Ok(Some(NoteStatus::Open))
    }

    /// `12`, `"12"` and `12.0` are the same line.
    pub fn line_number(&mut self, key: &str) -> Result<Option<usize>> {
        let parse = |text: String| {
            let digits = text
                .trim()
                .split_once('.')
                .filter(|(_, zeros)| ["0", "00"].contains(zeros))
                .map_or(text.trim(), |(whole, _)| whole);
            digits.parse().map_err(|_| {
                invalid(format!("`{key}` must be a line number, not \"{}\"", abbreviate(&text, 40)))
            })
        };
        self.text(key)?.map(parse).transpose()
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::BadInput, message, "correct it and run the command again; nothing was written")
}
