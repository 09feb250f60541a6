//! Paths as agents write them, and worktrees as git knows them.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

/// Bob has claimed `src/fare.rs`.
fn claimed() -> Sandbox {
    let repo = Sandbox::new();
    repo.commit("src/fare.rs", &"fare\n".repeat(30));
    repo.commit("web/page.ts", "page\n");
    repo.session("bob").ok("claim src/fare.rs:10");
    repo
}

#[test]
fn every_common_spelling_names_the_file() {
    let repo = claimed();
    std::os::unix::fs::symlink("src", repo.dir.join("linked")).unwrap();
    let root = repo.dir.display();
    for typed in [
        "src/fare.rs:10:5",
        "src/fare.rs#L10-L20",
        "src/fare.rs(10,5)",
        "@src/fare.rs#L3",
        "`src/fare.rs`",
        "[fare](src/fare.rs)",
        "b/src/fare.rs",
        r"src\fare.rs",
        r".\src\fare.rs:3",
        "src/fare.rs,",
        ":/src/fare.rs",
        "linked/fare.rs",
        "@src/*.rs",
        "【F:src/fare.rs†L1-L5】",
        "src/fare.rs?plain=1",
        "[src/fare.rs]",
        r#""src/f\141re.rs""#,
        &format!("file://{root}/src/fare.rs"),
        &format!("vscode://file{root}/src/fare.rs:10:2"),
    ] {
        let quoted = shell_words::quote(typed);
        assert_has(&repo.run(&format!("check {quoted}")).no(), &["bob"]);
        repo.run(&format!("preflight {quoted}")).no();
    }
    repo.at("web").run("check src/fare.rs").no();
    repo.session("bob").ok("release @src/fare.rs:12");
    repo.ok("check src/fare.rs");
}

#[test]
fn what_is_not_understood_is_never_clear() {
    let repo = claimed();
    for typed in [
        "https://example.com/o/r/blob/main/src/fare.rs#L10",
        "src/fare.rs::price",
        "src/fare.rs#price",
        "HEAD:src/fare.rs",
        "src/fare.rs web/page.ts",
        "src/fare.rs,web/page.ts",
        "[\"src/fare.rs\", \"web/page.ts\"]",
        "$PWD/src/fare.rs",
        "~/src/fare.rs",
        r"C:\repo\src\fare.rs",
        "src/fare.rs:20-10",
        "M src/fare.rs",
        "src/fare.rs@10",
        "src/fare.rs+10",
        "src/fare.rs[10]",
    ] {
        repo.fails(2, &format!("check {}", shell_words::quote(typed)));
    }
}

#[test]
fn a_file_with_an_odd_name_is_taken_as_it_is() {
    let repo = claimed();
    for name in ["src/fare.rs:10", "@scope/a.ts", "a/src/fare.rs", "my notes.md"] {
        repo.write(name, "");
        let claim = repo.json(&format!("claim '{name}'"));
        assert_eq!(column(&claim["claims"], "pattern"), json!([name]));
    }
    for new in ["@modal/page.tsx", "docs/v1.2 notes.md"] {
        let claim = repo.json(&format!("claim '{new}'"));
        assert_eq!(column(&claim["claims"], "pattern"), json!([new]));
    }
    repo.session("bob").run(r"check 'my\ notes.md'").no();
    std::fs::remove_file(repo.dir.join("src/fare.rs:10")).unwrap();
    assert_eq!(repo.json("release src/fare.rs:10")["released"], json!(["src/fare.rs:10"]));
    let new = repo.at("web").run("--json claim README.md");
    assert_has(&new.stderr, &["../README.md"]);
    assert_has(&new.ok(), &["web/README.md"]);
}

#[test]
fn citations_and_findings_take_the_same_spellings() {
    let repo = claimed();
    let cited = &repo.json("fact rounds --cite @src/fare.rs#L3-L5")["citations"][0];
    assert_eq!((&cited["file"], &cited["line_end"]), (&json!("src/fare.rs"), &json!(5)));
    assert_has(&repo.ok("facts --path src/fare.rs:4"), &["rounds"]);
    repo.ok("audit init --area all=@src");
    let note =
        repo.json("audit append --area all --severity high --claim x --file src/fare.rs:7:1");
    assert_eq!((&note["file"], &note["line"]), (&json!("src/fare.rs"), &json!(7)));
}

#[test]
fn a_reason_given_as_a_path_is_warned_of() {
    let repo = claimed();
    assert_has(&repo.run("claim src/auth 'my reason'").stderr, &["my reason", "--reason"]);
    assert_eq!(repo.run("claim web src/new.rs").stderr, "");
}

#[test]
fn overlap_follows_the_file_system_s_idea_of_a_name() {
    let repo = claimed();
    repo.session("bob").ok("claim docs/caf\u{e9}.md");
    repo.run("check docs/cafe\u{301}.md").no();
    repo.ok("check SRC/Fare.rs 'SRC/*.RS'");
    repo.git(&["config", "core.ignoreCase", "true"]);
    repo.run("check SRC/Fare.rs").no();
    repo.run("check 'SRC/*.RS'").no();
}

#[test]
fn a_moved_worktree_is_the_same_worktree() {
    let repo = claimed();
    let tree = repo.worktree("side");
    tree.session("cleo").ok("claim web");
    tree.git(&["worktree", "move", ".", "../moved"]);
    let moved = repo.at(repo.beside("moved"));
    moved.run("check web/page.ts").no();
    moved.ok("check src/fare.rs");

    std::fs::rename(&repo.dir, repo.beside("renamed")).unwrap();
    repo.at(repo.beside("renamed")).run("check src/fare.rs").no();
}

#[test]
fn a_file_s_name_alone_is_never_silently_clear() {
    let repo = claimed();
    for question in ["check fare.rs", "preflight fare.rs", "wait fare.rs --timeout 1s"] {
        let outcome = repo.run(question);
        assert_eq!(outcome.code, 1, "{question}");
        assert_has(&outcome.to_string(), &["src/fare.rs is looked at too"]);
    }
    repo.ok("check ./fare.rs");
    assert_has(&repo.run("claim fare.rs").to_string(), &["for one that exists, write src/fare.rs"]);
}
