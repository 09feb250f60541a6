//! Reading a pad, whole or in part.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::read;
use super::{Summary, at_revision, pad_or_attached};
use crate::bounds::{self, Bound};
use crate::error::{Result, advice, option, option_with};
use crate::markdown::selector::Sections;
use crate::model::ids::{ItemId, Revision};
use crate::model::keyword::keywords;
use crate::model::text::{abbreviate, counted};
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

pub fn mark_pad_told(ws: &Workspace, commit: Option<&str>) {
    if let Some(commit) = commit {
        ws.presence.tell(&ws.identity.id, |told| told.pad = Some(commit.to_owned()));
    }
}

const LONGEST_HEADING: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ReadRequest {
    #[schemars(required)]
    pub id: Option<ItemId>,
    #[serde(default)]
    pub headings: bool,
    pub section: Option<String>,
    pub tail: Option<NonZeroUsize>,
    pub at: Option<Revision>,
    /// Lifts the bound on the content.
    #[serde(default)]
    pub full: bool,
}

enum Part<'r> {
    Body,
    Headings,
    Section(&'r str),
    Tail(usize),
}

impl ReadRequest {
    fn part(&self) -> Part<'_> {
        match (&self.section, self.tail) {
            _ if self.headings => Part::Headings,
            (Some(selector), _) => Part::Section(selector),
            (_, Some(lines)) => Part::Tail(lines.get()),
            _ => Part::Body,
        }
    }
}

keywords! {
    Mode, "mode" {
        Full = "full",
        Headings = "headings",
        Section = "section",
        Tail = "tail",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reading {
    #[serde(flatten)]
    pub pad: Summary,
    pub content: String,
    pub mode: Mode,
    /// Whether the bound kept back something that was asked for.
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headings: Option<Vec<OutlineEntry>>,
    /// What was kept back, and how to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guidance: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OutlineEntry {
    pub level: usize,
    pub text: String,
    pub selector: String,
    pub line: usize,
}

pub fn read_pad(ws: &Workspace, request: &ReadRequest) -> Result<Reading> {
    let mut stored = pad_or_attached(ws, request.id.as_ref())?;
    if let Some(revision) = &request.at {
        stored = at_revision(ws, &stored, revision)?;
    }
    let id = &stored.id;
    let body = &stored.pad.body;
    let bound = bounds::DOCUMENT.unless(request.full);
    let left_out = |rest: &str| {
        let advice = || {
            bounds::left_out(bounds::size(rest), advice!["add ", option("full"), " to read all"])
        };
        (!rest.is_empty()).then(|| ws.say(advice()))
    };
    let mut headings = None;
    let (mode, content, guidance) = match &request.part() {
        Part::Body if bound.admits(body) => (Mode::Full, body.clone(), None),
        Part::Body | Part::Headings => {
            let (entries, content, omitted) = outline(body, bound);
            headings = Some(entries);
            let mut guidance = Vec::new();
            if matches!(request.part(), Part::Body) {
                guidance.push(ws.say(advice![
                    format!(
                        "the pad has {}, so this is its outline; read on with ",
                        bounds::size(body)
                    ),
                    read(id, request.at.as_ref()),
                    " and ",
                    option_with("section", "S"),
                    ", ",
                    option_with("tail", "N"),
                    " or ",
                    option("full"),
                ]));
            }
            if omitted > 0 {
                let all = advice![option("headings"), " ", option("full"), " lists all"];
                guidance.push(ws.say(bounds::left_out(counted(omitted, "heading"), all)));
            }
            (Mode::Headings, content, (!guidance.is_empty()).then(|| guidance.join("; ")))
        }
        Part::Section(selector) => {
            let sections = Sections::of(body);
            let section = &body[sections.headings[sections.select(selector)?].section()];
            let head = bound.head(section);
            (Mode::Section, head.to_owned(), left_out(&section[head.len()..]))
        }
        Part::Tail(lines) => {
            let asked = Bound { lines: *lines, ..bounds::NONE }.tail(body);
            let tail = Bound { lines: *lines, ..bound }.tail(asked);
            (Mode::Tail, tail.to_owned(), left_out(&asked[..asked.len() - tail.len()]))
        }
    };
    if let Some(guidance) = &guidance {
        ws.hint(guidance.as_str());
    }
    if request.at.is_none() {
        if stored.pad.header.conflicted {
            ws.warn("a sync left both sides of a collision in this pad; keep what is right, and take out the `sync:` markers");
        }
        note_read(ws, &stored, if mode == Mode::Headings { "" } else { &content });
    }
    Ok(Reading {
        pad: (&stored).into(),
        content,
        mode,
        truncated: guidance.is_some(),
        headings,
        guidance,
    })
}

/// Moves the caller's read mark to `tip`, unless a change lies outside the part `seen`.
fn note_read(ws: &Workspace, tip: &StoredPad, seen: &str) {
    let Some(session) = &ws.session else { return };
    let uid = &tip.pad.header.uid;
    let body = &tip.pad.body;
    let revision = tip.snapshot.commit;
    let has_seen_all_since = |mark| {
        let then = session
            .is_attached_to(uid)
            .then(|| ws.store.pad_at(&tip.id, ws.store.snapshot(mark).ok()?).ok())
            .flatten();
        let around = body.rsplit_once(seen).filter(|_| !seen.is_empty());
        then.zip(around).is_some_and(|(then, (above, below))| {
            then.pad.body.strip_prefix(above).is_some_and(|rest| rest.ends_with(below))
        })
    };
    match ws.presence.read_mark(&session.id, uid) {
        Some(mark) if mark == revision || (seen != body && !has_seen_all_since(mark)) => {}
        _ => ws.presence.mark_read(&session.id, uid, revision),
    }
}

/// The headings that fit, the same as lines of text, and how many did not fit.
fn outline(body: &str, bound: Bound) -> (Vec<OutlineEntry>, String, usize) {
    let Sections { headings, selectors } = Sections::of(body);
    let total = headings.len();
    let mut entries = Vec::new();
    let mut content = String::new();
    for (heading, selector) in headings.into_iter().zip(selectors).take(bound.lines) {
        let text = abbreviate(&heading.text, LONGEST_HEADING);
        let picked_by =
            if selector == text { String::new() } else { format!("    (selector: {selector})") };
        let line = format!("{} {text}{picked_by}\n", "#".repeat(heading.level));
        if content.len() + line.len() > bound.bytes {
            break;
        }
        content.push_str(&line);
        entries.push(OutlineEntry { level: heading.level, text, selector, line: heading.line });
    }
    let omitted = total - entries.len();
    (entries, content, omitted)
}
