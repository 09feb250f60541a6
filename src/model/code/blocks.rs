//! The functions, types and branches of a file, as far as their headers tell.

use std::ops::Range;

use super::{Kind, Language, Lexeme, top_level};

pub(super) const BRANCHES: [&str; 15] = [
    "if", "elif", "else", "for", "while", "loop", "do", "try", "except", "catch", "finally",
    "with", "match", "switch", "case",
];
const DEFINERS: [&str; 10] =
    ["def", "fn", "func", "function", "class", "struct", "enum", "trait", "mod", "interface"];
/// How far back a header's start is looked for, which keeps the search linear.
const LONGEST_HEADER: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its code runs only on a condition, or many times. This is its keyword.
    Branch(String),
    Named(String),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub role: Role,
    /// The offsets of its body.
    pub inside: Range<usize>,
    /// Where its header starts.
    pub first_line: usize,
    pub last_line: usize,
}

pub(super) fn find(
    code: &[Lexeme<'_>],
    partners: &[Option<usize>],
    language: Language,
) -> Vec<Block> {
    let block = |open: usize| {
        let is_python = language == Language::Python;
        let is_block = if is_python { code[open].kind == Kind::Indent } else { code[open].is("{") };
        let close = partners[open].filter(|_| is_block)?;
        // A Python header has an end of its own, just before the indent.
        let start =
            header_start(code, partners, open.checked_sub(usize::from(is_python))?, language)?;
        let header: Vec<_> = top_level(partners, start, open).map(|place| &code[place]).collect();
        Some(Block {
            role: role(&header, language)?,
            inside: code[open].at..code[close].at + 1,
            first_line: code[start].line,
            last_line: code[close].last_line,
        })
    };
    (0..code.len()).filter_map(block).collect()
}

fn header_start(
    code: &[Lexeme<'_>],
    partners: &[Option<usize>],
    end: usize,
    language: Language,
) -> Option<usize> {
    // The bounds after Rust's `where` have lines and commas of their own.
    let earlier = std::iter::successors(end.checked_sub(1), |place| {
        partners[*place].unwrap_or(*place).min(*place).checked_sub(1)
    });
    let mut statement = earlier
        .take(LONGEST_HEADER)
        .take_while(|place| !code[*place].opens() && !code[*place].is_any(&[";", "}"]));
    let bounds =
        (language == Language::Rust).then(|| statement.find(|place| code[*place].is("where")));
    let mut start = bounds.flatten().unwrap_or(end);
    for _ in 0..LONGEST_HEADER {
        let Some(before) = start.checked_sub(1).map(|place| &code[place]) else { break };
        // Rust ends each statement with a sign, and only an attribute with none.
        let is_on_a_new_line = language != Language::Python
            && (language != Language::Rust || before.is("]"))
            && before.last_line < code[start].line
            && (before.kind != Kind::Sign || before.closes())
            && code[start].kind == Kind::Word
            && !code[start].is_any(&["extends", "implements", "throws"]);
        let is_next_member = before.is(",") && language == Language::JavaScript;
        let ends_a_statement =
            matches!(before.kind, Kind::End | Kind::Dedent) || before.is_any(&[";", "}"]);
        if before.opens() || ends_a_statement || is_on_a_new_line || is_next_member {
            break;
        }
        start = partners[start - 1].unwrap_or(start - 1);
    }
    (start < end).then_some(start)
}

fn role(header: &[&Lexeme<'_>], language: Language) -> Option<Role> {
    let keyword = header.iter().find(|lexeme| !lexeme.is("async"))?;
    if keyword.is_any(&BRANCHES) {
        return Some(Role::Branch(keyword.text.to_string()));
    }
    if header.iter().take(2).any(|lexeme| lexeme.is("impl")) {
        let unbounded = header.iter().take_while(|lexeme| !lexeme.is("where"));
        let words = unbounded.filter(|lexeme| lexeme.kind == Kind::Word);
        return Some(Role::Named(words.map(|word| &*word.text).collect::<Vec<_>>().join(" ")));
    }
    let pairs = || header.iter().zip(&header[1..]);
    let defined = pairs().find(|(first, next)| first.is_any(&DEFINERS) && next.kind == Kind::Word);
    let assigned_or_called = || {
        pairs().find(|(name, next)| {
            name.kind == Kind::Word && !name.is_any(&DEFINERS) && next.is_any(&["(", "=", ":"])
        })
    };
    let name = defined.map(|(_, name)| name).or_else(|| Some(assigned_or_called()?.0))?;
    // The braces of a closure or of a match arm come and go with the length of the line.
    let is_rust_value = (language == Language::Rust
        && header.iter().any(|lexeme| lexeme.is_any(&["|", "||"])))
        || (header.last()?.is("=>") && !header.iter().any(|lexeme| lexeme.is("=")));
    (defined.is_some() || !is_rust_value).then(|| Role::Named(name.text.to_string()))
}
