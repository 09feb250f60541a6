//! Dropping the tokens that formatters add and remove: needless parentheses, commas, semicolons
//! and braces.

use std::borrow::Cow;

use super::{Edition, Kind, Language, Lexeme, top_level};

/// Words after which a parenthesis groups, and is no call.
const KEYWORDS: [&str; 22] = [
    "return", "if", "elif", "else", "while", "for", "in", "not", "and", "or", "is", "assert",
    "del", "yield", "await", "async", "import", "with", "except", "raise", "throw", "case",
];

/// How tightly an operator binds. Only those that all our languages order alike have a rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Nothing reaches across it: a bracket, a comma, the end of a statement.
    Edge,
    /// Looser than any operator, or of a rank that is not known.
    Loose,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

struct Style<'c, 't> {
    code: &'c [Lexeme<'t>],
    partners: &'c [Option<usize>],
    language: Language,
}

pub(super) fn without_style<'t>(
    code: Vec<Lexeme<'t>>,
    partners: &[Option<usize>],
    language: Language,
    edition: Edition,
) -> Vec<Lexeme<'t>> {
    if language == Language::Plain {
        return code;
    }
    let style = Style { code: &code, partners, language };
    let mut is_dropped = vec![false; code.len()];
    let mut kept: Vec<Lexeme<'t>> = Vec::with_capacity(code.len());
    for (place, lexeme) in code.iter().enumerate() {
        if let Some(close) = partners[place].filter(|close| style.is_needless_pair(place, *close)) {
            is_dropped[place] = true;
            is_dropped[close] = true;
        }
        let ends_an_arm = is_dropped[place]
            && lexeme.is("}")
            && partners[place].is_some_and(|open| style.follows(open, &["=>"]));
        let mut lexeme = match ends_an_arm {
            true => Lexeme { text: Cow::Borrowed(","), ..lexeme.clone() },
            false if is_dropped[place] => continue,
            false => lexeme.clone(),
        };
        let is_after_a_block =
            language == Language::Rust && kept.last().is_some_and(|last| last.is_any(&["}", ","]));
        if edition > Edition::First && style.is_needed_semicolon(place) {
            kept.push(Lexeme { kind: Kind::Break, ..lexeme });
            continue;
        }
        if lexeme.is(",") && (is_after_a_block || style.is_trailing_comma(place))
            || style.is_optional_semicolon(place)
        {
            continue;
        }
        if language == Language::JavaScript {
            // TypeScript lets a union start with its sign.
            if lexeme.is("|") && style.follows(place, &[":", "=", "(", "<", ",", "=>"]) {
                continue;
            }
            style.respell_for_javascript(place, &mut lexeme);
        }
        match kept.last_mut().filter(|_| language == Language::Python) {
            Some(last) if let Some(more) = continuation(last, &lexeme) => {
                last.text.to_mut().push_str(more);
                last.last_line = lexeme.last_line;
            }
            _ => kept.push(lexeme),
        }
    }
    kept
}

/// Python joins strings that stand side by side. This is what `second` adds to `first`.
fn continuation<'s>(first: &Lexeme<'_>, second: &'s Lexeme<'_>) -> Option<&'s str> {
    let (prefix, content) = second.text.split_once('"').filter(|_| second.kind == Kind::Text)?;
    let is_alike = first.kind == Kind::Text && first.text.split_once('"')?.0 == prefix;
    is_alike.then_some(content)
}

impl<'t> Style<'_, 't> {
    fn before(&self, place: usize) -> Option<&Lexeme<'t>> {
        self.code.get(place.checked_sub(1)?)
    }

    fn follows(&self, place: usize, texts: &[&str]) -> bool {
        self.before(place).is_some_and(|before| before.is_any(texts))
    }

    fn precedes(&self, place: usize, texts: &[&str]) -> bool {
        self.code.get(place + 1).is_some_and(|next| next.is_any(texts))
    }

    /// The places directly inside the pair of brackets from `open` to `close`.
    fn inside(&self, open: usize, close: usize) -> impl Iterator<Item = usize> {
        top_level(self.partners, open + 1, close)
    }

    /// Whether what stands before `place` is a value, so that a bracket there is a call or an index.
    fn follows_a_value(&self, place: usize) -> bool {
        self.before(place).is_some_and(|before| match before.kind {
            Kind::Word => !before.is_any(&KEYWORDS) || self.follows(place - 1, &["."]),
            Kind::Text => true,
            _ => {
                before.is_any(&[")", "]", "}"])
                    || (self.language != Language::Python && before.is_any(&["!", ">"]))
            }
        })
    }

    fn is_needless_pair(&self, open: usize, close: usize) -> bool {
        if close <= open + 1 {
            return false;
        }
        if self.code[open].is("{") && self.language == Language::Rust {
            let is_closure =
                self.follows(open, &["|", "||"]) && self.precedes(close, &[")", ",", ";", "}"]);
            return (is_closure || self.follows(open, &["=>"]))
                && !self.inside(open, close).any(|place| self.code[place].is(";"));
        }
        let is_syntax = !matches!(self.language, Language::Python | Language::Rust | Language::Go)
            && self.follows(open, &["if", "while", "for", "with"]);
        self.code[open].is("(")
            && !self.follows_a_value(open)
            && !is_syntax
            && self.is_needless_group(open, close)
    }

    fn is_needless_group(&self, open: usize, close: usize) -> bool {
        let last = close - usize::from(self.language == Language::JavaScript);
        if self.inside(open, last).any(|place| self.code[place].is(",")) {
            return self.is_bare_tuple(open, close);
        }
        let is_object = self.language == Language::JavaScript && self.code[open + 1].is("{");
        let inner = self
            .inside(open, close)
            .map(|place| self.rank_inside(place))
            .min()
            .unwrap_or(Rank::Atom);
        let left = match self.before(open) {
            Some(before) if !before.opens() && !self.starts_a_condition(open) => {
                self.rank_beside(before)
            }
            _ => Some(Rank::Edge),
        };
        let right = match self.code.get(close + 1) {
            // The next statement, which JavaScript lets start with no semicolon.
            Some(next)
                if next.kind == Kind::Word
                    && next.line > self.code[close].line
                    && rank(next).is_none() =>
            {
                Some(Rank::Edge)
            }
            Some(next) => self.rank_beside(next),
            None => Some(Rank::Edge),
        };
        let is_one_token = close == open + 2;
        match (left, right) {
            _ if is_object => false,
            (Some(left), Some(right)) => {
                // Operators of one rank group from the left, but comparisons may chain.
                inner > left
                    && (inner > right
                        || (inner == right && ![Rank::Comparison, Rank::Loose].contains(&inner)))
            }
            _ => is_one_token && self.language != Language::LikeC,
        }
    }

    /// Whether `place` follows the `if` that starts a statement, or the `in` of a loop.
    fn starts_a_condition(&self, place: usize) -> bool {
        let is_statement = place < 2
            || self.code[place - 2].kind != Kind::Word && !self.follows_a_value(place - 1);
        let ends_header =
            self.partners[place].is_some_and(|close| self.precedes(close, &[":", "{"]));
        ends_header
            && (self.follows(place, &["if"]) && is_statement
                || self.follows(place, &["in"]) && self.is_in_a_for(place))
    }

    fn is_in_a_for(&self, place: usize) -> bool {
        let line = self.code[..place].iter().rev().take_while(|lexeme| lexeme.kind != Kind::End);
        line.take(20).any(|lexeme| lexeme.is("for"))
    }

    /// Python needs no parentheses around a tuple that is all of a target, a value or an import.
    fn is_bare_tuple(&self, open: usize, close: usize) -> bool {
        let starts_statement = self
            .before(open)
            .is_none_or(|before| matches!(before.kind, Kind::End | Kind::Indent | Kind::Dedent));
        let ends_statement = self.code.get(close + 1).is_some_and(|next| next.kind == Kind::End);
        self.language == Language::Python
            && (ends_statement && self.follows(open, &["=", "return", "yield", "import", "del"])
                || starts_statement && self.precedes(close, &["="])
                || self.follows(open, &["for"]) && self.precedes(close, &["in"])
                || self.follows(open, &["with"]) && self.precedes(close, &[":"]))
    }

    fn rank_inside(&self, place: usize) -> Rank {
        let lexeme = &self.code[place];
        match rank(lexeme) {
            // A sign in front of a value, such as a minus.
            Some(Rank::Sum | Rank::Product) if !self.follows_a_value(place) => Rank::Loose,
            Some(rank) => rank,
            None if lexeme.kind == Kind::Text || lexeme.opens() || lexeme.is(".") => Rank::Atom,
            // Two words in a row hold a keyword.
            None if lexeme.kind == Kind::Word
                && !lexeme.is_any(&KEYWORDS)
                && !self.follows_a_value(place) =>
            {
                Rank::Atom
            }
            None => Rank::Loose,
        }
    }

    fn rank_beside(&self, lexeme: &Lexeme<'_>) -> Option<Rank> {
        const EDGES: [&str; 20] = [
            ",", ";", ":", "=", "+=", "-=", "=>", ")", "]", "}", "{", "return", "elif", "while",
            "assert", "raise", "throw", "import", "with", "del",
        ];
        let is_structure = matches!(lexeme.kind, Kind::End | Kind::Indent | Kind::Dedent);
        match rank(lexeme) {
            _ if is_structure || lexeme.is_any(&EDGES) => Some(Rank::Edge),
            _ if lexeme.is_any(&["if", "else", "for", "?"]) && self.language != Language::Rust => {
                Some(Rank::Loose)
            }
            found => found,
        }
    }

    fn is_trailing_comma(&self, place: usize) -> bool {
        let is_before_a_body = self.language == Language::Rust && self.precedes(place, &["{"]);
        if is_before_a_body || self.precedes(place, &[">"]) {
            return true;
        }
        let Some(open) =
            self.partners.get(place + 1).copied().flatten().filter(|open| *open < place)
        else {
            return false;
        };
        // `(a,)` is a tuple, `x[a,]` is indexed by one, and `[a,,]` has a hole.
        let is_only_comma = !self.inside(open, place).any(|other| self.code[other].is(","));
        let makes_a_tuple = match self.language {
            Language::Python if self.code[open].is("[") => self.follows_a_value(open),
            Language::Python | Language::Rust => {
                self.code[open].is("(")
                    && !self.follows_a_value(open)
                    && !self.follows(open, &["import", "with"])
            }
            _ => false,
        };
        !(is_only_comma && makes_a_tuple || self.follows(place, &[",", "["]))
    }

    /// Without it, what follows would be a call, an index or an operand of what stands before it.
    fn is_needed_semicolon(&self, place: usize) -> bool {
        let Some(next) = self.code.get(place + 1).filter(|_| self.is_optional_semicolon(place))
        else {
            return false;
        };
        let would_continue = next.is_any(&["(", "[", "+", "-", "*", "&"])
            || (next.kind == Kind::Text && next.text.starts_with(['`', '/']));
        // In Go a line break ends the statement anyway.
        let is_joined = self.language == Language::JavaScript || next.line == self.code[place].line;
        would_continue
            && is_joined
            && (self.follows_a_value(place) || self.follows(place, &["else"]))
    }

    /// But for those of a `for` header, and one that is the whole body of a branch.
    fn is_optional_semicolon(&self, place: usize) -> bool {
        if !self.code[place].is(";")
            || !matches!(self.language, Language::JavaScript | Language::Go)
        {
            return false;
        }
        let header = place.checked_sub(1).and_then(|last| self.partners[last]);
        let ends_a_do = |open: usize| {
            let body = open.checked_sub(2).and_then(|close| self.partners[close]);
            body.is_some_and(|body| self.follows(body, &["do"]))
        };
        let is_empty_body = header
            .is_some_and(|open| self.follows(open, &["if", "while", "for"]) && !ends_a_do(open));
        let is_empty_clause = self.follows(place, &["(", ";"]) || self.precedes(place, &[")", ";"]);
        !is_empty_body && !is_empty_clause
    }

    fn respell_for_javascript(&self, place: usize, lexeme: &mut Lexeme<'t>) {
        let next = self.code.get(place + 1);
        if lexeme.is("return")
            && next.is_none_or(|next| next.line > lexeme.line || next.is_any(&[";", "}"]))
        {
            lexeme.text = Cow::Borrowed("return;");
        }
        let is_key = self.follows(place, &["{", ","]) && self.precedes(place, &[":"]);
        if let Some(key) = lexeme.text.strip_prefix('"').filter(|_| is_key) {
            lexeme.kind = Kind::Word;
            lexeme.text = Cow::Owned(key.to_owned());
        }
    }
}

fn rank(lexeme: &Lexeme<'_>) -> Option<Rank> {
    Some(match &*lexeme.text {
        _ if lexeme.kind == Kind::Text => return None,
        "or" | "||" => Rank::Or,
        "and" | "&&" => Rank::And,
        "not" => Rank::Not,
        "==" | "!=" | "===" | "!==" | "<=" | "in" | "is" => Rank::Comparison,
        "+" | "-" => Rank::Sum,
        "*" | "/" | "%" | "//" => Rank::Product,
        _ => return None,
    })
}
