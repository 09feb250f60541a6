//! Merging a pack of work with the files of the worktree that a scratch is at home in.

use super::merging::Merge;
use super::scratch::Scratch;
use super::scratch::Snapshot;
use super::trees::{Blob, Difference};
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use gix::objs::FindExt;

use super::replace::Replacement;
use super::work_pack::{WorkPack, privacy};
use crate::error::Result;
use crate::git::failure::{self, At, Output};
use crate::git::{Oid, TreeId, disk};
use crate::model::collision::MergeConflict;
use crate::model::uncommitted::{LeftOut, Limits, Manifest, Obstacle};

/// What a pack of work would make of the worktree.
pub struct Delivery {
    before: Snapshot,
    after: TreeId,
    changes: Vec<Difference>,
    /// The sender's own changes, and what else it says of their files.
    sent: Vec<Difference>,
    manifest: Manifest,
    /// If there are any, it cannot be applied.
    pub conflicts: Vec<MergeConflict>,
    /// What it would overwrite that git does not watch: ignored files, and those it assumes unchanged.
    pub in_the_way: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

impl Delivery {
    pub fn files(&self) -> impl ExactSizeIterator<Item = String> {
        self.changes.iter().map(|change| change.path.display().to_string())
    }

    /// The blob with the sender's very bytes, if the merge has left their file as it was.
    fn verbatim(&self, sent: &HashMap<&Path, Blob>, path: &Path, merged: Blob) -> Option<Oid> {
        let verbatim = self.manifest.verbatim.as_ref()?;
        if merged.is_link() || sent.get(path)?.id != merged.id {
            return None;
        }
        match verbatim.get(&Manifest::key(path)) {
            Some(id) => Oid::from_hex(id.as_bytes()),
            None => Some(merged.id),
        }
    }
}

impl Scratch {
    /// Changes no file. `tip` is where the sender's branch has moved to since, if the changes that
    /// it holds already are to be left out.
    pub fn merge_work(&self, work: &WorkPack, tip: Option<Oid>) -> Result<Delivery> {
        let pack = self.path("objects/pack/work.pack");
        fs::write(&pack, &work.pack).at(&pack)?;
        self.git().run(&["index-pack", &pack.to_string_lossy()])?;
        let damaged = || failure::damaged("the saved work names no commit with a parent");
        let commit = Oid::from_hex(work.manifest.commit.as_bytes()).ok_or_else(damaged)?;
        let (tree, parents) = self.read_commit(commit)?;
        let mut sent =
            self.differences(self.tree_in(*parents.first().ok_or_else(damaged)?)?, tree)?;
        let mut left_out = Vec::new();
        let mut leave_out = |sent: &mut Vec<Difference>, paths: HashSet<PathBuf>, cause| {
            let gone = sent.extract_if(.., |change| paths.contains(&change.path));
            left_out.extend(gone.map(|change| LeftOut::new(&change.path, cause)));
        };
        if let Some(tip) = tip {
            let held = self.held_by(tip, &sent)?;
            leave_out(&mut sent, held, Obstacle::Superseded);
        }

        let wanted = sent.iter().map(|change| &*change.path).collect();
        let uncommitted = self.home.uncommitted()?.within(Limits::COMPARING, &wanted);
        let before = self.snapshot(&self.home, &uncommitted)?;
        let unread: HashSet<_> = uncommitted
            .left_out
            .iter()
            .chain(&before.refused)
            .map(|file| PathBuf::from(&file.path))
            .collect();
        let unwatched = &self.unwatched(&before)? | &unread;

        // Worktrees often link to what the main one has installed, which must not stop the rest.
        let is_blocked_link = |change: &&Difference| {
            change.old.is_none()
                && change.new.is_some_and(Blob::is_link)
                && fs::symlink_metadata(self.home.root.join(&change.path)).is_ok()
                && self.is_untracked_in(&before, &change.path)
        };
        let blocked = sent.iter().filter(is_blocked_link).map(|link| link.path.clone()).collect();
        leave_out(&mut sent, blocked, Obstacle::InTheWay);

        let mut merge = self.merge_into(before.tree, &sent)?;
        self.add_hunks(&mut merge, false)?;
        let Merge { tree: after, conflicts, .. } = merge;
        let changes = self.differences(before.tree, after)?;
        left_out.extend(self.overruled(&sent, &changes, before.tree)?);
        let in_the_way = self.in_the_way(&changes, &unwatched);
        let manifest = work.manifest.clone();
        Ok(Delivery { before, after, changes, sent, manifest, conflicts, in_the_way, left_out })
    }

    pub fn diff(&self, Delivery { before, after, .. }: &Delivery) -> Result<String> {
        self.git().run(&[
            "diff-tree",
            "-p",
            "-M",
            "--no-ext-diff",
            &before.tree.to_string(),
            &after.to_string(),
        ])
    }

    /// Writes each new file aside, ready to be moved into place. The user's index stays as it is.
    pub fn stage(&self, delivery: &Delivery, replacement: &mut Replacement) -> Result<()> {
        let Delivery { before, after, changes, manifest, .. } = delivery;
        for change in changes {
            replacement.include(&change.path, change.new.is_some())?;
        }
        // This fails if a file has changed since the snapshot. From here on the replacement watches them.
        let git = || self.git_in(&self.home, &before.index);
        git().run(&["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"])?;
        git().run(&[
            "read-tree",
            "--no-sparse-checkout",
            "--no-recurse-submodules",
            "--dry-run",
            "-m",
            "-u",
            &before.tree.to_string(),
            &after.to_string(),
        ])?;

        let sent: HashMap<_, _> =
            delivery.sent.iter().filter_map(|change| Some((&*change.path, change.new?))).collect();
        let written: Vec<_> =
            changes.iter().filter_map(|change| Some((&*change.path, change.new?))).collect();
        let paths: Vec<_> = written.iter().map(|(path, _)| *path).collect();
        let encoded = self.attribute("working-tree-encoding", &paths)?;
        let folder = replacement.new_files();
        let objects = self.objects()?;
        let mut merged = Vec::new();
        let mut buffer = Vec::new();
        for (path, blob) in written.iter().copied() {
            // Where only this side converts a file, the sender's bytes are not what belongs on disk.
            let is_fit = |id: &Oid| *id != blob.id || !encoded.contains_key(path);
            let Some(id) = delivery.verbatim(&sent, path, blob).filter(is_fit) else {
                merged.push((path, blob));
                continue;
            };
            let found = objects.find_blob(&id.0, &mut buffer);
            let found = found.map_err(|error| failure::damaged(failure::causes(&error)))?;
            create(&folder.join(path), blob, found.data).writing(&self.home.root.join(path))?;
        }
        if !merged.is_empty() {
            let index = self.index_of(merged.into_iter())?;
            let prefix = format!(
                "--prefix={}/",
                folder.strip_prefix(&self.home.root).unwrap_or(&folder).display()
            );
            self.git_in(&self.home, &index).run(&["checkout-index", "--all", &prefix])?;
        }
        // A file that has moved is known by another name, so it is as private as any that it may be.
        let written_paths: HashSet<_> = paths.into_iter().collect();
        let gone = changes.iter().filter(|change| change.new.is_none());
        let if_moved = gone.filter_map(|change| privacy(&self.home.root, &change.path));
        let unplaced = sent
            .keys()
            .filter(|path| !self.home.root.join(path).exists() && !written_paths.contains(*path));
        let if_moved = if_moved
            .chain(unplaced.filter_map(|path| manifest.private.get(&Manifest::key(path)).copied()));
        let if_moved = if_moved.reduce(|one, other| one & other);
        for (path, _) in written.iter().filter(|(_, blob)| !blob.is_link()) {
            let target = self.home.root.join(path);
            let may_have_moved = !target.exists() || !sent.contains_key(path);
            let allowed = manifest.private.get(&Manifest::key(path)).copied();
            let allowed = allowed.or(if_moved.filter(|_| may_have_moved));
            restrict(&folder.join(path), &target, allowed).writing(&target)?;
        }
        Ok(())
    }

    fn merge_into(&self, tree: TreeId, changes: &[Difference]) -> Result<Merge> {
        let [base, theirs] = self.commit_changes(changes)?;
        let ours = self.commit(tree, &[base])?;
        // The pack has only parts of directories, so none of them has moved.
        self.merge([ours, theirs], &["merge.directoryRenames=false"])
    }

    /// The files whose changes the commit `tip` holds already. If the rest conflicts with it, there
    /// are none, because a part of the work without the other parts may mean something else.
    fn held_by(&self, tip: Oid, sent: &[Difference]) -> Result<HashSet<PathBuf>> {
        let tip = self.tree_in(tip)?;
        let merge = self.merge_into(tip, sent)?;
        let paths = |changes: &[Difference]| -> HashSet<_> {
            changes.iter().map(|change| change.path.clone()).collect()
        };
        let sent = paths(sent);
        let news = paths(&self.differences(tip, merge.tree)?);
        // A change that lands on another path has followed a rename, and is not held yet.
        let is_plain = merge.conflicts.is_empty() && news.is_subset(&sent);
        Ok(if is_plain { &sent - &news } else { HashSet::new() })
    }

    /// The sent changes that a merge driver of the user's, such as `ours`, has made nothing of.
    fn overruled(
        &self,
        sent: &[Difference],
        changes: &[Difference],
        ours: TreeId,
    ) -> Result<Vec<LeftOut>> {
        let changed: HashSet<_> = changes.iter().map(|change| &change.path).collect();
        let unchanged: HashMap<_, _> = sent
            .iter()
            .filter(|change| !changed.contains(&change.path))
            .map(|change| (&*change.path, change.new))
            .collect();
        let mut drivers = self.attribute("merge", &Vec::from_iter(unchanged.keys().copied()))?;
        drivers.retain(|path, driver| {
            let own = self.git().run_for_id(&["rev-parse", &format!("{ours}:{}", path.display())]);
            !matches!(&driver[..], b"text" | b"union")
                && own.ok() != unchanged[&**path].map(|blob| blob.id)
        });
        Ok(drivers.keys().map(|path| LeftOut::new(path, Obstacle::MergeDriver)).collect())
    }

    /// The tracked files that git assumes unchanged, or skips.
    fn unwatched(&self, snapshot: &Snapshot) -> Result<HashSet<PathBuf>> {
        let listed =
            self.git_in(&self.home, &snapshot.index).run_for_bytes(&["ls-files", "-v", "-z"])?;
        let entries = listed.split(|byte| *byte == 0).filter_map(|entry| entry.split_at_checked(2));
        let unwatched = entries.filter(|(tag, _)| *tag != b"H ");
        Ok(unwatched.map(|(_, path)| OsStr::from_bytes(path).into()).collect())
    }

    fn is_untracked_in(&self, snapshot: &Snapshot, path: &Path) -> bool {
        let name = format!("{}:{}", snapshot.tree, path.display());
        self.git().run(&["rev-parse", "--verify", "--quiet", &name]).is_err()
    }

    fn in_the_way(&self, changes: &[Difference], unwatched: &HashSet<PathBuf>) -> Vec<String> {
        let root = &self.home.root;
        let replaced: HashSet<_> = changes
            .iter()
            .filter(|change| change.old.is_some())
            .map(|change| root.join(&change.path))
            .collect();
        let is_other_file = |file: &Path| {
            let is_file = fs::symlink_metadata(file).is_ok_and(|found| !found.is_dir());
            is_file && !replaced.contains(file)
        };
        let is_blocked = |Difference { path, old, .. }: &&Difference| {
            let file = root.join(path);
            match fs::symlink_metadata(&file) {
                Ok(_) if unwatched.contains(path) => true,
                _ if old.is_some() || file.ancestors().any(|above| replaced.contains(above)) => {
                    false
                }
                Ok(found) if found.is_dir() => {
                    disk::files_below(&file).iter().any(|inner| is_other_file(inner))
                }
                _ => file.ancestors().take_while(|above| above != root).any(is_other_file),
            }
        };
        changes.iter().filter(is_blocked).map(|change| change.path.display().to_string()).collect()
    }
}

/// Makes the file as git would, so that the user's umask applies.
fn create(file: &Path, blob: Blob, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let mode = if blob.mode & 0o100 == 0 { 0o666 } else { 0o777 };
    let mut file = fs::File::options().write(true).create_new(true).mode(mode).open(file)?;
    io::Write::write_all(&mut file, bytes)
}

/// Gives `staged` the permissions of the `target` that it replaces, and no more than the sender `allowed`.
fn restrict(staged: &Path, target: &Path, allowed: Option<u32>) -> io::Result<()> {
    let mut mode = fs::metadata(staged)?.mode() & 0o777;
    if let Some(old) = fs::symlink_metadata(target).ok().filter(Metadata::is_file) {
        let readers_who_run = mode & 0o111 & (old.mode() >> 2);
        mode = old.mode() & 0o666 | readers_who_run;
    }
    mode &= 0o700 | allowed.unwrap_or(0o077);
    fs::set_permissions(staged, Permissions::from_mode(mode))
}
