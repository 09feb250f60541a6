//! The paths that callers type.

use super::Api;
use crate::error::{Result, advice, option};
use crate::model::pattern::{Pattern, Scope};

impl Api {
    /// A path or glob that need not exist. Any lines that it names stand for their file.
    pub(super) fn pattern(&self, typed: &str) -> Result<Pattern> {
        Ok(self.patterns(&[typed.to_owned()])?.remove(0))
    }

    /// Like [`Self::pattern`] for each of `typed`, without repeats.
    pub(super) fn patterns(&self, typed: &[String]) -> Result<Vec<Pattern>> {
        let mut patterns = Vec::new();
        for typed in typed {
            let located = self.checkout.locate(typed)?;
            if let Some(other) = &located.at_root {
                self.warn(format!(
                    "{typed} is taken as {}, which does not exist; for the one that does, write {}",
                    located.pattern,
                    self.checkout.as_typed_here(other)
                ));
            }
            patterns.push(located.pattern);
        }
        let mut seen = std::collections::HashSet::new();
        patterns.retain(|pattern| seen.insert(pattern.text.clone()));
        Ok(patterns)
    }

    /// `claim src/auth "my reason"` claims two paths, and only one was meant.
    pub(super) fn warn_of_words(&self, typed: &[String]) {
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

    pub(super) fn scopes<'p>(
        &self,
        patterns: impl IntoIterator<Item = &'p Pattern>,
    ) -> Vec<Scope<'p>> {
        let case = self.checkout.case();
        patterns.into_iter().map(|pattern| Scope::new(pattern, case)).collect()
    }

    /// A test of whether a pattern overlaps any of `patterns`.
    pub(super) fn touching<'p, P: IntoIterator<Item = &'p Pattern>>(
        &self,
        patterns: P,
    ) -> impl Fn(&Pattern) -> bool + use<'p, P> {
        let (scopes, case) = (self.scopes(patterns), self.checkout.case());
        move |other| {
            let other = Scope::new(other, case);
            scopes.iter().any(|scope| scope.overlaps(&other))
        }
    }
}
