//! `resume` and `journal recovery-cue`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

#[test]
fn done_closes_what_came_before_it() {
    let repo = Sandbox::new();
    for entry in [
        "plan first",
        "blocker old",
        "question old",
        "done shipped",
        "plan draft",
        "plan second",
        "blocker ci",
        "question why",
        "note aside",
    ] {
        repo.ok(&format!("journal add {entry}"));
    }
    let brief = repo.json("resume");
    assert_eq!(brief["plan"]["text"], "second");
    assert_eq!(
        (column(&brief["blockers"], "text"), column(&brief["questions"], "text")),
        (json!(["ci"]), json!(["why"]))
    );
    let text = repo.ok("resume");
    assert!(["first", ": old", "draft"].iter().all(|closed| !text.contains(closed)), "{text}");
}

#[test]
fn the_brief_shows_what_others_changed_since_the_last_read() {
    let anna = Sandbox::with_plan();
    let bob = anna.worktree("other").session("bob");
    anna.ok("pad use 1");
    bob.ok("pad append 1 --section Goal --text seen");
    anna.ok("pad read 1");
    anna.ok("pad append 1 --text mine");
    bob.ok("pad append 1 --section Findings --text 'Tokens expire.'");
    let refs = anna.git(&["for-each-ref"]);
    for _ in 0..2 {
        assert_has(
            &anna.ok("resume"),
            &["API > Risks", "since r2 was read", "r4 append by bob: Findings", "+Tokens expire."],
        );
    }
    assert_eq!(column(&anna.json("resume")["pad"]["changes"], "revision"), json!([4]));
    assert_eq!(anna.git(&["for-each-ref"]), refs);
    anna.ok("pad read 1");
    bob.ok("pad append 1 --section Findings --text 'So do cookies.'");
    for (part, unread) in [
        ("--headings", json!([5])),
        ("--section Goal", json!([5])),
        ("--section Findings", json!([])),
    ] {
        anna.ok(&format!("pad read 1 {part}"));
        assert_eq!(column(&anna.json("resume")["pad"]["changes"], "revision"), unread, "{part}");
    }
}

#[test]
fn a_journal_that_was_archived_meanwhile_still_gives_the_plan() {
    let repo = Sandbox::new();
    repo.minute(0).ok("journal add plan 'split the parser'");
    repo.session("bob").minute(60).ok("journal janitor");
    repo.session("bob").minute(61).ok("ping anna 'are you there?'");
    repo.session("bob").minute(61).ok("journal janitor");
    assert_has(
        &repo.session("bob").minute(61).ok("journal read --name anna"),
        &["split the parser"],
    );
    assert_has(&repo.minute(62).ok("status"), &["are you there?"]);
    repo.minute(62).ok("journal add note back");
    assert_has(
        &repo.minute(62).ok("resume"),
        &["split the parser", "are you there?", "archived as anna-"],
    );

    repo.minute(63).ok("journal add plan abandoned");
    repo.minute(63).ok("done");
    assert_eq!(repo.minute(64).json("resume")["plan"]["text"], "abandoned");
    repo.minute(64).ok("task 'something else'");
    assert_eq!(repo.minute(64).json("resume")["plan"], json!(null));
}

#[test]
fn a_newcomer_gets_the_unfinished_work_of_its_own_worktree() {
    let repo = Sandbox::with_plan();
    let anna = repo.minute(0);
    for command in [
        "task \"Anna's login fix\"",
        "pad use 1",
        "claim 'src/**'",
        "journal add handoff 'tests remain'",
        "journal add note lunch",
    ] {
        anna.ok(command);
    }
    let elsewhere = repo.worktree("other");
    for command in ["journal add plan docs", "journal add done 'docs shipped'", "done"] {
        elsewhere.session("bob").minute(30).ok(command);
    }
    let new = repo.session("new").minute(40);
    for janitor in ["status", "journal janitor"] {
        new.ok(janitor);
        let cue = new.ok("journal recovery-cue");
        assert_has(&cue, &["anna", "[handoff] \"tests remain\""]);
        assert_eq!(cue.lines().count(), 1);
        assert_has(&new.shell(cue.rsplit('`').nth(1).unwrap()).ok(), &["lunch"]);
    }
    assert_eq!(new.minute(40 + 25 * 60).ok("journal recovery-cue"), "");
    assert_has(&new.minute(40 + 25 * 60).ok("journal recovery-cue --max-age-hours 48"), &["anna"]);
    assert_eq!(elsewhere.session("new").minute(40).json("resume")["unfinished"], json!([]));

    let unfinished = new.json("resume")["unfinished"].clone();
    assert_eq!(column(&unfinished, "name"), json!(["anna"]));
    for command in unfinished[0]["take_over"].as_array().unwrap() {
        new.shell(command.as_str().unwrap()).ok();
    }
    assert_has(&new.ok("resume"), &["Task: Anna's login fix", "src/**", "#1 OAuth rollout"]);
    assert_eq!(new.session("later").json("resume")["unfinished"], json!([]));
}

#[test]
fn the_brief_stays_within_its_bound_and_keeps_every_part() {
    let repo = Sandbox::new();
    let long = "wörd\u{1b}\n".repeat(400);
    repo.pipe("pad create Big", (0..300).map(|n| format!("# Heading {n}\n")).collect::<String>())
        .ok();
    repo.ok("pad use 1");
    repo.ok(&format!("task '{long}'"));
    for n in 0..13 {
        for category in ["plan", "blocker", "question", "decision"] {
            repo.pipe(&format!("journal add {category}"), format!("{category}-{n} {long}")).ok();
        }
        repo.ok(&format!("claim dir-{n} --reason '{long}'"));
        repo.ok(&format!("fact 'fact-{n} {long}' --pin"));
        repo.session("bob").pipe("ping anna", format!("ping-{n} {long}")).ok();
        repo.session("bob").pipe("pad append 1", &long).ok();
    }
    for command in ["resume", "resume --json", "resume --name anna --session bob"] {
        let brief = repo.ok(command);
        assert!(brief.chars().count() <= 6_000, "{command}");
        assert_has(
            &brief,
            &["plan-12", "blocker-12", "question-12", "ping-12", "dir-12", "fact-12", "Heading 0"],
        );
    }
}
