//! The rows for pads.

use crate::table::Table;
use crate::workspace::{CAT_FILE, SQLITE, Workspace, document, run};

pub fn everyday(table: &Table) {
    let repo = Workspace::new();
    repo.add_pads(1..=1_000);
    for storage in ["loose", "after gc"] {
        for (work, line, target) in [
            ("`pad read`", "pad read 1", 1.7),
            ("`pad list`, 1,000 pads", "pad list", 8.0),
            ("`pad find`, 1,000 pads, 10 hits", "pad find needle token", 12.0),
            ("`pad find`, 1,000 pads, all hit", "pad find token", 12.0),
        ] {
            table.compare(
                (&format!("{work}, {storage}"), repo.job(line)),
                (CAT_FILE, repo.cat_file()),
                target,
            );
        }
        let append = repo.job("pad append 2 --text line-{}");
        table.compare(
            (&format!("`pad append`, {storage}"), append),
            (SQLITE, repo.sqlite_insert()),
            1.5,
        );
        repo.git(&["gc", "-q"]);
    }
    repo.write("large.md", &document(1).repeat(240));
    repo.padlog(&["pad", "replace", "3", "--from", "large.md", "--revision", "1"]);
    for (work, line) in [
        ("`pad read`", "pad read 3 --full"),
        ("`pad append --section`", "pad append 3 --section New --create --text line"),
        (
            "`pad edit-section --merge`",
            "pad edit-section 3 Other --create --text line --revision 2 --merge",
        ),
        ("`pad diff`", "pad diff 3"),
    ] {
        table.memory(&format!("{work}, 1 MB"), &repo.job(line));
    }
}

/// What a thousand revisions add to `.git/objects`.
pub fn disk(table: &Table) {
    for (work, line) in [
        ("`pad append` to 4 KB", "pad append 1 --text line-{}"),
        ("`journal add`", "journal add note line-{}"),
        ("`fact`", "fact line-{}"),
        ("`audit append`", "audit append --area all --kind meta --claim line-{}"),
    ] {
        let repo = Workspace::new();
        repo.git(&["config", "padlog.autoPack", "false"]);
        repo.add_pads(1..=1);
        repo.padlog(&["audit", "init", "--area", "all=."]);
        (0..1_000).for_each(|n| run(repo.job(line)(n)));
        let loose = repo.object_bytes(".git");
        repo.padlog(&["gc"]);
        table.disk(work, [loose, repo.object_bytes(".git")].map(|bytes| bytes / 1_000));
    }
}

pub fn at_scale(table: &Table) {
    // The body keeps its size, so that only the length of the history differs.
    let [young, old] = [10, 10_000].map(|revisions| {
        let repo = Workspace::new();
        repo.add_pads(1..=1);
        for n in 1..revisions {
            repo.padlog(&[
                "pad",
                "replace",
                "1",
                "--text",
                &document(n + 1),
                "--revision",
                &n.to_string(),
            ]);
        }
        repo
    });
    for storage in ["loose", "after gc"] {
        for (work, line) in [
            ("`pad read`", "pad read 1"),
            ("`pad history --limit 30`", "pad history 1 --limit 30"),
            ("`pad append`", "pad append 1 --text line-{}"),
        ] {
            table.compare(
                (&format!("{work} at revision 10,000, {storage}"), old.job(line)),
                ("at revision 10", young.job(line)),
                1.5,
            );
        }
        [&young, &old].into_iter().for_each(|repo| repo.git(&["gc", "-q"]));
    }

    let [few, many] = [1_000, 10_000].map(|size| {
        let repo = Workspace::new();
        repo.add_pads(1..=size);
        repo.add_facts(size);
        for n in 0..size / 50 {
            repo.padlog(&["--session", &format!("agent-{n}"), "journal", "add", "plan", "retry"]);
        }
        repo
    });
    for storage in ["loose", "after gc"] {
        for (work, size, line) in [
            ("`pad list`, 10,000 pads", "1,000 pads", "pad list"),
            ("`pad find`, 10,000 pads", "1,000 pads", "pad find needle token"),
            ("`facts WORD`, 10,000 facts", "1,000 facts", "facts retries"),
            ("`journal list`, 200 journals", "20 journals", "journal list"),
        ] {
            table.compare(
                (&format!("{work}, {storage}"), many.job(line)),
                (size, few.job(line)),
                10.0,
            );
        }
        [&few, &many].into_iter().for_each(|repo| repo.git(&["gc", "-q"]));
    }
}

/// Each run takes another item, so the later ones find a hundred that are taken.
pub fn plan(table: &Table) {
    let repo = Workspace::new();
    let item = |n: usize| {
        let after = if n % 4 == 3 { format!(" (after T{})", n - 1) } else { String::new() };
        format!("- [ ] T{n} Handle case {n} of the parser in `src/case_{n}.rs`{after}\n")
    };
    repo.write(".git/plan.md", &(0..1_000).map(item).collect::<String>());
    repo.padlog(&["pad", "create", "Plan", "--from", ".git/plan.md"]);
    let next = repo.job("--session worker-{} next 1");
    let append = repo.job("pad append 1 --text line-{}");
    table.compare(
        ("`next`, in a plan of 1,000 items", next),
        ("`pad append` to that pad", append),
        2.0,
    );
}
