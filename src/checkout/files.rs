//! The working tree, which padlog only ever reads: its files and changes.

use std::fs;

use super::Checkout;
use crate::error::{Code, Error, Result};
use crate::git::Git;
use crate::model::limits::grouped;
use crate::model::text;

pub(super) const LARGEST_FILE: u64 = 20_000_000;

/// Changes that are about to be delivered.
#[derive(Clone, Debug)]
pub enum Changes {
    Staged,
    /// The commits since this branch left another.
    Since(String),
}

impl Checkout {
    pub fn has_working_tree(&self) -> bool {
        self.repository.workdir().is_some()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.root.join(path).is_symlink()
    }

    /// Sorted.
    pub fn tracked_files(&self) -> Result<Vec<String>> {
        self.list_files(&[])
    }

    /// The tracked files and those that git does not ignore, sorted.
    pub fn all_files(&self) -> Result<Vec<String>> {
        self.list_files(&["--others", "--exclude-standard"])
    }

    fn list_files(&self, others: &[&str]) -> Result<Vec<String>> {
        let listed = Git::in_checkout(&self.root)
            .run(&[&["ls-files", "-z", "--cached"], others].concat())?;
        let mut files: Vec<_> = listed.split_terminator('\0').map(str::to_owned).collect();
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// The content of the file at `path` from the root. No link leads out of the checkout.
    pub fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        if !self.has_working_tree() {
            let message = format!("{path} cannot be read, as this is a bare repository");
            return Err(Error::new(
                Code::NotCheckedOut,
                message,
                "run the command in one of its worktrees",
            ));
        }
        let missing = |cause: &str| {
            Error::new(
                Code::FileNotFound,
                format!("{path} {cause}"),
                "name a file in this checkout, from the current directory",
            )
        };
        let Ok(real) = self.root.join(path).canonicalize() else {
            return self.left_out_file(path).unwrap_or_else(|| Err(missing("does not exist")));
        };
        let file =
            fs::metadata(&real).ok().filter(|file| file.is_file() && real.starts_with(&self.root));
        if file.ok_or_else(|| missing("is not a file in this checkout"))?.len() > LARGEST_FILE {
            let message = format!(
                "{path} is over the {} bytes that padlog reads",
                grouped(LARGEST_FILE as usize)
            );
            return Err(Error::new(Code::TooLarge, message, "cite a smaller file"));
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
            Changes::Since(base) if error.code == Code::GitFailed => Error::new(
                Code::BadBase,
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
