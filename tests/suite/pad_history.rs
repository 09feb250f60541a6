//! `pad history`, `pad diff`, `pad revert` and `--at`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

fn four_revisions() -> Sandbox {
    let repo = Sandbox::new();
    repo.pipe("pad create Old", "one\n").ok();
    repo.session("bob").ok("pad append 1 --text two");
    repo.ok("pad rename 1 New");
    repo.ok("pad append 1 --text three");
    repo
}

#[test]
fn history_is_newest_first() {
    let repo = four_revisions();
    let history = repo.json("pad history 1");
    assert_eq!(column(&history, "action"), json!(["append", "rename", "append", "create"]));
    assert_eq!(column(&history, "actor"), json!(["anna", "anna", "bob", "anna"]));
    assert_eq!(column(&history, "title"), json!(["New", "New", "Old", "Old"]));
    assert!(history[0].get("body").is_none());
    assert_eq!(
        column(&repo.json("pad history 1 --full --limit 2"), "body"),
        json!(["one\ntwo\nthree\n", "one\ntwo\n"])
    );
    assert_has(&repo.run("pad history 1 --limit 1").stderr, &["3 older revisions left out"]);
    assert_has(&repo.ok("pad history 1 --patch"), &["+three\n", "title: Old -> New\n", "+one\n"]);
}

#[test]
fn any_two_revisions_can_be_compared() {
    let repo = four_revisions();
    assert_eq!(repo.ok("pad diff 1"), "--- r3\n+++ r4\n@@ -1,2 +1,3 @@\n one\n two\n+three\n");
    assert_has(&repo.ok("pad diff 1 1"), &["title: Old -> New", "+two\n+three\n"]);
    assert_has(&repo.ok("pad diff 1 r2 r1"), &["-two\n"]);
    assert_has(&repo.fails(4, "pad diff 1 9"), &["no revision r9"]);
}

#[test]
fn a_revision_is_a_number_or_a_commit() {
    let repo = four_revisions();
    let history = repo.json("pad history 1");
    let commit = |index: usize| &history[index]["commit"].as_str().unwrap()[..7];
    for revision in ["2", "R2", commit(2)] {
        assert_eq!(repo.ok(&format!("pad read 1 --raw --at {revision}")), "one\ntwo\n");
    }
    repo.fails(2, "pad read 1 --at yesterday");
    repo.ok(&format!("pad append 1 --text four --revision {}", commit(0)));
}

#[test]
fn revert_makes_a_new_revision() {
    let repo = four_revisions();
    let reverted = repo.json("pad revert 1 r2 --revision 4");
    assert_eq!((&reverted["revision"], &reverted["title"]), (&json!(5), &json!("Old")));
    assert_eq!(repo.body(1), "one\ntwo\n");
    assert_eq!(repo.ok("pad read 1 --raw --at 4"), "one\ntwo\nthree\n");
}
