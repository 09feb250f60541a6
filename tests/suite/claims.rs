//! `claim`, `release`, `check` and `preflight`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

#[test]
fn an_overlap_in_one_worktree_is_a_no_and_the_claim_still_stands() {
    let anna = Sandbox::new();
    let bob = anna.session("bob");
    anna.ok("claim '**/*.md' --reason 'rewriting the docs'");
    assert_has(&bob.run("claim 'src/**'").no(), &["anna", "rewriting the docs", "src/x.md"]);
    assert_eq!(column(&anna.json("status")["claims"], "by"), json!(["bob", "anna"]));
    let answer: Value = serde_json::from_str(&anna.run("check src/lib.rs --json").no()).unwrap();
    assert_eq!(
        (&answer["conflicts"][0]["by"], &answer["conflicts"][0]["path"]),
        (&json!("bob"), &json!("src/lib.rs"))
    );
    anna.ok("check README.md");
    bob.ok("release 'src/**'");
    anna.ok("check src/lib.rs");
    assert_has(&anna.fails(4, "release docs"), &["**/*.md"]);
}

#[test]
fn an_overlap_from_another_worktree_is_a_warning() {
    let anna = Sandbox::new();
    anna.ok("claim src --reason mine");
    let bob = anna.worktree("other").session("bob");
    for command in ["claim src/a.rs", "check src/a.rs"] {
        assert_has(&bob.ok(command), &["warning", "anna", "mine"]);
    }
}

#[test]
fn paths_start_at_the_current_directory_and_the_disk_says_what_they_are() {
    let anna = Sandbox::new();
    anna.write("app/[id]/page.tsx", "");
    anna.write("app/Makefile", "");
    anna.write("app/v1.0/keep", "");
    std::os::unix::fs::symlink(&anna.dir, anna.beside("link")).unwrap();
    let claimed = anna.at("app").json(&format!(
        "claim './[id]/page.tsx' ../app/Makefile {}/app/v1.0",
        anna.beside("link").display()
    ));
    assert_eq!(
        column(&claimed["claims"], "pattern"),
        json!(["app/[id]/page.tsx", "app/Makefile", "app/v1.0"])
    );
    let bob = anna.session("bob");
    bob.ok("check app/i/page.tsx");
    bob.run("check 'app/[id]/page.tsx'").no();
    assert_eq!(
        bob.run("check '**/*.md'").no().lines().count(),
        1,
        "only the directory can hold one"
    );
    assert_has(&bob.fails(2, "check ../elsewhere"), &["outside this checkout"]);
}

#[test]
fn activity_renews_a_claim_and_a_lapsed_one_never_comes_back() {
    let anna = Sandbox::new();
    let is_held = |minute, path: &str| {
        anna.session("bob").minute(minute).run(&format!("check {path}")).code == 1
    };
    anna.minute(0).ok("claim long");
    anna.minute(0).ok("claim short --ttl 5m");
    anna.minute(4).ok("pad list");
    assert_eq!((is_held(8, "short"), is_held(9, "short")), (true, false));
    for minute in [10, 24, 38] {
        anna.minute(minute).ok("facts");
    }
    assert_eq!(
        (is_held(38, "short"), is_held(52, "long"), is_held(53, "long")),
        (false, true, false)
    );
    anna.minute(60).ok("status");
    assert!(!is_held(60, "long"));
    assert_has(&anna.minute(60).ok("resume"), &["long  (lapsed"]);

    anna.git(&["config", "padlog.claimTtl", "90s"]);
    anna.minute(60).ok("claim long");
    assert_eq!((is_held(61, "long"), is_held(62, "long")), (true, false));
    anna.fails(2, "claim x --ttl soon");
}

#[test]
fn of_simultaneous_claimers_all_but_one_are_told() {
    let repo = Sandbox::new();
    let codes = in_parallel(8, |n| repo.session(&format!("s{n}")).run("claim src/lib.rs").code);
    assert_eq!((codes.iter().sum::<i32>(), codes.iter().max()), (7, Some(&1)));
    assert_eq!(repo.json("status")["claims"].as_array().unwrap().len(), 8);
}

#[test]
fn preflight_checks_what_is_about_to_be_delivered() {
    let anna = Sandbox::new();
    anna.ok("claim README.md 'docs/**'");
    let bob = anna.worktree("feature").session("bob");
    bob.ok("preflight --staged");
    bob.git(&["mv", "README.md", "READ ME.md"]);
    assert_has(&bob.run("preflight").no(), &["README.md", "anna"]);
    bob.commit("docs/é.md", "");
    bob.ok("preflight --staged");
    assert_has(&bob.at("docs").run("preflight --base main").no(), &["docs/é.md"]);
    assert_has(&bob.fails(2, "preflight --upstream"), &["no upstream", "--base"]);
    bob.fails(2, "preflight --base=--output=stolen");
    bob.git(&["branch", "-q", "-u", "main"]);
    bob.run("preflight --upstream").no();
    bob.ok("preflight src/lib.rs");
    anna.ok("preflight README.md");
}

#[test]
fn preflight_in_a_hook_sees_what_commit_all_stages() {
    let anna = Sandbox::new();
    anna.ok("claim README.md");
    anna.script(&anna.dir.join(".git/hooks/pre-commit"), "exec padlog preflight --staged");
    anna.write("README.md", "changed");
    let commit = anna
        .session("bob")
        .shell("git -c user.name=B -c user.email=b@example.com commit -qam change");
    assert_has(&commit.stderr, &["overlap: README.md"]);
    assert_ne!(commit.code, 0);
}
