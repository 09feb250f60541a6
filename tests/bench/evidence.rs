//! The rows for checking 1,000 facts after every file that they cite has moved.

use crate::table::Table;
use crate::workspace::Workspace;

pub fn after_a_move(table: &Table) {
    let repo = Workspace::new();
    repo.add_sources();
    (0..1_000).for_each(|n| repo.add_cited_fact(n, &[]));
    repo.git(&["mv", "src", "lib"]);
    repo.commit();
    let baseline = || -> crate::workspace::Job<'_> {
        Box::new(|_| repo.command("git", &["diff", "-M", "--stat", "HEAD~", "HEAD"]))
    };
    let first = Box::new(|n| {
        let _ = std::fs::remove_dir_all(repo.path(".git/padlog/cache"));
        repo.job("facts --stale")(n)
    });
    let (work, name) = ("`facts --stale`, 1,000 facts, all files moved", "`git diff -M --stat`");
    table.compare((&format!("{work}, first time"), first), (name, baseline()), 10.0);
    table.compare((&format!("{work}, again"), repo.job("facts --stale")), (name, baseline()), 2.0);
}
