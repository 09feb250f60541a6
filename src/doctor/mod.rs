//! Checking the store and what surrounds it, and repairing what is safe to repair.

mod documents;

use std::path::PathBuf;

use serde::Serialize;

use self::documents::check_refs;
use crate::checkout::worktrees::Worktree;
use crate::checkout::{Direction, Exposure, replace, settings};
use crate::error::{Error, Result};
use crate::model::identity::Caller;
use crate::model::keyword::keywords;
use crate::model::text::{abbreviate, counted, shell_word};
use crate::store::Kind;
use crate::store::health::Crowding;
use crate::transfer;
use crate::workspace::{Progress, Workspace};

/// The first that flushes refs when asked to.
const OLDEST_GIT: (u32, u32) = (2, 36);
const FIX: &str = "run `padlog doctor --fix`";

keywords! {
    Health, "status" {
        Ok = "ok",
        Fixed = "fixed",
        Warning = "warning",
        Problem = "problem",
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Health,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub problems: usize,
    pub fixed: usize,
    pub findings: Vec<Finding>,
}

impl Finding {
    pub fn ok(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, status: Health::Ok, message: message.into(), hint: None }
    }

    pub fn new(
        check: &'static str,
        status: Health,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { check, status, message: message.into(), hint: Some(hint.into()) }
    }

    fn problem(check: &'static str, error: Error) -> Self {
        Self::new(check, Health::Problem, error.message, error.hint.to_string())
    }

    fn fixed(check: &'static str, message: String) -> Self {
        Self { status: Health::Fixed, ..Self::ok(check, message) }
    }
}

impl From<Vec<Finding>> for Diagnosis {
    fn from(findings: Vec<Finding>) -> Self {
        let count = |status| findings.iter().filter(|finding| finding.status == status).count();
        Self { problems: count(Health::Problem), fixed: count(Health::Fixed), findings }
    }
}

/// Without `fix` only caches change. With it, git's config and the working tree still do not.
pub fn diagnose(ws: &Workspace, fix: bool, progress: Progress<'_>) -> Vec<Finding> {
    let or_ok = |check, message: &str, found: Result<Vec<Finding>>| match found {
        Ok(found) if found.is_empty() => vec![Finding::ok(check, message)],
        Ok(found) => found,
        Err(error) => vec![Finding::problem(check, error)],
    };
    let mut findings = vec![check_identity(ws), check_git(ws)];
    findings.extend(check_store(ws));
    findings.extend(or_ok("settings", "every padlog.* setting is usable", Ok(check_settings(ws))));
    findings.extend(or_ok(
        "refspecs",
        "no push or fetch is set up to move padlog's refs",
        Ok(check_refspecs(ws)),
    ));
    findings.extend(or_ok(
        "leftovers",
        "no abandoned lock or temporary file",
        check_leftovers(ws, fix),
    ));
    findings.extend(check_sync(ws));
    findings.extend(check_packs(ws, fix));
    findings.extend(check_takeovers(ws));
    findings.extend(
        check_refs(ws, fix, progress).unwrap_or_else(|error| vec![Finding::problem("refs", error)]),
    );
    findings.extend(ws.store.crowding().ok().flatten().map(describe_crowding));
    findings
}

fn check_identity(ws: &Workspace) -> Finding {
    let known_by = match &ws.context.caller {
        Caller::Named(_) => "as named".to_owned(),
        Caller::HarnessSession { harness, .. } => format!("by the session id from {harness}"),
        Caller::HarnessProcess { harness, pid, .. } => {
            format!("by the {harness} process {pid}")
        }
        Caller::Terminal { .. } => "by this terminal".to_owned(),
        Caller::User(_) => {
            let message = format!(
                "you are {}, like all else that runs here with no terminal or known agent",
                ws.identity.name
            );
            return Finding::new(
                "identity",
                Health::Warning,
                message,
                "give each agent its own PADLOG_SESSION",
            );
        }
    };
    Finding::ok("identity", format!("you are {}, {known_by}", ws.identity.name))
}

fn check_git(ws: &Workspace) -> Finding {
    let version = match ws.store.git_version() {
        Ok(version) => version,
        Err(error) => return Finding::problem("git", error),
    };
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST_GIT {
        return Finding::ok("git", version);
    }
    let hint = format!("upgrade git to {}.{} or later", OLDEST_GIT.0, OLDEST_GIT.1);
    Finding::new(
        "git",
        Health::Warning,
        format!("{version} does not flush what a sync fetches"),
        hint,
    )
}

fn check_store(ws: &Workspace) -> Vec<Finding> {
    let separate = if ws.store.is_separate() { "separate, " } else { "" };
    let mut findings = vec![match ws.store.check_writable().and_then(|()| ws.store.check_lock()) {
        Ok(()) => {
            Finding::ok("store", format!("{} ({separate}writable)", ws.store.directory().display()))
        }
        Err(error) => Finding::problem("store", error),
    }];
    if !ws.store.exists() {
        let hint =
            "the first write creates it; if it had data, check PADLOG_STORE and padlog.store";
        findings.push(Finding::new("store", Health::Warning, "there is no store there yet", hint));
    }
    if ws.store.has_stranded_refs() {
        let message = "the repository itself has padlog refs too, which the separate store hides";
        let hint = "if they are not copied yet, run `padlog backup FILE` without the setting and `padlog import backup FILE` with it";
        findings.push(Finding::new("store", Health::Warning, message, hint));
    }
    findings
}

fn check_settings(ws: &Workspace) -> Vec<Finding> {
    let checkout = &ws.checkout;
    let durations = settings::DURATIONS.into_iter().filter_map(|key| checkout.duration(key).err());
    let remote = checkout.setting(settings::REMOTE).and_then(|_| ws.store.remote(None).err());
    let unknown = checkout.unknown_settings().into_iter().map(|key| {
        let hint = format!("check its spelling, or remove it with `git config --unset {key}`");
        Finding::new("settings", Health::Warning, format!("{key} means nothing to padlog"), hint)
    });
    durations
        .chain(settings::FLAGS.into_iter().filter_map(|key| checkout.flag(key).err()))
        .chain(remote)
        .map(|error| Finding::problem("settings", error))
        .chain(unknown)
        .collect()
}

fn check_refspecs(ws: &Workspace) -> Vec<Finding> {
    let describe = |Exposure { key, value, direction }| {
        let harm = match direction {
            Direction::Fetch => "a fetch overwrite or delete padlog's refs",
            Direction::Push => "a push publish padlog's refs, journals included",
        };
        let change = match key.ends_with(".mirror") {
            true => format!("git config --unset {}", shell_word(&key)),
            false => format!("git config --add {} '^refs/padlog/*'", shell_word(&key)),
        };
        let hint = format!(
            "run `{change}`, or move to a separate store; `padlog sync` is the safe way to share"
        );
        Finding::new("refspecs", Health::Problem, format!("{key} = {value} lets {harm}"), hint)
    };
    if ws.store.is_separate() {
        return Vec::new();
    }
    let ours: Vec<_> = Kind::ALL.iter().map(|kind| kind.sample_ref()).collect();
    ws.checkout.exposures(&ours).into_iter().map(describe).collect()
}

fn check_sync(ws: &Workspace) -> Option<Finding> {
    let Some(state) = transfer::sync_state(ws) else {
        let is_on = ws.checkout.flag(settings::AUTO_SYNC).is_ok_and(|is_on| is_on == Some(true));
        let message = "padlog.autoSync is on, and there is no remote to sync with";
        return is_on.then(|| {
            Finding::new("sync", Health::Warning, message, "run `git config padlog.remote REMOTE`")
        });
    };
    let last = match state.synced_at {
        Some(time) => format!("last synced with {} at {time:.0}", state.remote),
        None => format!("never synced with {}", state.remote),
    };
    let message = format!("{last}, {}", state.backlog());
    Some(match state.hint {
        Some(hint) => Finding::new("sync", Health::Warning, message, hint),
        None => Finding::ok("sync", message),
    })
}

fn check_takeovers(ws: &Workspace) -> Vec<Finding> {
    let unfinished = |worktree: Worktree| {
        let source = replace::unfinished(&ws.local_dir(), &worktree)?;
        let problem = format!(
            "a takeover in {} did not finish, and may have changed only some files",
            worktree.root.display()
        );
        let hint = format!("run `padlog takeover {} --changes` there again", shell_word(&source));
        Some(Finding::new("takeover", Health::Warning, problem, hint))
    };
    ws.checkout.worktrees().into_iter().filter_map(unfinished).collect()
}

fn check_packs(ws: &Workspace, fix: bool) -> Option<Finding> {
    let lost = ws.store.lost_packs();
    if lost.is_empty() {
        return None;
    }
    let problem = format!(
        "git's multi-pack-index lists {} that it cannot find, so `git fsck` fails",
        counted(lost.len(), "pack")
    );
    Some(match fix.then(|| ws.store.rebuild_multi_pack_index()) {
        None => Finding::new("packs", Health::Problem, problem, FIX),
        Some(Ok(())) => Finding::fixed("packs", format!("{problem}\nnow it is written anew")),
        Some(Err(error)) => Finding::problem("packs", error),
    })
}

fn check_leftovers(ws: &Workspace, fix: bool) -> Result<Vec<Finding>> {
    let mut found = ws.store.leftovers();
    found.unreadable.extend(ws.presence.unreadable_files());
    let listed = |paths: &[PathBuf]| {
        let shown = paths.iter().map(|path| {
            path.strip_prefix(ws.store.directory()).unwrap_or(path).display().to_string()
        });
        abbreviate(&shown.collect::<Vec<_>>().join(", "), 200)
    };
    let mut findings = Vec::new();
    for (paths, noun) in
        [(&found.ours, "abandoned file"), (&found.unreadable, "unreadable session file")]
    {
        let what = format!("{}: {}", counted(paths.len(), noun), listed(paths));
        match paths.is_empty() {
            true => {}
            false if fix => {
                let _alone = ws.store.begin_transfer()?;
                ws.store.write(|transaction| transaction.remove_leftovers(paths))?;
                findings.push(Finding::fixed("leftovers", format!("removed {what}")));
            }
            false => findings.push(Finding::new("leftovers", Health::Problem, what, FIX)),
        }
    }
    findings.extend(found.gits.iter().map(|lock| {
        let message = format!("the lock {} is not padlog's, and stays", lock.display());
        Finding::new(
            "leftovers",
            Health::Problem,
            message,
            "if no git command is running, delete that file",
        )
    }));
    Ok(findings)
}

fn describe_crowding(Crowding { commits, is_in_few_refs }: Crowding) -> Finding {
    let message = format!(
        "{} from padlog 0.1.0 can make `git fetch` download history that you already have",
        counted(commits, "commit")
    );
    let meanwhile = if is_in_few_refs {
        "run `git config fetch.negotiationAlgorithm skipping`"
    } else {
        "fetch with `--negotiation-tip='refs/remotes/*'`"
    };
    let hint = format!(
        "the next write to a document ends its part in that; until then {meanwhile}, or move to a separate store (padlog.store)"
    );
    Finding::new("fetch", Health::Warning, message, hint)
}

/// Deletes the whole store, and returns how many refs it had. `disconnect` runs first: it must
/// stop all that could write to the store again, and may still need the store's files for that.
pub fn purge<T>(ws: &Workspace, disconnect: impl FnOnce() -> Result<T>) -> Result<(T, usize)> {
    ws.store.check_writable()?;
    let disconnected = disconnect()?;
    Ok((disconnected, ws.store.purge()?))
}
