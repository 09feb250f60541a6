//! Refs in a reftable repository. gix would read them as absent, so git does the work.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Swap;
use crate::error::{Code, Result};
use crate::git::Oid;
use crate::git::disk::Unflushed;
use crate::git::failure::{self, At};
use crate::git::{Git, Hooks};

pub struct Reftable {
    pub git_dir: PathBuf,
    pub hooks: Hooks,
}

impl Reftable {
    pub fn find(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.list(name)?.into_iter().find_map(|(rest, id)| rest.is_empty().then_some(id)))
    }

    /// The refs that start with `prefix`, by the rest of their names.
    pub fn list(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let listed = Git::at(&self.git_dir).run(&[
            "for-each-ref",
            "--format=%(objectname) %(refname)",
            prefix,
        ])?;
        let entry = |line: &str| {
            let (id, name) = line.split_once(' ')?;
            Some((name.strip_prefix(prefix)?.to_owned(), Oid::from_hex(id.as_bytes())?))
        };
        Ok(listed.lines().filter_map(entry).collect())
    }

    /// All refs share one lock, which the user's own git commands take too.
    pub fn swap(&self, name: &str, old: Option<Oid>, new: Oid, patience: Duration) -> Result<Swap> {
        let expected = old.map(|id| id.to_string()).unwrap_or_default();
        let started = Instant::now();
        while let Err(error) = Git::at(&self.git_dir).updating(&self.hooks).run(&[
            "update-ref",
            name,
            &new.to_string(),
            &expected,
        ]) {
            match self.find(name)? {
                // Git can fail after its update has landed, such as while it compacts.
                Some(found) if found == new => break,
                found if found != old => return Ok(Swap::Moved),
                _ if error.code != Code::GitFailed || started.elapsed() > patience => {
                    return Err(error);
                }
                _ => std::thread::sleep(Duration::from_millis(5)),
            }
        }
        // Git flushes the new table and the list of tables, but not their names.
        let directory = self.git_dir.join("reftable");
        let mut unflushed = Unflushed::default();
        unflushed.add(&directory);
        unflushed.flush().at(&directory).map_err(failure::not_durable).map(|()| Swap::Done)
    }
}
