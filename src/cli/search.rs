//! `search` and `about`.

use std::process::ExitCode;

use super::{Call, positive, prose};
use crate::error::Result;
use crate::search::ItemKind;
use crate::views::{AboutRequest, SearchRequest};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padlog search why do callbacks not retry
  padlog search '\"connection reset\" upload' --kind fact --path src/net")]
pub struct Search {
    /// A question, words, an identifier or an error message; put \"a phrase\" in double quotes
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(hide = true)]
    more: Vec<String>,
    /// Only pad, fact, journal or finding
    #[arg(long, value_name = "K")]
    kind: Option<ItemKind>,
    /// Only what is about this path or glob, or names it
    #[arg(long, value_name = "P")]
    path: Option<String>,
    /// Only since then: 30m, 2h, a date or a time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Show at most N [default: 8]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
    /// Include trash, and what is forgotten or superseded
    #[arg(long)]
    all: bool,
}

impl Search {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { query, more, kind, path, since, limit, all } = self;
        let query = prose::join(query, &more);
        call.answer(|api| api.search(&SearchRequest { query, kind, path, since, limit, all }))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog about src/auth\n  padlog about src/auth/mod.rs:40-52")]
pub struct About {
    /// Files, directories or quoted globs
    #[arg(required = true, value_name = "PATH[:LINES]")]
    paths: Vec<String>,
}

impl About {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| api.about(&AboutRequest { paths: self.paths }))
    }
}
