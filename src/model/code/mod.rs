//! Source code as the tokens that a formatter cannot change, and the blocks that they form.
//!
//! `lexer` cuts the text into words, strings, signs and comments. `layout` adds what Python's line
//! breaks and indentation mean. `blocks` finds the functions and branches, and `neutral` then drops
//! what formatters add and remove. Where a rule is unsure it keeps the token, so a mistake here
//! makes equal code differ, which is the safe way round.
//!
//! There is no grammar. A citation is any run of lines, of code that may not parse just now, and a
//! hook has about a millisecond for it.

mod blocks;
mod layout;
mod lexer;
mod neutral;
mod outline;

use std::borrow::Cow;

pub use blocks::{Block, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    Rust,
    JavaScript,
    Go,
    /// Another with C's comments, strings and braces.
    LikeC,
    /// Each line is one token, with its indentation.
    Plain,
}

impl Language {
    pub fn of(path: &str) -> Self {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        match &*extension.to_ascii_lowercase() {
            "py" | "pyi" | "pyw" | "bzl" => Self::Python,
            "rs" => Self::Rust,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::JavaScript,
            "go" => Self::Go,
            "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "hh" | "java" | "cs" | "proto" | "json"
            | "jsonc" | "zig" => Self::LikeC,
            _ => Self::Plain,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Word,
    Text,
    Sign,
    /// One word of a comment.
    Comment,
    /// One word of Rust's documentation, which is part of the code as a docstring is.
    Documentation,
    /// The end of a Python statement.
    End,
    Indent,
    Dedent,
}

#[derive(Clone, Debug)]
struct Lexeme<'t> {
    kind: Kind,
    text: Cow<'t, str>,
    /// Its offset in the source.
    at: usize,
    line: usize,
    last_line: usize,
}

impl Lexeme<'_> {
    fn is(&self, text: &str) -> bool {
        self.kind != Kind::Text && self.text == text
    }

    fn is_any(&self, texts: &[&str]) -> bool {
        self.kind != Kind::Text && texts.contains(&&*self.text)
    }

    fn opens(&self) -> bool {
        self.kind == Kind::Indent || self.is_any(&["(", "[", "{"])
    }

    fn closes(&self) -> bool {
        self.kind == Kind::Dedent || self.is_any(&[")", "]", "}"])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub hash: u64,
    pub at: usize,
    pub line: usize,
    pub last_line: usize,
    /// 1 if it is a Python indent, and -1 if it is a dedent. Neither is written on any line.
    pub nesting: i8,
    pub is_comment: bool,
    /// Whether it makes what comes after it, or before it, part of something larger: an operator,
    /// or the header of a branch that has no braces.
    pub binds_next: bool,
    pub binds_previous: bool,
}

#[derive(Debug, Default)]
pub struct Code {
    pub tokens: Vec<Token>,
    pub with_comments: Vec<Token>,
    /// In the order in which they open.
    pub blocks: Vec<Block>,
}

impl Code {
    pub fn read(text: &str, language: Language) -> Self {
        let (comments, mut code): (Vec<_>, Vec<_>) = lexer::lex(text, language)
            .into_iter()
            .partition(|lexeme| matches!(lexeme.kind, Kind::Comment | Kind::Documentation));
        if language == Language::Python {
            code = layout::with_structure(text, code);
        }
        let partners = partners(&code);
        let blocks = match language {
            Language::Plain => outline::find(&code),
            _ => blocks::find(&code, &partners, language),
        };
        let is_branch = |open: usize| {
            open > 0 && code[open].is("(") && code[open - 1].is_any(&["if", "while", "for"])
        };
        let has_headers = matches!(language, Language::JavaScript | Language::LikeC);
        let closers = (0..code.len()).filter(|place| {
            has_headers && partners[*place].is_some_and(|open| open < *place && is_branch(open))
        });
        let header_ends: Vec<_> = closers.map(|place| code[place].at).collect();
        let mut all = neutral::without_style(code, &partners, language);
        all.extend(comments);
        all.sort_by_key(|lexeme| lexeme.at);
        let mut with_comments: Vec<_> = all.iter().map(Token::of).collect();
        with_comments
            .iter_mut()
            .for_each(|token| token.binds_next |= header_ends.binary_search(&token.at).is_ok());
        let tokens = with_comments.iter().filter(|token| !token.is_comment).copied().collect();
        Self { tokens, with_comments, blocks }
    }

    /// The blocks around the offset `at`, outermost first.
    pub fn around(&self, at: usize) -> impl DoubleEndedIterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.inside.contains(&at))
    }
}

impl Token {
    fn of(lexeme: &Lexeme<'_>) -> Self {
        // FNV-1a. Stored citations hold digests of these values, so it must stay the same.
        let bytes = [lexeme.kind as u8].into_iter().chain(lexeme.text.bytes());
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let nesting = i8::from(lexeme.kind == Kind::Indent) - i8::from(lexeme.kind == Kind::Dedent);
        let Lexeme { at, line, last_line, .. } = *lexeme;
        let (hash, is_comment) =
            (bytes.fold(0xcbf2_9ce4_8422_2325, step), lexeme.kind == Kind::Comment);
        let is_operator = lexeme.kind == Kind::Sign
            && lexeme.is_any(&[
                "&&", "||", "??", "+", "-", "/", "%", "==", "===", "!=", "!==", "|", ".",
            ])
            || lexeme.kind == Kind::Word && lexeme.is_any(&["and", "or"]);
        let binds_next =
            is_operator || (!is_comment && lexeme.is_any(&["else", "not", "!", "=", "return"]));
        Self {
            hash,
            at,
            line,
            last_line,
            nesting,
            is_comment,
            binds_next,
            binds_previous: is_operator,
        }
    }
}

/// For each bracket, the place of the other one of its pair.
fn partners(code: &[Lexeme<'_>]) -> Vec<Option<usize>> {
    let (mut partners, mut open) = (vec![None; code.len()], Vec::new());
    for (place, lexeme) in code.iter().enumerate() {
        if lexeme.opens() {
            open.push(place);
        } else if lexeme.closes()
            && let Some(opener) = open.pop()
        {
            (partners[opener], partners[place]) = (Some(place), Some(opener));
        }
    }
    partners
}

/// The places from `from` up to `to` that no bracket between the two encloses.
fn top_level(partners: &[Option<usize>], from: usize, to: usize) -> impl Iterator<Item = usize> {
    let next = |place: &usize| Some(partners.get(*place)?.unwrap_or(0).max(*place) + 1);
    std::iter::successors(Some(from), next).take_while(move |place| *place < to)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hashes(file: &str, text: &str) -> Vec<u64> {
        Code::read(text, Language::of(file)).with_comments.iter().map(|token| token.hash).collect()
    }

    #[test]
    fn what_a_formatter_does_changes_nothing() {
        for (file, one, other) in [
            ("a.py", "if (a):\n    f('x', b)\n", "if a:\n\tf(\n\t\t\"x\",\n\t\tb,\n\t)\n"),
            ("a.py", "def f(): return (a, b)\n", "def f():\n  return a, b\n"),
            ("a.py", "x = a and \\\n  b  #why\n", "x = (\n  a and b\n)  # why\n"),
            ("a.py", "x = 'it\\'s ' 'so'\n", "x = \"it's so\"\n"),
            ("a.py", "def f():\n    '''A\n    b. '''\n", "def f():\n  \"\"\"A\n  b.\"\"\"\n"),
            ("a.py", "from a import b, c\n", "from a import (\n  b,\n  c,\n)\n"),
            ("a.js", "f(x => a && b || c, {'k': 1})\n", "f((x) => (a && b) || c, { k: 1 });\n"),
            (
                "a.ts",
                "let f: (a: A) => B | C = `${a+1}`",
                "let f: (\n a: A,\n) => | B | C = `${\n a + 1\n}`",
            ),
            ("a.js", "do { a } while (b);", "do { a } while (b)"),
            ("a.py", "x = f'{a+1}'\n", "x = f\"{a + 1}\"\n"),
            ("a.rs", "match a { B => { c() } D => e }", "match a {\n  B => c(),\n  D => e,\n}"),
            ("a.rs", "fn f<'a>() { g(|x| x + 1) }", "fn f<'a,>() {\n g(|x| {\n x + 1\n })\n}"),
            ("a.c", "/* one\n * two */ return (a);", "// one two\nreturn a;"),
        ] {
            assert_eq!(hashes(file, one), hashes(file, other), "{one}");
        }
    }

    #[test]
    fn what_only_looks_like_style_is_a_change() {
        for (file, one, other) in [
            ("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"),
            ("a.py", "x = (a,)\n", "x = (a)\n"),
            ("a.py", "x[a,]\n", "x[a]\n"),
            ("a.py", "f((a, b))\n", "f(a, b)\n"),
            ("a.py", "f(a)\n", "f\n(a)\n"),
            ("a.py", "assert (a, b)\n", "assert a, b\n"),
            ("a.py", "x = (a, b), c\n", "x = a, b, c\n"),
            ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
            ("a.py", "x = f'{a}'\n", "x = '{a}'\n"),
            ("a.py", "x = f'{{a b}}'\n", "x = f'{{a  b}}'\n"),
            ("a.py", "x = f'{a = }'\n", "x = f'{a=}'\n"),
            ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
            ("a.py", "x = a - (b - c)\n", "x = a - b - c\n"),
            ("a.py", "x = (a < b) < c\n", "x = a < b < c\n"),
            ("a.py", "x = (not a) == b\n", "x = not a == b\n"),
            ("a.py", "x = (a + b).c\n", "x = a + b.c\n"),
            ("a.js", "return\nx", "return x"),
            ("a.js", "if (a); b()", "if (a) b()"),
            ("a.js", "x = /a b/", "x = /a  b/"),
            ("a.js", "f(() => ({}))", "f(() => {})"),
            ("a.js", "x = (new A).b", "x = new A.b"),
            ("a.rs", "x = 'a';", "x = \"a\";"),
            ("a.rs", "x = r#\"a\" b\"#;", "x = r#\"a\"  b\"#;"),
            ("a.rs", "(a.f)(b);", "a.f(b);"),
            ("a.c", "a - -b;", "a--b;"),
            ("a.c", "#define SQ(a) ((a) * (a))\n", "#define SQ(a) (a * a)\n"),
            ("a.c", "#define F(a) a\n", "#define F (a) a\n"),
            ("a.cs", r#"x = @"C:\" + "a b";"#, r#"x = @"C:\" + "a  b";"#),
            ("a.c", "// a\nb;", "// a b;"),
            ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
        ] {
            assert_ne!(hashes(file, one), hashes(file, other), "{one}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_read_in_order(
            text in "([aré1(){}\\[\\]:;,.'\"`/*#\\\\|$ \n]|if |def |=>|'''){0,40}",
            file in prop::sample::select(vec!["a.py", "a.rs", "a.js", "a.go", "a.c", "a"]),
        ) {
            let code = Code::read(&text, Language::of(file));
            prop_assert!(code.tokens.is_sorted_by_key(|token| token.at));
        }
    }
}
