//! `search` and `about`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

fn memory() -> Sandbox {
    let repo = Sandbox::new().minute(0).with("GIT_AUTHOR_DATE", "2026-02-27T09:00:00Z");
    repo.commit(
        "src/net/client.rs",
        &(1..=30).map(|n| format!("step({n});\n")).collect::<String>(),
    );
    for command in [
        "task 'harden uploads'",
        "pad create Uploads --text '# Risks\n\nA reset in `src/net/client.rs` loses the body.\n\n# Next\n\n- [ ] Measure throughput\n'",
        "pad use 1",
        "fact 'The client does not retry a POST' --cite src/net/client.rs:2-3",
        "fact 'RetryPolicy lives in the gateway'",
        "fact '令牌在一小时后过期'",
        "fact 'ECONNRESET: socket hang up comes from the idempotency proxy' --path src/net",
        "journal add decision 'Keep client.rs synchronous'",
        "audit init --run r --area net=src",
        "audit append --severity high --file src/net/client.rs --line 20 --status verified --claim 'The timeout is never applied'",
    ] {
        repo.ok(command);
    }
    repo
}

fn found(repo: &Sandbox, query: &str) -> Vec<String> {
    let name = |hit: &Value| format!("{} {}", hit["kind"], hit["id"]).replace('"', "");
    repo.json(&format!("search {query}")).as_array().unwrap().iter().map(name).collect()
}

#[test]
fn a_question_finds_its_answer_however_it_is_put() {
    let repo = memory();
    for (query, first) in [
        ("why are posts not retried?", "fact 1"),
        ("retry_policy", "fact 2"),
        ("retrypolicy", "fact 2"),
        ("过期", "fact 3"),
        (
            "'Error: read ECONNRESET at TCP.onStreamRead (node:internal/stream:217:20) \"x y\"'",
            "fact 4",
        ),
        ("idempotancy", "fact 4"),
        ("idempot", "fact 4"),
        ("is the client synchronous", "journal anna"),
        ("timeouts", "finding note-001"),
        ("risks", "pad 1"),
        ("client --kind pad", "pad 1"),
        ("retry --path src/net/client.rs", "fact 1"),
    ] {
        assert_eq!(found(&repo, query)[0], first, "{query}");
    }
    assert_eq!(found(&repo, "'\"not retry\"'"), ["fact 1"]);
    for nothing in [
        "zeppelin",
        "retrofit",
        "'\"retry not\"'",
        "retry --since 2027-01-01",
        "'* ( \" ^ NEAR'",
        "-- --",
    ] {
        assert_eq!(found(&repo, nothing), [""; 0], "{nothing}");
    }
    repo.run("search client reset").is(expect![[r#"
        pad #1 Uploads > Risks  anna, just now  (padlog pad read 1 --section Risks)
          A reset in `src/net/client.rs` loses the body.
        fact #1 src/net/client.rs:2-3  anna, just now  (padlog fact --show 1)
          The client does not retry a POST
        journal [decision]  anna, just now  (padlog journal read --name anna --all)
          Keep client.rs synchronous
        finding note-001 HIGH verified src/net/client.rs:20  anna, just now  (padlog audit list-notes --run r --note note-001)
          The timeout is never applied
        --- stderr
        --- exit 0
    "#]]);
    for hit in repo.json("search client").as_array().unwrap() {
        let read = repo.shell(hit["read"].as_str().unwrap()).ok();
        assert_has(&read, &[hit["snippet"].as_str().unwrap()]);
    }
    assert_has(&repo.run("facts retries").stderr, &["fact #1: The client does not retry"]);
    assert_has(&repo.run("pad find losing body").stderr, &["pad #1 Uploads > Risks"]);
}

#[test]
fn what_is_retired_comes_only_with_all_and_the_current_comes_first() {
    let repo = memory();
    assert_eq!(found(&repo, "gateway"), ["fact 2"]);
    repo.ok("forget 2 moved");
    repo.ok("done");
    repo.ok("pad archive 1 --revision 1");
    assert_eq!(found(&repo, "gateway"), [""; 0]);
    assert_eq!(found(&repo, "gateway --all"), ["fact 2"]);
    assert_eq!(
        column(&repo.json("search throughput synchronous"), "state"),
        json!(["archived", "archived"])
    );
    for (minute, line) in [(1, 5), (2, 6), (3, 7)] {
        repo.minute(minute).ok(&format!("fact Backoff --cite src/net/client.rs:{line}"));
    }
    repo.shell("perl -pi -e 's/step.7./jump(8)/' src/net/client.rs").ok();
    assert_eq!(found(&repo, "backoff"), ["fact 6", "fact 5", "fact 7"]);
    assert_eq!(found(&repo, "backoff --limit 1"), ["fact 6"]);
}

#[test]
fn the_index_is_only_a_cache() {
    let repo = memory();
    let expected = repo.ok("search client");
    let index = repo.dir.join(".git/padlog/cache/search.sqlite");
    let whole = std::fs::read(&index).unwrap();
    for page in 0..whole.len() / 4096 {
        let mut damaged = whole.clone();
        damaged[page * 4096..][..4096].fill(0x5a);
        std::fs::write(&index, damaged).unwrap();
        assert_eq!(repo.ok("search client"), expected, "page {page}");
    }
    in_parallel(6, |n| {
        repo.ok(&format!("fact word{n}x"));
        assert_eq!(found(&repo, &format!("word{n}x")).len(), 1);
    });
    repo.ok("fact Zeppelins");
    assert_eq!(found(&repo.read_only(), "zeppelin").len(), 1);
}

#[test]
fn the_default_answer_is_bounded() {
    let repo = Sandbox::new();
    let heading = "retry with a long heading ".repeat(7);
    let text: String = (0..30)
        .map(|n| format!("# {heading}{n}\n\n{}\n", "we retry often. ".repeat(400)))
        .collect();
    repo.pipe("pad create Retries", text).ok();
    let outcome = repo.run("search retry");
    assert!((1_500..=3_000).contains(&outcome.stdout.chars().count()), "{}", outcome.stdout);
    assert_has(&outcome.stderr, &["--limit"]);
    assert_eq!(found(&repo, "retry --limit 99").len(), 30);
}

#[test]
fn a_word_that_most_items_hold_still_matches_but_ranks_below_a_rare_one() {
    let repo = Sandbox::new();
    let routine =
        (0..300).map(|n| format!("# Step {n}\n\nThe module retries, module by module.\n"));
    repo.pipe("pad create Routine", routine.collect::<String>()).ok();
    repo.ok("fact 'Each upload has a deadline'");
    repo.ok("fact 'Each module has a deadline'");
    let hits = found(&repo, "module retries deadline --limit 999");
    assert_eq!((hits.len(), &*hits[0], &*hits[1]), (302, "fact 2", "fact 1"));
    assert_eq!(found(&repo, "module retries --limit 999").len(), 301);
    assert_eq!(found(&repo, "module zeppelin --limit 999").len(), 301);
    assert_eq!(found(&repo, "'retries \"has a deadline\"'").len(), 2);
}

#[test]
fn about_gathers_all_that_is_known_of_a_path() {
    let repo = memory();
    repo.ok("claim src/net --reason retries");
    let edit = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": "src/net/client.rs"}});
    repo.pipe("hook claude", edit.to_string()).ok();
    let bob = repo.session("bob").minute(5);
    let commit = repo.git(&["log", "-1", "--format=%h"]);
    expect![[r#"
        Claims:
          src/net  by anna for #1: retries
        Findings:
          r: note-001 finding HIGH verified in net at src/net/client.rs:20
            The timeout is never applied
        Facts:
          #4 ECONNRESET: socket hang up comes from the idempotency proxy
              src/net
          #1 The client does not retry a POST
              src/net/client.rs:2-3 (current)
        Decisions:
          journal [decision]  anna, 5m ago  (padlog journal read --name anna --all)
            Keep client.rs synchronous
        In pads:
          pad #1 Uploads > Risks  anna, 5m ago  (padlog pad read 1 --section Risks)
            A reset in `src/net/client.rs` loses the body.
        Changed lately:
          5m ago  anna edited src/net/client.rs for #1: harden uploads
          2d ago  Dev committed COMMIT src/net/client.rs
        --- stderr
        --- exit 0
    "#]]
    .assert_eq(&bob.run("about src/net/client.rs").to_string().replace(commit.trim(), "COMMIT"));
    for file in ["src/net/client.rs", "client.rs"] {
        let near = bob.json(&format!("about {file}:18-22"));
        assert_eq!(
            (column(&near["facts"], "id"), column(&near["findings"], "id")),
            (json!([4]), json!(["note-001"]))
        );
    }
    assert_has(&bob.ok("about docs/none.md"), &["nothing is known"]);
    repo.git(&["mv", "src/net/client.rs", "http.rs"]);
    for command in ["claim http.rs", "check http.rs"] {
        assert_has(&repo.ok(command), &["HIGH verified", "does not retry"]);
    }
}

#[test]
fn a_section_is_credited_to_whoever_wrote_it() {
    for is_indexed_on_the_way in [false, true] {
        let repo = Sandbox::new();
        for (minute, writer, command) in [
            (0, "anna", "pad create Plan --text '# Cap\nnine pounds\n\n# Zones\nsix'"),
            (10, "bob", "pad append 1 --section Zones --text outer"),
            (20, "cleo", "pad append 1 --section Refunds --create --text coins"),
            (30, "dan", "pad rename 1 Fares"),
        ] {
            repo.minute(minute).session(writer).ok(command);
            if is_indexed_on_the_way {
                repo.ok("search pounds");
            }
        }
        let now = repo.minute(40);
        for (word, credit) in
            [("pounds", "anna, 40m"), ("outer", "bob, 30m"), ("coins", "cleo, 20m")]
        {
            assert_has(&now.ok(&format!("search {word}")), &[credit]);
        }
    }
}

#[test]
fn languages_that_differ_in_their_signs_are_told_apart() {
    let repo = Sandbox::new();
    let facts = [
        "Billing is in C# with dotnet",
        "The codec is C++17",
        "The shim is plain C",
        "Tax is in F#",
    ];
    for fact in facts {
        repo.ok(&format!("fact '{fact}'"));
    }
    for (query, fact) in ["c#", "'\"C++\"'", "C", "F#"].into_iter().zip(facts) {
        assert_eq!(column(&repo.json(&format!("search {query}")), "snippet"), json!([fact]));
    }
}
