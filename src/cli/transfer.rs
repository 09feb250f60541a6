//! `sync`, `import`, `export` and `backup`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::input::Secrets;
use super::{Call, progress};
use crate::error::Result;
use crate::error::{Code, Error};
use crate::transfer::{ImportRequest, SyncRequest};
use crate::{api, host};

#[derive(clap::Args)]
#[command(after_help = "\
Pads, facts and audit runs are shared. Journals, sessions and claims stay on this machine.
With `git config padlog.autoSync true` it runs by itself. It exits 1 if it had to skip something.

Examples:
  padlog sync origin
  git config padlog.remote origin && padlog sync --dry-run")]
pub struct Sync {
    /// A git remote, URL or path [default: the git setting padlog.remote]
    remote: Option<String>,
    /// Fetch and say what would happen, but change no pad, fact or run on either side
    #[arg(long)]
    dry_run: bool,
    /// Take what the remote has, and send nothing
    #[arg(long)]
    pull_only: bool,
}

impl Sync {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { remote, dry_run, pull_only } = self;
        progress::answer(call, |api, progress| {
            api.sync(&SyncRequest { remote, dry_run, pull_only, limit: None }, progress)
        })
    }
}

#[derive(clap::Args)]
pub struct AutoSync {}

impl AutoSync {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        api::sync_in_background(&host::context(call.session.as_deref())?)
            .map(|()| ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct UnattendedGit {
    milliseconds: u64,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl UnattendedGit {
    pub fn run(self) -> Result<ExitCode> {
        let outcome = api::supervise_git(Duration::from_millis(self.milliseconds), &self.arguments);
        outcome.map(ExitCode::from).map_err(|error| {
            Error::new(Code::GitMissing, format!("cannot run git: {error}"), "put git on the PATH")
        })
    }
}

#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "\
Importing again adds only what is new. It exits 1 if it had to skip a record.

Examples:
  padlog import harnery . --dry-run
  padlog import backup padlog.bundle"
)]
pub struct Import {
    #[command(subcommand)]
    source: Source,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Source {
    /// Weaver's pads with every revision, and its facts
    #[command(after_help = "Example:\n  padlog import weaver ~/.weaver/5d41402abc4b2a76.db")]
    Weaver {
        /// Weaver's SQLite database, which is only read
        #[arg(value_name = "DB")]
        path: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Harnery's journals and archives
    #[command(after_help = "Example:\n  padlog import harnery .")]
    Harnery(Folder),
    /// Zagens's audit runs
    #[command(after_help = "Example:\n  padlog import zagens .")]
    Zagens(Folder),
    /// A bundle from `padlog backup`, merged as sync would
    #[command(after_help = "Example:\n  padlog import backup padlog.bundle")]
    Backup {
        /// The bundle
        #[arg(value_name = "FILE")]
        path: PathBuf,
        /// Say what would be added, and add nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(clap::Args)]
struct Folder {
    /// The project's root, or the tool's own folder in it
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Options {
    /// Say what would be added, and add nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    secrets: Secrets,
}

impl Import {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let request = |path, Options { dry_run, secrets }| ImportRequest {
            path,
            dry_run,
            secrets: secrets.policy(),
        };
        progress::answer(call, |api, progress| match self.source {
            Source::Weaver { path, options } => {
                api.import_weaver(&request(path, options), progress)
            }
            Source::Harnery(Folder { path, options }) => {
                api.import_harnery(&request(path, options), progress)
            }
            Source::Zagens(Folder { path, options }) => {
                api.import_zagens(&request(path, options), progress)
            }
            Source::Backup { path, dry_run } => api.import_backup(&path, dry_run, progress),
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog export ../notes")]
pub struct Export {
    /// A new or empty directory, or an earlier export
    #[arg(value_name = "DIR")]
    into: PathBuf,
}

impl Export {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        progress::answer(call, |api, progress| api.export(&self.into, progress))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog backup ../padlog.bundle")]
pub struct Backup {
    /// A new file, or an earlier backup to replace
    file: PathBuf,
}

impl Backup {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        progress::answer(call, |api, progress| api.backup(&self.file, progress))
    }
}
