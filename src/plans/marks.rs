//! The marks to write: for a take, for a tick, and for what git shows to be merged.

use super::code::{Code, Trail, uncommitted_since};
use super::judge::{Judge, Outcome};
use crate::error::Result;
use crate::git::Oid;
use crate::markdown::plan::{Mark, Plan, Status};
use crate::model::text::shell_word;
use crate::store::random_id;
use crate::workspace::{Turn, Workspace};

const TAG_LENGTH: usize = 6;

pub fn taken_mark(ws: &Workspace, turn: &Turn<'_>) -> Result<Mark> {
    let tag = match ws.presence.clone_tag() {
        Some(tag) => tag,
        None => {
            let tag = random_id()?[..TAG_LENGTH].to_owned();
            ws.presence.save_clone_tag(&turn.transaction.lock, &tag).map(|()| tag)?
        }
    };
    Ok(Mark {
        by: turn.session.name.clone(),
        clone: Some(tag),
        branch: ws.checkout.home().branch(),
        start: ws.checkout.head().commit.map(short),
        ..Mark::default()
    })
}

/// The mark for an item that the caller takes over. It keeps its start if the caller has the commits since.
pub fn inherited_mark(judge: &Judge<'_>, turn: &Turn<'_>, place: usize) -> Result<Mark> {
    let ws = judge.ws;
    let fresh = taken_mark(ws, turn)?;
    let Some(trail) = judge.trail(place) else { return Ok(fresh) };
    let (Some(made), Some(head)) = (trail.commits_after(trail.start())?, ws.checkout.head().commit)
    else {
        return Ok(fresh);
    };
    if ws.branches().contains(head, made.tip)? {
        return Ok(Mark { start: trail.mark.start.clone(), ..fresh });
    }
    if judge.arrival(place, made, head)?.is_none() {
        let name = judge.plan.items[place].name();
        let tip = trail.branch().filter(|branch| ws.checkout.tip_of(branch).is_some());
        let tip = tip.map_or(short(made.tip), |branch| shell_word(branch));
        ws.warn(format!(
            "{} made commits for {name} that you lack; `git merge {tip}` brings them",
            trail.mark.by
        ));
    }
    Ok(fresh)
}

/// The mark for the caller's work since `taken`, and the files of it that are not committed.
pub fn done_mark(
    judge: &Judge<'_>,
    turn: &Turn<'_>,
    taken: Option<&Mark>,
) -> Result<(Mark, Vec<String>)> {
    let ws = judge.ws;
    let mut mark = Mark { is_done: true, ..taken_mark(ws, turn)? };
    let mut worktree = Some(ws.checkout.home());
    let mut tip = ws.checkout.head().commit;
    let start = taken.and_then(|taken| ws.checkout.commit_starting(taken.start.as_ref()?));
    // The caller may have gone back to the base, or to another worktree, before it said so.
    if let Some(taken) = taken.filter(|taken| {
        taken.branch != mark.branch && !judge.base().is_named(taken.branch.as_ref())
    }) {
        let trail = Trail { ws, base: judge.base(), mark: taken, taker: None, is_here: true };
        let left = trail.commits_after(start)?.map(|span| span.tip);
        let has_it =
            left.zip(tip).map(|(left, tip)| ws.branches().contains(tip, left)).transpose()?;
        let is_at_base = judge.base().is_named(mark.branch.as_ref());
        if has_it == Some(false) || (is_at_base && left.is_none() && trail.worktree().is_some()) {
            mark.branch.clone_from(&taken.branch);
            worktree = trail.worktree();
            tip = left.or(start);
        }
    }
    let since = turn.session.plan.as_ref().map(|link| link.taken_at).filter(|_| taken.is_some());
    let files =
        worktree.map(|worktree| uncommitted_since(ws, &worktree, Some(&turn.session), since));
    let files = files.transpose()?.unwrap_or_default();
    let span = tip
        .filter(|tip| Some(*tip) != start)
        .map(|tip| ws.branches().span(judge.base(), start, tip));
    let span = span.transpose()?;
    mark.start = span.map(|span| span.start).or(start).map(short);
    mark.tip = span.map(|span| short(span.tip));
    mark.is_uncommitted = !files.is_empty();
    mark.patch = span.and_then(|span| judge.patch_up_to(span.tip));
    Ok((mark, files))
}

/// `after` with a mark on the item that the caller has just ticked in `before`, if it has code for that.
/// A tick alone would let others start on code that they lack.
pub fn with_code_noted(
    ws: &Workspace,
    turn: &Turn<'_>,
    before: &str,
    after: &str,
) -> Result<String> {
    let judge = Judge::new(ws, after)?;
    let items = &judge.plan.items;
    let earlier = Plan::of(before).items;
    let is_new = |place: &usize| {
        items[*place].status.is_ticked
            && earlier.get(*place).is_some_and(|item| !item.status.is_ticked)
    };
    let Some(place) = (0..items.len()).find(is_new).filter(|_| earlier.len() == items.len()) else {
        return Ok(after.to_owned());
    };
    let taken = earlier[place].status.holder();
    let is_the_caller_s = match taken {
        Some(_) => judge.taken_by(&turn.session.name).contains(&place),
        None => {
            let is_needed =
                (0..items.len()).any(|other| judge.plan.order.after(other).contains(&place));
            is_needed
                && !turn.session.is_a_person()
                && !judge.base().is_named(ws.checkout.head().branch.as_ref())
        }
    };
    let mark = match is_the_caller_s {
        true => Some(done_mark(&judge, turn, taken)?.0),
        // What an earlier attempt left there is not what this tick is about.
        false => taken.cloned(),
    };
    let has_code = |mark: &Mark| taken.is_some() || mark.is_uncommitted || mark.start != mark.tip;
    Ok(judge.plan.with(&[(place, Status { is_ticked: true, mark: mark.filter(has_code) })]))
}

/// `body` with what was merged ticked, and the commit noted by which that happened.
pub fn with_merges_noted(ws: &Workspace, body: String) -> Result<String> {
    if !Mark::may_be_in(body.as_bytes()) {
        return Ok(body);
    }
    let judge = Judge::new(ws, &body)?;
    Ok(judge.plan.with(&judge.merges()))
}

impl Judge<'_> {
    /// The new status of each item that is merged, or at last committed, and does not say so.
    pub fn merges(&self) -> Vec<(usize, Status)> {
        let noted =
            |place| Some((place, Status { is_ticked: true, mark: Some(self.newer_mark(place)?) }));
        (0..self.plan.items.len()).filter_map(noted).collect()
    }

    fn newer_mark(&self, place: usize) -> Option<Mark> {
        let old = self.mark(place).filter(|mark| mark.merged.is_none() && mark.clone.is_some())?;
        let trail = self.trail(place)?;
        let is_clean = || trail.uncommitted_files().is_ok_and(|files| files.is_empty());
        let (span, merged, patch) = match self.outcome(place) {
            Outcome::Merged { commit, span } => (*span, Some(short(*commit)), None),
            // Left open, it would take in the commits of its branch's next item.
            Outcome::Done(Code::Committed(span))
                if old.is_uncommitted && trail.is_here && is_clean() =>
            {
                (Some(*span), None, self.patch_up_to(span.tip))
            }
            _ => return None,
        };
        Some(Mark {
            is_done: true,
            branch: trail.branch().cloned(),
            start: span.map(|span| short(span.start)).or(old.start.clone()),
            tip: span.map(|span| short(span.tip)).or(old.tip.clone()),
            is_uncommitted: false,
            patch,
            merged,
            ..old.clone()
        })
    }

    /// Of all that a branch at `tip` changes in the base. Only another clone has a use for it.
    fn patch_up_to(&self, tip: Oid) -> Option<String> {
        let base = self.base().commit().filter(|_| !self.ws.checkout.remotes().is_empty())?;
        let fork = *self.ws.or_warn(self.ws.branches().forks(base, tip)).first()?;
        self.ws.or_warn(self.ws.checkout.patch_id(fork, tip)).map(short)
    }
}

fn short(id: impl ToString) -> String {
    format!("{:.10}", id.to_string())
}
