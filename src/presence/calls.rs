//! The calls of padlog that a session's sub-agents are about to make from a shell.
//!
//! A sub-agent's shell has its parent's environment. Its command cannot be changed to say who it is,
//! because the user's permission rules would then see another command than the one they are about.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Presence;
use crate::model::identity::HarnessSession;
use crate::model::shell::{Arguments, Invocation};

pub(super) const CALLS: &str = "calls";
/// A command may wait this long for the user's permission, or for the commands before it.
const KEPT_FOR: Duration = Duration::from_secs(3_600);
/// A call that nothing holds up has started by then.
const STARTS_WITHIN: Duration = Duration::from_millis(1_500);
const MOST_KEPT: usize = 500;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Call {
    by: HarnessSession,
    arguments: Arguments,
    may_repeat: bool,
    announced_at: Timestamp,
    /// Whose like announcement was taken while this one stood, perhaps by this one's call.
    taken_instead: Option<HarnessSession>,
}

impl Call {
    fn age(&self) -> Duration {
        Timestamp::now().duration_since(self.announced_at).unsigned_abs()
    }
}

/// `family` is the id of the session that has the sub-agents.
impl Presence {
    pub fn has_calls(&self, family: &str) -> bool {
        !self.read::<Vec<Call>>(CALLS, family).is_empty()
    }

    /// Two calls with the same arguments cannot be told apart, so it first lets another's start.
    pub fn announce_call(&self, family: &str, by: &HarnessSession, invocation: &Invocation) {
        let Invocation { arguments, may_repeat, .. } = invocation.clone();
        let is_rival = |call: &Call| {
            call.by != *by && call.arguments == arguments && call.age() < STARTS_WITHIN
        };
        let started = Instant::now();
        let announce = |calls: &mut Vec<Call>| {
            if calls.iter().any(is_rival) && started.elapsed() < STARTS_WITHIN {
                return false;
            }
            calls.retain(|call| call.age() < KEPT_FOR);
            calls.drain(..calls.len().saturating_sub(MOST_KEPT));
            let arguments = arguments.clone();
            calls.push(Call {
                by: by.clone(),
                arguments,
                may_repeat,
                announced_at: Timestamp::now(),
                taken_instead: None,
            });
            true
        };
        while self.update(CALLS, family, announce) == Some(false) {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Who announced a call with `arguments`. The closest announcement counts, and of those the newest.
    pub fn take_call(&self, family: &str, arguments: &[String]) -> Option<HarnessSession> {
        let closest = |calls: &[Call]| {
            let standing = calls.iter().enumerate().filter(|(_, call)| call.age() < KEPT_FOR);
            let alike = standing
                .filter_map(|(place, call)| Some((call.arguments.likeness(arguments)?, place)));
            alike.max().map(|(_, place)| place)
        };
        let known: Vec<Call> = self.read(CALLS, family);
        let seen = known[closest(&known)?].by.clone();
        let take = |calls: &mut Vec<Call>| {
            let place = closest(calls)?;
            if calls[place].may_repeat {
                return Some(calls[place].by.clone());
            }
            let taken = calls.remove(place);
            for rival in calls.iter_mut().filter(|call| call.arguments == taken.arguments) {
                rival.taken_instead = Some(taken.by.clone());
            }
            Some(taken.by)
        };
        // A sandbox may let the call read the store, and not write it.
        self.update(CALLS, family, take).unwrap_or(Some(seen))
    }

    /// Drops what `by` announced and will not call any more: those with `arguments`, or else all.
    pub fn withdraw_calls(&self, family: &str, by: &HarnessSession, arguments: Option<&Arguments>) {
        let is_over =
            |call: &Call| call.by == *by && arguments.is_none_or(|over| call.arguments == *over);
        let withdraw = |calls: &mut Vec<Call>| {
            // Its command has run, and this is still here. So it took the other's, who is owed it back.
            for call in calls.iter_mut().filter(|call| arguments.is_some() && is_over(call)) {
                call.by = call.taken_instead.take().unwrap_or(call.by.clone());
            }
            calls.retain(|call| !is_over(call));
        };
        if self.has_calls(family) {
            self.update(CALLS, family, withdraw);
        }
    }
}
