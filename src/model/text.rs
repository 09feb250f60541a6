//! Text as people save it, turned into the one form that padlog stores: UTF-8 with LF.

use std::borrow::Cow;

use super::limits::Limit;
use crate::error::{Code, Error, Result};

/// Reads UTF-8 with or without a BOM, and UTF-16 with one.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] => return Err(bad_encoding("")),
        [0xff, 0xfe, rest @ ..] => Cow::Owned(utf16(rest, u16::from_le_bytes)?),
        [0xfe, 0xff, rest @ ..] => Cow::Owned(utf16(rest, u16::from_be_bytes)?),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => Cow::Borrowed(utf8(rest)?),
    };
    normalize(&text)
}

/// The lines of a log, in which one that was cut in the middle of a character costs only itself.
pub fn decode_lines(bytes: &[u8]) -> Vec<Result<String>> {
    let by_itself = |line: &[u8]| {
        decode(line).map_err(|error| Error { message: "it is not UTF-8 text".into(), ..error })
    };
    match decode(bytes) {
        Ok(text) => text.lines().map(|line| Ok(line.to_owned())).collect(),
        Err(_) => bytes.split(|byte| *byte == b'\n').map(by_itself).collect(),
    }
}

/// Turns CRLF and CR into LF, and refuses NUL.
pub fn normalize(text: &str) -> Result<String> {
    if let Some(at) = text.find('\0') {
        return Err(Error::new(
            Code::BadEncoding,
            format!("line {} has a NUL byte, so this is not UTF-8 text", last_line(&text[..at])),
            SAVE_AS_UTF8,
        ));
    }
    Ok(with_lf(text))
}

/// A title or the like: trimmed, inner spaces collapsed, neither empty nor several lines.
pub fn single_line(noun: &str, text: &str, limit: Limit) -> Result<String> {
    let text = normalize(text)?;
    let problem = match text.trim() {
        "" => "is empty",
        trimmed if trimmed.contains('\n') => "has more than one line",
        trimmed => {
            let line = squeeze(trimmed);
            limit.check(&line)?;
            return Ok(line);
        }
    };
    Err(Error::new(
        Code::BadInput,
        format!("the {noun} {problem}"),
        format!("give a {noun} of one line"),
    ))
}

/// Free text that must say something, trimmed.
pub fn required(noun: &str, text: &str, limit: Limit) -> Result<String> {
    let text = normalize(text.trim())?;
    if text.is_empty() {
        let hint = format!("run the command again with the {noun} in words");
        return Err(Error::new(Code::EmptyInput, format!("the {noun} is empty"), hint));
    }
    limit.check(&text)?;
    Ok(text)
}

/// Whether `text` is one line that was meant as several, written with `\n`. In a code span or a
/// Windows path, that is meant as it stands.
pub fn has_only_escaped_line_breaks(text: &str) -> bool {
    let is_windows_path = |word: &str| {
        let word = word.trim_start_matches(['"', '\'', '(']);
        word.get(1..3) == Some(r":\") || word.starts_with(r".\") || word.starts_with(r"\\")
    };
    let mut words = text.split('`').step_by(2).flat_map(str::split_whitespace);
    !text.trim().contains('\n') && words.any(|word| word.contains(r"\n") && !is_windows_path(word))
}

/// `text` with no tag that a client could take for its own markup. `Vec<T>` and `a < b` stay.
pub fn without_markup(text: &str) -> String {
    let is_tag = |rest: &str| {
        let name = rest
            .split(|c: char| !c.is_ascii_alphanumeric() && !"-_:".contains(c))
            .next()
            .unwrap_or_default();
        rest.starts_with(['/', '|', '!', '?'])
            || (name.len() > 4 && !name.contains("::") && !name.contains(char::is_uppercase))
            || name.len() > 5 && !name.contains(char::is_lowercase)
    };
    text.char_indices()
        .map(|(at, c)| if c == '<' && is_tag(&text[at + 1..]) { '‹' } else { c })
        .collect()
}

/// Collapses each run of whitespace into one space.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line of at most `most` characters, ending in `…` if something was left out.
pub fn abbreviate(text: &str, most: usize) -> String {
    shorten(&squeeze(text), most)
}

/// `5m ago`.
pub fn age(now: jiff::Timestamp, time: jiff::Timestamp) -> String {
    match now.duration_since(time).as_secs() {
        ..60 => "just now".to_owned(),
        seconds @ 60..3_600 => format!("{}m ago", seconds / 60),
        seconds @ 3_600..172_800 => format!("{}h ago", seconds / 3_600),
        seconds => format!("{}d ago", seconds / 86_400),
    }
}

/// `1 line`, `2 lines`.
pub fn counted(count: usize, noun: &str) -> String {
    let count_text = super::limits::grouped(count);
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{count_text} {stem}ies"),
        _ if noun.ends_with("ch") => format!("{count_text} {noun}es"),
        _ => format!("{count_text} {noun}s"),
    }
}

/// `text` as one word of a shell command, for hints that people paste.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@%+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// Whether a terminal would act on `c`, or reorder the text around it.
pub fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes the controls that JSON allows in a string as they are. The value stays the same.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    escape(json, |c| c > '~' && is_terminal_control(c), |c| format!("\\u{:04x}", u32::from(c)))
}

/// `value` as the rest of a line. One that would not survive there becomes a JSON string.
pub fn quoted(value: &str) -> Cow<'_, str> {
    if !value.starts_with('"') && value.trim() == value && !value.contains(char::is_control) {
        return value.into();
    }
    inert_json(&serde_json::Value::from(value).to_string()).into_owned().into()
}

/// The reverse of [`quoted`].
pub fn unquoted(written: &str) -> String {
    written
        .starts_with('"')
        .then(|| serde_json::from_str(written).ok())
        .flatten()
        .unwrap_or_else(|| written.to_owned())
}

/// The first `most` characters, ending in `…` if something was left out. Lines stay lines.
pub fn shorten(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// Replaces each character that `is_unsafe` with its `spelling`.
pub fn escape(
    text: &str,
    is_unsafe: impl Fn(char) -> bool,
    spelling: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { escaped.push_str(&spelling(c)) } else { escaped.push(c) }
    }
    escaped.into()
}

const SAVE_AS_UTF8: &str = "save it as UTF-8 (`iconv -f ENCODING -t utf-8`) and try again";

fn with_lf(text: &str) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

fn last_line(text: &str) -> usize {
    with_lf(text).matches('\n').count() + 1
}

fn bad_encoding(before: &str) -> Error {
    let message = format!("line {} is neither UTF-8 nor UTF-16 with a BOM", last_line(before));
    Error::new(Code::BadEncoding, message, SAVE_AS_UTF8)
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes)
        .map_err(|error| bad_encoding(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| bad_encoding(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(bad_encoding(&text)) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn refusals_name_the_line() {
        for bytes in [&b"a\r\nb\rcaf\xe9"[..], b"a\nb\nc\0", b"\xff\xfe\n\0\n\0\x00\xd8"] {
            assert!(decode(bytes).unwrap_err().message.starts_with("line 3 "));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_way_to_save_a_text_reads_the_same(
            text in "[a-cé漢😀 \t\n]{0,40}",
            line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        ) {
            let saved = text.replace('\n', line_end);
            let marked = format!("\u{feff}{saved}");
            for bytes in [
                saved.into_bytes(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                marked.into_bytes(),
            ] {
                prop_assert_eq!(&decode(&bytes).unwrap(), &text);
            }
        }
    }
}
