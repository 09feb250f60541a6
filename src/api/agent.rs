//! What happens by itself around an agent's session: its start, its edits, its compactions.

use std::time::Duration;

use super::Api;
use super::claims::{ClaimView, Conflict};
use super::facts::FactView;
use super::journal::{RecoveryCue, Whose};
use super::resume::Resume;
use super::turn::Turn;
use crate::error::Result;
use crate::model::activity::Kind;
use crate::model::identity::HarnessSession;
use crate::model::pattern::Pattern;
use crate::model::text::shorten;

const DAY: Duration = Duration::from_secs(86_400);
const BETWEEN_BRIEFS: Duration = Duration::from_secs(10 * 60);
const CLAIMS_SHOWN: usize = 12;
const WARNINGS_KEPT: usize = 200;
/// Edits to one file within this time are one event.
const SAME_EDIT: Duration = Duration::from_secs(60);

/// What an agent is told when it starts, or has lost its context.
#[derive(Debug)]
pub struct Briefing {
    /// The caller's own work, or that of the session which it replaces.
    pub resume: Resume,
    pub cue: RecoveryCue,
    pub claims: Vec<ClaimView>,
    pub claims_omitted: usize,
}

#[derive(Debug, Default)]
pub struct EditWarning {
    /// Only those that the caller has not been told of.
    pub conflicts: Vec<Conflict>,
    pub facts: Vec<FactView>,
}

impl Api {
    pub fn session_of_process(&self, process: &str) -> Option<HarnessSession> {
        self.store.session_of_process(process)
    }

    /// Registers the caller, and notes that `process` is now in `session`.
    pub fn start_session(&self, process: Option<&str>, session: &HarnessSession) -> Result<()> {
        self.act(|turn| {
            turn.session.needs_brief = false;
            process.map_or(Ok(()), |process| turn.save_session_of_process(process, session))
        })
    }

    /// Starts the janitor in the background, at most once a day.
    pub fn call_janitor(&self) {
        let turn = self.store.try_write();
        if turn.is_some_and(|transaction| transaction.take_janitor_turn(self.now(), DAY)) {
            self.store.launch(&["--session", "janitor", "journal", "janitor", "--quiet"]);
        }
    }

    pub fn move_process(&self, process: &str, session: &HarnessSession) -> Result<()> {
        self.store.write(|transaction| transaction.save_session_of_process(process, session))
    }

    /// `predecessor` is the id of the session that the caller replaces, as after `/clear`.
    pub fn briefing(&self, predecessor: Option<&str>) -> Result<Briefing> {
        let inherited = predecessor
            .and_then(|id| self.resume(&Whose::Owner(id.to_owned())).ok())
            .filter(Resume::has_work);
        let resume = inherited.map_or_else(|| self.resume(&Whose::Mine), Ok)?;
        let cue = if resume.has_work() || !resume.unfinished.is_empty() {
            RecoveryCue { cue: None }
        } else {
            self.recovery_cue(DAY)?
        };
        let moment = self.moment()?;
        let others = self
            .store
            .live_sessions(moment)
            .into_iter()
            .filter(|session| session.id != self.identity.id);
        let mut claims = Vec::new();
        for holder in others {
            claims.extend(
                holder
                    .held_claims(moment)
                    .map(|claim| self.claim_view(&holder, claim, moment, false)),
            );
        }
        claims.sort_by_key(|claim| !claim.same_worktree);
        let claims_omitted = claims.len().saturating_sub(CLAIMS_SHOWN);
        claims.truncate(CLAIMS_SHOWN);
        claims
            .iter_mut()
            .filter_map(|claim| claim.reason.as_mut())
            .for_each(|reason| *reason = shorten(reason, 80));
        Ok(Briefing { resume, cue, claims, claims_omitted })
    }

    /// For a harness that has no hook after a compaction: the brief waits for the next chance.
    pub fn set_needs_brief(&self, needed: bool) -> Result<()> {
        self.act(|turn| {
            turn.session.needs_brief = needed;
            if !needed {
                turn.session.rebriefed_at = Some(turn.moment.now);
            }
            Ok(())
        })
    }

    pub fn was_just_rebriefed(&self) -> bool {
        let last = self.session.as_ref().and_then(|session| session.rebriefed_at);
        last.is_some_and(|time| self.now().duration_since(time).unsigned_abs() < BETWEEN_BRIEFS)
    }

    pub fn needs_brief(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.needs_brief)
    }

    /// Records edits to the files `typed`. If `will_warn`, each conflict that it returns counts
    /// as told. A store that cannot be written costs the record, never the warning.
    pub fn note_edits(&self, typed: &[String], will_warn: bool) -> Result<EditWarning> {
        let files: Vec<_> = typed
            .iter()
            .filter_map(|path| self.store.checkout.relative(path).ok())
            .map(Pattern::file)
            .collect();
        let moment = self.moment()?;
        let mut conflicts = self
            .clearance(&files, &self.store.live_sessions(moment), moment, false, false)
            .conflicts;
        let key = |Conflict { claim, .. }: &Conflict| {
            format!("{} {} {}", claim.by, claim.created_at, claim.pattern)
        };
        let told = self.session.as_ref().map_or(&[][..], |session| &session.warned);
        conflicts.retain(|conflict| will_warn && !told.contains(&key(conflict)));
        let recorded = self.act(|turn| {
            let warned = &mut turn.session.warned;
            warned.splice(..0, conflicts.iter().map(key));
            warned.dedup();
            warned.truncate(WARNINGS_KEPT);
            files.iter().for_each(|file| log_edit(turn, file));
            Ok(())
        });
        self.or_warn(recorded);
        if conflicts.is_empty() {
            return Ok(EditWarning::default());
        }
        let contested: Vec<_> =
            conflicts.iter().map(|conflict| Pattern::file(&conflict.path)).collect();
        Ok(EditWarning { facts: self.facts_on(&contested), conflicts })
    }
}

fn log_edit(turn: &mut Turn<'_>, file: &Pattern) {
    let mut recent =
        turn.activity().take(20).take_while(|event| turn.moment.since(event.time) < SAME_EDIT);
    let is_known = recent.any(|event| {
        event.kind == Kind::Edit
            && event.session == turn.session.id
            && event.path.as_ref() == Some(file)
    });
    drop(recent);
    if !is_known {
        turn.log(Kind::Edit, Some(file), "");
    }
}
