//! Recent activity: a JSONL file that is set aside when it is full, replacing the one before.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Presence;
use crate::error::Result;
use crate::git::failure::At;
use crate::git::lock::Lock;
use crate::model::activity::Event;

const CURRENT: &str = "activity.jsonl";
const PREVIOUS: &str = "activity.old.jsonl";
const FULL: u64 = 512 * 1024;

impl Presence {
    /// Newest first, read no further than the caller takes. Damaged lines are skipped.
    pub fn activity(&self) -> impl Iterator<Item = Event> {
        self.activity_holding("")
    }

    /// Likewise, without parsing the other kinds.
    pub fn edits(&self) -> impl Iterator<Item = Event> {
        self.activity_holding(r#""kind":"edit""#)
    }

    fn activity_holding(&self, text: &'static str) -> impl Iterator<Item = Event> {
        let lines = [CURRENT, PREVIOUS]
            .into_iter()
            .flat_map(|name| lines_backwards(&self.folder.join(name)));
        let finder = memchr::memmem::Finder::new(text);
        lines
            .filter(move |line| finder.find(line).is_some())
            .filter_map(|line| serde_json::from_slice(&line).ok())
    }

    pub fn record(&self, _: &Lock, events: &[Event]) -> Result<()> {
        let path = self.folder.join(CURRENT);
        let append = || -> io::Result<()> {
            let mut lines = Vec::new();
            for event in events {
                // The line end comes first, so that a torn line cannot spoil the next.
                lines.push(b'\n');
                serde_json::to_writer(&mut lines, event)?;
            }
            let mut file = File::options().append(true).create(true).open(&path)?;
            self.disk.share(&path)?;
            file.write_all(&lines)?;
            if file.stream_position()? > FULL {
                fs::rename(&path, path.with_file_name(PREVIOUS))?;
            }
            Ok(())
        };
        if events.is_empty() { Ok(()) } else { append().at(&path) }
    }
}

fn lines_backwards(path: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    const CHUNK: u64 = 8 * 1024;
    let mut file = File::open(path).ok();
    let mut unread = file.as_mut().and_then(|file| file.seek(SeekFrom::End(0)).ok()).unwrap_or(0);
    let mut buffer = Vec::new();
    std::iter::from_fn(move || {
        loop {
            if let Some(end) = memchr::memrchr(b'\n', &buffer) {
                return Some(buffer.split_off(end));
            }
            if unread == 0 || buffer.len() as u64 > FULL {
                return None;
            }
            let file = file.as_mut()?;
            let length = unread.min(CHUNK);
            unread = file.seek(SeekFrom::Start(unread - length)).ok()?;
            let mut earlier = vec![0; length as usize];
            file.read_exact(&mut earlier).ok()?;
            earlier.append(&mut buffer);
            buffer = earlier;
        }
    })
}
