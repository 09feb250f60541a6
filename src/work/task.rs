//! Starting and ending a task.

use super::items;
use crate::git::Oid;
use crate::model::same_task::is_same_task;
use crate::plans::ItemView;
use crate::stories;
use crate::transfer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decisions::{decisions_to_show, keep_decisions, own_decisions};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::journals;
use crate::model::activity::{Kind, LONGEST_SUMMARY};
use crate::model::journal::{self, Category, Entry};
use crate::model::session::{Ending, Session};
use crate::model::{limits, text};
use crate::sessions::{self, SessionView};
use crate::workspace::{Turn, Workspace, check_session_name};

const MOST_PINGS: usize = 10;

#[derive(Debug, Default, Serialize)]
pub struct Finished {
    pub name: String,
    /// The patterns of the claims that it released.
    pub released: Vec<String>,
    /// The ids of the pads that it left.
    pub detached: Vec<u64>,
    /// Whether there was a journal to archive, and the archive's name.
    pub archived: bool,
    pub basename: Option<String>,
    /// The journal's decisions, oldest first.
    pub decisions: Vec<Entry>,
    /// Where they were kept, if that was asked for.
    pub kept_in: Option<String>,
    /// Those that had not been read, oldest first.
    pub pings: Vec<Entry>,
    /// The item of a plan that it ticked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<ItemView>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct DoneRequest {
    /// Keeps the journal's decisions in the attached pad, or as facts.
    #[serde(default)]
    pub keep: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct TaskRequest {
    pub intent: String,
    pub name: Option<String>,
}

pub fn announce_task(ws: &Workspace, request: &TaskRequest) -> Result<SessionView> {
    let intent = text::required("intent", &request.intent, limits::INTENT)?;
    let name = request.name.as_deref();
    let name = name.map(|name| text::single_line("name", name, limits::NAME)).transpose()?;
    name.as_deref().map(check_session_name).transpose()?;
    let base = ws.or_warn(ws.branches().base(None)).commit();
    if ws.presence.told(&ws.identity.id).awaited_plan.is_some() {
        ws.presence.tell(&ws.identity.id, |told| told.awaited_plan = None);
    }
    ws.act(|turn| {
        if let Some(name) = &name {
            let before = turn.session.clone();
            rename(turn, name)?;
            journals::collect_pings(ws, turn, name)?;
            items::pass_item(ws, turn, &before)?;
        }
        begin(ws, turn, &intent, base);
        take_up_by_hand(ws, turn, &intent)?;
        Ok(sessions::session_view(ws, &turn.session))
    })
}

/// `base` is the base's tip.
pub fn begin(ws: &Workspace, turn: &mut Turn<'_>, intent: &str, base: Option<Oid>) {
    turn.session.progress.announce(intent.to_owned(), turn.moment.now);
    turn.session.last_pad = None;
    turn.session.asked = None;
    turn.session.base_at_start = base.map(|commit| commit.to_string());
    turn.log(Kind::Task, None, intent);
    let own = &turn.session;
    for other in ws.presence.live_sessions(turn.moment) {
        let is_kin = other.id == own.id
            || own.parent == Some(other.id.clone())
            || other.parent == Some(own.id.clone());
        if let Some(theirs) = other.progress.intent().filter(|theirs| is_same_task(theirs, intent))
            && !is_kin
            && other.is_at_work(turn.moment)
        {
            let problem = format!(
                "{} has announced the same task (\"{}\"); agree on it with ",
                other.name,
                text::abbreviate(theirs, 120)
            );
            ws.warn(advice![problem, journals::ping(&other.name)]);
        }
    }
}

/// Ticks the caller's item, releases its claims, detaches it, and archives its journal.
pub fn done(ws: &Workspace, request: &DoneRequest) -> Result<Finished> {
    let decisions = own_decisions(ws);
    let decisions = if request.keep { decisions? } else { ws.or_warn(decisions) };
    // They are kept first, so that a failure leaves the session as it was.
    let kept_in = (request.keep && !decisions.is_empty())
        .then(|| keep_decisions(ws, &decisions))
        .transpose()?;
    let mut pings = journals::unread_pings(ws);
    let finished = end(ws, Ending::SaidDone, true)?;
    stories::warn_of_failed_tests(ws);
    if let Some(state) = transfer::sync_state(ws).filter(|state| state.unsent != Some(0))
        && let Some(hint) = &state.hint
    {
        ws.hint(format!("{} has not got everything: {}; {hint}", state.remote, state.backlog()));
    }
    pings.truncate(MOST_PINGS);
    journals::mark_delivered(ws, &pings);
    pings.iter_mut().for_each(|ping| ping.text = text::shorten(&ping.text, 2_000));
    let decisions = decisions_to_show(ws, decisions, kept_in.is_some());
    Ok(Finished { decisions, kept_in, pings, ..finished })
}

/// For a session that its client ends. That says nothing of its item.
pub fn finish(ws: &Workspace, ending: Ending) -> Result<Finished> {
    end(ws, ending, false)
}

fn end(ws: &Workspace, ending: Ending, ticks_item: bool) -> Result<Finished> {
    let name = ws.identity.name.clone();
    let is_over = |own: &Session| own.progress.has_ended() && ending == Ending::ClosedByClient;
    if ws.session.as_ref().is_none_or(is_over)
        && ws.store.live_journal(&journals::own_journal_ref(ws)?)?.is_none()
    {
        return Ok(Finished { name, ..Finished::default() });
    }
    ws.act(|turn| {
        let own = journals::peer_of(ws, turn.session.clone())?;
        let entries = journals::history_of(ws, &own)?.entries;
        let blocker =
            journal::headline(&entries).filter(|entry| entry.category == Category::Blocker);
        let is_unfinished = blocker.is_some() || turn.session.progress.is_offered();
        let item = if ticks_item { items::finish_item(ws, turn, is_unfinished)? } else { None };
        let archived = journals::archive_live(ws, turn.transaction, &own.journal_ref, None)?;
        let intent = turn.session.progress.intent().cloned();
        if intent.is_some() || archived.is_some() {
            let event = turn.log(Kind::Done, None, &intent.unwrap_or_default());
            event.blocker = blocker.map(|entry| text::abbreviate(&entry.text, LONGEST_SUMMARY));
        }
        let session = &mut turn.session;
        let held = session.claims.iter().filter(|claim| !claim.lapsed);
        let finished = Finished {
            name: name.clone(),
            released: held.map(|claim| claim.pattern.text.clone()).collect(),
            detached: session.attachments.iter().map(|attachment| attachment.pad.id).collect(),
            archived: archived.is_some(),
            basename: archived.clone(),
            item,
            ..Finished::default()
        };
        match ending {
            Ending::SaidDone => {
                let earlier = ws.store.archives(&own.journal_ref)?.into_iter().next();
                let newest = archived.or(earlier.map(|archive| archive.basename));
                session.progress.finish(blocker.is_some(), newest);
                session.last_pad = session.pad().cloned();
                session.claims.clear();
                session.asked.take_if(|asked| !asked.entry.is_ping());
                session.attachments.clear();
            }
            Ending::ClosedByClient => {
                session.progress.close();
                // The client ends it from where it was started, which need not be where it worked.
                if let Some(stored) =
                    ws.session.as_ref().filter(|own| !own.worktree.is(&ws.worktree))
                {
                    session.worktree.clone_from(&stored.worktree);
                    session.branch.clone_from(&stored.branch);
                    session.head.clone_from(&stored.head);
                }
                session.arrived_at = ws.session.as_ref().and_then(|stored| stored.arrived_at);
            }
        }
        Ok(finished)
    })
}

fn rename(turn: &mut Turn<'_>, name: &str) -> Result<()> {
    let holder = turn.presence.session_named(name).filter(|holder| holder.id != turn.session.id);
    if let Some(holder) = holder.filter(|holder| holder.is_live(turn.moment)) {
        let message =
            format!("the name {name} belongs to a live session in {}", holder.worktree.path);
        return Err(Error::new(
            Code::NameTaken,
            message,
            advice![
                "choose another ",
                option("name"),
                "; ",
                command("status", "status"),
                " lists those in use"
            ],
        ));
    }
    name.clone_into(&mut turn.session.name);
    Ok(())
}

/// The steps that `resume --name` prints are a takeover too. The same words from anyone who has not
/// read those, or in another worktree, are only a coincidence.
fn take_up_by_hand(ws: &Workspace, turn: &mut Turn<'_>, intent: &String) -> Result<()> {
    let shown = ws.presence.told(&turn.session.id).shown_work_of;
    let Some(mut theirs) = shown.and_then(|id| ws.presence.session(&id)) else { return Ok(()) };
    let is_same = theirs.progress.open_task() == Some(intent) && theirs.worktree.is(&ws.worktree);
    if !is_same || theirs.is_at_work(turn.moment) {
        return Ok(());
    }
    items::pass_item(ws, turn, &theirs)?;
    theirs.plan = None;
    theirs.progress.give_way_to(turn.session.identity());
    turn.save_session(&theirs)
}
