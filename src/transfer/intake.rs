//! What sync and every import share: giving each document that came its place here.

use std::path::Path;

use super::{Moved, Transfer};
use crate::error::{Code, Error, Result};
use crate::model::ids;
use crate::model::text::shell_word;
use crate::store::Change;
use crate::store::exchange::{Catalogue, Document, Fetched, Outcome};
use crate::workspace::{Progress, Workspace};

/// Merges a backup as a sync would, journals included.
pub fn import_backup(
    ws: &Workspace,
    path: &Path,
    dry_run: bool,
    progress: Progress<'_>,
) -> Result<Transfer> {
    let bundle = ws.store.bundle(&ws.checkout.absolute(path))?;
    let _alone = ws.store.begin_transfer()?;
    let mut transfer = Transfer::from(path.display(), dry_run);
    progress("reading the backup", 0, 0);
    let hint = "check the file with `git bundle verify FILE`; it must come from a repository with the same hash";
    let fetched = ws.store.fetch(&bundle).map_err(|error| match error.code {
        Code::RemoteFailed => Error::new(Code::BadInput, error.message, hint),
        _ => error,
    })?;
    if fetched.offers.is_empty() && fetched.refused.is_empty() {
        let message = format!("{} holds nothing of padlog's", path.display());
        return Err(Error::new(
            Code::NothingToImport,
            message,
            "name a file that `padlog backup` wrote",
        ));
    }
    let advice = |_: &str| {
        "the rest is imported; if the copy here is the damaged one, run `padlog doctor --fix` and import again"
            .to_owned()
    };
    let taken =
        take_fetched(ws, &fetched, &mut ws.store.catalogue()?, &advice, &mut transfer, progress);
    ws.store.forget_fetched(&bundle)?;
    transfer.unchanged = taken?;
    Ok(transfer)
}

/// Examines everything before any live ref moves. `advice` says what to do about a bad ref.
/// Returns how many offers had nothing new.
pub fn take_fetched(
    ws: &Workspace,
    fetched: &Fetched,
    here: &mut Catalogue,
    advice: &dyn Fn(&str) -> String,
    transfer: &mut Transfer,
    progress: Progress<'_>,
) -> Result<usize> {
    let mut arrivals = Vec::new();
    let mut known = 0;
    let mut refuse = |name: &str, error: &Error| {
        let hint = if error.code == Code::NewerFormat {
            error.hint.clone()
        } else {
            advice(&shell_word(name)).into()
        };
        transfer.skip(name, &Error { hint, ..error.clone() });
    };
    fetched.refused.iter().for_each(|(name, error)| refuse(name, error));
    for (done, offer) in fetched.offers.iter().enumerate() {
        progress("checking", done, fetched.offers.len());
        match ws.store.examine(offer, here) {
            Ok(Some(document)) => arrivals.push((&offer.source, document)),
            Ok(None) => known += 1,
            Err(error) => refuse(&offer.source, &error),
        }
    }
    if !arrivals.is_empty() && !transfer.dry_run {
        ws.store.flush_fetched()?;
    }

    // If two want one id, neither has held it here, so the bare id must not pick one.
    let newcomers = arrivals.iter().filter(|(_, one)| here.find(one.kind, &one.uid).is_none());
    let contested = ids::twins(newcomers.map(|(_, one)| &*one.name));
    for (done, (source, document)) in arrivals.iter().enumerate() {
        progress("receiving", done, arrivals.len());
        let mut document = document.clone();
        if contested.contains(&*document.name) {
            document.become_twin();
        }
        if let Err(error) = take_document(ws, document, here, transfer) {
            transfer.skip_or_fail(source, error)?;
        }
    }
    Ok(known)
}

/// Adopts, advances or merges one document. The lock is held for that alone.
fn take_document<'t>(
    ws: &Workspace,
    mut document: Document,
    here: &mut Catalogue,
    transfer: &'t mut Transfer,
) -> Result<Option<&'t mut Moved>> {
    let is_new = place_document(&mut document, here)?;
    let change = Change::new(ws.identity.clone(), ws.now(), "merge", "");
    let received = match transfer.dry_run {
        true => ws.store.foresee(&document, is_new, &change)?,
        false => ws.store.write(|transaction| transaction.receive(&document, is_new, &change))?,
    };
    let new = received.outcome == Outcome::New;
    let moved = Moved {
        remarks: received.remarks,
        ..Moved::of(&received.document, new, received.revisions)
    };
    if is_new {
        here.add(received.document);
    }
    let list = match received.outcome {
        Outcome::Known => return Ok(None),
        Outcome::New | Outcome::Advanced => &mut transfer.received,
        Outcome::Merged => &mut transfer.merged,
        Outcome::Conflicted => &mut transfer.conflicted,
    };
    Ok(Some(list.push_mut(moved)))
}

/// Takes a history that a replay made, which in a dry run is not there to read.
pub fn take_replayed<'t>(
    ws: &Workspace,
    (mut document, revisions): (Document, u64),
    here: &mut Catalogue,
    transfer: &'t mut Transfer,
) -> Result<Option<&'t mut Moved>> {
    if !transfer.dry_run {
        return take_document(ws, document, here, transfer);
    }
    let is_new = place_document(&mut document, here)?;
    let moved = Moved::of(&document, is_new, revisions);
    here.add(document);
    Ok(Some(transfer.received.push_mut(moved)))
}

/// Gives `document` the name that it has or may have here, and returns whether it is new.
fn place_document(document: &mut Document, here: &Catalogue) -> Result<bool> {
    if let Some(ours) = here.find(document.kind, &document.uid) {
        document.id = ours.id.clone();
        document.name = ours.name.clone();
        return Ok(false);
    }
    let asked = document.name.clone();
    if here.has_id(document.kind, &document.id) {
        document.become_twin();
    }
    // What cannot be read may be this very document, which must not end up here twice.
    match here.damaged.iter().find(|(name, _)| *name == asked || *name == document.name) {
        Some((_, error)) => Err(error.clone()),
        None => Ok(true),
    }
}
