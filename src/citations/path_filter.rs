//! Telling which statements concern some paths, also after their code has moved there, without
//! checking every statement.

use std::cell::OnceCell;

use crate::checkout::Version;
use crate::evidence::Checker;
use crate::evidence::FileSet;
use crate::model::evidence::{Citation, Origin};
use crate::model::pattern::{Pattern, Shape};
use crate::store::facts::Pinned;
use crate::workspace::Workspace;

pub struct PathFilter<'a> {
    ws: &'a Workspace,
    patterns: &'a [Pattern],
    is_wanted: Box<dyn Fn(&Pattern) -> bool + 'a>,
    committed: OnceCell<FileSet>,
    has_new_file: OnceCell<bool>,
    moves: OnceCell<Vec<(String, String)>>,
    pub checker: Checker<'a>,
}

/// With more facts and findings, checking all after each commit would hold up a hook.
const MOST_FOLLOWED: usize = 300;

/// From which file to which cited code has moved by HEAD.
fn committed_moves_of_code(ws: &Workspace) -> Vec<(String, String)> {
    let Some(head) = ws.checkout.head().commit else { return Vec::new() };
    let derive = || {
        let is_file = |subject: &Pattern| subject.shape == Shape::File;
        let (facts, total) = ws.store.facts_about(is_file, Pinned::LikeOthers, MOST_FOLLOWED)?;
        let findings = if total > MOST_FOLLOWED {
            return Ok(Vec::new());
        } else {
            ws.store.findings_about(is_file)?
        };
        let cited = facts
            .iter()
            .flat_map(|fact| &fact.statement.citations)
            .chain(findings.iter().filter_map(|one| one.note.citation.as_deref()));
        let mut checker = ws.checker_of(Version::Commit(head));
        let moved = |citation| {
            let checked = checker.check(citation);
            Some((checked.moved_from_file?, checked.file))
        };
        Ok(cited.take(MOST_FOLLOWED).filter_map(moved).collect())
    };
    let inputs = format!("{head} {:?}", ws.store.tips_of_evidence());
    ws.store
        .cache()
        .memo(&format!("moved code {}", ws.worktree.path), &inputs, derive)
        .unwrap_or_default()
}

impl<'a> PathFilter<'a> {
    pub fn new(ws: &'a Workspace, patterns: &'a [Pattern]) -> Self {
        Self {
            ws,
            patterns,
            is_wanted: Box::new(ws.touching(patterns)),
            committed: OnceCell::new(),
            has_new_file: OnceCell::new(),
            moves: OnceCell::new(),
            checker: ws.checker(),
        }
    }

    pub fn is_wanted(&self, subject: &Pattern) -> bool {
        (self.is_wanted)(subject)
    }

    /// A quick test that passes every subject of a statement which may concern the paths.
    pub fn may_concern(&self, subject: &Pattern) -> bool {
        let may_have_left = |file: &str| {
            self.is_gone(file)
                || self.has_sent_code(file)
                || (self.has_new_file() && self.checker.renames.is_dirty(file))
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
            .renames
            .base(citation.and_then(|cited| cited.origin.as_ref()).unwrap_or(origin));
        if self.is_gone(file) && !self.has_new_file() && !self.has_sent_code(file) {
            let moves = self.checker.renames.committed(base);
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

    /// Whether commits have moved cited code from `file` to the paths.
    fn has_sent_code(&self, file: &str) -> bool {
        let moves = self.moves.get_or_init(|| committed_moves_of_code(self.ws));
        moves.iter().any(|(from, to)| from == file && self.is_wanted(&Pattern::file(to)))
    }

    fn is_gone(&self, file: &str) -> bool {
        !self.is_committed(file) && !self.ws.checkout.has(file)
    }

    /// Whether the paths hold a file that HEAD lacks, or may. Uncommitted work may have moved code there.
    fn has_new_file(&self) -> bool {
        let is_new = |pattern: &Pattern| {
            !self.is_committed(&pattern.text) && self.ws.checkout.has(pattern.fixed_start())
        };
        *self.has_new_file.get_or_init(|| self.patterns.iter().any(is_new))
    }

    pub fn is_committed(&self, file: &str) -> bool {
        self.committed
            .get_or_init(|| FileSet::committed(&self.ws.checkout, &self.ws.store.cache()))
            .has(file)
    }
}
