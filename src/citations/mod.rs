//! Citations in the store: making them, and telling which statements concern some paths.

mod exposure;
mod path_filter;

use crate::error::Result;
use crate::evidence::Checker;
use crate::model::evidence::{Citation, Place};
use crate::workspace::Workspace;

pub use self::exposure::exposed_text;
pub use self::path_filter::PathFilter;

pub fn cite(ws: &Workspace, checker: &mut Checker<'_>, place: &Place) -> Result<Citation> {
    let (citation, withheld) = checker.cite(place, ws.origin())?;
    if let Some(reason) = withheld {
        ws.hint(format!(
            "only digests of {place} are stored, as {reason}, so a change may come without a diff"
        ));
    }
    Ok(citation)
}
