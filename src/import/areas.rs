//! A list of areas: JSON objects with `id` and `path`, or lines of `ID=PATH`.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use super::records::{Document, Record, invalid};
use crate::error::{Error, Result};
use crate::model::text::abbreviate;

/// An area as it was given.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct AreaDraft {
    pub id: String,
    pub path: String,
    pub notes: Option<String>,
    #[serde(skip)]
    pub input_line: Option<usize>,
}

impl FromStr for AreaDraft {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let parts = typed
            .split_once('=')
            .map(|(id, path)| [id, path].map(|part| part.trim().trim_matches('"')));
        match parts.filter(|parts| !parts.contains(&"")) {
            Some([id, path]) => {
                Ok(Self { id: id.into(), path: path.into(), notes: None, input_line: None })
            }
            None => Err(invalid(format!("\"{}\" is not ID=PATH", abbreviate(typed, 60)))),
        }
    }
}

pub fn read(text: &str) -> Result<Vec<AreaDraft>> {
    let areas: Vec<_> = if Document::new(text).is_json() {
        let (records, _) = Document::new(text).records("areas")?;
        records
            .into_iter()
            .map(|mut record| from_record(&mut record).map_err(|error| error.at_line(record.line)))
            .collect::<Result<_>>()?
    } else {
        let lines = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let area = |(number, line): (usize, &str)| {
            line.parse()
                .map(|area| AreaDraft { input_line: Some(number), ..area })
                .map_err(|error| error.at_line(number))
        };
        lines.map(area).collect::<Result<_>>()?
    };
    if areas.is_empty() { Err(invalid("the file lists no areas")) } else { Ok(areas) }
}

fn from_record(record: &mut Record) -> Result<AreaDraft> {
    let missing = |key| invalid(format!("the area has no `{key}`"));
    Ok(AreaDraft {
        id: record.text("id")?.or(record.text("area_id")?).ok_or_else(|| missing("id"))?,
        path: record.text("path")?.ok_or_else(|| missing("path"))?.trim().to_owned(),
        notes: record.text("notes")?,
        input_line: Some(record.line),
    })
}
