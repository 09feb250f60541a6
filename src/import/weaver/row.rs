//! One row's cells. Columns are read by name, because older schemas lack some, and SQLite lets any
//! column hold any type, so each is checked and one bad row costs only itself.

use jiff::Timestamp;
use rusqlite::types::ValueRef;

use crate::error::Result;
use crate::import::records::invalid;
use crate::model::{ids, text};

pub struct Row<'r>(pub &'r rusqlite::Row<'r>);

impl Row<'_> {
    pub fn raw_text(&self, column: &str) -> Result<Option<String>> {
        match self.0.get_ref(column).unwrap_or(ValueRef::Null) {
            ValueRef::Null => Ok(None),
            ValueRef::Integer(number) => Ok(Some(number.to_string())),
            ValueRef::Real(number) => Ok(Some(number.to_string())),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => text::decode(bytes)
                .map(Some)
                .map_err(|error| invalid(format!("in `{column}`, {error}"))),
        }
    }

    /// Blank counts as absent.
    pub fn text(&self, column: &str) -> Result<Option<String>> {
        Ok(self
            .raw_text(column)?
            .map(|text| text.trim().to_owned())
            .filter(|text| !text.is_empty()))
    }

    pub fn number(&self, column: &str) -> Result<Option<u64>> {
        let parse = |text: String| {
            text.parse().map_err(|_| {
                invalid(format!(
                    "`{column}` is \"{}\", not a whole number",
                    text::abbreviate(&text, 40)
                ))
            })
        };
        self.text(column)?.map(parse).transpose()
    }

    pub fn id(&self) -> Result<u64> {
        let id = self.number("id")?.filter(|id| (1..=ids::HIGHEST_NUMBER).contains(id));
        id.ok_or_else(|| invalid("its id is out of range"))
    }

    pub fn time(&self, column: &str) -> Result<Option<Timestamp>> {
        let time = |milliseconds: u64| {
            let time = i64::try_from(milliseconds)
                .ok()
                .and_then(|ms| Timestamp::from_millisecond(ms).ok());
            time.ok_or_else(|| invalid(format!("`{column}` is not a time")))
        };
        self.number(column)?.map(time).transpose()
    }

    pub fn required_time(&self, column: &str) -> Result<Timestamp> {
        self.time(column)?.ok_or_else(|| invalid(format!("it has no `{column}`")))
    }
}
