//! Small changes to a pad, which the text that they find guards in place of a revision.

use schemars::JsonSchema;
use serde::Deserialize;

use super::edited::Edited;
use super::revise::{Rules, TICK, Target, UNTICK, Written, revise};
use super::write::dropped_sections;
use crate::error::{Code, Error, Result};
use crate::markdown::patch;
use crate::model::ids::ItemId;
use crate::model::pad::Pad;
use crate::model::secrets::SecretPolicy;
use crate::model::text::{self, abbreviate};
use crate::workspace::Workspace;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PatchRequest {
    pub id: Option<ItemId>,
    pub old: String,
    pub new: String,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TickRequest {
    pub id: Option<ItemId>,
    pub item: String,
    #[serde(default)]
    pub undo: bool,
}

pub fn patch_pad(ws: &Workspace, request: &PatchRequest) -> Result<Written> {
    let old = text::normalize(&request.old)?;
    let new = text::normalize(&request.new)?;
    if old.is_empty() {
        return Err(Error::new(
            Code::EmptyInput,
            "the old text is empty",
            "give the text to replace, or append instead",
        ));
    }
    ws.hint_at_escapes(&new);
    change_body(ws, &request.id, "patch", if new.trim().is_empty() { &old } else { &new }, |body| {
        // A credential may be completed by the text around it.
        let patched = patch::replace(body, &old, &new)?;
        request.secrets.check("pad", &patched, body).map(|()| patched)
    })
}

pub fn tick_in_pad(
    ws: &Workspace,
    TickRequest { id, item, undo }: &TickRequest,
) -> Result<Written> {
    let action = if *undo { UNTICK } else { TICK };
    change_body(ws, id, action, item, |body| patch::tick(body, item, !undo))
}

fn change_body(
    ws: &Workspace,
    id: &Option<ItemId>,
    action: &'static str,
    summary: &str,
    change: impl Fn(&str) -> Result<String>,
) -> Result<Written> {
    let target = Target { id: id.clone(), revision: None, merge: false };
    revise(ws, &target, Rules { needs_revision: false, ..Rules::overwrite(action) }, |base| {
        let pad = Pad { header: base.pad.header.clone(), body: change(&base.pad.body)? };
        let dropped_sections = dropped_sections(&base.pad.body, &pad.body);
        Ok(Edited { dropped_sections, ..Edited::new(pad, abbreviate(summary, 100)) })
    })
}
