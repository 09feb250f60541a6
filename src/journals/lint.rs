//! Checking the form and size of journals.

use serde::Serialize;

use super::{Whose, peer_named};
use crate::error::Result;
use crate::store::journals::format::Issue;
use crate::store::journals::{JournalRef, Volume};
use crate::workspace::Workspace;

const ISSUES_SHOWN: usize = 50;

#[derive(Debug)]
pub enum LintTarget {
    One(Whose),
    All,
}

#[derive(Debug, Serialize)]
pub struct Lint {
    pub files: usize,
    pub total_issues: usize,
    pub reports: Vec<Report>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// A file, or a name that `git show` takes.
    pub path: String,
    /// The first few.
    pub issues: Vec<Issue>,
}

impl Lint {
    /// Checks text from anywhere, which needs no repository.
    pub fn of_file(path: &str, text: &str) -> Self {
        Self::of(vec![Report { path: path.to_owned(), issues: Volume::parse(text).issues }])
    }

    fn of(mut reports: Vec<Report>) -> Self {
        let total_issues = reports.iter().map(|report| report.issues.len()).sum();
        reports.iter_mut().for_each(|report| report.issues.truncate(ISSUES_SHOWN));
        Self { files: reports.len(), total_issues, reports }
    }
}

pub fn lint_journals(ws: &Workspace, target: &LintTarget) -> Result<Lint> {
    let journal_refs = match target {
        LintTarget::One(whose) => {
            let journal_ref = peer_named(ws, whose)?.journal_ref;
            vec![(journal_ref.key.clone(), Ok(journal_ref))]
        }
        LintTarget::All => ws.store.journal_refs()?,
    };
    let report = |(key, journal_ref): (String, Result<JournalRef>)| {
        let issues = match journal_ref.and_then(|journal_ref| ws.store.live_journal(&journal_ref)) {
            Ok(live) => live?.issues,
            Err(error) => vec![Issue { line: 0, message: error.message }],
        };
        Some(Report { path: crate::store::journals::live_path(&key), issues })
    };
    Ok(Lint::of(journal_refs.into_iter().filter_map(report).collect()))
}
