//! The rows for audits: 500 areas, at 10 notes and at 10,000.

use crate::table::Table;
use crate::workspace::{CAT_FILE, SQLITE, Workspace};

const APPEND: &str = "audit append --area a7 --kind finding --severity low --claim line-{}";

pub fn at_scale(table: &Table) {
    let [young, middle, old] = [10, 1_000, 10_000].map(|notes| {
        let repo = Workspace::new();
        repo.add_pads(1..=1);
        (0..500).for_each(|n| repo.write(&format!("m{n}.rs"), "fn main() {}\n"));
        repo.git(&["add", "*.rs"]);
        repo.write("areas", &(0..500).map(|n| format!("a{n}=m{n}.rs\n")).collect::<String>());
        repo.padlog(&["audit", "init", "--areas", "areas"]);
        let note = |n: usize| {
            let (area, claim) = (n % 500, format!("The result of call {n} is dropped, so a failed write goes unnoticed."));
            format!("{}\n", serde_json::json!({"area_id": format!("a{area}"), "severity": "MEDIUM", "file": format!("m{area}.rs"), "line": 1, "claim": claim}))
        };
        repo.write("notes", &(0..notes).map(note).collect::<String>());
        repo.padlog(&["audit", "append", "--from", "notes"]);
        repo
    });
    for storage in ["loose", "after gc"] {
        let row = |work: &str| format!("{work}, {storage}");
        table.compare(
            (&row("`audit status`, 10,000 notes"), old.job("audit status")),
            (CAT_FILE, old.cat_file()),
            25.0,
        );
        let list = "audit list-notes a7";
        table.compare(
            (&row("`audit list-notes`, 10,000 notes"), old.job(list)),
            ("1,000 notes", middle.job(list)),
            10.0,
        );
        table.compare(
            (&row("`audit append` at note 10,000"), old.job(APPEND)),
            ("at note 10", young.job(APPEND)),
            1.5,
        );
        table.compare(
            (&row("`audit append`, 500 areas"), young.job(APPEND)),
            (SQLITE, young.sqlite_insert()),
            1.8,
        );
        [&young, &middle, &old].into_iter().for_each(|repo| repo.git(&["gc", "-q"]));
    }
    table.memory("`audit append`, 500 areas and 10,000 notes", &old.job(APPEND));
    table.memory("`audit status`, the same", &old.job("audit status"));
}
