//! Whole-process times of the release binary, as ratios to git and sqlite3 run side by side.
//!
//! `cargo bench` runs every group, and `cargo bench -- pads` only that one.

mod archive;
mod audit;
mod evidence;
mod host;
mod pads;
mod previous;
mod sync;
mod table;
mod team;
mod workspace;
mod worktrees;

use table::Table;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let groups = [
        ("pads", pads::everyday as fn(&Table)),
        ("static", archive::reads),
        ("team", team::everyday),
        ("previous", previous::everyday),
        ("plan", pads::plan),
        ("audit", audit::at_scale),
        ("evidence", evidence::after_a_move),
        ("worktrees", worktrees::ten_dirty),
        ("board", worktrees::board),
        ("large", worktrees::large),
        ("disk", pads::disk),
        ("host", host::costs),
        ("growth", team::at_scale),
        ("sync", sync::unchanged),
        ("scale", pads::at_scale),
    ];
    let table = Table::start();
    for (name, run) in groups {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            run(&table);
        }
    }
}
