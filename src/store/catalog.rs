//! A cache of many records, of which a reader wants a few: agents ask on every edit.
//!
//! The file starts with one checked line of keys, and only the records that those select are read.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use crate::error::Result;
use crate::git::Oid;

const END_OF_TEXT: u8 = 0xff;
const END_OF_ENTRY: &str = "\0\0";

impl Store {
    /// The first `most` records that have a key which `is_wanted`, and how many there are in all.
    /// `derive` gives every record of the commit `tip` with its keys.
    pub(super) fn look_up<T: Serialize + DeserializeOwned>(
        &self,
        (name, tip): (&str, Oid),
        derive: impl FnOnce() -> Result<Vec<(Vec<String>, T)>>,
        mut is_wanted: impl FnMut(&str) -> bool,
        most: usize,
    ) -> Result<(Vec<T>, usize)> {
        let (path, seal) = (self.cache_file(name), format!("{} {tip}", self.options.build));
        let kept = File::open(&path).ok().map(|file| BufReader::with_capacity(64 * 1024, file));
        if let Some(found) = kept.and_then(|file| select(file, &seal, &mut is_wanted, most)) {
            return Ok(found);
        }
        let bytes = encode(&seal, derive()?);
        let _ = self.disk().replace(&path, |file| file.write_all(&bytes));
        Ok(select(Cursor::new(bytes), &seal, &mut is_wanted, most).unwrap_or_default())
    }
}

fn encode<T: Serialize>(seal: &str, records: Vec<(Vec<String>, T)>) -> Vec<u8> {
    let (mut keys, mut bodies) = (seal.to_owned(), Vec::new());
    for (own_keys, record) in records.into_iter().filter(|(keys, _)| !keys.is_empty()) {
        keys.extend([END_OF_ENTRY, &own_keys.join("\0"), "\0", &bodies.len().to_string()]);
        bodies.extend(checked(&serde_json::to_string(&record).unwrap_or_default()));
    }
    [checked(&keys), bodies].concat()
}

/// `None` if the file is damaged or has another seal.
fn select<T: DeserializeOwned>(
    mut file: impl BufRead + Seek,
    seal: &str,
    is_wanted: &mut impl FnMut(&str) -> bool,
    most: usize,
) -> Option<(Vec<T>, usize)> {
    let keys = read_checked(&mut file)?;
    let start = file.stream_position().ok()?;
    let mut entries = keys.split(END_OF_ENTRY);
    entries.next().filter(|found| *found == seal)?;
    let (mut found, mut total) = (Vec::new(), 0);
    for (keys, offset) in entries.filter_map(|entry| entry.rsplit_once('\0')) {
        if keys.split('\0').any(&mut *is_wanted) {
            total += 1;
            if found.len() < most {
                let place = start + offset.parse::<u64>().ok()?;
                let here = file.stream_position().ok()?;
                file.seek_relative(place as i64 - here as i64).ok()?;
                found.push(serde_json::from_str(&read_checked(&mut file)?).ok()?);
            }
        }
    }
    Some((found, total))
}

/// A checksum, the text, and a byte that no text has.
fn checked(text: &str) -> Vec<u8> {
    [&crc32fast::hash(text.as_bytes()).to_le_bytes(), text.as_bytes(), &[END_OF_TEXT]].concat()
}

fn read_checked(from: &mut impl BufRead) -> Option<String> {
    let (mut checksum, mut text) = ([0; 4], Vec::new());
    from.read_exact(&mut checksum).ok()?;
    from.read_until(END_OF_TEXT, &mut text).ok()?;
    text.pop();
    String::from_utf8(text)
        .ok()
        .filter(|text| crc32fast::hash(text.as_bytes()).to_le_bytes() == checksum)
}
