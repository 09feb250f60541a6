//! Checking a note's place against the checkout, and pinning its evidence.

use crate::citations;
use crate::error::{Code, Error, Result, advice, option};
use crate::evidence::Checker;
use crate::model::audit::{Note, NoteKind, NoteStatus};
use crate::model::evidence::{Freshness, Lines};
use crate::workspace::Workspace;

pub fn check_lines(note: &Note) -> Result<()> {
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

pub fn refusal(cause: String) -> Error {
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
pub fn pinned(ws: &Workspace, note: Note, checker: &mut Checker<'_>) -> Result<Note> {
    let note = with_citation(ws, note, checker).map_err(refusal)?;
    Ok(Note { status: NoteStatus::Verified, ..note })
}

/// `note` with its lines pinned, or why they are not what it says.
fn with_citation(
    ws: &Workspace,
    mut note: Note,
    checker: &mut Checker<'_>,
) -> Result<Note, String> {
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
        // The quote will not be stored, so the lines must say where it stood.
        if place.lines.is_none() && checker.secrecy(&place.file).is_some() {
            place.lines = Some(*quoted);
            note.move_to(place.clone());
        }
        if let Some(lines) = place.lines.as_mut().filter(|lines| lines.to < quoted.to) {
            lines.to = quoted.to;
            note.line_end = Some(quoted.to);
        }
    }
    let citation = citations::cite(ws, checker, &place).map_err(|error| error.message)?;
    Ok(Note { citation: Some(Box::new(citation)), ..note })
}

/// A verified note must stand the check. An open finding follows its lines from now on.
pub fn with_evidence(ws: &Workspace, note: Note, checker: &mut Checker<'_>) -> Result<Note> {
    let is_finding = note.kind == NoteKind::Finding;
    if note.status == NoteStatus::Verified && (is_finding || note.file.is_some()) {
        return pinned(ws, note, checker);
    }
    if !is_finding || (note.line.is_none() && note.quote.is_none()) || note.file.is_none() {
        return Ok(note);
    }
    Ok(with_citation(ws, note.clone(), checker).unwrap_or_else(|cause| {
        ws.warn(format!("{} cannot be verified as it stands: {cause}", note.id));
        note
    }))
}

/// `note` rewords the finding `old`. Unless it points to other code, it is about the same, wherever that is now.
pub fn with_evidence_of(
    ws: &Workspace,
    old: &Note,
    mut note: Note,
    names_a_line: bool,
    checker: &mut Checker<'_>,
) -> Result<Note> {
    let checked = old.citation.as_ref().map(|citation| checker.check(citation));
    // A line that is given again is the old one, if the old code is still whole, there or elsewhere.
    let whole = checked.as_ref().filter(|checked| checked.freshness == Freshness::Current);
    let is_as_before =
        note.place() == old.place() && (!names_a_line || (whole.is_some() && note.quote.is_none()));
    if !is_as_before && whole.is_none_or(|whole| note.place() != Some(whole.place())) {
        return with_evidence(ws, note, checker);
    }
    let has_own_quote = note.quote.is_some();
    note.quote = note.quote.or_else(|| old.quote.clone());
    let Some((citation, checked)) = old.citation.as_ref().zip(checked) else {
        return with_evidence(ws, note, checker);
    };
    if checked.placed {
        note.move_to(checked.place());
    }
    let is_verified = note.status == NoteStatus::Verified;
    match checked.freshness {
        _ if has_own_quote => with_evidence(ws, note, checker),
        Freshness::Current => Ok(Note {
            citation: Some(Box::new(citations::cite(ws, checker, &checked.place())?)),
            ..note
        }),
        _ if is_verified => Err(refusal(format!("the code that {} cites has changed", old.id))),
        // It goes on showing as changed, until someone has looked.
        _ => Ok(Note { citation: Some(citation.clone()), ..note }),
    }
}

/// `note` as it may be stored.
pub fn without_secret_quote(ws: &Workspace, mut note: Note, checker: &mut Checker<'_>) -> Note {
    if let Some(file) = note.file.as_ref().filter(|_| note.quote.is_some())
        && let Some(secrecy) = checker.secrecy(file)
    {
        ws.hint(format!("the quote from {file} is not stored, as {secrecy}"));
        note.quote = None;
    }
    note
}
