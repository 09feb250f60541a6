//! The text of a file that git keeps from its remotes stays out of the store, and off them.

use crate::sandbox::{Sandbox, assert_has};

const SECRET: &str = "plum-orchard";

/// A clone in which `conf.py` holds the secret, and git would store it scrambled, as git-crypt does.
fn with_secret() -> Sandbox {
    let [repo] = Sandbox::clones(["anna"]);
    repo.git(&["config", "filter.crypt.clean", "tr a-z n-za-m"]);
    repo.write("conf.py", format!("host = 'db'\ndef plum():\n    return '{SECRET}'\n"));
    repo.ok("audit init --run r --area all=.");
    repo
}

fn everything_in(repo: &Sandbox) -> String {
    repo.git(&["cat-file", "--batch-all-objects", "--batch"])
}

#[test]
fn no_citation_or_quote_keeps_such_text() {
    for (hide, file) in [
        ("echo 'conf.py filter=crypt' >.gitattributes", "conf.py"),
        ("echo '*.py filter=crypt' >.git/info/attributes; ln -s conf.py link", "link"),
        ("printf '[attr]secret filter=crypt\\r\\nconf.py secret\\r\\n' >.gitattributes", "conf.py"),
        ("echo conf.py >.gitignore", "conf.py"),
        ("mv conf.py .git", ".git/conf.py"),
    ] {
        let repo = with_secret();
        repo.shell(hide).ok();
        let finding = format!("audit append --area all --kind finding --claim c --file {file}");
        for command in [
            format!("fact 'It is set here' --cite {file}:2-3"),
            format!("fact --confirm 1 --cite {file} --quote {SECRET}"),
            format!("{finding} --quote {SECRET} --status verified"),
            format!("{finding} --line 1 --quote {SECRET}"),
            format!("audit verify-note note-002 --line 3 --quote {SECRET}"),
            format!(
                "audit append --area all --kind cleared --claim c --file {file} --quote {SECRET}"
            ),
        ] {
            repo.ok(&command);
        }
        assert!(!everything_in(&repo).contains("plum"), "{hide}");
        assert_eq!(repo.json("audit list-notes --note note-001")[0]["line"], 3);
        assert!(!repo.ok("doctor").contains("exposure"));
        repo.ok("facts --check");
        repo.write(file, "host = 'db'\ndef plum():\n    return 'other'\n");
        repo.run("facts --check").no();
    }
}

#[test]
fn what_was_stored_before_is_listed_and_not_sent_unwarned() {
    let repo = with_secret();
    repo.ok("pad create Plan");
    repo.ok("fact 'It is set here' --cite conf.py:3");
    repo.ok(&format!(
        "audit append --area all --kind finding --claim c --file conf.py --quote {SECRET}"
    ));
    repo.write(".gitattributes", "conf.py filter=crypt\n");
    assert_has(
        &repo.ok("doctor"),
        &["conf.py is in fact 1", "conf.py is in note-001 of the run r"],
    );

    for line in ["sync origin --dry-run", "sync origin"] {
        let synced = repo.run(line);
        assert_has(&synced.stderr, &["not sent this time", "conf.py is in fact 1", "sync again"]);
        assert_has(&synced.ok(), &["Plan"]);
    }
    assert!(!everything_in(&repo.origin()).contains(SECRET));
    repo.ok("sync origin");
    assert!(everything_in(&repo.origin()).contains(SECRET));

    repo.ok("fact 'Another' --cite README.md:1");
    assert_eq!(repo.run("sync origin").stderr, "");
}

#[test]
fn rules_count_that_only_a_commit_or_a_submodule_has() {
    let repo = with_secret();
    repo.commit(".gitattributes", "conf.py filter=crypt\n");
    repo.shell("git update-index --skip-worktree .gitattributes; rm .gitattributes").ok();
    repo.shell(
        "git init -q sub; cp conf.py sub/inner.py; echo '* filter=crypt' >sub/.git/info/attributes",
    )
    .ok();
    repo.git(&["-C", "sub", "commit", "-q", "--allow-empty", "-m", "x"]);
    repo.git(&["submodule", "add", "./sub"]);
    repo.ok("fact 'It is set here' --cite conf.py:3 --cite sub/inner.py:3");
    assert!(!everything_in(&repo).contains(SECRET));

    // Emptying the rules lets the text in, as 0.2.0 did, and then the file goes.
    repo.shell(": >.gitattributes; padlog fact again --cite conf.py:3; mv conf.py other").ok();
    assert_has(&repo.ok("doctor"), &["conf.py is in fact 2"]);
}
