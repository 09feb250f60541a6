//! The board: each line's state, what counts as merged, and the order to merge in.

use expect_test::expect;
use serde_json::{Value, json};

use crate::collisions::{edit, numbered, two_worktrees};
use crate::sandbox::{Dice, Sandbox, assert_has, column, setting};

/// A repository in which shell scripts can commit.
pub fn project() -> Sandbox {
    let repo = Sandbox::new();
    repo.shell("git config user.name Dev; git config user.email dev@example.com").ok();
    repo.write("other", numbered("other"));
    repo.commit("src/fare.rs", &numbered("fare"));
    repo
}

/// Commits what `script` does on `branch`, which starts from `main` if it is new.
pub fn commit_on(repo: &Sandbox, branch: &str, script: &str) {
    repo.shell(&format!(
        "git switch -q {branch} || git switch -qc {branch} main; {script}; git add -A; git commit -qm 'On {branch}'; git switch -q main"
    ))
    .ok();
}

pub fn set(line: usize, text: &str) -> String {
    format!("perl -pi -e 's/.*/{text}/ if $.=={line}' src/fare.rs")
}

#[track_caller]
fn row(repo: &Sandbox, branch: &str) -> Value {
    let rows = repo.json("board --all");
    let found = rows.as_array().unwrap().iter().find(|row| row["branch"] == branch);
    found.unwrap_or_else(|| panic!("{branch} is not in {rows}")).clone()
}

#[test]
fn a_morning_s_board() {
    let repo = project().with("GIT_COMMITTER_DATE", "2026-03-01T09:00:00Z").minute(0);
    let agent = |name: &str, minute, script: &str| {
        repo.worktree(name).session(name).minute(minute).shell(script).ok();
    };
    agent("ask", 0, "padlog task 'add refunds'; padlog journal add question 'partial ones too?'");
    agent("died", 0, "padlog task 'test fares'; echo x >test.rs");
    agent("busy", 59, "padlog task 'rename things'");
    agent(
        "cap",
        0,
        &format!("padlog task 'cap the fare'; {}; git commit -qam Cap; padlog done", set(5, "cap")),
    );
    commit_on(&repo, "rival", &set(5, "rival"));
    commit_on(&repo, "docs", "echo docs >docs");
    let shown = repo.minute(60).ok("board").replace(repo.beside("").to_str().unwrap(), "");
    expect![[r#"
        waiting   ask: add refunds
                  in ask, 1h ago
                  ask is waiting  [question] partial ones too?
        stalled   died: test fares
                  1 uncommitted file, in died, 1h ago
                  died has left it
                  padlog takeover died --changes
        unmerged  cap: cap the fare
                  1 commit ahead, in cap, 1h ago
                  cap has signed off
                  conflicts with rival in src/fare.rs
        unmerged  docs: On docs
                  1 commit ahead, 1h ago
        unmerged  rival: On rival
                  1 commit ahead, 1h ago
                  conflicts with cap in src/fare.rs
        working   busy: rename things
                  in busy, 1h ago
                  busy is at work
        idle      main: src/fare.rs
                  in repo, 1h ago

        Merge in this order: cap, docs
        rival will conflict with cap in src/fare.rs

        The base is main.
    "#]]
    .assert_eq(&shown.replace("just now", "1h ago"));
    assert_has(
        &repo.minute(60).ok("status"),
        &["waiting   ask", "takeover died", "unmerged  cap: cap the fare"],
    );

    repo.minute(60).ok("ping --all 'main is frozen'");
    assert_eq!(row(&repo.minute(60), "ask")["state"], "waiting");
    repo.minute(60).ok("ping ask yes");
    assert_eq!(row(&repo.minute(60), "ask")["state"], "idle");
}

#[test]
fn merged_is_told_from_every_way_that_it_is_not() {
    let feature = "seq -f 'new line %g' 20 >>src/fare.rs";
    let squash = "git merge -q --squash x; git commit -qm Squash";
    let resolve = "echo theirs >>src/fare.rs; git commit -qam Other; git merge --squash x || perl -ni -e 'print unless /^[<=>]/' src/fare.rs; git commit -qam Squash";
    let on_x = |script: &str| {
        format!("git switch -q x; {script}; git commit -qam More; git switch -q main")
    };
    let rewrite = "seq 9 >src/fare.rs; git commit -qam Rewrite";
    for (work, then, expected) in [
        (feature, "true".to_owned(), "unmerged"),
        (feature, format!("git merge -q --no-ff --no-edit x; {rewrite}"), "certain"),
        (feature, "git merge -q x".into(), "certain"),
        (feature, format!("{squash}; {rewrite}"), "certain"),
        (feature, format!("{resolve}; {rewrite}"), "probable"),
        (
            feature,
            format!(
                "{}; echo y >y; git add y; git commit -qm y; git cherry-pick ..x; {rewrite}",
                on_x("seq 30 >>other")
            ),
            "certain",
        ),
        (
            feature,
            format!("{squash}; git switch -q x; git merge -q --no-edit main; git switch -q main"),
            "certain",
        ),
        (feature, format!("{squash}; {}", on_x("echo later >>other")), "unmerged"),
        (feature, format!("{resolve}; {}", on_x("echo later >>src/fare.rs")), "unmerged"),
        (feature, format!("{}; git cherry-pick -x x~", on_x("echo later >>other")), "unmerged"),
        (feature, format!("{squash}; git revert --no-edit HEAD"), "unmerged"),
        (feature, format!("{squash}; git revert -n HEAD; git commit -qm Oops"), "unmerged"),
        (
            feature,
            "git merge -q --no-ff --no-edit x; git revert --no-edit -m1 HEAD".into(),
            "unmerged",
        ),
        (
            feature,
            format!("{squash}; git revert --no-edit HEAD; git revert --no-edit HEAD"),
            "certain",
        ),
        (
            "perl -pi -e 's/$/\\nimport os/ if $.==3' other",
            "perl -pi -e 's/$/\\nimport os/ if $.==20' other; git commit -qam Alike".into(),
            "unmerged",
        ),
        (
            "perl -pi -e 's/line/row/ if $.==3' other",
            "perl -pi -e 's/line/rank/ if $.==3' other; git commit -qam Rival".into(),
            "unmerged",
        ),
        (
            "perl -ni -e 'print unless 3..9' other",
            "perl -pi -e 's/line/row/ if 3..9' other; git commit -qam Rival".into(),
            "unmerged",
        ),
        ("perl -ni -e 'print unless 3..9' other", squash.into(), "certain"),
        ("rm other", "git mv other moved; git commit -qm Move".into(), "unmerged"),
        ("chmod +x other; printf '\\0' >image", squash.into(), "certain"),
        ("git mv other moved", squash.into(), "certain"),
        (feature, format!("{}; git merge -q x; git revert --no-edit HEAD~", on_x("echo typo >>other")), "unmerged"),
        ("perl -ni -e 'print unless 5..14' other", "perl -ni -e 'print unless 5..12' other; git commit -qam Fewer".into(), "unmerged"),
        (feature, format!("{}; git merge -q --squash x; git checkout HEAD other; git commit -q --no-edit", on_x("seq 9 >>other")), "probable"),
        (
            "seq -f 'shared %g' 10 >new; echo mine >>new",
            "git switch -qc y; seq -f 'shared %g' 10 >new; echo theirs >>new; git add new; git commit -qm Sibling; git switch -q main; git merge -q --no-ff --no-edit y".into(),
            "unmerged",
        ),
    ] {
        let repo = project();
        commit_on(&repo, "x", work);
        repo.shell(&then).ok();
        let row = row(&repo, "x");
        let found = match row["merged"]["certain"].as_bool() {
            Some(is_certain) => {
                if is_certain {
                    "certain"
                } else {
                    "probable"
                }
            }
            None => row["state"].as_str().unwrap(),
        };
        assert_eq!(found, expected, "{work}; {then}");
    }
}

#[test]
fn a_branch_that_has_not_begun_is_not_merged_and_a_merge_is_named() {
    let repo = project();
    repo.worktree("fresh");
    commit_on(&repo, "x", "echo x >x");
    repo.shell("git merge -q --no-ff --no-edit x").ok();
    let merge = repo.git(&["rev-parse", "HEAD"]);
    repo.commit("later", "");
    repo.at("../fresh").git(&["merge", "-q", "main~"]);
    assert_eq!(row(&repo, "fresh")["state"], "idle");
    assert_eq!(row(&repo, "x")["merged"]["commit"], merge.trim());
    assert_has(&repo.ok("board x"), &["merged by", "On x", "Files:\n  x"]);
}

#[test]
fn git_merges_in_the_printed_order() {
    let mut held = 0;
    for case in 0..setting("PADLOG_TEST_CASES", 8) {
        let mut dice = Dice::new(case);
        let repo = project();
        let mut stacks = Vec::new();
        for n in 0..8 {
            if n > 0 && dice.below(4) == 0 {
                let parent = dice.below(n);
                repo.git(&["branch", &format!("b{n}"), &format!("b{parent}")]);
                stacks.push([parent, n].map(|n| format!("b{n}")));
            }
            let edits: Vec<_> = (0..=dice.below(2))
                .map(|_| set(1 + 3 * dice.below(9), &format!("by {n}")))
                .collect();
            commit_on(&repo, &format!("b{n}"), &edits.join("; "));
        }
        commit_on(&repo, "main", &set(1 + 3 * dice.below(9), "by main"));
        let rows = repo.json("board");
        let mut rows: Vec<_> =
            rows.as_array().unwrap().iter().filter(|row| row["state"] == "unmerged").collect();
        assert_eq!(rows.len(), 8);
        rows.sort_by_key(|row| row["merge_order"].as_u64().unwrap_or(99));
        let order = |name: &str| {
            rows.iter().find(|row| row["branch"] == name).unwrap()["merge_order"].as_u64()
        };
        for [parent, child] in &stacks {
            assert!(
                order(child).is_none_or(|child| order(parent).is_some_and(|parent| parent < child))
            );
        }
        for row in &rows {
            let name = row["branch"].as_str().unwrap();
            let is_stacked =
                stacks.iter().any(|[parent, child]| child == name && order(parent).is_none());
            if order(name).is_some() {
                repo.git(&["merge", "--no-edit", name]);
            } else if !is_stacked {
                assert_has(row["held"].as_str().unwrap(), &["will conflict with", "src/fare.rs"]);
                assert_eq!(repo.shell(&format!("git merge {name}")).code, 1, "case {case}: {name}");
                repo.git(&["merge", "--abort"]);
                held += 1;
            }
        }
    }
    assert!(held > 0);
}

#[test]
fn the_order_gets_the_most_in() {
    let repo = project();
    commit_on(&repo, "a-wide", &format!("{}; {}", set(5, "wide"), set(20, "wide")));
    commit_on(&repo, "b", &set(5, "b"));
    commit_on(&repo, "c", &set(20, "c"));
    assert_has(&repo.ok("board"), &["Merge in this order: b, c", "a-wide will conflict with"]);
}

#[test]
fn remote_branches_count_and_an_upstream_is_part_of_its_branch() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    for (clone, branch) in [(&bob, "cloud"), (&anna, "mine")] {
        clone.git(&["switch", "-qc", branch, "origin/main"]);
        clone.commit("README.md", branch);
        clone.git(&["push", "-q", "origin", branch]);
    }
    anna.git(&["fetch", "-q"]);
    let rows = anna.json("board");
    assert_eq!(column(&rows, "state"), json!(["unmerged", "unmerged"]));
    assert_eq!(row(&anna, "mine")["pushed"], true);
    assert_eq!(row(&anna, "mine")["conflicts"][0]["branch"], "origin/cloud");
    assert_has(&anna.ok("board"), &["The last fetch was just now"]);
    anna.commit("more", "");
    assert_eq!(row(&anna, "mine")["pushed"], false);

    assert_eq!(column(&anna.json("collisions"), "kind"), json!(["branch_conflict"]));
    assert!(!anna.ok("collisions").contains("no conflict"));
    for line in
        ["collisions --branches", "collisions origin/cloud", "collisions --with origin/cloud~0"]
    {
        assert_has(&anna.run(line).no(), &["README.md:1 with origin/cloud"]);
    }
    anna.fails(2, "collisions --with nowhere");
    anna.fails(4, "board nowhere");
}

#[test]
fn the_base_is_the_newer_of_main_and_its_upstream_or_both() {
    let [anna, bob] = Sandbox::clones(["anna", "bob"]);
    anna.commit("one", "unpushed\n");
    anna.git(&["switch", "-qc", "work", "origin/main"]);
    anna.write("one", "mine\n");
    anna.write("two", "mine\n");
    let rivals =
        || column(&serde_json::from_str(&anna.run("--json collisions").no()).unwrap(), "branch");
    assert_eq!(rivals(), json!(["main"]));
    bob.commit("two", "pushed\n");
    bob.git(&["push", "-q"]);
    anna.git(&["fetch", "-q"]);
    assert_eq!(rivals(), json!(["main", "origin/main"]));
    anna.git(&["config", "padlog.base", "work"]);
    assert_has(&anna.ok("board"), &["The base is work."]);
    anna.git(&["config", "padlog.base", "nowhere"]);
    assert_has(&anna.fails(2, "board"), &["padlog.base"]);
}

#[test]
fn old_lines_are_counted_and_not_shown() {
    let repo = project().minute(0);
    commit_on(&repo.with("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z"), "old", "echo x >old");
    commit_on(&repo.with("GIT_COMMITTER_DATE", "2026-02-25T00:00:00Z"), "recent", "echo x >recent");
    commit_on(&repo.with("GIT_COMMITTER_DATE", "2026-02-28T20:00:00Z"), "new", "echo x >new");
    let branches = |options: &str| column(&repo.json(&format!("board {options}")), "branch");
    assert_eq!(branches(""), json!(["recent", "new", "main"]));
    assert_has(&repo.run("board").stderr, &["1 older line left out; add --all"]);
    assert_eq!(branches("--since yesterday"), json!(["new", "main"]));
    assert_eq!(branches("--all"), json!(["old", "recent", "new", "main"]));
    assert_eq!(branches("old"), json!(["old"]));
}

#[test]
fn a_branch_s_name_stands_for_its_session() {
    let [anna, bob, repo] = two_worktrees();
    let mira = bob.session("mira");
    mira.shell("padlog task 'cap the fare'; padlog journal add decision 'cap at 90'; padlog fact Capped --cite src/fare.rs:5").ok();
    edit(&mira, 20, "capped");
    assert_eq!(repo.json("ping bob 'looks good'")["name"], "mira");
    assert_has(&repo.ok("resume --name bob"), &["The work of mira", "looks good"]);
    assert_has(&repo.ok("board bob"), &["cap at 90", "src/fare.rs (uncommitted)", "#1 Capped"]);
    assert_has(&anna.minute(30).ok("takeover bob --changes"), &["took over from mira"]);
    repo.git(&["branch", "empty"]);
    assert_has(&repo.fails(4, "ping empty hello"), &["on the branch empty"]);
}

#[test]
fn a_ping_to_a_person_waits_for_them() {
    let [_, bob, repo] = two_worktrees();
    bob.shell("padlog task work; padlog ping human/dashboard 'may I deploy?'").ok();
    assert_eq!(row(&repo, "bob")["sessions"][0]["entry"]["text"], "may I deploy?");
    assert_eq!(row(&repo, "bob")["state"], "waiting");
    repo.ok("ping bob yes");
    assert_eq!(row(&repo, "bob")["state"], "working");
}

#[test]
fn merged_work_raises_no_alarm_and_is_not_offered() {
    let [anna, bob, repo] = two_worktrees();
    bob.ok("task cap");
    edit(&bob, 11, "capped");
    bob.commit("README.md", "cap\n");
    bob.ok("handoff 'only the review is left'");
    repo.git(&["merge", "--squash", "bob"]);
    repo.commit("README.md", "cap\n");
    edit(&repo, 11, "capped better");
    repo.commit("README.md", "cap\n");
    anna.git(&["merge", "main"]);
    edit(&anna, 11, "capped best");
    assert_eq!(anna.json("collisions --all"), json!([]));
    assert_eq!(anna.json("check src")["unmerged"], json!([]));
    assert!(!anna.minute(30).ok("status").contains("takeover"));
    assert_eq!(row(&repo.minute(30), "bob")["state"], "merged");

    bob.ok("task 'something new'");
    assert_has(&anna.minute(30).ok("status"), &["takeover bob"]);
}

#[test]
fn a_stack_s_conflict_is_told_once() {
    let repo = project();
    commit_on(&repo, "parent", &set(5, "theirs"));
    repo.git(&["branch", "child", "parent"]);
    commit_on(&repo, "child", "echo x >x");
    edit(&repo, 5, "mine");
    assert_eq!(column(&repo.json("collisions"), "path"), json!(["src/fare.rs"]));
    let said = repo.ok("preflight src");
    assert!(said.contains("conflict") && !said.contains("clear"), "{said}");
}

#[test]
fn a_fact_about_code_that_is_not_here_yet_is_that_branch_s() {
    let [anna, bob, _] = two_worktrees();
    bob.write("cap.rs", "const CAP: u32 = 90;\n");
    bob.ok("fact Capped --cite cap.rs:1");
    bob.ok("fact Rounded --cite src/fare.rs:5");
    edit(&anna, 5, "changed");
    for _ in 0..2 {
        assert_has(&anna.ok("facts"), &["[on the branch bob] Capped", "[stale: changed] Rounded"]);
        assert_eq!(column(&anna.json("facts --stale"), "id"), json!([2]));
        bob.commit("again", &bob.git(&["rev-parse", "HEAD"]));
    }
    anna.git(&["merge", "-q", "bob"]);
    anna.write("cap.rs", "const CAP: u32 = 80;\n");
    assert_has(&anna.ok("facts"), &["[stale: changed] Capped"]);
}

#[test]
fn what_cannot_be_told_is_never_merged_or_clean() {
    let repo = project();
    let broken = repo.worktree("broken");
    broken.commit("x", "x\n");
    repo.git(&["merge", "-q", "broken"]);
    repo.write(".git/worktrees/broken/index", "broken");
    let row = row(&repo, "broken");
    assert_eq!(
        json!([row["state"], row["merged"], row["uncommitted"]]),
        json!(["idle", null, null])
    );
    assert_has(&repo.ok("board"), &["its worktree cannot be read"]);
    assert_has(&Sandbox::unborn(&[]).ok("board"), &["no commit yet"]);
}

#[test]
fn a_teammate_s_commits_show_beside_one_s_own_and_rewritten_ones_do_not() {
    let repo = project();
    commit_on(&repo, "x", &set(3, "first"));
    repo.shell("git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q origin; git push -q origin main:fresh").ok();
    assert_eq!(row(&repo, "origin/fresh")["state"], "idle");
    repo.shell(&format!("git switch -q x; {}; git commit -qa --amend -m Again", set(3, "again")))
        .ok();
    assert!(!repo.ok("board --all").contains("origin/x"));

    repo.shell(&format!(
        "git push -qf origin x; git clone -q -b x ../remote ../mate; cd ../mate; {}; git -c user.name=M -c user.email=m@example.com commit -qam Mate; git push -q",
        set(20, "mate")
    ))
    .ok();
    repo.shell(&format!("git fetch -q origin; {}; git commit -qam Mine", set(20, "mine"))).ok();
    assert_eq!(row(&repo, "x")["conflicts"][0]["branch"], "origin/x");
    repo.shell(
        "git switch -qc mine origin/x; git branch -qD x; git commit -q --allow-empty -m Mine",
    )
    .ok();
    assert_eq!(row(&repo, "origin/x")["state"], "unmerged");
    repo.shell(&format!("git switch -q main; {}", set(20, "main"))).ok();
    for name in ["x", "refs/heads/mine"] {
        assert_eq!(repo.run(&format!("collisions {name}")).code, 1, "{name}");
    }
}

#[test]
fn a_parent_that_has_gone_on_comes_first_and_a_revert_is_not_forgotten() {
    let repo = project();
    commit_on(&repo, "parent", &set(3, "parent"));
    repo.git(&["branch", "child", "parent"]);
    commit_on(&repo, "child", &set(20, "child"));
    commit_on(&repo, "parent", &set(10, "more"));
    commit_on(&repo, "undone", "seq 9 >undone");
    repo.shell(
        "git tag child; git merge -q --no-ff --no-edit undone; git revert --no-edit -m1 HEAD",
    )
    .ok();
    commit_on(&repo, "undone", "echo fix >fix");
    assert_has(
        &repo.ok("board"),
        &["Merge in this order: parent, heads/child\n", "undone was merged, and"],
    );
}

#[test]
fn a_squashed_parent_raises_no_alarm_through_its_child() {
    let repo = project();
    commit_on(&repo, "parent", &set(3, "parent"));
    repo.git(&["branch", "child", "parent"]);
    commit_on(&repo, "child", &set(20, "child"));
    repo.shell(&format!(
        "git merge -q --squash parent; git commit -qm Squash; {}; git commit -qam Later",
        set(3, "later")
    ))
    .ok();
    repo.worktree("other")
        .shell(&format!("{}; padlog collisions --branches", set(3, "other")))
        .ok();
    assert_eq!(column(&row(&repo, "child")["conflicts"], "branch"), json!(["main"]));
}

#[test]
fn a_handoff_outlives_its_branch_and_its_files_are_no_rival_once_taken() {
    let repo = project();
    for name in ["gone", "renamed", "taken"] {
        let script = format!(
            "padlog task {name}; echo x >{name}; git add .; git commit -qm x; {}; padlog handoff half",
            set(3, name)
        );
        repo.worktree(name).session(name).shell(&script).ok();
    }
    repo.shell("git worktree remove --force ../gone; git branch -qD gone; git worktree remove --force ../renamed; git branch -m renamed new").ok();
    assert_eq!(row(&repo, "gone")["takeover"], "padlog takeover gone --changes");
    assert_eq!(row(&repo, "new")["takeover"], "padlog takeover renamed --changes");
    let script = format!(
        "git merge -q taken; padlog takeover taken --changes && {} && padlog collisions",
        set(3, "better")
    );
    repo.worktree("heir").session("heir").shell(&script).ok();
    assert_eq!(row(&repo, "heir")["conflicts"], json!([]));
}
