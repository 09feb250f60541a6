//! What heavy use does to the user's own git: fetches, disk, locks and settings.

use std::fs;
use std::io::Write;

use crate::sandbox::{Sandbox, assert_has, column, wait_until};

/// Adds `count` commits to `reference`, each with a new file, dated from `second` on.
fn add_commits(repo: &Sandbox, reference: &str, count: usize, second: i64) {
    let commit = |n: usize| {
        let time = second + n as i64;
        let text = format!("{reference} {time}\n");
        let file = format!("M 644 inline f{n}\ndata {}\n{text}", text.len());
        format!("commit {reference}\ncommitter D <d@example.com> {time} +0000\ndata 0\n{file}\n")
    };
    let stream: String = (0..count).map(commit).collect();
    repo.exec("git", &["fast-import", "--quiet"], stream.as_bytes()).ok();
}

/// How many objects the pack held that `command` fetched.
fn objects_fetched(repo: &Sandbox, command: &str) -> u32 {
    let trace = repo.beside("fetched.pack");
    let _ = fs::remove_file(&trace);
    repo.with("GIT_TRACE_PACKFILE", &trace).shell(command).ok();
    u32::from_be_bytes(fs::read(trace).unwrap()[8..12].try_into().unwrap())
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn count(repo: &Sandbox, key: &str) -> usize {
    let counted = repo.git(&["count-objects", "-v"]);
    counted
        .lines()
        .find_map(|line| line.strip_prefix(key)?.strip_prefix(": ")?.parse().ok())
        .unwrap()
}

#[test]
fn a_plain_fetch_takes_only_what_is_new_after_many_writes() {
    let [repo] = Sandbox::clones(["anna"]);
    let origin = repo.origin();
    add_commits(&origin, "refs/heads/old", 50, now() - 86_400 * 900);
    origin.git(&["symbolic-ref", "HEAD", "refs/heads/old"]);
    repo.git(&["fetch", "-q"]);
    repo.ok("pad create Long");
    for n in 0..520 {
        repo.ok(&format!("pad append 1 --text {n}"));
    }
    let next = origin.git(&["commit-tree", "-p", "old", "-m", "next", "old^{tree}"]);
    origin.git(&["update-ref", "refs/heads/old", next.trim()]);
    repo.git(&["commit", "-q", "--allow-empty", "-m", "mine"]);
    assert_eq!(objects_fetched(&repo, "git fetch -q"), 1);

    let authored = repo.git(&["log", "-1", "--format=%at", "refs/padlog/pads/1"]);
    assert!(now() - authored.trim().parse::<i64>().unwrap() < 3_600);
    assert!(!repo.ok("doctor").contains("git fetch"));
}

#[test]
fn sync_takes_only_what_is_new_beside_many_newer_commits() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.ok("pad create Shared");
    (0..10).for_each(|n| drop(anna.ok(&format!("pad append 1 --text {n}"))));
    anna.ok("sync origin");
    bob.ok("sync origin");
    add_commits(&bob, "refs/heads/busy", 700, now());
    anna.ok("pad append 1 --text new");
    anna.ok("sync origin");
    assert_eq!(objects_fetched(&bob, "padlog sync origin"), 3);
}

#[test]
fn doctor_tells_of_older_commits_that_crowd_a_fetch() {
    let repo = Sandbox::new();
    repo.ok("pad create Old");
    let commit =
        format!("commit refs/padlog/pads/1\ncommitter D <d@example.com> {} +0000\ndata 0\n", now());
    let stream = format!("{commit}from refs/padlog/pads/1^0\n\n{}", commit.repeat(300));
    repo.exec("git", &["fast-import", "--quiet"], stream.as_bytes()).ok();
    assert_has(&repo.ok("doctor"), &["301", "fetch.negotiationAlgorithm"]);
    repo.git(&["config", "fetch.negotiationAlgorithm", "skipping"]);
    assert!(!repo.ok("doctor").contains("negotiationAlgorithm"));
}

#[test]
fn history_can_start_at_a_time() {
    let repo = Sandbox::new();
    repo.minute(0).ok("pad create Plan");
    repo.minute(0).ok("audit init --run r");
    repo.minute(100).ok("pad append 1 --text late");
    repo.minute(100).ok("audit append --area workspace --kind meta --claim late");
    for command in ["pad history 1", "audit history"] {
        let recent = repo.minute(130).json(&format!("{command} --since 1h"));
        assert_eq!(column(&recent, "revision"), serde_json::json!([2]));
    }
}

/// Some 12 MB of loose objects.
pub fn burst(repo: &Sandbox) {
    let mut dice = crate::sandbox::Dice::new(0);
    let noise: String = (0..60_000).map(|_| format!("{:x}\n", dice.below(1 << 40))).collect();
    repo.pipe("pad create Large", noise).ok();
    (0..30).for_each(|n| drop(repo.ok(&format!("pad append 1 --text {n}"))));
}

#[test]
fn a_store_packs_its_own_objects_unasked_and_no_others() {
    let repo = Sandbox::new();
    let dangling = repo.exec("git", &["hash-object", "-w", "--stdin"], b"the user's").ok();
    let before = repo.users_state();
    burst(&repo);
    wait_until(|| count(&repo, "packs") > 0 && count(&repo, "size") < 8_000);
    repo.ok("gc");
    assert_eq!(
        count(&repo, "count"),
        4,
        "the user's three objects and the dangling one stay loose"
    );
    assert_eq!(repo.git(&["cat-file", "-p", dangling.trim()]), "the user's");
    assert_eq!(repo.users_state(), before);
    assert_eq!(repo.json("pad read 1")["revision"], 31);
    repo.assert_sound();
}

#[test]
fn packing_can_be_turned_off() {
    let repo = Sandbox::new();
    repo.git(&["config", "padlog.autoPack", "false"]);
    burst(&repo);
    assert!(!repo.dir.join(".git/padlog/pack-lock").exists());
    assert_eq!(count(&repo, "packs"), 0);
}

#[test]
fn dropped_journals_leave_no_loose_objects() {
    let repo = Sandbox::new();
    for n in 0..20 {
        let agent = repo.minute(0).session(&format!("agent-{n}"));
        agent.ok("journal add plan work");
        agent.ok("done");
    }
    repo.minute(60 * 24 * 9).ok("journal janitor");
    assert_eq!(repo.refs("journals"), "");
    assert_eq!(count(&repo, "count"), 3);
    repo.git(&["gc", "-q"]);
    assert_eq!((count(&repo, "count"), count(&repo, "in-pack")), (0, 3));
}

#[test]
fn a_ref_lock_that_git_holds_is_left_to_git() {
    let repo = Sandbox::with_plan();
    repo.git(&["config", "padlog.lockTimeout", "3s"]);
    let tip = repo.git(&["rev-parse", "refs/padlog/pads/1"]);
    let mut git = repo.command("git", &["update-ref", "--stdin"]).spawn().unwrap();
    let mut stdin = git.stdin.take().unwrap();
    write!(stdin, "start\nverify refs/padlog/pads/1 {tip}prepare\n").unwrap();
    let lock = repo.dir.join(".git/refs/padlog/pads/1.lock");
    wait_until(|| lock.exists());
    assert_has(&repo.fails(6, "pad append 1 --text x"), &["1.lock"]);
    repo.run("doctor --fix");
    assert!(lock.exists());
    stdin.write_all(b"commit\n").unwrap();
    drop(stdin);
    assert!(git.wait().unwrap().success());
    repo.ok("pad append 1 --text x");
}

#[test]
fn settings_and_trust_follow_git_however_it_was_told() {
    let repo = Sandbox::with_plan();
    let bad = "git -c padlog.sessionTtl=soon -c alias.p='!padlog' p status";
    assert_has(&repo.shell(bad).fails(2), &["padlog.sessionTtl"]);
    let counted = |repo: &Sandbox, key: &str, value: &str| {
        repo.with("GIT_CONFIG_COUNT", "1")
            .with("GIT_CONFIG_KEY_0", key)
            .with("GIT_CONFIG_VALUE_0", value)
    };
    assert_has(&counted(&repo, "padlog.sessionTtl", "soon").fails(2, "status"), &["sessionTtl"]);

    let outsider = repo.read_only();
    repo.git(&["config", "--global", "--unset", "safe.directory"]);
    let is_another_user = outsider.run("pad read 1").code != 0;
    if is_another_user {
        // Git takes `.` for the current directory from 2.46 on, which also brought `git refs`.
        if repo.has_reftable() {
            counted(&outsider, "safe.directory", ".").ok("pad read 1");
        }
        counted(&outsider, "safe.directory", repo.dir.to_str().unwrap()).ok("pad read 1");
        outsider.with("GIT_CONFIG_PARAMETERS", "'safe.directory'='*'").ok("pad read 1");
        counted(&outsider, "safe.directory", "/elsewhere").fails(6, "pad read 1");
    }
}

#[test]
fn a_blocked_network_is_not_a_read_only_store() {
    let repo = Sandbox::with_plan();
    let ssh = repo.beside("ssh");
    repo.script(
        &ssh,
        "echo 'ssh: connect to host h port 22: Operation not permitted' >&2; exit 255",
    );
    let said = repo.with("GIT_SSH_COMMAND", &ssh).fails(6, "--json sync ssh://h/r.git");
    assert_has(&said, &["Operation not permitted"]);
    assert!(!said.contains("read_only") && !said.contains("read-only"), "{said}");
}
