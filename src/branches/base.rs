//! What work is merged into.

use super::Branches;
use crate::checkout::{Head, settings};
use crate::error::{Code, Error, Result};
use crate::git::Oid;

const USUAL_NAMES: [&str; 2] = ["main", "master"];

#[derive(Clone, Debug, Default)]
pub struct Base {
    /// There are two if a branch and its upstream have diverged, and none before the first commit.
    pub tips: Vec<(String, Oid)>,
    /// The branches that stand for it, also one that is behind.
    pub names: Vec<String>,
}

impl Base {
    pub fn commit(&self) -> Option<Oid> {
        self.tips.first().map(|(_, commit)| *commit)
    }

    pub fn name(&self) -> &str {
        self.tips.first().map_or("the base", |(name, _)| name)
    }

    pub fn is_named(&self, branch: Option<&String>) -> bool {
        branch.is_some_and(|branch| self.names.contains(branch))
    }
}

impl Branches {
    /// The revision `given`, or else `padlog.base` or the default branch, each with its upstream.
    pub fn base(&self, given: Option<&str>) -> Result<Base> {
        let checkout = &self.checkout;
        let exactly = |name: &str, hint: &str| {
            let unknown =
                || Error::new(Code::BadBase, format!("{name} is no branch or commit"), hint);
            let commit = checkout.commit_named(name).ok_or_else(unknown)?;
            Ok(Base { tips: vec![(name.to_owned(), commit)], names: vec![name.to_owned()] })
        };
        if let Some(name) = given {
            return exactly(name, "name the branch that the work will be merged into");
        }
        let remotes = checkout.remotes();
        if let Some(name) = checkout.setting(settings::BASE).filter(|name| !name.is_empty()) {
            let base = self.with_upstream(&name, None, &remotes)?;
            let hint = "correct it with `git config padlog.base BRANCH`";
            return if base.tips.is_empty() { exactly(&name, hint) } else { Ok(base) };
        }
        for remote in &remotes {
            if let Some(default) = checkout.default_branch_of(remote) {
                let name = default.strip_prefix(&format!("{remote}/")).unwrap_or(&default);
                return self.with_upstream(name, Some(default.clone()), &remotes);
            }
        }
        // Only a clone records the default. The main worktree may be on any branch, so it comes last.
        let Head { branch, commit } = checkout.main_head();
        let is_usual = branch.as_deref().is_some_and(|branch| USUAL_NAMES.contains(&branch));
        let usual = USUAL_NAMES.into_iter().filter(|_| !is_usual);
        for name in usual.chain(branch.as_deref()) {
            let base = self.with_upstream(name, None, &remotes)?;
            if !base.tips.is_empty() {
                return Ok(base);
            }
        }
        let tips =
            Vec::from_iter(commit.map(|commit| (format!("{:.10}", commit.to_string()), commit)));
        Ok(Base { tips, names: Vec::from_iter(branch) })
    }

    fn with_upstream(&self, name: &str, known: Option<String>, remotes: &[String]) -> Result<Base> {
        let checkout = &self.checkout;
        let local = checkout.tip_of(name).map(|tip| (name.to_owned(), tip));
        let namesakes = remotes.iter().map(|remote| format!("{remote}/{name}"));
        // A branch that was started from another follows that one, and is not the same line.
        let followed =
            checkout.upstream_of(name).filter(|upstream| upstream.ends_with(&format!("/{name}")));
        let mut upstreams = followed.into_iter().chain(known).chain(namesakes);
        let upstream =
            upstreams.find_map(|name| checkout.remote_tip_of(&name).map(|tip| (name, tip)));
        let mut tips: Vec<_> = local.into_iter().chain(upstream).collect();
        let mut names: Vec<_> = remotes.iter().map(|remote| format!("{remote}/{name}")).collect();
        names.extend(tips.iter().map(|(name, _)| name.clone()));
        if let [(_, local), (_, upstream)] = tips[..] {
            if self.contains(local, upstream)? {
                tips.remove(1);
            } else if self.contains(upstream, local)? {
                tips.remove(0);
            }
        }
        Ok(Base { tips, names })
    }
}
