//! `journal` and `ping`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

const DAY: i64 = 1_440;

fn texts(repo: &Sandbox, options: &str) -> Value {
    column(&repo.json(&format!("journal read {options}")), "text")
}

#[test]
fn any_markdown_reads_back_as_one_entry() {
    let repo = Sandbox::new();
    let handoff =
        "    code\n\n## Next steps\n\\## kept\n---\n## 2026-03-01T09:00:00Z · done\nhard  \nbreak";
    repo.pipe("journal add HANDOFF", format!("\r\n{handoff}\r\n")).ok();
    repo.ok("scratch add note several words --json");
    repo.ok("journal add note '- a list item'");
    assert_eq!(texts(&repo, ""), json!(["- a list item", "several words", handoff]));
    assert_eq!(texts(&repo, "--limit 1"), json!(["- a list item"]));
    repo.ok("journal lint");
    assert_has(
        &repo.fails(2, "journal add idea text"),
        &["note, plan, decision, blocker, question, done, handoff"],
    );
    repo.fails(2, "journal add note ' '");
}

#[test]
fn the_cap_moves_entries_out_and_loses_none() {
    let repo = Sandbox::new();
    repo.ok("journal add plan 'the early plan'");
    let size = || {
        repo.git(&["cat-file", "-s", "refs/padlog/journals/anna:journal.md"])
            .trim()
            .parse::<usize>()
            .unwrap()
    };
    for length in [20_000, 20_000, 20_000, 50_000, 9_000] {
        repo.pipe("journal add note", "x".repeat(length)).ok();
        assert!(size() <= 51_200);
    }
    assert_has(&repo.pipe("journal add note", "x".repeat(50_001)).fails(2), &["50,000 bytes"]);
    assert_has(&repo.run("journal read").stderr, &["5 older entries left out", "--all"]);
    assert_eq!(texts(&repo, "--all")[5], "the early plan");
    assert_eq!(repo.json("resume")["plan"]["text"], "the early plan");
    repo.ok("done");
    repo.ok("journal add note 'a new journal'");
    assert_eq!(texts(&repo, "--all"), json!(["a new journal"]));
    let basename = repo.json("journal list --archives")[0]["basename"].clone();
    assert_eq!(texts(&repo, &format!("--all --archive {basename}"))[5], "the early plan");
}

#[test]
fn a_peer_is_readable_by_name_while_live_stale_ended_and_forgotten() {
    let repo = Sandbox::new();
    let mira =
        repo.without("PADLOG_SESSION").with("CLAUDE_CODE_SESSION_ID", "5CC4/..edab").minute(0);
    mira.ok("task work --name Mira");
    mira.ok("journal add plan mine");
    assert!(repo.minute(14).ok("journal read --name MIRA").starts_with("Journal of Mira\n"));
    assert!(
        repo.minute(16)
            .ok("journal read --name mira")
            .starts_with("[silent for 16m, agent may be dead]\n\n")
    );
    assert_has(&repo.minute(16).run("journal read --name mira --json").stderr, &["[silent for"]);
    mira.ok("done");
    for forget in ["true", "rm -r .git/padlog"] {
        repo.shell(forget).ok();
        for whose in ["--name mira", "--owner 5cc4/..edab"] {
            assert_eq!(texts(&repo, whose), json!(["mine"]));
        }
    }
    assert_has(&repo.fails(4, "journal read --name nobody"), &["Mira"]);
    repo.fails(4, "journal read --archive ../../HEAD-2026-03-01T09-00-00-000Z.md");
    repo.assert_sound();
}

#[test]
fn archiving_is_idempotent_and_clearing_needs_a_yes() {
    let repo = Sandbox::new().minute(0);
    for text in ["first", "second"] {
        repo.ok(&format!("journal add note {text}"));
        assert_eq!(repo.json("journal archive")["archived"], true);
        assert_eq!(repo.json("journal archive")["archived"], false);
    }
    repo.ok("journal add note third");
    assert_eq!(repo.json("journal list")[0]["archives"], 2);
    assert_has(&repo.fails(2, "journal clear"), &["--yes"]);
    repo.ok("journal clear --yes");
    assert_eq!((texts(&repo, ""), repo.json("journal list")), (json!([]), json!([])));
    assert_eq!(texts(&repo, "--archive anna-2026-03-01T09-00-00-000Z.md"), json!(["first"]));
    assert_eq!(repo.json("journal list --archives").as_array().unwrap().len(), 2);
}

#[test]
fn retention_counts_from_archiving() {
    let repo = Sandbox::new();
    let janitor = |minute, options: &str| {
        repo.session("janitor").minute(minute).json(&format!("journal janitor {options}"))
    };
    repo.minute(0).ok("journal add plan idle");
    assert_eq!(janitor(1, "--days 0")["orphans_swept"], 0);
    assert_eq!(
        janitor(8 * DAY, "--days 0"),
        json!({"archives_pruned": 0, "orphans_swept": 1, "orphans": ["anna"]})
    );
    assert_eq!(janitor(14 * DAY, "")["archives_pruned"], 0);
    repo.minute(15 * DAY).ok("journal add note back");
    assert_eq!(janitor(15 * DAY, "")["archives_pruned"], 1);
    assert_eq!(texts(&repo.minute(15 * DAY), ""), json!(["back"]));

    repo.minute(15 * DAY).ok("done");
    repo.git(&["gc", "-q"]);
    assert_eq!(repo.minute(30 * DAY).ok("journal janitor --quiet"), "");
    assert_eq!(repo.git(&["for-each-ref", "refs/padlog"]), "");
    repo.assert_sound();
}

#[test]
fn parallel_pings_all_land() {
    let repo = Sandbox::new();
    repo.ok("task waiting");
    in_parallel(16, |writer| {
        (0..10).for_each(|n| {
            drop(repo.session(&format!("s{writer}")).ok(&format!("ping ANNA {writer}.{n}")))
        })
    });
    let entries = repo.json("journal read --all");
    let distinct: std::collections::HashSet<String> =
        serde_json::from_value(column(&entries, "text")).unwrap();
    assert_eq!((entries.as_array().unwrap().len(), distinct.len()), (160, 160));
    repo.session("bob").ok("agents ping anna 'look at this'");
    for command in ["status", "resume"] {
        assert_has(&repo.ok(command), &["from bob: look at this"]);
    }
    repo.fails(4, "ping nobody hello");
}

#[test]
fn tail_follows_across_an_archive() {
    let repo = Sandbox::new();
    repo.ok("journal add note one");
    let stream = repo.session("bob").follow(&["journal", "tail", "--name", "anna", "--json"]);
    let next = || serde_json::from_str::<Value>(&stream.line()).unwrap()["text"].clone();
    assert_eq!(next(), "one");
    repo.shell(
        "padlog journal add note two; padlog journal archive; padlog journal add note three",
    )
    .ok();
    assert_eq!([next(), next()], ["two", "three"]);
}

#[test]
fn lint_checks_a_file_without_a_repository() {
    let outside = Sandbox::outside();
    let clean = include_str!("../../fixtures/harnery-journal.md");
    outside.write("saved.md", format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n")));
    assert_eq!(outside.ok("journal lint saved.md"), "0 issues in 1 journal\n");
    outside.write(
        "bad.md",
        clean.replace("session_id", "id").replace("8:20 AM", "8:20 PM")
            + "## Next steps\n"
            + &"x".repeat(52_000),
    );
    assert_has(
        &outside.run("journal lint bad.md").no(),
        &[
            "bad.md:13: this entry is newer",
            "bad.md:15: \"Next steps\"",
            "session_id",
            "51,200",
            "4 issues",
        ],
    );
}
