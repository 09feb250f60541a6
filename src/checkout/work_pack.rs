//! Packing uncommitted work, so that it can be kept or carried to another worktree.
//!
//! It travels as a pack of two commits that hold only the changed files, before and after. So it
//! needs nothing of the repository, and outlives its worktree, its branch and any pruning.

use super::scratch::Scratch;
use super::trees::{Blob, Difference};
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use gix::objs::{FindHeader, Kind, Write};

use super::uncommitted::Uncommitted;
use super::worktrees::Worktree;
use crate::error::Result;
use crate::git::Oid;
use crate::git::disk::unless_missing;
use crate::git::failure::{self, At};
use crate::model::uncommitted::{LeftOut, Limits, Manifest, Obstacle};

pub struct WorkPack {
    pub manifest: Manifest,
    pub pack: Vec<u8>,
}

pub struct PackedWork {
    pub work: WorkPack,
    pub files: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

impl Scratch {
    /// `uncommitted` must be within [`Limits::SAVING`].
    pub fn pack_work(&self, worktree: &Worktree, uncommitted: &Uncommitted) -> Result<PackedWork> {
        let snapshot = self.snapshot(worktree, uncommitted)?;
        let head = match worktree.head.commit {
            Some(commit) => self.tree_in(commit)?,
            None => self.tree_of(&self.new_index())?,
        };
        let mut left_out = [uncommitted.left_out.clone(), snapshot.refused].concat();

        // The snapshot also has the staged version of each file that was left out.
        let mut changes = self.differences(head, snapshot.tree)?;
        changes.retain(|change| uncommitted.entries.contains_key(&change.path));
        let differing: HashSet<_> = changes.iter().map(|change| &change.path).collect();
        for (path, entry) in &uncommitted.entries {
            if entry.is_staged_otherwise && !differing.contains(path) {
                left_out.push(LeftOut::new(path, Obstacle::OnlyStaged));
            }
        }
        let is_submodule = |change: &mut Difference| {
            change.old.into_iter().chain(change.new).any(Blob::is_submodule)
        };
        let submodules = changes.extract_if(.., is_submodule);
        left_out.extend(submodules.map(|change| LeftOut::new(&change.path, Obstacle::Repository)));

        let [_, commit] = self.commit_changes(&changes)?.map(|commit| commit.to_string());
        let verbatim = self.store_verbatim(worktree, &changes)?;
        let bytes = uncommitted.entries.values().map(|entry| entry.size).sum();
        let mut blobs = self.old_blobs(&changes, Limits::SAVING.bytes.saturating_sub(bytes))?;
        blobs.extend(changes.iter().filter_map(|change| Some(change.new?.id.to_string())));
        blobs.extend(verbatim.values().cloned());

        let name = |change: &Difference| change.path.display().to_string();
        let private = |change: &Difference| {
            Some((Manifest::key(&change.path), privacy(&worktree.root, &change.path)?))
        };
        let private = changes.iter().filter_map(private).collect();
        let pack = self.pack(&commit, &blobs)?;
        let manifest = Manifest { commit, verbatim: Some(verbatim), private };
        let files = changes.iter().map(name).collect();
        Ok(PackedWork { work: WorkPack { manifest, pack }, files, left_out })
    }

    /// Makes a commit of the old files alone, and on it one of the new files alone.
    pub(super) fn commit_changes(&self, changes: &[Difference]) -> Result<[Oid; 2]> {
        let tree = |side: fn(&Difference) -> Option<Blob>| {
            let files = changes.iter().filter_map(|change| Some((&*change.path, side(change)?)));
            self.tree_of(&self.index_of(files)?)
        };
        let parent = self.commit(tree(|change| change.old)?, &[])?;
        Ok([parent, self.commit(tree(|change| change.new)?, &[parent])?])
    }

    /// Stores the bytes of each file that git stores as something else, such as a Git LFS pointer.
    fn store_verbatim(
        &self,
        worktree: &Worktree,
        changes: &[Difference],
    ) -> Result<BTreeMap<String, String>> {
        let objects = self.objects()?;
        let mut verbatim = BTreeMap::new();
        for Difference { path, new, .. } in changes {
            let Some(stored) = new.filter(|blob| !blob.is_link()) else { continue };
            let file = worktree.root.join(path);
            let Some(bytes) = unless_missing(fs::read(&file)).at(&file)? else { continue };
            let hashed = gix::objs::compute_hash(stored.id.0.kind(), Kind::Blob, &bytes);
            if hashed.ok().map(Oid) != Some(stored.id) {
                let id = objects.write_buf(Kind::Blob, &bytes).map_err(std::io::Error::other);
                verbatim.insert(Manifest::key(path), id.at(&self.path("objects"))?.to_string());
            }
        }
        Ok(verbatim)
    }

    /// The old versions that fit in `room` bytes. They were committed, so the rest is in the repository.
    fn old_blobs(&self, changes: &[Difference], mut room: u64) -> Result<Vec<String>> {
        let objects = self.objects()?;
        let mut blobs = Vec::new();
        for Blob { id, .. } in changes.iter().filter_map(|change| change.old) {
            let header = objects
                .try_header(&id.0)
                .map_err(|error| failure::damaged(failure::causes(&error)))?;
            if let Some(rest) = header.and_then(|header| room.checked_sub(header.size)) {
                room = rest;
                blobs.push(id.to_string());
            }
        }
        Ok(blobs)
    }

    fn pack(&self, commit: &str, blobs: &[String]) -> Result<Vec<u8>> {
        let mut objects = self.git().run(&[
            "rev-list",
            "--objects",
            "--no-object-names",
            "--filter=blob:none",
            "--missing=allow-any",
            commit,
        ])?;
        objects.extend(blobs.iter().flat_map(|id| [id, "\n"]));
        let path = self.path("work.pack");
        let git = self.git().feeding(&objects)?.printing_to(File::create(&path).at(&path)?);
        git.run(&["pack-objects", "--compression=1", "--window=0", "--stdout", "--quiet"])?;
        fs::read(&path).at(&path)
    }
}

/// What the group and others may do with the file at `path`, unless both may read it.
pub(super) fn privacy(root: &Path, path: &Path) -> Option<u32> {
    let mode = |path: &Path| Some(fs::symlink_metadata(root.join(path)).ok()?.mode());
    let mut allowed = mode(path)? & 0o077;
    let folders = path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
    for folder in folders.filter_map(mode) {
        for (may_enter, all) in [(0o010, 0o070), (0o001, 0o007)] {
            if folder & may_enter == 0 {
                allowed &= !all;
            }
        }
    }
    (allowed & 0o044 != 0o044).then_some(allowed)
}
