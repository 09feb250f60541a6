//! Archive, restore, trash and recover.

use schemars::JsonSchema;
use serde::Deserialize;

use super::edited::Edited;
use super::revise::{Rules, Target, Written, revise};
use super::state::wrong_state;
use crate::error::{Code, Error, Result, advice, option_with};
use crate::model::ids::{ItemId, Revision};
use crate::model::pad::{Pad, Transition};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text};
use crate::workspace::Workspace;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TransitionRequest {
    pub id: ItemId,
    pub revision: Option<Revision>,
    #[serde(rename = "action")]
    pub transition: Transition,
    pub reason: Option<String>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

pub fn move_pad(ws: &Workspace, request: &TransitionRequest) -> Result<Written> {
    let transition = request.transition;
    let is_trash = transition == Transition::Trash;
    let reason = request
        .reason
        .as_deref()
        .map(|reason| text::required("reason", reason, limits::REASON))
        .transpose()?;
    if is_trash && reason.is_none() {
        return Err(Error::new(
            Code::ReasonRequired,
            "trash needs a reason",
            advice!["say why with ", option_with("reason", "WHY")],
        ));
    }
    let reason = reason.as_deref();
    request.secrets.check("reason", reason.unwrap_or_default(), "")?;
    let rules = Rules {
        action: transition.as_str(),
        reason,
        needs_revision: is_trash,
        needs_active: false,
        commutes: true,
        ignores_header: false,
    };
    // A change of state is about the whole pad, so it collides with every other change.
    let target =
        Target { id: Some(request.id.clone()), revision: request.revision.clone(), merge: false };
    revise(ws, &target, rules, |tip| {
        let header = tip
            .pad
            .header
            .after(transition)
            .ok_or_else(|| wrong_state(tip, requirement(transition)))?;
        Ok(Edited::new(Pad { header, body: tip.pad.body.clone() }, reason.unwrap_or_default()))
    })
}

fn requirement(transition: Transition) -> &'static str {
    match transition {
        Transition::Archive => "only an active pad can be archived",
        Transition::Restore => "only an archived pad can be restored",
        Transition::Trash => "cannot be trashed again",
        Transition::Recover => "only a pad in the trash can be recovered",
    }
}
