//! Git's own merges, made in a scratch directory.

use std::path::Path;

use gix::objs::FindExt;

use super::scratch::Scratch;
use super::trees;
use crate::error::Result;
use crate::git::{Git, Oid, TreeId, failure};
use crate::model::collision::{self, MergeConflict};

const MOST_WITH_HUNKS: usize = 40;
const MERGE: [&str; 4] = ["merge-tree", "--write-tree", "-z", "--no-messages"];

/// What git makes of two commits.
#[derive(Clone)]
pub struct Merge {
    /// Files that conflict have markers in it.
    pub tree: TreeId,
    /// They have no hunks until [`Scratch::add_hunks`] has read those.
    pub conflicts: Vec<MergeConflict>,
    pair: [Oid; 2],
}

impl Scratch {
    pub fn merge(&self, pair: [Oid; 2], settings: &[&str]) -> Result<Merge> {
        let [ours, theirs] = pair.map(|commit| commit.to_string());
        let (printed, outcome) =
            self.merging(settings).attempt(&[&MERGE[..], &[&ours, &theirs]].concat())?;
        match outcome {
            Err(failure) if printed.is_empty() => Err(failure.unless_too_old("2.38")),
            _ => read_merge(pair, outcome.is_ok(), &printed),
        }
    }

    /// One git makes them all. If it fails, as git 2.38 does, each is made alone and has its own error.
    pub fn merge_all(&self, pairs: &[[Oid; 2]]) -> Vec<Result<Merge>> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let input: String =
            pairs.iter().map(|[ours, theirs]| format!("{ours} {theirs}\n")).collect();
        let git = self.merging(&[]).feeding(input);
        let printed =
            git.and_then(|git| git.run(&[&MERGE[..], &["--stdin"]].concat())).unwrap_or_default();
        let mut answers = printed.split("\0\0").map(|answer| answer.split_once('\0'));
        let merge = |pair: &[Oid; 2]| match answers.next().flatten() {
            Some((status, rest)) => read_merge(*pair, status == "1", rest),
            None => self.merge(*pair, &[]),
        };
        pairs.iter().map(merge).collect()
    }

    fn merging(&self, settings: &[&str]) -> Git {
        let git = self.git().setting("merge.conflictStyle=diff3");
        settings.iter().fold(git, |git, setting| git.setting(setting))
    }

    /// With `for_showing`, it also finds where each conflict is in our own files.
    pub fn add_hunks(
        &self,
        Merge { tree, conflicts, pair }: &mut Merge,
        for_showing: bool,
    ) -> Result<()> {
        if conflicts.is_empty() {
            return Ok(());
        }
        let [ours, theirs] = pair.map(|commit| commit.to_string());
        let objects = self.objects()?;
        // A submodule has no text, and so no hunks.
        let text = |id: Oid| {
            let mut buffer = Vec::new();
            let blob = objects.find_blob(&id.0, &mut buffer);
            blob.map(|blob| String::from_utf8_lossy(blob.data).into_owned()).unwrap_or_default()
        };
        let our_tree = for_showing.then(|| self.tree_in(pair[0])).transpose()?;
        for conflict in conflicts.iter_mut().take(MOST_WITH_HUNKS) {
            let Some(our_blob) = conflict.our_blob().and_then(|id| Oid::from_hex(id.as_bytes()))
            else {
                continue;
            };
            let path = Path::new(&conflict.path);
            if let Some(our_tree) = our_tree
                && trees::blob_at(&objects, our_tree, path)?.is_none()
            {
                // The other side has moved it, so our name for it is one that the merge has dropped.
                let moved = trees::differences(&objects, our_tree, *tree)?;
                let own = moved.iter().find(|one| one.old.is_some_and(|old| old.id == our_blob));
                conflict.our_path = own.map(|one| one.path.display().to_string());
            }
            if let Some(merged) =
                trees::blob_at(&objects, *tree, path)?.filter(|_| conflict.has_both_sides())
            {
                let our_file = for_showing.then(|| text(our_blob));
                conflict.hunks =
                    collision::hunks(&text(merged.id), [&ours, &theirs], our_file.as_deref());
            }
        }
        Ok(())
    }
}

fn read_merge(pair: [Oid; 2], is_clean: bool, printed: &str) -> Result<Merge> {
    let mut fields = printed.split_terminator('\0');
    let tree = fields.next().and_then(|tree| Oid::from_hex(tree.as_bytes())).map(TreeId);
    let tree = tree.ok_or_else(|| failure::damaged("git merge-tree printed no tree"))?;
    let [ours, theirs] = pair.map(|commit| commit.to_string());
    let mut conflicts = collision::conflicts(fields, [&ours, &theirs]);
    // A directory that moved to several places conflicts, and has no entry.
    if conflicts.is_empty() && !is_clean {
        conflicts.push(MergeConflict { path: ".".into(), ..MergeConflict::default() });
    }
    Ok(Merge { tree, conflicts, pair })
}
