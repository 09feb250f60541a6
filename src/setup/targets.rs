//! Where each harness looks for instructions, hooks and MCP servers.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::json::{Dialect, Entry, Role};
use super::part::Part;
use crate::host;
use crate::model::identity::Harness;

pub const ALL: [Harness; 6] = [
    Harness::Claude,
    Harness::Codex,
    Harness::Gemini,
    Harness::Cursor,
    Harness::OpenCode,
    Harness::Copilot,
];

const COPILOT_HOOKS: &str = "hooks/padlog.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Instructions,
    Hooks,
    Waking,
    Mcp,
}

/// A project's root, or the user's home.
#[derive(Clone, Debug)]
pub struct Scope {
    pub root: PathBuf,
    pub is_global: bool,
}

impl Scope {
    pub fn home() -> Option<Self> {
        let root = PathBuf::from(host::variable("HOME")?).canonicalize().ok()?;
        Some(Self { root, is_global: true })
    }

    pub fn directory(&self, harness: Harness) -> PathBuf {
        let chosen =
            |name: &str| host::variable(name).filter(|_| self.is_global).map(PathBuf::from);
        let own = self.root.join(format!(".{harness}"));
        match harness {
            Harness::Claude => chosen("CLAUDE_CONFIG_DIR").unwrap_or(own),
            Harness::Codex => chosen("CODEX_HOME").unwrap_or(own),
            Harness::Copilot if self.is_global => chosen("COPILOT_HOME").unwrap_or(own),
            Harness::Copilot => self.root.join(".github"),
            Harness::OpenCode if self.is_global => chosen("XDG_CONFIG_HOME")
                .unwrap_or_else(|| self.root.join(".config"))
                .join("opencode"),
            _ => own,
        }
    }

    pub fn has_signs_of(&self, harness: Harness) -> bool {
        let files: &[&str] = match harness {
            Harness::Claude => &["CLAUDE.md", ".mcp.json", ".claude.json"],
            Harness::Codex => &["AGENTS.override.md"],
            Harness::Gemini => &["GEMINI.md"],
            Harness::Cursor => &[".cursorrules"],
            Harness::OpenCode => &["opencode.json", "opencode.jsonc"],
            Harness::Copilot => &[".github/copilot-instructions.md", ".github/hooks"],
        };
        let is_its_alone = self.is_global || harness != Harness::Copilot;
        (is_its_alone && self.directory(harness).is_dir())
            || files.iter().any(|name| self.root.join(name).exists())
    }

    /// A project's `AGENTS.md` is not among these, as it serves all harnesses.
    pub fn targets(&self, harness: Harness, purpose: Purpose) -> Vec<(PathBuf, Part)> {
        let own = self.directory(harness);
        // Some files lie at a project's root, and in the harness's directory for a user.
        let top = if self.is_global { &own } else { &self.root };
        match purpose {
            Purpose::Instructions => self.instructions(harness, top),
            Purpose::Hooks => vec![hooks(harness, &own)],
            Purpose::Waking => Vec::from_iter(waking(harness, &own)),
            Purpose::Mcp => vec![self.mcp(harness, &own, top)],
        }
    }

    fn instructions(&self, harness: Harness, top: &Path) -> Vec<(PathBuf, Part)> {
        let plain = |name: &str| (top.join(name), Part::Instructions);
        let mut files = match harness {
            Harness::Claude if self.is_global => vec![plain("CLAUDE.md")],
            Harness::Claude => vec![(top.join("CLAUDE.md"), Part::InstructionsOrImport)],
            Harness::Gemini => vec![plain("GEMINI.md")],
            Harness::Codex | Harness::OpenCode if self.is_global => vec![plain("AGENTS.md")],
            Harness::Copilot if self.is_global => vec![plain("copilot-instructions.md")],
            _ => Vec::new(),
        };
        // Where this exists, Codex reads it instead.
        files.extend(
            Some(plain("AGENTS.override.md"))
                .filter(|(path, _)| harness == Harness::Codex && path.exists()),
        );
        files
    }

    fn mcp(&self, harness: Harness, own: &Path, top: &Path) -> (PathBuf, Part) {
        // `value` is given the arguments to start padlog with.
        let server = |key, value: fn(&[&str]) -> Value| {
            let entry = |arguments, role| Entry {
                path: vec![key, "padlog"],
                value: value(arguments),
                role,
            };
            let entries =
                vec![entry(&["mcp"], Role::Outdated), entry(&["mcp", "--compact"], Role::Value)];
            Part::Json(Dialect { trailing_commas: harness == Harness::OpenCode }, entries)
        };
        let plain =
            server("mcpServers", |arguments| json!({ "command": "padlog", "args": arguments }));
        match harness {
            Harness::Claude | Harness::Copilot if !self.is_global => {
                (self.root.join(".mcp.json"), plain)
            }
            Harness::Copilot => (own.join("mcp-config.json"), plain),
            Harness::Claude if host::variable("CLAUDE_CONFIG_DIR").is_some() => {
                (own.join(".claude.json"), plain)
            }
            Harness::Claude => (self.root.join(".claude.json"), plain),
            Harness::Codex => (own.join("config.toml"), Part::CodexServer),
            Harness::Gemini => (own.join("settings.json"), plain),
            Harness::Cursor => {
                // Cursor does not start servers in the project.
                let value = |arguments: &[&str]| json!({ "type": "stdio", "command": "padlog", "args": arguments, "env": { "PADLOG_DIRECTORY": "${workspaceFolder}" } });
                (own.join("mcp.json"), server("mcpServers", value))
            }
            Harness::OpenCode => {
                let file = Some(top.join("opencode.jsonc"))
                    .filter(|path| {
                        path.exists()
                            && !std::fs::read_to_string(top.join("opencode.json"))
                                .is_ok_and(|json| json.contains("\"padlog\""))
                    })
                    .unwrap_or_else(|| top.join("opencode.json"));
                let value = |arguments: &[&str]| {
                    let command = [&["padlog"], arguments].concat();
                    json!({ "type": "local", "command": command, "enabled": true })
                };
                (file, server("mcp", value))
            }
        }
    }
}

pub fn has_copilot_hooks(project: Option<String>) -> bool {
    let project = project.map(|root| Scope { root: root.into(), is_global: false });
    project
        .into_iter()
        .chain(Scope::home())
        .any(|scope| scope.directory(Harness::Copilot).join(COPILOT_HOOKS).exists())
}

/// The command must stay the same from release to release: `deinit` knows our entries by it.
/// Codex asks again for trust in an entry that has changed at all.
fn hooks(harness: Harness, own: &Path) -> (PathBuf, Part) {
    // A missing binary exits 127, which some harnesses take for a refusal.
    let fallback =
        if matches!(harness, Harness::Claude | Harness::Codex) { "true" } else { "echo '{}'" };
    let command = format!("padlog hook {harness} 2>/dev/null || {fallback}");
    const CLAUDE_EDITS: &str = "Edit|Write|MultiEdit|NotebookEdit";
    const CODEX_EDITS: &str = "apply_patch|Edit|Write";
    type Events<'e> = &'e [(&'static str, &'static str)];
    // Each event with its matcher, then those that match every tool or have no matcher, and then
    // what an earlier release installed.
    let (file, timeout, matched, plain, outdated): (_, _, Events<'_>, &'static str, Events<'_>) =
        match harness {
            Harness::Claude => (
                "settings.json",
                3,
                &[(
                    "PreToolUse",
                    "Edit|Write|MultiEdit|NotebookEdit|Bash|mcp__(plugin_.*_)?padlog__.*",
                )],
                "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure SubagentStart SubagentStop Stop SessionEnd PostCompact Notification",
                &[
                    ("PreToolUse", "Edit|Write|MultiEdit|NotebookEdit|Bash|mcp__padlog__.*"),
                    ("PreToolUse", CLAUDE_EDITS),
                    ("PostToolUse", CLAUDE_EDITS),
                ],
            ),
            Harness::Codex => (
                "hooks.json",
                3,
                &[("PreToolUse", CODEX_EDITS)],
                "SessionStart UserPromptSubmit PostToolUse SubagentStart SubagentStop PreCompact Stop SessionEnd",
                &[("PostToolUse", CODEX_EDITS)],
            ),
            Harness::Gemini => (
                "settings.json",
                3_000,
                &[("BeforeTool", "run_shell_command|invoke_agent|mcp_padlog_.*")],
                "SessionStart BeforeAgent AfterTool AfterAgent PreCompress SessionEnd Notification",
                &[("AfterTool", "write_file|replace")],
            ),
            Harness::Cursor => (
                "hooks.json",
                3,
                &[],
                "sessionStart postToolUse preCompact sessionEnd beforeSubmitPrompt postToolUseFailure afterAgentResponse stop",
                &[],
            ),
            Harness::Copilot => (
                COPILOT_HOOKS,
                3,
                &[],
                "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure PreCompact Stop SessionEnd Notification",
                &[],
            ),
            Harness::OpenCode => return (own.join("plugins/padlog.js"), Part::OpenCodePlugin),
        };
    let value = |matcher: &str| -> Value {
        let handler = json!([{ "type": "command", "command": command, "timeout": timeout }]);
        match matcher {
            _ if harness == Harness::Cursor => json!({ "command": command, "timeout": timeout }),
            _ if harness == Harness::Copilot => {
                json!({ "type": "command", "command": command, "timeoutSec": timeout })
            }
            "" => json!({ "hooks": handler }),
            _ => json!({ "matcher": matcher, "hooks": handler }),
        }
    };
    let version = matches!(harness, Harness::Cursor | Harness::Copilot).then(|| Entry {
        path: vec!["version"],
        value: json!(1),
        role: Role::Value,
    });
    let entry = |role| {
        move |(event, matcher)| Entry { path: vec!["hooks", event], value: value(matcher), role }
    };
    let current = plain.split(' ').map(|event| (event, "")).chain(matched.iter().copied());
    let entries = outdated
        .iter()
        .copied()
        .map(entry(Role::OutdatedElement))
        .chain(current.map(entry(Role::Element)));
    (
        own.join(file),
        Part::Json(
            Dialect { trailing_commas: false },
            version.into_iter().chain(entries).collect(),
        ),
    )
}

/// These are entries of their own, so that the other hooks stay the same with and without them.
fn waking(harness: Harness, own: &Path) -> Option<(PathBuf, Part)> {
    let (file, _) = hooks(harness, own);
    let quiet = format!("padlog hook {harness} --wake 2>/dev/null || true");
    let quiet = json!({ "type": "command", "command": quiet, "timeout": 3 });
    let handlers = match harness {
        Harness::Claude => {
            let command = "padlog hook claude --wake || [ $? != 2 ] || exit 2";
            let rewake = json!({ "type": "command", "command": command, "asyncRewake": true });
            let quiet = ["SessionStart", "CwdChanged", "Stop"].map(|event| (event, quiet.clone()));
            [&quiet[..], &[("FileChanged", rewake)]].concat()
        }
        Harness::Codex => vec![("Stop", quiet)],
        Harness::OpenCode => return Some((file, Part::OpenCodeWaking)),
        Harness::Gemini | Harness::Cursor | Harness::Copilot => return None,
    };
    let entry = |(event, handler)| Entry {
        path: vec!["hooks", event],
        value: json!({ "hooks": [handler] }),
        role: Role::Element,
    };
    Some((
        file,
        Part::Json(Dialect { trailing_commas: false }, handlers.into_iter().map(entry).collect()),
    ))
}
