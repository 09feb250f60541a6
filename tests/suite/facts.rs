//! Facts and their evidence.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

fn ids(repo: &Sandbox, options: &str) -> Value {
    column(&repo.json(&format!("facts {options}")), "id")
}

#[test]
fn facts_are_found_by_word_path_and_tag() {
    let repo = Sandbox::new();
    repo.ok("fact 'Always run fmt' --pin");
    repo.ok("note AuthService owns OAuth --path 'src/auth/**' --tag Auth,security");
    repo.ok("fact '- Docs build nightly' --path docs/ --tag ci");
    for (options, expected) in [
        ("", json!([1, 3, 2])),
        ("oauth SECURITY", json!([2])),
        ("--tag auth", json!([2])),
        ("--tag aut", json!([])),
        ("--path docs/a.md", json!([1, 3])),
        ("--limit 1", json!([1])),
    ] {
        assert_eq!(ids(&repo, options), expected, "{options}");
    }
    for command in ["check src/auth/token.rs", "claim src"] {
        assert_eq!(column(&repo.json(command)["facts"], "id"), json!([2]));
    }
    assert_eq!(column(&repo.json("status")["facts"], "id"), json!([1]));
    repo.fails(2, "fact text --pth src");
    repo.fails(2, "fact --pth src");
    repo.fails(2, &format!("fact {}", "é".repeat(4_001)));
    repo.fails(5, &format!("fact ghp_{}", "a1B2".repeat(9)));
}

#[test]
fn nothing_is_deleted_and_an_update_inherits() {
    let repo = Sandbox::new();
    repo.ok("fact old --path src --tag a --pin");
    let new = repo.json("fact new --update 1");
    assert_eq!(
        [&new["id"], &new["path"], &new["tags"], &new["pinned"], &new["branch"]],
        [&json!(2), &json!("src"), &json!(["a"]), &json!(true), &json!("main")]
    );
    assert_has(&repo.fails(5, "fact fork --update 1"), &["superseded by fact 2"]);
    repo.fails(2, "forget 2");
    repo.fails(4, "forget 9 why");
    for _ in 0..2 {
        repo.ok("forget 2 no longer true");
    }
    assert_eq!((ids(&repo, ""), &repo.json("check src")["facts"]), (json!([]), &json!([])));
    let all = repo.json("notes --all");
    assert_eq!(
        (column(&all, "retired"), column(&all, "superseded")),
        (json!([true, false]), json!([false, true]))
    );
    repo.ok("forget --undo 2");
    assert_eq!(ids(&repo, ""), json!([2]));
    assert_eq!(
        repo.git(&["log", "--format=%s", "refs/padlog/facts"]),
        "r4 restore: #2 restored\nr3 forget: #2 no longer true\nr2 update: #2 new\nr1 add: #1 old\n"
    );
}

#[test]
fn freshness_depends_on_content_alone() {
    let repo = Sandbox::new();
    let other = repo.worktree("other");
    repo.write("src/a.rs", "one\ntwo\nthree\n");
    repo.at("src").ok("fact lines --cite a.rs:2-3 --pin");
    repo.ok("fact whole --cite src/a.rs");
    repo.ok("fact plain");
    let freshness = |place: &Sandbox| column(&place.json("facts"), "freshness");
    assert_eq!(freshness(&other), json!(["missing", "uncited", "missing"]));
    other.write("src/a.rs", "\u{feff}one\r\ntwo\r\nthree");
    assert_eq!(freshness(&other), json!(["current", "uncited", "current"]));

    repo.commit("src/a.rs", "new\nnew\none\ntwo\nthree\n");
    assert_eq!(freshness(&repo), json!(["current", "uncited", "changed"]));
    assert_has(&repo.ok("check src/a.rs"), &["src/a.rs:4-5 (current, moved from line 2)"]);
    repo.ok("fact --confirm 1");
    repo.write("src/a.rs", "new\nnew\none\n2\nthree\n");
    for command in ["status", "resume", "claim src", "facts"] {
        assert_has(&repo.ok(command), &["#1 [stale: changed]"]);
    }
    assert_eq!(ids(&repo, "--stale"), json!([1, 2]));
    assert_has(&repo.run("facts --stale --tag none").stderr, &["no stale fact matches"]);
    assert_has(&repo.ok("fact --confirm 1"), &["src/a.rs:4-5 (current)", "2\n      three"]);
    repo.ok("fact --confirm 2 --cite src/a.rs:1");
    assert_eq!(ids(&repo, "--stale"), json!([]));
    assert_has(&other.fails(2, "fact --confirm 3"), &["cites nothing"]);
}

#[test]
fn only_lines_that_exist_in_the_checkout_can_be_cited() {
    let repo = Sandbox::new();
    std::os::unix::fs::symlink(repo.write("../outside", "private\n"), repo.dir.join("link"))
        .unwrap();
    repo.shell("mkfifo pipe").ok();
    for (code, place) in [
        (2, "README.md:2"),
        (2, "README.md:0"),
        (2, "README.md:3-1"),
        (2, "../outside"),
        (4, "gone.rs"),
        (4, "link"),
        (4, "pipe"),
        (4, "."),
    ] {
        repo.fails(code, &format!("fact claim --cite {place}"));
    }
}

#[test]
fn a_guessed_subcommand_becomes_no_fact() {
    let repo = Sandbox::new();
    assert_has(&repo.fails(2, "fact list"), &["padlog facts"]);
    repo.fails(2, "fact add 'it is lazy'");
    assert_eq!(repo.json("fact 'add tests first'")["id"], 1);
}

#[test]
fn a_long_log_is_sealed_and_reads_whole() {
    let repo = Sandbox::new();
    for n in 0..37 {
        repo.ok(&format!("fact {n}-{} --path src", "x".repeat(3_900)));
    }
    assert_eq!(
        repo.git(&["ls-tree", "--name-only", "refs/padlog/facts"]),
        (1..=9).map(|n| format!("facts.000{n}.jsonl\n")).collect::<String>() + "facts.jsonl\n"
    );
    assert_eq!(ids(&repo, "--full"), (1..=37).rev().collect::<Value>());
    repo.shell("for cache in .git/padlog/cache/facts-*; do dd if=/dev/null of=$cache bs=1 seek=20000; done").ok();
    assert_eq!(ids(&repo, "--full"), (1..=37).rev().collect::<Value>());
    for bounded in ["facts", "check src"] {
        let outcome = repo.run(bounded);
        assert!(
            outcome.stdout.len() < 25_000 && outcome.stderr.contains("31 "),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn parallel_facts_all_land_with_distinct_ids() {
    let repo = Sandbox::new();
    in_parallel(16, |writer| {
        (0..10).for_each(|n| {
            drop(repo.session(&format!("s{writer}")).ok(&format!("fact {writer}.{n}")))
        })
    });
    assert_eq!(ids(&repo, "--full"), (1..=160).rev().collect::<Value>());
    let bodies: std::collections::HashSet<String> =
        serde_json::from_value(column(&repo.json("facts --full"), "body")).unwrap();
    assert_eq!(bodies.len(), 160);
    repo.assert_sound();
}
