//! Piecing a document of several files together from all of its revisions.

use std::collections::{BTreeSet, HashSet};

use crate::git::objects::FileEdit;
use crate::model::audit::{Area, GLOBAL, Inventory, Note};
use crate::model::pattern;
use crate::store::exchange::leaf;
use crate::store::jsonl::{self, Log};
use crate::store::{Kind, Snapshot, Store, audits, random_id};

impl Store {
    /// The files of `newest`, with what is unreadable taken from `revisions`, which are highest first.
    pub(super) fn salvage(
        &self,
        kind: Kind,
        name: &str,
        newest: &Snapshot,
        revisions: &[Snapshot],
    ) -> Option<Vec<FileEdit>> {
        let logs = kind.logs();
        let mut files = Vec::new();
        for path in self.all_files(newest).ok()?.into_keys() {
            if path != audits::INVENTORY && !logs.iter().any(|log| log.holds(&path)) {
                let version = |one| self.blob(self.file_id(one, &path).ok()??).ok();
                files.extend(
                    revisions.iter().find_map(version).map(|content| (path, Some(content))),
                );
            }
        }
        let lines: Vec<_> = logs
            .iter()
            .map(|log| log.lines(self, newest).unwrap_or_else(|_| self.all_lines(*log, revisions)))
            .collect();
        if kind == Kind::Audit {
            let stored = revisions.iter().find_map(|one| self.inventory(one).ok());
            let inventory = stored.or_else(|| inventory_of(leaf(name)?, &lines[0], newest))?;
            files.push(audits::json_file(audits::INVENTORY, &inventory).ok()?);
        }
        for (log, lines) in logs.iter().zip(lines).filter(|(_, lines)| !lines.is_empty()) {
            files.extend(log.append_lines(self, None, lines).ok()?);
        }
        (!files.is_empty()).then_some(files)
    }

    /// Each line that any revision still has. An earlier one has most of a segment that is gone.
    fn all_lines(&self, log: Log, revisions: &[Snapshot]) -> Vec<Vec<u8>> {
        let mut blobs = HashSet::new();
        let mut seen = HashSet::new();
        let mut lines = Vec::new();
        let segments = revisions
            .iter()
            .rev()
            .flat_map(|one| log.segments(self, Some(one)).unwrap_or_default());
        for segment in segments.filter(|segment| blobs.insert(segment.blob)) {
            let content = self.blob(segment.blob).unwrap_or_default();
            let found = jsonl::numbered_lines(&content).map(|(_, line)| line.to_vec());
            lines.extend(found.filter(|line| seen.insert(line.clone())));
        }
        lines
    }
}

/// For notes whose inventory is gone from every revision: their areas, pending, with no paths.
fn inventory_of(run_id: &str, notes: &[Vec<u8>], newest: &Snapshot) -> Option<Inventory> {
    let notes = notes.iter().filter_map(|line| serde_json::from_slice::<Note>(line).ok());
    let ids: BTreeSet<_> = notes.map(|note| note.area_id).collect();
    let area = |id| Area { id, path: pattern::ROOT.into(), ..Area::default() };
    (!ids.is_empty()).then_some(Inventory {
        run_id: run_id.to_owned(),
        uid: random_id().ok()?,
        created_at: newest.time,
        areas: ids.into_iter().filter(|id| id != GLOBAL).map(area).collect(),
        ..Inventory::default()
    })
}
