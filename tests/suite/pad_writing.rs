//! Changing pads: sections, revisions, merges and the lifecycle.

use serde_json::json;

use crate::sandbox::{PLAN, Sandbox, assert_has, column, draft_in};

#[test]
fn a_section_written_back_makes_no_revision() {
    let repo = Sandbox::with_plan();
    let section = repo.ok("pad read 1 --section Decisions --raw");
    assert_has(&section, &["# comment", "### Fares"]);
    assert_has(
        &repo.pipe("pad edit-section 1 Decisions --revision 1", section).ok(),
        &["r1  unchanged"],
    );
    for same in ["rename 1 'OAuth rollout'", "append 1 --text ''", "revert 1 r1 --revision 1"] {
        assert_eq!(repo.json(&format!("pad {same}"))["revision"], 1);
    }
    assert_eq!(repo.body(1), PLAN);
}

#[test]
fn dropping_a_subsection_is_said() {
    let outcome =
        Sandbox::with_plan().run("pad edit-section 1 Decisions --text none --revision 1 --json");
    assert_has(&outcome.stderr, &["dropped Fares", "--at r1"]);
    assert_has(&outcome.ok(), &[r#""dropped_sections":["Fares"]"#]);
}

#[test]
fn a_selector_picks_one_section_or_lists_the_choices() {
    let repo = Sandbox::with_plan();
    assert_has(
        &repo.fails(2, "pad append 1 --section Risks --create --text x"),
        &["API > Risks", "UI > Risks"],
    );
    assert_has(
        &repo.fails(4, "pad append 1 --section Riskz --text x"),
        &["Goal", "UI > Risks", "--create"],
    );
    repo.ok("pad edit-section 1 'API > Risks' --text None. --revision 1");
    repo.ok("pad append 1 --section Riskz --create --text '- new'");
    assert_eq!(
        repo.body(1),
        PLAN.replace("Tokens may reach the logs.", "None.") + "\n# Riskz\n\n- new\n"
    );
}

#[test]
fn what_can_destroy_needs_a_revision() {
    let repo = Sandbox::with_plan();
    for change in
        ["replace 1 --text x", "edit-section 1 Goal --text x", "revert 1 1", "trash 1 --reason old"]
    {
        assert_has(&repo.fails(2, &format!("pad {change}")), &["needs --revision"]);
    }
    assert_has(&repo.fails(2, "pad trash 1 --revision 1"), &["--reason"]);
}

#[test]
fn empty_input_erases_only_when_allowed() {
    let repo = Sandbox::with_plan();
    for change in
        ["edit-section 1 Goal", "edit-section 1 Goal --text '# Goal'", "replace 1 --text ' '"]
    {
        assert_has(&repo.fails(2, &format!("pad {change} --revision 1")), &["--allow-empty"]);
    }
    repo.ok("pad edit-section 1 Goal --revision 1 --allow-empty");
    assert!(repo.body(1).starts_with("# Goal\n\n# Decisions"));
    repo.ok("pad replace 1 --revision 2 --allow-empty");
    assert_eq!(repo.body(1), "");
}

#[test]
fn a_stale_write_is_told_what_it_missed() {
    let repo = Sandbox::with_plan();
    repo.session("bob").ok("pad edit-section 1 Goal --text 'Ship it.' --revision 1");
    let error = repo.pipe("pad edit-section 1 Findings --revision r1", "mine").fails(3);
    assert_has(
        &error,
        &["at r2, not r1", "r2 edit-section by bob", "\n+Ship it.\n", "--revision 2", "--merge"],
    );
    assert_eq!(draft_in(&error), "mine");
    assert_has(&repo.fails(3, "pad append 1 --text x --revision 9 --merge"), &["r2", "r9"]);

    repo.pipe("pad append 1", "long\n".repeat(5_000)).ok();
    let error = repo.fails(3, "pad rename 1 New --revision 2");
    assert!(error.len() < 5_000 && error.contains("padlog pad diff 1 r2 r3"), "{error}");
}

#[test]
fn a_stale_write_merges_unless_it_collides() {
    let repo = Sandbox::new();
    repo.pipe("pad create Plan", "# A\none\ntwo\n# B\nthree\n").ok();
    let merge =
        |change: &str, input: &str| repo.pipe(&format!("pad {change} --revision 1 --merge"), input);
    repo.session("bob").pipe("pad edit-section 1 A --revision 1", "ONE\ntwo\n").ok();
    merge("edit-section 1 A", "one\nTWO\n").ok();
    merge("append 1", "four").ok();
    merge("replace 1", "# A\none\ntwo\n# B\nthree\nfive\n").ok();
    assert_has(&merge("rename 1 First", "").ok(), &["r6  merged"]);
    assert_eq!(repo.body(1), "# A\nONE\nTWO\n# B\nthree\nfour\nfive\n");

    assert_has(&merge("edit-section 1 A", "uno\ntwo\n").fails(3), &["bob", "in A", "ONE", "uno"]);
    assert_has(&merge("rename 1 Second", "").fails(3), &["the title", "First", "Second"]);
    assert_eq!(repo.json("pad read 1")["revision"], 6);
}

#[test]
fn a_merged_append_goes_to_the_section_that_its_writer_saw() {
    let repo = Sandbox::new();
    repo.pipe("pad create Days", "# Log\nmon\n# Log\ntue\n# Old\nx\n").ok();
    repo.pipe("pad replace 1 --revision 1", "# Log\nsun\n# Log\nmon\n# Log\ntue\n# New\nx\n").ok();
    repo.ok("pad append 1 --section 'Log [2]' --text more --revision 1 --merge");
    repo.ok("pad append 1 --section Old --text y --revision 1 --merge");
    assert_eq!(repo.body(1), "# Log\nsun\n# Log\nmon\n# Log\ntue\nmore\n# New\nx\ny\n");
}

#[test]
fn a_section_that_two_writers_create_is_not_doubled() {
    let repo = Sandbox::with_plan();
    repo.ok("pad edit-section 1 Next --create --text theirs --revision 1");
    assert_has(
        &repo.fails(3, "pad edit-section 1 Next --create --text ours --revision 1 --merge"),
        &["theirs", "ours"],
    );
}

#[test]
fn only_active_pads_are_writable_and_recover_undoes_trash() {
    let repo = Sandbox::with_plan();
    repo.fails(5, "pad restore 1");
    repo.fails(5, "pad recover 1");
    repo.ok("pad archive 1 --revision 1");
    for change in
        ["append 1 --text x", "rename 1 X", "revert 1 1 --revision 2", "edit 1", "archive 1"]
    {
        assert_has(&repo.fails(5, &format!("pad {change}")), &["padlog pad restore 1"]);
    }
    repo.ok("pad trash 1 --reason 'duplicate of #7' --revision 2");
    assert_has(&repo.fails(5, "pad restore 1"), &["padlog pad recover 1"]);
    repo.ok("pad recover 1");
    repo.ok("pad restore 1");
    let history = repo.json("pad history 1");
    assert_eq!(
        column(&history, "state"),
        json!(["active", "archived", "trash", "archived", "active"])
    );
    assert_eq!(history[2]["reason"], "duplicate of #7");
    assert_eq!(repo.body(1), PLAN);
}
