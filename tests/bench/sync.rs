//! The row for sync: 1,000 pads, and nothing has changed.

use crate::table::Table;
use crate::workspace::Workspace;

pub fn unchanged(table: &Table) {
    let repo = Workspace::new();
    repo.add_pads(1..=1_000);
    repo.git(&["init", "-q", "--bare", "remote.git"]);
    repo.git(&["remote", "add", "origin", "./remote.git"]);
    repo.padlog(&["sync", "origin"]);
    for storage in ["loose", "after gc"] {
        let fetch = [
            "fetch",
            "--no-auto-gc",
            "origin",
            "+refs/padlog/shared/*:refs/padlog/fetched/origin/*",
        ];
        table.compare(
            (&format!("`sync`, 1,000 pads unchanged, {storage}"), repo.job("sync origin")),
            ("`git fetch`", Box::new(|_| repo.command("git", &fetch))),
            3.0,
        );
        repo.git(&["gc", "-q"]);
        repo.git(&["-C", "remote.git", "gc", "-q"]);
    }
}
