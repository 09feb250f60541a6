//! What agents type without reading the help, and decisions that outlive a journal.

use expect_test::expect;
use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

const TASKS: &str = "# Next\n\n- [ ] Rotate the `keys`\n  - [ ] Rotate the keys again\n1. [x] Ship\n\n```\n- [ ] Ship\n```\n";

fn attached() -> Sandbox {
    let repo = Sandbox::new().minute(0);
    repo.pipe("pad create Plan", TASKS).ok();
    repo.ok("pad use 1");
    repo
}

#[test]
fn a_patch_needs_one_exact_match() {
    let repo = attached();
    repo.run("pad patch 1 --old Rotate --new Turn").is(expect![[r#"
        --- stderr
        error: the pad holds that text more than once:
          line 3: - [ ] Rotate the `keys`
          line 4:   - [ ] Rotate the keys again
        hint: give more of the text around it
        --- exit 2
    "#]]);
    repo.run("pad patch 1 --old 'Rotate the key again' --new x").is(expect![[r#"
        --- stderr
        error: the pad does not hold that text; near it are:
          line 4:   - [ ] Rotate the keys again
          line 3: - [ ] Rotate the `keys`
        hint: copy the text from the pad as it is now
        --- exit 4
    "#]]);
    repo.fails(5, &format!("pad patch --old again --new ghp_{}", "a1B2".repeat(9)));
    assert_eq!(repo.body(1), TASKS);
    let codes = in_parallel(4, |n| repo.run(&format!("pad patch --old again --new {n}")).code);
    assert_eq!(codes.iter().filter(|code| **code == 0).count(), 1);
}

#[test]
fn a_task_is_ticked_by_its_text() {
    let repo = attached();
    assert_has(&repo.fails(2, "pad check 1 rotate"), &["line 3", "line 4"]);
    assert_has(&repo.fails(4, "pad check 1 'Rotate a key'"), &["line 3"]);
    repo.ok("pad check 'rotate the keys'");
    repo.ok("pad check 1 ship --undo");
    assert_eq!(repo.json("pad check --undo ship")["unchanged"], true);
    assert_eq!(repo.body(1), TASKS.replacen("[ ]", "[x]", 1).replace("1. [x]", "1. [ ]"));
}

#[test]
fn guessed_commands_work_or_name_the_right_form() {
    let repo = attached();
    for (guess, shown) in [
        ("pad ls", "Plan"),
        ("--session bob pads", "Plan"),
        ("pad new Second --text two", "created"),
        ("pad search rotating", "Plan"),
        ("claims", "Your session: anna"),
        ("whoami", "Your session: anna"),
        ("journal add 'try the proxy'", "[note]"),
        ("journal search proxy", "try the proxy"),
        ("pad append 2 '- more text'", "Second"),
        ("pad append 'attached text' --section Next", "Plan"),
        ("pad read", "attached text"),
        ("pad edit-section Next --text later --revision 2", "r3"),
        ("pad history", "r3"),
    ] {
        assert_has(&repo.ok(guess), &[shown]);
    }
    assert_has(&repo.run("facts list").stderr, &["`padlog facts`"]);
    assert_has(&repo.fails(2, "journal add desicion text"), &["decision", "journal add CATEGORY"]);
    assert_has(&repo.session("bob").fails(2, "pad read"), &["pad use ID"]);
    repo.fails(2, "pad rename --revision 3 2");
    for guess in ["journal clean", "pad trush 1", "forgot 1"] {
        assert!(!repo.fails(2, guess).contains("similar subcommand"), "{guess}");
    }
}

#[test]
fn decisions_stay_in_the_brief_and_can_be_kept() {
    let repo = attached();
    for entry in ["plan 'keys, then ship'", "decision 'Use PKCE'", "done keys"] {
        repo.ok(&format!("journal add {entry}"));
    }
    assert!(!repo.ok("resume").contains("keys, then ship"));
    repo.ok("task rollout");
    assert_has(&repo.ok("resume"), &["Use PKCE", "keys, then ship", "Done since"]);
    repo.run("done").is(expect![[r#"
        anna signed off: left pad #1, archived the journal as anna-2026-03-01T09-00-00-000Z.md
        Decisions, which go when the archive does:
          [decision] just now: Use PKCE
        --- stderr
        hint: to keep these decisions, run `padlog done --keep` now
        --- exit 0
    "#]]);
    for _ in 0..2 {
        repo.ok("done --keep");
        assert_eq!(repo.body(1), format!("{TASKS}\n# Decisions\n\n- Use PKCE\n"));
    }
    let bob = repo.session("bob");
    bob.ok("journal add decision 'Tokens last an hour'");
    assert_eq!(bob.json("done --keep")["kept_in"], "as facts");
    assert_eq!(column(&bob.json("facts"), "body"), json!(["Tokens last an hour"]));
}
