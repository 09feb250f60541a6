//! `pad edit`, with shell scripts as the editor.

use crate::sandbox::{PLAN, Sandbox, assert_has, draft_in};

/// A sandbox whose editor takes an option, then runs `script` with the draft as `$2`.
fn with_editor(script: &str) -> Sandbox {
    let repo = Sandbox::with_plan();
    let path = repo.beside("my editor");
    repo.script(&path, &format!("[ \"$1\" = --wait ] || exit 9\n{script}"));
    repo.with("VISUAL", format!("'{}' --wait", path.display())).with("EDITOR", "false")
}

#[test]
fn a_saved_draft_becomes_a_revision_and_is_removed() {
    let repo = with_editor("echo chatter; printf 'edited\\r\\n' >> \"$2\"");
    assert_eq!(repo.json("pad edit 1")["revision"], 2);
    assert_eq!(repo.body(1), format!("{PLAN}edited\n"));
    assert_eq!(std::fs::read_dir(repo.beside("tmp")).unwrap().count(), 0);
}

#[test]
fn an_untouched_draft_changes_nothing() {
    let repo = with_editor("padlog pad append 1 --text meanwhile");
    assert_eq!(repo.json("pad edit 1")["unchanged"], true);
    assert_eq!(repo.body(1), format!("{PLAN}meanwhile\n"));
}

#[test]
fn a_failed_editor_leaves_its_draft() {
    let repo = with_editor("echo half > \"$2\"; exit 1");
    assert_eq!(draft_in(&repo.fails(2, "pad edit 1")), "half\n");
    assert_eq!(repo.body(1), PLAN);
    assert_has(&repo.without("VISUAL").without("EDITOR").fails(2, "pad edit 1"), &["no editor"]);
}

#[test]
fn others_write_while_the_editor_is_open_and_neither_text_is_lost() {
    let repo =
        with_editor("padlog pad append 1 --text theirs --session bob && echo mine >> \"$2\"");
    let error = repo.fails(3, "pad edit 1");
    assert_eq!(draft_in(&error), format!("{PLAN}mine\n"));
    let advice = error.rsplit('`').nth(1).unwrap();
    repo.shell(advice).ok();
    assert_eq!(repo.body(1), format!("{PLAN}theirs\nmine\n"));
    repo.ok("pad edit 1 --merge");
    assert_eq!(repo.body(1), format!("{PLAN}theirs\nmine\ntheirs\nmine\n"));
}
