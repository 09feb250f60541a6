//! Saved work stays until it expires, is the very bytes, and arrives whole or not at all.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::collisions::{edit, two_worktrees};
use crate::sandbox::{Sandbox, assert_has, column};

fn end_session(place: &Sandbox) {
    let event = json!({"hook_event_name": "SessionEnd", "session_id": "s"});
    place.session("bob").pipe("hook claude", event.to_string()).ok();
}

fn read(place: &Sandbox, path: &str) -> String {
    fs::read_to_string(place.dir.join(path)).unwrap()
}

fn mode(place: &Sandbox, path: &str) -> u32 {
    fs::metadata(place.dir.join(path)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_session_that_ends_somewhere_else_keeps_what_it_handed_off() {
    for afterwards in ["true", "echo stray >stray", "echo stray >stray; padlog claim stray"] {
        let [anna, bob, repo] = two_worktrees();
        bob.ok("task feature");
        bob.commit("step", "one\n");
        bob.write("feature", "hours of work\n");
        bob.ok("handoff 'half done'");
        repo.git(&["worktree", "remove", "--force", "../bob"]);
        repo.session("bob").shell(afterwards).ok();
        end_session(&repo);

        assert_has(&repo.ok("status"), &["1 file: feature", "takeover bob --changes"]);
        let taken = anna.run("takeover bob --changes");
        assert_eq!(taken.stderr.contains("--saved 1"), afterwards.contains("claim"), "{taken}");
        assert_has(&taken.ok(), &["step"]);
        assert_eq!(anna.git(&["status", "--short"]), "?? feature\n", "{afterwards}");
        assert_eq!(read(&anna, "feature"), "hours of work\n");
    }
}

#[test]
fn a_later_save_leaves_the_earlier_one_to_be_had() {
    let [anna, bob, repo] = two_worktrees();
    bob.write("first", "1\n");
    bob.ok("handoff one");
    bob.shell("rm first; echo 2 >second").ok();
    bob.ok("handoff two");
    end_session(&bob);
    assert_eq!(fs::read_dir(repo.dir.join(".git/padlog/saved")).unwrap().count(), 2);

    assert_has(&anna.run("takeover bob --changes").stderr, &["(first)", "--saved 2"]);
    anna.ok("takeover bob --saved 2");
    assert_eq!(read(&anna, "first") + &read(&anna, "second"), "1\n2\n");
    assert_has(&anna.fails(2, "takeover bob --saved 3"), &["2 saves"]);
    repo.minute(20_000).ok("journal janitor");
    assert_eq!(fs::read_dir(repo.dir.join(".git/padlog/saved")).unwrap().count(), 0);
}

#[test]
fn a_draft_that_its_branch_has_moved_on_from_says_so() {
    for committed in ["draft", "final"] {
        let [anna, bob, _] = two_worktrees();
        bob.write("hack.py", "draft\n");
        edit(&bob, 20, "draft");
        bob.ok("handoff 'back soon'");
        bob.shell("rm hack.py").ok();
        edit(&bob, 20, committed);
        bob.commit("README.md", "another approach\n");
        bob.git(&["checkout", "-q", "--detach"]);
        anna.git(&["merge", "-q", "bob"]);

        let shown = anna.minute(90).run("takeover bob --changes");
        assert_has(&shown.stderr, &["saved 1h ago", "moved on since"]);
        // Half of a draft is worse than none, so one that conflicts does not come at all.
        assert_eq!(shown.code, if committed == "draft" { 0 } else { 3 });
        assert_eq!(anna.dir.join("hack.py").exists(), committed == "draft");
        assert_has(&read(&anna, "src/fare.rs"), &[committed]);
    }
}

#[test]
fn work_that_was_committed_since_is_not_listed_as_left() {
    let [anna, bob, repo] = two_worktrees();
    bob.write("feature", "work\n");
    bob.ok("handoff yours");
    bob.commit("feature", "work, finished\n");
    repo.git(&["worktree", "remove", "../bob"]);
    assert_eq!(column(&anna.json("status")["unfinished"], "files"), json!([[]]));
}

#[test]
fn the_bytes_come_whatever_git_would_store() {
    let [anna, bob, repo] = two_worktrees();
    // As with Git LFS, what this filter stores does not give the file back.
    repo.git(&["config", "filter.pointer.clean", "cksum"]);
    repo.git(&["config", "filter.pointer.smudge", "false"]);
    repo.git(&["config", "filter.pointer.required", "true"]);
    repo.write(".git/info/attributes", "*.bin filter=pointer\n*.txt text eol=crlf\n");
    let files =
        [("model.bin", "weights"), ("mixed.txt", "a\r\nb\n"), ("unix.txt", "a\n"), ("a\nb", "c")];
    for (path, content) in files {
        bob.write(path, content);
    }
    bob.ok("handoff yours");
    repo.git(&["worktree", "remove", "--force", "../bob"]);
    anna.ok("takeover bob --changes");
    for (path, content) in files {
        assert_eq!(read(&anna, path), content);
    }
}

#[cfg_attr(target_os = "macos", ignore = "its file system refuses such a name")]
#[test]
fn a_name_that_is_no_unicode_comes_too() {
    let [anna, bob, _] = two_worktrees();
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9");
    fs::write(bob.dir.join(name), "text").unwrap();
    bob.ok("handoff yours");
    anna.ok("takeover bob --changes");
    assert_eq!(fs::read(anna.dir.join(name)).unwrap(), b"text");
}

#[test]
fn one_odd_file_is_named_and_does_not_cost_the_rest() {
    for (setup, cause) in [
        ("rm README.md; mkfifo README.md", "README.md (a device, pipe or socket)"),
        ("mkdir ../modules; ln -s ../modules modules", "modules (a link to a folder outside"),
        ("git init -q inner", "inner/ (a repository"),
        ("dd if=/dev/null of=large bs=1048576 seek=11; git add large", "large (past the limit"),
        (
            "git config filter.no.clean false; git config filter.no.required true; echo 'odd filter=no' >../repo/.git/info/attributes; echo 1 >odd",
            "odd (git could not read it)",
        ),
    ] {
        let [anna, bob, repo] = two_worktrees();
        edit(&bob, 5, "bob");
        bob.shell(setup).ok();
        edit(&anna, 5, "anna");
        assert_has(&anna.run("collisions").no(), &["src/fare.rs:5"]);
        anna.git(&["checkout", "-q", "."]);

        let handed_off = bob.run("handoff yours");
        assert_has(&handed_off.stderr, &["skipped 1 file", cause]);
        assert_has(&handed_off.ok(), &["saved 1 file: src/fare.rs"]);
        assert!(fs::metadata(repo.dir.join(".git/padlog/saved/bob")).unwrap().len() < 5_000);
        assert_has(&anna.run("takeover bob --changes").stderr, &[cause]);
        assert_eq!(anna.git(&["status", "--short"]), " M src/fare.rs\n");
    }
}

#[test]
fn a_file_that_could_not_be_compared_is_never_clear() {
    let [anna, bob, _] = two_worktrees();
    bob.shell("dd if=/dev/null of=README.md bs=1048576 seek=300").ok();
    anna.write("README.md", "mine\n");
    let compared = anna.run("collisions");
    assert_has(&compared.stderr, &["bob is not compared", "both have changed README.md"]);
    assert_has(&compared.ok(), &["1 not compared"]);
}

#[test]
fn written_files_are_saved_before_installed_ones() {
    let [_, bob, _] = two_worktrees();
    for n in 0..5_010 {
        bob.write(&format!("node_modules/p{}/{n}.js", n / 100), "");
    }
    bob.write("src/new.rs", "larger than any of those");
    edit(&bob, 5, "bob");
    let saved = &bob.json("handoff yours")["saved"];
    assert_eq!((&saved["files_total"], &saved["skipped_total"]), (&json!(5_000), &json!(12)));
    assert!(
        saved["skipped"]
            .as_array()
            .unwrap()
            .iter()
            .all(|path| path.to_string().contains("node_modules"))
    );
}

#[test]
fn a_deleted_file_does_not_escape_the_limit() {
    let [anna, bob, repo] = two_worktrees();
    repo.git(&["config", "core.compression", "0"]);
    bob.shell("head -c 51000000 /dev/urandom >data").ok();
    bob.commit("README.md", "data\n");
    anna.git(&["merge", "-q", "bob"]);
    bob.shell("rm data").ok();
    bob.ok("handoff yours");
    assert!(fs::metadata(repo.dir.join(".git/padlog/saved/bob")).unwrap().len() < 5_000);
    anna.ok("takeover bob --changes");
    assert!(!anna.dir.join("data").exists());
}

#[test]
fn what_is_private_stays_private() {
    let [anna, bob, repo] = two_worktrees();
    repo.git(&["config", "core.sharedRepository", "all"]);
    bob.shell("umask 022; mkdir -m 700 keys; echo s | tee key keys/inner open >>README.md; chmod 600 key; chmod 640 README.md").ok();
    bob.ok("handoff yours");
    repo.git(&["worktree", "remove", "--force", "../bob"]);
    anna.shell("umask 022; padlog takeover bob --changes").ok();
    assert_eq!(mode(&repo, ".git/padlog/saved/bob"), 0o600);
    let modes = ["key", "keys/inner", "README.md", "open"].map(|path| mode(&anna, path));
    assert_eq!(modes, [0o600, 0o600, 0o640, 0o644]);
}

#[test]
fn files_and_folders_change_places() {
    let [anna, bob, _] = two_worktrees();
    bob.shell("mv src/fare.rs fare; rmdir src; mv fare src; rm README.md; mkdir README.md; ln -s ../src README.md/link").ok();
    bob.ok("handoff yours");
    anna.ok("takeover bob --changes");
    anna.shell("diff -r --exclude=.git . ../bob; test -L README.md/link").ok();
}

#[test]
fn a_link_where_the_taker_has_the_folder_is_left_out() {
    let [anna, bob, repo] = two_worktrees();
    repo.write(".git/info/exclude", "node_modules/\n");
    anna.write("node_modules/i.js", "1");
    bob.shell("ln -s /nowhere node_modules").ok();
    edit(&bob, 5, "bob");
    bob.ok("handoff yours");
    assert_has(&anna.run("takeover bob --changes").stderr, &["left out 1 file: node_modules"]);
    assert_eq!(anna.git(&["status", "--short"]), " M src/fare.rs\n");
}

#[test]
fn a_deleted_journal_leaves_the_caches_too() {
    for deletion in ["--session bob journal janitor", "journal clear --yes"] {
        let repo = Sandbox::new().minute(0);
        repo.ok("journal add note 'the word is zebrafishquux'");
        assert_has(&repo.ok("search zebrafishquux"), &["the word"]);
        repo.minute(100).ok(deletion);
        repo.minute(100_000).ok(deletion);
        assert_eq!(repo.shell("grep -rla zebrafishquux .git/padlog").stdout, "");
    }
}

#[test]
fn folders_and_links_change_places() {
    let to_link = "rm -r d; ln -s src d";
    let to_folder = "rm -f d; mkdir d; echo new >d/fare.rs";
    for (before, after) in [(to_folder, to_link), ("ln -s src d", to_folder)] {
        let [anna, bob, _] = two_worktrees();
        bob.shell(before).ok();
        bob.commit("note", "x\n");
        anna.git(&["merge", "-q", "bob"]);
        bob.shell(after).ok();
        bob.ok("handoff x");
        anna.ok("takeover bob --changes");
        assert_eq!(anna.git(&["status", "-suall"]), bob.git(&["status", "-suall"]));
        assert_eq!(read(&anna, "d/fare.rs"), read(&bob, "d/fare.rs"));
    }
}

#[test]
fn what_does_not_travel_is_named() {
    let [anna, bob, repo] = two_worktrees();
    repo.shell(
        "echo 'README.md merge=mine' >.git/info/attributes; git config merge.mine.driver true",
    )
    .ok();
    bob.shell("echo x >staged; git add staged; rm staged; echo bob >README.md; echo y >kept").ok();
    anna.write("README.md", "anna\n");
    assert_has(&bob.run("handoff x").stderr, &["staged (its change is in the index"]);
    assert_has(&anna.run("takeover bob --changes").stderr, &["README.md (its merge driver"]);
    assert_eq!(read(&anna, "kept"), "y\n");
}

#[test]
fn a_conflict_that_is_left_out_does_not_cost_the_rest() {
    let [anna, bob, _] = two_worktrees();
    anna.commit("both", "anna\n");
    bob.commit("both", "bob\n");
    bob.shell(
        "git -c user.name=b -c user.email=b@b merge anna || dd if=/dev/null of=both bs=1048576 seek=11; echo y >kept",
    )
    .ok();
    assert_has(&bob.ok("handoff x"), &["saved 1 file: kept"]);
}

#[test]
fn a_private_file_stays_private_through_a_rename() {
    let [anna, bob, _] = two_worktrees();
    anna.shell("chmod 600 src/fare.rs").ok();
    bob.shell("mv src/fare.rs src/price.rs; padlog handoff x").ok();
    anna.ok("takeover bob --changes");
    assert_eq!(mode(&anna, "src/price.rs"), 0o600);
}

#[test]
fn an_earlier_draft_never_goes_over_later_work() {
    let [anna, bob, _] = two_worktrees();
    bob.shell("echo 1 >draft; padlog handoff one; rm draft; padlog handoff two").ok();
    assert_has(&anna.run("takeover bob --changes").stderr, &["--saved 2"]);
    assert!(!anna.dir.join("draft").exists());

    bob.session("carl").shell("echo 1 >draft; padlog handoff one; echo 2 >draft").ok();
    bob.session("dora").ok("takeover carl --changes");
    assert_eq!(read(&bob, "draft"), "2\n");
}
