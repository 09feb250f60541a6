//! Choosing what to say unasked. Each thing is said once, the most urgent first, and briefly.

use jiff::Timestamp;

use crate::checkout::settings;
use crate::model::text::{abbreviate, age};
use crate::model::told::{Remark, Remarks, Told, Topic, pick};
use crate::workspace::Workspace;

pub fn ledger(ws: &Workspace) -> Told {
    ws.presence.told(&ws.identity.id)
}

pub fn is_muted(ws: &Workspace, topic: Topic) -> bool {
    let muted = ws.checkout.setting(settings::MUTE).unwrap_or_default();
    muted.split([',', ' ']).any(|word| word.parse().is_ok_and(|named: Topic| named == topic))
}

/// `bob, 3d ago`.
pub fn byline(ws: &Workspace, author: &str, time: Timestamp) -> String {
    format!("{}, {}", abbreviate(author, 40).replace('"', "'"), age(ws.now(), time))
}

/// Passes what is new to the caller to `send`, and counts it as told only if that succeeds. `prepare`
/// makes the other changes to the ledger that go with the reply.
pub fn say(
    ws: &Workspace,
    mut remarks: Vec<Remark>,
    prepare: impl FnOnce(&mut Told) -> Vec<Remark>,
    send: impl Fn(Remarks) -> bool,
) {
    remarks.retain(|remark| !is_muted(ws, remark.topic));
    // The ledger stays locked meanwhile, so that hooks which run side by side say nothing twice.
    let kept = ws.presence.tell(&ws.identity.id, |told| {
        let mut after = told.clone();
        let mut all = remarks.clone();
        all.extend(prepare(&mut after));
        if send(pick(all, &mut after)) {
            *told = after;
        }
    });
    // Where nothing can be remembered all would be said again and again, so only a warning about this very step is.
    if kept.is_none() {
        remarks.retain(|remark| {
            matches!(remark.topic, Topic::Conflicts | Topic::Claims) && !remark.is_lasting
        });
        send(pick(remarks, &mut Told::default()));
    }
}
