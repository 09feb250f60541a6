//! `doctor` and `gc`.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

/// Pad 1 at r4, whose lines are `1` to `4`.
fn four_revisions() -> Sandbox {
    let repo = Sandbox::new();
    repo.pipe("pad create Log", "1\n").ok();
    (2..=4).for_each(|n| drop(repo.ok(&format!("pad append 1 --text {n}"))));
    repo
}

fn delete(repo: &Sandbox, object: &str) {
    let id = repo.git(&["rev-parse", object]);
    std::fs::remove_file(repo.dir.join(format!(".git/objects/{}/{}", &id[..2], id[2..].trim())))
        .unwrap();
}

/// Finds the problem without touching it, repairs it, and returns what the repair said.
#[track_caller]
fn repair(repo: &Sandbox) -> String {
    let files = || repo.shell("find .git/refs .git/objects -type f | sort | xargs cksum").ok();
    let before = files();
    assert_has(&repo.run("doctor").no(), &["padlog doctor --fix", "1 problem"]);
    assert_eq!(files(), before);
    let said = repo.ok("doctor --fix");
    assert!(repo.ok("doctor").ends_with("\nno problems\n"));
    repo.git(&["gc", "-q", "--prune=now"]);
    repo.assert_sound();
    said
}

#[test]
fn a_sound_store_has_no_problems_and_doctor_creates_none() {
    let repo = Sandbox::new();
    let findings = repo.json("doctor")["findings"].clone();
    assert_eq!(
        column(&findings, "check"),
        json!([
            "identity",
            "git",
            "store",
            "settings",
            "refspecs",
            "leftovers",
            "refs",
            "instructions",
            "hooks",
            "mcp"
        ])
    );
    assert_eq!(column(&findings, "status"), json!(vec!["ok"; 10]));
    repo.with("PADLOG_STORE", repo.beside("store")).ok("doctor --fix");
    assert!(!repo.dir.join(".git/padlog").exists() && !repo.beside("store").exists());
    assert_has(&Sandbox::with_everything().ok("doctor"), &["5 documents whole"]);
}

#[test]
fn a_missing_file_rolls_back_to_the_last_whole_revision() {
    let repo = four_revisions();
    delete(&repo, "refs/padlog/pads/1:pad.md");
    assert_has(
        &repair(&repo),
        &["a new r5, with the content of r3 (append by anna", "lost from its history: r4\n"],
    );
    repo.ok("pad append 1 --text other");
    repo.fails(3, "pad replace 1 --text mine --revision 4");
    assert_eq!(repo.body(1), "1\n2\n3\nother\n");
}

#[test]
fn a_pruned_tip_is_found_again_among_unreachable_commits() {
    let repo = four_revisions();
    repo.ok("pad create Other");
    // As `git gc --prune=now` can do between a write's objects and its ref.
    let tip = repo.git(&["rev-parse", "refs/padlog/pads/1"]);
    repo.git(&["update-ref", "refs/padlog/pads/1", "refs/padlog/pads/1^"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    repo.write(".git/refs/padlog/pads/1", tip);
    assert_has(&repair(&repo), &["a new r5, with the content of r3", "any later revision"]);
    assert_eq!(repo.body(1), "1\n2\n3\n");

    repo.write(".git/refs/padlog/pads/1", "");
    repair(&repo);
    assert_eq!(repo.body(1), "1\n2\n3\n");
}

#[test]
fn a_hole_in_the_history_keeps_the_newest_text() {
    let repo = four_revisions();
    delete(&repo, "refs/padlog/pads/1~2");
    assert_has(
        &repair(&repo),
        &["a new r5, with the content of r4", "lost from its history: r1 to r2\n"],
    );
    assert_eq!(column(&repo.json("pad history 1"), "revision"), json!([5, 4, 3]));
    assert_eq!(
        (repo.body(1), &repo.json("pad append 1 --text 5")["revision"]),
        ("1\n2\n3\n4\n".into(), &json!(6))
    );
}

#[test]
fn a_bad_commit_by_hand_is_undone_and_stays_in_the_history() {
    let repo = four_revisions();
    let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
    let commit = repo.git(&["commit-tree", tree.trim(), "-p", "refs/padlog/pads/1", "-m", "oops"]);
    repo.git(&["update-ref", "refs/padlog/pads/1", commit.trim()]);
    assert_has(&repair(&repo), &["has no pad.md", "a new r6", "nothing is lost"]);
    assert_eq!(repo.body(1), "1\n2\n3\n4\n");
    assert_eq!(
        column(&repo.json("pad history 1 --patch --limit 3"), "action"),
        json!(["repair", "manual", "append"])
    );
}

#[test]
fn what_has_nothing_left_is_deleted_and_a_sync_brings_it_back() {
    let [anna] = Sandbox::clones(["anna"]);
    anna.ok("pad create Plan --text kept");
    anna.ok("sync origin");
    delete(&anna, "refs/padlog/pads/1");
    assert_has(&anna.ok("doctor --fix"), &["pads/1", "deleted"]);
    anna.ok("sync origin");
    assert_eq!(anna.body(1), "kept");
    anna.write(".git/refs/padlog/fetched/origin/facts", "");
    assert_has(&repair(&anna), &["only mirrors a remote"]);
}

#[test]
fn a_lost_segment_or_inventory_costs_no_other_record() {
    let repo = Sandbox::new();
    (1..=10).for_each(|n| drop(repo.ok(&format!("fact {n}-{}", "x".repeat(3_900)))));
    delete(&repo, "refs/padlog/facts:facts.0001.jsonl");
    assert_has(&repair(&repo), &["all that can be read of r10"]);
    assert_eq!(column(&repo.json("facts --full"), "id"), json!([10, 9, 8, 7, 6, 5, 3, 2, 1]));

    repo.ok("audit init --run r --area a=.");
    repo.ok("audit append --area a --kind meta --claim kept");
    delete(&repo, "refs/padlog/audits/r:inventory.json");
    repair(&repo);
    assert_eq!(repo.json("audit list-notes a --run r")[0]["claim"], "kept");
}

#[test]
fn a_lost_tip_is_this_clones_own() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    for (clone, name) in [(&anna, "anna"), (&bob, "bob")] {
        clone.ok(&format!("pad create {name}"));
        clone.ok("sync origin");
    }
    anna.ok("sync origin");
    anna.ok("fact unsynced");
    for command in ["fact one", "fact two", "pad append 1 --text later", "sync origin"] {
        bob.ok(command);
    }
    anna.ok("sync origin --dry-run");
    anna.shell("for ref in .git/refs/padlog/pads/* .git/refs/padlog/facts; do : >$ref; done").ok();
    assert_has(&anna.ok("doctor --fix"), &["3 fixed, no problems"]);
    assert_eq!(anna.json("pad read 1")["title"], "anna");
    anna.ok("sync origin");
    assert_eq!(anna.json("pad list").as_array().unwrap().len(), 2);
    assert_has(&anna.ok("facts"), &["unsynced", "two"]);
}

#[test]
fn what_is_only_out_of_reach_is_not_given_up_on() {
    let repo = four_revisions();
    repo.ok("gc");
    repo.shell("rm -f .git/objects/pack/*.idx").ok();
    let said = repo.run("doctor --fix").no();
    repo.shell(said.split('`').find(|code| code.starts_with("git index-pack")).unwrap()).ok();
    assert_eq!(repo.body(1), "1\n2\n3\n4\n");

    let outsider = repo.read_only();
    repo.shell("chmod 000 .git/objects/pack/*.pack").ok();
    assert_has(&outsider.run("doctor").no(), &["may be whole", "Permission denied"]);
}

#[test]
fn a_damaged_pad_spoils_no_backup_and_blocks_no_push() {
    let [repo] = Sandbox::clones(["anna"]);
    for command in
        ["pad create Plan", "pad append 1 --text more", "fact one", "backup ../all.bundle"]
    {
        repo.ok(command);
    }
    delete(&repo, "refs/padlog/pads/1^:pad.md");
    assert_has(&repo.fails(5, "backup ../all.bundle"), &["last good copy"]);
    assert_has(&repo.run("sync origin").no(), &["sent       facts", "padlog doctor"]);
}

#[test]
fn gc_prunes_nothing_in_a_repository_that_padlog_did_not_create() {
    let repo = Sandbox::new();
    repo.git(&["init", "-q", "--bare", "../theirs.git"]);
    let theirs = repo.at("../theirs.git");
    let old = theirs.exec("git", &["hash-object", "-w", "--stdin"], b"old").ok();
    theirs.shell("touch -t 200001010000 objects/??/*").ok();
    let repo = repo.with("PADLOG_STORE", &theirs.dir);
    repo.ok("pad create Plan");
    assert_eq!(repo.json("gc")["objects"], 3);
    theirs.git(&["cat-file", "-e", old.trim()]);
}

#[test]
fn a_newer_format_is_never_repaired() {
    let repo = four_revisions();
    let commit =
        repo.git(&["commit-tree", "refs/padlog/pads/1^{tree}", "-m", "r1\n\nPadlog-Format: 2"]);
    repo.git(&["update-ref", "refs/padlog/pads/1", commit.trim()]);
    assert_has(&repo.run("doctor --fix").no(), &["upgrade padlog"]);
    assert_eq!(repo.git(&["rev-parse", "refs/padlog/pads/1"]), commit);
}

#[test]
fn only_our_own_leftovers_are_removed() {
    let repo = Sandbox::with_plan();
    let ours = [
        "refs/padlog/pads/+pending.lock",
        "objects/ab/tmp_obj_padlog_x",
        "padlog/cache/.tmp-x",
        "padlog/sessions/eve",
    ];
    let gits = ["packed-refs.lock", "objects/ab/tmp_obj_x", "refs/heads/main.lock"];
    let [ours, gits] = [&ours[..], &gits[..]].map(|names| {
        names.iter().map(|name| repo.write(&format!(".git/{name}"), "")).collect::<Vec<_>>()
    });
    assert_has(
        &repo.run("doctor --fix").no(),
        &[
            "removed 3 abandoned files",
            "1 unreadable session file",
            "packed-refs.lock",
            "2 fixed, 1 problem",
        ],
    );
    assert!(ours.iter().all(|path| !path.exists()) && gits.iter().all(|path| path.exists()));
}

#[test]
fn settings_and_refspecs_are_reported_and_left_alone() {
    let [repo] = Sandbox::clones(["anna"]);
    repo.shell("git config padlog.lockTimeout soon; git config padlog.remote gone; git config padlog.stor x
        git config remote.origin.mirror true; git config --add remote.origin.fetch '+refs/*:refs/*'
        git config remote.origin.push 'refs/*:refs/*'; git config remote.safe.fetch '+refs/*:refs/remotes/safe/*'").ok();
    let before = repo.users_state();
    let said = repo.run("doctor --fix").no();
    assert_has(
        &said,
        &[
            "padlog.lockTimeout is not usable",
            "no remote \"gone\"",
            "padlog.stor means nothing",
            "origin.mirror = true",
            "a fetch overwrite",
            "5 problems",
        ],
    );
    assert_eq!(repo.users_state(), before);
    // Each hint is a command that works.
    let hints = said.split('`').filter(|code| code.starts_with("git config --"));
    hints.for_each(|hint| drop(repo.shell(hint).ok()));
    assert_has(&repo.run("doctor").no(), &["1 problem\n"]);
}

#[test]
fn the_agents_set_up_is_checked() {
    let repo = Sandbox::new();
    repo.ok("init --harness claude --hooks --mcp");
    assert_has(
        &repo.ok("doctor"),
        &["ok       hooks        .claude/settings.json\n", "ok       mcp          .mcp.json\n"],
    );
    let git = repo.shell("dirname \"$(command -v git)\"").ok();
    assert_has(&repo.with("PATH", git.trim()).run("doctor").no(), &["not on the PATH"]);
    repo.shell("sed -i.old s/SessionEnd/Other/ .claude/settings.json; echo , >>.mcp.json").ok();
    assert_has(
        &repo.run("doctor").no(),
        &["incomplete or out of date", "padlog init --hooks", "problem  mcp          .mcp.json"],
    );
}

fn loose_objects(store: &Sandbox) -> usize {
    store.git(&["count-objects"]).split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn gc_packs_ours_and_leaves_the_users_alone() {
    let repo = four_revisions();
    repo.git(&["tag", "v1"]);
    let unreachable = repo.exec("git", &["hash-object", "-w", "--stdin"], b"stashed away").ok();
    assert_eq!(repo.json("gc")["objects"], 12);
    assert_eq!(loose_objects(&repo), 4);
    repo.git(&["cat-file", "-e", unreachable.trim()]);
    assert!(
        ["heads/main", "tags/v1"].iter().all(|name| repo.dir.join(".git/refs").join(name).exists())
    );
    assert_eq!(repo.json("gc")["objects"], 0);
    assert_eq!(repo.body(1), "1\n2\n3\n4\n");
}

#[test]
fn gc_beside_writers_loses_nothing() {
    let repo = Sandbox::new();
    repo.git(&["config", "--global", "gc.pruneExpire", "now"]);
    for store in [repo.clone(), repo.with("PADLOG_STORE", repo.beside("store.git"))] {
        store.ok("pad create Log");
        let finished = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !finished.load(Ordering::Relaxed) {
                    store.ok("gc");
                }
            });
            let codes: Vec<_> =
                (0..60).map(|n| store.run(&format!("pad append 1 --text {n}")).code).collect();
            finished.store(true, Ordering::Relaxed);
            assert_eq!(codes, [0; 60]);
        });
        assert_eq!(store.body(1).lines().count(), 60);
        store.ok("doctor");
    }
}

#[test]
fn a_separate_store_packs_itself() {
    let repo = Sandbox::new();
    let (repo, store) =
        (repo.with("PADLOG_STORE", repo.beside("store.git")), repo.at("../store.git"));
    crate::host_repository::burst(&repo);
    crate::sandbox::wait_until(|| loose_objects(&store) < 60 && !store.dir.join("gc.pid").exists());
    assert_eq!(repo.json("pad read 1")["revision"], 31);
}
