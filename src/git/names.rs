//! Any text as one component of a ref or file name.

use crate::model::digest::sha256;

/// Leaves room for a time and an extension within a file name's 255 bytes.
const LONGEST: usize = 160;
const DIGEST_DIGITS: usize = 32;

/// Different texts give names that differ even on a case-insensitive disk. Plain lower-case
/// names stay as they are, and every other byte becomes `%xx`.
pub fn encode(text: &str) -> String {
    let dots_are_safe = !(text.starts_with('.')
        || text.ends_with('.')
        || text.contains("..")
        || text.ends_with(".lock"));
    let mut name = String::new();
    for byte in text.bytes() {
        match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => name.push(char::from(byte)),
            b'.' if dots_are_safe => name.push('.'),
            _ => name += &format!("%{byte:02x}"),
        }
    }
    if name.len() > LONGEST {
        name.truncate(LONGEST - DIGEST_DIGITS - 1);
        name.extend(["+", &sha256(text.as_bytes())[..DIGEST_DIGITS]]);
    }
    name
}

/// Whether `name` holds only what [`encode`] and a time do, and so is one component of a path.
pub fn is_safe_in_path(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.%+".contains(&byte);
    !name.is_empty() && !name.starts_with('.') && name.bytes().all(is_allowed)
}

/// Whether [`encode`] could have made `name`, so that it is safe in a path.
pub fn is_encoded(name: &str) -> bool {
    name.len() <= LONGEST
        && is_safe_in_path(name)
        && !name.contains(char::is_uppercase)
        && gix::validate::tag::name(name.into()).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn names_are_valid_and_distinct(texts in prop::array::uniform2("(é{40})?([aA./%+@{ *]|\\.lock|%41){1,4}")) {
            let [one, other] = texts.each_ref().map(|text| encode(text));
            prop_assert!(is_encoded(&one), "{}", one);
            prop_assert_eq!(one == other, texts[0] == texts[1]);
        }
    }
}
