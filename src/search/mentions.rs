//! Paths as prose names them.

use std::collections::BTreeSet;

use crate::model::pattern::{Pattern, Shape};

/// Alone, these name no file in particular.
const COMMON_STEMS: [&str; 6] = ["mod", "lib", "main", "index", "__init__", "README"];

pub fn find(text: &str) -> Vec<Pattern> {
    let is_in_path = |c: char| c.is_alphanumeric() || "/._-*@+".contains(c);
    let words = text.split(|c| !is_in_path(c)).map(|word| {
        let word =
            word.trim_start_matches("./").trim_start_matches('@').trim_end_matches(['.', '-']);
        // Markdown's emphasis, and no wildcard.
        word.strip_prefix("**").and_then(|word| word.strip_suffix("**")).unwrap_or(word)
    });
    let is_path = |word: &&str| {
        let has_type =
            word.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
        let is_build_file = word.ends_with("file") && word.starts_with(char::is_uppercase);
        word.len() > 3
            && !word.starts_with("//")
            && (word.contains('/') || has_type || is_build_file)
    };
    let pattern = |word: &str| {
        Pattern::new(word.trim_matches('/').to_owned(), None, word.ends_with('/')).ok()
    };
    // In a code span, a path may have any character.
    let spans =
        text.split('`').skip(1).step_by(2).filter(|span| span.len() < 200 && !span.contains('\n'));
    words
        .chain(spans)
        .filter(is_path)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(pattern)
        .collect()
}

/// Whether `mention` names `path`: as it is, by its last parts, or from the file system's root.
/// `overlaps` tells whether the two share a file.
pub fn is_mention_of(
    mention: &Pattern,
    path: &Pattern,
    overlaps: impl Fn(&Pattern) -> bool,
) -> bool {
    let is_end_of = |short: &str, long: &str| {
        long.strip_suffix(short).is_some_and(|start| start.ends_with('/'))
    };
    let is_common = COMMON_STEMS.contains(&mention.text.split('.').next().unwrap_or_default());
    // `src/` and `*.rs` are about everything, and say nothing of one file.
    let is_wide = mention.shape != Shape::File && !mention.fixed_start().contains('/');
    mention.text == path.text
        || (!is_wide && overlaps(mention))
        || (!is_wide && !is_common && is_end_of(&mention.text, &path.text))
}
