//! Creating a pad, and changing its text or title.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::attach::log;
use super::edited::Edited;
use super::read::{ReadRequest, Reading, read_pad};
use super::revise::{Rules, Target, Written, revise};
use super::stale::stale_error;
use super::state::require_active;
use super::{at_revision, pad_or_attached};
use crate::error::{Code, Error, Result, advice, option};
use crate::markdown::selector::Sections;
use crate::markdown::splice::{self, Operation};
use crate::markdown::{lines, outline};
use crate::model::ids::Revision;
use crate::model::pad::{Header, Pad, State};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text};
use crate::store::pads::StoredPad;
use crate::store::random_id;
use crate::workspace::Workspace;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct CreateRequest {
    pub title: String,
    #[serde(default)]
    pub text: String,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

/// New text for a pad, or for one section of it.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct TextRequest {
    #[serde(flatten)]
    pub target: Target,
    pub section: Option<String>,
    pub text: String,
    /// Adds the section if it is missing.
    #[serde(default)]
    pub create: bool,
    #[serde(default)]
    pub allow_empty: bool,
    /// A revision that only renamed or moved the pad, or that has this very text, is no conflict.
    #[serde(default)]
    pub text_only: bool,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RenameRequest {
    #[serde(flatten)]
    pub target: Target,
    pub title: String,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RevertRequest {
    #[serde(flatten)]
    pub target: Target,
    pub to: Revision,
}

pub fn create_pad(ws: &Workspace, request: &CreateRequest) -> Result<Written> {
    let title = checked_title(&request.title, request.secrets)?;
    let body = checked_text(&request.text)?;
    request.secrets.check("text", &body, "")?;
    ws.hint_at_escapes(&body);
    let stored = ws.act(|turn| {
        let change = turn.change("create", &title);
        let header = Header {
            uid: random_id()?,
            title: title.clone(),
            state: State::Active,
            previous_state: None,
            created_at: change.time,
            conflicted: false,
        };
        let stored = turn.transaction.create_pad(Pad { header, body: body.clone() }, &change)?;
        log(turn, &stored, "create");
        Ok(stored)
    })?;
    Ok(Written {
        pad: (&stored).into(),
        unchanged: false,
        merged: false,
        dropped_sections: Vec::new(),
        action: "create",
    })
}

/// Replaces the section if the request names one, or else the whole body.
pub fn replace_in_pad(ws: &Workspace, request: &TextRequest) -> Result<Written> {
    let action = if request.section.is_some() { "edit-section" } else { "replace" };
    let rules = Rules { ignores_header: request.text_only, ..Rules::overwrite(action) };
    write_text(ws, request, rules, Operation::Replace)
}

pub fn append_to_pad(ws: &Workspace, request: &TextRequest) -> Result<Written> {
    // A selector such as `Log [2]` may mean another section by now.
    let commutes =
        !request.section.as_ref().is_some_and(|selector| selector.trim_end().ends_with(']'));
    let rules = Rules { needs_revision: false, commutes, ..Rules::overwrite("append") };
    write_text(ws, request, rules, Operation::Append)
}

pub fn rename_pad(ws: &Workspace, request: &RenameRequest) -> Result<Written> {
    let target = &request.target;
    let title = checked_title(&request.title, request.secrets)?;
    revise(ws, target, Rules { needs_revision: false, ..Rules::overwrite("rename") }, |base| {
        let mut pad = base.pad.clone();
        pad.header.title.clone_from(&title);
        Ok(Edited::new(pad, &title))
    })
}

/// Brings back the title and body of the revision `to`, as a new revision.
pub fn revert_pad(ws: &Workspace, RevertRequest { target, to }: &RevertRequest) -> Result<Written> {
    let old = at_revision(ws, &pad_or_attached(ws, target.id.as_ref())?, to)?;
    revise(ws, target, Rules::overwrite("revert"), |base| {
        let Header { title, conflicted, .. } = old.pad.header.clone();
        let header = Header { title, conflicted, ..base.pad.header.clone() };
        Ok(Edited::new(
            Pad { header, body: old.pad.body.clone() },
            format!("back to r{}", old.snapshot.revision),
        ))
    })
}

/// The text for an editor to start from. It fails now if saving is sure to fail later.
pub fn pad_for_editing(ws: &Workspace, target: &Target) -> Result<Reading> {
    let tip = pad_or_attached(ws, target.id.as_ref())?;
    if let Some(seen) =
        target.revision.as_ref().filter(|seen| !target.merge && !tip.snapshot.is(seen))
    {
        return Err(stale_error(ws, &tip, seen, true));
    }
    require_active(&tip)?;
    read_pad(
        ws,
        &ReadRequest {
            id: target.id.clone(),
            headings: false,
            section: None,
            tail: None,
            at: target.revision.clone(),
            full: true,
        },
    )
}

fn write_text(
    ws: &Workspace,
    request: &TextRequest,
    rules: Rules<'_>,
    operation: Operation,
) -> Result<Written> {
    let input = checked_text(&request.text)?;
    ws.hint_at_escapes(&input);
    if operation == Operation::Append && input.is_empty() {
        ws.warn("the text to append is empty");
    }
    revise(ws, &request.target, rules, |base| {
        request.secrets.check("text", &input, &base.pad.body)?;
        let (mut edited, erased) = match &request.section {
            Some(selector) => write_section(base, selector, operation, &input, request)?,
            None => write_body(base, operation, &input),
        };
        if erased && !request.allow_empty {
            let what = if request.section.is_some() { "section" } else { "pad" };
            let message = format!("the input is empty, and would erase the {what}");
            return Err(Error::new(
                Code::EmptyInput,
                message,
                advice!["check what produced it, or pass ", option("allow_empty")],
            ));
        }
        if operation == Operation::Replace {
            edited.dropped_sections = dropped_sections(&base.pad.body, &edited.pad.body);
        }
        Ok(edited)
    })
}

/// The edit, and whether it erases all that was there.
fn write_body(base: &StoredPad, operation: Operation, input: &str) -> (Edited, bool) {
    let (body, summary) = match operation {
        Operation::Replace => (input.to_owned(), ""),
        Operation::Append => (
            splice::append(&base.pad.body, input),
            lines(input.trim_start()).next().unwrap_or_default(),
        ),
    };
    let erased = body.trim().is_empty() && !base.pad.body.trim().is_empty();
    (Edited::new(Pad { header: base.pad.header.clone(), body }, summary), erased)
}

fn write_section(
    base: &StoredPad,
    selector: &str,
    operation: Operation,
    input: &str,
    request: &TextRequest,
) -> Result<(Edited, bool)> {
    if request.create {
        request.secrets.check("section name", selector, &base.pad.body)?;
    }
    let spliced =
        splice::write_section(&base.pad.body, selector, operation, input, request.create)?;
    let mut edited = Edited::new(
        Pad { header: base.pad.header.clone(), body: spliced.document },
        spliced.section,
    );
    edited.created_section = spliced.created.then(|| edited.summary.clone());
    edited.warning = spliced
        .closed_with
        .map(|line| format!("the text left a block open, so a line with {line} now closes it"));
    Ok((edited, spliced.erased))
}

fn checked_title(title: &str, secrets: SecretPolicy) -> Result<String> {
    let title = text::single_line("title", title, limits::TITLE)?;
    secrets.check("title", &title, "").map(|()| title)
}

fn checked_text(input: &str) -> Result<String> {
    let input = text::normalize(input)?;
    limits::PAD.check(&input).map(|()| input)
}

/// The selectors of the headings that `old` has and `new` lacks.
pub fn dropped_sections(old: &str, new: &str) -> Vec<String> {
    let mut remaining: HashMap<String, usize> = HashMap::new();
    for heading in outline::headings(new) {
        *remaining.entry(heading.text).or_default() += 1;
    }
    let Sections { headings, selectors } = Sections::of(old);
    let mut is_dropped = |text: &String| {
        remaining.get_mut(text).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    };
    headings
        .iter()
        .zip(selectors)
        .filter(|(heading, _)| is_dropped(&heading.text))
        .map(|(_, selector)| selector)
        .collect()
}
