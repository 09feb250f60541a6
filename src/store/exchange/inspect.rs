//! Whether a commit is a document that padlog could have written: format, tree, names and limits.

use std::collections::HashSet;

use serde::de::DeserializeOwned;

use super::{Document, ref_name};
use crate::error::Result;
use crate::git::failure::damaged;
use crate::git::{Oid, names};
use crate::model::audit::{ChecklistItem, Handoff, Inventory, MOST_AREAS, Note};
use crate::model::fact::{Action, Event};
use crate::model::limits::grouped;
use crate::model::{ids, limits, text};
use crate::store::jsonl::Log;
use crate::store::{Kind, Snapshot, Store, audits, facts, journals, pads};

/// No file of any revision is read before it is known to be at most this large.
const LARGEST_FILE: usize = 64_000_000;

impl Store {
    /// Reads only what says which document `tip` is. `leaf` is the end of its ref's name.
    pub(in crate::store) fn identify(
        &self,
        kind: Kind,
        leaf: Option<&str>,
        tip: Oid,
    ) -> Result<Document> {
        let snapshot = self.snapshot(tip)?;
        let mut document = match kind {
            Kind::Facts => Document::new(kind, "", "", "", tip),
            Kind::Journal => Document::new(kind, leaf.unwrap_or_default(), "", "", tip),
            Kind::Pad => {
                let number = leaf.and_then(pads::id_of).map_or(0, |id| id.number).to_string();
                let header = self.parse_pad(self.pad_file(&snapshot)?)?.0.header;
                Document::new(kind, &header.uid, &number, &header.title, tip)
            }
            Kind::Audit => {
                let Inventory { uid, run_id, .. } = self.inventory(&snapshot)?;
                Document::new(kind, &uid, &run_id, "", tip)
            }
        };
        if leaf.is_some() {
            document.name = ref_name(kind, leaf);
        }
        Ok(document)
    }

    /// Checks a local document as another clone would.
    pub fn check_document(&self, document: &Document) -> Result<()> {
        self.inspect(document.kind, super::leaf(&document.name), document.tip).map(drop)
    }

    pub(super) fn inspect(&self, kind: Kind, leaf: Option<&str>, tip: Oid) -> Result<Document> {
        let snapshot = self.snapshot(tip)?;
        self.check_trees(std::slice::from_ref(&snapshot))?;
        if let Some(path) = self.all_files(&snapshot)?.keys().find(|path| !belongs(kind, path)) {
            let path = text::abbreviate(path, 80);
            return Err(damaged(format!("it holds the file {path}, which is no part of it")));
        }
        let document = self.identify(kind, leaf, tip)?;
        if document.has_id() && !ids::is_uid(&document.uid) {
            return Err(damaged("its uid is not 32 hexadecimal digits"));
        }
        match kind {
            Kind::Pad => {
                let (pad, _) = self.parse_pad(self.pad_file(&snapshot)?)?;
                check_number(document.id.parse().unwrap_or(0))?;
                text::single_line("title", &pad.header.title, limits::TITLE)?;
                limits::PAD.check(&pad.body)?;
            }
            Kind::Facts => {
                self.check_log(facts::LOG, &snapshot, |event: Event| match event.action {
                    Action::Add(fact) => check_number(fact.id).and(limits::FACT.check(&fact.body)),
                    Action::Forget { reason, .. } => limits::REASON.check(&reason),
                    Action::Restore { .. } | Action::Confirm { .. } => Ok(()),
                })?
            }
            Kind::Audit => self.check_run(&snapshot)?,
            Kind::Journal => {}
        }
        Ok(document)
    }

    /// Every revision may be read one day, so each must hold plain files of a bounded size.
    pub fn check_trees(&self, snapshots: &[Snapshot]) -> Result<()> {
        let objects = &self.database()?.objects;
        let mut seen = HashSet::new();
        let mut trees: Vec<_> = snapshots.iter().map(|snapshot| (snapshot.tree, true)).collect();
        while let Some((tree, is_root)) = trees.pop() {
            for entry in objects.tree(tree)?.entries {
                let id = Oid(entry.oid);
                let name = text::abbreviate(&entry.filename.to_string(), 80);
                if entry.mode.is_tree() && is_root {
                    trees.extend(seen.insert(id).then_some((id, false)));
                } else if !entry.mode.is_blob() {
                    return Err(damaged(format!("{name} in it is not a plain file")));
                } else if seen.insert(id) && objects.size(id)? > LARGEST_FILE as u64 {
                    let most = grouped(LARGEST_FILE);
                    return Err(damaged(format!("{name} in it is over {most} bytes")));
                }
            }
        }
        Ok(())
    }

    fn check_run(&self, snapshot: &Snapshot) -> Result<()> {
        let Inventory { run_id, areas, .. } = self.inventory(snapshot)?;
        text::required("run id", &run_id, limits::NAME)?;
        limits::check_count(areas.len(), MOST_AREAS, "areas fit in a run", "")?;
        if let Some(id) = ids::twins(areas.iter().map(|area| &*area.id)).into_iter().next() {
            return Err(damaged(format!("it has the area {} twice", text::abbreviate(id, 80))));
        }
        for area in &areas {
            limits::NAME.check(&area.id).and(limits::PATH.check(&area.path))?;
        }
        self.json::<Vec<ChecklistItem>>(snapshot, audits::CHECKLIST)?;
        self.check_log(audits::NOTES, snapshot, |note: Note| {
            let texts = [Some(&note.claim), note.evidence.as_ref(), note.quote.as_ref()];
            texts.into_iter().flatten().try_for_each(|text| limits::NOTE.check(text))
        })?;
        self.check_log(audits::HANDOFFS, snapshot, |handoff: Handoff| {
            limits::NOTE.check(&handoff.text)
        })
    }

    fn check_log<T: DeserializeOwned>(
        &self,
        log: Log,
        snapshot: &Snapshot,
        check: impl Fn(T) -> Result<()>,
    ) -> Result<()> {
        for segment in log.segments(self, Some(snapshot))? {
            let mut problems = Vec::new();
            let mut refusal = None;
            segment.parse(&self.blob(segment.blob)?, &mut problems, |record| {
                refusal = refusal.take().or(check(record).err())
            });
            let refusal = refusal.map(|error| format!("in {}, {error}", segment.name));
            if let Some(problem) = problems.into_iter().chain(refusal).next() {
                return Err(damaged(problem));
            }
        }
        Ok(())
    }
}

fn belongs(kind: Kind, path: &str) -> bool {
    let is_in = |folder: &str, extension: &str| {
        let name = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
        name.and_then(|name| name.strip_suffix(extension)).is_some_and(names::is_safe_in_path)
    };
    match kind {
        Kind::Pad => path == pads::FILE,
        Kind::Facts => facts::LOG.holds(path),
        Kind::Audit => {
            [audits::INVENTORY, audits::CHECKLIST].contains(&path)
                || audits::NOTES.holds(path)
                || audits::HANDOFFS.holds(path)
                || is_in(audits::REVIEWED, ".json")
        }
        Kind::Journal => {
            path == journals::LIVE
                || is_in(journals::ARCHIVED, ".md")
                || is_in(journals::PRUNED, ".md")
        }
    }
}

fn check_number(number: u64) -> Result<()> {
    match number {
        1..=ids::HIGHEST_NUMBER => Ok(()),
        _ => Err(damaged(format!("the number {number} is out of range"))),
    }
}
