//! Plans: taking items, and whether their prerequisites' code is there.

use expect_test::expect;
use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, assert_has, column, in_parallel};

const FARES: &str = "# Fares\n\n- [ ] F1 Cap the fare in `src/fare.rs`\n- [ ] F2 Show the cap on the receipt (after F1)\n  - [ ] a step of F2\n";

/// The main worktree, where a person works, and those of anna and bob.
pub fn team(plan: &str) -> [Sandbox; 3] {
    let main = Sandbox::new().session("pat");
    main.pipe("pad create Plan", plan).ok();
    let [anna, bob] = ["anna", "bob"].map(|name| main.worktree(name).session(name));
    [main, anna, bob]
}

pub fn states(reader: &Sandbox) -> Value {
    column(&reader.json("next --list"), "state")
}

fn later(sandbox: &Sandbox) -> Sandbox {
    let time = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    sandbox.with("PADLOG_NOW", time.to_string())
}

fn squash(main: &Sandbox, branch: &str) {
    main.git(&["merge", "-q", "--squash", branch]);
    main.git(&["commit", "-q", "-m", "A feature"]);
}

fn remove(main: &Sandbox, name: &str) {
    main.git(&["worktree", "remove", "--force", &format!("../{name}")]);
    main.git(&["branch", "-q", "-D", name]);
}

#[test]
fn an_item_is_taken_in_one_step_and_waited_for() {
    let [main, anna, bob] = team(FARES);
    let taken = anna.ok("next");
    expect![[r#"
        Yours, from #1 Plan:
        F1 Cap the fare in `src/fare.rs`
        Claimed: src/fare.rs
        Commit your work, and then `padlog done` ticks it.
    "#]]
    .assert_eq(&taken);
    assert_eq!((anna.ok("next"), anna.json("pad history 1").as_array().unwrap().len()), (taken, 2));
    assert_has(
        &main.body(1),
        &["- [ ] F1 Cap the fare in `src/fare.rs` (taken by anna@", " on anna at "],
    );
    assert_has(&anna.ok("resume"), &["F1 Cap the fare", "src/fare.rs", "#1"]);
    assert_has(&bob.run("next").no(), &["F2 waits for F1, which anna has taken"]);
    assert_has(&main.ok("board"), &["F1 is taken", "Plan #1 Plan, 2 items: 1 taken, 1 waiting"]);

    anna.ok("journal add decision 'whole pence only'");
    anna.commit("src/fare.rs", "const CAP: u32 = 9000;\n");
    assert_has(&anna.ok("done"), &["ticked F1"]);
    anna.ok("journal add decision 'about something else'");
    assert_has(&bob.run("next").no(), &["F2 waits for F1, done on anna and not merged"]);
    assert_eq!(
        (states(&anna), states(&bob)),
        (json!(["done", "ready"]), json!(["done", "waiting"]))
    );

    squash(&main, "anna");
    remove(&main, "anna");
    assert_has(&bob.run("next").no(), &["F1 is on main; merge that first"]);
    bob.git(&["merge", "-q", "main"]);
    let next = bob.json("next");
    assert_eq!(next["pad"]["id"], 1);
    assert_eq!(
        next["item"],
        json!({"name": "F2", "text": "F2 Show the cap on the receipt (after F1)", "state": "taken", "after": ["F1"],
            "by": "bob", "branch": "bob", "reason": null, "stalled": false, "flawed": false, "elsewhere": false})
    );
    assert_eq!(
        (&next["steps"], column(&next["decisions"], "text")),
        (&json!("  - [ ] a step of F2"), json!(["whole pence only"]))
    );
    bob.ok("done");
    assert_eq!(bob.run("next").no(), "Every item of #1 Plan is done.\n");
    assert_eq!(states(&main), json!(["merged", "done"]));
}

#[test]
fn code_counts_however_it_came_and_whatever_became_of_its_branch() {
    for way in [
        "git merge --no-ff -m Merged anna",
        "git cherry-pick main..anna",
        "git -C ../anna rebase main && git merge --ff-only anna",
        "git merge --squash anna && git commit -m Squashed",
        // A review asks for a change to the very line, after the item is done.
        "(cd ../anna && echo reviewed > src/fare.rs && git commit -am Review && padlog next --list) && git merge --squash anna && git commit -m Squashed",
    ] {
        let [main, anna, bob] = team(FARES);
        main.git(&["config", "user.name", "Pat"]);
        main.git(&["config", "user.email", "pat@example.com"]);
        anna.ok("next");
        anna.commit("src/fare.rs", "one\n");
        anna.commit("src/other.rs", "two\n");
        anna.ok("done");
        main.commit("meanwhile.txt", "three\n");
        bob.commit("own.txt", "four\n");
        main.shell(way).ok();
        main.commit("src/fare.rs", "rewritten\n");
        remove(&main, "anna");
        assert_eq!(states(&bob), json!(["merged", "waiting"]), "{way}");
        main.ok("pad append 1 --text 'A note.'");
        main.shell("git reflog expire --expire=now --all && git gc -q --prune=now && rm -r .git/padlog/cache").ok();
        bob.git(&["merge", "-q", "-m", "Catch up", "main"]);
        assert_eq!(states(&bob), json!(["merged", "ready"]), "{way}");
    }
}

#[test]
fn a_plan_with_no_break_spaces_reads_as_one_without() {
    let [_, anna, bob] =
        team(&"- [ ] F1 Cap it\n- [ ] F2 Show it (after F1)\n".replace(' ', "\u{a0}"));
    assert_eq!(states(&anna), json!(["ready", "waiting"]));
    assert_eq!(anna.json("next")["item"]["name"], "F1");
    anna.ok("done");
    assert_eq!(bob.json("next")["item"]["name"], "F2");
}

#[test]
fn an_item_that_was_ticked_before_its_commit_ends_at_that_commit() {
    let [main, anna, bob] = team("- [ ] F1 One\n- [ ] F2 Two\n- [ ] F3 Three (after F1)\n");
    anna.ok("next");
    anna.write("one.rs", "one\n");
    anna.ok("done");
    anna.commit("one.rs", "one\n");
    anna.ok("next --item F2");
    squash(&main, "anna");
    anna.commit("two.rs", "two\n");
    anna.ok("done");
    bob.git(&["merge", "-q", "main"]);
    assert_eq!(states(&bob), json!(["merged", "done", "ready"]));
}

#[test]
fn with_nothing_ready_another_plan_is_named() {
    let [main, anna, bob] = team("- [ ] F1 One\n");
    anna.ok("next");
    main.pipe("pad create Later", "- [ ] G1 Other\n").ok();
    assert_has(&bob.run("next").stderr, &["#2 Later has open tasks", "padlog next 2"]);
}

#[test]
fn a_revert_takes_the_code_away_again() {
    let [main, anna, bob] = team(FARES);
    anna.ok("next");
    anna.commit("src/fare.rs", "one\n");
    anna.ok("done");
    bob.git(&["merge", "-q", "anna"]);
    assert_eq!(states(&bob), json!(["done", "ready"]));
    squash(&main, "anna");
    main.ok("pad append 1 --text 'A note.'");
    main.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(states(&main), json!(["done", "waiting"]));
}

#[test]
fn work_that_is_not_committed_holds_back_what_comes_after() {
    let [main, anna, bob] = team(FARES);
    anna.write("older.txt", "from before");
    std::thread::sleep(std::time::Duration::from_millis(50));
    anna.ok("next");
    anna.write("src/fare.rs", "one\n");
    assert_has(&anna.run("done").stderr, &["F1 is not committed (src/fare.rs)"]);
    assert_has(&bob.run("next").no(), &["done on anna and not committed"]);
    assert_eq!(states(&anna), json!(["done", "ready"]));
    anna.commit("src/fare.rs", "one\n");
    assert_has(&bob.run("next").no(), &["done on anna and not merged"]);
    squash(&main, "anna");
    assert_eq!(states(&main), json!(["merged", "ready"]));
}

#[test]
fn a_tick_says_where_its_code_is() {
    let [main, anna, bob] =
        team(&format!("{FARES}- [ ] F3 Get a key\n- [ ] F4 Use it, blocked by F3\n"));
    main.ok("pad check 1 F3");
    anna.ok("task 'cap it'");
    anna.commit("src/fare.rs", "one\n");
    anna.ok("pad check 1 F1");
    assert_has(&main.body(1), &["- [x] F3 Get a key\n", "- [ ] F2 "]);
    assert_eq!(states(&bob), json!(["done", "waiting", "done", "ready"]));

    // An earlier release changes only the box.
    bob.ok("next");
    bob.commit("key.rs", "two\n");
    main.ok("pad patch 1 --old '[ ] F4' --new '[x] F4'");
    main.ok("pad append 1 --text '- [ ] F5 after F4'");
    assert_has(&bob.run("status").stderr, &["your item of plan #1 has been ticked"]);
    assert_has(&main.run("next --item F5").no(), &["F5 waits for F4, done on bob and not merged"]);
}

#[test]
fn what_was_merged_is_done_with_no_tick_once_its_taker_has_gone() {
    for way in ["--no-ff", "--ff-only", "--squash"] {
        let [main, anna, _] = team(FARES);
        anna.ok("next");
        anna.commit("src/fare.rs", "one\n");
        assert_has(&later(&main).ok("board"), &["F1 is stalled", "padlog takeover anna"]);
        match way {
            "--squash" => squash(&main, "anna"),
            _ => drop(main.git(&["merge", "-q", way, "--no-edit", "anna"])),
        }
        assert_eq!(states(&main), json!(["taken", "waiting"]));
        remove(&main, "anna");
        if way != "--squash" {
            main.shell("rm -r .git/padlog/cache").ok();
        }
        assert_eq!(states(&later(&main)), json!(["merged", "ready"]), "{way}");
        later(&main).ok("pad append 1 --text 'A note.'");
        assert_has(&main.body(1), &["- [x] F1 Cap the fare in `src/fare.rs` (done by anna@"]);

        main.ok("pad check 1 F1 --undo");
        main.ok("pad append 1 --text 'Do it again.'");
        assert_eq!(states(&later(&main)), json!(["ready", "waiting"]));
    }
}

#[test]
fn others_commits_do_not_finish_a_stalled_item() {
    let [main, anna, _] = team(FARES);
    anna.ok("next");
    main.commit("meanwhile.txt", "one\n");
    anna.git(&["merge", "-q", "main"]);
    assert_eq!(states(&later(&main))[0], "taken");
    assert_eq!(later(&main).json("board anna")[0]["state"], "stalled");

    let carl = later(&anna).session("carl");
    carl.ok("task 'something else'");
    carl.commit("else.txt", "two\n");
    squash(&main, "anna");
    assert_eq!(states(&later(&main))[0], "taken");
}

#[test]
fn an_item_moves_with_a_takeover_a_rename_or_a_drop() {
    let [main, anna, bob] = team(FARES);
    anna.ok("next");
    anna.ok("task 'cap it' --name 'Ann (2)'");
    assert_eq!(anna.json("next")["item"]["by"], "Ann (2)");
    assert_has(&anna.fails(5, "next --item F2"), &["you have F1 already"]);
    assert_has(&bob.fails(5, "next --drop --item F1"), &["Ann (2) has F1"]);
    anna.commit("src/fare.rs", "half\n");
    anna.ok("journal add blocker 'no key'");
    assert_has(&anna.run("done").stderr, &["F1 is not ticked"]);
    assert_has(&bob.run("next").no(), &["stalled", "stopped at a blocker"]);
    assert_has(&bob.run("takeover 'Ann (2)'").stderr, &["`git merge anna` brings them"]);
    assert_eq!(bob.json("next")["item"]["branch"], "bob");
    assert_eq!(bob.ok("next --drop"), "F1 of #1 Plan is free again.\n");
    assert_eq!(main.body(1), FARES);
    assert_eq!(bob.json("resume")["claims"], json!([]));
    bob.fails(4, "next --drop");
}

#[test]
fn a_branch_that_is_made_after_the_take_is_the_item_s() {
    let [main, _, bob] = team(FARES);
    main.ok("next");
    main.git(&["switch", "-q", "-c", "cap"]);
    main.commit("src/fare.rs", "one\n");
    main.ok("done");
    assert_has(&bob.run("next").no(), &["done on cap and not merged"]);
}

#[test]
fn an_item_that_overlaps_other_work_comes_last() {
    let [main, anna, bob] = team(
        "- [ ] Cap `src/fare.rs`\n- [ ] Round in src/fare.rs\n- [ ] Edit README.md\n- [ ] Write `docs/`\n",
    );
    main.write("README.md", "changed");
    anna.ok("next");
    bob.write("src/x", "");
    assert_eq!(bob.at("src").json("next")["claimed"], json!(["docs"]));
    let last = bob.session("carl").run("next");
    assert_has(
        &last.stderr,
        &["Round in src/fare.rs overlaps other work: anna has claimed src/fare.rs"],
    );
}

#[test]
fn of_many_takers_each_gets_another_item() {
    let plan: String = (1..=12).map(|n| format!("- [ ] T{n} Work\n")).collect();
    let [main, ..] = team(&plan);
    let taken = in_parallel(16, |n| main.session(&format!("w{n}")).run("next --json"));
    let name =
        |stdout: &str| serde_json::from_str::<Value>(stdout).unwrap()["item"]["name"].to_string();
    let mut names: Vec<_> =
        taken.iter().filter(|one| one.code == 0).map(|one| name(&one.stdout)).collect();
    assert_eq!(names.len(), 12);
    names.sort();
    names.dedup();
    assert_eq!((names.len(), taken.iter().filter(|one| one.code == 1).count()), (12, 4));
}

#[test]
fn a_wait_ends_with_the_item_or_the_time() {
    let [main, anna, bob] = team(FARES);
    anna.ok("next");
    bob.run("next --wait 300ms").no();
    let waiting = bob.command(BINARY, &["next", "--wait", "1m"]).spawn().unwrap();
    anna.ok("done");
    assert_has(&String::from_utf8_lossy(&waiting.wait_with_output().unwrap().stdout), &["F2 Show"]);
    bob.ok("done");
    assert_has(&main.run("next --wait 1h").no(), &["Every item"]);
}

#[test]
fn the_plan_is_found_or_asked_for() {
    let repo = Sandbox::new();
    assert_has(&repo.fails(4, "next"), &["no pad has a task list"]);
    repo.ok("pad create Notes --text 'no list'");
    repo.fails(4, "next 1");
    repo.pipe("pad create One", "\u{feff}- [ ] A1 x\r\n- [ ] A2 y (AFTER a1)\r\n").ok();
    repo.ok("pad create Two --text '- [ ] B1 z'");
    assert_has(&repo.fails(2, "next"), &["2 One", "3 Two"]);
    repo.ok("next 2");
    assert_has(&repo.fails(5, "next 3"), &["you have A1 of pad 2 already"]);
    repo.ok("done");
    assert_eq!(repo.json("next")["item"]["name"], "A2");
    repo.ok("done");
    repo.run("next").no();
    assert_eq!(states(&repo.read_only()), json!(["done", "done"]));
}

#[test]
fn the_same_task_twice_is_pointed_out() {
    let [_, anna, bob] = team(FARES);
    anna.ok("next");
    assert_has(
        &bob.run("task 'cap the fare'").stderr,
        &["anna has announced the same task", "padlog ping anna"],
    );
    assert_eq!(bob.run("task 'cap the tip'").stderr, "");
    assert_eq!(later(&bob).run("task 'cap the fare'").stderr, "");
}
