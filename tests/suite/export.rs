//! Getting data out, and back in: export and backup.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{PLAN, Sandbox, assert_has, column};

fn fill(repo: &Sandbox) {
    repo.pipe("pad create Plan", PLAN).ok();
    repo.ok("pad append 1 --text more");
    repo.ok("fact one");
    repo.ok("journal add plan earlier");
    repo.ok("journal archive");
    for word in ["a", "b", "c"] {
        repo.ok(&format!("journal add note {}", word.repeat(30_000)));
    }
    repo.ok("audit init --run 'Q1/Fares' --area all=.");
    let note = json!({"area_id": "all", "kind": "meta", "claim": "x".repeat(30_000)});
    repo.pipe("audit append", format!("{note}\n").repeat(5)).ok();
}

#[test]
fn an_export_is_plain_and_whole() {
    let repo = Sandbox::new().minute(0);
    fill(&repo);
    assert_has(&repo.ok("export ../out"), &["1 pad, 1 fact, 1 journal, 1 audit run to ../out"]);
    let listed = repo.shell("cd ../out; find ./* -type f | LC_ALL=C sort").ok();
    let run = "audits/%511%2f%46ares";
    assert_eq!(
        listed,
        format!(
            "./{run}/inventory.json\n./{run}/notes.jsonl\n./facts.jsonl\n./journals/anna.md\n./journals/archived/anna-2026-03-01T09-00-00-000Z.md\n./pads/1.md\n"
        )
    );
    let read = |path: &str| fs::read_to_string(repo.beside("out").join(path)).unwrap();
    assert!(read("pads/1.md").ends_with(&repo.body(1)));
    assert_has(&read("journals/anna.md"), &["aaa", "bbb", "ccc"]);
    assert_eq!(read(&format!("{run}/notes.jsonl")).lines().count(), 5);

    repo.ok("export ../out");
    repo.write("../mine/pads/1.md", "by hand");
    assert_has(&repo.fails(5, "export ../mine"), &["holds pads"]);
    let other = Sandbox::new();
    other.ok(&format!("import zagens '{}'", repo.beside("out/audits").display()));
    let notes = |repo: &Sandbox| repo.json("audit list-notes --run Q1/Fares --limit 9");
    assert_eq!(notes(&other), notes(&repo));
}

#[test]
fn twin_notes_are_exported_under_distinct_ids() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.ok("audit init --run r --area all=.");
    anna.ok("sync origin");
    bob.ok("sync origin");
    for clone in [&anna, &bob] {
        clone.ok(
            "audit append --run r --area all --severity low --file README.md --line 1 --claim odd",
        );
        clone.ok("audit verify-note --run r note-001");
    }
    anna.ok("sync origin");
    bob.ok("sync origin");
    bob.ok("export ../out");
    let text = fs::read_to_string(bob.beside("out/audits/r/notes.jsonl")).unwrap();
    let notes: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_ne!(notes[0]["id"], notes[2]["id"]);
    assert_eq!(
        [&notes[1]["supersedes"], &notes[3]["supersedes"]],
        [&notes[0]["id"], &notes[2]["id"]]
    );
}

#[test]
fn a_backup_moves_a_store_there_and_back() {
    let repo = Sandbox::new();
    assert_has(&repo.fails(4, "backup ../all.bundle"), &["nothing to back up"]);
    fill(&repo);
    let before = repo.refs("");
    assert_has(&repo.ok("backup ../all.bundle"), &["1 pad, 1 fact, 1 journal, 1 audit run"]);
    repo.git(&["bundle", "verify", "-q", "../all.bundle"]);

    let separate = repo.with("PADLOG_STORE", repo.beside("store.git"));
    assert_has(&separate.ok("import backup ../all.bundle --dry-run"), &["4 received"]);
    assert_eq!(repo.at("../store.git").refs(""), "");
    separate.ok("import backup ../all.bundle");
    assert_eq!(repo.at("../store.git").refs(""), before);
    assert_has(&separate.ok("import backup ../all.bundle"), &["nothing new, 4 unchanged"]);

    for (side, word) in [(&repo, "inside"), (&separate, "outside")] {
        side.ok(&format!("pad append 1 --text {word}"));
        side.ok(&format!("journal add note {word}"));
        side.ok(&format!("pad create {word}"));
    }
    separate.ok("backup ../all.bundle");
    assert_has(
        &repo.ok("import backup ../all.bundle"),
        &["merged     pad #1", "merged     journal anna", "pad #2-"],
    );
    assert_has(&repo.body(1), &["inside", "outside"]);
    assert_eq!(repo.json("journal read")[0]["text"], "inside");
    let archive = &repo.json("journal list --archives")[0]["basename"];
    assert_has(&repo.ok(&format!("journal read --archive {archive}")), &["outside"]);

    // As after `git filter-repo`: the refs are gone, and come back under the names that they had.
    let before = repo.refs("");
    repo.ok("backup ../all.bundle");
    repo.shell("git for-each-ref --format='delete %(refname)' refs/padlog | git update-ref --stdin; git gc -q --prune=now").ok();
    repo.ok("import backup ../all.bundle");
    assert_eq!(repo.refs(""), before);
    assert_eq!(column(&repo.json("pad history 2"), "title"), json!(["inside"]));
    repo.assert_sound();
}

#[test]
fn other_files_are_neither_overwritten_nor_taken_for_backups() {
    let repo = Sandbox::with_plan();
    assert_has(&repo.fails(5, "backup README.md"), &["not an earlier backup"]);
    assert_has(&repo.fails(2, "import backup README.md"), &["not a git bundle"]);
    repo.git(&["bundle", "create", "-q", "../code.bundle", "main"]);
    assert_has(&repo.fails(5, "backup ../code.bundle"), &["not an earlier backup"]);
    assert_has(&repo.fails(4, "import backup ../code.bundle"), &["nothing of padlog's"]);
    repo.ok("backup ../all.bundle");
    let other = Sandbox::new();
    other.write("cut.bundle", &fs::read(repo.beside("all.bundle")).unwrap()[..300]);
    assert_has(&other.fails(2, "import backup cut.bundle"), &["git bundle verify"]);
    assert_eq!(other.refs(""), "");
}
