//! Which of two twins this clone knew first.
//!
//! A merged log does not tell, as it is the same in every clone. So before a document takes in
//! another clone's revisions, its tip is added to the local file `arrivals/<ref>`. Without that
//! file, a bare id is ambiguous and never wrong.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::{Snapshot, Store, Transaction};
use crate::error::Result;
use crate::git::disk::Unflushed;
use crate::git::failure::At;
use crate::git::{Oid, names};

const FOLDER: &str = "arrivals";

impl Store {
    /// What `find` gives for the earliest state of the ref `name` in which it finds anything, if
    /// that is one item. Logs only grow, so it finds something in every later state too.
    pub(super) fn first_known<T>(
        &self,
        name: &str,
        find: impl Fn(Snapshot) -> Result<Vec<T>>,
    ) -> Option<T> {
        let noted = fs::read_to_string(self.arrivals(name)).unwrap_or_default();
        let tips: Vec<_> = noted.lines().filter_map(|tip| Oid::from_hex(tip.as_bytes())).collect();
        let found_at = |tip: &Oid| self.snapshot(*tip).and_then(&find).unwrap_or_default();
        let earliest = tips.partition_point(|tip| found_at(tip).is_empty());
        let mut found = found_at(tips.get(earliest)?);
        found.pop().filter(|_| found.is_empty())
    }

    fn arrivals(&self, name: &str) -> PathBuf {
        self.local_dir().join(FOLDER).join(names::encode(name))
    }
}

impl Transaction<'_> {
    /// Call it before the ref `name` moves to revisions from elsewhere.
    pub(super) fn note_arrival(&self, name: &str) -> Result<()> {
        let Some(tip) = self.store.tip(name)? else { return Ok(()) };
        let path = self.store.arrivals(name);
        let folder = self.store.local_dir().join(FOLDER);
        let open = || File::options().append(true).create(true).open(&path);
        let mut file =
            self.store.disk().within(&folder, &mut Unflushed::default(), open).at(&path)?;
        self.store.disk().share(&path).at(&path)?;
        // The line end comes first, so that a torn line cannot spoil the next.
        file.write_all(format!("\n{tip}").as_bytes()).at(&path)
    }
}
