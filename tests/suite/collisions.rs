//! Collisions between worktrees, with a real `git merge` as the oracle.

use std::collections::BTreeSet;

use expect_test::expect;
use serde_json::json;

use crate::sandbox::{Dice, Sandbox, assert_has, column, setting};

pub fn numbered(name: &str) -> String {
    (1..=30).map(|n| format!("{name} line {n}\n")).collect()
}

pub fn two_worktrees() -> [Sandbox; 3] {
    let repo = Sandbox::new().minute(0);
    repo.write(".gitignore", "*.log\n");
    repo.commit("src/fare.rs", &numbered("fare"));
    [repo.worktree("anna"), repo.worktree("bob").session("bob"), repo]
}

pub fn edit(tree: &Sandbox, line: usize, text: &str) {
    tree.shell(&format!("perl -pi -e 's/.*/{text}/ if $.=={line}' src/fare.rs")).ok();
}

/// Every file below the temporary tree, but for padlog's own directory.
fn everything(repo: &Sandbox) -> String {
    repo.shell("cd .. && find . -path ./repo/.git/padlog -prune -o -type f -print0 | sort -z | xargs -0 cksum").ok()
}

#[test]
fn a_conflict_needs_no_claim_and_no_farewell() {
    let [anna, bob, repo] = two_worktrees();
    for command in ["task 'cap the fare'", "pad create Fares", "pad use 1"] {
        bob.ok(command);
    }
    bob.shell("perl -pi -e 's/^/new first line\\n/ if $.==1' src/fare.rs").ok();
    edit(&bob, 11, "capped");
    bob.commit("README.md", "cap\n");
    bob.ok("done");
    let shown =
        |line: &str| anna.run(line).to_string().replace(repo.beside("").to_str().unwrap(), "");
    expect![[r#"
        clear: 1 path checked
        warning: bob in bob (last bob: cap the fare, pad #1) has unmerged changes in src/fare.rs
        --- stderr
        hint: `padlog collisions` tells whether those changes would merge with yours
        --- exit 0
    "#]]
    .assert_eq(&shown("check src/fare.rs"));
    edit(&anna, 25, "rounded");
    expect![[r#"
        merges: src/fare.rs, which bob has changed too
        no conflict with bob, main
        --- stderr
        --- exit 0
    "#]]
    .assert_eq(&shown("collisions"));
    edit(&anna, 10, "doubled");
    expect![[r#"
        conflict: src/fare.rs:10 with bob in bob (last bob: cap the fare, pad #1)
          -fare line 10
          +capped
        --- stderr
        --- exit 1
    "#]]
    .assert_eq(&shown("collisions"));
    assert_has(&anna.ok("status"), &["src/fare.rs:10 with bob"]);
    anna.ok("collisions README.md");
    assert_has(&anna.ok("preflight src"), &["unmerged changes"]);
    anna.run("preflight src --collisions").no();
    assert_has(&repo.run("collisions --all").no(), &["of anna"]);
    anna.git(&["checkout", "."]);
    anna.ok("collisions");
    assert_eq!(anna.json("status")["collisions"], json!([]));
}

#[test]
fn what_the_base_gained_is_the_base_s_to_answer_for() {
    let [anna, old, repo] = two_worktrees();
    edit(&old, 5, "old");
    edit(&repo, 5, "gained");
    repo.commit("README.md", "");
    anna.git(&["merge", "-q", "main"]);
    edit(&anna, 20, "mine");
    assert_eq!(column(&anna.json("collisions"), "kind"), json!(["same_file"]));
    let found: serde_json::Value =
        serde_json::from_str(&old.run("--json collisions").no()).unwrap();
    assert_eq!(column(&found, "kind"), json!(["conflict", "same_file"]));
    assert_eq!(column(&found, "branch"), json!(["main", "anna"]));
    anna.fails(2, "collisions --base nowhere");
}

#[test]
fn commits_on_the_base_count_from_there_and_a_rename_hides_nothing() {
    let [_, bob, repo] = two_worktrees();
    edit(&bob, 5, "theirs");
    bob.git(&["mv", "src/fare.rs", "src/price.rs"]);
    edit(&repo, 5, "mine");
    repo.commit("README.md", "");
    let found = repo.run("collisions src/fare.rs").no();
    assert!(
        found.starts_with("conflict: src/fare.rs:5 (moved there to src/price.rs)")
            && !found.contains("merges"),
        "{found}"
    );
}

#[test]
fn what_cannot_be_compared_is_named() {
    let [anna, bob, repo] = two_worktrees();
    edit(&anna, 5, "mine");
    edit(&bob, 5, "theirs");
    let old_git = repo.beside("bin/git");
    repo.write("../bin/.keep", "");
    let real = repo.shell("command -v git").ok();
    repo.script(&old_git, &format!("case \"$*\" in *merge-tree*) echo 'usage: git merge-tree A B C' >&2; exit 129;; esac\nexec {} \"$@\"", real.trim()));
    let path = format!("{}:{}", repo.beside("bin").display(), std::env::var("PATH").unwrap());
    assert_has(
        &anna.with("PATH", path).run("collisions").stderr,
        &["bob is not compared", "git 2.38"],
    );

    repo.git(&["worktree", "lock", "../bob"]);
    std::fs::remove_dir_all(repo.worktree("gone").dir).unwrap();
    repo.worktree("unborn").git(&["switch", "-q", "--orphan", "fresh"]);
    let unrelated = repo.worktree("unrelated");
    unrelated.git(&["switch", "-q", "--orphan", "alone"]);
    unrelated.commit("other", "");
    repo.worktree("rebasing").git(&[
        "-c",
        "sequence.editor=echo break >",
        "rebase",
        "-qi",
        "HEAD~",
    ]);
    repo.worktree("huge").shell("dd if=/dev/null of=data bs=1048576 seek=300").ok();
    let outcome = anna.run("collisions");
    assert_has(
        &outcome.stderr,
        &["is gone", "no commit yet", "alone is not compared", "rebase", "200,000,000", "locked"],
    );
    assert_has(&outcome.no(), &["src/fare.rs:5 with bob"]);
}

#[test]
fn a_live_peer_s_edit_here_is_a_warning() {
    let [anna, ..] = two_worktrees();
    let edit = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": "src/fare.rs"}});
    anna.session("cleo").pipe("hook claude", edit.to_string()).ok();
    assert_has(&anna.ok("claim src"), &["cleo edited src/fare.rs here"]);
    assert_eq!(anna.minute(20).json("check src")["edits"], json!([]));
}

#[test]
fn it_agrees_with_git_merge_and_changes_nothing() {
    let mut conflicted = 0;
    let cases = setting("PADLOG_TEST_CASES", 40);
    for case in 0..cases {
        let mut dice = Dice::new(case);
        let repo = Sandbox::new();
        repo.ok("task look");
        for name in ["a", "dir/b", "dir/c"] {
            repo.write(name, numbered(name));
        }
        repo.commit("image", "\0one");
        let trees = [repo.worktree("ours"), repo.worktree("theirs")];
        for (side, tree) in trees.iter().enumerate() {
            for _ in 0..=dice.below(3) {
                let (file, line) = (["a", "dir/b", "dir/c"][dice.below(3)], 1 + dice.below(4) * 7);
                let change = match dice.below(12) {
                    0 => format!("mv {file} moved{}", dice.below(2)),
                    1 => format!("rm {file}"),
                    2 => format!("echo {} >dir/new", dice.below(2)),
                    3 => format!("chmod +x {file}"),
                    4 => format!("printf '\\0{side}' >image"),
                    5 => "mv dir folder".to_owned(),
                    6 => format!("rm {file} && mkdir {file} && echo x >{file}/inner"),
                    7 => format!("ln -sf target{side} link"),
                    _ => format!("perl -pi -e 's/$/ {side}/ if $.=={line}' {file}"),
                };
                let then = [
                    "true",
                    "true",
                    "git add -A",
                    "git add -A && git -c user.name=D -c user.email=d@example.com commit -qm x",
                ][dice.below(4)];
                tree.shell(&format!("{change} && {then}"));
            }
        }
        let before = everything(&repo);
        let outcome = trees[0].run("--json collisions");
        assert_eq!(everything(&repo), before);
        assert_eq!(trees[0].run("--json collisions").code, outcome.code);
        let found: Vec<serde_json::Value> = serde_json::from_str(&outcome.stdout).unwrap();
        let found = found
            .iter()
            .filter(|one| one["kind"] == "conflict")
            .map(|one| one["path"].as_str().unwrap());

        trees.iter().for_each(|tree| tree.commit("same", ""));
        let merge = trees[0].shell("git -c user.name=D -c user.email=d@example.com merge theirs");
        let unmerged = trees[0].git(&["diff", "--name-only", "--diff-filter=U"]);
        let expected: BTreeSet<_> =
            unmerged.lines().map(|path| path.split('~').next().unwrap()).collect();
        assert_eq!(
            (outcome.code, &*outcome.stderr),
            (merge.code, ""),
            "case {case}: {}",
            merge.stdout
        );
        assert_eq!(
            found.filter(|path| *path != ".").collect::<BTreeSet<_>>(),
            expected,
            "case {case}"
        );
        conflicted += merge.code as u64;
    }
    assert!(0 < conflicted && conflicted < cases);
}

#[test]
fn work_that_was_squashed_into_the_base_raises_no_alarm() {
    let [anna, bob, repo] = two_worktrees();
    edit(&bob, 11, "capped");
    bob.commit("README.md", "cap\n");
    repo.git(&["merge", "--squash", "bob"]);
    repo.commit("README.md", "cap\n");
    repo.commit("other.txt", "later\n");
    anna.git(&["merge", "main"]);
    edit(&anna, 11, "capped and rounded");
    anna.ok("collisions");
    edit(&bob, 11, "capped again");
    assert_eq!(anna.run("collisions").code, 1);
    assert_has(&anna.run("collisions bob").no(), &["src/fare.rs:11 with bob"]);
    assert_has(&anna.run("collisions README.md").stderr, &["other paths have 1 conflict"]);
}
