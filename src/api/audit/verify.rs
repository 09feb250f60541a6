//! Verifying a finding: checking it against the checkout, and pinning its evidence.

use schemars::JsonSchema;
use serde::Deserialize;

use super::notes::{self, Stamper};
use super::{NoteView, save};
use crate::api::Api;
use crate::api::evidence::Checker;
use crate::error::{Error, Result};
use crate::model::audit::{Note, NoteKind, NoteStatus};
use crate::model::evidence::{Lines, Source};
use crate::model::secrets::SecretPolicy;
use crate::model::text::squeeze;
use crate::model::{limits, text};
use crate::store::audits::RunEdit;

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
    #[serde(skip)]
    pub secrets: SecretPolicy,
}

impl Api {
    /// Appends a verified copy that supersedes the note, unless it is verified as it stands.
    pub fn verify_note(&self, request: &VerifyRequest) -> Result<NoteView> {
        let quote = request
            .quote
            .as_deref()
            .map(|quote| text::required("quote", quote, limits::NOTE))
            .transpose()?;
        request.secrets.check("quote", quote.as_deref().unwrap_or_default(), "")?;
        let mut checker = self.checker();
        let note = self.act(|turn| {
            let run = self.run(request.run.as_deref())?;
            let all = self.notes(&run)?;
            let old = &all.all[self.note_named(&run, &all, &request.note)?];
            if old.kind != NoteKind::Finding {
                let message = format!(
                    "{} is a {} note, and only a finding can be verified",
                    old.id, old.kind
                );
                return Err(Error::refused(
                    "wrong_state",
                    message,
                    "see the findings with `padlog audit list-notes --kind finding`",
                ));
            }
            // The view has the lines where they are now, if they only moved.
            let mut note = NoteView::new(old.clone(), None, &mut checker).note;
            if request.line.is_some() || request.line_end.is_some() {
                (note.line, note.line_end) = (request.line.or(note.line), request.line_end);
            }
            note.quote = quote.clone().or(note.quote);
            notes::check_lines(&note)?;
            let mut note = pinned(note, &mut checker)?;
            if note == *old {
                return Ok(note);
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
        Ok(NoteView::new(note, None, &mut checker))
    }
}

/// `note` as verified, if its file and lines exist and its quote stands there.
pub(super) fn pinned(mut note: Note, checker: &mut Checker<'_>) -> Result<Note> {
    let refuse = |cause: String| {
        let hint = "look at the code again, then pass --line or --quote to verify-note, or supersede the note with a corrected or cleared one";
        Error::refused("not_verified", format!("the finding cannot be verified: {cause}"), hint)
    };
    let mut place = note.place().ok_or_else(|| refuse("it cites no file".into()))?;
    let mut citation = checker.cite(&place).map_err(|error| refuse(error.message))?;
    if let Some(quote) = &note.quote {
        let source = checker.source(&place.file)?;
        // A quote of several lines may start at the one line that is cited.
        let reach = quote.trim().lines().count().saturating_sub(1);
        let widened = place.lines.map(|Lines { from, to }| Lines {
            from,
            to: to.max(from + reach).min(source.line_count()),
        });
        let has_quote = |lines| {
            squeeze(&String::from_utf8_lossy(source.text(lines).unwrap_or_default()))
                .contains(&squeeze(quote))
        };
        if !has_quote(place.lines) {
            if note.line_end.is_some() || !has_quote(widened) {
                let elsewhere = first_line_with(source, quote)
                    .filter(|_| has_quote(None))
                    .map(|line| format!(", but it is at line {line}"));
                return Err(refuse(format!(
                    "the quote is not at {place}{}",
                    elsewhere.unwrap_or_default()
                )));
            }
            (place.lines, note.line_end) = (widened, widened.map(|lines| lines.to));
            citation = checker.cite(&place)?;
        }
    }
    Ok(Note { status: NoteStatus::Verified, citation: Some(Box::new(citation)), ..note })
}

fn first_line_with(source: &Source, quote: &str) -> Option<usize> {
    let start = squeeze(quote.trim().lines().next()?);
    let text = String::from_utf8_lossy(source.text(None)?);
    text.lines().position(|line| squeeze(line).contains(&start)).map(|index| index + 1)
}
