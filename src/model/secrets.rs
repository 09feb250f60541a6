//! Spots unmistakable credentials before they enter a permanent history.

use schemars::JsonSchema;
use serde::Deserialize;

use memchr::memmem;

use crate::error::{Error, Result};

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
        let mut found = credentials(text).peekable();
        if found.peek().is_none() {
            return Ok(());
        }
        let known: std::collections::HashSet<_> =
            credentials(stored).map(|old| old.value).collect();
        let Some(first) = found.filter(|new| !known.contains(new.value)).min_by_key(|new| new.at)
        else {
            return Ok(());
        };
        let line = text[..first.at].matches('\n').count() + 1;
        Err(Error::refused(
            "secret",
            format!(
                "line {line} of the {noun} looks like {}, and history is permanent",
                first.noun
            ),
            "take it out, or pass --allow-secret if it is not a real credential",
        ))
    }
}

struct Credential<'t> {
    noun: &'static str,
    at: usize,
    value: &'t str,
}

fn credentials(text: &str) -> impl Iterator<Item = Credential<'_>> {
    let tokens = SHAPES.iter().flat_map(move |shape| {
        shape.prefixes.iter().flat_map(move |prefix| {
            memmem::find_iter(text.as_bytes(), prefix)
                .filter_map(move |at| token(text, at, prefix, shape))
        })
    });
    let keys =
        memmem::find_iter(text.as_bytes(), "-----BEGIN ").filter_map(|at| private_key(text, at));
    tokens.chain(keys)
}

/// How far past its start a credential is examined, which keeps the scan linear.
const REACH: usize = 400;

fn token<'t>(text: &'t str, at: usize, prefix: &str, shape: &Shape) -> Option<Credential<'t>> {
    if text.as_bytes()[..at].last().is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let start = at + prefix.len();
    let length = text[start..].bytes().take(REACH).take_while(shape.alphabet).count();
    // `sk-ant-keys-are-rotated-every-ninety-days` is a name, not a key.
    let tail = &text[start..start + length];
    let is_phrase = tail.contains(['-', '_'])
        && tail
            .split(['-', '_'])
            .all(|word| word.len() < 16 && word.bytes().all(|b| b.is_ascii_lowercase()));
    (length >= shape.length && !is_phrase).then(|| Credential {
        noun: shape.noun,
        at,
        value: &text[at..start + length],
    })
}

/// A PEM header counts only when key material follows it, so prose about the header passes.
fn private_key(text: &str, at: usize) -> Option<Credential<'_>> {
    let block = &text[at..text.floor_char_boundary(at + REACH)];
    let (label, rest) = block["-----".len()..].split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    // In JSON and `.env` files the line ends are written as `\n`.
    let first_line = rest
        .split('\n')
        .flat_map(|line| line.split(r"\n"))
        .map(|line| line.trim_matches([' ', '\t', '>']))
        .find(|line| !line.is_empty() && !line.contains(": "))?;
    let material = first_line.split(|c| !is_base64(c)).next()?;
    let is_key = material.len() >= 20 || (material.len() >= 8 && material == first_line);
    is_key.then_some(Credential { noun: "a private key", at, value: material })
}

#[cfg(test)]
mod tests {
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
        let keys = ["\n", r"\n", " ", "\nProc-Type: 4,ENCRYPTED\n\n"]
            .map(|gap| format!("{header}{gap}{}", "Q7".repeat(30)));
        for secret in tokens.chain(keys) {
            let text = format!("intro\nkey={secret}\n");
            let error = check(&text, "").unwrap_err();
            assert!(error.message.starts_with("line 2 "), "{secret}");
            assert!(!error.message.contains("Q7"));
            assert!(check(&text, &secret).is_ok(), "a stored secret is not added again");
        }
    }

    #[test]
    fn prose_about_keys_passes() {
        for prose in [
            "Tokens start with ghp_ and AWS ids with AKIA.",
            "The file begins with -----BEGIN PRIVATE KEY----- and is kept in the vault.",
            "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
            "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A",
            "See the sk-ant-keys-are-rotated-every-ninety-days-or-sooner page.",
        ] {
            assert!(check(prose, "").is_ok(), "{prose}");
        }
    }
}
