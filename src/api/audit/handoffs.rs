//! The blackboard beside a run: what explorer, implementer and reviewer pass on about a task.

use schemars::JsonSchema;
use serde::Deserialize;

use super::save;
use crate::api::{Api, Listing, bounds};
use crate::error::Result;
use crate::model::audit::{Handoff, Role, Verdict};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text};
use crate::store::audits::RunEdit;
use crate::store::random_id;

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

impl Api {
    pub fn hand_off(&self, request: &HandoffRequest) -> Result<Handoff> {
        let task_id = request.secrets.name("task id", &request.task_id)?;
        let is_bare_verdict = request.verdict.is_some() && request.text.trim().is_empty();
        let text = if is_bare_verdict {
            String::new()
        } else {
            text::required("handoff", &request.text, limits::NOTE)?
        };
        request.secrets.check("handoff", &text, "")?;
        self.hint_at_escapes(&text);
        self.act(|turn| {
            let run = self.run(request.run.as_deref())?;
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
            save(turn, run, edit, "handoff", &format!("{task_id} {}", request.role))
                .map(|_| handoff)
        })
    }

    /// The newest for one task or for all, in the order in which they were written.
    pub fn handoffs(&self, request: &HandoffsRequest) -> Result<Listing<Handoff>> {
        let (run, task_id) = (request.run.as_deref(), request.task_id.as_deref());
        let mut problems = Vec::new();
        let mut handoffs = self.store.handoffs(&self.run(run)?, &mut problems)?;
        self.warn_of_lines(&problems);
        handoffs.retain(|handoff| task_id.is_none_or(|id| handoff.task_id == text::squeeze(id)));
        let total = handoffs.len();
        if total == 0 {
            self.hint("there is no such handoff; add one with `padlog audit handoff TASK_ID --role ROLE TEXT`");
        }
        let shown = request.limit.unwrap_or_else(|| {
            bounds::DOCUMENT.count(handoffs.iter().rev().take(50).map(|handoff| handoff.text.len()))
        });
        Ok(self.listing(handoffs.split_off(total.saturating_sub(shown)), total, "older handoff"))
    }
}
