//! The rows for pads.

use crate::table::Table;
use crate::workspace::{CAT_FILE, SQLITE, Workspace, document};

pub fn everyday(table: &Table) {
    let repo = Workspace::new();
    repo.add_pads(1..=1_000);
    for storage in ["loose", "after gc"] {
        for (work, line, target) in [
            ("`pad read`", "pad read 1", 1.5),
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
    table.memory("`pad read` of 1 MB", &repo.job("pad read 3 --full"));
    table.memory(
        "`pad append --section` to 1 MB",
        &repo.job("pad append 3 --section New --create --text line"),
    );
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
    for (work, line) in [
        ("`pad read`", "pad read 1"),
        ("`pad history --limit 30`", "pad history 1 --limit 30"),
        ("`pad append`", "pad append 1 --text line-{}"),
    ] {
        table.compare(
            (&format!("{work} at revision 10,000"), old.job(line)),
            ("at revision 10", young.job(line)),
            1.5,
        );
    }

    let [few, many] = [1_000, 10_000].map(|pads| {
        let repo = Workspace::new();
        repo.add_pads(1..=pads);
        repo
    });
    for (work, line) in [("`pad list`", "pad list"), ("`pad find`", "pad find needle token")] {
        table.compare(
            (&format!("{work}, 10,000 pads"), many.job(line)),
            ("1,000 pads", few.job(line)),
            10.0,
        );
    }
}
