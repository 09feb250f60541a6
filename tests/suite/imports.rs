//! Moving in from Weaver, Harnery and Zagens.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column, fixture};

/// The connection stays open, so all of the data is still in the write-ahead log.
fn weaver(repo: &Sandbox) -> Connection {
    let database = Connection::open(repo.beside("weaver #1.db")).unwrap();
    database.execute_batch(include_str!("../../fixtures/weaver.sql")).unwrap();
    database
}

const WEAVER: &str = "import weaver '../weaver #1.db'";

/// A dry run says the same and stores nothing, and a second run adds nothing.
#[track_caller]
fn import(repo: &Sandbox, command: &str) -> String {
    let stored = || (repo.refs(""), repo.git(&["count-objects"]));
    let before = stored();
    let foreseen = repo.ok(&format!("{command} --dry-run"));
    assert_eq!(stored(), before);
    let report = repo.ok(command);
    assert_eq!(
        foreseen.replace(" (a dry run: nothing was changed)", "").replace("would be ", ""),
        report
    );
    let after = stored();
    assert_has(&repo.ok(command), &["nothing new"]);
    assert_eq!(stored(), after);
    repo.assert_sound();
    report
}

fn copy(repo: &Sandbox, name: &str, to: &str) {
    repo.shell(&format!("mkdir -p {to} && cp -R '{}'/. {to}", fixture(name))).ok();
}

#[test]
fn weaver_pads_and_facts_come_with_their_history() {
    let repo = Sandbox::new();
    let database = weaver(&repo);
    let files =
        || ["db", "db-wal"].map(|end| fs::read(repo.beside(&format!("weaver #1.{end}"))).unwrap());
    let before = files();
    assert_has(
        &import(&repo, WEAVER),
        &["pad #1 Fare rules  (new, 3 revisions)", "pad #3 Old fares", "3 facts"],
    );
    assert_eq!(files(), before);

    let history = repo.json("pad history 1");
    assert_eq!(column(&history, "action"), json!(["rename", "append", "create"]));
    assert_eq!(column(&history, "title"), json!(["Fare rules", "Fares", "Fares"]));
    assert_eq!((&history[0]["actor"], &history[2]["actor"]), (&json!("human"), &json!("Mira")));
    assert!(history[1]["actor"].as_str().unwrap().starts_with("claude-code-"));
    assert_eq!(history[0]["created_at"], "2026-02-02T02:42:00.5Z");
    assert_eq!(repo.body(1), "# Goal\nPrice every zone.\n");
    assert_eq!(repo.json("pad history 3")[0]["reason"], "duplicate");
    assert_eq!(repo.json("pad recover 3")["state"], "archived");

    assert_eq!(column(&repo.json("facts"), "id"), json!([4]));
    let facts = repo.json("facts --all");
    assert_eq!(facts[1]["retired_reason"], "they come from the API");
    let fields =
        ["superseded_by", "path", "tags", "by", "created_at"].map(|key| facts[2][key].clone());
    assert_eq!(
        json!(fields),
        json!([4, "src/fares/**", ["money", "units"], "Mira", "2026-02-02T02:48:20Z"])
    );

    // Work goes on in both tools, and a later import merges it.
    repo.ok("pad append 1 --text here");
    database
        .execute_batch(
            "UPDATE scratchpads SET body = 'Intro' || char(10) || body WHERE id = 1;
        UPDATE notes SET retired_at = 1770001000000 WHERE id = 4",
        )
        .unwrap();
    assert_has(&repo.ok(WEAVER), &["merged     pad #1", "facts  (1 fact)"]);
    assert_eq!(repo.body(1), "Intro\n# Goal\nPrice every zone.\nhere\n");
    assert_eq!(repo.json("facts"), json!([]));
}

#[test]
fn weaver_numbers_that_are_taken_move() {
    let repo = Sandbox::with_plan();
    repo.ok("fact ours");
    drop(weaver(&repo));
    assert_has(
        &import(&repo, WEAVER),
        &["pad #4 Fare rules", "it is #1 in Weaver", "pad #3 ", "Weaver's #1 is #5 here"],
    );
    assert_eq!(repo.json("pad read 1")["title"], "OAuth rollout");
    assert_eq!(repo.json("facts cents --all")[0]["superseded_by"], 4);
}

#[test]
fn weaver_bad_rows_and_other_schemas() {
    let repo = Sandbox::new();
    let database = weaver(&repo);
    let token = format!("ghp_{}", "a1".repeat(18));
    database.execute_batch(&format!("UPDATE scratchpad_revisions SET state = 'lost' WHERE id = 2;
        UPDATE scratchpad_revisions SET scratchpad_id = 9 WHERE id = 5;
        UPDATE notes SET created_at = 'soon' WHERE id = 2; UPDATE notes SET body = '{token}' WHERE id = 4")).unwrap();
    let report = repo.run(WEAVER).no();
    assert_has(
        &report,
        &[
            "scratchpad_revisions row 2: unknown state",
            "row 5: it belongs to no pad",
            "notes row 2: `created_at`",
            "notes row 4: ",
            "--allow-secret",
            "4 skipped",
        ],
    );
    assert!(!report.contains(&token));
    assert_eq!(repo.json("pad read 1")["title"], "Fare rules");

    database.execute_batch("DROP TABLE scratchpads; DROP TABLE scratchpad_revisions; DROP TABLE notes;
        CREATE TABLE notes (id, body, created_at); INSERT INTO notes VALUES (7, 'from schema 1', 5)").unwrap();
    repo.ok(WEAVER);
    assert_eq!(repo.json("facts schema")[0]["id"], 7);
    database.execute_batch("UPDATE weaver_meta SET value = '7'").unwrap();
    assert_has(&repo.fails(6, WEAVER), &["schema 7", "upgrade padlog"]);
    assert_has(&repo.fails(2, "import weaver README.md"), &["SQLite"]);
    assert_has(&repo.fails(2, "import weaver absent.db"), &["does not exist"]);
    assert!(!repo.dir.join("absent.db").exists());
}

#[test]
fn harnery_journals_keep_their_times_and_whole_bodies() {
    for folder in [".harnery/scratch", ".harnery/journal"] {
        let repo = Sandbox::new().minute(60 * 24 * 90);
        copy(&repo, "harnery", folder);
        repo.shell(&format!(
            "cd {folder}; cp 7c1e90ab.md archived/7c1e90ab-pre-ui-2026-03-09T19-00-00-000Z.md"
        ))
        .ok();
        assert_has(
            &import(&repo, "import harnery ."),
            &["7c1e90ab Mira  (new, 4 entries)", "Ines  (new, 2 entries)", "with 1 archive"],
        );
        let entries = repo.json("journal read --name Mira");
        let times = [
            "2026-03-09T18:42:00Z",
            "2026-03-09T16:00:00Z",
            "2026-03-09T14:30:00Z",
            "2026-03-08T05:07:00Z",
        ];
        assert_eq!(column(&entries, "created_at"), json!(times));
        assert_eq!(
            entries[0]["text"],
            "The zone table is half done.\n\n## Next steps\n- finish zone 4\n\\## not a heading"
        );
        assert_eq!(entries[2]["from"], "Ines");

        // The archive is months old, and still gets its full retention here.
        assert_eq!(repo.json("journal janitor")["archives_pruned"], 0);
        assert_has(
            &repo.ok("journal read --archive 41d0c3fe-2026-02-11T19-02-07-123Z.md"),
            &["empty rows"],
        );
        assert_has(&repo.ok("import harnery .harnery"), &["nothing new"]);
        assert_eq!(repo.minute(60 * 24 * 98).json("journal janitor")["archives_pruned"], 1);
    }
}

#[test]
fn harnery_bad_entries_are_named() {
    let repo = Sandbox::new();
    assert_has(&repo.fails(4, "import harnery ."), &["no Harnery journal"]);
    let journal = "\u{feff}# Scratchpad: agent-Eve\r\n\r\n## 2026-03-09 1:42 PM CDT · IDEA\r\none\r\n## 2026-13-09 1:40 PM CDT · plan\r\ntwo\r\n## 2026-03-09 1:30 PM CDT · Plan\r\n";
    repo.write(".harnery/scratch/e.md", journal);
    repo.write(
        ".harnery/scratch/dash.md",
        "# Journal: agent-D\n## 2026-03-09 1:42 PM CDT - plan\ntext\n",
    );
    repo.write(".harnery/scratch/latin.md", b"# Scratchpad: agent-A\ncaf\xe9\n");
    assert_has(
        &repo.run("import harnery .").no(),
        &[
            "e.md:3: unknown category",
            "e.md:5: ",
            "dash.md:2: ",
            "e.md:7: the entry is empty",
            "latin.md: line 2",
        ],
    );
    assert_has(&repo.ok("journal read --name Eve"), &["one", "two"]);
}

#[test]
fn zagens_runs_keep_legacy_lines_and_unknown_fields() {
    for folder in [".zagens/scratchpad", ".deepseek/scratchpad"] {
        let repo = Sandbox::new();
        copy(&repo, "zagens", folder);
        assert_has(&import(&repo, "import zagens ."), &["audit fares", "3 areas and 4 notes"]);
        let status = repo.json("audit use fares");
        assert_eq!(column(&status["areas"], "status"), json!(["done", "in_progress", "pending"]));
        let counts = ["findings_verified", "findings_open", "notes_total", "created_at"]
            .map(|key| status[key].clone());
        assert_eq!(json!(counts), json!([2, 0, 3, "2026-02-01T02:00:00Z"]));
        let notes = repo.json("audit list-notes --all");
        assert_eq!(column(&notes, "id"), json!(["legacy-1", "legacy-2", "note-007", "note-008"]));
        assert_eq!((&notes[1]["area_id"], &notes[1]["kind"]), (&json!("_global"), &json!("meta")));
        assert_eq!(
            (&notes[2]["confidence"], &notes[2]["area"]),
            (&json!(0.8), &json!("src/ledger"))
        );
        assert_eq!(
            repo.json("audit append --area docs --kind cleared --claim fine")["id"],
            "note-009"
        );
        repo.ok("audit set-area docs done");
        assert_has(
            &repo.git(&["show", "refs/padlog/audits/fares:inventory.json"]),
            &["\"planner\": \"v2\"", "high_complexity"],
        );

        repo.shell(&format!("printf '%s\\n' '{{\"id\":\"note-010\",\"claim\":\"later\"}}' '{{\"kind\":\"rumour\"}}' >>{folder}/fares/notes.jsonl; printf '{{\"claim\":\"caf\\303' >>{folder}/fares/notes.jsonl; mkdir {folder}/cut; echo '{{\"areas\": [' >{folder}/cut/inventory.json")).ok();
        assert_has(
            &repo.run("import zagens .").no(),
            &[
                "merged     audit fares",
                "notes.jsonl:6: unknown kind",
                "notes.jsonl:7: it is not UTF-8",
                "cut/inventory.json:1: this is not valid JSON",
            ],
        );
        let status = repo.json("audit status");
        assert_eq!((&status["notes_total"], &status["areas_done"]), (&json!(5), &json!(2)));
    }
}

#[test]
fn two_clones_that_import_the_same_data_have_it_once() {
    let clones = Sandbox::clones(["anna", "bob"]);
    drop(weaver(&clones[0]));
    for clone in &clones {
        clone.ok(WEAVER);
        clone.ok(&format!("import zagens '{}'", fixture("zagens")));
        clone.ok("sync origin");
    }
    let count = |listing| clones[1].json(listing).as_array().unwrap().len();
    assert_eq!(["pad list --state all", "facts --all", "audit list"].map(count), [2, 3, 1]);
}

#[test]
fn a_second_zagens_import_brings_only_what_changed_there() {
    let repo = Sandbox::new();
    copy(&repo, "zagens", ".zagens/scratchpad");
    copy(&repo, "zagens", ".deepseek/scratchpad");
    repo.shell("cd .deepseek/scratchpad/fares; sed -i.old '$d' notes.jsonl").ok();
    repo.ok("import zagens . --dry-run");
    repo.ok("import zagens .");
    assert_has(&repo.ok("import zagens ."), &["nothing new"]);
    repo.ok("audit set-area --run fares zones pending --notes redo");
    repo.shell(r#"cd .zagens/scratchpad/fares; sed -i.old s/inprogress/pending/ inventory.json; echo '{"id":"note-009"}' >notes.jsonl"#).ok();
    repo.ok("import zagens .");
    let status = repo.json("audit status --run fares");
    assert_eq!(column(&status["areas"], "status"), json!(["pending", "pending", "pending"]));
    assert_eq!((&status["areas"][0]["notes"], &status["notes_total"]), (&json!("redo"), &json!(4)));
}

#[test]
fn a_fact_that_two_clones_imported_under_two_numbers_answers_to_both() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    drop(weaver(&anna));
    bob.ok("fact mine");
    for clone in [&bob, &anna] {
        clone.ok(WEAVER);
        clone.ok("sync origin");
    }
    let forgotten = anna.run("forget 1 why");
    assert_has(&forgotten.stderr, &["mine"]);
    assert_has(&forgotten.ok(), &["Fares are in cents"]);
    assert_eq!(anna.json("facts --all").as_array().unwrap().len(), 4);
}

#[test]
fn after_an_edit_in_harnery_s_ui_the_later_copy_is_the_truth() {
    let repo = Sandbox::new();
    let header =
        "# Scratchpad: agent-Eve\nsession_id: e\nstarted: 2026-03-09 9:00 AM CDT\n\n---\n\n";
    let journal = format!(
        "{header}## 2026-03-09 3:00 PM CDT · done\nadded after the edit\n\n\
         ## 2026-03-09 10:00 AM CDT · plan\nthe old plan\n\n\
         ## 2026-03-09 9:00 AM CDT · note\nremoved in the edit\n\n\
         ## [2026-03-09T17:00:00.000Z] note (edited via UI by the operator)\nTidied.\n\n\
         {header}## 2026-03-09 10:00 AM CDT · plan\nthe new plan\n"
    );
    repo.write(".harnery/scratch/e.md", journal);
    import(&repo, "import harnery .");
    assert_eq!(
        column(&repo.json("journal read --name Eve"), "text"),
        json!(["added after the edit", "(edited via UI by the operator)\nTidied.", "the new plan"])
    );
}

#[test]
fn zagens_s_other_words_and_shared_ids_come_too() {
    let repo = Sandbox::new();
    let areas = json!({"areas": [{"id": "a-b", "path": "a-b"}, {"id": "a-b", "path": "a/b"}]});
    repo.write(".zagens/scratchpad/r/inventory.json", areas.to_string());
    let note = |severity, status, file| json!({"area_id": "a-b", "kind": "finding", "claim": "c", "severity": severity, "status": status, "file": file});
    let notes = [note("MAJOR", "deferred", "a/b/x.rs"), note("MINOR", "open", "a-b/y.rs")];
    repo.write(".zagens/scratchpad/r/notes.jsonl", format!("{}\n{}\n", notes[0], notes[1]));
    import(&repo, "import zagens .");
    let notes = repo.json("audit list-notes --run r");
    assert_eq!(column(&notes, "severity"), json!(["MEDIUM", "LOW"]));
    assert_eq!(column(&notes, "status"), json!(["open", "open"]));
    assert_eq!(column(&notes, "area_id"), json!(["a-b-2", "a-b"]));
    assert_eq!(notes[0]["original_status"], "deferred");
}
