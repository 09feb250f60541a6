//! The work that a person has dismissed, in `padlog/dismissed`.

use std::collections::BTreeMap;
use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Presence;
use super::told::Access;

const FILE: &str = "dismissed";
const MOST_KEPT: usize = 500;

type Dismissals = BTreeMap<String, Dismissal>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    pub at: Timestamp,
    /// The tip of its branch at that time.
    pub head: Option<String>,
}

impl Presence {
    pub fn dismissal(&self, key: &str) -> Option<Dismissal> {
        let bytes = fs::read(self.folder.join(FILE)).ok()?;
        serde_json::from_slice::<Dismissals>(&bytes).ok()?.remove(key)
    }

    /// `None` if it cannot be kept.
    pub fn set_dismissal(&self, key: &str, dismissal: Option<Dismissal>) -> Option<()> {
        self.update_file(&self.folder.join(FILE), Access::Shared, |all: &mut Dismissals| {
            all.remove(key);
            all.extend(dismissal.map(|dismissal| (key.to_owned(), dismissal)));
            if all.len() > MOST_KEPT {
                let oldest = all.values().map(|dismissal| dismissal.at).min();
                all.retain(|_, dismissal| Some(dismissal.at) != oldest);
            }
        })
    }
}
