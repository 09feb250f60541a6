//! Verifying a finding: adding a copy of it whose evidence is pinned.

use schemars::JsonSchema;
use serde::Deserialize;

use super::notes::Stamper;
use super::pinning::{check_lines, pinned};
use super::{NoteView, save};
use crate::api::Api;
use crate::error::{Code, Error, Result, advice, command};
use crate::model::audit::NoteKind;
use crate::model::secrets::SecretPolicy;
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
    #[serde(flatten)]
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
            // The view has the lines where they are now, if they only moved.
            let mut note = NoteView::new(old.clone(), None, &mut checker).note;
            if request.line.is_some() || request.line_end.is_some() {
                (note.line, note.line_end) = (request.line.or(note.line), request.line_end);
            }
            note.quote = quote.clone().or(note.quote);
            check_lines(&note)?;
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
