//! What runs beside the inventory: `audit checklist`, `handoff` and `handoffs`.

use std::process::ExitCode;

use crate::api::Api;
use crate::audits::{
    CheckItemsRequest, HandoffRequest, HandoffsRequest, RunRequest, WriteChecklistRequest,
};
use crate::cli::input::{Secrets, TextInput, Words};
use crate::cli::{Call, positive};
use crate::error::Result;
use crate::import::checklist;
use crate::model::audit::{ChecklistItem, Role, Verdict};
use crate::model::limits;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit checklist")]
pub struct Checklist {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Replace the checklist
    #[command(after_help = "\
An item that starts with an area's id and a colon names that area. The text may be lines, a
Markdown task list, or JSON objects with text, area_id and done.

Example:
  padlog audit checklist write \"core: review the parser\" \"write the report\"")]
    Write {
        /// One argument for each item
        #[arg(value_name = "ITEM", conflicts_with_all = ["from", "text"])]
        items: Vec<String>,
        #[command(flatten)]
        input: TextInput,
        #[command(flatten)]
        secrets: Secrets,
    },
    /// Mark items complete
    #[command(after_help = "Example:\n  padlog audit checklist check 1 2")]
    Check {
        /// An item's number, its text, or the area that it names
        #[arg(value_name = "ITEM", required = true)]
        items: Vec<String>,
        /// Mark them incomplete instead
        #[arg(long)]
        undo: bool,
    },
    /// Print the checklist [default]
    #[command(after_help = "Example:\n  padlog audit checklist show")]
    Show,
}

impl Checklist {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        match self.action.unwrap_or(Action::Show) {
            Action::Show => call.answer(|api| api.checklist(&RunRequest { run })),
            Action::Check { items, undo } => {
                call.answer(|api| api.check_items(&CheckItemsRequest { run, items, undo }))
            }
            Action::Write { items, input, secrets } => {
                let write = |api: &Api, items: Vec<ChecklistItem>| {
                    api.write_checklist(&WriteChecklistRequest {
                        run: run.clone(),
                        items,
                        secrets: secrets.policy(),
                    })
                };
                if items.is_empty() {
                    return input.answer(call, limits::PAD, |api, text| {
                        write(api, checklist::read(&text)?)
                    });
                }
                call.answer(|api| {
                    write(api, items.iter().map(|line| checklist::item(line)).collect())
                })
            }
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padlog audit handoff fix-12 --role explore \"The index comes from the request.\"
  padlog audit handoff fix-12 --role review --verdict pass")]
pub struct Handoff {
    /// Any name for the task
    task_id: String,
    /// explore, implement or review
    #[arg(long)]
    role: Role,
    /// pass or blocker
    #[arg(long)]
    verdict: Option<Verdict>,
    #[command(flatten)]
    words: Words,
    #[command(flatten)]
    secrets: Secrets,
}

impl Handoff {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        let Self { task_id, role, verdict, words, secrets } = self;
        let hand_off = |api: &Api, text| {
            api.hand_off(&HandoffRequest {
                run: run.clone(),
                task_id: task_id.clone(),
                role,
                verdict,
                text,
                secrets: secrets.policy(),
            })
        };
        words.into_input().or_empty().answer(call, limits::NOTE, hand_off)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog audit handoffs fix-12")]
pub struct Handoffs {
    /// The task [default: every task]
    task_id: Option<String>,
    /// Show the newest N [default: 50]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
}

impl Handoffs {
    pub fn run(self, call: &Call, run: Option<String>) -> Result<ExitCode> {
        call.answer(|api| {
            api.handoffs(&HandoffsRequest { run, task_id: self.task_id, limit: self.limit })
        })
    }
}
