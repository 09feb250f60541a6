//! From the signs of a caller to its session, by what hooks have recorded.

use super::Context;
use crate::model::identity::{Caller, Identity};
use crate::model::session::{Moment, Session};
use crate::model::words::fold;
use crate::model::worktree::WorktreeRef;
use crate::presence::Presence;

/// Under this key, hooks record the name that a user gave the harness's session `id`.
pub fn alias_key(id: &str) -> String {
    format!("session-{id}")
}

pub fn resolved(context: &Context, presence: &Presence) -> Caller {
    if let Some(own @ Caller::HarnessSession { id, .. }) = &context.displaced
        && presence.session(&fold(id)).is_some_and(|session| session.parent.is_some())
    {
        return own.clone();
    }
    let recorded =
        context.processes.iter().find_map(|process| presence.session_of_process(process));
    match (&context.caller, recorded) {
        (Caller::Named(_), _) => context.caller.clone(),
        (Caller::HarnessSession { harness, .. }, Some(recorded))
            if *harness == recorded.harness =>
        {
            recorded.into()
        }
        (Caller::HarnessSession { id, .. }, _) => {
            presence.session_of_process(&alias_key(id)).map_or(context.caller.clone(), Into::into)
        }
        (_, recorded) => recorded.map_or(context.caller.clone(), Into::into),
    }
}

/// A session keeps its own record even if another has taken its name meanwhile.
pub fn record(
    caller: &Caller,
    derived: &Identity,
    worktree: &WorktreeRef,
    moment: Moment,
    presence: &Presence,
) -> Option<Session> {
    presence.session(&derived.id).or_else(|| match caller {
        Caller::Named(_) => presence.session_named(&derived.name),
        // Its id comes from the worktree's path, which a move has changed.
        Caller::User(user) => {
            let is_same = |session: &Session| {
                session.anonymous_user.as_ref() == Some(user) && session.worktree.is(worktree)
            };
            presence.live_sessions(moment).into_iter().find(is_same)
        }
        _ => None,
    })
}
