//! Runs, areas, gates, workers and the tracks beside them.

use serde_json::{Value, json};

use crate::audit_notes::started;
use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

fn with_areas(count: usize) -> Sandbox {
    let repo = Sandbox::new();
    repo.minute(0)
        .pipe(
            "audit init --run big --areas -",
            (1..=count).map(|n| format!("a{n}=dir{n}\n")).collect::<String>(),
        )
        .ok();
    repo
}

fn close(repo: &Sandbox, area: &str) {
    repo.ok(&format!("audit append --area {area} --kind cleared --claim fine"));
    repo.ok(&format!("audit set-area {area} done"));
}

fn warnings(repo: &Sandbox) -> Value {
    column(&repo.json("audit status")["warnings"], "code")
}

#[test]
fn run_ids_default_to_the_session_and_may_be_any_text() {
    let repo = Sandbox::new();
    for (options, id) in [
        ("", "anna"),
        ("", "anna-2"),
        ("--run ANNA", "ANNA"),
        ("--run '../a b.lock'", "../a b.lock"),
    ] {
        assert_eq!(repo.json(&format!("audit init {options}"))["run_id"], id);
    }
    repo.fails(5, "audit init --run anna");
    repo.fails(5, "audit init --area a=x --area A=y");
    assert_has(&repo.pipe("audit init --areas -", "a=x\nid,path").fails(2), &["line 2"]);
    repo.session("bob").ok("audit init");
    let runs = repo.json("audit list");
    assert_eq!(
        (column(&runs, "bound"), column(&runs, "previous")),
        (json!([false, true, false, false, false]), json!([false, false, true, true, true]))
    );
    assert_eq!(repo.json(&format!("audit status --run {}", runs[4]["key"]))["run_id"], "anna");
    repo.assert_sound();
}

#[test]
fn a_new_session_inherits_no_run_but_is_told_how_to_resume_it() {
    let repo = with_areas(7);
    ["a1", "a2", "a3"].into_iter().for_each(|area| close(&repo, area));
    let new = repo.session("new");
    assert_has(
        &new.fails(4, "audit status"),
        &["big: 3 of 7 areas done, resume at a4", "padlog audit use big", "audit init"],
    );
    assert_has(&new.ok("resume"), &["audit use", "Resume area a4"]);
    assert_eq!(new.json("status")["audit"], json!(null));
    new.ok("audit use big");
    for command in ["status", "resume"] {
        assert_has(&new.ok(command), &["big", "Progress 3/7 (43%)"]);
    }
    assert_eq!(new.json("audit next")["area_id"], "a4");
}

#[test]
fn an_unfinished_run_cannot_pass_for_a_finished_one() {
    let repo = with_areas(12);
    close(&repo, "a1");
    repo.ok("audit set-area a2 IN_PROGRESS");
    repo.ok("audit set-area a3 deferred --reason 'third-party code'");
    assert_has(
        &repo.ok("audit status"),
        &[
            "Progress 3/12 (25%) · done 1 · in progress 1 · deferred 1\nReport not ready · Resume area a2\n",
            "README.md",
        ],
    );
    assert_has(&repo.fails(5, "audit report"), &["10 of 12 areas", "--partial"]);
    assert_has(
        &repo.ok("audit report --partial"),
        &["# Partial audit report: big\n", "third-party code"],
    );
    (4..=12).for_each(|_| drop(repo.ok("audit next")));
    let status = repo.json("audit status");
    assert_eq!([&status["inventory_complete"], &status["report_ready"]], [true, false]);
    assert_has(&repo.ok("audit status"), &["Inventory complete · Report not ready"]);
}

#[test]
fn closing_an_area_has_gates() {
    let repo = started();
    assert_has(&repo.fails(5, "audit set-area core done --reason trust-me"), &["0 notes"]);
    assert_has(&repo.fails(5, "audit set-area web deferred"), &["--reason"]);
    let high = "audit append --area core --severity high --file core/lib.rs --line 1 --claim bad";
    repo.ok(high);
    assert_eq!(warnings(&repo), json!(["needs_set_area"]));
    assert_has(&repo.fails(5, "audit set-area core done"), &["verify-note note-001"]);
    repo.ok("audit append --kind finding --supersedes note-001 --claim reworded");
    repo.fails(5, "audit set-area core done");
    repo.ok("audit verify-note note-001");
    repo.ok("audit set-area core done");
    assert_eq!(repo.json("audit files core"), json!(["core/lib.rs"]));
    repo.write("core/unread.rs", "");
    let before = repo.json("audit set-area core done")["revision"].as_u64().unwrap();
    let deferred = repo.json("audit set-area web deferred --reason later");
    assert_eq!(
        (&deferred["revision"], &deferred["report_ready"]),
        (&json!(before + 1), &json!(true))
    );
    assert_eq!(
        column(&repo.json("audit history --limit 2"), "summary"),
        json!(["web deferred", "core done"])
    );
    assert_eq!(repo.json("audit report")["changed_areas"], json!(["core"]));
    repo.ok(high);
    assert_eq!(warnings(&repo), json!(["open_high_in_done_area"]));
    assert_eq!(repo.json("audit add-area docs README.md")["completed_at"], json!(null));
}

#[test]
fn workers_of_one_session_never_get_the_same_area() {
    let repo = with_areas(12);
    let mut taken = in_parallel(16, |_| repo.json("audit next")["area_id"].to_string());
    taken.sort();
    assert_eq!(taken.iter().filter(|id| *id == "null").count(), 4);
    taken.dedup();
    assert_eq!(taken.len(), 13);
}

#[test]
fn a_lease_is_renewed_by_a_note_and_ends_with_its_time_or_its_session() {
    let repo = with_areas(1);
    let next = |session: &str, minute| {
        repo.session(session).minute(minute).json("audit next --run big --ttl 10m")["area_id"]
            .clone()
    };
    assert_eq!(next("anna", 0), "a1");
    repo.minute(8).ok("audit append --area a1 --kind todo --claim going");
    assert_eq!(
        (next("bob", 17), &repo.minute(17).json("audit status")["workers_active"]),
        (json!(null), &json!(1))
    );
    assert_has(&repo.minute(18).ok("audit status"), &["done 0", "abandoned"]);
    assert_eq!(next("bob", 18), "a1");
    repo.session("bob").minute(19).ok("done");
    assert_eq!(next("cleo", 19), "a1");
}

#[test]
fn an_announced_worker_is_a_warning_until_it_shows() {
    let repo = with_areas(3);
    repo.ok("audit assign a1 --to ghost");
    repo.ok("audit assign a3 --to scout");
    assert_eq!(repo.json("audit next")["area_id"], "a2");
    assert_eq!(repo.json("audit next --worker Scout")["area_id"], "a3");
    let status = repo.ok("audit status");
    assert_has(&status, &["2 sub-agents active", "never showed): ghost\n"]);
    assert_eq!(warnings(&repo), json!(["narrative_spawn"]));
    close(&repo, "a1");
    assert_eq!(warnings(&repo), json!([]));
}

#[test]
fn a_checklist_does_not_stand_in_for_the_inventory() {
    let repo = started();
    repo.pipe("audit checklist write", "- [ ] core: read the parser\n- [ ] write the report\n")
        .ok();
    close(&repo, "web");
    assert_eq!(repo.json("audit checklist check core")["mismatch"], true);
    assert_has(
        &repo.ok("audit status"),
        &["Checklist 1/2", "Checklist complete but inventory not accounted"],
    );
    close(&repo, "core");
    assert_eq!(warnings(&repo), json!([]));
    let rewritten = repo.json("audit checklist write new 'core: read the parser'");
    assert_eq!(column(&rewritten["items"], "done"), json!([false, true]));
    repo.fails(4, "audit checklist check 3");
}

#[test]
fn handoffs_are_kept_by_task() {
    let repo = started();
    repo.ok("audit handoff fix-1 --role explore the index is unchecked");
    repo.ok("audit handoff other --role implement --text elsewhere");
    repo.session("bob").ok("audit handoff fix-1 --role review --verdict PASS --run anna");
    let board = repo.json("audit handoffs fix-1");
    assert_eq!(
        (column(&board, "role"), column(&board, "verdict")),
        (json!(["explore", "review"]), json!([null, "pass"]))
    );
    assert_eq!(board[0]["text"], "the index is unchecked");
}

#[test]
fn reads_work_on_a_read_only_store() {
    let repo = started().read_only();
    for read in [
        "status",
        "list",
        "list-notes core",
        "checklist",
        "handoffs",
        "history",
        "report --partial",
    ] {
        repo.ok(&format!("audit {read}"));
    }
}
