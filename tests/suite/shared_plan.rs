//! One plan in several clones.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;

use crate::auto_sync::turn_on;
use crate::plans::states;
use crate::sandbox::daemon::Daemon;
use crate::sandbox::{BINARY, Sandbox, assert_has, in_parallel, wait_until};
use crate::speaking::said;

pub fn share<const N: usize>(names: [&str; N], items: usize) -> [Sandbox; N] {
    let clones = Sandbox::clones(names);
    let plan: String = (1..=items).map(|item| format!("- [ ] F{item} Part {item}\n")).collect();
    clones[0].pipe("pad create Plan", plan).ok();
    for (clone, name) in clones.iter().zip(names) {
        clone.git(&["config", "padlog.remote", "origin"]);
        clone.git(&["switch", "-q", "-c", name]);
        clone.ok("sync");
    }
    clones
}

fn sync_in_turn(clones: &[&Sandbox]) {
    clones.iter().for_each(|clone| drop(clone.session("sync").ok("sync")));
}

#[test]
fn takers_in_several_clones_get_different_items() {
    let clones = share(["anna", "bob", "carl"], 4);
    clones.iter().for_each(turn_on);
    let taken = in_parallel(3, |n| clones[n].json("next"));
    let confirmed: Vec<_> = taken.iter().filter(|next| next["confirmed"] == true).collect();
    let names: BTreeSet<_> =
        confirmed.iter().map(|next| next["item"]["name"].to_string()).collect();
    assert!(!confirmed.is_empty() && names.len() == confirmed.len(), "{taken:?}");
}

#[test]
fn a_take_that_the_remote_cannot_confirm_says_so() {
    let clones = share(["anna"], 2);
    let daemon = Daemon::start(&clones);
    turn_on(&clones[0]);
    daemon.delay(60.0);
    let outcome = clones[0].run("next --json");
    assert_has(&outcome.stdout, &["\"confirmed\":false", "F1"]);
    assert_has(&outcome.stderr, &["F1 is not confirmed by the remote"]);
}

#[test]
fn a_caller_that_waits_backs_off_from_a_remote_that_fails() {
    let [anna] = share(["anna"], 1);
    anna.session("bob").ok("next");
    let [upload, attempts] = ["upload-pack", "attempts"].map(|name| anna.beside(name));
    anna.script(&upload, &format!("echo >>'{}'; exit 1", attempts.display()));
    anna.git(&["config", "remote.origin.uploadpack", upload.to_str().unwrap()]);
    turn_on(&anna);
    anna.run("next --wait 5s").no();
    anna.git(&["config", "padlog.autoSync", "false"]);
    let attempts = std::fs::read_to_string(attempts).unwrap().lines().count();
    assert!((1..=4).contains(&attempts), "{attempts} attempts");
}

#[test]
fn two_takes_of_one_item_converge_and_the_loser_is_told() {
    let [anna, bob] = share(["anna", "bob"], 2);
    said(&bob, "SessionStart", json!({}));
    for clone in [&anna, &bob] {
        assert_eq!(clone.json("next")["item"]["name"], "F1");
    }
    sync_in_turn(&[&anna, &bob, &anna]);
    assert_has(&said(&bob, "UserPromptSubmit", json!({"prompt": "go on"})), &["F1", "anna"]);
    let body = anna.body(1);
    assert_eq!(body, bob.body(1));
    assert_has(&body, &["F1 Part 1 (taken by anna@"]);
    assert!(!body.contains("bob") && !body.contains("<<<"), "{body}");
    assert_eq!(bob.json("next")["item"]["name"], "F2");
}

#[test]
fn the_loser_of_the_last_item_hears_of_it_whatever_it_does_next() {
    for (command, words) in [
        ("pad read 1", "was taken by anna in another clone"),
        ("done", "F1 is no longer yours"),
        ("next", "No item of"),
    ] {
        let [anna, bob] = share(["anna", "bob"], 1);
        for clone in [&anna, &bob] {
            clone.ok("next");
        }
        sync_in_turn(&[&anna, &bob]);
        let outcome = bob.run(command);
        assert_has(&(outcome.stdout + &outcome.stderr), &[words]);
        let has_task = !bob.json("resume")["intent"].is_null();
        assert_eq!(has_task, command == "pad read 1");
    }
}

#[test]
fn takes_ticks_and_edits_of_neighbouring_lines_merge() {
    let [anna, bob] = share(["anna", "bob"], 3);
    anna.ok("next --item F1");
    anna.ok("pad check 1 F3");
    bob.ok("next --item F2");
    bob.ok("pad patch 1 --old 'Part 1' --new 'The first part'");
    sync_in_turn(&[&anna, &bob, &anna]);
    assert_has(
        &anna.body(1),
        &["- [ ] F1 The first part (taken by anna@", "- [ ] F2 Part 2 (taken by bob@", "- [x] F3"],
    );
    assert_eq!(anna.json("pad read 1")["conflicted"], false);
}

#[test]
fn an_item_taken_elsewhere_is_on_the_board_and_merged_with_its_branch() {
    let [anna, bob] = share(["anna", "bob"], 2);
    anna.ok("next");
    anna.commit("fare.rs", "cap\n");
    anna.git(&["push", "-q", "origin", "anna"]);
    sync_in_turn(&[&anna, &bob]);
    bob.git(&["fetch", "-q"]);
    assert_has(&bob.ok("board"), &["origin/anna", "F1 is taken"]);
    anna.ok("done");
    sync_in_turn(&[&anna, &bob]);
    assert_eq!(states(&bob), json!(["done", "ready"]));
    bob.git(&["switch", "-q", "main"]);
    bob.git(&["merge", "-q", "--squash", "origin/anna"]);
    bob.git(&["commit", "-q", "-m", "The cap"]);
    assert_eq!(states(&bob), json!(["merged", "ready"]));
}

#[test]
fn a_squash_counts_in_a_clone_that_never_had_the_branch() {
    for count in [1, 2] {
        let [anna, bob] = share(["anna", "bob"], 2);
        anna.ok("pad append 1 --text '- [ ] F3 Last (after F1)'");
        for item in 1..=count {
            anna.ok("next");
            anna.commit(&format!("part{item}.rs"), "code\n");
            anna.ok("done");
        }
        sync_in_turn(&[&anna, &bob]);
        assert_has(&bob.run("next --item F3").no(), &["whose commits this clone lacks"]);
        anna.git(&["switch", "-q", "main"]);
        anna.commit("other.rs", "meanwhile\n");
        anna.git(&["merge", "-q", "--squash", "anna"]);
        anna.git(&["commit", "-q", "-m", "Parts (#7)"]);
        anna.git(&["push", "-q", "origin", "main"]);
        bob.git(&["fetch", "-q"]);
        assert_has(&bob.run("next --item F3").no(), &["merge that first"]);
        bob.git(&["merge", "-q", "origin/main"]);
        assert_eq!(bob.json("next --item F3")["item"]["name"], "F3");
        assert_eq!(bob.body(1).matches(" merged ").count(), count);
    }
}

/// `PADLOG_TEST_OLD_BINARY` names an earlier release for the last clone, which syncs by hand.
#[test]
fn eight_clones_converge_while_the_remote_stops_and_slows_down() {
    let names = ["anna", "bob", "carl", "dora", "emil", "fay", "gus", "hal"];
    let clones = share(names, 30);
    let old = std::env::var("PADLOG_TEST_OLD_BINARY").unwrap_or(BINARY.into());
    let by_hand = |words: &[&str]| clones[7].exec(&old, words, b"");
    let mut daemon = Daemon::start(&clones);
    clones[..7].iter().for_each(turn_on);
    let confirmed = Mutex::new(Vec::new());
    let work = |round: usize| {
        in_parallel(8, |n| {
            let text = format!("note-{n}-{round}");
            if n == 7 {
                by_hand(&["fact", &text]).ok();
                by_hand(&["pad", "append", "1", "--text", &text]).ok();
                return drop(by_hand(&["sync"]));
            }
            let agent = clones[n].session(&format!("{}-{round}", names[n]));
            agent.ok(&format!("fact {text}"));
            agent.ok(&format!("pad append 1 --text {text}"));
            let next = agent.json("next");
            if next["confirmed"] == true {
                confirmed
                    .lock()
                    .unwrap()
                    .push((next["item"]["name"].clone(), next["item"]["by"].clone()));
            }
        });
    };
    work(0);
    std::thread::scope(|scope| {
        scope.spawn(|| work(1));
        std::thread::sleep(Duration::from_millis(500));
        daemon.stop();
    });
    daemon.delay(0.5);
    daemon.start_again();
    work(2);
    daemon.delay(0.0);

    let shared = |clone: &Sandbox| clone.refs("pads") + &clone.refs("facts");
    let is_settled = || {
        by_hand(&["sync"]);
        clones[..7].iter().for_each(|clone| drop(clone.ok("facts")));
        clones.iter().all(|clone| shared(clone) == shared(&clones[0]))
    };
    // A clone that has failed often pauses for long.
    let has_settled = (0..240).any(|_| {
        std::thread::sleep(Duration::from_secs(1));
        is_settled()
    });
    assert!(has_settled);
    let body = clones[0].body(1);
    assert_eq!((body.matches("note-").count(), body.contains("<<<")), (24, false), "{body}");
    assert_eq!(clones[0].json("facts --all").as_array().unwrap().len(), 24);
    let confirmed = confirmed.into_inner().unwrap();
    let items = clones[0].json("next --list");
    assert!(!confirmed.is_empty());
    for (name, by) in &confirmed {
        let item = items.as_array().unwrap().iter().find(|item| item["name"] == *name).unwrap();
        assert_eq!(item["by"], *by, "{body}");
    }
    wait_until(|| clones[0].processes().is_empty());
    clones.iter().for_each(Sandbox::assert_sound);
}
