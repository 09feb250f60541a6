//! Audit runs on disk, one ref `audits/<run_id>` for each.
//!
//! | In its tree | Holds |
//! |---|---|
//! | `inventory.json` | The areas, with their leases and assignments |
//! | `notes.jsonl`, `handoffs.jsonl` | Logs, sealed when full |
//! | `checklist.json` | The checklist |
//! | `reviewed/<area>.json` | A digest of each file as it was when the area was done |

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::jsonl::Log;
use super::{Change, Snapshot, Store, Transaction};
use crate::error::Result;
use crate::git::objects::FileEdit;
use crate::git::{Oid, failure, names};
use crate::model::audit::{
    ChecklistItem, Finding, Handoff, Inventory, Note, NoteKind, Notes, Succession, note_number,
};
use crate::model::pattern::Pattern;
use crate::model::{ids, text};

pub(super) const FOLDER: &str = "audits";
pub(super) const INVENTORY: &str = "inventory.json";
pub(super) const CHECKLIST: &str = "checklist.json";
pub(super) const REVIEWED: &str = "reviewed";
pub(super) const NOTES: Log = Log("notes");
pub(super) const HANDOFFS: Log = Log("handoffs");

/// A digest for each path.
pub type Reviewed = BTreeMap<String, String>;

#[derive(Clone, Debug)]
pub struct Run {
    /// The last component of its ref's name.
    name: String,
    pub snapshot: Snapshot,
    pub inventory: Inventory,
}

/// What one commit changes.
#[derive(Debug, Default)]
pub struct RunEdit {
    pub inventory: Option<Inventory>,
    pub notes: Vec<Note>,
    pub handoff: Option<Handoff>,
    pub checklist: Option<Vec<ChecklistItem>>,
    /// An area's id, and what it was reviewed at.
    pub reviewed: Option<(String, Reviewed)>,
}

impl Run {
    pub fn key(&self) -> String {
        let Inventory { run_id, uid, .. } = &self.inventory;
        // A twin whose key was taken too goes by its whole uid.
        let long = format!("{run_id}-{uid}");
        if self.name == names::encode(&long) { long } else { ids::key(run_id, uid) }
    }

    /// What names it here: its id, or for a twin its key.
    pub fn label(&self) -> String {
        let id = &self.inventory.run_id;
        if self.name == names::encode(id) { id.clone() } else { self.key() }
    }
}

impl Store {
    /// The run with this id or key.
    pub fn run(&self, id: &str) -> Result<Option<Run>> {
        if let Some(run) = self.run_on(&names::encode(id))? {
            return Ok(Some(run));
        }
        if let Some((bare, _)) = id.rsplit_once('-').filter(|(bare, _)| !bare.is_empty())
            && let Some(run) = self.run_on(&names::encode(bare))?.filter(|run| run.key() == id)
        {
            return Ok(Some(run));
        }
        let mut twins: Vec<_> = self.runs()?.into_iter().flatten().collect();
        twins.retain(|run| run.inventory.run_id == id);
        if twins.len() > 1 {
            let choices = twins.iter().map(|run| (run.key(), &*run.inventory.session));
            return Err(ids::ambiguous(id, "run", choices));
        }
        Ok(twins.pop())
    }

    /// A run that cannot be read is an error of its own.
    pub fn runs(&self) -> Result<Vec<Result<Run>>> {
        Ok(self
            .ref_names(FOLDER)?
            .iter()
            .filter_map(|name| self.run_on(name).transpose())
            .collect())
    }

    /// The runs that other clones gave the id of `run` too.
    pub fn twins_of_run(&self, run: &Run) -> Result<Vec<Run>> {
        let id = &run.inventory.run_id;
        let names = self.ref_names_from(FOLDER, &format!("{}-", names::encode(id)))?;
        let keyed = names.iter().filter(|name| {
            name.rsplit('-').next().is_some_and(ids::is_uid_prefix) && **name != run.name
        });
        let runs = keyed.filter_map(|name| self.run_on(name).ok().flatten());
        Ok(runs.filter(|other| other.inventory.run_id == *id).collect())
    }

    /// The key of the one note that this clone first knew as `id`, if there was just one.
    pub fn note_known_first(&self, run: &Run, id: &str) -> Option<String> {
        let named = |snapshot| {
            let notes = Notes::new(NOTES.read(self, Some(&snapshot), &mut Vec::new())?);
            Ok(notes.named(id).into_iter().map(|place| notes.all[place].key()).collect())
        };
        self.first_known(&format!("{FOLDER}/{}", run.name), named)
    }

    pub fn notes(&self, run: &Run, problems: &mut Vec<String>) -> Result<Notes> {
        NOTES.read(self, Some(&run.snapshot), problems).map(Notes::new)
    }

    /// Visits each note, newest first, with whether it is current.
    pub fn visit_notes(
        &self,
        run: &Run,
        problems: &mut Vec<String>,
        mut visit: impl FnMut(&Note, bool),
    ) -> Result<()> {
        let mut succession = Succession::default();
        NOTES.visit_backwards(self, &run.snapshot, problems, |note| {
            visit(note, succession.meet(note, ()).is_none());
        })
    }

    /// The current findings of every run whose file `is_wanted`. A run that cannot be read has none.
    pub fn findings_about(
        &self,
        mut is_wanted: impl FnMut(&Pattern) -> bool,
    ) -> Result<Vec<Finding>> {
        let mut found = Vec::new();
        let mut subject = Pattern::file("");
        for (name, tip) in self.tips(FOLDER)? {
            let Ok(tip) = tip else { continue };
            let derive = || {
                let mut findings = self.findings(&name, tip)?;
                findings.retain(|finding| !finding.is_superseded);
                Ok(findings
                    .into_iter()
                    .map(|one| (Vec::from_iter(one.note.file.clone()), one))
                    .collect())
            };
            let has_key = |file: &str| {
                file.clone_into(&mut subject.text);
                is_wanted(&subject)
            };
            let cache = format!("findings-{:x}", crc32fast::hash(name.as_bytes()));
            found.extend(
                self.cache()
                    .look_up((&cache, tip), derive, has_key, usize::MAX)
                    .unwrap_or_default()
                    .0,
            );
        }
        Ok(found)
    }

    /// All the findings of the run on the ref `name`, as of `tip`.
    pub(super) fn findings(&self, name: &str, tip: Oid) -> Result<Vec<Finding>> {
        let run = self.run_at(name, self.snapshot(tip)?)?;
        let notes = self.notes(&run, &mut Vec::new())?;
        let twins = notes.twin_ids();
        let findings = notes.with_successors().filter(|(note, _)| note.kind == NoteKind::Finding);
        let finding = |(note, successor): (&Note, Option<&Note>)| Finding {
            run: run.label(),
            label: note.label(&twins),
            note: note.clone(),
            is_superseded: successor.is_some(),
        };
        Ok(findings.map(finding).collect())
    }

    pub fn handoffs(&self, run: &Run, problems: &mut Vec<String>) -> Result<Vec<Handoff>> {
        HANDOFFS.read(self, Some(&run.snapshot), problems)
    }

    /// Numbers only rise since the last merge, so the log's last line has the highest of those.
    pub fn last_note_number(&self, run: &Run) -> Result<u64> {
        #[derive(Deserialize)]
        struct Numbered {
            id: String,
        }
        let highest = NOTES.last(self, &run.snapshot, |note: Numbered| note_number(&note.id))?;
        Ok(highest.max(run.inventory.highest_merged_note).unwrap_or(0))
    }

    pub fn checklist(&self, run: &Run) -> Result<Vec<ChecklistItem>> {
        Ok(self.json(&run.snapshot, CHECKLIST)?.unwrap_or_default())
    }

    pub fn reviewed(&self, run: &Run, area_id: &str) -> Result<Option<Reviewed>> {
        self.json(&run.snapshot, &reviewed_path(area_id))
    }

    fn run_on(&self, name: &str) -> Result<Option<Run>> {
        let load = || {
            let snapshot = self.latest(&format!("{FOLDER}/{name}"))?;
            snapshot.map(|snapshot| self.run_at(name, snapshot)).transpose()
        };
        load().map_err(|error| failure::about(&format!("the run {name}"), error))
    }

    fn run_at(&self, name: &str, snapshot: Snapshot) -> Result<Run> {
        Ok(Run { name: name.to_owned(), inventory: self.inventory(&snapshot)?, snapshot })
    }

    pub(super) fn inventory(&self, snapshot: &Snapshot) -> Result<Inventory> {
        self.json(snapshot, INVENTORY)?
            .ok_or_else(|| failure::damaged(format!("it has no {INVENTORY}")))
    }

    pub(super) fn json<T: DeserializeOwned>(
        &self,
        snapshot: &Snapshot,
        path: &str,
    ) -> Result<Option<T>> {
        let Some(blob) = self.file_id(snapshot, path)? else { return Ok(None) };
        let parsed = text::decode(&self.blob(blob)?)
            .map_err(|error| error.message)
            .and_then(|json| serde_json::from_str(&json).map_err(|error| error.to_string()));
        parsed.map_err(|cause| failure::damaged(format!("{path} is not valid: {cause}")))
    }
}

impl Transaction<'_> {
    pub fn create_run(&self, inventory: Inventory, change: &Change) -> Result<Run> {
        let name = names::encode(&inventory.run_id);
        let mut edits = NOTES.append::<Note>(self.store, None, &[])?;
        edits.push(json_file(INVENTORY, &inventory)?);
        let snapshot = self.commit(&format!("{FOLDER}/{name}"), None, &edits, change)?;
        Ok(Run { name, snapshot, inventory })
    }

    /// Makes one commit, or none if the edit changes nothing.
    pub fn update_run(&self, run: Run, edit: RunEdit, change: &Change) -> Result<Run> {
        let tip = Some(&run.snapshot);
        let mut edits = Vec::new();
        let inventory = edit.inventory.filter(|inventory| *inventory != run.inventory);
        edits.extend(
            inventory.as_ref().map(|inventory| json_file(INVENTORY, inventory)).transpose()?,
        );
        if !edit.notes.is_empty() {
            edits.extend(NOTES.append(self.store, tip, &edit.notes)?);
        }
        if let Some(handoff) = edit.handoff {
            edits.extend(HANDOFFS.append(self.store, tip, &[handoff])?);
        }
        if let Some(checklist) = edit.checklist
            && checklist != self.store.checklist(&run)?
        {
            edits.push(json_file(CHECKLIST, &checklist)?);
        }
        if let Some((area_id, reviewed)) = edit.reviewed
            && self.store.reviewed(&run, &area_id)?.as_ref() != Some(&reviewed)
        {
            edits.push(json_file(&reviewed_path(&area_id), &reviewed)?);
        }
        if edits.is_empty() {
            return Ok(run);
        }
        let snapshot = self.commit(&format!("{FOLDER}/{}", run.name), tip, &edits, change)?;
        Ok(Run { snapshot, inventory: inventory.unwrap_or(run.inventory), name: run.name })
    }
}

fn reviewed_path(area_id: &str) -> String {
    format!("{REVIEWED}/{}.json", names::encode(area_id))
}

pub(super) fn json_file(path: &str, value: &impl Serialize) -> Result<FileEdit> {
    let json =
        serde_json::to_string_pretty(value).map_err(|error| failure::damaged(error.to_string()))?;
    Ok((path.to_owned(), Some(format!("{}\n", text::inert_json(&json)).into_bytes())))
}
