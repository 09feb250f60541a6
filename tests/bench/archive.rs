//! The rows for the static binary of the release archive.

use std::path::Path;

use crate::table::Table;
use crate::workspace::{CAT_FILE, Workspace, document};

pub fn reads(table: &Table) {
    let folder = format!("../archives/padlog-{}-unknown-linux-gnu", std::env::consts::ARCH);
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder).join("padlog");
    if !binary.exists() {
        return println!("| The static binary | | needs `.ci/release`, on Linux | | | | |");
    }
    let repo = Workspace::new();
    repo.add_pads(1..=100);
    for line in document(0).lines().filter(|line| line.starts_with('-')).take(30) {
        repo.padlog(&["journal", "add", "note", line]);
    }
    for storage in ["loose", "after gc"] {
        for words in [&["pad", "read", "1"][..], &["journal", "read"]] {
            let work = format!("`{}`, static, {storage}", words[..2].join(" "));
            let job = Box::new(|_| repo.command(binary.to_str().unwrap(), words));
            table.compare((&work, job), (CAT_FILE, repo.cat_file()), 1.2);
        }
        repo.git(&["gc", "-q"]);
    }
}
