//! Text given as the words of the command line, quoted or not.

/// Lets text start with a hyphen, as `- a list item` does, but never takes a mistyped option.
pub fn word(typed: &str) -> Result<String, &'static str> {
    let name = typed.split('=').next().unwrap_or(typed);
    let is_option = name.starts_with('-')
        && name.trim_start_matches('-').starts_with(char::is_alphabetic)
        && !name.contains(char::is_whitespace);
    if is_option { Err("there is no such option") } else { Ok(typed.to_owned()) }
}

pub fn join(first: String, more: &[String]) -> String {
    more.iter().fold(first, |text, word| text + " " + word)
}

/// The words, if there are any.
pub fn optional(words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| words.join(" "))
}
