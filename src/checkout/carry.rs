//! Carrying uncommitted work from one worktree to another.
//!
//! It travels as a pack of two commits that hold only the changed files, before and after. So it
//! needs nothing of the repository, and outlives its worktree, its branch and any pruning.

use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use super::scratch::{Scratch, Snapshot};
use super::worktrees::{Dirt, Tree};
use crate::error::{Code, Error, Result};
use crate::git::failure::At;
use crate::model::collision::Clash;
use crate::model::pattern::ancestors;

const SUBMODULE: &str = "160000";

pub struct Parcel {
    /// The commit with the files as they are. Its parent has them as they were.
    pub commit: String,
    pub pack: Vec<u8>,
}

/// What a parcel would make of the worktree that the scratch is at home in.
pub struct Delivery {
    before: Snapshot,
    after: String,
    pub files: Vec<String>,
    /// If there are any, it cannot be applied.
    pub clashes: Vec<Clash>,
    /// What it would overwrite that git does not watch: ignored files, and those it assumes unchanged.
    pub in_the_way: Vec<String>,
}

impl Scratch {
    pub fn wrap(&self, tree: &Tree, dirt: &Dirt, left_out: &[String]) -> Result<Parcel> {
        let now = self.snapshot(tree, dirt, left_out)?.tree;
        let head = tree.head.commit.clone().map_or_else(|| self.tree_of(&self.new_index()), Ok)?;
        // Names are quoted, and go back to git as they are, whatever their bytes.
        let listed = self.git().setting("core.quotePath=true").run(&[
            "diff-tree",
            "-r",
            "--no-renames",
            &head,
            &now,
        ])?;
        let mut sides = [String::new(), String::new()];
        for (about, path) in
            listed.lines().filter_map(|line| line.strip_prefix(':')?.split_once('\t'))
        {
            let [old_mode, new_mode, old, new, _] = about.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            for (side, (mode, id)) in sides.iter_mut().zip([(old_mode, old), (new_mode, new)]) {
                if mode != "000000" && mode != SUBMODULE {
                    side.extend([mode, " ", id, "\t", path, "\n"]);
                }
            }
        }
        let mut commit = None;
        for entries in sides {
            let index = self.new_index();
            self.git_in(&self.home, &index).feeding(&entries)?.run(&[
                "update-index",
                "--add",
                "--index-info",
            ])?;
            commit = Some(self.commit(&self.tree_of(&index)?, commit.as_deref())?);
        }
        let (commit, path) = (commit.unwrap_or_default(), self.path("parcel"));
        let git =
            self.git().feeding(&format!("{commit}\n"))?.printing_to(File::create(&path).at(&path)?);
        git.setting("pack.compression=1").run(&[
            "pack-objects",
            "--revs",
            "--stdout",
            "--quiet",
        ])?;
        Ok(Parcel { commit, pack: fs::read(&path).at(&path)? })
    }

    /// Merges `parcel` with the home worktree's own files, and changes none of them.
    pub fn unwrap(&self, parcel: &Parcel, dirt: &Dirt) -> Result<Delivery> {
        let pack = self.path("objects/pack/parcel.pack");
        fs::write(&pack, &parcel.pack).at(&pack)?;
        self.git().run(&["index-pack", &pack.to_string_lossy()])?;
        let before = self.snapshot(&self.home, dirt, &[])?;
        let ours = self.commit(&before.tree, Some(&format!("{}^", parcel.commit)))?;
        // The parcel has only parts of directories, so none of them has moved.
        let (after, clashes) =
            self.merge(&ours, &parcel.commit, Some("merge.directoryRenames=false"))?;
        let changed = |filter: &str| -> Result<Vec<String>> {
            let listed = self.git().run(&[
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                filter,
                &before.tree,
                &after,
            ])?;
            Ok(listed.split_terminator('\0').map(str::to_owned).collect())
        };
        let (files, mut in_the_way) = (changed("--no-renames")?, changed("--diff-filter=A")?);
        let on_disk = |path: &str| fs::symlink_metadata(self.home.root.join(path)).ok();
        let is_removed = |path: &Path| files.iter().any(|file| self.home.root.join(file) == path);
        in_the_way.retain(|path| {
            let is_file_above = |above: &str| {
                above != path
                    && on_disk(above).is_some_and(|found| !found.is_dir())
                    && !files.iter().any(|file| file == above)
            };
            holds_other_files(&self.home.root.join(path), &|file| {
                file != self.home.root.join(path) && is_removed(file)
            }) || ancestors(path).any(is_file_above)
        });
        let listed = self.git_in(&self.home, &before.index).run(&["ls-files", "-v", "-z"])?;
        let unwatched = listed
            .split('\0')
            .filter(|entry| !entry.starts_with('H'))
            .filter_map(|entry| entry.get(2..));
        in_the_way.extend(
            unwatched
                .filter(|path| files.iter().any(|file| file == path) && on_disk(path).is_some())
                .map(str::to_owned),
        );
        Ok(Delivery { before, after, files, clashes, in_the_way })
    }

    pub fn diff(&self, delivery: &Delivery) -> Result<String> {
        self.git().run(&[
            "diff-tree",
            "-p",
            "-M",
            "--no-ext-diff",
            &delivery.before.tree,
            &delivery.after,
        ])
    }

    /// Changes the working tree's files, all or none. The user's index stays as it is.
    pub fn apply(&self, Delivery { before, after, files, .. }: &Delivery) -> Result<()> {
        let read_tree = |arguments: &[&str]| {
            self.git_in(&self.home, &before.index).run(
                &[&["read-tree", "--no-sparse-checkout", "--no-recurse-submodules"], arguments]
                    .concat(),
            )
        };
        // This fails, having written nothing, if a file has changed since the snapshot.
        read_tree(&["--dry-run", "-m", "-u", &before.tree, after])?;
        let unwritable = files.iter().find(|file| !self.can_write(file));
        if let Some(file) = unwritable {
            return Err(Error::new(
                Code::UnwritableOutput,
                format!("{file} cannot be written"),
                "give yourself access to its directory",
            ));
        }
        let mode = |file: &String| {
            fs::symlink_metadata(self.home.root.join(file))
                .ok()
                .filter(Metadata::is_file)
                .map(|found| found.mode())
        };
        let modes: Vec<_> = files.iter().map(mode).collect();
        let outcome = read_tree(&["-m", "-u", &before.tree, after]).map(drop).inspect_err(|_| {
            let _ = read_tree(&["--reset", after])
                .and_then(|_| read_tree(&["--reset", "-u", &before.tree]));
        });
        // Git makes each file anew, and a private one must stay private.
        for (file, old) in files.iter().zip(modes) {
            if let Some((old, new)) = old.zip(mode(file)) {
                let runs = new & 0o111 & (old >> 2);
                let _ = fs::set_permissions(
                    self.home.root.join(file),
                    Permissions::from_mode(old & 0o666 | runs),
                );
            }
        }
        outcome
    }

    fn can_write(&self, file: &str) -> bool {
        let path = self.home.root.join(file);
        let directory = path.ancestors().skip(1).find(|above| above.is_dir());
        directory.is_some_and(|directory| {
            rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_ok()
        })
    }
}

/// Whether `path` is or holds a file that `may_go` does not accept.
fn holds_other_files(path: &Path, may_go: &dyn Fn(&Path) -> bool) -> bool {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| holds_other_files(&entry.path(), may_go)),
        Ok(_) => !may_go(path),
        Err(_) => false,
    }
}
