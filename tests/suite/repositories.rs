//! The same behaviour in every kind of checkout.

use std::os::unix::fs::MetadataExt;

use crate::sandbox::{PLAN, Sandbox, assert_has, column, draft_in};

/// Writes and reads from `here`, and has git in `store` confirm it, before and after `git gc`.
#[track_caller]
fn check(here: &Sandbox, store: &Sandbox) {
    assert_eq!(here.json("pad create Plan --text one")["id"], 1);
    store.git(&["gc", "-q"]);
    here.ok("pad append 1 --text two --revision 1");
    here.fails(3, "pad append 1 --text three --revision 1");
    assert_eq!(here.json("pad create Second")["id"], 2);
    assert_eq!(here.body(1), "one\ntwo\n");
    assert_eq!(column(&here.json("pad find two"), "id"), serde_json::json!([1]));
    assert_eq!(
        store.git(&["log", "--format=%an %s", "refs/padlog/pads/1"]),
        "anna r2 append: two\nanna r1 create: Plan\n"
    );
    store.assert_sound();
}

#[test]
fn subdirectory() {
    let repo = Sandbox::new();
    repo.write("deep/er/file", "");
    check(&repo.at("deep/er"), &repo);
    assert_has(
        &Sandbox::outside().ok(&format!("pad list -C {}/deep", repo.dir.display())),
        &["Plan"],
    );
}

#[test]
fn linked_worktree() {
    let repo = Sandbox::new();
    check(&repo.worktree("feature"), &repo);
    let head = repo.git(&["rev-parse", "HEAD"]);
    assert_has(
        &repo.git(&["log", "-1", "--format=%(trailers)", "refs/padlog/pads/1"]),
        &["Padlog-Branch: feature\n", &head],
    );
    repo.git(&["worktree", "remove", "../feature"]);
    assert_eq!(repo.body(1), "one\ntwo\n");
}

#[test]
fn worktree_of_a_bare_repository() {
    let repo = Sandbox::new();
    repo.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    let bare = repo.at("../bare.git");
    check(&bare.worktree("feature"), &bare);
    assert_eq!(bare.body(1), "one\ntwo\n");
}

#[test]
fn submodule() {
    let (outer, inner) = (Sandbox::new(), Sandbox::new());
    outer.git(&["submodule", "-q", "add", inner.dir.to_str().unwrap(), "inner"]);
    check(&outer.at("inner"), &outer.at("inner"));
    outer.fails(4, "pad read 1");
}

#[test]
fn shallow_clone() {
    let repo = Sandbox::new();
    repo.commit("second", "");
    repo.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", repo.dir.display()),
        "../shallow",
    ]);
    check(&repo.at("../shallow"), &repo.at("../shallow"));
}

#[test]
fn unborn_head() {
    let repo = Sandbox::unborn(&[]);
    check(&repo, &repo);
}

#[test]
fn sha256() {
    let repo = Sandbox::unborn(&["--object-format=sha256"]);
    check(&repo, &repo);
    check(&repo.with("PADLOG_STORE", "../store"), &repo.at("../store"));
}

/// Reftable came with git 2.45. CI must have it; elsewhere the test steps aside.
fn reftable() -> Option<Sandbox> {
    Sandbox::new().has_reftable().then(|| Sandbox::unborn(&["--ref-format=reftable"]))
}

#[test]
fn reftable_repository() {
    let Some(repo) = reftable() else { return };
    repo.script(
        &repo.dir.join(".git/hooks/reference-transaction"),
        "! grep -q refs/padlog/ || [ -z \"$LC_ALL\" ]",
    );
    check(&repo.with("GIT_NAMESPACE", "elsewhere"), &repo);
    assert_has(&repo.git(&["log", "-1", "refs/padlog/pads/1"]), &["Padlog-Branch: main\n"]);
    assert!(!repo.dir.join(".git/refs/padlog").exists());
}

#[test]
fn reftable_loses_no_append() {
    let Some(repo) = reftable() else { return };
    repo.commit("README.md", "");
    crate::concurrency::append_beside_maintenance(&repo, 6, 5);
}

#[test]
fn inside_git_hooks() {
    let repo = Sandbox::new();
    repo.ok("pad create Hooks");
    for hook in ["pre-commit", "post-commit", "pre-receive"] {
        repo.script(
            &repo.dir.join(".git/hooks").join(hook),
            &format!("exec padlog pad append 1 --text {hook}"),
        );
    }
    repo.worktree("feature").commit("file", "");
    // A push runs its hook with new objects in quarantine, and ours must not end up there.
    repo.git(&["clone", "-q", ".", "../clone"]);
    repo.at("../clone").commit("pushed", "");
    repo.at("../clone").git(&["push", "-q", "origin", "HEAD:refs/heads/pushed"]);
    assert_eq!(repo.body(1), "pre-commit\npost-commit\npre-receive\n");
    repo.assert_sound();
}

#[test]
fn git_dir_and_namespace_in_the_environment() {
    let repo = Sandbox::new();
    check(&repo.at("..").with("GIT_DIR", "repo/.git").with("GIT_NAMESPACE", "elsewhere"), &repo);
}

#[test]
fn separate_store() {
    let repo = Sandbox::new();
    repo.git(&["config", "padlog.store", "../store.git"]);
    let feature = repo.worktree("feature");
    feature.write("deep/file", "");
    assert_eq!(repo.ok("pad list"), "");
    assert!(!repo.beside("store.git").exists(), "a read creates nothing");
    check(&feature.at("deep").with("GIT_DIR", repo.dir.join(".git")), &repo.at("../store.git"));
    assert_eq!(repo.body(1), "one\ntwo\n");
    assert_eq!(repo.git(&["for-each-ref", "refs/padlog"]), "");
    assert!(!repo.dir.join(".git/padlog").exists());
}

#[test]
fn a_directory_in_use_is_never_made_a_store() {
    let repo = Sandbox::new();
    let before = repo.users_state();
    assert_has(&repo.with("PADLOG_STORE", ".").fails(6, "pad create Plan"), &["neither empty nor"]);
    assert_eq!(repo.users_state(), before);
}

#[test]
fn outside_a_repository() {
    let outside = Sandbox::outside();
    let error = outside.pipe("pad create Plan", "precious").fails(6);
    assert_has(&error, &["not inside a git repository", "git init"]);
    assert_eq!(draft_in(&error), "precious");
}

#[test]
fn read_only_store() {
    let repo = Sandbox::with_plan().read_only();
    assert_eq!(repo.body(1), PLAN);
    for read in ["list", "find pkce", "history 1", "diff 1"] {
        assert_has(&repo.ok(&format!("pad {read}")), &["r1"]);
    }
    assert_has(&repo.fails(6, "pad append 1 --text more"), &["read-only", "MCP tools"]);
    repo.with("PADLOG_STORE", repo.beside("tmp/store")).ok("pad create Elsewhere");
}

#[test]
fn unknown_repository_formats_are_refused() {
    for (setting, named) in [("futureThing = true", "futurething"), ("refStorage = tape", "tape")] {
        let repo = Sandbox::new();
        repo.write(
            ".git/config",
            format!("[core]\nrepositoryformatversion = 1\n[extensions]\n{setting}\n"),
        );
        assert_has(&repo.fails(6, "pad create Plan"), &[named, "upgrade padlog"]);
    }
}

#[test]
fn a_shared_repository_stays_shared() {
    let repo = Sandbox::unborn(&["--shared=group"]);
    repo.shell("umask 077; padlog pad create Plan; padlog pad list").ok();
    for path in repo.shell("find .git/padlog .git/refs/padlog .git/objects/??").ok().lines() {
        let mode = std::fs::metadata(repo.dir.join(path)).unwrap().mode();
        assert_eq!(mode & 0o070, (mode & 0o700) >> 3, "{path}");
    }
}
