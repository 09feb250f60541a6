//! Every place that tells of unfinished work tells of the same, and only of what is.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

fn hook(place: &Sandbox, event: serde_json::Value) -> String {
    place.pipe("hook claude", event.to_string()).ok()
}

fn offers(place: &Sandbox) -> String {
    ["status", "resume", "journal recovery-cue"].map(|command| place.ok(command)).concat()
}

#[test]
fn nothing_after_done_brings_the_plan_back() {
    let edit = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": "README.md"}});
    let end = json!({"hook_event_name": "SessionEnd", "session_id": "s"});
    for afterwards in 0..4 {
        let repo = Sandbox::new().minute(0);
        let bob = repo.session("bob");
        bob.shell(
            "padlog task T; padlog journal add plan FINISHED; padlog done; echo x >README.md",
        )
        .ok();
        match afterwards {
            0 => String::new(),
            1 => bob.ok("fact 'one more thing'"),
            2 => hook(&bob, edit.clone()),
            _ => hook(&bob, edit.clone()) + &hook(&bob, end.clone()),
        };
        let anna = repo.minute(30);
        let said = offers(&anna) + &anna.ok("takeover bob");
        assert!(!said.contains("FINISHED") && !said.contains("takeover"), "{afterwards}: {said}");
    }
}

#[test]
fn a_person_who_typed_a_few_commands_has_left_nothing() {
    let repo = Sandbox::new().minute(0);
    repo.shell("echo x >README.md; padlog fact one; padlog pad create P --text x; padlog ping --later x hi").ok();
    assert!(!offers(&repo.session("bob").minute(30)).contains("takeover"));
}

#[test]
fn neither_the_same_words_nor_a_visitor_hide_a_dead_agent_s_files() {
    let repo = Sandbox::new();
    let bob = repo.worktree("bob").session("bob").minute(0);
    bob.shell("padlog task 'fix the tests'; echo x >precious.py").ok();
    repo.minute(40).ok("task 'fix the tests'");
    let carl = bob.session("carl").minute(40);
    carl.shell("padlog task 'fix the tests'; sleep 0.1; echo y >carls.py").ok();

    let unfinished = &repo.minute(41).json("status")["unfinished"];
    assert_eq!(column(unfinished, "name"), json!(["bob"]));
    assert_eq!(unfinished[0]["files"], json!(["precious.py"]));
    assert_has(&repo.minute(41).run("takeover bob").stderr, &["/bob (precious.py)"]);
}

#[test]
fn every_unfinished_task_is_shown_or_counted() {
    let repo = Sandbox::new().minute(0);
    repo.shell("for n in $(seq 20); do padlog --session s$n task t$n; done").ok();
    assert_has(&repo.minute(30).run("status").stderr, &["15 unfinished tasks left out"]);
    assert_eq!(repo.minute(30).json("status --full")["unfinished"].as_array().unwrap().len(), 20);
}

#[test]
fn quitting_with_a_blocker_is_not_finishing() {
    let repo = Sandbox::new().minute(0);
    repo.shell("padlog task one; padlog done").ok();
    repo.session("bob")
        .shell("padlog task two; padlog journal add blocker 'no data'; padlog done")
        .ok();
    let carl = repo.session("carl");
    assert_has(
        &carl.ok("activity --kind done"),
        &["anna  signed off: one", "bob  stopped: two [blocker] no data"],
    );
    assert_eq!(column(&carl.json("status")["unfinished"], "intent"), json!(["two"]));
    assert_has(&carl.ok("takeover bob"), &["Task: two", "no data"]);
}

#[test]
fn a_session_that_ends_in_another_repository_or_in_none_is_ended_in_its_own() {
    for elsewhere in ["git init -q ../other", "mkdir ../other"] {
        let repo = Sandbox::new();
        repo.shell(&format!(
            "padlog task work; padlog claim README.md; echo x >README.md; {elsewhere}"
        ))
        .ok();
        let there = repo.at("../other").with("CLAUDE_PROJECT_DIR", &repo.dir);
        hook(&there, json!({"hook_event_name": "SessionEnd", "session_id": "s", "cwd": there.dir}));
        repo.session("bob").ok("check README.md");
        assert_eq!(repo.shell("ls .git/padlog/saved").ok(), "anna\n");
        assert!(!there.dir.join(".git/padlog").exists());
    }
}

#[test]
fn a_failure_of_git_is_reported_and_not_taken_for_no_change() {
    let repo = Sandbox::new();
    repo.ok("fact 'it greets' --cite README.md:1");
    repo.shell("mv README.md moved.md; echo broken >.git/index").ok();
    assert_has(&repo.run("facts").stderr, &["warning: git status"]);
}
