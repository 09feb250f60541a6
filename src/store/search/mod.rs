//! The search index: a cache in SQLite, brought up to date from the refs' tips by whoever asks.
//!
//! Writers never touch it. If it cannot be read it is made anew, and if it cannot be written, or is
//! busy, the same index is built in memory for this one question.

mod index;
mod items;
mod passages;

use std::fs;
use std::path::Path;
use std::time::Duration;

pub use index::{Filter, Index};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::Store;
use crate::error::{Code, Error, Result};

pub(super) const FILE: &str = "search.sqlite";
const PATIENCE: Duration = Duration::from_secs(2);

/// The outcome of a question to the index.
pub type Asked<T> = rusqlite::Result<T>;

impl Store {
    /// Calls `ask` with an index of what is stored now, and again if that turns out to be damaged.
    /// Also returns an error for each document that cannot be read.
    pub fn with_index<T>(
        &self,
        mut ask: impl FnMut(&Index) -> Asked<T>,
    ) -> Result<(T, Vec<Error>)> {
        let documents = self.documents()?;
        let mut attempt = |connection: rusqlite::Result<Connection>| {
            let mut index = Index::open(connection?, self.options.build)?;
            let failures =
                index.update(&documents, |document, indexed| self.items(document, indexed))?;
            Ok((ask(&index)?, failures))
        };
        let path = self.cache_file(FILE);
        let is_damage = |error: &rusqlite::Error| {
            !matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::DatabaseBusy | ErrorCode::ReadOnly | ErrorCode::CannotOpen)
            )
        };
        let mut outcome = attempt(self.connect(&path));
        if outcome.as_ref().is_err_and(is_damage) && fs::remove_file(&path).is_ok() {
            let _ = fs::remove_file(path.with_extension("sqlite-journal"));
            outcome = attempt(self.connect(&path));
        }
        outcome.or_else(|_| attempt(Connection::open_in_memory())).map_err(|error| {
            Error::new(
                Code::Io,
                format!("the search failed: {error}"),
                "ask in fewer words, or look with `padlog pad find`",
            )
        })
    }

    fn connect(&self, path: &Path) -> rusqlite::Result<Connection> {
        // The file is made here, so that it has the repository's permissions.
        if self.local_dir().exists() && !path.exists() {
            let create = || fs::File::create_new(path).and_then(|_| self.disk().share(path));
            let _ =
                self.disk().within(path.parent().unwrap_or(path), &mut Default::default(), create);
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(self.options.patience.unwrap_or(PATIENCE))?;
        Ok(connection)
    }
}
