//! The files whose text git keeps out of the repository, so that it must stay out of ours too.

use std::fmt;
use std::path::Path;

use gix::index::entry::{Flags, Mode};
use gix::worktree::stack::state::{attributes, ignore};

use super::Checkout;
use crate::git::Oid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Ignored,
    /// Git stores what a filter makes of it, as with git-crypt.
    Filtered,
    /// Git's rules for it cannot be read.
    Unknown,
}

impl fmt::Display for Secrecy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ignored => "git ignores it",
            Self::Filtered => "git stores it through a filter",
            Self::Unknown => "git's attributes for it cannot be read",
        })
    }
}

impl Checkout {
    /// Why git does not store `path`, or the file that it links to, as it reads.
    pub fn secrecy(&self, path: &str) -> Option<Secrecy> {
        let real = self.root.join(path).canonicalize().ok();
        let target = real.as_ref().and_then(|real| real.strip_prefix(&self.root).ok()?.to_str());
        let mut names = [path].into_iter().chain(target.filter(|target| *target != path));
        names
            .find_map(|name| self.secrecy_by_name(name).unwrap_or(Some(Secrecy::Unknown)))
            .or_else(|| self.secrecy_in_submodule(path))
    }

    /// Whether the commit `commit` has git store `path` through a filter.
    pub fn was_filtered(&self, commit: Oid, path: &str) -> bool {
        let rules = self.rules_for(path, Some(commit), attributes::Source::IdMapping);
        rules.is_ok_and(|(is_filtered, _)| is_filtered)
    }

    fn secrecy_by_name(&self, path: &str) -> gix::Result<Option<Secrecy>> {
        if path.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
            return Ok(Some(Secrecy::Ignored));
        }
        let head = self.head().commit;
        let is_committed = || head.and_then(|head| self.blob_in(head, path)).is_some();
        Ok(match self.rules_for(path, head, attributes::Source::WorktreeThenIdMapping)? {
            (true, _) => Some(Secrecy::Filtered),
            (false, is_excluded) => (is_excluded && !is_committed()).then_some(Secrecy::Ignored),
        })
    }

    /// A submodule has its own macros, and its own `info/attributes`.
    fn secrecy_in_submodule(&self, path: &str) -> Option<Secrecy> {
        let mut folders =
            Path::new(path).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
        let folder = folders.find(|folder| self.root.join(folder).join(".git").exists())?;
        let inner = Self::discover(&self.root.join(folder), false)
            .ok()
            .filter(|inner| inner.root != self.root)?;
        inner.secrecy(Path::new(path).strip_prefix(folder).ok()?.to_str()?)
    }

    /// Whether `path` has a filter, and whether it is excluded. A sparse checkout has rules only in `commit`.
    fn rules_for(
        &self,
        path: &str,
        commit: Option<Oid>,
        source: attributes::Source,
    ) -> gix::Result<(bool, bool)> {
        let mut index = gix::index::State::new(self.object_hash());
        for folder in Path::new(path).ancestors().skip(1) {
            let name = folder.join(".gitattributes").display().to_string();
            if let Some(blob) = commit.and_then(|commit| self.blob_in(commit, &name)) {
                index.dangerously_push_entry(
                    Default::default(),
                    blob,
                    Flags::empty(),
                    Mode::FILE,
                    name.as_str().into(),
                );
            }
        }
        index.sort_entries();
        let ignored = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let mut rules = self.repository.attributes(&index, source, ignored, None)?;
        let mut found = rules.selected_attribute_matches(["filter"]);
        let file = rules.at_entry(path, None)?;
        file.matching_attributes(&mut found);
        let is_filtered =
            found.iter_selected().any(|filter| filter.assignment.state.as_bstr().is_some());
        Ok((is_filtered, file.is_excluded()))
    }
}
