//! What there is to say of the files that an agent reads and edits.

use std::time::Duration;

use super::log_failure;
use super::remarks::{Remark, byline, is_muted};
use crate::audits::{self, NoteView};
use crate::bounds::Bounds;
use crate::citations::PathFilter;
use crate::collisions::{self, Collision, CollisionKind, CollisionsRequest};
use crate::model::activity::Kind;
use crate::model::agent::{Stamps, ToolCall, Topic};
use crate::model::evidence::Freshness;
use crate::model::pattern::Pattern;
use crate::model::shell::{self, Effects};
use crate::model::text::{abbreviate, shell_word};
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

/// Records the call's edits. `has_run` is false before the tool has.
pub fn on_files(ws: &Workspace, call: &ToolCall, has_run: bool) -> Vec<Remark> {
    let effects = call.command.as_deref().filter(|_| has_run).map(shell::effects);
    let by_shell = effects.as_ref().map(|effects| shell_edits(ws, effects)).unwrap_or_default();
    let read = call.read.iter().chain(effects.iter().flat_map(|effects| &effects.read));
    let read: Vec<_> =
        read.filter(|path| ws.checkout.absolute(path.as_ref()).is_file()).cloned().collect();
    let mut remarks = Vec::new();
    for (paths, are_edited) in [(&call.edited, true), (&by_shell, true), (&read, false)] {
        let there = ws.where_paths_lead(paths);
        let (there, paths) = there.as_ref().map_or((ws, paths), |(there, paths)| (there, paths));
        let files: Vec<_> = paths
            .iter()
            .filter_map(|path| there.checkout.relative(path).ok())
            .take(MOST_FILES)
            .map(Pattern::file)
            .collect();
        if files.is_empty() {
            continue;
        }
        log::debug!("{} files in this checkout, edited: {are_edited}", files.len());
        if are_edited {
            record_edits(there, &files, has_run);
            remarks.extend(claims_touched(there, &files));
        }
        if are_edited && has_run && call.can_reply {
            remarks.extend(conflicts_made(there, &files));
        }
        if call.can_reply {
            remarks.extend(knowledge_of(there, &files, are_edited && has_run));
        }
    }
    remarks
}

/// The files that a shell command has changed. No harness lists them, so this compares the
/// uncommitted files with what any hook in this worktree last saw of them.
pub fn shell_edits(ws: &Workspace, effects: &Effects) -> Vec<String> {
    let Some(worktree) = ws.checkout.own_worktree() else { return Vec::new() };
    let Some(uncommitted) = ws.or_warn(worktree.uncommitted().map(Some)) else { return Vec::new() };
    let now: Stamps = uncommitted
        .changed()
        .into_keys()
        .take(10_000)
        .map(|path| (path.clone(), worktree.stamp_of(&path)))
        .collect();
    let before = ws.presence.restamp(&worktree.id, |stamps| stamps.replace(now.clone())).flatten();
    if !effects.may_write {
        return Vec::new();
    }
    let named: Vec<_> =
        effects.named.iter().filter_map(|word| ws.checkout.relative(word).ok()).collect();
    // What was written before the caller's last sign of life is not this command's doing.
    let started = ws.session.as_ref().map(|own| own.touched_at.as_microsecond() - 20_000);
    let is_edited = |(path, stamp): &(&String, &(u64, i64))| match &before {
        Some(before) if before.get(*path) == Some(stamp) => false,
        Some(_) => {
            named.contains(path) || stamp.1 == 0 || started.is_none_or(|started| stamp.1 >= started)
        }
        None => named.contains(path),
    };
    now.iter()
        .filter(is_edited)
        .map(|(path, _)| worktree.root.join(path).to_string_lossy().into_owned())
        .collect()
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
        let lead = format!(
            "warning: {path} is in {}, claimed{place} by {}",
            claim.pattern,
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

/// It merges only if another worktree has changed one of the files too.
fn conflicts_made(ws: &Workspace, files: &[Pattern]) -> Vec<Remark> {
    if is_muted(ws, Topic::Conflicts)
        || collisions::look_elsewhere(ws, files).is_ok_and(|changed| changed.is_empty())
    {
        return Vec::new();
    }
    let found =
        ws.or_warn(collisions::collisions_in(ws, files, &CollisionsRequest::default())).found.items;
    let remark = |one: Collision| {
        let key = format!("conflict {} {:?} {:?}", one.path, one.other.branch, one.hunk);
        let worker = one.other.sessions.first();
        let place = one.place();
        let branch =
            one.other.branch.as_ref().or(one.other.worktree.as_ref()).cloned().unwrap_or_default();
        let whose =
            worker.map(|worker| format!(", the work of {}", worker.name)).unwrap_or_default();
        let more = format!("padlog collisions {}", word_for(ws, &one.path));
        let lead = format!("{place} now conflicts with the branch {branch} (`{more}`){whose}");
        Remark {
            note: worker.and_then(|worker| worker.intent.clone()),
            ..Remark::new(Topic::Conflicts, key, lead, more)
        }
    };
    found.into_iter().filter(|one| one.kind == CollisionKind::Conflict).map(remark).collect()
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
        let fact = facts::view(fact, &mut filter.checker);
        let place = fact
            .citations
            .first()
            .map(|cited| cited.place().to_string())
            .or(fact.path)
            .unwrap_or_default();
        let subject = format!("fact #{} on {}", fact.label, abbreviate(&place, 100));
        remarks.push(
            remark(
                fact_key(&fact.key, fact.freshness),
                fact.freshness,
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
