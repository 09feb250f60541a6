//! `task`, `status`, `done`, `pad use`, `activity` and `watch`.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column};

const READS: [&str; 12] = [
    "status",
    "resume",
    "check src",
    "preflight",
    "activity",
    "facts",
    "pad list",
    "journal read",
    "journal list",
    "journal list --archives",
    "journal lint --all",
    "journal recovery-cue",
];

#[test]
fn looking_registers_nobody_and_writes_nothing() {
    let repo = Sandbox::new();
    assert_eq!(repo.ok("status"), "Your session: anna (no task)\nNo other session is live.\n");
    for read in READS.iter().chain(&["done"]) {
        repo.ok(read);
    }
    assert!(!repo.dir.join(".git/padlog").exists());
}

#[test]
fn every_read_works_on_a_read_only_store() {
    let repo = Sandbox::with_plan();
    for write in [
        "task work",
        "pad use 1",
        "claim docs --ttl 1ms",
        "fact known --pin",
        "journal add plan first",
    ] {
        repo.ok(write);
    }
    let repo = repo.read_only();
    for read in READS.iter().chain(&["pad read 1"]) {
        repo.ok(read);
    }
    assert_has(&repo.ok("resume"), &["work", "known", "first", "OAuth rollout"]);
    assert_has(&repo.follow(&["journal", "tail"]).line(), &["first"]);
    assert_has(&repo.fails(6, "claim src"), &["read-only"]);
}

#[test]
fn a_session_is_live_until_its_ttl_passes_or_it_is_done() {
    let repo = Sandbox::new();
    let bob = repo.worktree("feature").session("Bob");
    let others = |minute| repo.minute(minute).json("status")["sessions"].clone();
    bob.minute(0).ok("task fix the login");
    assert_eq!([&others(14)[0]["intent"], &others(14)[0]["branch"]], ["fix the login", "feature"]);
    assert_eq!(others(15), json!([]));
    repo.git(&["config", "padlog.sessionTtl", "2h"]);
    assert_eq!(column(&others(15), "name"), json!(["Bob"]));
    bob.session("BOB").minute(16).ok("done");
    bob.minute(17).ok("status");
    assert_eq!(others(17), json!([]));
    repo.git(&["config", "padlog.sessionTtl", "a while"]);
    assert_has(&repo.fails(2, "status"), &["padlog.sessionTtl"]);
}

#[test]
fn a_name_belongs_to_one_live_session() {
    let repo = Sandbox::new().without("PADLOG_SESSION");
    let [one, two] = ["one", "two"].map(|id| repo.with("CODEX_THREAD_ID", id));
    one.minute(0).ok("task first --name Mira");
    assert_has(&two.minute(1).fails(5, "task second --name MIRA"), &["live session"]);
    assert_eq!(repo.session("mira").minute(1).json("resume")["intent"], "first");
    two.minute(60).ok("task second --name MIRA");
    one.minute(61).ok("task back");
    assert_eq!(repo.minute(61).json("resume --name mira")["intent"], "second");
    let names = column(&repo.minute(61).json("status")["sessions"], "name");
    assert_eq!(names, json!(["Mira-2", "MIRA"]));
}

#[test]
fn a_claim_keeps_the_attachment_that_it_was_made_under() {
    let anna = Sandbox::with_plan();
    for command in [
        "pad create Second",
        "claim before",
        "pad use 1",
        "claim first",
        "pad use 2",
        "claim second",
        "pad append 1 --text x",
    ] {
        anna.ok(command);
    }
    let status = anna.session("bob").json("status");
    assert_eq!(column(&status["claims"], "scratchpad_id"), json!([2, 1, null]));
    assert_eq!(column(&status["scratchpads"], "attached"), json!([["anna"], []]));
    assert_eq!(status["activity"][0]["scratchpad_id"], 2);
    assert_has(&anna.git(&["log", "-1", "refs/padlog/pads/1"]), &["Padlog-Pad: 2-"]);
}

#[test]
fn a_pad_is_not_put_away_under_another_live_session() {
    let anna = Sandbox::with_plan();
    let bob = anna.worktree("other").session("bob");
    anna.minute(0).ok("pad use 1");
    bob.minute(0).ok("pad use 1");
    for command in ["pad archive 1", "pad trash 1 --reason old --revision 1"] {
        assert_has(&anna.minute(1).fails(5, command), &["in use by bob"]);
    }
    anna.minute(20).ok("pad archive 1");
    bob.minute(21).fails(5, "pad use 1");
    anna.minute(21).ok("pad restore 1");
    assert_eq!(anna.minute(21).json("status")["scratchpads"][0]["attached"], json!([]));
}

#[test]
fn activity_is_searchable() {
    let repo = Sandbox::new();
    repo.minute(0).ok("task 'Tidy the parser'");
    repo.minute(10).ok("claim src/parser --reason parser");
    repo.minute(50).ok("fact 'Docs are built nightly' --path docs");
    for (options, kinds) in [
        ("", json!(["fact", "claim", "task"])),
        ("PARSER", json!(["claim", "task"])),
        ("--kind Task", json!(["task"])),
        ("--path src/parser/mod.rs", json!(["claim"])),
        ("--since 55m", json!(["fact", "claim"])),
        ("--since 2026-03-01T09:30:00Z", json!(["fact"])),
        ("--since 2026-03-02", json!([])),
    ] {
        assert_eq!(
            column(&repo.minute(60).json(&format!("activity {options}")), "kind"),
            kinds,
            "{options}"
        );
    }
}

#[test]
fn presence_stays_bounded_and_survives_damage() {
    let repo = Sandbox::new();
    let paths: Vec<_> = (0..500).map(|n| format!("{n}-{}", "x".repeat(200))).collect();
    for day in 0..8 {
        repo.session(&format!("s{day}"))
            .minute(day * 10 * 1_440)
            .ok(&format!("claim {}", paths.join(" ")));
    }
    let kibibytes: u32 = repo.shell("du -sk .git/padlog | cut -f1").ok().trim().parse().unwrap();
    assert!(kibibytes < 1_800, "{kibibytes} KiB");
    assert_eq!(fs::read_dir(repo.dir.join(".git/padlog/sessions")).unwrap().count(), 2);

    repo.ok("task mine");
    repo.shell("for file in $(find .git/padlog -type f); do printf '{\\377' > $file; done").ok();
    repo.ok("status");
    repo.ok("task again");
    assert_eq!(column(&repo.json("activity"), "summary"), json!(["again"]));
}

#[test]
fn watch_streams_each_change() {
    let repo = Sandbox::new();
    let stream = repo.session("watcher").follow(&["watch", "--json"]);
    let next = || serde_json::from_str::<Value>(&stream.line()).unwrap();
    assert_eq!(next()["sessions"], json!([]));
    repo.ok("task 'new work'");
    assert_eq!(next()["sessions"][0]["intent"], "new work");
    assert_has(&repo.shell("padlog watch | head -n 1").ok(), &["new work"]);
}
