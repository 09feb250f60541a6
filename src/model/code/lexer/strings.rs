//! Where a string ends, and what it says whatever its quotes.

use std::borrow::Cow;

use super::{Edition, Kind, Language, Lexeme, Lexer, leading_word, lex};
use crate::model::code::edition::is_foreign_byte;

const LONG_STRINGS: [&str; 5] = ["\"\"\"", "'''", "`", "@\"", "R\""];

/// What stands at a place where a string may start.
enum Scan {
    String {
        length: usize,
    },
    /// A string that is not closed, or whose end cannot be told.
    Unclear {
        spans_lines: bool,
    },
    Other,
}

impl<'t> Lexer<'t> {
    pub(super) fn read_string(&mut self) -> bool {
        let rest = self.rest();
        if !self.is_first_edition() {
            if self.language == Language::JavaScript && rest.starts_with('`') {
                self.read_template();
                return true;
            }
            // Zig starts each line of a long string so.
            if self.language == Language::LikeC && rest.starts_with("\\\\") {
                self.take(Kind::Text, self.rest_of_line().len());
                return true;
            }
        }
        let (prefix, quoted) = rest.split_at(leading_word(rest).len());
        match self.scan(prefix, quoted) {
            Scan::String { length } => self.take_string(prefix.len() + length),
            Scan::Unclear { .. } if self.is_first_edition() => return false,
            Scan::Unclear { spans_lines: true } => self.take(Kind::Text, rest.len()),
            Scan::Unclear { spans_lines: false } => self.take_unclear_line(),
            Scan::Other => return false,
        }
        true
    }

    /// Takes the rest of the line as it is written, or of the file if a longer string may start there.
    pub(super) fn take_unclear_line(&mut self) {
        let line = self.rest_of_line();
        let may_go_on = LONG_STRINGS.iter().any(|opener| line.contains(opener));
        self.take(Kind::Text, if may_go_on { self.rest().len() } else { line.len() });
    }

    pub(super) fn take_string(&mut self, length: usize) {
        let value = self.value_of(&self.rest()[..length]);
        self.take_as(Kind::Text, length, value);
    }

    /// A template is one lexeme. Formatters also lay out the code in its holes.
    fn read_template(&mut self) {
        let at = self.at;
        let line = self.line;
        let outer = std::mem::take(&mut self.lexemes);
        let mut value = String::new();
        let mut start = 1;
        loop {
            let rest = self.rest();
            let (length, has_hole) = template_part(rest, start);
            value += &rest[..length];
            self.advance(length);
            if !has_hole {
                break;
            }
            self.read_hole();
            value.extend(self.lexemes.drain(..).flat_map(|lexeme| [lexeme.text, "\0".into()]));
            start = 0;
        }
        self.lexemes = outer;
        self.lexemes.push(Lexeme {
            kind: Kind::Text,
            text: value.into(),
            at,
            line,
            last_line: self.line,
        });
    }

    /// Looks at `rest`, which follows the word `prefix`.
    fn scan(&self, prefix: &str, rest: &str) -> Scan {
        let language = self.language;
        let closed_by = |end: &str, from: usize| match rest[from..].find(end) {
            Some(at) => Scan::String { length: from + at + end.len() },
            None => Scan::Unclear { spans_lines: true },
        };
        // In C#'s verbatim string a backslash is itself, and a quote is doubled.
        if language == Language::LikeC && prefix.is_empty() {
            match rest.as_bytes() {
                [b'@', b'"', ..] if self.is_first_edition() => return closed_by("\"", 2),
                [b'@', b'"', ..] => return verbatim(rest, 2),
                [b'@', b'$', b'"', ..] if !self.is_first_edition() => return verbatim(rest, 3),
                _ => {}
            }
        }
        let is_prefix =
            prefix.len() <= 2 && prefix.bytes().all(|byte| b"rbfutcRBFUL".contains(&byte));
        let is_later_prefix = !self.is_first_edition()
            && language == Language::LikeC
            && ["u8R", "$"].contains(&prefix);
        if !rest.starts_with(['"', '\'', '`', '#']) || !(is_prefix || is_later_prefix) {
            return Scan::Other;
        }
        if language == Language::Rust && prefix.ends_with('r') {
            let hashes = rest.len() - rest.trim_start_matches('#').len();
            if !rest[hashes..].starts_with('"') {
                return Scan::Other;
            }
            return closed_by(&format!("\"{}", &rest[..hashes]), hashes + 1);
        }
        if language == Language::LikeC && prefix.ends_with('R') && rest.starts_with('"') {
            return match rest[1..].split_once('(') {
                Some((delimiter, _)) => closed_by(&format!("){delimiter}\""), 0),
                None => Scan::Unclear { spans_lines: true },
            };
        }
        let quote = match (language, rest.as_bytes()) {
            (_, [b'#', ..]) | (Language::Python | Language::Rust, [b'`', ..]) => {
                return Scan::Other;
            }
            (Language::Go, [b'`', ..]) => return closed_by("`", 1),
            // A lifetime, and not a character.
            (Language::Rust, [b'\'', second, ..])
                if *second != b'\\' && rest.chars().nth(2) != Some('\'') =>
            {
                return Scan::Other;
            }
            (Language::Python | Language::LikeC, [a, b, c, ..]) if a == b && b == c => &rest[..3],
            _ => &rest[..1],
        };
        let is_interpolated =
            prefix == "$" || (language == Language::Python && prefix.contains(['f', 'F', 't']));
        match self.scan_escaped(rest, quote) {
            // The quote that seemed to close it opens a string in one of its holes.
            Scan::String { length }
                if is_interpolated
                    && !self.is_first_edition()
                    && quote.len() == 1
                    && has_open_hole(&rest[..length]) =>
            {
                Scan::Unclear { spans_lines: false }
            }
            scan => scan,
        }
    }

    /// For a string in which a backslash escapes what follows it.
    fn scan_escaped(&self, rest: &str, quote: &str) -> Scan {
        let spans_lines = quote.len() == 3 || quote == "`" || self.language == Language::Rust;
        let bytes = rest.as_bytes();
        let mut at = quote.len();
        let mut holes = 0_usize;
        while let Some(byte) = bytes.get(at) {
            match byte {
                // In Shift JIS and Big5, this byte may be the second half of a letter.
                b'\\' if !spans_lines && rest[..at].ends_with(is_foreign_byte) => break,
                b'\\' => at += 1,
                b'\n' if !spans_lines => break,
                b'{' if quote == "`" && (holes > 0 || bytes[at - 1] == b'$') => holes += 1,
                b'}' if holes > 0 => holes -= 1,
                _ if holes == 0 && bytes[at..].starts_with(quote.as_bytes()) => {
                    return Scan::String { length: at + quote.len() };
                }
                _ => {}
            }
            at += 1;
        }
        Scan::Unclear { spans_lines }
    }

    /// In Python and JavaScript, either quote makes the same string. It becomes `PREFIX"CONTENT`.
    fn value_of(&self, written: &'t str) -> Cow<'t, str> {
        let start = written.find(['"', '\'', '`', '/']).unwrap_or(0);
        let (prefix, quoted) = written.split_at(start);
        if self.language == Language::JavaScript && quoted.starts_with('`') {
            return Cow::Owned(self.with_plain_holes(written, "${"));
        }
        if !matches!(self.language, Language::Python | Language::JavaScript)
            || quoted.starts_with(['`', '/'])
        {
            return Cow::Borrowed(written);
        }
        let is_triple =
            quoted.len() >= 6 && ["\"\"\"", "'''"].iter().any(|triple| quoted.starts_with(triple));
        let width = if is_triple { 3 } else { 1 };
        let prefix = prefix.to_ascii_lowercase().replace('u', "");
        let mut value = format!("{prefix}\"");
        let mut content = quoted[width..quoted.len() - width].chars();
        while let Some(c) = content.next() {
            match (c == '\\' && !prefix.contains('r')).then(|| content.next()).flatten() {
                Some(quote @ ('"' | '\'')) => value.push(quote),
                escaped => value.extend([c].into_iter().chain(escaped)),
            }
        }
        Cow::Owned(if prefix.contains('f') { self.with_plain_holes(&value, "{") } else { value })
    }

    /// Formatters also lay out the code inside an f-string. The first edition read templates so too.
    fn with_plain_holes(&self, template: &str, opener: &str) -> String {
        let mut pieces = template.split(opener);
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_escaped = plain.ends_with(['\\', '{']);
            plain += opener;
            let is_code = |hole: &str| {
                // White space counts in `{x: >5}` and `{x = }`.
                let has_format = self.language == Language::Python && hole.contains([':', '=']);
                let may_be_text = self.edition > Edition::First && hole.contains(['#', '\\']);
                !is_escaped && !has_format && !may_be_text && !hole.contains(['`', '{'])
            };
            match piece.split_once('}').filter(|(hole, _)| is_code(hole)) {
                Some((hole, rest)) => {
                    let code = lex(hole, self.language, self.edition);
                    plain.extend(code.iter().flat_map(|lexeme| [&*lexeme.text, "\0"]));
                    plain.extend(["}", rest]);
                }
                None => plain += piece,
            }
        }
        plain
    }
}

/// The length of a template's text from `start` on, with the `${` or the backtick that ends it, and
/// whether a hole follows.
fn template_part(rest: &str, mut start: usize) -> (usize, bool) {
    while start < rest.len() {
        match &rest.as_bytes()[start..] {
            [b'`', ..] => return (start + 1, false),
            [b'$', b'{', ..] => return (start + 2, true),
            [b'\\', ..] => start += 2,
            _ => start += 1,
        }
    }
    (rest.len(), false)
}

fn verbatim(rest: &str, mut at: usize) -> Scan {
    while let Some(quote) = rest[at..].find('"') {
        at += quote + 1;
        if !rest[at..].starts_with('"') {
            return Scan::String { length: at };
        }
        at += 1;
    }
    Scan::Unclear { spans_lines: true }
}

fn has_open_hole(string: &str) -> bool {
    let holes = string.replace("{{", "");
    holes.rfind('{') > holes.rfind('}')
}
