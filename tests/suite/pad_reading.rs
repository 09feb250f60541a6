//! `pad read`, `pad list` and `pad find`.

use serde_json::json;

use crate::sandbox::{PLAN, Sandbox, assert_has, column};

#[test]
fn a_pad_reads_whole_and_in_parts() {
    let repo = Sandbox::with_plan();
    assert_eq!(repo.ok("scratchpad read 1"), format!("#1 OAuth rollout  [active] r1\n\n{PLAN}"));
    assert_eq!(repo.ok("pad read 1 --tail 3 --raw"), "# C#\n\nThe desktop client.\n");
    assert_eq!(
        repo.ok("pad read 1 --section '## api > RISKS' --raw"),
        "## Risks\n\nTokens may reach the logs.\n\n"
    );
    let outline = repo.json("pad read 1 --headings");
    assert_eq!(
        column(&outline["headings"], "selector"),
        json!([
            "Goal",
            "Decisions",
            "Fares",
            "Findings",
            "API",
            "API > Risks",
            "UI",
            "UI > Risks",
            "C#"
        ])
    );
    assert_eq!(
        outline["headings"][2],
        json!({"level": 3, "text": "Fares", "selector": "Fares", "line": 14})
    );
    assert_has(&repo.ok("pad read 1 --headings"), &["UI > Risks"]);
}

#[test]
fn the_json_of_a_pad() {
    let repo = Sandbox::new().with("PADLOG_NOW", "2026-03-01T10:00:00+01:00");
    let uid = repo.json("pad create '  A   plan ' --text body")["uid"].as_str().unwrap().to_owned();
    let key = format!("1-{}", &uid[..4]);
    assert_eq!(
        repo.json(&format!("pad read {key}")),
        json!({
            "id": 1, "key": key, "uid": uid, "title": "A plan", "state": "active", "revision": 1,
            "commit": repo.git(&["rev-parse", "refs/padlog/pads/1"]).trim(),
            "created_at": "2026-03-01T09:00:00Z", "updated_at": "2026-03-01T09:00:00Z",
            "conflicted": false, "label": "1", "content": "body", "mode": "full", "truncated": false,
        })
    );
}

#[test]
fn reads_are_bounded_until_asked_otherwise() {
    let repo = Sandbox::new();
    let body = format!("# Log\n{}", "line\n".repeat(499));
    repo.pipe("pad create Long", &body).ok();
    assert_eq!(repo.json("pad read 1")["content"], body);
    repo.ok("pad append 1 --text last");

    let outline = repo.json("pad read 1");
    assert_eq!(
        [&outline["mode"], &outline["truncated"], &outline["content"]],
        [&json!("headings"), &json!(true), &json!("# Log\n")]
    );
    assert_has(&repo.run("pad read 1").stderr, &["501 lines", "--section", "--full"]);
    assert_eq!(repo.json("pad read 1 --section Log")["content"], body);
    assert_has(&repo.run("pad read 1 --section Log").stderr, &["1 line (5 bytes) left out"]);
    for whole in ["--full", "--section Log --full", "--tail 900 --full"] {
        assert_eq!(repo.json(&format!("pad read 1 {whole}"))["content"], body.clone() + "last\n");
    }

    repo.pipe("pad create Wide", "é".repeat(30_000) + "!").ok();
    assert_eq!(repo.json("pad read 2 --tail 1")["content"], "é".repeat(11_999) + "!");
    assert_eq!(repo.body(2).len(), 60_001);
}

#[test]
fn a_list_is_newest_first_and_counts_what_it_leaves_out() {
    let repo = Sandbox::new();
    for title in ["One", "Two", "Three"] {
        repo.ok(&format!("pad create {title}"));
    }
    repo.ok("pad append 1 --text more");
    repo.ok("pad archive 2");
    for (options, ids) in
        [("", json!([1, 3])), ("--state ALL", json!([2, 1, 3])), ("--state trash", json!([]))]
    {
        assert_eq!(column(&repo.json(&format!("pad list {options}")), "id"), ids);
    }
    assert_has(
        &repo.run("pad list --state all --limit 1 --json").stderr,
        &["2 pads left out", "--limit 3"],
    );
    assert_has(&repo.fails(2, "pad list --state gone"), &["active, archived, trash, all"]);
}

#[test]
fn find_needs_every_word_and_puts_titles_first() {
    let repo = Sandbox::new();
    repo.ok("pad create 'Решения STRASSE'");
    repo.pipe("pad create Notes", "# Intro\nрешения\n# Map\n## Roads\nStraße: РЕШЕНИЯ\n").ok();
    repo.ok("pad create Half --text решения");
    let found = repo.json("pad find 'straße решения'");
    assert_eq!(column(&found, "id"), json!([1, 2]));
    assert_eq!(column(&found, "section"), json!([null, "Roads"]));
    assert_has(&repo.ok("pad find strasse решения"), &["  Roads, line 5: Straße: РЕШЕНИЯ\n"]);
    repo.ok("pad archive 1");
    assert_eq!(column(&repo.json("pad find strasse --state archived"), "id"), json!([1]));
}
