//! `audit append`, `list-notes` and `verify-note`.

use std::process::ExitCode;

use crate::audits::{AppendRequest, ListNotesRequest, NoteInput, VerifyRequest};
use crate::cli::input::{Secrets, TextInput};
use crate::cli::{Call, positive};
use crate::error::{Code, Error, Result};
use crate::import::notes::Draft;
use crate::model::audit::{NoteKind, NoteStatus, Severity};
use crate::model::limits;

#[derive(clap::Args)]
#[command(after_help = "\
Without --claim, the text is one JSON object, an array, JSONL, or a sub-agent's message with
<!-- audit-findings -->. A batch lands whole or not at all.

Examples:
  padlog audit append --area core --kind finding --severity high \\
      --file src/parse.rs --line 88 --quote \"buffer[index]\" --claim \"The index is not checked.\"
  padlog audit append --from findings.jsonl")]
pub struct Append {
    /// The area's id, or _global; in a batch, for the notes that name none [default: the one
    /// that holds the file, or that you have leased]
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    area: Option<String>,
    #[command(flatten)]
    fields: Fields,
    /// The sub-agent that it comes from
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    worker: Option<String>,
    #[command(flatten)]
    input: TextInput,
    #[command(flatten)]
    secrets: Secrets,
}

#[derive(clap::Args, Default, PartialEq)]
struct Fields {
    /// finding, cleared, meta or todo
    #[arg(long, value_name = "K")]
    kind: Option<NoteKind>,
    /// What you found
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    claim: Option<String>,
    /// BLOCKER, HIGH, MEDIUM or LOW; the first two need --file and --line
    #[arg(long)]
    severity: Option<Severity>,
    /// A heading for the report
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// The file that it is about
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    #[command(flatten)]
    cited: Cited,
    /// Why you believe it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: Option<String>,
    /// open, or verified to check it at once
    #[arg(long)]
    status: Option<NoteStatus>,
    /// The note that this one replaces; a cleared note resolves or dismisses a finding
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
}

#[derive(clap::Args, Default, PartialEq)]
struct Cited {
    /// The first line
    #[arg(long, value_name = "N", value_parser = positive)]
    line: Option<usize>,
    /// The last line
    #[arg(long, value_name = "N", value_parser = positive)]
    line_end: Option<usize>,
    /// Text that must stand at those lines
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: Option<String>,
}

impl Append {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let defaults = Draft {
            area_id: self.area,
            source: self.worker.map(|name| format!("agent:{name}")),
            ..Draft::default()
        };
        let secrets = self.secrets.policy();
        let request =
            |notes| AppendRequest { run: run.clone(), notes, defaults: defaults.clone(), secrets };
        if self.fields == Fields::default() {
            let sample = r#"{"area_id": "_global", "kind": "meta", "claim": "text"}"#;
            return self.input.such_as(sample).answer(call, limits::BATCH, |api, text| {
                api.append_notes(&request(NoteInput::Text(text)))
            });
        }
        self.input.refuse_beside("the options that describe one note")?;
        let Fields {
            kind,
            claim,
            severity,
            title,
            file,
            cited: Cited { line, line_end, quote },
            evidence,
            status,
            supersedes,
        } = self.fields;
        let draft = Draft {
            kind,
            claim,
            severity,
            title,
            file,
            line,
            line_end,
            quote,
            evidence,
            status,
            supersedes,
            ..Draft::default()
        };
        call.answer(|api| api.append_notes(&request(NoteInput::One(Box::new(draft)))))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit list-notes core --kind finding --status open")]
pub struct ListNotes {
    /// The area's id, or _global [default: every area]
    area: Option<String>,
    /// The same, spelled as `audit append` takes it
    #[arg(long = "area", value_name = "AREA", conflicts_with = "area")]
    named_area: Option<String>,
    /// Only the note with this id
    #[arg(long, value_name = "ID")]
    note: Option<String>,
    /// Only finding, cleared, meta or todo
    #[arg(long, value_name = "K")]
    kind: Option<NoteKind>,
    /// Only open or verified
    #[arg(long)]
    status: Option<NoteStatus>,
    /// Only findings of this severity; repeat it for several
    #[arg(long, value_name = "S")]
    severity: Vec<Severity>,
    /// Sort by severity before the limit
    #[arg(long)]
    worst_first: bool,
    /// Show the newest N [default: 20]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
    /// Include superseded notes
    #[arg(long)]
    all: bool,
}

impl ListNotes {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let Self { area, named_area, note, kind, status, severity, worst_first, limit, all } = self;
        let area = area.or(named_area);
        call.answer(|api| {
            api.list_notes(&ListNotesRequest {
                run,
                area,
                note,
                kind,
                status,
                severity,
                worst_first,
                limit,
                all,
            })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
It exits 5 unless the file and lines exist here and the quote, if any, stands there.
The options correct the note's own.

Example:
  padlog audit verify-note note-004")]
pub struct VerifyNote {
    /// The notes' ids, also ones that have been superseded
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    cited: Cited,
    #[command(flatten)]
    secrets: Secrets,
}

impl VerifyNote {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        if self.ids.len() > 1 && self.cited != Cited::default() {
            return Err(Error::new(
                Code::Usage,
                "a correction is for one note",
                "verify the notes one by one",
            ));
        }
        let Cited { line, line_end, quote } = self.cited;
        let secrets = self.secrets.policy();
        call.answer_each(self.ids, |api, note| {
            api.verify_note(&VerifyRequest {
                run: run.clone(),
                note,
                line,
                line_end,
                quote: quote.clone(),
                secrets,
            })
        })
    }
}
