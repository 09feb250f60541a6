//! Checking the form and size of journals.

use serde::Serialize;

use super::Whose;
use crate::api::Api;
use crate::error::Result;
use crate::store::journals::format::Issue;
use crate::store::journals::{Shelf, Volume};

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

impl Api {
    pub fn lint_journals(&self, target: &LintTarget) -> Result<Lint> {
        let shelves = match target {
            LintTarget::One(whose) => {
                let shelf = self.peer(whose)?.shelf;
                vec![(shelf.key.clone(), Ok(shelf))]
            }
            LintTarget::All => self.store.shelves()?,
        };
        let report = |(key, shelf): (String, Result<Shelf>)| {
            let issues = match shelf.and_then(|shelf| self.store.live_journal(&shelf)) {
                Ok(live) => live?.issues,
                Err(error) => vec![Issue { line: 0, message: error.message }],
            };
            Some(Report { path: crate::store::journals::live_path(&key), issues })
        };
        Ok(Lint::of(shelves.into_iter().filter_map(report).collect()))
    }
}
