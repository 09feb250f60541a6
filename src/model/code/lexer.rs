//! Cutting source text into words, strings, signs and the words of comments.

use std::borrow::Cow;

use super::{Kind, Language, Lexeme};

/// Signs that would mean something else with a space in them, the longest first.
const SIGNS: [&str; 28] = [
    "===", "!==", "...", "..=", "**=", "=>", "->", "==", "!=", "<=", "+=", "-=", "*=", "/=", "%=",
    "&=", "|=", "^=", ":=", "&&", "||", "++", "--", "**", "//", "::", "??", "..",
];

pub fn lex(text: &str, language: Language) -> Vec<Lexeme<'_>> {
    let mut lexemes: Vec<Lexeme<'_>> = Vec::new();
    if language == Language::Plain {
        let mut at = 0;
        for (line, written) in (1..).zip(text.split_inclusive('\n')) {
            let text = Cow::Borrowed(written.trim_end());
            if !text.is_empty() {
                lexemes.push(Lexeme { kind: Kind::Text, text, at, line, last_line: line });
            }
            at += written.len();
        }
        return lexemes;
    }
    let (mut at, mut line) = (0, 1);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if first.is_whitespace() {
            at += first.len_utf8();
            line += usize::from(first == '\n');
            continue;
        }
        let (kind, length) = next(rest, first, language, &lexemes);
        let written = &rest[..length];
        let last_line = line + written.bytes().filter(|byte| *byte == b'\n').count();
        let text = match kind {
            Kind::Text => string_value(written, language),
            Kind::Word if first.is_ascii_digit() => Cow::Owned(written.to_ascii_lowercase()),
            _ => Cow::Borrowed(written),
        };
        if kind == Kind::Comment {
            let is_documentation = match language {
                Language::Rust => written.starts_with("///") || written.starts_with("//!"),
                Language::Go => written.starts_with("//go:"),
                _ => false,
            };
            let kind = if is_documentation { Kind::Documentation } else { kind };
            lexemes.extend(comment_words(written, at, line).map(|word| Lexeme { kind, ..word }));
        } else {
            lexemes.push(Lexeme { kind, text, at, line, last_line });
        }
        (at, line) = (at + length, last_line);
    }
    lexemes
}

/// The kind and length of what `rest` starts with.
fn next(rest: &str, first: char, language: Language, before: &[Lexeme<'_>]) -> (Kind, usize) {
    let is_python = language == Language::Python;
    if rest.starts_with(if is_python { "#" } else { "//" }) {
        return (Kind::Comment, rest.find('\n').unwrap_or(rest.len()));
    }
    if !is_python && let Some(comment) = rest.strip_prefix("/*") {
        return (Kind::Comment, comment.find("*/").map_or(rest.len(), |end| end + 4));
    }
    // In a macro, every parenthesis and some spaces count.
    if language == Language::LikeC && rest.starts_with("#define") {
        let mut ends = rest.match_indices('\n').map(|(at, _)| at);
        return (
            Kind::Text,
            rest[..ends.find(|at| !rest[..*at].ends_with('\\')).unwrap_or(rest.len())]
                .trim_end()
                .len(),
        );
    }
    // C#'s verbatim string, in which a backslash is itself.
    if language == Language::LikeC
        && let Some(length) = rest.strip_prefix("@\"").and_then(|inside| inside.find('"'))
    {
        return (Kind::Text, length + 3);
    }
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
    if let Some(length) = string_length(&rest[..word], &rest[word..], language) {
        return (Kind::Text, word + length);
    }
    if word > 0 {
        return (Kind::Word, word);
    }
    if first == '/'
        && language == Language::JavaScript
        && expects_a_value(before)
        && let Some(length) = regex_length(rest)
    {
        return (Kind::Text, length);
    }
    let sign = SIGNS.iter().find(|sign| sign.starts_with(first) && rest.starts_with(**sign));
    (Kind::Sign, sign.map_or(first.len_utf8(), |sign| sign.len()))
}

/// The length of the string that `rest` starts with, if `prefix` may stand before one.
fn string_length(prefix: &str, rest: &str, language: Language) -> Option<usize> {
    if !rest.starts_with(['"', '\'', '`', '#'])
        || prefix.len() > 2
        || !prefix.bytes().all(|byte| b"rbfutcRBFUL".contains(&byte))
    {
        return None;
    }
    if language == Language::Rust && prefix.ends_with('r') {
        let hashes = rest.len() - rest.trim_start_matches('#').len();
        let inside = rest[hashes..].strip_prefix('"')?;
        return Some(inside.find(&format!("\"{}", &rest[..hashes]))? + 2 * hashes + 2);
    }
    if language == Language::LikeC && prefix.ends_with('R') && rest.starts_with('"') {
        let end = format!("){}\"", rest[1..].split_once('(')?.0);
        return Some(rest.find(&end)? + end.len());
    }
    let quote = match (language, rest.as_bytes()) {
        (_, [b'#', ..]) | (Language::Python | Language::Rust, [b'`', ..]) => return None,
        (Language::Go, [b'`', ..]) => return Some(rest[1..].find('`')? + 2),
        // A lifetime, and not a character.
        (Language::Rust, [b'\'', second, ..])
            if *second != b'\\' && rest.chars().nth(2) != Some('\'') =>
        {
            return None;
        }
        (Language::Python | Language::LikeC, [a, b, c, ..]) if a == b && b == c => &rest[..3],
        _ => &rest[..1],
    };
    let spans_lines = quote.len() == 3 || quote == "`" || language == Language::Rust;
    let (bytes, mut at, mut depth) = (rest.as_bytes(), quote.len(), 0_usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            b'\n' if !spans_lines => return None,
            b'{' if quote == "`" && (depth > 0 || bytes[at - 1] == b'$') => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            _ if depth == 0 && bytes[at..].starts_with(quote.as_bytes()) => {
                return Some(at + quote.len());
            }
            _ => {}
        }
        at += 1;
    }
    None
}

/// In Python and JavaScript, either quote makes the same string. It becomes `PREFIX"CONTENT`.
fn string_value(written: &str, language: Language) -> Cow<'_, str> {
    let start = written.find(['"', '\'', '`', '/']).unwrap_or(0);
    let (prefix, quoted) = written.split_at(start);
    if language == Language::JavaScript && quoted.starts_with('`') {
        return Cow::Owned(with_plain_holes(written, "${", language));
    }
    if !matches!(language, Language::Python | Language::JavaScript)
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
    Cow::Owned(if prefix.contains('f') { with_plain_holes(&value, "{", language) } else { value })
}

/// Formatters also lay out the code inside a template or an f-string.
fn with_plain_holes(template: &str, opener: &str, language: Language) -> String {
    let mut pieces = template.split(opener);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_escaped = plain.ends_with(['\\', '{']);
        plain += opener;
        // White space counts in `{x: >5}` and `{x = }`.
        let is_code = |hole: &str| {
            !is_escaped && (language != Language::Python || !hole.contains([':', '=']))
        };
        match piece.split_once('}').filter(|(hole, _)| is_code(hole) && !hole.contains(['`', '{']))
        {
            Some((hole, rest)) => {
                plain.extend(lex(hole, language).iter().flat_map(|lexeme| [&*lexeme.text, "\0"]));
                plain.extend(["}", rest]);
            }
            None => plain += piece,
        }
    }
    plain
}

/// Whether a `/` here starts a regular expression, and is no division.
fn expects_a_value(before: &[Lexeme<'_>]) -> bool {
    before.iter().rfind(|lexeme| lexeme.kind != Kind::Comment).is_none_or(|last| match last.kind {
        Kind::Sign => !last.is_any(&[")", "]", "}", "<", "++", "--"]),
        _ => last.is_any(&["return", "typeof", "case", "yield"]),
    })
}

fn regex_length(rest: &str) -> Option<usize> {
    let (mut bytes, mut is_in_class) = (rest.bytes().enumerate().skip(1), false);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'\n' => return None,
            b'[' | b']' => is_in_class = byte == b'[',
            b'/' if !is_in_class => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// A comment may be wrapped anew, so only its words count.
fn comment_words(
    comment: &str,
    start: usize,
    first_line: usize,
) -> impl Iterator<Item = Lexeme<'_>> {
    let mut at = start;
    (first_line..).zip(comment.split_inclusive('\n')).flat_map(move |(line, written)| {
        let line_start = at;
        at += written.len();
        let words = written.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '#', '!']);
        words.split_whitespace().map(move |word| Lexeme {
            kind: Kind::Comment,
            text: Cow::Borrowed(word),
            at: line_start,
            line,
            last_line: line,
        })
    })
}
