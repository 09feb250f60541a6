//! Telling worktrees apart.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorktreeRef {
    /// Its root, as the writer reached it. A move or a mount gives one worktree another.
    #[serde(rename = "worktree", default)]
    pub path: String,
    /// Git's name for it. A record that format 1's first release wrote has none.
    #[serde(rename = "worktree_id", default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

impl WorktreeRef {
    pub fn is(&self, other: &Self) -> bool {
        match (&self.id, &other.id) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.path == other.path,
        }
    }
}
