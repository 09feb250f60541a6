//! Sync and the remote: naming it, racing on it, and what it may hold.

use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::sandbox::daemon::{Daemon, kill_group};
use crate::sandbox::{Sandbox, assert_has, column, in_parallel, wait_until};

#[test]
fn the_remote_is_never_guessed() {
    let [anna] = Sandbox::clones(["anna"]);
    anna.ok("pad create Plan");
    assert_has(&anna.fails(2, "sync"), &["never guesses", "padlog sync origin"]);
    assert_has(&anna.fails(2, "sync upstream"), &["no remote \"upstream\"", "remotes: origin"]);
    anna.git(&["remote", "add", "gone", "../gone.git"]);
    anna.git(&["config", "padlog.remote", "gone"]);
    assert_has(&anna.fails(6, "sync"), &["git ls-remote gone"]);
    anna.git(&["push", "-q", "origin", "--all"]);
    assert_eq!(anna.origin().refs(""), "");
    assert_has(&anna.ok("sync ../origin.git"), &["1 sent"]);
    anna.git(&["config", "padlog.remote", "origin"]);
    assert_eq!(anna.ok("sync"), "origin: nothing new, 1 unchanged\n");
}

#[test]
fn the_users_settings_make_sync_touch_nothing_else() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    bob.commit("new.txt", "new\n");
    bob.git(&["tag", "theirs"]);
    bob.git(&["push", "-q", "--tags", "origin", "main"]);
    anna.git(&["tag", "-am", "ours", "ours"]);
    for setting in
        ["fetch.prune", "fetch.pruneTags", "push.followTags", "remote.origin.mirror", "fetch.all"]
    {
        anna.git(&["config", setting, "true"]);
    }
    for hook in ["pre-push", "reference-transaction"] {
        anna.script(&anna.dir.join(".git/hooks").join(hook), "exit 1");
    }
    let others =
        |repo: &Sandbox| repo.git(&["for-each-ref", "refs/heads", "refs/tags", "refs/remotes"]);
    let before = [&anna, &anna.origin()].map(others);
    for clone in [&bob, &anna] {
        clone.ok("fact one");
        clone.ok("sync origin");
    }
    assert_eq!([&anna, &anna.origin()].map(others), before);
}

#[test]
fn clones_that_push_at_once_all_land() {
    for over_daemon in [false, true] {
        let clones = Sandbox::clones(["anna", "bob"]);
        let _daemon = over_daemon.then(|| Daemon::start(&clones));
        clones[0].ok("pad create Log");
        clones.iter().for_each(|clone| drop(clone.ok("sync origin")));
        in_parallel(2, |n| {
            for round in 0..6 {
                clones[n].ok(&format!("pad append 1 --text line-{n}-{round}"));
                clones[n].ok(&format!("fact fact-{n}-{round}"));
                clones[n].ok("sync origin");
            }
        });
        let carl = clones[0].another_clone("carl");
        carl.ok("sync origin");
        assert_eq!(carl.body(1).lines().count(), 12);
        assert_eq!(carl.json("facts").as_array().unwrap().len(), 12);
    }
}

#[test]
fn a_push_that_loses_a_race_is_merged_and_retried() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.ok("fact from anna");
    bob.ok("fact from bob");
    // Bob pushes between her fetch and her push, and she writes meanwhile, as no lock is held.
    let pack = anna.beside("receive-pack");
    anna.script(&pack, "mkdir ../raced 2>/dev/null && { padlog -C ../bob sync origin; padlog fact meanwhile; } >&2 </dev/null\nexec git receive-pack \"$@\"");
    anna.git(&["config", "remote.origin.receivepack", pack.to_str().unwrap()]);
    assert_has(&anna.ok("sync origin"), &["merged     facts", "sent       facts"]);
    bob.ok("sync origin");
    assert_has(&bob.ok("facts"), &["from anna", "from bob", "meanwhile"]);
}

#[test]
fn a_refused_push_is_reported() {
    let [anna] = Sandbox::clones(["anna"]);
    anna.ok("fact one");
    anna.ok("pad create Plan");
    anna.script(&anna.beside("origin.git/hooks/update"), "test \"$1\" != refs/padlog/shared/facts");
    assert_has(
        &anna.run("sync origin").no(),
        &["sent       pad #1", "shared/facts: the push failed", "hook declined"],
    );
}

#[test]
fn a_wiped_remote_deletes_nothing_and_is_filled_again() {
    for over_daemon in [false, true] {
        let clones = Sandbox::clones(["anna", "bob"]);
        let _daemon = over_daemon.then(|| Daemon::start(&clones));
        let [anna, bob] = &clones;
        anna.ok("pad create Plan");
        anna.ok("fact one");
        for clone in [anna, bob, anna] {
            clone.ok("sync origin");
        }
        let (theirs, ours) = (anna.origin().refs(""), bob.refs("pads"));
        anna.origin().shell("git for-each-ref --format='delete %(refname)' refs/padlog | git update-ref --stdin; git gc -q --prune=now").ok();
        assert_has(&bob.ok("sync origin"), &["2 sent"]);
        assert_eq!((anna.origin().refs(""), bob.refs("pads")), (theirs, ours));
    }
}

#[test]
fn what_is_bad_is_skipped_and_the_rest_comes() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.ok("pad create Good");
    anna.ok("sync origin");
    let script = r#"
        export GIT_AUTHOR_NAME=x GIT_AUTHOR_EMAIL=x@x GIT_COMMITTER_NAME=x GIT_COMMITTER_EMAIL=x@x
        uid() { printf '%032d' "$1"; }
        pad() { printf -- '---\nuid: "%s"\ntitle: T\nstate: active\ncreated_at: 2026-01-01T00:00:00Z\n---\n' "$(uid "$1")"; }
        blob() { git hash-object -w --stdin; }
        put() { git update-ref "refs/padlog/shared/$1" "$(git commit-tree -m "${3:-hand}" "$(printf "$2" | git mktree)")"; }
        put "pads/2-$(uid 2)" "100644 blob $(echo no front matter | blob)\tpad.md"
        put "pads/3-$(uid 3)" "120000 blob $(pad 3 | blob)\tpad.md"
        put "pads/4-$(uid 4)" "100644 blob $({ pad 4; head -c 1000001 /dev/zero | tr '\0' x; } | blob)\tpad.md"
        put "pads/5-$(uid 5)" "100644 blob $(pad 6 | blob)\tpad.md"
        put "pads/7-$(uid 7)" "100644 blob $(pad 7 | blob)\tpad.md" "$(printf 'r1\n\nPadlog-Format: 2')"
        put "pads/8-$(uid 8)" "100644 blob $(pad 8 | blob)\tpad.md\n100644 blob $(pad 8 | blob)\trun.sh"
        put "pads/9-$(uid 9)" "100644 blob $(pad 9 | blob)\tpad.md\n100644 blob $(pad 9 | blob)\t.git"
        put "pads/18446744073709551615-$(uid 10)" "100644 blob $(pad 10 | blob)\tpad.md"
        git update-ref "refs/padlog/shared/pads/11-$(uid 11)" "$(pad 11 | blob)"
        put "pads/12-$(uid 12)" "100644 blob $(pad 12 | blob)\tpad.md"
        put facts "100644 blob $(echo '{' | blob)\tfacts.jsonl"
        put journals/eve "100644 blob $(echo x | blob)\tjournal.md"
        put "audits/$(uid 13)" "100644 blob $(echo '{}' | blob)\tnotes.jsonl"
    "#;
    anna.origin().shell(script).ok();
    bob.ok("fact ours");
    let remote = anna.origin().refs("");
    let report = bob.run("sync origin").no();
    assert_has(
        &report,
        &[
            "no front matter",
            "not a plain file",
            "1,000,000 bytes",
            "holds the uid",
            "upgrade padlog",
            "run.sh",
            "git finds it malformed",
            "out of range",
            "not a commit",
            "line 1 of facts.jsonl",
            "no document has such a name",
            "no inventory.json",
            "git push origin :refs/padlog/shared/facts",
            "2 received",
            "12 skipped",
        ],
    );
    assert_eq!(bob.json("pad list").as_array().unwrap().len(), 2);
    assert_eq!(
        [1, 12].map(|id| bob.json(&format!("pad read {id}"))["title"].clone()),
        ["Good", "T"]
    );
    assert_eq!(column(&bob.json("facts"), "body"), json!(["ours"]));
    assert_eq!(anna.origin().refs(""), remote);
    bob.assert_sound();
}

#[test]
fn an_interrupted_sync_is_finished_by_the_next() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    for n in 0..20 {
        anna.ok(&format!("pad create P{n}"));
    }
    anna.ok("sync origin");
    bob.ok("fact ours");
    // Killed with its git as the first pad lands, and as if in the middle of a fetch.
    let mut child =
        bob.command(crate::sandbox::BINARY, &["sync", "origin"]).process_group(0).spawn().unwrap();
    wait_until(|| bob.dir.join(".git/refs/padlog/pads/1").exists());
    kill_group(&mut child);
    let uid = anna.json("pad append 1 --text more")["uid"].as_str().unwrap().to_owned();
    anna.ok("sync origin");
    bob.write(".git/padlog/fetching", "");
    bob.write(&format!(".git/refs/padlog/fetched/origin/pads/1-{uid}.lock"), "");

    bob.ok("sync origin");
    anna.ok("sync origin");
    assert_eq!((bob.refs("pads"), bob.refs("facts")), (anna.refs("pads"), anna.refs("facts")));
    bob.assert_sound();
}

#[test]
fn other_kinds_of_store_sync_too() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    let bob = bob.with("PADLOG_STORE", bob.beside("store.git"));
    anna.origin().git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", anna.origin().dir.display());
    anna.git(&["clone", "-q", "--filter=blob:none", "--depth=1", &url, "../partial"]);
    let format: &[_] = if anna.has_reftable() { &["--ref-format=reftable"] } else { &[] };
    anna.git(&[&["clone", "-q", &url, "../reftable"], format].concat());
    let clones = [anna.clone(), bob.clone(), anna.at("../partial"), anna.at("../reftable")];
    for (n, clone) in clones.iter().enumerate() {
        clone.ok(&format!("fact number {n}"));
        clone.ok("sync origin");
    }
    for clone in &clones {
        clone.ok("sync origin");
        assert_eq!(clone.json("facts").as_array().unwrap().len(), 4);
    }
    assert_eq!(bob.refs(""), "");
}

#[test]
fn the_number_of_git_processes_is_fixed() {
    let [anna] = Sandbox::clones(["anna"]);
    let real = anna.shell("command -v git").ok();
    std::fs::create_dir(anna.beside("bin")).unwrap();
    anna.script(&anna.beside("bin/git"), &format!("echo >>../calls\nexec {} \"$@\"", real.trim()));
    for pads in [1, 30] {
        (0..pads).for_each(|_| drop(anna.ok("pad create Plan")));
        let calls = || {
            anna.shell(": >../calls; PATH=../bin:$PATH padlog sync origin >&2; wc -l <../calls")
                .ok()
        };
        assert_eq!([calls(), calls()].map(|count| count.trim().to_owned()), ["4", "2"]);
    }
}
