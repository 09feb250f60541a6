//! Getting the data out: as plain files, or as a bundle with the whole history.

use std::path::Path;

use serde::Serialize;

use super::{Kind, Progress, Skipped, Transfer};
use crate::api::Api;
use crate::error::{Code, Error, Result};
use crate::store::exchange::{Catalogue, Document};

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

impl Api {
    pub fn export(&self, directory: &Path, progress: Progress<'_>) -> Result<Saved> {
        let destination = self.store.destination(&self.checkout.absolute(directory))?;
        let Catalogue { documents, mut damaged, .. } = self.store.catalogue()?;
        let (total, mut written, mut bytes) = (documents.len(), Vec::new(), 0);
        for (done, document) in documents.into_iter().enumerate() {
            progress("exporting", done, total);
            match self.store.plain_files(&document) {
                Ok(files) => {
                    files.iter().try_for_each(|file| destination.write(file))?;
                    bytes += files.iter().map(|(_, content)| content.len() as u64).sum::<u64>();
                    written.push(document);
                }
                Err(error) => damaged.push((document.name, error)),
            }
        }
        Ok(self.saved(directory, &written, bytes, &damaged))
    }

    pub fn backup(&self, file: &Path, progress: Progress<'_>) -> Result<Saved> {
        let Catalogue { mut documents, mut damaged, .. } = self.store.catalogue()?;
        if documents.is_empty() {
            let empty = Error::new(
                Code::EmptyStore,
                "there is nothing to back up",
                "start a pad with `padlog pad create TITLE`",
            );
            return Err(damaged.into_iter().next().map_or(empty, |(_, error)| error));
        }
        progress("writing the bundle", 0, 0);
        let path = self.checkout.absolute(file);
        let write = |documents: &[Document], damaged: &[(String, Error)]| match damaged.first() {
            Some((name, _)) if path.exists() => Err(Error::new(
                Code::FileExists,
                format!("{name} is damaged, and {} may have its last good copy", file.display()),
                "name a new file, or run `padlog doctor --fix` and import that backup first",
            )),
            _ => self.store.write_bundle(&path, documents),
        };
        let bytes = match write(&documents, &damaged) {
            // One missing object fails the whole bundle, just when a backup is needed most.
            Err(error) if error.code == Code::GitFailed => {
                let broken =
                    self.store.broken_refs(&|done, total| progress("checking", done, total))?;
                documents.retain(|document| broken.iter().all(|one| one.name != document.name));
                damaged.extend(broken.into_iter().map(|one| (one.name, one.cause)));
                write(&documents, &damaged)?
            }
            written => written?,
        };
        Ok(self.saved(file, &documents, bytes, &damaged))
    }

    fn saved(
        &self,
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
            facts: self.store.facts().map_or(0, |stored| stored.facts.all.len()),
            journals: count(Kind::Journal),
            audits: count(Kind::Audit),
            bytes,
            skipped: report.skipped,
        }
    }
}
