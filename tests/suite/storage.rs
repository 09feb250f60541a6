//! What is on disk, as plain git sees it and as people and accidents change it.

use std::fs;

use serde_json::json;

use crate::sandbox::{PLAN, Sandbox, assert_has, column};

const REF: &str = "refs/padlog/pads/1";

/// Commits `file` as the next `pad.md` of pad 1, with plain git.
fn commit_by_hand(repo: &Sandbox, file: &str, message: &str) {
    repo.write("../pad.md", file);
    let tree = repo
        .shell("printf '100644 blob %s\\tpad.md\\n' $(git hash-object -w ../pad.md) | git mktree")
        .ok();
    let commit = repo.git(&["commit-tree", tree.trim(), "-p", REF, "-m", message]);
    repo.git(&["update-ref", REF, commit.trim()]);
}

fn stored(repo: &Sandbox) -> String {
    repo.git(&["show", &format!("{REF}:pad.md")])
}

#[test]
fn plain_git_reads_the_history() {
    let repo = Sandbox::with_plan();
    repo.session("Bob")
        .ok("pad edit-section 1 findings --text 'Tokens last an hour.' --revision 1");
    repo.session("cleo").ok("pad append 1 --section Findings --text 'So do cookies.'");
    assert_eq!(
        repo.git(&["log", "--format=%an: %s", REF]),
        "cleo: r3 append: Findings\nBob: r2 edit-section: Findings\nanna: r1 create: OAuth rollout\n"
    );
    let blame = repo.git(&["blame", REF, "--", "pad.md"]);
    assert_has(blame.lines().find(|line| line.contains("an hour")).unwrap(), &["(Bob"]);
    assert!(stored(&repo).ends_with(&repo.body(1)));
}

#[test]
fn hostile_text_stays_text() {
    let repo = Sandbox::new();
    let forged = "x\n\nPadlog-Revision: 99\nPadlog-Format: 9";
    let eve = repo.session(&format!("<eve>\u{1b}[2J{forged}"));
    eve.pipe("pad create 'state: trash # \"x\"'", "---\nstate: trash\n---\n").ok();
    eve.ok(&format!("pad trash 1 --revision 1 --reason '{forged}'"));
    let history = repo.json("pad history 1");
    assert_eq!(column(&history, "revision"), json!([2, 1]));
    assert_eq!(column(&history, "state"), json!(["trash", "active"]));
    assert_eq!(
        (&history[0]["reason"], &history[0]["title"]),
        (&json!(forged), &json!("state: trash # \"x\""))
    );
    assert_eq!(
        repo.git(&["log", "-1", "--format=%(trailers:key=Padlog-Revision,valueonly)", REF]),
        "2\n\n"
    );
    assert!(!repo.git(&["log", REF]).contains('\u{1b}'));
    repo.assert_sound();
}

#[test]
fn a_commit_made_by_hand_is_a_revision_and_its_fields_survive() {
    let repo = Sandbox::with_plan();
    let edited =
        stored(&repo).replace("title: OAuth rollout", "title: 2027\nowner: [docs]") + "By hand.\n";
    commit_by_hand(&repo, &format!("\u{feff}{}", edited.replace('\n', "\r\n")), "Tidy up");
    repo.fails(3, "pad rename 1 New --revision 1");
    repo.ok("pad rename 1 New --revision 2");
    let history = repo.json("pad history 1");
    assert_eq!(column(&history, "actor"), json!(["anna", "Dev", "anna"]));
    assert_eq!(column(&history, "title"), json!(["New", "2027", "OAuth rollout"]));
    assert_has(&stored(&repo), &["owner:\n- docs\n"]);
    assert_eq!(repo.body(1), format!("{PLAN}By hand.\n"));
}

#[test]
fn a_newer_format_is_refused_and_never_rewritten() {
    let repo = Sandbox::with_plan();
    commit_by_hand(&repo, &stored(&repo), "r2 future\n\nPadlog-Format: 2\nPadlog-Revision: 2");
    let tip = repo.git(&["rev-parse", REF]);
    for command in ["pad read 1", "pad append 1 --text more"] {
        assert_has(&repo.fails(6, command), &["upgrade padlog"]);
    }
    assert_eq!(repo.git(&["rev-parse", REF]), tip);
}

#[test]
fn a_damaged_pad_does_not_take_the_others_down() {
    let repo = Sandbox::with_plan();
    repo.ok("pad create Whole");
    commit_by_hand(&repo, "no front matter", "Break it");
    repo.write(".git/refs/padlog/pads/3", "");
    let listed = repo.run("pad list");
    assert_has(&listed.stderr, &["pad 1", "pad 3"]);
    assert_has(&listed.ok(), &["#2 Whole"]);
    assert_has(
        &repo.fails(6, "pad append 1 --text more"),
        &["front matter", "padlog doctor --fix"],
    );
    assert_eq!(repo.json("pad create Next")["id"], 4);
}

#[test]
fn caches_are_safe_to_corrupt_and_follow_the_refs() {
    let repo = Sandbox::with_plan();
    repo.ok("pad rename 1 Renamed");
    let found = repo.json("pad find renamed");
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |bytes| bytes.iter().map(|byte| if *byte == b'n' { b'X' } else { *byte }).collect(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |_| vec![0xff; 64],
    ];
    for damage in damages {
        for entry in fs::read_dir(repo.dir.join(".git/padlog/cache")).unwrap() {
            let path = entry.unwrap().path();
            fs::write(&path, damage(fs::read(&path).unwrap())).unwrap();
        }
        assert_eq!(repo.json("pad find renamed"), found);
    }
    repo.git(&["update-ref", REF, &format!("{REF}^")]);
    assert_eq!(repo.json("pad find renamed"), json!([]));
    assert_eq!(repo.json("pad list")[0]["title"], "OAuth rollout");
}

#[test]
fn an_empty_object_file_is_repaired_by_the_write_that_needs_it() {
    let repo = Sandbox::with_plan();
    repo.write("../next", stored(&repo) + "more\n");
    let id = repo.git(&["hash-object", "../next"]);
    repo.write(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim()), "");
    repo.ok("pad append 1 --text more");
    assert_eq!(repo.git(&["rev-parse", &format!("{REF}:pad.md")]), id);
    repo.assert_sound();
}

#[test]
fn a_twin_is_named_by_its_key() {
    let (repo, other) = (Sandbox::with_plan(), Sandbox::new());
    let key = other.json("pad create Twin")["key"].as_str().unwrap().to_owned();
    repo.git(&[
        "fetch",
        "-q",
        other.dir.to_str().unwrap(),
        &format!("{REF}:refs/padlog/pads/{key}"),
    ]);
    assert_eq!(repo.json(&format!("pad append {key} --text more"))["title"], "Twin");
    assert_eq!(repo.json("pad read 1")["title"], "OAuth rollout");
    assert_has(
        &repo.ok("pad list"),
        &[
            &format!("#{key} Twin"),
            &format!("#{} OAuth", repo.json("pad read 1")["key"].as_str().unwrap()),
        ],
    );
}
