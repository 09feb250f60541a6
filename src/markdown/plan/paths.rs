//! The words of an item that are written like paths.

pub struct Named<'t> {
    pub path: &'t str,
    /// It is one even if there is no such file yet. `and/or` and `fare.total` are not.
    pub is_certain: bool,
}

pub fn named_in(text: &str) -> impl Iterator<Item = Named<'_>> {
    text.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter_map(named)
}

fn named(word: &str) -> Option<Named<'_>> {
    let is_code = word.contains('`');
    let path = match word.split('`').nth(1).filter(|_| word.matches('`').count() > 1) {
        Some(code) => code,
        None => word
            .trim_start_matches(['(', '"', '\'', '`'])
            .trim_end_matches([')', '"', '\'', '`', '.', ':']),
    };
    let path = path.strip_prefix("**").and_then(|bold| bold.strip_suffix("**")).unwrap_or(path);
    let path = path.strip_prefix("./").unwrap_or(path);
    let name = path.rsplit('/').next()?.split(':').next()?;
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_lowercase = extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let has_extension = is_lowercase && extension.len() <= 4;
    let has_folder = path.contains('/');
    let is_outside =
        path.starts_with(['/', '~', '@']) || path.contains("..") || path.contains("//");
    if is_outside || path.contains(['<', '=', '"']) || !(is_code || has_folder || has_extension) {
        return None;
    }
    let is_certain = match has_folder {
        true => has_extension || name.is_empty() || name.contains('*'),
        false => has_extension && is_code,
    };
    path.contains(char::is_alphanumeric).then_some(Named { path, is_certain })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_told_from_other_words() {
        let text = "Cap `src/fare.rs:10`, (lib/a.py) and/or docs/. See plan.md, `new.py`, `src/**`, \
                    https://a.b/c.html /api/users ../up.rs `fare.total()` 1.5";
        let found: Vec<_> = named_in(text).map(|named| (named.path, named.is_certain)).collect();
        let expected = [
            ("src/fare.rs:10", true),
            ("lib/a.py", true),
            ("and/or", false),
            ("docs/", true),
            ("plan.md", false),
            ("new.py", true),
            ("src/**", true),
            ("fare.total()", false),
        ];
        assert_eq!(found, expected);
    }
}
