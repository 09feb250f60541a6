//! Packing beside git's own upkeep, and keeping the user's hooks and remotes out of our git.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::collisions::{edit, two_worktrees};
use crate::sandbox::{Sandbox, assert_has, in_parallel};

/// None of these may drop an object that was in use a moment ago.
const UPKEEP: [&str; 10] = [
    "git -c gc.cruftPacks=false gc -q",
    "git -c gc.cruftPacks=true gc -q",
    "git repack -q -A -d",
    "git repack -q -d --keep-unreachable -a",
    "git repack -q -d --geometric=2 --write-midx",
    "git maintenance run --quiet --task=loose-objects",
    "git maintenance run --quiet --task=incremental-repack",
    "git multi-pack-index write && git multi-pack-index expire",
    "git prune-packed && git prune --expire=2.weeks.ago",
    "git pack-refs --all && git commit-graph write --reachable",
];

fn objects(repo: &Sandbox) -> BTreeSet<String> {
    let listed = repo.git(&["cat-file", "--batch-all-objects", "--batch-check=%(objectname)"]);
    listed.lines().map(str::to_owned).collect()
}

/// Adds a pack of `count` files on a branch that is deleted again, and returns their objects.
fn add_deleted_branch(repo: &Sandbox, round: usize, count: usize) -> BTreeSet<String> {
    let file = |n| format!("M 644 inline f{n}\ndata <<E\n{round} {n}\nE\n");
    let files: String = (0..count).map(file).collect();
    let stream =
        format!("commit refs/heads/gone\ncommitter D <d@example.com> now\ndata 0\n{files}\n");
    repo.exec("git", &["fast-import", "--quiet", "--date-format=now"], stream.as_bytes()).ok();
    let listed = repo.git(&["rev-list", "--objects", "--no-object-names", "gone"]);
    repo.git(&["branch", "-qD", "gone"]);
    listed.lines().map(str::to_owned).collect()
}

/// Returns how many objects the user had, and how often padlog packed.
fn pack_beside(upkeep: &str, rounds: usize, count: usize) -> (usize, usize) {
    let repo = Sandbox::new();
    let mut users = objects(&repo);
    repo.ok("pad create Notes");
    let mut packings = 0;
    for round in 0..rounds {
        users.extend(add_deleted_branch(&repo, round, count));
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let packer = scope.spawn(|| {
                loop {
                    repo.ok(&format!("pad append 1 --text {packings}"));
                    // Git may hold a lock or remove a file, and then packing fails with nothing lost.
                    repo.run("gc --objects-only");
                    packings += 1;
                    if is_done.load(Ordering::SeqCst) {
                        break;
                    }
                }
            });
            let outcome = repo.shell(upkeep);
            is_done.store(true, Ordering::SeqCst);
            packer.join().unwrap();
            outcome.ok();
        });
        assert_eq!(users.difference(&objects(&repo)).count(), 0, "{upkeep}, round {round}");
        repo.assert_sound();
    }
    assert_eq!(repo.json("pad read 1")["revision"], packings + 1);
    (users.len(), packings)
}

#[test]
fn packing_beside_upkeep_loses_no_object() {
    for upkeep in UPKEEP {
        pack_beside(upkeep, 1, 200);
    }
}

#[test]
#[ignore = "takes several minutes"]
fn thirty_rounds_beside_each_command() {
    for pair in UPKEEP.chunks(2) {
        for (upkeep, (objects, packings)) in
            pair.iter().zip(in_parallel(2, |n| pack_beside(pair[n], 30, 500)))
        {
            println!("{upkeep}: {objects} of {objects} objects kept, beside {packings} packings");
        }
    }
}

#[test]
fn no_pack_is_removed_and_git_merges_ours() {
    let repo = Sandbox::with_plan();
    let packs = || repo.shell("ls .git/objects/pack/*.pack").ok();
    for n in 0..12 {
        repo.ok(&format!("pad append 1 --text {n}"));
        repo.ok("gc");
        repo.git(&["multi-pack-index", "write"]);
    }
    assert_eq!(packs().lines().count(), 12);
    repo.git(&["-c", "gc.autoPackLimit=10", "-c", "gc.autoDetach=false", "gc", "--auto", "-q"]);
    assert_eq!(packs().lines().count(), 1);
    assert_eq!(repo.json("pad history 1 --full").as_array().unwrap().len(), 13);
    repo.assert_sound();
}

#[test]
fn doctor_mends_an_index_that_lists_a_lost_pack() {
    let repo = Sandbox::with_plan();
    repo.ok("gc");
    repo.ok("pad append 1 --text more");
    repo.ok("gc");
    // So 0.2.0 merged its packs.
    repo.shell(
        "cd .git/objects/pack; old=$(ls); git multi-pack-index write
         git rev-list --objects --all | git pack-objects -q pack; rm -f $old",
    )
    .ok();
    assert_ne!(repo.shell("git fsck").code, 0);
    assert_has(&repo.run("doctor").no(), &["multi-pack-index lists 2 packs", "doctor --fix"]);
    assert_has(&repo.ok("doctor --fix"), &["written anew"]);
    repo.assert_sound();
    assert_eq!(repo.json("pad read 1")["revision"], 2);
}

#[test]
fn none_of_the_user_s_hooks_runs() {
    let [anna, bob, repo] = two_worktrees();
    repo.git(&["init", "-q", "--bare", "../remote.git"]);
    edit(&anna, 5, "anna");
    edit(&bob, 5, "bob");
    let ran = repo.beside("ran");
    for event in ["post-index-change", "pre-push", "reference-transaction", "post-checkout"] {
        let command = format!("echo {event} >>{}", ran.display());
        repo.script(&repo.dir.join(".git/hooks").join(event), &command);
        // Git 2.54 and later also take hooks from their config.
        repo.git(&["config", &format!("hook.my={event}.event"), event]);
        repo.git(&["config", &format!("hook.my={event}.command"), &command]);
    }
    anna.ok("pad create Plan");
    anna.ok(&format!("sync {}", repo.beside("remote.git").display()));
    anna.run("collisions").no();
    bob.ok("handoff yours");
    repo.session("cleo").ok("takeover bob --changes");
    repo.minute(100_000).ok("journal janitor");
    repo.ok("gc");
    repo.ok("deinit --purge --yes");
    assert_eq!(fs::read_to_string(ran).unwrap_or_default(), "");
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let seed = Sandbox::new();
    seed.commit("file", "one\n");
    seed.git(&["branch", "old"]);
    seed.commit("file", "two\n");
    seed.git(&["switch", "-qc", "other", "old"]);
    seed.commit("file", "three\n");
    seed.git(&["switch", "-q", "main"]);
    seed.git(&["config", "uploadpack.allowFilter", "true"]);
    seed.git(&[
        "clone",
        "-q",
        "--filter=blob:none",
        &format!("file://{}", seed.dir.display()),
        "../partial",
    ]);
    let clone = seed.at("../partial");
    let before = objects(&clone);
    let compared = clone.run("collisions --base origin/other");
    assert_has(&compared.stderr, &["is not compared"]);
    assert_eq!(objects(&clone), before);
}
