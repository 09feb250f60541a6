//! Whether what is installed will really be read and run, once: each client's limits, scopes and trust.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::file;
use super::targets::{self, Purpose, Scope};
use crate::api::Api;
use crate::doctor::{Finding, Health};
use crate::host;
use crate::model::identity::Harness;
use crate::model::text::shell_word;

const CODEX_READS: usize = 32 * 1024;
/// What a program gets that is started from a desktop, and not from a shell.
const DESKTOP_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

pub fn obstacles(project: Option<&Scope>, home: Option<&Scope>) -> Vec<Finding> {
    let mut found = Vec::new();
    let mut warn = |check, message: String, hint: &str| {
        found.push(Finding::new(check, Health::Warning, message, hint.to_owned()))
    };
    let scopes = || project.into_iter().chain(home);
    let is_installed = |harness, purpose| scopes().any(|scope| scope.has(harness, purpose));
    for scope in scopes().filter(|scope| scope.agents_file().exists() && scope.would_hide_rules()) {
        let hint = if scope.is_global {
            "run `padlog init --global --harness opencode`"
        } else {
            "run `padlog init`"
        };
        warn(
            "instructions",
            format!("{} hides your CLAUDE.md from OpenCode", scope.shown(&scope.agents_file())),
            hint,
        );
    }
    for (harness, name, pointer, off) in [
        (Harness::Claude, "settings.json", "/disableAllHooks", true),
        (Harness::Claude, "settings.local.json", "/disableAllHooks", true),
        (Harness::Gemini, "settings.json", "/hooksConfig/enabled", false),
    ] {
        for scope in scopes().filter(|_| is_installed(harness, Purpose::Hooks)) {
            let path = scope.directory(harness).join(name);
            if json(&path).pointer(pointer) == Some(&Value::Bool(off)) {
                warn(
                    "hooks",
                    format!("{} turns all hooks off", scope.shown(&path)),
                    "take that setting out",
                );
            }
        }
    }
    let Some(project) = project else { return found };
    let codex_file = ["AGENTS.override.md", "AGENTS.md"]
        .map(|name| project.root.join(name))
        .into_iter()
        .find(|path| path.exists());
    if let Some(path) = codex_file
        .filter(|path| text(path).find("<!-- padlog:end").is_some_and(|end| end > CODEX_READS))
    {
        let message = format!(
            "Codex reads only the first 32 KiB of {}, and padlog's block ends after that",
            project.shown(&path)
        );
        warn("instructions", message, "move the block up, or raise project_doc_max_bytes");
    }
    let Some(home) = home.filter(|home| home.root != project.root) else { return found };
    for harness in targets::ALL {
        // These two drop a hook that they have twice.
        let runs_both = !matches!(harness, Harness::Claude | Harness::Gemini);
        for (purpose, check) in [(Purpose::Instructions, "instructions"), (Purpose::Hooks, "hooks")]
        {
            if (runs_both || purpose == Purpose::Instructions)
                && project.has(harness, purpose)
                && home.has(harness, purpose)
            {
                warn(
                    check,
                    format!(
                        "{harness} gets padlog's {check} twice: from this project and from your home"
                    ),
                    "run `padlog deinit` for one of the two",
                );
            }
        }
    }
    let uses_project = |harness| {
        [Purpose::Hooks, Purpose::Mcp].into_iter().any(|purpose| project.has(harness, purpose))
    };
    let config =
        text(&home.directory(Harness::Codex).join("config.toml")).parse::<toml_edit::DocumentMut>();
    let is_trusted = |config: &toml_edit::DocumentMut| {
        let level =
            |root: &Path| config.get("projects")?.get(root.to_str()?)?.get("trust_level")?.as_str();
        project.root.ancestors().find_map(level) == Some("trusted")
            || project.root.join(".git").is_file()
    };
    if uses_project(Harness::Codex)
        && home.directory(Harness::Codex).exists()
        && !config.is_ok_and(|config| is_trusted(&config))
    {
        warn(
            "hooks",
            "Codex does not trust this project yet, so it ignores .codex/".into(),
            "start codex here, trust the project, and then trust the hooks in /hooks",
        );
    }
    let folders = json(&home.directory(Harness::Gemini).join("trustedFolders.json"));
    let verdict = project.root.ancestors().find_map(|root| folders.get(root.to_str()?)?.as_str());
    if uses_project(Harness::Gemini) && verdict == Some("DO_NOT_TRUST") {
        warn(
            "hooks",
            "Gemini CLI does not trust this folder, so it ignores .gemini/".into(),
            "trust it with /permissions",
        );
    }
    found
}

/// A new worktree or clone has only those of a project's `files` that are committed.
pub fn ignored<'f>(api: &Api, files: impl Iterator<Item = &'f str>) -> Option<Finding> {
    let ignored: BTreeSet<_> =
        files.filter(|file| Path::new(file).is_relative() && api.is_ignored(file)).collect();
    let names = Vec::from_iter(ignored.iter().copied()).join(", ");
    let words = Vec::from_iter(ignored.into_iter().map(shell_word)).join(" ");
    (!names.is_empty()).then(|| {
        Finding::new(
            "ignored",
            Health::Warning,
            format!(
                "git ignores {names}, so an agent in another worktree or clone will not have padlog"
            ),
            format!("commit with `git add --force {words}`, or use `padlog init --global` instead"),
        )
    })
}

/// Advice for a padlog that only a shell's PATH leads to.
pub fn desktop_note() -> Option<String> {
    let path = host::variable("PATH").unwrap_or_default();
    let program = std::env::split_paths(&path)
        .map(|directory| directory.join("padlog"))
        .find(|file| file.is_file());
    let is_everywhere =
        DESKTOP_PATH.iter().any(|directory| Path::new(directory).join("padlog").is_file());
    match program {
        None => Some("Agents start `padlog` by name, and it is not on the PATH.".into()),
        Some(program) => (!is_everywhere).then(|| format!("A desktop app may lack your shell's PATH. If its hooks say nothing, link {} into /usr/local/bin.", program.display())),
    }
}

impl Scope {
    fn has(&self, harness: Harness, purpose: Purpose) -> bool {
        let reads_agents_file = purpose == Purpose::Instructions
            && !self.is_global
            && !matches!(harness, Harness::Claude | Harness::Gemini);
        let mut files = self
            .targets(harness, purpose)
            .into_iter()
            .map(|(path, _)| path)
            .chain(reads_agents_file.then(|| self.agents_file()));
        files.any(|path| text(&path).contains("padlog"))
    }
}

fn text(path: &Path) -> String {
    file::read(path).ok().flatten().unwrap_or_default()
}

fn json(path: &Path) -> Value {
    jsonc_parser::parse_to_serde_value(
        text(path).trim_start_matches(super::BOM),
        &Default::default(),
    )
    .ok()
    .flatten()
    .unwrap_or_default()
}
