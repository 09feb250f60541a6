//! Whether a ping may wake an agent that is at its prompt. Each turn costs its user money.

use super::Peer;
use crate::checkout::settings;
use crate::model::identity::DASHBOARD;
use crate::model::session::Moment;
use crate::model::told::Told;
use crate::workspace::Workspace;

/// Pings wake an agent so often between two prompts of a person's, and so never for ever.
const MOST_WAKES: u32 = 5;

pub fn is_waking_on(ws: &Workspace) -> bool {
    !matches!(ws.checkout.flag(settings::WAKE), Ok(Some(false)))
}

/// Only a person writes in the web UI.
pub fn may_wake(told: &Told, sender: &str) -> bool {
    told.wakes < MOST_WAKES || sender == DASHBOARD
}

/// Whether a ping from `sender` wakes `peer`. If that is away, or idle and stays so, a warning says why.
pub fn report_waking(
    ws: &Workspace,
    Peer { id, name, session, .. }: &Peer,
    sender: &str,
    moment: Moment,
) -> bool {
    let told = ws.presence.told(id);
    let is_live = session.as_ref().is_some_and(|session| session.is_live(moment));
    if !is_live && !ws.presence.has_listener(id) {
        ws.warn(format!("{name} is not live, and will see this only on coming back"));
        return false;
    }
    if !told.is_resting {
        return false;
    }
    let obstacle = if !is_waking_on(ws) {
        "padlog.wake is off"
    } else if !ws.presence.has_listener(id) {
        "that needs `padlog init --hooks --wake`, and Claude Code, Codex or OpenCode"
    } else if !may_wake(&told, sender) {
        "pings have woken it too often since a person last wrote to it"
    } else {
        return true;
    };
    ws.warn(format!("{name} is at its prompt, and will see this only at its next turn. It could not be woken: {obstacle}"));
    false
}
