//! Telling which statements concern some paths, also after their code has moved there, without
//! checking every statement.

use std::cell::OnceCell;

use super::Checker;
use crate::api::Api;
use crate::model::evidence::{Citation, Origin};
use crate::model::pattern::{Pattern, Shape};
use crate::store::FileSet;

pub struct Lookout<'a> {
    patterns: &'a [Pattern],
    is_wanted: Box<dyn Fn(&Pattern) -> bool + 'a>,
    committed: OnceCell<FileSet>,
    has_new_file: OnceCell<bool>,
    pub checker: Checker<'a>,
}

impl Api {
    pub(in crate::api) fn lookout<'a>(&'a self, patterns: &'a [Pattern]) -> Lookout<'a> {
        let (committed, has_new_file) = Default::default();
        let is_wanted = Box::new(self.touching(patterns));
        Lookout { patterns, is_wanted, committed, has_new_file, checker: self.checker() }
    }
}

impl Lookout<'_> {
    pub fn is_wanted(&self, subject: &Pattern) -> bool {
        (self.is_wanted)(subject)
    }

    /// A quick test that passes every subject of a statement which may concern the paths.
    pub fn may_concern(&self, subject: &Pattern) -> bool {
        let may_have_left = |file: &str| {
            self.is_gone(file) || (self.has_new_file() && self.checker.trail.is_dirty(file))
        };
        self.is_wanted(subject) || (subject.shape == Shape::File && may_have_left(&subject.text))
    }

    /// Whether `file`, or else the code that is cited in it, has moved to the paths.
    pub fn has_arrived(
        &mut self,
        file: &str,
        origin: &Origin,
        citation: Option<&Citation>,
    ) -> bool {
        let base = self
            .checker
            .trail
            .base(citation.and_then(|cited| cited.origin.as_ref()).unwrap_or(origin));
        if self.is_gone(file) && !self.has_new_file() {
            let moves = self.checker.trail.committed(base);
            if let Some(name) = moves.renamed.get(file) {
                return self.is_wanted(&Pattern::file(name));
            }
            if base.is_some()
                && !moves.touched.iter().any(|name| self.is_wanted(&Pattern::file(name)))
            {
                return false;
            }
        }
        let now = match citation {
            Some(citation) => Some(self.checker.check(citation).file),
            None => self.checker.new_name(origin, file),
        };
        now.is_some_and(|file| self.is_wanted(&Pattern::file(file)))
    }

    fn is_gone(&self, file: &str) -> bool {
        !self.is_committed(file) && !self.checker.api.checkout.has(file)
    }

    /// Whether the paths hold a file that HEAD lacks, or may. Uncommitted work may have moved code there.
    fn has_new_file(&self) -> bool {
        let is_new = |pattern: &Pattern| {
            !self.is_committed(&pattern.text)
                && self.checker.api.checkout.has(pattern.fixed_start())
        };
        *self.has_new_file.get_or_init(|| self.patterns.iter().any(is_new))
    }

    pub fn is_committed(&self, file: &str) -> bool {
        self.committed.get_or_init(|| self.checker.api.store.committed_files()).has(file)
    }
}
