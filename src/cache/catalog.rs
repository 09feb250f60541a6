//! A cache of many values, of which a reader wants a few: agents ask on every edit.
//!
//! Its first record lists each value's keys and place, and only the values that those select are read.

use std::io::{Cursor, Read, Seek, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, records};
use crate::error::Result;
use crate::git::Oid;

const END_OF_ENTRY: &str = "\0\0";

impl Cache {
    /// The first `most` values that have a key which `is_wanted`, and how many there are in all.
    /// `derive` gives every value of the commit `tip` with its keys.
    pub fn look_up<T: Serialize + DeserializeOwned>(
        &self,
        (name, tip): (&str, Oid),
        derive: impl FnOnce() -> Result<Vec<(Vec<String>, T)>>,
        mut is_wanted: impl FnMut(&str) -> bool,
        most: usize,
    ) -> Result<(Vec<T>, usize)> {
        let path = self.file(name);
        let kept = records::open(&path).and_then(|file| select(file, tip, &mut is_wanted, most));
        if let Some(found) = kept {
            return Ok(found);
        }
        let bytes = encode(tip, derive()?).unwrap_or_default();
        let _ = self.disk.replace(&path, |file| file.write_all(&bytes));
        Ok(select(Cursor::new(bytes), tip, &mut is_wanted, most).unwrap_or_default())
    }
}

fn encode<T: Serialize>(tip: Oid, values: Vec<(Vec<String>, T)>) -> std::io::Result<Vec<u8>> {
    let mut contents = String::new();
    let mut body = Vec::new();
    for (keys, value) in values.into_iter().filter(|(keys, _)| !keys.is_empty()) {
        contents.extend([&keys.join("\0"), "\0", &body.len().to_string(), END_OF_ENTRY]);
        records::write(&mut body, b"", &serde_json::to_vec(&value)?)?;
    }
    let mut head = Vec::new();
    records::write(&mut head, tip.0.as_bytes(), contents.as_bytes())?;
    Ok([head, body].concat())
}

/// Returns `None` if the file is damaged, or was made for another commit.
fn select<T: DeserializeOwned>(
    mut file: impl Read + Seek,
    tip: Oid,
    is_wanted: &mut impl FnMut(&str) -> bool,
    most: usize,
) -> Option<(Vec<T>, usize)> {
    let mut head = Vec::new();
    let (_, contents) =
        records::read(&mut file, &mut head).filter(|(id, _)| *id == tip.0.as_bytes())?;
    let start = file.stream_position().ok()?;
    let entries = str::from_utf8(contents).ok()?.split(END_OF_ENTRY);
    let entries = entries.filter_map(|entry| entry.rsplit_once('\0'));
    let mut wanted = entries.filter(|(keys, _)| keys.split('\0').any(&mut *is_wanted));
    let mut found = Vec::new();
    let mut buffer = Vec::new();
    for (_, offset) in wanted.by_ref().take(most) {
        let place = start + offset.parse::<u64>().ok()?;
        let here = file.stream_position().ok()?;
        file.seek_relative(place as i64 - here as i64).ok()?;
        found.push(serde_json::from_slice(records::read(&mut file, &mut buffer)?.1).ok()?);
    }
    let total = found.len() + wanted.count();
    Some((found, total))
}
