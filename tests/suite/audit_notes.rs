//! Appending, listing and verifying notes.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, draft_in};

const NOTES: &str = include_str!("../../fixtures/audit/notes.jsonl");
const SUB_AGENT: &str = include_str!("../../fixtures/audit/sub-agent.md");

/// A run with the areas `core` and `web`. `core/lib.rs` has the lines `line 1` to `line 40`.
pub fn started() -> Sandbox {
    let repo = Sandbox::new();
    repo.write("web/app.js", "app\n");
    repo.commit("core/lib.rs", &(1..=40).map(|n| format!("line {n}\n")).collect::<String>());
    repo.pipe("audit init --areas -", include_str!("../../fixtures/audit/areas.json")).ok();
    repo
}

fn append(repo: &Sandbox, input: &str) -> Value {
    serde_json::from_str(&repo.pipe("audit append --from - --json", input).ok()).unwrap()
}

#[test]
fn every_form_of_input_gives_the_same_notes() {
    let repo = started();
    let array = format!("[\n{}\n]", NOTES.trim().replace('\n', ",\n"));
    let saved = format!(
        "\u{feff}\r\n{}",
        NOTES.replace('\n', "\r\n\r\n").replace("area_id", "Area_ID").replace(": 10", ": \"10\"")
    );
    for input in [NOTES, &array, &saved] {
        let added = append(&repo, input);
        assert_eq!(column(&added, "severity"), json!(["BLOCKER", "MEDIUM", null]));
        assert_eq!(
            (column(&added, "line"), column(&added, "area_id")),
            (json!([2, 10, null]), json!(["core", "core", "web"]))
        );
    }
    assert_eq!(append(&repo, NOTES.lines().next().unwrap())["id"], "note-010");
    assert_eq!(
        repo.at("core").json("audit append --area CORE --kind todo --claim x --file lib.rs")["file"],
        "core/lib.rs"
    );
}

#[test]
fn a_batch_lands_whole_or_not_at_all() {
    let repo = started();
    for (code, from, to, said) in [
        (
            2,
            "\"MED\"",
            "\"MED\", \"Severity\": \"LOW\"",
            "line 2: the key `Severity` is given twice",
        ),
        (2, "MED", "awful", "line 2: unknown severity"),
        (2, "dropped.\"}", "dropped.\"", "line 2: this is not valid JSON"),
        (2, "\"line\": 2, \"line_end\": 3,", "", "line 1: a HIGH or BLOCKER finding needs"),
        (2, "\"line\": 2, \"line_end\": 3,", "", "give `file` and `line`"),
        (2, "\"line\": 10", "\"line\": \"ten\"", "line 2: `line` must be"),
        (4, "\"web\"", "\"wbe\"", "line 3: the run has no area \"wbe\"; it has core, web"),
        (
            5,
            "\"line\": 10",
            "\"line\": 90, \"status\": \"verified\"",
            "line 2: the finding cannot be verified",
        ),
        (2, "escaped", &"x".repeat(66_000), "line 3: an audit note holds at most 65,536 bytes"),
    ] {
        let input = NOTES.replace(from, to);
        let error = repo.pipe("audit append", &input).fails(code);
        assert_has(&error, &[said]);
        assert_eq!(draft_in(&error), input);
    }
    assert_has(&repo.pipe("audit append", "[".repeat(100_000)).fails(2), &["line 1"]);
    assert_eq!(repo.json("audit status")["revision"], 1);
}

#[test]
fn a_sub_agents_message_is_imported_unless_it_timed_out() {
    let repo = started();
    let added =
        append(&repo, &SUB_AGENT.replace("\"evidence\"", "\"status\": \"verified\", \"evidence\""));
    assert_eq!(
        [&added[0]["area_id"], &added[0]["kind"], &added[0]["status"]],
        ["core", "finding", "open"]
    );
    let empty = r#"<!-- audit-findings --> {"area_id": "web", "items": [], "summary": "Nothing."}"#;
    assert_eq!(column(&append(&repo, empty), "kind"), json!(["cleared"]));
    assert_has(
        &repo.pipe("audit append", empty.replace("\"items\": []", "\"findings\": [{}]")).fails(2),
        &["`items`"],
    );
    repo.pipe("audit append", format!("Failed: API call timed out\n{SUB_AGENT}")).fails(5);
    repo.pipe("audit append", empty.replace("Nothing.", "Failed: API call timed out")).fails(5);
    let two = format!("{SUB_AGENT}{}", empty.replace("--> ", "--> for web:\n") + &empty[23..]);
    assert_eq!(column(&append(&repo, &two), "kind"), json!(["finding", "cleared", "cleared"]));
    repo.pipe("audit append", "I found nothing.").fails(2);
}

#[test]
fn only_what_is_really_there_can_be_verified() {
    let repo = started();
    let finding = |options: &str| {
        repo.json(&format!("audit append --area core --kind finding --claim x {options}"))["id"]
            .clone()
    };
    for (options, said) in [
        ("--file core/lib.rs --line 90", "the file has 40 lines"),
        ("--file core/lib.rs --line 39 --line-end 41", "the file has 40 lines"),
        ("--file core/gone.rs --line 1", "does not exist"),
        ("--file core/lib.rs --line 2 --quote invented", "the quote is not at core/lib.rs:2\n"),
        ("--file core/lib.rs --line 2 --quote 'line 30'", "but it is at line 30"),
        ("", "cites no file"),
    ] {
        assert_has(&repo.fails(5, &format!("audit verify-note {}", finding(options))), &[said]);
        repo.fails(
            5,
            &format!(
                "audit append --area core --kind finding --claim x --status verified {options}"
            ),
        );
    }
    assert_eq!(repo.json("audit verify-note 5 --line 30")["status"], "verified");
    assert_eq!(
        repo.json(&format!(
            "audit verify-note {}",
            finding("--file core/lib.rs --line 2 --quote 'line  2\n  line 3'")
        ))["line_end"],
        3
    );
    repo.fails(4, "audit verify-note note-099");
}

#[test]
fn a_first_id_keeps_working_and_superseded_notes_count_nowhere() {
    let repo = started();
    append(&repo, NOTES);
    for _ in 0..2 {
        assert_eq!(repo.json("audit verify-note note-001")["id"], "note-004");
    }
    repo.fails(5, "audit append --kind todo --supersedes note-001 --claim later");
    assert_eq!(
        repo.json("audit append --kind cleared --supersedes note-001 --claim fixed")["supersedes"],
        "note-004"
    );
    assert_has(&repo.fails(5, "audit verify-note note-001"), &["note-005 is a cleared note"]);
    for (options, ids) in [
        ("", json!(["note-002", "note-005"])),
        ("--all --kind finding", json!(["note-001", "note-002", "note-004"])),
        ("--all --status verified", json!(["note-004"])),
        ("--limit 1", json!(["note-005"])),
    ] {
        assert_eq!(column(&repo.json(&format!("audit list-notes core {options}")), "id"), ids);
    }
    let status = repo.json("audit status");
    assert_eq!(
        [&status["notes_total"], &status["findings_open"], &status["findings_verified"]],
        [3, 1, 0]
    );
}

#[test]
fn numbering_goes_on_across_sealed_segments_and_unknown_fields_survive() {
    let repo = started();
    let note = r#"{"area_id": "core", "severity": "low", "file": "core/lib.rs", "line": 1, "claim": "x", "cwe": 129}"#;
    assert_has(&repo.pipe("audit append", format!("{note}\n").repeat(1_000)).stderr, &["cwe"]);
    assert_has(
        &repo.git(&["ls-tree", "--name-only", "refs/padlog/audits/anna"]),
        &["inventory.json\nnotes.0001.jsonl\n", "notes.jsonl\n"],
    );
    let verified = repo.json("audit verify-note 1");
    assert_eq!((&verified["id"], &verified["cwe"]), (&json!("note-1001"), &json!(129)));
    repo.assert_sound();
}

#[test]
fn the_status_of_a_run_of_megabytes_counts_a_superseded_note_once() {
    let repo = started();
    let note = json!({"area_id": "core", "severity": "low", "file": "core/lib.rs", "line": 1, "claim": "long ".repeat(1_000)});
    repo.pipe("audit append", format!("{note}\n").repeat(450)).ok();
    repo.ok("audit verify-note 1");
    repo.ok("audit append --kind cleared --supersedes 2 --claim harmless");
    let status = repo.json("audit status");
    let counts = ["notes_total", "findings_open", "findings_verified"].map(|key| &status[key]);
    assert_eq!(counts, [450, 448, 1]);
}

#[test]
fn list_notes_takes_an_id_in_every_form_that_verify_note_takes() {
    let repo = started();
    repo.ok("audit append --area core --kind todo --claim first");
    repo.ok("audit append --area core --kind todo --claim second");
    for id in ["2", "002", "note-2", "NOTE-002"] {
        let listed = repo.ok(&format!("audit list-notes --note {id}"));
        assert!(listed.contains("second") && !listed.contains("first"), "{id}: {listed}");
    }
}
