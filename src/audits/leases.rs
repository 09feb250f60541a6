//! Who has an area, and for how long.

use std::time::Duration;

use jiff::Timestamp;

use crate::model::audit::{Area, AreaStatus, Lease};
use crate::model::session::Moment;
use crate::workspace::{Turn, Workspace};

pub const LEASE_TTL: Duration = Duration::from_secs(30 * 60);

/// A lease ends when its time is up, or sooner if its session is known to be gone.
pub fn lease_holds(
    ws: &Workspace,
    area: &Area,
    last_note: Option<Timestamp>,
    moment: Moment,
) -> bool {
    let (Some(lease), Some(end)) = (&area.lease, lease_end(area, last_note)) else {
        return false;
    };
    let is_gone = |session: crate::model::session::Session| {
        !session.is_live(moment)
            && !last_note.is_some_and(|time| time > session.last_seen && moment.is_recent(time))
    };
    moment.now < end && !ws.presence.session(&lease.session).is_some_and(is_gone)
}

pub fn is_abandoned(
    ws: &Workspace,
    area: &Area,
    last_note: Option<Timestamp>,
    moment: Moment,
) -> bool {
    area.status == AreaStatus::InProgress && !lease_holds(ws, area, last_note, moment)
}

pub fn lease(turn: &Turn<'_>, worker: Option<&str>, ttl: Duration) -> Lease {
    Lease {
        worker: worker.map(str::to_owned),
        session: turn.session.id.clone(),
        taken_at: turn.moment.now,
        ttl_seconds: ttl.as_secs_f64(),
    }
}

/// A note renews the lease without rewriting the inventory.
pub fn lease_end(area: &Area, last_note: Option<Timestamp>) -> Option<Timestamp> {
    let lease = area.lease.as_ref()?;
    let renewed = last_note.map_or(lease.taken_at, |time| time.max(lease.taken_at));
    renewed.checked_add(Duration::try_from_secs_f64(lease.ttl_seconds).ok()?).ok()
}
