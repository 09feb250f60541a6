//! What a user sees when something is wrong, and the log that says why.

use expect_test::expect;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_mistyped_command_says_what_it_takes() {
    let repo = Sandbox::new();
    repo.run("pad raed 1").is(expect![[r#"
        --- stderr
        error: unrecognized subcommand 'raed'
          tip: some similar subcommands exist: 'append', 'read'
        hint: the form is `padlog pad [OPTIONS] <COMMAND>`; `padlog pad --help` has examples
        --- exit 2
    "#]]);
    repo.run("pad append 1 --txet x").is(expect![[r#"
        --- stderr
        error: unexpected argument '--txet' found
          tip: a similar argument exists: '--text'
        hint: text goes in --text or --from; the form is `padlog pad append --text <STRING> <ID>`; `padlog pad append --help` has examples
        --- exit 2
    "#]]);
    repo.run("--json pad list --limit 0").is(expect![[r#"
        --- stderr
        {"error":{"code":"usage","message":"invalid value '0' for '--limit <N>': expected a whole number from 1 up","hint":"add --help to see what the command takes"}}
        --- exit 2
    "#]]);
}

#[test]
fn a_bad_record_has_its_line_as_a_field() {
    let repo = Sandbox::with_everything();
    repo.write(
        "notes",
        "{\"area_id\": \"a\", \"kind\": \"meta\", \"claim\": \"x\"}\n{\"kind\": \"meta\"}\n",
    );
    repo.run("--json audit append --from notes").is(expect![[r#"
        --- stderr
        {"error":{"code":"bad_note","message":"line 2: the note has no area","hint":"name one with `area_id`","line":2}}
        --- exit 2
    "#]]);
    repo.run("audit append --from notes").is(expect![[r#"
        --- stderr
        error: line 2: the note has no area
        hint: name one with `area_id`
        --- exit 2
    "#]]);
}

#[test]
fn the_log_says_who_and_where_and_holds_no_stored_text() {
    let repo = Sandbox::new();
    let path = repo.beside("log");
    let logged = repo.with("PADLOG_LOG", &path);
    logged.run("pad create Confidential --text confidential").is(expect![[r#"
        #1 Confidential  [active] r1  created
        --- stderr
        --- exit 0
    "#]]);
    logged.ok("preflight");
    logged.pipe("hook claude", r#"{"hook_event_name": "Notification", "session_id": "s"}"#).is(
        expect![[r#"
            --- stderr
            --- exit 0
        "#]],
    );
    logged
        .at("..")
        .pipe("hook claude", r#"{"hook_event_name": "SessionStart", "session_id": "s"}"#)
        .ok();
    let log = std::fs::read_to_string(path).unwrap();
    assert_has(
        &log,
        &[
            "caller \"anna\"",
            "repo/.git",
            "git diff took",
            "no event that it acts on",
            "NoRepository",
        ],
    );
    assert!(!log.to_lowercase().contains("confidential"), "{log}");
    assert_has(&repo.with("PADLOG_LOG", "-").run("status").stderr, &["caller \"anna\""]);
    repo.with("PADLOG_LOG", "/").run("pad read 1 --raw").is(expect![[r#"
        confidential--- stderr
        warning: cannot log to /: Is a directory (os error 21)
        --- exit 0
    "#]]);
}

#[test]
fn copies_and_releases_of_padlog_keep_each_other_s_caches() {
    let repo = Sandbox::with_plan();
    let inodes = || repo.shell("ls -i .git/padlog/cache").ok();
    repo.shell("padlog pad list; padlog search rollout").ok();
    let before = inodes();
    repo.shell("cp \"$(command -v padlog)\" ../other; ../other pad list; ../other search rollout")
        .ok();
    assert_eq!(inodes(), before);

    // SQLite keeps `user_version` at this place in the file.
    let index = repo.dir.join(".git/padlog/cache/search.sqlite");
    let mut foreign = std::fs::read(&index).unwrap();
    foreign[60..64].copy_from_slice(&[0, 0, 0, 7]);
    std::fs::write(&index, &foreign).unwrap();
    assert_has(&repo.ok("search rollout"), &["OAuth rollout"]);
    assert_eq!(std::fs::read(&index).unwrap(), foreign);
    assert_has(&inodes(), &["search-"]);
}
