//! Sharing pads, facts and audit runs through a git remote.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::intake::take_fetched;
use super::state;
use super::{Moved, Transfer};
use crate::citations;
use crate::error::{Code, Error, Result};
use crate::git::Oid;
use crate::model::text::shell_word;
use crate::store::exchange::Remote;
use crate::store::exchange::{Catalogue, Fetched};
use crate::store::random_id;
use crate::workspace::{Progress, Workspace};

/// How often a push that lost a race is merged and tried again.
const ROUNDS: u32 = 20;
/// A ref that is refused this often while nobody moves it was not lost to a race.
const REFUSALS: usize = 3;
/// Under this name the clone keeps which warnings it has given, as a session keeps what it was told.
const WARNINGS: &str = "sync warnings";

#[derive(Debug, Default)]
pub struct SyncRequest {
    /// By default, `padlog.remote`.
    pub remote: Option<String>,
    pub dry_run: bool,
    pub pull_only: bool,
    /// Nobody is watching: nothing is asked, and no step may take longer than this.
    pub limit: Option<Duration>,
}

/// A ref to move on the remote.
struct Update {
    name: String,
    old: Option<Oid>,
    new: Oid,
    moved: Moved,
    /// What it would publish of files that git does not.
    exposed: Option<String>,
}

pub fn sync(ws: &Workspace, request: &SyncRequest, progress: Progress<'_>) -> Result<Transfer> {
    sync_around(ws, request, progress, &mut || {})
}

/// Calls `write` after each fetch and before the push that follows. The remote then either takes
/// what it wrote on top of all that it saw, or `write` is called again with what came meanwhile.
pub(super) fn sync_around(
    ws: &Workspace,
    request: &SyncRequest,
    progress: Progress<'_>,
    write: &mut dyn FnMut(),
) -> Result<Transfer> {
    let mut remote = ws.store.remote(request.remote.as_deref())?;
    remote.limit = request.limit;
    let _alone = ws.store.begin_transfer_within(request.limit)?;
    let outcome = exchange(ws, &remote, request, progress, write);
    if !request.dry_run {
        state::record(ws, &remote, &outcome, request.pull_only);
    }
    outcome
}

fn exchange(
    ws: &Workspace,
    remote: &Remote,
    request: &SyncRequest,
    progress: Progress<'_>,
    write: &mut dyn FnMut(),
) -> Result<Transfer> {
    let mut transfer =
        Transfer::from(request.remote.as_ref().unwrap_or(&remote.address), request.dry_run);
    let address = shell_word(&transfer.source);
    let advice = |name: &str| {
        format!(
            "if `padlog doctor` finds nothing here, repair it in the clone that sent it, or delete it with `git push {address} :{name}` and sync again"
        )
    };
    let mut refusals: HashMap<(String, Option<Oid>), usize> = HashMap::new();
    let warned = ws.presence.told(WARNINGS).ever;
    let mut held_back = Vec::new();
    for round in 1..=ROUNDS {
        progress("fetching", 0, 0);
        let fetched = ws.store.fetch(remote)?;
        let mut before = ws.store.shared_catalogue()?;
        take_fetched(ws, &fetched, &mut before, &advice, &mut transfer, progress)?;
        write();
        let here = if request.dry_run { before } else { ws.store.shared_catalogue()? };
        let mut updates = if request.pull_only {
            Vec::new()
        } else {
            updates_for(ws, &here, &fetched, &mut transfer)?
        };
        updates.retain(|update| {
            let Some(exposed) = &update.exposed else { return true };
            if request.limit.is_some() {
                let hint =
                    "a person must run `padlog sync`, which says how to send it all the same";
                transfer.skip(
                    &update.name,
                    &Error::new(Code::PushRefused, format!("it is held back: {exposed}"), hint),
                );
                return false;
            }
            let warning = format!("{} {exposed}", remote.address);
            if warned.has(&warning) {
                ws.warn(exposed.clone());
                return true;
            }
            ws.warn(format!(
                "{} is not sent this time: {exposed}; sync again to send it all the same",
                update.name
            ));
            held_back.push(warning);
            false
        });
        let mut refused = HashMap::new();
        if !request.dry_run && !updates.is_empty() {
            progress("pushing", 0, 0);
            let refs: Vec<_> =
                updates.iter().map(|update| (update.name.clone(), update.new)).collect();
            refused = ws.store.push(remote, &refs)?;
        }
        let mut is_settled = true;
        for Update { name, old, moved, .. } in updates {
            let Some(refusal) = refused.get(&name) else {
                transfer.sent.push(moved);
                continue;
            };
            let count = refusals.entry((name.clone(), old)).or_default();
            *count += 1;
            if *count < REFUSALS && round < ROUNDS && !refusal.is_final {
                is_settled = false;
            } else {
                transfer.skip(&name, &refusal.error);
            }
        }
        if is_settled {
            let held: HashSet<_> = held_back.iter().collect();
            transfer.unchanged = untouched(&here, &transfer).saturating_sub(held.len());
            break;
        }
        // A random pause keeps two clones from colliding in step.
        let draw = u64::from_str_radix(&random_id()?[..2], 16).unwrap_or(0);
        std::thread::sleep(Duration::from_micros(draw * 200) * round);
    }
    if !request.dry_run && !held_back.is_empty() {
        ws.presence
            .tell(WARNINGS, |told| held_back.iter().for_each(|warning| told.ever.add(warning)));
    }
    Ok(transfer)
}

/// What the remote lacks, as far as another clone would accept it.
fn updates_for(
    ws: &Workspace,
    here: &Catalogue,
    fetched: &Fetched,
    transfer: &mut Transfer,
) -> Result<Vec<Update>> {
    for (name, error) in &here.damaged {
        transfer.skip(name, error);
    }
    let there: HashMap<_, _> =
        fetched.offers.iter().map(|offer| ((offer.kind, offer.uid.as_deref()), offer)).collect();
    let mut updates = Vec::new();
    let mut met = HashSet::new();
    for document in &here.documents {
        let offer = there.get(&(document.kind, Some(&*document.uid)));
        let old = offer.map(|offer| offer.tip);
        if old == Some(document.tip) || !met.insert((document.kind, &document.uid)) {
            continue;
        }
        let Some(name) = offer.map(|offer| offer.source.clone()).or_else(|| document.shared_name())
        else {
            continue;
        };
        if transfer.skipped.iter().any(|skipped| skipped.name == name) {
            continue;
        }
        let revisions = ws.store.check_document(document).and_then(|()| {
            let tip = ws.store.snapshot(document.tip)?;
            let outgoing: Vec<_> = match old {
                Some(old) => {
                    ws.store.since(&tip, &ws.store.snapshot(old)?).collect::<Result<_>>()?
                }
                None => ws.store.history(&tip).collect::<Result<_>>()?,
            };
            // One missing object would fail the push of everything.
            ws.store.check_trees(&outgoing).map(|()| outgoing.len() as u64)
        });
        match revisions {
            Ok(0) => {}
            Ok(revisions) => {
                let moved = Moved::of(document, old.is_none(), revisions);
                let exposed = citations::exposed_text(ws, document, old)?;
                updates.push(Update { name, old, new: document.tip, moved, exposed });
            }
            Err(error) => transfer
                .skip(&document.name, &Error { hint: "see `padlog doctor`".into(), ..error }),
        }
    }
    Ok(updates)
}

fn untouched(here: &Catalogue, transfer: &Transfer) -> usize {
    let lists = [&transfer.received, &transfer.merged, &transfer.conflicted, &transfer.sent];
    let touched: HashSet<_> =
        lists.into_iter().flatten().map(|moved| (moved.kind, &moved.uid)).collect();
    here.documents
        .iter()
        .filter(|document| !touched.contains(&(document.kind, &document.uid)))
        .count()
}
