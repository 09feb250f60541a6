//! The rows for what padlog costs the repository around it: fetches and disk.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::table::Table;
use crate::workspace::{Workspace, noise, run};

pub fn costs(table: &Table) {
    fetch(table, "700 appends to one pad", "pad append 1 --text line-{}");
    fetch(table, "700 new pads", "pad create pad-{}");
    growing_pad(table, "the repository", ".git");
    growing_pad(table, "a separate store", "store.git");
}

/// One new commit on a branch of 2 MB that is older than all of padlog's writes.
fn fetch(table: &Table, work: &str, line: &str) {
    let repo = Workspace::new();
    let upstream = |arguments: &[&str]| {
        let identity = ["-C", "upstream", "-c", "user.name=Dev", "-c", "user.email=d@example.com"];
        let mut git = repo.command("git", &[&identity[..], arguments].concat());
        git.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
        run(git);
    };
    repo.git(&["init", "-q", "-b", "main", "upstream"]);
    repo.write("upstream/data", &noise(0, 4_000_000));
    upstream(&["add", "data"]);
    upstream(&["commit", "-q", "-m", "Data"]);
    repo.git(&["remote", "add", "origin", "./upstream"]);
    repo.git(&["fetch", "-q"]);
    repo.add_pads(1..=1);
    (0..700).for_each(|n| run(repo.job(line)(n)));
    repo.write("upstream/note", &noise(1, 300));
    upstream(&["add", "note"]);
    upstream(&["commit", "-q", "-m", "Note"]);
    let mut fetch = repo.command("git", &["fetch", "-q"]);
    fetch.env("GIT_TRACE_PACKFILE", repo.path("fetched"));
    run(fetch);
    let bytes = std::fs::metadata(repo.path("fetched")).unwrap().len();
    table.bytes(&format!("Your `git fetch` of one commit, after {work}"), bytes, 2_000);
}

fn growing_pad(table: &Table, place: &str, git_dir: &str) {
    let repo = Workspace::new();
    repo.git(&["config", "padlog.store", git_dir]);
    repo.padlog(&["pad", "create", "Log"]);
    let is_writing = AtomicBool::new(true);
    let peak = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let mut peak = 0;
            while is_writing.load(Ordering::Relaxed) {
                peak = peak.max(repo.object_bytes(git_dir));
                std::thread::sleep(Duration::from_millis(50));
            }
            peak
        });
        (0..2_200).for_each(|n| repo.padlog(&["pad", "append", "1", "--text", &noise(n, 199)]));
        std::thread::sleep(Duration::from_secs(10));
        is_writing.store(false, Ordering::Relaxed);
        watcher.join().unwrap()
    });
    let work = format!("2,200 appends of 200 bytes in {place}");
    table.bytes(&format!("Peak disk, {work}"), peak, 100_000_000);
    table.bytes("The same, ten seconds later", repo.object_bytes(git_dir), 30_000_000);
}
