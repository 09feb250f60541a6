//! Checking every document, and saying what a repair keeps and loses.

use super::{FIX, Finding, Health};
use crate::citations;
use crate::error::Result;
use crate::model::ids;
use crate::model::text::{abbreviate, counted};
use crate::store::Change;
use crate::store::health::{Broken, Rebuild, Remedy};
use crate::workspace::{Progress, Workspace};

const CHECK: &str = "refs";

pub fn check_refs(ws: &Workspace, fix: bool, progress: Progress<'_>) -> Result<Vec<Finding>> {
    let all_broken =
        ws.store.broken_refs(&|done, total| progress("reading every revision", done, total))?;
    let mut findings: Vec<_> = all_broken.iter().map(|broken| treat(ws, broken, fix)).collect();
    // What was repaired must be told, whatever happens next.
    findings.extend(
        check_documents(ws, if fix { &[] } else { &all_broken })
            .unwrap_or_else(|error| vec![Finding::problem(CHECK, error)]),
    );
    Ok(findings)
}

fn treat(ws: &Workspace, broken: &Broken, fix: bool) -> Finding {
    let Broken { name, cause, tip, .. } = broken;
    let outcome = match &broken.remedy {
        Remedy::LeaveAlone => {
            return Finding::new(
                CHECK,
                Health::Problem,
                format!("{name}: {cause}"),
                cause.hint.to_string(),
            );
        }
        Remedy::ByHand { readable } => {
            let hint = format!(
                "part of it can still be read; save that with `git show {readable}`, then delete the ref with `git update-ref --no-deref -d refs/padlog/{name}`"
            );
            let message = format!("{name} is broken, and cannot be rebuilt: {cause}");
            return Finding::new(CHECK, Health::Problem, message, hint);
        }
        Remedy::Refetch => "deleted; it only mirrors a remote, so nothing is lost".to_owned(),
        Remedy::Delete => format!("deleted, as nothing of it can be read{COPIES}"),
        Remedy::Rebuild(rebuild) => describe(rebuild),
    };
    let was_at = tip.map(|tip| format!(" at {tip}")).unwrap_or_default();
    let reason = Some(format!("it was broken{was_at}: {cause}"));
    let change = Change { reason, ..Change::new(ws.identity.clone(), ws.now(), "repair", "") };
    match fix.then(|| ws.store.write(|transaction| transaction.repair(broken, &change))) {
        Some(Ok(true)) => Finding::fixed(
            CHECK,
            format!("{name} was broken{was_at}: {cause}\nnow it is {outcome}"),
        ),
        Some(Err(error)) => Finding::new(
            CHECK,
            Health::Problem,
            format!("{name} could not be repaired: {error}"),
            error.hint.to_string(),
        ),
        _ => Finding::new(
            CHECK,
            Health::Problem,
            format!("{name} is broken: {cause}"),
            format!("{FIX}, after which it is {outcome}"),
        ),
    }
}

fn check_documents(ws: &Workspace, broken: &[Broken]) -> Result<Vec<Finding>> {
    let mut documents = ws.store.catalogue()?.documents;
    documents.retain(|document| broken.iter().all(|broken| broken.name != document.name));
    let mut findings = Vec::new();
    let mut exposures = Vec::new();
    let mut warn =
        |message, hint| findings.push(Finding::new(CHECK, Health::Warning, message, hint));
    let doubled = ids::twins(documents.iter().map(|document| (document.kind, &document.uid)));
    for document in documents.iter().filter(|document| document.kind.is_shared()) {
        let name = &document.name;
        if let Err(error) = ws.store.check_document(document) {
            let hint = format!(
                "correct it with plain git; `git log -p refs/padlog/{name}` shows who changed it"
            );
            warn(format!("{name} can be read here, but sync will not send it: {error}"), hint);
        } else if doubled.contains(&(document.kind, &document.uid)) {
            let hint = format!("if it is the spare, run `git update-ref -d refs/padlog/{name}`");
            warn(format!("{name} has the same uid as another ref, and sync sends only one"), hint);
        }
    }
    for document in &documents {
        if let Some(exposed) = citations::exposed_text(ws, document, None)? {
            let hint = format!(
                "a sync or a backup publishes it, so change any secret there that was sent; `git update-ref -d refs/padlog/{}` deletes that whole document",
                document.name
            );
            exposures.push(Finding::new("exposure", Health::Warning, exposed, hint));
        }
    }
    for pad in ws.store.pad_index()?.pads.iter().filter(|pad| pad.header.conflicted) {
        warn(
            format!("pad {} is conflicted", pad.id),
            format!("resolve it with `padlog pad edit {}`", pad.id),
        );
    }
    findings.extend(exposures);
    findings.push(Finding::ok(
        CHECK,
        format!("{} whole, in every revision", counted(documents.len(), "document")),
    ));
    Ok(findings)
}

const COPIES: &str =
    "\n`padlog sync` or `padlog import backup` then brings back whatever a remote or a backup has";

fn describe(Rebuild { revision, content, salvaged, lost, is_open_ended, .. }: &Rebuild) -> String {
    let what = if salvaged.is_some() { "all that can be read" } else { "the content" };
    let mut text = format!(
        "at a new r{revision}, with {what} of r{} ({} by {}, {})",
        content.revision,
        content.action,
        content.actor,
        content.time.strftime("%F %TZ")
    );
    let run = |run: &[u64]| match run {
        [first, .., last] => format!("r{first} to r{last}"),
        _ => format!("r{}", run[0]),
    };
    let mut lost: Vec<_> = lost.chunk_by(|one, next| one + 1 == *next).map(run).collect();
    lost.extend(is_open_ended.then(|| "any later revision that there was".to_owned()));
    if lost.is_empty() {
        return text + "; nothing is lost";
    }
    text += &format!("\nlost from its history: {}", abbreviate(&lost.join(", "), 300));
    text + COPIES
}
