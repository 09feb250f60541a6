//! Cutting source text into words, strings, signs and the words of comments.
//!
//! What it cannot make sense of it keeps as it is written, up to the end of the line or of the file.
//! Such text counts to its last space, and is never scanned twice.

mod jsx;
mod strings;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashSet;

use super::{Edition, Kind, Language, Lexeme};

/// Signs that would mean something else with a space in them, the longest first.
const SIGNS: [&str; 28] = [
    "===", "!==", "...", "..=", "**=", "=>", "->", "==", "!=", "<=", "+=", "-=", "*=", "/=", "%=",
    "&=", "|=", "^=", ":=", "&&", "||", "++", "--", "**", "//", "::", "??", "..",
];

/// Words after which a `/` starts a regular expression. The first edition knew the first four.
const BEFORE_VALUES: [&str; 14] = [
    "return", "typeof", "case", "yield", "await", "default", "delete", "do", "else", "in", "new",
    "of", "throw", "void",
];
/// Templates and elements nest, and so do the calls that read them.
const DEEPEST: usize = 100;
/// How far back the start of a condition is looked for.
const LONGEST_CONDITION: usize = 200;

struct Lexer<'t> {
    text: &'t str,
    language: Language,
    edition: Edition,
    at: usize,
    line: usize,
    lexemes: Vec<Lexeme<'t>>,
    depth: usize,
    /// The names in the text's closing tags.
    closed_tags: OnceCell<HashSet<&'t str>>,
}

pub(super) fn lex(text: &str, language: Language, edition: Edition) -> Vec<Lexeme<'_>> {
    if language == Language::Plain {
        return plain_lines(text, edition);
    }
    let mut lexer = Lexer {
        text,
        language,
        edition,
        at: 0,
        line: 1,
        lexemes: Vec::new(),
        depth: 0,
        closed_tags: OnceCell::new(),
    };
    while lexer.skip_space() {
        lexer.read_next();
    }
    lexer.lexemes
}

fn plain_lines(text: &str, edition: Edition) -> Vec<Lexeme<'_>> {
    let mut lexemes = Vec::new();
    let mut at = 0;
    for (line, written) in (1..).zip(text.split_inclusive('\n')) {
        let mut kept = written.trim_end_matches(|c| edition.is_space(c));
        // A space after a backslash keeps it from joining the next line.
        if edition > Edition::First && kept.ends_with('\\') {
            kept = written.trim_end_matches('\n');
        }
        if !kept.is_empty() {
            let text = Cow::Borrowed(kept);
            lexemes.push(Lexeme { kind: Kind::Text, text, at, line, last_line: line });
        }
        at += written.len();
    }
    lexemes
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'t str {
        self.rest().lines().next().unwrap_or_default()
    }

    fn is_first_edition(&self) -> bool {
        self.edition == Edition::First
    }

    /// False at the end of the text.
    fn skip_space(&mut self) -> bool {
        let rest = self.rest();
        self.advance(rest.len() - rest.trim_start_matches(|c| self.edition.is_space(c)).len());
        self.at < self.text.len()
    }

    fn advance(&mut self, length: usize) {
        self.line += self.rest()[..length].bytes().filter(|byte| *byte == b'\n').count();
        self.at += length;
    }

    /// Takes the next `length` bytes as a lexeme that stands for `text`.
    fn take_as(&mut self, kind: Kind, length: usize, text: Cow<'t, str>) {
        let at = self.at;
        let line = self.line;
        self.advance(length);
        self.lexemes.push(Lexeme { kind, text, at, line, last_line: self.line });
    }

    fn take(&mut self, kind: Kind, length: usize) {
        self.take_as(kind, length, Cow::Borrowed(&self.rest()[..length]));
    }

    fn read_next(&mut self) {
        if self.read_comment() || self.read_macro() || self.read_string() || self.read_word() {
            return;
        }
        let rest = self.rest();
        let is_javascript = self.language == Language::JavaScript;
        if is_javascript && rest.starts_with('/') && self.expects_a_value() {
            match regex_length(rest) {
                Some(length) => return self.take_string(length),
                None if self.is_first_edition() => {}
                None => return self.take_unclear_line(),
            }
        }
        if is_javascript && !self.is_first_edition() && self.is_at_element() {
            return self.read_element();
        }
        let arrow = (self.language == Language::Go && !self.is_first_edition()).then_some("<-");
        let sign = SIGNS.into_iter().chain(arrow).find(|sign| rest.starts_with(sign));
        self.take(Kind::Sign, sign.map_or(rest.ceil_char_boundary(1), str::len));
    }

    fn read_word(&mut self) -> bool {
        let word = leading_word(self.rest());
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            self.take_as(Kind::Word, word.len(), Cow::Owned(word.to_ascii_lowercase()));
        } else if !word.is_empty() {
            self.take(Kind::Word, word.len());
        }
        !word.is_empty()
    }

    fn read_comment(&mut self) -> bool {
        let rest = self.rest();
        let is_python = self.language == Language::Python;
        let length = if rest.starts_with(if is_python { "#" } else { "//" }) {
            self.rest_of_line().len()
        } else if !is_python && rest.starts_with("/*") {
            block_comment_length(rest, self.language == Language::Rust && !self.is_first_edition())
        } else {
            return false;
        };
        let written = &rest[..length];
        // In C a backslash makes the next line a comment too, and in Java it does not.
        if self.language == Language::LikeC && !self.is_first_edition() && written.ends_with('\\') {
            self.take(Kind::Text, length);
            return true;
        }
        let is_documentation = match self.language {
            Language::Rust => written.starts_with("///") || written.starts_with("//!"),
            Language::Go if written.starts_with("//go:") => true,
            Language::Go => !self.is_first_edition() && is_cgo_preamble(&rest[length..]),
            _ => false,
        };
        let kind = if is_documentation { Kind::Documentation } else { Kind::Comment };
        let words = comment_words(written, self.at, self.line);
        self.lexemes.extend(words.map(|word| Lexeme { kind, ..word }));
        self.advance(length);
        true
    }

    /// In a macro, every parenthesis and some spaces count.
    fn read_macro(&mut self) -> bool {
        let rest = self.rest();
        let is_definition =
            match rest.strip_prefix('#').filter(|_| self.language == Language::LikeC) {
                Some(directive) if self.is_first_edition() => directive.starts_with("define"),
                Some(directive) => directive.trim_start_matches([' ', '\t']).starts_with("define"),
                None => false,
            };
        if is_definition {
            let mut line_ends = rest.match_indices('\n').map(|(at, _)| at);
            let end = line_ends.find(|at| !rest[..*at].ends_with('\\')).unwrap_or(rest.len());
            self.take(Kind::Text, rest[..end].trim_end().len());
        }
        is_definition
    }

    /// Reads code up to the `}` that ends a hole in a template or an element, and not that.
    fn read_hole(&mut self) {
        if self.depth >= DEEPEST {
            return self.take(Kind::Text, self.rest().len());
        }
        self.depth += 1;
        let mut braces = 0;
        while self.skip_space() {
            match self.rest().as_bytes()[0] {
                b'}' if braces == 0 => break,
                b'}' => braces -= 1,
                b'{' => braces += 1,
                _ => {}
            }
            self.read_next();
        }
        self.depth -= 1;
    }

    /// Whether a `/` or a `<` here starts a value, and is no operator.
    fn expects_a_value(&self) -> bool {
        let mut before = self.lexemes.iter().rev().filter(|lexeme| lexeme.kind != Kind::Comment);
        let Some(last) = before.next() else { return true };
        match last.kind {
            Kind::Sign if self.is_first_edition() => {
                !last.is_any(&[")", "]", "}", "<", "++", "--"])
            }
            _ if self.is_first_edition() => last.is_any(&BEFORE_VALUES[..4]),
            Kind::Sign if last.is(")") => is_in_a_condition(before),
            Kind::Sign if last.is("}") => last.line < self.line,
            Kind::Sign => !last.is_any(&["]", "<", "++", "--"]),
            _ => last.is_any(&BEFORE_VALUES) && !before.next().is_some_and(|dot| dot.is(".")),
        }
    }
}

/// Whether the parenthesis that is open after the lexemes `before`, last first, is that of a branch.
fn is_in_a_condition<'l>(before: impl Iterator<Item = &'l Lexeme<'l>>) -> bool {
    let mut open = 1;
    for lexeme in before.take(LONGEST_CONDITION) {
        if open == 0 {
            return lexeme.is_any(&["if", "while", "for"]);
        }
        open += i32::from(lexeme.is(")")) - i32::from(lexeme.is("("));
    }
    false
}

fn leading_word(text: &str) -> &str {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())]
}

fn block_comment_length(rest: &str, can_nest: bool) -> usize {
    let mut open = 1;
    let mut at = 2;
    while open > 0 && at < rest.len() {
        match &rest.as_bytes()[at..] {
            [b'*', b'/', ..] => (open, at) = (open - 1, at + 2),
            [b'/', b'*', ..] if can_nest => (open, at) = (open + 1, at + 2),
            _ => at += 1,
        }
    }
    at
}

/// The comment above `import "C"` is a C program. `after` is what follows one comment.
fn is_cgo_preamble(after: &str) -> bool {
    const LONGEST: usize = 100;
    let mut below = after.lines().skip(1).take(LONGEST);
    below.find(|line| !line.starts_with("//")).is_some_and(|line| line.starts_with("import \"C\""))
}

fn regex_length(rest: &str) -> Option<usize> {
    let mut bytes = rest.bytes().enumerate().skip(1);
    let mut is_in_class = false;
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
