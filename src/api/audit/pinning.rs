//! Checking a note's place against the checkout, and pinning its evidence.

use crate::api::evidence::Checker;
use crate::error::{Code, Error, Result, advice, option};
use crate::model::audit::{Note, NoteStatus};
use crate::model::evidence::Lines;

pub(super) fn check_lines(note: &Note) -> Result<()> {
    let problem = match (&note.file, note.line, note.line_end) {
        (None, Some(_), _) => "a line needs a file",
        (_, None, Some(_)) => "an end line needs a first line",
        (_, Some(0), _) => "lines count from 1",
        (_, Some(line), Some(end)) if end < line => "the end line is before the first line",
        _ => return Ok(()),
    };
    let hint = advice![
        "give ",
        option("file"),
        ", ",
        option("line"),
        ", and if needed ",
        option("line_end")
    ];
    Err(Error::new(Code::BadNote, problem, hint))
}

pub(super) fn refusal(cause: String) -> Error {
    let hint = advice![
        "look at the code again, then pass ",
        option("line"),
        " or ",
        option("quote"),
        " to verify it, or supersede the note with a corrected or cleared one",
    ];
    Error::new(Code::NotVerified, format!("the finding cannot be verified: {cause}"), hint)
}

/// `note` as verified, if its file and lines exist and its quote stands there.
pub(super) fn pinned(note: Note, checker: &mut Checker<'_>) -> Result<Note> {
    let note = with_citation(note, checker).map_err(refusal)?;
    Ok(Note { status: NoteStatus::Verified, ..note })
}

/// `note` with its lines pinned, or why they are not what it says.
pub(super) fn with_citation(mut note: Note, checker: &mut Checker<'_>) -> Result<Note, String> {
    let mut place = note.place().ok_or("it cites no file")?;
    let source = checker.source(&place.file).map_err(|error| error.message)?;
    if let Some(quote) = note.quote.as_ref().filter(|_| source.text(place.lines).is_some()) {
        let found = source.places_of(quote);
        let is_cited = |lines: &&Lines| {
            place.lines.is_none_or(|cited| {
                // A quote of several lines may start at the one line that is cited.
                (cited.from..=cited.to).contains(&lines.from)
                    && (lines.to <= cited.to || note.line_end.is_none())
            })
        };
        let Some(quoted) = found.iter().find(is_cited) else {
            let elsewhere =
                found.first().map(|lines| format!(", but it is at line {}", lines.from));
            return Err(format!("the quote is not at {place}{}", elsewhere.unwrap_or_default()));
        };
        if let Some(lines) = place.lines.as_mut().filter(|lines| lines.to < quoted.to) {
            (lines.to, note.line_end) = (quoted.to, Some(quoted.to));
        }
    }
    let citation = checker.cite(&place).map_err(|error| error.message)?;
    Ok(Note { citation: Some(Box::new(citation)), ..note })
}
