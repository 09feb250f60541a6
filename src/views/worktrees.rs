//! The repository's worktrees, for choosing which one to look from.

use schemars::JsonSchema;
use serde::Serialize;

use crate::bounds::Listing;
use crate::error::{Code, Error, Result};
use crate::workspace::{Context, NoArguments, Workspace};

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorktreeView {
    pub path: String,
    pub branch: Option<String>,
    /// The call was made from it.
    pub current: bool,
}

/// The main worktree first.
pub fn worktrees(ws: &Workspace, _: &NoArguments) -> Result<Listing<WorktreeView>> {
    let worktrees = ws.checkout.worktrees().into_iter().filter(|worktree| worktree.exists());
    let views = worktrees.map(|worktree| WorktreeView {
        path: worktree.root.to_string_lossy().into_owned(),
        branch: worktree.head.branch,
        current: worktree.is_own,
    });
    Ok(Listing { items: views.collect(), omitted: 0 })
}

/// The same caller in the worktree at `path`. No other directory is accepted.
pub fn context_in(ws: &Workspace, path: &str) -> Result<Context> {
    if worktrees(ws, &NoArguments {})?.items.iter().all(|worktree| worktree.path != path) {
        let message = format!("{path} is not a worktree of this repository");
        return Err(Error::new(Code::BadPath, message, "choose one that git worktree list shows"));
    }
    Ok(Context { directory: path.into(), ..ws.context.clone() })
}
