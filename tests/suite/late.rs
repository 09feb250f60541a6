//! What a hook has no time for is said late, and never lost.

use serde_json::{Value, json};

use crate::collisions::{edit, two_worktrees};
use crate::sandbox::{Sandbox, assert_has, wait_until};

fn hook(place: &Sandbox, event: &str, mut payload: Value) -> String {
    payload["hook_event_name"] = json!(event);
    payload["session_id"] = json!("s");
    place.pipe("hook claude", payload.to_string()).ok()
}

fn edited(place: &Sandbox) -> String {
    hook(
        place,
        "PostToolUse",
        json!({"tool_name": "Edit", "tool_input": {"file_path": "src/fare.rs"}}),
    )
}

fn ran(place: &Sandbox, command: &str) -> String {
    place.shell(command).ok();
    hook(place, "PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}

/// The same place, with a git whose first `verb` hangs, and little time to wait for it.
fn with_git_stuck_once(place: &Sandbox, verb: &str) -> Sandbox {
    let real = place.shell("command -v git").ok();
    let bin = place.beside("bin");
    std::fs::create_dir(&bin).unwrap();
    let mark = bin.join("stuck").display().to_string();
    place.script(
        &bin.join("git"),
        &format!("case \"$*\" in *{verb}*) mkdir {mark} && {{ sleep 600 & echo $! >{mark}/pid; wait; }};; esac\nexec {} \"$@\"", real.trim()),
    );
    place
        .with("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()))
        .with("PADLOG_HOOK_BUDGET", "2s")
}

#[test]
fn a_conflict_that_took_too_long_comes_later_and_nothing_is_left_behind() {
    let [anna, bob, _] = two_worktrees();
    anna.ok("task work");
    edit(&bob, 5, "theirs");
    edit(&anna, 5, "mine");
    bob.ok("ping anna hello");
    let first = edited(&with_git_stuck_once(&anna, "merge-tree"));
    assert!(first.contains("hello") && !first.contains("conflicts"), "{first}");
    wait_until(|| {
        hook(&anna, "PostToolUse", json!({"tool_name": "WebFetch"}))
            .contains("conflicts with the branch bob")
    });
    assert_eq!(edited(&anna), "");
    wait_until(|| anna.shell("ls $TMPDIR").ok().is_empty());
    wait_until(|| anna.shell("ps -o stat= -p $(cat ../bin/stuck/pid) | grep -v Z").code != 0);
}

#[test]
fn a_slow_git_costs_neither_the_brief_nor_a_ping() {
    let [anna, bob, _] = two_worktrees();
    anna.ok("journal add plan MYPLAN");
    bob.ok("ping anna STOP");
    let brief =
        hook(&with_git_stuck_once(&anna, "status"), "SessionStart", json!({"source": "compact"}));
    assert_has(&brief, &["MYPLAN", "STOP"]);
}

#[cfg_attr(target_os = "macos", ignore = "it has no /dev/full")]
#[test]
fn a_reply_that_was_not_written_has_told_nothing() {
    let [anna, bob, _] = two_worktrees();
    anna.ok("journal add plan MYPLAN");
    bob.ok("ping anna STOP");
    anna.write("../start", r#"{"hook_event_name":"SessionStart","session_id":"s"}"#);
    anna.shell("padlog hook claude <../start >/dev/full").ok();
    assert_has(&hook(&anna, "PostToolUse", json!({"tool_name": "WebFetch"})), &["MYPLAN", "STOP"]);
}

#[test]
fn a_conflict_is_told_once_survives_a_compaction_and_is_news_when_it_returns() {
    let [anna, bob, _] = two_worktrees();
    anna.ok("task work");
    edit(&bob, 5, "theirs");
    edit(&anna, 5, "mine");
    assert_has(&edited(&anna), &["conflicts with"]);
    edit(&anna, 6, "mine too");
    edit(&bob, 6, "theirs too");
    assert_eq!(edited(&anna), "");
    assert_has(
        &hook(&anna, "SessionStart", json!({"source": "compact"})),
        &["src/fare.rs:5-6 with bob"],
    );
    assert_eq!(edited(&anna), "");
    anna.git(&["checkout", "."]);
    assert_eq!(edited(&anna), "");
    edit(&anna, 5, "again");
    assert_has(&edited(&anna), &["conflicts with"]);
}

#[test]
fn a_command_s_edit_counts_in_another_worktree_and_when_it_is_committed_at_once() {
    for command in [
        "cd ../anna && perl -pi -e 's/line 5$/row 5/' src/*.rs",
        "perl -pi -e 's/line 5$/row 5/' ../anna/src/fare.rs",
        "cd ../anna; perl -pi -e 's/line 5$/row 5/' src/*.rs && git -c user.name=D -c user.email=d@d commit -qam Row",
    ] {
        let [_, bob, repo] = two_worktrees();
        edit(&bob, 5, "theirs");
        bob.commit("README.md", "");
        repo.git(&["worktree", "remove", "../bob"]);
        hook(&repo, "SessionStart", json!({}));
        assert_has(&ran(&repo, command), &["src/fare.rs:5 now conflicts with the branch bob"]);
    }
}

#[test]
fn a_rebase_in_progress_raises_no_stale_fact_or_claim() {
    let [anna, _, repo] = two_worktrees();
    anna.shell(
        "git config user.name D; git config user.email d@d; padlog fact Five --cite src/fare.rs:5",
    )
    .ok();
    anna.session("cleo").ok("claim src");
    for (place, text) in [(&anna, "mine"), (&repo, "gained")] {
        edit(place, 5, text);
        place.commit("README.md", "");
    }
    hook(&anna, "SessionStart", json!({}));
    assert_eq!(ran(&anna, "git rebase main || true"), "");
}
