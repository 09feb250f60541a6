//! Telling a sub-agent's shell calls of padlog from its parent's, in harnesses where both have the
//! same environment. The hook before a command announces them, and each call looks itself up.

use super::Agent;
use crate::api::{Api, caller};
use crate::error::Result;
use crate::model::agent::ToolCall;
use crate::model::identity::{Harness, HarnessSession, Identity};
use crate::model::shell::Invocation;

impl Api {
    /// The session that announced this call, if the caller's environment names another.
    pub fn announcer_of(&self, arguments: &[String]) -> Option<HarnessSession> {
        let parent = self.session.as_ref().and_then(|own| own.parent.as_ref());
        let by = self.presence.take_call(parent.unwrap_or(&self.identity.id), arguments)?;
        Some(by).filter(|by| self.id_of(by).is_ok_and(|id| id != self.identity.id))
    }

    pub(super) fn announce_calls(&self, agent: &Agent, call: &ToolCall) {
        if !matches!(agent.session.harness, Harness::Claude | Harness::Gemini) {
            return;
        }
        self.for_each_call(agent, call, |api, family, invocation| {
            // The parent's own call must not be taken for one that a sub-agent has yet to make.
            if agent.parent.is_some() || api.presence.has_calls(family) {
                api.presence.announce_call(family, &agent.session, invocation);
            }
        });
    }

    pub(super) fn withdraw_calls(&self, agent: &Agent, call: &ToolCall) {
        if !call.invocations.may_outlive {
            self.for_each_call(agent, call, |api, family, invocation| {
                api.presence.withdraw_calls(family, &agent.session, Some(&invocation.arguments));
            });
        }
    }

    pub(super) fn withdraw_all_calls(&self, agent: &Agent) {
        if let Ok(family) = self.family_of(agent) {
            self.presence.withdraw_calls(&family, &agent.session, None);
        }
    }

    /// Each call looks in the store of the repository that it runs in.
    fn for_each_call(
        &self,
        agent: &Agent,
        call: &ToolCall,
        act: impl Fn(&Self, &str, &Invocation),
    ) {
        for invocation in &call.invocations.all {
            let directory = Some(&invocation.directory).filter(|directory| !directory.is_empty());
            let there =
                directory.and_then(|directory| self.at(self.checkout.absolute(directory.as_ref())));
            let api = there.as_ref().unwrap_or(self);
            if let Ok(family) = api.family_of(agent) {
                act(api, &family, invocation);
            }
        }
    }

    fn family_of(&self, agent: &Agent) -> Result<String> {
        self.id_of(agent.parent.as_ref().unwrap_or(&agent.session))
    }

    fn id_of(&self, session: &HarnessSession) -> Result<String> {
        let caller = session.clone().into();
        let derived = Identity::of(&caller, &self.worktree.path)?;
        let record =
            caller::record(&caller, &derived, &self.worktree, self.moment()?, &self.presence);
        Ok(record.map_or(derived.id, |record| record.id))
    }
}
