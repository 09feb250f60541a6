//! Cutting text into the words that are indexed and asked for.

use unicode_normalization::char::is_combining_mark;

use crate::model::words::fold;

/// A longer run is a hash or an encoding, and its start is enough to find it.
const LONGEST_WORD: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Words {
    /// In order: `RetryPolicy` is two words, and a script without spaces is overlapping pairs.
    pub sequence: Vec<String>,
    /// Other forms: an identifier as one word, and the single characters of such a script.
    pub forms: Vec<String>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || is_combining_mark(c);
        let mut rest = text;
        while let Some(start) = rest.find(is_in_word) {
            let length = rest[start..].find(|c| !is_in_word(c)).unwrap_or(rest.len() - start);
            let run;
            (run, rest) = rest[start..].split_at(length);
            if let Some((before, name)) = language_name(run, rest) {
                words.add_run(before);
                words.sequence.push(name);
            } else {
                words.add_run(run);
            }
        }
        words
    }

    fn add_run(&mut self, run: &str) {
        let characters: Vec<_> = run.chars().collect();
        for piece in characters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(piece[0]) {
                self.add_unspaced(piece)
            } else {
                self.add_identifier(piece)
            }
        }
    }

    fn add_unspaced(&mut self, characters: &[char]) {
        self.sequence.extend(characters.windows(characters.len().min(2)).map(word));
        if characters.len() > 1 {
            self.forms.extend(characters.chunks(1).map(word));
        }
    }

    fn add_identifier(&mut self, characters: &[char]) {
        let first = self.sequence.len();
        for part in characters.split(|c| *c == '_').filter(|part| !part.is_empty()) {
            let mut start = 0;
            for at in 1..part.len() {
                let before = part[at - 1];
                let here = part[at];
                // `HTTPServer` has two parts, and `OAuth`, `URLs` and `E0502` have one.
                let ends_capitals = at - start > 1
                    && part[at + 1..].iter().take_while(|c| c.is_lowercase()).count() > 1;
                let starts_number = at - start > 1
                    && before.is_alphabetic()
                    && part[at..].iter().all(|c| c.is_numeric());
                if starts_number
                    || (here.is_uppercase() && (before.is_lowercase() || ends_capitals))
                {
                    self.sequence.push(word(&part[start..at]));
                    start = at;
                }
            }
            self.sequence.push(word(&part[start..]));
        }
        if self.sequence.len() > first + 1 {
            self.forms.push(self.sequence[first..].concat().chars().take(LONGEST_WORD).collect());
        }
    }
}

/// `C++`, `C#` and `F#` are words of their own. If `run` ends in one that goes on `after` it, this
/// is the rest of the run and that word.
fn language_name<'r>(run: &'r str, after: &str) -> Option<(&'r str, String)> {
    let before = run.strip_suffix(|last: char| last.is_ascii_alphabetic())?;
    let (ending, next) = match after.strip_prefix("++") {
        Some(next) => ("plusplus", next),
        None => ("sharp", after.strip_prefix('#')?),
    };
    // `main.c#L10` is a link.
    let is_apart = before.chars().next_back().is_none_or(is_unspaced)
        && !next.starts_with(|first: char| first.is_ascii_alphabetic());
    is_apart.then(|| (before, fold(&run[before.len()..]) + ending))
}

fn word(characters: &[char]) -> String {
    fold(&String::from_iter(characters.iter().take(LONGEST_WORD)))
}

/// Chinese, Japanese, Thai, Lao, Khmer and Burmese, and Korean, whose particles join their words.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_and_unspaced_scripts_come_apart() {
        for (text, sequence, forms) in [
            ("RetryPolicy retry_policy", "retry policy retry policy", "retrypolicy retrypolicy"),
            ("HTTPServer OAuth2 URLs E0502", "http server oauth 2 urls e0502", "httpserver oauth2"),
            ("C, c++17 用C#写 count++ a.c#L1", "c cplusplus 17 用 csharp 写 count a c l1", ""),
            ("src/a-b.rs", "src a b rs", ""),
            ("用JWT认证失败", "用 jwt 认证 证失 失败", "认 证 失 败"),
        ] {
            let words = Words::of(text);
            assert_eq!([words.sequence.join(" "), words.forms.join(" ")], [sequence, forms]);
        }
    }
}
