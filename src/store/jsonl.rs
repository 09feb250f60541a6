//! An append-only JSONL file in a tree. When it is full it is sealed into a numbered sibling,
//! so an append costs the same at any length.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Snapshot, Store};
use crate::error::Result;
use crate::git::objects::FileEdit;
use crate::git::{Oid, failure};
use crate::model::text;

/// An append hashes, compresses and writes the open segment again, so it must stay small.
const FULL: usize = 15 * 1024;
const CACHED_FROM: usize = 8;
/// About a megabyte.
const SEGMENTS_IN_A_PART: usize = 64;

/// The log `<stem>.jsonl`, with `<stem>.0001.jsonl` and so on before it.
#[derive(Clone, Copy)]
pub struct Log(pub &'static str);

pub struct Segment {
    pub name: String,
    pub blob: Oid,
    /// The open segment has the highest.
    number: usize,
}

/// What a run of segments holds, oldest first.
struct Part<T> {
    records: Vec<T>,
    /// A sentence for each bad line.
    problems: Vec<String>,
}

impl Log {
    /// Oldest first.
    pub fn segments(self, store: &Store, snapshot: Option<&Snapshot>) -> Result<Vec<Segment>> {
        let files =
            snapshot.map(|snapshot| store.files(snapshot, "")).transpose()?.unwrap_or_default();
        let segment = |(name, blob): (String, Oid)| {
            Some(Segment { number: self.number_of(&name)?, name, blob })
        };
        let mut segments: Vec<_> = files.into_iter().filter_map(segment).collect();
        segments.sort_by_key(|segment| segment.number);
        Ok(segments)
    }

    /// Whether the file `name` is one of its segments.
    pub fn holds(self, name: &str) -> bool {
        self.number_of(name).is_some()
    }

    fn number_of(self, name: &str) -> Option<usize> {
        match name.strip_prefix(self.0)?.strip_suffix(".jsonl")? {
            "" => Some(usize::MAX),
            middle => middle.strip_prefix('.')?.parse::<u32>().ok().map(|number| number as usize),
        }
    }

    /// Every line as it is stored, oldest first and without its end.
    pub fn lines(self, store: &Store, snapshot: &Snapshot) -> Result<Vec<Vec<u8>>> {
        let mut all = Vec::new();
        for segment in self.segments(store, Some(snapshot))? {
            all.extend(numbered_lines(&store.blob(segment.blob)?).map(|(_, line)| line.to_vec()));
        }
        Ok(all)
    }

    /// Those of `lines` that the log lacks. Records are the same if their uids and ids are.
    pub fn lines_missing(
        self,
        store: &Store,
        mut lines: Vec<Vec<u8>>,
        snapshot: Option<&Snapshot>,
    ) -> Result<Vec<Vec<u8>>> {
        #[derive(Deserialize)]
        struct Identified {
            uid: String,
            #[serde(default)]
            id: serde_json::Value,
        }
        let identity = |line: &[u8]| match serde_json::from_slice(line) {
            Ok(Identified { uid, id }) if !uid.is_empty() => format!("{uid} {id}").into_bytes(),
            _ => line.to_vec(),
        };
        let stored = snapshot.map(|snapshot| self.lines(store, snapshot)).transpose()?;
        let known: HashSet<_> = stored.iter().flatten().map(|line| identity(line)).collect();
        lines.retain(|line| !known.contains(&identity(line)));
        Ok(lines)
    }

    /// The newest record that `accept` makes something of.
    pub fn last<T: DeserializeOwned, U>(
        self,
        store: &Store,
        snapshot: &Snapshot,
        accept: impl Fn(T) -> Option<U>,
    ) -> Result<Option<U>> {
        for segment in self.segments(store, Some(snapshot))?.iter().rev() {
            let content = store.blob(segment.blob)?;
            let mut lines = without_bom(&content).rsplit(|byte| *byte == b'\n');
            if let Some(found) = lines.find_map(|line| accept(serde_json::from_slice(line).ok()?)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// All records, oldest first.
    pub fn read<T: DeserializeOwned>(
        self,
        store: &Store,
        snapshot: Option<&Snapshot>,
        problems: &mut Vec<String>,
    ) -> Result<Vec<T>> {
        let mut records = Vec::new();
        for segments in self.segments(store, snapshot)?.chunks(SEGMENTS_IN_A_PART) {
            let part = self.part(store, segments)?;
            records.extend(part.records);
            problems.extend(part.problems);
        }
        Ok(records)
    }

    /// Visits all records, newest first, without holding them all.
    pub fn visit_backwards<T: DeserializeOwned>(
        self,
        store: &Store,
        snapshot: &Snapshot,
        problems: &mut Vec<String>,
        mut visit: impl FnMut(&T),
    ) -> Result<()> {
        for segments in self.segments(store, Some(snapshot))?.chunks(SEGMENTS_IN_A_PART).rev() {
            let part = self.part(store, segments)?;
            part.records.iter().rev().for_each(&mut visit);
            problems.splice(..0, part.problems);
        }
        Ok(())
    }

    fn part<T: DeserializeOwned>(self, store: &Store, segments: &[Segment]) -> Result<Part<T>> {
        let mut records = Vec::new();
        let mut problems = Vec::new();
        let mut cached = self.cached_contents(store, segments).into_iter();
        for segment in segments {
            let content = cached.next().flatten().map_or_else(|| store.blob(segment.blob), Ok)?;
            segment.parse(&content, &mut problems, |record| records.push(record));
        }
        Ok(Part { records, problems })
    }

    /// Visits a pair of `numbers` for each record. Only the open segment is parsed each time.
    pub fn visit_numbers<T: DeserializeOwned>(
        self,
        store: &Store,
        snapshot: Option<&Snapshot>,
        numbers: impl Fn(T) -> [u32; 2],
        mut visit: impl FnMut([u32; 2]),
    ) -> Result<()> {
        let derive = |blob| -> Result<Vec<u8>> {
            let content = store.blob(blob)?;
            let records =
                numbered_lines(&content).flat_map(|(_, line)| serde_json::from_slice(line));
            Ok(records.flat_map(&numbers).flat_map(u32::to_le_bytes).collect())
        };
        let mut read = |bytes: &[u8]| {
            for pair in bytes.as_chunks().0.as_chunks().0 {
                visit(pair.map(u32::from_le_bytes));
            }
        };
        let mut blobs: Vec<_> =
            self.segments(store, snapshot)?.iter().map(|segment| segment.blob).collect();
        if let Some(open) = blobs.pop() {
            read(&derive(open)?);
        }
        let failures =
            store
                .cache()
                .by_object(&format!("{}-numbers", self.0), &blobs, derive, |_, bytes| read(bytes));
        failures.into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// The sealed segments of a long log. Git packs each as a chain of deltas on its neighbours,
    /// which takes longer to undo than the records take to parse.
    fn cached_contents(self, store: &Store, segments: &[Segment]) -> Vec<Option<Vec<u8>>> {
        let sealed = segments.iter().filter(|segment| segment.number != usize::MAX);
        let blobs: Vec<_> = sealed.map(|segment| segment.blob).collect();
        let mut contents = vec![None; blobs.len()];
        if blobs.len() >= CACHED_FROM {
            let name = format!("{}-{:.12}", self.0, blobs[0].to_string());
            store.cache().by_object(
                &name,
                &blobs,
                |blob| store.blob(blob),
                |place, content| contents[place] = Some(content.to_vec()),
            );
        }
        contents
    }

    /// The edits that add `records`. Lines that are there already keep their bytes.
    pub fn append<T: Serialize>(
        self,
        store: &Store,
        snapshot: Option<&Snapshot>,
        records: &[T],
    ) -> Result<Vec<FileEdit>> {
        self.append_lines(store, snapshot, records.iter().map(line_of).collect::<Result<_>>()?)
    }

    pub fn append_lines(
        self,
        store: &Store,
        snapshot: Option<&Snapshot>,
        lines: Vec<Vec<u8>>,
    ) -> Result<Vec<FileEdit>> {
        let mut segments = self.segments(store, snapshot)?;
        let open = segments.pop_if(|last| last.number == usize::MAX);
        let mut content = open.map(|open| store.blob(open.blob)).transpose()?.unwrap_or_default();
        if content.last().is_some_and(|last| *last != b'\n') {
            content.push(b'\n');
        }
        let mut sealed = segments.last().map_or(0, |last| last.number);
        let mut edits = Vec::new();
        for line in lines {
            if content.len() >= FULL {
                sealed += 1;
                edits.push((
                    format!("{}.{sealed:04}.jsonl", self.0),
                    Some(std::mem::take(&mut content)),
                ));
            }
            content.extend(line);
            content.push(b'\n');
        }
        edits.push((format!("{}.jsonl", self.0), Some(content)));
        Ok(edits)
    }
}

impl Segment {
    /// Calls `visit` with each record, and adds to `problems` a sentence for each bad line.
    pub fn parse<T: DeserializeOwned>(
        &self,
        content: &[u8],
        problems: &mut Vec<String>,
        mut visit: impl FnMut(T),
    ) {
        for (number, line) in numbered_lines(content) {
            match serde_json::from_slice(line) {
                Ok(record) => visit(record),
                Err(error) => {
                    problems.push(format!("line {number} of {} is not valid: {error}", self.name))
                }
            }
        }
    }
}

pub fn line_of(record: &impl Serialize) -> Result<Vec<u8>> {
    let line =
        serde_json::to_string(record).map_err(|error| failure::damaged(error.to_string()))?;
    Ok(text::inert_json(&line).into_owned().into_bytes())
}

/// The lines that are not blank, counted from 1.
pub fn numbered_lines(content: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines =
        (1..).zip(without_bom(content).split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii));
    lines.filter(|(_, line)| !line.is_empty())
}

fn without_bom(content: &[u8]) -> &[u8] {
    content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content)
}
