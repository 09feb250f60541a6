//! An append-only JSONL file in a tree. When it is full it is sealed into a numbered sibling,
//! so an append costs the same at any length.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::objects::FileEdit;
use super::{Oid, Snapshot, Store, failure};
use crate::error::Result;
use crate::model::text;

const FULL: usize = 64 * 1024;

/// The log `<stem>.jsonl`, with `<stem>.0001.jsonl` and so on before it.
#[derive(Clone, Copy)]
pub struct Log(pub &'static str);

pub struct Segment {
    pub name: String,
    pub blob: Oid,
    /// The open segment has the highest.
    number: usize,
}

impl Log {
    /// Oldest first.
    pub fn segments(self, store: &Store, snapshot: Option<&Snapshot>) -> Result<Vec<Segment>> {
        let files =
            snapshot.map(|snapshot| store.files(snapshot, "")).transpose()?.unwrap_or_default();
        let segment = |(name, blob): (String, Oid)| {
            let number = match name.strip_prefix(self.0)?.strip_suffix(".jsonl")? {
                "" => usize::MAX,
                middle => middle.strip_prefix('.')?.parse().ok()?,
            };
            Some(Segment { name, blob, number })
        };
        let mut segments: Vec<_> = files.into_iter().filter_map(segment).collect();
        segments.sort_by_key(|segment| segment.number);
        Ok(segments)
    }

    /// All records, oldest first.
    pub fn read<T: DeserializeOwned>(
        self,
        store: &Store,
        snapshot: Option<&Snapshot>,
        problems: &mut Vec<String>,
    ) -> Result<Vec<T>> {
        let mut records = Vec::new();
        for segment in self.segments(store, snapshot)? {
            segment.read(store, problems, |record| records.push(record))?;
        }
        Ok(records)
    }

    /// The edits that add `records`. Lines that are there already keep their bytes.
    pub fn append<T: Serialize>(
        self,
        store: &Store,
        snapshot: Option<&Snapshot>,
        records: &[T],
    ) -> Result<Vec<FileEdit>> {
        let mut segments = self.segments(store, snapshot)?;
        let open = segments.pop_if(|last| last.number == usize::MAX);
        let mut content = open.map(|open| store.blob(open.blob)).transpose()?.unwrap_or_default();
        if content.last().is_some_and(|last| *last != b'\n') {
            content.push(b'\n');
        }
        let mut sealed = segments.last().map_or(0, |last| last.number);
        let mut edits = Vec::new();
        for record in records {
            if content.len() >= FULL {
                sealed += 1;
                edits.push((
                    format!("{}.{sealed:04}.jsonl", self.0),
                    Some(std::mem::take(&mut content)),
                ));
            }
            let line = serde_json::to_string(record)
                .map_err(|error| failure::damaged(error.to_string()))?;
            content.extend(text::inert_json(&line).bytes().chain([b'\n']));
        }
        edits.push((format!("{}.jsonl", self.0), Some(content)));
        Ok(edits)
    }
}

impl Segment {
    /// Calls `visit` with each record, and adds to `problems` a sentence for each bad line.
    pub fn read<T: DeserializeOwned>(
        &self,
        store: &Store,
        problems: &mut Vec<String>,
        mut visit: impl FnMut(T),
    ) -> Result<()> {
        let content = store.blob(self.blob)?;
        let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&content);
        for (index, line) in content.split(|byte| *byte == b'\n').enumerate() {
            match serde_json::from_slice(line) {
                Ok(record) => visit(record),
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(error) => problems.push(format!(
                    "line {} of {} was skipped: {error}",
                    index + 1,
                    self.name
                )),
            }
        }
        Ok(())
    }
}
