//! Python's line breaks and indentation as tokens, so that their meaning counts and their width does not.

use std::borrow::Cow;

use super::{Kind, Lexeme};

const HEADERS: [&str; 12] = [
    "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class",
    "async",
];
/// The indentation of a body that stands on its header's line. Any next line ends it.
const INLINE: usize = usize::MAX;

pub fn with_structure<'t>(text: &str, code: Vec<Lexeme<'t>>) -> Vec<Lexeme<'t>> {
    let mut out = Structure { all: Vec::with_capacity(code.len()), levels: vec![0], start: 0 };
    let mut depth = 0_usize;
    let mut is_continued = false;
    for lexeme in code {
        if lexeme.is("\\") {
            is_continued = true;
            continue;
        }
        let last = out.all.last();
        if depth == 0 && !is_continued && last.is_none_or(|last| last.last_line < lexeme.line) {
            let line_start = text[..lexeme.at].rfind('\n').map_or(0, |at| at + 1);
            out.start_line(lexeme.at - line_start, &lexeme);
        } else if depth == 0 && out.has_just_ended_a_header() {
            out.start_line(INLINE, &lexeme);
        }
        is_continued = false;
        depth = (depth + usize::from(lexeme.opens())).saturating_sub(usize::from(lexeme.closes()));
        if lexeme.is(";") { out.end_statement() } else { out.all.push(lexeme) }
    }
    out.end_statement();
    out.dedent_to(0);
    out.all
}

struct Structure<'t> {
    all: Vec<Lexeme<'t>>,
    /// The indentation of each open block.
    levels: Vec<usize>,
    /// Where in `all` the current statement starts.
    start: usize,
}

impl<'t> Structure<'t> {
    fn has_just_ended_a_header(&self) -> bool {
        let statement = &self.all[self.start..];
        matches!(statement, [first, .., last] if first.is_any(&HEADERS) && last.is(":"))
            && !statement.iter().any(|lexeme| lexeme.is("lambda"))
    }

    fn start_line(&mut self, indentation: usize, first: &Lexeme<'t>) {
        self.end_statement();
        self.dedent_to(indentation);
        if self.levels.last() < Some(&indentation) {
            self.levels.push(indentation);
            self.all.push(mark(Kind::Indent, first.at, first.line));
        }
        self.start = self.all.len();
    }

    fn end_statement(&mut self) {
        // Formatters indent a docstring with its function.
        if let [only] = &mut self.all[self.start..]
            && only.kind == Kind::Text
            && let Some((prefix, content)) = only.text.split_once('"')
        {
            let lines: Vec<_> = content.trim().lines().map(str::trim).collect();
            only.text = Cow::Owned(format!("{prefix}\"{}", lines.join("\n")));
        }
        if let Some(last) = self.all[self.start..].last() {
            self.all.push(mark(Kind::End, last.at, last.last_line));
        }
        self.start = self.all.len();
    }

    fn dedent_to(&mut self, indentation: usize) {
        while self.levels.pop_if(|level| *level > indentation).is_some() {
            let dedent = self.all.last().map(|last| mark(Kind::Dedent, last.at, last.last_line));
            self.all.extend(dedent);
        }
    }
}

fn mark(kind: Kind, at: usize, line: usize) -> Lexeme<'static> {
    Lexeme { kind, text: Cow::Borrowed(""), at, line, last_line: line }
}
