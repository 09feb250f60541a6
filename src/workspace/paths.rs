//! The paths that callers type.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::{Context, Workspace};
use crate::error::{Result, advice, option};
use crate::model::evidence::Lines;
use crate::model::pattern::{Pattern, Scope};

/// A longer list comes from a program, which gives whole paths.
const MOST_LOOKED_UP: usize = 20;

/// What becomes of the one file whose path ends in a typed path that does not exist.
#[derive(Clone, Copy, PartialEq)]
enum Namesakes {
    Named,
    Included,
}

pub struct TypedPath {
    pub pattern: Pattern,
    pub lines: Option<Lines>,
}

impl Workspace {
    /// A path or glob that need not exist. Any lines that it names stand for their file.
    pub fn pattern(&self, typed: &str) -> Result<Pattern> {
        Ok(self.patterns(&[typed.to_owned()])?.remove(0))
    }

    /// Like [`Self::pattern`] for each of `typed`, without repeats.
    pub fn patterns(&self, typed: &[String]) -> Result<Vec<Pattern>> {
        Ok(distinct_patterns(&self.read_paths(typed, Namesakes::Named)?))
    }

    /// For a question, whose answer must not be "clear" because a file was given by its name alone.
    pub fn asked_patterns(&self, typed: &[String]) -> Result<Vec<Pattern>> {
        Ok(distinct_patterns(&self.asked_paths(typed)?))
    }

    /// Like [`Self::asked_patterns`], with the lines and the repeats.
    pub fn asked_paths(&self, typed: &[String]) -> Result<Vec<TypedPath>> {
        self.read_paths(typed, Namesakes::Included)
    }

    fn read_paths(&self, typed: &[String], namesakes: Namesakes) -> Result<Vec<TypedPath>> {
        let tracked = LazyCell::new(|| self.or_warn(self.checkout.tracked_files()));
        let mut paths = Vec::new();
        for (place, typed) in typed.iter().enumerate() {
            let located = self.checkout.locate(typed)?;
            if let Some(other) = &located.at_root {
                self.warn(format!(
                    "{typed} is taken as {}, which does not exist; for the one that does, write {}",
                    located.pattern,
                    self.checkout.as_typed_here(other)
                ));
            }
            let lines = located.lines;
            paths.push(TypedPath { pattern: located.pattern, lines });
            let Some(ending) = located.ending.filter(|_| place < MOST_LOOKED_UP) else { continue };
            let ending = format!("/{ending}");
            match tracked.iter().filter(|file| file.ends_with(&ending)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] if namesakes == Namesakes::Included => {
                    self.hint(format!("there is no {typed} here, so {only} is looked at too"));
                    paths.push(TypedPath { pattern: Pattern::file(only), lines });
                }
                ref files => {
                    let files: Vec<_> = files
                        .iter()
                        .take(3)
                        .map(|file| self.checkout.as_typed_here(file))
                        .collect();
                    self.warn(format!(
                        "{typed} is taken as a new file; for one that exists, write {}",
                        files.join(" or ")
                    ));
                }
            }
        }
        Ok(paths)
    }

    /// The workspace of the one other checkout that all of `typed` lead into, and those paths as they are
    /// found from there. It is another worktree, or a repository that is nested in this one or around it.
    pub fn where_paths_lead(&self, typed: &[String]) -> Option<(Self, Vec<String>)> {
        let root = self.checkout.other_root_of(typed.first()?)?;
        if typed[1..].iter().any(|path| self.checkout.other_root_of(path).as_ref() != Some(&root)) {
            return None;
        }
        let is_nested = root.starts_with(self.root());
        let there = self.at(root)?;
        let is_related =
            is_nested || there.local_dir() == self.local_dir() || there.session.is_some();
        let absolute =
            |path: &String| self.checkout.absolute(path.as_ref()).to_string_lossy().into_owned();
        is_related.then(|| (there, typed.iter().map(absolute).collect()))
    }

    /// `typed` in groups, one for each checkout that they lead into.
    pub fn by_checkout(&self, typed: &[String]) -> Vec<Vec<String>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for path in typed {
            groups.entry(self.checkout.other_root_of(path)).or_default().push(path.clone());
        }
        groups.into_values().collect()
    }

    /// Makes a request where its `paths` lead, so that what an agent says stays with its work.
    pub fn following<T>(
        &self,
        paths: &[String],
        request: impl FnOnce(&Self, &[String]) -> Result<T>,
    ) -> Result<T> {
        let Some((there, paths)) = self.where_paths_lead(paths) else {
            return request(self, paths);
        };
        let outcome = request(&there, &paths);
        there.take_notices().into_iter().for_each(|notice| self.notify(notice));
        outcome
    }

    /// The same caller in another directory.
    pub fn at(&self, directory: std::path::PathBuf) -> Option<Self> {
        Self::open(&Context { directory, ..self.context.clone() }).ok()
    }

    /// `claim src/auth "my reason"` claims two paths, and only one was meant.
    pub fn warn_of_words(&self, typed: &[String]) {
        for (place, typed) in typed.iter().enumerate() {
            let is_bare_word = typed.chars().all(char::is_lowercase);
            let is_prose = typed.contains(' ') || (place > 0 && is_bare_word);
            if is_prose && self.checkout.locate(typed).is_ok_and(|found| !found.exists) {
                let problem = format!("\"{typed}\" is claimed as a path, and there is none");
                self.warn(advice![
                    problem,
                    "; if it is the reason, release it and use ",
                    option("reason")
                ]);
            }
        }
    }

    pub fn scopes<'p>(&self, patterns: impl IntoIterator<Item = &'p Pattern>) -> Vec<Scope<'p>> {
        let case = self.checkout.case();
        patterns.into_iter().map(|pattern| Scope::new(pattern, case)).collect()
    }

    /// A test of whether a pattern overlaps any of `patterns`.
    pub fn touching<'p, P: IntoIterator<Item = &'p Pattern>>(
        &self,
        patterns: P,
    ) -> impl Fn(&Pattern) -> bool + use<'p, P> {
        let scopes = self.scopes(patterns);
        let case = self.checkout.case();
        move |other| {
            let other = Scope::new(other, case);
            scopes.iter().any(|scope| scope.overlaps(&other))
        }
    }
}

pub fn distinct_patterns(paths: &[TypedPath]) -> Vec<Pattern> {
    let mut seen = HashSet::new();
    let patterns = paths.iter().map(|path| &path.pattern);
    patterns.filter(|pattern| seen.insert(&pattern.text)).cloned().collect()
}
