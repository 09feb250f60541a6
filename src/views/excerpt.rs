//! Lines of a file, for showing a finding in its place.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::model::evidence::Source;
use crate::model::text::shorten;
use crate::workspace::Workspace;

const CONTEXT: usize = 3;
const MOST_LINES: usize = 400;
const LONGEST_LINE: usize = 500;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ExcerptRequest {
    /// From the repository's root.
    pub file: String,
    pub line: Option<usize>,
    pub line_end: Option<usize>,
    /// The first line to give, for going on where an excerpt ended.
    pub from: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Excerpt {
    pub first_line: usize,
    pub lines: Vec<String>,
    pub omitted: usize,
}

/// Only files that git tracks or would track: nothing ignored, nothing in `.git`, no links.
pub fn excerpt(ws: &Workspace, request: &ExcerptRequest) -> Result<Excerpt> {
    let checkout = &ws.checkout;
    if checkout.all_files()?.binary_search(&request.file).is_err()
        || checkout.is_link(&request.file)
    {
        let message = format!("{} is not a file of this repository", request.file);
        return Err(Error::new(
            Code::FileNotFound,
            message,
            "name a tracked file, from the repository's root",
        ));
    }
    let source = Source::new(&request.file, &checkout.read_file(&request.file)?);
    let above_cited = request.line.map(|line| line.saturating_sub(CONTEXT));
    let first_line = request.from.or(above_cited).unwrap_or(1).max(1);
    let last_line =
        request.line_end.or(request.line).map_or(usize::MAX, |line| line.saturating_add(CONTEXT));
    let text = String::from_utf8_lossy(source.text(None).unwrap_or_default());
    let mut wanted = text.lines().take(last_line).skip(first_line - 1);
    let lines = wanted.by_ref().take(MOST_LINES).map(|line| shorten(line, LONGEST_LINE)).collect();
    Ok(Excerpt { first_line, lines, omitted: wanted.count() })
}
