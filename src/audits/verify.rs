//! Verifying a finding: adding a copy of it whose evidence is pinned.

use schemars::JsonSchema;
use serde::Deserialize;

use super::note_views::NoteView;
use super::notes::{Stamper, note_named};
use super::pinning::{check_lines, pinned, refusal, without_secret_quote};
use super::{named, notes_of, save};
use crate::bounds;
use crate::error::{Code, Error, Result, advice, command};
use crate::model::audit::{NoteKind, NoteStatus};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text};
use crate::store::audits::RunEdit;
use crate::workspace::Workspace;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct VerifyRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    #[serde(rename = "note_id")]
    pub note: String,
    /// These correct the note's own.
    pub line: Option<usize>,
    pub line_end: Option<usize>,
    pub quote: Option<String>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

/// Appends a verified copy that supersedes the note, unless it is verified as it stands.
pub fn verify_note(ws: &Workspace, request: &VerifyRequest) -> Result<NoteView> {
    let quote = request
        .quote
        .as_deref()
        .map(|quote| text::required("quote", quote, limits::NOTE))
        .transpose()?;
    request.secrets.check("quote", quote.as_deref().unwrap_or_default(), "")?;
    let mut checker = ws.checker();
    let note = ws.act(|turn| {
        let run = named(ws, request.run.as_deref())?;
        let all = notes_of(ws, &run)?;
        let old = &all.all[note_named(ws, &run, &all, &request.note)?];
        if old.kind != NoteKind::Finding {
            let message =
                format!("{} is a {} note, and only a finding can be verified", old.id, old.kind);
            return Err(Error::new(
                Code::WrongState,
                message,
                advice![
                    "see the findings with ",
                    command(
                        "audit list-notes --kind finding",
                        "scratchpad_list_notes(kind: finding)"
                    )
                ],
            ));
        }
        let is_lost = old.citation.as_ref().is_some_and(|cited| !checker.check(cited).placed);
        if is_lost && request.line.is_none() && quote.is_none() && old.quote.is_none() {
            return Err(refusal(format!("the code that {} cites cannot be found", old.id)));
        }
        // The view has the lines where they are now.
        let mut note = NoteView::new(old.clone(), None, &mut checker).note;
        if request.line.is_some() || request.line_end.is_some() {
            note.line = request.line.or(note.line);
            note.line_end = request.line_end;
        }
        note.quote = quote.clone().or(note.quote);
        check_lines(&note)?;
        // The quote was there when the lines were pinned, and a formatter may have respelled it since.
        let is_as_pinned = request.line.is_none()
            && quote.is_none()
            && old.citation.as_ref().is_some_and(|cited| checker.check(cited).reformatted);
        let earlier_quote = note.quote.take_if(|_| is_as_pinned);
        let mut note = pinned(ws, note, &mut checker)?;
        note.quote = note.quote.or(earlier_quote);
        let mut note = without_secret_quote(ws, note, &mut checker);
        let is_pinned_so = note
            .citation
            .as_ref()
            .zip(old.citation.as_ref())
            .is_some_and(|(new, old)| new.pins_the_same(old));
        if is_pinned_so && old.status == NoteStatus::Verified && note.quote == old.quote {
            return Ok(old.clone());
        }
        note.supersede(old);
        let note = Stamper::new(turn, &run)?.stamp(note)?;
        save(
            turn,
            run,
            RunEdit { notes: vec![note.clone()], ..RunEdit::default() },
            "verify-note",
            &format!("{} as {}", old.id, note.id),
        )?;
        Ok(note)
    })?;
    let view = NoteView::new(note, None, &mut checker);
    let code = view
        .note
        .place()
        .map(|place| bounds::EXCERPT.excerpt(&checker.code_at(&place), "the code is longer"));
    Ok(NoteView { code, ..view })
}
