//! JSON objects as people and models write them, each with the line that it starts on.

use std::str::FromStr;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::model::audit::Unknown;
use crate::model::text::abbreviate;

/// An object whose fields are taken out one by one. Keys match in any case.
pub struct Record {
    pub line: usize,
    pub rest: Unknown,
}

/// A text, and a way to count lines in it that stays linear while offsets rise.
pub struct Document<'t> {
    pub text: &'t str,
    counted: (usize, usize),
}

impl<'t> Document<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, counted: (0, 1) }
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
            Some(Ok(value)) => Ok((value, &from[values.byte_offset()..])),
            Some(Err(error)) => {
                let (start, cause) = (self.line_of(from), error.to_string());
                let cause = cause.split(" at line ").next().unwrap_or_default();
                // A line that was cut short is only noticed at the start of the next.
                let line =
                    start + error.line().saturating_sub(if error.column() <= 1 { 2 } else { 1 });
                Err(at_line(line, invalid(format!("this is not valid JSON: {cause}"))))
            }
            None => Err(at_line(self.line_of(from), invalid("JSON was expected here"))),
        }
    }

    /// All objects in the text: one, an array, one a line, or a list under the key `wrapper`.
    /// Also returns whether that was anything but one plain object.
    pub fn records(&mut self, wrapper: &str) -> Result<(Vec<Record>, bool)> {
        let (mut records, mut is_list) = (Vec::new(), false);
        let mut rest = self.text.trim_start();
        while !rest.is_empty() {
            let (value, after) = self.value(rest)?;
            match elements(value).or_else(|| elements(field(value, wrapper)?)) {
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
        match serde_json::from_str(value.get()) {
            Ok(Value::Object(rest)) => Ok(Record { line, rest }),
            Ok(_) => Err(at_line(
                line,
                invalid(format!("an object was expected, not {}", abbreviate(value.get(), 40))),
            )),
            Err(error) => Err(at_line(line, invalid(format!("this JSON cannot be read: {error}")))),
        }
    }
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
    let letters = |text: &str| {
        text.bytes()
            .filter(|byte| !b"_- ".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
            .collect::<Vec<_>>()
    };
    written == key || letters(written) == letters(key)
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
    Error::usage("bad_input", message, "correct it and run the command again; nothing was written")
}

/// Says where in the input an error lies.
pub fn at_line(line: usize, error: Error) -> Error {
    Error { message: format!("line {line}: {}", error.message), ..error }
}
