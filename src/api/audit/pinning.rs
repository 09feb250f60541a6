//! Checking a note's place against the checkout, and pinning its evidence.

use crate::api::evidence::Checker;
use crate::error::{Code, Error, Result, advice, option};
use crate::model::audit::{Note, NoteStatus};
use crate::model::evidence::{Lines, Source};
use crate::model::text::squeeze;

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

/// `note` as verified, if its file and lines exist and its quote stands there.
pub(super) fn pinned(mut note: Note, checker: &mut Checker<'_>) -> Result<Note> {
    let refuse = |cause: String| {
        let hint = advice![
            "look at the code again, then pass ",
            option("line"),
            " or ",
            option("quote"),
            " to verify it, or supersede the note with a corrected or cleared one",
        ];
        Error::new(Code::NotVerified, format!("the finding cannot be verified: {cause}"), hint)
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
