//! Each harness's documented payloads, played through the commands that `init` installs.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column};

/// A repository where bob has claimed `src`, and nobody's name is in the environment.
fn contested() -> Sandbox {
    let repo = Sandbox::new().without("PADLOG_SESSION");
    repo.ok("claim src --reason 'moving modules' --session bob");
    repo.ok("fact 'The lexer is generated' --path src/lexer.rs --session bob");
    repo.ok("init --hooks --harness claude codex gemini cursor");
    repo
}

struct Harness {
    repo: Sandbox,
    name: &'static str,
    config: &'static str,
}

impl Harness {
    /// Fires `event` as the harness would, and returns the context that it adds.
    fn fire(&self, session: &str, event: &str, mut payload: Value) -> String {
        let config: Value =
            serde_json::from_slice(&std::fs::read(self.repo.dir.join(self.config)).unwrap())
                .unwrap();
        let entry = &config["hooks"][event][0];
        let command =
            entry["command"].as_str().or(entry["hooks"][0]["command"].as_str()).expect(event);
        payload["hook_event_name"] = json!(event);
        if self.name == "cursor" {
            (payload["conversation_id"], payload["cwd"], payload["workspace_roots"]) =
                (json!(session), json!(""), json!([self.repo.dir]));
        } else {
            (payload["session_id"], payload["cwd"]) = (json!(session), json!(self.repo.dir));
        }
        let reply =
            self.repo.at("..").exec("sh", &["-c", command], payload.to_string().as_bytes()).ok();
        assert!(
            !["permission", "decision\"", "continue"].iter().any(|word| reply.contains(word)),
            "{reply}"
        );
        if reply.is_empty() && self.name != "gemini" {
            return reply;
        }
        let reply: Value = serde_json::from_str(&reply).unwrap();
        let context = if self.name == "cursor" {
            &reply["additional_context"]
        } else {
            &reply["hookSpecificOutput"]["additionalContext"]
        };
        context.as_str().unwrap_or_default().to_owned()
    }

    /// Start, edit, compaction and end. `shell` is how the agent's own commands run.
    fn play(
        &self,
        shell: &Sandbox,
        [start, edit, end]: [&str; 3],
        tool: Value,
        compact: impl Fn() -> String,
    ) {
        assert_has(
            &self.fire("s-1", start, json!({"source": "startup"})),
            &["src", "bob", "moving modules"],
        );
        shell.ok("claim docs");
        shell.ok("journal add plan 'split the lexer'");
        assert_has(
            &self.fire("s-1", edit, tool.clone()),
            &["src/lexer.rs", "bob", "moving modules", "The lexer is generated"],
        );
        assert_eq!(self.fire("s-1", edit, tool), "");
        let me = shell.json("status")["name"].clone();
        assert_eq!(column(&shell.json("activity --kind edit --path src"), "by"), json!([me]));
        assert_has(&compact(), &["split the lexer", "docs"]);
        assert_eq!(self.fire("s-1", end, json!({"reason": "other"})), "");
        assert_eq!(column(&self.repo.json("status --session bob")["claims"], "by"), json!(["bob"]));
        assert_eq!(column(&self.repo.json("journal list --archives"), "name"), json!([me]));
    }
}

#[test]
fn claude_code() {
    let claude = Harness { repo: contested(), name: "claude", config: ".claude/settings.json" };
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": claude.repo.dir.join("src/lexer.rs")}});
    let shell = claude.repo.with("CLAUDE_CODE_SESSION_ID", "s-1");
    claude.play(&shell, ["SessionStart", "PreToolUse", "SessionEnd"], edit, || {
        claude.fire("s-1", "SessionStart", json!({"source": "compact"}))
    });
    let other = claude.repo.worktree("other");
    let elsewhere =
        json!({"tool_name": "Write", "tool_input": {"file_path": other.dir.join("src/new.rs")}});
    assert_has(&claude.fire("s-2", "PostToolUse", elsewhere), &["warning: src/new.rs is in src"]);
    assert_eq!(claude.fire("s-9", "SessionStart", json!({"cursor_version": "3.0"})), "");
}

#[test]
fn codex() {
    let codex = Harness { repo: contested(), name: "codex", config: ".codex/hooks.json" };
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+*** Add File: src/quoted.rs\n*** Update File: b.rs\n*** Move to: src/lexer.rs\n*** End Patch";
    let edit = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}});
    let shell = codex.repo.with("CODEX_THREAD_ID", "s-1");
    codex.play(&shell, ["SessionStart", "PreToolUse", "SessionEnd"], edit, || {
        codex.fire("s-1", "SessionStart", json!({"source": "compact"}))
    });
    assert_eq!(
        column(&shell.json("activity --kind edit"), "target"),
        json!(["src/lexer.rs", "b.rs", "a.txt"])
    );

    codex.fire(
        "s-1",
        "PostToolUse",
        json!({"agent_id": "child", "tool_name": "apply_patch", "tool_input": {"command": patch}}),
    );
    assert_eq!(
        shell.json("activity")[0]["by"],
        shell.with("CODEX_THREAD_ID", "child").json("status")["name"]
    );
}

#[test]
fn gemini_cli() {
    let gemini = Harness { repo: contested(), name: "gemini", config: ".gemini/settings.json" };
    let edit = json!({"tool_name": "write_file", "tool_input": {"file_path": "src/lexer.rs"}});
    gemini.play(
        &gemini.repo.with("GEMINI_CLI", "1"),
        ["SessionStart", "AfterTool", "SessionEnd"],
        edit,
        || {
            assert_eq!(gemini.fire("s-1", "BeforeAgent", json!({})), "");
            gemini.fire("s-1", "PreCompress", json!({"trigger": "auto"}));
            gemini.fire("s-1", "BeforeAgent", json!({}))
        },
    );
}

#[test]
fn cursor() {
    let cursor = Harness { repo: contested(), name: "cursor", config: ".cursor/hooks.json" };
    let tool = |name: &str| json!({"tool_name": name, "tool_input": {"file_path": cursor.repo.dir.join("src/lexer.rs")}});
    assert_eq!(cursor.fire("s-1", "postToolUse", tool("Grep")), "");
    cursor.play(
        &cursor.repo.with("CURSOR_CONVERSATION_ID", "s-1"),
        ["sessionStart", "postToolUse", "sessionEnd"],
        tool("Write"),
        || {
            cursor.fire("s-1", "preCompact", json!({}));
            cursor.fire("s-1", "postToolUse", tool("Read"))
        },
    );
}

#[test]
fn after_a_clear_the_new_session_is_offered_what_the_old_one_left() {
    let claude = Harness { repo: contested(), name: "claude", config: ".claude/settings.json" };
    claude.fire("old", "SessionStart", json!({"source": "startup"}));
    claude
        .repo
        .with("CLAUDE_CODE_SESSION_ID", "old")
        .shell("padlog task 'fix the login'; padlog claim web")
        .ok();
    claude.fire("old", "SessionEnd", json!({"reason": "clear"}));
    assert_has(
        &claude.fire("new", "SessionStart", json!({"source": "clear"})),
        &["padlog task 'fix the login'", "padlog claim web"],
    );
    claude.repo.ok("check web --session bob");
}

#[test]
fn the_janitor_runs_at_most_once_a_day() {
    let repo = Sandbox::new();
    let last_run_after_start = |minute| {
        let start = r#"{"hook_event_name": "SessionStart", "session_id": "x"}"#;
        repo.session("other").minute(minute).pipe("hook claude", start).ok();
        let stamp = repo.dir.join(".git/padlog/janitor");
        (std::fs::read(&stamp).unwrap(), stamp.metadata().unwrap().modified().unwrap())
    };
    repo.minute(0).ok("journal add note left");
    let [first, soon, next_day] = [1, 600, 1_441].map(last_run_after_start);
    assert!(first == soon && soon != next_day);
    crate::sandbox::wait_until(|| repo.json("journal list --archives")[0].is_object());
}

#[test]
fn a_hook_always_exits_0() {
    let repo = contested();
    let edit = r#"{"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Write", "tool_input": {"file_path": "src/a.rs"}}"#;
    for line in [
        "hook gemini",
        "hook",
        "hook emacs",
        "--bogus 1 hook gemini",
        "--json hook gemini --bogus",
        "-C /nowhere hook gemini",
        "hook gemini --session ''",
    ] {
        for input in
            ["", "{", "[]", "\u{0}", r#"{"hook_event_name": "SessionStart"}"#, &"[".repeat(100_000)]
        {
            assert_eq!(repo.pipe(line, input).ok(), "{}\n", "{line}");
        }
    }
    assert_eq!(Sandbox::outside().pipe("hook claude", edit).ok(), "");
    let gemini = Harness {
        repo: repo.with("PATH", "/usr/bin:/bin"),
        name: "gemini",
        config: ".gemini/settings.json",
    };
    assert_eq!(gemini.fire("s", "SessionStart", json!({})), "", "the binary is missing");

    let held = std::fs::File::open(repo.dir.join(".git/padlog/lock")).unwrap();
    held.lock().unwrap();
    assert_has(&repo.pipe("hook claude", edit).ok(), &["moving modules"]);
    held.unlock().unwrap();
    let repo = repo.read_only();
    for input in [edit, &edit.replace("PostToolUse", "SessionStart")] {
        assert_has(&repo.pipe("hook claude", input).ok(), &["moving modules"]);
    }
}

#[test]
fn a_hook_that_git_keeps_waiting_ends_in_silence() {
    let repo = contested();
    let tools = repo.beside("stuck");
    std::fs::create_dir(&tools).unwrap();
    repo.script(&tools.join("git"), "while kill -0 $PPID; do sleep 0.1; done");
    let path = format!("{}:/usr/bin:/bin", tools.display());
    let shell = json!({"hook_event_name": "AfterTool", "session_id": "s", "tool_name": "run_shell_command", "tool_input": {"command": "make"}});
    let outcome = repo
        .with("PADLOG_HOOK_BUDGET", "200ms")
        .with("PATH", path)
        .with("PADLOG_LOG", "-")
        .pipe("hook gemini", shell.to_string());
    assert_has(&outcome.stderr, &["its time ran out"]);
    assert_eq!(outcome.ok(), "{}\n");
}
