//! Real processes writing at once, beside git's own maintenance.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::sandbox::{BINARY, Sandbox, assert_has, in_parallel};

/// Every append exits 0 and shows exactly once, while git packs and a rename loops.
pub fn append_beside_maintenance(repo: &Sandbox, writers: usize, appends: usize) {
    repo.ok("pad create Log");
    let places = [repo.clone(), repo.worktree("other")];
    let before = repo.users_state();
    let finished = AtomicBool::new(false);
    let outcomes = std::thread::scope(|scope| {
        for chore in ["git pack-refs --all", "git gc -q", "padlog pad rename 1 \"Log $$\""] {
            let finished = &finished;
            scope.spawn(move || {
                while !finished.load(Ordering::Relaxed) {
                    // Git's chores may lose a race with each other. Ours may not.
                    let outcome = repo.shell(chore);
                    assert!(outcome.code == 0 || chore.starts_with("git"), "{outcome:?}");
                }
            });
        }
        let outcomes = in_parallel(writers, |writer| {
            let place = places[writer % 2].session(&format!("writer-{writer}"));
            (0..appends)
                .map(|n| place.run(&format!("pad append 1 --text {writer}.{n}")))
                .collect::<Vec<_>>()
        });
        finished.store(true, Ordering::Relaxed);
        outcomes
    });
    outcomes.into_iter().flatten().for_each(|outcome| drop(outcome.ok()));

    let mut found: Vec<_> = repo.body(1).lines().map(str::to_owned).collect();
    let mut expected: Vec<_> =
        (0..writers).flat_map(|w| (0..appends).map(move |n| format!("{w}.{n}"))).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    repo.assert_sound();
    assert_eq!(repo.users_state(), before);
}

#[test]
fn no_append_is_lost() {
    append_beside_maintenance(&Sandbox::new(), 16, 10);
}

#[test]
#[ignore = "takes about a minute"]
fn no_append_is_lost_among_thousands() {
    append_beside_maintenance(&Sandbox::new(), 32, 100);
}

#[test]
fn one_of_many_writers_with_the_same_revision_wins() {
    let repo = Sandbox::with_plan();
    for (revision, change) in
        ["replace 1 --text same", "edit-section 1 S --create --text x", "archive 1"]
            .iter()
            .enumerate()
    {
        let mut codes = in_parallel(16, |_| {
            repo.run(&format!("pad {change} --revision {}", revision + 1)).code
        });
        codes.sort_unstable();
        assert_eq!(codes, [&[0][..], &[3; 15]].concat(), "{change}");
    }
}

#[test]
fn parallel_creates_get_different_numbers() {
    let repo = Sandbox::new();
    for place in [repo.clone(), repo.with("PADLOG_STORE", repo.beside("new/store"))] {
        let ids: BTreeSet<_> =
            in_parallel(16, |_| place.json("pad create Same")["id"].as_u64().unwrap())
                .into_iter()
                .collect();
        assert_eq!(ids, (1..=16).collect());
    }
}

#[test]
fn parallel_merges_into_different_sections_all_land() {
    let repo = Sandbox::new();
    let document =
        |word: &str| (0..12).map(|n| format!("# S{n}\n{word} {n}\n")).collect::<String>();
    repo.pipe("pad create Sections", document("old")).ok();
    in_parallel(12, |n| {
        repo.ok(&format!("pad edit-section 1 S{n} --text 'new {n}' --revision 1 --merge"))
    });
    assert_eq!(repo.body(1), document("new"));
}

#[test]
fn a_killed_writer_leaves_nothing_in_the_way() {
    let repo = Sandbox::new();
    repo.ok("pad create Log");
    for round in 0..30 {
        let mut doomed =
            repo.command(BINARY, &["pad", "append", "1", "--text", "maybe"]).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(round * 400));
        doomed.kill().unwrap();
        doomed.wait().unwrap();
        repo.ok(&format!("pad append 1 --text {round}"));
    }
    let acknowledged: Vec<u64> = repo
        .body(1)
        .lines()
        .filter(|line| *line != "maybe")
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(acknowledged, (0..30).collect::<Vec<_>>());
    repo.git(&["gc", "-q"]);
    repo.assert_sound();
}

#[test]
fn an_abandoned_ref_lock_is_cleared_but_never_gits_own() {
    let repo = Sandbox::with_plan();
    repo.git(&["pack-refs", "--all"]);
    let pending = repo.write(".git/refs/padlog/pads/+pending.lock", "");
    let ours = pending.with_file_name("1.lock");
    std::fs::hard_link(pending, &ours).unwrap();
    let gits = repo.write(".git/packed-refs.lock", "");
    repo.ok("pad append 1 --text more");
    assert_eq!((ours.exists(), gits.exists()), (false, true));
}

#[test]
fn a_stuck_writer_stops_writers_for_a_while_and_readers_never() {
    let repo = Sandbox::with_plan();
    repo.git(&["config", "padlog.lockTimeout", "200ms"]);
    let held = std::fs::File::open(repo.dir.join(".git/padlog/lock")).unwrap();
    held.lock().unwrap();
    assert_has(&repo.fails(6, "pad append 1 --text late"), &["gave up waiting", "process"]);
    assert_has(&repo.ok("pad find pkce"), &["r1"]);
    held.unlock().unwrap();
    assert_eq!(repo.json("pad append 1 --text late")["revision"], 2);
}

#[test]
fn a_ref_that_plain_git_moves_meanwhile_is_not_overwritten() {
    let repo = Sandbox::with_plan();
    repo.ok("pad append 1 --text outside");
    let theirs = repo.git(&["rev-parse", "refs/padlog/pads/1"]);
    repo.git(&["update-ref", "refs/padlog/pads/1", "refs/padlog/pads/1^"]);
    // Play git: hold the ref's lock until padlog has built its commit on the old tip.
    let lock = repo.write(".git/refs/padlog/pads/1.lock", &theirs);
    let objects =
        || repo.git(&["count-objects"]).split(' ').next().unwrap().parse::<u32>().unwrap();
    let before = objects();
    let mut writer =
        repo.command(BINARY, &["pad", "append", "1", "--text", "inside"]).spawn().unwrap();
    while objects() < before + 3 {
        assert!(writer.try_wait().unwrap().is_none());
    }
    std::fs::rename(&lock, lock.with_extension("")).unwrap();
    assert!(writer.wait().unwrap().success());
    assert!(repo.body(1).ends_with("outside\ninside\n"));
}
