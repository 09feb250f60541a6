//! The tools for audits. Those named `scratchpad_` have the names and arguments of Zagens.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::Tool;
use super::tools::arguments;
use crate::api::audit::RunStatus;
use crate::import::notes::{self, Draft};
use crate::model::secrets::SecretPolicy;
use crate::model::wire;
use crate::render::audit::{report, sarif};

/// The counts stay exact past this.
const AREAS_SHOWN: usize = 200;

arguments! {
    Run { run_id: Option<String> }
    Files { run_id: Option<String>, area_id: String, limit: Option<usize> }
    Join { run_id: String }
    Append { run_id: Option<String>, #[schemars(with = "Draft")] line: Value, #[serde(flatten)] secrets: SecretPolicy }
    Next {
        run_id: Option<String>,
        worker: Option<String>,
        #[serde(default, deserialize_with = "wire::duration")] #[schemars(with = "Option<String>")] ttl: Option<Duration>,
    }
    Report { run_id: Option<String>, #[serde(default)] partial: bool, #[serde(default)] sarif: bool }
}

fn bounded(mut status: RunStatus) -> RunStatus {
    status.keep_areas(AREAS_SHOWN);
    status
}

pub fn all() -> Vec<Tool> {
    vec![
        Tool::writing(
            "scratchpad_init",
            "Start an audit run from areas or a template, and bind to it.",
            |api, request| api.init_run(&request).map(bounded),
        ),
        Tool::reading(
            "scratchpad_status",
            "Audit progress, findings and resume_area_id.",
            |api, Run { run_id }| api.run_status(run_id.as_deref(), false).map(bounded),
        ),
        Tool::writing(
            "scratchpad_append",
            "Add an audit note. HIGH and BLOCKER need file and line.",
            |api, Append { run_id, line, secrets }| {
                let text = line.as_str().map_or_else(|| line.to_string(), str::to_owned);
                let (drafts, is_batch) = notes::read(&text)?;
                let appended =
                    json!(api.append_notes(run_id.as_deref(), &drafts, is_batch, secrets)?);
                Ok(if is_batch { json!({ "items": appended, "omitted": 0 }) } else { appended })
            },
        ),
        Tool::writing(
            "scratchpad_set_area",
            "done needs a note and no open HIGH finding; deferred a reason.",
            |api, request| api.set_area(&request),
        ),
        Tool::writing(
            "scratchpad_verify_note",
            "Check a finding against the code and mark it verified.",
            |api, request| api.verify_note(&request),
        ),
        Tool::reading("scratchpad_list_notes", "The notes of an audit area.", |api, request| {
            api.list_notes(&request)
        }),
        Tool::writing("audit_use", "Join an audit run.", |api, Join { run_id }| {
            api.use_run(&run_id).map(bounded)
        }),
        Tool::writing(
            "audit_next",
            "Lease the next area. area_id is null when none is left.",
            |api, Next { run_id, worker, ttl }| {
                api.next_area(run_id.as_deref(), worker.as_deref(), ttl, SecretPolicy::default())
            },
        ),
        Tool::reading(
            "audit_files",
            "The files of an audit area.",
            |api, Files { run_id, area_id, limit }| {
                api.area_files(run_id.as_deref(), &area_id, limit)
            },
        ),
        Tool::writing(
            "audit_refresh",
            "Reopen areas and findings whose code changed.",
            |api, Run { run_id }| api.refresh_run(run_id.as_deref()),
        ),
        Tool::reading(
            "audit_report",
            "Verified findings and coverage.",
            |api, Report { run_id, partial, sarif }| {
                let found = api.report(run_id.as_deref(), partial)?;
                Ok(if sarif {
                    sarif::sarif(&found)
                } else {
                    json!({ "partial": found.partial, "markdown": report::markdown(&found) })
                })
            },
        ),
    ]
}
