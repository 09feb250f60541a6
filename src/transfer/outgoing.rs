//! Getting the data out: as plain files, or as a bundle with the whole history.

use std::path::Path;

use serde::Serialize;

use super::{Skipped, Transfer};
use crate::error::{Code, Error, Result};
use crate::store::Kind;
use crate::store::exchange::{Catalogue, Document};
use crate::workspace::{Progress, Workspace};

#[derive(Debug, Serialize)]
pub struct Saved {
    pub path: String,
    pub pads: usize,
    /// Forgotten and superseded ones included.
    pub facts: usize,
    /// Sessions that have a journal or an archive.
    pub journals: usize,
    pub audits: usize,
    pub bytes: u64,
    pub skipped: Vec<Skipped>,
}

pub fn export(ws: &Workspace, directory: &Path, progress: Progress<'_>) -> Result<Saved> {
    let destination = ws.store.destination(&ws.checkout.absolute(directory))?;
    let Catalogue { documents, mut damaged, .. } = ws.store.catalogue()?;
    let total = documents.len();
    let mut written = Vec::new();
    let mut bytes = 0;
    for (done, document) in documents.into_iter().enumerate() {
        progress("exporting", done, total);
        match ws.store.plain_files(&document) {
            Ok(files) => {
                files.iter().try_for_each(|file| destination.write(file))?;
                bytes += files.iter().map(|(_, content)| content.len() as u64).sum::<u64>();
                written.push(document);
            }
            Err(error) => damaged.push((document.name, error)),
        }
    }
    Ok(saved_at(ws, directory, &written, bytes, &damaged))
}

pub fn backup(ws: &Workspace, file: &Path, progress: Progress<'_>) -> Result<Saved> {
    let Catalogue { mut documents, mut damaged, .. } = ws.store.catalogue()?;
    if documents.is_empty() {
        let empty = Error::new(
            Code::EmptyStore,
            "there is nothing to back up",
            "start a pad with `padlog pad create TITLE`",
        );
        return Err(damaged.into_iter().next().map_or(empty, |(_, error)| error));
    }
    progress("writing the bundle", 0, 0);
    let path = ws.checkout.absolute(file);
    let write = |documents: &[Document], damaged: &[(String, Error)]| match damaged.first() {
        Some((name, _)) if path.exists() => Err(Error::new(
            Code::FileExists,
            format!("{name} is damaged, and {} may have its last good copy", file.display()),
            "name a new file, or run `padlog doctor --fix` and import that backup first",
        )),
        _ => ws.store.write_bundle(&path, documents),
    };
    let bytes = match write(&documents, &damaged) {
        // One missing object fails the whole bundle, just when a backup is needed most.
        Err(error) if error.code == Code::GitFailed => {
            let broken = ws.store.broken_refs(&|done, total| progress("checking", done, total))?;
            documents.retain(|document| broken.iter().all(|one| one.name != document.name));
            damaged.extend(broken.into_iter().map(|one| (one.name, one.cause)));
            write(&documents, &damaged)?
        }
        written => written?,
    };
    Ok(saved_at(ws, file, &documents, bytes, &damaged))
}

fn saved_at(
    ws: &Workspace,
    path: &Path,
    documents: &[Document],
    bytes: u64,
    damaged: &[(String, Error)],
) -> Saved {
    let count = |kind| documents.iter().filter(|document| document.kind == kind).count();
    let mut report = Transfer::default();
    damaged.iter().for_each(|(name, error)| report.skip(name, error));
    Saved {
        path: path.display().to_string(),
        pads: count(Kind::Pad),
        facts: ws.store.facts().map_or(0, |stored| stored.facts.all.len()),
        journals: count(Kind::Journal),
        audits: count(Kind::Audit),
        bytes,
        skipped: report.skipped,
    }
}
