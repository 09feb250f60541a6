//! A store that the first release wrote opens whole. See `fixtures/format-1`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, fixture};

/// The refs are put in place by plain git, so no code of today's has touched them.
fn store() -> Sandbox {
    let repo = Sandbox::unborn(&[]).minute(1);
    repo.write("lib.rs", "one\ntwo\n");
    repo.git(&[
        "fetch",
        "-q",
        &fixture("format-1/store.bundle"),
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

#[test]
fn every_document_reads_as_it_did() {
    let repo = store();
    let before = repo.refs("");
    let answers = include_str!("../../fixtures/format-1/answers.jsonl");
    for line in answers.lines() {
        let (command, expected): (String, Value) = serde_json::from_str(line).unwrap();
        assert_includes(&repo.json(&command), &expected, &command);
    }
    assert!(answers.lines().count() > 20);
    assert_has(&repo.ok("doctor"), &[&format!("{} documents whole", before.lines().count())]);
    assert_eq!(repo.refs(""), before);
}

#[test]
fn it_takes_writes_and_knows_its_imports_its_remote_and_its_backup() {
    let repo = store();
    let bundle = fixture("format-1/store.bundle");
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
