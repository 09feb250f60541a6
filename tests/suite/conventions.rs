//! What holds for every command: text in, text out, errors, limits and secrets.

use serde_json::Value;

use crate::sandbox::{BINARY, PLAN, Sandbox, assert_has, draft_in};

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let repo = Sandbox::with_plan();
    let windows = format!("\u{feff}{}", PLAN.replace('\n', "\r\n"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        repo.write("plan.md", bytes);
        assert_eq!(repo.json("pad replace 1 --from plan.md --revision 1")["unchanged"], true);
    }
    let error = repo.pipe("pad append 1 --from -", b"fine\ncaf\xe9").fails(2);
    assert_has(&error, &["line 2"]);
    assert!(draft_in(&error).starts_with("fine\ncaf"));
    assert_eq!(
        draft_in(&repo.pipe("pad append 1 --revision latest", "precious").fails(2)),
        "precious"
    );
    assert_has(&repo.fails(2, "pad append 1 --from missing.md"), &["missing.md"]);
}

#[test]
fn limits_are_exact_and_endless_input_is_refused() {
    let repo = Sandbox::new();
    repo.pipe(&format!("pad create {}", "é".repeat(200)), "\r\n".repeat(1_000_000)).ok();
    assert_has(&repo.fails(2, "pad append 1 --text x"), &["1,000,000 bytes"]);
    assert_has(&repo.fails(2, &format!("pad create {}", "é".repeat(201))), &["200 characters"]);
    assert_has(
        &repo.shell("yes | padlog pad create Endless").fails(2),
        &["1,000,000 bytes", "only the start"],
    );
    repo.fails(2, "pad create ' '");
    repo.fails(2, "pad create 'two\nlines'");
}

#[test]
fn a_credential_is_refused_without_being_echoed() {
    let repo = Sandbox::with_plan();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let error = repo.pipe("pad append 1", format!("note\n{token}\n")).fails(5);
    assert_has(&error, &["line 2", "--allow-secret"]);
    assert!(!error.contains(&token));
    repo.fails(5, &format!("pad rename 1 {token}"));
    repo.fails(5, &format!("pad archive 1 --reason {token}"));
    repo.ok(&format!("pad append 1 --text {token} --allow-secret"));
    repo.pipe("pad replace 1 --revision 2", repo.body(1) + "more\n").ok();
}

#[test]
fn stored_controls_never_reach_the_output_raw() {
    let repo = Sandbox::new();
    let text = "word\u{1b}]0;x\u{7}\u{9b}\u{202e}";
    let eve = repo.session(text);
    eve.pipe(&format!("pad create '{text}'"), format!("# {text}\n")).ok();
    eve.ok(&format!("pad append 1 --text '{text}'"));
    for command in [
        "read 1",
        "read 1 --section no",
        "list",
        "find word",
        "history 1 --patch --full",
        "archive 1 --revision 1",
        text,
    ] {
        for format in ["", "--json"] {
            let outcome = repo.run(&format!("pad {command} {format}"));
            let printed = outcome.stdout + &outcome.stderr;
            assert!(
                printed.contains("word")
                    && printed.is_ascii()
                    && !printed.contains(['\u{1b}', '\u{7}']),
                "{printed:?}"
            );
        }
    }
    assert_eq!(repo.json("pad read 1")["title"], text);
    assert_eq!(repo.body(1), format!("# {text}\n{text}\n"));
}

#[test]
fn errors_are_json_when_asked() {
    let repo = Sandbox::new();
    for (line, exit, code) in [
        ("pad read 9 --json", 4, "pad_not_found"),
        ("--json pad read --bogus", 2, "usage"),
        ("pad --json", 2, "usage"),
    ] {
        let error: Value = serde_json::from_str(&repo.fails(exit, line)).unwrap();
        assert_eq!(error["error"]["code"], code);
        assert!(error["error"]["message"].is_string() && error["error"]["hint"].is_string());
    }
}

#[test]
fn colour_is_for_those_who_ask() {
    let repo = Sandbox::with_plan();
    assert!(!repo.ok("pad list").contains('\u{1b}'));
    assert!(repo.ok("pad list --color always").contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let repo = Sandbox::new();
    repo.pipe("pad create Long", "line\n".repeat(100_000)).ok();
    let mut child = repo.command(BINARY, &["pad", "read", "1", "--full"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_section_or_an_area_is_named_the_same_way_everywhere() {
    let repo = Sandbox::with_everything();
    repo.ok("pad edit-section 1 --section Decisions --text Settled. --revision 1");
    assert_has(&repo.ok("pad show 1 --section Decisions"), &["Settled."]);
    assert_eq!(repo.ok("audit list-notes --area a"), repo.ok("audit list-notes a"));
    assert_has(&repo.fails(2, "pad replace 1 '- more'"), &["text goes in --text"]);
}
