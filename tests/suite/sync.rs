//! What sync does to pads, facts and audit runs.

use serde_json::json;

use crate::sandbox::{PLAN, Sandbox, assert_has, column};

fn sync(clones: &[&Sandbox]) {
    for clone in clones {
        clone.ok("sync origin");
    }
}

/// Two clones that share pad 1.
fn sharing(text: &str) -> [Sandbox; 2] {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.pipe("pad create Plan", text).ok();
    sync(&[&anna, &bob]);
    [anna, bob]
}

#[test]
fn new_equal_ahead_and_behind() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    let before = anna.users_state();
    assert_eq!(anna.ok("sync origin"), "origin: nothing new\n");
    anna.pipe("pad create Plan", PLAN).ok();
    anna.ok("fact Tokens last an hour");
    anna.ok("audit init --run r1 --area all=.");
    anna.ok("journal add plan private");
    assert_eq!(
        column(&anna.json("sync origin --dry-run")["sent"], "kind"),
        json!(["pad", "facts", "audit"])
    );
    anna.ok("sync origin --pull-only");
    assert_eq!(anna.origin().refs(""), "");

    assert_has(
        &anna.ok("sync origin"),
        &["sent       pad #1 Plan  (new, 1 revision)\n", "origin: 3 sent\n"],
    );
    assert!(!anna.origin().refs("").contains("journals"));
    assert_has(&bob.ok("sync origin --dry-run"), &["received   pad #1 Plan", "dry run"]);
    assert_eq!(bob.refs("pads"), "");
    assert_has(&bob.ok("sync origin"), &["origin: 3 received\n"]);
    assert_eq!(bob.refs("pads"), anna.refs("pads"));
    assert_eq!(bob.ok("sync origin"), "origin: nothing new, 3 unchanged\n");

    bob.ok("pad append 1 --text more");
    assert_has(&bob.ok("sync origin"), &["sent       pad #1 Plan  (1 revision)\n"]);
    assert_has(&anna.ok("sync origin"), &["received   pad #1 Plan  (1 revision)\n"]);
    assert_eq!(bob.refs("pads"), anna.refs("pads"));
    assert_eq!(anna.users_state(), before);
    assert!(!anna.dir.join(".git/FETCH_HEAD").exists());
    [&anna, &bob, &anna.origin()].into_iter().for_each(Sandbox::assert_sound);
}

#[test]
fn facts_and_an_archive_survive_in_either_order() {
    for first in [0, 1] {
        let clones = sharing(PLAN);
        let [anna, bob] = &clones;
        anna.ok("fact from anna");
        anna.ok("pad archive 1");
        bob.ok("fact from bob");
        sync(&[&clones[first], &clones[1 - first], &clones[first]]);
        for clone in &clones {
            assert_has(&clone.ok("facts"), &["from anna", "from bob", "#1-"]);
            assert_eq!(clone.json("pad read 1")["state"], "archived");
            assert_has(&clone.ok("sync origin"), &["nothing new"]);
        }
        assert_has(&anna.ok("forget 1 why"), &["from anna"]);
        anna.ok(&format!("forget {} why", anna.json("facts bob")[0]["key"]));
        assert_eq!(anna.json("fact next")["id"], 2);
    }
}

#[test]
fn sections_and_appends_merge_and_history_stays_right() {
    let [anna, bob] = sharing("# Decisions\nnone\n# Findings\nnone\n# Log\n");
    bob.ok("pad use 1");
    // Her clock is far behind, which must not matter.
    anna.minute(-900_000).ok("pad edit-section 1 Decisions --text PKCE --revision 1");
    anna.ok("pad append 1 --text anna");
    bob.ok("pad edit-section 1 Findings --text slow --revision 1");
    let seen = bob.json("pad append 1 --text bob")["commit"].clone();
    bob.ok("pad read 1");
    sync(&[&anna]);
    assert_has(&bob.ok("sync origin"), &["merged     pad #1 Plan  (2 revisions)", "sent  "]);
    sync(&[&anna]);

    assert_eq!(column(&bob.json("resume")["pad"]["changes"], "actor"), json!(["anna", "anna"]));
    let body = anna.body(1);
    assert_eq!(body, bob.body(1));
    assert_has(&body, &["# Decisions\nPKCE\n# Findings\nslow\n# Log\n", "\nanna\n", "\nbob\n"]);
    let history = bob.json("pad history 1");
    assert_eq!(column(&history, "revision"), json!([4, 3, 3, 2, 2, 1]));
    assert_eq!(history[0]["parents"].as_array().unwrap().len(), 2);
    assert_has(&bob.run("pad history 1 --limit 2").stderr, &["4 older revisions"]);
    assert_has(&bob.ok("pad diff 1"), &["+PKCE", "+anna"]);
    assert_has(&bob.fails(2, "pad read 1 --at r3"), &[seen.as_str().unwrap()]);
    assert!(bob.ok(&format!("pad read 1 --raw --at {seen}")).ends_with("slow\n# Log\nbob\n"));

    let stale = format!("pad edit-section 1 Findings --text quick --revision {seen}");
    assert_has(
        &bob.fails(3, &stale),
        &["r4 merge by bob", "r3 append by anna", "r2 edit-section by anna"],
    );
    assert_eq!(bob.json(&format!("{stale} --merge"))["revision"], 5);
    assert_eq!(bob.body(1), body.replace("slow", "quick"));
}

#[test]
fn a_collision_keeps_both_and_flags_the_pad_until_it_is_resolved() {
    let [anna, bob] = sharing("# Decisions\nnone\n# Next\n");
    anna.ok("pad edit-section 1 Decisions --text PKCE --revision 1");
    bob.ok("pad edit-section 1 Decisions --text SAML --revision 1");
    sync(&[&anna]);
    assert_eq!(column(&bob.json("sync origin --dry-run")["conflicted"], "label"), json!(["1"]));
    assert_eq!(bob.json("pad read 1")["revision"], 2);
    assert_has(&bob.ok("sync origin"), &["conflicted pad #1 Plan", "padlog pad edit 1"]);
    sync(&[&anna]);
    assert_has(
        &anna.body(1),
        &["<<<<<<< sync: r2 by ", "PKCE\n", "=======\n", "SAML\n", ">>>>>>> sync: r2 by "],
    );
    assert_eq!(
        column(&anna.json("pad read 1 --headings")["headings"], "text"),
        json!(["Decisions", "Next"])
    );
    for command in ["pad list", "status", "pad read 1"] {
        assert_has(&anna.ok(command), &["[conflicted]"]);
    }
    assert_eq!(anna.json("pad append 1 --text unrelated")["conflicted"], true);
    bob.ok("pad append 1 --text meanwhile");
    assert_eq!(
        anna.json("pad edit-section 1 Decisions --text both --revision 4")["conflicted"],
        false
    );
    sync(&[&anna, &bob]);
    assert_eq!(bob.json("pad list")[0]["conflicted"], false);
    assert_has(&bob.body(1), &["# Decisions\nboth\n# Next\n", "unrelated", "meanwhile"]);
    assert_eq!(bob.json("pad revert 1 r3 --revision 6")["conflicted"], true);
}

#[test]
fn two_titles_collide_and_the_milder_state_stands() {
    let [anna, bob] = sharing("text\n");
    anna.ok("pad rename 1 One");
    anna.ok("pad archive 1");
    bob.ok("pad rename 1 Other");
    bob.ok("pad trash 1 --reason old --revision 2");
    sync(&[&anna, &bob]);
    let pad = bob.json("pad read 1");
    assert_eq!((&pad["state"], &pad["conflicted"]), (&json!("archived"), &json!(true)));
    assert_has(&bob.body(1), &["Title: One", "Title: Other"]);
}

#[test]
fn a_merge_past_the_limit_waits_for_room() {
    let [anna, bob] = sharing("start\n");
    anna.pipe("pad append 1", "a".repeat(600_000)).ok();
    bob.pipe("pad append 1", "b".repeat(600_000)).ok();
    sync(&[&anna]);
    assert_has(&bob.run("sync origin").no(), &["1,000,000 bytes", "into a new pad"]);
    bob.ok("pad revert 1 r1 --revision 2");
    sync(&[&bob]);
    assert_eq!(bob.body(1), anna.body(1));
}

#[test]
fn twins_keep_their_ids() {
    let [anna, bob, carl] = Sandbox::clones(["anna", "bob", "carl"]);
    let keys = [&anna, &bob].map(|clone| {
        clone.ok("audit init --run r1 --area all=.");
        clone.json("pad create Mine")["key"].as_str().unwrap().to_owned()
    });
    let runs = [&anna, &bob].map(|clone| clone.json("audit status")["key"].clone());
    sync(&[&anna, &bob, &anna, &carl]);
    for (clone, own, other) in [(&anna, 0, 1), (&bob, 1, 0)] {
        assert_eq!(clone.json("pad read 1")["key"], *keys[own]);
        assert_has(&clone.refs("pads"), &[&format!("pads/{}\n", keys[other])]);
        assert_has(&clone.ok("pad list"), &[&format!("#{} ", keys[0]), &format!("#{} ", keys[1])]);
        assert_eq!(clone.json("audit status --run r1")["key"], runs[own]);
        assert_eq!(clone.json(&format!("audit use {}", runs[other]))["key"], runs[other]);
        assert_eq!(clone.json("audit status")["key"], runs[other]);
    }
    assert_has(&carl.fails(2, "pad read 1"), &[&keys[0], &keys[1]]);
    assert_has(
        &carl.fails(2, "audit use r1"),
        &[runs[0].as_str().unwrap(), runs[1].as_str().unwrap()],
    );
    carl.ok(&format!("pad append {} --text hello", keys[1]));
    assert_eq!(carl.json("pad create Next")["id"], 2);
    sync(&[&carl, &bob]);
    assert_eq!(bob.body(1), "hello\n");
}

#[test]
fn an_area_does_not_become_done_past_an_open_high_finding() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.ok("audit init --run r1 --area a=README.md --area b=README.md --area c=README.md");
    anna.ok("audit checklist write one two");
    sync(&[&anna, &bob]);
    bob.ok("audit use r1");
    for area in ["a", "b"] {
        anna.ok(&format!("audit append --area {area} --kind cleared --claim fine"));
        anna.ok(&format!("audit set-area {area} done"));
    }
    // More than a segment, so that the highest number ends up in a sealed one.
    let note = json!({"area_id": "c", "kind": "meta", "claim": "x".repeat(30_000)});
    anna.pipe("audit append", format!("{note}\n").repeat(3)).ok();
    anna.ok("audit checklist check 1");
    anna.ok("audit add-area d=README.md");
    bob.ok("audit append --area a --severity high --file README.md --line 1 --claim leak");
    bob.ok("audit set-area b in_progress");
    bob.ok("audit checklist check 2");
    bob.ok("audit add-area d=.");
    sync(&[&anna]);
    assert_has(
        &bob.ok("sync origin"),
        &["merged     audit r1", "a is pending, not done", "is now d-2"],
    );
    sync(&[&anna]);

    let status = anna.json("audit status");
    assert_eq!(
        column(&status["areas"], "status"),
        json!(["pending", "done", "pending", "pending", "pending"])
    );
    assert_eq!((&status["notes_total"], &status["checklist_completed"]), (&json!(6), &json!(2)));
    assert_has(&anna.fails(5, "audit verify-note note-001"), &["knew first", "a cleared note"]);
    let key = anna.json("audit list-notes a --kind finding")[0]["key"].as_str().unwrap().to_owned();
    assert_has(&anna.fails(5, "audit set-area a done"), &[&format!("verify-note {key}")]);
    assert_eq!(anna.json(&format!("audit verify-note {key}"))["id"], "note-006");
    anna.ok("audit set-area a done");
}

#[test]
fn histories_that_crossed_through_two_remotes_merge_once() {
    let [anna, bob] = sharing("base\n");
    anna.git(&["init", "-q", "--bare", "../second.git"]);
    let steps = [
        (&anna, "pad append 1 --text a1"),
        (&bob, "pad append 1 --text b1"),
        (&anna, "sync ../second.git"),
        (&bob, "sync origin"),
        (&anna, "pad append 1 --text a2"),
        (&bob, "pad append 1 --text b2"),
        (&anna, "sync origin --pull-only"),
        (&bob, "sync ../second.git"),
    ];
    steps.into_iter().for_each(|(clone, command)| drop(clone.ok(command)));
    sync(&[&anna, &bob]);
    let mut lines: Vec<_> = bob.body(1).lines().map(str::to_owned).collect();
    lines.sort();
    assert_eq!(lines, ["a1", "a2", "b1", "b2", "base"]);

    anna.ok("sync origin");
    anna.ok("pad archive 1");
    sync(&[&anna]);
    assert_has(&bob.ok("sync origin"), &["its state is now archived"]);
}
