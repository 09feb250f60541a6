//! Pads on disk: `pad.md` on the ref `pads/<number>`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Change, Snapshot, Store, Transaction};
use crate::error::{Code, Error, Result, advice, command};
use crate::git::objects::FileEdit;
use crate::git::{Oid, failure};
use crate::markdown::front_matter;
use crate::model::ids::{self, ItemId};
use crate::model::pad::{Header, Pad, State};
use crate::model::text;

pub(super) const FOLDER: &str = "pads";
pub(super) const FILE: &str = "pad.md";

/// One revision of a pad.
#[derive(Clone, Debug)]
pub struct StoredPad {
    /// The name of its ref: `7`, or `7-a3f9` for the twin of another pad 7.
    pub id: ItemId,
    pub snapshot: Snapshot,
    pub pad: Pad,
    /// The front matter as stored, with any fields that a later padlog or a person added.
    yaml: String,
}

#[derive(Serialize, Deserialize)]
struct FrontMatter {
    uid: String,
    title: String,
    state: State,
    previous_state: Option<State>,
    created_at: Timestamp,
    conflicted: Option<bool>,
}

impl Store {
    /// The tip of the pad that has the bare `number`, with nothing read.
    pub fn pad_tip(&self, number: u64) -> Option<crate::git::Oid> {
        self.tip(&format!("{FOLDER}/{number}")).ok().flatten()
    }

    /// The newest revision of the pad that `id` names.
    pub fn pad(&self, id: &ItemId) -> Result<StoredPad> {
        if !id.uid_prefix.is_empty()
            && let Some(twin) = self.pad_on(id)?
        {
            return Ok(twin);
        }
        let own = ItemId { number: id.number, uid_prefix: String::new() };
        if let Some(pad) = self.pad_on(&own)?.filter(|pad| id.accepts(&pad.pad.header.uid)) {
            return Ok(pad);
        }
        let mut twins = self.pad_ids()?;
        twins.retain(|twin| twin.number == id.number && *twin != own);
        let mut found = Vec::new();
        for twin in &twins {
            found.extend(self.pad_on(twin)?.filter(|pad| id.accepts(&pad.pad.header.uid)));
        }
        if found.len() > 1 {
            return Err(ids::ambiguous(
                id,
                "pad",
                found.iter().map(|one| (one.id.to_string(), &*one.pad.header.title)),
            ));
        }
        found.pop().ok_or_else(|| {
            Error::new(
                Code::PadNotFound,
                format!("there is no pad {id}"),
                self.way_in().unwrap_or_else(|| {
                    advice![
                        "see the pads with ",
                        command("pad list --state all", "pad_list(state: all)")
                    ]
                }),
            )
        })
    }

    /// The pad `id` as it was at `snapshot`.
    pub fn pad_at(&self, id: &ItemId, snapshot: Snapshot) -> Result<StoredPad> {
        let (pad, yaml) = self
            .pad_file(&snapshot)
            .and_then(|file| self.parse_pad(file))
            .map_err(|error| about(id, error))?;
        Ok(StoredPad { id: id.clone(), snapshot, pad, yaml })
    }

    pub(super) fn pad_file(&self, snapshot: &Snapshot) -> Result<Oid> {
        let missing = || failure::damaged(format!("the commit {} has no {FILE}", snapshot.commit));
        self.file_id(snapshot, FILE)?.ok_or_else(missing)
    }

    pub(super) fn parse_pad(&self, file: Oid) -> Result<(Pad, String)> {
        let invalid = |cause: &str| failure::damaged(format!("{FILE} is not a pad: {cause}"));
        let mut document =
            text::decode(&self.blob(file)?).map_err(|error| invalid(&error.message))?;
        let (yaml, body) =
            front_matter::split(&document).ok_or_else(|| invalid("it has no front matter"))?;
        let FrontMatter { uid, title, state, previous_state, created_at, conflicted } =
            front_matter::parse(yaml).map_err(|cause| invalid(&cause))?;
        let conflicted = conflicted.unwrap_or_default();
        let header = Header { uid, title, state, previous_state, created_at, conflicted };
        let yaml = yaml.to_owned();
        let above_body = document.len() - body.len();
        // The body keeps the document's allocation, which may be a megabyte.
        document.drain(..above_body);
        Ok((Pad { header, body: document }, yaml))
    }

    fn pad_on(&self, id: &ItemId) -> Result<Option<StoredPad>> {
        let latest = self.latest(&ref_name(id)).map_err(|error| about(id, error))?;
        latest.map(|snapshot| self.pad_at(id, snapshot)).transpose()
    }

    /// The pads that other clones gave this `number` too.
    pub fn twins_of_pad(&self, number: u64) -> Result<Vec<StoredPad>> {
        let names = self.ref_names_from(FOLDER, &format!("{number}-"))?;
        let ids = names.iter().filter_map(|name| id_of(name));
        ids.filter_map(|id| self.pad_on(&id).transpose()).collect()
    }

    pub fn highest_pad_number(&self) -> Result<u64> {
        Ok(self.pad_ids()?.last().map_or(0, |id| id.number))
    }

    fn pad_ids(&self) -> Result<Vec<ItemId>> {
        let mut ids: Vec<_> =
            self.ref_names(FOLDER)?.iter().filter_map(|name| id_of(name)).collect();
        ids.sort();
        Ok(ids)
    }
}

impl Transaction<'_> {
    pub fn create_pad(&self, pad: Pad, change: &Change) -> Result<StoredPad> {
        let id = ItemId {
            number: self.store.highest_pad_number()?.saturating_add(1),
            uid_prefix: String::new(),
        };
        let yaml = with_header("", &pad.header)?;
        self.commit_pad(id, None, pad, yaml, change)
    }

    pub fn update_pad(&self, tip: &StoredPad, pad: Pad, change: &Change) -> Result<StoredPad> {
        let yaml = if pad.header == tip.pad.header {
            tip.yaml.clone()
        } else {
            with_header(&tip.yaml, &pad.header)?
        };
        self.commit_pad(tip.id.clone(), Some(&tip.snapshot), pad, yaml, change)
    }

    fn commit_pad(
        &self,
        id: ItemId,
        parent: Option<&Snapshot>,
        pad: Pad,
        yaml: String,
        change: &Change,
    ) -> Result<StoredPad> {
        let document = front_matter::join(&yaml, &pad.body);
        let snapshot = self.commit(
            &ref_name(&id),
            parent,
            &[(FILE.to_owned(), Some(document.into_bytes()))],
            change,
        )?;
        Ok(StoredPad { id, snapshot, pad, yaml })
    }
}

/// The file of `pad`, with whatever else the front matter `yaml` holds.
pub(super) fn file_of(pad: &Pad, yaml: &str) -> Result<FileEdit> {
    let document = front_matter::join(&with_header(yaml, &pad.header)?, &pad.body);
    Ok((FILE.to_owned(), Some(document.into_bytes())))
}

/// The fields of both `sides`, so that those that this version does not know survive a merge.
pub(super) fn joined_front_matter(base: Option<&str>, sides: [&str; 2]) -> Result<String> {
    front_matter::merge(base.unwrap_or("{}"), sides)
        .map_err(|cause| failure::damaged(format!("cannot rewrite {FILE}: {cause}")))
}

fn with_header(yaml: &str, header: &Header) -> Result<String> {
    let Header { uid, title, state, previous_state, created_at, conflicted } = header.clone();
    let conflicted = conflicted.then_some(true);
    let fields = FrontMatter { uid, title, state, previous_state, created_at, conflicted };
    front_matter::update(yaml, &fields)
        .map_err(|cause| failure::damaged(format!("cannot rewrite {FILE}: {cause}")))
}

pub(super) fn ref_name(id: &ItemId) -> String {
    format!("{FOLDER}/{id}")
}

/// The pad that a ref in our folder holds. Refs with other names are not ours.
pub(super) fn id_of(ref_name: &str) -> Option<ItemId> {
    ref_name.parse().ok().filter(|id: &ItemId| id.to_string() == ref_name)
}

/// Says which pad a storage error is about.
pub(super) fn about(id: &ItemId, error: Error) -> Error {
    failure::about(&format!("pad {id}"), error)
}
