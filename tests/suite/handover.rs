//! Work that outlives its agent.

use expect_test::expect;
use serde_json::json;

use crate::collisions::{edit, two_worktrees};
use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

/// Bob is in the middle of a task, with one commit and all kinds of uncommitted changes.
fn at_work() -> [Sandbox; 3] {
    let [anna, bob, repo] = two_worktrees();
    bob.commit("notes.md", "committed\n");
    for command in [
        "task 'cap the fare'",
        "pad create Fares",
        "pad use 1",
        "claim src",
        "audit init --run r --area src=src",
        "audit next",
        "journal add plan 'cap, then test'",
        "journal add decision 'cap at nine'",
        "journal add done cap",
        "journal add blocker 'no test data'",
    ] {
        bob.ok(command);
    }
    edit(&bob, 10, "capped");
    bob.shell("printf '\\0\\377' >image; echo run >run.sh; chmod +x run.sh; rm README.md; echo private >debug.log").ok();
    [anna, bob, repo]
}

#[test]
fn a_session_that_died_is_found_and_taken_over_in_one_step() {
    let [anna, bob, repo] = at_work();
    assert_has(&anna.fails(5, "takeover bob"), &["live", "--force"]);
    let anna = anna.minute(30);
    let commit = bob.git(&["rev-parse", "--short=10", "HEAD"]);
    let shown = |line: &str| {
        anna.run(line)
            .to_string()
            .replace(repo.beside("").to_str().unwrap(), "")
            .replace(commit.trim(), "COMMIT")
    };
    expect![[r#"
        Your session: anna (no task)
        No other session is live.
        Unfinished work:
          bob: cap the fare  (bob, bob) 30m ago
            [blocker] 30m ago: no test data
            uncommitted, 4 files: README.md, image, run.sh, src/fare.rs
            padlog takeover bob --changes
        Pads:
          #1 Fares  [active] r1
        --- stderr
        --- exit 0
    "#]]
    .assert_eq(&shown("status"));
    edit(&anna, 25, "mine");
    assert_has(&anna.ok("takeover bob --changes --dry-run"), &["+capped"]);
    assert_eq!(anna.git(&["status", "--short"]), " M src/fare.rs\n");
    expect![[r#"
        took over from bob
        changed 4 files: README.md, image, run.sh, src/fare.rs
        Commits of theirs that this branch lacks:
          COMMIT notes.md
        Your session: anna
        Task: cap the fare
        The last plan, which is closed:
          [plan] 30m ago: cap, then test
        Done since:
          [done] 30m ago: cap
        Blockers:
          [blocker] 30m ago: no test data
        Claims:
          src
        Pad:
          #1 Fares  [active] r1
        Audit:
          r  just now
            Progress 1/1 (100%) · done 0 · in progress 1 · deferred 0 · Inventory complete · Report not ready · Resume area src
        Also in the journal:
          [decision] 30m ago: cap at nine
        --- stderr
        --- exit 0
    "#]].assert_eq(&shown("takeover bob --changes"));
    assert_eq!(
        anna.git(&["status", "--short", "--ignored"]),
        " D README.md\n M src/fare.rs\n?? image\n?? run.sh\n"
    );
    anna.shell("grep -q capped src/fare.rs; grep -q mine src/fare.rs; test -x run.sh; cmp image ../bob/image").ok();
    assert_eq!(anna.json("status")["unfinished"], json!([]));
    assert_has(&bob.minute(31).ok("status"), &["taken over", "(no task)"]);
    assert_has(&anna.session("cleo").fails(5, "takeover bob --force"), &["anna has taken over"]);
}

#[test]
fn saved_work_outlives_its_worktree_its_branch_and_a_prune() {
    let [anna, bob, repo] = at_work();
    bob.shell("dd if=/dev/null of=large bs=1048576 seek=11").ok();
    assert_has(&bob.run("handoff 'tests are next' --to Mira").stderr, &["skipped 1 file", "large"]);
    bob.ok("done");
    repo.shell("git worktree remove --force ../bob; git branch -qD bob; git reflog expire --all --expire=now; git gc -q --prune=now").ok();
    assert!(!repo.git(&["log", "--all", "-p"]).contains("capped"));
    let mira = anna.session("newcomer").minute(60);
    assert!(!mira.ok("resume --name bob").contains("may be dead"));
    mira.ok("task arrive --name mira");
    assert_has(&mira.ok("status"), &["tests are next", "handed off to Mira", "run.sh"]);
    let taken = mira.json("takeover bob --changes");
    assert_eq!((&taken["intent"], &taken["pad"]["id"]), (&json!("cap the fare"), &json!(1)));
    assert_has(&taken["changes"].to_string(), &["notes.md", "image"]);
    assert_eq!(std::fs::read(anna.dir.join("image")).unwrap(), [0, 255]);
    repo.assert_sound();
    repo.minute(20_000).ok("journal janitor");
    assert!(!repo.dir.join(".git/padlog/saved/bob").exists());
}

#[test]
fn changes_apply_whole_or_not_at_all() {
    for own in [
        "perl -pi -e 's/fare/mine/ if $.==10' src/fare.rs",
        "echo mine >run.sh",
        "git update-index --skip-worktree src/fare.rs; echo mine >>src/fare.rs",
        "echo image >>.gitignore; echo mine >image",
    ] {
        let [anna, bob, _] = at_work();
        bob.ok("handoff yours");
        anna.shell(own).ok();
        let state = || {
            anna.shell("git diff; git status --short --ignored; cat image run.sh || true").stdout
        };
        let before = state();
        anna.fails(3, "takeover bob --changes");
        assert_eq!((state(), &anna.json("resume")["intent"]), (before, &json!(null)), "{own}");
    }
}

#[test]
fn what_was_saved_comes_though_the_worktree_has_lost_it() {
    let [anna, bob, _] = at_work();
    bob.ok("handoff yours");
    bob.shell("git checkout -q .; echo stray >stray").ok();
    anna.shell("chmod 600 src/fare.rs").ok();
    assert_has(&anna.run("takeover bob --changes").stderr, &["as it was saved"]);
    assert_eq!(
        anna.shell("grep -c capped src/fare.rs; ls -l src/fare.rs | cut -c1-10").ok(),
        "1\n-rw-------\n"
    );
}

#[test]
fn of_several_takers_one_wins() {
    let [anna, bob, _] = at_work();
    bob.ok("handoff anyone");
    let mut codes = in_parallel(6, |n| anna.session(&format!("s{n}")).run("takeover bob").code);
    codes.sort_unstable();
    assert_eq!(codes, [0, 5, 5, 5, 5, 5]);
    assert_eq!(anna.json("status")["claims"].as_array().unwrap().len(), 1);
}

#[test]
fn the_last_hook_saves_unless_that_is_turned_off() {
    for (setting, files) in [("true", json!([["new.rs"]])), ("false", json!([]))] {
        let [anna, bob, repo] = two_worktrees();
        repo.git(&["config", "padlog.saveWork", setting]);
        bob.write("new.rs", "");
        for event in ["SessionStart", "SessionEnd"] {
            bob.pipe(
                "hook claude",
                json!({"hook_event_name": event, "session_id": "s"}).to_string(),
            )
            .ok();
        }
        repo.git(&["worktree", "remove", "--force", "../bob"]);
        assert_eq!(column(&anna.json("resume")["unfinished_elsewhere"], "files"), files);
    }
}

#[test]
fn a_ping_can_wait_for_its_reader() {
    let repo = Sandbox::new();
    assert_has(&repo.fails(4, "ping Mira hello"), &["--later"]);
    repo.ok("ping Mira 'mind the cap' --later");
    assert_has(&repo.session("mira").ok("status"), &["mind the cap"]);
}
