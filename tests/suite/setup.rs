//! `init`, `deinit`, completions and man pages.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column};

const EVERYTHING: &str = "init --hooks --mcp --harness claude,codex,gemini,cursor,opencode";

/// Every path, mode, link and byte outside `.git`.
fn tree(place: &Sandbox) -> String {
    place.shell("find . -name .git -prune -o -print | sort | while read -r f; do ls -ld \"$f\" | cut -c1-10; echo \"$f\"; [ -d \"$f\" ] || od -c \"$f\"; done").ok()
}

fn read(place: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(place.dir.join(path)).unwrap()
}

/// `init` twice is `init` once, and `deinit` undoes it.
#[track_caller]
fn check(repo: &Sandbox, watched: &Sandbox, scope: &str, installed: impl Fn()) {
    let before = tree(watched);
    assert_has(&repo.ok(&format!("{EVERYTHING} {scope} --dry-run")), &["dry run"]);
    assert_eq!(tree(watched), before);
    repo.ok(&format!("{EVERYTHING} {scope}"));
    installed();
    let again = column(&repo.json(&format!("{EVERYTHING} {scope}"))["files"], "action");
    assert!(again.as_array().unwrap().iter().all(|action| action == "unchanged"), "{again}");
    repo.ok(&format!("deinit {scope}"));
    assert_eq!(tree(watched), before);
}

#[test]
fn a_fresh_project_and_a_fresh_home_are_restored() {
    let repo = Sandbox::new();
    check(&repo, &repo, "", || {
        assert!(read(&repo, "AGENTS.md").len() < 2_000);
        assert_has(&read(&repo, "CLAUDE.md"), &["\n@AGENTS.md\n"]);
        let gemini: Value = serde_json::from_str(&read(&repo, ".gemini/settings.json")).unwrap();
        assert_eq!(
            gemini["mcpServers"]["padlog"],
            json!({"command": "padlog", "args": ["mcp", "--compact"]})
        );
    });
    let home = repo.at("../home");
    std::fs::create_dir(home.dir.join(".claude")).unwrap();
    home.write(".claude.json", "{ }");
    check(&home, &home, "--global", || {
        assert_has(&read(&home, ".config/opencode/plugins/padlog.js"), &["hook"])
    });
}

#[test]
fn hand_written_files_keep_every_byte() {
    let repo = Sandbox::new();
    repo.write("AGENTS.md", "\u{feff}# Rules\r\n\r\nBe kind.");
    repo.write("GEMINI.md", "");
    repo.write("../dotfiles/settings.json", "{\n\t\"z\": 1.0,\n\t\"hooks\": {\n\t\t\"SessionStart\": [{\"hooks\": []}],\n\t\t\"SessionEnd\": []\n\t}\n}");
    repo.write(".mcp.json", r#"{"mcpServers":{}}"#);
    repo.write(
        ".codex/config.toml",
        "# mine\r\nmodel = 'x'\r\n[mcp_servers.other]\r\ncommand = 'y'\r\n",
    );
    repo.write(".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "x"}]}}"#);
    repo.write(
        "opencode.jsonc",
        "// top\n{\n    \"mcp\": {\n        \"a\": {}, // why\n    },\n}\n",
    );
    repo.shell("mkdir .claude; ln -s ../../dotfiles/settings.json .claude/; ln -s AGENTS.md CLAUDE.md; chmod 600 .mcp.json").ok();
    check(&repo, &repo, "", || {
        let agents = read(&repo, "AGENTS.md");
        assert_eq!(
            (agents.matches("padlog:begin").count(), agents.matches('\n').count()),
            (1, agents.matches("\r\n").count())
        );
        assert_has(
            &read(&repo, "../dotfiles/settings.json"),
            &["\n\t\t\"PreToolUse\": [\n\t\t\t{\n"],
        );
        assert_has(&read(&repo, "opencode.jsonc"), &["// why\n        \"padlog\": {\n"]);
        assert!(!read(&repo, ".codex/config.toml").contains("sandbox"));
    });
}

#[test]
fn what_the_user_adds_later_survives_and_an_old_block_is_replaced() {
    let repo = Sandbox::new();
    repo.write(
        "AGENTS.md",
        "above\n\n<!-- padlog:begin v0 -->\nold advice\n<!-- padlog:end -->\nbelow\n",
    );
    repo.ok(EVERYTHING);
    assert!(!read(&repo, "AGENTS.md").contains("old advice"));
    repo.write(
        ".mcp.json",
        read(&repo, ".mcp.json").replace("    }\n  }", "    },\n    \"mine\": {}\n  }"),
    );
    repo.ok("deinit");
    assert_eq!(read(&repo, "AGENTS.md"), "above\nbelow\n");
    assert_eq!(read(&repo, ".mcp.json"), "{\n  \"mcpServers\": {\n    \"mine\": {}\n  }\n}\n");
}

#[test]
fn several_inits_tuned_hooks_and_examples_do_not_confuse_deinit() {
    let repo = Sandbox::new();
    repo.write(
        "AGENTS.md",
        "```\n<!-- padlog:begin v1 -->\nan example\n<!-- padlog:end -->\n```\n",
    );
    repo.write(".gemini/settings.json", "{\n  \"hooks\": {},\n  \"mcpServers\": {}\n}\n");
    repo.shell("ln -s AGENTS.md CLAUDE.md").ok();
    let before = tree(&repo);
    repo.shell("padlog init --hooks; padlog init --mcp").ok();
    repo.write(
        ".claude/settings.json",
        read(&repo, ".claude/settings.json").replace(": 3", ": 10"),
    );
    assert_has(&repo.ok("init --hooks"), &["unchanged .claude/settings.json"]);
    repo.ok("deinit --harness claude");
    assert_has(&read(&repo, "AGENTS.md"), &["an example", "Look up:"]);
    repo.ok("deinit");
    assert_eq!(tree(&repo), before);
}

#[test]
fn a_config_that_does_not_parse_is_left_alone_and_named() {
    let repo = Sandbox::new();
    let broken = [
        (".claude/settings.json", "{\"a\": 1,}"),
        (".codex/config.toml", "[unclosed"),
        (".mcp.json", "{\"mcpServers\": 3}"),
        ("GEMINI.md", "<!-- padlog:begin v1 -->\nmine"),
    ];
    broken.iter().for_each(|(path, text)| drop(repo.write(path, text)));
    let said = repo.run("init --hooks --mcp").no();
    for (path, text) in broken {
        assert_has(&said, &[&format!("skipped   {path}: ")]);
        assert_eq!(read(&repo, path), text);
    }
    assert_has(&said, &["created   .codex/hooks.json", "read-only"]);
    assert!(!repo.dir.join(".cursor").exists(), "there was no sign of Cursor");
}

#[test]
fn purge_deletes_the_store_only_when_confirmed() {
    let repo = Sandbox::with_plan();
    let before = repo.users_state();
    repo.shell("padlog fact known; git gc -q; padlog journal add note x; padlog init").ok();
    assert_has(&repo.pipe("deinit --purge", "y\n").fails(2), &["--yes"]);
    repo.ok("pad read 1");
    assert_eq!(repo.json("deinit --purge --yes")["purged"], 3);
    assert_eq!(
        (repo.git(&["for-each-ref", "refs/padlog"]), repo.dir.join(".git/padlog").exists()),
        (String::new(), false)
    );
    assert_eq!(repo.users_state(), before);
    repo.assert_sound();

    repo.git(&["init", "-q", "--bare", "../theirs"]);
    repo.with("PADLOG_STORE", "../mixed").ok("pad create Plan");
    repo.write("../mixed/notes.txt", "mine");
    for (store, stays) in [("../ours", false), ("../mixed", true), ("../theirs", true)] {
        repo.with("PADLOG_STORE", store)
            .shell("padlog pad create Plan; padlog deinit --purge --yes")
            .ok();
        assert_eq!(repo.dir.join(store).exists(), stays);
    }
}

#[test]
fn completions_and_man_pages_cover_nested_commands() {
    let outside = Sandbox::outside();
    assert_has(&outside.ok("completions bash"), &["edit-section", "--allow-empty"]);
    outside.ok("man pages");
    assert_has(&read(&outside, "pages/padlog-audit-verify-note.1"), &["quote"]);
}

#[test]
fn a_nested_fence_does_not_hide_our_block() {
    let repo = Sandbox::new();
    repo.write("AGENTS.md", "# Rules\n\n````md\n```sh\nmake\n````\n\n~~~\n```\n~~~\n");
    check(&repo, &repo, "", || assert_has(&read(&repo, "AGENTS.md"), &["padlog resume"]));
}

#[test]
fn a_handler_that_the_user_adds_to_our_group_is_theirs() {
    let repo = Sandbox::new();
    let (init, path) = ("init --hooks --harness claude", ".claude/settings.json");
    repo.ok(init);
    let mut settings: Value = serde_json::from_str(&read(&repo, path)).unwrap();
    let theirs = json!({"type": "command", "command": "make lint"});
    settings["hooks"]["SessionStart"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    repo.write(path, format!("{settings:#}"));
    repo.ok(init);
    assert_eq!(read(&repo, path), format!("{settings:#}"));
    repo.ok("deinit");
    let left: Value = serde_json::from_str(&read(&repo, path)).unwrap();
    assert_eq!(left["hooks"]["SessionStart"][0]["hooks"], json!([theirs]));
    assert!(!left.to_string().contains("padlog"), "{left}");
}

#[test]
fn an_earlier_release_s_mcp_entry_is_upgraded_and_removed() {
    let repo = Sandbox::new();
    let earlier = || {
        repo.write(
            ".mcp.json",
            r#"{"mcpServers": {"padlog": {"command": "padlog", "args": ["mcp"]}}}"#,
        );
        repo.write(
            ".codex/config.toml",
            "a = 1\n\n[mcp_servers.padlog]\ncommand = \"padlog\"\nargs = [\"mcp\"]\n",
        );
    };
    let both = || repo.shell("cat .mcp.json .codex/config.toml 2>/dev/null || true").ok();
    earlier();
    repo.ok("deinit");
    assert!(!both().contains("padlog"), "{}", both());
    earlier();
    repo.ok("init --mcp --harness claude,codex");
    assert_eq!((both().matches("\"mcp\"").count(), both().matches("--compact").count()), (2, 2));
}

#[test]
fn rules_in_claude_md_stay_in_sight_of_every_agent() {
    let repo = Sandbox::new();
    repo.write("CLAUDE.md", "Be kind.\n");
    check(&repo, &repo, "", || {
        assert_eq!(read(&repo, "AGENTS.md").matches("padlog:begin").count(), 1);
        assert!(read(&repo, "AGENTS.md").starts_with("Be kind."));
    });
    repo.write("AGENTS.md", "<!-- padlog:begin v1 -->\nold\n<!-- padlog:end -->\n");
    assert_has(&repo.run("doctor").stdout, &["hides your CLAUDE.md"]);
    repo.ok("init");
    assert!(read(&repo, "AGENTS.md").starts_with("Be kind."));
}

#[test]
fn what_would_not_be_read_or_run_once_is_named() {
    let repo = Sandbox::new();
    repo.write("AGENTS.md", "A rule.\n".repeat(5_000));
    repo.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    repo.ok("init --global --hooks --harness codex");
    let problems = ["32 KiB", "turns all hooks off", "hooks twice", "does not trust"];
    assert_has(&repo.ok("init --hooks --harness codex claude"), &problems);
    assert_has(&repo.run("doctor").stdout, &problems);
}

#[test]
fn an_earlier_release_s_hooks_are_brought_up_to_date() {
    let repo = Sandbox::new();
    let handler = serde_json::json!([{"type": "command", "command": "padlog hook claude 2>/dev/null || true", "timeout": 3}]);
    let old = serde_json::json!({"hooks": {"PostToolUse": [{"matcher": "Edit|Write|MultiEdit|NotebookEdit", "hooks": handler}]}});
    repo.write(".claude/settings.json", old.to_string());
    assert_has(&repo.run("doctor").stdout, &["out of date"]);
    repo.ok("init --hooks");
    let new: serde_json::Value =
        serde_json::from_str(&read(&repo, ".claude/settings.json")).unwrap();
    assert_eq!(new["hooks"]["PostToolUse"], serde_json::json!([{"hooks": handler}]));
}

#[test]
fn init_and_doctor_say_when_git_ignores_the_files() {
    let repo = Sandbox::new();
    repo.write(".gitignore", ".claude/\n.mcp.json\n");
    let advice = ["git ignores .claude/settings.json, .mcp.json", "git add --force"];
    for line in [
        "init --hooks --mcp --harness claude --dry-run",
        "init --hooks --mcp --harness claude",
        "doctor",
    ] {
        assert_has(&repo.ok(line), &advice);
    }
    repo.git(&["add", "--force", ".claude", ".mcp.json"]);
    repo.commit("README.md", "agents\n");
    assert!(!repo.ok("doctor").contains("ignores"));
}
