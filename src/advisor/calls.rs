//! Telling a sub-agent's shell calls of padlog from its parent's, in harnesses where both have the
//! same environment. The hook before a command announces them, and each call looks itself up.

use crate::error::Result;
use crate::model::agent::{Agent, ToolCall};
use crate::model::identity::{HarnessSession, Identity};
use crate::model::shell::Invocation;
use crate::workspace::{self, Workspace};

/// The session that announced this call, if the caller's environment names another.
pub fn announcer_of(ws: &Workspace, arguments: &[String]) -> Option<HarnessSession> {
    let parent = ws.session.as_ref().and_then(|own| own.parent.as_ref());
    let by = ws.presence.take_call(parent.unwrap_or(&ws.identity.id), arguments)?;
    Some(by).filter(|by| id_of(ws, by).is_ok_and(|id| id != ws.identity.id))
}

pub fn announce_calls(ws: &Workspace, agent: &Agent, call: &ToolCall) {
    if !agent.shares_environment {
        return;
    }
    for_each_call(ws, agent, call, |ws, family, invocation| {
        // The parent's own call must not be taken for one that a sub-agent has yet to make.
        if agent.parent.is_some() || ws.presence.has_calls(family) {
            ws.presence.announce_call(family, &agent.session, invocation);
        }
    });
}

pub fn withdraw_calls(ws: &Workspace, agent: &Agent, call: &ToolCall) {
    if !call.invocations.may_outlive {
        for_each_call(ws, agent, call, |ws, family, invocation| {
            ws.presence.withdraw_calls(family, &agent.session, Some(&invocation.arguments));
        });
    }
}

pub fn withdraw_all_calls(ws: &Workspace, agent: &Agent) {
    if let Ok(family) = family_of(ws, agent) {
        ws.presence.withdraw_calls(&family, &agent.session, None);
    }
}

/// Each call looks in the store of the repository that it runs in.
fn for_each_call(
    ws: &Workspace,
    agent: &Agent,
    call: &ToolCall,
    act: impl Fn(&Workspace, &str, &Invocation),
) {
    for invocation in &call.invocations.all {
        let directory = Some(&invocation.directory).filter(|directory| !directory.is_empty());
        let there = directory.and_then(|directory| ws.at(ws.checkout.absolute(directory.as_ref())));
        let there = there.as_ref().unwrap_or(ws);
        if let Ok(family) = family_of(there, agent) {
            act(there, &family, invocation);
        }
    }
}

fn family_of(ws: &Workspace, agent: &Agent) -> Result<String> {
    id_of(ws, agent.parent.as_ref().unwrap_or(&agent.session))
}

fn id_of(ws: &Workspace, session: &HarnessSession) -> Result<String> {
    let caller = session.clone().into();
    let derived = Identity::of(&caller, &ws.worktree.path)?;
    let record = workspace::record(&caller, &derived, &ws.worktree, ws.moment()?, &ws.presence);
    Ok(record.map_or(derived.id, |record| record.id))
}
