//! A write based on an old revision: merging it, or telling the caller all it needs to.

use std::fmt::Write;

use super::edited::Edited;
use super::history::describe_change;
use super::{at_revision, steps};
use crate::bounds::{self, Bound};
use crate::error::{Code, Error, Result, advice, option, option_with};
use crate::markdown::merge::{Collision, merge};
use crate::markdown::selector::Sections;
use crate::model::ids::Revision;
use crate::model::pad::{Header, Pad};
use crate::model::text::{abbreviate, counted};
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

const WRITES_SHOWN: usize = 5;
const COLLISIONS_SHOWN: usize = 3;

/// The refusal of a write that expected `seen`.
pub fn stale_error(ws: &Workspace, tip: &StoredPad, seen: &Revision, can_merge: bool) -> Error {
    let id = &tip.id;
    let now = tip.snapshot.revision;
    let base = match at_revision(ws, tip, seen) {
        Ok(base) => base,
        Err(error) if error.code == Code::RevisionNotFound => {
            return Error::new(
                Code::StaleRevision,
                format!("pad {id} is at r{now} and never had a revision {seen}"),
                advice![
                    "read it with ",
                    steps::read_newest(id),
                    ", then pass ",
                    option_with("revision", now)
                ],
            );
        }
        Err(error) => return error,
    };
    let then = base.snapshot.name_within(&tip.snapshot);
    let rest = ws.say(advice!["see ", steps::diff(id, &format!("{then} r{now}"))]);
    let diff = bounds::EXCERPT.excerpt(&describe_change(Some(&base), tip), &rest);
    let mut hint = advice!["fit your change to that and pass ", option_with("revision", now)];
    if can_merge {
        hint = advice![hint, ", or keep it as it is and add ", option("merge")];
    }
    Error::new(
        Code::StaleRevision,
        format!(
            "pad {id} is at r{now}, not {then}; nothing was written\n{}{diff}",
            writes_since(ws, &base, tip)
        )
        .trim_end(),
        hint,
    )
}

/// Carries `edited`, a change to `base`, over to `tip`.
pub fn rebase(ws: &Workspace, edited: Edited, base: &StoredPad, tip: &StoredPad) -> Result<Edited> {
    let [old, theirs, ours] = [&base.pad, &tip.pad, &edited.pad];
    let title = if ours.header.title == old.header.title {
        &theirs.header.title
    } else {
        &ours.header.title
    };
    let mut report = String::new();
    if theirs.header.title != old.header.title && theirs.header.title != *title {
        report += &both_versions("the title", &theirs.header.title, title, tip);
    }
    // Both made the same section: a merge by lines would keep two of it.
    if let Some(selector) = &edited.created_section
        && let [Some(their_text), Some(our_text)] =
            [theirs, ours].map(|pad| section_text(pad, selector))
        && their_text != our_text
    {
        report += &both_versions(&format!("the new section {selector}"), their_text, our_text, tip);
    }
    match merge(&old.body, &theirs.body, &ours.body) {
        Ok(body) if report.is_empty() => {
            let header = Header { title: title.clone(), ..theirs.header.clone() };
            return Ok(Edited { pad: Pad { header, body }, ..edited });
        }
        Ok(_) => {}
        Err(collisions) => report += &describe_collisions(&collisions, base, tip),
    }
    let id = &tip.id;
    let then = base.snapshot.name_within(&tip.snapshot);
    let now = tip.snapshot.revision;
    Err(Error::new(
        Code::MergeConflict,
        format!(
            "your change to {then} of pad {id} collides with r{now}; nothing was written\n{}{}",
            writes_since(ws, base, tip),
            report.trim_end()
        ),
        advice![
            "join the two yourself (",
            steps::diff(id, &then),
            " shows all that changed) and pass ",
            option_with("revision", now)
        ],
    ))
}

/// One line for each of the newest revisions after `base`.
fn writes_since(ws: &Workspace, base: &StoredPad, tip: &StoredPad) -> String {
    let mut since = ws.store.since(&tip.snapshot, &base.snapshot).map_while(Result::ok);
    let mut list = String::new();
    for write in since.by_ref().take(WRITES_SHOWN) {
        let _ = writeln!(list, "  r{} {} by {}", write.revision, write.action, write.actor);
    }
    let mut actors: Vec<_> = since.map(|write| write.actor).collect();
    if !actors.is_empty() {
        let earlier = counted(actors.len(), "earlier revision");
        actors.sort();
        actors.dedup();
        let _ = writeln!(list, "  and {earlier} by {}", abbreviate(&actors.join(", "), 200));
    }
    list
}

fn section_text<'p>(pad: &'p Pad, selector: &str) -> Option<&'p str> {
    let sections = Sections::of(&pad.body);
    Some(&pad.body[sections.headings[sections.select(selector).ok()?].section()])
}

fn describe_collisions(collisions: &[Collision], base: &StoredPad, tip: &StoredPad) -> String {
    let Sections { headings, selectors } = Sections::of(&base.pad.body);
    let describe = |Collision { line, theirs, ours }: &Collision| {
        let section = headings.iter().rposition(|heading| heading.line <= *line);
        let within = section.map(|index| format!(", in {}", selectors[index])).unwrap_or_default();
        both_versions(&format!("line {line}{within}"), theirs, ours, tip)
    };
    let mut report: String = collisions.iter().take(COLLISIONS_SHOWN).map(describe).collect();
    if collisions.len() > COLLISIONS_SHOWN {
        report +=
            &format!("and {}\n", counted(collisions.len() - COLLISIONS_SHOWN, "more collision"));
    }
    report
}

fn both_versions(place: &str, theirs: &str, ours: &str, tip: &StoredPad) -> String {
    let bound = Bound { lines: 15, bytes: 1_000 };
    let [theirs, ours] =
        [theirs, ours].map(|text| match bound.excerpt(text, "the collision is longer") {
            text if text.is_empty() || text.ends_with('\n') => text,
            text => text + "\n",
        });
    format!("{place}:\n<<<<<<< r{}\n{theirs}=======\n{ours}>>>>>>> yours\n", tip.snapshot.revision)
}
