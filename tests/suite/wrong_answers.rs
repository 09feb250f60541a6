//! Input that could pass for something else, and give a wrong result that looks right.

use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::sandbox::{BINARY, Sandbox, assert_has, column};

#[test]
fn words_that_look_like_a_hook_call_are_text() {
    let repo = Sandbox::new();
    repo.ok("journal add note fixed the hook claude runs");
    assert_has(&repo.ok("journal read"), &["fixed the hook claude runs"]);
    repo.fails(2, "journal add progress fixed the hook claude runs");
}

#[test]
fn a_shared_rewrite_does_not_hide_a_deletion() {
    let repo = Sandbox::new();
    repo.pipe("pad create Config", "port: 80\ndebug: on\n").ok();
    repo.pipe("pad replace 1 --revision 1", "port: 443\ndebug: verbose\n").ok();
    assert_has(
        &repo.pipe("pad replace 1 --revision 1 --merge", "port: 443\n").fails(3),
        &["verbose"],
    );
}

#[test]
fn a_section_that_two_clones_create_is_one_section() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.pipe("pad create Plan", "# Goal\nShip.\n").ok();
    anna.ok("sync origin");
    bob.ok("sync origin");
    anna.ok("pad append 1 --section Risks --create --text 'late'");
    anna.ok("pad append 1 --section Findings --create --text 'by anna'");
    bob.ok("pad append 1 --section Findings --create --text 'by bob'");
    for clone in [&anna, &bob, &anna] {
        clone.ok("sync origin");
    }
    assert_eq!(anna.body(1), bob.body(1));
    assert_eq!(anna.body(1).matches("Findings").count(), 1);
    anna.ok("pad append 1 --section Findings --text more");
    assert_has(&anna.ok("pad read 1 --section Findings"), &["by anna", "by bob", "more"]);
    assert!(!anna.ok("pad read 1 --section Findings").contains("late"));
}

#[test]
fn a_write_that_is_bound_to_fail_does_not_wait_for_stdin() {
    let repo = Sandbox::with_plan();
    for (line, code) in [
        ("pad append 99", 4),
        ("pad append 1 --section Nowhere", 4),
        ("pad replace 1 --revision 7", 3),
        ("fact --update 9 --pin", 4),
        ("audit append", 4),
        ("ping nobody", 4),
    ] {
        let mut child = repo.command(BINARY, &Vec::from_iter(line.split(' '))).spawn().unwrap();
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(code), "{line}");
    }
}

#[test]
fn silent_stdin_is_announced_and_still_awaited() {
    let repo = Sandbox::new();
    let mut child = repo.command(BINARY, &["pad", "create", "Slow"]).spawn().unwrap();
    let mut said = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert_has(&said, &["waiting for stdin", "--text"]);
    child.stdin.take().unwrap().write_all(b"at last\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(repo.body(1), "at last\n");
}

#[test]
fn a_token_is_refused_wherever_it_would_be_stored() {
    let repo = Sandbox::with_everything();
    let token = ["ghp_", "u8Jz3Qk0Zr7Lw2Nc9Vb5", "Xy1Td6Hs4Mf0Ag3E"].concat();
    for line in [
        format!(r"fact 'key:\n{token}'"),
        format!("fact '\x1b[31m{token}'"),
        format!("fact Bearer%20{token}"),
        format!("audit init --run {token}"),
        format!("audit handoff {token} --role explore text"),
    ] {
        repo.fails(5, &line);
    }
    let nested =
        json!({"area_id": "a", "kind": "meta", "claim": "c", "x": {"y": [format!("a\n{token}")]}});
    repo.pipe("audit append", nested.to_string()).fails(5);
    let placeholder = format!("ghp_{}", "x".repeat(36));
    for text in [
        "AKIAIOSFODNN7EXAMPLE",
        &placeholder,
        "xoxb-YOUR-BOT-TOKEN-GOES-HERE",
        "xapp-1234-fix-login-redirect-loop",
    ] {
        repo.ok(&format!("fact 'see {text}'"));
    }
}

#[test]
fn an_append_joins_the_content_above_a_closing_rule() {
    let repo = Sandbox::new();
    let body = "# Fares\n| a | b |\n|---|---|\n| 1 | 2 |\n---\n\n# Next\n- one\n\n***\n\n# End\n";
    repo.pipe("pad create Table", body).ok();
    let outline = repo.json("pad read 1 --headings");
    assert_eq!(column(&outline["headings"], "text"), json!(["Fares", "Next", "End"]));
    repo.ok("pad append 1 --section Fares --text '| 3 | 4 |'");
    repo.ok("pad append 1 --section Next --text '- two'");
    assert_eq!(
        repo.body(1),
        body.replace("2 |\n", "2 |\n| 3 | 4 |\n").replace("one\n", "one\n- two\n")
    );
}

#[test]
fn a_literal_line_break_gets_a_hint() {
    let repo = Sandbox::with_plan();
    for command in ["pad append 1 --text", "journal add note", "fact"] {
        assert_has(&repo.run(&format!(r"{command} 'one\ntwo'")).stderr, &[r"literal \n"]);
    }
}

#[test]
fn a_bare_id_means_the_twin_that_was_known_first() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.ok("audit init --run shared");
    anna.ok("sync origin");
    bob.ok("sync origin");
    bob.ok("audit use shared");
    for (clone, name) in [(&anna, "anna"), (&bob, "bob")] {
        clone.ok(&format!("pad create {name}"));
        clone.ok(&format!("fact {name}"));
        clone.ok(&format!(
            "audit append --area workspace --severity low --file README.md --claim {name}"
        ));
        clone.ok(&format!("audit init --run own --scope {name}"));
    }
    let keys = |clone: &Sandbox| {
        [
            clone.json("pad read 1")["key"].clone(),
            clone.json("facts")[0]["key"].clone(),
            clone.json("audit list-notes --run shared")[0]["key"].clone(),
            clone.json("audit status --run own")["key"].clone(),
        ]
    };
    let (annas, bobs) = (keys(&anna), keys(&bob));
    for clone in [&anna, &bob, &anna] {
        clone.ok("sync origin");
    }
    let uses = [
        "pad read 1",
        "forget 1 old",
        "audit verify-note 1 --run shared",
        "audit status --run own",
    ];
    for (clone, name, theirs) in [(&anna, "anna", &bobs), (&bob, "bob", &annas)] {
        for (line, twin) in uses.iter().zip(theirs) {
            let outcome = clone.run(&format!("--json {line}"));
            assert_has(&outcome.stderr, &[twin.as_str().unwrap()]);
            let answer: serde_json::Value = serde_json::from_str(&outcome.ok()).unwrap();
            assert!(
                ["title", "body", "claim", "scope"].iter().any(|key| answer[key] == name),
                "{answer}"
            );
        }
    }
    let late = anna.another_clone("cleo");
    late.ok("sync origin");
    assert_has(
        &late.fails(2, "forget 1 old"),
        &[annas[1].as_str().unwrap(), bobs[1].as_str().unwrap()],
    );
}
