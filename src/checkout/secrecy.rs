//! The files whose text git keeps out of the repository, so that it must stay out of ours too.

use std::fmt;

use gix::worktree::stack::state::{attributes, ignore};

use super::Checkout;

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
        names.find_map(|name| self.secrecy_by_name(name).unwrap_or(Some(Secrecy::Unknown)))
    }

    fn secrecy_by_name(&self, path: &str) -> gix::Result<Option<Secrecy>> {
        if path.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
            return Ok(Some(Secrecy::Ignored));
        }
        // With no index, the rules are read from the files on disk.
        let mut rules = self.repository.attributes(
            &gix::index::State::new(self.object_hash()),
            attributes::Source::WorktreeThenIdMapping,
            ignore::Source::WorktreeThenIdMappingIfNotSkipped,
            None,
        )?;
        let mut found = rules.selected_attribute_matches(["filter"]);
        let file = rules.at_entry(path, None)?;
        file.matching_attributes(&mut found);
        if found.iter_selected().any(|filter| filter.assignment.state.as_bstr().is_some()) {
            return Ok(Some(Secrecy::Filtered));
        }
        let is_committed =
            || self.head().commit.and_then(|head| self.blob_in(head, path)).is_some();
        Ok((file.is_excluded() && !is_committed()).then_some(Secrecy::Ignored))
    }
}
