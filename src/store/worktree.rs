//! The working tree, which padlog only ever reads: paths, files and changes.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Checkout;
use super::git::Git;
use crate::error::{Error, Result};
use crate::model::evidence::{Source, sha256};
use crate::model::limits::{self, grouped};
use crate::model::pattern::{self, Pattern, Shape};
use crate::model::text;

const LARGEST_FILE: u64 = 20_000_000;

/// Changes that are about to be delivered.
#[derive(Clone, Debug)]
pub enum Changes {
    Staged,
    /// The commits since this branch left another.
    Since(String),
}

impl Checkout {
    /// Reads a path or glob typed in the current directory.
    pub fn pattern(&self, typed: &str) -> Result<Pattern> {
        let path = self.relative(typed)?;
        let on_disk = fs::symlink_metadata(self.root.join(&path)).ok();
        let shape =
            on_disk.map(|found| if found.is_dir() { Shape::Directory } else { Shape::File });
        Pattern::new(path, shape, typed.ends_with('/'))
    }

    /// `typed`, relative to the root and without `.` or `..`.
    pub fn relative(&self, typed: &str) -> Result<String> {
        if typed.is_empty() || typed.contains('\0') {
            return Err(Error::usage(
                "bad_path",
                "a path is empty or holds NUL",
                "give a path, or . for this directory",
            ));
        }
        let mut absolute = PathBuf::new();
        for component in self.directory.join(typed).components() {
            match component {
                Component::ParentDir => drop(absolute.pop()),
                other => absolute.push(other),
            }
        }
        // The way to the root may lead through a link, as /tmp does on macOS.
        let root = match absolute.starts_with(&self.root) {
            true => Some(&*self.root),
            false => absolute
                .ancestors()
                .find(|ancestor| ancestor.canonicalize().is_ok_and(|real| real == self.root)),
        };
        match root.and_then(|root| absolute.strip_prefix(root).ok()).map(Path::to_string_lossy) {
            Some(path) if path.is_empty() => Ok(pattern::ROOT.to_owned()),
            Some(path) => Ok(path.into_owned()),
            None => Err(Error::usage(
                "outside_repository",
                format!("{typed} is outside this checkout ({})", self.root.display()),
                "give a path inside it, or run padlog in the other checkout with -C DIR",
            )),
        }
    }

    /// Like [`Self::relative`], for a path that another program may have written from the root
    /// or with backslashes. Also returns whether anything is there.
    pub fn path_from_here_or_root(&self, typed: &str) -> Result<(String, bool)> {
        limits::PATH.check(typed)?;
        let from_root = |typed: &str| self.relative(&self.root.join(typed).to_string_lossy());
        let slashed = typed.replace('\\', "/");
        let mut readings = [typed, &slashed]
            .into_iter()
            .flat_map(|typed| [self.relative(typed), from_root(typed)])
            .flatten();
        match readings.find(|path| fs::symlink_metadata(self.root.join(path)).is_ok()) {
            Some(path) => Ok((path, true)),
            None => Ok((self.relative(typed)?, false)),
        }
    }

    /// The reverse of [`Self::relative`], for commands that people paste.
    pub fn as_typed_here(&self, path: &str) -> String {
        let depth =
            self.directory.strip_prefix(&self.root).map_or(0, |below| below.components().count());
        "../".repeat(depth) + path
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.root.join(path).is_symlink()
    }

    /// The tracked files, and if `untracked` also those that git does not ignore, sorted.
    pub fn files(&self, untracked: bool) -> Result<Vec<String>> {
        let others: &[&str] = if untracked { &["--others", "--exclude-standard"] } else { &[] };
        let listed = Git::in_checkout(&self.root)
            .run(&[&["ls-files", "-z", "--cached"], others].concat())?;
        let mut files: Vec<_> = listed.split_terminator('\0').map(str::to_owned).collect();
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// What tells whether the file at `path` has changed, whatever its line ends. A link is its
    /// target's name, and a file too large to read is its size.
    pub fn digest(&self, path: &str) -> Option<String> {
        let full = self.root.join(path);
        let found = fs::symlink_metadata(&full).ok()?;
        let content = match fs::read_link(&full) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if found.is_file() && found.len() > LARGEST_FILE => {
                found.len().to_string().into_bytes()
            }
            Err(_) => Source::new(&self.read_file(path).ok()?).text(None)?.to_vec(),
        };
        Some(sha256(&content)[..32].to_owned())
    }

    /// The content of the file at `path` from the root. No link leads out of the checkout.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let missing = |cause: &str| {
            Error::not_found(
                "file_not_found",
                format!("{path} {cause}"),
                "name a file in this checkout, from the current directory",
            )
        };
        let real = self.root.join(path).canonicalize().map_err(|_| missing("does not exist"))?;
        let file =
            fs::metadata(&real).ok().filter(|file| file.is_file() && real.starts_with(&self.root));
        if file.ok_or_else(|| missing("is not a file in this checkout"))?.len() > LARGEST_FILE {
            let message = format!(
                "{path} is over the {} bytes that padlog reads",
                grouped(LARGEST_FILE as usize)
            );
            return Err(Error::usage("too_large", message, "cite a smaller file"));
        }
        fs::read(real).map_err(|error| missing(&format!("cannot be read: {error}")))
    }

    /// The paths that `changes` touch, with both names of a renamed file.
    pub fn changed_paths(&self, changes: &Changes) -> Result<Vec<String>> {
        let range;
        let selection = match changes {
            Changes::Staged => ["--cached", "--"].as_slice(),
            Changes::Since(base) => {
                range = format!("{base}...HEAD");
                &["--end-of-options", &range, "--"]
            }
        };
        let listed = Git::in_checkout(&self.directory).run(
            &[&["diff", "--name-only", "-z", "--no-renames", "--no-relative"], selection].concat(),
        );
        let listed = listed.map_err(|error| match changes {
            Changes::Since(base) if error.code == "git_failed" => Error::usage(
                "bad_base",
                format!(
                    "cannot compare HEAD with {base}: {}",
                    text::abbreviate(&error.message, 200)
                ),
                "name a branch or commit that this one started from with --base REF",
            ),
            _ => error,
        })?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }
}
