//! The ids of items: `F1`, `T012a`, `ABC-7`, `2.1`.

/// Emphasis, brackets and punctuation, which may stand around an id.
const AROUND: [char; 13] = ['~', '*', '_', '`', '[', ']', '(', ')', '#', ':', '.', ',', '"'];
const MOST_LETTERS: usize = 8;

/// The id that a task's text starts with.
pub fn leading(text: &str) -> Option<&str> {
    let mut words = text.split_whitespace().filter(|word| !super::PARALLEL.contains(word));
    let first = words.next()?;
    let is_label = first.trim_matches(AROUND).eq_ignore_ascii_case("task");
    named(if is_label { words.next()? } else { first })
}

/// `word` without what is around it, if that leaves an id.
pub fn named(word: &str) -> Option<&str> {
    let id = word.trim().trim_matches(AROUND);
    let letters = letters(id);
    let is_one_case =
        letters.len() <= 2 || !letters.contains(char::is_lowercase) || letters.ends_with('-');
    let number = &id[letters.len()..];
    // `T012a` is an id, and `30s` is a time.
    let number = match letters {
        "" => number,
        _ => number.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(number),
    };
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    (letters.len() <= MOST_LETTERS && is_one_case && number.split('.').all(is_digits)).then_some(id)
}

/// What comes before the number. Ids with the same letters are of one series.
pub fn letters(id: &str) -> &str {
    let end = id.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(id.len());
    let has_dash = end > 0 && id[end..].starts_with('-');
    &id[..end + usize::from(has_dash)]
}
