//! Making another session's work the caller's own.

use super::items;
use crate::stories;
use schemars::JsonSchema;
use serde::Deserialize;

use super::changes::{Brought, prepare_changes};
use super::left::Surroundings;
use super::unfinished::{LeftFiles, files_left_by};
use crate::audits;
use crate::error::{Code, Error, Result, advice, command, option};
use crate::journals::{self, Peer, Whose, ping};
use crate::model::activity::Kind;
use crate::model::identity::Identity;
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Attachment, Claim, Session, State, TakenFiles, undone};
use crate::model::text::abbreviate;
use crate::sessions::takeover;
use crate::workspace::{Turn, Workspace};

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct TakeoverRequest {
    pub name: String,
    /// Also brings their uncommitted work into this worktree.
    #[serde(default)]
    pub changes: bool,
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub force: bool,
    /// Brings this save of theirs, from 1 for the newest.
    pub saved: Option<usize>,
}

/// Returns whose work it was, and what came of their changes if those were asked for.
pub fn take_over_from(
    ws: &Workspace,
    request: &TakeoverRequest,
) -> Result<(Peer, Option<Brought>)> {
    let peer = journals::peer_named(ws, &Whose { name: Some(request.name.clone()), owner: None })?;
    if request.dry_run {
        let brought = prepare_changes(ws, &peer, request.saved, true)?.brought;
        return Ok((peer, Some(brought)));
    }
    check_takeable(ws, &peer, request.force)?;
    let is_bringing = request.changes || request.saved.is_some();
    let left = files_left_by(&Surroundings::new(ws), &peer);
    let taken = TakenFiles { paths: left.files.clone(), at: ws.context.clock.file_time() };
    let taken = Some(taken).filter(|_| request.changes && !left.are_here);
    let hand_over = || {
        ws.act(|turn| {
            let peer =
                journals::peer_named(ws, &Whose { owner: Some(peer.id.clone()), name: None })?;
            check_takeable(ws, &peer, request.force)?;
            hand_over_task(ws, turn, peer, taken.clone())
        })
    };
    if !is_bringing {
        hand_over()?;
        warn_of_files_behind(ws, &peer, &left);
        return Ok((peer, None));
    }
    // A merge that cannot succeed stops it here, before anything has changed hands.
    let mut prepared = prepare_changes(ws, &peer, request.saved, false)?;
    prepared.apply(hand_over)?;
    Ok((peer, Some(prepared.brought)))
}

fn check_takeable(
    ws: &Workspace,
    Peer { id, name, session, .. }: &Peer,
    is_forced: bool,
) -> Result<()> {
    let refuse = |problem: String, hint| Err(Error::new(Code::WrongState, problem, hint));
    let Some(session) = session else { return Ok(()) };
    match session.progress.state() {
        _ if *id == ws.identity.id => refuse(
            format!("{name} is you"),
            advice!["see your own work with ", command("resume", "resume")],
        ),
        State::TakenOver { by } if by.id == ws.identity.id => Ok(()),
        State::TakenOver { by: Identity { name: taker, .. } } => refuse(
            format!("{taker} has taken over from {name} already"),
            advice!["agree on the work with ", ping(taker)],
        ),
        _ if session.is_at_work(ws.moment()?) && !is_forced => refuse(
            format!("{name} is live, and has not handed off"),
            advice!["ask with ", ping(name), ", or add ", option("force")],
        ),
        _ => Ok(()),
    }
}

/// The caller's journal comes first, so a crash in between leaves the work with both, and never with neither.
fn hand_over_task(
    ws: &Workspace,
    turn: &mut Turn<'_>,
    peer: Peer,
    taken: Option<TakenFiles>,
) -> Result<()> {
    let now = turn.moment.now;
    let taker = turn.session.identity();
    let mut theirs = peer.session.clone().unwrap_or_else(|| {
        let mut unknown = Session {
            id: peer.id.clone(),
            name: peer.name.clone(),
            last_seen: now,
            ..Session::default()
        };
        unknown.progress.close();
        unknown
    });
    match theirs.progress.state() {
        State::TakenOver { .. } => return Ok(()),
        State::HandedOff { to: Some(meant) } if !meant.eq_ignore_ascii_case(&taker.name) => {
            ws.warn(format!("it was offered to {meant}"));
        }
        _ => {}
    }
    items::pass_item(ws, turn, &theirs)?;
    theirs.plan = None;
    let mut entries = journals::history_of(ws, &peer)?.entries;
    if undone(Some(&theirs.progress), &entries, || true).is_none() {
        ws.warn(format!("{} has left no task or plan undone", peer.name));
        entries.retain(|entry| !entry.can_be_closed());
    }
    let inherited = inheritance(&entries);
    if !inherited.is_empty() {
        journals::add_all_to(ws, turn, &journals::peer_of(ws, turn.session.clone())?, inherited)?;
    }
    let text = "I have taken over your task, claims and plan.".into();
    let told = Entry {
        category: Category::Handoff,
        text,
        created_at: now,
        from: Some(taker.name.clone()),
    };
    let text = format!("taken over by {}", taker.name);
    let closed = Entry { category: Category::Done, text, created_at: now, from: None };
    journals::add_all_to(ws, turn, &peer, vec![told, closed])?;
    if let Some(run) = theirs.run.take() {
        audits::inherit_run(ws, turn, &run, &peer.id)?;
    }

    let intent = theirs.progress.open_task().cloned();
    let own = &mut turn.session;
    if let Some((old, _)) =
        own.progress.intent().zip(intent.as_ref()).filter(|(old, new)| old != new)
    {
        ws.warn(format!("this replaces your own task: {}", abbreviate(old, 200)));
    }
    let is_pad_in_use = intent.is_some() || theirs.progress.is_handed_off();
    if let Some(pad) =
        theirs.attached_pad(&theirs.worktree).or(theirs.pad().filter(|_| is_pad_in_use))
    {
        own.attachments.retain(|attachment| !attachment.worktree.is(&ws.worktree));
        own.attachments.push(Attachment { worktree: ws.worktree.clone(), pad: pad.clone() });
    }
    for claim in theirs.claims.drain(..) {
        own.claims.retain(|known| known.pattern != claim.pattern);
        own.claims.push(Claim {
            worktree: ws.worktree.clone(),
            lapsed: false,
            created_at: now,
            ..claim
        });
    }
    own.progress.take_over(intent, now);
    own.base_at_start = theirs.base_at_start.take();
    theirs.last_pad = theirs.pad().cloned();
    theirs.attachments.clear();
    theirs.taken_files = taken;
    theirs.progress.give_way_to(taker);
    stories::inherit(ws, &theirs);
    turn.log(Kind::Task, None, &format!("took over from {}", peer.name));
    turn.save_session(&turn.session)?;
    turn.save_session(&theirs)
}

fn warn_of_files_behind(
    ws: &Workspace,
    peer: &Peer,
    LeftFiles { files, worktree, are_here }: &LeftFiles,
) {
    if !files.is_empty() && !are_here {
        let files = abbreviate(&files.join(", "), 200);
        ws.hint(advice![
            format!("they left uncommitted work in {worktree} ({files}), which "),
            takeover(&peer.name, "changes"),
            " brings here"
        ]);
    }
}

/// What a successor's journal gets, newest first: all that is open, every decision, and the last
/// plan with what was done of it. Their handoff is a note there, as it is no offer of the successor's.
fn inheritance(entries: &[Entry]) -> Vec<Entry> {
    let open: Vec<_> = journal::open(entries).collect();
    let (plan, done) = journal::closed_plan(entries).unzip();
    let is_kept = |entry: &&Entry| {
        let is_this = |other: &Entry| std::ptr::eq(other, *entry);
        entry.category == Category::Decision
            || open.iter().chain(done.iter().flatten()).chain(&plan).any(|other| is_this(other))
    };
    let as_inherited = |entry: &Entry| match entry.category {
        Category::Handoff => Entry { category: Category::Note, ..entry.clone() },
        _ => entry.clone(),
    };
    entries.iter().filter(is_kept).map(as_inherited).collect()
}
