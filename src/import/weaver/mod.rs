//! Weaver's SQLite database, opened read-only.

mod row;

use std::path::Path;

use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Params};

use self::row::Row;
use super::records::invalid;
use crate::error::{Code, Error, Result};
use crate::model::digest::sha256;
use crate::model::identity::Identity;
use crate::model::pad::{Header, Pad, State};
use crate::model::{ids, limits, text, words};

const NEWEST_SCHEMA: u64 = 6;
const ACTIONS: [&str; 10] = [
    "create",
    "replace",
    "append",
    "edit-section",
    "rename",
    "update",
    "archive",
    "restore",
    "trash",
    "recover",
];

/// One consistent view, even while Weaver writes.
pub struct Database(Connection);

/// What a row holds, or why it cannot be used.
pub struct Found<T> {
    /// Such as `notes row 12`.
    pub place: String,
    pub value: Result<T>,
}

#[derive(Clone, Debug)]
pub struct PadRow {
    pub number: u64,
    pub uid: String,
    created_at: Timestamp,
}

#[derive(Debug)]
pub struct Revision {
    pub pad: Pad,
    pub action: &'static str,
    pub actor: Identity,
    pub time: Timestamp,
    pub reason: Option<String>,
}

#[derive(Debug)]
pub struct FactRow {
    pub number: u64,
    pub uid: String,
    pub body: String,
    pub path: Option<String>,
    pub tags: String,
    pub pinned: bool,
    pub supersedes: Option<u64>,
    pub by: String,
    pub created_at: Timestamp,
    pub retired: Option<Retirement>,
}

#[derive(Debug)]
pub struct Retirement {
    pub time: Timestamp,
    pub by: String,
    pub reason: String,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let hint = "name Weaver's database, which is ~/.weaver/REPOID.db unless WEAVER_HOME is set";
        let refuse = |problem: String| {
            Error::new(Code::BadInput, format!("{} {problem}", path.display()), hint)
        };
        if !path.is_file() {
            return Err(refuse(
                if path.exists() { "is not a file" } else { "does not exist" }.into(),
            ));
        }
        // SQLite reads WAL through a file beside it, which a read-only folder cannot get. With no
        // log there, the main file is whole.
        let has_log = Path::new(&format!("{}-wal", path.display())).exists();
        let database = Self::connect(path, "")
            .or_else(|error| if has_log { Err(error) } else { Self::connect(path, "?immutable=1") })
            .map_err(|error| refuse(format!("cannot be read as an SQLite database: {error}")))?;
        if !["notes", "weaver_meta"].iter().all(|table| database.has_table(table)) {
            return Err(refuse("is not a Weaver database".into()));
        }
        let sql = "SELECT value FROM weaver_meta WHERE key = 'schema_version'";
        match database.all("weaver_meta", sql, |row| row.number("value"))?.pop() {
            Some(Found { value: Ok(Some(version)), .. }) if version > NEWEST_SCHEMA => {
                Err(Error::new(
                    Code::NewerFormat,
                    format!(
                        "{} has schema {version}, and padlog knows up to {NEWEST_SCHEMA}",
                        path.display()
                    ),
                    "upgrade padlog",
                ))
            }
            _ => Ok(database),
        }
    }

    pub fn pads(&self) -> Result<Vec<Found<PadRow>>> {
        self.all("scratchpads", "SELECT id, created_at FROM scratchpads ORDER BY id", |row| {
            let number = row.id()?;
            let created_at = row.required_time("created_at")?;
            let uid =
                ids::derived_uid(&["weaver pad", &number.to_string(), &created_at.to_string()]);
            Ok(PadRow { number, uid, created_at })
        })
    }

    /// Oldest first and one at a time, as each holds a whole body.
    pub fn revisions(
        &self,
        pad: &PadRow,
        mut visit: impl FnMut(Found<Revision>) -> Result<()>,
    ) -> Result<()> {
        let id = [pad.number as i64];
        let mut newest = None;
        let sql = "SELECT * FROM scratchpad_revisions WHERE scratchpad_id = ? ORDER BY revision";
        self.each("scratchpad_revisions", sql, id, |row, place| {
            let value = revision(row, pad, "created_at");
            newest = value.as_ref().ok().map(|revision| revision.pad.clone());
            visit(Found { place, value })
        })?;
        // The pad's own row is what Weaver shows, should the history not lead up to it.
        self.each("scratchpads", "SELECT * FROM scratchpads WHERE id = ?", id, |row, place| {
            match revision(row, pad, "updated_at") {
                Ok(current) if Some(&current.pad) == newest.as_ref() => Ok(()),
                value => visit(Found { place, value }),
            }
        })
    }

    /// Revisions whose pad is gone.
    pub fn orphans(&self) -> Result<Vec<Found<()>>> {
        let sql = "SELECT id FROM scratchpad_revisions WHERE scratchpad_id NOT IN (SELECT id FROM scratchpads)";
        self.all("scratchpad_revisions", sql, |_| Err(invalid("it belongs to no pad")))
    }

    /// Oldest first.
    pub fn facts(&self) -> Result<Vec<Found<FactRow>>> {
        self.all("notes", "SELECT * FROM notes ORDER BY id", |row| {
            let number = row.id()?;
            let created_at = row.required_time("created_at")?;
            let body = row.text("body")?.unwrap_or_default();
            let harness = row.text("harness")?;
            let retirement = |time| -> Result<Retirement> {
                let reason =
                    row.text("retire_reason")?.unwrap_or_else(|| "forgotten in Weaver".into());
                let reason =
                    text::required("reason", &within(reason, limits::REASON), limits::REASON)?;
                Ok(Retirement { time, by: actor(row.text("retired_by")?, None).name, reason })
            };
            Ok(FactRow {
                number,
                uid: ids::derived_uid(&[
                    "weaver fact",
                    &number.to_string(),
                    &created_at.to_string(),
                ]),
                body: text::required("fact", &within(body, limits::FACT), limits::FACT)?,
                path: row.text("path")?,
                tags: row.text("tags")?.unwrap_or_default(),
                pinned: row.number("pinned")?.is_some_and(|pinned| pinned > 0),
                supersedes: row.number("supersedes")?,
                by: actor(row.text("session_id")?, harness).name,
                created_at,
                retired: row.time("retired_at")?.map(retirement).transpose()?,
            })
        })
    }

    fn connect(path: &Path, options: &str) -> rusqlite::Result<Self> {
        let escaped = text::escape(
            &path.to_string_lossy(),
            |c| "%?#".contains(c),
            |c| format!("%{:02x}", u32::from(c)),
        )
        .into_owned();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("file:{escaped}{options}"), flags)?;
        connection.execute_batch("BEGIN")?;
        connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        Ok(Self(connection))
    }

    fn has_table(&self, name: &str) -> bool {
        let sql = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?";
        self.0.query_row(sql, [name], |_| Ok(())).is_ok()
    }

    fn all<T>(
        &self,
        table: &str,
        sql: &str,
        read: impl Fn(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<Found<T>>> {
        let mut found = Vec::new();
        self.each(table, sql, [], |row, place| {
            found.push(Found { place, value: read(row) });
            Ok(())
        })?;
        Ok(found)
    }

    /// A table that an older schema lacks has no rows.
    fn each(
        &self,
        table: &str,
        sql: &str,
        parameters: impl Params,
        mut visit: impl FnMut(&Row<'_>, String) -> Result<()>,
    ) -> Result<()> {
        if !self.has_table(table) {
            return Ok(());
        }
        let failed = |error| {
            let hint = "check the database with `sqlite3 DB 'pragma integrity_check'`";
            Error::new(
                Code::UnreadableInput,
                format!("cannot read Weaver's table {table}: {error}"),
                hint,
            )
        };
        let mut statement = self.0.prepare(sql).map_err(failed)?;
        let mut rows = statement.query(parameters).map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)? {
            let row = Row(row);
            visit(
                &row,
                format!("{table} row {}", row.text("id").ok().flatten().unwrap_or_default()),
            )?;
        }
        Ok(())
    }
}

fn revision(row: &Row<'_>, pad: &PadRow, time: &str) -> Result<Revision> {
    let state: State = row.text("state")?.unwrap_or_default().parse()?;
    let previous_state = row.text("previous_state")?.map(|state| state.parse()).transpose()?;
    let header = Header {
        uid: pad.uid.clone(),
        title: text::single_line("title", &row.text("title")?.unwrap_or_default(), limits::TITLE)?,
        state,
        previous_state: previous_state.filter(|before| state == State::Trash && *before != state),
        created_at: pad.created_at,
        conflicted: false,
    };
    let body = row.raw_text("body")?.unwrap_or_default();
    limits::PAD.check(&body)?;
    let action = row.text("action")?.unwrap_or_default();
    let fallback =
        row.text("actor_harness")?.filter(|label| label != "unknown").or(row.text("actor_kind")?);
    Ok(Revision {
        pad: Pad { header, body },
        action: ACTIONS
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(&action))
            .unwrap_or("update"),
        actor: actor(row.text("actor_id")?, fallback),
        time: row.required_time(time)?,
        reason: row.text("reason")?,
    })
}

/// Weaver cuts a long text at the limit and then adds an ellipsis, which is one too many here.
fn within(text: String, limit: limits::Limit) -> String {
    let is_cut = text.ends_with('…') && text.chars().count() == limit.most() + 1;
    if is_cut { text::shorten(&text, limit.most()) } else { text }
}

/// An explicit session keeps its name. Another goes by its harness and Weaver's short id.
fn actor(session_key: Option<String>, harness: Option<String>) -> Identity {
    let named = |key: String| {
        let without_host = key.rsplit_once('@').map_or(&*key, |(rest, _)| rest);
        let short_id = &sha256(key.as_bytes())[..6];
        match without_host.split_once(':') {
            Some(("explicit", name)) => name.to_owned(),
            Some(("harness", rest)) => {
                format!("{}-{short_id}", rest.split(':').next().unwrap_or(rest))
            }
            Some((source, _)) => format!("{}-{short_id}", harness.as_deref().unwrap_or(source)),
            None => key.clone(),
        }
    };
    let name = session_key.map(named).or(harness.clone()).unwrap_or_else(|| "weaver".into());
    let name = text::abbreviate(&name, limits::NAME.most());
    Identity { id: words::fold(&name), name }
}
