//! Ranked search over items of text. It knows no session, and not where the items are stored.
//!
//! The ranking is SQLite's BM25. `words` cuts identifiers and unspaced scripts apart for it, and
//! `question` turns any text into an FTS5 expression.
//!
//! The index is a cache, which whoever asks brings up to date. If it cannot be read it is made anew,
//! and if it cannot be written, or is busy, the same index is built in memory for this one question.

mod index;
mod inquiry;
mod item;
mod mentions;
mod question;
mod words;

use rustix::process::getuid;
use std::fs;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

pub use self::index::{Filter, Index, Indexed, Tips};
pub use self::inquiry::Inquiry;
pub use self::item::{Episode, Item, ItemKind, Part, Passage};
pub use self::mentions::is_mention_of;
pub use self::question::Question;
use crate::cache::{self, Cache};
use crate::error::{Code, Error, Result};

const NAME: &str = "search";
const PATIENCE: Duration = Duration::from_secs(2);

/// The outcome of a question to the index.
pub type Asked<T> = rusqlite::Result<T>;

/// Calls `ask` with an index of the documents at `tips`, and again if that turns out to be damaged.
/// Also returns an error for each document whose `items` cannot be read.
pub fn with_index<T>(
    cache: &Cache,
    patience: Option<Duration>,
    tips: &Tips,
    items: impl Fn(&str, Option<&Indexed>) -> Result<Vec<Item>>,
    mut ask: impl FnMut(&Index) -> Asked<T>,
) -> Result<(T, Vec<Error>)> {
    let mut attempt = |connection: Asked<Connection>| {
        let mut index = Index::open(connection?)?;
        let failures = index.update(tips, &items)?;
        Ok((ask(&index)?, failures))
    };
    let connect = |path: &Path| connect(cache, path, patience.unwrap_or(PATIENCE));
    let mut path = cache.file(&format!("{NAME}.sqlite"));
    let mut outcome = attempt(connect(&path));
    // That one is another user's, or another release's, which would otherwise have to build it again.
    if matches!(outcome, Err(rusqlite::Error::InvalidPath(_))) {
        path = cache.file(&format!("{NAME}-{:08x}-{}.sqlite", cache::schema(), getuid().as_raw()));
        outcome = attempt(connect(&path));
    }
    if outcome.as_ref().is_err_and(is_damage) && fs::remove_file(&path).is_ok() {
        let _ = fs::remove_file(path.with_extension("sqlite-journal"));
        outcome = attempt(connect(&path));
    }
    outcome.or_else(|_| attempt(Connection::open_in_memory())).map_err(|error| {
        let hint = "ask in fewer words, or look with `padlog pad find`";
        Error::new(Code::Io, format!("the search failed: {error}"), hint)
    })
}

/// This is how private text leaves the index. Deleting its rows would leave it in the file's free pages.
pub fn remove_index(cache: &Cache) {
    cache.prune(NAME, Duration::ZERO);
}

fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, DatabaseBusy, ReadOnly};
    !matches!(error.sqlite_error_code(), Some(DatabaseBusy | ReadOnly | CannotOpen))
}

fn connect(cache: &Cache, path: &Path, patience: Duration) -> Asked<Connection> {
    // It holds stories, so it is made here, for its owner alone.
    match path.metadata() {
        Ok(file) if file.uid() != getuid().as_raw() || file.mode() & 0o077 != 0 => {
            return Err(rusqlite::Error::InvalidPath(path.to_owned()));
        }
        Err(_) if cache.may_write() => {
            let create = || fs::File::options().write(true).create_new(true).mode(0o600).open(path);
            let _ = cache.disk.within(&cache.folder, &mut Default::default(), create);
        }
        _ => {}
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(patience)?;
    Ok(connection)
}
