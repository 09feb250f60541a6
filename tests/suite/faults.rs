//! A failing disk, a stopped process, a wrong clock, and damage to the files around the refs.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::sandbox::{BINARY, Dice, Sandbox, assert_has, column, draft_in, has_strace};

const READS: [&str; 9] = [
    "status",
    "resume",
    "pad list",
    "pad find pkce",
    "pad read 1",
    "facts",
    "check README.md",
    "journal read",
    "audit status --run r",
];
const WRITES: [&str; 4] = [
    "pad append 1 --text more",
    "fact more",
    "journal add note more",
    "audit append --run r --area a --kind meta --claim more",
];

#[test]
fn a_disk_that_fails_at_any_step_tears_nothing() {
    if !has_strace() {
        return;
    }
    let repo = Sandbox::with_everything();
    for (calls, error) in [
        ("write", "ENOSPC"),
        ("fsync", "ENOSPC"),
        ("fsync", "EIO"),
        ("?rename,?renameat,?renameat2", "ENOSPC"),
    ] {
        let mut failures = 0;
        for step in 1..=10 {
            let (before, line) = (repo.body(1), format!("{error}-{step}"));
            let inject = format!("inject={calls}:error={error}:when={step}");
            let outcome = repo.traced(
                &["-e", &format!("trace={calls}"), "-e", &inject],
                &format!("pad append 1 --text {line}"),
            );
            let is_stored = outcome.code == 0
                || outcome.stderr.contains("is stored")
                || outcome.stderr.contains("may not survive");
            assert_eq!(
                repo.body(1),
                if is_stored { format!("{before}{line}\n") } else { before },
                "{inject}: {outcome:?}"
            );
            if !is_stored {
                failures += 1;
                assert_has(
                    &outcome.fails(6),
                    &[if error == "EIO" { "Input/output error" } else { "the disk is full" }],
                );
            }
        }
        assert!(failures >= 4, "{calls}: {failures}");
    }
    repo.ok("doctor");
    repo.assert_sound();
}

#[test]
fn a_disk_that_is_really_full_still_reads_and_recovers() {
    let repo = Sandbox::new();
    fs::create_dir(repo.beside("small")).unwrap();
    let in_namespace = |script: &str| {
        repo.exec(
            "sh",
            &[
                "-c",
                r#"exec unshare -rm sh -ec "mount -t tmpfs -o size=256k none ../small; $0""#,
                script,
            ],
            b"",
        )
    };
    if in_namespace("true").code != 0 {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI needs user namespaces, to mount a small disk"
        );
        return eprintln!("skipped: this system lets no user mount a small disk");
    }
    let outcome = in_namespace(
        "export PADLOG_STORE=../small/store; padlog pad create Plan --text first
         cat /dev/zero >../small/filler 2>/dev/null || true
         echo second | padlog pad append 1 || echo exit $?
         padlog pad list; padlog status; rm ../small/filler
         padlog pad append 1 --text third; padlog pad read 1 --raw; padlog doctor",
    );
    assert_has(&outcome.stderr, &["the disk is full"]);
    assert_eq!(draft_in(&outcome.stderr), "second\n");
    assert_has(&outcome.ok(), &["exit 6", "first\nthird\n"]);
}

#[test]
fn a_file_system_with_neither_links_nor_exclusive_renames_works() {
    if !has_strace() {
        return;
    }
    let repo = Sandbox::with_plan();
    let lacking = ["-e", "inject=renameat2:error=EINVAL", "-e", "inject=?link,linkat:error=EPERM"];
    repo.traced(&lacking, "pad append 1 --text more").ok();
    assert_has(
        &fs::read_to_string(repo.beside("trace")).unwrap(),
        &["EPERM (Operation not permitted) (INJECTED)"],
    );
    assert!(repo.body(1).ends_with("more\n"));
    assert_eq!(repo.shell("ls .git/refs/padlog/pads").ok(), "1\n");
}

#[test]
fn a_read_only_store_reads_everything_and_refuses_every_write() {
    let repo = Sandbox::with_everything().read_only();
    READS.map(|read| repo.ok(read)).iter().for_each(|output| assert!(!output.is_empty()));
    for write in WRITES.into_iter().chain(["claim x", "sync ../", "import backup ../seed.bundle"]) {
        assert_has(&repo.fails(6, write), &["read-only", "padlog.store"]);
    }
    assert_has(&repo.run("doctor").no(), &["read-only", "1 problem"]);
}

#[test]
fn a_stopped_lock_holder_blocks_only_writers_and_only_for_a_while() {
    let repo = Sandbox::with_everything();
    repo.git(&["config", "padlog.lockTimeout", "200ms"]);
    // The writer waits at the ref's lock, with the store's in hand.
    let obstacle = repo.write(".git/refs/padlog/pads/2.lock", "");
    let mut holder =
        repo.command(BINARY, &["pad", "append", "2", "--text", "slow"]).spawn().unwrap();
    let pid = holder.id().to_string();
    while !fs::read_to_string(repo.dir.join(".git/padlog/lock")).unwrap().starts_with(&pid) {
        assert!(holder.try_wait().unwrap().is_none());
    }
    kill_process(Pid::from_child(&holder), Signal::STOP).unwrap();
    READS.into_iter().for_each(|read| drop(repo.ok(read)));
    assert_has(&repo.fails(6, WRITES[0]), &["gave up waiting", &format!("process {pid}")]);
    assert_has(&repo.run("doctor").no(), &[&format!("process {pid}")]);
    fs::remove_file(obstacle).unwrap();
    kill_process(Pid::from_child(&holder), Signal::CONT).unwrap();
    assert!(holder.wait().unwrap().success());
    repo.ok(WRITES[0]);
    assert_eq!(repo.body(2), "two\nslow\n");
}

#[test]
fn a_clock_set_back_changes_no_order_and_holds_no_claim() {
    let repo = Sandbox::with_everything();
    let past = repo.with("PADLOG_NOW", "1969-07-20T20:17:00Z");
    assert_eq!(past.session("bob").json("check README.md")["clear"], true);
    WRITES.into_iter().chain(READS).for_each(|command| drop(past.ok(command)));
    assert_eq!(column(&repo.json("pad history 1"), "action"), json!(["append", "create"]));
    assert_eq!(column(&repo.json("journal read"), "text"), json!(["more", "one"]));
    assert_eq!(column(&repo.json("audit list-notes"), "claim"), json!(["one", "more"]));
    repo.ok("journal archive");
    assert_eq!(past.json("journal janitor")["archives_pruned"], 0);
    repo.ok("journal lint");
    repo.assert_sound();
}

#[test]
fn damaged_caches_and_presence_cost_no_document() {
    let repo = Sandbox::with_everything();
    let mut dice = Dice::new(0);
    for round in 0..5 {
        READS
            .into_iter()
            .chain(["pad use 1", "task work --name Anna2"])
            .for_each(|command| drop(repo.ok(command)));
        for path in repo.shell("find .git/padlog -type f").ok().lines() {
            let mut bytes = fs::read(repo.dir.join(path)).unwrap();
            let place = dice.below(bytes.len().max(1));
            match round {
                0 => bytes.clear(),
                1 => bytes.truncate(place),
                2 => bytes.fill(0xff),
                3 => bytes = b"[".repeat(100_000),
                _ => bytes.iter_mut().skip(place).take(1).for_each(|byte| *byte ^= 0x80),
            }
            repo.write(path, bytes);
        }
        READS.into_iter().chain(WRITES).for_each(|command| drop(repo.ok(command)));
        assert_eq!(repo.json("pad list").as_array().unwrap().len(), 2);
        assert_eq!(repo.json("status")["facts"][0]["body"], "one");
    }
}

#[test]
fn one_damaged_document_takes_down_no_other() {
    let refs = ["pads/1", "facts", "journals/anna", "audits/r"];
    let damages = [
        ": >.git/refs/padlog/$REF",
        "git rev-parse refs/padlog/$REF | tr 0-9a-f 1-9a-f0 >../id; mv ../id .git/refs/padlog/$REF",
        "rm -f .git/objects/$(git rev-parse refs/padlog/$REF^{tree} | sed 's|..|&/|')",
        "git update-ref refs/padlog/$REF $(git hash-object -w README.md)",
    ];
    for (broken, name) in refs.iter().enumerate() {
        for damage in damages {
            let repo = Sandbox::with_everything();
            repo.ok("pad use 1");
            repo.with("REF", name).shell(damage).ok();
            for command in [
                "status",
                "resume",
                "pad list",
                "pad find two",
                "check README.md",
                "claim x",
                "audit list",
                "journal list",
                "pad create New",
                "pad append 2 --text more",
            ] {
                let outcome = repo.run(command);
                assert_eq!(outcome.code, 0, "{name} after `{damage}`: {outcome:?}");
            }
            for (place, write) in WRITES.iter().enumerate() {
                if place == broken {
                    assert_has(&repo.fails(6, write), &["padlog doctor"])
                } else {
                    drop(repo.ok(write))
                }
            }
            assert_has(&repo.run("export ../out").no(), &[name]);
            assert_has(&repo.run("backup ../rest.bundle").no(), &[name]);
            assert_has(&repo.ok("doctor --fix"), &[&format!("{name} was broken")]);
            repo.git(&["gc", "-q", "--prune=now"]);
            repo.assert_sound();
        }
    }
}

#[test]
fn refs_migrate_to_reftable_and_back() {
    let repo = Sandbox::with_everything();
    if !repo.has_reftable() {
        return;
    }
    for format in ["reftable", "files"] {
        let before = repo.refs("");
        // Git before 2.48 migrates no repository that has reflogs.
        let _ = fs::remove_dir_all(repo.dir.join(".git/logs"));
        repo.git(&["refs", "migrate", &format!("--ref-format={format}")]);
        assert_eq!(repo.refs(""), before);
        WRITES
            .into_iter()
            .chain(READS)
            .chain(["gc", "doctor"])
            .for_each(|command| drop(repo.ok(command)));
    }
    assert_eq!(repo.json("pad read 1")["revision"], 3);
    assert_eq!(column(&repo.json("journal read"), "text"), json!(["more", "more", "one"]));
    repo.assert_sound();
}
