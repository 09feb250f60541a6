//! From a path as it was typed to a path from the checkout's root.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Checkout;
use crate::error::{Code, Error, Result};
use crate::model::evidence::{Lines, Place};
use crate::model::pattern::{self, Case, Pattern, Shape};
use crate::model::{limits, spelling};

/// What a typed path was taken for.
#[derive(Debug)]
pub struct Located {
    pub pattern: Pattern,
    pub lines: Option<Lines>,
    pub exists: bool,
    /// Nothing is there, but the same words name this existing path from the root.
    pub at_root: Option<String>,
    /// Nothing is there either, and these words may be the end of a longer path, as `fare.rs` is.
    pub ending: Option<String>,
}

impl Located {
    /// For a path that is meant to exist.
    pub fn into_place(self) -> Place {
        Place { file: self.at_root.unwrap_or(self.pattern.text), lines: self.lines }
    }
}

impl Checkout {
    /// Reads a path or glob that was typed in the current directory, in any common spelling.
    /// A file that has that very name is always what is meant.
    pub fn locate(&self, typed: &str) -> Result<Located> {
        limits::PATH.check(typed)?;
        if self.is_there(&self.directory, typed) {
            let pattern = self.literal_pattern(typed)?;
            return Ok(Located { pattern, lines: None, exists: true, at_root: None, ending: None });
        }
        let Place { file, lines } = spelling::undecorated(typed)?;
        // Git's own way to start at the root.
        let (here, file) = match file.strip_prefix(":/") {
            Some(rest) => (&self.root, rest),
            None => (&self.directory, &*file),
        };
        let readings = spelling::readings(file);
        let is_anchored = file.starts_with("./") || file.starts_with("../");
        let from_root = readings.iter().filter(|path| !is_anchored && path.contains('/'));
        let choices = readings
            .iter()
            .map(|path| (here, path))
            .chain(from_root.map(|path| (&self.root, path)));
        // The first that exists, or else the first whose leading directory does.
        let best = choices.min_by_key(|(base, path)| {
            let leading = path.split_once('/').is_some_and(|(first, _)| self.is_there(base, first));
            let is_from_root = *base != here;
            (!leading && !self.is_there(base, path), is_from_root, !self.is_there(base, path))
        });
        let (base, path) = best.map_or((here, file), |(base, path)| (base, path));
        let exists = self.is_there(base, path);
        if !exists {
            let is_anywhere =
                |piece: &str| [here, &self.root].iter().any(|base| self.is_there(base, piece));
            spelling::check_new_path(path, is_anywhere)?;
        }
        let at_root = (!exists && !is_anchored && self.is_there(&self.root, path))
            .then(|| self.relative_from(&self.root, path))
            .transpose()?;
        let pattern = self.pattern_from(base, path)?;
        let is_relative = !is_anchored && Path::new(path).is_relative();
        let may_be_ending =
            !exists && at_root.is_none() && is_relative && pattern.shape == Shape::File;
        let ending = may_be_ending.then(|| path.to_owned());
        Ok(Located { pattern, lines, exists, at_root, ending })
    }

    /// Reads a path or glob in which every character counts.
    pub fn literal_pattern(&self, typed: &str) -> Result<Pattern> {
        self.pattern_from(&self.directory, typed)
    }

    /// `typed`, relative to the root and without `.`, `..` or links.
    pub fn relative(&self, typed: &str) -> Result<String> {
        self.relative_from(&self.directory, typed)
    }

    /// The path from the root that `path` leads to through any links.
    pub fn without_links(&self, path: &str) -> String {
        self.relative_from(&self.root, path).unwrap_or_else(|_| path.to_owned())
    }

    /// The reverse of [`Self::relative`], for commands that people paste.
    pub fn as_typed_here(&self, path: &str) -> String {
        let depth =
            self.directory.strip_prefix(&self.root).map_or(0, |below| below.components().count());
        "../".repeat(depth) + path
    }

    /// The root of the checkout that `typed` leads into, if that is neither this one nor a submodule.
    pub fn other_root_of(&self, typed: &str) -> Option<PathBuf> {
        let path =
            self.directory.join(typed).ancestors().find_map(|above| above.canonicalize().ok())?;
        let is_submodule = |root: &Path| {
            fs::read_to_string(root.join(".git"))
                .is_ok_and(|link| link.contains("/modules/") && !link.contains("/worktrees/"))
        };
        let is_root = |directory: &&Path| {
            *directory == self.root || (directory.join(".git").exists() && !is_submodule(directory))
        };
        // The directory of a nested repository is itself a path of this one.
        let above = path.ancestors().skip(usize::from(
            path != self.root
                && path.starts_with(&self.root)
                && self.directory.join(typed).exists(),
        ));
        above.into_iter().find(is_root).filter(|root| *root != self.root).map(Path::to_owned)
    }

    pub fn case(&self) -> Case {
        match self.flag("core.ignoreCase") {
            Ok(Some(true)) => Case::Ignored,
            _ => Case::Sensitive,
        }
    }

    fn is_there(&self, base: &Path, path: &str) -> bool {
        !path.is_empty() && fs::symlink_metadata(base.join(path)).is_ok()
    }

    fn pattern_from(&self, base: &Path, typed: &str) -> Result<Pattern> {
        let path = self.relative_from(base, typed)?;
        let on_disk = fs::symlink_metadata(self.root.join(&path)).ok();
        let shape =
            on_disk.map(|found| if found.is_dir() { Shape::Directory } else { Shape::File });
        Pattern::new(path, shape, typed.ends_with('/'))
    }

    fn relative_from(&self, base: &Path, typed: &str) -> Result<String> {
        if typed.is_empty() || typed.contains('\0') {
            return Err(Error::new(
                Code::BadPath,
                "a path is empty or holds NUL",
                "give a path, or . for this directory",
            ));
        }
        let mut absolute = PathBuf::new();
        for component in base.join(typed).components() {
            match component {
                Component::ParentDir => drop(absolute.pop()),
                other => absolute.push(other),
            }
        }
        // Links are followed as far as they stay in the checkout.
        let inside = absolute.ancestors().find_map(|ancestor| {
            let real = ancestor.canonicalize().ok()?;
            let known = real.strip_prefix(&self.root).ok()?;
            let rest = absolute.strip_prefix(ancestor).ok()?;
            Some(known.components().chain(rest.components()).collect::<PathBuf>())
        });
        match inside.as_deref().map(Path::to_string_lossy) {
            Some(path) if path.is_empty() => Ok(pattern::ROOT.to_owned()),
            Some(path) => Ok(path.into_owned()),
            None => Err(Error::new(
                Code::OutsideRepository,
                format!("{typed} is outside this checkout ({})", self.root.display()),
                "give a path inside it, or run padlog in the other checkout with -C DIR",
            )),
        }
    }
}
