//! Who a revision is attributed to.

use crate::sandbox::{Sandbox, column};

fn actors(repo: &Sandbox) -> Vec<String> {
    let mut actors: Vec<String> =
        serde_json::from_value(column(&repo.json("pad history 1"), "actor")).unwrap();
    actors.reverse();
    actors
}

#[test]
fn the_first_sign_in_the_order_wins() {
    let claude =
        Sandbox::new().without("PADLOG_SESSION").with("CLAUDE_CODE_SESSION_ID", "5cc4edab");
    let weaver = claude.with("WEAVER_SESSION", "Weaver");
    let padlog = weaver.session("Padlog");
    padlog.ok("pad create Plan --session Flag");
    for place in [
        &padlog,
        &weaver.session(""),
        &claude,
        &claude.worktree("other"),
        &claude.with("CLAUDE_CODE_SESSION_ID", "other"),
    ] {
        place.ok("pad append 1 --text line");
    }
    let actors = actors(&claude);
    assert_eq!(actors[..3], ["Flag", "Padlog", "Weaver"]);
    assert!(
        actors[3].starts_with("claude-") && actors[3] == actors[4] && actors[4] != actors[5],
        "{actors:?}"
    );
}

#[test]
fn a_harness_without_a_variable_is_known_by_its_process() {
    let repo = Sandbox::with_plan()
        .without("PADLOG_SESSION")
        .with("CLAUDE_CODE_SESSION_ID", "inherited")
        .with("GEMINI_CLI", "1");
    let gemini = repo.beside("gemini");
    std::os::unix::fs::symlink("/bin/sh", &gemini).unwrap();
    for _ in 0..2 {
        let twice = "padlog pad append 1 --text a; sh -c 'padlog pad append 1 --text b; :'; :";
        repo.exec(gemini.to_str().unwrap(), &["-c", twice], b"").ok();
    }
    let actors = actors(&repo);
    assert!(actors[1].starts_with("gemini-"), "{actors:?}");
    assert!(
        actors[1] == actors[2] && actors[2] != actors[3] && actors[3] == actors[4],
        "{actors:?}"
    );
}

#[test]
fn with_no_sign_at_all_a_write_still_has_one_stable_author() {
    let repo = Sandbox::new().without("PADLOG_SESSION");
    repo.ok("pad create Plan");
    repo.ok("pad append 1 --text line");
    let actors = actors(&repo);
    assert!(!actors[0].is_empty() && actors[0] == actors[1], "{actors:?}");
}
