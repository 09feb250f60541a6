//! A backup: a git bundle of every document's ref, under the names that they have here.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::{Document, FETCHED, Remote};
use crate::error::{Code, Error, Result};
use crate::git::Git;
use crate::git::disk::{self, Disk, Unflushed};
use crate::git::failure::Output;
use crate::git::refs::{self, PREFIX};
use crate::store::Store;

const LONGEST_HEADER: u64 = 16_000_000;

impl Store {
    /// Replaces an older bundle at `path` only once the new one is whole and durable. Returns its size.
    pub fn write_bundle(&self, path: &Path, documents: &[Document]) -> Result<u64> {
        if path.metadata().is_ok_and(|found| found.len() > 0) && !is_backup(path) {
            let message = format!("{} exists, and is not an earlier backup", path.display());
            return Err(Error::new(Code::FileExists, message, "name a new file"));
        }
        let directory = path.parent().unwrap_or(path);
        let mut unflushed = Unflushed::default();
        let file = Disk::default()
            .temporary(directory, disk::TEMPORARY, 0o666, &mut unflushed)
            .writing(path)?;
        let refs: String = documents.iter().map(|one| format!("{PREFIX}{}\n", one.name)).collect();
        let git =
            Git::at(&self.directory).feeding(&refs)?.printing_to(file.reopen().writing(path)?);
        git.run(&["bundle", "create", "--quiet", "-", "--stdin"]).map_err(|error| Error {
            hint: "check the disk's free space, and the store with `padlog doctor`".into(),
            ..error
        })?;
        disk::flush(file.as_file()).writing(path)?;
        let file = file.persist(path).map_err(std::io::Error::from).writing(path)?;
        unflushed.add(directory);
        unflushed.flush().and_then(|()| file.metadata()).map(|found| found.len()).writing(path)
    }

    /// The bundle at `path`, as a remote to fetch from.
    pub fn bundle(&self, path: &Path) -> Result<Remote> {
        if refs_in(path).is_none() {
            let problem = if path.exists() { "is not a git bundle" } else { "does not exist" };
            let hint = "name a file that `padlog backup FILE` wrote";
            return Err(Error::new(Code::BadInput, format!("{} {problem}", path.display()), hint));
        }
        let into = format!("{PREFIX}{FETCHED}+backup/");
        Ok(Remote { address: path.display().to_string(), from: PREFIX, into, limit: None })
    }

    /// Drops our copy of a remote's refs.
    pub fn forget_fetched(&self, remote: &Remote) -> Result<()> {
        let listed =
            Git::at(&self.directory).run(&["for-each-ref", "--format=%(refname)", &remote.into])?;
        let names = listed.lines().map(|name| (name.to_owned(), None));
        refs::delete_all(&self.directory, &self.database()?.hooks, names)
    }
}

fn is_backup(path: &Path) -> bool {
    refs_in(path).is_some_and(|refs| refs.iter().all(|name| name.starts_with(PREFIX)))
}

/// The refs that the header lists, if the file is a bundle.
fn refs_in(path: &Path) -> Option<Vec<String>> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut lines = BufReader::new(file.take(LONGEST_HEADER)).lines().map_while(Result::ok);
    lines.next().filter(|first| ["# v2 git bundle", "# v3 git bundle"].contains(&&**first))?;
    let header =
        lines.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with(['@', '-']));
    Some(header.filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect())
}
