//! A file, a directory or a glob, relative to the repository root, and whether two overlap.

mod glob;
mod overlap;
mod scope;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::glob::Glob;
pub use self::scope::{Case, Scope};
use super::keyword::keywords;
use super::limits;
use crate::error::Result;

/// The whole repository.
pub const ROOT: &str = ".";

keywords! {
    Shape, "kind of path" {
        File = "file",
        /// It covers all below it.
        Directory = "directory",
        Glob = "glob",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    pub text: String,
    pub shape: Shape,
}

impl Pattern {
    pub fn file(path: impl Into<String>) -> Self {
        Self { text: path.into(), shape: Shape::File }
    }

    /// Reads a normalised path. `on_disk` is what exists under that very name, and
    /// `slashed` is whether it was typed with a slash at its end.
    pub fn new(mut text: String, on_disk: Option<Shape>, slashed: bool) -> Result<Self> {
        limits::PATH.check(&text)?;
        let shape = match on_disk {
            Some(shape) => shape,
            None if !Glob::parse(&text)?.is_literal() => Shape::Glob,
            None if !slashed && looks_like_file(&text) => Shape::File,
            None => Shape::Directory,
        };
        if shape == Shape::Glob && slashed {
            text.push_str("/**");
        }
        Ok(Self { text, shape })
    }

    /// The leading directories that hold no wildcard. It is empty for the root.
    pub fn fixed_start(&self) -> &str {
        scope::fixed_start(&self.text, self.shape)
    }
}

/// For a path that does not exist yet: `a.rs`, `Dockerfile` and `LICENSE` are files.
fn looks_like_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.contains('.')
        || name.bytes().all(|byte| byte.is_ascii_uppercase())
        || (name.starts_with(char::is_uppercase) && name.ends_with("file"))
}

/// The directories above `path`, nearest first, ending with the root as `""`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain((!path.is_empty()).then_some(""))
}

/// Whether `path` is `directory` or lies below it.
pub fn contains(directory: &str, path: &str) -> bool {
    directory.is_empty()
        || path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::error::Code;

    fn pattern(text: &str) -> Pattern {
        let on_disk = (text == ROOT).then_some(Shape::Directory);
        Pattern::new(text.trim_end_matches('/').into(), on_disk, text.ends_with('/')).unwrap()
    }

    impl Pattern {
        fn overlap(&self, other: &Self) -> Option<String> {
            let [ours, theirs] = [self, other].map(|one| Scope::new(one, Case::Sensitive));
            ours.overlap(&theirs).map(Into::into)
        }
    }

    #[test]
    fn overlap_is_exact() {
        for (one, other, example) in [
            ("src/*.rs", "src/x/y.md", None),
            ("**/*.md", "src/**", Some("src/x.md")),
            ("**/*.md", "**/*.rs", None),
            ("**/*.md", "src/main.rs", None),
            ("**/*.md", "Dockerfile", None),
            ("src/{auth,db}", "src/db/*.rs", Some("src/db/x.rs")),
            ("**/*.md", "docs", Some("docs/x.md")),
            ("src/auth", "src/auth/token.rs", Some("src/auth/token.rs")),
            ("src/auth", "src/authz", None),
            ("v1.2", "v1.2/*.md", Some("v1.2/x.md")),
            (".", "a/b.rs", Some("a/b.rs")),
            ("crates/*/", "crates/a/src/lib.rs", Some("crates/a/src/lib.rs")),
            ("app/[id]/page.tsx", "app/i/page.tsx", None),
            ("app/[id]/**", "app/[id]/page.tsx", Some("app/[id]/page.tsx")),
            ("src/*.[ch]", "src/a.{h,rs}", Some("src/a.h")),
            ("v[0-9].md", "v[!0-4].md", Some("v5.md")),
            ("caf?.md", "café.md", Some("café.md")),
        ] {
            assert_eq!(
                pattern(one).overlap(&pattern(other)).as_deref(),
                example,
                "{one} and {other}"
            );
            assert_eq!(pattern(other).overlap(&pattern(one)).is_some(), example.is_some());
        }
    }

    #[test]
    fn braces_that_would_explode_are_refused() {
        for text in ["{a,b}".repeat(40), "{a,".repeat(200) + &"}".repeat(200) + &"{a,b}".repeat(9)]
        {
            assert_eq!(Pattern::new(text, None, false).unwrap_err().code, Code::TooLarge);
        }
    }

    const GLOB: &str =
        "(\\*\\*/)?(([ab?]|\\{a,bb\\}|\\[a-a\\]){1,2}/){0,1}(\\*\\*/)?[ab]?\\*[ab?]?(/\\*\\*)?";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn globset_agrees(one in GLOB, other in GLOB, paths in prop::collection::vec("([ab]{1,2}/){0,3}[ab]{1,3}", 30)) {
            let matchers = [&one, &other].map(|glob| {
                globset::GlobBuilder::new(glob).literal_separator(true).build().unwrap().compile_matcher()
            });
            let both_match = |path: &String| matchers.iter().all(|matcher| matcher.is_match(path));
            match pattern(&one).overlap(&pattern(&other)) {
                Some(example) => prop_assert!(both_match(&example), "{}", example),
                None => prop_assert!(!paths.iter().any(both_match)),
            }
            for path in &paths {
                let covered = pattern(&one).overlap(&Pattern::file(path)).is_some();
                let is_its_directory = contains(path, pattern(&one).fixed_start());
                prop_assert_eq!(covered, matchers[0].is_match(path) || is_its_directory, "{}", path);
            }
        }
    }
}
