//! Spots unmistakable credentials before they enter a permanent history.

use regex_lite::Regex;
use std::collections::HashSet;

use memchr::memmem;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{limits, text};
use crate::error::{Code, Error, Result, advice, option};

/// A provider's token: a prefix, then at least `length` characters of `alphabet`.
struct Shape {
    noun: &'static str,
    prefixes: &'static [&'static str],
    alphabet: fn(&u8) -> bool,
    length: usize,
}

const fn shape(
    noun: &'static str,
    prefixes: &'static [&'static str],
    alphabet: fn(&u8) -> bool,
    length: usize,
) -> Shape {
    Shape { noun, prefixes, alphabet, length }
}

const ALPHANUMERIC: fn(&u8) -> bool = u8::is_ascii_alphanumeric;
const URL_SAFE: fn(&u8) -> bool = |byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
const CAPITALS: fn(&u8) -> bool = |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit();

const SHAPES: &[Shape] = &[
    shape("an AWS access key", &["AKIA", "ASIA"], CAPITALS, 16),
    shape("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], ALPHANUMERIC, 36),
    shape("a GitHub token", &["github_pat_"], URL_SAFE, 60),
    shape("a GitLab token", &["glpat-"], URL_SAFE, 20),
    shape("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], URL_SAFE, 24),
    shape("an Anthropic key", &["sk-ant-"], URL_SAFE, 32),
    shape("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], URL_SAFE, 40),
    shape("an OpenAI key", &["sk-"], ALPHANUMERIC, 48),
    shape("a Stripe key", &["sk_live_", "rk_live_"], ALPHANUMERIC, 24),
    shape("a Google API key", &["AIza"], URL_SAFE, 35),
    shape("an npm token", &["npm_"], ALPHANUMERIC, 36),
    shape("a PyPI token", &["pypi-AgE"], URL_SAFE, 50),
    shape("a Hugging Face token", &["hf_"], ALPHANUMERIC, 34),
];

/// What documentation puts where the random part would be, in lower case.
const FILLERS: &str = "xxxxx 00000000 example your here placeholder redacted replace changeme \
    dummy sample token secret 1234567890 0123456789 abcdefgh aaaaaaaa";
/// No word is this long, and the random part of every credential is.
const RANDOM_RUN: usize = 16;
/// How far past its start a credential is examined, which keeps the scan linear.
const REACH: usize = 400;

/// Whether a write may add a credential.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct SecretPolicy {
    #[serde(default, rename = "allow_secret")]
    pub allow: bool,
}

impl SecretPolicy {
    /// Refuses `text` if it holds a credential that `stored` does not hold already.
    pub fn check(self, noun: &str, text: &str, stored: &str) -> Result<()> {
        if self.allow {
            return Ok(());
        }
        let mut found = credentials(text);
        if !found.is_empty() {
            let known: HashSet<_> = credentials(stored).into_iter().map(|old| old.value).collect();
            found.retain(|new| !known.contains(&new.value));
        }
        let Some(Credential { line, noun: kind, .. }) = found.iter().min_by_key(|new| new.line)
        else {
            return Ok(());
        };
        Err(Error::new(
            Code::Secret,
            format!("line {line} of the {noun} looks like {kind}, and history is permanent"),
            advice![
                "take it out, or pass ",
                option("allow_secret"),
                " if it is not a real credential"
            ],
        ))
    }

    /// An id or a name as it is stored.
    pub fn name(self, noun: &str, typed: &str) -> Result<String> {
        let name = text::single_line(noun, typed, limits::NAME)?;
        self.check(noun, &name, "").map(|()| name)
    }
}

/// `text` without its credentials. A false match costs little here, so more shapes count than in a refusal.
pub fn masked(text: &str) -> String {
    const MASK: &str = "[masked]";
    const SIGNS: [&str; 11] = [
        "pass",
        "secret",
        "token",
        "key",
        "bearer ",
        "authorization",
        "://",
        "eyj",
        "pwd",
        "-u ",
        "--user ",
    ];
    const ASSIGNED: &str = r#"(?i:(?:passw(?:or)?d|_pass|_pwd|passphrase|secret|token|(?:api|access|secret|private)[_ -]?key)["']? ?[=:] ?|password is |--password |(?:-u|--user) [a-z0-9_.@-]+:|bearer |authorization: (?:basic|token) )["']?"#;
    let mut text = anstream::adapter::strip_str(text).to_string();
    for credential in credentials(&text) {
        text = text
            .replace(&credential.value, MASK)
            .replace(&credential.value.replace('_', "\\_"), MASK);
    }
    let lower = text.to_ascii_lowercase();
    if !SIGNS.iter().any(|sign| lower.contains(sign)) {
        return text;
    }
    let patterns = [
        &format!(r#"({ASSIGNED})[^ \t\n"']{{6,}}"#),
        r"(://[^ \n/:@]*:)[^ \n/@]+(@)",
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(?s:.*?)(-----END|$)",
        r"eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]*",
    ];
    let secrets = Regex::new(&patterns.join("|")).expect("the patterns are valid");
    secrets.replace_all(&text, format!("${{1}}${{2}}${{4}}{MASK}${{3}}${{5}}")).into_owned()
}

struct Credential {
    noun: &'static str,
    line: usize,
    value: String,
}

fn credentials(text: &str) -> Vec<Credential> {
    let mut found = credentials_as_written(text);
    // `grep --color` puts its codes in the middle of a token.
    if text.contains('\u{1b}') {
        found.extend(credentials_as_written(&anstream::adapter::strip_str(text).to_string()));
    }
    // Markdown writers escape the underscore.
    if text.contains("\\_") {
        found.extend(credentials_as_written(&text.replace("\\_", "_")));
    }
    found
}

fn credentials_as_written(text: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    for shape in SHAPES {
        for prefix in shape.prefixes {
            for at in memmem::find_iter(text.as_bytes(), prefix) {
                found.extend(token(text, at, prefix, shape).map(|value| (at, shape.noun, value)));
            }
        }
    }
    for at in memmem::find_iter(text.as_bytes(), "-----BEGIN ") {
        found.extend(private_key(text, at).map(|value| (at, "a private key", value)));
    }
    found.sort_unstable();
    let mut line = 1;
    let mut counted_to = 0;
    let with_line = |(at, noun, value): (usize, _, &str)| {
        line += text[counted_to..at].matches('\n').count();
        counted_to = at;
        Credential { noun, line, value: value.to_owned() }
    };
    found.into_iter().map(with_line).collect()
}

fn token<'t>(text: &'t str, at: usize, prefix: &str, shape: &Shape) -> Option<&'t str> {
    let before = &text.as_bytes()[at.saturating_sub(40)..at];
    if before.last().is_some_and(u8::is_ascii_alphanumeric) && !ends_with_escape(before) {
        return None;
    }
    let start = at + prefix.len();
    let length = text[start..].bytes().take(REACH).take_while(shape.alphabet).count();
    let tail = &text[start..start + length];
    // `ASIAPACIFICREGIONALHEADQUARTERS` runs on past where a key would end.
    let is_long_word = !prefix.contains(['-', '_'])
        && length > shape.length
        && tail.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_token = length >= shape.length && !is_long_word && !is_phrase(tail);
    (is_token && !is_placeholder(tail)).then(|| &text[at..start + length])
}

/// Whether the letter or digit that ends `before` only spells a separator or a colour, as in `\n`,
/// `\x20`, `\u0020`, `%20`, `=3D` and `[0;32m`.
fn ends_with_escape(before: &[u8]) -> bool {
    let ends_in_hex_after = |(mark, digits): (&str, usize)| {
        let (start, end) = before.split_at(before.len().saturating_sub(digits));
        start.ends_with(mark.as_bytes()) && end.iter().all(u8::is_ascii_hexdigit)
    };
    let numbered = [("%", 2), ("%25", 2), ("=", 2), (r"\x", 2), (r"\u", 4), (r"\", 3)];
    match before {
        [.., b'\\', _] | [.., b'`', b'n' | b'r' | b't'] => true,
        [code @ .., b'm' | b'K'] => {
            code.iter().rev().find(|byte| !b"0123456789;:".contains(byte)) == Some(&b'[')
        }
        _ => numbered.into_iter().any(ends_in_hex_after),
    }
}

/// `xapp-1234-fix-login-redirect-loop` is a name, not a key.
fn is_phrase(tail: &str) -> bool {
    let letters = |word: &str| word.trim_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_word = |word: &str| {
        let letters = letters(word);
        let is_capitals = letters.bytes().all(|byte| byte.is_ascii_uppercase());
        // Up to two capitals, as in `OAuth2`.
        let small = letters.trim_start_matches(|c: char| c.is_ascii_uppercase());
        let is_plain =
            letters.len() - small.len() <= 2 && small.bytes().all(|byte| byte.is_ascii_lowercase());
        word.len() < RANDOM_RUN && (is_capitals || is_plain)
    };
    // `e2e`, `i18n`, `loginRedirect` and `internationalization` are words too.
    let is_jargon = |word: &str| {
        let is_small = |piece: &str| piece.bytes().all(|byte| byte.is_ascii_lowercase());
        let numeronym = word.len() <= 5 && is_small(&word.replace(char::is_numeric, ""));
        let mut humps = word.split(char::is_uppercase).skip_while(|hump| hump.is_empty());
        numeronym || (word.len() <= 24 && humps.all(|hump| hump.len() >= 3 && is_small(hump)))
    };
    let words = || tail.split(['-', '_']);
    words().all(|word| is_word(word) || is_jargon(word))
        && words().filter(|word| letters(word).len() >= 3).count() >= 2
}

/// Whether `tail` has fillers, and nothing random beside them.
fn is_placeholder(tail: &str) -> bool {
    let whole = tail.to_ascii_lowercase();
    let mut rest = whole.clone();
    for filler in FILLERS.split_whitespace() {
        rest = rest.replace(filler, "-");
    }
    rest != whole && rest.split(['-', '_']).all(|run| run.len() < RANDOM_RUN)
}

/// A PEM header counts only when key material follows it, so prose about the header passes.
fn private_key(text: &str, at: usize) -> Option<&str> {
    let block = &text[at..text.floor_char_boundary(at + REACH)];
    let (label, rest) = block["-----".len()..].split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    // In JSON, `.env` files and URLs the line ends are spelled out.
    let first_line = rest
        .split('\n')
        .flat_map(|line| line.split(r"\n"))
        .flat_map(|line| line.split("%0A"))
        .map(|line| line.trim_end_matches('\\').trim_end_matches(r"\r"))
        .map(|line| line.trim_matches([' ', '\t', '>', '\\']))
        .find(|line| !line.is_empty() && !line.contains(": "))?;
    let material = first_line.split(|c| !is_base64(c)).next()?;
    let is_key = material.len() >= 20 || (material.len() >= 8 && material == first_line);
    (is_key && !is_placeholder(material)).then_some(material)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn check(text: &str, stored: &str) -> Result<()> {
        SecretPolicy::default().check("text", text, stored)
    }

    #[test]
    fn every_shape_is_refused_by_line_and_never_echoed() {
        let header = ["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ");
        let tokens = SHAPES.iter().flat_map(|shape| {
            shape
                .prefixes
                .iter()
                .map(|prefix| format!("{prefix}{}", "Q7".repeat(shape.length.div_ceil(2))))
        });
        let keys = ["\n", r"\n", r"\r\n", r"\\r\\n", "%0A", " ", "\nProc-Type: 4,ENCRYPTED\n\n"]
            .map(|gap| format!("{header}{gap}{}", "Q7".repeat(30)));
        for secret in tokens.chain(keys) {
            for before in [
                "key=",
                r"a\n",
                r"a\t",
                r"a\\n",
                "a`n",
                "Bearer%20",
                "key%253D",
                "key=3D",
                r"\u0020",
                r"\x20",
                r"\040",
                "\u{1b}[1;32m",
                r"\033[0m",
                r"\u001b[K",
                "\u{1b}(B",
            ] {
                let text = format!("intro\n{before}{secret}\n");
                let error = check(&text, "").expect_err(&text);
                assert!(error.message.starts_with("line 2 "), "{text}");
                assert!(!error.message.contains("Q7"));
                assert!(check(&text, &secret).is_ok(), "a stored secret is not added again");
            }
        }
        let highlighted = format!("\u{1b}[31m\u{1b}[Kghp_\u{1b}[m\u{1b}[K{}", "Q7".repeat(18));
        assert!(check(&highlighted, "").is_err());
        assert!(check(&format!("ghp\\_{}", "Q7".repeat(18)), "").is_err());
    }

    #[test]
    fn prose_and_placeholders_pass() {
        for prose in [
            "Tokens start with ghp_ and AWS ids with AKIA.",
            "The file begins with -----BEGIN PRIVATE KEY----- and is kept in the vault.",
            "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----\nXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
            "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A",
            "See the sk-ant-keys-are-rotated-every-ninety-days-or-sooner page.",
            "AKIAIOSFODNN7EXAMPLE and ASIAPACIFICREGIONALHEADQUARTERS",
            "xapp-1234-fix-login-redirect-loop",
            "xapp-1234-add-e2e-and-i18n-tests-for-loginRedirect",
            "xapp-1234-finish-internationalization-on-k8s",
            "glpat-12345678901234567890 AKIA1234567890ABCDEF",
            "glpat-Rotate-Keys-In-Q3-For-2fa",
            "xoxb-YOUR-BOT-TOKEN-GOES-HERE",
            "ghp_YourPersonalAccessTokenGoesHere123456",
            &format!("ghp_{} npm_{}", "x".repeat(36), "0".repeat(36)),
            &format!("xoxb-123456789012-123456789012-{}", "X".repeat(24)),
            &format!("task-{}", "a1".repeat(24)),
        ] {
            assert!(check(prose, "").is_ok(), "{prose}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_random_token_is_no_placeholder(
            token in "AKIA[A-Z2-7]{16}|ghp_[A-Za-z0-9]{36}|glpat-[A-Za-z0-9_-]{20}|xoxb-[0-9]{12}-[0-9]{13}-[A-Za-z0-9]{24}|sk-ant-api03-[A-Za-z0-9_-]{93}AA",
        ) {
            let text = format!("your token here: {token} (example)");
            prop_assert!(check(&text, "").is_err());
        }
    }
}
