//! Data on its way into or out of this clone: sync, imports, backup and export.

mod auto_sync;
mod harnery;
mod intake;
mod outgoing;
mod state;
mod sync;
mod weaver;
mod zagens;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::auto_sync::{
    ConfiguredSyncRequest, catch_up_with_remote, is_pointless_to_ask, keep_in_step,
    run_in_background, send_soon, sync_configured, write_through,
};
pub use self::harnery::import_harnery;
pub use self::intake::import_backup;
pub use self::outgoing::{Saved, backup, export};
pub use self::state::{SyncState, sync_state};
pub use self::sync::{SyncRequest, sync};
pub use self::weaver::import_weaver;
pub use self::zagens::import_zagens;
use crate::error::{Code, Error, Result};
use crate::model::secrets::SecretPolicy;
use crate::store::Kind;
use crate::store::exchange::Document;
use crate::workspace::Workspace;

#[derive(Debug)]
pub struct ImportRequest {
    pub path: PathBuf,
    pub dry_run: bool,
    pub secrets: SecretPolicy,
}

/// What a sync or an import did, or in a dry run would do.
#[derive(Debug, Default, Serialize)]
pub struct Transfer {
    /// The remote or the path, as it was given.
    pub source: String,
    pub dry_run: bool,
    /// New here, or moved forward.
    pub received: Vec<Moved>,
    pub merged: Vec<Moved>,
    /// Pads that were merged with both sides of a collision kept.
    pub conflicted: Vec<Moved>,
    pub sent: Vec<Moved>,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize)]
pub struct Moved {
    pub kind: Kind,
    /// What names it here. It is empty for the facts.
    pub label: String,
    pub uid: String,
    pub title: String,
    /// The side that it went to did not have it at all.
    pub new: bool,
    /// How many of `unit` that side gained.
    pub added: u64,
    pub unit: &'static str,
    pub remarks: Vec<String>,
}

/// A ref, file or record that was not taken as it is.
#[derive(Debug, Serialize)]
pub struct Skipped {
    pub name: String,
    pub line: Option<usize>,
    pub reason: String,
    pub hint: String,
}

/// A source file's path, as short as it can be from the current directory.
fn shown_path(ws: &Workspace, file: &Path) -> String {
    file.strip_prefix(ws.checkout.absolute(Path::new(""))).unwrap_or(file).display().to_string()
}

impl Moved {
    fn of(document: &Document, new: bool, revisions: u64) -> Self {
        let label = document.label();
        let uid = document.uid.clone();
        let title = document.title.clone();
        Self { label, uid, title, new, ..Self::counting(document.kind, revisions, "revision") }
    }

    fn counting(kind: Kind, added: u64, unit: &'static str) -> Self {
        let (label, uid, title, remarks) = Default::default();
        Self { kind, label, uid, title, new: false, added, unit, remarks }
    }
}

impl Transfer {
    fn from(source: impl std::fmt::Display, dry_run: bool) -> Self {
        Self { source: source.to_string(), dry_run, ..Self::default() }
    }

    fn has_moved(&self) -> bool {
        [&self.received, &self.merged, &self.conflicted, &self.sent]
            .iter()
            .any(|list| !list.is_empty())
    }

    fn skip(&mut self, name: &str, error: &Error) {
        if !self.skipped.iter().any(|known| known.name == name) {
            let name = name.to_owned();
            let reason = error.message.clone();
            let hint = error.hint.to_string();
            self.skipped.push(Skipped { name, line: None, reason, hint });
        }
    }

    /// Reports trouble with one document, and passes on trouble with the store as a whole.
    fn skip_or_fail(&mut self, name: &str, error: Error) -> Result<()> {
        if ![Code::TooLarge, Code::Damaged, Code::NewerFormat].contains(&error.code) {
            return Err(error);
        }
        self.skip(name, &error);
        Ok(())
    }

    /// For a record of another tool, whose file may hold many.
    fn skip_record(&mut self, file: impl std::fmt::Display, error: &Error) {
        let hint = match error.code {
            Code::Secret => "take the credential out, or pass --allow-secret, and import again",
            _ => "correct the record and import again, which adds only what is missing",
        };
        let name = file.to_string();
        let reason = error.message.clone();
        let hint = hint.to_owned();
        self.skipped.push(Skipped { name, line: error.line, reason, hint });
    }
}
