//! Source code as the tokens that a formatter cannot change, and the blocks that they form.
//!
//! `lexer` cuts the text into words, strings, signs and comments. `layout` adds what Python's line
//! breaks and indentation mean. `blocks` finds the functions and branches, and `neutral` then drops
//! what formatters add and remove. Where a rule is unsure it keeps the token, so a mistake here
//! makes equal code differ, which is the safe way round.
//!
//! There is no grammar. A citation is any run of lines, of code that may not parse just now, and a
//! hook has about a millisecond for it.
//!
//! Stored citations hold digests of these tokens. So a rule that changes any token belongs to a new
//! [`Edition`].

mod blocks;
mod edition;
mod layout;
mod lexer;
mod neutral;
mod outline;

use std::borrow::Cow;

pub use blocks::{Block, Role};
pub use edition::Edition;

/// Deeper blocks count as part of the one around them.
const DEEPEST: usize = 100;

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

/// Its order is part of each token's hash.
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
    /// The end of a JavaScript statement that the next one would otherwise continue.
    Break,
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
    /// False for what stands between lines, such as a Python indent.
    pub is_written: bool,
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
    /// For each block, the place of the one around it.
    parents: Vec<Option<usize>>,
}

impl Code {
    pub fn read(bytes: &[u8], language: Language, edition: Edition) -> Self {
        let text = &*edition.decode(bytes);
        let (comments, mut code): (Vec<_>, Vec<_>) = lexer::lex(text, language, edition)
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
        let mut all = neutral::without_style(code, &partners, language, edition);
        all.extend(comments);
        all.sort_by_key(|lexeme| lexeme.at);
        let mut with_comments: Vec<_> = all.iter().map(Token::of).collect();
        with_comments
            .iter_mut()
            .for_each(|token| token.binds_next |= header_ends.binary_search(&token.at).is_ok());
        let tokens = with_comments.iter().filter(|token| !token.is_comment).copied().collect();
        let (blocks, parents) = nested(blocks);
        Self { tokens, with_comments, blocks, parents }
    }

    /// The blocks around the offset `at`, outermost first.
    pub fn around(&self, at: usize) -> impl DoubleEndedIterator<Item = &Block> {
        let last_opened =
            self.blocks.partition_point(|block| block.inside.start <= at).checked_sub(1);
        let outward = std::iter::successors(last_opened, |place| self.parents[*place]);
        let mut around: Vec<_> = outward.map(|place| &self.blocks[place]).collect();
        around.retain(|block| block.inside.contains(&at));
        around.into_iter().rev()
    }
}

/// Those of `all` that are not too deep, each with the place of the one around it.
fn nested(all: Vec<Block>) -> (Vec<Block>, Vec<Option<usize>>) {
    let mut blocks: Vec<Block> = Vec::new();
    let mut parents = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for block in all {
        while open.pop_if(|outer| blocks[*outer].inside.end <= block.inside.start).is_some() {}
        if open.len() < DEEPEST {
            parents.push(open.last().copied());
            open.push(blocks.len());
            blocks.push(block);
        }
    }
    (blocks, parents)
}

impl Token {
    fn of(lexeme: &Lexeme<'_>) -> Self {
        // FNV-1a. Stored citations hold digests of these values, so it must stay the same.
        let bytes = [lexeme.kind as u8].into_iter().chain(lexeme.text.bytes());
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let is_written = !matches!(lexeme.kind, Kind::Indent | Kind::Dedent | Kind::Break);
        let Lexeme { at, line, last_line, .. } = *lexeme;
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325, step);
        let is_comment = lexeme.kind == Kind::Comment;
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
            is_written,
            is_comment,
            binds_next,
            binds_previous: is_operator,
        }
    }
}

/// For each bracket, the place of the other one of its pair.
fn partners(code: &[Lexeme<'_>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; code.len()];
    let mut open = Vec::new();
    for (place, lexeme) in code.iter().enumerate() {
        if lexeme.opens() {
            open.push(place);
        } else if lexeme.closes()
            && let Some(opener) = open.pop()
        {
            partners[opener] = Some(place);
            partners[place] = Some(opener);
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
        let code = Code::read(text.as_bytes(), Language::of(file), Edition::LATEST);
        code.with_comments.iter().map(|token| token.hash).collect()
    }

    fn without_comments(file: &str, bytes: &[u8]) -> Vec<u64> {
        Code::read(bytes, Language::of(file), Edition::LATEST)
            .tokens
            .iter()
            .map(|token| token.hash)
            .collect()
    }

    #[test]
    fn bytes_that_are_not_utf_8_count_as_they_are() {
        let read = |bytes: &[u8]| without_comments("a.py", bytes);
        assert_ne!(read(b"a = '\xa3'"), read(b"a = '\xa5'"));
        assert_ne!(read(b"f('\x95\\', '# 1')"), read(b"f('\x95\\', '# 2')"));
        assert_eq!(read(b"a = '\xa3' # \xa9"), read(b"a=\"\xa3\""));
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
            (
                "a.jsx",
                "x = <p>One <b>two</b> it's {n}</p>",
                "x = (\n<p>\n One{\" \"}\n <b>two</b> it's{' '}\n {n}\n</p>\n);",
            ),
            (
                "a.tsx",
                "f(<T,>(a: T) => <A b='c' />, 'd')",
                "f(\n<T,>(a: T) => <A\n b=\"c\"\n/>,\n\"d\")",
            ),
            ("a.ts", "f(<T>(a) => <any>a, 'b')", "f(<T>(a) => <any>a, \"b\");"),
            ("a.js", "a;\n[b] = c;", "a\n;[b] = c"),
            ("a.js", "`${s.replace(/\"/g,'}')}`;f('a')", "`${s.replace(/\"/g, \"}\")}`\nf(\"a\")"),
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
            ("a.jsx", "<p>https://a.b {30}</p>", "<p>https://a.b {7}</p>"),
            ("a.jsx", "<p>a /* 1 */</p>", "<p>a /* 2 */</p>"),
            ("a.jsx", "<p>Pay; (now),</p>", "<p>Pay (now),</p>"),
            ("a.jsx", "<p>'a'</p>", "<p>\"a\"</p>"),
            ("a.jsx", "<p>a <b/></p>", "<p>a<b/></p>"),
            ("a.jsx", "<a b=\"\\\" c=\"// 1\"/>", "<a b=\"\\\" c=\"// 2\"/>"),
            ("a.js", "if (a) /b\\//.test(1)", "if (a) /b\\//.test(2)"),
            ("a.js", "throw /a b/", "throw /a  b/"),
            ("a.js", "`${'a b}'}`", "`${'a  b}'}`"),
            ("a.js", "a;\n(b)()", "a\n(b)()"),
            ("a.js", "a; -b", "a -b"),
            ("a.py", "f\"{a[\"# 1\"]}\"\n", "f\"{a[\"# 2\"]}\"\n"),
            ("a.go", "x := a <-b", "x := a < -b"),
            ("a.go", "// #define N 1\nimport \"C\"", "// #define N 2\nimport \"C\""),
            ("a.rs", "/* /* */ \" */ f(\"// 1\");", "/* /* */ \" */ f(\"// 2\");"),
            ("a.c", "# define F(a) a\n", "# define F (a) a\n"),
            ("a.c", "// a \\\nb;", "// a\nb;"),
            ("a.cpp", "u8R\"(\n// 1\n)\"", "u8R\"(\n// 2\n)\""),
            ("a.cs", r#"@"a""\" + "// 1""#, r#"@"a""\" + "// 2""#),
            ("a.cs", r#"$"{a["// 1"]}""#, r#"$"{a["// 2"]}""#),
            ("a.zig", "\\\\ http://a/1\n", "\\\\ http://a/2\n"),
            ("a.sh", "a \\\nb\n", "a \\ \nb\n"),
            ("a.env", "a=b\n", "a=b\u{a0}\n"),
            ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
        ] {
            let [old, new] = [one, other].map(|text| without_comments(file, text.as_bytes()));
            assert_ne!(old, new, "{one}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_read_in_order(
            text in "([aré1(){}\\[\\]:;,.'\"`/*#\\\\|$<>@ \n]|if |def |=>|</a>|'''){0,40}",
            file in prop::sample::select(vec!["a.py", "a.rs", "a.js", "a.go", "a.c", "a"]),
        ) {
            for edition in [Edition::First, Edition::Second] {
                let code = Code::read(text.as_bytes(), Language::of(file), edition);
                prop_assert!(code.tokens.is_sorted_by_key(|token| token.at));
            }
        }
    }
}
