//! `audit init`, `use`, `status` and `report`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::audits::{InitRequest, JoinRequest, ReportRequest, RunStatusRequest, Template};
use crate::cli::Call;
use crate::cli::input::{self, Secrets};
use crate::error::{Code, Error, Result};
use crate::import::areas::{self, AreaDraft};
use crate::model::limits;
use crate::model::text::inert_json;
use crate::render::audit::sarif::sarif;

#[derive(clap::Args)]
#[command(after_help = "\
The id defaults to the session's. With no areas and no template, the run has one area: the root.

Examples:
  padlog audit init --template workspace_audit --scope \"input handling\"
  padlog audit init --run auth-review --area tokens=src/auth --area web=src/web")]
pub struct Init {
    /// What the audit looks for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    scope: Option<String>,
    /// An area; repeat it for more
    #[arg(long, value_name = "ID=PATH")]
    area: Vec<AreaDraft>,
    /// Read areas from FILE, or from stdin if FILE is -: lines of ID=PATH, or JSON with id and path
    #[arg(long, value_name = "FILE")]
    areas: Option<PathBuf>,
    /// workspace_audit: one area for each package, with large ones split
    #[arg(long, value_name = "NAME")]
    template: Option<Template>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Init {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let request = InitRequest {
            run,
            scope: self.scope,
            areas: self.area,
            template: self.template,
            session: None,
            secrets: self.secrets.policy(),
        };
        match self.areas {
            None => call.answer(|api| api.init_run(&request)),
            Some(file) => {
                let input = input::TextInput::from_file(file).such_as("areas-from-stdin=.");
                input.answer(call, limits::BATCH, |api, text| {
                    let mut request = request.clone();
                    request.areas.extend(areas::read(&text)?);
                    api.init_run(&request)
                })
            }
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit use auth-review")]
pub struct Use {
    /// The run's id or key
    #[arg(value_name = "RUN")]
    id: Option<String>,
}

impl Use {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let id = self.id.or(run).ok_or_else(|| {
            Error::new(Code::Usage, "use needs a run", "see them with `padlog audit list`")
        })?;
        call.answer(|api| api.use_run(&JoinRequest { run: id }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit status")]
pub struct Status {
    /// List every area and every uncovered file
    #[arg(long)]
    full: bool,
}

impl Status {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        call.answer(|api| api.run_status(&RunStatusRequest { run, full: self.full }))
    }
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Sarif,
}

#[derive(clap::Args)]
#[command(after_help = "\
It exits 5 until every area is done or deferred.

Example:
  padlog audit report --format sarif > ../audit.sarif")]
pub struct Report {
    /// Markdown, or SARIF 2.1.0
    #[arg(long, default_value = "md", ignore_case = true)]
    format: Format,
    /// Report on an unfinished run, and say so in the title
    #[arg(long)]
    partial: bool,
}

impl Report {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let request = ReportRequest {
            run,
            partial: self.partial,
            sarif: matches!(self.format, Format::Sarif),
        };
        let (api, report) = call.ask(|api| api.report(&request))?;
        match self.format {
            Format::Md => call.ui.show(&api, &report),
            Format::Sarif => call.ui.print(&api, &inert_json(&format!("{:#}\n", sarif(&report)))),
        }
    }
}
