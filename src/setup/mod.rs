//! `init` and `deinit`: our entries in the harnesses' own files.

mod file;
mod inspect;
mod json;
mod outcome;
mod part;
mod reach;
mod receipt;
mod rules;
mod targets;

use std::fs;
use std::path::{Path, PathBuf};

pub use inspect::inspect;
pub use outcome::Outcome;
pub use targets::{Purpose, Scope, has_copilot_hooks};

use self::outcome::{Action, FileOutcome, notes};
use self::part::Part;
use self::receipt::{Patch, Receipt};
use crate::api::Api;
use crate::model::identity::Harness;

const PURPOSES: [Purpose; 4] =
    [Purpose::Instructions, Purpose::Hooks, Purpose::Waking, Purpose::Mcp];
const BOM: &str = "\u{feff}";

pub struct Request {
    pub scope: Scope,
    /// The user's home, where signs of a harness count for a project too.
    pub home: Option<Scope>,
    pub receipt: PathBuf,
    /// If there are none, `init` takes those that it finds signs of, and `deinit` takes all.
    pub harnesses: Vec<Harness>,
    pub dry_run: bool,
}

/// One file on disk, however many names lead to it.
struct Target {
    path: PathBuf,
    parts: Vec<Part>,
}

/// `api` is that of the project, unless the scope is global.
pub fn init(request: &Request, api: Option<&Api>, purposes: &[Purpose]) -> Outcome {
    let has_signs = |harness: &Harness| {
        [&request.scope].into_iter().chain(&request.home).any(|scope| scope.has_signs_of(*harness))
    };
    let harnesses = if request.harnesses.is_empty() {
        targets::ALL.into_iter().filter(has_signs).collect()
    } else {
        request.harnesses.clone()
    };
    let is_hiding = (!request.scope.is_global || harnesses.contains(&Harness::OpenCode))
        && request.scope.would_hide_rules();
    let linked = is_hiding.then(|| request.scope.link_rules(request.dry_run));
    let mut targets = request.scope.distinct_targets(&harnesses, purposes, true);
    targets.retain(|target| !is_hiding || target.path != request.scope.agents_file());
    let everything = request.scope.distinct_targets(&targets::ALL, &PURPOSES, true);
    let mut receipt = Receipt::load(&request.receipt);
    let directories = targets.iter().flat_map(|target| target.path.ancestors().skip(1).take(3));
    receipt.directories.extend(
        directories
            .filter(|path| fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()))
            .map(Path::to_owned),
    );

    let mut files = request.rewrite(targets, |target, old| {
        let new = target.apply(old.unwrap_or_default(), Part::add)?;
        // Note what taking all our parts out would not restore.
        let whole = everything.iter().find(|whole| whole.path == target.path).unwrap_or(target);
        if let Some(old) = old.filter(|old| *old != new) {
            let own = whole.apply(old, Part::remove)?;
            let noted = receipt.files.get(&target.path).and_then(|patch| patch.apply(&own));
            let original = noted.or_else(|| (own == old || !is_vacant(&own)).then_some(own));
            let stripped = whole.apply(&new, Part::remove)?;
            if let Some(original) =
                original.filter(|original| *original != stripped || is_vacant(original))
            {
                receipt.files.insert(target.path.clone(), Patch::between(&stripped, &original));
            }
        }
        Ok(Some(new))
    });
    if !request.dry_run {
        receipt.save(&request.receipt);
    }
    files.extend(linked);
    let mut notes = notes(request, &harnesses, purposes);
    notes.extend(is_hiding.then(|| "AGENTS.md is a link to CLAUDE.md, as a file of its own would hide your rules from OpenCode.".to_owned()));
    notes.extend(reach::desktop_note().filter(|_| purposes != [Purpose::Instructions]));
    let project = Some(&request.scope).filter(|scope| !scope.is_global);
    let ignored =
        api.and_then(|api| reach::ignored(api, files.iter().map(|file| file.path.as_str())));
    let obstacles = reach::obstacles(project, request.home.as_ref()).into_iter().chain(ignored);
    notes
        .extend(obstacles.map(|found| {
            format!("warning: {}; {}", found.message, found.hint.unwrap_or_default())
        }));
    Outcome { dry_run: request.dry_run, notes, harnesses, files, purged: None }
}

pub fn deinit(request: &Request) -> Outcome {
    let is_all = request.harnesses.is_empty();
    let harnesses = if is_all { targets::ALL.to_vec() } else { request.harnesses.clone() };
    let mut targets = request.scope.distinct_targets(&harnesses, &PURPOSES, is_all);
    // One harness's file may be a link to the `AGENTS.md` that all share.
    let shared = request.scope.distinct_targets(&[], &[], true);
    targets.retain(|target| is_all || shared.iter().all(|shared| shared.path != target.path));
    let mut receipt = Receipt::load(&request.receipt);
    let mut emptied = Vec::new();
    let mut files = request.rewrite(targets, |target, old| {
        // A file that never names us has nothing of ours, even if it does not parse.
        let Some(old) = old.filter(|old| old.contains("padlog")) else {
            return Ok(old.map(str::to_owned));
        };
        let stripped = target.apply(old, Part::remove)?;
        let original = receipt.files.remove(&target.path).and_then(|patch| patch.apply(&stripped));
        let kept = original.or_else(|| (!is_vacant(&stripped)).then_some(stripped));
        emptied.extend(kept.is_none().then(|| target.path.clone()));
        Ok(kept)
    });
    files.retain(|file| file.action != Action::Unchanged);
    if is_all && let Some(unlinked) = request.scope.unlink_rules(request.dry_run) {
        files.push(unlinked);
        emptied.push(request.scope.agents_file());
    }
    if !request.dry_run {
        for path in emptied {
            let ours = path.ancestors().skip(1).take_while(|directory| {
                directory.starts_with(&request.scope.root) && *directory != request.scope.root
            });
            let _ = ours
                .take_while(|directory| !receipt.directories.contains(*directory))
                .try_for_each(fs::remove_dir);
        }
        receipt
            .directories
            .retain(|directory| !is_all || !directory.starts_with(&request.scope.root));
        receipt.save(&request.receipt);
    }
    Outcome { dry_run: request.dry_run, harnesses, files, ..Outcome::default() }
}

impl Scope {
    /// A project's files go by their paths in it.
    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .ok()
            .filter(|_| !self.is_global)
            .unwrap_or(path)
            .display()
            .to_string()
    }
    fn distinct_targets(
        &self,
        harnesses: &[Harness],
        purposes: &[Purpose],
        with_agents_file: bool,
    ) -> Vec<Target> {
        let shared = (with_agents_file && !self.is_global)
            .then(|| (self.root.join("AGENTS.md"), Part::Instructions));
        let own = harnesses.iter().flat_map(|harness| {
            purposes.iter().flat_map(|purpose| self.targets(*harness, *purpose))
        });
        let mut targets: Vec<Target> = Vec::new();
        for (path, part) in shared.into_iter().chain(own) {
            let path = path
                .canonicalize()
                .or_else(|_| fs::read_link(&path).map(|to| path.with_file_name(to)))
                .unwrap_or(path);
            match targets.iter_mut().find(|known| known.path == path) {
                // `CLAUDE.md` is often a link to `AGENTS.md`, which must not import itself.
                Some(_) if matches!(part, Part::InstructionsOrImport) => {}
                Some(known) => known.parts.push(part),
                None => targets.push(Target { path, parts: vec![part] }),
            }
        }
        targets
    }
}

impl Request {
    /// `change` gives a file's new text from its old, where `None` is no file.
    fn rewrite(
        &self,
        targets: Vec<Target>,
        mut change: impl FnMut(&Target, Option<&str>) -> Result<Option<String>, String>,
    ) -> Vec<FileOutcome> {
        let mut rewrite = |target: &Target| {
            let old = file::read(&target.path)?;
            let new = change(target, old.as_deref())?;
            let written = match &new {
                _ if new == old => return Ok(Action::Unchanged),
                _ if self.dry_run => Ok(()),
                Some(new) => file::write(&target.path, new),
                None => fs::remove_file(&target.path),
            };
            written.map_err(|error| format!("it cannot be written: {error}"))?;
            Ok(if old.is_none() {
                Action::Created
            } else if new.is_none() {
                Action::Removed
            } else {
                Action::Updated
            })
        };
        let outcome = |target: &Target| {
            let outcome: Result<_, String> = rewrite(target);
            FileOutcome {
                path: self.scope.shown(&target.path),
                action: *outcome.as_ref().unwrap_or(&Action::Skipped),
                problem: outcome.err(),
            }
        };
        targets.iter().map(outcome).collect()
    }
}

impl Target {
    fn apply(
        &self,
        text: &str,
        step: fn(&Part, &str) -> Result<String, String>,
    ) -> Result<String, String> {
        let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
        self.parts
            .iter()
            .try_fold(text.to_owned(), |text, part| step(part, &text))
            .map(|text| format!("{bom}{text}"))
    }
}

fn is_vacant(text: &str) -> bool {
    ["", "{}"].contains(&text.trim_start_matches(BOM).trim())
}

fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) {
        "\r\n"
    } else {
        "\n"
    }
}
