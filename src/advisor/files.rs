//! What there is to say of the files that an agent reads and edits.

use super::witness;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::log_failure;
use super::remarks::{byline, is_muted};
use super::shell_edits::shell_edits;
use crate::audits::{self, NoteView};
use crate::bounds::Bounds;
use crate::citations::PathFilter;
use crate::collisions::{self, Collision};
use crate::git::deadline;
use crate::model::activity::Kind;
use crate::model::agent::ToolCall;
use crate::model::evidence::Freshness;
use crate::model::pattern::Pattern;
use crate::model::shell;
use crate::model::text::{abbreviate, shell_word};
use crate::model::told::{Remark, Topic};
use crate::sessions::{Conflict, Reach};
use crate::workspace::{Turn, Workspace};
use crate::{facts, views};

/// Edits to one file within this time are one event.
const SAME_EDIT: Duration = Duration::from_secs(60);
/// A formatter or a checkout changes many files, and a hook has no time for all.
const MOST_FILES: usize = 40;
/// Likewise of the facts that a wide glob puts on a file.
const MOST_CHECKED: usize = 30;

pub fn fact_key(key: &str, freshness: Freshness) -> String {
    format!("fact {key} {}", freshness.is_stale())
}

/// The files of one tool call.
#[derive(Default, Serialize, Deserialize)]
pub struct Touched {
    read: Vec<String>,
    edited: Vec<String>,
    /// A shell command whose edits are yet to be found.
    command: Option<String>,
    /// The caller's last sign of life before it. What was written earlier is not its doing.
    started_at: Option<Timestamp>,
    has_run: bool,
    can_reply: bool,
    is_recorded: bool,
}

impl Touched {
    /// Whether the edits of its command have been found.
    pub fn is_settled(&self) -> bool {
        self.command.is_none()
    }

    /// `has_run` is false before the tool has.
    pub fn by(ws: &Workspace, call: &ToolCall, has_run: bool) -> Self {
        Self {
            read: call.read.clone(),
            edited: call.edited.clone(),
            command: call.command.clone().filter(|_| has_run),
            started_at: ws.session.as_ref().map(|own| own.touched_at),
            has_run,
            can_reply: call.can_reply,
            is_recorded: false,
        }
    }
}

/// Records the edits, and says what there is to say. `touched` is left as what a second try needs.
pub fn on_files(ws: &Workspace, touched: &mut Touched) -> Vec<Remark> {
    if let Some(effects) = touched.command.as_deref().map(shell::effects) {
        let Some(edited) = ws.or_warn(shell_edits(ws, &effects, touched.started_at).map(Some))
        else {
            return Vec::new();
        };
        if effects.commit_directory.is_some() {
            witness::committed(ws, &effects, touched.started_at);
        }
        touched.edited.extend(edited);
        touched.read.extend(effects.read);
        touched.command = None;
    }
    touched.read.retain(|path| ws.checkout.absolute(path.as_ref()).is_file());
    let mut remarks = Vec::new();
    for (paths, are_edited) in [(&touched.edited, true), (&touched.read, false)] {
        for paths in ws.by_checkout(paths) {
            let there = ws.where_paths_lead(&paths);
            let (there, paths) =
                there.as_ref().map_or((ws, &paths), |(there, paths)| (there, paths));
            let inside = paths.iter().filter_map(|path| there.checkout.relative(path).ok());
            let files: Vec<_> = inside.take(MOST_FILES).map(Pattern::file).collect();
            // In a rebase or a merge the files are between two states, and git has put them so.
            if !files.is_empty()
                && there.checkout.own_worktree().is_none_or(|own| own.operation().is_none())
            {
                log::debug!("{} files in this checkout, edited: {are_edited}", files.len());
                remarks.extend(on_files_here(there, &files, are_edited, touched));
            }
        }
    }
    touched.is_recorded = true;
    remarks
}

/// The cheap and urgent things come first.
fn on_files_here(
    ws: &Workspace,
    files: &[Pattern],
    are_edited: bool,
    touched: &Touched,
) -> Vec<Remark> {
    let mut remarks = Vec::new();
    if are_edited {
        if !touched.is_recorded {
            record_edits(ws, files, touched.has_run);
        }
        remarks.extend(claims_touched(ws, files));
    }
    if !touched.can_reply {
        return remarks;
    }
    let were_edited = are_edited && touched.has_run;
    // Code that git had no time to find would seem to be gone.
    remarks.extend(
        Some(knowledge_of(ws, files, were_edited))
            .filter(|_| !deadline::has_passed())
            .unwrap_or_default(),
    );
    if were_edited {
        remarks.extend(conflicts_made(ws, files));
    }
    remarks
}

/// A store that cannot be written costs the record, never the warning.
fn record_edits(ws: &Workspace, files: &[Pattern], has_run: bool) {
    log_failure(ws.act(|turn| {
        turn.session.progress.touch_files();
        for file in files {
            log_edit(turn, file);
        }
        Ok(())
    }));
    if has_run {
        witness::edited(ws, files);
    }
    // So another session's next shell command is not blamed for these.
    if let Some(worktree) = ws.checkout.own_worktree().filter(|_| has_run) {
        let stamped = files.iter().map(|file| (file.text.clone(), worktree.stamp_of(&file.text)));
        ws.presence
            .restamp(&worktree.id, |stamps| stamps.as_mut().map(|stamps| stamps.extend(stamped)));
    }
}

fn claims_touched(ws: &Workspace, files: &[Pattern]) -> Vec<Remark> {
    let Ok(moment) = ws.moment() else { return Vec::new() };
    let remark = |Conflict { claim, path, .. }: Conflict| {
        let place =
            if claim.same_worktree { String::new() } else { format!(" in {}", claim.worktree) };
        let within =
            if claim.pattern == path { String::new() } else { format!("in {}, ", claim.pattern) };
        let lead = format!(
            "warning: {path} is {within}claimed{place} by {}",
            byline(ws, &claim.by, claim.created_at)
        );
        let key = format!("claim {} {} {}", claim.by, claim.created_at, claim.pattern);
        Remark {
            note: claim.reason,
            ..Remark::new(Topic::Claims, key, lead, format!("padlog check {}", word_for(ws, &path)))
        }
    };
    views::clearance_of(ws, files, Reach::ThisWorktree, Bounds::Kept, moment)
        .conflicts
        .into_iter()
        .map(remark)
        .collect()
}

fn conflicts_made(ws: &Workspace, files: &[Pattern]) -> Vec<Remark> {
    if is_muted(ws, Topic::Conflicts) {
        return Vec::new();
    }
    let [found, gone] = ws.or_warn(collisions::conflicts_in_files(ws, files));
    // One that comes back after it was resolved is news again.
    for resolved in gone {
        ws.presence.tell(&ws.identity.id, |told| {
            told.context.remove(&resolved.key());
            told.late.retain(|(_, remark)| remark.key != resolved.key());
        });
    }
    let remark = |one: Collision| {
        let key = one.key();
        let worker = one.other.sessions.first();
        let place = one.place();
        let branch =
            one.other.branch.as_ref().or(one.other.worktree.as_ref()).cloned().unwrap_or_default();
        let whose =
            worker.map(|worker| format!(", the work of {}", worker.name)).unwrap_or_default();
        let more = format!("padlog collisions {}", word_for(ws, &one.path));
        let lead = format!("{place} now conflicts with the branch {branch} (`{more}`){whose}");
        Remark {
            note: worker.and_then(|worker| worker.intent.clone().or(worker.asked.clone())),
            ..Remark::new(Topic::Conflicts, key, lead, more)
        }
    };
    found.into_iter().map(remark).collect()
}

fn knowledge_of(ws: &Workspace, files: &[Pattern], were_edited: bool) -> Vec<Remark> {
    let mut filter = PathFilter::new(ws, files);
    let more = format!("padlog about {}", word_for(ws, &files[0].text));
    let remark = |key: String, freshness: Freshness, subject: String, byline: String| {
        let (topic, mark) = match freshness.is_stale() {
            true if were_edited => (Topic::Stale, " [stale: the code that it cites has changed]"),
            true => (Topic::Stale, " [stale]"),
            false => (Topic::Knowledge, ""),
        };
        Remark::new(topic, key, format!("{subject}{mark}, by {byline}"), more.clone())
    };
    let mut findings = audits::findings_in_view(ws, &mut filter);
    let mut remarks = Vec::new();
    findings.sort_by_key(|finding| (finding.note.severity.is_none(), finding.note.severity));
    let (grave, minor): (Vec<_>, Vec<_>) = findings
        .into_iter()
        .take(MOST_CHECKED)
        .map(|finding| {
            let NoteView { note, key, freshness, .. } =
                NoteView::new(finding.note, None, &mut filter.checker);
            let severity = note.severity.map(|severity| format!(" {severity}")).unwrap_or_default();
            let place = note.place().map(|place| place.to_string()).unwrap_or_default();
            let subject = format!("{}{severity} finding {} at {place}", note.status, finding.label);
            (
                note.is_high(),
                remark(
                    fact_key(&key, freshness),
                    freshness,
                    subject,
                    byline(ws, &note.by, note.ts),
                )
                .quoting(&note.claim),
            )
        })
        .partition(|(is_high, _)| *is_high);
    remarks.extend(grave.into_iter().map(|(_, remark)| remark));
    let mut found = facts::facts_in_view(ws, &mut filter);
    found.sort_by_key(|fact| fact.statement.citations.is_empty());
    for fact in found.into_iter().take(MOST_CHECKED) {
        let fact = facts::view(ws, fact, &mut filter.checker);
        // It knows what it wrote, but not that this has stopped being true.
        if fact.by == ws.identity.name && !fact.freshness.is_stale() {
            continue;
        }
        let place = fact
            .citations
            .first()
            .map(|cited| cited.place().to_string())
            .or(fact.path)
            .unwrap_or_default();
        let mut subject = format!("fact #{} on {}", fact.label, abbreviate(&place, 100));
        subject.extend(fact.only_on.as_ref().map(|branch| format!(" [on the branch {branch}]")));
        let freshness = if fact.only_on.is_some() { Freshness::Uncited } else { fact.freshness };
        remarks.push(
            remark(
                fact_key(&fact.key, fact.freshness),
                freshness,
                subject,
                byline(ws, &fact.by, fact.created_at),
            )
            .quoting(&fact.body),
        );
    }
    remarks.extend(minor.into_iter().map(|(_, remark)| remark));
    remarks
}

fn word_for(ws: &Workspace, path: &str) -> String {
    shell_word(&ws.checkout.as_typed_here(path))
}

fn log_edit(turn: &mut Turn<'_>, file: &Pattern) {
    let mut recent = turn
        .presence
        .activity()
        .take(20)
        .take_while(|event| turn.moment.since(event.time) < SAME_EDIT);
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
