//! Telling a prompt that asks for something from one that only lets the agent go on.

/// A prompt of these words alone says nothing that is worth keeping.
const FILLER: &str = "a again ahead all alright and approved awesome carry changes commit continue cool do done \
    fine for go going good great hello hi it its just keep lgtm lets looks me next nice no nope now ok okay on \
    perfect please pls proceed push right run s so sounds sure tests thank thanks that thats the then this thx to \
    try up works y yeah yep yes you";
/// In a script without spaces, so many characters say more than "yes".
const FEWEST_CHARACTERS: usize = 6;
const QUESTION_WORDS: [&str; 8] =
    ["how", "what", "why", "where", "which", "who", "when", "explain"];
const LINKS: [&str; 7] = ["also", "and", "but", "no", "actually", "oh", "wait"];

fn words(prompt: &str) -> impl Iterator<Item = String> {
    prompt
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

pub fn says_something(prompt: &str) -> bool {
    let first = prompt.split_whitespace().next().unwrap_or_default();
    let is_slash_command = first.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
    let is_telling = |word: &String| {
        FILLER.split(' ').all(|filler| filler != word) && word.parse::<u32>().is_err()
    };
    let is_sentence = words(prompt).nth(1).is_some()
        || (!prompt.is_ascii() && prompt.chars().count() >= FEWEST_CHARACTERS);
    !is_slash_command && is_sentence && words(prompt).any(|word| is_telling(&word))
}

/// It asks for knowledge, and not for work.
pub fn is_inquiry(prompt: &str) -> bool {
    // "Can you tell me how" has it later.
    let opening = if prompt.trim_end().ends_with('?') { 5 } else { 1 };
    words(prompt).take(opening).any(|word| QUESTION_WORDS.contains(&&*word))
}

/// It adds to what was asked before.
pub fn is_follow_up(prompt: &str) -> bool {
    words(prompt).next().is_some_and(|word| LINKS.contains(&&*word))
}

/// The last line of `message`, if that is a question.
pub fn closing_question(message: &str) -> Option<&str> {
    let line = message.trim().lines().last()?;
    line.trim_end_matches(['*', '_', ')', ' ']).ends_with(['?', '？', '؟']).then(|| line.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_a_request() {
        for prompt in [
            "Cap the fare",
            "use pence",
            "/src/fare.rs is wrong",
            "运费不能超过九十元",
            "No, keep the API",
        ] {
            assert!(says_something(prompt), "{prompt}");
        }
        for prompt in [
            "",
            "yes, go on",
            "Thanks, that looks good. Please commit it",
            "/compact keep the plan",
            "sí",
            "继续",
            "do 2",
        ] {
            assert!(!says_something(prompt), "{prompt}");
        }
    }

    #[test]
    fn what_ends_in_a_question() {
        assert_eq!(closing_question("Done.\n\n**Shall I push?**\n"), Some("**Shall I push?**"));
        assert_eq!(closing_question("Why? Because of rounding."), None);
        assert_eq!(closing_question("```rust\nread()?\n```"), None);
    }
}
