//! The repository's worktrees, for choosing which one to look from.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Api, Context, Listing, NoArguments};
use crate::error::{Code, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorktreeView {
    pub path: String,
    pub branch: Option<String>,
    /// The call was made from it.
    pub current: bool,
}

impl Api {
    /// The main worktree first.
    pub fn worktrees(&self, _: &NoArguments) -> Result<Listing<WorktreeView>> {
        let trees = self.checkout.trees().into_iter().filter(|tree| tree.exists());
        let views = trees.map(|tree| WorktreeView {
            path: tree.root.to_string_lossy().into_owned(),
            branch: tree.head.branch,
            current: tree.is_own,
        });
        Ok(Listing { items: views.collect(), omitted: 0 })
    }

    /// The same caller in the worktree at `path`. No other directory is accepted.
    pub fn context_in(&self, path: &str) -> Result<Context> {
        if self.worktrees(&NoArguments {})?.items.iter().all(|worktree| worktree.path != path) {
            let message = format!("{path} is not a worktree of this repository");
            return Err(Error::new(
                Code::BadPath,
                message,
                "choose one that git worktree list shows",
            ));
        }
        Ok(Context { directory: path.into(), ..self.context.clone() })
    }
}
