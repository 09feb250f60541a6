//! Finding and reading the files of Harnery and Zagens. Nothing here writes.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::model::limits::Limit;
use crate::model::text;

pub const INVENTORY: &str = "inventory.json";
pub const NOTES: &str = "notes.jsonl";

/// The journals and archives at `place`: a project, its `.harnery`, a journal folder or one file.
pub fn harnery_files(place: &Path) -> Result<Vec<PathBuf>> {
    let is_journal =
        |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
    let mut folders = existing(place, &[".harnery/scratch", ".harnery/journal"]);
    if folders.is_empty() && place.ends_with(".harnery") {
        folders = existing(place, &["scratch", "journal"]);
    } else if folders.is_empty() && !place.join(".git").exists() {
        folders.push(place.to_owned());
    }
    let mut files = Vec::from_iter(place.is_file().then(|| place.to_owned()));
    for folder in folders {
        files.extend(
            entries(&folder)?
                .into_iter()
                .chain(entries(&folder.join("archived"))?)
                .filter(is_journal),
        );
    }
    found(files, place, "Harnery journal", ".harnery/scratch or .harnery/journal")
}

/// The run folders at `place`: a project, its `.zagens`, a folder of runs or one run. The
/// legacy folder comes first, so that a run in both ends as it is in the newer.
pub fn zagens_runs(place: &Path) -> Result<Vec<PathBuf>> {
    let is_run = |folder: &PathBuf| folder.join(INVENTORY).exists() || folder.join(NOTES).exists();
    let mut runs = vec![place.to_owned()];
    for folder in existing(place, &[".deepseek/scratchpad", ".zagens/scratchpad", "scratchpad", ""])
    {
        runs.extend(entries(&folder)?);
    }
    runs.retain(is_run);
    found(runs, place, "Zagens run", ".zagens/scratchpad or .deepseek/scratchpad")
}

/// The file's bytes, or `None` if it is not there.
pub fn read(path: &Path, limit: Limit) -> Result<Option<Vec<u8>>> {
    if !path.exists() {
        return Ok(None);
    }
    if !path.is_file() {
        return Err(unreadable(path, "it is not a plain file"));
    }
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(limit.most() as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| unreadable(path, error))? > limit.most() {
        return Err(limit.exceeded(None));
    }
    Ok(Some(bytes))
}

pub fn read_text(path: &Path, limit: Limit) -> Result<Option<String>> {
    read(path, limit)?.map(|bytes| text::decode(&bytes)).transpose()
}

fn existing(place: &Path, folders: &[&str]) -> Vec<PathBuf> {
    folders.iter().map(|folder| place.join(folder)).filter(|folder| folder.is_dir()).collect()
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| unreadable(folder, error))?;
    paths.sort();
    Ok(paths)
}

fn found(paths: Vec<PathBuf>, place: &Path, noun: &str, folders: &str) -> Result<Vec<PathBuf>> {
    if !paths.is_empty() {
        return Ok(paths);
    }
    let problem = if place.exists() { format!("holds no {noun}") } else { "does not exist".into() };
    let hint = format!("name the project's root, which has {folders}");
    Err(Error::new(Code::NothingToImport, format!("{} {problem}", place.display()), hint))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("cannot read {}: {cause}", path.display());
    Error::new(Code::UnreadableInput, message, "check the path and its permissions")
}
