//! JSX, in whose text a `//` or a quote is only text.
//!
//! Formatters wrap that text anew, and write a space at a line's end as `{" "}`. So each word is a
//! lexeme, and so is a space that JSX keeps beside a tag or a hole.

use std::borrow::Cow;

use super::{Kind, Lexeme, Lexer, leading_word};

const SPELLED_SPACES: [&str; 2] = ["{\" \"}", "{' '}"];

enum Tag {
    Opening,
    Closing,
    SelfClosing,
}

impl<'t> Lexer<'t> {
    /// TypeScript also starts a cast or a generic function with `<`, and closes neither with a tag.
    pub(super) fn is_at_element(&self) -> bool {
        let Some(tag) = self.rest().strip_prefix('<').filter(|_| self.expects_a_value()) else {
            return false;
        };
        let name = tag_name(tag);
        let after = tag[name.len()..].trim_start();
        let closed =
            || self.text.split("</").skip(1).map(|rest| tag_name(rest.trim_start())).collect();
        match leading_word(after) {
            _ if after.starts_with('>') => self.closed_tags.get_or_init(closed).contains(name),
            _ if ["", "const", "keyof", "typeof", "readonly"].contains(&name) => false,
            "" if after.starts_with('<') => self.closed_tags.get_or_init(closed).contains(name),
            "" => after.starts_with(['/', '{']),
            word => word != "extends",
        }
    }

    pub(super) fn read_element(&mut self) {
        let mut open = 0_usize;
        while self.at < self.text.len() {
            match self.read_tag() {
                Tag::Opening => open += 1,
                Tag::Closing => open = open.saturating_sub(1),
                Tag::SelfClosing => {}
            }
            if open == 0 {
                break;
            }
            self.read_children();
        }
    }

    fn read_tag(&mut self) -> Tag {
        let is_closing = self.rest().starts_with("</");
        self.take(Kind::Sign, 1);
        let mut type_arguments = 0;
        while self.skip_space() {
            let rest = self.rest();
            match rest.as_bytes()[0] {
                b'>' if type_arguments == 0 => break,
                b'{' => self.read_braces(),
                // A backslash is itself here, and the string may span lines.
                quote @ (b'"' | b'\'') => {
                    let end = rest[1..].find(char::from(quote)).map_or(rest.len(), |end| end + 1);
                    let value = format!("\"{}", &rest[1..end]);
                    self.take_as(Kind::Text, rest.len().min(end + 1), value.into());
                }
                _ if self.read_comment() || self.read_word() => {}
                sign => {
                    type_arguments += i32::from(sign == b'<') - i32::from(sign == b'>');
                    self.take(Kind::Sign, rest.ceil_char_boundary(1));
                }
            }
        }
        let is_self_closing = self.lexemes.last().is_some_and(|last| last.is("/"));
        if self.rest().starts_with('>') {
            self.take(Kind::Sign, 1);
        }
        match (is_closing, is_self_closing) {
            (true, _) => Tag::Closing,
            (false, true) => Tag::SelfClosing,
            (false, false) => Tag::Opening,
        }
    }

    fn read_braces(&mut self) {
        self.take(Kind::Sign, 1);
        self.read_hole();
        if self.rest().starts_with('}') {
            self.take(Kind::Sign, 1);
        }
    }

    /// Reads text and holes up to the next tag.
    fn read_children(&mut self) {
        let mut is_after_a_word = false;
        loop {
            let space = self.skip_text_space();
            let rest = self.rest();
            let is_end_of_word = |c| c == '<' || c == '{' || self.edition.is_space(c);
            let word = &rest[..rest.find(is_end_of_word).unwrap_or(rest.len())];
            // Two words always have a space between them.
            if !is_after_a_word || word.is_empty() {
                self.lexemes.extend(space);
            }
            is_after_a_word = !word.is_empty();
            if is_after_a_word {
                self.take_as(Kind::Text, word.len(), format!(">{word}").into());
            } else if rest.starts_with('{') {
                self.read_braces();
            } else {
                return;
            }
        }
    }

    /// Returns the space that is left of it. JSX drops white space that holds a line break.
    fn skip_text_space(&mut self) -> Option<Lexeme<'t>> {
        let mut space = None;
        loop {
            let at = self.at;
            let line = self.line;
            let spelled = SPELLED_SPACES.iter().find(|spelled| self.rest().starts_with(*spelled));
            match spelled {
                Some(spelled) => self.advance(spelled.len()),
                None => drop(self.skip_space()),
            }
            if self.at == at {
                return space;
            }
            if self.line == line {
                space.get_or_insert(Lexeme {
                    kind: Kind::Text,
                    text: Cow::Borrowed("> "),
                    at,
                    line,
                    last_line: line,
                });
            }
        }
    }
}

fn tag_name(text: &str) -> &str {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$.:-".contains(c);
    let name = &text[..text.find(|c| !is_in_name(c)).unwrap_or(text.len())];
    if name.starts_with(|first: char| first.is_ascii_digit() || first == '-') { "" } else { name }
}
