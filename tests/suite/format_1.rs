//! The stores that each release wrote open whole. See `fixtures/format-1`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, fixture};

const FIRST: &str = "format-1";
const SECOND: &str = "format-1/0.2.0";
const THIRD: &str = "format-1/0.3.0";

/// The refs are put in place by plain git, so no code of today's has touched them.
fn store(release: &str) -> Sandbox {
    let repo = Sandbox::unborn(&[]).minute(1);
    match release {
        FIRST => repo.write("lib.rs", "one\ntwo\n"),
        _ => repo.write("fare.py", include_str!("../../fixtures/format-1/0.2.0/fare.py")),
    };
    repo.git(&[
        "fetch",
        "-q",
        &fixture(&format!("{release}/store.bundle")),
        "refs/padlog/*:refs/padlog/*",
        "^refs/padlog/shared/*",
    ]);
    repo
}

/// Later releases may add keys, and nothing else.
#[track_caller]
fn assert_includes(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(key, field)| {
                assert_includes(&found[key], field, &format!("{place}.{key}"))
            });
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found
                .iter()
                .zip(expected)
                .for_each(|(found, expected)| assert_includes(found, expected, place));
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

fn assert_reads_as_it_did(release: &str) {
    let repo = store(release);
    let before = repo.refs("");
    let answers = std::fs::read_to_string(fixture(&format!("{release}/answers.jsonl"))).unwrap();
    for line in answers.lines() {
        let (command, expected): (String, Value) = serde_json::from_str(line).unwrap();
        assert_includes(&repo.json(&command), &expected, &command);
    }
    assert!(answers.lines().count() > 20);
    assert_has(&repo.ok("doctor"), &[&format!("{} documents whole", before.lines().count())]);
    assert_eq!(repo.refs(""), before);
}

#[test]
fn every_document_of_0_1_0_reads_as_it_did() {
    assert_reads_as_it_did(FIRST);
}

#[test]
fn every_document_of_0_2_0_reads_as_it_did() {
    assert_reads_as_it_did(SECOND);
}

#[test]
fn every_document_of_0_3_0_reads_as_it_did() {
    assert_reads_as_it_did(THIRD);
}

/// The store, once it has recognised its imports, its remote and its backup.
fn store_with_nothing_new(release: &str) -> Sandbox {
    let repo = store(release);
    let bundle = fixture(&format!("{release}/store.bundle"));
    repo.git(&["clone", "-q", "--mirror", &bundle, "../origin.git"]);
    rusqlite::Connection::open(repo.beside("weaver.db"))
        .unwrap()
        .execute_batch(include_str!("../../fixtures/weaver.sql"))
        .unwrap();
    for command in [
        "sync ../origin.git".to_owned(),
        "import weaver ../weaver.db".to_owned(),
        format!("import harnery '{}'", fixture("harnery")),
        format!("import zagens '{}'", fixture("zagens")),
        format!("import backup '{bundle}'"),
    ] {
        assert_has(&repo.ok(&command), &["nothing new"]);
    }
    repo
}

#[test]
fn the_store_of_0_2_0_knows_its_sources_and_takes_writes() {
    let repo = store_with_nothing_new(SECOND);
    repo.ok("pad check 1 '30 minutes'");
    assert_has(&repo.ok("pad read 1"), &["- [x] round up", "- [x] last 30 minutes"]);
    repo.shell("{ echo; cat fare.py; } >moved.py; rm fare.py").ok();
    assert_has(&repo.ok("fact --confirm 1"), &["moved.py:8 (current)"]);
    repo.ok("audit append --run Q2/Fares --area rest --kind meta --claim more");
    repo.ok("journal add note more");
    repo.assert_sound();
}

#[test]
fn the_store_of_0_1_0_knows_its_sources_and_takes_writes() {
    let repo = store_with_nothing_new(FIRST);
    assert_eq!(repo.json("pad append 1 --text more")["revision"], 4);
    assert_eq!(repo.json("pad replace 2 --text resolved --revision 3")["conflicted"], false);
    assert_eq!(
        repo.json("audit append --run Q1/Core --area rest --kind meta --claim more")["id"],
        json!("note-006")
    );
    repo.ok("fact more");
    repo.ok("journal add note more");
    repo.assert_sound();
}
