//! All pads at a glance, from caches keyed by their tips.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use super::pads::{self, StoredPad};
use crate::error::{Error, Result};
use crate::git::{Oid, failure};
use crate::model::ids::{self, ItemId};
use crate::model::pad::{Header, State};
use crate::model::words::fold;

/// What a listing knows of a pad.
#[derive(Clone, Debug)]
pub struct Listed {
    pub id: ItemId,
    /// Another pad is known to have the same number.
    pub has_twin: bool,
    pub header: Header,
    pub revision: u64,
    pub commit: Oid,
    pub updated_at: Timestamp,
}

#[derive(Debug, Default)]
pub struct Index {
    /// Most recently updated first.
    pub pads: Vec<Listed>,
    /// One for each pad that cannot be read.
    pub failures: Vec<(ItemId, Error)>,
}

/// Uid, title, state, previous state, conflicted, revision, and the two times in milliseconds.
#[derive(Serialize, Deserialize)]
struct Cached(String, String, State, Option<State>, bool, u64, i64, i64);

impl Store {
    pub fn pad_index(&self) -> Result<Index> {
        let mut index = Index::default();
        let mut ids = Vec::new();
        let mut tips = Vec::new();
        for (name, tip) in self.tips(pads::FOLDER)? {
            match (pads::id_of(&name), tip) {
                (Some(id), Ok(tip)) => {
                    ids.push(id);
                    tips.push(tip);
                }
                (Some(id), Err(error)) => {
                    index.failures.push((id.clone(), pads::about(&id, error)))
                }
                (None, _) => {}
            }
        }
        let twins = ids::twins(ids.iter().map(|id| id.number));
        let derive = |tip| {
            let snapshot = self.snapshot(tip)?;
            let (pad, _) = self.parse_pad(self.pad_file(&snapshot)?)?;
            let Header { uid, title, state, previous_state, created_at, conflicted } = pad.header;
            let [created, updated] = [created_at, snapshot.time].map(Timestamp::as_millisecond);
            serde_json::to_vec(&Cached(
                uid,
                title,
                state,
                previous_state,
                conflicted,
                snapshot.revision,
                created,
                updated,
            ))
            .map_err(|error| failure::damaged(error.to_string()))
        };
        let failures = self.cache().by_object("pad-headers", &tips, derive, |place, value| {
            if let Ok(Cached(
                uid,
                title,
                state,
                previous_state,
                conflicted,
                revision,
                created,
                updated,
            )) = serde_json::from_slice(value)
            {
                let [created_at, updated_at] = [created, updated]
                    .map(|ms| Timestamp::from_millisecond(ms).unwrap_or_default());
                let header = Header { uid, title, state, previous_state, created_at, conflicted };
                index.pads.push(Listed {
                    id: ids[place].clone(),
                    has_twin: twins.contains(&ids[place].number),
                    header,
                    revision,
                    commit: tips[place],
                    updated_at,
                });
            }
        });
        index.failures.extend(
            failures
                .into_iter()
                .map(|(place, error)| (ids[place].clone(), pads::about(&ids[place], error))),
        );
        index.pads.sort_unstable_by(|a, b| (b.updated_at, &b.id).cmp(&(a.updated_at, &a.id)));
        Ok(index)
    }

    /// Calls `visit` with the place of each of `pads`, and its title, a line end and its body,
    /// all folded. Returns an error for each pad that cannot be read.
    pub fn scan_pads(&self, pads: &[Listed], visit: impl FnMut(usize, &[u8])) -> Vec<Error> {
        let tips: Vec<_> = pads.iter().map(|pad| pad.commit).collect();
        let derive = |tip| {
            let (pad, _) = self.parse_pad(self.pad_file(&self.snapshot(tip)?)?)?;
            Ok(fold(&format!("{}\n{}", pad.header.title, pad.body)).into_bytes())
        };
        let failures = self.cache().by_object("pad-words", &tips, derive, visit);
        failures.into_iter().map(|(place, error)| pads::about(&pads[place].id, error)).collect()
    }

    pub fn listed_pad(&self, listed: &Listed) -> Result<StoredPad> {
        self.pad_at(&listed.id, self.snapshot(listed.commit)?)
    }
}

impl From<&StoredPad> for Listed {
    fn from(stored: &StoredPad) -> Self {
        Self {
            id: stored.id.clone(),
            has_twin: false,
            header: stored.pad.header.clone(),
            revision: stored.snapshot.revision,
            commit: stored.snapshot.commit,
            updated_at: stored.snapshot.time,
        }
    }
}
