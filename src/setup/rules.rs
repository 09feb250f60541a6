//! Keeping the user's own rules in sight.
//!
//! OpenCode reads `CLAUDE.md` only where there is no `AGENTS.md`. So where all the user's rules are
//! in the first, the second is made a link to it, and every agent reads both the rules and our block once.

use std::fs;
use std::path::PathBuf;

use super::outcome::{Action, FileOutcome};
use super::part::Part;
use super::{Scope, file, is_vacant};
use crate::model::identity::Harness;

impl Scope {
    /// Whether an `AGENTS.md` with nothing but our block hides, or would hide, the user's rules.
    pub(super) fn would_hide_rules(&self) -> bool {
        let has_own_text = |path: PathBuf| {
            let text = file::read(&path).ok().flatten().unwrap_or_default();
            !is_vacant(&Part::Instructions.remove(&text).unwrap_or(text))
        };
        let agents = self.agents_file();
        let claude = self.agents_file().with_file_name(self.link_target());
        // An empty file that the user made hides them on purpose.
        let is_ours = !agents.exists()
            || file::read(&agents).ok().flatten().is_some_and(|text| text.contains("padlog"));
        !agents.is_symlink() && is_ours && has_own_text(claude) && !has_own_text(agents)
    }

    pub(super) fn link_rules(&self, dry_run: bool) -> FileOutcome {
        let path = self.agents_file();
        let action = if path.exists() { Action::Updated } else { Action::Created };
        let link = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            let _ = fs::remove_file(&path);
            std::os::unix::fs::symlink(self.link_target(), &path)
        };
        let problem = if dry_run {
            None
        } else {
            link().err().map(|error| format!("it cannot be linked: {error}"))
        };
        FileOutcome {
            path: self.shown(&path),
            action: if problem.is_some() { Action::Skipped } else { action },
            problem,
        }
    }

    pub(super) fn unlink_rules(&self, dry_run: bool) -> Option<FileOutcome> {
        let path = self.agents_file();
        // As bytes, because `./` is what tells our link from the user's.
        let is_ours = fs::read_link(&path).ok()?.as_os_str() == self.link_target().as_os_str();
        (is_ours && (dry_run || fs::remove_file(&path).is_ok())).then(|| FileOutcome {
            path: self.shown(&path),
            action: Action::Removed,
            problem: None,
        })
    }

    pub(super) fn agents_file(&self) -> PathBuf {
        let directory =
            if self.is_global { self.directory(Harness::OpenCode) } else { self.root.clone() };
        directory.join("AGENTS.md")
    }

    fn link_target(&self) -> PathBuf {
        if self.is_global { self.root.join(".claude/./CLAUDE.md") } else { "./CLAUDE.md".into() }
    }
}
