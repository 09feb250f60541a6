//! Sync in the background: when it runs, and what it says when it fails.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, wait_until};
use crate::speaking::said;

pub fn turn_on(clone: &Sandbox) {
    clone.git(&["config", "padlog.remote", "origin"]);
    clone.git(&["config", "padlog.autoSync", "true"]);
}

fn state(clone: &Sandbox) -> Value {
    clone.json("status")["sync"].clone()
}

fn failure(clone: &Sandbox) -> String {
    wait_until(|| state(clone)["failure"].is_string());
    clone.ok("status")
}

#[test]
fn a_write_is_sent_by_itself_and_arrives_when_a_session_starts() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    turn_on(&anna);
    anna.ok("journal add note 'for this clone alone'");
    anna.ok("pad create Plan --text first");
    anna.ok("fact 'Fares round up' --pin");
    wait_until(|| state(&anna)["unsent"] == 0);
    assert_has(&anna.ok("status"), &["Synced with origin", "nothing unsent"]);
    let sent = anna.origin().refs("");
    assert_eq!((sent.lines().count(), sent.matches("refs/padlog/shared/").count()), (2, 2));

    turn_on(&bob);
    said(&bob, "SessionStart", json!({}));
    wait_until(|| bob.refs("pads") == anna.refs("pads") && bob.refs("facts") == anna.refs("facts"));
    assert_has(&said(&bob, "UserPromptSubmit", json!({"prompt": "go on"})), &["Fares round up"]);
}

#[test]
fn writes_made_while_a_push_runs_go_in_one_more() {
    let [anna] = Sandbox::clones(["anna"]);
    let [pushes, gate] = ["pushes", "gate"].map(|name| anna.beside(name));
    let hook = format!(
        "echo >>'{}'; until [ -e '{}' ]; do sleep 0.05; done",
        pushes.display(),
        gate.display()
    );
    anna.script(&anna.origin().dir.join("hooks/pre-receive"), &hook);
    turn_on(&anna);
    anna.ok("pad create Log");
    wait_until(|| pushes.exists());
    // None of these waits for the push, which cannot end yet.
    (0..20).for_each(|line| drop(anna.ok(&format!("pad append 1 --text line-{line}"))));
    assert_eq!(state(&anna)["unsent"], 21);
    std::fs::write(gate, "").unwrap();
    wait_until(|| state(&anna)["unsent"] == 0);
    assert_eq!(std::fs::read_to_string(pushes).unwrap(), "\n\n");
}

#[test]
fn without_it_what_is_unsent_is_counted() {
    let [anna] = Sandbox::clones(["anna"]);
    anna.commit(".gitconfig", "[padlog]\n\tautoSync = true\n");
    anna.git(&["config", "padlog.remote", "origin"]);
    anna.ok("pad create Plan");
    anna.ok("fact one");
    for command in ["status", "doctor"] {
        assert_has(
            &anna.run(command).stdout,
            &["ever synced with origin", "2 revisions unsent", "padlog sync"],
        );
    }
    assert_eq!(anna.origin().refs(""), "");
    anna.ok("sync");
    assert_eq!(state(&anna)["unsent"], 0);
    anna.ok("task 'the fares'");
    anna.ok("journal add decision 'whole pence'");
    assert_has(
        &anna.run("done --keep").stderr,
        &["origin has not got everything", "1 revision unsent"],
    );
}

#[test]
fn a_host_s_refusal_is_named() {
    let cases = [
        ("echo 'Commits must have verified signatures.' >&2; exit 1", "refuses padlog's committer"),
        (
            "echo 'Committer email is not a member of this project' >&2; exit 1",
            "refuses padlog's committer",
        ),
        ("", "refuses refs below refs/padlog/"),
    ];
    for (hook, cause) in cases {
        let [anna] = Sandbox::clones(["anna"]);
        match hook {
            "" => drop(anna.origin().git(&["config", "receive.hideRefs", "refs/padlog"])),
            _ => anna.script(&anna.origin().dir.join("hooks/pre-receive"), hook),
        }
        turn_on(&anna);
        anna.ok("pad create Plan");
        assert_has(&failure(&anna), &["1 revision unsent", cause]);
        assert_has(&anna.run("doctor").stdout, &[cause]);
    }
}

#[test]
fn another_hash_is_named() {
    let [anna] = Sandbox::clones(["anna"]);
    anna.git(&["init", "-q", "--bare", "--object-format=sha256", "../other.git"]);
    anna.git(&["remote", "set-url", "origin", "../other.git"]);
    turn_on(&anna);
    anna.ok("pad create Plan");
    assert_has(&failure(&anna), &["another hash"]);
}

#[test]
fn nobody_is_asked_for_anything() {
    let [anna] = Sandbox::clones(["anna"]);
    let ssh = anna.beside("ssh");
    let seen = anna.beside("seen");
    let note =
        format!("echo \"$* $GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE\" >>'{}'", seen.display());
    anna.script(
        &ssh,
        &format!("{note}; echo 'git@host: Permission denied (publickey).' >&2; exit 255"),
    );
    anna.git(&["config", "core.sshCommand", ssh.to_str().unwrap()]);
    anna.git(&["remote", "set-url", "origin", "ssh://git:secret@host.invalid/repo.git"]);
    turn_on(&anna);
    anna.ok("pad create Plan");
    let status = failure(&anna);
    assert_has(&status, &["Permission denied", "ssh agent or a credential helper"]);
    assert!(!status.contains("secret"));
    assert_has(&std::fs::read_to_string(seen).unwrap(), &["-o BatchMode=yes", " 0 never"]);
}

#[test]
fn a_new_clone_is_told_how_to_get_the_data_until_it_has_asked() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    let way_in = "padlog sync --pull-only origin";
    assert_has(&bob.fails(4, "pad read 1"), &[way_in]);
    assert_has(&bob.run("status").stderr, &[way_in]);
    assert_has(&said(&bob.without("PADLOG_SESSION"), "SessionStart", json!({})), &[way_in]);
    bob.ok("sync --pull-only origin");
    assert!(!bob.fails(4, "pad read 1").contains("sync"));
    anna.ok("fact one");
    assert!(!anna.fails(4, "pad read 1").contains("sync"));
    assert!(!Sandbox::new().fails(4, "pad read 1").contains("sync"));
}
