//! The blackboard beside a run: what explorer, implementer and reviewer pass on about a task.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{named, save};
use crate::bounds::{self, Listing};
use crate::error::Result;
use crate::model::audit::{Handoff, Role, Verdict};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text};
use crate::store::audits::RunEdit;
use crate::store::random_id;
use crate::workspace::Workspace;

#[derive(Debug)]
pub struct HandoffRequest {
    pub run: Option<String>,
    pub task_id: String,
    pub role: Role,
    pub verdict: Option<Verdict>,
    /// It may be empty beside a verdict.
    pub text: String,
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct HandoffsRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    pub task_id: Option<String>,
    pub limit: Option<usize>,
}

pub fn hand_off(ws: &Workspace, request: &HandoffRequest) -> Result<Handoff> {
    let task_id = request.secrets.name("task id", &request.task_id)?;
    let is_bare_verdict = request.verdict.is_some() && request.text.trim().is_empty();
    let text = if is_bare_verdict {
        String::new()
    } else {
        text::required("handoff", &request.text, limits::NOTE)?
    };
    request.secrets.check("handoff", &text, "")?;
    ws.hint_at_escapes(&text);
    ws.act(|turn| {
        let run = named(ws, request.run.as_deref())?;
        let handoff = Handoff {
            uid: random_id()?,
            task_id: task_id.clone(),
            role: request.role,
            verdict: request.verdict,
            text: text.clone(),
            by: turn.session.name.clone(),
            created_at: turn.moment.now,
        };
        let edit = RunEdit { handoff: Some(handoff.clone()), ..RunEdit::default() };
        save(turn, run, edit, "handoff", &format!("{task_id} {}", request.role)).map(|_| handoff)
    })
}

/// The newest for one task or for all, in the order in which they were written.
pub fn list_handoffs(ws: &Workspace, request: &HandoffsRequest) -> Result<Listing<Handoff>> {
    let run = request.run.as_deref();
    let task_id = request.task_id.as_deref();
    let mut problems = Vec::new();
    let mut handoffs = ws.store.handoffs(&named(ws, run)?, &mut problems)?;
    ws.warn_of_lines(&problems);
    handoffs.retain(|handoff| task_id.is_none_or(|id| handoff.task_id == text::squeeze(id)));
    let total = handoffs.len();
    if total == 0 {
        ws.hint("there is no such handoff; add one with `padlog audit handoff TASK_ID --role ROLE TEXT`");
    }
    let shown = request.limit.unwrap_or_else(|| {
        bounds::DOCUMENT.count(handoffs.iter().rev().take(50).map(|handoff| handoff.text.len()))
    });
    Ok(ws.listing(handoffs.split_off(total.saturating_sub(shown)), total, "older handoff"))
}
