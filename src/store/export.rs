//! The newest revision of each document as plain files.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::exchange::Document;
use super::journals::format;
use super::{Kind, Snapshot, Store, audits, facts, journals, jsonl};
use crate::error::{Code, Error, Result};
use crate::git::disk::{self, Disk};
use crate::git::failure::Output;
use crate::model::audit::{Note, Notes};

const FACTS: &str = "facts.jsonl";
const MARKER: &str = ".padlog-export";

/// A path below the export's directory, and its content.
pub type File = (String, Vec<u8>);

/// A directory that holds nothing of anyone else's.
pub struct Destination(PathBuf);

impl Store {
    pub fn destination(&self, directory: &Path) -> Result<Destination> {
        let is_earlier_export = directory.join(MARKER).exists();
        let entries = disk::unless_missing(fs::read_dir(directory)).writing(directory)?;
        for entry in entries.into_iter().flatten() {
            let name = entry.writing(directory)?.file_name().to_string_lossy().into_owned();
            if !name.starts_with('.') && !is_earlier_export {
                return Err(Error::new(
                    Code::FileExists,
                    format!(
                        "{} holds {name}, so it is neither empty nor an earlier export",
                        directory.display()
                    ),
                    "name a new directory",
                ));
            }
        }
        let destination = Destination(directory.to_owned());
        let notice = b"`padlog export` wrote this directory, and may write over its files again.\n";
        destination.write(&(MARKER.to_owned(), notice.to_vec())).map(|()| destination)
    }

    pub fn plain_files(&self, document: &Document) -> Result<Vec<File>> {
        let snapshot = self.snapshot(document.tip)?;
        let name = &document.name;
        match document.kind {
            Kind::Pad => Ok(vec![(format!("{name}.md"), self.blob(self.pad_file(&snapshot)?)?)]),
            Kind::Facts => Ok(vec![(FACTS.to_owned(), joined(facts::LOG.lines(self, &snapshot)?))]),
            Kind::Audit => self.run_files(name, &snapshot),
            Kind::Journal => {
                let journal_ref =
                    journals::JournalRef { key: document.uid.clone(), snapshot: Some(snapshot) };
                let mut volumes = Vec::from_iter(
                    self.live_journal(&journal_ref)?.map(|live| (format!("{name}.md"), live)),
                );
                for archive in self.archives(&journal_ref)? {
                    let path =
                        format!("{}/{}/{}", journals::FOLDER, journals::ARCHIVED, archive.basename);
                    volumes.push((path, self.archived_journal(&archive)?));
                }
                let file = |(path, volume)| {
                    Ok((
                        path,
                        format::write(&self.whole_journal(&journal_ref, volume)?).into_bytes(),
                    ))
                };
                volumes.into_iter().map(file).collect()
            }
        }
    }

    fn run_files(&self, folder: &str, snapshot: &Snapshot) -> Result<Vec<File>> {
        let notes = with_distinct_ids(audits::NOTES.lines(self, snapshot)?)?;
        let mut files = vec![(format!("{folder}/notes.jsonl"), joined(notes))];
        let handoffs = audits::HANDOFFS.lines(self, snapshot)?;
        if !handoffs.is_empty() {
            files.push((format!("{folder}/handoffs.jsonl"), joined(handoffs)));
        }
        for name in [audits::INVENTORY, audits::CHECKLIST] {
            if let Some(blob) = self.file_id(snapshot, name)? {
                files.push((format!("{folder}/{name}"), self.blob(blob)?));
            }
        }
        Ok(files)
    }
}

impl Destination {
    pub fn write(&self, (path, content): &File) -> Result<()> {
        let path = self.0.join(path);
        Disk::default().replace(&path, |file| file.write_all(content)).writing(&path)
    }
}

/// Zagens links notes by id alone, so twins go by their keys. Every other line keeps its bytes.
fn with_distinct_ids(mut lines: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
    let parsed = lines
        .iter()
        .enumerate()
        .filter_map(|(place, line)| Some((place, serde_json::from_slice::<Note>(line).ok()?)));
    let (places, notes): (Vec<_>, Vec<_>) = parsed.unzip();
    let notes = Notes::new(notes);
    let twins = notes.twin_ids();
    for (place, note) in places.into_iter().zip(&notes.all) {
        let mut distinct = Note { id: note.label(&twins), ..note.clone() };
        if let (Some(id), Some(uid)) = (&note.supersedes, &note.supersedes_uid)
            && twins.contains(&**id)
        {
            distinct.supersedes = Some(crate::model::ids::key(id, uid));
        }
        if distinct != *note {
            lines[place] = jsonl::line_of(&distinct)?;
        }
    }
    Ok(lines)
}

fn joined(lines: Vec<Vec<u8>>) -> Vec<u8> {
    lines.into_iter().flat_map(|line| line.into_iter().chain([b'\n'])).collect()
}
